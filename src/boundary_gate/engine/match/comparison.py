"""Hold one figure against the facts that its words point to, and say which of them it can mean."""

from collections.abc import Sequence, Set
from functools import cached_property
from typing import NamedTuple

from boundary_gate.engine.match.lookup import Candidate, Option, candidates
from boundary_gate.engine.match.scope import is_another_parts, is_another_thing
from boundary_gate.engine.match.values import (
    are_caps,
    digits_filter,
    distance,
    equals,
    nearest,
    satisfies,
    significant_digits,
    targets,
)
from boundary_gate.engine.match.wording import CLOSE, EXACT, FAINT, PARTIAL, TIE
from boundary_gate.language.claims.figure import Dating, Figure
from boundary_gate.language.claims.labels import names_item
from boundary_gate.language.parse.headers import sign_of
from boundary_gate.language.parse.periods import When
from boundary_gate.language.parse.quantities import Quantity
from boundary_gate.language.parse.units import MONEY, MULTIPLE, PERCENT, POINTS, TEMPERATURES, is_physical
from boundary_gate.language.parse.vocabulary import ITEMS, is_specific
from boundary_gate.sources.facts.calendar import Timing
from boundary_gate.sources.facts.entries import Series

_BOUND_REACH = 0.3  # a loosely matched fact confirms "over 100" only if it is this near to 100
_DOUBT = 0.7  # what is left of a fit where the fact may stand in another relation to its item


class Rival(NamedTuple):
    """A fact that the figure may mean."""

    candidate: Candidate
    rank: float
    same_kind: bool
    agrees: bool

    @property
    def series(self) -> Series:
        return self.candidate.entry.series

    @property
    def words(self) -> float:
        return self.candidate.fit.words

    @property
    def timing(self) -> Timing:
        return self.candidate.timing


