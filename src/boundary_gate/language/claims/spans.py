"""Figures that reach over several years: "the three-year average", "from $4 to $5 over those two years"."""

from boundary_gate.language.claims.clauses import Slot
from boundary_gate.language.claims.figure import Dating, Figure
from boundary_gate.language.claims.timeline import Timeline
from boundary_gate.language.parse.periods import When
from boundary_gate.language.parse.tokens import Token
from boundary_gate.language.parse.units import MONEY
from boundary_gate.language.parse.vocabulary import words

_LEADS, _NAMES, _FILLERS = (words("spans", key) for key in ("leads", "names", "fillers"))
_OPENERS = _LEADS | {"in"}
_LONGEST = 10  # years


def read_spans(tokens: list[Token], timeline: Timeline) -> None:
    """Make a period of "over the period", where the text has been speaking of several years."""
    if years := _opening_years(tokens):
        timeline.mentioned.add(When(years=years))
    for at in range(len(tokens) - 1, 1, -1):
        token = tokens[at]
        if token.text == "mean" and (before := tokens[at - 1].when) and before.years:
            token.term = "~average"
        if token.text not in _NAMES or any(later.text in ("of", "from", "to") for later in tokens[at + 1 : at + 2]):
            continue
        first = at - 2 - (at > 2 and tokens[at - 2].text in _FILLERS)
        if tokens[first].text not in _LEADS or tokens[at - 1].text not in _FILLERS:
            continue
        if not any(later.when for later in tokens[at + 1 : at + 3]) and (years := _years_spoken_of(timeline)):
            token.kind, token.term, token.when = "period", "", When(years=years)
            return


def _opening_years(tokens: list[Token]) -> int:
    """The 2 of a sentence that opens "In two years"."""
    quantity = tokens[1].quantity if len(tokens) > 1 and tokens[0].text in _OPENERS else None
    in_years = quantity and quantity.unit and quantity.unit.symbol == "year" and 2 <= quantity.size <= _LONGEST
    return int(quantity.size) if quantity and in_years else 0


def _years_spoken_of(timeline: Timeline) -> int:
    """Two years are only a year and its comparison, and a report on a quarter means that quarter."""
    if timeline.current and (timeline.current.months or 12) != 12:
        return 0
    if counted := [when.years for when in timeline.mentioned if when.years]:
        return max(counted)
    years = {when.year for when in timeline.mentioned if when.year}
    return len(years) if len(years) > 2 and max(years) - min(years) < len(years) else 0


def date_spans(figures: list[Figure], slots: list[Slot], timeline: Timeline) -> None:
    """Date the start of a move that takes some years. A sum or an average over them is for no one year."""
    span: When | None = None
    for at, (figure, slot) in enumerate(zip(figures, slots, strict=True)):
        own = [token.when for token in (*slot.head, *slot.tail, *slot.asides) if token.when is not None]
        ends_move = at + 1 < len(slots) and slot.lead == "from" and slots[at + 1].lead == "to"
        own += [token.when for token in slots[at + 1].tail if token.when is not None] if ends_move else []
        if not all(when.years and not when.back for when in own):
            span = None
            continue
        is_alike = figure.versus or (at and figure.relation == figures[at - 1].relation and not _is_level(slot))
        span = own[0] if own else span if is_alike else None
        if span is None or any(not when.years for when in figure.periods):
            continue
        now = next((each.when for each in figures if each.when and not each.versus), None) or When()
        if figure.relation == "change" or (figure.versus and slot.lead == "from"):
            start = _start(now._replace(years=0), span.years, timeline)
            figure.periods = (span, start)
            if figure.versus:
                figure.when, figure.dating = start, Dating.ASSUMED
        elif not _is_level(slot) and (figure.relation in ("average", "sum") or figure.dimension == MONEY):
            figure.periods, figure.dating = (span,), min(figure.dating, Dating.ASSUMED)


def _is_level(slot: Slot) -> bool:
    return slot.lead in ("to", "from", "at")


def _start(now: When, years: int, timeline: Timeline) -> When:
    """People call 2021 to 2023 two years or three, so the years that the text has named decide."""
    named = {when.year for when in timeline.mentioned}
    is_inclusive = now.year and years > 2 and now.year - years not in named and now.year - years + 1 in named
    return now.earlier(years - bool(is_inclusive))


def is_over_years(figure: Figure) -> bool:
    """Whether it is the sum or the average of several years."""
    if figure.versus or not figure.periods:
        return False
    if all(when.years for when in figure.periods):
        is_amount = figure.relation is None and figure.dimension == MONEY and not (figure.trend or figure.tabular)
        return figure.dating != Dating.STATED and (is_amount or figure.relation in ("average", "sum"))
    return figure.relation in ("average", "sum") and len({when.year for when in figure.periods if when.year}) > 1
