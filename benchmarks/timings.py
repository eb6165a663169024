"""What `speed.py` times. Each function is called in a new process, and gives processor time in seconds."""

import os
import re
import resource
import subprocess
import sys
from collections.abc import Callable, Sequence
from functools import partial
from importlib import import_module
from itertools import accumulate, cycle, islice
from pathlib import Path
from time import process_time
from typing import NamedTuple
from unittest.mock import patch

import pypdfium2

from boundary_gate import Gate, Report, Source

WARM_UP = "Revenue rose 4% to $1.5 million in 2020."
"""Checked first, so that what is built on first use counts as reading and not as the time of a check."""
NUMBER = re.compile(r"\d+(?:,\d{3})*(?:\.\d+)?")
SCALES = (1, 1e3, 1e6)
SHORT = 15  # sentences of a short handoff
CHUNK = 2000  # characters


class Run(NamedTuple):
    sources: tuple[Path, ...]
    texts: tuple[str, ...]


def seconds(work: Callable[[], object]) -> float:
    start = process_time()
    work()
    return process_time() - start


def warm(sources: Sequence[Path | Source]) -> Gate:
    gate = Gate(sources)
    gate.check(WARM_UP)
    return gate


def in_turn(gate: Gate, texts: Sequence[str]) -> list[float]:
    """Each handoff, checked after its earlier ones."""
    earlier: list[Report] = []

    def check(text: str) -> None:
        earlier.append(gate.check(text, previous=earlier))

    return [seconds(partial(check, text)) for text in texts]


def checks(sources: Sequence[Path], runs: Sequence[Sequence[str]]) -> list[float]:
    gate = warm(sources)
    return [time for texts in runs for time in in_turn(gate, texts)]


def bare_text(pdf: Path) -> list[str]:
    with pypdfium2.PdfDocument(pdf) as document:
        return [page.get_textpage().get_text_range() for page in document]


def bare(pdf: Path) -> float:
    return seconds(partial(bare_text, pdf))


def peer(run: Run, by_scale: bool) -> list[float]:
    """`figured` gets each distinct number once at each scale, already parsed, and keeps its default settings."""
    from figured import trace

    pages = (page for pdf in run.sources for page in bare_text(pdf))
    numbers = {float(found.replace(",", "")) for page in pages for found in NUMBER.findall(page)}
    rows = [[number * scale for scale in SCALES] for number in sorted(numbers)]
    if by_scale:
        rows = [list(column) for column in zip(*rows, strict=True)]
    trace(WARM_UP, rows)
    return [seconds(partial(trace, text, rows)) for text in run.texts]


def load(pdf: Path, text: str, cache_dir: str | None = None) -> tuple[float, float]:
    """Making a gate and its first check, without imports; and the MB that they add to the peak, PDFium's included."""
    import_module("boundary_gate.sources.readers.pdf.prose")
    import_module("boundary_gate.gate.cache")
    warm([Source.from_text(WARM_UP)])
    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    time = seconds(lambda: Gate(pdf, cache_dir=cache_dir).check(text))
    added = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before
    return time, added / 1e6 * (1 if sys.platform == "darwin" else 1024)


def dense(sources: Sequence[Path], size: int) -> tuple[float, float]:
    """The time for each figure in a handoff of this size that restates facts, and in short parts of the same."""
    gate = warm(sources)
    said = [f"{it.label} was {it.text} in {it.period}.\n" for it in gate.sources[0].facts() if it.period and it.label]
    count = next(at for at, length in enumerate(accumulate(map(len, cycle(said)))) if length >= size)
    lines = list(islice(cycle(said), count + 1))
    parts = ["".join(lines[at : at + SHORT]) for at in range(0, min(len(said), count), 5 * SHORT)]

    def for_each_figure(texts: Sequence[str]) -> float:
        start = process_time()
        figures = sum(len(gate.check(text).findings) for text in texts)
        return (process_time() - start) / figures

    short = for_each_figure(parts)
    return for_each_figure(["".join(lines)]), short


def chunks(pdf: Path, texts: Sequence[str]) -> tuple[int, float, float]:
    """How many of ten chunks are parsed when equal ones come back, and the time of each of the two calls."""
    from boundary_gate.sources import facts

    pages = sorted((page[:CHUNK] for page in bare_text(pdf)), key=lambda page: -len(NUMBER.findall(page)))[:10]
    warm([Source.from_text(WARM_UP)])
    gate = Gate()

    def call(text: str) -> float:
        return seconds(lambda: gate.check(text, sources=map(Source.from_text, pages)))

    first = call(texts[0])
    with patch.object(facts, "index_document", wraps=facts.index_document) as parse:
        again = call(texts[-1])
    return parse.call_count, first, again


def importing(statement: str, bytecode: str) -> float:
    """With compiled modules kept in the folder `bytecode`, as an installed package has them."""
    code = f"from time import process_time as now; start = now(); {statement}; print(now() - start)"
    environment = os.environ | {"PYTHONPYCACHEPREFIX": bytecode, "PYTHONDONTWRITEBYTECODE": ""}
    return float(subprocess.run([sys.executable, "-c", code], capture_output=True, check=True, env=environment).stdout)
