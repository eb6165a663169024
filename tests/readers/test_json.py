import json
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st
from reading import cells, prose, read, seeded, values

from boundary_gate.model.errors import SourceError


def read_value(value):
    return read(json.dumps(value), "a.json")


def headings_of(document, path):
    (table,) = [table for table in document.tables if any(c and c.where == path for r in table.rows for c in r.cells)]
    return table.headings


def test_a_list_of_records_is_one_table():
    (table,) = read_value(
        {
            "sites": [
                {"site": "Leeds", "year": 2023, "siteId": 7, "parcels": {"sent": 120, "lost": 3}, "open": True},
                {"site": "York", "year": 2024, "siteId": 9, "parcels": {"sent": 80, "lost": None}, "open": True},
            ]
        }
    ).tables
    assert table.records
    assert table.headings == ("sites",)
    assert table.stub == ("site", "year", "siteId")
    assert table.columns == (("parcels", "sent"), ("parcels", "lost"))
    assert [row.labels for row in table.rows] == [("Leeds", "2023", "7"), ("York", "2024", "9")]
    assert [cell and cell.where for cell in table.rows[1].cells] == ["$.sites[1].parcels.sent", None]


def test_nested_keys_are_sections_and_the_last_is_the_label():
    document = read_value({"fleet": {"vans": {"fuel cost": 91}}})
    assert values(document) == [(("fleet", "vans", "fuel cost"), (), "91")]
    assert list(cells(document)) == ['$.fleet.vans["fuel cost"]']


def test_numbers_are_exact():
    found = cells(read('{"a": 0.1, "b": 12345678901234567890.10, "c": 1.5e3}', "a.json"))
    assert [cell.text for cell in found.values()] == ["0.1", "12345678901234567890.10", "1500"]
    assert found["$.b"].number == Decimal("12345678901234567890.10")


def test_short_strings_stand_over_their_neighbours():
    document = read_value(
        {
            "request_id": "r_81",
            "generated_at": "2025-01-05",
            "owner": {"name": "Fen Couriers", "currency": "GBP"},
            "next_audit": {"date": "2026-02-01"},
            "period": "2024",
            "home": {"sales": 5},
            "abroad": {"currency": "EUR", "sales": 6},
        }
    )
    assert headings_of(document, "$.home.sales") == ("name: Fen Couriers", "currency: GBP", "period: 2024")
    assert headings_of(document, "$.abroad.sales") == ("name: Fen Couriers", "period: 2024", "currency: EUR")


def test_neighbours_that_disagree_settle_nothing():
    document = read_value({"buyer": {"currency": "EUR"}, "seller": {"currency": "USD"}, "total": 5})
    assert headings_of(document, "$.total") == ()


def test_a_label_named_after_a_key_is_for_that_key_alone():
    document = read_value({"weight": 12, "weight_unit": "kg", "parcels": 4})
    assert headings_of(document, "$.weight") == ("unit: kg",)
    assert headings_of(document, "$.parcels") == ()


def test_a_value_with_a_unit_takes_the_outer_key():
    document = read_value({"weight": {"value": 12, "unit": "kg"}})
    assert values(document) == [(("weight",), (), "12")]
    assert document.tables[0].headings == ("unit: kg",)


def test_strings_that_hold_a_figure_are_cells():
    document = read_value({"sales": "$1.2M", "churn": "3.4%", "units": "1,200", "zip": "02134", "name": "3M"})
    assert [value.text for value in values(document)] == ["$1.2M", "3.4%", "1,200"]


def test_numbers_that_name_something_are_labels_and_lookalikes_are_not():
    (table,) = read_value(
        [{"fiscal_quarter": 3, "created": 1719792000, "cost_per_year": 2020, "orders_last_month": 7}]
    ).tables
    assert table.rows[0].labels == ("3", "2024-07-01")
    assert table.columns == (("cost_per_year",), ("orders_last_month",))


def test_a_flag_names_rows_that_have_no_other_label():
    document = read_value([{"insured": True, "claims": 4}, {"insured": False, "claims": 9}])
    assert [value.row for value in values(document)] == [("insured",), ("not insured",)]


def test_running_text_is_a_passage_under_its_record():
    document = read_value([{"site": "Leeds", "parcels": 5, "note": "Lost 3 parcels in the flood."}])
    (passage,) = document.passages
    assert passage == ("Lost 3 parcels in the flood.", ("site: Leeds", "note"), None, "$[0].note")
    assert document.tables[0].stub == ("site",)


def test_a_list_within_a_record_stands_under_its_labels():
    document = read_value([{"site": "Leeds", "months": [{"month": "May", "parcels": 5}]}])
    assert headings_of(document, "$[0].months[0].parcels") == ("site: Leeds", "months")


