"""Cut the sentence or row behind a true figure out of its source, to show what a figure beyond the source is like."""

import random
import re

from boundary_gate.evaluation.cases import Case, Label

_PIECES = re.compile(r"(?<=\n)|(?<=</tr>)|(?=<tr\b)|(?<=[.!?] )(?=[A-Z])")
_NUMBER = re.compile(r"\d{1,3}(?:,\d{3})+(?:\.\d+)?|\d+(?:\.\d+)?")
_SCALES = (1, 100, 1e3, 1e6, 1e-3, 1e-6)
_MOST_CUT = 3  # a number that stands in more places is not one fact's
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


def cut(case: Case, source: str, draw: random.Random) -> tuple[str, Case] | None:
    """The cut source, and the case's first handoff with only the figures labelled that it no longer bears out."""
    stage, pieces = case.stages[0], _PIECES.split(source)
    needs = {label: _needs(stage.text, label) for label in stage.claims if label.label in "TD"}
    if not (stage.clean and (numbers := [number for each in needs.values() for number in each])):
        return None
    number = draw.choice(numbers)
    gone = [at for at, piece in enumerate(pieces) if _states(piece, number)]
    if not 0 < len(gone) <= min(_MOST_CUT, len(pieces) - 2) or (gone[0] == 0 and pieces[0].endswith("\n")):
        return None
    for at in gone:  # a sentence leaves its paragraph's end behind
        pieces[at] = "\n" if pieces[at].endswith("\n") and pieces[at - 1].endswith(" ") else ""
    rest = "".join(pieces)
    claims = tuple(
        label.model_copy(update={"label": "A"})
        for label, numbers in needs.items()
        if any(_states(source, number) and not _states(rest, number) for number in numbers)
    )
    stages = (stage.model_copy(update={"claims": claims}),)
    return rest, case.model_copy(update={"suite": "hidden", "stages": stages})
