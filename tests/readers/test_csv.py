import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st
from reading import prose, read, seeded, values

from boundary_gate.model.errors import SourceError
from boundary_gate.sources.readers.csv import is_csv

CLEAN = "depot,parcels,weight_kg\nLeeds,1200,310.5\nYork,860,204.25\n"
EXPECTED = [
    (("Leeds",), ("parcels",), "1200"),
    (("Leeds",), ("weight_kg",), "310.5"),
    (("York",), ("parcels",), "860"),
    (("York",), ("weight_kg",), "204.25"),
]


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        CLEAN.replace(",", ";"),
        CLEAN.replace(",", "\t"),
        CLEAN.replace(",", "|"),
        CLEAN.replace(",", ", "),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "\r\r\n"),
        CLEAN.replace("\n", ",\n"),
        CLEAN.replace("\n", "\n\n"),
        CLEAN.replace("\nYork", "\n,,\nYork"),
        CLEAN.replace("1200", '="1200"'),
        CLEAN.replace("Leeds", '"Leeds"').rstrip(),
        CLEAN.replace("Leeds", "\x1b[32mLeeds\x1b[0m").replace("York", "York\x00"),
        f"```csv\n{CLEAN}```\n",
        "sep=~\n" + CLEAN.replace(",", "~"),
        "Depot report\n\n" + CLEAN,
        "Depot report, northern area\n" + CLEAN,
        "# Exported by the depot system, northern area, weekly\n" + CLEAN,
        "Depot report, northern area\n" + CLEAN.replace(",", ";"),
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(text):
    document = read(text, "depots.CSV")
    assert values(document) == EXPECTED
    assert document.warnings == ()


def test_rows_are_records_placed_by_their_line_in_the_file():
    (table,) = read('sep=,\ndepot,parcels\n"Leeds\nNorth",12\n\nYork,8\n', "a.csv").tables
    assert [(row.labels, row.where) for row in table.rows] == [(("Leeds North",), "line 3"), (("York",), "line 6")]
    assert table.records


def test_decimal_commas_do_not_pass_for_separators():
    document = read("Depot report, by site, net\nsite;cost\nLeeds;1,5\nYork;2,75\n", "a.csv")
    assert [value.text for value in values(document)] == ["1,5", "2,75"]


def test_a_single_column_keeps_its_thousands():
    assert [value.text for value in values(read("parcels\n1,200\n3,450\n", "a.csv"))] == ["1,200", "3,450"]


def test_a_row_shifted_by_an_unquoted_comma_is_left_out_with_a_warning():
    document = read(CLEAN + "Hull,1,450,98.5\n", "a.csv")
    assert values(document) == EXPECTED
    assert "line 4" in document.warnings[0]
    assert "needs quotes" in document.warnings[0]


def test_a_file_whose_every_row_is_shifted_is_refused():
    with pytest.raises(SourceError, match=r"a\.csv has more fields than its header on lines 2, 3"):
        read("depot,parcels\nLeeds,1,200\nYork,3,450\n", "a.csv")


def test_an_unclosed_quote_loses_only_its_own_line():
    document = read(CLEAN.replace("York", '"Hull,5,6\nYork'), "a.csv")
    assert values(document) == EXPECTED
    assert "never closed, so line 3" in document.warnings[0]


def test_figures_on_two_lines_of_a_cell_do_not_fuse():
    assert values(read('depot,parcels\nLeeds,"12\n450"\nYork,8\n', "a.csv"))[0].text == "12; 450"


@pytest.mark.parametrize("gap", ["#DIV/0!", "#N/A", "NULL", "NaN", "\\N"])
def test_a_mark_for_no_value_is_a_gap(gap):
    found = values(read(CLEAN.replace("1200", gap).replace("310.5", gap), "a.csv"))
    assert [value for value in found if value.text != "n/a"] == EXPECTED[2:]


@pytest.mark.parametrize("day", ["45322", "45322.5", "20240131", "1706700000", "1706700000000"])
def test_a_date_that_lost_its_format_is_not_an_amount(day):
    found = values(read(f"Ship date,sales to date\n{day},45322\n", "a.csv"))
    assert found == [(("2024-01-31",), ("sales to date",), "45322")]


def test_a_sentence_in_a_cell_is_a_passage_about_its_row():
    document = read("depot,parcels,remark\nLeeds,12,The depot lost 3 parcels in the flood\n", "a.csv")
    assert prose(document) == ["The depot lost 3 parcels in the flood"]
    assert document.passages[0].headings == ("Leeds",)


def test_the_opening_stops_before_the_data():
    assert read("Depot report\n" + CLEAN, "a.csv").opening == "Depot report\ndepot  parcels  weight_kg"


@pytest.mark.parametrize("text", [CLEAN, CLEAN.replace(",", ";"), "item,2023,2024\nSales,5,6", "a\tb\nx\t1\n"])
def test_text_that_is_wholly_csv_is_recognised(text):
    assert is_csv(text)


@pytest.mark.parametrize(
    "text",
    [
        "Revenue: $1,200\nCosts: $3,400\n",
        "Sales rose, to 5 million.\nCosts fell, to 3 million.\n",
        "| a | b |\n|---|---|\n| x | 1 |\n",
        "Dear Sam,\nThanks,\n",
        "The results follow.\n" + CLEAN,
        "Year ended December 31, 2023\nRevenue 1,200\nCosts 3,400\n",
        "As of December 31, 2023\nCash $5,120\n",
        CLEAN.splitlines()[0],
    ],
)
def test_other_text_is_not_taken_for_csv(text):
    assert not is_csv(text)


LABELS = st.text("abcdefghé,;|\"' ", min_size=1, max_size=12).map(lambda text: " ".join(f"Site {text} x".split()))
AMOUNTS = st.decimals(-(10**7), 10**7, places=2)


@seeded
@given(
    rows=st.lists(st.tuples(LABELS, AMOUNTS, AMOUNTS), min_size=1, max_size=8),
    separator=st.sampled_from(",;\t|"),
    style=st.sampled_from(["{}", "{:,}"]),
    line_end=st.sampled_from(["\n", "\r\n"]),
    encoding=st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]),
)
def test_whatever_a_csv_writer_wrote_is_read_back(rows, separator, style, line_end, encoding):
    rows = [(label, style.format(cost), style.format(price)) for label, cost, price in rows]
    stream = io.StringIO()
    csv.writer(stream, delimiter=separator, lineterminator=line_end).writerows([("site", "cost", "price"), *rows])
    expected = [
        ((label,), (name,), text) for label, *texts in rows for name, text in zip(("cost", "price"), texts, strict=True)
    ]
    assert values(read(stream.getvalue().encode(encoding), "a.csv")) == expected


def test_grouping_commas_do_not_outvote_the_separator_that_every_line_has():
    found = values(read('site;cost;price\n"Ely ; East";1,000.00;1,100,000.00', "a.csv"))
    assert [value.text for value in found] == ["1,000.00", "1,100,000.00"]
