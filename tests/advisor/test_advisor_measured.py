"""The shipped calibration. Its figures change with the model, so the arithmetic is tested on a made-up one."""

import pytest

from boundary_gate.advisor import Calibration, CorrectRun, KnownError, Stage, advise_placement, notes, solve


@pytest.fixture
def made_up(monkeypatch):
    catches = {"x": ["xy"] * 4 + ["x", "yz"] + [""] * 4, "y": ["y", ""], "z": ["z", "", "", ""]}
    errors = [KnownError(entered=stage, caught_by=list(each)) for stage, own in catches.items() for each in own]
    runs = [CorrectRun(flagged_by=list(each)) for each in ["xy", "y", "z", *[""] * 7]]
    for module in (solve, notes):
        monkeypatch.setattr(module, "shipped", lambda: Calibration(list("xyz"), errors, runs))


def test_the_shipped_calibration_has_errors_from_each_stage_and_correct_runs():
    shipped = Calibration.shipped()
    assert {error.entered for error in shipped.errors} == set(shipped.stages) == {"researcher", "analyst", "writer"}
    first = [error for error in shipped.errors if error.entered == "researcher"]
    advice = advise_placement(budget=1)
    assert (advice.rates, advice.survival) == ("published", 0.246)
    missed = sum("researcher" not in error.caught_by for error in first)
    assert advice.measured.survival == pytest.approx(missed / len(first))
    stopped = sum("researcher" in run.flagged_by for run in shipped.correct_runs)
    assert advice.stopped == pytest.approx(stopped / len(shipped.correct_runs))


def test_advice_shows_joint_outcomes_beside_the_published_rates(made_up):
    advice = advise_placement(budget=2)
    assert [row.escape for row in advice.measured.handoffs] == pytest.approx([0.5, 0.5, 0.9])
    assert [row.survival for row in advice.measured.handoffs] == pytest.approx([0.5, 0.4, 0.4])
    assert [row.stopped for row in advice.handoffs] == pytest.approx([0.1, 0.2, 0.3])
    assert "this gate, 40.0% of errors survive, and false alarms stop 20.0% of correct runs" in str(advice)


def test_the_measured_rates_can_choose_the_gates(made_up):
    advice = advise_placement(rates="measured")
    assert (advice.agents, advice.survival) == (["researcher", "analyst"], pytest.approx(0.4))
    assert (advice.rates, advice.measured, advice.end_check) == ("measured", None, None)


def test_gates_on_one_form_catch_the_same_errors_but_each_text_can_raise_an_alarm(made_up):
    advice = advise_placement(["a", Stage("b", does="extract"), "c"])
    assert (advice.measured.survival, advice.stopped) == pytest.approx((0.5, 1 - 0.9**2))


def test_an_error_fares_as_those_that_entered_in_its_form(made_up):
    stages = ["a", Stage("b", does="narrate", error_rate=0.1), "c"]
    assert advise_placement(stages).measured.survival == 0.75
