"""Shapes of everyday tables in which a cell's header, section, period, unit or sign is not beside it."""

import pytest

from boundary_gate import Source
from boundary_gate.sources.readers.layout.notation import INTERVAL
from boundary_gate.sources.readers.pdf.chunks import group_words


def table(*rows):
    """The facts of a Markdown table, whose rows are written with bars between their cells."""
    lines = [f"| {row.replace('|', ' | ')} |" for row in rows]
    lines.insert(1, "|" + "---|" * (rows[0].count("|") + 1))
    return list(Source.from_text("\n".join(lines)).facts())


def shown(*rows):
    return [(fact.label, fact.text) for fact in table(*rows)]


def periods(*rows):
    return {fact.text: str(fact.period) for fact in table(*rows)}


@pytest.mark.parametrize(
    ("text", "is_interval"), [("(0.4, 0.9)", True), ("[-2 to 5]", True), ("(3,8)", True), ("(1,200)", False)]
)
def test_an_interval_has_two_bounds(text, is_interval):
    assert bool(INTERVAL.fullmatch(text)) == is_interval


def test_a_quarter_or_month_takes_its_year_from_its_section():
    rows = ("2024:||", "First quarter|11|9", "March|12|8", "2023:||", "First quarter|7|5", "March|6|4")
    found = periods("|High|Low", *rows)
    assert [found[text] for text in ("11", "12", "7", "6")] == ["Q1 2024", "March 2024", "Q1 2023", "March 2023"]


def test_a_section_that_only_mentions_a_year_gives_none():
    found = periods("|High|Low", "Notes due 2030:||", "First quarter|11|9", "Second quarter|12|8")
    assert found["11"] == "Q1"


@pytest.mark.parametrize(
    ("opening", "closing"), [("January 1, 2022", "January 1, 2023"), ("Dec 31, 2021", "Dec 31, 2022")]
)
def test_movements_are_of_the_year_between_two_balances(opening, closing):
    facts = table("|Units|Price", f"Balance at {opening}|90|$4", "Granted|30|$5", f"Balance at {closing}|120|$6")
    assert next(fact.period.year for fact in facts if fact.text == "30") == 2022


@pytest.mark.parametrize(
    ("cell", "text"),
    [("16% lower", "-16%"), ("5% decrease", "-5%"), ("↓ 30%", "-30%"), ("16% higher", "16%"), ("↑ 30%", "30%")],
)
def test_a_word_or_an_arrow_gives_a_change_its_sign(cell, text):
    assert ("Edge, Change", text) in shown("Unit|Sales|Change", "Cloud|50|2%", f"Edge|40|{cell}", "Labs|9|1%")


def test_an_arrow_beside_a_reading_is_no_sign():
    assert ("Iron, Result", "30%") in shown("Test|Result|Limit", "Zinc|52%|40%", "Iron|↓ 30%|35%", "Salt|44%|41%")


@pytest.mark.parametrize(("gap", "texts"), [(4, ["down 39%"]), (30, ["down", "39%"])])
def test_a_direction_stays_with_the_figure_close_after_it(gap, texts):
    assert [chunk.text for chunk in group_words([(0, 24, "down"), (24 + gap, 44 + gap, "39%")], 3)] == texts


def test_a_signed_column_after_seats_is_their_change():
    assert ("Red, Seats change", "-3") in shown("Party|Seats|+/–", "Blue|12|+3", "Red|9|−3")
    assert ("Red, ±", "2.1") in shown("Party|%|±", "Blue|52|2.4", "Red|41|2.1")


def test_a_first_record_with_words_for_figures_is_no_header():
    assert ("Team, Price", "$20") in shown("Plan|Seats|Price", "Solo|Unlimited|Free", "Team|10|$20", "Pro|50|$80")
    assert ("Ann, Shares held", "10") in shown("Name of|Shares|Price", "holder|held|paid", "Ann|10|$20", "Bo|50|$80")


def test_a_dated_first_record_is_no_header():
    rows = ("Date signed|Name|Fee", "May 2021|Al Dunn|Swap", "June 2021|Bo Marsh|£900", "July 2021|Cy Hall|£400")
    assert ("June 2021 Bo Marsh, Fee", "£900") in shown(*rows)


