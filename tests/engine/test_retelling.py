import numpy as np

from boundary_gate import Gate, Source
from boundary_gate.engine.checker import Checker
from boundary_gate.engine.scorer import NONE

LOSS = """| Segment | Revenues 2022 | (Loss)/earnings from operations 2022 |
|---|---|---|
| Marine | $8,140 million | ($1,275) million |
| Rail | $6,310 million | $942 million |"""


def feature(text, earlier, source, kind, name):
    """One feature of the last figure's candidates, by their values."""
    source = Source.from_text(source)
    reports = [Gate(source).check(earlier)] if earlier else []
    checker = Checker(source._indexes)
    last = checker.judge(text, checker.context(None, reports)._replace(keeps_scores=True))[-1]
    candidates = last.scores.candidates
    assert len(candidates.blind[NONE].owner) == last.row + 1
    own = candidates.blind[kind].owner == last.row
    found = {}
    for target, value in zip(
        candidates.key(kind, "target")[own], candidates.blind[kind].column(name)[own], strict=True
    ):
        key = float(np.round(abs(target), 1))
        found[key] = max(found.get(key, 0), value)
    return found


def test_a_neighbour_points_to_the_sentence_that_a_figure_retells():
    earlier = "Alpha scored 61.4% against 47.3% for the rest.\n\nBeta scored 82.6% against 55.9% for the rest."
    text = "The first one managed 61.4%, and its peers 44.0%."
    found = feature(text, earlier, "Twelve teams took part.", "fact", "mention_in_retold_sentence")
    assert found[47.3] > 0 == found[55.9]


def test_a_percentage_points_to_the_operands_of_the_amount_beside_it():
    source = "| Item | 2023 | 2024 |\n|---|---|---|\n| Waste | 12,840 | 11,210 |\n| Glass | 9,377 | 7,952 |"
    text = "Waste fell 12.7% in 2024, or by 1,719 tonnes."
    found = feature(text, None, source, "program", "sentence_echoes_operands")
    assert found[1630] > 0 == found.get(1425, 0)


def test_a_loss_that_was_refuted_as_a_profit_is_not_verified_when_it_is_used():
    gate = Gate(Source.from_text(LOSS))
    first = gate.check("Marine earnings from operations were $1,275 million in 2022.")
    assert first.findings[0].rule == "wrong-sign"
    later = gate.check("Marine's operating margin was 15.7% (1,275 / 8,140).", previous=[first])
    assert [each.verdict in ("verified", "derived") for each in later.findings] == [False, False, True]
    mended = gate.check("Marine had a loss from operations of $1,275 million in 2022.", previous=[first])
    assert mended.findings[0].verdict == "verified"


def test_a_figure_is_not_verified_from_the_company_that_its_sentence_only_compares_with():
    gate = Gate(
        [
            Source.from_text("The company had 3,140 employees.", name="a", entity="Tolvane"),
            Source.from_text("The company had 5,870 employees.", name="b", entity="Merrick"),
        ]
    )
    said = "Tolvane had {} employees, compared with roughly {} at Merrick."
    assert [each.verdict for each in gate.check(said.format("3,140", "5,870")).findings] == ["verified"] * 2
    assert "verified" not in [each.verdict for each in gate.check(said.format("5,870", "3,140")).findings]


def test_the_other_side_of_a_pair_counts_against_a_cell():
    source = "| Outcome | Infusion | Bolus |\n|---|---|---|\n| Cure | 83.0% | 75.0% |\n| Relapse | 4.1% | 6.2% |"
    found = feature("Infusion vs bolus:\n- Cure: 83.0% vs 70.0%", None, source, "fact", "contrary_word")
    assert found[83] > 0 == found[75]


def test_an_earlier_figure_of_another_dimension_hides_no_other():
    earlier, source = "Sales were $61.4 million, up 7%. It took 12 days.", "Twelve teams took part."
    found = feature("It took 12 days, and sales were $64.1 million.", earlier, source, "fact", "fact_is_mention")
    assert found[61.4] == 1
