"""Columns that follow from others, totals by group, rows that are left out, and lists that come in pieces."""

import pytest
from engine.checking import asked

from boundary_gate import Gate, Source
from boundary_gate.engine.candidates.aggregates import Aggregate
from boundary_gate.engine.sources import Sources
from boundary_gate.language.claims import read_figures


def csv(header, rows):
    return "\n".join([header, *(",".join(map(str, row)) for row in rows)])


def records(header, rows):
    return [dict(zip(header.split(","), row, strict=True)) for row in rows]


def values(sources, text):
    """Of the queries that the last figure asks for, over several sources."""
    figures = read_figures(text)[0]
    found = Sources([index for source in sources for index in source._indexes]).for_figures(figures)
    listed = found.fit(figures[-1:])[0].nonzero()[0]
    return {float(found.table.all.value[at]) for at in listed if isinstance(found.table.origins[at], Aggregate)}


SOLD = [("oak", "paid", 3, 20.5), ("oak", "void", 10, 21.5), ("elm", "paid", 4, 7.25), ("ash", "due", 9, 12.0)]
LINES = csv("wood,status,qty,unit_price", SOLD)
LOANS = records(
    "book,lent_on,returned_on",
    [("Emma", "2025-01-02", "2025-01-12"), ("Kim", "2025-01-20", "2025-02-19"), ("Ulysses", "2025-02-01", "2025-02-03"),
     ("Beloved", "2025-02-25", "2025-03-03")],
)  # fmt: skip
SHIFTS = records(
    "name,clock_in,clock_out", [("Ada", "08:00", "16:30"), ("Ben", "22:00", "05:00"), ("Cy", "09:00", "13:00")]
)
PLANS = csv("site,bud_usd,act_usd", [("Mill", 500, 640), ("Quay", 700, 610), ("Yard", 400, 430), ("Dock", 900, 880)])
DAYS = csv(
    "date,stall,loaves", [(f"2025-05-0{d}", s, 10 * d + n) for d in (1, 2, 4) for n, s in enumerate(("Hill", "Pier"))]
)
HOURS = [
    {"who": who, "hrs": hrs, "billable": billable}
    for who, hrs, billable in (("Ada", 7.5, True), ("Ben", 4, False), ("Cy", 6, True), ("Di", 1.5, False))
]
BILLS = csv(
    "bill,due_date,paid_date,total_usd",
    [("Gas", "2025-01-10", "2025-01-15", 100), ("Rent", "2025-01-31", "", 400),
     ("Water", "2025-02-10", "2025-02-02", 90), ("Power", "2025-02-20", "2025-03-01", 210),
     ("Rates", "2025-03-05", "", 350)],
)  # fmt: skip
LEDGER = csv("payee,amount", [("Baker", -20.5), ("Client", 200), ("Garage", -60), ("Tenant", 120), ("Florist", -15)])
STARS = csv("name,rating", zip(("Ada", "Ben", "Cy", "Di", "Eve", "Flo"), (5, 2, 5, 4, 1, 1), strict=True))
HITS = csv("time,door,hits", [(f"2025-05-06T{h:02}:00", d, 2 * h) for h in range(8, 12) for d in ("East", "West")])
VANS = csv("vehicle,trip,litres", [(v, t, n) for v, n in (("Van A", 11), ("Van B", 23), ("Lorry", 70)) for t in "xy"])


