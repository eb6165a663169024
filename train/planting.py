"""Copies of correct texts with kinds of error that the corpus has few of."""

import random
import re
from collections.abc import Callable

from boundary_gate.evaluation.cases import Case, Label, Stage

_DIGITS = re.compile(r"\d[\d,]*(?:\.\d+)?")
_SCALES = {"thousand": "million", "million": "billion", "billion": "million"}
_OPPOSITES = {"rose": "fell", "up": "down", "grew": "fell", "increased": "decreased", "increase": "decrease"}
_OPPOSITES |= {down: up for up, down in reversed(_OPPOSITES.items())} | {"declined": "rose"}
_DIRECTION = re.compile(rf"\b({'|'.join(_OPPOSITES)})(?: by| of)? $")


def _renumbered(written: str, change: Callable[[int], int]) -> str | None:
    """The figure with its digits, taken as a whole number, changed."""
    if not (match := _DIGITS.search(written)):
        return None
    places = len(match[0].partition(".")[2])
    old = int(re.sub(r"\D", "", match[0]))
    if old < 20 or (new := change(old)) <= 0 or new == old or ("%" in written and new > 100 * 10**places):
        return None
    digits = f"{new / 10**places:{',' if ',' in match[0] else ''}.{places}f}"
    return written[: match.start()] + digits + written[match.end() :]


def _swap(number: int, draw: random.Random) -> int:
    digits = str(number)
    at = draw.randrange(len(digits) - 1)
    return int(digits[:at] + digits[at + 1] + digits[at] + digits[at + 2 :]) if number > 99 else number


def _wrong(written: str, label: Label, draw: random.Random) -> str | None:
    kind = draw.choice(("last digit", "swap", "far", "far", "scale", "scale"))
    if kind == "scale":
        word = next((word for word in _SCALES if word in written), None)
        return word and written.replace(word, _SCALES[word])
    if kind == "far":
        return _renumbered(written, lambda number: round(number * draw.uniform(1.4, 4) ** draw.choice((-1, 1))))
    if label.label != "T" or re.search(r"0\b", written):  # a rounded or computed figure may be a little off
        return None
    return _renumbered(written, lambda n: _swap(n, draw) if kind == "swap" else n + draw.choice((-3, -2, -1, 1, 2, 3)))


def _edited(stage: Stage, start: int, end: int, new: str, wrong: Label, correct: str | None) -> Stage:
    moved = len(new) - (end - start)
    span = {"start": wrong.start + moved * (wrong.start >= end), "end": wrong.end + moved}
    claim = wrong.model_copy(update={"label": "F", "kind": f"planted {wrong.label}", "correct": correct, **span})
    return Stage(text=stage.text[:start] + new + stage.text[end:], claims=(claim,))


def planted(case: Case, draw: random.Random) -> Case | None:
    """The case's first handoff with one figure made wrong, and only that one labelled; `None` if the draw gave none."""
    stage = case.stages[0]
    true = [label for label in stage.claims if label.label in "TD"]
    if not (stage.clean and true):
        return None
    label = draw.choice(true)
    written, before = stage.text[label.start : label.end], stage.text[: label.start]
    if re.search(
        r"(?:about|around|over|under|than|nearly|almost|approximately|roughly|least|to|~|<|>)\W*$", before, re.I
    ):
        return None
    if direction := _DIRECTION.search(before):
        edited = _edited(stage, *direction.span(1), _OPPOSITES[direction[1]], label, None)
    elif wrong := _wrong(written, label, draw):
        edited = _edited(stage, label.start, label.end, wrong, label, written)
    else:
        return None
    return case.model_copy(update={"stages": (edited,)})
