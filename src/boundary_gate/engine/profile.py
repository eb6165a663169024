"""What is known of a figure beside its words, as numbers, so that many can be compared at once."""

import struct
from collections.abc import Iterable, Sequence
from itertools import starmap, takewhile
from typing import Any, NamedTuple

import numpy as np

from boundary_gate.engine.arrays import Array, code
from boundary_gate.engine.wording import number_word, position, token_words
from boundary_gate.language.claims.figure import Dating, Figure, Terms
from boundary_gate.language.parse.periods import When
from boundary_gate.language.parse.tokens import Token
from boundary_gate.language.parse.units import MONEY, NAMED_UNITS, PERCENT, POINTS, TIME, Unit
from boundary_gate.language.parse.vocabulary import ITEMS, PER_SHARE, RESTRICTING, is_item, is_specific, root, stem

RELATIONS = (None, "change", "share", "ratio", "average", "sum", "cagr")
OPERATIONS = (None, "sum", "mean", "maximum", "minimum", "median", "count", "measure")
"""How a candidate that no source prints is worked out from those that it does."""
SELECTIONS = (None, "all", "named", "several", "range", "rest", "top", "threshold", "across")
"""How an aggregate's cells are picked: every row, one value of each of some columns, several values of one, a span of
dates, all but the named, the largest or smallest, those past a threshold, or some columns of one row."""
_AGE = stem("age")
BOUNDS = {"over": 1, "under": -1}
IS_MONEY, IS_PERCENT, IS_POINTS = code(MONEY), code(PERCENT), code(POINTS)


class Profile(NamedTuple):
    """One figure, or many: each field is a number or an array. Strings are held as their `code`."""

    value: Any = 0.0
    """With its sign and any known scale."""
    slack: Any = 0.0
    """How far rounding may have moved the value."""
    source_value: Any = 0.0
    """For a figure of a handoff, the value of the fact that it seems to be about; else the value itself."""
    scale_known: Any = 1
    dimension: Any = 0
    unit_size: Any = 1.0
    rate_like: Any = 0
    sign: Any = 0
    signed: Any = 0
    """A negative is a loss or a fall, and not just a way of printing a cost."""
    bound: Any = 0
    cap: Any = 0
    relation: Any = 0
    operation: Any = 0
    rows: Any = 0
    """How many rows an aggregate covers."""
    selection: Any = 0
    conditions: Any = 0
    """How many columns an aggregate's rows are picked by."""
    coverage: Any = 0
    """The share of its table's rows that an aggregate covers."""
    weighted: Any = 0
    """It is a mean that weights each row by a count."""
    distinct: Any = 0
    """It is a count of different values, and not of rows."""
    # Time
    order: Any = 0
    """The month in which its period ends, counted from year 0."""
    months: Any = 0
    year: Any = 0
    dated: Any = 0
    versus: Any = 0
    age: Any = 0
    """How many later periods its series has."""
    forecast: Any = 0
    # Meaning
    item: Any = 0
    name: Any = 0
    header: Any = 0
    basis: Any = 0
    """Its restricting words, such as "adjusted"."""
    narrowed: Any = 0
    """How many telling words its label has beside its item."""
    compared: Any = 0
    """1 for a change over a year, -1 for one from the period before."""
    per_share: Any = 0
    total: Any = 0
    noun: Any = 0
    number: Any = 0
    # Neighbours
    token_before: Any = 0
    second_before: Any = 0
    token_after: Any = 0
    second_after: Any = 0
    word_before: Any = 0
    word_after: Any = 0
    number_before: Any = 0
    number_after: Any = 0
    ordinal: Any = 0
    """How many figures of its dimension stand before it in its sentence or cell."""
    peers: Any = 0
    range_end: Any = 0
    bracketed: Any = 0
    # Place
    prose: Any = 0
    primary: Any = 0
    records: Any = 0
    headless: Any = 0
    in_label: Any = 0
    """It helps to name another figure, as a rank does."""
    highest: Any = 0
    lowest: Any = 0
    document: Any = 0
    group: Any = 0
    """Its table or passage."""
    line: Any = 0
    """Its row or sentence."""
    column: Any = 0
    series: Any = 0
    place: Any = 0
    """Its number among its document's facts."""
    mention: Any = 0
    """It is a figure of a handoff."""
    # Positions in the lists of its table
    kind: Any = 0
    period: Any = 0
    wording: Any = 0


class Kind(NamedTuple):
    """All that decides how a value converts to a figure's digits."""

    unit: Unit | None
    shown_in: float | None = 1.0
    """The scale that it was printed in, which a writer may leave unsaid; None if unknown."""
    fraction: bool = False
    """A bare number up to 1, which a writer may give as a percentage."""
    currency: Unit | None = None


