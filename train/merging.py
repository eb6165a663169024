"""Merge copies of a run that each have one error, so that one pass over a long text teaches several."""

import re
from collections.abc import Sequence
from itertools import accumulate
from typing import NamedTuple

from boundary_gate.evaluation.cases import Case, Label, Stage

_NUMBER = re.compile(r"(\d(?:(?:[\d.,]|\{,\})*\d)?)")


class _Parts(NamedTuple):
    """A run in terms that all its copies share. Each key starts with the number of the stage."""

    texts: dict[tuple[int, int], str]
    """Its numbers, and the words between them."""
    claims: dict[tuple[int, int, int], Label | None]
    """By their spans, with each number counted as one character."""


def _parts(case: Case) -> _Parts:
    found = _Parts({}, {})
    for number, stage in enumerate(case.stages):
        found.texts.update({(number, at): text for at, text in enumerate(_NUMBER.split(stage.text))})
        for claim in stage.claims:
            start, end = (len(_NUMBER.sub("#", stage.text[:at])) for at in (claim.start, claim.end))
            found.claims[number, start, end] = claim.model_copy(update={"start": 0, "end": 0})
    return found


def _changes(correct: _Parts, copy: _Parts) -> _Parts | None:
    """None if more than its numbers differ."""
    texts = {key: text for key, text in copy.texts.items() if text != correct.texts.get(key)}
    if len(copy.texts) != len(correct.texts) or any(at % 2 == 0 for _, at in texts):
        return None
    return _Parts(
        texts, {key: copy.claims.get(key) for key, old in correct.claims.items() if copy.claims.get(key) != old}
    )


def _stage(parts: _Parts, number: int) -> Stage:
    texts = [text for (stage, _), text in parts.texts.items() if stage == number]
    widths = [width for at, text in enumerate(texts) for width in ([len(text)] if at % 2 else [1] * len(text))]
    offsets = [0, *accumulate(widths)]
    claims = tuple(
        claim.model_copy(update={"start": offsets[start], "end": offsets[end]})
        for (stage, start, end), claim in parts.claims.items()
        if claim and stage == number
    )
    return Stage(text="".join(texts), clean=all(claim.label not in "FX" for claim in claims), claims=claims)


def merged(correct: Case, copies: Sequence[Case], count: int, most_changed: float = 0.35) -> list[Case]:
    """Up to `count` texts, each with at most this share of its figures wrong.

    Errors share a text only if no figure is touched by two of them.
    """
    base, merges = _parts(correct), [_Parts({}, {}) for _ in range(count)]
    if any(start >= end for _, start, end in base.claims):  # the cells of a CSV row pass for one number
        return list(copies[:count])
    for changes in filter(None, (_changes(base, _parts(copy)) for copy in copies)):
        for merge in sorted(merges, key=lambda merge: len(merge.claims)):
            has_room = len(merge.claims) + len(changes.claims) <= most_changed * len(base.claims) or not merge.claims
            if (
                has_room
                and merge.claims.keys().isdisjoint(changes.claims)
                and merge.texts.keys().isdisjoint(changes.texts)
            ):
                merge.texts.update(changes.texts)
                merge.claims.update(changes.claims)
                break
    whole = [_Parts(base.texts | merge.texts, base.claims | merge.claims) for merge in merges if merge.claims]
    return [
        correct.model_copy(
            update={"id": f"{correct.id} {at}", "stages": tuple(_stage(parts, n) for n in range(len(correct.stages)))}
        )
        for at, parts in enumerate(whole)
    ]
