"""The rule for figures that a source states: verified, refuted, or beyond what the sources can settle."""

from dataclasses import replace

from boundary_gate.engine.match import reasons
from boundary_gate.engine.match.certainty import is_beyond, is_sure
from boundary_gate.engine.match.choice import clear_choice
from boundary_gate.engine.match.comparison import Comparison, Rival
from boundary_gate.engine.match.lookup import Lookup
from boundary_gate.engine.match.loose import Odds, weigh
from boundary_gate.engine.match.scope import is_for_part
from boundary_gate.engine.match.values import allowance, distance, significant_digits
from boundary_gate.engine.match.verdicts import confirm, refute
from boundary_gate.engine.match.wording import CLOSE, EXACT, PERFECT, TIE, Query
from boundary_gate.engine.outcome import Outcome, unverified
from boundary_gate.language.claims.figure import Dating, Figure
from boundary_gate.language.claims.labels import names_item
from boundary_gate.language.parse.tokens import label_terms
from boundary_gate.language.parse.units import MONEY, PERCENT
from boundary_gate.sources.facts.calendar import Timing

# The probabilities at which the clues of a short source give a verdict.
_POSSIBLE, _LIKELY, _REFUTES, _CONFIRMS, _SURE, _FINAL = 0.25, 0.5, 0.68, 0.75, 0.85, 0.95
_REFUTES_STORY = 0.8
_HEDGE_REACH = 0.1
_WHOLE = frozenset(label_terms("total, consolidated"))


def check_stated(blank: Comparison, lookup: Lookup) -> Outcome | None:
    """The verdict, or None where no fact is about the figure."""
    figure = blank.figure
    query = Query.of(figure)
    sources = lookup.sources_for(query)
    short = [index for index in sources if index.is_short]
    comparison = _by_label(blank, query, lookup)
    match = comparison.confirming()
    by_label = confirm(comparison, match) if match else _disagree(comparison)
    if not short or (match and not match.candidate.source.is_short):
        return by_label
    odds, top = weigh(blank, short, lookup), match or next(iter(comparison.best), None)
    if odds.match and odds.right >= _CONFIRMS:
        return confirm(odds.comparison, odds.match, sure=odds.right >= _SURE)
    if by_label and top and (not top.candidate.source.is_short or _label_holds(figure, by_label, top, odds)):
        return by_label
    return _by_odds(figure, odds)


def _label_holds(figure: Figure, by_label: Outcome, top: Rival, odds: Odds) -> bool:
    """In a short source, a fact that is named in full decides, unless the other clues are against it."""
    if top.words < EXACT:
        return False
    if by_label.accepted:
        is_bound = figure.quantity.qualifier in ("over", "under")
        return is_bound or odds.right >= (_LIKELY if top.series.prose else _POSSIBLE)
    if names_item(figure.label & top.series.name) and not top.series.prose and top.timing == Timing.SAME:
        return odds.right < _LIKELY  # accounts name their rows too exactly to need more
    same_fact = odds.meant is not None and odds.meant.series is top.series
    return same_fact and odds.clear >= (_REFUTES if top.series.prose else max(_POSSIBLE, odds.right))


def _by_odds(figure: Figure, odds: Odds) -> Outcome | None:
    """What to say of a figure that no fact of a short source surely states."""
    if odds.meant and _may_refute(figure, odds, odds.meant):
        outcome = refute(odds.comparison, odds.meant, clear=odds.clear >= _SURE)
        return replace(outcome, firm=odds.wrong >= _FINAL or not outcome.refuted)
    likeliest = odds.match if odds.right > odds.wrong else odds.meant
    if not likeliest or odds.right + odds.wrong < _LIKELY:
        return None
    fact = likeliest.candidate.entry.fact()
    rule = "unclear" if odds.right > 2 * odds.wrong else "doubted"
    return replace(unverified(rule, reasons.unclear(fact), (fact,)), firm=False)


def _may_refute(figure: Figure, odds: Odds, meant: Rival) -> bool:
    """A story is retold so freely that it takes better odds, above all for its counts."""
    is_story = not meant.candidate.source.document.tables and figure.dimension not in (MONEY, PERCENT)
    least = _REFUTES_STORY if is_story else _REFUTES
    return odds.wrong >= least and not (is_beyond(figure, meant) or _hedge_may_hold(odds, meant))


def _hedge_may_hold(odds: Odds, meant: Rival) -> bool:
    """Whether a loose "nearly 5,000" or "more than 90" may be true of the sentence meant, or of another."""
    comparison = odds.comparison
    quantity, target = comparison.figure.quantity, abs(comparison.target(meant)[0])
    if not meant.series.prose or quantity.is_cap:
        return False
    is_near = quantity.qualifier == "about" and distance(quantity, target) < _HEDGE_REACH
    return quantity.qualifier != "exact" and significant_digits(quantity) == 1 and (is_near or odds.match is not None)


def _by_label(blank: Comparison, query: Query, lookup: Lookup) -> Comparison:
    """The comparison with the tables and, where they do not state the figure, with the prose."""
    options = lookup.tables(query)
    comparison = blank.over(options)
    match = comparison.confirming()
    filed_under_name = bool(blank.figure.heading) and blank.figure.tabular
    if (filed_under_name or not (match and match.series.primary)) and (
        for_part := _for_named_part(blank, query, lookup)
    ):
        return for_part
    in_statement = (
        bool(comparison.best) and comparison.best[0].series.primary and comparison.best[0].candidate.fit.asked > PERFECT
    )
    if (match and match.words >= EXACT) or (in_statement and comparison.best[0].words >= PERFECT):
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
        return None if is_beyond(figure, slip) else refute(comparison, slip, clear=True)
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
    if not is_sure(comparison):
        return None
    chosen = clear_choice(comparison)
    return refute(comparison, chosen or top, clear=chosen is not None)
