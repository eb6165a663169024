"""What the adapters' tests share: a source, claims about it, and a scripted OpenAI-compatible server."""

import asyncio
import json
import threading
import uuid
from collections import defaultdict
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from pydantic import BaseModel

from boundary_gate import Gate, Source

FILING = """| Item | 2024 |
|---|---|
| Revenue | $842.6 million |
| Cost of sales | $547.7 million |
| Gross profit | $294.9 million |"""
SOURCE = Source.from_text(FILING, name="results")
OTHER_SOURCE = Source.from_text("| Item | 2024 |\n|---|---|\n| Cost of sales | $614.3 million |", name="other results")
UNRELATED = Source.from_text("The fleet had 31 vessels in 2024.", name="fleet")
WRONG = "Cost of sales was $614.3 million in 2024."
RIGHT = "Cost of sales was $547.7 million in 2024."
BUILT_ON_WRONG = "Gross profit was $228.3 million in 2024."
"""Tainted after `WRONG`, and merely refuted without it."""
NOTE = "[boundary-gate]"
FEEDBACK = "did not pass a check of its figures"
WRONG_DATA = {"year": 2024, "summary": WRONG}
RIGHT_DATA = {"year": 2024, "summary": RIGHT}
FORWARDING = ["annotate", "correct", "retry"]
GOING_ON = ["log", *FORWARDING]
"""Every policy but "block"."""


class Costs(BaseModel):
    year: int
    summary: str


def gate(on_fail="correct", **settings):
    return Gate(SOURCE, on_fail=on_fail, **settings)


def assert_gated(prompt, policy="correct"):
    """What the next agent must read after `WRONG`, and on a retry `RIGHT`, met the policy."""
    assert FEEDBACK not in prompt
    if policy == "log":
        assert (prompt.count(WRONG), "547.7" in prompt, NOTE in prompt) == (1, False, False)
    elif policy == "annotate":
        assert f"{WRONG}\n\n{NOTE}" in prompt
        assert "$547.7 million" in prompt
        assert prompt.count(WRONG) == 1
    else:
        assert RIGHT in prompt
        assert "614.3" not in prompt
        assert NOTE not in prompt


def only_tools(on_fail="block", **settings):
    """A gate with no source of its own."""
    return Gate(on_fail=on_fail, **settings)


def verdicts(reports):
    return [[finding.verdict.value for finding in report.findings] for report in reports]


def broken(_):
    raise OSError("the store is down")


class SlowSource:
    """A `sources` function that returns only once the event loop has run beside it."""

    def __init__(self):
        self.entered, self.released = threading.Event(), threading.Event()

    def __call__(self, _):
        self.entered.set()
        assert self.released.wait(20), "the event loop was stalled"
        return SOURCE

    def run(self, coroutine):
        async def main():
            work = asyncio.ensure_future(coroutine)
            while not self.entered.is_set() and not work.done():
                await asyncio.sleep(0.01)
            self.released.set()
            return await work

        return asyncio.run(main())


def call(tool, arguments=None, *, say=None):
    """A scripted reply that calls a tool."""
    function = {"name": tool, "arguments": json.dumps(arguments or {})}
    return {"content": say, "tool_calls": [{"id": uuid.uuid4().hex, "type": "function", "function": function}]}


class Server(ThreadingHTTPServer):
    """Answers each model name from its own script, whose last reply repeats, and records the prompts."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.scripts = {}
        self.prompts = defaultdict(list)

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def reply(self, request):
        name = request["model"]
        prompt = "\n".join(f"{m.get('content') or ''}{m.get('tool_calls') or ''}" for m in request["messages"])
        script = self.scripts[name]
        reply = script[min(len(self.prompts[name]), len(script) - 1)]
        self.prompts[name].append(prompt)
        reply = reply(prompt) if callable(reply) else reply
        return {"role": "assistant", **({"content": reply} if isinstance(reply, str) else reply)}


def _events(answer, choice):
    """A reply as a stream of a few letters at a time."""
    text, calls = choice["message"]["content"] or "", choice["message"].get("tool_calls", ())
    deltas = [{"content": text[at : at + 4]} for at in range(0, len(text), 4)]
    deltas += [{"tool_calls": [{"index": index, **call}]} for index, call in enumerate(calls)]
    for delta in [*deltas, {}]:
        part = {"index": 0, "delta": delta, "finish_reason": None if delta else choice["finish_reason"]}
        yield json.dumps({**answer, "object": "chat.completion.chunk", "choices": [part]})
    yield "[DONE]"


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        message = self.server.reply(request)
        choice = {"index": 0, "message": message, "finish_reason": "tool_calls" if "tool_calls" in message else "stop"}
        usage = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}
        answer = {"id": uuid.uuid4().hex, "object": "chat.completion", "created": 0, "model": request["model"]}
        body = json.dumps({**answer, "choices": [choice], "usage": usage}).encode()
        if request.get("stream"):
            body = "".join(f"data: {event}\n\n" for event in _events(answer, choice)).encode()
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream" if request.get("stream") else "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
