"""Periods that a figure takes from outside its own words."""

import pytest

from boundary_gate import extract_claims


@pytest.mark.parametrize(
    "text, period",
    [
        ("Rent rose 3% from Q4 2020 to Q1 2021. Q4 rent was $50.", "Q4 2020"),
        ("Rent rose 3% in Q1 2021. Q4 rent is expected to be $50.", "Q4 2021"),
        ("Q2 2021 rent was $9. Wages in 2020 were $7. Q2 tax was $5.", "Q2 2021"),
        ("Q2 2021 rent was $9. Wages in 2020 were $7. Q3 tax was $5.", "Q3 2020"),
        ("Rent in 2020 was $9.\nLoans due in 2021: $7\nLeases, all years: $5", "2020"),
        ("Rent in 2020 was $9.\nLoans in 2021: $7\nLeases: $5", "2021"),
        ("We searched the registers up to May 2019. We found 14 trials.", "None"),
        ("We opened the registers in May 2019. We found 14 trials.", "May 2019"),
        ("It sold 30 fewer vans in 2021 than in 2017, as exports fell from 90.", "2017"),
        ("It sold 30 fewer vans in 2021, as exports fell from 90.", "2020"),
        ("In 2021 the pass rate was 31/60.", "2021"),
    ],
)
def test_period_of_the_last_figure(text, period):
    assert str(extract_claims(text)[-1].period) == period


def test_prior_year_is_for_the_name_that_opens_the_line():
    text = "2021 by shop (sales / capex)\n\nLeeds 900 / 50. PY 800 / 40\nYork 700 / (30). PY 600 / 20"
    claims = extract_claims(text)[4:]
    assert [(claim.value, claim.period.year) for claim in claims] == [(700, 2021), (-30, 2021), (600, 2020), (20, 2020)]
    assert [claim.label for claim in claims] == ["York sales", "York capex"] * 2


ALIGNED = """\
            2022     2023
-------------------------
Rent      $  900   $  950
Van hire               40
Wages        300      320

Tips were 12."""


@pytest.mark.parametrize("text", [ALIGNED, f"```\n{ALIGNED}\n```", ALIGNED.replace("    ", "Item", 1)])
def test_columns_lined_up_with_spaces(text):
    claims = extract_claims(text)
    assert [(text[claim.start : claim.end], claim.label, claim.period.year) for claim in claims[:5]] == [
        ("$  900", "Rent", 2022),
        ("$  950", "Rent", 2023),
        ("40", "Van hire", 2023),
        ("300", "Wages", 2022),
        ("320", "Wages", 2023),
    ]
    assert claims[5].label == "Tips"


def test_wide_gaps_with_no_header_are_no_table():
    assert [claim.value for claim in extract_claims("Rent   900   950\nWages   300   320")] == [900, 950, 300, 320]
