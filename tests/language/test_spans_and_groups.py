"""Figures that reach over several years, numbers that name a group, and the basis of a figure."""

import pytest

from boundary_gate.language.claims import read_figures
from boundary_gate.language.claims.basis import is_recast
from boundary_gate.language.claims.spans import is_over_years
from boundary_gate.language.claims.timeline import Timeline
from boundary_gate.language.parse.periods import When

THREE_YEARS = "Rent was $1 in 2021, $2 in 2022 and $3 in 2023. "
UNDER_QUARTER = "# Q4 2022 results\n\n"


def figure(text, written):
    return next(each for each in read_figures(text)[0] if text[each.start : each.end] == written)


@pytest.mark.parametrize(
    "text, written, expected",
    [
        ("Margin was 4% in 2022, so the three-year mean is 5%.", "5%", True),
        ("Average rent for 2021 and 2022 was $7.", "$7", True),
        ("Average rent for 2022 was $7.", "$7", False),
        (THREE_YEARS + "It spent $9 on buybacks over the period.", "$9", True),
        (THREE_YEARS + "Debt rose to $9 over the period.", "$9", False),
        ("In two years it has doubled. It spent $9 on buybacks over the period.", "$9", True),
        ("In two weeks it has doubled. It spent $9 on buybacks over the period.", "$9", False),
        ("Rent was $3 in 2023. It spent $9 on buybacks over the period.", "$9", False),
        (THREE_YEARS + "Q2 2023 rent was $4. It spent $9 on buybacks over the period.", "$9", False),
    ],
)
def test_a_sum_or_average_of_years(text, written, expected):
    assert is_over_years(figure(text, written)) == expected


@pytest.mark.parametrize(
    "text, year, months",
    [
        ("Sales were $9 in 2023. Tax went from $7 to $8 over those two years.", 2021, None),
        (THREE_YEARS + "Tax went from $7 to $8 over the three years.", 2021, None),
        ("Sales were $9 in 2023. Tax went from $7 to $8.", 2022, None),
        (UNDER_QUARTER + "For the full year, sales were $20. Tax was $7.", 2022, 12),
        (UNDER_QUARTER + "For the full year, sales were $20.\n\nTax was $7.", 2022, 3),
        (UNDER_QUARTER + "For the full year, it expects sales of $20. Tax was $7.", 2022, 3),
        ("Q4 sales were $5. For the full year, sales were $20. Tax was $7.", None, 12),
        ("Q2 2023 sales were $4.\nOver six months, sales were $7.", 2023, 6),
        ("Q1 2023 sales were $4.\nOver six months, sales were $7.", 2023, 3),
        ("Q2 2023 sales were $4. Debt was $6 vs $7 at YE.", 2022, None),
        ("Sales: Q1 2020 $4 → Q2 2022 $5\nTax: $7 → $8", 2020, 3),
        ("Sales fell from Q4 2022 to Q1 2023. Q4 sales were $8 and Q1 sales $7.", 2023, 3),
    ],
)
def test_period(text, year, months):
    when = figure(text, "$7").when
    assert (when.year, when.months) == (year, months)


def test_the_years_under_an_average_are_no_averages():
    assert figure("Average margin, 2021-2023:\n\n2022: 9%", "9%").relation is None
    assert figure("Average margin, 2021-2023:\n\nNorth: 9%", "9%").relation == "average"


def test_a_share_of_an_average_is_a_share():
    assert figure("That is 40% of the average.", "40%").relation == "share"
    assert figure("Rent averaged 40% of pay.", "40%").relation == "average"


@pytest.mark.parametrize(
    "text, noun",
    [
        ("We found 12 small, poor trials.", "trial"),
        ("We asked 12 young people.", "person"),
        ("It hired 12 more nurses.", "nurs"),
        ("We lost 12 boats, old sailors say.", "boat"),
    ],
)
def test_what_a_number_counts(text, noun):
    assert figure(text, "12").noun == noun


