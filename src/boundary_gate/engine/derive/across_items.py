"""Relations between different items in one period: shares, ratios, differences and sums."""

from collections.abc import Callable, Set
from dataclasses import replace
from functools import cached_property

from boundary_gate.engine.derive.resolve import Resolver
from boundary_gate.engine.derive.sides import Side, listed, two_sides
from boundary_gate.engine.derive.terms import Term, alike, combine, doubted, each, share, total
from boundary_gate.engine.match.wording import PARTIAL, Query
from boundary_gate.language.claims.figure import NO_TERMS, Figure
from boundary_gate.language.claims.labels import terms_of
from boundary_gate.language.parse.periods import When
from boundary_gate.language.parse.tokens import label_terms
from boundary_gate.language.parse.units import PERCENT, POINTS
from boundary_gate.language.parse.vocabulary import ITEMS, is_item, is_specific

ABOUT_RATES = frozenset(label_terms("percent, percentage, ratio, rate, pct"))
"""Words that say what kind of figure it is, not what it is of."""
REVENUE = Query(frozenset({"@revenue"}), frozenset({"@revenue"}))
_TOTAL = frozenset({"total"})
_LEAST_FIT = 0.3


def _divide(pair: list[Term]) -> Term:
    top, bottom = pair
    if top.used == bottom.used or (top.shown_in is None) != (bottom.shown_in is None):
        raise ValueError("not two comparable figures")
    return share(top, bottom)


