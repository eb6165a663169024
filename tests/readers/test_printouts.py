"""Queries, and results as shells, data frames and tools print them."""

import json

import pandas as pd
import pytest
from reading import facts, read, values

from boundary_gate import SettingError, Source
from boundary_gate.model.limits import Limits
from boundary_gate.sources.readers import read_objects, read_string

CATCH = [("Tern, crates", "31"), ("Skua, crates", "28")]
PSQL = " boat | crates\n------+--------\n Tern |     31\n Skua |     28\n"
ROWS = [{"boat": "Tern", "crates": 31}, {"boat": "Skua", "crates": 28}]


def table_of(content, query=None):
    reader = read_string if isinstance(content, str) else read_objects
    return reader(content, "tool", Limits(), query)[0].tables[0]


@pytest.mark.parametrize(
    "text",
    [
        f"port=> SELECT boat, crates\nport-> FROM landings LIMIT 50;\n{PSQL}(2 rows)\n\nTime: 3.5 ms",
        "+------+--------+\n| boat | crates |\n+------+--------+\n| Tern | 31 |\n| Skua | 28 |\n2 rows in set (0 sec)",
        "┌──┬──┐\n│ boat │ crates │\n│ varchar │ int32 │\n├──┼──┤\n│ Tern │ 31 │\n│ Skua │ 28 │\n└──┴──┘",
        "Action Input: SELECT boat, crates FROM landings\nObservation: [('Tern', 31), ('Skua', 28)]",
        "```sql\nselect boat, sum(n) as crates from landings group by 1\n```\n[('Tern', 31), ('Skua', 28)]",
        "columns: ['boat', 'crates']\nrows: [('Tern', 31), ('Skua', 28)]",
        f"The landings:\n\n{json.dumps(ROWS, indent=1)}",
        str(pd.DataFrame(ROWS)),
        pd.DataFrame(ROWS).to_string(index=False),
        pd.DataFrame(ROWS).to_csv(),
        str(pd.DataFrame(ROWS).set_index("boat")),
        str(pd.DataFrame(ROWS).set_index("boat").crates),
        json.dumps({"content": [{"type": "text", "text": json.dumps(row)} for row in ROWS], "isError": False}),
        json.dumps([{"type": "text", "text": "boat,crates\nTern,31\nSkua,28"}]),
        json.dumps({"result": str(ROWS)}),
    ],
)
def test_a_printed_result_is_a_whole_table_of_records(text):
    assert facts(text) == CATCH
    assert (table_of(text).records, table_of(text).partial) == (True, False)


def test_a_frame_with_two_levels_of_index():
    frame = pd.DataFrame({"port": ["Oban", "Oban", "Skye Bay", "Skye Bay"], "kind": ["cod", "ling"] * 2, "n": range(4)})
    found = values(read(str(frame.set_index(["port", "kind"])), "a.txt"))
    assert [value.row for value in found] == list(zip(frame.port, frame.kind, strict=True))


def test_a_result_of_one_column_takes_its_name_and_filters_from_its_query():
    text = "SELECT sum(crates) FROM landings WHERE boat = 'Tern' AND year = 2023;\n sum\n-----\n  31\n(1 row)"
    [fact] = Source.from_text(text).facts()
    assert (fact.label, fact.value, fact.period.year) == ("Tern, total crates", 31, 2023)


def test_each_result_has_its_own_query():
    text = "\n\n".join(f"SELECT n AS crates FROM log WHERE boat = '{r['boat']}'\n[({r['crates']},)]" for r in ROWS)
    assert facts(text) == CATCH


@pytest.mark.parametrize(
    ("where", "headings"),
    [
        ("port = 'Oban' AND kind <> 'cod'", ("port: Oban",)),
        ("port = 'Oban' OR port = 'Skye'", ()),
        ("NOT port = 'Oban'", ()),
        ("day >= '2023-07-01' AND day < '2023-10-01'", ("Q3 2023",)),
        ("day BETWEEN DATE '2023-02-01' AND DATE '2023-02-28'", ("2023-02",)),
        ("day >= '2022-11-15' AND day < '2023-02-10'", ()),
    ],
)
def test_only_what_holds_for_every_row_heads_the_result(where, headings):
    assert table_of(ROWS, f"SELECT * FROM landings WHERE {where}").headings == ("landings", *headings)


def test_a_request_that_is_not_sql_is_a_caption():
    assert table_of(ROWS, "GET /landings?port=Oban").before == "GET /landings?port=Oban"
    with pytest.raises(SettingError, match="query must be a str"):
        Source.from_data(ROWS, query=5)


def test_a_sentence_that_starts_like_a_query_is_text():
    assert [text for _, text in facts("Select 5 crates from stock")] == ["5"]


@pytest.mark.parametrize(
    ("content", "query"),
    [
        (ROWS, "SELECT * FROM landings LIMIT 2"),
        (PSQL, "SELECT TOP 2 * FROM landings"),
        (ROWS, "SELECT * FROM landings LIMIT 9 OFFSET 9"),
        ({"sql": "SELECT * FROM landings LIMIT 2", "rows": ROWS}, None),
        ({"rows": ROWS, "hasMore": True}, None),
        ({"rows": ROWS, "meta": {"next_cursor": "c2"}}, None),
        ({"rows": ROWS, "total_count": 70}, None),
        (f"{PSQL}(70 rows)", None),
        (f"{PSQL}... 68 more rows", None),
        (f"Showing 2 of 70 results\n{PSQL}", None),
        (str(pd.DataFrame(ROWS * 40)), None),
        (str(ROWS * 2)[:-12], None),
        ("boat,crates\nTern,31\nSkua,28\nAuk,1,200\nGull,4", "csv"),
        ('{"boat": "Tern", "crates": 31}\n{"boat": "Skua", "crates": 28}\n{"boat": "A', "jsonl"),
    ],
)
def test_rows_known_to_be_incomplete_are_partial(content, query):
    table = read(content, f"a.{query}").tables[0] if query in ("csv", "jsonl") else table_of(content, query)
    assert table.partial


@pytest.mark.parametrize(
    "beside", [{"has_more": False, "next": None, "page": 1}, {"total": 59}, {"total_count": 2}, {"limit": 50}]
)
def test_a_last_and_only_page_is_whole(beside):
    assert not table_of({"rows": ROWS, **beside}).partial


def test_a_table_written_as_triplets():
    found = facts("Tern, Crates = 31. Tern, Crew = 4. Skua, Crates = 28.5. Skua, Crew = 3.")
    assert found == [("Tern, Crates", "31"), ("Tern, Crew", "4"), ("Skua, Crates", "28.5"), ("Skua, Crew", "3")]
    assert not read("Here, x = 3. So we stop.", "a.txt").tables


def test_blocks_of_fields_are_records():
    blocks = [f"Boat: {boat}\nCrates: {crates}\nCrew: 4" for boat, crates in [("Tern", 31), ("Skua", 28), ("Auk", 9)]]
    assert facts("\n\n".join(blocks))[2] == ("Skua, Crates", "28")
    assert not read(blocks[0], "a.txt").tables


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("# -99 = no data\nboat,crates\nTern,31\nSkua,-99", ["31"]),
        (json.dumps({"nodata": -99, "rows": [ROWS[0], {"boat": "Skua", "crates": -99}]}), ["31"]),
        ("boat,crates\nTern,31\nSkua,-99", ["31", "-99"]),
    ],
)
def test_a_declared_missing_value_is_no_figure(text, kept):
    assert [figure for label, figure in facts(text, "a.json" if "{" in text else "a.csv") if "crates" in label] == kept
