import datetime
import io
import zipfile
from decimal import Decimal
from pathlib import Path

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl.styles import Font, PatternFill
from reading import cells, facts, prose, read, seeded, values

from boundary_gate import Source
from boundary_gate.model.errors import LimitError, SourceError
from boundary_gate.sources.readers.workbook.number_formats import show_date, show_stored

FILES = Path(__file__).with_name("workbooks")
"""Holds `depot_workbook()` as LibreOffice saves it in the other two formats."""
ACCOUNTING = '_("$"* #,##0_);_("$"* \\(#,##0\\);_("$"* "-"??_);_(@_)'


def saved(book):
    stream = io.BytesIO()
    book.save(stream)
    return stream.getvalue()


def workbook(rows, formats=()):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    for address, code in dict(formats).items():
        book.active[address].number_format = code
    return book


def depot_workbook():
    book = workbook(
        [
            ["Fen Couriers"],
            [],
            [None, "Road", None],
            [None, 2024, 2023],
            ["Sales", 8120400, 7455000],
            ["Other income", -310, 96],
            ["Loss rate", 0.0341, 0.05],
            ["Fuel price", 1.5, 1.425],
        ],
        {
            "B5": '0.0,,"M"',
            "C5": "#,##0,",
            "B6": ACCOUNTING,
            "C6": ACCOUNTING,
            "B7": "0.0%",
            "C7": "0%",
            "B8": "[$€-407]0.00",
        },
    )
    book.active.title = "Results"
    book.active.merge_cells("B3:C3")
    trips = book.create_sheet("Van trips")
    for row in [["day", "trips"], [datetime.date(2024, 5, 1), 12], [datetime.date(2024, 5, 2), 15]]:
        trips.append(row)
    return book


@pytest.mark.parametrize("suffix", ["xlsx", "xls", "ods"])
@pytest.mark.parametrize("name", ["depots.{}", "no suffix", "misnamed.csv"])
def test_each_format_gives_the_same_cells(suffix, name):
    data = saved(depot_workbook()) if suffix == "xlsx" else (FILES / f"depots.{suffix}").read_bytes()
    document = read(data, name.format(suffix))
    now, then = ("Road", "2024"), ("Road", "2023")
    assert values(document) == [
        (("Sales",), now, "8.1M"),
        (("Sales",), then, "7,455 thousand"),
        (("Other income",), now, "($310)"),
        (("Other income",), then, "$96"),
        (("Loss rate",), now, "3.4%"),
        (("Loss rate",), then, "5%"),
        (("Fuel price",), now, "€1.50"),
        (("Fuel price",), then, "1.425"),
        (("2024-05-01",), ("trips",), "12"),
        (("2024-05-02",), ("trips",), "15"),
    ]
    found = cells(document)
    assert [found[f"Results!B{row}"].number for row in (5, 6, 7)] == [Decimal("8.1204"), -310, Decimal("3.41")]
    assert found["'Van trips'!B3"].text == "15"
    assert [table.headings for table in document.tables] == [("Results", "Fen Couriers"), ("Van trips",)]
    assert document.warnings == ()


