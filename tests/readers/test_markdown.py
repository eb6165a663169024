from pdfs import names, outline

from boundary_gate.sources.readers.text import read_text


def read(*lines):
    return read_text("\n".join(lines), "t.md")


def test_a_pipe_table_with_its_headings_and_neighbours():
    document = read(
        "# Report",
        "## Costs",
        "Old.",
        "## Sales",
        "(in millions)",
        "",
        "| | 2024 |",
        "|---|--:|",
        "| Tools | **5** |",
        "",
        "Up.",
    )
    (table,) = document.tables
    assert (names(table), outline(table), table.rows[0].where) == (["2024"], ["Tools | 5"], "line 9")
    assert (table.headings, table.before, table.after) == (("Report", "Sales"), "(in millions)", "Up.")
    assert [passage.text for passage in document.passages] == ["Old.", "(in millions)", "Up."]


def test_outer_bars_are_optional_and_a_bar_can_be_escaped():
    (table,) = read("Plan | Price", "--- | ---", r"A \| B | \$5").tables
    assert outline(table) == ["A | B | $5"]
    assert table.rows[0].labels == ("A | B",)


def test_a_row_of_dashes_is_not_a_rule():
    (table,) = read("| | 2024 | 2023 |", "|-|-|-|", "| Tax | - | - |", "| Fees | 5 | 4 |").tables
    assert outline(table)[0] == "Tax | - | -"


def test_a_bar_in_a_sentence_makes_no_table():
    document = read("Home | About | 5 offers")
    assert (document.tables, document.passages[0].text) == ((), "Home | About | 5 offers")


def test_markup_and_footnotes_come_off_prose():
    (passage,) = read(
        "[Sales](a.html) were **$5**<sup>2</sup> or _so_[^1], and 2*3*4 is 24 &amp; snake_case_name."
    ).passages
    assert passage.text == "Sales were $5 or so, and 2*3*4 is 24 & snake_case_name."


def test_underlined_and_bold_titles_are_headings_and_a_caption_is_not():
    document = read("Report", "======", "", "**Garden range**", "", "**Table 1. Sales**", "", "|a|b|", "|-|-|", "|x|1|")
    assert (document.tables[0].headings, document.tables[0].before) == (("Report", "Garden range"), "Table 1. Sales")


def test_a_note_in_a_table_is_a_passage():
    document = read("| | 2024 |", "|-|-|", "| Sales | 5 |", "| Includes $2 million of grants | |")
    assert [passage.text for passage in document.passages] == ["Includes $2 million of grants"]
