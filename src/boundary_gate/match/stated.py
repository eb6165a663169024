"""The rule for figures that a source states: verified, refuted, or beyond what the sources can settle."""

from collections import Counter
from collections.abc import Set
from functools import cached_property

from boundary_gate.claims.figure import Dating, Figure
from boundary_gate.facts.calendar import Timing
from boundary_gate.match import reasons
from boundary_gate.match.lookup import Candidate, Lookup, candidates
from boundary_gate.match.values import allowance, distance, equals, nearest, satisfies, significant_digits, targets
from boundary_gate.match.wording import Query
from boundary_gate.model import Verdict
from boundary_gate.outcome import Outcome, unverified
from boundary_gate.parse.periods import When
from boundary_gate.parse.units import PERCENT, POINTS, currencies_differ
from boundary_gate.parse.vocabulary import ITEMS, is_item

# Tiers of fit between a claim's words and a fact's.
EXACT, CLOSE, PARTIAL, FAINT = 0.85, 0.7, 0.45, 0.2
_TIE = 0.07  # facts this near to the best are as likely to be meant
_BOUND_REACH = 0.3  # a loosely matched fact confirms "over 100" only if it is this near to 100
_BEYOND = frozenset(("~outside", "~assumed"))


def signed_target(figure: Figure, candidate: Candidate, target: float) -> float:
    """The target with the sign that the figure should have. A cost's sign is only a way of printing it."""
    series = candidate.entry.series
    matters = series.relation == "change" and figure.relation == "change" and not _prints_costs_negative(candidate)
    matters = matters or (
        any(ITEMS[term].signed for term in series.name | figure.label if term in ITEMS) and not series.relation
    )
    if matters and (
        figure.sign or (target < 0 and figure.tabular and not figure.quantity.bracketed and _is_profit(figure))
    ):
        return target
    return abs(target) * (figure.sign or 1)


def _is_profit(figure: Figure) -> bool:
    return bool(figure.label & {"@net_income", "@operating_income", "@profit", "@eps", "@gross_profit"})


def _prints_costs_negative(candidate: Candidate) -> bool:
    """A cash flow statement shows a rise in an asset as a negative."""
    return "@cash_flow_statement" in candidate.entry.series.title


