"""What a source table's headers say about its cells."""

import pytest

from boundary_gate import Source


def source(header, *rows, before=""):
    lines = [header, "|".join("-" * (header.count("|") + 1)), *rows]
    return Source.from_bytes((before + "\n\n" + "".join(f"| {line} |\n" for line in lines)).encode(), name="table.md")


def facts(header, *rows, before=""):
    return source(header, *rows, before=before).facts()


@pytest.mark.parametrize(
    "row, unit",
    [
        ("Ripening time (s) | 7.5 ± 1.2", "s"),
        ("Basket(s) | 7.5 ± 1.2", None),
        ("Drying (hours) | 7.5 ± 1.2", "h"),
        ("Sugar (%) | 17 ± 2", "%"),
        ("Pips, mean (SD) | 7.5 (1.2)", None),
    ],
)
def test_a_mean_and_its_spread_have_the_unit_of_their_row(row, unit):
    found = facts("Trait | Plums", "Bruised | 20 (55.6%)", row, before="Fruit, n (%)")
    assert [fact.unit for fact in found[-2:]] == [unit, unit]


@pytest.mark.parametrize("note, value", [("Counted on day t (t = 3 or 9).", 40), ("Amounts ($t)", 40e12)])
def test_a_variable_is_no_scale(note, value):
    assert facts("Item | Amount", "Loans | 40", "Bonds | 50", before=note)[0].value == value


@pytest.mark.parametrize("header, unit", [("Team | W | PF | GB", None), ("Disk | Files | Users | GB", "GB")])
def test_initials_among_initials_are_no_unit(header, unit):
    assert facts(header, "Reds | 9 | 3 | 4", "Blues | 8 | 4 | 5")[-1].unit == unit


@pytest.mark.parametrize("before, quarter", [("Quarterly takings", 2), ("Prizes won", None)])
def test_ordinals_as_quarters(before, quarter):
    fact = facts("Shop | First | Second", "Leeds | 9 | 3", "York | 8 | 4", before=before)[-1]
    assert (fact.period and fact.period.quarter) == quarter


@pytest.mark.parametrize("header, value", [("Taste | Plums | Share", 25), ("Taste | Plums | Change", -25)])
def test_a_share_in_brackets_beside_its_count(header, value):
    assert facts(header, "Sweet | 30 | (75%)", "Sour | 10 | (25%)")[-1].value == value


def test_a_base_year_is_a_name():
    fact = facts("Town | 2005-base, 2019 | 2015-base, 2019", "Leeds | 9.1 | 3.2", "York | 8.1 | 4.2")[-1]
    assert ("2015-base" in fact.label, fact.period.year) == (True, 2019)


def test_plain_words_stay_beside_named_columns():
    found = facts("Item | As reported | Adjustments", "Rent | 90 | 3", "Wages | 80 | 4")
    assert found[0].label == "Rent, As reported"


@pytest.mark.parametrize("section, label", [("Non-GAAP", "Non-GAAP: Net income"), ("Highlights", "Net income")])
def test_a_section_gives_its_basis(section, label):
    assert facts("Item | 2024", "Sales | $90", f"**{section}** | ", "Net income | $9")[-1].label == label


@pytest.mark.parametrize("row, unit", [("New stores", None), ("Rent", "USD")])
def test_a_count_among_amounts_has_no_currency(row, unit):
    assert facts("Item | 2024", "Sales | $90", f"{row} | 12")[-1].unit == unit


def test_changes_on_the_year_and_on_the_quarter_stay_apart():
    found = facts("Item | Q2 2024 | YoY | QoQ", "Sales | $90 | 9% | 2%", "Rent | $9 | 4% | 1%")
    assert [fact.label for fact in found[1:3]] == ["Sales, YoY", "Sales, QoQ"]
