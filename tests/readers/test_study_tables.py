"""The words, units and signs of the cells in clinical, statistical and encyclopedia tables."""

import pytest

from boundary_gate import Source
from boundary_gate.language.parse.headers import find_scale, read_header

Read = list[tuple[float, str | None]]


def facts(*lines: str, title: str = "") -> dict[str, Read]:
    head, *body = (f"| {line} |" for line in lines)
    text = "\n".join((title, "", head, "|" + " --- |" * (head.count("|") - 1), *body))
    found: dict[str, Read] = {}
    for fact in Source.from_text(text, name="t.md").facts():
        found.setdefault(fact.label, []).append((float(fact.value), fact.unit))
    return found


def cell(label: str, header: str, text: str) -> Read:
    return facts(f"Measure | {header} | Other", f"{label} | {text} | 7.5", "Visits | 4 | 8.5")[f"{label}, {header}"]


@pytest.mark.parametrize(
    ("label", "header", "text", "units"),
    [
        ("Relapse", "Drug", "9/45 (20.0)", [None, None, "%"]),
        ("Relapse", "Drug", "9/45 (33.0)", [None, None, None]),
        ("Relapse", "Drug", "20.0 (9/45)", ["%", None, None]),
        ("Smokers", "Drug (n = 80)", "22.5 (18)", ["%", None]),
        ("Smokers", "Drug (n = 80)", "18 (22.5)", [None, "%"]),
        ("Score", "Drug (n = 80)", "41.5 (18)", [None, None]),
        ("Pulse", "Drug (n = 80)", "72 (11)", [None, None]),
        ("Smokers", "Drug (n = 80)", "18 (25)", [None, "%"]),
        ("Pulse (mmHg)", "Drug (n = 80)", "72 (11)", ["mmHg", "mmHg"]),
        ("Rash", "Number of patients (percent)", "3", [None]),
        ("Rash", "Number of patients (percent)", "1 (<1)", [None, "%"]),
        ("Rash, n [%]", "Drug", "12 [15.0]", [None, "%"]),
        ("Rash", "Frequency (Percent)", "12 (15.0)", [None, "%"]),
        ("Rash", "Frequency (Percent)", "12", [None]),
        ("Rash", "Relative frequency (%)", "12", ["%"]),
        ("Rash", "Percent", "12", ["%"]),
        ("Efficiency, %", "Drug", "61 [48-70]", ["%", "%", "%"]),
        ("Fibre (g)", "P-value at week 8", "0.41", [None]),
        ("Fibre (g)", "Value at week 8", "0.41", ["g"]),
        ("Stay (days)", "Adjusted OR", "1.4", [None]),
        ("Dressings", "Mean cost (SD), $", "640 (212)", ["USD", "USD"]),
    ],
)
def test_units_of_a_cell(label: str, header: str, text: str, units: list[str | None]) -> None:
    assert [unit for _, unit in cell(label, header, text)] == units


@pytest.mark.parametrize(
    ("text", "unit"),
    [
        ("Age in years (mean)", "year"),
        ("Age, mean years", "year"),
        ("Age — yr", "year"),
        ("Cholesterol — mg/dl", "mg/dL"),
        ("Sales — GB", None),
        ("Stay, median (IQR), d", "day"),
        ("Vitamin D", None),
        ("Age (Yr.)", "year"),
        ("Weight, mean kg ± SD", "kg"),
        ("Time to needle, min (IQR)", "min"),
        ("Ferritin ng/mL", "ng/mL"),
        ("Ferritin above 30 ng/mL", None),
        ("Output (L/min)", "L"),
        ("Side (L)", None),
        ("FEV1 %", "%"),
        ("Top 10 %", None),
        ("Survival (HR)", None),
        ("Stay (hr)", "h"),
        ("Lactate (mM)", None),
    ],
)
def test_unit_of_a_label(text: str, unit: str | None) -> None:
    found = read_header(text).unit
    assert (found and found.symbol) == unit


def test_a_genus_is_no_scale() -> None:
    assert find_scale("Growth in M. bovis cultures") is None
    assert find_scale("Sales in M") == 1e6


