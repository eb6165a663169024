"""The rule for figures that a source states: verified, refuted, or beyond what the sources can settle."""

from dataclasses import replace

from boundary_gate.claims.figure import NO_TERMS, Dating, Figure
from boundary_gate.claims.labels import names_item
from boundary_gate.facts.calendar import Timing
from boundary_gate.facts.entries import Entry
from boundary_gate.match import reasons
from boundary_gate.match.comparison import Comparison, Rival
from boundary_gate.match.lookup import Lookup
from boundary_gate.match.loose import Odds, weigh
from boundary_gate.match.scope import is_another_thing, is_for_part, is_out_of_scope
from boundary_gate.match.values import (
    allowance,
    are_caps,
    encloses,
    equals,
    is_scale_slip,
    is_unit_slip,
    is_wild,
    satisfies,
    significant_digits,
)
from boundary_gate.match.wording import CLOSE, EXACT, PARTIAL, TIE, Query, is_vague
from boundary_gate.model import Verdict
from boundary_gate.outcome import Outcome, unverified
from boundary_gate.parse.tokens import label_terms
from boundary_gate.parse.units import PERCENT, POINTS, currencies_differ, is_physical
from boundary_gate.parse.vocabulary import ITEMS, is_item, is_specific

_NOT_THE_SOURCES = frozenset(("~outside", "~assumed", "~altered"))
# The probabilities at which the clues of a short source give a verdict.
_POSSIBLE, _LIKELY, _REFUTES, _CONFIRMS, _SURE, _FINAL = 0.25, 0.5, 0.65, 0.75, 0.85, 0.95
_PERFECT = 0.92
_WHOLE = frozenset(label_terms("total, consolidated"))


def check_stated(blank: Comparison, lookup: Lookup) -> Outcome | None:
    """The verdict, or None where no fact is about the figure."""
    figure = blank.figure
    query = Query.of(figure)
    sources = lookup.sources_for(query)
    short = [index for index in sources if index.is_short]
    comparison = _by_label(blank, query, lookup)
    match = comparison.confirming()
    by_label = _confirm(comparison, match) if match else _disagree(comparison)
    if not short or (match and not match.candidate.source.is_short):
        return by_label
    odds, top = weigh(blank, short, lookup), match or next(iter(comparison.best), None)
    if odds.match and odds.right >= _CONFIRMS:
        return _confirm(odds.comparison, odds.match, sure=odds.right >= _SURE)
    if by_label and top and (not top.candidate.source.is_short or _label_holds(figure, by_label, top, odds)):
        return by_label
    return _by_odds(figure, odds)


def _label_holds(figure: Figure, by_label: Outcome, top: Rival, odds: Odds) -> bool:
    """In a short source, a fact that is named in full decides, unless the other clues are against it."""
    if top.words < EXACT:
        return False
    if by_label.accepted:
        return odds.right >= (_LIKELY if top.series.prose else _POSSIBLE) or figure.quantity.qualifier in (
            "over",
            "under",
        )
    if names_item(figure.label & top.series.name) and not top.series.prose and top.timing == Timing.SAME:
        return odds.right < _LIKELY  # accounts name their rows too exactly to need more
    return (
        odds.clear >= (_REFUTES if top.series.prose else max(_POSSIBLE, odds.right))
        and odds.meant is not None
        and odds.meant.series is top.series
    )


def _by_odds(figure: Figure, odds: Odds) -> Outcome | None:
    """What to say of a figure that no fact of a short source surely states."""
    if odds.meant and odds.wrong >= _REFUTES and not _is_beyond(figure, odds.meant):
        outcome = _refute(odds.comparison, odds.meant, clear=odds.clear >= _SURE)
        return replace(outcome, firm=odds.wrong >= _FINAL or not outcome.refuted)
    likeliest = odds.match if odds.right > odds.wrong else odds.meant
    if not likeliest or odds.right + odds.wrong < _LIKELY:
        return None
    fact = likeliest.candidate.entry.fact()
    rule = "unclear" if odds.right > 2 * odds.wrong else "doubted"
    return replace(unverified(rule, reasons.unclear(fact), (fact,)), firm=False)


