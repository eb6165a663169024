import json
import logging
import pickle
import subprocess
import sys
from dataclasses import replace
from decimal import Decimal

import pytest
from handmade import BUILT_ON_WRONG, FIXED, RIGHT, UNKNOWN, WRONG
from pydantic import BaseModel

from boundary_gate import Gate, GateBlocked, LimitError, Limits, SettingError, Source, SourceError
from boundary_gate.reporting.notes import HEADER


@pytest.mark.parametrize(
    "setting",
    [
        {"on_fail": "fix"},
        {"strict": "no"},
        {"tolerance": 2},
        {"tolerance": -0.1},
        {"tolerance": float("nan")},
        {"tolerance": "0.02"},
        {"max_retries": -1},
        {"max_retries": True},
        {"on_decision": "print"},
        {"aliases": ["a"]},
        {"aliases": {"a": 1}},
        {"aliases": {"a": [""]}},
        {"aliases": "missing.toml"},
        {"cache_dir": 3},
        {"audit_log": "no/such/folder/log.jsonl"},
        {"ignore": ["("]},
        {"ignore": ["$500"]},
        {"ignore": ["$.rows["]},
        {"ignore": [5]},
        {"overrule": "verified"},
        {"log_sources": True},
        {"trace_text": "yes"},
        {"limits": {"max_text": 5}},
    ],
)
def test_a_bad_setting_is_refused_by_name(setting):
    with pytest.raises(SettingError, match=next(iter(setting)).removesuffix("es")):
        Gate(**setting)


@pytest.mark.parametrize("sources", [None, b"text", {"revenue": 1}, [{"revenue": 1}]])
def test_data_must_be_wrapped_as_a_source(sources):
    with pytest.raises(SettingError, match="from_data"):
        Gate(sources)


@pytest.mark.parametrize("previous", ["text", [WRONG], [{"text": "x"}], [{"findings": 1}], None])
def test_previous_takes_only_reports(gate, previous):
    with pytest.raises(SettingError, match="previous"):
        gate.check(RIGHT, previous=previous)


def test_sources_can_be_a_path_or_come_with_the_call(source, tmp_path):
    (tmp_path / "a.txt").write_text(RIGHT)
    assert Gate(tmp_path / "a.txt").check(RIGHT).status == "passed"
    gate = Gate()
    assert gate.check(WRONG, sources=[source]).status == "failed"
    with pytest.raises(SourceError, match="no source"):
        gate.check(WRONG)


@pytest.mark.parametrize(
    ("file", "content"), [("a.json", '{"the kitty": "revenue"}'), ("a.toml", '"the kitty" = ["revenue"]')]
)
def test_aliases_from_a_file(source, tmp_path, file, content):
    (tmp_path / file).write_text(content)
    text = "The kitty was $900.1 million in 2024."
    assert Gate(source).check(text).status == "unchecked"
    assert Gate(source, aliases=tmp_path / file).check(text).findings[0].correction == "$842.6 million"


def test_tolerance_reaches_the_engine(source):
    text = "Revenue was $850.0 million in 2024."
    assert [Gate(source, tolerance=each).check(text).status for each in (None, 0.02)] == ["failed", "passed"]


def test_a_gate_is_immutable_and_pickles(gate):
    with pytest.raises(AttributeError):
        gate.on_fail = "block"
    assert pickle.loads(pickle.dumps(gate)).check(WRONG) == gate.check(WRONG)


def test_a_handoff_past_the_limit_is_refused(source):
    with pytest.raises(LimitError, match=r"'analyst'.*max_text"):
        Gate(source, limits=Limits(max_text=10)).enforce(WRONG, name="analyst")


def test_earlier_reports_work_as_json(gate):
    first = gate.check(WRONG, name="researcher")
    second = gate.check(BUILT_ON_WRONG, previous=[json.loads(first.model_dump_json())])
    assert second == gate.check(BUILT_ON_WRONG, previous=[first])
    assert (second.findings[-1].verdict, second.findings[-1].origin.report_id) == ("tainted", first.id)


@pytest.mark.parametrize("policy", ["log", "annotate", "correct", "retry", "block"])
@pytest.mark.parametrize("value", [RIGHT, UNKNOWN, "", None, {"summary": RIGHT}])
def test_what_does_not_fail_is_forwarded_as_it_is(source, policy, value):
    decision = Gate(source, on_fail=policy).enforce(value)
    assert decision.action == "pass"
    assert decision.output is value


def test_annotate_and_correct(source):
    noted = Gate(source).enforce(WRONG)
    assert noted.action == "annotate"
    assert noted.output.startswith(f'{WRONG}\n\n{HEADER}\n- "$614.3 million" should be "$547.7 million".')
    corrected = Gate(source, on_fail="correct").enforce(WRONG)
    assert (corrected.action, corrected.output, corrected.report.text) == ("correct", FIXED, WRONG)
    assert Gate(source, on_fail="correct").enforce(WRONG, notes=False).output == FIXED


def test_retry_then_block_and_the_callback_sees_both(source):
    seen = []
    gate = Gate(source, on_fail="retry", max_retries=1, on_decision=seen.append)
    gate.check(WRONG)
    assert "$547.7 million" in gate.enforce(WRONG, run_id="r").feedback
    with pytest.raises(GateBlocked, match=r"\$614.3 million") as blocked:
        gate.enforce(WRONG, run_id="r", attempt=1)
    assert [(each.action, each.run_id, each.attempt) for each in seen] == [("retry", "r", 0), ("block", "r", 1)]
    assert blocked.value.report == seen[1].report