@pytest.mark.parametrize(
    ("data", "text", "formula", "value"),
    [
        (LINES, "The orders are worth $400.", "the sum of qty × unit_price, over 4 rows", 413.5),
        (LINES, "Oak brought in $250.", "the sum of qty × unit_price for oak, over 2 rows", 276.5),
        (LINES, "Excluding void orders, revenue was $200.",
         "the sum of qty × unit_price for all but void, over 3 rows", 198.5),
        (LINES, "Apart from elm, we sold 20 units.", "the sum of qty for all but elm, over 3 rows", 22),
        (LINES, "Unpaid orders hold 20 units.", "the sum of qty for all but paid, over 2 rows", 19),
        (LOANS, "A loan lasted 11 days on average.", "the mean of days from lent_on to returned_on, over 4 rows", 12),
        (LOANS, "In February, 3 books were returned.",
         "the count of rows for returned_on in February 2025, over 2 rows", 2),
        (SHIFTS, "They worked 20 hours in total.", "the sum of hours from clock_in to clock_out, over 3 rows", 19.5),
        (PLANS, "The largest overrun was $150.", "the maximum of act_usd - bud_usd, over 4 rows", 140),
        (DAYS, "We sold 50 loaves per day on average.", "the mean of the sums of loaves by day, over 6 rows", 47.67),
        (DAYS, "The best day had 80 loaves.", "the maximum of the sums of loaves by day, over 6 rows", 81),
        (DAYS, "Pier never fell below 12 loaves.", "the minimum of loaves for Pier, over 3 rows", 11),
        (HOURS, "In all, 13 hours were billable.", "the sum of hrs for billable, over 2 rows", 13.5),
        (HOURS, "In all, 6 hours were non-billable.", "the sum of hrs for not billable, over 2 rows", 5.5),
        (BILLS, "Unpaid bills come to $700.", "the sum of total_usd for not paid, over 2 rows", 750),
        (BILLS, "In all, 3 were late.",
         "the count of rows for days from due_date to paid_date over 0, over 2 rows", 2),
        (LEDGER, "Withdrawals came to $90.", "the sum of amount for amount under 0, over 3 rows", -95.5),
        (LEDGER, "Money in was $300.", "the sum of amount for amount over 0, over 2 rows", 320),
        (STARS, "Guests who gave a rating of 5 numbered 3.", "the count of rows for rating of 5, over 2 rows", 2),
        (HITS, "Before 10:00 there were 70 hits.", "the sum of hits for before 10:00, over 4 rows", 68),
        (HITS, "The busiest hour had 40 hits.", "the maximum of the sums of hits by hour, over 8 rows", 44),
        (VANS, "The vans used 70 litres.", "the sum of litres for Van A or Van B, over 4 rows", 68),
        (VANS, "Van A used 20 litres.", "the sum of litres for Van A, over 2 rows", 22),
    ],
)  # fmt: skip
def test_the_best_query(data, text, formula, value):
    assert next(iter(asked(data, text).items())) == (formula, value)


@pytest.mark.parametrize(
    ("data", "text", "part"),
    [
        (LINES, "The orders are worth $60.", "the sum of unit_price"),
        (csv("house,rooms,price", [("Elm", 3, 300), ("Oak", 4, 450), ("Ash", 2, 210)]), "They sold for $900.", "×"),
        (csv("wood,qty,price,total", [(w, q, p, q * p) for w, _, q, p in SOLD]), "They are worth $400.", "×"),
        (LOANS, "In all, 5 books took a while.", "the sum of days"),
        (DAYS, "The best stall, Pier, sold 70 loaves.", "by stall"),
        (STARS, "Guests who rated it 4 or above numbered 3.", "rating of 4"),
        (PLANS, "The largest site spent $900.", " - "),
        (DAYS, "Pier sold 25 loaves per day on average.", "by day for Pier"),
        (csv("shop,growth_pct", [("Hill", "4%"), ("Pier", "6%"), ("Quay", "9%")]),
         "Hill and Pier together grew 10%.", "sum"),
        (csv("shop,n,avg_bill", [("Hill", 30, 240), ("Pier", 10, 120)]), "The average bill was $180.", "median"),
    ],
)  # fmt: skip
def test_what_is_never_asked(data, text, part):
    assert not any(part in formula for formula in asked(data, text))


@pytest.mark.parametrize(
    ("header", "times", "totals"),
    [
        ("clock_in,clock_out", [("22:00", "06:00"), ("23:00", "06:30"), ("21:00", "06:00")], [24.5]),
        ("clock_out,clock_in", [("16:00", "08:00"), ("16:30", "09:00"), ("19:00", "10:00")], [24.5]),
        ("clock_in,clock_out", [("10:00", "18:00"), ("11:00", "18:30"), ("9:00", "18:00")], [24.5]),
        ("clock_in,clock_out", [("10:00", "18:00"), ("11:00", "18:30"), ("9am", "19:00")], []),
    ],
)
def test_a_total_of_shifts_has_every_row_the_right_way_round(header, times, totals):
    data = records(f"name,{header}", [(name, *pair) for name, pair in zip(("Ada", "Ben", "Cy"), times, strict=True)])
    found = asked(data, "They worked 25 hours in total.")
    assert [value for formula, value in found.items() if formula.startswith("the sum of hours")][:1] == totals


def test_two_marks_pick_the_rows_of_both():
    found = asked(STARS, "Guests who rated it 4 or 5 numbered 2.")
    assert found["the count of rows for rating of 4 or 5, over 3 rows"] == 3


def test_the_rest_after_the_top_few():
    data = csv("town,visits", [("Ayr", 50), ("Bath", 900), ("Cork", 70), ("Deal", 600), ("Ely", 30)])
    assert asked(data, "The top 2 had 1,500 visits and the rest had 160.")[
        "the sum of visits for all but the top 2 by visits, over 3 rows"
    ] == pytest.approx(150)


