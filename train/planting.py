"""Copies of correct texts with an error in one figure."""

import math
import random
import re
from collections.abc import Callable

import numpy as np

from boundary_gate.engine.profile import Profile
from boundary_gate.evaluation.cases import Case, Label, Stage

_DIGITS = re.compile(r"\d[\d,]*(?:\.\d+)?")
_KINDS = {"moved": 5, "neighbour": 5, "scale": 1, "swap": 1, "last digit": 0.5}
_LEAST_MOVE = 0.03
_SCALES = {"thousand": "million", "million": "billion", "billion": "million"}
_OPPOSITES = {"rose": "fell", "up": "down", "grew": "fell", "increased": "decreased", "increase": "decrease"}
_OPPOSITES |= {down: up for up, down in reversed(_OPPOSITES.items())} | {"declined": "rose"}
_HEDGE = re.compile(
    r"(?:(?P<unsure>\b(?:no|not) \w+ than)|(?P<over>\b(?:over|more than|at least)|>)"
    r"|(?P<under>\b(?:under|less than|fewer than|up to)|<)"
    r"|(?P<about>\b(?:about|around|nearly|almost|approximately|roughly)|~)|(?P<other>\bthan))\W*$",
    re.I,
)
_DIRECTION = re.compile(rf"\b({'|'.join(_OPPOSITES)})(?: by| of)? $")


def _renumbered(written: str, change: Callable[[int], int]) -> str | None:
    """The figure with its digits, taken as a whole number, changed."""
    if not (match := _DIGITS.search(written)):
        return None
    places = len(match[0].partition(".")[2])
    old = int(re.sub(r"\D", "", match[0]))
    if old < 4 or (new := change(old)) <= 0 or new == old or ("%" in written and new > 100 * 10**places):
        return None
    digits = f"{new / 10**places:{',' if ',' in match[0] else ''}.{places}f}"
    return written[: match.start()] + digits + written[match.end() :]


def _swap(number: int, draw: random.Random) -> int:
    if len(digits := str(number)) < 3:
        return number
    at = draw.randrange(len(digits) - 1)
    return int(digits[:at] + digits[at + 1] + digits[at] + digits[at + 2 :])


def _neighbours(written: str, facts: Profile) -> list[float]:
    """What the figure would be multiplied by to be another fact of its row or column, or like it in prose."""
    if not (match := _DIGITS.search(written)) or not (size := float(match[0].replace(",", ""))):
        return []
    thousands = np.log10(np.abs(facts.value) / size) / 3
    stated = np.flatnonzero((np.abs(thousands - np.rint(thousands)) < 3e-4) & (facts.operation == 0))
    if not 0 < len(stated) < 4:
        return []
    at = stated[0]
    beside = facts.prose > 0 if facts.prose[at] else (facts.line == facts.line[at]) | (facts.column == facts.column[at])
    ratios = np.abs(
        facts.value[beside & (facts.dimension == facts.dimension[at]) & (facts.operation == 0)] / facts.value[at]
    )
    return [ratio for ratio in ratios.tolist() if 1 / 30 < ratio < 30 and abs(ratio - 1) > _LEAST_MOVE]


def _wrong(written: str, label: Label, facts: Profile, draw: random.Random) -> str | None:
    kind = draw.choices(list(_KINDS), list(_KINDS.values()))[0]
    if kind == "scale" and (word := next((word for word in _SCALES if word in written), None)):
        return written.replace(word, _SCALES[word])
    if kind == "neighbour" and label.label == "T" and (ratios := _neighbours(written, facts)):
        return _renumbered(written, lambda number: round(number * draw.choice(ratios)))
    # A rounded or computed figure may be a little off.
    if kind in ("swap", "last digit") and label.label == "T" and not re.search(r"0\b", written):
        return _renumbered(
            written, lambda n: _swap(n, draw) if kind == "swap" else n + draw.choice((-3, -2, -1, 1, 2, 3))
        )
    # Every order of error is as likely, from a few percent to three times, so that no size of error is learnt.
    ratio = math.exp(_LEAST_MOVE * (1.1 / _LEAST_MOVE) ** draw.random() * draw.choice((-1, 1)))
    return _renumbered(written, lambda n: round(n * ratio) + (abs(n * ratio - n) < 1.5) * (2 if ratio > 1 else -2))


def _past_hedge(written: str, hedge: str | None, draw: random.Random) -> str | None:
    """A bound is moved to the side on which it is false, and any hedged figure by more than its hedge allows."""
    if not (sides := {"over": (1,), "under": (-1,), "about": (1, -1)}.get(hedge or "")):
        return None
    return _renumbered(written, lambda n: round(n * draw.uniform(1.35, 3) ** draw.choice(sides)))


def _edited(stage: Stage, start: int, end: int, new: str, wrong: Label, correct: str | None) -> Stage:
    moved = len(new) - (end - start)
    span = {"start": wrong.start + moved * (wrong.start >= end), "end": wrong.end + moved}
    claim = wrong.model_copy(update={"label": "F", "kind": f"planted {wrong.label}", "correct": correct, **span})
    return Stage(text=stage.text[:start] + new + stage.text[end:], claims=(claim,))


def planted(case: Case, facts: Profile, draw: random.Random) -> Case | None:
    """The case's first handoff with one figure made wrong, and only that one labelled; `None` if the draw gave none."""
    stage = case.stages[0]
    true = [label for label in stage.claims if label.label in "TD"]
    if not (stage.clean and true):
        return None
    label = draw.choice(true)
    written, before = stage.text[label.start : label.end], stage.text[: label.start]
    if hedge := _HEDGE.search(before):
        wrong = _past_hedge(written, hedge.lastgroup, draw)
        if not wrong or label.label != "T":
            return None
        edited = _edited(stage, label.start, label.end, wrong, label, written)
    elif (direction := _DIRECTION.search(before)) and draw.random() < 0.4:
        edited = _edited(stage, *direction.span(1), _OPPOSITES[direction[1]], label, None)
    elif wrong := _wrong(written, label, facts, draw):
        edited = _edited(stage, label.start, label.end, wrong, label, written)
    else:
        return None
    return case.model_copy(update={"suite": "planted", "stages": (edited,)})
