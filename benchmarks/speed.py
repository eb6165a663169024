"""The gate's speed and memory, each as a ratio to something measured in the same run, beside its target.

    python benchmarks/speed.py SOURCES TEXTS    a folder of sources, and a folder of .txt or .md handoffs
    python benchmarks/speed.py FOLDER           one that holds sources/, and texts/ or cases/*.jsonl

A text whose file name starts with a source's stem is checked against that source, and any other against each source.
A line of cases/*.jsonl has "sources", a list of file names, and "stages", each with a "text"; lines with several
sources are left out. The targets are set for long PDFs, so where there are PDFs the other sources are left out too.

Each timing has a new process, which sees each text once. `check` needs the peer: pip install figured
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from importlib import import_module
from importlib.metadata import version
from importlib.util import find_spec
from itertools import cycle, islice
from multiprocessing import get_context
from pathlib import Path
from statistics import mean, median
from time import perf_counter
from typing import NamedTuple, TypeVar

import pypdfium2

from boundary_gate import Gate, GateError, Source

T = TypeVar("T")

WARM_UP = "Revenue rose 4% to $1.5 million in 2020."
"""Checked first, so that what is built on first use counts as reading and not as the time of a check."""
NUMBER = re.compile(r"\d+(?:,\d{3})*(?:\.\d+)?")
SCALES = (1, 1e3, 1e6)
TEN = 10
PAGES = 200
IMPORTS = 9


class Case(NamedTuple):
    source: Path
    texts: list[str]

    @property
    def is_pdf(self) -> bool:
        return self.source.suffix.lower() == ".pdf"


class Result(NamedTuple):
    value: float
    basis: str


class NotMeasured(Exception):
    """The input or the machine does not allow this measurement."""


def fresh(work: Callable[..., T], *arguments: object) -> T:
    """The result of a call in a new process, in which nothing is cached."""
    with ProcessPoolExecutor(1, mp_context=get_context("spawn")) as pool:
        return pool.submit(work, *arguments).result()


def seconds(work: Callable[..., object], *arguments: object) -> float:
    start = perf_counter()
    work(*arguments)
    return perf_counter() - start


def each_once(check: Callable[[str], object], texts: Sequence[str]) -> list[float]:
    check(WARM_UP)
    return [seconds(check, text) for text in texts]


def bare_text(pdf: Path) -> list[str]:
    with pypdfium2.PdfDocument(pdf) as document:
        return [page.get_textpage().get_text_range() for page in document]


def time_checks(cases: Sequence[Case], together: bool = False) -> list[float]:
    """Each case's texts in a gate with its own source, or `together` in one with every source."""
    if together:
        gate = Gate([case.source for case in cases])
        return each_once(gate.check, [text for case in cases for text in case.texts])
    return [time for case in cases for time in each_once(Gate(case.source).check, case.texts)]


def time_peer(case: Case, by_scale: bool) -> list[float]:
    """The peer gets each distinct number once at each scale, already parsed, and keeps its default settings."""
    from figured import trace

    parts = bare_text(case.source) if case.is_pdf else [fact.quote for fact in Source.from_file(case.source).facts()]
    numbers = {float(found.replace(",", "")) for part in parts for found in NUMBER.findall(part)}
    rows = [[number * scale for scale in SCALES] for number in sorted(numbers)]
    if by_scale:
        rows = [list(column) for column in zip(*rows, strict=True)]
    return each_once(partial(trace, rows=rows), case.texts)


def time_load(case: Case, cache: str | None = None) -> tuple[float, float]:
    """The time to make the gate, and the same with its first check. Like the baseline's, it leaves out imports."""
    import_module("boundary_gate.sources.readers.pdf")
    Gate(Source.from_text(WARM_UP)).check(WARM_UP)
    start = perf_counter()
    gate = Gate(case.source, cache_dir=cache)
    loaded = perf_counter() - start
    return loaded, loaded + seconds(gate.check, case.texts[0])