@pytest.mark.parametrize(
    ("value", "code", "text", "number"),
    [
        (0.1 + 0.2, "General", "0.3", "0.3"),
        (1200.0, "General", "1200", "1200"),
        (2.5, "0", "3", "2.5"),
        (1234.5, "#,##0.00", "1,234.50", "1234.5"),
        (1.5, "#.##", "1.5", "1.5"),
        (-0.034, "0.0%;[Red]-0.0%", "-3.4%", "-3.4"),
        (0.034, "+0.0%;-0.0%", "3.4%", "3.4"),
        (3.4, '0.0"%"', "3.4%", "3.4"),
        (3.4, "0.0\\%", "3.4%", "3.4"),
        (0, ACCOUNTING, "$0", "0"),
        (1200, "#,##0\\ [$€-407]", "1,200 €", "1200"),
        (1200, "[$CHF]#,##0", "CHF 1,200", "1200"),
        (1200, "[$-409]#,##0", "1,200", "1200"),
        (12.5, '0.0" kg"', "12.5 kg", "12.5"),
        (12.5, 'General" kg"', "12.5 kg", "12.5"),
        (1_250_000, "$#,##0.0,,", "$1.3 million", "1.25"),
        (1_250_000, "#,##0,,.0", "1.3 million", "1.25"),
        (1_250_000, '[>=1000000]0.00,,"M";[>=1000]0,"K";0', "1.25M", "1.25"),
        (-12_500, '[>=1000000]0.00,,"M";[>=1000]0.0,"K";0', "-12.5K", "-12.5"),
        (125, '[>=1000000]0.00,,"M";[>=1000]0,"K";0', "125", "125"),
        (12_500_000, "[>=10000000]##\\,##\\,##\\,##0;##,##0", "12,500,000", "12500000"),
        (0.00012, "0.0E+00", "0.00012", "0.00012"),
        (1.25, "# ?/?", "1.25", "1.25"),
        (2024, '"FY"0', "FY2024", "2024"),
        (7, ";;;", "7", "7"),
        (7, "@", "7", "7"),
        (2134, "00000", "02134", None),
    ],
)
def test_number_formats(value, code, text, number):
    assert show_stored(value, code, scale_is_stated=False) == (text, number and Decimal(number))


@pytest.mark.parametrize(
    ("code", "text"), [("d/m/yy", "2024-05-31"), ("mmm-yy", "2024-05"), ('"day end" yyyy', "2024")]
)
def test_a_date_is_no_finer_than_its_format(code, text):
    assert show_date(datetime.datetime(2024, 5, 31), code) == text


def test_a_sheet_that_states_its_scale_is_read_as_shown():
    book = workbook([["(in thousands)", 2024], ["Sales", 7455000], ["Costs", 310]], {"B2": "#,##0,"})
    assert cells(read(saved(book), "a.xlsx"))["Sheet!B2"][::2] == ("7,455", 7455)


def test_errors_are_gaps_and_notes_are_passages():
    book = workbook([["depot", "vans"], ["Leeds", "#DIV/0!"], ["York", 5], [], ["We sold 3 vans in the spring."]])
    document = read(saved(book), "a.xlsx")
    assert values(document) == [(("Leeds",), ("vans",), "n/a"), (("York",), ("vans",), "5")]
    assert (prose(document), document.passages[0].where) == (["We sold 3 vans in the spring."], "Sheet!A5")


def test_formulas_with_no_saved_result_are_reported():
    document = read(saved(workbook([["depot", "vans"], ["York", 5], ["Total", "=SUM(B2:B2)"]])), "a.xlsx")
    assert "no saved result for 1 of the formulas in sheet Sheet" in document.warnings[0]


def test_a_far_corner_and_a_vast_merge_cost_nothing():
    book = workbook([["depot", "vans"], ["York", 5], ["Checked"]])
    book.active["XFD90000"] = "end"
    book.active.merged_cells.add("A3:XFC80000")
    assert values(read(saved(book), "a.xlsx", max_cells=100_000))[0].text == "5"


def ods(rows):
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"' for name in ("office", "table", "text")
    )
    table = f'<table:table table:name="S">{rows}</table:table>'
    body = f"<office:body><office:spreadsheet>{table}</office:spreadsheet></office:body>"
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("content.xml", f"<office:document-content {spaces}>{body}</office:document-content>")
    return stream.getvalue()


def test_ods_cells_with_a_type_and_no_style():
    row = """<table:table-row><table:table-cell><text:p>Loss<text:s/>rate</text:p></table:table-cell>
        <table:table-cell table:number-columns-repeated="2"/>
        <table:table-cell office:value-type="percentage" office:value="0.034"><text:p>3,4 %</text:p></table:table-cell>
        <table:table-cell office:value-type="currency" office:currency="EUR" office:value="12"/></table:table-row>"""
    assert {where: cell.text for where, cell in cells(read(ods(row), "a.ods")).items()} == {
        "S!D1": "3.4%",
        "S!E1": "EUR 12",
    }


