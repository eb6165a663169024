"""What picks a query besides the words next to a figure: its size, the lines over it, and the figures before it."""

import pytest
from engine.checking import asked

from boundary_gate import Source
from boundary_gate.engine.candidates.aggregates import Aggregate
from boundary_gate.engine.sources import Sources
from boundary_gate.language.claims import read_figures

# 3 March 2025 is a Monday.
KILNS = "day,kiln,pcs,gas_m3\n" + "\n".join(
    f"2025-03-{day:02},{kiln},{pieces + day},{gas + day / 2}"
    for day in range(3, 24)
    for kiln, pieces, gas in (("Alder", 400, 20), ("Birch", 300, 15), ("Cedar", 500, 30))
)


def best(data, text):
    return next(iter(asked(data, text)))


@pytest.mark.parametrize(
    ("figure", "formula"), [("26,000", "sum of pcs"), ("1,800", "sum of gas_m3"), ("60", "count of rows")]
)
def test_a_figure_that_names_no_column_gets_a_result_of_its_size(figure, formula):
    assert best(KILNS, f"We logged {figure} in all.") == f"the {formula}, over 63 rows"


def test_a_wrong_figure_fits_the_same_queries_as_the_right_one():
    right, wrong = (list(asked(KILNS, f"Alder fired {figure} pcs.")) for figure in ("8,673", "6,200"))
    assert right[0] == wrong[0] == "the sum of pcs for Alder, over 21 rows"


@pytest.mark.parametrize(
    ("text", "days"),
    [
        ("In the first two weeks Alder fired 5,000 pcs.", "March 3, 2025 to March 16, 2025"),
        ("Alder fired 2,800 pcs in the first week, and in the third, 2,900 pcs.", "March 17, 2025 to March 23, 2025"),
        ("Before the 10th, Alder fired 2,800 pcs.", "March 3, 2025 to March 9, 2025"),
        ("Last night the kilns fired 1,200 pcs.", "March 23, 2025"),
        ("On weekends Alder fired 2,500 pcs.", "Weekends"),
        ("Output for March 5–8:\n- Alder: 1,600 pcs", "March 5, 2025 to March 8, 2025"),
    ],
)
def test_days_that_have_no_date_beside_the_figure(text, days):
    assert any(f"{days}, over" in formula for formula in list(asked(KILNS, text))[:3])
    assert not any(f"{days}, over" in formula for formula in asked(KILNS, "Alder fired 2,500 pcs."))


def test_a_heading_asks_for_means_up_to_the_end_of_its_paragraph():
    listed = "Average output:\n- Alder: 410 pcs"
    assert best(KILNS, listed) == "the mean of pcs for Alder, over 21 rows"
    assert "mean of pcs" not in best(KILNS, f"{listed}\n\nBirch fired 310 pcs.")


def test_a_letter_is_about_its_addressee():
    text = "\n\nYou fired 6,500 pcs."
    assert best(KILNS, f"Dear Birch crew,{text}") == "the sum of pcs for Birch, over 21 rows"
    assert best(KILNS, f"Dear all,{text}") != "the sum of pcs for Birch, over 21 rows"


def test_the_only_value_that_a_handoff_names_carries_on():
    text = "Birch fired 6,573 pcs.\n\nGas came to 450."
    assert "the sum of gas_m3 for Birch, over 21 rows" in list(asked(KILNS, text))[:2]
    assert "the sum of gas_m3 for Birch, over 21 rows" not in list(asked(KILNS, text.replace("Birch", "Alder")))[:2]


@pytest.mark.parametrize(("labels", "written"), [(("2.1.0", "2.1.1"), "2.1.1"), (("rx3", "rx4"), "RX-4")])
def test_an_id_with_digits_picks_its_rows(labels, written):
    rows = [{"build": label, "site": site, "faults": 30 + len(site)} for label in labels for site in ("Ely", "Diss")]
    formula = f"the sum of faults for {labels[1]}, over 2 rows"
    assert best(rows, f"{written} had 67 faults.") == formula
    assert best(rows, f"{written}5 had 67 faults.") != formula


@pytest.mark.parametrize(
    ("text", "is_maximum"),
    [
        ("The largest batch was 520 pcs.", True),
        ("The two largest kilns fired 520 pcs.", False),
        ("Output hit a high of 520 pcs.", True),
        ("High season gave 520 pcs.", False),
    ],
)
def test_a_word_that_picks_rows_asks_for_no_extreme(text, is_maximum):
    assert any("maximum" in formula for formula in asked(KILNS, text)) == is_maximum


@pytest.mark.parametrize(
    ("labels", "pools"),
    [
        (("Baseline", "Change", "n"), False),
        (("Granted", "Vested", "Forfeited"), False),
        (("Oil change", "Tyres", "Brakes"), True),
    ],
)
def test_rows_of_different_measures_are_not_taken_together(labels, pools):
    rows = [{"line": label, "north": value} for label, value in zip(labels, (50, 20, 41), strict=True)]
    assert (111 in asked(rows, "The north total was 100.").values()) == pools


@pytest.mark.parametrize(("header", "pools"), [("ci_upper", False), ("notes", False), ("upper_deck", True)])
def test_confidence_limits_and_notes_have_no_mean(header, pools):
    assert (20 in asked(f"arm,{header}\nA,10\nB,30", f"The average {header} was 21.").values()) == pools


@pytest.mark.parametrize(("header", "low", "adds_up"), [("headcount", 12, True), ("eps", 12.5, False)])
def test_people_add_up_and_amounts_per_share_do_not(header, low, adds_up):
    found = asked(f"firm,{header}\nEly,{low}\nDiss,30", f"The total {header} was 40.")
    assert (low + 30 in found.values()) == adds_up


def test_a_partial_result_has_totals_as_a_sample():
    data = {"has_more": True, "rows": [{"shop": "Ely", "units": 5}, {"shop": "Diss", "units": 16}]}
    assert 21 in asked(data, "This is only a sample. It holds 20 units.").values()
    assert 21 not in asked(data, "We took a sample.\n\nThe shops sold 20 units.").values()


@pytest.mark.parametrize(("last", "is_summed"), [("", True), ("| Total | 1,075 |", False)])
def test_a_report_with_only_subtotals_has_a_total(last, is_summed):
    lines = ("Rail | 300", "Taxi | 50", "Subtotal fares | 350", "Inn | 700", "Food | 25", "Subtotal board | 725")
    table = "| Line | Cost ($) |\n|---|---|\n" + "".join(f"| {line} |\n" for line in lines) + last
    assert (1075 in asked(table, "The total cost was $1,400.").values()) == is_summed


def fitting(sources, figures):
    view = sources.for_figures(figures)
    fit = view.fit(figures[-1:])[0]
    return {
        (view.table.all.value[at], isinstance(view.table.origins[at], Aggregate)): fit[at] for at in fit.nonzero()[0]
    }


def test_a_total_row_fits_as_well_as_the_sum_that_it_states():
    sources = Sources(Source.from_text("site,staff\nEly,30\nAll,75\nDiss,45")._indexes)
    found = fitting(sources, read_figures("The whole firm has 70 staff.")[0])
    assert found[75, False] == found[75, True] == 1


def test_a_figure_has_the_same_queries_whatever_was_asked_before():
    first, second = (read_figures(text)[0] for text in ("Birch fired 1,200 pcs on March 5–8.", "We fired 1,300 pcs."))
    fresh, used = (Sources(Source.from_text(KILNS)._indexes) for _ in range(2))
    alone = fitting(fresh, second)
    assert fitting(used, first + second) == alone
    assert fitting(used, second) == alone
