"""Whether the facts that a label points to are so surely the ones meant that they can refute a figure."""

from boundary_gate.engine.match.comparison import Comparison, Rival
from boundary_gate.engine.match.scope import is_another_thing, is_out_of_scope
from boundary_gate.engine.match.values import (
    is_scale_slip,
    is_wild,
    significant_digits,
)
from boundary_gate.engine.match.wording import CLOSE, EXACT, PERFECT, Query, is_vague
from boundary_gate.language.claims.clauses import has_item
from boundary_gate.language.claims.figure import NO_TERMS, Dating, Figure
from boundary_gate.language.claims.labels import names_item
from boundary_gate.language.parse.units import PERCENT, currencies_differ, is_physical
from boundary_gate.language.parse.vocabulary import ITEMS, is_item, is_specific, other_item
from boundary_gate.sources.facts.calendar import Timing
from boundary_gate.sources.facts.entries import Entry

_NOT_THE_SOURCES = frozenset(("~outside", "~assumed", "~altered"))


def is_beyond(figure: Figure, top: Rival) -> bool:
    """Whether the figure is of a kind that the fact cannot refute: a what-if, a conversion or a sum."""
    series, entry = top.series, top.candidate.entry
    if (figure.cues & _NOT_THE_SOURCES) - series.cues or currencies_differ(figure.unit, entry.unit or entry.currency):
        return True
    is_fraction = figure.quantity.size < 1 and not (figure.unit or figure.quantity.scale or figure.scale)
    if is_another_thing(figure, top.candidate) or (
        is_fraction and (entry.scale or 1) > 1 and any(ITEMS[t].unit == "%" for t in figure.label if t in ITEMS)
    ):
        return True
    if not _listed_with_item(figure) <= series.name:
        return True
    if figure.describes or (figure.quantity.spelled and not (figure.unit or figure.noun)):
        return True
    summed = "total" in figure.label | figure.subject or figure.relation == "sum"
    many = len(figure.periods) > 1 and (figure.dating < Dating.STATED or (series.prose and figure.relation is not None))
    return (summed and (many or (series.prose and "total" not in series.title))) or (
        many and series.prose and figure.relation is not None
    )


def _listed_with_item(figure: Figure) -> set[str]:
    """The "securities" of "cash and securities", without which a row is only part of the figure."""
    phrase = figure.phrase
    triples = zip(phrase, phrase[1:], phrase[2:], strict=False)
    return {c.term for a, b, c in triples if b.text == "and" and a.term in ITEMS and c.term in figure.label}


def is_sure(comparison: Comparison) -> bool:
    """Whether the best facts are so surely what is meant that disagreeing with them is an error."""
    figure, top = comparison.figure, comparison.best[0]
    series, entry, index = top.series, top.candidate.entry, top.candidate.source
    is_placed = not (figure.scope or figure.heading).isdisjoint(series.name | series.section | series.heading)
    if (
        is_vague(figure)
        and not (is_placed or index.is_short)
        and not any(r.agrees and r.series is series for r in comparison.rivals)
    ):
        return False
    if is_beyond(figure, top) or _covers_several_rows(comparison, top) or _is_total_of_a_schedule(top):
        return False
    if not index.is_short and (
        figure.relation == "change" if series.prose else "~forecast" in figure.cues - series.cues
    ):
        return False
    if is_out_of_scope(Query.of(figure), top.candidate) and not index.is_short:
        return False
    signed_rate = figure.dimension == PERCENT and figure.quantity.sign and figure.relation is None and entry.number > 0
    if signed_rate or (figure.relation == "share" and "~share" not in series.cues and not index.is_short):
        return False  # a change, or a share of something that the row may not be a share of
    if (series.prose or top.words < EXACT) and comparison.is_taken(top):
        return False
    target = comparison.target(top)[0]
    explained = is_scale_slip(figure.quantity, target) or any(
        r.agrees and r.series.group == series.group for r in comparison.rivals
    )
    plain = (
        not series.prose
        and top.words >= PERFECT
        and figure.relation is None
        and _is_like(figure, entry)
        and not figure.trailing
        and not _is_named_after(figure)
        and (series.primary or index.is_short or not _is_loose_total(figure))
    )
    if is_wild(figure.quantity, target, 3) and not (explained or plain):
        return False  # so far off that the words probably mean something else
    if entry.unit is None and is_physical(figure.dimension):
        return False
    if index.is_short:
        known = [index.knows(term) for term in figure.label if is_specific(term)]
        return (
            top.words >= CLOSE
            and (top.words == 1 or 2 * sum(known) >= len(known))
            and not (not figure.direct and comparison.is_taken(top))
        )
    if not _is_current(figure, top) or (top.candidate.fit.scoped < 0 and is_wild(figure.quantity, target, 1.3)):
        return False
    if _is_for_another_item(figure, top):
        return False
    continued = (
        figure.subject & (series.section | series.title) if figure.tabular else NO_TERMS
    )  # as "Europe" does under "Revenue"
    if (series.primary and not is_wild(figure.quantity, target, 2)) or any(
        map(is_item, series.name | figure.label | continued)
    ):
        return top.words >= (PERFECT if series.prose else EXACT)
    misdated = any(
        r.agrees and r.timing == Timing.OTHER and r.series.group == series.group and r.series.name == series.name
        for r in comparison.rivals
    )
    return (
        top.words >= PERFECT
        and (len(figure.label) > 1 or is_placed)
        and (not series.prose or (misdated and figure.dating == Dating.STATED))
        and not any(r.agrees and r.candidate.fit.asked >= PERFECT for r in comparison.rivals if r.timing == Timing.SAME)
    )


