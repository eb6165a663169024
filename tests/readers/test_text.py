import pytest
from hypothesis import given
from hypothesis import strategies as st
from pdfs import names, outline
from reading import seeded

from boundary_gate.sources.readers.text import read_text

ROWS = ["Total revenues | $66,608 | $62,286", "Costs | (63,106) | (59,269)"]


def read(*lines):
    return read_text("\n".join(lines), "t.txt")


def only(*lines):
    (table,) = read(*lines).tables
    return table


def texts(*lines):
    return [passage.text for passage in read(*lines).passages]


@pytest.mark.parametrize(
    "text",
    [
        "                   2022       2021\nTotal revenues  $66,608    $62,286\nCosts           (63,106)   (59,269)",
        "                      2022       2021\n                   -------    -------\n"
        "Total revenues.... $66,608    $62,286\nCosts............. (63,106)   (59,269)",
        "\t2022\t2021\nTotal revenues\t$66,608\t$62,286\nCosts\t(63,106)\t(59,269)",
        "2022\t2021\nTotal revenues\t$66,608\t$62,286\nCosts\t(63,106)\t(59,269)",
        "2022  2021\nTotal revenues  $66,608  $62,286\nCosts  (63,106)  (59,269)",
        "2022 2021\r\nTotal revenues $ 66,608 $ 62,286\r\nCosts (63,106) (59,269)",
        "2022\n2021\nTotal revenues\n$\n66,608\n$\n62,286\nCosts\n(63,106\n)\n(59,269\n)",
        "2022\n \n2021\n\nTotal revenues\n \n$66,608\n \n$62,286\n\nCosts\n(63,106)\n(59,269)",
        "+--+--+--+\n| | 2022 | 2021 |\n+==+==+==+\n| Total revenues | $66,608 | $62,286 |\n"
        "| Costs | (63,106) | (59,269) |\n+--+--+--+",
    ],
    ids=["aligned", "ruled", "tabs", "lost tab", "ragged", "one space", "one a line", "spaced lines", "boxed"],
)
def test_one_table_in_every_form(text):
    document = read(text)
    (table,) = document.tables
    assert (names(table), outline(table), document.passages) == (["2022", "2021"], ROWS, ())


def test_an_aligned_sparse_row_keeps_its_column():
    table = only("         2022    2021", "Sales      50      40", "Gain                7")
    assert (outline(table)[1], table.rows[1].where) == ("Gain |  | 7", "line 3")


def test_an_unaligned_sparse_row_is_not_guessed_at():
    document = read("2022 2021 2020", "Sales 50 40 30", "Gain 7", "Costs 5 4 3")
    assert [row.labels for row in document.tables[0].rows] == [("Sales",), ("Costs",)]
    assert [passage.text for passage in document.passages] == ["Gain 7"]


def test_a_row_with_no_change_fills_the_years():
    assert outline(only("2022 2021 Change", "Sales 50 40 25 %", "Margin 9 % 8 %"))[1] == "Margin | 9% | 8% |"


def test_unaligned_headers_are_shared_out_by_count():
    table = only(
        "Three months ended June 30, Six months ended June 30,",
        "(in millions) 2022 2021 2022 2021",
        "Sales 5 4 9 8",
    )
    assert names(table)[1:3] == ["Three months ended June 30, 2021", "Six months ended June 30, 2022"]
    assert table.stub == ("(in millions)",)


def test_days_go_with_the_years_that_follow():
    table = only("December 2,", "2016", "November 27,", "2015", "Cash $ 11 $ 8")
    assert names(table) == ["December 2, 2016", "November 27, 2015"]


def test_years_that_do_not_fit_the_columns_head_none():
    assert not any(only("2022 2021", "Sales 5 4 3", "Costs 3 2 1").columns)


def test_measures_among_words_make_an_aligned_table():
    table = only(
        "Clearance    Dose      Interval", "30 mL/min    1.25 g    every 8 hours", "15 mL/min    750 mg    daily"
    )
    assert outline(table) == ["30 mL/min > every 8 hours | 1.25 g", "15 mL/min > daily | 750 mg"]


def test_sentences_and_labelled_lines_are_passages():
    lines = ["Orders: 1,200", "Returns: 35", "We sold 12 in May and 14 in June.", "Date: 17 May     Limit: $5,000"]
    document = read(*lines)
    assert not document.tables
    assert [passage.where for passage in document.passages] == ["line 1", "line 2", "line 3", "line 4"]


def test_a_wrapped_sentence_is_joined():
    assert texts("Sales of the garden range rose to", "$14 million.", "Costs fell.") == [
        "Sales of the garden range rose to $14 million.",
        "Costs fell.",
    ]


def test_a_lead_in_heads_its_list_and_no_more():
    passages = read("The basic plan includes:", "- 5 seats", "- 10 GB", "", "The other plan costs $9.").passages
    assert [passage.headings for passage in passages] == [("The basic plan includes",)] * 2 + [()]


def test_numbered_titles_nest_and_numbered_sentences_are_not_titles():
    document = read("2 DOSAGE", "2.1 Adults", "Give 1 g.", "2.2 Children aged 3 and older", "2.3 Give 30 mg.")
    assert document.passages[-1].headings == ("2 DOSAGE", "2.2 Children aged 3 and older")


def test_a_clause_with_its_title_run_in_ends_the_clause_before():
    assert read("2. FEES.", "It costs $5.", "", "3. PAYMENT. Pay in 30 days.").passages[-1].headings == ("PAYMENT",)


def test_a_title_with_a_figure_is_also_a_passage():
    assert "Sales Up 14 Percent" in texts("Sales Up 14 Percent", "", "It was a good year.")


WORDS = [
    "\n",
    "\n",
    " ",
    "   ",
    "\t",
    "|",
    "2024",
    "June 30,",
    "$",
    "%",
    ")",
    "(5)",
    "1,200",
    "—",
    "Total",
    "Sales",
    ":",
    "#",
    "- ",
    "**",
]


@seeded
@given(st.lists(st.sampled_from(WORDS), max_size=40))
def test_any_text_gives_rows_as_wide_as_their_table(words):
    for table in read("".join(words)).tables:
        assert all(len(row.cells) == len(table.columns) for row in table.rows)
