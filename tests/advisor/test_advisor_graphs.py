import re

import pytest

from boundary_gate import Gate, SettingError
from boundary_gate.advisor import Stage, advise_placement

RAW, DERIVED, NARRATIVE = 0.246, 0.483, 0.893


def edges(text):
    return [tuple(pair) for pair in text.split()]


def notes(advice):
    return " ".join(advice.notes)


def test_parallel_researchers_hand_nothing_to_each_other():
    joined = edges("ac bc cd")
    one, two = (Gate().advise_placement(edges=joined, budget=budget) for budget in (1, 2))
    assert [row.boundary for row in one.handoffs] == joined
    assert (one.boundaries, one.survival) == (edges("cd"), DERIVED)
    assert (two.boundaries, two.survival) == (edges("ac bc"), RAW)
    assert "enter at a (50.0%), b (50.0%)" in notes(one)


def test_edges_that_make_a_chain_give_the_chains_advice_in_any_order():
    assert advise_placement(edges=edges("cd ab bc ab"), budget=2) == advise_placement(list("abcd"), budget=2)


def test_a_gate_on_one_of_two_paths_gains_nothing():
    diamond = edges("ab ac bd cd")
    one = advise_placement(edges=diamond, budget=1)
    assert (one.boundaries, one.survival, one.stopped) == ([], 1, 0)
    assert {row.gain for row in one.handoffs} == {0}
    assert advise_placement(edges=diamond, budget=2).survival == pytest.approx(1 - (1 - RAW) ** 2)


def test_one_gate_on_an_agent_covers_all_its_readers():
    advice = advise_placement(edges=edges("ab ac bd cd"), budget=1, per_agent=True)
    assert (advice.agents, advice.boundaries, advice.cost, advice.survival) == (["a"], edges("ab ac"), 1, RAW)
    assert re.search(r"Gate 1 of 3 handoffs.*\na -> b, c +yes", str(advice), re.S)


def test_where_paths_join_the_later_form_counts():
    assert advise_placement(edges=edges("ab ac bc cd")).handoffs[-1].escape == NARRATIVE


def test_stages_give_settings_to_some_agents():
    advice = advise_placement([Stage("b", error_rate=0.1, cost=4)], edges=edges("ac bc cd"), budget=1)
    assert (advice.boundaries, advice.cost, advice.handoffs[0].escape) == (edges("bc"), 4, None)


@pytest.mark.parametrize(
    ("rounds", "survival"), [(1, DERIVED), (None, DERIVED * NARRATIVE), (3, DERIVED * NARRATIVE**2)]
)
def test_a_gate_in_a_loop_is_met_in_each_round(rounds, survival):
    advice = advise_placement([Stage("a", cost=9)], edges=edges("ab bc cb"), rounds=rounds, max_cost=1)
    assert (advice.boundaries, advice.rounds) == (edges("bc"), rounds or 2)
    assert advice.survival == pytest.approx(survival)
    assert f"unrolled to {rounds or 2} round" in notes(advice)


def test_a_supervisor_is_final_if_named():
    workers = [Stage(name, error_rate=0.1) for name in "ab"]
    advice = advise_placement(workers, edges=edges("sa as sb bs"), final=["s"])
    assert (advice.boundaries, advice.survival) == (edges("as bs"), RAW)
    assert "reaches s by any path" in notes(advice)


def test_a_loop_within_a_loop_gets_the_rounds_that_it_needs():
    assert advise_placement(edges=edges("st ts tw wt"), final=["s"]).rounds == 3


def test_an_agent_may_revise_its_own_text():
    assert advise_placement(edges=edges("aa ab")).survival == pytest.approx(RAW * DERIVED)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"edges": []}, "one pair of names or more"),
        ({"edges": ("a", "b")}, "one pair of names or more"),
        ({"edges": ["ab"]}, "one pair of names or more"),
        ({"edges": {"a": "b"}}, "one pair of names or more"),
        ({"edges": [("a", "b", "c")]}, "one pair of names or more"),
        ({"edges": [("a", 2)]}, "edges[0][1] should be a valid string"),
        ({"edges": edges("aa")}, "at least two stages"),
        ({"edges": edges("ab"), "stages": ["a", "x"]}, "No handoff leads from or to 'x'"),
        ({"edges": edges("ab"), "stages": ["a", "a"]}, "2 stages are named 'a'"),
        ({"edges": edges("ab"), "final": ["x"]}, "No handoff leads from or to 'x'"),
        ({"edges": edges("ab"), "final": "b"}, "final should be a list"),
        ({"edges": edges("ab ba"), "rounds": 0}, "rounds should be greater than or equal to 1"),
        ({"edges": edges("ab ba"), "rounds": 1, "final": ["a"]}, "nothing that 'b' writes reaches a final agent"),
        ({"rates": "ours"}, "rates should be 'published' or 'measured'"),
        ({"rates": "measured", "escape_rates": [0.1, 0.2, 0.3]}, "not both"),
    ],
)
def test_a_bad_graph_names_its_cause(arguments, message):
    with pytest.raises(SettingError, match=re.escape(message)):
        advise_placement(**arguments)