@pytest.mark.parametrize(("labels", "is_added"), [(("Revenue", "Net income"), False), (("Sales", "R&D"), True)])
def test_revenue_is_not_added_to_profit(labels, is_added):
    data = csv("name,amount", [(labels[0], 800), (labels[1], 90), ("Legal", 15)])
    assert (890 in asked(data, f"{labels[0]} and {labels[1]} together came to 900.").values()) == is_added


def test_a_rollup_row_with_no_date_is_a_total():
    data = csv("month,loaves", [("2025-01", 100), ("2025-02", 250), ("", 350), ("2025-03", 0)])
    assert 700 not in asked(data, "We baked 400 loaves in total.").values()


@pytest.mark.parametrize(("header", "is_added"), [("concept,member,value", False), ("kind,segment,value", True)])
def test_the_row_with_no_segment_is_the_whole(header, is_added):
    data = csv(header, [("Stock", "North", 300), ("Stock", "", 520), ("Stock", "South", 150)])
    assert (970 in asked(data, "Total stock was 900.").values()) == is_added


def test_filed_facts_are_dated_by_their_own_period_and_read_once():
    def fact(start, end, value, year):
        return {"start": start, "end": end, "val": value, "fy": year, "form": "10-K", "filed": f"{year + 1}-02-01"}

    year, quarter = ("2023-01-01", "2023-12-31", 400), ("2023-10-01", "2023-12-31", 130)
    data = {"tag": "InterestPaid", "facts": [fact(*year, 2023), fact(*year, 2024), fact(*quarter, 2024)]}
    (table,) = Source.from_data(data)._indexes[0].document.tables
    assert table.columns == (("interest paid",),)
    assert [row.labels for row in table.rows] == [year[:2], quarter[:2]]
    assert 530 not in asked(data, "Total interest paid in 2023 was 500.").values()


ROWS = [{"name": name, "seats": 2**at} for at, name in enumerate(("Ash", "Bay", "Cob", "Dun", "Elm", "Fir"), 3)]


@pytest.mark.parametrize(
    ("replies", "is_whole"),
    [
        ([{"data": ROWS[:3], "has_more": True}, {"data": ROWS[3:], "has_more": False}], True),
        ([{"data": ROWS[:3], "has_more": True}, {"data": ROWS[3:], "has_more": True}], False),
        ([{"data": ROWS[:3], "total_count": 6}, {"data": ROWS[3:], "total_count": 6}], True),
        ([{"data": ROWS[:3], "total_count": 9}, {"data": ROWS[3:], "total_count": 9}], False),
        ([{"data": ROWS[:3], "page": 1, "total_pages": 2}, {"data": ROWS[3:], "page": 2, "total_pages": 2}], True),
        ([{"data": ROWS[:3], "page": 1, "total_pages": 3}, {"data": ROWS[3:], "page": 3, "total_pages": 3}], False),
        ([ROWS[:4], ROWS[2:]], True),
        ([ROWS[:3], ROWS[3:]], False),
        ([{"store_id": 14, "data": ROWS[:3]}, {"store_id": 15, "data": ROWS[3:]}], False),
        ([ROWS[:4], [{"name": "Dun", "seats": 5}, *ROWS[4:]]], False),
        ([{"customers": ROWS[:3]}, {"suppliers": ROWS[3:]}], False),
        ([{"customers": ROWS[:3], "has_more": True}, {"suppliers": ROWS[3:], "has_more": False}], False),
        ([{"data": ROWS[:3], "next_cursor": "ab3x"}, {"data": ROWS[3:], "next_cursor": None}], True),
        ([{"data": ROWS[:3], "status": "open", "has_more": True}, {"data": ROWS[3:], "status": "closed"}], False),
        ([{"data": ROWS[:3], "year": 2023}, {"data": ROWS[3:], "year": 2024}], False),
    ],
)
def test_a_list_in_several_sources(replies, is_whole):
    sources = [Source.from_data(reply, name=f"call {at}") for at, reply in enumerate(replies)]
    assert (504 in values(sources, "There are 500 seats in total.")) == is_whole


def test_a_cell_that_was_cited_counts_towards_a_column_with_a_gap():
    source = Source.from_text(csv("shop,loaves", [("Hill", 640), ("Pier", "n/a"), ("Quay", 415), ("Yard", 530)]))
    facts, sources = source.facts(), Sources(source._indexes)
    assert sources.lack_rows(facts)
    assert not sources.lack_rows(facts[:2])


def test_a_joined_total_cites_the_cells_of_every_source():
    sources = [Source.from_data(rows, name=name) for name, rows in (("one", ROWS[:3]), ("two", ROWS[2:]))]
    (explained,) = Gate(sources).explain("There are 504 seats in total.")
    assert any("2 results together" in each.description for each in explained.candidates)
    assert {fact.source for fact in explained.finding.evidence} in ({"one", "two"}, set())
