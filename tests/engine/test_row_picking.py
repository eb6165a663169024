"""Rows that are picked by number, hour, comparison or gap, and lists that are put together from parts."""

import json

import pytest
from engine.checking import asked

from boundary_gate import Source
from boundary_gate.engine.sources import Sources


def csv(header, rows):
    return "\n".join([header, *(",".join(map(str, row)) for row in rows)])


def has(data, text, part):
    return any(part in formula for formula in asked(data, text))


def best(data, text):
    return next(iter(asked(data, text).items()))


WEEKS = csv("wk,oven,loaves", [(f"W{w}", oven, 100 * w + n) for w in range(1, 7) for n, oven in enumerate("AB")])
HOURS = csv("time,gate,entries", [(f"2025-05-06T{h:02}:00", g, 10 * h) for h in range(8, 16) for g in ("East", "West")])
DAYS = csv("date,kiln,pcs", [(f"2025-05-{d:02}", k, 100 + d * d) for d in range(1, 11) for k in ("Alder", "Birch")])
BIDS = [(500, 560, 2), (700, 640, 3), (300, 390, 3), (900, 910, 1), (400, 350, 3), (650, 600, 2)]
JOBS = csv("job,quote,invoice,rooms", [(f"J{n}x", *row) for n, row in enumerate(BIDS)])
CALLS = csv("call,wait_s,late_fee", [(f"C{n}x", s, 5 * (s > 500)) for n, s in enumerate((90, 700, 30, 4000, 610, 45))])


@pytest.mark.parametrize(
    ("data", "text", "formula", "value"),
    [
        (WEEKS, "In weeks 2-4 we baked 1,900 loaves.", "the sum of loaves for wk 2 to 4, over 6 rows", 1803),
        (WEEKS, "The last two weeks made 2,000 loaves.", "the sum of loaves for wk 5 to 6, over 4 rows", 2202),
        (WEEKS, "Week 3 made 600 loaves.", "the sum of loaves for W3, over 2 rows", 601),
        (
            HOURS,
            "From 9:00 to 11:00 there were 500 entries.",
            "the sum of entries for 09:00 to 11:00, over 6 rows",
            600,
        ),
        (HOURS, "At noon and 1 pm there were 400 entries.", "the sum of entries for 12:00 or 13:00, over 4 rows", 500),
        (JOBS, "Of the jobs, 2 came in over quote.", "the count of rows for invoice over quote, over 3 rows", 3),
        (JOBS, "The 3-room jobs had invoices of 1,400.", "the sum of invoice for rooms of 3, over 3 rows", 1380),
        (
            CALLS,
            "Calls with a wait of over ten minutes numbered 2.",
            "the count of rows for wait_s over 600, over 3 rows",
            3,
        ),
        (DAYS, "The figures were taken across 9 days.", "the count of different day, over 20 rows", 10),
    ],
)
def test_the_query_that_is_asked(data, text, formula, value):
    assert asked(data, text)[formula] == value


@pytest.mark.parametrize(
    ("data", "text", "part"),
    [
        (WEEKS, "On shelves 2-4 we put 1,900 loaves.", "2 to 4"),
        (WEEKS, "The last two vans took 2,000 loaves.", "5 to 6"),
        (HOURS, "There were 500 entries; we shut from 9:00 to 11:00.", "09:00"),
        (HOURS, "Rain at noon left the car park all but empty for a while, and later came 240 entries.", "12:00"),
        (JOBS, "Of the jobs, 2 came in over the summer.", "invoice over"),
        (JOBS, "The 3-day jobs had invoices of 1,400.", "rooms of"),
        (DAYS, "A firing takes 9 days.", "different day"),
    ],
)
def test_wording_that_only_looks_like_it(data, text, part):
    assert not has(data, text, part)


def test_a_window_is_the_times_last_given():
    text = "The rush ran from 9:00 to 11:00.\n{} there were 500 entries."
    assert has(HOURS, text.format("In that window"), "09:00 to 11:00")
    assert not has(HOURS, text.format("All day"), "09:00 to 11:00")


def test_an_article_counts_one():
    assert has(CALLS, "The wait was more than an hour for 2 calls.", "wait_s over 3600")
    assert not has(CALLS, "The wait was more than a nuisance for 2 calls.", "wait_s over")


def test_the_rows_that_are_zero():
    assert has(CALLS, "There were 4 calls with no fee.", "late_fee of 0")
    assert not has(CALLS, "There were 4 calls with a fee.", "late_fee of 0")


def test_a_bare_before_is_about_the_last_date():
    text = "The flue was changed on 4 May. Before {} we fired 600 pcs."
    assert best(DAYS, text.format("that")) == ("the sum of pcs for May 1, 2025 to May 3, 2025, over 6 rows", 628)
    assert not has(DAYS, text.format("glazing"), "to May 3")


def test_between_them_takes_all_that_were_named():
    data = csv("kiln,pcs", [(kiln, 100 + n * 7 % 5) for n, kiln in enumerate(["Alder", "Birch", "Cedar"] * 3)])
    text = "Alder ran 3 loads and Birch 3. {} fired 600 pcs."
    assert has(data, text.format("Between them they"), "Alder or Birch")
    assert not has(data, text.format("Cedar"), "Alder or Birch")


def test_a_name_after_another_figure_is_that_figures():
    data = csv("kiln,pcs", [(kiln, 100 + n * 7 % 5) for n, kiln in enumerate(["Alder", "Birch", "Cedar"] * 3)])
    assert "Birch" not in best(data, "We fired 300 pcs in Birch and 310 in the old one.")[0]
    assert "Birch" in best(data, "We fired 300 pcs in Birch, or 310 with seconds.")[0]


