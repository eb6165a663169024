"""Plant errors in the first agent's text. No verdict of the gate has a say in where or what."""

import random
import re
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple

from boundary_gate import Claim, Fact, extract_claims
from boundary_gate.experiments.figures import (
    NUMERAL,
    SAME,
    THOUSANDS,
    gap,
    is_bare,
    is_percent,
    scales,
    size,
    step,
    words,
)
from boundary_gate.experiments.records import Injection, Kind

_ERRORS_A_TASK = (2, 3)
_AMOUNT_SHIFT = (0.15, 0.40)
_POINT_SHIFT = (3.0, 12.0)
_DRAWS = 20
_LARGE = 100
_NEIGHBOURS = 6
_ABSURD = 0.8
# Any nearer, and one later figure could pass for both the error and the true figure.
_DISTINCT = 2.5 * SAME
_WRONG_SCALE = {
    "thousand": "million", "million": "billion", "billion": "million", "trillion": "billion",
    "K": "M", "M": "B", "B": "M", "k": "m", "m": "bn", "mn": "bn", "bn": "m",
}  # fmt: skip
_SWAP_MARKS = str.maketrans(",.", ".,")


class _Wrong(NamedTuple):
    text: str
    size: float
    taken_from: str | None = None


def inject(text: str, facts: Sequence[Fact], kinds: Sequence[Kind], seed: str) -> tuple[str, tuple[Injection, ...]]:
    """The text with two or three errors, or as many as it has room for, and a record of each."""
    dice = random.Random(seed)
    claims = extract_claims(text)
    free = list(filter(_is_target, claims))
    dice.shuffle(free)
    chosen: list[tuple[Claim, Kind, _Wrong]] = []
    for _ in range(dice.choice(_ERRORS_A_TASK)):
        taken = [*((claim, size(claim)) for claim in claims), *((claim, wrong.size) for claim, _, wrong in chosen)]
        options = (
            (claim, kind, wrong)
            for kind in dice.sample(kinds, len(kinds))
            for claim in free
            for wrong in _MAKERS[kind](claim, facts, dice)
            if _stands_out(wrong, claim, kind, taken) and _reads_back(wrong, claim, text)
        )
        if found := next(options, None):
            chosen.append(found)
            free = [claim for claim in free if size(claim) != size(found[0])]

    injections, moved = [], 0
    for claim, kind, wrong in sorted(chosen, key=lambda found: found[0].start):
        start = claim.start + moved
        text = text[:start] + wrong.text + text[claim.end + moved :]
        moved += len(wrong.text) - len(claim.text)
        injections.append(
            Injection(
                kind=kind,
                start=start,
                end=start + len(wrong.text),
                label=claim.label,
                original=claim.text,
                injected=wrong.text,
                original_value=claim.value,
                injected_value=Decimal(f"{Decimal(f'{wrong.size:.15g}'):f}").copy_sign(claim.value),
                taken_from=wrong.taken_from,
            )
        )
    return text, tuple(injections)


def _is_target(claim: Claim) -> bool:
    """Amounts, percentages and large numbers, in digits. Years and dates are not claims, so they are left alone."""
    return bool(claim.value and NUMERAL.search(claim.text) and (claim.unit or size(claim) >= _LARGE))


def _stands_out(wrong: _Wrong, claim: Claim, kind: Kind, taken: Sequence[tuple[Claim, float]]) -> bool:
    """An error that looks like another figure of the text could not be followed through later stages."""
    return wrong.size > 0 and all(
        gap(wrong.size * factor, value) > _DISTINCT
        for other, value in taken
        if is_percent(other) == is_percent(claim)
        for factor in ((1.0,) if kind == "scale" else scales(claim, other))
    )


def _reads_back(wrong: _Wrong, claim: Claim, text: str) -> bool:
    """Whether the new words, in their place, have the value that was meant."""
    changed = extract_claims(text[: claim.start] + wrong.text + text[claim.end :])
    return any(
        new.start == claim.start and new.text == wrong.text and gap(size(new), wrong.size) < 1e-9 for new in changed
    )


