"""The currency that a table's notes name, and the sign of a triangle."""

import pytest
from reading import facts


def profit(note, sales="1,200", cell="▲265"):
    return dict(facts(f"{note}\n\n| Item | 2024 |\n|-|-|\n| Sales | {sales} |\n| Profit | {cell} |"))["Profit"]


@pytest.mark.parametrize(
    "note", ["(Millions of yen)", "(in millions of yen)", "(Yen in millions)", "Unit: million yen"]
)
def test_yen_in_words(note):
    assert profit(note) == profit(note, cell="△ 265") == "-JPY 265 million"


@pytest.mark.parametrize(
    "note, figure",
    [
        ("(Millions of Euros)", "€265 million"),
        ("(millions of pounds sterling)", "£265 million"),
        ("(in thousands of Canadian dollars)", "CAD 265 thousand"),
        ("(millions of pounds)", "265 million"),
        ("(millions of pesos)", "265 million"),
        ("We borrowed 5 million yen.", "265"),
        ("We borrowed five million yen.", "265"),
    ],
)
def test_other_notes(note, figure):
    assert profit(note) == figure


def test_a_yen_sign_in_a_cell_makes_a_triangle_negative_unless_one_points_down():
    assert profit("Results", sales="¥1,200") == "-JPY 265"
    assert profit("Results", sales="▼¥1,200") == "JPY 265"


def test_a_first_row_with_a_triangle_is_no_header():
    assert profit("(Millions of yen)", sales="△1,200") == "-JPY 265 million"
