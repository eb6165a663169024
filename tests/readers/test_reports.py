"""What a company's report says of itself: whose it is, how it names its years, and what is guidance."""

import pytest
from pdfs import Text, build

from boundary_gate import Source
from boundary_gate.language.parse.periods import When
from boundary_gate.sources.facts.calendar import Timing

COVER = "FORM 10-K\n\n{}\n(Exact name of registrant as specified in its charter)\n\n{}"
RESULTS = "| ($M) | Three Months Ended {0}, 2025 | Three Months Ended {0}, 2024 |\n|-|-|-|\n| Sales | 550 | 400 |\n"


def index(text):
    return Source.from_text(text)._indexes[0]


def cells(text):
    return {entry.number: entry for series in index(text).series() if not series.prose for entry in series.entries}


@pytest.mark.parametrize(
    "text, names",
    [
        ("The Company sold 40 vans.", ()),
        ("The Orlen Company sold 40 vans.", ("Orlen",)),
        ("Orlen reports fiscal 2025 results\n\nSales were $5M.", ("Orlen",)),
        ("Council reports 40 potholes\n\nRepairs cost $5M.", ()),
        (COVER.format("Orlen Marsh & Co.", "Sales were $5M."), ("Orlen Marsh",)),
        (COVER.format("Orlen.com, Inc.", "Common Stock ORL Nasdaq\n(Title) (Trading symbol)"), ("Orlen", "ORL")),
        (COVER.format("File 1-10", "We lease from Brill Ltd. Orlen, Inc. and its subsidiaries sell."), ("Orlen",)),
        (COVER.format("File 1-10", "We lease 4 shops from Brill Ltd."), ()),
    ],
)
def test_names(text, names):
    assert index(text).settings.names == names


@pytest.mark.parametrize(
    "naming, year, timing",
    [
        ("second quarter of fiscal 2026", 2026, Timing.SAME),
        ("second quarter of fiscal 2026", 2025, Timing.OTHER),
        ("second quarter of 2025", 2025, Timing.SAME),
        ("second quarter of 2025", 2026, Timing.OTHER),
        ("second quarter", 2025, Timing.ALSO),
    ],
)
def test_a_fiscal_year_is_named_as_the_source_names_it(naming, year, timing):
    text = f"Results for the {naming}. Our year ends on January 31.\n\n{RESULTS.format('July 31')}"
    assert index(text).calendar.compare(When(year, 2, months=3), cells(text)[550].when) == timing


@pytest.mark.parametrize(
    "text, forecasts",
    [
        (f"# Orlen raises its outlook\n\n{RESULTS.format('June 30')}", set()),
        ("# Orlen reports results; raises outlook\n\n| | Q2 |\n|-|-|\n| Sales | 550 |\n| Rent | 400 |", set()),
        ("# Outlook\n\n| | Q3 |\n|-|-|\n| Sales | 550 |\n| Rent | 400 |", {550, 400}),
        ("| | 2025 guidance | 2024 |\n|-|-|-|\n| Sales | 550 | 400 |", {550}),
    ],
)
def test_only_guidance_is_a_forecast(text, forecasts):
    assert {number for number, entry in cells(text).items() if "~forecast" in entry.series.cues} == forecasts


def test_prior_guidance_keeps_its_header():
    read = cells("| | Previous FY25 Outlook | Updated FY25 Outlook |\n|-|-|-|\n| Sales | 400 | 550 |")
    assert ["prior" in read[number].series.name for number in (400, 550)] == [True, False]


def test_a_move_in_words_is_a_change_in_the_latest_period():
    read = cells("| | Q1 2025 | vs. Q1 2024 |\n|-|-|-|\n| Sales | $550 | down 36% |\n| Rent | $40 | up 5% |")
    assert [(read[n].series.relation, read[n].when.year) for n in (-36, 5)] == [("change", 2025)] * 2
    assert read[550].series.relation is None


def test_a_ledger_is_not_scaled():
    read = cells("| Account | Balance |\n|-|-|\n| Rent | 180.00 Dr |\n| Fees | 74.00 Cr |\n| Stock | 55 |")
    assert [read[number].scale for number in (180, 74, 55)] == [1, 1, None]


@pytest.mark.parametrize("first, value", [("180 Dr", 740), ("180 Cr", 7_400_000_000)])
def test_cr_beside_a_debit_is_a_credit(first, value):
    assert cells(f"| Account | Balance |\n|-|-|\n| Rent | {first} |\n| Fees | 740 Cr |")[740].value == value


@pytest.mark.parametrize(
    "caption, cell, number", [("(▲ marks a loss)", "▲265", -265), ("Orders", "▲265", 265), ("Orders", "▼265", -265)]
)
def test_triangles(caption, cell, number):
    assert set(cells(f"{caption}\n\n| | 2025 |\n|-|-|\n| North | 940 |\n| South | {cell} |")) == {940, number}


@pytest.mark.parametrize("header, unit", [("Width [mm]", "mm"), ("Mass [g]", "g"), ("Width [a]", None)])
def test_a_unit_in_square_brackets(header, unit):
    found = cells(f"| Part | {header} |\n|-|-|\n| Lid | 120 |\n| Box | 160 |")[120].unit
    assert (found and found.symbol) == unit


def test_a_spreadsheet_error_in_a_pdf_is_no_figure():
    rows = [("Depot", "Vans", "Rate"), ("Leeds", "12", "#DIV/0!"), ("York", "15", "3.5"), ("Hull", "17", "4.5")]
    data = build([Text(50 + 120 * x, 80 + 14 * y, text) for y, row in enumerate(rows) for x, text in enumerate(row)])
    assert [float(fact.value) for fact in Source.from_bytes(data).facts()] == [12, 15, 3.5, 17, 4.5]
