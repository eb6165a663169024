"""Words that a right figure shows to be wrong: "fell to" for a rise, "highest" for less, "exceeded" for the smaller."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from boundary_gate.engine import reasons
from boundary_gate.engine.ledger import WRONG_RANK, WRONG_TREND
from boundary_gate.engine.outcome import Outcome
from boundary_gate.engine.passes import Passes
from boundary_gate.engine.wording import position
from boundary_gate.language.claims.figure import Dating, Figure
from boundary_gate.language.lexicon import load
from boundary_gate.language.parse.tokens import Token
from boundary_gate.model.records import Operand, Verdict
from boundary_gate.sources.facts.entries import Entry

_WORDS = {name: frozenset(listed.split()) for name, listed in load("comparisons").items()}
_WORD = re.compile(r"[^\W_]+")
_ROWS = 500
_REACH = 12  # tokens between a superlative and its figure


def as_worded(outcome: Outcome, passes: Passes, row: int) -> Outcome:
    """An accepted figure's outcome, or its refutation if the words around it are untrue. No number mends that."""
    figure = passes.query.figures[row]
    if figure.quantity.form != "plain" or figure.quantity.qualifier in ("over", "under"):
        return outcome
    rule, reason = WRONG_TREND, ""
    if outcome.entry and not figure.relation:
        reason = _other_trend(figure, outcome.entry, passes)
        if not reason:
            rule, reason = WRONG_RANK, _outranked(figure, outcome.entry, passes, row)
    elif outcome.term and outcome.rule in ("difference", "change") and len(outcome.term.operands) == 2:
        rule, reason = "wrong-direction", _other_order(figure, outcome.term.operands)
    return replace(outcome, verdict=Verdict.REFUTED, rule=rule, target=None, reason=reason) if reason else outcome


def _is_narrowed(figure: Figure) -> bool:
    return any(token.text in _WORDS["narrowing"] for token in figure.tokens)


def _like_periods(entry: Entry) -> list[Entry]:
    """The other periods of its row that are as long as its own."""
    return [
        other
        for other in entry.series.entries
        if other.when and entry.when and other.when.order != entry.when.order
        and (other.when.months, other.unit, other.part) == (entry.when.months, entry.unit, entry.part)
    ]  # fmt: skip


def _other_trend(figure: Figure, entry: Entry, passes: Passes) -> str:
    # In "rose 5% to $21" the change answers for the word.
    if not figure.trend or entry.value <= 0 or any(other.relation and other.direction for other in figure.sentence):
        return ""
    ends = [
        said
        for said in passes.said
        if said.figure in figure.sentence and said.figure.versus != figure.versus and not said.figure.relation
        and said.figure.dimension == figure.dimension
    ]  # fmt: skip
    if ends:  # the text gives both ends, and the one that it ends at answers for the word
        start, is_sure = passes.sources.table.origins[ends[0].fact or 0], len(ends) == 1 and ends[0].agrees
        is_start = is_sure and not figure.versus and ends[0].figure.trend == figure.trend
        bases = [start] if is_start and isinstance(start, Entry) and start.series is entry.series else []
    else:
        bases = [] if _is_narrowed(figure) else _unsaid_ends(figure, entry)
    went = -1 if figure.versus else 1
    if bases and all(base.value > 0 and went * figure.trend * (entry.value - base.value) < 0 for base in bases):
        return f"It went the other way: {reasons.cited(entry.fact())}, against {reasons.cited(bases[0].fact())}."
    said = entry.series.figure
    if said and said.trend == -figure.trend and not (said.versus or figure.versus or _is_narrowed(figure)):
        move = "rise" if said.trend > 0 else "fall"
        return f"It went the other way: the source has a {move} to {reasons.cited(entry.fact())}."
    return ""


def _unsaid_ends(figure: Figure, entry: Entry) -> list[Entry]:
    """Every value that the move may have started or ended at, the nearest in time first."""
    if not (own := entry.when):
        return []
    orders = {other: other.when.order for other in _like_periods(entry) if other.when}
    if figure.versus:
        return sorted((other for other, order in orders.items() if order > own.order), key=orders.__getitem__)
    earlier = sorted((other for other, order in orders.items() if order < own.order), key=orders.__getitem__)[::-1]
    if figure.dating != Dating.STATED or len({token.when for token in figure.tokens if token.when}) > 1:
        return earlier
    return [other for other in earlier if other is earlier[0] or orders[other][:2] == own.earlier().order[:2]]


