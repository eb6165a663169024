"""The cases to train and measure on, their folds, and their sources."""

import hashlib
import pickle
import re
import subprocess
import sys
import tempfile
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cache, lru_cache
from pathlib import Path
from typing import NamedTuple, TypeVar

import boundary_gate
from boundary_gate import Source, SourceError
from boundary_gate.engine.candidates.facts import fact_table
from boundary_gate.evaluation.cases import Case, read_cases
from boundary_gate.sources.facts import FactIndex

T = TypeVar("T")
FOLDS = 5
PROJECT = Path(__file__).parent.parent / "benchmarks"
BARRED = frozenset(("filings", "natural", "findver", "calls"))
"""Suites whose licences do not allow a shipped model to be trained on them."""
MEASURED_ONLY = BARRED | {"held_out"}
_BARRED_SOURCE = re.compile(r"ectsum_|^(?:absent_)?(?:findver|calls)_")
_ALWAYS = ("absent", "minimal")  # small suites that a sample keeps whole
_COPIES = 4
_READING_CODE = ("language", "model", "sources")
_TABLE_CODE = ("arrays", "wording", "profile", "table", "candidates/facts", "candidates/cells", "candidates/aggregates")


class Group(NamedTuple):
    """The cases that have the same sources."""

    paths: tuple[Path, ...]
    cases: list[Case]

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


def _runs(corpus: Path, seed: int) -> Iterator[Case]:
    """The project's runs, as the corpus's own script expands them into a correct copy and some with an error."""
    with tempfile.TemporaryDirectory() as scratch:
        (sources := Path(scratch, "sources")).mkdir()
        for file in (*(corpus / "sources").iterdir(), *(PROJECT / "runs" / "sources").iterdir()):
            (sources / file.name).symlink_to(file.resolve())
        for batch in sorted((PROJECT / "runs").glob("batch-*")):
            script: list[str | Path] = [sys.executable, "-B", corpus / "runs.py", batch, "--out", scratch]
            subprocess.run([*script, f"--copies={_COPIES}", f"--seed={seed}"], check=True, stdout=subprocess.DEVNULL)
            yield from _read(Path(scratch), f"{batch.name} ")
            for file in Path(scratch, "cases").iterdir():
                file.unlink()


def load_groups(corpus: Path, seed: int) -> list[Group]:
    found: dict[tuple[Path, ...], list[Case]] = defaultdict(list)
    own = PROJECT / "runs" / "sources"
    for folder in (corpus, PROJECT / "fields"):
        for case in _read(folder):
            found[tuple(folder / "sources" / name for name in case.sources)].append(case)
    for case in _runs(corpus, seed):
        found[tuple(own / n if (own / n).exists() else corpus / "sources" / n for n in case.sources)].append(case)
    return [Group(paths, cases) for paths, cases in sorted(found.items(), key=lambda item: [p.name for p in item[0]])]


def _digest(files: Iterable[Path]) -> str:
    return hashlib.sha256(b"".join(file.read_bytes() for file in sorted(files))).hexdigest()[:16]


@cache
def _versions() -> tuple[str, str]:
    """Digests of the code that reads a source, and of that which also makes its table."""
    root = Path(boundary_gate.__file__).parent
    reading = [file for part in _READING_CODE for file in (root / part).rglob("*") if file.suffix in (".py", ".toml")]
    reading = [file for file in reading if file.name != "operators.toml"]
    tabling = [*(root / "engine" / f"{name}.py" for name in _TABLE_CODE), *root.glob("engine/candidates/rows/*.py")]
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

    return [Group(group.paths, list(filter(drawn, group.cases))) for group in groups]
