"""A cache changes how long loading takes, and nothing else."""

import io
import json
import os
import pickle
from dataclasses import fields

import numpy as np
import pytest
from engine.checking import expect
from engine.filing import pdf

from boundary_gate import Gate
from boundary_gate.engine.candidates.aggregates import Aggregate
from boundary_gate.engine.sources import Sources
from boundary_gate.sources import readers, shared
from boundary_gate.sources.facts.prose import Prose
from boundary_gate.sources.facts.table import TableFacts

HANDOFFS = (
    "Revenue was $4,820 million in 2024, up 12.9%. Backlog was $7.3 billion. Ely and Diss have 75 staff in all.",
    "Dividends paid totalled $327 million over 2022 to 2024. The dose is 125 mg, and the kilns used 4,498,500 kWh.",
    "So the operating margin was 17.5%, and the $327 million of dividends is 6.8% of revenue.",
)
FILES = {
    "norvale.pdf": pdf,
    "sites.md": lambda: b"| site | staff |\n|---|---|\n| Ely | 30 |\n| Diss | 45 |\n\nThe dose is 125 mg/5 mL.",
    "kilns.csv": lambda: b"kiln,kwh\n" + b"".join(b"K-%d,%d\n" % (at, at) for at in range(3000)),
    "empty.txt": lambda: b"Nothing to count here.",
}


@pytest.fixture(autouse=True)
def unshared(monkeypatch):
    """Each gate loads as it would in a new process."""
    monkeypatch.setattr(shared, "_HELD", type("Forgetful", (dict,), {"setdefault": lambda _, key, made: made})())


def reports(gate):
    earlier = []
    for text in HANDOFFS:
        earlier.append(gate.check(text, previous=earlier))
    return [report.model_dump() for report in earlier]


def described(origin):
    if isinstance(origin, Aggregate):
        return origin.formula, origin.ids.tolist(), [cell.fact() for cell in origin.cells]
    return origin.fact(), origin.amount


@pytest.fixture
def note(tmp_path):
    path = tmp_path / "note.txt"
    path.write_text("Revenue was $480 million in 2024.")
    return path


@pytest.mark.parametrize("names", [*([name] for name in FILES), ["sites.md", "empty.txt", "norvale.pdf"]], ids=str)
def test_a_cached_file_gives_the_same_candidates_and_reports_without_being_read(names, tmp_path, monkeypatch):
    paths = [tmp_path / name for name in names]
    for path in paths:
        path.write_bytes(FILES[path.name]())
    fresh = Gate(paths)
    Gate(paths, cache_dir=tmp_path / "cache")
    monkeypatch.delattr(readers, "read_bytes")
    assert reports(Gate(paths, cache_dir=tmp_path / "cache")) == reports(fresh)

    gates = fresh, Gate(paths, cache_dir=tmp_path / "cache")
    made, kept = (Sources([index for source in gate.sources for index in source._indexes]) for gate in gates)
    for field in ("data", "starts", "words", "weights", "vocabulary"):
        np.testing.assert_array_equal(getattr(kept.table, field), getattr(made.table, field), strict=True)
    assert (kept.table.kinds, kept.table.periods) == (made.table.kinds, made.table.periods)
    assert kept.abbreviations == made.abbreviations
    np.testing.assert_equal(kept.by_item, made.by_item)
    # Backwards, since an origin must not depend on what was parsed before it.
    assert [*map(described, kept.table.origins[::-1])] == [*map(described, made.table.origins[::-1])]
    for total in (origin for origin in made.table.origins if isinstance(origin, Aggregate)):
        cited = total.cells[0].fact(), total.formula
        assert kept._by_formula(*cited) == made._by_formula(*cited) is not None


def test_a_check_on_a_cached_filing_parses_only_the_rows_that_it_weighs(tmp_path, monkeypatch):
    path = tmp_path / "norvale.pdf"
    path.write_bytes(pdf())
    rows = Gate(path, cache_dir=tmp_path / "cache").sources[0]._indexes[0].tables.row_count
    parsed = []
    for owner, name in ((TableFacts, "series"), (Prose, "_series")):
        parse = getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda self, part, parse=parse: parsed.append(part) or parse(self, part))
    gate = Gate(path, cache_dir=tmp_path / "cache")
    assert not parsed
    reports(gate)
    assert 0 < len(parsed) < rows / 10


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[: len(data) // 2],
        lambda data: data.replace(b"480", b"990"),
        lambda data: pickle.dumps({"revenue": 990}),
    ],
)
def test_a_damaged_entry_is_rebuilt(note, tmp_path, damage):
    Gate(note, cache_dir=tmp_path / "cache")
    (entry,) = (tmp_path / "cache").iterdir()
    sound = entry.read_bytes()
    entry.write_bytes(damage(sound))
    expect(Gate(note, cache_dir=tmp_path / "cache"), "Revenue was «$480 million|verified» in 2024.")
    assert entry.read_bytes() == sound


def test_a_changed_file_is_read_again_though_its_size_and_time_are_the_same(note, tmp_path):
    Gate(note, cache_dir=tmp_path / "cache")
    before = note.stat()
    note.write_text("Revenue was $990 million in 2024.")
    os.utime(note, ns=(before.st_atime_ns, before.st_mtime_ns))
    expect(Gate(note, cache_dir=tmp_path / "cache"), "Revenue was «$480 million|refuted|$990 million» in 2024.")


def test_a_copy_keeps_its_own_name(note, tmp_path):
    copy = note.with_name("copy.txt")
    copy.write_bytes(note.read_bytes())
    for path in (note, copy):
        assert Gate(path, cache_dir=tmp_path / "cache").sources[0].facts()[0].source == path.name


def test_an_entry_is_plain_arrays_and_no_pickle(note, tmp_path):
    Gate(note, cache_dir=tmp_path / "cache")
    (entry,) = (tmp_path / "cache").iterdir()
    arrays = dict(np.load(io.BytesIO(entry.read_bytes().partition(b"\n")[2]), allow_pickle=False))
    assert "$480 million" in str(json.loads(arrays["json"].tobytes()))


def test_the_rows_of_a_cached_filing_come_back_whole_without_being_parsed(tmp_path, monkeypatch):
    def held(record):
        unlike = ("read", "quote", "line", "series", "_entries", "_amount")
        return {field.name: getattr(record, field.name) for field in fields(record) if field.name not in unlike}

    def rows():
        tables = Gate(path, cache_dir=tmp_path / "cache").sources[0]._indexes[0].tables
        found = (series for number in range(tables.row_count) for series in tables.row(number))
        return [(held(series), series.quote(), [*map(held, series.entries)]) for series in found]

    path = tmp_path / "norvale.pdf"
    path.write_bytes(pdf())
    parsed = rows()
    monkeypatch.delattr(TableFacts, "series")
    assert rows() == parsed != []
