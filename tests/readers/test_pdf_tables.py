import pytest
from pdfs import Text, bold, build, names, outline, prose, rows

from boundary_gate.sources.readers.pdf import read_pdf

YEARS = "(in millions) | 2024 | 2023"
BODY = ("Sales | $ 1,200 | $ 1,100", "Costs | (700) | (650)")
READ = ["Sales | $1,200 | $1,100", "Costs | (700) | (650)"]


def tables(*pages, **options):
    return read_pdf(build(*pages, **options), "t.pdf", max_pages=9).tables


def only(*page):
    (table,) = tables(page)
    return table


def test_a_borderless_table_keeps_its_stub_title_and_neighbours():
    table = only(
        bold(50, 60, "Statement of Income", 14),
        *prose(50, 85, "The results of the year were as follows:"),
        *rows(115, YEARS, *BODY),
        *prose(50, 180, "See the notes."),
    )
    assert (names(table), outline(table)) == (["2024", "2023"], READ)
    assert (table.stub, table.headings, table.page) == (("(in millions)",), ("Statement of Income",), 1)
    assert (table.before, table.after) == ("The results of the year were as follows:", "See the notes.")


def test_prose_that_ends_in_figures_is_not_a_table():
    assert not tables(prose(50, 100, "In the two years we opened 14, 12", "and then closed no more than 3, 2"))


def test_a_sparse_row_keeps_its_column():
    table = only(*rows(100, "| 2024 | 2023 | 2022", "Sales | 9 | 8 | 7", "Gain | | 5 |", "Fine | | | (3)"))
    assert outline(table) == ["Sales | 9 | 8 | 7", "Gain |  | 5 |", "Fine |  |  | (3)"]


@pytest.mark.parametrize("order", [lambda text: text.x, lambda text: -text.y], ids=["by column", "bottom up"])
def test_the_order_of_drawing_does_not_matter(order):
    table = only(*sorted(rows(100, YEARS, *BODY), key=order))
    assert (names(table), outline(table)) == (["2024", "2023"], READ)


@pytest.mark.parametrize("turn", [90, 180, 270])
def test_a_table_set_sideways(turn):
    (table,) = tables(rows(100, YEARS, *BODY), turn=turn)
    assert (names(table), outline(table)) == (["2024", "2023"], READ)


def test_a_typewriter_space_does_not_part_a_label():
    table = only(*rows(100, YEARS, "Net sales of parts | 12 | 11", "Cost of parts | 7 | 6", font="Courier"))
    assert outline(table) == ["Net sales of parts | 12 | 11", "Cost of parts | 7 | 6"]


def test_a_distant_dollar_sign_and_percent_sign_join_their_figure():
    table = only(*rows(100, "| 2024 | Change", "Sales | 1,200 | 9"), Text(270, 114, "$"), Text(404, 114, "%"))
    assert outline(table) == ["Sales | $1,200 | 9%"]


def test_spanning_headers_share_out_the_columns():
    table = only(
        Text(355, 84, "Three months ended June 30,", "centre", size=8),
        Text(495, 84, "Six months ended June 30,", "centre", size=8),
        *rows(100, "| 2024 | 2023 | 2024 | 2023", "Sales | 1,004 | 1,003 | 2,008 | 2,007"),
    )
    assert [(texts[0][:5], texts[1]) for texts in table.columns] == [
        ("Three", "2024"),
        ("Three", "2023"),
        ("Six m", "2024"),
        ("Six m", "2023"),
    ]


def test_a_name_on_two_lines_stays_in_its_own_column():
    table = only(
        Text(400, 90, "Rigid", "right"), *rows(100, "| Films | Packs | Total", "Sales | 1,000 | 2,000 | 3,000")
    )
    assert names(table) == ["Films", "Rigid Packs", "Total"]


def test_a_period_over_the_middle_year_covers_them_all():
    table = only(Text(388, 86, "Year ended May 31,", "centre"), *rows(100, "| 2024 | 2023 | 2022", "Sales | 9 | 8 | 7"))
    assert {texts[0] for texts in table.columns} == {"Year ended May 31,"}


def test_headers_only_a_space_apart_are_parted():
    table = only(Text(540, 86, "Fiscal 2024 Fiscal 2023", "right"), *rows(100, *BODY, edges=(486, 540)))
    assert names(table) == ["Fiscal 2024", "Fiscal 2023"]


def test_a_header_over_an_empty_column_goes_to_no_other():
    table = only(*rows(100, "| Level 1 | Level 2 | Level 3", "Bonds | | 40 | 2", "Swaps | | 7 | 1"))
    assert names(table) == ["Level 2", "Level 3"]


def test_lengths_of_time_head_columns():
    table = only(*rows(100, "Debts | 1 year | 1-3 years | 3-5 years", "Notes | 5 | 6 | 7", "Leases | 1 | 2 | 3"))
    assert names(table) == ["1 year", "1-3 years", "3-5 years"]


def test_a_wrapped_label_is_joined_and_a_section_is_not():
    table = only(*rows(100, YEARS, "Income from", "  operations | 5 | 4", "Per share", "  Basic | 1.10 | 0.90"))
    assert outline(table) == ["Income from operations | 5 | 4", "Per share > Basic | 1.10 | 0.90"]