def test_letters_that_are_units_are_no_footnotes() -> None:
    found = facts("Item | North | South", "Age (y) | 61.5 | 60.5", "EPS (p) | 12.5 | 11.5", "Staff (p) | 31 | 32")
    assert found["Age (y), North"] == [(61.5, "year")]
    assert found["EPS (p), North"] == [(0.125, "GBP")]
    assert found["Staff, North"] == [(31, None)]


def test_a_range_takes_its_section_s_unit() -> None:
    found = facts("Item | A | B", "Age, years | | ", "Mean | 50.5 | 51.5", "Range | 21–77 | 19–80")
    assert found["Age, years: Range, A"] == [(21, "year"), (77, "year")]


def test_an_interval_is_in_the_unit_of_its_estimate() -> None:
    found = facts("Area | Percent | 95% CI | Cases", "North | 12.5 | 10.1–14.9 | 31", "South | 9.5 | 8.1–11.2 | 44")
    assert found["North, 95% CI"] == [(10.1, "%"), (14.9, "%")]
    assert found["North, Cases"] == [(31, None)]


def test_a_span_under_another_header_is_a_unit() -> None:
    found = facts("Job | median age / years | median age / rank", "Nurse | 41.5 | 2", "Cook | 33.5 | 1")
    assert found["Nurse, years"] == [(41.5, "year")]


def test_brackets_and_losses_that_are_no_minus() -> None:
    assert cell("Visits a week", "Net", "(1.2)") == [(-1.2, None)]
    assert cell("Weight loss (kg)", "Drug", "4.2") == [(4.2, "kg")]
    assert cell("Loss of appetite", "Drug", "14") == [(14, None)]
    assert cell("Net loss", "Group", "14") == [(-14, None)]
    assert cell("Loss on disposal", "Group", "$14") == [(-14, "USD")]


def test_values_that_look_like_words_stay_out_of_the_label() -> None:
    found = facts(
        "Model | Never | Often | 95% CI",
        "Crude | 1 (Reference) | **0.62 (0.41, 0.93) | [0.4–0.9]",
        "Adjusted | 1 (Reference) | 0.71 (0.52, 0.97) | [0.5–1.0]",
    )
    assert found["Crude, Never"] == [(1, None)]
    assert found["Crude, Often"][0] == (0.62, None)
    seats = facts("Party | Seats | +/–", "Red | 40 | +4", "Blue | 9 | New", "Green | 3 | New")
    assert seats["Red, Seats"] == [(40, None)]
    assert "Van New, Price" in facts("Item | State | Price", "Van | New | 40", "Car | Used | 9")


def test_numbers_that_name_rows() -> None:
    events = facts("Meet | Event | Time", "Oslo | 400 m | 45.5", "Rome | 200 m | 20.5")
    assert events["Oslo 400 m, Time"] == [(45.5, None)]
    times = facts("Minute | A | B", "Baseline | 1.5 | 1.6", "30 | 2.5 | 2.6", "60 | 3.5 | 3.6")
    assert times["30, A"] == [(2.5, None)]
    assert "Oslo, Throw" in facts("Meet | Throw | Tries", "Oslo | 61 m | 4", "Rome | 63 m | 2")


def test_a_first_record_without_figures_is_no_header() -> None:
    found = facts("Year | Meet | Venue | Mark", "2001 | Cup | Oslo | 6.1 m (wind aided)", "2002 | Games | Rome | 6.25")
    assert found["2002 Games Rome"] == [(6.25, None)]


def test_lines_below_their_row() -> None:
    found = facts(
        "Item | A | B", "Iron | 17 | 16", " | (14–20) | (10–21)", " | p = 0.31 | ", "Zinc | | ", " | 5.5 | 6.5"
    )
    assert [value for value, _ in found["Iron, A"]] == [17, 14, 20]
    assert found["Iron, p-value, A"] == [(0.31, None)]
    assert found["Zinc, A"] == [(5.5, None)]
    assert "Total, A" in facts("Item | A | B", "Iron | 17 | 16", "Zinc | 3 | 4", " | 20 | 20")


def test_rows_that_recur_under_others() -> None:
    rows = ["Nurses | 30 | 31", "Men | 10 | 11", "Women | 20 | 20", "Cooks | 9 | 8", "Men | 5 | 5", "Women | 4 | 3"]
    assert facts("Job | A | B", *rows)["Cooks: Men, A"] == [(5, None)]
    assert "Men, A" in facts("Job | A | B", *rows[:3], "Porters | 2 | 2", *rows[3:])
    ranges = facts("Item | A | B", "Age | 50 | 51", "Range | 20–70 | 21–71", "Pain | 4 | 5", "Range | 1–9 | 2–8")
    assert "Pain: Range, A" in ranges


