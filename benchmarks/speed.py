"""The gate's speed and memory, each against something measured in the same run, beside its target.

    pip install figured
    python -m benchmarks.speed CORPUS [--files 3] [--only check read]

CORPUS holds sources/, and cases/ with research.jsonl, tools.jsonl and studies.jsonl. The sources of the first are PDFs.
Only the first run of each task is used, since the others repeat most of its sentences. Each timing has a new process,
which sees each text once. It needs Linux or macOS.
"""

import argparse
import json
import tempfile
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import cached_property
from importlib.metadata import version
from itertools import cycle, islice
from multiprocessing import get_context
from pathlib import Path
from statistics import mean, median, quantiles
from typing import NamedTuple, TypeVar

import pypdfium2

from benchmarks import timings
from benchmarks.timings import Run

T = TypeVar("T")
TEN, PAGES, MEGABYTE = 10, 200, 1_000_000
SAMPLED = 3  # runs, for the measures of growth
IMPORTS = 9


class Result(NamedTuple):
    title: str
    value: float
    target: float
    basis: str


def fresh(work: Callable[..., T], *arguments: object) -> T:
    """The result of a call in a new process, in which nothing is cached."""
    with ProcessPoolExecutor(1, mp_context=get_context("spawn")) as pool:
        return pool.submit(work, *arguments).result()


def each_alone(runs: Sequence[Run]) -> list[float]:
    return [time for run in runs for time in fresh(timings.checks, run.sources, [run.texts])]


def of_medians(title: str, target: float, ours: Sequence[float], base: Sequence[float]) -> Result:
    basis = f"{median(ours) * 1e3:.2f} ms / {median(base) * 1e3:.2f} ms, medians of {len(ours)}"
    return Result(title, median(ours) / median(base), target, basis)


def of_pairs(title: str, target: float, ours: Sequence[float], base: Sequence[float]) -> Result:
    ratios = [a / b for a, b in zip(ours, base, strict=True)]
    basis = f"median of {len(ratios)}, worst {max(ratios):.2f}, in all {sum(ours):.2f} s / {sum(base):.2f} s"
    return Result(title, median(ratios), target, basis)


