"""What a handoff's layout says of its queries: pairs of figures, column headers, clauses and habits."""

import pytest
from engine.checking import asked

from boundary_gate import Source
from boundary_gate.engine.candidates.aggregates import Aggregate
from boundary_gate.engine.candidates.rows.leads import Leads
from boundary_gate.engine.sources import Sources
from boundary_gate.language.claims import read_figures

PRESSES = "month,press,sheets,jams,mrh\n" + "\n".join(
    f"2025-{month:02},{press},{sheets + 137 * month},{jams + month},{hours + 3 * month}"
    for month in (5, 6)
    for press, sheets, jams, hours in (("Heron", 41003, 30, 210), ("Ibis", 35210, 44, 180), ("Kite", 28467, 21, 150))
)
LOOMS = "wk,shed,loom,metres\n" + "\n".join(
    f"W{week},{shed},{loom},{size + 173 * week + 911 * at}"
    for week in range(11, 17)
    for shed, size in (("Upper", 9001), ("Lower", 7013), ("Yard", 6229), ("Annex", 4057))
    for at, loom in enumerate(("jet", "rapier"))
)


def best(data, text):
    return next(iter(asked(data, text)))


@pytest.mark.parametrize(
    ("text", "month"),
    [
        ("Output, May vs June:\n- Sheets: 100,000 vs 110,000", "June"),
        ("Output, June vs May:\n- Sheets: 100,000 vs 110,000", "May"),
        ("Output, June (May in brackets)\n\n- Sheets: 100,000 (110,000)", "May"),
        ("Sheets: 100,000 → 110,000", "June"),
        ("Sheets: 100,000 (was 110,000)", "May"),
    ],
)
def test_each_figure_of_a_pair_has_its_own_period(text, month):
    assert best(PRESSES, text) == f"the sum of sheets for {month} 2025, over 3 rows"


def test_a_lone_figure_takes_no_side():
    assert best(PRESSES, "Output, May → June:\n- Sheets: 210,000").endswith("over 6 rows")


@pytest.mark.parametrize(
    ("text", "turns"),
    [("from 50 to 70", [0, 1]), ("50 kg → 70 kg", [0, 1]), ("50, down from 70", [1, 0]), ("50 and 70", [None, None])],
)
def test_the_levels_of_a_change_have_an_order(text, turns):
    assert [Leads(text).turn(at, at + 2) for at in map(text.index, ("50", "70"))] == turns


def test_a_range_in_the_header_picks_a_columns_rows():
    table = "| Shed | {} |\n|---|---|\n| Upper metres | 70,000 |"
    assert best(LOOMS, table.format("W11–13")) == "the sum of metres for wk 11 to 13 and Upper, over 6 rows"
    assert best(LOOMS, table.format("Woven")) == "the sum of metres for Upper, over 12 rows"


def test_a_header_may_be_the_initials_of_the_figures_words():
    assert best(PRESSES, "We logged 600 machine running hours.").startswith("the sum of mrh")
    assert best(PRESSES, "We logged 600 paper jams.").startswith("the sum of jams")


def test_a_later_clause_picks_no_rows():
    assert best(LOOMS, "We wove 300,000 metres, and the jet looms led.") == "the sum of metres, over 48 rows"
    assert best(LOOMS, "We wove 300,000 metres on the jet looms.") == "the sum of metres for jet, over 24 rows"


def test_a_superlative_after_is_ranks_a_group_by_its_total():
    assert best(PRESSES, "Ibis was the busiest: 70,000 sheets.").startswith("the sum of sheets for Ibis")
    assert best(PRESSES, "Ibis peaked at 40,000 sheets.").startswith("the maximum of sheets for Ibis")


@pytest.mark.parametrize(("total", "where"), [("68,019", "jet and Upper"), ("249,744", "Upper or Yard")])
def test_sums_over_two_groups_are_found_by_value_alone(total, where):
    def formulas(figure):
        figures = read_figures(f"Those came to {figure}.")[0]
        table = Sources(Source.from_text(LOOMS)._indexes).for_figures(figures).table
        return " ".join(it.formula for it in table.origins if isinstance(it, Aggregate))

    assert where in formulas(total)
    assert where not in formulas(total[:-2] + "00")


def test_a_lines_label_holds_for_its_last_figure():
    data = "channel,sent,opened\n" + "\n".join(f"{it},{n}00,{n}1" for n in (3, 4, 5) for it in ("otm", "web", "app"))
    text = "{}: 7 ads, 2 weeks, 5 cities, 9 slogans, 3 prizes, opened 100"
    assert best(data, text.format("Outdoor transit media")) == "the sum of opened for otm, over 3 rows"
    assert best(data, text.format("Campaign")) == "the sum of opened, over 9 rows"


def test_a_group_that_alone_has_no_zeros_keeps_its_sum():
    data = "till,fee\n" + "\n".join(f"card,{n}5.5\ncash,0" for n in (3, 4, 5))
    assert best(data, "Card fees were 140.") == "the sum of fee for card, over 3 rows"
    assert best(data, "Fees were 140.") == "the sum of fee, over 6 rows"
