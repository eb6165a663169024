"""The rule for figures that a source states: verified, refuted, or beyond what the sources can settle."""

from collections.abc import Set

from boundary_gate.claims.figure import Dating, Figure
from boundary_gate.facts.calendar import Timing
from boundary_gate.facts.entries import Entry
from boundary_gate.match import reasons
from boundary_gate.match.comparison import Comparison, Rival
from boundary_gate.match.lookup import Lookup
from boundary_gate.match.values import allowance, equals, is_scale_slip, is_wild, satisfies, significant_digits
from boundary_gate.match.wording import CLOSE, EXACT, FAINT, PARTIAL, Query
from boundary_gate.model import Verdict
from boundary_gate.outcome import Outcome, unverified
from boundary_gate.parse.periods import When
from boundary_gate.parse.units import currencies_differ
from boundary_gate.parse.vocabulary import is_item, is_specific

_NOT_THE_SOURCES = frozenset(("~outside", "~assumed", "~altered"))
_PERFECT = 0.92


def check_stated(figure: Figure, lookup: Lookup, mentioned: Set[When], flat: float | None) -> Outcome | None:
    """The verdict, or None where no fact is about this figure."""
    query = Query.of(figure)
    options = lookup.tables(query)
    comparison = Comparison(figure, options, mentioned, flat)
    match = comparison.confirming()
    if not (match and match.words >= EXACT):  # prose is slower to read, so it comes second
        near = float(figure.quantity.number), allowance(figure.quantity, flat)
        settled = bool(comparison.best) and comparison.best[0].words >= EXACT
        if prose := lookup.prose(query, near, only_near=settled):
            comparison = Comparison(figure, [*options, *prose], mentioned, flat)
            match = comparison.confirming()
    if match:
        return _confirm(comparison, match)
    if not comparison.best:
        return None
    if figure.when is None and (old := next((r for r in comparison.tied if r.agrees), None)):
        return unverified("no-period", reasons.undated(old.candidate.entry.fact()), (old.candidate.entry.fact(),))
    entry = comparison.best[0].candidate.entry
    if entry.ambiguous and is_scale_slip(figure.quantity, comparison.target(comparison.best[0])[0]):
        return unverified("ambiguous-decimal", reasons.ambiguous(entry.fact()), (entry.fact(),))
    return _refute(comparison) if _is_sure(comparison) else None


def _is_sure(comparison: Comparison) -> bool:
    """Whether the best facts are so surely what is meant that disagreeing with them is an error."""
    figure, top = comparison.figure, comparison.best[0]
    series, entry, short = top.series, top.candidate.entry, top.candidate.index.is_short
    if (figure.cues & _NOT_THE_SOURCES) - series.cues or currencies_differ(figure.unit, entry.unit or entry.currency):
        return False
    if figure.quantity.spelled and not (figure.unit or figure.noun):
        return False
    if (
        "total" in figure.label
        and figure.dating < Dating.STATED
        and (len(figure.periods) > 1 or (series.prose and "total" not in series.title))
    ):
        return False  # it may well be a sum that no source states
    if ("total" in figure.label or figure.relation == "sum") and "total" not in series.name:
        parts = {
            r.candidate.entry.value
            for r in comparison.rivals
            if r.timing >= Timing.INSIDE
            and r.series.group == series.group
            and r.candidate.fit.asked >= top.candidate.fit.asked
        }
        if len(parts) > 1 and top.candidate.fit.named < _PERFECT:
            return False  # the wording covers several rows, so it means their sum
    if (figure.relation == "change" and series.prose and not short) or (
        series.prose and figure.relation and len(figure.periods) > 1 and top.words < CLOSE
    ):
        return False
    if "~forecast" in figure.cues and not (series.prose or short):
        return False
    target = comparison.target(top)[0]
    explained = is_scale_slip(figure.quantity, target) or any(
        r.agrees and r.series.group == series.group for r in comparison.rivals
    )
    plain = not series.prose and top.words >= _PERFECT and figure.relation is None and _is_like(figure, entry)
    if is_wild(figure.quantity, target, 10 if series.prose and short else 3) and not (explained or plain):
        return False  # so far off that the words probably mean something else
    if not short:
        named = any(map(is_item, series.name | figure.label))
        needed = _PERFECT if series.prose else EXACT if named else _PERFECT if len(figure.label) > 1 else 2
        return (
            top.words >= needed
            and (top.candidate.fit.scoped >= 0 or not is_wild(figure.quantity, target, 1.3))
            and (top.timing >= Timing.ALSO or figure.when is None)
            and (named or not series.prose)
        )
    known = [top.candidate.index.knows(term) for term in figure.label if is_specific(term)]
    if not series.prose:
        return top.words >= (PARTIAL if explained else CLOSE) and (2 * sum(known) >= len(known) or explained)
    if figure.dimension is None and figure.noun not in series.name:
        return top.words >= CLOSE and all(known)
    return top.rank >= FAINT


