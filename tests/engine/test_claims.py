"""What counts as a claim, and what each is about."""

from decimal import Decimal

import pytest

from boundary_gate import extract_claims


@pytest.mark.parametrize(
    "text, span, value, unit",
    [
        ("Sales were $1.2 billion.", "$1.2 billion", "1.2e9", "USD"),
        ("Sales were $63.1B.", "$63.1B", "63.1e9", "USD"),
        ("Sales were $350MM.", "$350MM", "350e6", "USD"),
        ("Sales were €1.2bn.", "€1.2bn", "1.2e9", "EUR"),
        ("Sales were CHF 1'250'000.", "CHF 1'250'000", "1250000", "CHF"),
        ("Sales were 40 million euros.", "40 million euros", "40e6", "EUR"),
        ("Sales were ₹12 crore.", "₹12 crore", "12e7", "INR"),
        ("Sales were ₹12,34,567.", "₹12,34,567", "1234567", "INR"),
        ("Sales were C$5 million.", "C$5 million", "5e6", "CAD"),
        ("Sales were €1.234,56.", "€1.234,56", "1234.56", "EUR"),
        ("The dividend was 34 cents.", "34 cents", "0.34", "USD"),
        ("The dividend was 45 pence.", "45 pence", "0.45", "GBP"),
        ("The margin was 8.3%.", "8.3%", "8.3", "%"),
        ("The margin was twelve percent.", "twelve percent", "12", "%"),
        ("The spread was 25 bps.", "25 bps", "0.25", "pp"),
        ("The gap was 1.5 percentage points.", "1.5 percentage points", "1.5", "pp"),
        ("Leverage was 2.5x.", "2.5x", "2.5", "x"),
        ("It has 1,240 stores.", "1,240", "1240", None),
        ("Income was -$5 million.", "-$5 million", "-5e6", "USD"),
        ("Income was −$5 million.", "−$5 million", "-5e6", "USD"),
        ("Income was $(105) million.", "$(105) million", "-105e6", "USD"),
        ("It made a net loss of $105 million.", "$105 million", "-105e6", "USD"),
        ("- $5 million in sales", "$5 million", "5e6", "USD"),
        ("The count was 3.2e6.", "3.2e6", "3.2e6", None),
        ("The count was 3.2 × 10^6.", "3.2 × 10^6", "3.2e6", None),
        ("It cost two and a half million dollars.", "two and a half million dollars", "2.5e6", "USD"),
        ("Sales were USD 250K.", "USD 250K", "250000", "USD"),
        ("Sales were JPY 1K.", "JPY 1K", "1000", "JPY"),
    ],
)
def test_a_figure_has_its_span_value_and_unit(text, span, value, unit):
    assert [(c.text, c.value, c.unit) for c in extract_claims(text)] == [(span, Decimal(value), unit)]


@pytest.mark.parametrize(
    "text, values",
    [
        ("Sales will be $5-7 million.", [5e6, 7e6]),
        ("Sales will be between $1.5 and $2 billion.", [1.5e9, 2e9]),
        ("Growth will be 3–5%.", [3, 5]),
        ("Sales rose from $900 million to $1.5 billion.", [9e8, 1.5e9]),
        ("The fee went from $500 to $2 million.", [500, 2e6]),
        ("Nausea occurred in 42 (12.5%).", [42, 12.5]),
        ("The hazard ratio was 0.75 (95% CI 0.5-0.875).", [0.75, 0.5, 0.875]),
    ],
)
def test_each_end_of_a_range_is_a_claim(text, values):
    assert [c.value for c in extract_claims(text)] == values


@pytest.mark.parametrize(
    "words, qualifier",
    [
        ("", "exact"),
        ("exactly ", "exact"),
        ("about ", "about"),
        ("nearly ", "about"),
        ("~", "about"),
        ("over ", "over"),
        ("at least ", "over"),
        ("no less than ", "over"),
        ("under ", "under"),
        ("no more than ", "under"),
    ],
)
def test_hedges_and_bounds(words, qualifier):
    assert [c.qualifier for c in extract_claims(f"The cost was {words}$5 million.")] == [qualifier]


@pytest.mark.parametrize(
    "text",
    [
        "In 2023 and FY2024, and in Q3 2022, as in 2019-2021.",
        "On December 31, 2024, on 2024-03-05, on 3/5/2024 and on 5 March.",
        "1. First\n2) Second",
        "See the 10-K, the 8-K and Form 20-F.",
        "See Item 7, Note 14, page 28, Table 3 and Section 4.2.",
        "It runs Windows 11 and GPT-4.",
        "Use v2.1, version 3.4.1 or Python 3.11.",
        "COVID-19 moved the S&P 500.",
        "See https://example.com/a/12345?b=67 and [3].",
        "Step 2: one of the things to do at 10:30 am.",
        "Under ASC 606 and IFRS 16.",
        "(1) First\n(2) Second",
        "It delivered the Falcon 737 MAX.",
        "It sells the iPhone 15.",
        "Call +1 (555) 010-4477.",
        "The filing for 3M in FY2018 is long.",
    ],
)
def test_what_is_not_a_claim(text):
    assert [c.text for c in extract_claims(text)] == []


@pytest.mark.parametrize(
    "text, about",
    [
        ("Revenue was $5M in 2024 and $4M in 2023.", [("revenue", 2024), ("revenue", 2023)]),
        ("Revenue was $5M in 2024, against $4M a year earlier.", [("revenue", 2024), ("revenue", 2023)]),
        ("In 2024, revenue and debt were $5M and $4M, respectively.", [("revenue", 2024), ("debt", 2024)]),
        ("## 2023\n- Revenue: $4M\n## 2024\n- Debt: $5M", [("revenue", 2023), ("debt", 2024)]),
        ("- Revenue\n  - 2024: $5M\n- Debt\n  - 2023: $4M", [("revenue", 2024), ("debt", 2023)]),
        ("| | 2024 | 2023 |\n|---|---|---|\n| Debt | $5M | $4M |", [("debt", 2024), ("debt", 2023)]),
        ("| Year | Debt | Cash |\n|---|---|---|\n| 2024 | $5M | $4M |", [("debt", 2024), ("cash", 2024)]),
        ('{"2024": {"net_income": 5}, "2023": {"totalDebt": 4}}', [("net income", 2024), ("debt", 2023)]),
        ('[{"debt": 5, "year": 2024}, {"debt": 4, "year": 2023}]', [("debt", 2024), ("debt", 2023)]),
        (r"$$\text{Revenue}_{2024} = \$5 \text{ million}$$", [("revenue", 2024)]),
    ],
)
def test_label_and_period_come_from_structure(text, about):
    for claim, (label, year) in zip(extract_claims(text), about, strict=True):
        assert label in claim.label.lower().replace("_", " ")
        assert claim.period.year == year


def test_a_period_is_never_made_up():
    assert extract_claims("Revenue was $5 million.")[0].period is None
