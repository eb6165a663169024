"""Data with one record a row, and the layouts that only look like it."""

import json

import pytest
from pdfs import names, outline
from reading import cells, read, values

from boundary_gate.sources.readers.layout.words import Kind, kind_of


def table(*lines):
    (found,) = read("\n".join(lines), "a.csv").tables
    return found


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (("site,sales", "Leeds,", "York,5", "Source: tills,"), ["Leeds | n/a", "York | 5"]),
        (("site,sales", "Leeds,", "York,5", "Hull,", "Ely,6"), ["Leeds | n/a", "York | 5", "Hull | n/a", "Ely | 6"]),
        (
            ("site,sales,staff", "Hull,1,2", "Leeds,,", "York,5,6"),
            ["Hull | 1 | 2", "Leeds | n/a | n/a", "York | 5 | 6"],
        ),
        (("year,sales", "2022,", "2023,5", "2024,"), ["2022 | n/a", "2023 | 5", "2024 | n/a"]),
    ],
)
def test_a_record_with_no_values_is_not_a_section(lines, expected):
    assert (outline(table(*lines)), table(*lines).records) == (expected, True)


@pytest.mark.parametrize(
    ("lines", "first"),
    [
        (("site,sales", "North:,", "York,5"), "North > York | 5"),
        (("site,sales", "NORTH,", "York,5"), "NORTH > York | 5"),
        (("site,sales", "2023,", "York,5"), "2023 > York | 5"),
        (("site,sales", "North,", "Shop,5", "South,", "Shop,6"), "North > Shop | 5"),
        (("site,sales,staff", "North,,", "York,5,1", "South,,", "Rye,6,2"), "North > York | 5 | 1"),
        (("item,2024,2023", "Assets,,", "Cash,5,4"), "Assets > Cash | 5 | 4"),
    ],
)
def test_a_title_among_rows_is_still_a_section(lines, first):
    assert (outline(table(*lines))[0], table(*lines).records) == (first, False)


@pytest.mark.parametrize(
    "lines",
    [
        ("site,staff", "Leeds,2010", "York,1980", "Hull,6"),
        ("site,staff", "Leeds,2010", "Hull,6"),
        ("site,staff,seats", "Leeds,2010,2012", "York,1980,1981", "Hull,6,7"),
    ],
)
def test_counts_that_look_like_years_are_not_headers(lines):
    assert names(table(*lines)) == lines[0].split(",")[1:]
    assert outline(table(*lines)) == [line.replace(",", " | ") for line in lines[1:]]


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (("site,staff", ",2010", "Hull,6"), ["staff 2010"]),
        (("site,staff", "Year,2010", "Hull,6"), ["staff 2010"]),
        (("Fen Ltd,Actual,Budget", "Income,2024,2025", "Sales,6,7"), ["Actual 2024", "Budget 2025"]),
    ],
)
def test_years_under_names_are_still_headers(lines, expected):
    assert names(table(*lines)) == expected


@pytest.mark.parametrize(
    "lines",
    [
        ("site,sales", "Leeds,1", "York,2", "Total,3"),
        ("site,sales", "Grand total,3", "Leeds,1", "York,2"),
        ("site,sales,weight", ",EUR,kg", "Leeds,1,3", "York,2,4"),
        (",Sales,Sales", "site,Shop,Web", "Leeds,1,3", "York,2,4"),
    ],
)
def test_records_may_have_a_total_and_several_header_rows(lines):
    assert table(*lines).records


def test_objects_with_the_same_fields_are_records_named_by_their_keys():
    data = {"regions": {"north": {"sales": 5, "staff": 2}, "south": {"sales": 6, "staff": 3}, "target": 20}}
    document = read(json.dumps(data), "a.json")
    records, rest = document.tables
    assert (records.records, names(records)) == (True, ["sales", "staff"])
    assert outline(records) == ["regions > north | 5 | 2", "regions > south | 6 | 3"]
    assert (outline(rest), cells(document)["$.regions.south.staff"].text) == (["regions > target | 20"], "3")


@pytest.mark.parametrize(
    "data",
    [
        {"north": {"sales": 5}, "south": {"staff": 6}},
        {"sales": {"2023": 5}, "staff": {"2023": 6}},
        {"sales": {"fy_2023": 5}, "staff": {"fy_2023": 6}},
        {"weight": {"value": 5, "unit": "kg"}, "height": {"value": 6, "unit": "m"}},
    ],
)
def test_objects_that_are_different_quantities_are_not_records(data):
    document = read(json.dumps(data), "a.json")
    assert [found.text for found in values(document)] == ["5", "6"]
    assert not any(found.records for found in document.tables)


AMOUNTS = ["2000 mg", "2000mg", "1950 kWh", "2000 mg/day", "2000 hours", "2000 units", "1.2 million units"]


@pytest.mark.parametrize("text", [*AMOUNTS, "0.8-", "1,200-", "2.5 × 10^6", "2.5x10^-3", "2.5 × 10⁻¹²"])
def test_an_amount_is_kept_whole_as_a_value(text):
    assert [found.text for found in values(read(json.dumps({"dose": text}), "a.json"))] == [text]
    assert outline(table("drug,dose", f'Alpha,"{text}"', "Beta,5")) == [f"Alpha | {text}", "Beta | 5"]


@pytest.mark.parametrize(
    "text", ["2020 Notes", "2019 actual", "2024E", "2024 H1", "2024 year", "2024 Tonnes", "2019-", "5 million new vans"]
)
def test_a_name_that_starts_with_a_number_is_not_an_amount(text):
    assert kind_of(text) <= Kind.DATE


def test_a_very_wide_file_keeps_every_column():
    numbers = [str(number) for number in range(3000, 23_000)]
    found = table(",".join(f"m{number}x" for number in numbers), ",".join(numbers))
    assert [cell.text for cell in found.rows[0].cells] == numbers


def test_a_year_in_one_cell_heads_every_quarter_of_its_block():
    block = "| | | Fiscal {} | |\n{}| | First | Second | |\n| | Quarter | Quarter | Total |\n| Sales | 1 | 2 | 3 |\n"
    text = block.format(2024, "|---|---|---|---|\n") + block.format(2023, "")
    assert [found.columns for found in read(text, "a.md").tables] == [
        ((year, "First", "Quarter"), (year, "Second", "Quarter"), (year, "Total"))
        for year in ("Fiscal 2024", "Fiscal 2023")
    ]


@pytest.mark.parametrize(("cell", "shown"), [("#DIV/0!", "n/a"), ("NaN", "n/a"), ("１５．５", "15.5"), ("#1", "#1")])
@pytest.mark.parametrize(
    ("name", "form"),
    [
        ("a.md", "|site|sales|staff|\n|---|---|---|\n|York|5|6|\n|Leeds|{}|7|"),
        ("a.html", "<table><tr><th>site<th>sales<th>staff<tr><td>York<td>5<td>6<tr><td>Leeds<td>{}<td>7</table>"),
    ],
)
def test_a_table_pasted_from_a_sheet_reads_as_the_sheet_does(name, form, cell, shown):
    assert outline(read(form.format(cell), name).tables[0])[1] == f"Leeds | {shown} | 7"