def _outranked(figure: Figure, entry: Entry, passes: Passes, row: int) -> str:
    """A superlative may be over time or over the rows, so it is wrong only if it is so over both."""
    at, fact, facts = position(figure), passes.said[row].fact, passes.sources.table.all
    near = {token.text for token in figure.tokens[max(0, at - _REACH) : at + 4]} if at >= 0 else set()
    sign = bool(near & _WORDS["highest"]) - bool(near & _WORDS["lowest"])
    is_alone = sum(other.dimension == figure.dimension for other in figure.sentence) == 1
    if not (sign and is_alone) or fact is None or entry.series.prose or entry.value <= 0 or _is_narrowed(figure):
        return ""
    origins = passes.sources.table.origins
    if origins[fact] is not entry or _WORDS["extremes"].intersection(_WORD.findall(entry.series.label.lower())):
        return ""
    periods = [other for other in _like_periods(entry) if _in_span(other, entry)]
    column = np.flatnonzero((facts.column == facts.column[fact]) & (facts.total + facts.operation == 0))
    rows = [other for number in column.tolist() if (other := origins[number]) is not entry]
    table = passes.sources.indexes[int(facts.document[fact])].document.tables[entry.series.group]
    shapes = {(len(line.labels) + len(line.sections), sum(map(bool, line.cells))) for line in islice(table.rows, _ROWS)}
    over_time = periods and near & _WORDS["over_time"]
    if not over_time and (len(shapes) > 1 or shapes.pop()[0] > 1):
        return ""  # the rows are not all peers, and the superlative may be within any group of them
    scopes = [periods] if over_time else [each for each in (periods, rows) if each]
    beyond = [max(scope, key=lambda other: sign * other.value) for scope in scopes]
    if beyond and all(sign * (other.value - entry.value) > 0 for other in beyond):
        extreme = "highest" if sign > 0 else "lowest"
        return f"It is not the {extreme}: the source also has {reasons.cited(beyond[0].fact())}."
    return ""


def _in_span(other: Entry, entry: Entry) -> bool:
    """A month or a quarter may be the peak of its own year alone."""
    assert other.when and entry.when
    return not (entry.when.quarter or (entry.when.months or 12) < 12) or other.when.year == entry.when.year


def _other_order(figure: Figure, operands: Sequence[Operand | Entry]) -> str:
    """For a gap between two named things: whether the sentence makes the smaller one the larger."""
    tokens = figure.tokens
    found = [(at, sign) for at in range(len(tokens)) if (sign := _ordering(tokens, at))]
    smaller, larger = sorted(operands, key=lambda each: float(each.value))
    if len(found) != 1 or smaller.value <= 0 or any(token.text in _WORDS["denying"] for token in tokens):
        return ""
    (at, sign), names = (
        found[0],
        [each.series.label if isinstance(each, Entry) else each.label for each in (smaller, larger)],
    )
    before, after = (
        {word for token in side for word in token.text.split()} for side in (tokens[:at], tokens[at + 1 :])
    )
    small, large = (set(_WORD.findall(name.lower())) for name in names)
    if (small ^ large) & _WORDS["denying"]:
        return ""
    first, second = (small - large, large - small) if sign > 0 else (large - small, small - large)
    if (
        first & (before - after)
        and second & (after - before)
        and not (first & (after - before) or second & (before - after))
    ):
        low, high = map(reasons.quoted, names)
        return f"It is the other way round: {high} is {larger.text}, and {low} is {smaller.text}."
    return ""


def _ordering(tokens: Sequence[Token], at: int) -> int:
    """1 if this word makes its subject the larger, and -1 if the smaller. "More than 5" is only a bound."""
    word, following = tokens[at].text, tokens[at + 1 : at + 6]
    than = next((number for number, token in enumerate(following) if token.text == "than"), None)
    if than is not None and not any(token.quantity for token in following[than + 1 : than + 2]):
        return (word in _WORDS["more_than"]) - (word in _WORDS["less_than"])
    return (word in _WORDS["more"]) - (word in _WORDS["less"])