def test_figures_level_with_the_middle_of_their_label():
    label = [Text(50, 128, "Gain on the sale"), Text(50, 139, "of the works in North"), Text(50, 150, "America")]
    table = only(*rows(100, YEARS, BODY[0]), *label, *rows(139, "| 5 | 4"), *rows(166, BODY[1]))
    assert outline(table) == [READ[0], "Gain on the sale of the works in North America | 5 | 4", READ[1]]


def test_a_section_ends_at_its_total_or_where_rows_step_out():
    lines = ["Current assets:", "  Cash | 1 | 2", "Total current assets | 1 | 2", "Goodwill | 3 | 3"]
    table = only(*rows(100, YEARS, *lines, "Debts:", "  Notes | 4 | 4", "Equity | 0 | 1"))
    assert [row.sections for row in table.rows] == [("Current assets",), ("Current assets",), (), ("Debts",), ()]


def test_footnote_marks_come_off_but_full_size_digits_stay():
    table = only(*rows(100, "| 2024^1 | 2023", "Other benefits^2 | 1,234^3 | 56^(a)", "Tier 1 | 123 | 561"))
    assert names(table) == ["2024", "2023"]
    assert outline(table) == ["Other benefits | 1,234 | 56", "Tier 1 | 123 | 561"]


def test_a_vote_with_no_row_label():
    table = only(*rows(100, "| For | Against | Abstain", "| 57,172 | 13,324 | 170"))
    assert (names(table), outline(table)) == (["For", "Against", "Abstain"], ["| 57,172 | 13,324 | 170"])


def test_rows_labelled_with_years_are_data():
    assert outline(only(*rows(100, "Year | Rent", "2025 | $460", "2026 | 380"))) == ["2025 | $460", "2026 | 380"]


def test_a_table_keeps_its_columns_and_title_on_the_next_page():
    first, second = tables([bold(50, 660, "Cash Flows", 14), *rows(690, YEARS, *BODY)], rows(60, "Tax | 30 | 20"))
    assert (second.page, second.columns, second.stub) == (2, first.columns, first.stub)
    assert second.headings == ("Cash Flows",)


def test_a_table_elsewhere_on_the_page_does_not_borrow_years():
    other = [*prose(50, 200, "The price of the deal was made up as follows:"), *rows(230, "Cash | 3", "Shares | 2")]
    assert names(tables([*rows(100, YEARS, *BODY), *other])[1]) == [""]


def test_a_new_period_in_mid_table_keeps_the_names():
    first, second = tables(
        [
            Text(388, 86, "December 31, 2024", "centre"),
            *rows(100, "| Cost | Gains | Value", "Bonds | 1,000 | 2,000 | 3,000"),
            Text(388, 134, "December 31, 2023", "centre"),
            *rows(148, "Bonds | 4,000 | 5,000 | 9,000"),
        ]
    )
    assert names(second) == [name.replace("2024", "2023") for name in names(first)]
    assert names(second)[0] == "December 31, 2023 Cost"


def test_a_list_of_contents_is_dropped():
    assert not tables([*prose(50, 60, "Our report."), *rows(100, "| Page", "Revenue | 30", "Costs | 31")])


def test_a_period_over_years_leaves_the_quarters_beside_them_alone():
    table = only(
        Text(500, 86, "Six months ended June 30,", "centre", size=8),
        *rows(100, "| 2Q24 | 1Q24 | 2024 | 2023", "Sales | 1,004 | 1,003 | 2,007 | 1,900"),
    )
    assert [len(texts) for texts in table.columns] == [1, 1, 2, 2]


def test_a_section_run_into_its_first_row():
    table = only(
        *rows(100, YEARS, "Net income: Basic | 2.1 | 2.0", "      Diluted | 1.9 | 1.8", "Staff: total | 9 | 8")
    )
    assert outline(table) == [
        "Net income > Basic | 2.1 | 2.0",
        "Net income > Diluted | 1.9 | 1.8",
        "Staff: total | 9 | 8",
    ]


def printed_sheet(*lines):
    """As a spreadsheet prints: texts and "%" cells at the left of their columns, and numbers at the right."""
    return [
        Text(149 + 100 * column, 100 + 14 * row, text, "right")
        if text[0].isdigit() and text[-1] != "%"
        else Text(51.5 + 100 * column, 100 + 14 * row, text)
        for row, line in enumerate(lines)
        for column, text in enumerate(line.split("|"))
    ]


def test_a_printed_sheet_has_names_at_the_left_and_cells_that_nearly_touch():
    table = only(*printed_sheet("Depot|Parcels|Revenue|On time", "Leeds|12400|1530.5|91.5%", "York|960|220.25|88.0%"))
    assert names(table) == ["Parcels", "Revenue", "On time"]
    assert outline(table) == ["Leeds | 12400 | 1530.5 | 91.5%", "York | 960 | 220.25 | 88.0%"]


def test_a_figure_grouped_by_spaces_is_one_cell():
    table = only(*rows(100, YEARS, "Sales | 120 500 | 110 250.5", "Costs | 700 100 200 | 650"))
    assert outline(table) == ["Sales | 120 500 | 110 250.5", "Costs | 700 100 200 | 650"]
