"""The cases to train and measure on, their folds, and their sources."""

import hashlib
import pickle
import re
import subprocess
import sys
import tempfile
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache, lru_cache
from itertools import groupby
from pathlib import Path
from typing import NamedTuple, TypeVar

import boundary_gate
from boundary_gate import Source, SourceError
from boundary_gate.engine.candidates.facts import fact_table
from boundary_gate.evaluation.cases import Case, read_cases
from boundary_gate.sources.facts import FactIndex
from train.merging import merged
from train.statements import read_statements

T = TypeVar("T")
FOLDS = 5
PROJECT = Path(__file__).parent.parent / "benchmarks"
BARRED = frozenset(("filings", "natural", "findver", "calls"))
"""Suites whose licences do not allow a shipped model to be trained on them."""
MEASURED_ONLY = BARRED | {"held_out"}
_BARRED_SOURCE = re.compile(r"ectsum_|^(?:absent_)?(?:findver|calls)_")
_ALWAYS = ("absent", "minimal")  # small suites that a sample keeps whole
_COPIES, _MERGED, _SCORED_COPIES = 20, 3, 2  # for each run
_READING_CODE = ("language", "model", "sources")
_TABLE_CODE = ("arrays", "polarity", "wording", "nearness", "profile", "table")
_CANDIDATE_CODE = ("facts", "cells", "aggregates", "rows/*")


class Group(NamedTuple):
    """The cases that have the same sources."""

    paths: tuple[Path, ...]
    cases: list[Case]
    """To measure on."""
    lessons: list[Case]
    """To train on."""

    @property
    def families(self) -> set[str]:
        return {family(path.name) for path in self.paths}

    @property
    def fold(self) -> int:
        return zlib.crc32(family(self.paths[0].name).encode()) % FOLDS


def family(source: str) -> str:
    """One name for the filings of a company, and for a source and its cut copy."""
    name = source.removeprefix("absent_")
    year = re.search(r"_20\d\d", name)
    return name[: year.start()] if year and name.endswith(".pdf") else name


def may_train_on(case: Case) -> bool:
    return case.suite not in MEASURED_ONLY and not any(map(_BARRED_SOURCE.search, case.sources))


def _read(folder: Path, prefix: str = "") -> list[Case]:
    cases, problems = read_cases(folder)
    if problems:
        raise SystemExit("\n".join(problems))
    return [case.model_copy(update={"suite": prefix + case.suite}) for case in cases]


def _runs(corpus: Path, seed: int) -> Iterator[list[Case]]:
    """Each run, as the corpus's own script expands it: the correct text, and then copies with one error."""
    with tempfile.TemporaryDirectory() as scratch:
        (sources := Path(scratch, "sources")).mkdir()
        for file in (*(corpus / "sources").iterdir(), *(PROJECT / "runs" / "sources").iterdir()):
            (sources / file.name).symlink_to(file.resolve())
        for batch in (corpus / "runs", *sorted((PROJECT / "runs").glob("batch-*"))):
            script: list[str | Path] = [sys.executable, "-B", corpus / "runs.py", batch, "--out", scratch]
            subprocess.run([*script, f"--copies={_COPIES}", f"--seed={seed}"], check=True, stdout=subprocess.DEVNULL)
            cases = _read(Path(scratch), "" if batch.parent == corpus else f"{batch.name} ")
            yield from (list(run) for _, run in groupby(cases, lambda case: case.id.partition("/")[0]))
            for file in Path(scratch, "cases").iterdir():
                file.unlink()