class AcrossItems:
    """The items that one figure's wording names. `query` is the wording taken whole."""

    def __init__(self, figure: Figure, query: Query, resolver: Resolver) -> None:
        self.figure, self.query, self.resolver = figure, query, resolver
        phrase = figure.phrase
        self.per = any(
            a.term and b.text == "per" and c.term for a, b, c in zip(phrase, phrase[1:], phrase[2:], strict=False)
        )
        """As in "revenue per employee"."""

    @cached_property
    def divides(self) -> bool:
        """Whether the wording makes the figure one item over another."""
        figure = self.figure
        if (
            any(ITEMS[term].unit in ("%", "x") for term in figure.label if term in ITEMS)
            and "~share" not in figure.cues
        ):
            return False
        slashed = any(token.text == "/" for token in figure.phrase) and sum(map(is_item, figure.label)) == 2
        named = "ratio" in figure.label or (
            figure.dimension == PERCENT and not figure.relation and bool(figure.label & ABOUT_RATES - {"rat"})
        )
        return (
            self.per
            or slashed
            or named
            or figure.relation in ("share", "ratio")
            or bool(figure.cues & {"~share", "~ratio"})
        )

    @cached_property
    def _sides(self) -> tuple[Side, Side] | None:
        return self._best_sides(None)

    @property
    def main_query(self) -> Query:
        """What to ask the sources for the periods that the figure could be about."""
        return self._side_query(*self._sides) if self.divides and self._sides else self.query

    def quotient(self, when: When | None) -> list[Term]:
        if self._sides is None:
            return self._share_of_whole(when) if self.figure.dimension in (PERCENT, POINTS) else []
        top, bottom = self._sides
        values = [self._values(top, bottom, when), self._values(bottom, top, when)]
        if self.per:
            return each(lambda pair: replace(combine("/", *pair), unit=pair[0].unit), values)
        if any(term.is_percent and term.used == 100 for term in values[1]):  # the table is in percentages already
            return [term for term in values[0] if term.is_percent]
        quotients = each(_divide, values)
        whole_first = "~share" in self.figure.cues and self.figure.phrase[len(top)].text in ("by", "from")
        if whole_first and quotients and abs(quotients[0].used) > 100:  # "the share of sales from Asia"
            return each(_divide, values[::-1])
        return quotients

    def _share_of_whole(self, when: When | None) -> list[Term]:
        """A share that does not say of what is of its own total, or of revenue."""
        query = self.query
        items = frozenset(filter(is_item, query.label | query.subject))
        part = query.swap(REVENUE.label, ()) if len(items) > 1 else query
        return self.share_of(part, [Query(_TOTAL | items, items, context=query.context - query.label), REVENUE], when)

    def share_of(self, part: Query, wholes: list[Query], when: When | None) -> list[Term]:
        parts = [term for term in self.resolver.value(part, when)[:6] if not term.is_percent]
        return doubted(
            each(_divide, [parts, [term for whole in wholes for term in self.resolver.value(whole, when)[:2]]])
        )

    def difference(self, when: When | None) -> list[Term]:
        says_so = any(token.text in ("between", "than", "difference", "gap") for token in self.figure.phrase)
        sides = self._best_sides({"and", "than", "versus", "vs", "from", "to"}) if says_so else None
        if sides is None:
            return []
        first, second = sides
        # In "the difference in rent between Leeds and York", the words before "between" belong to both.
        shared = max((at + 1 for at, token in enumerate(first) if token.text == "between"), default=0)
        second = second if any(map(is_item, terms_of(second))) else [*first[:shared], *second]
        values = [self._values(first, second, when), self._values(second, first, when)]
        return [term for term in each(lambda pair: combine("-", *alike(pair)), values) if len(term.operands) > 1]

    def members(self, compute: Callable[[list[Term]], Term], when: When | None) -> list[Term]:
        """Over the items of a list, as in "A, B and C together"."""
        parts = listed(self.figure.phrase)
        common = self.figure.label.difference(*(terms_of(part[-1:]) for part in parts))
        queries = [(query := self._side_query(part, ()))._replace(context=query.context | common) for part in parts[:7]]
        if not 1 < len(queries) < 7 or min(map(self.fit, queries)) < PARTIAL:
            return []
        terms = each(lambda terms: compute(alike(terms)), [self.resolver.value(query, when)[:3] for query in queries])
        return [term for term in terms if len(term.operands) == len(queries)]

    def fit(self, query: Query) -> float:
        """How well the sources, or a definition, answer a query."""
        if len(query.label) == 1 and any(ITEMS[term].formulas for term in query.label if term in ITEMS):
            return 1.0
        return next((option.fit.rank for option in self.resolver.options(query)), 0.0)

    def _side_query(self, side: Side, other: Side) -> Query:
        figure, label = self.figure, terms_of(side) - ABOUT_RATES
        if (
            side
            and side[0].start <= figure.quantity.start
            and not any(map(is_specific, label))
            and "total" not in label
        ):
            label = figure.label - terms_of(other) - ABOUT_RATES
        items, theirs = frozenset(filter(is_item, label)), terms_of(other) - label
        subject = NO_TERMS if items else frozenset(filter(is_item, theirs | figure.subject))
        context = (figure.context - theirs) | (theirs if label <= _TOTAL else NO_TERMS)
        if side and side[0].start > figure.quantity.start:  # in "North had 5% of sales", the sales are not North's
            context = frozenset(filter(is_item, context)) if items else context
        return Query(label, (label & figure.firm) | items if items else label, subject, context, owner=figure.owner)

    def _fit_as_list(self, side: Side, other: Side) -> float:
        parts = listed(side)
        return min(self.fit(self._side_query(part, other)) for part in parts) - 0.05 if len(parts) > 1 else 0.0

    def _side_fit(self, side: Side, other: Side) -> float:
        if not terms_of(side) - ABOUT_RATES and side[0].start > other[0].start:
            return 0.8 if any(token.when for token in other) else 0.0  # only a period: the same item at another time
        return max(self.fit(self._side_query(side, other)), self._fit_as_list(side, other))

    def _best_sides(self, dividers: Set[str] | None) -> tuple[Side, Side] | None:
        phrase = self.figure.phrase
        cuts = [(a, b) for a, b in two_sides(self.figure) if dividers is None or phrase[len(a)].text in dividers]
        fits = [min(self._side_fit(a, b), self._side_fit(b, a)) for a, b in cuts]
        return cuts[fits.index(max(fits))] if fits and max(fits) >= _LEAST_FIT else None

    def _values(self, side: Side, other: Side, when: When | None) -> list[Term]:
        own = [token.when for token in side if token.when]
        if own and any(token.when for token in other) and self.figure.relation not in ("average", "cagr"):
            when = own[-1].within(when)
            side, other = (side, other) if terms_of(side) - ABOUT_RATES else (other, side)
        query = self._side_query(side, other)
        if self._fit_as_list(side, other) > self.fit(query):
            values = [self.resolver.value(self._side_query(part, other), when)[:3] for part in listed(side)]
            return each(lambda terms: total(alike(terms)), values)
        is_whole = self.figure.relation == "share" and side[-1].start > self.figure.quantity.start
        if (
            is_whole
            and all(map(is_item, query.label))
            and any(o.series.records for o in self.resolver.options(query)[:1])
        ):
            query = query._replace(label=query.label | _TOTAL)  # "of revenue" is of every row's
        return self.resolver.value(query, when)[:8]
