"""Which unit, currency and scale a figure takes from the text around it, and which it does not."""

import pytest
from reading import facts

from boundary_gate import Source


def under(header, label="Leeds", caption=""):
    text = f"{caption}\n\n| site | {header} |\n|-|-|\n| {label} | 1,250 |\n| York | 1,900 |"
    return next(figure for _, figure in facts(text) if "1,250" in figure)


@pytest.mark.parametrize(
    "header, figure",
    [
        ("p95_ms", "1,250 ms"),
        ("KG_OUT", "1,250 kg"),
        ("gb_users", "1,250"),
        ("usd_seat_mo", "$1,250"),
        ("eur_per_crate", "€1,250"),
        ("usd_rate", "1,250"),
        ("value_keur", "€1,250 thousand"),
        ("route_mi", "1,250 mi"),
        ("bags_mis", "1,250"),
        ("Length km", "1,250 km"),
        ("Population GB", "1,250"),
        ("Urea (mmol/L)", "1,250 mmol/L"),
        ("Age (M, SD)", "1,250"),
        ("Users (M, est.)", "1,250 million"),
    ],
)
def test_a_header_names_its_unit(header, figure):
    assert under(header) == figure


def test_a_price_per_seat_is_not_the_seats():
    read = facts("app,seats,usd_seat_mo\nInk,120,45\nPad,640,8\n")
    assert read[:2] == [("Ink, seats", "120"), ("Ink, usd_seat_mo", "$45")]


@pytest.mark.parametrize("header, figure", [("size_gb", "1,250 GB"), ("dose", "1,250 mL")])
def test_a_key_overrules_a_label(header, figure):
    assert under(header, label="ml") == figure


@pytest.mark.parametrize(
    "caption, header, figure",
    [
        ("Fairs (EUR)", "visitors", "1,250"),
        ("Fairs (EUR)", "takings", "€1,250"),
        ("A point is worth EUR 0.04", "earned", "1,250"),
        ("$ podstats --all", "load", "1,250"),
        ("$ per site", "load", "$1,250"),
    ],
)
def test_the_currency_of_a_caption(caption, header, figure):
    assert under(header, caption=caption) == figure


@pytest.mark.parametrize("header, figure", [("Members", "1,250"), ("Fees", "$1,250")])
def test_the_currency_of_another_column(header, figure):
    text = f"| Club | {header} | Profit |\n|-|-|-|\n| Leeds | 1,250 | $900 |\n| York | 1,900 | $700 |"
    assert facts(text)[0][1] == figure


@pytest.mark.parametrize(
    "caption, value, unit",
    [("(100 million yen)", 125e8, "JPY"), ("Unit: 10 thousand", 125e4, None), ("Bond (100 million euros)", 125, "EUR")],
)
def test_a_multiple_of_a_scale(caption, value, unit):
    read = Source.from_text(f"{caption}\n\n| | 2024 |\n|-|-|\n| North | 125 |\n| South | 190 |").facts()
    assert [(fact.value, fact.unit) for fact in read if fact.label == "North"] == [(value, unit)]


@pytest.mark.parametrize("title, figure", [("Survey", "12.7"), ("Survey (in thousands)", "12.7 thousand")])
def test_the_scale_of_one_column_is_not_the_documents(title, figure):
    header = "group,people aged 19 / number '000,people aged 19 / score,pets / number '000"
    assert facts(f"{title}\n{header}\nNorth,349,12.7,38\nSouth,568,21.8,27\n", "survey.csv")[1][1] == figure
