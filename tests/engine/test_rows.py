"""Which queries a figure's wording asks of a table's rows, and what they come to."""

import pytest
from engine.checking import asked

from boundary_gate import Gate, Source

DEPOTS = (("Ashby", 840, 3160), ("Brigg", 513, 2275), ("Corby", 1296, 4890), ("Diss", 100, 900))
RUNS = "month,depot,parcels,fuel_usd\n" + "\n".join(
    f"2025-{month:02},{depot},{parcels + 37 * month},{fuel + 11 * month * month}"
    for month in range(1, 7)
    for depot, parcels, fuel in DEPOTS
)
VISITS = "day,pet_id,species,wait_min,fee_usd\n" + "\n".join(
    f"2025-03-{day:02},P{day % 5},{'cat' if day % 3 else 'dog'},{7 * day},{10 * day}" for day in range(1, 15)
)


@pytest.mark.parametrize(
    ("data", "text", "formula", "value"),
    [
        (RUNS, "Brigg handled 1 parcels in total.", "sum of parcels for Brigg, over 6 rows", 3855),
        (RUNS, "In Q1 2025 the depots handled 1 parcels.", "sum of parcels for Q1 2025, over 12 rows", 9135),
        (RUNS, "Ashby's average was 1 parcels.", "mean of parcels for Ashby, over 6 rows", 969.5),
        (RUNS, "Brigg and Diss together spent $1 on fuel.", "sum of fuel_usd for Brigg or Diss, over 12 rows", 21052),
        (RUNS, "Excluding Corby, fuel cost $1.", "sum of fuel_usd for all but Corby, over 18 rows", 41013),
        (
            RUNS,
            "From February to April, Diss handled 1 parcels.",
            "sum of parcels for Diss and February 2025 to April 2025, over 3 rows",
            633,
        ),
        (
            RUNS,
            "The top 2 depots handled 1 parcels.",
            "sum of parcels for the top 2 by parcels for each depot, over 12 rows",
            14370,
        ),
        (VISITS, "Dogs made 1 visits.", "count of rows for dog, over 4 rows", 4),
        (VISITS, "We saw 1 different pets.", "count of different pet_id, over 14 rows", 5),
        (VISITS, "The median fee was $1.", "median of fee_usd, over 14 rows", 75),
        (VISITS, "The highest fee for a dog was $1.", "maximum of fee_usd for dog, over 4 rows", 120),
        (VISITS, "The lowest fee for a dog was $1.", "minimum of fee_usd for dog, over 4 rows", 30),
        (VISITS, "Fees for March 3–5 were $1.", "sum of fee_usd for March 3, 2025 to March 5, 2025, over 3 rows", 120),
        (
            VISITS,
            "Visits that waited more than 1 hour paid $1.",
            "sum of fee_usd for wait_min over 60, over 6 rows",
            690,
        ),
        (
            "month,print_loans,digital_loans\n2025-01,400,70\n2025-02,350,90",
            "Loans totalled 1.",
            "sum of print_loans + digital_loans, over 2 rows",
            910,
        ),
        (
            "depot,pallets\nYork,14\nYork West,33\nYork,21\nYork West,18",
            "York shipped 30 pallets.",
            "sum of pallets for York, over 2 rows",
            35,
        ),
        (
            "day,trees\n2024-01-03,85\n2024-12-29,62\n2025-01-06,110",
            "In 2024 we planted 1 trees.",
            "sum of trees for 2024, over 2 rows",
            147,
        ),
        (
            "ccy,amount\nEUR,10\nGBP,7\nEUR,25\nGBP,1",
            "Claims came to €1.",
            "sum of amount for EUR, over 2 rows",
            35,
        ),
        (
            {"overdue": [{"id": f"T-{n}", "owner": owner} for n, owner in enumerate(["Mira", "Joel", "Mira"])]},
            "Mira owns 1 tickets.",
            "count of rows for Mira, over 2 rows",
            2,
        ),
        (
            "ns=web pod=a1 restarts=3\nns=web pod=b2 restarts=4\nns=db pod=c3 restarts=9",
            "The web pods had 1 restarts.",
            "sum of restarts for web, over 2 rows",
            7,
        ),
    ],
)
def test_the_query_that_the_wording_picks_is_among_its_best(data, text, formula, value):
    assert (f"the {formula}", value) in list(asked(data, text).items())[:2]


def test_averages_are_weighted_by_their_counts_and_never_added():
    found = asked("region,orders,avg_value\nCoast,750,240\nInland,250,120", "The average value was $1.")
    assert {value for formula, value in found.items() if "of avg_value" in formula} == {210}


@pytest.mark.parametrize("header", ["ticket_no", "rank", "price_per_kg", "return_pct"])
def test_ids_and_rates_have_no_total(header):
    found = asked(f"shop,{header},units\nA,15,7\nB,62,8\nC,39,9", f"The total {header} was 1.")
    assert "the count of rows, over 3 rows" in found
    assert 116 not in found.values()


def test_the_fields_of_an_object_have_no_total():
    assert not asked({"page_size": 20, "latency_ms": 31, "retries": 2}, "In total there were 1.")


