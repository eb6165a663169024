import pickle
import re
import subprocess
import sys

import numpy as np
import pytest
from scipy import stats

from boundary_gate.advisor import Advice, Stage, advise_placement
from boundary_gate.model.errors import GateError, SettingError

PAPER = [("researcher", "analyst"), ("analyst", "writer"), ("writer", "reviewer")]


def escapes(stages):
    return [handoff.escape for handoff in advise_placement(stages).handoffs]


def words(advice):
    return " ".join(str(advice).split())


@pytest.mark.parametrize(("budget", "survival"), [(0, 1), (1, 0.246), (2, 0.1188), (3, 0.1061), (99, 0.1061)])
def test_the_papers_four_agents(budget, survival):
    advice = advise_placement(budget=budget)
    assert advice.boundaries == PAPER[:budget]
    assert round(advice.survival, 4) == survival


def test_no_limit_gates_every_handoff_that_helps():
    assert advise_placement().boundaries == PAPER
    assert advise_placement(escape_rates=[0.2, 0.5, 1]).boundaries == PAPER[:2]


def test_late_boundaries_reuse_the_last_rate_and_ties_go_to_the_earliest():
    assert escapes(list("abcdefg")) == [0.246, 0.483, 0.893, 0.893, 0.893, 0.893]
    assert advise_placement(list("abcdefg"), budget=4).boundaries == [("a", "b"), ("b", "c"), ("c", "d"), ("d", "e")]


def test_what_a_stage_does_sets_the_form_and_never_moves_it_back():
    roles = ["extract", "extract", "compute", "compute", "narrate", "extract", "review"]
    stages = [Stage(f"s{index}", does=role) for index, role in enumerate(roles)]
    assert escapes(stages) == [0.246, 0.246, 0.483, 0.483, 0.893, 0.893]


def test_a_later_source_of_errors_draws_the_gate():
    stages = [Stage("a", error_rate=0.1), "b", Stage("c", error_rate=0.3), "d"]
    advice = advise_placement(stages, budget=1)
    assert advice.boundaries == [("c", "d")]
    assert advice.survival == pytest.approx(0.25 * 0.893 + 0.75 * 0.246)
    assert "enter at a (25.0%), c (75.0%)" in words(advice)


def test_no_handoff_can_catch_errors_of_the_last_stage():
    advice = advise_placement(["a", Stage("b", error_rate=0.2)])
    assert (advice.boundaries, advice.survival, advice.end_check) == ([], 1, None)
    assert "100.0% of errors enter at the last stage" in words(advice)


def test_a_target_takes_the_cheapest_gates_that_meet_it():
    assert advise_placement(target=0.246).boundaries == PAPER[:1]
    assert advise_placement(target=1).boundaries == []
    advice = advise_placement([Stage("a", cost=9), "b", "c", "d"], target=0.45)
    assert (advice.boundaries, advice.cost) == ([("b", "c"), ("c", "d")], 2)


def test_a_target_inside_the_interval_is_pointed_out():
    assert "top of its interval" in words(advise_placement(target=0.25))
    assert "top of its interval" not in words(advise_placement(target=0.4))


def test_gains_of_advised_gates_add_up_and_others_show_the_next_step():
    first, second, third = advise_placement(budget=2).handoffs
    assert (first.gain, second.gain) == pytest.approx((0.754, 0.246 * 0.517))
    assert (third.gated, third.gain, third.survival) == (
        False,
        pytest.approx(0.0127135, 1e-4),
        pytest.approx(0.106104, 1e-4),
    )


def test_the_interval_of_one_gate_is_the_jeffreys_interval():
    expected = stats.beta.interval(0.95, 0.246 * 346 + 0.5, 0.754 * 346 + 0.5)
    assert advise_placement(budget=1).interval == pytest.approx(expected, abs=2e-4)


def test_the_interval_of_a_product_agrees_with_simulation():
    rates = np.array([0.246, 0.483, 0.893])
    draws = np.random.default_rng(1).beta(rates * 346 + 0.5, (1 - rates) * 346 + 0.5, (200_000, 3))
    expected = np.quantile(np.prod(draws ** [1, 1, 3], axis=1), [0.025, 0.975])
    assert advise_placement(list("abcdef")).interval == pytest.approx(expected, abs=2e-3)


def test_given_rates_have_no_interval():
    advice = advise_placement(budget=1, escape_rates=(0.9, 0.1, 0.5))
    assert (advice.boundaries, advice.interval, advice.rates) == ([PAPER[1]], None, "given")
    assert "Given escape rates: 0.9 for a raw fact" in words(advice)