@pytest.mark.parametrize(
    "value",
    [
        [{"name": "Fen", "trips": [{"vans": 5}]}, {"name": "Wold", "trips": [{"vans": 6}]}],
        {"first": {"name": "Fen", "vans": 5}, "second": {"name": "Wold", "vans": 6}},
    ],
)
def test_the_name_that_tells_neighbours_apart_is_on_their_rows(value):
    assert [(found.row[0], found.text) for found in values(read_value(value))] == [("Fen", "5"), ("Wold", "6")]


def test_units_and_periods_are_the_nearest_headings():
    (table,) = read_value({"currency": "EUR", "as_of": "2024-05-01", "status": "ok", "a": {"b": [{"rent": 5}]}}).tables
    assert table.headings == ("status: ok", "currency: EUR", "as_of: 2024-05-01", "a b")


@pytest.mark.parametrize(
    "value",
    [
        [{"site": "Leeds", "parcels": 120}, {"site": "York", "parcels": 80}],
        [["site", "parcels"], ["Leeds", 120], ["York", 80]],
        {"columns": ["site", "parcels"], "rows": [["Leeds", 120], ["York", 80]]},
        {"fields": [{"name": "site"}, {"name": "parcels"}], "data": [["Leeds", 120], ["York", 80]]},
        {"site": ["Leeds", "York"], "parcels": [120, 80]},
        {"content": [{"type": "text", "text": '[{"site": "Leeds", "parcels": 120}, {"site": "York", "parcels": 80}]'}]},
        {"text": "| site | parcels |\n|---|---|\n| Leeds | 120 |\n| York | 80 |"},
    ],
)
def test_each_usual_shape_of_a_table(value):
    assert values(read_value(value)) == [(("Leeds",), ("parcels",), "120"), (("York",), ("parcels",), "80")]


@pytest.mark.parametrize(
    "text",
    [
        '{"site": "Leeds", "n": 1}\n\n{"site": "York", "n": 2}\n',
        '```json\n[{"site": "Leeds", "n": 1}, {"site": "York", "n": 2}]\n```',
        '[{"site": "Leeds", "n": 1,}, // checked\n {"site": "York", "n": 2, "m": NaN}, /* end */]',
    ],
)
def test_json_as_people_write_it(text):
    assert values(read(text, "a.jsonl")) == [(("Leeds",), ("n",), "1"), (("York",), ("n",), "2")]


def test_a_cut_line_of_json_lines_is_a_warning():
    document = read('{"n": 1}\n{"n": 2}\n{"n": 3', "a.jsonl")
    assert [value.text for value in values(document)] == ["1", "2"]
    assert "line 3" in document.warnings[0]


@pytest.mark.parametrize("text", ['{"a": 1,\n "b": }', '[\n{"a": 1},\n{"a": 2}\n', "Sales rose 5%."])
def test_damaged_json_is_refused_with_its_place(text):
    with pytest.raises(SourceError, match=r"a\.json is not valid JSON: .* at line \d, column \d"):
        read(text, "a.json")


def test_a_repeated_key_keeps_both_values():
    assert values(read('{"sales": 1, "sales": 2}', "a.json")) == [(("sales",), (), "1"), (("sales",), (), "2")]


@pytest.mark.parametrize("text", ["{}", "[]", "null", '{"rows": []}'])
def test_json_with_nothing_in_it_has_no_values(text):
    assert values(read(text, "a.json")) == []


def test_absurd_exponents_and_lone_surrogates_do_no_harm():
    document = read(
        '{"a": 1e999999999, "b": 1e9999999999999999999999, "note": "\\ud800 lost 3 vans", "c": 4}', "a.json"
    )
    assert [value.text for value in values(document)] == ["4"]
    assert prose(document) == ["? lost 3 vans"]


def numbers_by_path(value, path="$"):
    if isinstance(value, dict):
        return {k: v for key, item in value.items() for k, v in numbers_by_path(item, f"{path}.{key}").items()}
    if isinstance(value, list):
        return {k: v for i, item in enumerate(value) for k, v in numbers_by_path(item, f"{path}[{i}]").items()}
    return {path: value} if type(value) is int else {}


TREES = st.recursive(
    st.integers(3000, 10**9) | st.sampled_from(["Leeds", "York", None, True]),
    lambda inner: (
        st.dictionaries(st.sampled_from(["sales", "cost", "east", "vans", "value"]), inner)
        | st.lists(inner.filter(lambda item: not isinstance(item, list)), max_size=4)
    ),
    max_leaves=25,
)


@seeded
@given(TREES)
def test_every_number_is_read_with_its_own_path(tree):
    tree = {"count": 1, "data": tree}
    assert {path: cell.number for path, cell in cells(read_value(tree)).items()} == numbers_by_path(tree)
