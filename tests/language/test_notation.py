"""Terse notation that is easily misread. Each rule has a near miss."""

import pytest

from boundary_gate import extract_claims
from boundary_gate.language.claims import read_figures


@pytest.mark.parametrize(
    "text, read",
    [
        ("EPS was 31c, against 26C.", ["0.31 USD", "0.26 USD"]),
        ("Bake at 180C.", []),
        ("The price is in Table 4c.", []),
        ("The wait was 45d vs 6.5 d.", ["45 day", "6.5 day"]),
        ("The 7d average is in Figure 4d.", []),
        ("Freight added c.340 to costs.", ["340 None"]),
        ("The variant is c.340G>A.", []),
        ("Wins: 39 v 40", ["39 None", "40 None"]),
        ("It runs on v 40.", []),
        ("Mean Kt/V 1.3", ["1.3 None"]),
        ("The last 14 may be sold.", ["14 None"]),
        ("It opens on 14 may at noon.", []),
        ("It failed on 11-04.", []),
        ("It was tried on 11-14 farms.", ["11 None", "14 None"]),
        ("Faults: 3/850 = 0.35%", ["3 None", "850 None", "0.35 %"]),
        ("Risk = 3/12 = 0.25", ["3 None", "12 None", "0.25 None"]),
        ("Rent = 3/12 × $800 = $200", ["800 USD", "200 USD"]),
        ("Rent = 840/12 = 70", ["840 None", "70 None"]),
    ],
)
def test_figures(text, read):
    assert [f"{claim.value} {claim.unit}" for claim in extract_claims(text)] == read


@pytest.mark.parametrize(
    "text, periods",
    [
        ("## 2023\nRent: $55 v $40", ["2023", "2022"]),
        ("## 2023\nRent $55, prior $40", ["2023", "2022"]),
        ("## 2023\nRent $55, prior claims $40", ["2023", "2023"]),
        ("It expects 2024 EPS of $7.30, prior $7.20.", ["2024", "2024"]),
        ("Rent in 2023 was $55, against $40 three years before.", ["2023", "2020"]),
        ("In 2023 it paid $40 three years before the deadline.", ["2023", "2023"]),
        ("Rent in 2023 was $55, after $50 and $40 in the two prior years.", ["2023", "2022", "2021"]),
        ("Rent in 2023 was $55, after $50 and $40 in the previous two years.", ["2023", "2022", "2021"]),
        ("Rent in 2023 was $55, after $50 and $40 in the two other towns.", ["2023"] * 4),
        ("## Third quarter\nRent was $55, compared to $40 in the third quarter of 2021.", ["Q3 2022", "Q3 2021"]),
        ("## Third quarter\nRent was $55, compared to $40 in the second quarter of 2021.", ["Q3", "Q2 2021"]),
    ],
)
def test_periods(text, periods):
    assert [str(claim.period) for claim in extract_claims(text)] == periods


@pytest.mark.parametrize(
    "text, operands, results",
    [
        ("Sales $900 (+2% WoW) · 30 orders · basket $30", 0, 0),
        ("Sales = 30 orders · $45 = $1,350", 2, 1),
        ("The fee is 2% plus $300.", 0, 0),
        ("The fee is $200 plus $300.", 2, 0),
        ("Net debt = 900 - 150 cash - 40 bonds = 710", 3, 1),
        ("Net debt = 900 - 150, and bonds = 710", 2, 0),
    ],
)
def test_workings(text, operands, results):
    figures = read_figures(text)[0]
    assert sum(figure.operand_of is not None for figure in figures) == operands
    assert sum(figure.working is not None for figure in figures) == results


def test_the_base_of_a_rate_is_a_descriptor():
    assert [f.describes for f in read_figures("It saw 7 faults per 1,000.")[0]] == [False, True]
    assert [f.describes for f in read_figures("It saw 7 faults per 850 parts.")[0]] == [False, False]


def test_a_courtesy_is_no_part_of_the_label():
    assert extract_claims("If I read the chart correctly, rent is $900.")[0].label == "rent"
    assert "york" in read_figures("If I read the York chart correctly, rent is $900.")[0][0].context
