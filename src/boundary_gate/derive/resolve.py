"""The value of an item in a period: from a source, or by a measure's definition."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import islice, product

from boundary_gate.claims.expressions import Leaf, Node
from boundary_gate.derive.ledger import Ledger
from boundary_gate.derive.measures import AVERAGE, PREVIOUS, formulas_of, margin_of
from boundary_gate.derive.terms import Term, combine, compatible, constant, mean, total
from boundary_gate.facts.calendar import Timing
from boundary_gate.facts.entries import Entry
from boundary_gate.match.lookup import Candidate, Lookup, Option, candidates
from boundary_gate.match.wording import CLOSE, EXACT, PARTIAL, TIE, Query
from boundary_gate.parse.periods import When
from boundary_gate.parse.units import NAMED_UNITS, PERCENT_UNIT
from boundary_gate.parse.vocabulary import ITEMS, is_item

_MOST_READINGS = 24


def each(compute: Callable[[list[Term]], Term], choices: Iterable[list[Term]]) -> list[Term]:
    """Compute over each choice of operands that are comparable; a choice with no result is left out."""
    results = []
    for chosen in islice(product(*choices), 8 * _MOST_READINGS):
        try:
            results.append(compute(list(chosen)))
        except (ArithmeticError, ValueError):
            continue
    return sorted(results, key=lambda term: not term.sure)[: 2 * _MOST_READINGS]


def alike(terms: list[Term]) -> list[Term]:
    """The terms, if they can be added or compared."""
    if not all(compatible(terms[0], term) for term in terms[1:]):
        raise ValueError("different units or scales")
    return terms


class Resolver:
    """Answers "what was X in period P?" with every fair reading, wrong values from the handoffs included."""

    def __init__(self, lookup: Lookup, ledger: Ledger) -> None:
        self.lookup, self.ledger = lookup, ledger
        self._stated: dict[tuple[Query, When | None, bool], list[Term]] = {}

    def options(self, query: Query, *, changes: bool = False) -> list[Option]:
        """The series that best answer a query. Rows that are themselves changes count only if asked for."""
        found = self.lookup.tables(query)
        if not found or found[0].fit.words < CLOSE:
            found = sorted(
                [*found, *(o for o in self.lookup.prose(query, None) if o.index.is_short or o.fit.words >= EXACT)],
                key=lambda o: -o.fit.rank,
            )
        found = [
            o
            for o in found
            if o.fit.words >= 0.3
            or (o.series.records and o.fit.asked >= CLOSE)
            or ("total" in query.label and o.fit.asked >= EXACT)
        ]
        levels = [option for option in found if option.series.relation != "change"]
        if levels and found and levels[0].fit.rank >= found[0].fit.rank - 0.2 and not changes:
            return levels
        return found if changes or (found and found[0].index.is_short) else levels

    def periods(self, query: Query) -> list[When]:
        """The periods that the best series has, in order."""
        options = self.options(query)
        if not options or options[0].fit.words < PARTIAL:
            measure = next(
                (term for term in sorted(query.label) if term in ITEMS and (ITEMS[term].formulas or ITEMS[term].means)),
                None,
            )
            options = self.options(Query(frozenset({"@revenue"}), frozenset({"@revenue"}))) if measure else options
        tied = [option for option in options if option.fit.rank >= options[0].fit.rank - 0.02]
        tied = [option for option in tied if option.series.primary] or tied
        entries = [
            entry for option in tied if option.series.group == tied[0].series.group for entry in option.series.entries
        ]
        found = dict.fromkeys(entry.when for entry in entries if entry.when)
        if found and all(when.back for when in found):  # "from 20% to 25%": the second has no date but is the later
            found[When()] = None
        return sorted(found, key=lambda when: (when.order, -(when.months or 0)))

    def value(self, query: Query, when: When | None, depth: int = 0, *, changes: bool = False) -> list[Term]:
        """The readings of an item, the surest first."""
        key = (query, when, changes)
        if key not in self._stated:
            self._stated[key] = self._from_sources(query, when, changes)
        stated = self._stated[key]
        terms = [*stated, *(wrong for term in stated for wrong in self.ledger.misstatements(term))]
        if depth < 2:
            # A definition never outranks the source's own figure, but a writer may have used it on wrong inputs.
            settled = any(term.sure for term in stated) and not any(
                ITEMS[t].unit == "%" for t in query.label if t in ITEMS
            )
            defined = list(self._by_definition(query, when, depth))
            terms += [term.doubted() if settled else term for term in defined]
            terms += [wrong for term in defined if not term.wrong for wrong in self.ledger.misstatements(term)]
        return sorted(terms, key=lambda term: not term.sure)[:_MOST_READINGS]

    def _from_sources(self, query: Query, when: When | None, changes: bool) -> list[Term]:
        options = self.options(query, changes=changes)
        rate = any(ITEMS[term].unit == "%" for term in query.label if term in ITEMS)
        found = [
            c
            for c in candidates(options if options and options[0].series.records else options[:60], when)
            if c.timing >= Timing.INSIDE
        ]
        timely = [
            c
            for c in found
            if c.timing >= Timing.ALSO or (c.timing == Timing.UNKNOWN and (when is None or c.index.is_short))
        ]
        timely = [c for c in timely if c.timing >= Timing.ALSO] or timely
        if rate and timely and not timely[0].index.is_short:
            timely = [c for c in timely if c.entry.unit == PERCENT_UNIT or abs(c.entry.number) <= 100]
        terms = self._added_up(query, found)
        timely = [c for c in timely if c.fit.words >= 0.3]
        if not timely:
            return terms
        top = timely[0].fit
        near = [c for c in timely if c.fit.rank >= top.rank - (0.2 if c.index.is_short else 0.12)]
        best = [c for c in near if c.fit.rank >= top.rank - (0.03 if c.index.is_short else TIE)]
        for prefer in (
            lambda c: c.timing == Timing.SAME,
            lambda c: c.entry.series.primary,
            lambda c: rate == (c.entry.unit == PERCENT_UNIT),
        ):
            best = [c for c in best if prefer(c)] or best
        needed = CLOSE if timely[0].index.is_short else EXACT
        by_value = {abs(c.entry.number): c for c in reversed([*best, *near])}
        ordered = [by_value[number] for number in dict.fromkeys(abs(c.entry.number) for c in [*best, *near])]
        return [
            leaf(
                c,
                sure=c in best and c.fit.words >= needed and (when is None or c.timing != Timing.UNKNOWN or not terms),
            )
            for c in ordered[:4]
        ] + terms

    def _added_up(self, query: Query, found: list[Candidate]) -> list[Term]:
        """The total over the rows that the wording leaves open."""
        rows = self.rows(found, any_table="total" in query.label)
        first = rows[0].facts[0] if rows else None
        if (
            len(rows) < 2
            or not isinstance(first, Entry)
            or rows[0].is_percent
            or first.series.relation
            or first.series.rate_like
        ):
            return []
        meant = "total" in query.label or all(c.timing == Timing.INSIDE for c in found[:1])
        return [
            term if meant else term.doubted()
            for term in each(lambda terms: total(alike(terms)), ([row] for row in rows))
        ]

    @staticmethod
    def rows(found: list[Candidate], *, any_table: bool = False) -> list[Term]:
        """The cells of one column that answer every word of a query, whatever else their rows say."""
        cells = [
            c for c in found if c.entry.series.records or (any_table and c.index.is_short and not c.entry.series.prose)
        ]
        if not cells:
            return []
        top = max(cells, key=lambda c: (c.fit.asked, c.fit.rank))
        series = top.entry.series
        rows = [c for c in cells if c.fit.asked >= top.fit.asked - 0.05 and c.entry.series.group == series.group]
        if series.records and all(c.fit.rank < top.fit.rank for c in rows if c.entry.series.column != series.column):
            rows = [c for c in rows if c.entry.series.column == series.column]
        if len({c.entry.series.column for c in rows}) > 1 and (
            series.records or len({c.entry.where for c in rows}) > 1
        ):
            return []
        parts = [c for c in rows if "total" not in c.entry.series.name]
        whole = series.records or len(parts) == len(rows)
        return [leaf(c, sure=top.fit.asked >= CLOSE and series.records) for c in parts] if whole else []

    def _by_definition(self, query: Query, when: When | None, depth: int) -> Iterator[Term]:
        items = sorted(filter(is_item, query.label))
        formulas: list[tuple[str, Node]] = []
        if len(items) == 2 and "@margin" in items:
            formulas = [("@margin", margin_of(next(item for item in items if item != "@margin")))]
        elif len(items) == 1:
            meant = [items[0], *(f"@{item}" for item in ITEMS[items[0]].means if items[0] == "@margin")]
            formulas = [(item, formula) for item in meant for formula in formulas_of(item)]
        for item, formula in formulas:
            unit = ITEMS[item].unit
            for term in self._evaluate(formula, query.swap(items, ()), when, depth):
                term = (
                    term.as_percent()
                    if unit in ("%", "x")
                    else replace(term, unit=NAMED_UNITS["day"])
                    if unit == "day"
                    else term
                )
                yield term.doubted() if ITEMS[item].open or items == ["@margin"] else term

    def _evaluate(self, node: Node, scope: Query, when: When | None, depth: int) -> list[Term]:
        if not isinstance(node, Leaf):
            sides = [self._evaluate(side, scope, when, depth) for side in (node.left, node.right)]
            checked = alike if node.operator != "*" and all(side and side[0].operands for side in sides) else list
            return each(lambda terms: combine(node.operator, *checked(terms)), sides)
        if node.token and node.token.quantity:
            return [constant(node.token.quantity.size)]
        cue, item = node.words[0].term, node.words[-1].term
        query = scope.swap((), [item])
        if cue in (AVERAGE, PREVIOUS) and when is None:
            return []
        earlier = when.earlier() if when else None
        periods = [when, earlier] if cue == AVERAGE else [earlier] if cue == PREVIOUS else [when]
        values = [
            [t if ITEMS[item].signed else t.magnitude() for t in self.value(query, p, depth + 1) if not t.is_percent][
                :6
            ]
            for p in periods
        ]
        return each(lambda terms: mean(alike(terms)), values) if cue == AVERAGE else values[0]


def leaf(candidate: Candidate, *, sure: bool) -> Term:
    entry, amount = candidate.entry, candidate.entry.amount
    unit = entry.unit
    rate = any(ITEMS[term].unit == "%" for term in entry.series.name if term in ITEMS)
    if unit is None and rate and abs(entry.number) <= 100:
        return Term(
            entry.number,
            entry.number,
            entry.step / 2,
            PERCENT_UNIT,
            1.0,
            f"{entry.number:g}%",
            (entry,),
            (entry,),
            sure=sure,
        )
    # A count or a sum of money in a table is exact enough; a rate's rounding can move a difference.
    return Term(
        amount.value, amount.value, amount.slack, unit, amount.shown_in, entry.text, (entry,), (entry,), sure=sure
    )