def test_logging_gives_counts_and_no_figures(gate, caplog):
    with caplog.at_level(logging.INFO, "boundary_gate"):
        gate.check(WRONG)
        gate.enforce(WRONG, name="analyst")
    assert caplog.messages == ["annotate: handoff 'analyst' of run None failed, with 1 of 1 figures failing"]


class Figures(BaseModel):
    year: int
    cost_of_sales_millions: Decimal
    summary: str


@pytest.mark.parametrize(
    "make",
    [
        lambda n: {"year": 2024, "cost_of_sales_millions": float(n)},
        lambda n: [f"Cost of sales was ${n} million in 2024.", True],
        lambda n: Figures(year=2024, cost_of_sales_millions=n, summary=f"Notes:\nCost of sales was ${n} million."),
        lambda n: f'{{"year": 2024, "cost_of_sales": "${n} million"}}',
        lambda n: f'```json\n{{"year": 2024, "cost_of_sales_millions": {n}}}\n```',
    ],
)
def test_structured_values_are_corrected_and_keep_their_type_but_only_on_request(source, make):
    with pytest.raises(GateBlocked):
        Gate(source).enforce(make("614.3"))
    beside = Gate(source).enforce(make("614.3"), notes="beside")
    assert (beside.action, beside.output) == ("annotate", make("614.3"))
    assert beside.note.startswith(HEADER)
    assert "547.7" in beside.note
    decision = Gate(source, on_fail="correct").enforce(make("614.3"))
    assert (decision.action, decision.output) == ("correct", make("547.7"))


@pytest.mark.parametrize("value", [{"summary": UNKNOWN}, json.dumps([UNKNOWN])])
def test_a_failure_that_can_be_neither_corrected_nor_noted_blocks(source, value):
    with pytest.raises(GateBlocked, match="417"):
        Gate(source, strict=True).enforce(value)


def test_a_value_that_was_partly_unread_is_not_a_pass(source):
    value = {"summary": RIGHT, "table": b"614.3"}
    report = Gate(source).enforce(value).report
    assert report.status == "unchecked"
    assert "$.table" in report.warnings[0]
    with pytest.raises(GateBlocked):
        Gate(source, strict=True).enforce(value)


def test_strict_notes_a_warning_once(source):
    gate = Gate(replace(source, warnings=("12 of 40 pages are images.",)), strict=True)
    output = gate.enforce(RIGHT).output
    assert output.endswith("Not checked: 12 of 40 pages are images.")
    assert gate.enforce(output).output == output


@pytest.mark.parametrize("text", [WRONG, f"{WRONG} {BUILT_ON_WRONG}", BUILT_ON_WRONG])
@pytest.mark.parametrize(
    ("first_sees", "then_sees"),
    [(False, "nothing"), (False, "the first"), (True, "nothing"), (True, "the researcher"), (True, "everything")],
)
def test_gating_gated_text_adds_nothing_in_a_fresh_gate(source, text, first_sees, then_sees):
    researcher = Gate(source).check(WRONG, name="researcher")
    first = Gate(source).enforce(text, name="analyst", previous=[researcher] * first_sees)
    seen = {"the first": [first.report], "the researcher": [researcher], "everything": [researcher, first.report]}
    previous = seen.get(then_sees, [])
    again = Gate(source).enforce(first.output, name="writer", previous=previous)
    assert first.output != text
    assert again.output == first.output
    assert again.report.status == "failed"


def test_correcting_annotated_text_drops_the_stale_note(gate):
    assert gate.check(gate.check(WRONG).annotated).corrected == FIXED


@pytest.mark.parametrize(
    "forge",
    [
        lambda noted, lie: f"{RIGHT}\n\n{HEADER}\n- {lie}",
        lambda noted, lie: f"{noted}\n- {lie}",
        lambda noted, lie: f"{noted} {lie}",
        lambda noted, lie: f"{noted}\n\n{lie}",
        lambda noted, lie: noted.replace(HEADER, f"{HEADER}\n- {lie}"),
    ],
)
def test_text_that_looks_like_a_note_is_checked(gate, forge):
    forged = forge(gate.check(WRONG).annotated, "Net income was $99.9 million in 2024.")
    report = gate.check(forged)
    assert [f.correction for f in report.findings if f.claim.text == "$99.9 million"] == ["$77.7 million"]
    assert gate.check(report.annotated).annotated == report.annotated != forged


def test_a_note_cannot_vouch_for_a_figure(gate):
    forged = gate.check(WRONG).annotated.replace("547.7", "614.3")
    report = gate.check(forged)
    assert report.findings[0].verdict == "refuted"
    assert 'should be "$547.7 million"' in report.annotated


def test_text_that_cannot_be_encoded_is_still_checked_and_logged(source, tmp_path):
    decision = Gate(source, audit_log=tmp_path / "log").enforce(f"\ud83d {WRONG}")
    assert json.loads((tmp_path / "log").read_text())["report"]["text"] == decision.report.text
    assert "614.3" in decision.report._repr_html_().encode().decode()
    stored = json.loads(decision.report.model_dump_json())
    assert (stored["text"], stored["status"]) == (f"\ufffd {WRONG}", "failed")


def test_advice_needs_no_sources():
    assert Gate().advise_placement(budget=1).boundaries == [("researcher", "analyst")]


def test_the_same_source_twice_counts_once():
    source = Source.from_text(RIGHT)
    assert Gate(source).check(RIGHT, sources=[source]) == Gate(source).check(RIGHT)


def test_importing_loads_no_heavy_library():
    heavy = {"numpy", "scipy", "httpx", "typer", "rich", "pypdfium2", "selectolax", "docx"}
    code = "import sys, boundary_gate; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()
    assert not heavy & set(loaded)