def time_import(statement: str) -> float:
    code = f"from time import perf_counter as now; start = now(); {statement}; print(now() - start)"
    return float(subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout)


def megabytes_added(case: Case) -> float:
    """How far reading and checking raise the process's peak, which counts PDFium's memory as well as Python's."""
    import resource

    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    time_checks([case])
    added = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before
    return added / 1e6 * (1 if sys.platform == "darwin" else 1024)


def page_count(case: Case) -> int:
    with pypdfium2.PdfDocument(case.source) as document:
        return len(document)


def pdfs(cases: Sequence[Case]) -> Sequence[Case]:
    if not all(case.is_pdf for case in cases):
        raise NotMeasured("it needs a PDF")
    return cases


def of_medians(ours: Sequence[float], base: Sequence[float]) -> Result:
    return Result(
        median(ours) / median(base),
        f"{median(ours) * 1e3:.2f} ms / {median(base) * 1e3:.2f} ms, medians of {len(ours)}",
    )


def of_files(pairs: Sequence[tuple[float, float]]) -> Result:
    ratios = [ours / base for ours, base in pairs]
    ours, base = map(sum, zip(*pairs, strict=True))
    return Result(
        median(ratios), f"median of {len(pairs)}, worst {max(ratios):.2f}, in all {ours:.3f} s / {base:.3f} s"
    )


def check(cases: Sequence[Case]) -> Result:
    """Against the peer's fastest shape, a row for each number. A row for each scale takes it longer."""
    if not find_spec("figured"):
        raise NotMeasured("it needs the peer: pip install figured")
    ours, peer, by_scale = [], [], []
    for case in cases:
        ours += fresh(time_checks, [case])
        peer += fresh(time_peer, case, False)
        by_scale += fresh(time_peer, case, True)
    value, basis = of_medians(ours, peer)
    other = f"{of_medians(ours, by_scale).value:.2f} against a row for each scale"
    return Result(value, f"{basis}, figured {version('figured')}; {other}")


def read(cases: Sequence[Case]) -> Result:
    return of_files([(fresh(time_load, case)[1], fresh(seconds, bare_text, case.source)) for case in pdfs(cases)])


def cache(cases: Sequence[Case]) -> Result:
    loads, checked = [], []
    for case in cases:
        with tempfile.TemporaryDirectory() as folder:
            first, second = fresh(time_load, case, folder), fresh(time_load, case, folder)
        loads.append((second[0], first[0]))
        checked.append((second[1], first[1]))
    value, basis = of_files(loads)
    return Result(value, f"{basis}; {of_files(checked).value:.2f} with the first check")


def sources(cases: Sequence[Case]) -> Result:
    if len(cases) < TEN:
        raise NotMeasured(f"it needs {TEN} sources with texts, and has {len(cases)}")
    return of_medians(fresh(time_checks, cases[:TEN], True), fresh(time_checks, cases[:TEN]))


def length(cases: Sequence[Case]) -> Result:
    """Ten texts joined, against the mean of the same ten checked one by one."""
    pairs = []
    for source, texts in cases:
        ten = list(islice(cycle(texts), TEN))
        (joined,) = fresh(time_checks, [Case(source, ["\n\n".join(ten)])])
        pairs.append((joined, mean(fresh(time_checks, [Case(source, ten)]))))
    return of_files(pairs)


def memory(cases: Sequence[Case]) -> Result:
    if not find_spec("resource"):
        raise NotMeasured("it needs Linux or macOS")
    case = min(pdfs(cases), key=lambda each: abs(page_count(each) - PAGES))
    added, pages = fresh(megabytes_added, case), page_count(case)
    return Result(added * PAGES / pages, f"{added:.0f} MB at the peak for {pages} pages")


def imports(_: Sequence[Case]) -> Result:
    pairs = [
        (time_import("import boundary_gate"), time_import("from pydantic import BaseModel")) for _ in range(IMPORTS)
    ]
    return of_medians(*zip(*pairs, strict=True))