def test_a_question_mark_is_an_empty_cell():
    assert ("Avon, Goals", "3") in shown("Club|Apps|Goals", "Tyne|?|?", "Avon|?|3", "Wear|12|1")


def test_rising_numbers_after_a_step_are_headers():
    assert ("Drug, Week 4", "45.2") in shown("Week|0|4|8", "Drug|50.1|45.2|40.3", "Placebo|50.0|49.1|48.7")
    assert ("Cured, Dose 20 mg", "9") in shown("Dose (mg)|10|20|40", "Cured|5|9|14", "Left|1|2|4")
    assert ("Time", "9") in shown("Time|12|9|40", "Errors|5|8|14", "Retries|1|2|4")


def test_the_next_variable_ends_a_section():
    found = shown("|Drug", "Age, years|", "Mean (SD)|61 (9)", "Female, n (%)|20 (40)", "Smokers|10 (20)")
    assert {("Age, years: Mean (SD), Drug", "61 years"), ("Female, n (%), Drug", "20"), ("Smokers, Drug", "20%")} <= {
        *found
    }


@pytest.mark.parametrize(
    ("section", "first", "row"),
    [("Age, years", "Mean (SD)", "Over 65, n (%)"), ("Lipids, mean (SD)", "HDL (mg/dL)", "LDL (mg/dL)")],
)
def test_a_row_of_the_same_variable_or_group_stays_in_its_section(section, first, row):
    found = dict(shown("|Drug|Placebo", f"{section}||", f"{first}|61 (9)|60 (8)", f"{row}|20 (40)|21 (42)"))
    assert f"{section}: {row}, Drug" in found


def test_an_abbreviation_holds_no_later_section():
    rows = ("Retail|10|5", "Online|12|6", "Americas:||", "Retail|20|7", "Online|22|8")
    assert ("Americas: Retail, Sold", "20") in shown("|Sold|Lost", "EMEA:||", *rows)


def test_a_section_may_stand_in_the_line_of_units():
    rows = ("Rent|300|340", "Fuel|12|13", "Women||", "Rent|280|305", "Fuel|11|10")
    found = shown("|Urban|Rural", "Men|dollars|dollars", *rows)
    assert {("Men: Rent, Urban", "$300"), ("Women: Rent, Urban", "$280")} <= {*found}
    assert ("Rent, Urban", "$300") in shown("|Urban|Rural", "Item|dollars|dollars", *rows[:2])


def test_a_mean_and_its_spread_are_no_count_and_share():
    found = shown("|N|%", "Male|220|57.6", "Age (mean, SD)|36.0|6.4", "Female|163|42.4")
    assert {("Age (mean, SD), %", "6.4"), ("Male, %", "57.6%")} <= {*found}


def test_a_percentage_and_its_error_are_in_one_unit():
    found = [text for _, text in shown("|Drug", "Uptake, % (SE)|34 (6)", "Cured, n (%)|20 (40)")]
    assert found == ["34%", "6%", "20", "40%"]


def test_a_lone_whole_number_beside_counts_with_shares_is_a_count():
    assert [text for _, text in shown("|Drug|Placebo", "Rash, n (%)|2 (4)|1", "Cured (%)|80|60")][2:] == [
        "1",
        "80%",
        "60%",
    ]


@pytest.mark.parametrize(("count", "is_known"), [("439,606", False), ("439,606,120", True), ("439.6", True)])
def test_shares_too_many_for_millions_may_be_thousands(count, is_known):
    facts = table("(in millions)|2024", "Net income|$1,236.4", f"Weighted average shares outstanding|{count}")
    assert facts[1].scale_known == is_known


def test_a_variable_with_only_its_p_value_heads_its_categories():
    rows = ("Smoking|||0.04", "Yes|12|9", "No|8|14", "Diabetes|||0.51", "Yes|3|4", "No|17|19", "Falls|5|6|0.80")
    found = shown("|Drug|Placebo|P value", *rows)
    assert {("Smoking, P value", "0.04"), ("Smoking: Yes, Drug", "12"), ("Diabetes: No, Placebo", "19")} <= {*found}
    assert ("Falls, Drug", "5") in found