def test_initials_name_a_value():
    data = csv("route,orders", [(route, 50 + n) for n, route in enumerate(["dtc", "shop", "trade"] * 3)])
    assert "for dtc" in best(data, "Domestic telephone customers placed 150 orders.")[0]
    assert "for dtc" not in best(data, "Domestic customers placed 150 orders.")[0]


def test_a_few_empty_cells_are_left_out_only_if_the_text_says_so():
    data = csv("pen,eggs", [(f"P{n}x", "" if n == 3 else 40 + n * 7 % 11) for n in range(12)])
    assert has(data, "With one count missing, the pens gave 500 eggs.", "sum of eggs for rows with eggs")
    assert not has(data, "The pens gave 500 eggs in total.", "sum of eggs")


def test_rows_with_an_empty_label():
    data = csv("case,ruling,pages", [(f"K{n}x", ["upheld", "quashed", ""][n % 3], 9 + n * 7 % 5) for n in range(9)])
    assert has(data, "So far 4 cases have no ruling.", "rows with no ruling, over 3 rows")
    assert not has(data, "So far 4 cases have a ruling.", "rows with no ruling")


@pytest.mark.parametrize(("units", "adds"), [(("cardiac", "renal"), True), (("box", "each"), False)])
def test_a_unit_may_be_a_ward(units, adds):
    data = csv("unit,swabs", [(units[n % 2], 50 + n * 7 % 11) for n in range(6)])
    assert has(data, "We used 300 swabs in total.", "the sum of swabs, over 6 rows") == adds


def test_bands_name_rows():
    data = csv("desk,wait,cases", [(desk, band, 20) for desk in ("Tax", "Visa") for band in ("0-7d", "8-30d", "31d+")])
    assert has(data, "One band had 45 cases in total.", "the sum of cases for 31d+")
    assert not has(data, "The total wait was 45 days.", "sum of wait")


def test_an_identifier_that_starts_with_a_number_is_a_label():
    rows = [{"speed": speed, "fee": 30 + n} for n, speed in enumerate(["2_3_days", "next_day"] * 3)]
    assert has(rows, "Fees for next day were 100.", "the sum of fee for next_day")


@pytest.mark.parametrize(("first", "is_header"), [({"shop": "Quay", "vat_pct": 20}, True), ({"till": "T9x"}, False)])
def test_a_header_line_is_no_record(first, is_header):
    lines = [first, *({"till": f"T{n}x", "takings": 100 + n * 7 % 11} for n in range(5))]
    data = "\n".join(map(json.dumps, lines))
    assert has(data, "Takings were 500 in total.", "the sum of takings, over 5 rows") == is_header


def test_a_header_line_may_say_that_rows_are_missing():
    lines = [{"has_more": True}, *({"till": f"T{n}x", "takings": 100 + n * 7 % 11} for n in range(5))]
    assert not has("\n".join(map(json.dumps, lines)), "Takings were 500 in total.", "the sum of takings")


@pytest.mark.parametrize(("names", "adds"), [(("north", "south"), True), (("budget", "actual"), False)])
def test_records_by_period_under_sibling_keys(names, adds):
    data = {"farms": {name: {str(y): {"lambs": y - 1900, "ewes": 80} for y in (2023, 2024)} for name in names}}
    assert (248 in asked(data, "In 2024 there were 250 lambs in total.").values()) == adds


def test_parts_of_a_list_whose_first_record_has_a_gap():
    days = [
        [{"pen": "A", "eggs": None if day == 2 else 9, "feed": 4}, {"pen": "B", "eggs": 7, "feed": 5}]
        for day in range(3)
    ]
    data = [{"day": f"2025-05-0{day + 1}", "pens": pens} for day, pens in enumerate(days)]
    assert asked(data, "Feed was 30 in total.")["the sum of feed, over 6 rows"] == 27


@pytest.mark.parametrize(
    ("text", "adds"),
    [
        ("Only one page loaded.\n\nThese took 500 in takings.", True),
        ("These 5 tills had takings of 500.", True),
        ("Only one page loaded.\n\nThe chain had takings of 500.", False),
        ("These 40 tills had takings of 500.", False),
    ],
)
def test_the_page_in_hand(text, adds):
    data = {"has_more": True, "tills": [{"till": f"T{n}x", "takings": 100 + n * 7 % 11} for n in range(5)]}
    assert has(data, text, "the sum of takings") == adds


def test_a_legend_describes_its_column():
    rows = [{"pump": f"P{n}x", "lh": 5 + n * 7 % 11, "starts": 9 + n * 3 % 4} for n in range(4)]
    assert "sum of lh" in best({"legend": {"lh": "lost hours"}, "pumps": rows}, "Lost hours came to 40.")[0]
    assert not has({"legend": {"other": "lost hours"}, "pumps": rows}, "Lost hours came to 40.", "lost hours")


def test_columns_of_one_series_keep_their_own_headers():
    data = csv("field,Bales_2024,Bales_2025", [("Long", 30, 41), ("Mill", 52, 52), ("Top", 17, 26)])
    assert asked(data, "In 2025 we made 120 bales in total.")["the sum of Bales_2025, over 3 rows"] == 119


def test_a_serial_number_only_names_its_row():
    rows = [{"ticket": n + 1, "fare": 50 + n * 7 % 11} for n in range(9)]
    facts = Sources(Source.from_data(rows)._indexes).table.all
    assert facts.in_label[facts.value < 10].all()
    assert not facts.in_label[facts.value >= 50].any()