def _by_label(blank: Comparison, query: Query, lookup: Lookup) -> Comparison:
    """The comparison with the tables and, where they do not state the figure, with the prose."""
    options = lookup.tables(query)
    comparison = blank.over(options)
    match = comparison.confirming()
    if not (match and match.series.primary) and (for_part := _for_named_part(blank, query, lookup)):
        return for_part
    in_statement = (
        bool(comparison.best)
        and comparison.best[0].series.primary
        and comparison.best[0].candidate.fit.asked > _PERFECT
    )
    if (match and match.words >= EXACT) or (in_statement and comparison.best[0].words >= _PERFECT):
        return comparison
    quantity = blank.figure.quantity
    settled = bool(comparison.best) and comparison.best[0].words >= EXACT
    prose = lookup.prose(query, (quantity.size, allowance(quantity, blank.flat)), only_near=settled)
    return blank.over([*options, *prose]) if prose else comparison


def _for_named_part(blank: Comparison, query: Query, lookup: Lookup) -> Comparison | None:
    """The comparison with one segment's rows alone, if the words around the figure name it and it has the item."""
    figure = blank.figure
    names = figure.scope or figure.heading
    if not names or not names_item(query.label) or not query.label.isdisjoint(_WHOLE):
        return None
    options = [o for o in lookup.tables(query.swap((), names)) if is_for_part(names, query.label, o)]
    comparison = blank.over(options)
    top = next(iter(comparison.best), None)
    return comparison if top and top.words >= EXACT and (top.timing >= Timing.ALSO or not figure.when) else None


def _disagree(comparison: Comparison) -> Outcome | None:
    """What to say of a figure that no fitting fact states."""
    figure = comparison.figure
    if slip := comparison.scale_slip():
        return None if _is_beyond(figure, slip) else _refute(comparison, slip, clear=True)
    if not comparison.best:
        return None
    top = comparison.best[0]
    undated = (
        r
        for r in comparison.rivals
        if r.agrees and r.rank >= top.rank - TIE and r.words >= CLOSE and figure.dating < Dating.STATED
    )
    if old := next((r for r in undated if figure.when is None or comparison.was_mentioned(r)), None):
        return unverified("no-period", reasons.undated(old.candidate.entry.fact()), (old.candidate.entry.fact(),))
    if not _is_sure(comparison):
        return None
    chosen = comparison.clear_choice()
    return _refute(comparison, chosen or top, clear=chosen is not None)


def _is_beyond(figure: Figure, top: Rival) -> bool:
    """Whether the figure is of a kind that the fact cannot refute: a what-if, a conversion or a sum."""
    series, entry = top.series, top.candidate.entry
    if (figure.cues & _NOT_THE_SOURCES) - series.cues or currencies_differ(figure.unit, entry.unit or entry.currency):
        return True
    is_fraction = figure.quantity.size < 1 and not (figure.unit or figure.quantity.scale or figure.scale)
    if is_another_thing(figure, top.candidate) or (
        is_fraction and (entry.scale or 1) > 1 and any(ITEMS[t].unit == "%" for t in figure.label if t in ITEMS)
    ):
        return True
    if figure.describes or (figure.quantity.spelled and not (figure.unit or figure.noun)):
        return True
    summed = "total" in figure.label | figure.subject or figure.relation == "sum"
    many = len(figure.periods) > 1 and (figure.dating < Dating.STATED or (series.prose and figure.relation is not None))
    return (summed and (many or (series.prose and "total" not in series.title))) or (
        many and series.prose and figure.relation is not None
    )


def _is_sure(comparison: Comparison) -> bool:
    """Whether the best facts are so surely what is meant that disagreeing with them is an error."""
    figure, top = comparison.figure, comparison.best[0]
    series, entry, index = top.series, top.candidate.entry, top.candidate.source
    if is_vague(figure) and not index.is_short and not any(r.agrees and r.series is series for r in comparison.rivals):
        return False
    if _is_beyond(figure, top) or _covers_several_rows(comparison, top):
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
        and top.words >= _PERFECT
        and figure.relation is None
        and _is_like(figure, entry)
        and not figure.trailing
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
    continued = (
        figure.subject & (series.section | series.title) if figure.tabular else NO_TERMS
    )  # as "Europe" does under "Revenue"
    if (series.primary and not is_wild(figure.quantity, target, 2)) or any(
        map(is_item, series.name | figure.label | continued)
    ):
        return top.words >= (_PERFECT if series.prose else EXACT)
    misdated = any(
        r.agrees and r.timing == Timing.OTHER and r.series.group == series.group and r.series.name == series.name
        for r in comparison.rivals
    )
    return (
        top.words >= _PERFECT
        and len(figure.label) > 1
        and (not series.prose or (misdated and figure.dating == Dating.STATED))
        and not any(
            r.agrees and r.candidate.fit.asked >= _PERFECT for r in comparison.rivals if r.timing == Timing.SAME
        )
    )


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
    if not ("total" in figure.label or figure.relation == "sum") or "total" in top.series.name or fit.named >= _PERFECT:
        return False
    rows = (r for r in comparison.rivals if r.timing >= Timing.INSIDE and r.series.group == top.series.group)
    return len({r.candidate.entry.value for r in rows if r.candidate.fit.asked >= fit.asked}) > 1


