"""The label and the period of a figure that leans on another."""

import pytest

from boundary_gate.engine.candidates.definitions import formulas_of, variants_of
from boundary_gate.language.claims import read_figures
from boundary_gate.language.parse.periods import find_periods


def figure(text, written):
    return next(each for each in read_figures(text)[0] if text[each.start : each.end] == written)


def table(*rows):
    header, *body = (f"| {row} |" for row in rows)
    return "\n".join((header, "|-" * (header.count("|") - 1) + "|", *body))


@pytest.mark.parametrize(
    "text, written, period",
    [
        ("2019 rent was $4,120 million (about $4.1 billion).", "$4.1 billion", "2019"),
        ("2019 rent was $1.2 billion ($900 million).", "($900 million)", "2018"),
        ("Q3 2023 rent was $50, against $48 last quarter.", "$48", "Q2 2023"),
        ("Q1 2023 rent was $50, up 4% sequentially from $48.", "$48", "Q4 2022"),
        ("Q1 2023 rent was $50, up 4% from $48.", "$48", "Q1 2022"),
        ("Rent in January 2023 was $50, against $48 the previous month.", "$48", "December 2022"),
        ("Cash was $50 at June 30, 2023, down from $60 at year-end.", "$60", "2022"),
        ("Rent rose to $9 in March 2024 from $8 in November.", "$8", "November 2023"),
        ("Rent rose to $9 in March 2024 from $8 in January.", "$8", "January 2024"),
        ("Rent rose from $40 in 2018 to $70 in 2022. Tax rose from $4 to $9.", "$4", "2018"),
        ("Rent rose from $40 in 2018 to $70 in 2022.\n\nTax rose from $4 to $9.", "$4", "2021"),
        ("Much changed between 2018 and 2022. Rent rose from $40 to $70.", "$40", "2018"),
        ("Rent fell from $60 to $50 between 2019 and 2023.", "$60", "2019"),
        ("From 2019 to 2023 rent fell from $60 to $50, while tax rose from $2 to $5.", "$50", "2023"),
        ("From 2019 to 2023 rent fell from $60 to $50, while tax rose from $2 to $5.", "$2", "2019"),
        ("Since 2019 rent has risen from $40 to $50.", "$40", "2019"),
        ("Rent for 2021-2023 was $5, $6 and $7.", "$6", "2022"),
        ("Rent for 2019-2023 was $5, $6 and $7.", "$6", "2023"),
        ("The 2023 review.\n\nRent: $5 → $6 → $7", "$5", "2021"),
        ("Costs, Q1 2021 → Q3 2022\n\nRent: $5 → $7", "$5", "Q1 2021"),
        ("2023 rent was $5, below 2021's $9.", "$9", "2021"),
        ("2023 rent was $5, or 4% below 2021's.", "4%", "2023"),
        ("2023 rent was $3 higher than in 2020, when it was $9.", "$9", "2020"),
        ("Rent was $5 in 2023. That compares with $4.", "$4", "2022"),
        ("Net income was $5 in 2023, against a loss of $2.", "$2", "2022"),
        ("Net income was $5 in 2023, against net income of $2.", "$2", "2022"),
        ("Net income was $5 in 2023, against revenue of $20.", "$20", "2023"),
        ("Net debt was $5 at end-2023 vs $6 at end-2021.", "$5", "2023"),
        ("It began 2023 with $60 of cash.", "$60", "2022"),
        ("It ended 2023 with $60 of cash.", "$60", "2023"),
        ("Tax was $9 in 2020. At the 2016 rate it would be $4.", "$4", "2020"),
        ("Rent was $5 in 2023 (9% of sales), against $4 (8%) in 2020.", "$4", "2020"),
        ("Q2 2023 EPS $0.72 vs $0.63 yr earlier", "$0.63", "Q2 2022"),
        (table("FY | 19 | 20", "Rent | $3 | $4"), "$3", "2019"),
        (table("Item | 2015-18", "Margin, start | 9%"), "9%", "2015"),
        (table("Item | 2015-18", "Margin, end | 9%"), "9%", "2018"),
        ("Of the three shops, York did best in 2015.\n\nRent was $4, worse than 2014's $3.", "$4", "2015"),
        ("The 2023 review. Since early 2021, rent has fallen to $4.", "$4", "2023"),
        ("The 2023 review. In early 2021, rent fell to $4.", "$4", "2021"),
        (table("Age | 19 | 20", "Rent | $3 | $4"), "$3", "None"),
        (table("Item | Q3 23 | Q2 23", "Rent | $3 | $4"), "$4", "Q2 2023"),
    ],
)
def test_period(text, written, period):
    assert str(figure(text, written).when and figure(text, written).when.public()) == period


@pytest.mark.parametrize(
    "text, years",
    [("over 2015-18", [2015, 2018]), ("FY19→22", [2019, 2022]), ("in 2015-16", [2016]), ("in 2015-18% more", [2015])],
)
def test_span_with_a_short_end(text, years):
    assert [dated.when.year for dated in find_periods(text)] == years


