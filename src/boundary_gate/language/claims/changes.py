"""Complete a change from the words after it: what it is measured from, and what its other end says."""

from itertools import pairwise

from boundary_gate.language.claims.clauses import COPULAS, Slot
from boundary_gate.language.claims.figure import Figure
from boundary_gate.language.parse.periods import When
from boundary_gate.language.parse.tokens import TIME_CUES
from boundary_gate.language.parse.units import MONEY, PERCENT


def take_later_relation(first: Figure, second: Figure, slots: tuple[Slot, Slot], before: Figure | None) -> None:
    """As the first figures of "4% to 6% growth" and "$50, which was $5 or 11% higher" do."""
    if first.relation or second.relation != "change" or not _is_pair(first, second, *slots) or not slots[1].tail:
        return
    if first.dimension == second.dimension:
        is_change = slots[0].lead not in ("from", "to", "by")
    else:
        is_change = before is not None and before.label == first.label and slots[0].lead in (*COPULAS, ",")
    if is_change:
        first.relation, first.direction, first.of_size = "change", second.direction, second.of_size


def mark_spans(figures: list[Figure], slots: list[Slot]) -> None:
    """Say what each change is measured from. In "up $4, or 15%, from last year", both are from last year."""
    for figure, slot in zip(figures, slots, strict=True):
        _mark_span(figure, slot)
    for (first, slot), (second, following) in pairwise(zip(figures, slots, strict=True)):
        if first.relation == second.relation == "change" and _is_pair(first, second, slot, following):
            first.periods = first.periods or second.periods
            if TIME_CUES.isdisjoint(first.cues):
                first.cues |= second.cues & TIME_CUES


def _mark_span(figure: Figure, slot: Slot) -> None:
    """Give "up 5% from a year ago" the cue of "year over year", and "from the first quarter" that of "sequentially"."""
    if figure.relation != "change" or any(token.term in TIME_CUES for token in (*slot.head, *slot.tail)):
        return
    said = [token for token in slot.tail if token.when is not None]
    now, old = figure.when, min(figure.periods, key=lambda when: when.order, default=None)
    if not (said and old) or old.years or len(figure.periods) > 2:
        return
    if said[-1].when in (When(back=1), When(months=3, back=1)):
        cue = "~yearly" if "period" not in said[-1].text or "year" in said[-1].text else None
    elif now and now.quarter and now.months == 3 and old.quarter:
        cue = {now.earlier().order: "~yearly", now.previous().order: "~sequential"}.get(old.order)
    elif len(said) == 1 and old.quarter and not (old.year or old.back or now):
        cue = "~sequential"  # a quarter of the year before would have its year
    else:
        return
    figure.cues = figure.cues - TIME_CUES | {cue} if cue else figure.cues


def _is_pair(first: Figure, second: Figure, slot: Slot, following: Slot) -> bool:
    """Whether two figures are the ends of a range, or an amount and its rate."""
    link = [token.text for token in following.head if token.text != ","]
    if slot.tail or len(link) != 1:
        return False
    if link == ["or"]:
        return {first.dimension, second.dimension} == {MONEY, PERCENT}
    is_near = first.quantity.size * first.factor * 4 >= second.quantity.size * second.factor
    return first.quantity.ranged and first.dimension == second.dimension and (is_near or first.dimension == PERCENT)
