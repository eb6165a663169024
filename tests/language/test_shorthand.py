"""The terse ways in which models write comparisons."""

import pytest

from boundary_gate import extract_claims


@pytest.mark.parametrize(
    "text, periods",
    [
        ("## 2021 to 2023\n- Rent: $40 → $55", ["2021", "2023"]),
        ("## 2023\n- Rent: $40 -> $55", ["2022", "2023"]),
        ("## 2023\n- Rent of $40 → wages of $55", ["2023", "2023"]),
        ("Rent in 2023 was $55 (LY $40).", ["2023", "2022"]),
        ("Rent in 2023 was $55 vs $40 LY.", ["2023", "2022"]),
        ("## Q3 2023\n- Rent: $55 (2022: $40)", ["Q3 2023", "Q3 2022"]),
        ("## Q3 2023\n- Rent: $55 (FY2022: $160)", ["Q3 2023", "2022"]),
        ("## Q3 2023 (ended September 2, 2023)\n- Rent: $55 vs. $40", ["Q3 2023", "Q3 2022"]),
        ("In 2023 it made 12 hires from 300 applicants.", ["2023", "2023"]),
        ("In 2023 it had 320 applicants, up from 300 applicants.", ["2023", "2022"]),
        ("In 2023 its rent rose 5%, against 2% for the group.", ["2023", "2023"]),
    ],
)
def test_periods(text, periods):
    assert [str(claim.period) for claim in extract_claims(text)] == periods


@pytest.mark.parametrize(
    "text, values, changes",
    [
        ("Rent fell 4% and hardware 2%.", [-4, -2], [True, True]),
        ("Rent fell 4% and the gross margin was 20%.", [-4, 20], [True, False]),
        ("Rent fell by $40 and wages by 3%.", [-40, -3], [True, True]),
        ("Waste was down 60 t (5%).", [-60, -5], [True, True]),
        ("Sales were $40 (-3%).", [40, -3], [False, True]),
        ("y/y: North -3%, South -2%", [-3, -2], [True, True]),
        ("Margins: North -3%, South -2%", [-3, -2], [False, False]),
        ("The dose of the drops is 5 mg.", [5], [False]),
        ("The drop was 5 mg.", [-5], [True]),
        ("Pain eased in 12 patients.", [12], [False]),
        ("The side had 5 losses.", [5], [False]),
        ("Net sales 900m, capex 40-50m", [9e8, 4e7, 5e7], [False] * 3),
        ("The sales hall is 90m long.", [90], [False]),
        ("It delivered 40 737s, and a Nova 9 Pro, with grade 3–4 damage (p. 12).", [40], [False]),
    ],
)
def test_values_and_changes(text, values, changes):
    claims = extract_claims(text)
    assert [claim.value for claim in claims] == values
    assert [claim.relation == "change" for claim in claims] == changes


@pytest.mark.parametrize(
    "text, words",
    [
        ("Nausea: 9% with aspirin vs. 14% with placebo.", ["aspirin", "placebo"]),
        ("Rent was $9 with wages of $14.", ["Rent", "wages"]),
        ("Coffee price: $3/kg → $4/kg", ["Coffee", "Coffee"]),
    ],
)
def test_labels(text, words):
    labels = [claim.label for claim in extract_claims(text)]
    assert [[word for word in dict.fromkeys(words) if word in label] for label in labels] == [[w] for w in words]


def test_both_sides_of_a_comparison_have_the_unit():
    assert [claim.unit for claim in extract_claims("Survival was 9.1 vs. 11.4 months.")] == ["month", "month"]