def test_two_lengths_share_their_end():
    text = "For the three and nine months ended June 30, 2023, rent was $14 and $37, respectively."
    assert [(each.when.month, each.when.months) for each in read_figures(text)[0]] == [(6, 3), (6, 9)]


def test_column_of_changes_spans_the_dated_columns():
    text = table("Item | 2023 | 2019 | Change | Share", "Rent | $50 | $45 | 11% | 20%")
    assert {when.year for when in figure(text, "11%").periods} == {2019, 2023}
    assert not figure(text, "20%").periods


@pytest.mark.parametrize(
    "text, written, has, lacks",
    [
        ("Rash was rarer with aspirin than with placebo (9% vs 14%).", "9%", "aspirin", "placebo"),
        ("Rash was rarer in adults than infants (9% vs 14%).", "14%", "infant", "adult"),
        ("York beat its plan more often than Bath, with a margin of 12% against 9%.", "9%", "bath", "york"),
        ("York was busier than Bath, with a margin of 12% against 9% in 2019.", "9%", "@margin", "bath"),
        ("Revenue was $50 and capex $9, compared with $40 and $7.", "$40", "@revenue", "@capex"),
        ("Revenue was $50 and capex $9, compared with $8 and $7 in 2022 and 2021.", "$8", "@capex", "@revenue"),
        ("Revenue and capex were $50 and $5, up 10% and 4%, respectively.", "4%", "@capex", "@revenue"),
        ("Net income was $5, including a $2 charge, versus $4.", "$4", "@net_income", "charg"),
        ("Net income was $5, including a $2 charge, versus $4.", "$2", "charg", "@net_income"),
        ("Net income was $5. Excluding a $2 charge, it was $7.", "$7", "@net_income", "charg"),
        ("York revenue was $4, or 40% of the group's $10.", "$10", "@revenue", "york"),
        ("Sales: York $5 (+3%), Bath $4 (-2%), total $9.", "$9", "total", "bath"),
        ("EBITDA was $5.\n\nBy year:\n- 2019: $3 (9% of revenue)\n- 2020: $4", "$4", "@ebitda", "@revenue"),
        ("Capex was $12, and $3 higher than planned.", "$3", "@capex", "higher"),
        ("On an adjusted basis, net income was $5.", "$5", "adjust", "gaap"),
        ("Adjusted EBIT was $9; on that showing, net income was $5.", "$5", "@net_income", "adjust"),
        ("Revenue -9%, expense -5%", "-5%", "expens", "@revenue"),
        ("Sees FY revenue $6.4 bln", "$6.4 bln", "@revenue", "see"),
        ("Q2 net loss $9 mln, or $0.37/shr", "$0.37", "@eps", "shr"),
        ("Of 90 adults, 35 (39%) in York agreed.", "35", "york", "total"),
    ],
)
def test_label(text, written, has, lacks):
    label = figure(text, written).label
    assert has in label and lacks not in label


def test_name_alone_goes_on_with_the_only_item_before():
    assert figure("York had sales of $5. Bath followed with $4.", "$4").subject == {"@revenue"}
    assert not figure("York had sales of $5 and capex of $1. Bath followed with $4.", "$4").subject


def test_name_in_brackets_stays_in_them():
    assert not figure("y/y: York -8% (North -4%), Bath -9%", "-9%").scope


def test_subject_owns_the_later_figures():
    assert figure("York had sales of $5 and capex of $1.", "$1").scope == {"york"}
    assert not figure("Sales had a peak of $5 and capex of $1.", "$1").scope


@pytest.mark.parametrize(
    "text, written, relation",
    [
        ("Fees cut cash by $20, leaving $785.", "$785", None),
        ("Growth capex was $8.", "$8", None),
        ("Capex growth was $8.", "$8", "change"),
        ("Rent is 6% up.", "6%", "change"),
        ("Buyers put 20% down.", "20%", None),
        ("Rent keeps falling: $9 → $7", "$9", None),
        ("Growth: York 5%, Bath 7%", "7%", "change"),
        ("Growth: York 5%, gross margin 40%", "40%", None),
        ("Of the $9 rise in sales, York gave $4.", "$4", "change"),
        (table("Share of revenue | 2020", "Capex | -11%"), "-11%", "share"),
    ],
)
def test_relation(text, written, relation):
    assert figure(text, written).relation == relation


@pytest.mark.parametrize(
    "text, is_altered",
    [
        (table("Item | 2020", "Left after dividends | $5"), True),
        (table("Item | 2020", "Dividends | $5"), False),
        ("Annualised, revenue is $5.", True),
        ("Annual revenue is $5.", False),
    ],
)
def test_amount_that_no_table_gives(text, is_altered):
    assert ("~altered" in figure(text, "$5").cues) == is_altered


def test_measure_is_tried_with_each_definition_of_its_inputs():
    assert variants_of(formulas_of("@cash_cycle")[0]) == 2
    assert variants_of(formulas_of("@current_ratio")[0]) == 1
