"""A long table gives the facts and the queries that a short one does, without all its cells being parsed."""

import pytest
from engine.checking import asked

from boundary_gate import Gate, LimitError, Limits, Source
from boundary_gate.engine.sources import Sources
from boundary_gate.language.claims import read_figures
from boundary_gate.sources.readers import csv
from boundary_gate.sources.readers.packed import PackedRows

COUNT = 900
ORDERS = [
    {
        "order_id": f"INV-{7000 + 3 * n}",
        "date": f"2025-{1 + n // 75:02}-{1 + n % 28:02}",
        "region": ("North", "South", "West")[n % 3],
        "units": 1 + n * 7 % 11,
        "revenue": 1000 + n * 37 % 501,
    }
    for n in range(COUNT)
]
WEST = sum(order["revenue"] for order in ORDERS if order["region"] == "West")
TOTAL = sum(order["revenue"] for order in ORDERS)


def as_csv(change=lambda order: order, separator=","):
    rows = [change(dict(order)) for order in ORDERS]
    return "\n".join(separator.join(map(str, row)) for row in (rows[0], *(row.values() for row in rows))) + "\n"


def day_first(order):
    return order | {"date": "/".join(reversed(order["date"].split("-")))}


FILES = {
    "plain": as_csv(),
    "titled": "Orders of the year\n" + as_csv(),
    "signs and commas": as_csv(lambda order: order | {"revenue": f'"${order["revenue"]:,}.00"'}),
    "decimal commas": as_csv(lambda order: order | {"revenue": f"{order['revenue']:,}".replace(",", ".") + ",00"}, ";"),
    "day first": as_csv(day_first),
    "times": as_csv(lambda order: order | {"date": f"{order['date']} 10:{order['units']:02}:00"}),
    "with an index": as_csv(lambda order: {"": (int(order["order_id"][4:]) - 7000) // 3} | order),
}


def rows_of(source):
    return source._indexes[0].document.tables[0].rows


def best_cell(source, text):
    figures = read_figures(text)[0]
    sources = Sources(source._indexes).for_figures(figures)
    best = sources.table.origins[sources.fit(figures[-1:])[0].argmax()]
    return best.fact(), sources


@pytest.mark.parametrize("name", FILES)
def test_a_long_file_has_the_rows_that_reading_it_whole_gives(name, monkeypatch):
    packed = rows_of(Source.from_bytes(FILES[name].encode(), name="orders.csv"))
    monkeypatch.setattr(csv, "_MANY_LINES", 10 * COUNT)
    whole = rows_of(Source.from_bytes(FILES[name].encode(), name="orders.csv"))
    assert (type(packed), type(whole)) == (PackedRows, tuple)
    assert tuple(packed) == whole


@pytest.mark.parametrize(
    "data", [*(text for name, text in FILES.items() if name != "titled"), ORDERS], ids=lambda _: ""
)
def test_a_query_covers_every_row(data):
    in_quarter = [order["revenue"] for order in ORDERS[:225] if order["region"] == "West"]
    found = asked(data, "In Q1 2025, revenue in the West was $1.")
    assert found["the sum of revenue for West and Q1 2025, over 75 rows"] == sum(in_quarter)
    assert found["the sum of revenue for West, over 300 rows"] == WEST


@pytest.mark.parametrize(
    ("header", "write", "name"),
    [("order_id", "INV-{}", "INV-9400"), ("order_id", "{}", "9400"), ("ref", "K{}", "k9400")],
)
def test_a_row_is_found_by_its_id(header, write, name):
    def change(order):
        return {header: write.format(order.pop("order_id")[4:])} | order

    fact, sources = best_cell(Source.from_text(as_csv(change)), f"Order {name} had revenue of $1.")
    assert (fact.value, fact.cell) == (ORDERS[800]["revenue"], "line 802")
    assert len(sources.table) < 100
    assert sources.find(fact) is not None


def test_facts_and_the_cache_have_every_cell(tmp_path):
    path = tmp_path / "orders.csv"
    path.write_text(FILES["plain"], encoding="utf-8")
    Gate(path, cache_dir=tmp_path / "cache")
    fresh, again = Source.from_file(path), Gate(path, cache_dir=tmp_path / "cache").sources[0]
    assert isinstance(rows_of(again), PackedRows)
    assert tuple(rows_of(again)) == tuple(rows_of(fresh))
    assert sum(fact.value for fact in again.facts() if fact.label.endswith("revenue")) == TOTAL


@pytest.mark.parametrize(
    ("line", "total"),
    [
        ("INV-1,2025-06-01,North,2,(500)", TOTAL - 500),
        ("INV-1,2025-06-01,North,2,1.5k", TOTAL + 1500),
        (f"Total,,,,{TOTAL}", TOTAL),
        ("INV-1,2025-06-01,North,2,n/a", None),
        ("INV-1,2025-06-01,North,2", None),
        ("INV-1,2025-06-01,North,2,1,340", None),
    ],
)
def test_an_odd_line_far_down_is_not_overlooked(line, total):
    lines = FILES["plain"].splitlines()
    source = Source.from_bytes("\n".join([*lines[:701], line, *lines[701:]]).encode(), name="orders.csv")
    found = asked(source, "Total revenue was $1.")
    assert isinstance(rows_of(source), PackedRows)
    assert next((value for query, value in found.items() if query.startswith("the sum of revenue, ")), None) == total


def test_a_declared_missing_value_is_a_gap():
    text = "# -999 means missing\n" + as_csv(lambda order: order | {"units": -999 if order["units"] > 1 else 4})
    source = Source.from_bytes(text.encode(), name="orders.csv")
    assert isinstance(rows_of(source), PackedRows)
    assert next(iter(asked(source, "Average units were 1.5.").values())) == 4


def test_rows_in_different_currencies_are_kept_apart():
    found = asked(
        as_csv(lambda order: order | {"currency": "EUR" if order["region"] == "West" else "GBP"}),
        "Total revenue was €1.",
    )
    assert WEST in found.values()
    assert TOTAL not in found.values()


def test_its_cells_count_towards_the_limit():
    with pytest.raises(LimitError, match="max_cells"):
        Source.from_text(FILES["plain"], limits=Limits(max_cells=4000))


def test_equal_data_has_one_digest():
    first, second, other = (Source.from_data(FILES[name]).sha256 for name in ("plain", "plain", "times"))
    assert first == second != other


def test_a_later_handoff_finds_the_query_behind_an_earlier_finding():
    source, text = Source.from_text(FILES["plain"]), f"Total revenue in the West was ${WEST:,}."
    (finding,) = Gate(source).check(text).findings
    sources = Sources(source._indexes).for_figures(read_figures(f"Order INV-7003 had 8 units. {text}")[0])
    assert sources.table.all.value[sources.behind(finding)] == WEST
    assert all(sources.find(fact) is not None for fact in finding.evidence)
