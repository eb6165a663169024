import logging
import threading
import time
from datetime import UTC, datetime, timedelta
from email.utils import format_datetime

import pytest

from boundary_gate import SettingError
from boundary_gate.experiments import Model, ModelError
from boundary_gate.experiments.client import RefusedError

KEY = "made-up-key/0123456789"


@pytest.fixture
def waits(monkeypatch):
    waited = []
    monkeypatch.setattr(time, "sleep", waited.append)
    return waited


def test_a_request_has_the_openai_form(server):
    assert server.model(api_key=KEY, max_tokens=9, options={"seed": 1})("Be brief.", "Hi") == "Hello."
    assert server.requests == [
        {
            "path": "/v1/chat/completions",
            "key": f"Bearer {KEY}",
            "model": "agent",
            "temperature": 0.3,
            "max_tokens": 9,
            "seed": 1,
            "messages": [{"role": "system", "content": "Be brief."}, {"role": "user", "content": "Hi"}],
        }
    ]


def test_what_is_not_set_is_not_sent(server):
    server.model(temperature=None)("", "")
    assert server.requests[0].keys() == {"path", "key", "model", "messages"}
    assert server.requests[0]["key"] is None


def test_retry_after_is_honoured_in_seconds_and_as_a_date(server, waits):
    later = format_datetime(datetime.now(UTC) + timedelta(seconds=300), usegmt=True)
    server.script = [(429, {"Retry-After": "7"}, ""), (503, {"Retry-After": later}, "")]
    assert server.model()("", "") == "Hello."
    assert waits == [7, pytest.approx(300, abs=60)]


def test_waits_double_and_then_it_gives_up(server, waits):
    server.script = [(500, {"Retry-After": "soon"}, "down")] * 9
    with pytest.raises(ModelError, match="after 3 retries: HTTP 500 'down'"):
        server.model(retries=3)("", "")
    assert len(server.requests) == 4
    assert [2**n <= wait <= 2**n + 1 for n, wait in enumerate(waits)] == [True] * 3


def test_a_wait_of_hours_is_reported_and_not_sat_out(server, waits):
    server.script = [(429, {"Retry-After": "86400"}, "quota")]
    with pytest.raises(ModelError, match="86,400 seconds"):
        server.model()("", "")
    assert not waits


def test_a_timeout_is_tried_again_and_then_named(server, waits):
    release = threading.Event()
    server.before_reply = release.wait
    with pytest.raises(ModelError, match=r"no reply within 0\.05 seconds"):
        server.model(timeout=0.05, retries=1)("", "")
    release.set()
    assert len(waits) == 1


def test_a_dropped_connection_is_tried_again(server, waits):
    server.before_reply = lambda: 1 / (len(server.requests) - 1)
    assert server.model()("", "") == "Hello."
    assert len(waits) == 1


@pytest.mark.parametrize(
    ("status", "body", "message"),
    [
        (401, "no", "refused the request: HTTP 401"),
        (200, "<html>", "no chat completion"),
        (200, {"choices": []}, "no chat completion"),
        (200, {"choices": [{"message": {"content": None}}]}, "empty reply"),
    ],
)
def test_a_bad_reply_is_an_error_at_once(server, status, body, message):
    server.script = [(status, {}, body)]
    with pytest.raises(ModelError, match=message):
        server.model()("", "")
    assert len(server.requests) == 1


def choice(content, finish_reason="stop", **more):
    return {"choices": [{"message": {"content": content, **more}, "finish_reason": finish_reason}]}


@pytest.mark.parametrize(
    ("status", "body", "message", "only_this_prompt"),
    [
        (400, {"error": {"code": "unsupported_parameter"}}, "max_completion_tokens in place of max_tokens", False),
        (400, {"error": {"code": "unsupported_value"}}, "no temperature", False),
        (429, {"error": {"type": "insufficient_quota"}}, "quota for the model 'agent' is spent", False),
        (200, {"error": {"code": "insufficient_quota"}}, "is spent", False),
        (200, {"error": {"code": 401}}, "refused the request", False),
        (200, {"error": {"code": 400}}, "refused the request", True),
        (400, {"error": {"code": "context_length_exceeded"}}, "refused the request", True),
        (200, choice("Cost of sales was $54", "length"), "cut off at its token limit", True),
        (200, choice("Cost of sales was $54", "content_filter"), "content filter", True),
        (200, choice(None, refusal="Not that."), "declined to answer: 'Not that.'", True),
        (200, choice([{"type": "refusal", "refusal": "Not that."}]), "declined to answer", True),
    ],
)
def test_a_fault_that_will_not_pass_is_named_and_not_tried_again(server, status, body, message, only_this_prompt):
    server.script = [(status, {}, body)]
    with pytest.raises(ModelError, match=message) as error:
        server.model()("", "")
    assert isinstance(error.value, RefusedError) == only_this_prompt
    assert len(server.requests) == 1


@pytest.mark.parametrize("body", [{"error": {"code": 502}}, {"error": "overloaded"}, choice("Cost of", "error")])
def test_an_error_inside_a_200_reply_is_tried_again(server, waits, body):
    server.script = [(200, {}, body)]
    assert server.model()("", "") == "Hello."
    assert len(waits) == 1


def test_content_in_parts_is_joined_without_the_reasoning(server):
    parts = [{"type": "thinking", "text": "Hm. "}, {"type": "text", "text": "$54"}, {"type": "text", "text": "7.7"}]
    server.script = [(200, {}, choice(parts))]
    assert server.model()("", "") == "$547.7"


def test_a_retry_logs_no_key(server, waits, caplog):
    server.script = [(503, {"Retry-After": "0"}, f"no room for {KEY}")]
    assert server.model(api_key=KEY)("", "") == "Hello."
    assert waits == [0]
    assert KEY not in repr([vars(record) for record in caplog.records])


def test_a_redirect_does_not_carry_the_key_away(server, start_server):
    other = start_server()
    server.script = [(307, {"Location": f"{other.url}/chat/completions"}, "")]
    with pytest.raises(ModelError, match="HTTP 307"):
        server.model(api_key=KEY)("", "")
    assert not other.requests


def test_the_key_is_in_no_error_reply_repr_or_log(server, caplog):
    caplog.set_level(logging.DEBUG)
    model = server.model(api_key=KEY)
    server.script = [(401, {}, "x" * 290 + KEY), (200, {}, {"choices": [{"message": {"content": f"Got {KEY}"}}]})]
    with pytest.raises(ModelError, match=r"\[key\]") as error:
        model("", "")
    assert model("", "") == "Got [key]"
    assert caplog.text
    assert KEY[:8] not in f"{error.value} {model!r} {caplog.text}"


@pytest.mark.parametrize(
    "options",
    [
        {"base_url": "http://me:hunter2@127.0.0.1/v1"},
        {"base_url": "http://127.0.0.1/v1?key=hunter2"},
        {"base_url": "hunter2"},
        {"api_key": "hunter2\n"},
        {"timeout": 0},
        {"retries": -1},
        {"max_tokens": 0},
        {"max_tokens": 9, "max_completion_tokens": 9},
        {"temperature": float("nan")},
    ],
)
def test_bad_settings_are_refused_without_quoting_a_secret(options):
    with pytest.raises(SettingError) as error:
        Model("m", **{"base_url": "http://127.0.0.1/v1", **options})
    assert "hunter2" not in str(error.value)