def columns(profiles: Sequence[Profile]) -> Array:
    """The profiles as an array with a row for each field."""
    packed = b"".join(starmap(struct.Struct(f"{len(Profile._fields)}d").pack, profiles))
    return np.frombuffer(packed).reshape(-1, len(Profile._fields)).T.copy()


def terms_code(terms: Iterable[str]) -> int:
    return code(" ".join(sorted(terms)))


def of_label(label: Terms) -> dict[str, Any]:
    """The fields that a label sets."""
    items = sorted(filter(is_item, label))
    return {
        "item": code(items[0]) if items else 0,
        "name": terms_code(filter(is_specific, label)),
        "basis": terms_code(label & RESTRICTING),
        "narrowed": sum(map(is_specific, label)) - bool(items),
        "per_share": PER_SHARE in label or any(ITEMS[item].unit == "each" for item in items),
        "total": "total" in label,
    }


def of_cues(cues: Terms) -> dict[str, Any]:
    return {"forecast": "~forecast" in cues, "compared": ("~yearly" in cues) - ("~sequential" in cues)}


def of_period(when: When | None) -> dict[str, Any]:
    if when is None:
        return {}
    year, month, day = when.order
    return {"order": 12 * year + month + day / 32, "months": when.months or 0, "year": code(str(when.year or ""))}


def of_unit(unit: Unit | None) -> dict[str, Any]:
    return {"dimension": code(unit.dimension), "unit_size": unit.size} if unit else {}


def has_signed_item(label: Terms) -> bool:
    return any(ITEMS[term].signed and not ITEMS[term].either_way for term in label if term in ITEMS)


def _token(side: Sequence[Token], at: int) -> int:
    return 0 if at >= len(side) else code("#" if side[at].quantity else side[at].term or side[at].text)


def _nearest_word(side: Sequence[Token]) -> int:
    said = (token_words(token) for token in takewhile(lambda token: not token.quantity, side))
    return next((code(words[0]) for words in said if words), 0)


def _nearest_number(side: Sequence[Token]) -> int:
    return next((code(number_word(token.quantity.size)) for token in side if token.quantity), 0)


def _noun(figure: Figure, before: Sequence[Token], after: Sequence[Token]) -> int:
    """What a figure counts. An age, a time ago and a duration are all in years, and are different things."""
    if figure.dimension != TIME:
        return code(root(figure.noun)) if figure.noun else 0
    following = next((token for token in after[:3] if not (token.quantity or token.text in ("to", "-", "of"))), None)
    if following and following.text == "ago":
        return code("~ago")
    is_bare = figure.quantity.end == figure.quantity.digits[1] and not figure.quantity.ranged  # "Ann, 31, said"
    is_age = is_bare or any(token and token.term == _AGE for token in (following, *before[:3]))
    if is_age or (figure.direct and _AGE in figure.label):
        return code(_AGE)
    may_be_age = figure.unit == NAMED_UNITS["year"] and all(token.text != "for" for token in before[:1])
    return 0 if may_be_age else code("~duration")


def figure_profile(figure: Figure) -> Profile:
    """The profile of a figure in running text, but for its place."""
    quantity, at = figure.quantity, position(figure)
    before = figure.tokens[max(0, at - 10) : max(0, at)][::-1]
    after = figure.tokens[at + 1 : at + 11] if at >= 0 else ()
    peers = [other for other in figure.sentence[:24] if other.dimension == figure.dimension]
    ends_range = any(token.quantity and token.quantity.ranged for token in before[:2])
    value = quantity.size * figure.factor * (figure.sign or 1)
    return Profile(
        value=value,
        slack=quantity.step * figure.factor / 2,
        source_value=value,
        sign=figure.sign,
        signed=bool(quantity.sign or figure.direction or has_signed_item(figure.label)),
        bound=BOUNDS.get(quantity.qualifier, 0),
        cap=quantity.is_cap,
        relation=RELATIONS.index(figure.relation),
        dated=figure.dating == Dating.STATED,
        versus=figure.versus,
        noun=_noun(figure, before, after),
        number=code(number_word(quantity.size)),
        token_before=_token(before, 0),
        second_before=_token(before, 1),
        token_after=_token(after, 0),
        second_after=_token(after, 1),
        word_before=_nearest_word(before),
        word_after=_nearest_word(after[:5]),
        number_before=_nearest_number(before),
        number_after=_nearest_number(after),
        ordinal=peers.index(figure) if figure in peers else 0,
        peers=len(peers),
        range_end=-1 if quantity.ranged else int(ends_range),
        bracketed=quantity.bracketed or sum((t.text == "(") - (t.text == ")") for t in before) > 0,
        prose=1,
        in_label=figure.describes,
        **of_label(figure.label),
        **of_cues(figure.cues),
        **of_period(figure.when),
        **of_unit(figure.unit),
    )
