"""Figures computed with no working shown: changes, shares, ratios, sums, averages and named measures."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import pairwise

from boundary_gate.claims.figure import Dating, Figure
from boundary_gate.claims.labels import terms_of
from boundary_gate.derive.resolve import Resolver, alike, each
from boundary_gate.derive.sides import Side, listed, two_sides
from boundary_gate.derive.terms import Term, combine, compound_growth, growth, mean, share, total
from boundary_gate.facts.calendar import Timing
from boundary_gate.facts.entries import Entry
from boundary_gate.match.lookup import candidates
from boundary_gate.match.wording import PARTIAL, Query
from boundary_gate.parse.periods import When
from boundary_gate.parse.tokens import CHANGE
from boundary_gate.parse.units import PERCENT, POINTS
from boundary_gate.parse.vocabulary import ITEMS, is_item, is_specific

_REVENUE = frozenset({"@revenue"})
_TOTAL = frozenset({"total"})
_ABOUT_RATES = frozenset(("percent", "percentag", "ratio", "rat"))
_LONGEST_SPAN = 12


def _doubted(terms: list[Term]) -> list[Term]:
    return [term.doubted() for term in terms]


class Relations:
    """Every way in which one figure's wording says that it was computed."""

    def __init__(self, figure: Figure, resolver: Resolver) -> None:
        self.figure, self.resolver = figure, resolver
        query = Query.of(figure)
        self.query = (
            query.swap(_ABOUT_RATES & query.label, ()) if figure.relation and not query.label <= _ABOUT_RATES else query
        )
        self.query = self.query._replace(context=self.query.context | (query.label & _ABOUT_RATES))
        if (not any(map(is_item, query.label)) and figure.relation is None) or "@margin" in query.label:
            self.query = query
        self.is_rate = figure.dimension in (PERCENT, POINTS)
        self.nested = sum(token.term == CHANGE for token in figure.phrase) > (figure.relation == "change")

    def terms(self) -> Iterator[tuple[str, Term]]:
        """Each reading, with the name of its rule."""
        figure = self.figure
        rules: dict[str, Callable[[], list[Term]]] = {
            "change": self._change,
            "cagr": self._compound,
            "average": self._average,
        }
        if figure.relation in rules:
            yield from ((figure.relation, term) for term in rules[figure.relation]())
            if figure.relation == "change":
                yield from (("difference", term) for term in self._difference())
            return
        when = self._now()
        terms = self._level(when)
        yield from ((figure.relation or "measure", term) for term in terms if len(term.operands) > 1)
        yield from (("sum", term) for term in self._sum(when))
        if figure.dating < Dating.STATED and len(figure.periods) < 2 and figure.quantity.step < 1:
            for other in self._known_periods()[-3:]:
                yield from (
                    (figure.relation or "measure", t.doubted()) for t in self._level(other) if len(t.operands) > 1
                )
        if self.is_rate and figure.relation is None and not any(term.is_percent for term in terms):
            # "Capex: 6.0%" or "R&D -6.6%" leaves the relation to be guessed.
            guessed = (
                self._change() if figure.quantity.sign else self._against(self.query, [Query(_REVENUE, _REVENUE)], when)
            )
            yield from (("change" if figure.quantity.sign else "share", term.doubted()) for term in guessed)

    def _known_periods(self) -> list[When]:
        sides = self._best_sides() if self._divides else None
        return self.resolver.periods(self._side_query(sides[0], sides[1]) if sides else self.query)

    def _now(self) -> When | None:
        when = self.figure.when
        if when and (when.year or when.quarter or when.month or when.months):
            return when
        known = self._known_periods()
        return (known[-1].earlier(when.back) if when and when.back else known[-1]) if known else when

    @property
    def _divides(self) -> bool:
        figure = self.figure
        if any(ITEMS[term].unit for term in figure.label if term in ITEMS) and "~share" not in figure.cues:
            return False
        if self._per:
            return True
        slashed = any(token.text == "/" for token in figure.phrase) and sum(map(is_item, figure.label)) == 2
        hyphenated = "ratio" in figure.label or (
            figure.dimension == PERCENT and "percentag" in figure.label and not figure.relation
        )
        return (
            figure.relation in ("share", "ratio") or bool(figure.cues & {"~share", "~ratio"}) or slashed or hyphenated
        )

    @property
    def _per(self) -> bool:
        """As in "revenue per employee"."""
        phrase = self.figure.phrase
        return any(
            a.term and b.text == "per" and c.term for a, b, c in zip(phrase, phrase[1:], phrase[2:], strict=False)
        )

    def _level(self, when: When | None) -> list[Term]:
        """The item itself in one period, which may be a share or a ratio of two others."""
        direct = self.resolver.value(self.query, when, changes=self.nested)
        if not self._divides:
            return direct
        if self._per:
            return direct if direct and direct[0].sure else _doubted(self._quotient(when)) + direct
        return [term for term in direct if term.is_percent] + self._quotient(when)

    def _side_query(self, side: Side, other: Side) -> Query:
        label = terms_of(side) - _ABOUT_RATES
        figure = self.figure
        if (
            not any(map(is_specific, label))
            and side
            and side[0].start <= figure.quantity.start
            and "total" not in label
        ):
            label = figure.label - terms_of(other) - _ABOUT_RATES
        has_item = any(map(is_item, label))
        theirs = terms_of(other) - label
        subject = frozenset() if has_item else frozenset(filter(is_item, theirs | figure.subject))
        firm = label & figure.firm if has_item else label
        return Query(
            label,
            firm | frozenset(filter(is_item, label)),
            subject,
            (figure.context - theirs) | (theirs if label <= _TOTAL else frozenset()),
            owner=figure.owner,
        )

    def _fit(self, query: Query) -> float:
        options = self.resolver.options(query)
        defined = any(ITEMS[term].formulas for term in query.label if term in ITEMS) and len(query.label) == 1
        return 1.0 if defined else options[0].fit.rank if options else 0.0

    def _side_fit(self, side: Side, other: Side) -> float:
        if not terms_of(side) - _ABOUT_RATES and side[0].start > other[0].start:
            return 0.8 if any(token.when for token in other) else 0.0  # only a period: the same item at another time
        whole = self._fit(self._side_query(side, other))
        parts = listed(side)
        return max(
            whole, min(self._fit(self._side_query(part, other)) for part in parts) - 0.05 if len(parts) > 1 else 0
        )

    def _best_sides(self, dividers: set[str] | None = None) -> tuple[Side, Side] | None:
        phrase = self.figure.phrase
        cuts = [(a, b) for a, b in two_sides(self.figure) if dividers is None or phrase[len(a)].text in dividers]
        scored = [(min(self._side_fit(a, b), self._side_fit(b, a)), -at) for at, (a, b) in enumerate(cuts)]
        return cuts[-max(scored)[1]] if scored and max(scored)[0] >= 0.3 else None

    def _side(self, side: Side, other: Side, when: When | None) -> list[Term]:
        own = [token.when for token in side if token.when]
        both_dated = own and any(token.when for token in other) and self.figure.relation not in ("average", "cagr")
        when = own[-1].within(when) if both_dated else when
        if not terms_of(side) - _ABOUT_RATES and both_dated:
            side, other = other, side
        query = self._side_query(side, other)
        parts = [self._side_query(part, other) for part in listed(side)]
        if len(parts) > 1 and min(map(self._fit, parts)) - 0.05 > self._fit(query):
            return each(lambda terms: total(alike(terms)), [self.resolver.value(part, when)[:3] for part in parts])
        return self.resolver.value(query, when)[:8]

    def _quotient(self, when: When | None) -> list[Term]:
        sides = self._best_sides()
        if sides is None:
            items = frozenset(filter(is_item, self.query.label | self.query.subject))
            wholes = [
                Query(_TOTAL | items, items, context=self.query.context - self.query.label),
                Query(_REVENUE, _REVENUE),
            ]
            part = self.query.swap(_REVENUE, ()) if len(items) > 1 else self.query
            return _doubted(self._against(part, wholes, when)) if self.is_rate else []
        top, bottom = sides
        values = [self._side(top, bottom, when), self._side(bottom, top, when)]
        if self._per:
            return each(lambda pair: replace(combine("/", *pair), unit=pair[0].unit), values)
        in_percent = [
            term for term in values[0] if term.is_percent and any(t.is_percent and t.used == 100 for t in values[1])
        ]
        quotients = each(_divide, values)
        if (
            "~share" in self.figure.cues
            and quotients
            and abs(quotients[0].used) > 100
            and self.figure.phrase[len(top)].text in ("by", "from")
        ):
            quotients = each(_divide, values[::-1])  # "the share of sales from Asia"
        return in_percent or quotients

    def _against(self, part: Query, wholes: list[Query], when: When | None) -> list[Term]:
        parts = [term for term in self.resolver.value(part, when)[:6] if not term.is_percent]
        return each(_divide, [parts, [term for whole in wholes for term in self.resolver.value(whole, when)[:2]]])

    def _span(self) -> list[list[When]]:
        """The periods that an average or a total runs over; a second list where the wording leaves a choice."""
        periods = self.figure.periods
        years = next((when.years for when in periods if when.years), 0)
        named = sorted((when for when in periods if not when.years), key=lambda when: when.order)
        if len(named) > 1:
            first, last = named[0], named[-1]
            gap = (last.year or 0) - (first.year or 0)
            every = [last.earlier(back) for back in range(gap, -1, -1)] if 0 < gap < _LONGEST_SPAN else named
            only_these = len(named) > 2 or (
                not {"between", "from", "to", "-", "–", "through"} & {t.text for t in self.figure.phrase}
                and bool(self.figure.phrase)
                and any(t.when for t in self.figure.phrase)
            )
            return [every] if len(every) <= len(named) and gap else [named, every] if only_these else [every, named]
        now = self._now()
        if years and now:
            return [[now.earlier(back) for back in range(min(years, _LONGEST_SPAN) - 1, -1, -1)]]
        return []

    def _over(self, compute: Callable[[list[Term]], Term], spans: list[list[When]]) -> list[Term]:
        found = []
        for at, span in enumerate(spans):
            values = [self._level(when) for when in span]
            terms = each(lambda terms: compute(_of_one_kind(terms)), _in_step(values))
            found += terms if at == 0 else _doubted(terms)
        return found

    def _average(self) -> list[Term]:
        spans, now = self._span(), self._now()
        own = self.resolver.options(self.query)[:1]
        if (
            not spans
            and own
            and own[0].fit.words >= PARTIAL
            and "~average" in own[0].series.cues
            and self.figure.dating
        ):
            return self._quotient(now) if self._divides else []  # the source's own average, not one over years
        if not spans and self.figure.dating == Dating.STATED and now:
            spans = [[now.earlier(), now]]
        elif not spans and len(known := self._known_periods()) > 1:
            spans = [known[-_LONGEST_SPAN:], *([known[-2:]] if len(known) > 2 else [])]
            spans = spans[::-1] if self.figure.dating and not self.resolver.lookup.indexes[0].is_short else spans
        found = self._over(mean, spans) + _doubted(self._members(mean, now))
        rows = self.resolver.rows(
            [c for c in candidates(self.resolver.options(self.query), self.figure.when) if c.timing >= Timing.INSIDE]
        )
        return found + ([mean(rows)] if len(rows) > 1 else [])

    def _members(self, compute: Callable[[list[Term]], Term], when: When | None) -> list[Term]:
        """Over the items of a list, as in "A, B and C together"."""
        parts = listed(list(self.figure.phrase))
        queries = [self._side_query(part, []) for part in parts]
        queries = [
            query._replace(
                context=query.context | self.figure.label - frozenset().union(*(terms_of(p[-1:]) for p in parts))
            )
            for query in queries
        ]
        if not 1 < len(queries) < 7 or min(map(self._fit, queries)) < PARTIAL:
            return []
        terms = each(lambda terms: compute(alike(terms)), [self.resolver.value(query, when)[:3] for query in queries])
        return [term for term in terms if len(term.operands) == len(queries)]

    def _sum(self, when: When | None) -> list[Term]:
        figure = self.figure
        said = figure.relation == "sum" or "total" in figure.label
        terms = self._members(total, when)
        terms = terms if said and self._fit(self.query) < 0.8 else _doubted(terms)
        if len(figure.periods) > 1 or (figure.periods and figure.periods[0].years):
            over = self._over(total, self._span())
            terms += over if said else _doubted(over)
        elif said and figure.dating == Dating.NONE and 1 < len(known := self._known_periods()) < _LONGEST_SPAN:
            terms += _doubted(self._over(total, [known]))
        return terms

    def _ends(self) -> list[tuple[When, When]]:
        """The periods that a change may run between, the likeliest first."""
        figure = self.figure
        named = sorted((when for when in figure.periods if not when.years), key=lambda when: when.order)
        now = self._now()
        if "~sequential" in figure.cues and now:
            return [(now.previous(), now)]
        if len(named) > 1:
            return [(named[0], named[-1]), *(pairwise(named) if len(named) > 2 else ())]
        if now is None:
            return []
        if named and named[0] != now:
            return [(named[0].within(When(now.year)), now)]
        years = next((when.years for when in figure.periods if when.years), 0)
        if years:
            return [(now.earlier(n), now) for n in ((years, years - 1) if years < 3 else (years - 1, years)) if n]
        ends = [(now.earlier(), now)]
        known = self._known_periods()
        if now.quarter or (now.month and not now.day):
            ends = [*ends, (now.previous(), now)][
                :: 1 if "~yearly" in figure.cues or len({w.year for w in known}) > 1 else -1
            ]
        elif len(known) > 1 and known[-2].month != known[-1].month:
            ends.append((known[-2], known[-1]))
        return ends + [
            (a, b) for a, b in pairwise(known[-3:]) if figure.dating < Dating.STATED and a.months == b.months
        ]

    def _between(self, compute: Callable[[Term, Term, When, When], Term]) -> list[Term]:
        found: list[Term] = []
        for start, end in dict.fromkeys(self._ends()):
            values = _in_step([self._point(end), self._point(start)])
            terms = each(lambda pair, start=start, end=end: compute(*_of_one_kind(pair), start, end), values)  # type: ignore[misc]
            found += _doubted(terms) if found else terms
        return found

    def _point(self, when: When) -> list[Term]:
        level = self._level(when)
        if "~average" not in self.figure.cues or any(
            "~average" in f.series.cues for t in level[:1] for f in t.facts if hasattr(f, "series")
        ):
            return level
        return each(lambda terms: mean(_of_one_kind(terms)), _in_step([self._level(when.earlier()), level]))

    def _change(self) -> list[Term]:
        differences = self._between(lambda new, old, *_: combine("-", new, old))
        if self.figure.dimension not in (PERCENT, None):
            return [term for term in differences if term.is_percent or self.figure.dimension != POINTS]
        rates = self._between(lambda new, old, *_: growth(new, old))
        asks_rate = bool(self.figure.label & {"percent", "percentag"}) or any(
            t.text == "growth" for t in self.figure.phrase
        )
        if self.figure.dimension is None:
            return rates + _doubted(differences) if asks_rate else differences + _doubted(rates)
        points = [term for term in differences if term.is_percent or _is_bare_rate(term)]
        points = [replace(term, unit=self.figure.unit, shown_in=1.0) for term in points]
        return rates + points

    def _compound(self) -> list[Term]:
        return self._between(lambda new, old, start, end: compound_growth(new, old, _years_between(start, end)))

    def _difference(self) -> list[Term]:
        """Between two items, rather than two periods."""
        words = {token.text for token in self.figure.phrase}
        if not words & {"between", "than", "difference", "gap"} or len(self.figure.periods) > 1:
            return []
        sides = self._best_sides({"and", "than", "versus", "vs", "from", "to"})
        if sides is None:
            return []
        first, second = sides
        start = max((at + 1 for at, token in enumerate(first) if token.text == "between"), default=0)
        second = [*first[:start], *second] if not any(map(is_item, terms_of(second))) else second
        when = self._now()
        values = [self._side(first, second, when), self._side(second, first, when)]
        return [term for term in each(lambda pair: combine("-", *alike(pair)), values) if len(term.operands) > 1]


