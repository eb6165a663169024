"""Sources that come back with a later call are not parsed again, and those that do not are let go."""

import gc
import pickle
import weakref

import pytest

from boundary_gate import Gate, Source
from boundary_gate.engine import sources as joins
from boundary_gate.gate import recent
from boundary_gate.sources.facts import FactIndex

TEXT = "Depot 3 shipped 1,403 crates."


def chunk(number):
    return f"Depot {number} shipped {1400 + number:,} crates."


def written(path, text):
    path.parent.mkdir(exist_ok=True)
    path.write_text(text)
    return path


KINDS = {
    "text": lambda at, _: Source.from_text(chunk(at)),
    "bytes": lambda at, _: Source.from_bytes(chunk(at).encode()),
    "data": lambda at, _: Source.from_data({"depot": f"Depot {at}", "crates": 1400 + at}),
    "path": lambda at, folder: str(written(folder / f"{at}.txt", chunk(at))),
    "folder": lambda at, folder: written(folder / str(at) / "note.txt", chunk(at)).parent,
}


@pytest.fixture
def parsed(monkeypatch):
    """A weak reference to each index that is made. Facts are parsed once for each."""
    gc.collect()
    made, make = [], FactIndex.__init__
    monkeypatch.setattr(FactIndex, "__init__", lambda self, *args: made.append(weakref.ref(self)) or make(self, *args))
    return made


@pytest.mark.parametrize("kind", KINDS)
def test_only_new_sources_are_parsed(kind, parsed, tmp_path):
    gate = Gate()

    def check(numbers):
        gc.collect()
        return gate.check(TEXT, sources=[KINDS[kind](at, tmp_path) for at in numbers]).findings

    assert check(range(10)) == check(range(10))
    assert len(parsed) == 10
    check(range(10, 0, -1))
    check(range(10))
    assert len(parsed) == 11


@pytest.mark.parametrize("other", [{"name": "b"}, {"scale": "millions"}, {"period": 2020}, {"query": "SELECT 1"}])
def test_the_same_text_read_another_way_is_another_source(other):
    first = Source.from_text(TEXT)
    assert Source.from_text(TEXT)._indexes == first._indexes != Source.from_text(TEXT, **other)._indexes


def test_a_source_given_twice_counts_once():
    once, twice = (Gate().check(TEXT, sources=[Source.from_text(TEXT) for _ in range(count)]) for count in (1, 2))
    assert once.findings == twice.findings


def test_overlapping_calls_hold_a_bounded_number_of_sources(parsed, monkeypatch):
    monkeypatch.setattr(recent, "_MOST_CHARACTERS", 3 * recent._LEAST_CHARACTERS)
    monkeypatch.setattr(joins, "_JOINS_KEPT", 2)
    monkeypatch.setattr(joins, "_joins", joins.deque())
    gate = Gate()
    for at in range(20):
        gate.check(TEXT, sources=[Source.from_text(chunk(number)) for number in (at + 1, at)])
    gc.collect()
    assert (len(parsed), sum(index() is not None for index in parsed)) == (21, 5)
    del gate
    gc.collect()
    assert not any(index() for index in parsed)


def test_a_pickled_gate_leaves_them_behind():
    gate = Gate()
    gate.check(TEXT, sources=Source.from_text(TEXT))
    assert b"crates" not in pickle.dumps(gate)
