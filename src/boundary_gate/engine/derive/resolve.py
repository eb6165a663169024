"""The value of an item in a period: from a source, as a total of rows, or by a measure's definition."""

from collections.abc import Callable, Iterator
from dataclasses import replace

from boundary_gate.engine.derive.ledger import Ledger
from boundary_gate.engine.derive.measures import AVERAGE, PREVIOUS, formulas_of, margin_of
from boundary_gate.engine.derive.terms import MOST_READINGS, Term, alike, combine, constant, doubted, each, mean, total
from boundary_gate.engine.match.lookup import Candidate, Lookup, Option, candidates
from boundary_gate.engine.match.scope import in_main_statement, is_out_of_scope
from boundary_gate.engine.match.wording import CLOSE, EXACT, PARTIAL, TIE, Query
from boundary_gate.language.claims.expressions import Leaf, Node
from boundary_gate.language.parse.periods import When
from boundary_gate.language.parse.units import NAMED_UNITS, PERCENT_UNIT
from boundary_gate.language.parse.vocabulary import ITEMS, is_item, is_rate_item
from boundary_gate.sources.facts.calendar import Timing

_LEAST_FIT = 0.3
_DEEPEST = 2  # definitions within definitions
_REVENUE = frozenset({"@revenue"})


class Resolver:
    """Answers "what was X in period P?" with every fair reading, wrong values from the handoffs included."""

    def __init__(self, lookup: Lookup, ledger: Ledger) -> None:
        self.lookup, self.ledger = lookup, ledger
        self._options: dict[Query, list[Option]] = {}
        self._stated: dict[tuple[Query, When | None, bool], list[Term]] = {}

    def options(self, query: Query, *, changes: bool = False) -> list[Option]:
        """The series that best answer a query. Rows that are themselves changes count only if asked for."""
        if query not in self._options:
            found = self.lookup.tables(query)
            if not found or found[0].fit.words < CLOSE:
                prose = (o for o in self.lookup.prose(query) if o.source.is_short or o.fit.words >= EXACT)
                found = sorted([*found, *prose], key=lambda option: -option.fit.rank)
            self._options[query] = [o for o in found if o.fit.words >= _LEAST_FIT or _may_be_a_part(query, o)]
        found = self._options[query]
        levels = [option for option in found if option.series.relation != "change"]
        if changes or (
            found and found[0].source.is_short and not (levels and levels[0].fit.rank >= found[0].fit.rank - 0.2)
        ):
            return found
        return levels

    def periods(self, query: Query) -> list[When]:
        """The periods that the best series has, in order. A measure has those of revenue."""
        options = self.options(query)
        is_measure = any(ITEMS[term].formulas or ITEMS[term].means for term in query.label if term in ITEMS)
        if is_measure and not (options and options[0].fit.words >= PARTIAL):
            options = self.options(Query(_REVENUE, _REVENUE))
        tied = [option.series for option in options if option.fit.rank >= options[0].fit.rank - 0.02]
        tied = [series for series in tied if series.primary] or tied
        found = dict.fromkeys(
            e.when for series in tied if series.group == tied[0].group for e in series.entries if e.when
        )
        if found and all(when.back for when in found):  # "from 20% to 25%": the second has no date but is the later
            found[When()] = None
        return sorted(found, key=lambda when: (when.order, -(when.months or 0)))

    def value(self, query: Query, when: When | None, depth: int = 0, *, changes: bool = False) -> list[Term]:
        """The readings of an item, the surest first."""
        key = (query, when, changes)
        if key not in self._stated:
            self._stated[key] = self._from_sources(query, when, changes)
        stated = self._stated[key]
        defined = list(self._by_definition(query, when, depth)) if depth < _DEEPEST else []
        # A definition never outranks the source's own amount, but a writer may have used it on wrong inputs.
        if any(term.sure for term in stated) and not any(map(is_rate_item, query.label)):
            defined = doubted(defined)
        terms = []
        for group in (stated, defined):
            terms += [*group, *(wrong for term in group if not term.wrong for wrong in self.ledger.misstatements(term))]
        return sorted(terms, key=lambda term: not term.sure)[:MOST_READINGS]

    def _from_sources(self, query: Query, when: When | None, changes: bool) -> list[Term]:
        totals = self._added_up(query, when)
        found = [c for c in candidates(self.options(query, changes=changes)[:60], when) if c.fit.words >= _LEAST_FIT]
        undated = [c for c in found if c.timing == Timing.UNKNOWN and (when is None or c.source.is_short)]
        timely = [c for c in found if c.timing >= Timing.ALSO] or undated
        is_rate = any(map(is_rate_item, query.label))
        timely = [c for c in timely if not is_rate or c.entry.unit == PERCENT_UNIT or abs(c.entry.number) <= 100]
        if not timely:
            return totals
        short, top = timely[0].source.is_short, timely[0].fit.rank
        near = [c for c in timely if c.fit.rank >= top - (0.2 if short else 0.12)]
        best = [c for c in near if c.fit.rank >= top - (0.03 if short else TIE)]
        best = _preferring(best, lambda c: c.timing == Timing.SAME)
        best = in_main_statement(_preferring(best, lambda c: c.entry.series.primary))
        best = _preferring(best, lambda c: is_rate == (c.entry.unit == PERCENT_UNIT))
        distinct: dict[float, Candidate] = {}
        for candidate in (*best, *near):
            distinct.setdefault(abs(candidate.entry.number), candidate)
        sure = [
            c for c in best if c.fit.words >= (CLOSE if short else EXACT) and not (when and totals and c in undated)
        ]
        sure = [c for c in sure if short or not is_out_of_scope(query, c)]
        return [leaf(candidate, sure=candidate in sure) for candidate in list(distinct.values())[:4]] + totals

    def _added_up(self, query: Query, when: When | None) -> list[Term]:
        """The total over the rows that the wording leaves open."""
        rows = self.rows(query, when)
        if len(rows) < 2 or rows[0].is_percent or any(series.relation or series.rate_like for series in rows[0].series):
            return []
        dates = {entry.when for row in rows for entry in row.entries}
        totals = each(lambda terms: total(alike(terms)), ([row] for row in rows))
        return totals if "total" in query.label or (when and when.months == 12 and len(dates) > 1) else doubted(totals)

    def rows(self, query: Query, when: When | None) -> list[Term]:
        """The cells of one column that answer every word of a query, whatever else their rows say."""
        summable = [
            o
            for o in self.options(query)
            if o.series.records or ("total" in query.label and o.source.is_short and not o.series.prose)
        ]
        cells = [c for c in candidates(summable, when) if c.timing >= Timing.INSIDE]
        if not cells:
            return []
        top = max(cells, key=lambda c: (c.fit.asked, c.fit.rank))
        series = top.entry.series
        cells = [
            c
            for c in cells
            if c.fit.asked >= top.fit.asked - 0.05 and c.entry.series.group == series.group and c.source is top.source
        ]
        elsewhere = [c for c in cells if c.entry.series.column != series.column]
        if series.records and all(c.fit.rank < top.fit.rank for c in elsewhere):
            cells = [c for c in cells if c.entry.series.column == series.column]
        elif elsewhere and (series.records or len({c.entry.where for c in cells}) > 1):
            return []  # neither one column nor one row
        parts = [c for c in cells if "total" not in c.entry.series.name]
        if len(parts) < len(cells) and not series.records:
            return []
        return [leaf(c, sure=top.fit.asked >= CLOSE and series.records) for c in parts]

    def _by_definition(self, query: Query, when: When | None, depth: int) -> Iterator[Term]:
        items = sorted(filter(is_item, query.label))
        formulas: list[tuple[str, Node]] = []
        if len(items) == 2 and "@margin" in items:
            formulas = [("@margin", margin_of(next(item for item in items if item != "@margin")))]
        elif len(items) == 1:
            meant = [f"@{item}" for item in ITEMS["@margin"].means] if items == ["@margin"] else items
            formulas = [(item, formula) for item in meant for formula in formulas_of(item)]
        for item, formula in formulas:
            unit = ITEMS[item].unit
            for term in self._evaluate(formula, query.swap(items, ()), when, depth):
                if unit in ("%", "x"):
                    term = term.as_percent()
                elif unit == "day":
                    term = replace(term, unit=NAMED_UNITS["day"])
                yield term.doubted() if ITEMS[item].open or items == ["@margin"] else term

    def _evaluate(self, node: Node, scope: Query, when: When | None, depth: int) -> list[Term]:
        if not isinstance(node, Leaf):
            sides = [self._evaluate(side, scope, when, depth) for side in (node.left, node.right)]
            checked = alike if node.operator != "*" and all(side and side[0].operands for side in sides) else list
            return each(lambda terms: combine(node.operator, *checked(terms)), sides)
        if node.token and node.token.quantity:
            return [constant(node.token.quantity.size)]
        cue, item = node.words[0].term, node.words[-1].term

        def amounts(period: When | None) -> list[Term]:
            terms = [term for term in self.value(scope.swap((), [item]), period, depth + 1) if not term.is_percent]
            if terms and terms[0].sure and _is_of_statement(terms[0]):
                # The rows of notes would make nearly any margin, in one pairing or another.
                terms = [term for term in terms if term.sure or term.wrong or _is_of_statement(term)]
            return [term if ITEMS[item].signed else term.magnitude() for term in terms[:6]]

        if cue not in (AVERAGE, PREVIOUS):
            return amounts(when)
        earlier = amounts(when.earlier()) if when else []
        return each(lambda terms: mean(alike(terms)), [amounts(when), earlier]) if cue == AVERAGE else earlier


def _is_of_statement(term: Term) -> bool:
    return all(series.primary for series in term.series)


def _may_be_a_part(query: Query, option: Option) -> bool:
    return (option.series.records and option.fit.asked >= CLOSE) or (
        "total" in query.label and option.fit.asked >= EXACT
    )


def _preferring(found: list[Candidate], test: Callable[[Candidate], bool]) -> list[Candidate]:
    return list(filter(test, found)) or found


def leaf(candidate: Candidate, *, sure: bool) -> Term:
    """A source figure as an operand."""
    entry = candidate.entry
    amount = entry.amount
    term = Term(
        amount.value, amount.value, amount.slack, entry.unit, amount.shown_in, entry.text, (entry,), (entry,), sure=sure
    )
    if entry.unit is None and any(map(is_rate_item, entry.series.name)) and abs(entry.number) <= 100:
        number = entry.number * (100 if amount.fraction else 1)  # a margin printed with no percent sign
        slack = entry.step / 2 * (100 if amount.fraction else 1)
        return replace(
            term, used=number, right=number, slack=slack, unit=PERCENT_UNIT, shown_in=1.0, formula=f"{number:g}%"
        )
    return term