@pytest.mark.parametrize("label", ["Subtotal", "Subtotal travel", "Travel sub-total", "All", "", "NULL"])
def test_subtotals_are_not_added_to_their_parts(label):
    rows = f"kind,item,cost\nTravel,Rail,300\nTravel,Taxi,50\nTravel,{label},350\nStay,Hotel,700\nStay,Meals,25"
    assert asked(rows, "The total cost was $1.")["the sum of cost, over 4 rows"] == 1075


@pytest.mark.parametrize(
    ("data", "options"),
    [
        ("shop,units\nA,5\nB,7\nC,9", {"query": "SELECT * FROM sales LIMIT 3"}),
        ("shop,units\nA,5\nB,7\nC,9\nD,n/a", {}),
        ({"has_more": True, "rows": [{"shop": "A", "units": 5}, {"shop": "B", "units": 16}]}, {}),
        ("shop,currency,units\nA,USD,5\nB,credits,7\nC,USD,9", {}),
    ],
)
def test_incomplete_rows_settle_no_total(data, options):
    assert 21 in asked("shop,units\nA,5\nB,7\nC,9", "In total we sold 1 units.").values()
    assert 21 not in asked(data, "In total we sold 1 units.", **options).values()


@pytest.mark.parametrize(
    ("header", "labels", "adds_up"),
    [("business_unit", ("Retail", "Trade"), True), ("cost_unit", ("USD", "credits"), False)],
)
def test_a_unit_may_be_a_part_of_a_company(header, labels, adds_up):
    rows = [{"app": app, header: labels[at % 2], "cost": 7 + at} for at, app in enumerate(("chat", "search", "mail"))]
    assert (24 in asked(rows, "The total cost was 1.").values()) == adds_up


def test_a_mean_passes_over_a_missing_cell():
    assert asked("shop,units\nA,5\nB,7\nC,n/a", "Average units were 1.")["the mean of units, over 2 rows"] == 6


def test_a_result_that_was_cut_short_still_has_its_top_rows():
    rows, query = "shop,units\nA,9\nB,7\nC,5", "SELECT * FROM sales ORDER BY units DESC LIMIT 3"
    assert 16 in asked(rows, "The top 2 shops sold 1 units.", query=query).values()
    assert not asked(rows, "The top 4 shops sold 1 units.", query=query)


@pytest.mark.parametrize(("has_more", "total"), [(False, [30]), (True, [])])
def test_pages_add_up_only_with_the_last(has_more, total):
    pages = [
        {"page": page, "has_more": page == 1 or has_more, "rows": [{"shop": f"S{page}{n}", "units": n} for n in (7, 8)]}
        for page in (1, 2)
    ]
    found = asked(pages, "In total we sold 1 units.")
    assert [value for formula, value in found.items() if formula.startswith("the sum of units, ")] == total


def test_a_quarter_that_lacks_a_month_has_no_total():
    rows = "month,units\n2025-01,1\n2025-02,2\n2025-03,4\n2025-04,8\n2025-05,16"
    assert 7 in asked(rows, "Q1 2025 had 1 units.").values()
    assert 24 not in asked(rows, "Q2 2025 had 1 units.").values()


SHOPS = [("West", "a1", 5), ("West", "b1", 7), ("East", "c1", 9), ("East", "d1", 2)]
NESTED = {region: [{"name": shop, "units": n} for of, shop, n in SHOPS if of == region] for region in ("West", "East")}
SHAPES = {
    "psql, expanded": "".join(f"-[ RECORD 1 ]--\nregion | {r}\nshop   | {s}\nunits  | {n}\n" for r, s, n in SHOPS),
    "mysql, expanded": "".join(f"*** 1. row ***\nregion: {r}\n  shop: {s}\n units: {n}\n" for r, s, n in SHOPS),
    "two index levels": "\n".join(
        ["             units", "region shop", "East   c1        9", "West   a1        5", "       b1        7"]
    ),
    "to_dict": str(
        {name: {at: row[n] for at, row in enumerate(SHOPS)} for n, name in enumerate(("region", "shop", "units"))}
    ),
    "a cursor": f'>>> cursor.execute("select region, shop, units from sales")\n>>> cursor.fetchall()\n{SHOPS}',
    "MCP": {"content": [{"type": "text", "text": f"SELECT region, shop, units FROM sales\n{SHOPS}"}]},
    "parents' names": {"regions": [{"name": region, "shops": shops} for region, shops in NESTED.items()]},
}


@pytest.mark.parametrize("shape", SHAPES)
def test_each_shape_of_a_result_has_the_same_rows(shape):
    assert asked(SHAPES[shape], "The West sold 1 units.")["the sum of units for West, over 2 rows"] == 12


def test_results_of_one_shape_are_told_apart():
    found = asked(NESTED, "The West sold 10 units.")
    assert next(iter(found.items())) == ("the sum of units in West, over 2 rows", 12)
    assert found["the sum of units in East, over 2 rows"] == 11


def test_a_finding_gives_its_query_and_how_many_rows_it_covers():
    (finding,) = Gate(Source.from_text(RUNS)).check("Brigg handled 3,855 parcels in total.").findings
    assert finding.formula == 'the sum of "parcels" for "Brigg", over 6 rows'
