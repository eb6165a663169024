from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pdfs import names, outline
from reading import seeded

from boundary_gate.model.document import Cell
from boundary_gate.sources.readers.grid import tables_from_grid


def tables(*lines, **options):
    return tables_from_grid([[Cell(text) if text else None for text in line.split("|")] for line in lines], **options)


def only(*lines, **options):
    (table,) = tables(*lines, **options)
    return table


def test_titles_headers_and_places():
    table = only("Income||", "||", "(in millions)|2024|2023", "Sales|5|4", headings=["Book"], row_places="abcd", page=3)
    assert (table.headings, table.stub, table.page) == (("Book", "Income"), ("(in millions)",), 3)
    assert (names(table), outline(table), table.rows[0].where) == (["2024", "2023"], ["Sales | 5 | 4"], "d")


def test_a_cell_keeps_its_address_and_number():
    cell = Cell("3.4%", "B2", Decimal("3.41"))
    assert tables_from_grid([[None, Cell("Rate")], [Cell("Loans"), cell]])[0].rows[0].cells == (cell,)


@pytest.mark.parametrize(
    "top", ["|Year ended||", "||Year ended|", "|||Year ended", "|Year ended|Year ended|Year ended"]
)
def test_a_flattened_period_covers_every_year(top):
    assert names(only(top, "|2024|2023|2022", "Sales|3|2|1")) == [f"Year ended {year}" for year in (2024, 2023, 2022)]


@pytest.mark.parametrize("top", ["|2024||2023|", "||2024||2023", "||2024|2023|"])
def test_flattened_years_follow_the_groups_below(top):
    table = only(top, "|Cost|Value|Cost|Value", "Bonds|1|2|3|4")
    assert names(table) == ["2024 Cost", "2024 Value", "2023 Cost", "2023 Value"]


def test_a_change_does_not_cover_the_years():
    table = only("||Year ended|Change|", "|2024|2023|Amount|Percent", "Sales|3|2|1|50%")
    assert names(table) == ["Year ended 2024", "Year ended 2023", "Change Amount", "Change Percent"]


def test_the_top_line_of_one_name_does_not_spread():
    assert names(only("||Useful", "|Value|life", "Plant|3|20")) == ["Value", "Useful life"]


def test_a_share_takes_the_year_before_it_and_a_change_does_not():
    assert names(only("|2024|% of total|2023|% change", "Fees|5|50%|4|25%"))[1::2] == ["2024 % of total", "% change"]


def test_new_headers_start_a_table_and_keep_the_levels_that_apply():
    _, second = tables("|2024|", "|High|Low", "Price|9|7", "|2023|", "Price|8|6")
    assert names(second) == ["2023 High", "2023 Low"]
    _, second = tables("|Garden|Garden", "|2024|2023", "Sales|9|7", "|2022|2021", "Sales|8|6")
    assert names(second) == ["Garden 2022", "Garden 2021"]


def test_years_down_are_labels_and_counts_like_years_are_values():
    assert outline(only("Year|Rent", "2025|$460", "2026|380")) == ["2025 | $460", "2026 | 380"]
    assert outline(only("|2024|2023", "Sales|5|4", "Staff|2010|1950", "Sites|3|2"))[1] == "Staff | 2010 | 1950"


def test_measures_are_names_over_figures_and_data_under_names():
    assert names(only("||Due|", "Debts|Total|1 year|2-5 years", "Notes|9|4|5"))[1:] == ["Due 1 year", "2-5 years"]
    assert outline(only("Metric|Before|After", "p99|120 ms|90 ms", "Errors|3|1"))[0] == "p99 | 120 ms | 90 ms"


@pytest.mark.parametrize("text", ["84 (20.2)", "84 (2)", "0.68 (0.51-0.90)", "684.215,40", "(16) bps", "—", "4 ± 0.2"])
def test_values_are_kept_as_shown(text):
    assert outline(only("Item|Arm", f"Rate|{text}")) == [f"Rate | {text}"]