def test_the_table_has_each_boundary_the_end_check_and_the_caveats():
    text = words(advise_placement(budget=1))
    assert "researcher -> analyst yes 1 24.6% 75.4% 24.6% 20.3% to 29.3%" in text
    assert "analyst -> writer no 1 48.3% 12.7% 11.9%" in text
    assert "end check only (assumed) 89.3% 10.7% 89.3%" in text
    assert "Published escape rates" in text
    assert re.search(r"optimistic.*76\.9%, not the 89\.4%", text)


def test_control_codes_in_a_name_are_spelled_out():
    text = str(advise_placement(["a\x1b[2J\nb", "[red]c"]))
    assert "\x1b" not in text
    assert r"a\x1b[2J\nb -> [red]c" in text


def test_records_round_trip():
    advice = advise_placement(budget=2)
    assert Advice.model_validate_json(advice.model_dump_json()) == advice == pickle.loads(pickle.dumps(advice))
    stage = Stage("a", does="compute", error_rate=0.1, cost=2)
    assert Stage.model_validate_json(stage.model_dump_json()) == stage


def test_numpy_values_are_taken():
    advice = advise_placement(budget=np.int64(1), max_cost=np.int64(5), escape_rates=np.array([0.5, 0.2, 0.9]))
    assert advice.boundaries == [PAPER[1]]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"target": 0.05}, "0.05 is out of reach: a gate at every handoff leaves 0.106104."),
        ({"target": 0}, "out of reach"),
        ({"target": 0.2, "budget": 1}, "the best within 1 gate leaves 0.246."),
        ({"target": 0.2, "max_cost": 1.5}, "the best within a cost of 1.5 leaves 0.246."),
        ({"target": 15}, "target should be less than or equal to 1, not 15"),
        ({"target": float("nan")}, "target should be"),
        ({"budget": -1}, "budget should be greater than or equal to 0"),
        ({"budget": 1.5}, "whole number of gates"),
        ({"budget": True}, "whole number of gates"),
        ({"max_cost": -1}, "max_cost should be greater than or equal to 0"),
        ({"escape_rates": [0.2, 48.3, 0.9]}, "escape_rates[1] should be less than or equal to 1, not 48.3"),
        ({"escape_rates": [0, 0.5, 0.9]}, "escape_rates[0] should be greater than 0"),
        ({"escape_rates": [0.2]}, "give three"),
        ({"escape_rates": 0.2}, "escape_rates should be a list"),
        ({"stages": []}, "at least two stages"),
        ({"stages": ["a"]}, "at least two stages"),
        ({"stages": "ab"}, "stages must be a list"),
        ({"stages": {"a", "b"}}, "in pipeline order"),
        ({"stages": 4}, "stages must be a list"),
        ({"stages": ["a", 2]}, "name should be a valid string, not 2"),
        ({"stages": ["a", "b", "a"]}, "2 stages are named 'a'"),
        ({"stages": [Stage("a", error_rate=0), "b"]}, "No stage introduces errors"),
        ({"calibration": 3}, "must be a Calibration or a path"),
    ],
)
def test_bad_arguments_name_their_cause(arguments, message):
    with pytest.raises(SettingError, match=re.escape(message)):
        advise_placement(**arguments)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"error_rate": 1.2}, "error_rate should be less than or equal to 1, not 1.2"),
        ({"error_rate": -0.1}, "error_rate should be greater than or equal to 0"),
        ({"cost": float("inf")}, "cost should be a finite number"),
        ({"does": "write"}, "does should be 'extract', 'compute', 'narrate' or 'review', not 'write'"),
        ({"price": 2}, "price is not a known field"),
    ],
)
def test_a_bad_stage_names_its_cause(fields, message):
    with pytest.raises(SettingError, match=re.escape(f"Bad stage 'a': {message}")):
        Stage("a", **fields)


def test_importing_loads_no_heavy_library():
    code = "import sys, boundary_gate.advisor; print({'numpy', 'scipy', 'matplotlib', 'rich'} & set(sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout == "set()\n"


def test_a_plot_shows_the_figures_and_keeps_names_as_text(tmp_path):
    matplotlib = pytest.importorskip("matplotlib")
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        advise_placement([r"$\oops$ <b>", "b", "c"], budget=1).plot(tmp_path / "advice.svg")
    svg = (tmp_path / "advice.svg").read_text(encoding="utf-8")
    assert all(text in svg for text in (r">$\oops$ &lt;b&gt; -&gt; b<", ">11.9%<", "an assumption", "optimistic"))


@pytest.mark.parametrize(("name", "message"), [("advice.txt", "must end in"), ("no/advice.png", "Cannot write")])
def test_a_bad_plot_path(tmp_path, name, message):
    pytest.importorskip("matplotlib")
    with pytest.raises(SettingError, match=message):
        advise_placement().plot(tmp_path / name)


def test_a_missing_matplotlib_names_the_extra(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib.figure", None)
    with pytest.raises(GateError, match=re.escape('pip install ".[plot]"')):
        advise_placement().plot(tmp_path / "advice.png")