def _is_bare_rate(term: Term) -> bool:
    return term.unit is None and all(getattr(getattr(fact, "series", None), "rate_like", False) for fact in term.facts)


def _divide(pair: list[Term]) -> Term:
    top, bottom = pair
    if top.operands == bottom.operands or (top.shown_in is None) != (bottom.shown_in is None):
        raise ValueError("not two comparable figures")
    return share(top, bottom)


def _of_one_kind(terms: list[Term]) -> list[Term]:
    """The same item in several periods: from one row if from one table, and never one cell twice."""
    dates = [fact.when for term in terms for fact in term.facts[:1] if isinstance(fact, Entry)]
    if len({term.operands for term in terms}) < len(terms) or (
        None in dates and len(set(dates)) < 2 + (terms[0].used == terms[-1].used)
    ):
        raise ValueError("the same figure twice")
    labels = {tuple(f.series.name for f in term.facts if hasattr(f, "series")) for term in terms}
    return alike(terms if len(labels) == 1 else [term.doubted() for term in terms])


def _in_step(values: list[list[Term]]) -> list[list[Term]]:
    """Fewer readings of each as there are more periods, so that their combinations stay few."""
    return [terms[: 8 if len(values) == 2 else 4 if len(values) == 3 else 1] for terms in values]


def _years_between(start: When, end: When) -> int:
    years = (end.year or 0) - (start.year or 0)
    if years < 2:
        raise ValueError("nothing to compound")
    return years
