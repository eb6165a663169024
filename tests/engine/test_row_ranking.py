"""Which query fits a figure best. Each last figure is wrong, so only the wording and its neighbours can tell."""

import pytest
from engine.checking import asked, read_figures

from boundary_gate import Source
from boundary_gate.engine.sources import Sources


def csv(header, rows):
    return "\n".join([header, *(",".join(map(str, row)) for row in rows)])


def best(data, text):
    return next(iter(asked(data, text))).partition(", over")[0]


SHOPS = ("Alder", "Birch", "Cedar")
ORDERS = csv(
    "month,shop,ord_placed,ord_fin",
    [
        (f"2025-{month:02}", shop, 200 + 7 * month + 31 * n, 150 + 5 * month + 23 * n)
        for month in range(1, 7)
        for n, shop in enumerate(SHOPS)
    ],
)
WEEKS = csv("wk,oven,loaves", [(f"W{w}", oven, 100 * w + n) for w in range(11, 17) for n, oven in enumerate("AB")])
DAYS = (35, 23, 20, 53, 44, 29, 26, 47, 50, 41, 35, 35)
STAYS = csv("pet,kind,stay_d", [(f"P{n}x", ("cat", "dog")[n % 2], days) for n, days in enumerate(DAYS)])
ROOMS = csv("room,rh,temp_c", [(("attic", "cellar")[n % 2], 40.5 + n, 20.5 + n) for n in range(8)])
FIXES = csv("job,work_min,ack_s", [(f"J{n}x", 100 + 7 * n, 110 + 9 * n) for n in range(8)])


@pytest.mark.parametrize(
    ("data", "text", "formula"),
    [
        (ORDERS, "Alder in Q1: 642 placed, 500 delivered.", "the sum of ord_fin for Alder and Q1 2025"),
        (ORDERS, "Alder in Q1: 480 delivered, 600 placed.", "the sum of ord_placed for Alder and Q1 2025"),
        (ORDERS, "Alder: 1,347 / 1,005\nBirch: 1,500 / 1,400", "the sum of ord_fin for Birch"),
        (ORDERS, "Birch is the largest, with orders placed of 900.", "the sum of ord_placed for Birch"),
        (ORDERS, "The largest number placed at Birch was 400.", "the maximum of ord_placed for Birch"),
        (ORDERS, "Orders placed at Birch ranged from 230 to 500.", "the maximum of ord_placed for Birch"),
        (ORDERS, "Orders placed at Birch rose from 230 to 600.", "the sum of ord_placed for Birch"),
        (ORDERS, "That is on top of orders placed at Birch of 600.", "the sum of ord_placed for Birch"),
        (ORDERS, "Birch shop\n  Some good news. Orders placed came to 1,700.", "the sum of ord_placed for Birch"),
        (WEEKS, "In W11-W16 we baked 9,000 loaves.", "the sum of loaves"),
        (WEEKS, "In W11 and W16 together we baked 5,000 loaves.", "the sum of loaves for W11 or W16"),
        (STAYS, "The median stay is 35 days for a cat, 12 for a dog.", "the median of stay_d for dog"),
        (STAYS, "The median stay is 35 days for a cat, and we had 7 dogs.", "the count of rows for dog"),
        (STAYS, "The mean stay (dogs: 38 days) was 30 days.", "the mean of stay_d"),
        (STAYS, "The mean stay (dogs only) was 30 days.", "the mean of stay_d for dog"),
        (ROOMS, "The attic averaged 30.1°C.", "the mean of temp_c for attic"),
        (FIXES, "The mean was 130 seconds.", "the mean of ack_s"),
        (FIXES, "The mean was 130 minutes.", "the mean of work_min"),
    ],
)
def test_the_best_query(data, text, formula):
    assert best(data, text) == formula


def test_a_repeat_does_not_take_the_query_from_a_figure():
    text = "Alder had 1,347 orders placed. Yes, Alder had 1,347 orders placed."
    assert best(ORDERS, text) == "the sum of ord_placed for Alder"


def test_a_past_stretch_of_time_is_no_threshold():
    assert not any("over 30" in it for it in asked(STAYS, "In the past 30 days we had 9 stays."))
    assert any("over 30" in it for it in asked(STAYS, "Stays past 30 days numbered 9."))


def test_a_value_that_each_date_repeats_is_added_once():
    rows = [(f"2025-02-{d:02}", shop, d * d, 9 * d * d + n) for d in range(1, 6) for n, shop in enumerate(SHOPS)]
    data = csv("date,shop,rain_mm,brollies", rows)
    assert 3 * 55 not in asked(data, "Rain came to 70 mm in all.").values()
    assert best(data, "We sold 1,000 brollies in all.") == "the sum of brollies"


def test_a_count_beside_a_total_may_leave_out_its_zeros():
    data = csv("trip,stop_min", [(f"T{n}x", minutes) for n, minutes in enumerate((0, 70, 0, 45, 0, 90, 0, 0, 31))])

    def fit_of_four(text):
        figures = read_figures(text)[0]
        sources = Sources(Source.from_text(data)._indexes).for_figures(figures)
        return sources.fit(figures[-1:])[0][sources.table.all.value == 4].max(initial=0)

    assert fit_of_four("We lost 236 minutes on 5 trips.") > 0.5 > fit_of_four("There were 5 trips.")