def _is_like(figure: Figure, entry: Entry) -> bool:
    """Whether both are amounts of one sort: "42 cents" is not a try at billions, nor "3" at anything."""
    sized = figure.quantity.scale or figure.scale or significant_digits(figure.quantity) > 2
    return bool(sized) or (figure.dimension is not None and (entry.scale or 1) == 1)


def _confirm(comparison: Comparison, match: Rival, *, sure: bool = False) -> Outcome:
    figure, entry = comparison.figure, match.candidate.entry
    fact = entry.fact()
    target, slack = comparison.target(match)
    currency = entry.unit or entry.currency
    if currency and currencies_differ(figure.unit, currency):
        return Outcome(
            Verdict.REFUTED, "wrong-currency", reasons.other_currency(fact), (fact,), target, slack, currency.symbol
        )
    if not comparison.has_sign(match) and (sure or match.words >= PARTIAL):
        return Outcome(Verdict.REFUTED, "wrong-sign", reasons.other_sign(fact), (fact,), target, slack)
    reason = reasons.stated(fact)
    if entry.scale is None and figure.quantity.scale:
        twins = (r.candidate.entry for r in comparison.best if not r.agrees)
        if any(twin.scale and abs(twin.number) == abs(entry.number) for twin in twins) and _is_sure(comparison):
            return _refute(comparison, comparison.best[0], clear=True)
        # Stored data is rarely in thousands, so a match that needs it to be proves little.
        rescaled = entry.series.records and not satisfies(
            figure.quantity, entry.number / figure.factor, 0, comparison.flat
        )
        if rescaled or not satisfies(figure.quantity, target, slack, comparison.flat):
            return unverified("unknown-scale", reasons.no_scale(fact), (fact,))
        reason += "" if entry.series.records else ", though it states no scale"
    firm = (sure or match.words >= CLOSE) and match.same_kind and match.timing >= Timing.UNKNOWN
    return Outcome(
        Verdict.VERIFIED, "stated", f"{reason}.", (fact,), abs(target) * (figure.sign or 1), slack, firm=firm
    )


def _refute(comparison: Comparison, top: Rival, *, clear: bool) -> Outcome:
    figure, entry = comparison.figure, top.candidate.entry
    fact = entry.fact()
    target, slack = comparison.target(top)
    one_cell = not top.series.prose and len({r.candidate.entry.value for r in comparison.tied}) == 1
    if is_unit_slip(figure, entry):
        return Outcome(Verdict.REFUTED, "wrong-unit", reasons.other_unit(fact), (fact,), target, slack)
    is_bound = figure.quantity.qualifier in ("over", "under") and not are_caps(figure, entry)
    in_range = encloses(figure.quantity, target) and not figure.operand_of  # in a formula, the dash is a minus
    if (one_cell and in_range) or (is_bound and satisfies(figure.quantity, target, slack, comparison.flat)):
        sure = clear and top.candidate.fit.named >= _PERFECT
        return _confirm(comparison, top) if sure else unverified("loose-bound", reasons.within(fact), (fact,))
    if entry.ambiguous and is_scale_slip(figure.quantity, target):
        return unverified("ambiguous-decimal", reasons.ambiguous(fact), (fact,))
    unlabelled = entry.unit is None and entry.scale is None and figure.dimension not in (PERCENT, POINTS)
    if unlabelled and entry.series.records and figure.unit and is_scale_slip(figure.quantity, target):
        return unverified("unknown-scale", reasons.no_scale(fact), (fact,))  # it may be in cents, or in metres
    if slack > figure.quantity.step / 2 and equals(figure.quantity, target, slack, comparison.flat):
        return unverified("rounded-in-source", reasons.coarser(fact), (fact,))
    mistaken = _copied_from(comparison, top)
    evidence = (fact, *([mistaken.fact()] if mistaken else []))
    rule, reason = reasons.mismatch(figure, fact, evidence[1] if mistaken else None, target)
    firm = top.words >= CLOSE and top.same_kind
    return Outcome(Verdict.REFUTED, rule, reason, evidence, target if clear else None, slack, firm=firm)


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
    cells = (cell for series in top.candidate.source.tables.of_group(top.series.group) for cell in series.entries)
    return next((c for c in cells if c.when == entry.when and equals(figure.quantity, c.number * worth, 0, None)), None)