def _is_for_another_item(figure: Figure, top: Rival) -> bool:
    """In "margins were 13% for Rail and 17% for Marine", a row of Marine's that is no margin is not meant."""
    series = top.series
    return not names_item(figure.label) and other_item(figure.subject, series.name | series.section)


def _is_named_after(figure: Figure) -> bool:
    """In "added $9 of sales but only $1 of profit", the second shares a verb that its own words do not show."""
    after = [token for token in figure.phrase if token.start > figure.quantity.start]
    return figure is not figure.sentence[0] and has_item(after) and after[0].text in ("of", "in")


def _is_current(figure: Figure, top: Rival) -> bool:
    """Whether the periods agree. A count in an undated sentence of a filing is for the filing's own period."""
    mine, theirs = figure.when, top.candidate.entry.when
    if mine and theirs and mine.month and not (mine.day or mine.months) and theirs.months:
        return False  # "in December" may be the month's figure, where the source has the year's
    if top.timing >= Timing.ALSO or figure.when is None:
        return True
    index = top.candidate.source
    return (
        top.series.prose
        and figure.dimension is None
        and index.compare_periods(figure.when, index.calendar.latest) == Timing.SAME
    )


def _covers_several_rows(comparison: Comparison, top: Rival) -> bool:
    """Whether "total" asks for the sum of rows that each fit the wording."""
    figure, fit = comparison.figure, top.candidate.fit
    if not ("total" in figure.label or figure.relation == "sum") or "total" in top.series.name or fit.named >= PERFECT:
        return False
    rows = (r for r in comparison.rivals if r.timing >= Timing.INSIDE and r.series.group == top.series.group)
    return len({r.candidate.entry.value for r in rows if r.candidate.fit.asked >= fit.asked}) > 1


def _is_total_of_a_schedule(top: Rival) -> bool:
    """In a long source, the "Total" column of a row called "Debt" may add up payments, and is not total debt."""
    series = top.series
    is_measure = any(ITEMS[term].formulas for term in series.row if term in ITEMS)
    return is_measure and "total" in series.name - series.row and not (series.primary or top.candidate.source.is_short)


def _is_loose_total(figure: Figure) -> bool:
    """A note's "total liabilities" are those of a plan or a hedge, where the statement leaves the sum to the reader."""
    return any(ITEMS[term].everyday and ITEMS[term].formulas for term in figure.label if term in ITEMS)


def _is_like(figure: Figure, entry: Entry) -> bool:
    """Whether both are amounts of one sort: "42 cents" is not a try at billions, nor "3" at anything."""
    sized = figure.quantity.scale or figure.scale or significant_digits(figure.quantity) > 2
    return bool(sized) or (figure.dimension is not None and (entry.scale or 1) == 1)
