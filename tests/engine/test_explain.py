"""From a verdict to the candidates, features and vetoes behind it."""

import pytest
from engine.checking import gate_on
from engine.filing import filing

from boundary_gate import Gate, SettingError, Source


def test_a_refuted_figure_shows_the_fact_and_the_features_that_chose_it():
    text = "Cost of sales was $3,316 million in 2024."
    (explanation,) = filing().explain(text)
    assert explanation.finding == filing().check(text).findings[0]
    assert explanation.wrong == explanation.finding.confidence > explanation.refute_at > explanation.right
    best = explanation.candidates[0]
    assert (best.verdict, "$2,916 million" in best.description) == ("refuted", True)
    assert best.wording
    assert all(feature.name in str(explanation) and feature.meaning in str(explanation) for feature in best.wording)


def test_a_computed_figure_shows_its_formula():
    (explanation,) = filing().explain("Marine accounted for 57.3% of total revenue in 2024.")
    assert explanation.candidates[0].description == "$2,760 million / $4,820 million"


@pytest.mark.parametrize(
    "source, text, veto",
    [
        ("Orders rose 14% year over year.", "Orders rose 14% quarter over quarter.", "other-comparison"),
        ("We expect 2025 revenue of $645 million.", "It reported 2025 revenue of $645 million.", "forecast-as-actual"),
        ("| Year | 2024 |\n|---|---|\n| Visitors | 8,140 |", "There were 8,140 visitors in 2019.", "other-period"),
        ("The outage lasted 90 minutes.", "The outage cost $90.", "other-dimension"),
        ("Revenue was $480 million.", "Was revenue $910 million?", "not-asserted"),
    ],
)
def test_a_veto_is_named(source, text, veto):
    (explanation,) = gate_on(source).explain(text)
    assert explanation.finding.verdict == "unverified"
    assert [each.name for each in explanation.vetoes] == [veto]
    assert f"veto {veto}" in str(explanation)


def test_another_companys_source_is_vetoed():
    gate = gate_on("Revenue was $480 million.", entity="Norvale")
    assert [each.name for each in gate.explain("Halden's revenue was $480 million.")[0].vetoes] == ["other-entity"]
    assert gate.explain("Norvale's revenue was $480 million.")[0].vetoes == ()


def test_an_explanation_keeps_a_sources_control_codes_out_of_the_terminal():
    (explanation,) = gate_on("| Item | 2024 |\n|---|---|\n| Fuel\x1b[2J cost | $480 |").explain("Fuel cost $480.")
    assert "$480" in str(explanation)
    assert "\x1b" not in str(explanation)


def test_only_a_settled_figure_has_a_confidence():
    text = "Revenue was $4,820 million in 2024. Capex was $397 million in 2024. The moon is 384,400 km away."
    right, wrong, unknown = filing().check(text).findings
    assert (right.verdict, wrong.verdict, unknown.verdict) == ("verified", "refuted", "unverified")
    assert 0.5 < right.confidence <= 1
    assert 0.5 < wrong.confidence <= 1
    assert unknown.confidence is None


def test_refute_at_is_the_probability_at_which_a_figure_fails():
    text = "Capex was $397 million in 2024."
    wrong = filing().explain(text)[0].wrong
    assert Gate(filing().sources, refute_at=wrong - 0.002).check(text).status == "failed"
    spared = Gate(filing().sources, refute_at=min(1, wrong + 0.002)).check(text)
    assert (spared.status, spared.findings[0].rule, spared.corrected) == ("unchecked", "doubted", text)


@pytest.mark.parametrize("value", [0.2, 90, "0.9", True, float("nan")])
def test_refute_at_must_be_a_probability_of_at_least_a_half(value):
    with pytest.raises(SettingError, match="refute_at"):
        Gate(refute_at=value)


def test_a_limited_result_adds_up_to_no_total():
    rows = [{"customer": name, "revenue": value} for name, value in (("Ash", 31845), ("Elm", 24012), ("Oak", 18731))]
    text = "Ash had revenue of $31,845. Total company revenue was $74,588."
    limited = Source.from_data(rows, query="SELECT customer, revenue FROM sales ORDER BY revenue DESC LIMIT 3")
    assert Gate(limited).check(text).findings[-1].verdict == "unverified"
    assert Gate(Source.from_data(rows)).check(text).findings[-1].verdict == "derived"
