"""A cache changes how long loading takes, and nothing else."""

import json
import os
import pickle

import pytest
from engine.checking import expect
from engine.filing import pdf

from boundary_gate import Gate
from boundary_gate.sources import readers

TEXT = "Revenue was «$4,820 million|verified» in 2024, up «12.9%|refuted». Backlog was «$7.3 billion|verified»."


@pytest.fixture
def note(tmp_path):
    path = tmp_path / "note.txt"
    path.write_text("Revenue was $480 million in 2024.")
    return path


def test_a_cached_file_gives_the_same_findings_without_being_read(tmp_path, monkeypatch):
    path = tmp_path / "norvale.pdf"
    path.write_bytes(pdf())
    fresh = Gate(path, cache_dir=tmp_path / "cache")
    monkeypatch.delattr(readers, "read_bytes")
    again = Gate(path, cache_dir=tmp_path / "cache")
    assert expect(again, TEXT).findings == expect(fresh, TEXT).findings
    assert again.sources[0].facts() == fresh.sources[0].facts()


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


def test_an_entry_is_json_and_no_pickle(note, tmp_path):
    Gate(note, cache_dir=tmp_path / "cache")
    (entry,) = (tmp_path / "cache").iterdir()
    assert "$480 million" in str(json.loads(entry.read_bytes().partition(b"\n")[2]))