# By name: what is measured, the most that it may be, and how.
MEASUREMENTS: dict[str, tuple[str, float, Callable[[Sequence[Case]], Result]]] = {
    "check": ("A check / figured's", 1, check),
    "read": ("Reading and the first check / bare text extraction", 4, read),
    "cache": ("A second load from the cache / the first", 0.1, cache),
    "sources": ("A check with ten sources / with one", 3, sources),
    "length": ("Ten times the text / one text", 12, length),
    "memory": (f"MB for {PAGES} indexed pages", 100, memory),
    "import": ("Importing the package / pydantic's BaseModel", 3, imports),
}


def listed_cases(folder: Path, suites: Sequence[str]) -> list[Case]:
    texts: dict[str, list[str]] = defaultdict(list)
    files = [folder / "cases" / f"{suite}.jsonl" for suite in suites] or sorted(folder.glob("cases/*.jsonl"))
    for run in (json.loads(line) for file in files for line in file.read_bytes().split(b"\n") if line.strip()):
        if len(run["sources"]) == 1:
            texts[run["sources"][0]] += [stage["text"] for stage in run["stages"]]
    return [Case(folder / "sources" / name, list(dict.fromkeys(own))) for name, own in sorted(texts.items())]


def paired_cases(source_folder: Path, text_folder: Path) -> list[Case]:
    files = sorted(path for path in source_folder.iterdir() if path.is_file() and not path.name.startswith("."))
    texts: dict[Path, list[str]] = {file: [] for file in files}
    for path in sorted(text_folder.iterdir()):
        if path.suffix.lower() in (".txt", ".md"):
            named = sorted((file for file in files if path.stem.startswith(file.stem)), key=lambda file: len(file.stem))
            for file in named[-1:] or files:
                texts[file].append(path.read_text(encoding="utf-8-sig"))
    return [Case(file, own) for file, own in texts.items()]


def find_cases(folder: Path, texts: Path | None, suites: Sequence[str]) -> list[Case]:
    if texts:
        cases = paired_cases(folder, texts)
    elif suites or (folder / "cases").is_dir():
        cases = listed_cases(folder, suites)
    else:
        cases = paired_cases(folder / "sources", folder / "texts")
    cases = [case for case in cases if case.texts]
    return [case for case in cases if case.is_pdf] or cases


def table(cases: Sequence[Case], names: Sequence[str]) -> Iterator[str]:
    """Markdown, a row at a time as each is measured."""
    yield "| measure | result | at most | met | from |"
    yield "| --- | ---: | ---: | --- | --- |"
    for name in names:
        title, target, measure = MEASUREMENTS[name]
        try:
            value, basis = measure(cases)
        except NotMeasured as reason:
            yield f"| {title} | | {target} | not measured | {reason} |"
        else:
            yield f"| {title} | {value:.2f} | {target} | {'yes' if value <= target else 'no'} | {basis} |"


def count(text: str) -> int:
    if int(text) < 1:
        raise argparse.ArgumentTypeError("must be 1 or more")
    return int(text)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("texts", type=Path, nargs="?")
    parser.add_argument("--suite", action="append", default=[], help="read only cases/SUITE.jsonl; may be repeated")
    parser.add_argument("--files", type=count, help="use only the first FILES sources")
    parser.add_argument("--only", nargs="+", choices=MEASUREMENTS, default=list(MEASUREMENTS), help="what to measure")
    arguments = parser.parse_args()
    try:
        cases = find_cases(arguments.folder, arguments.texts, arguments.suite)[: arguments.files]
        if not cases:
            parser.error(f"{arguments.folder} has no source with a text to check")
        print(f"Sources: {len(cases)}. Texts: {sum(len(case.texts) for case in cases)}.\n")
        for row in table(cases, arguments.only):
            print(row, flush=True)
    except KeyError as error:
        parser.error(f"a case lacks the field {error}")
    except (OSError, ValueError, GateError, pypdfium2.PdfiumError) as error:
        parser.error(str(error))


if __name__ == "__main__":
    main()
