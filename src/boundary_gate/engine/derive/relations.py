"""Every way in which a figure's wording says that it was computed, where it shows no working."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial

from boundary_gate.engine.derive.across_items import ABOUT_RATES, REVENUE, AcrossItems
from boundary_gate.engine.derive.across_time import LONGEST_SPAN, AcrossTime
from boundary_gate.engine.derive.resolve import Resolver
from boundary_gate.engine.derive.terms import (
    Term,
    alike,
    combine,
    compound_growth,
    doubted,
    each,
    growth,
    mean,
    share,
    total,
)
from boundary_gate.engine.match.wording import CLOSE, PARTIAL, Query
from boundary_gate.language.claims.clauses import has_item
from boundary_gate.language.claims.figure import Dating, Figure
from boundary_gate.language.parse.periods import When
from boundary_gate.language.parse.tokens import CHANGE, CHANGE_VERBS
from boundary_gate.language.parse.units import MULTIPLE, PERCENT, POINTS

Between = Callable[[Term, Term, int], Term]
"""From the new value, the old, and the years between."""


class Relations:
    def __init__(self, figure: Figure, resolver: Resolver) -> None:
        self.figure, self.resolver = figure, resolver
        query = Query.of(figure)
        if figure.relation and not query.label <= ABOUT_RATES and "@margin" not in query.label:
            query = query.swap(ABOUT_RATES, ())._replace(context=query.context | (query.label & ABOUT_RATES))
        self.query = query
        self.items = AcrossItems(figure, query, resolver)
        self.time = AcrossTime(figure, lambda: resolver.periods(self.items.main_query))

    def terms(self) -> Iterator[tuple[str, Term]]:
        """Each reading, with the name of its rule."""
        relation = self.figure.relation
        rules: dict[str, Callable[[], list[Term]]]
        if relation == "change":
            rules = {"change": self._change, "difference": self._difference}
        elif relation == "cagr":
            rules = {"cagr": partial(self._between, compound_growth)}
        elif relation == "average":
            rules = {"average": self._average}
        else:
            rules = {"sum": self._sum, "change": self._unsaid_change, "share": self._unsaid_share}
            yield from ((relation or "measure", term) for term in self._computed_level())
        yield from ((rule, term) for rule, readings in rules.items() for term in readings())

    def _level(self, when: When | None) -> list[Term]:
        """The item itself in one period, which may be a share or a ratio of two others."""
        is_a_change = sum(token.term == CHANGE for token in self.figure.phrase) > (self.figure.relation == "change")
        direct = self.resolver.value(self.query, when, changes=is_a_change)
        if not self.items.divides:
            return direct
        if self.items.per:
            return direct if direct and direct[0].sure else doubted(self.items.quotient(when)) + direct
        return [term for term in direct if term.is_percent] + self.items.quotient(when)

    def _computed_level(self) -> list[Term]:
        figure = self.figure
        terms = self._level(self.time.now)
        if figure.dating < Dating.STATED and len(figure.periods) < 2 and figure.quantity.step < 1:
            terms = terms + doubted([term for when in self.time.available[-3:] for term in self._level(when)])
        if figure.dimension == MULTIPLE and not terms and self.time.now:  # "2.6 times last year's level"
            now = self.time.now.earlier(-1) if any(t.when and t.when.back for t in figure.phrase) else self.time.now
            values = [self.resolver.value(self.query, when)[:4] for when in (now, now.earlier())]
            terms = doubted(each(lambda pair: share(*_of_one_kind(pair)), values))
        return [term for term in terms if len(term.operands) > 1]

    @property
    def _is_bare_rate(self) -> bool:
        """As in "Capex: 6.0%" or "R&D -6.6%", where the relation is left to be guessed."""
        is_rate = self.figure.dimension in (PERCENT, POINTS) and self.figure.relation is None
        return is_rate and not any(term.is_percent for term in self._level(self.time.now))

    def _unsaid_change(self) -> list[Term]:
        return doubted(self._change()) if self.figure.quantity.sign and self._is_bare_rate else []

    def _unsaid_share(self) -> list[Term]:
        guessed = not self.figure.quantity.sign and self._is_bare_rate
        return self.items.share_of(self.query, [REVENUE], self.time.now) if guessed else []

    def _over(self, compute: Callable[[list[Term]], Term], spans: list[list[When]]) -> list[Term]:
        found: list[Term] = []
        for span in spans:
            terms = each(lambda terms: compute(_of_one_kind(terms)), _in_step([self._level(when) for when in span]))
            found += terms if span is spans[0] else doubted(terms)
        return found

    def _average(self) -> list[Term]:
        figure, spans, now = self.figure, self.time.spans(), self.time.now
        best = self.resolver.options(self.query)[:1]
        if not spans and figure.dating and any(o.fit.words >= PARTIAL and "~average" in o.series.cues for o in best):
            return (
                self.items.quotient(now) if self.items.divides else []
            )  # the source's own average, not one over years
        if not spans and figure.dating == Dating.STATED and now:
            spans = [[now.earlier(), now]]
        elif not spans and len(available := self.time.available) > 1:
            spans = [available[-LONGEST_SPAN:], *([available[-2:]] if len(available) > 2 else [])]
            if figure.dating and not any(option.source.is_short for option in best):
                spans.reverse()  # in accounts, a year's average is that of its opening and closing balances
        rows = self.resolver.rows(self.query, figure.when)
        return (
            self._over(mean, spans) + doubted(self.items.members(mean, now)) + ([mean(rows)] if len(rows) > 1 else [])
        )

    def _sum(self) -> list[Term]:
        figure = self.figure
        said = figure.relation == "sum" or "total" in figure.label
        terms = self.items.members(total, self.time.now)
        terms = terms if said and self.items.fit(self.query) < CLOSE + 0.1 else doubted(terms)
        if spans := self.time.spans():
            return terms + (self._over(total, spans) if said else doubted(self._over(total, spans)))
        if said and figure.dating == Dating.NONE and 1 < len(self.time.available) < LONGEST_SPAN:
            return terms + doubted(self._over(total, [self.time.available]))
        return terms

    def _point(self, when: When) -> list[Term]:
        """One end of a change: the level or, for "the change in the average", its mean with the year before."""
        level = self._level(when)
        if "~average" not in self.figure.cues or any("~average" in s.cues for term in level[:1] for s in term.series):
            return level
        return each(lambda terms: mean(_of_one_kind(terms)), _in_step([self._level(when.earlier()), level]))

    def _between(self, compute: Between) -> list[Term]:
        found: list[Term] = []
        for start, end in self.time.ends():
            step = partial(_step, compute, (end.year or 0) - (start.year or 0))
            terms = each(step, _in_step([self._point(end), self._point(start)]))
            found += doubted(terms) if found else terms
        return found

    @property
    def _may_compare_items(self) -> bool:
        """As in "exceeds cash flow by $3" and "$4 more than its debt", which need not be changes over time."""
        figure = self.figure
        if len(figure.periods) > 1 or figure.working:
            return False
        after = [token for token in figure.tokens[:80] if token.start >= figure.quantity.end][:5]
        than = next((at for at, token in enumerate(after[:2]) if token.text == "than"), len(after))
        worded = any(token.term == CHANGE or token.text in CHANGE_VERBS for token in figure.phrase)
        by = any(token.text == "by" for token in figure.phrase[-2:])
        names_other = has_item(after[than:]) and not any(token.when for token in after)
        return names_other or (by and not worded and not figure.direction)

    def _change(self) -> list[Term]:
        return doubted(self._over_time()) if self._may_compare_items else self._over_time()

    def _over_time(self) -> list[Term]:
        figure = self.figure
        differences = self._between(lambda new, old, _: combine("-", new, old))
        if figure.dimension not in (PERCENT, None):
            return [
                term
                for term in differences
                if term.is_percent or figure.dimension != POINTS or (figure.factor == 1 and not term.unit)
            ]
        rates = self._between(lambda new, old, _: growth(new, old))
        if figure.dimension is None:
            asks_rate = bool(figure.label & ABOUT_RATES - {"rat"}) or any(
                token.text == "growth" for token in figure.phrase
            )
            return rates + doubted(differences) if asks_rate else differences + doubted(rates)
        # "The margin rose 2%" may well mean two points.
        points = (t for t in differences if t.is_percent or (t.unit is None and all(s.rate_like for s in t.series)))
        return rates + [replace(term, unit=figure.unit, shown_in=1.0) for term in points]

    def _difference(self) -> list[Term]:
        return self.items.difference(self.time.now) if len(self.figure.periods) < 2 else []


def _step(compute: Between, years: int, pair: list[Term]) -> Term:
    new, old = _of_one_kind(pair)
    return compute(new, old, years)


def _of_one_kind(terms: list[Term]) -> list[Term]:
    """The same item in several periods: never one figure twice, and in doubt unless from rows of one name."""
    dates = [entry.when for term in terms for entry in term.entries[:1]]
    undated = None in dates and len(set(dates)) < 2 + (terms[0].used == terms[-1].used)
    if undated or len({term.operands for term in terms}) < len(terms):
        raise ValueError("the same figure twice")
    names = {tuple(series.name for series in term.series) for term in terms}
    return alike(terms if len(names) == 1 else doubted(terms))


def _in_step(values: list[list[Term]]) -> list[list[Term]]:
    """Fewer readings of each as there are more periods, so that their combinations stay few."""
    return [terms[: 8 if len(values) == 2 else 4 if len(values) == 3 else 1] for terms in values]