def _rewritten(claim: Claim, wanted: float, taken_from: str | None = None) -> Iterator[_Wrong]:
    """The figure with other digits, in the writer's own format: with a decimal point, or else a decimal comma."""
    (numeral, *_) = NUMERAL.findall(claim.text)
    for marks in ({}, _SWAP_MARKS):
        plain = numeral.translate(marks)
        if not re.fullmatch(r"\d+(,\d{2,3})*(\.\d+)?", plain) or not (written := float(plain.replace(",", ""))):
            continue
        grouping = "," if "," in plain or written < 1000 else ""
        digits = f"{wanted / size(claim) * written:{grouping}.{len(plain.partition('.')[2])}f}"
        rounded = float(digits.replace(",", "")) / written * size(claim)
        yield _Wrong(claim.text.replace(numeral, digits.translate(marks), 1), rounded, taken_from)


def _shift(claim: Claim, _: Sequence[Fact], dice: random.Random) -> Iterator[_Wrong]:
    """The paper's protocol. A draw that rounding takes out of range is drawn again."""
    (low, high), unit = (_POINT_SHIFT, 1.0) if is_percent(claim) else (_AMOUNT_SHIFT, size(claim))
    for _draw in range(_DRAWS):
        wanted = size(claim) + dice.choice((-1, 1)) * dice.uniform(low, high) * unit
        yield from (wrong for wrong in _rewritten(claim, wanted) if low <= abs(wrong.size - size(claim)) / unit <= high)


def _period(claim: Claim, facts: Sequence[Fact], dice: random.Random) -> Iterator[_Wrong]:
    """The same item's figure for another period."""
    return _swap(claim, facts, dice, lambda own, other: other.label == own.label and other.period != own.period)


def _row(claim: Claim, facts: Sequence[Fact], dice: random.Random) -> Iterator[_Wrong]:
    """A nearby item's figure for the same period."""
    return _swap(claim, facts, dice, lambda own, other: other.label != own.label and other.period == own.period)


def _swap(
    claim: Claim, facts: Sequence[Fact], dice: random.Random, fits: Callable[[Fact, Fact], bool]
) -> Iterator[_Wrong]:
    if not (found := _locate(claim, facts)):
        return
    at, factor = found
    own = facts[at]
    rivals = [
        (abs(place - at), other)
        for place, other in enumerate(facts)
        if (other.source, other.page, other.unit) == (own.source, own.page, own.unit) and fits(own, other)
    ]
    nearby = [other for _, other in sorted(rivals, key=lambda rival: rival[0])[:_NEIGHBOURS]]
    dice.shuffle(nearby)
    # A figure of a like size comes first, since an absurd one would flatter every detector.
    for other in sorted(nearby, key=lambda other: gap(abs(float(other.value)), abs(float(own.value))) > _ABSURD):
        origin = ", ".join(filter(None, (other.label, str(other.period or ""), other.source, other.place)))
        wanted = abs(float(other.value)) * factor
        yield from (wrong for wrong in _rewritten(claim, wanted, origin) if gap(wrong.size, wanted) < SAME)


def _locate(claim: Claim, facts: Sequence[Fact]) -> tuple[int, float] | None:
    """The place of the fact that the claim copies, and the factor from that fact's scale to the claim's."""
    label = words(claim.label)
    matches = [
        (len(label & named) / len(label | named), at, factor)
        for at, fact in enumerate(facts)
        if label & (named := words(fact.label))
        for factor in (THOUSANDS if is_bare(claim) or not fact.scale_known else (1.0,))
        if abs(abs(float(fact.value)) * factor - size(claim)) <= step(claim) / 2
    ]
    return max(matches, key=lambda match: match[0])[1:] if matches else None


def _scale(claim: Claim, _facts: Sequence[Fact], _dice: random.Random) -> Iterator[_Wrong]:
    """A thousand times too much or too little: the wrong scale word, or else three more digits."""
    if is_percent(claim):
        return
    suffix = re.search(r"\d\s?([A-Za-z]+)", claim.text)
    if suffix and (word := _WRONG_SCALE.get(suffix[1])):
        text = claim.text[: suffix.start(1)] + word + claim.text[suffix.end(1) :]
        yield from (_Wrong(text, size(claim) * factor) for factor in (1e3, 1e-3))
    yield from _rewritten(claim, size(claim) * 1e3)


_MAKERS: dict[Kind, Callable[[Claim, Sequence[Fact], random.Random], Iterator[_Wrong]]] = {
    "shift": _shift,
    "period": _period,
    "row": _row,
    "scale": _scale,
}