def test_an_ods_cell_repeated_a_billion_times_is_past_the_limit():
    cell = '<table:table-cell table:number-columns-repeated="1000" office:value-type="float" office:value="1"/>'
    with pytest.raises(LimitError, match="max_cells"):
        read(ods(f'<table:table-row table:number-rows-repeated="1000000">{cell}</table:table-row>'), "a.ods")


def test_an_xls_whose_sectors_form_a_loop_is_refused():
    data = bytearray((FILES / "depots.xls").read_bytes())
    data[1552] = 2  # The fifth entry of the table of small sectors now leads back to the third.
    with pytest.raises(SourceError, match=r"a\.xls is damaged"):
        read(bytes(data), "a.xls")


def test_an_empty_workbook_is_refused():
    with pytest.raises(SourceError, match=r"a\.xlsx is empty"):
        read(saved(openpyxl.Workbook()), "a.xlsx")


@seeded
@given(st.decimals(-(10**9), 10**9, places=4), st.sampled_from([("0.00", 1), ("#,##0.0%", 100), ("0.000,", "0.001")]))
def test_the_text_is_the_number_rounded(value, format):
    code, factor = format
    text, number = show_stored(float(value), code, scale_is_stated=True)
    shown = Decimal(text.replace(",", "").rstrip("%"))
    assert number == value * Decimal(factor)
    assert abs(shown - number) <= Decimal(5).scaleb(shown.as_tuple().exponent - 1)


@seeded
@given(st.floats(allow_nan=False, allow_infinity=False), st.text('0#?.,;%"\\[]$<>=-E+_* 1xGeneral', max_size=20))
def test_no_format_code_breaks_a_number(value, code):
    text, number = show_stored(value, code, scale_is_stated=False)
    assert any(map(str.isdigit, text))
    assert number is None or (number < 0) == (value < 0)


def test_a_typed_number_takes_no_percent_sign_from_the_cells_above():
    rows = [["Metric", "Value"], ["Margin", 0.34], ["Growth", 0.05], ["Stores", 55]]
    assert facts(saved(workbook(rows, {"B2": "0.0%", "B3": "0.0%"})))[-1][1] == "55"
    assert facts(saved(workbook([["Region", "Share (%)"], ["North", 45], ["South", 55]])))[-1][1] == "55%"


@pytest.mark.parametrize(
    "style, is_seen",
    [
        ({"number_format": ";;;"}, False),
        ({"number_format": "0;;;"}, True),
        ({"font": Font(color="FFFFFF")}, False),
        ({"font": Font(color="FFFFFF"), "fill": PatternFill("solid", fgColor="203864")}, True),
    ],
)
def test_an_invisible_cell_is_read_only_on_request(style, is_seen):
    book = workbook([["Region", "Sales"], ["North", 120], ["South", 340], ["East", 55]])
    for name, value in style.items():
        setattr(book.active["B3"], name, value)
    source = Source.from_bytes(saved(book))
    assert (340 in [fact.value for fact in source.facts()]) == is_seen == (not source.warnings)
    assert 340 in [fact.value for fact in Source.from_bytes(saved(book), hidden=True).facts()]


@pytest.mark.parametrize("ground, is_seen", [("transparent", False), ("#203864", True)])
def test_white_text_in_an_ods_file(ground, is_seen):
    spaces = " ".join(
        f'xmlns:{short}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for short, name in (("style", "style"), ("fo", "xsl-fo-compatible"))
    )
    rows = f"""<style:style {spaces} style:name="w"><style:text-properties fo:color="#FFFFFF"/>
        <style:table-cell-properties fo:background-color="{ground}"/></style:style>
        <table:table-row><table:table-cell><text:p>Vans</text:p></table:table-cell>
        <table:table-cell office:value-type="float" office:value="12"/>
        <table:table-cell table:style-name="w" office:value-type="float" office:value="34"/></table:table-row>"""
    assert ("S!C1" in cells(read(ods(rows), "a.ods"))) == is_seen