class Comparison:
    def __init__(self, figure: Figure, mentioned: Set[When], others: Sequence[Figure], flat: float | None) -> None:
        """`mentioned` are the periods that the text speaks of, and `others` the figures near this one."""
        self.figure, self.mentioned, self.others, self.flat = figure, mentioned, others, flat
        self.rivals: list[Rival] = []

    def over(self, options: Sequence[Option], *, loosely: bool = False) -> "Comparison":
        """The comparison with these series, which come best first."""
        figure, made = self.figure, Comparison(self.figure, self.mentioned, self.others, self.flat)
        near_in_digits = digits_filter(figure.quantity, self.flat)
        contender = -1.0  # below this rank a fact matters only if it has the figure's digits
        for option in options:
            series = option.series
            outranked = option.fit.rank < contender and not series.prose
            if outranked and not any(near_in_digits(entry.number) for entry in series.entries):
                continue
            same_kind = self._same_kind(series)
            if same_kind is None and not loosely:
                continue
            rank = option.fit.rank * (1 if same_kind or loosely else _DOUBT)
            for candidate in candidates([option], figure.when):
                if readings := targets(figure, candidate.entry.amount):
                    made.rivals.append(Rival(candidate, rank, bool(same_kind), self._agrees(candidate, readings)))
                    if same_kind and candidate.timing == Timing.SAME and not (option.source.is_short or series.records):
                        contender = max(contender, rank - 2 * TIE)
        made.rivals.sort(key=lambda rival: -rival.rank)
        return made

    def is_taken(self, rival: Rival) -> bool:
        """Whether a neighbouring figure states this fact, as the 3 of "won 3-2" does when the 2 is being checked."""
        figure, entry = self.figure, rival.candidate.entry
        amount, compare = entry.amount, rival.candidate.source.compare_periods
        for other in self.others:
            beside = other.sentence is figure.sentence and not (figure.operand_of and figure.dating == Dating.STATED)
            distinct = beside or (other.label and other.label != figure.label)
            if (
                other is not figure
                and distinct
                and not (other.dating == Dating.STATED and compare(other.when, entry.when) == Timing.OTHER)
                and (other.dimension == figure.dimension or not rival.candidate.entry.unit)
                and other.quantity.number != figure.quantity.number
                and any(equals(other.quantity, target, 0, None) for target, _ in targets(other, amount))
            ):
                return True
        return False

    def _same_kind(self, series: Series) -> bool | None:
        """True if the fact stands in the same relation to its item as the figure does, False if it might, else None."""
        figure = self.figure
        mine, theirs = figure.relation, series.relation
        is_rate = figure.dimension in (PERCENT, POINTS, MULTIPLE)
        if series.prose and ("~forecast" in figure.cues) != ("~forecast" in series.cues):
            return False if mine == theirs or is_rate else None
        if mine in ("share", "ratio") and theirs is None and not is_rate:
            return series.rate_like or None
        if (
            figure.dimension == POINTS
            and not figure.sign
            and any(e.unit and e.unit.dimension == POINTS for e in series.entries[:1])
        ):
            return True  # a spread of 190 bps is a level
        if mine == theirs or {mine, theirs} <= {None, "share", "ratio"} or (mine, theirs) == (None, "average"):
            return True
        if mine == "average":
            return True if "~average" in series.cues and len(figure.periods) < 2 else False if series.prose else None
        return False if series.prose or is_rate or mine == "sum" or theirs == "change" else None

    def _agrees(self, candidate: Candidate, readings: list[tuple[float, float]]) -> bool:
        """Whether the figure states the fact's magnitude."""
        quantity, entry = self.figure.quantity, candidate.entry
        is_bound = quantity.qualifier in ("over", "under") and not are_caps(self.figure, entry)
        if is_bound and entry.qualifier not in ("over", "under"):
            kept = (target for target, slack in readings if satisfies(quantity, target, slack, self.flat))
            return any(distance(quantity, target) < _BOUND_REACH or candidate.fit.words >= EXACT for target in kept)
        hedged = entry.qualifier == "about"
        return any(
            equals(quantity, target, hedged * min(slack, 0.02 * abs(target)), self.flat) for target, slack in readings
        )

    @cached_property
    def tied(self) -> list[Rival]:
        """The facts of the right period that the wording fits best, before any value is looked at."""
        timely = [r for r in self.rivals if r.timing >= Timing.UNKNOWN and r.same_kind]
        if self.figure.dimension is None:  # a bare number is first of all a count or an amount
            timely = [r for r in timely if not _is_rate(r.candidate) or r.series.rate_like] or timely
        if "@eps" in self.figure.label:  # not the count of "shares used for earnings per share"
            timely = [r for r in timely if r.candidate.entry.step < 0.1] or timely
        if self.figure.dimension == MONEY:
            timely = [r for r in timely if r.candidate.entry.unit or "ratio" not in r.series.name] or timely
            timely = [
                r for r in timely if r.candidate.entry.unit or r.candidate.entry.currency or not r.series.records
            ] or timely
        elif self.figure.dimension not in (None, PERCENT):
            timely = [r for r in timely if r.candidate.entry.unit] or timely
        in_tables = [r for r in timely if not r.series.prose]
        if in_tables and in_tables[0].words >= EXACT:
            timely = in_tables
        # With no item to go by, a statement's row of that very name is as good as one that a neighbour's words suit.
        plain = not names_item(self.figure.label)
        return [r for r in timely if r.rank >= timely[0].rank - TIE or (plain and r.series.primary and r.words == 1)]

    @cached_property
    def best(self) -> list[Rival]:
        """Of those, the ones with the exact period, in a main statement."""
        best = self.tied
        best = [r for r in best if r.timing == Timing.SAME] or best
        best = [r for r in best if r.series.primary] or best
        if self.figure.when is None or self.figure.versus:
            best = [r for r in best if r.candidate.entry.versus == self.figure.versus] or best
        return best

    def confirming(self) -> Rival | None:
        """The fact that states the figure, if the wording allows it and no other fits clearly better."""
        usable = [
            r
            for r in self.rivals
            if r.agrees
            and self.may_be_meant(r)
            and not is_another_thing(self.figure, r.candidate)
            and not is_another_parts(self.figure, r.candidate)
            and self._is_enough(r)
            and not self._outranked(r)
        ]
        tied = [r for r in usable if r.rank >= usable[0].rank - TIE]
        return max(tied, key=lambda r: (r in self.best, self.has_sign(r), r.timing, r.series.primary), default=None)

    def scale_slip(self) -> Rival | None:
        """A fitting fact with the figure's very digits at a thousand times the scale, or a thousandth."""
        quantity = self.figure.quantity
        digits, settled = significant_digits(quantity), bool(self.best) and self.best[0].words >= EXACT
        if not quantity.scale or digits < (4 if settled else 2):
            return None
        for rival in self.rivals:
            if rival.words >= PARTIAL and rival.timing >= Timing.UNKNOWN and (rival.candidate.entry.scale or 1) > 1:
                target = self.target(rival)[0]
                if any(equals(quantity, target * factor, 0, None) for factor in (1e3, 1e-3)):
                    return rival
        return None

    def may_be_meant(self, rival: Rival) -> bool:
        """Whether the fact's period is the figure's, or could be where the figure's is not firm."""
        figure = self.figure
        if rival.timing >= Timing.UNKNOWN:
            return figure.when is not None or not self._is_outdated(rival)
        if figure.dating == Dating.STATED:
            whole = any(r.timing == Timing.SAME and r.rank >= rival.rank - TIE for r in self.rivals)
            at_its_end = rival.timing == Timing.INSIDE and rival.series.prose and not self.best
            return (rival.timing == Timing.PART and not whole) or at_its_end
        if rival.timing == Timing.PART or rival.series.prose or (figure.versus and not self._is_older(rival)):
            return True
        compare, when = rival.candidate.source.compare_periods, rival.candidate.entry.when
        if any(compare(other, when) >= Timing.ALSO for other in figure.periods):
            return True
        # Another period that the text speaks of will do, unless the assumed one has a figure of its own.
        has_its_own = any(
            r.timing == Timing.SAME and (r.series is rival.series or r.words >= EXACT) for r in self.rivals
        )
        return self.was_mentioned(rival) and not (has_its_own and figure.dating)

    def _is_older(self, rival: Rival) -> bool:
        """Whether a fact is from before the year-earlier period that a comparison implies, if that is known."""
        implied = next(
            (r.candidate.entry.when for r in self.best if r.timing == Timing.SAME and r.words >= EXACT), None
        )
        when = rival.candidate.entry.when
        return bool(implied and when and when.year and when.order < implied.order)

    def was_mentioned(self, rival: Rival) -> bool:
        """Whether the text speaks of the fact's period anywhere."""
        compare, when = rival.candidate.source.compare_periods, rival.candidate.entry.when
        return any(compare(other, when) >= Timing.ALSO for other in self.mentioned)

    def _is_outdated(self, rival: Rival) -> bool:
        """Whether the fact is an earlier year's, in a row that also has the source's latest."""
        entry, calendar = rival.candidate.entry, rival.candidate.source.calendar
        latest = calendar.latest.year if calendar.latest else None
        if (
            not (latest and entry.when and entry.when.year and entry.when.year < latest)
            or self.figure.versus
            or rival.series.prose
        ):
            return False
        return any(
            other.when and other.when.year == latest and other.number != entry.number for other in rival.series.entries
        )

    def _is_enough(self, match: Rival) -> bool:
        """The more distinctive the value, the less the words must do."""
        figure, words = self.figure, match.words
        if "~outside" in figure.cues - match.series.cues or ("~assumed" in figure.cues and words < CLOSE):
            return False
        is_bound = figure.quantity.qualifier in ("over", "under") and match.candidate.entry.qualifier == "exact"
        digits = 0 if is_bound else _written_digits(figure.quantity)
        row = match.series.row
        if digits > 2 and match.candidate.fit.asked >= EXACT and row and row <= figure.label:
            return True  # the row is named in full, though its column is not
        return words >= (
            0.1 if digits > 4 else FAINT if digits == 4 else 0.3 if digits == 3 else PARTIAL if digits == 2 else CLOSE
        )

    def _outranked(self, match: Rival) -> bool:
        """Whether some fact that disagrees answers the wording clearly better than this one that agrees."""
        if not self.best or match in self.best or any(r.agrees for r in self.best):
            return False
        top = self.best[0]
        lead, same_table = (
            top.rank - match.rank,
            top.series.group == match.series.group and top.candidate.source is match.candidate.source,
        )
        if top.series.prose:
            if not match.series.prose and match.words >= PARTIAL:
                return False
            return top.rank > 1.5 * match.rank + 0.1 or (lead > 0.1 and same_table and top.words >= CLOSE)
        if top.words < CLOSE:
            return lead > 0.25 or (same_table and top.rank > 1.4 * match.rank)
        # An undated cell must not excuse what a dated row shows to be another year's figure.
        undated = match.timing <= Timing.UNKNOWN < top.timing and self.figure.dating == Dating.STATED
        if undated and any(r.agrees and r.timing == Timing.OTHER and r.rank >= top.rank - TIE for r in self.rivals):
            return True
        if same_table and top.candidate.source.is_short and not all(map(top.candidate.source.knows, self.figure.label)):
            # An unknown word may be the other column's.
            return top.candidate.fit.asked > match.candidate.fit.asked + TIE
        if same_table:
            return top.words - match.words > TIE or lead > 0.12
        says_all = all(term in match.series.name for term in self.figure.firm if is_specific(term))
        if match.series.primary and not top.series.primary and (match.candidate.fit.asked >= EXACT or says_all):
            return False
        return top.words - match.words > 0.2

    def target(self, rival: Rival) -> tuple[float, float]:
        """What the figure's digits and sign would be if it stated this fact, and the fact's rounding."""
        figure, candidate = self.figure, rival.candidate
        amount, usual = candidate.entry.amount, candidate.source.usual_scale
        if candidate.entry.scale is None and usual and figure.quantity.scale:
            amount = amount._replace(value=amount.value * usual, slack=amount.slack * usual, shown_in=usual)
        readings = targets(figure, amount)
        if figure.quantity.scale and amount.shown_in and not (rival.agrees or figure.noun):
            readings = readings[:1]  # both scales are stated
        target, slack = nearest(figure, readings)
        return (target if self._sign_matters(rival.series, target) else abs(target) * (figure.sign or 1)), slack

    def _sign_matters(self, series: Series, target: float) -> bool:
        """A cost's sign is only a way of printing it; a profit's or a change's is a fact."""
        figure = self.figure
        if figure.relation == "change":
            if series.prose:
                return bool(figure.sign) and series.relation == "change" and "~directed" in series.cues
            # A cash flow statement prints a rise in an asset as a negative.
            is_change = series.relation == "change" and "@cash_flow_statement" not in series.title
            return (is_change and bool(figure.sign or figure.tabular)) or (
                series.rate_like and bool(figure.direction) and target < 0
            )
        if figure.dimension in TEMPERATURES:
            return figure.relation is None and (target < 0 or figure.sign < 0)
        if is_physical(figure.dimension) or (target > 0 and sign_of(series.header.lower().split()) < 0):
            return False  # a column headed "Loss" prints sizes
        signed = any(ITEMS[term].signed for term in series.name | figure.label if term in ITEMS)
        return (
            not (series.relation or figure.relation)
            and bool(figure.sign)
            and (signed or (figure.quantity.sign > 0 and target < 0))
        )

    def has_sign(self, rival: Rival) -> bool:
        target = self.target(rival)[0]
        return not target or (target < 0) == (self.figure.sign < 0)


def _written_digits(quantity: Quantity) -> int:
    """The zero of "$0.90" was chosen, unlike that of "90"."""
    digits = str(quantity.number).replace(".", "")
    return len(digits.lstrip("0") if quantity.step < 0.1 else digits.strip("0"))


def _is_rate(candidate: Candidate) -> bool:
    return candidate.entry.unit is not None and candidate.entry.unit.dimension in (PERCENT, POINTS)