def test_a_whole_under_a_section_is_no_heading() -> None:
    rows = ["Employed | | ", "  Total, all ages | 60 | 61", "    Young | 40 | 41", "    Old | 70 | 71"]
    assert "Employed: Young, A" in facts("Item | A | B", *rows)
    rows[1] = "  Total assaults | 60 | 61"
    assert "Total assaults: Young, A" in facts("Item | A | B", *rows)


def test_panels_side_by_side() -> None:
    found = facts("Town | Homes | Town | Homes", "Ayr | 10 | Rye | 30", "Ely | 20 | Wick | 40")
    assert (found["Ayr, Homes"], found["Wick, Homes"]) == ([(10, None)], [(40, None)])
    assert "Ayr Rye, Shops" in facts("Town | Homes | Town | Shops", "Ayr | 10 | Rye | 30", "Ely | 20 | Wick | 40")


def test_the_size_of_an_arm_is_a_fact() -> None:
    found = facts("Item | Drug (n = 135) | Placebo (n = 131)", "Age | 50.5 | 51.5", "BMI | 25.5 | 26.5")
    assert found["n"] == [(135, None), (131, None)]
    assert "n" not in facts("Item | Drug 135 | Placebo", "Age | 50.5 | 51.5", "BMI | 25.5 | 26.5")


@pytest.mark.parametrize(("other", "year"), [("Change, 2009 to 2019", 2019), ("2009", None)])
def test_a_title_dates_the_columns_beside_a_change(other: str, year: int | None) -> None:
    text = (
        f"## Nurses by area, 2019\n\n| Area | Nurses | {other} |\n|---|---|---|\n| North | 410 | 5 |\n| South | 7 | 6 |"
    )
    fact = next(fact for fact in Source.from_text(text, name="t.md").facts() if fact.value == 410)
    assert (fact.period and fact.period.year) == year


@pytest.mark.parametrize(
    ("first", "second", "sign"),
    [("n", "%", 1), ("Cases", "(%)", 1), ("Mean", "SE", 1), ("%", "(n)", 1), ("Sales", "%", -1)],
)
def test_a_column_in_brackets(first: str, second: str, sign: int) -> None:
    found = facts(f"Item | {first} | {second}", "Falls | 10 | (12.5)", "Burns | 4 | (5.0)")
    assert 12.5 * sign in [value for values in found.values() for value, _ in values]


def test_errors_below_their_coefficients() -> None:
    rows = ["Age | 0.12*** | 0.11", " | (0.04) | (0.05)", "Sex | -0.4 | -0.3", " | (0.02) | (0.03)"]
    assert facts("Term | A | B", *rows)["Sex, A"] == [(-0.4, None), (0.02, None)]
    assert facts("Term | A | B", "Tax | (0.16) | (0.16)", *rows[:2])["Total, A"] == [(-0.04, None)]


def test_a_flag_after_a_figure() -> None:
    found = facts("Area | Rate | Gate", "North | 12.5E | 4E", "South | 3.2 r | 7E", "East | 5.5 | 9E")
    assert [values for label, values in found.items() if label.endswith("Rate")] == [
        [(12.5, None)],
        [(3.2, None)],
        [(5.5, None)],
    ]
    assert (4, None) not in found.get("North, Gate", [])


@pytest.mark.parametrize("indent", ["  ", "&nbsp;", "\u2003", "- ", "• "])
def test_ways_to_indent(indent: str) -> None:
    rows = [
        "Nurses | 30 | 31",
        f"{indent}Men | 10 | 11",
        f"{indent}Women | 20 | 20",
        "Cooks | 9 | 8",
        f"{indent}Men | 5 | 5",
    ]
    assert {"Nurses: Women, A", "Cooks: Men, A"} <= facts("Job | A | B", *rows).keys()


def test_a_dash_beside_an_equals_sign_is_no_bullet() -> None:
    found = facts("Step | A | B", "Stock | 30 | 31", "- Sold | 10 | 11", "- Spoilt | 2 | 2", "= Left | 18 | 18")
    assert not any(label.startswith("Stock:") for label in found)