def test_a_denominator_is_a_total():
    figures = read_figures("Cured: 44/53 vs 40/54.")[0]
    assert ["total" in each.label for each in figures] == [False, True, False, True]
    assert "total" not in figure("Pressure was 120/80.", "80").label


@pytest.mark.parametrize(
    "text, written, describes",
    [
        ("At ages 65 to 74, 31% smoked.", "74", True),
        ("Only 12% of women under 25 smoked.", "25", True),
        ("The court gave $90 to a man aged 25.", "25", False),
        ("It fined drivers over 25 tickets, or 3%.", "25", False),
        ("Nausea hit 9% on the 10 mg dose.", "10 mg", True),
        ("Among women on 10 mg, 9% felt sick.", "10 mg", True),
        ("The dose was 10 mg, and 9% felt sick.", "10 mg", False),
        ("We kept 40 patients on 10 mg.", "10 mg", False),
    ],
)
def test_a_number_that_names_a_group(text, written, describes):
    assert figure(text, written).describes == describes


def test_a_group_goes_to_its_own_figure():
    text = "Nausea hit 9% on 10 mg and 4% on 5 mg."
    assert [figure(text, written).label & {"5", "10"} for written in ("9%", "4%")] == [{"10"}, {"5"}]


@pytest.mark.parametrize(
    "text, expected",
    [
        ("Opening inventory was $7.", True),
        ("Equity was $7 at the start of the year.", True),
        ("Equity was $6 at the start of the year and $7 at the end.", False),
        ("Opening-week sales were $7.", False),
        ("Tickets started at $7.", False),
        ("Adjusted EPS was $7.", True),
        ("Seasonally adjusted pay was $7.", False),
        ("Adjusted EPS rose, and revenue was $7.", False),
    ],
)
def test_a_recast_amount(text, expected):
    assert is_recast(figure(text, "$7")) == expected


@pytest.mark.parametrize(
    "line, expected",
    [("EPS was $7 in Q1.", False), ("Q1 EPS was raised to $7.", True), ("Q1 EPS $7 (was $6)", True)],
)
def test_what_happened_under_a_heading_about_guidance(line, expected):
    assert ("~forecast" in figure(f"# Acme lifts its outlook\n\n{line}", "$7").cues) == expected


def test_money_set_aside_is_not_left_out():
    assert "~altered" not in figure("The bank set aside $7 for bad loans.", "$7").cues
    assert "~altered" in figure("Setting aside the sale, profit was $7.", "$7").cues


@pytest.mark.parametrize(
    "text, relation",
    [
        ("Profit was lifted by a $7 tax credit.", None),
        ("Profit was lifted by a $7 rise in fees.", "change"),
        ("Profit was lifted by $7.", "change"),
        ("Profit has halved: last spring it booked $7 from a sale.", None),
        ("The towns together spent $9, of which $7 went on roads.", None),
        ("Tax was $3 in Q1 and $4 in Q2, making $7.", "sum"),
    ],
)
def test_an_amount_beside_a_change_or_a_sum(text, relation):
    assert figure(text, "$7").relation == relation


def test_a_multiple_of_profit_has_no_sign():
    assert [figure(f"EBIT was {written}.", written).sign for written in ("5.5x", "$7")] == [0, 1]


def test_what_an_amount_did_not_do_is_not_its_name():
    assert "@revenue" not in figure("It had a $7 grant that did not go to revenue.", "$7").label
    assert "@revenue" in figure("It had a $7 grant that went to revenue.", "$7").label


@pytest.mark.parametrize("years, expected", [((2019, 2023), 2019), ((2021, 2022, 2023), 2022)])
def test_a_handoff_compares_what_the_one_before_it_did(years, expected):
    timeline = Timeline()
    timeline.recall([When(year) for year in years] * 4)
    assert read_figures("Tax rose from $7 to $8.", timeline)[0][0].when.year == expected