def test_a_p_value_that_follows_its_categories_heads_nothing():
    found = shown("|Drug|Placebo|P", "Low|12|9", "High|8|14", "P for trend|||0.04", "Men|3|4", "Women|17|19")
    assert ("Men, Drug", "3") in found


@pytest.mark.parametrize(("cells", "text"), [(("8 (40)", "12 (60)"), "20"), (("40", "60"), "20%")])
def test_a_column_of_counts_with_shares_has_a_count_for_its_total(cells, text):
    found = shown(
        "|Arm A (%)|Arm B (%)", "Treated|20|20", *(f"Stage {n}|{it}|{it}" for n, it in zip("AB", cells, strict=True))
    )
    assert found[0][1] == text


@pytest.mark.parametrize(("cell", "text"), [("fell 17%", "-17%"), ("down by 4%", "-4%"), ("rose 17%", "17%")])
def test_a_verb_gives_a_change_its_sign(cell, text):
    assert ("Edge, Change", text) in shown("Unit|Sales|Change", "Cloud|50|2%", f"Edge|40|{cell}", "Labs|9|1%")


@pytest.mark.parametrize(("header", "text"), [("Trend", "-5%"), ("Status", "5%")])
def test_a_column_of_trends_signs_only_the_change(header, text):
    found = shown(f"Site|Orders|{header}|Change", "North|120|Down|5%", "South|140|Up|7%")
    assert found[:2] == [("North Down, Orders", "120"), ("North Down, Change", text)]


def test_rows_that_all_lack_a_label_are_no_totals():
    assert ("Load", "24") in shown("Speed|Load", "15|20", "9|24", "31|29")
    assert ("Total, Load", "44") in shown("Site|Speed|Load", "North|15|20", "South|9|24", "|24|44")


def test_a_year_after_the_quarters_holds_their_total():
    assert ("Sales", "10") in shown("Item|Q1|Q2|Q3|Q4|FY", "Sales|1|2|3|4|10", "Costs|2|2|3|4|11")
    assert ("Sales 24, Plan", "1") in shown("Item|Plan|Done|FY", "Sales|1|2|24", "Costs|2|2|25")


def test_a_year_that_is_written_once_dates_its_quarters():
    assert periods("Year|Quarter|Sales", "2023|Q4|100", "2024|Q1|120", "|Q2|130")["130"] == "Q2 2024"


def test_a_year_heads_its_quarters_unless_it_follows_them():
    assert periods("Period|Sales", "2023|200", "Q1|90", "Q2|110", "2024|215", "Q1|99", "Q2|116")["99"] == "Q1 2024"
    assert periods("Period|Sales", "Q1|90", "Q2|110", "2023|200", "Q1|99", "Q2|116", "2024|215")["99"] == "Q1"


def test_a_name_alone_among_estimates_heads_its_categories():
    rows = ("Age|1.02|1.00–1.04", "Sex||", "Male|1.10|0.90–1.30", "Female|0.80|0.61–1.05")
    assert ("Sex: Female, OR", "0.80") in shown("Variable|OR|95% CI", *rows)


@pytest.mark.parametrize(("estimate", "bound"), [("OR", "1.1"), ("Mean", "1.1 kg")])
def test_an_interval_has_the_unit_of_its_estimate(estimate, bound):
    assert ("Weight (kg), 95% CI", bound) in shown(f"|{estimate}|95% CI", "Weight (kg)|1.5|1.1–2.0", "Age|1.2|1.0–1.4")


def test_the_comma_in_an_interval_is_no_decimal_mark():
    found = shown("|Drug|Placebo|Difference (95% CI)", "Visits|1,200|1,201|-1 (-2,0)", "Calls|5|8|-3 (-5,1)")
    assert ("Visits, Drug", "1,200") in found


def test_a_year_that_was_saved_as_a_float_dates_its_row():
    assert periods("Year|Quarter|Sales", "2023.0|Q4|100", "2024.0|Q1|120", "|Q2|130")["130"] == "Q2 2024"
    assert ("North, Load", "2,023.0") in shown("Site|Load|Cost", "North|2023.0|1", "South|2024.0|2")