class Comparison:
    """One figure held against every fact that its words point to."""

    def __init__(self, figure: Figure, lookup: Lookup, mentioned: Set[When], flat: float | None) -> None:
        self.figure, self.lookup, self.mentioned, self.flat = figure, lookup, mentioned, flat
        self.query = Query.of(figure)
        found = self._usable(list(candidates(lookup.tables(self.query), figure.when)))
        settled = any(c.fit.words >= EXACT and c.timing >= Timing.ALSO and not c.index.is_short for c in found)
        near = float(figure.quantity.number), allowance(figure.quantity, flat)
        prose = lookup.prose(self.query, near)
        if not settled:
            prose += [option for option in lookup.prose(self.query, None) if not option.index.prose.short]
        self.found = found + self._usable(list(candidates(list(dict.fromkeys(prose)), figure.when)))
        self.found.sort(key=lambda c: -c.fit.rank)

    def _usable(self, found: list[Candidate]) -> list[Candidate]:
        return [c for c in found if self._same_kind(c) is not None and targets(self.figure, c.amount)]

    def _same_kind(self, candidate: Candidate) -> bool | None:
        """True if the fact stands in the same relation to its item as the figure does; False if it might; else None."""
        figure, series = self.figure, candidate.entry.series
        mine, theirs = figure.relation, series.relation
        if ("~forecast" in figure.cues) != ("~forecast" in series.cues) and series.prose:
            return False if mine == theirs or figure.dimension == PERCENT else None
        if mine == theirs or {mine, theirs} <= {None, "share", "ratio"} or (mine, theirs) == (None, "average"):
            return True
        if mine == "average":
            return None if not series.prose and "~average" not in series.cues else False
        return (
            False
            if series.prose or figure.dimension in (PERCENT, POINTS) or mine == "sum" or theirs == "change"
            else None
        )

    def agrees(self, candidate: Candidate) -> bool:
        """Whether the figure states the fact's magnitude."""
        quantity, entry = self.figure.quantity, candidate.entry
        bound = quantity.qualifier in ("over", "under") and entry.qualifier not in ("over", "under")
        for target, slack in targets(self.figure, candidate.amount):
            if entry.qualifier == "about":
                slack = min(slack, 0.02 * abs(target))
            elif not bound:
                slack = 0.0
            if not (satisfies if bound else equals)(quantity, target, slack, self.flat):
                continue
            if not bound or distance(quantity, target) < _BOUND_REACH or candidate.fit.words >= EXACT:
                return True
        return False

    def _in_period(self, candidate: Candidate) -> bool:
        return candidate.timing >= Timing.UNKNOWN

    def _may_be_meant(self, candidate: Candidate) -> bool:
        """Whether a fact of another period could still be what a figure with no firm period means."""
        figure = self.figure
        if self._in_period(candidate):
            return True
        if figure.dating == Dating.STATED:
            return candidate.timing == Timing.PART and not any(
                c.timing == Timing.SAME and c.fit.rank >= candidate.fit.rank - _TIE for c in self.found
            )
        if figure.versus or candidate.timing == Timing.PART or candidate.entry.series.prose:
            return True
        compare = candidate.index.compare_periods
        return any(compare(when, candidate.entry.when) >= Timing.ALSO for when in figure.periods or self.mentioned)

    @cached_property
    def best(self) -> list[Candidate]:
        """The facts that the wording and the period single out, before any value is looked at."""
        timely = [c for c in self.found if self._in_period(c) and self._same_kind(c)]
        if not timely:
            return []
        tied = [c for c in timely if c.fit.rank >= timely[0].fit.rank - _TIE]
        for prefer in (
            lambda c: c.timing == Timing.SAME,
            lambda c: c.entry.series.primary,
            lambda c: not c.entry.series.prose,
        ):
            tied = [c for c in tied if prefer(c)] or tied
        if self.figure.when is None or self.figure.versus:
            tied = [c for c in tied if c.entry.versus == self.figure.versus] or tied
        return tied

    def _is_sure(self) -> bool:
        """Whether the best facts are so surely what is meant that disagreeing with them is an error."""
        figure = self.figure
        if not self.best or figure.cues & _BEYOND or (figure.quantity.spelled and not figure.unit and not figure.noun):
            return False
        if (
            len(figure.periods) > 1
            and figure.relation is None
            and figure.dating < Dating.STATED
            and "total" in figure.label
        ):
            return False
        top = self.best[0]
        series = top.entry.series
        if "~forecast" in figure.cues and not series.prose and not top.index.is_short:
            return False
        if currencies_differ(figure.unit, top.entry.unit or top.entry.currency) or top.entry.ambiguous:
            return False
        if not top.index.is_short:
            dated = top.timing >= Timing.ALSO or figure.when is None
            return (
                dated
                and top.fit.words >= (0.93 if series.prose else EXACT)
                and any(map(is_item, series.name | figure.label))
            ) or (dated and top.fit.words >= 0.95 and len(figure.label) > 1 and not series.prose)
        if not series.prose:
            return top.fit.words >= CLOSE
        if figure.dimension is None and (not figure.noun or figure.noun not in series.name):
            return top.fit.words >= CLOSE
        return top.fit.rank >= FAINT

    def _outranked(self, match: Candidate) -> bool:
        """Whether some fact that disagrees answers the wording clearly better than this one that agrees."""
        if not self.best or match in self.best:
            return False
        top, series = self.best[0], match.entry.series
        lead = top.fit.rank - match.fit.rank
        if top.entry.series.prose:
            return lead > 0.3 or (lead > 0.1 and top.entry.series.group == series.group and top.fit.words >= CLOSE)
        if top.fit.words < CLOSE:
            return lead > 0.25
        if (
            match.timing <= Timing.UNKNOWN
            and top.timing == Timing.SAME
            and self.figure.dating == Dating.STATED
            and not series.prose
        ):
            return (
                lead > -_TIE
                and any(
                    self.agrees(c) and c.timing == Timing.OTHER and c.fit.rank >= top.fit.rank - _TIE
                    for c in self.found
                )
            ) or lead > 0.2
        if top.entry.series.group == series.group:
            return top.fit.words - match.fit.words > _TIE or lead > 0.12
        return top.fit.words - match.fit.words > (0.35 if series.prose else 0.2)

    def _is_enough(self, match: Candidate) -> bool:
        """The more distinctive the value, the less the words must do."""
        digits = significant_digits(self.figure.quantity) + 2 * match.index.is_short
        if self.figure.cues & _BEYOND and not match.entry.series.cues & _BEYOND and match.fit.words < CLOSE:
            return False
        fit = match.fit
        if match.entry.series.prose and match.index.is_short:
            conflict = (
                any(map(is_item, self.figure.label))
                and any(map(is_item, match.entry.series.name))
                and fit.named < FAINT
            )
            return not conflict and (fit.asked >= 0.1 or fit.scoped > 0.15)
        return fit.words >= (FAINT if digits >= 4 else 0.3 if digits == 3 else PARTIAL if digits == 2 else CLOSE)

    def outcome(self) -> Outcome | None:
        """The verdict, or None where no fact is about this figure."""
        matches = [c for c in self.found if self.agrees(c)]
        usable = [c for c in matches if self._may_be_meant(c) and self._is_enough(c) and not self._outranked(c)]
        if usable:
            rank = usable[0].fit.rank
            tied = [c for c in usable if c.fit.rank >= rank - _TIE]
            return self._confirm(
                max(tied, key=lambda c: (c in self.best, self._has_sign(c), c.timing, c.entry.series.primary))
            )
        if self._is_sure():
            return self._refute(matches)
        if self.best and self.best[0].entry.ambiguous:
            return unverified(
                "ambiguous-decimal", reasons.ambiguous(self.best[0].entry.fact()), (self.best[0].entry.fact(),)
            )
        return None

    def _target(self, candidate: Candidate) -> tuple[float, float]:
        options = targets(self.figure, candidate.amount)
        if candidate.entry.scale is None and candidate.index.usual_scale and self.figure.quantity.scale:
            options = targets(
                self.figure,
                candidate.amount._replace(
                    value=candidate.entry.number * candidate.index.usual_scale, shown_in=candidate.index.usual_scale
                ),
            )
        target, slack = nearest(self.figure, options)
        return signed_target(self.figure, candidate, target), slack

    def _has_sign(self, candidate: Candidate) -> bool:
        target = self._target(candidate)[0]
        return not target or (target < 0) == (self.figure.sign < 0)

    def _confirm(self, match: Candidate) -> Outcome:
        figure, entry = self.figure, match.entry
        fact = entry.fact()
        target, slack = self._target(match)
        currency = entry.unit or entry.currency
        if currency and currencies_differ(figure.unit, currency):
            return Outcome(
                Verdict.REFUTED, "wrong-currency", reasons.other_currency(fact), (fact,), target, slack, currency.symbol
            )
        if not self._has_sign(match) and match.fit.words >= PARTIAL:
            return Outcome(Verdict.REFUTED, "wrong-sign", reasons.other_sign(fact), (fact,), target, slack)
        if (
            entry.scale is None and not satisfies(figure.quantity, target, slack, self.flat)
        ) or self._scale_is_doubtful(match):
            sure = next((c for c in self.best if c.entry.scale and abs(c.entry.number) == abs(entry.number)), None)
            return (
                self._refute([])
                if sure and self._is_sure()
                else unverified("unknown-scale", reasons.no_scale(fact), (fact,))
            )
        reason = reasons.stated(fact) + (
            " (it states no scale)" if entry.scale is None and figure.quantity.scale else ""
        )
        firm = match.fit.words >= CLOSE and bool(self._same_kind(match)) and match.timing >= Timing.UNKNOWN
        return Outcome(
            Verdict.VERIFIED, "stated", f"{reason}.", (fact,), abs(target) * (figure.sign or 1), slack, firm=firm
        )

    def _scale_is_doubtful(self, match: Candidate) -> bool:
        """Stored data is rarely in thousands, so a match that needs it to be proves little."""
        entry = match.entry
        if entry.scale is not None or not self.figure.quantity.scale:
            return False
        as_stored = equals(self.figure.quantity, entry.number / self.figure.factor, 0, self.flat)
        twin = any(c.entry.scale and abs(c.entry.number) == abs(entry.number) and not self.agrees(c) for c in self.best)
        return twin or (entry.series.records and not as_stored)

    def _refute(self, matches: list[Candidate]) -> Outcome:
        figure = self.figure
        chosen = self._clear_choice()
        top = chosen or self.best[0]
        fact = top.entry.fact()
        target, slack = self._target(top)
        coarser = [
            c
            for c in self.best
            if (t := self._target(c)) and t[1] > figure.quantity.step / 2 and equals(figure.quantity, *t, self.flat)
        ]
        if coarser and len(coarser) == len(self.best):
            return unverified("rounded-in-source", reasons.coarser(fact), (fact,))
        mistaken = next(
            (c for c in matches if c.fit.words >= CLOSE or c.entry.series.group == top.entry.series.group), None
        )
        mistaken = mistaken or self._in_same_table(top)
        rule, reason = reasons.mismatch(figure, fact, mistaken.entry.fact() if mistaken else None, target)
        evidence = (fact, *([mistaken.entry.fact()] if mistaken else []))
        return Outcome(
            Verdict.REFUTED, rule, reason, evidence, target if chosen else None, slack, firm=top.fit.words >= CLOSE
        )

    def _in_same_table(self, top: Candidate) -> Candidate | None:
        """The cell that a distinctive wrong figure was probably copied from."""
        if significant_digits(self.figure.quantity) < 3 or top.entry.series.prose:
            return None
        group = top.entry.series.group
        cells = (
            Candidate(entry, top.fit, top.index, Timing.UNKNOWN)
            for series in top.index.table(group)
            for entry in series.entries
        )
        return next((cell for cell in cells if cell.entry.when == top.entry.when and self.agrees(cell)), None)

    def _clear_choice(self) -> Candidate | None:
        """The one fact whose value a correction should have, if the best facts leave no doubt."""
        best = self.best
        if best[0].entry.series.prose:
            runner_up = next(
                (
                    c
                    for c in self.found
                    if c not in best
                    and self._in_period(c)
                    and self._same_kind(c)
                    and c.entry.value != best[0].entry.value
                ),
                None,
            )
            if runner_up and best[0].fit.rank - runner_up.fit.rank < 0.1:
                return None
        exact = [c for c in best if c.fit.rank >= best[0].fit.rank - 0.01]
        values = [abs(self._target(c)[0]) for c in exact]
        step = max(self.figure.quantity.step, *(2 * self._target(c)[1] for c in exact))
        if max(values) - min(values) <= step:
            return min(exact, key=lambda c: c.amount.slack)
        (value, votes), *_ = Counter(values).most_common(1)
        dated = len({c.entry.when.year if c.entry.when else None for c in exact}) == 1
        return exact[values.index(value)] if dated and votes >= 2 and votes > 0.6 * len(values) else None
