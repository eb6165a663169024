"""Printed Python data, and results that hold nothing."""

from collections import OrderedDict, namedtuple
from datetime import UTC, date, datetime
from decimal import Decimal

import numpy as np
import pandas as pd
import pytest

from boundary_gate import Source

Catch = namedtuple("Catch", "boat crates")


def stated(source):
    return [(fact.label, fact.value, str(fact.period)) for fact in source.facts()]


@pytest.mark.parametrize(
    "data",
    [
        [{"boat": "Tern", "takings": Decimal("910.50")}, {"boat": "Skua", "takings": Decimal("-44.00")}],
        [{"day": date(2024, 3, 9), "crates": 31, "late": None}, {"day": date(2024, 3, 10), "crates": 28, "late": 2}],
        [{"at": datetime(2024, 3, 9, 6, 30, tzinfo=UTC), "crates": np.int64(31), "ice": float("nan")}],
        [{"day": pd.Timestamp("2024-03-09"), "crates": np.float64(31.5)}],
        [("Tern", 31), ("Skua", 28)],
        [Catch("Tern", 31), Catch("Skua", 28)],
        OrderedDict(crates=31, crew=4),
        {"boat": "O'Hare <II>", "crates": 31},
    ],
)
def test_printed_data_reads_as_the_data_does(data):
    assert stated(Source.from_text(str(data))) == stated(Source.from_data(data)) != []


def test_printed_code_is_not_run(tmp_path):
    Source.from_text(f"[open({str(tmp_path / 'made')!r}, 'w'), 5]")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(("text", "value"), [("(1,200)", 1200), ("[Draft] The fleet landed 31 crates (net)", 31)])
def test_brackets_alone_do_not_make_data(text, value):
    assert [abs(fact.value) for fact in Source.from_text(text).facts()] == [value]


@pytest.mark.parametrize("data", [[], {"results": []}, {"rows": [], "error": None}, {"ok": True}, [()]])
def test_a_result_with_no_rows_has_no_facts(data):
    assert Source.from_data(data).facts() == Source.from_text(str(data)).facts() == []


@pytest.mark.parametrize("text", ["", " \n", '{"ok": true}', "boat,crates\n", "```json\n[]\n```"])
def test_blank_text_has_no_facts(text):
    assert Source.from_text(text).facts() == []
