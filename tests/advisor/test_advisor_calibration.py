import json
import re
import runpy
from pathlib import Path

import pytest
from scipy import stats

from boundary_gate.advisor import Calibration, CorrectRun, KnownError, Stage, advise_placement
from boundary_gate.model.errors import SettingError

TESTS = Path(__file__).parents[1]
STAGES = ["a", "b", "c", "d"]


def recorded(*catches, entered="a"):
    return Calibration(STAGES, [KnownError(entered=entered, caught_by=list(caught)) for caught in catches])


def words(advice):
    return " ".join(str(advice).split())


def test_gates_that_catch_the_same_errors_count_once():
    calibration = recorded(*["ab"] * 6, *["c"] * 2, *[""] * 2)
    advice = advise_placement(budget=2, calibration=calibration)
    assert [handoff.escape for handoff in advice.handoffs] == [0.4, 0.4, 0.8]
    assert (advice.boundaries, advice.survival) == ([("a", "b"), ("c", "d")], 0.2)
    assert advice.handoffs[1].gain == 0
    assert "Calibrated rates, from 10 known errors" in words(advice)


def test_it_says_when_multiplied_rates_would_mislead():
    advice = advise_placement(calibration=recorded(*["ab"] * 4, "a", "b", *[""] * 4))
    assert "they give 25.0%, but 40.0% survived" in words(advice)


def test_an_escape_rate_counts_only_errors_that_had_entered():
    errors = [{"entered": "b", "caught_by": ["b"]}, {"entered": "c", "caught_by": []}]
    advice = advise_placement(calibration=Calibration(STAGES, errors))
    assert [handoff.escape for handoff in advice.handoffs] == [None, 0, 1]
    assert advice.survival == 0.5


@pytest.mark.parametrize(("missed", "total"), [(0, 3), (1, 4), (100, 400)])
def test_intervals_are_exact_binomial_and_wide_for_few_errors(missed, total):
    advice = advise_placement(calibration=recorded(*[""] * missed, *["a"] * (total - missed)))
    assert advice.interval == pytest.approx(tuple(stats.binomtest(missed, total).proportion_ci()))
    assert ("so few errors" in words(advice)) == (total < 30)


def test_the_end_check_is_measured_only_if_the_runs_had_one():
    assumed = advise_placement(calibration=recorded("ac", "a", "", "")).end_check
    assert (assumed.survival, assumed.assumed) == (0.75, True)
    advice = advise_placement(calibration=recorded("ac", "ad", "d", "d"))
    assert (advice.end_check.survival, advice.end_check.assumed) == (0.25, False)
    assert advice.survival == 0.5
    assert "end check only (measured)" in words(advice)


def test_runs_in_which_gates_removed_errors_get_a_warning():
    assert "underrated" in words(advise_placement(calibration=recorded("a", "b")))
    assert "underrated" not in words(advise_placement(calibration=recorded("ab", "b")))


def test_stages_add_costs_to_a_calibration():
    stages = [Stage("a", cost=5), "b", "c", "d"]
    assert advise_placement(stages, target=0.5, calibration=recorded("ab", "a")).boundaries == [("b", "c")]


def test_save_and_load(tmp_path):
    calibration = Calibration(["é", "b"], (KnownError(entered="é", caught_by=caught) for caught in (["é"], [])))
    path = tmp_path / "calibration.json"
    calibration.save(path)
    assert json.loads(path.read_bytes())["schema_version"] == 2
    assert Calibration.load(path) == calibration
    assert advise_placement(calibration=str(path)) == advise_placement(calibration=calibration)
    with pytest.raises(SettingError, match="Cannot write the calibration"):
        calibration.save(tmp_path / "missing" / "calibration.json")


def test_format_version_1_still_loads():
    advice = advise_placement(budget=1, calibration=TESTS / "formats" / "calibration-v1.json")
    assert (advice.boundaries, advice.survival) == ([("reader", "modeller")], 0.4)


def test_format_version_2_is_read_and_written(tmp_path):
    sample = TESTS / "formats" / "calibration-v2.json"
    advice = advise_placement(budget=1, calibration=sample)
    assert (advice.boundaries, advice.survival, advice.stopped) == ([("reader", "modeller")], 0.5, 0.25)
    Calibration.load(sample).save(tmp_path / "again.json")
    assert json.loads((tmp_path / "again.json").read_bytes()) == json.loads(sample.read_bytes())


def test_a_correct_run_that_several_gates_stop_counts_once():
    runs = [CorrectRun(flagged_by=list(stages)) for stages in ["ab", "b", "c", "d", *[""] * 6]]
    advice = advise_placement(calibration=Calibration(STAGES, recorded("a", "b").errors, runs))
    assert [row.stopped for row in advice.handoffs] == [0.1, 0.2, 0.3]
    assert advice.stopped == 0.2
    assert advice.stopped_interval == pytest.approx(tuple(stats.binomtest(2, 10).proportion_ci()))
    assert "False alarms stop 20.0% of correct runs" in words(advice)
    assert "from your 10 correct runs" in words(advice)
    assert "shipped calibration" in words(advise_placement(calibration=recorded("a", "b")))


def saved(errors, **more):
    return json.dumps({"schema_version": 1, "stages": STAGES, "errors": errors, **more})


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (None, "No such file"),
        ("{", "not JSON"),
        ("[]", "not a JSON object"),
        ('{"stages": []}', "with a schema_version"),
        ('{"schema_version": 3, "runs": {}}', "format version 3, and this release reads up to 2. Upgrade"),
        ('{"schema_version": "1"}', "schema_version should be a valid integer"),
        ('{"schema_version": 1}', "stages is missing"),
        (saved([]), "at least one known error"),
        (saved([{"entered": "a"}]), "caught_by is missing"),
        (saved([{"entered": "a", "caught_by": "a"}]), "caught_by should be a list"),
        (saved([{"entered": "a", "caught_by": {"a": False}}]), "caught_by should be a list"),
        (saved([{"entered": "a", "caught_by": [], "self": 1}]), "self is not a known field"),
        (saved([{"entered": "x", "caught_by": []}]), "errors[0] names 'x'"),
        (saved([{"entered": "c", "caught_by": ["a"]}]), "caught at 'a', before it enters at 'c'"),
        (saved([{"entered": "a", "caught_by": []}], correct_runs=[{"flagged_by": ["x"]}]), "correct_runs[0] names 'x'"),
    ],
)
def test_a_bad_file_names_itself_and_the_cause(tmp_path, content, message):
    path = tmp_path / "mine.json"
    if content:
        path.write_text(content)
    with pytest.raises(SettingError, match=r"mine\.json.*" + re.escape(message)):
        advise_placement(calibration=path)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"stages": ["a", "b"]}, "is for the stages"),
        ({"stages": [Stage("a", error_rate=0.1), "b", "c", "d"]}, "Give only its cost"),
        ({"escape_rates": [0.1, 0.2, 0.3]}, "not both"),
        ({"target": 0.1}, "a gate at every handoff leaves 0.5"),
    ],
)
def test_what_a_calibration_cannot_answer_is_refused(arguments, message):
    with pytest.raises(SettingError, match=message):
        advise_placement(calibration=recorded("a", ""), **arguments)


def test_the_example_goes_from_runs_to_advice(capsys):
    advice = runpy.run_path(str(TESTS.parent / "examples" / "advise_from_runs.py"))["advice"]
    assert advice.boundaries == [("researcher", "analyst"), ("writer", "reviewer")]
    assert "16.7% of errors survive" in capsys.readouterr().out