def _is_like(figure: Figure, entry: Entry) -> bool:
    """Whether both are amounts of one sort: "42 cents" is not a try at billions, nor "3" at anything."""
    sized = figure.quantity.scale or figure.scale or significant_digits(figure.quantity) > 2
    return bool(sized) or (figure.dimension is not None and (entry.scale or 1) == 1)


def _confirm(comparison: Comparison, match: Rival) -> Outcome:
    figure, entry = comparison.figure, match.candidate.entry
    fact = entry.fact()
    target, slack = comparison.target(match)
    currency = entry.unit or entry.currency
    if currency and currencies_differ(figure.unit, currency):
        return Outcome(
            Verdict.REFUTED, "wrong-currency", reasons.other_currency(fact), (fact,), target, slack, currency.symbol
        )
    if not comparison.has_sign(match) and match.words >= PARTIAL:
        return Outcome(Verdict.REFUTED, "wrong-sign", reasons.other_sign(fact), (fact,), target, slack)
    reason = reasons.stated(fact)
    if entry.scale is None and figure.quantity.scale:
        twins = (r.candidate.entry for r in comparison.best if not r.agrees)
        if any(twin.scale and abs(twin.number) == abs(entry.number) for twin in twins) and _is_sure(comparison):
            return _refute(comparison)
        # Stored data is rarely in thousands, so a match that needs it to be proves little.
        rescaled = entry.series.records and not satisfies(
            figure.quantity, entry.number / figure.factor, 0, comparison.flat
        )
        if rescaled or not satisfies(figure.quantity, target, slack, comparison.flat):
            return unverified("unknown-scale", reasons.no_scale(fact), (fact,))
        reason += "" if entry.series.records else ", though it states no scale"
    firm = match.words >= CLOSE and match.same_kind and match.timing >= Timing.UNKNOWN
    return Outcome(
        Verdict.VERIFIED, "stated", f"{reason}.", (fact,), abs(target) * (figure.sign or 1), slack, firm=firm
    )


def _refute(comparison: Comparison) -> Outcome:
    figure, chosen = comparison.figure, comparison.clear_choice()
    top = chosen or comparison.best[0]
    fact = top.candidate.entry.fact()
    target, slack = comparison.target(top)
    if slack > figure.quantity.step / 2 and equals(figure.quantity, target, slack, comparison.flat):
        return unverified("rounded-in-source", reasons.coarser(fact), (fact,))
    mistaken = _copied_from(comparison, top)
    evidence = (fact, *([mistaken.fact()] if mistaken else []))
    rule, reason = reasons.mismatch(figure, fact, evidence[1] if mistaken else None, target)
    firm = top.words >= CLOSE and top.same_kind
    return Outcome(Verdict.REFUTED, rule, reason, evidence, target if chosen else None, slack, firm=firm)


def _copied_from(comparison: Comparison, top: Rival) -> Entry | None:
    """The fact that a wrong figure was probably taken from: another period's, or a neighbour's in the table."""
    figure, entry = comparison.figure, top.candidate.entry
    if figure.quantity.qualifier in ("over", "under"):
        return None
    agreeing = [r for r in comparison.rivals if r.agrees and (r.words >= CLOSE or r.series.group == top.series.group)]
    if agreeing:
        return max(agreeing, key=lambda r: r.series is top.series).candidate.entry
    if significant_digits(figure.quantity) < 3 or top.series.prose or not entry.number:
        return None
    worth = abs(comparison.target(top)[0] / entry.number)
    cells = (cell for series in top.candidate.index.table(top.series.group) for cell in series.entries)
    return next((c for c in cells if c.when == entry.when and equals(figure.quantity, c.number * worth, 0, None)), None)