class Measures:
    def __init__(self, corpus: Path, files: int | None) -> None:
        self.corpus, self.files = corpus, files
        self.runs = self.suite("research")
        self.filings = {run.sources[0]: run for run in self.runs if len(run.sources) == 1}

    def suite(self, name: str) -> list[Run]:
        tasks: dict[str, Run] = {}
        for case in map(json.loads, (self.corpus / "cases" / f"{name}.jsonl").read_bytes().splitlines()):
            sources = tuple(self.corpus / "sources" / each for each in case["sources"])
            tasks.setdefault(case["id"].partition("/")[0], Run(sources, tuple(it["text"] for it in case["stages"])))
        runs = list(tasks.values())
        return [run for run in runs if len(run.sources) == 1][: self.files] if self.files else runs

    def others(self, run: Run, count: int) -> list[str]:
        """Handoffs of other runs, which repeat only if there are too few."""
        return list(islice(cycle([text for it in self.runs if it != run for text in it.texts] or run.texts), count))

    @cached_property
    def research(self) -> list[float]:
        return each_alone(self.runs)

    def check(self) -> Iterator[Result]:
        name, ours = f"figured {version('figured')}", self.research
        shapes = ([time for run in self.runs for time in fresh(timings.peer, run, shape)] for shape in (False, True))
        yield of_medians(f"A `research` check / {name} in its faster shape", 3, ours, min(shapes, key=median))
        slow = quantiles(ours, n=100, method="inclusive")[-1]
        yield Result("Its 99th percentile / its median", slow / median(ours), 5, f"{slow * 1e3:.1f} ms")

    def suites(self) -> Iterator[Result]:
        for name in ("tools", "studies"):
            yield of_medians(f"A `{name}` check / a `research` one", 1, each_alone(self.suite(name)), self.research)

    def read(self) -> Iterator[Result]:
        bare, read, cached, memory = [], [], [], []
        for pdf, run in self.filings.items():
            bare.append(fresh(timings.bare, pdf))
            time, megabytes = fresh(timings.load, pdf, run.texts[0])
            read.append(time)
            with pypdfium2.PdfDocument(pdf) as document:
                memory.append((len(document), megabytes))
            with tempfile.TemporaryDirectory() as folder:
                cached.append([fresh(timings.load, pdf, run.texts[0], folder)[0] for _ in range(2)][1])
        yield of_pairs("Reading and the first check / pypdfium2's bare text", 4, read, bare)
        yield of_pairs("The same from the cache / without it", 0.1, cached, read)
        yield of_pairs("The same from the cache / pypdfium2's bare text", 0.4, cached, bare)
        nearest = sorted(memory, key=lambda each: abs(each[0] - PAGES))[:SAMPLED]
        basis = "at the peak: " + ", ".join(f"{megabytes:.0f} MB for {pages} pages" for pages, megabytes in nearest)
        yield Result(f"MB for {PAGES} indexed pages", median(mb * PAGES / pages for pages, mb in nearest), 100, basis)

    def text(self) -> Iterator[Result]:
        joined, single = [], []
        for run in self.runs[:SAMPLED]:
            ten = [*run.texts, *self.others(run, TEN)][:TEN]
            joined += fresh(timings.checks, run.sources, [["\n\n".join(ten)]])
            single.append(mean(fresh(timings.checks, run.sources, [[text] for text in ten])))
        yield of_pairs("Ten handoffs as one text / one of them", 12, joined, single)

    def sources(self) -> Iterator[Result]:
        runs = list(self.filings.values())[:TEN]
        together = fresh(timings.checks, [run.sources[0] for run in runs], [run.texts for run in runs])
        yield of_medians(f"A check with {len(runs)} filings / with one", 3, together, each_alone(runs))

    def earlier(self) -> Iterator[Result]:
        many, few = [], []
        for run in self.runs[:SAMPLED]:
            more = self.others(run, (TEN - 1) * (len(run.texts) - 1))
            many.append(fresh(timings.checks, run.sources, [[*more, *run.texts]])[-1])
            few.append(each_alone([run])[-1])
        yield of_pairs("A run's last check with ten times the earlier handoffs / with its own", 3, many, few)

    def dense(self) -> Iterator[Result]:
        long, short = fresh(timings.dense, self.runs[0].sources[:1], MEGABYTE)
        basis = f"{long * 1e3:.2f} ms / {short * 1e3:.2f} ms"
        yield Result("A figure in a dense 1 MB handoff / in a short one", long / short, 1.2, basis)

    def chunks(self) -> Iterator[Result]:
        parsed, first, again = fresh(timings.chunks, self.runs[0].sources[0], self.runs[0].texts)
        basis = f"the first call {first * 1e3:.0f} ms, the next {again * 1e3:.0f} ms"
        yield Result("Chunks parsed again when the same ten come back", parsed, 0, basis)

    def imports(self) -> Iterator[Result]:
        statements = "import boundary_gate", "from pydantic import BaseModel"
        with tempfile.TemporaryDirectory() as folder:
            times = [[timings.importing(each, folder) for each in statements] for _ in range(1 + IMPORTS)]
        yield of_medians("`{}` / `{}`".format(*statements), 3, *zip(*times[1:], strict=True))


NAMES = ("check", "suites", "read", "text", "sources", "earlier", "dense", "chunks", "imports")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("corpus", type=Path)
    parser.add_argument("--files", type=int, help="use only each suite's first FILES runs that have one source")
    parser.add_argument("--only", nargs="+", choices=NAMES, default=NAMES, help="what to measure")
    arguments = parser.parse_args()
    if arguments.files is not None and arguments.files < 1:
        parser.error("--files must be 1 or more")
    try:
        measures = Measures(arguments.corpus, arguments.files)
    except OSError as error:
        parser.error(str(error))
    print("| Measure | Result | At most | Met | From |\n| --- | ---: | ---: | --- | --- |")
    for name in arguments.only:
        for title, value, target, basis in getattr(measures, name)():
            print(f"| {title} | {value:.3g} | {target} | {'yes' if value <= target else 'no'} | {basis} |", flush=True)


if __name__ == "__main__":
    main()