def load_groups(corpus: Path, seed: int) -> list[Group]:
    found: dict[tuple[Path, ...], Group] = {}

    def add(folders: Sequence[Path], scored: Sequence[Case], taught: Sequence[Case]) -> None:
        names = [*scored, *taught][0].sources
        paths = tuple(next(path for each in folders if (path := each / "sources" / name).exists()) for name in names)
        group = found.setdefault(paths, Group(paths, [], []))
        group.cases.extend(scored)
        group.lessons.extend(filter(may_train_on, taught))

    runs = list(_runs(corpus, seed))
    of_runs = {run[0].suite for run in runs}
    for folder in (corpus, PROJECT / "fields"):
        for case in _read(folder):
            add([folder], [case], [] if case.suite in of_runs else [case])
    for correct, *copies in runs:
        scored = [correct, *copies[:_SCORED_COPIES]] if correct.suite != kind_of(correct.suite) else []
        # An agent that could not read a long filing makes up most of its figures.
        invented = merged(correct, copies[::-1], 1, 1.0) if correct.sources[0].endswith(".pdf") else []
        add([PROJECT / "runs", corpus], scored, [correct, *merged(correct, copies, _MERGED - len(invented)), *invented])
    for case in read_statements(PROJECT / "statements"):
        add([PROJECT / "statements", corpus], [], [case])
    return sorted(found.values(), key=lambda group: [path.name for path in group.paths])


def _digest(files: Iterable[Path]) -> str:
    return hashlib.sha256(b"".join(file.read_bytes() for file in sorted(files))).hexdigest()[:16]


@cache
def _versions() -> tuple[str, str]:
    """Digests of the code that reads a source, and of that which also makes its table."""
    root = Path(boundary_gate.__file__).parent
    reading = [file for part in _READING_CODE for file in (root / part).rglob("*") if file.suffix in (".py", ".toml")]
    reading = [file for file in reading if file.name != "operators.toml"]
    tabling = [root / "engine" / f"{name}.py" for name in _TABLE_CODE]
    tabling += [file for name in _CANDIDATE_CODE for file in root.glob(f"engine/candidates/{name}.py")]
    return _digest(reading), _digest([*reading, *tabling])


def _cached(stored: Path, make: Callable[[], T]) -> T:
    with suppress(OSError):
        found: T = pickle.loads(stored.read_bytes())
        return found
    made = make()
    stored.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile(dir=stored.parent, delete=False) as aside:
        pickle.dump(made, aside)
    Path(aside.name).replace(stored)
    return made


def _read_source(path: Path) -> tuple[FactIndex, ...]:
    try:
        return Source.from_file(path)._indexes
    except SourceError:  # a refused source settles none of its figures
        return Source.from_data([])._indexes


@lru_cache(maxsize=6)
def _indexes(path: Path, cache_dir: Path) -> tuple[FactIndex, ...]:
    read, tabled = (cache_dir / version / f"{_digest([path])}-{path.name}.pickle" for version in _versions())
    indexes = _cached(read, lambda: _read_source(path))
    made = _cached(tabled, lambda: [(fact_table(each), each.calendar, each.abbreviations) for each in indexes])
    for index, (table, calendar, abbreviations) in zip(indexes, made, strict=True):
        index._prepared[fact_table], index.calendar, index.abbreviations = table, calendar, abbreviations
    return indexes


def indexes_of(paths: Sequence[Path], cache_dir: Path) -> list[FactIndex]:
    """The sources, read once for each version of the code. The cache holds pickles, so it must be one's own."""
    return [index for path in dict.fromkeys(paths) for index in _indexes(path, cache_dir)]


def kind_of(suite: str) -> str:
    """The project's runs are of the same kinds as the corpus's: "batch-1 tools" is of the kind "tools"."""
    return suite.split()[-1]


def sampled(groups: Sequence[Group], share: float, wanted: Callable[[Case], bool] = lambda case: True) -> list[Group]:
    """About this share of the cases, the same each time. Every group stays, though it may be left with none."""

    def drawn(case: Case) -> bool:
        return wanted(case) and (case.suite in _ALWAYS or zlib.crc32(case.id.encode()) % 1000 < 1000 * share)

    return [
        Group(group.paths, *(list(filter(drawn, each)) for each in (group.cases, group.lessons))) for group in groups
    ]
