"""Watching a gate before it acts, and silencing it where it is wrong."""

import pickle
import re

import pytest
from handmade import BUILT_ON_WRONG, FIXED, RIGHT, UNKNOWN, WRONG

from boundary_gate import Gate, GateError, Limits, SettingError, Source
from boundary_gate.audit import read_log


def broken(_):
    raise OSError("the store is down")


@pytest.mark.parametrize("value", [WRONG, {"summary": WRONG}])
def test_log_records_a_failure_and_changes_nothing(source, tmp_path, value):
    decision = Gate(source, on_fail="log", audit_log=tmp_path / "log").enforce(value, notes=False)
    assert (decision.action, decision.report.status) == ("log", "failed")
    assert decision.output is value
    assert [(entry.policy, entry.action) for entry in read_log(tmp_path / "log")] == [("log", "log")]


@pytest.mark.parametrize(
    ("settings", "value"),
    [({"limits": Limits(max_text=10)}, WRONG), ({"overrule": broken}, WRONG), ({}, b"5%"), ({"sources": ()}, WRONG)],
)
def test_log_lets_no_fault_out_and_calls_it_no_pass(source, settings, value, caplog):
    decision = Gate(**{"sources": source, **settings}, on_fail="log").enforce(value)
    assert decision.output is value
    assert decision.report.status == "unchecked"
    assert "goes on unchecked" in caplog.text


def test_log_outlives_a_broken_log_and_callback(source, tmp_path, caplog):
    gate = Gate(source, on_fail="log", audit_log=tmp_path / "log", on_decision=broken)
    (tmp_path / "log").mkdir()
    assert gate.guard(lambda: WRONG)() == WRONG
    assert "the audit log failed" in caplog.text
    assert "on_decision failed" in caplog.text


@pytest.mark.parametrize("pattern", [r"Cost of sales was \S+", r"\$614\.3", re.compile(r"^COST.*million in", re.I)])
def test_an_ignored_figure_gets_no_finding(source, pattern):
    gate = pickle.loads(pickle.dumps(Gate(source, ignore=[pattern])))
    assert [each.claim.text for each in gate.check(f"{WRONG}\n{RIGHT}").findings] == ["$842.6 million"]


def test_an_ignored_figure_taints_nothing(source):
    text = f"{WRONG} Gross profit was $228.3 million in 2024."
    assert Gate(source).check(text).findings[-1].verdict == "tainted"
    assert Gate(source, ignore=[r"\$614\.3"]).check(text).findings[-1].verdict != "tainted"


@pytest.mark.parametrize(
    ("path", "ignored"),
    [
        ("$.assumptions", True),
        ("$.assumptions[*].text", True),
        ("$['assumptions'][1]", True),
        ("$..text", True),
        ("$.assumptions[0]", False),
        ("$.text", False),
        ("$.assume", False),
    ],
)
def test_a_path_sets_part_of_a_value_aside(source, path, ignored):
    value = {"assumptions": [{"text": "None, [yet]."}, {"text": WRONG}], "summary": WRONG}
    output = Gate(source, on_fail="correct", ignore=[path]).enforce(value).output
    assert (output["assumptions"][1]["text"], output["summary"]) == (WRONG if ignored else FIXED, FIXED)


def test_a_pattern_that_never_ends_is_a_fault(source):
    with pytest.raises(GateError, match="took too long"):
        Gate(source, ignore=[r"(a|aa)+$"]).check(f"{'a' * 200}! {WRONG}")


def test_an_overruled_false_alarm_is_neither_corrected_nor_a_source_of_taint(source):
    gate = Gate(source, on_fail="correct", overrule=lambda f: "verified" if "614.3" in f.claim.text else None)
    first = gate.enforce(WRONG)
    finding = first.report.findings[0]
    assert first.output == WRONG
    assert (finding.verdict, finding.overruled, finding.rule) == ("verified", "refuted", "overruled")
    assert (finding.correction, finding.confidence) == (None, None)
    assert "tainted" not in [each.verdict for each in gate.check(BUILT_ON_WRONG, previous=first.report).findings]


def test_a_figure_that_the_users_judge_refutes_fails_and_taints(source):
    gate = Gate(source, overrule=lambda f: "refuted" if "547.7" in f.claim.text else None)
    report = gate.check(f"{FIXED} Gross profit was $842.6 million - $547.7 million = $294.9 million in 2024.")
    assert [report.findings[0].verdict, report.findings[-1].verdict] == ["refuted", "tainted"]
    assert '"$547.7 million" is wrong.' in report.annotated


def test_an_unsupported_amount_can_be_overruled():
    assert Gate(Source.from_data([]), overrule=lambda _: "unverified").check(UNKNOWN).status == "unchecked"


def test_a_judge_is_asked_once_about_a_finding_and_must_give_a_verdict(source):
    asked = []
    Gate(source, on_fail="correct", overrule=asked.append).enforce(f"{RIGHT} {WRONG}")
    assert [each.claim.text for each in asked] == ["$842.6 million", "$614.3 million", "$547.7 million"]
    with pytest.raises(SettingError, match="what overrule returns"):
        Gate(source, overrule=lambda _: True).check(WRONG)