def test_split_signs_join_their_figure():
    table = only("|2024|2024|2024||Change|", "Loss|$|(1,577|)||12|%")
    assert (names(table), outline(table)) == (["2024", "Change"], ["Loss | $(1,577) | 12%"])


@pytest.mark.parametrize(
    "label",
    ["Other benefits2", "Other benefits (1)", "Other benefits(a)(b)", "Other benefits²", "Other benefits (Note 8)"],
)
def test_footnote_marks_come_off(label):
    table = only("|2018 (3)", f"{label}|1,234(a)")
    assert (names(table), outline(table)) == (["2018"], ["Other benefits | 1,234"])


@pytest.mark.parametrize("label", ["CET1", "Tier 1", "Q4", "p99", "CO2", "401(k)", "Scope1", "Area m²", "Tax of $(5)"])
def test_names_keep_their_digits(label):
    assert only("|2018", f"{label}|5").rows[0].labels == (label,)


def test_a_query_result_has_several_labels():
    table = only("region|year|store_id|orders", "West|2023|17|1200", "West|2024|17|1350")
    assert (table.stub, names(table), table.records) == (("region", "year", "store_id"), ["orders"], True)
    assert table.rows[0].labels == ("West", "2023", "17")


@pytest.mark.parametrize(
    "lines",
    [
        ("Region|Orders", "West|1", "East|2", "Subtotal|3", "North|4", "Total|7"),
        ("Region|Orders", "West|1", "East|2", "Subtotal|3"),
        ("Region|Orders", "West|1", "East|2", "Total|3", "Abroad|4"),
        ("Account|Amount", "Debt|1", "Equity|2", "Total liabilities and equity|3"),
        ("Line|Year ended|Year ended", "|2024|2023", "Sales|5|4", "Costs|3|2"),
        ("Item|2024|2023", "Sales|5|4", "Costs|3|2"),
        ("Metric|Value", "Orders|5", "Returns|3"),
    ],
)
def test_rows_that_must_not_be_added_up_are_not_records(lines):
    assert not only(*lines).records


def test_text_in_a_row_is_a_further_label():
    assert outline(only("Name|Age|Title", "Ada|51|Chair")) == ["Ada > Chair | 51"]


def test_a_section_ends_at_its_total_or_after_diluted():
    table = only(
        "|2024",
        "Costs:|",
        "Wages|1",
        "Rent|2",
        "Total costs|3",
        "Profit|4",
        "Per share:|",
        "Basic|2",
        "Diluted|1",
        "Staff|9",
    )
    assert [row.sections for row in table.rows] == [("Costs",)] * 3 + [()] + [("Per share",)] * 2 + [()]


def test_rows_that_recur_stay_in_their_section_after_a_total():
    unit = ["Goods|1", "Services|2", "Total revenue|3", "Profit|1"]
    table = only("|2024", "Garden|", *unit, "Kitchen|", *unit)
    assert [row.sections for row in table.rows] == [("Garden",)] * 4 + [("Kitchen",)] * 4


def test_a_period_section_outlasts_a_total():
    table = only("|Cost", "June 30, 2024|", "Land|1", "Plant|1", "Total|2", "Wear|1")
    assert {row.sections for row in table.rows} == {("June 30, 2024",)}


def test_a_percentage_row_stands_under_the_row_that_it_is_of():
    assert outline(only("|2024", "Wages|50", "% of sales|5%"))[1] == "Wages > % of sales | 5%"


def test_known_header_rows_are_not_guessed():
    assert names(only("Size|10|20", "Small|1|2", header_rows=1)) == ["10", "20"]


CELLS = [
    "",
    "",
    "2024",
    "2023",
    "$",
    "%",
    ")",
    "(5",
    "1,200",
    "—",
    "Total",
    "Sales",
    "Costs:",
    "(1)",
    "Year ended",
    "Note",
]


@seeded
@given(st.lists(st.lists(st.sampled_from(CELLS), max_size=6), max_size=7))
def test_any_grid_gives_rows_as_wide_as_their_table(lines):
    for table in tables(*map("|".join, lines)):
        assert {len(row.cells) for row in table.rows} == {len(table.columns)}
