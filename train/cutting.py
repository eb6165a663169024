"""Cut the sentence or row behind a true figure out of its source, to show what a figure beyond the source is like."""

import random
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from boundary_gate import Source, SourceError
from boundary_gate.evaluation.cases import Case, Label
from boundary_gate.sources.facts import FactIndex

CUT = "cut"
SMALL = 30_000  # bytes
_TEXTS = (".md", ".txt", ".csv", ".html")
_PIECES = re.compile(r"(?<=\n)|(?<=</tr>)|(?=<tr\b)|(?<=[.!?] )(?=[A-Z])")
_NUMBER = re.compile(r"\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d+(?:\.\d+)?")
_SCALES = (1, 100, 1e3, 1e6, 1e-3, 1e-6)
_MOST_CUT = 4  # a number that stands in more places is not one fact's
_CONSTANTS = ("1", "2", "3", "100")


def _states(text: str, written: str) -> bool:
    """Whether a text has a number that rounds to this one. A short number matches too much to allow for scales."""
    value, step = float(written.replace(",", "")), 10.0 ** -len(written.partition(".")[2])
    scales = _SCALES if value > 100 * step else _SCALES[:1]
    numbers = [float(number.replace(",", "")) for number in _NUMBER.findall(text)]
    return any(abs(number * scale - value) <= step / 2 for number in numbers for scale in scales)


def _needs(text: str, label: Label) -> list[str]:
    """The numbers that a source must have to bear a figure out."""
    if label.label == "T":
        return _NUMBER.findall(text[label.start : label.end])[:1]
    return [number for number in _NUMBER.findall(label.formula or "") if number not in _CONSTANTS]


def cuts(case: Case, source: str, draw: random.Random) -> Iterator[tuple[str, Case]]:
    """The source without one number after another, each with the case's first handoff.

    Only the figures that need that number are labelled. The rest of its sentence goes too, but a sentence of many
    figures is plainly missing, and would crowd out the hard cases.
    """
    stage = case.stages[0]
    needs = {label: _needs(stage.text, label) for label in stage.claims if stage.clean and label.label in "TD"}
    numbers = list(dict.fromkeys(number for each in needs.values() for number in each))
    for number in draw.sample(numbers, len(numbers)):
        if rest := _without(source, number):
            claims = tuple(label.model_copy(update={"label": "A"}) for label in needs if number in needs[label])
            lacking = stage.model_copy(update={"claims": claims, "clean": False})
            yield rest, case.model_copy(update={"suite": CUT, "stages": (lacking,)})


def _without(source: str, number: str) -> str | None:
    pieces = _PIECES.split(source)
    gone = [at for at, piece in enumerate(pieces) if _states(piece, number)]
    if not 0 < len(gone) <= min(_MOST_CUT, len(pieces) - 2) or (gone[0] == 0 and pieces[0].endswith("\n")):
        return None
    for at in gone:  # a sentence leaves its paragraph's end behind
        pieces[at] = "\n" if pieces[at].endswith("\n") and pieces[at - 1].endswith(" ") else ""
    return "".join(pieces)


def cut_sources(case: Case, paths: Sequence[Path], draw: random.Random) -> Iterator[tuple[Sequence[FactIndex], Case]]:
    """A short text is cut and read again, which leaves no trace of what it lost. Other sources give none."""
    if len(paths) == 1 and paths[0].suffix in _TEXTS and paths[0].stat().st_size <= SMALL:
        for rest, shorter in cuts(case, paths[0].read_text(encoding="utf-8", errors="replace"), draw):
            with suppress(SourceError):
                yield Source.from_bytes(rest.encode(), name=paths[0].name)._indexes, shorter
