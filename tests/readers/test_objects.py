import dataclasses
import datetime
import enum
import sqlite3
from collections import namedtuple
from contextlib import closing
from decimal import Decimal
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pydantic
import pytest
from reading import prose, values

from boundary_gate.model.errors import SourceError
from boundary_gate.model.limits import Limits
from boundary_gate.sources.readers import read_objects

ROWS = [{"site": "Leeds", "cost": 120.5}, {"site": "York", "cost": 80.25}]
EXPECTED = [(("Leeds",), ("cost",), "120.5"), (("York",), ("cost",), "80.25")]


class Model(pydantic.BaseModel):
    site: str
    cost: Decimal


@dataclasses.dataclass
class Plain:
    site: str
    cost: float


class Site(enum.Enum):
    LEEDS = "Leeds"
    YORK = "York"


def read_one(data):
    (document,) = read_objects(data, "data", Limits())
    return document


def retrieved(text, **metadata):
    return SimpleNamespace(page_content=text, metadata=metadata)


@pytest.mark.parametrize(
    "data",
    [
        ROWS,
        iter(ROWS),
        [Model(**row) for row in ROWS],
        [Plain(**row) for row in ROWS],
        [namedtuple("Row", ["site", "cost"])(**row) for row in ROWS],
        [("site", "cost"), ("Leeds", 120.5), ("York", 80.25)],
        [{"site": Site(row["site"]), "cost": np.float32(row["cost"])} for row in ROWS],
        {"site": np.array(["Leeds", "York"]), "cost": np.array([120.5, 80.25])},
        pd.DataFrame(ROWS),
        pd.DataFrame(ROWS, index=[4, 9]),
        pd.DataFrame(ROWS).set_index("site"),
        pd.DataFrame({"cost": [120.5, 80.25]}, index=["Leeds", "York"]),
        [pd.DataFrame(ROWS[:1]), pd.DataFrame(ROWS[1:])],
        "site,cost\nLeeds,120.5\nYork,80.25",
    ],
)
def test_rows_in_any_container(data):
    assert values(read_one(data)) == EXPECTED


@pytest.mark.parametrize("fetch", [lambda cursor: cursor, lambda cursor: cursor.fetchall()])
def test_a_query_result(fetch):
    with closing(sqlite3.connect(":memory:")) as database:
        database.row_factory = sqlite3.Row
        cursor = database.execute("select 'Leeds' as site, 120.5 as cost union all select 'York', 80.25")
        assert values(read_one(fetch(cursor))) == EXPECTED


def test_a_frame_with_dates_gaps_and_levels():
    frame = pd.DataFrame(
        [[1, np.nan], [2, 0.1]],
        index=pd.MultiIndex.from_tuples([("Leeds", pd.Timestamp("2024-05-01")), ("York", pd.Timestamp("2024-06-01"))]),
        columns=pd.MultiIndex.from_tuples([("vans", "new"), ("vans", "share")]),
    )
    assert values(read_one(frame)) == [
        (("Leeds", "2024-05-01"), ("vans new",), "1"),
        (("York", "2024-06-01"), ("vans new",), "2"),
        (("York", "2024-06-01"), ("vans share",), "0.1"),
    ]


def test_missing_values_dates_and_durations():
    row = {"day": datetime.date(2024, 5, 1), "a": pd.NA, "b": pd.NaT, "wait": datetime.timedelta(minutes=2)}
    document = read_one([row])
    assert values(document) == [(("2024-05-01",), ("wait",), "120 seconds")]
    assert document.warnings == ()


def test_a_series_is_named_values():
    assert values(read_one(pd.Series({"Leeds": 5}, name="vans"))) == [(("vans", "Leeds"), (), "5")]


def test_retrieved_texts_are_kept_apart_by_origin():
    first, second = read_objects(
        {
            "context": [
                retrieved("Sales were $5 million.", source="fen.pdf", page=0, producer="Writer 2019", year=2024),
                (retrieved("Sales were $9 million.", source="https://u:pw@site.test/wold?key=s", page=4), 0.87),
                {"page_content": "Costs were $2 million.", "metadata": {"source": "fen.pdf", "page": 6}},
            ]
        },
        "data",
        Limits(),
    )
    assert (first.name, second.name) == ("data (fen.pdf)", "data (https://site.test/wold)")
    assert [(passage.page, passage.headings) for passage in first.passages] == [(1, ("year: 2024",)), (7, ())]
    assert (prose(second), second.passages[0].page, second.tables) == (["Sales were $9 million."], 4, ())


def test_a_list_of_strings_is_passages():
    assert prose(read_one(["Sales were $5 million.", "Costs: 7"])) == ["Sales were $5 million.", "Costs: 7"]


def test_an_unknown_type_is_reported():
    assert read_one({"vans": 3, "photo": b"..."}).warnings == (
        "data holds a value of type bytes, which cannot be read.",
    )
    with pytest.raises(SourceError, match="type object"):
        read_one(object())


@pytest.mark.parametrize("data", [None, [], {}, "", pd.DataFrame(), [retrieved(" ")]])
def test_no_data_is_a_document_with_nothing_in_it(data):
    assert read_one(data)[1:3] == ((), ())
