"""Which programs are listed for a figure."""

import numpy as np
import pytest
from engine.checking import expect, gate_on

from boundary_gate import Gate, Source
from boundary_gate.engine.candidates.operators import compute_each
from boundary_gate.engine.candidates.pairs import Pairs
from boundary_gate.engine.candidates.programs import PROGRAM, STEP, programs_of
from boundary_gate.engine.checker import Checker
from boundary_gate.engine.scorer import shipped_model

PANTRY = "site,parcels,weight\nQuay,2783,35736\nMill,3811,38637\nGlebe,1260,17010\n"
CLINIC = "| Clinic | Booked | Missed, share |\n|---|---|---|\n| Quay | 1,330 | 471 |\n| Mill | 1,420 | 286 |"


def passes_of(source, text):
    checker = Checker(gate_on(source).sources[0]._indexes)
    return checker.judge(text, checker.context(None, ())._replace(keeps_scores=True))[-1].scores.passes


def listed(source, text):
    """The results of the programs that the last figure's wording alone lists."""
    passes = passes_of(source, text)
    programs = passes.programs[passes.query.size - 1]
    with np.errstate(all="ignore"):
        return np.round(np.abs(programs.as_written()[2][~programs.by_value]), 1).tolist()


@pytest.mark.parametrize("written", ["12.8", "14.9"])
def test_a_bare_column_is_in_the_unit_that_the_run_gives_it(written):
    assert 12.8 in listed(
        PANTRY, f"Quay gave out 2,783 parcels, with a weight of 35,736 kg. That is {written} kg per parcel."
    )


@pytest.mark.parametrize("written", ["35.4", "45.3"])
def test_a_count_under_a_rates_name_may_be_a_share_of_another(written):
    assert 35.4 in listed(CLINIC, f"Quay missed 471 of its 1,330 bookings. That is a rate of {written}%.")


def test_a_period_with_no_year_is_not_before_one_that_has():
    source = "# Second quarter\n\nMargin was 13.3%, compared to 14.8% in the second quarter of 2024."
    expect(gate_on(source), "Margin fell «150 bps|not false» to 13.3%.")
    dated = "| | Q2 2025 | Q2 2024 |\n|---|---|---|\n| Operating margin | 13.3% | 14.8% |"
    expect(gate_on(dated), "In Q2 2025, operating margin rose «150 bps|not true» to 13.3%.")


@pytest.mark.parametrize("kind", [STEP, PROGRAM])
def test_pairs_are_scored_as_they_were_in_training(kind):
    passes = passes_of(CLINIC, "Quay missed 35.4% of its bookings.")
    query, tower = passes.query, shipped_model().networks["first"][kind]
    with np.errstate(all="ignore"):
        pairs = Pairs(query.figures[0], query.profiles[0], passes.operands[0])
        tried = programs_of(query.figures[0], query.each_digits[0], pairs)[0]
        rows, quick = pairs.rows(tried), pairs.logits(tower, passes.figures.matrix[0], tried)
    assert tower.names == [*passes.figures.names, *rows.names], "The features have changed: run python -m train."
    assert len(quick) > 10
    assert np.allclose(
        quick, tower.logits(passes.figures.matrix, rows.matrix.astype(np.float32), rows.owner), atol=0.05
    )


def results(source, text):
    """Those of every program that is tried for the last figure, to one decimal."""
    passes = passes_of(source, text)
    query, row = passes.query, passes.query.size - 1
    with np.errstate(all="ignore"):
        pairs = Pairs(query.figures[row], query.profiles[row], passes.operands[row])
        tried, multiplier, _ = programs_of(query.figures[row], query.each_digits[row], pairs)
        found = compute_each(tried.operator, pairs.facts, tried.a, tried.b, pairs.facts.value, pairs.facts.slack)[0]
    return set(np.round(found * multiplier, 1).tolist())


def test_a_percentage_is_applied_only_to_an_amount_that_it_stands_with():
    text = "With the premium added, it comes to $7,465."
    assert {7464.8, 4575.2, 25083.3} <= results("The lot made $6,020, and the premium is 24%.", text)
    assert 7464.8 not in results("The lot made $6,020.\n\nRain fell on 24% of days.", text)


def test_a_rate_is_counted_in_the_base_that_follows_it():
    source = "The town has 8,724 adults, and 119 of them died."
    passes = passes_of(source, "That is 13.6 deaths per 1,000.")
    with np.errstate(all="ignore"):
        assert 13.6 in np.round(passes.programs[0].as_written()[2], 1)
    assert 13.6 not in results(source, "The ratio of deaths to adults is 13.6.")


DEPOTS = "depot,month,parcels\nYork,2025-03,4120\nYork,2025-04,3811\nHull,2025-03,2200\nHull,2025-04,2431\n"


def test_one_things_rows_for_several_periods_are_one_series():
    cells = passes_of(DEPOTS, "York sent 4,120 parcels in March.").sources.table.parts[0].all
    series = dict(zip(cells.value.tolist(), cells.series.tolist(), strict=True))
    assert series[4120] == series[3811] != series[2431] == series[2200]


def report_of(name, revenue):
    text = (
        f"# {name}\n\n| (in millions) | 2025 | 2024 |\n|---|---|---|\n| Revenue | ${revenue:,} | ${revenue - 310:,} |"
    )
    return Source.from_text(text, name=f"{name}.md", entity=name)


@pytest.mark.parametrize("combined", ["$5,749M|derived", "$5,479M|not true"])
def test_a_combined_row_is_the_sum_of_the_rows_above(combined):
    gate = Gate([report_of("Arvel Tools", 3812), report_of("Brisk Pumps", 1937)])
    rows = f"| Arvel Tools | $3,812M |\n| Brisk Pumps | $1,937M |\n| Combined | «{combined}» |"
    expect(gate, f"| Company | 2025 revenue |\n|---|---|\n{rows}")


def test_a_row_that_the_source_calls_combined_is_still_stated():
    table = (
        "| Measure | 2025 | 2024 |\n|---|---|---|\n| Loss ratio | 63.2% | 66.0% |\n| Combined ratio | 94.1% | 97.4% |"
    )
    expect(gate_on(table), "| Measure | 2025 |\n|---|---|\n| Combined ratio | «94.1%|verified» |")
