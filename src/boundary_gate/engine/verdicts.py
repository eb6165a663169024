"""From the probabilities of a figure's readings to its verdict."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from boundary_gate.engine.candidates.mentions import Said, row_of
from boundary_gate.engine.comparisons import as_worded
from boundary_gate.engine.ledger import Known
from boundary_gate.engine.outcome import Outcome, unverified
from boundary_gate.engine.passes import Passes
from boundary_gate.engine.presence import cannot_be_absent, is_surely_meant
from boundary_gate.engine.scorer import Thresholds
from boundary_gate.engine.scores import Reading, Scores
from boundary_gate.engine.shown import Calculation
from boundary_gate.engine.vetoes import EITHER_PERIOD, OTHER_BASIS, VETOES, may_be_of_either_period
from boundary_gate.language.claims.figure import Figure
from boundary_gate.model.records import FAILING, Verdict

_WORTH_NAMING = 0.3  # an unverified figure cites a candidate that is this likely
_LIKELY, _SUREST = 0.65, 0.99
_UNVERIFIED_IS_RIGHT = 0.8
_RIVAL = 0.2  # a stated fact or a traced error is the reason given, if it is this share as likely as the best


@dataclass
class Ruling:
    """A figure's verdict, and the probabilities behind it."""

    outcome: Outcome
    right: float = 0.0
    wrong: float = 0.0
    if_wrong: Outcome | None = None
    """The likeliest way in which it is wrong."""
    fixable: float = 0.0
    """How likely that way's value is to be the right one."""
    readings: Sequence[Reading] = ()
    is_plain: bool = False
    """A veto ruled out that the sources lack it."""


def rule_on(
    scores: Scores, row: int, settled: Mapping[Figure, Known], thresholds: Thresholds, tolerance: float | None
) -> Ruling:
    figure, readings = scores.passes.query.figures[row], scores.readings(row)
    ruling = _weigh(figure, readings, float(scores.listed[row]))
    if max(ruling.right, ruling.wrong) > _LIKELY and cannot_be_absent(figure, readings, scores):
        present = _as_present(ruling)
        ruling = present if is_surely_meant(figure, readings[0], scores) else replace(present, fixable=ruling.fixable)
    if figure.mood != "asserted":
        return _not_asserted(figure, ruling, thresholds)
    if shown := _shown(figure, settled, tolerance):
        ruling = _with_working(figure, ruling, shown, thresholds)
    if ruling.wrong >= thresholds.refute_at and ruling.if_wrong:
        outcome = replace(ruling.if_wrong, confidence=ruling.wrong)
        if ruling.fixable < thresholds.correct_at:
            outcome = replace(outcome, target=None)
        if outcome.entry and outcome.rule == "wrong-value" and not scores.passes.query.each_digits[row].bound:
            outcome = replace(outcome, mistaken=scores.mistaken_for(row, outcome.entry))
        if may_be_of_either_period(figure, outcome, scores.passes.query.figures):
            return Ruling(_EITHER_PERIOD, readings=readings)
    elif ruling.right >= thresholds.verify_at and ruling.outcome.accepted:
        if _repeats_lost_sign(figure, ruling.outcome, scores.passes):
            return Ruling(replace(ruling.outcome, verdict=Verdict.UNVERIFIED, rule="unclear"), readings=readings)
        outcome = as_worded(replace(ruling.outcome, confidence=ruling.right), scores.passes, row)
        if outcome.failing:
            return Ruling(outcome, wrong=ruling.right, if_wrong=outcome, readings=readings)
    else:
        outcome = shown if shown and not shown.settled else _unsettled(figure, ruling)
    return replace(ruling, outcome=_as_repeat(outcome, scores.passes, row))


def _as_present(ruling: Ruling) -> Ruling:
    """Share out among the readings what was left for "no candidate"."""
    settling = sum(each.probability for each in ruling.readings if each.outcome.settled)
    right, wrong, fixable = (
        max(it, min(it / settling, _SUREST)) for it in (ruling.right, ruling.wrong, ruling.fixable)
    )
    return replace(ruling, right=right, wrong=wrong, fixable=fixable, is_plain=True)


def _weigh(figure: Figure, readings: Sequence[Reading], listed: float) -> Ruling:
    """Add up the readings under which the figure is right, and those under which it is wrong.

    `listed` is how likely some candidate is to have the right value, if the figure is wrong.
    """
    right, wrong = ([each for each in readings if getattr(each.outcome, side)] for side in ("accepted", "failing"))

    def total(some: Sequence[Reading]) -> float:
        """Doubt about a wrong input compounds, so that one doubtful refutation does not become a row of them."""
        return min(1.0, sum(each.probability * each.outcome.confidence for each in some))

    mass = sum(each.probability for each in right)
    sure = min(mass + _also_follows(right[0], readings), total(right) / mass) if right else 0.0

    ruling = Ruling(right[0].outcome if right else _NOT_FOUND, sure, total(wrong), readings=readings)
    facts = (each for each in right if each.outcome.entry and each.probability > _RIVAL * right[0].probability)
    if not figure.quantity.other_end and (stated := next(facts, None)):  # many a fact lies within a range
        ruling.outcome = stated.outcome
    if wrong:
        traced = (each for each in wrong if each.outcome.origin and each.probability > _RIVAL * wrong[0].probability)
        ruling.if_wrong = best = next(traced, wrong[0]).outcome
        valued = [each for each in wrong if each.outcome.target is not None]
        best = valued[0].outcome if valued and best.target is None else best
        if (target := best.target) is not None:
            near = max(figure.quantity.step / 2, 1e-3 * abs(target))
            ruling.fixable = total([each for each in valued if abs((each.outcome.target or 0) - target) <= near])
            ruling.fixable *= 1.0 if ruling.if_wrong.holds else listed
            ruling.if_wrong = replace(ruling.if_wrong, target=target, slack=best.slack)
    return ruling


def _also_follows(best: Reading, readings: Sequence[Reading]) -> float:
    """What weaker readings add under which the figure follows from unverified inputs. Most such inputs are right."""
    chance = sum(
        each.probability
        for each in readings
        if each.outcome.holds and (term := each.outcome.term) and not (term.grounded or term.wrong)
    )
    return _UNVERIFIED_IS_RIGHT * min(chance, best.probability)


def _shown(figure: Figure, settled: Mapping[Figure, Known], tolerance: float | None) -> Outcome | None:
    """What the arithmetic that the text shows makes of a result, or of an operand that stands for an earlier step."""
    if figure.working:
        operands = figure.working.operands.values()
        return (
            Calculation(figure.working, settled, tolerance).check(figure)
            if all(each in settled for each in operands)
            else None
        )
    calculation = figure.operand_of and Calculation(figure.operand_of, settled, tolerance)
    part = calculation and calculation.part_behind(figure)
    return calculation.check_step(part, figure) if calculation and part else None


def _with_working(figure: Figure, ruling: Ruling, shown: Outcome, thresholds: Thresholds) -> Ruling:
    """Shown arithmetic is exact, so it decides, unless a source states the item itself."""
    stated = sum(each.probability for each in ruling.readings if each.outcome.entry and each.outcome.accepted)
    if shown.verdict == Verdict.TAINTED or (shown.failing and stated < thresholds.verify_at):
        wrong = shown.confidence if shown.holds else 1 - stated
        if shown.target is None and ruling.if_wrong:
            return replace(
                ruling,
                right=0.0,
                wrong=max(wrong, ruling.wrong),
                if_wrong=replace(shown, target=ruling.if_wrong.target),
            )
        return replace(ruling, right=0.0, wrong=max(wrong, ruling.wrong), if_wrong=shown, fixable=wrong)
    against = sum(each.probability for each in ruling.readings if each.outcome.entry and each.outcome.failing)
    if shown.accepted and against < thresholds.refute_at:
        return replace(
            ruling, outcome=shown, right=max(ruling.right, min(shown.confidence, 1 - against)), wrong=against
        )
    return replace(ruling, if_wrong=ruling.if_wrong and replace(ruling.if_wrong, fits=shown.failing))


_NOT_FOUND = unverified("not-found", "No source clearly states this figure or the figures behind it.")
_EITHER_PERIOD = unverified(EITHER_PERIOD, VETOES[EITHER_PERIOD])
_BEYOND = unverified(
    "beyond-sources",
    "It is an assumption, a forecast, a benchmark or an adjusted figure that the sources do not state.",
)


def _not_asserted(figure: Figure, ruling: Ruling, thresholds: Thresholds) -> Ruling:
    """A figure that is asked about, denied, quoted as a mistake or supposed claims nothing, unless it denies a fact."""
    outcome, exact = ruling.outcome, figure.quantity.qualifier == "exact"
    if figure.mood == "denied" and exact and outcome.entry and ruling.right >= thresholds.refute_at:
        denial = Outcome(Verdict.REFUTED, "denied", outcome.entry, confidence=ruling.right)
        return Ruling(denial, wrong=ruling.right, if_wrong=denial, readings=ruling.readings)
    if figure.mood == "supposed" and outcome.accepted and ruling.right >= thresholds.verify_at:
        return replace(ruling, outcome=replace(outcome, confidence=ruling.right), wrong=0.0)
    return Ruling(
        unverified("not-asserted", f"The text does not assert it: it is {figure.mood}."), readings=ruling.readings
    )


def _unsettled(figure: Figure, ruling: Ruling) -> Outcome:
    best = ruling.readings[0] if ruling.readings else None
    if best and best.outcome.rule == OTHER_BASIS:
        return _BEYOND
    if best and best.probability >= _WORTH_NAMING:
        outcome = best.outcome
        if outcome.entry or (outcome.term and outcome.rule != "restated" and not outcome.restates):
            rule = outcome.rule if not outcome.settled else "unclear" if outcome.accepted else "doubted"
            reason = outcome.reason if rule in VETOES else ""
            return replace(outcome, verdict=Verdict.UNVERIFIED, rule=rule, target=None, origin=None, reason=reason)
    if figure.describes:
        return unverified("descriptor", "It only helps to name another figure.")
    return _BEYOND if figure.cues & {"~assumed", "~forecast", "~outside"} else _NOT_FOUND


def _repeats_lost_sign(figure: Figure, outcome: Outcome, passes: Passes) -> bool:
    """Whether it gives a negative fact with no minus, after the run was refuted for doing just that."""
    if not outcome.entry or outcome.entry.value >= 0 or figure.sign < 0:
        return False
    findings = (said.known.finding for said in (*passes.earlier, *passes.said) if said.known)
    facts = [fact for each in findings if each.rule == "wrong-sign" for fact in each.evidence[:1]]
    return bool(facts) and outcome.entry.fact() in facts


def _as_repeat(outcome: Outcome, passes: Passes, row: int) -> Outcome:
    """A figure that says of a fact what an earlier one said is that figure again, right or wrong."""
    if not (outcome.entry and outcome.settled) or outcome.restates:
        return outcome
    digits, origins = passes.query.each_digits[row], passes.sources.table.origins
    for said in (*passes.earlier, *passes.said):
        if said.known and said.fact is not None and origins[said.fact] is outcome.entry and _is_like(said, outcome):
            written = row_of(said, passes.sources)[0]
            if written.source_value and digits.equals(
                outcome.stated * written.value / written.source_value, digits.step / 2
            ):
                first = said.known.finding.restates or said.known.mention
                if outcome.accepted:
                    return replace(outcome, restates=first)
                return replace(outcome, rule="restated", restates=first, origin=said.known.finding.origin or first)
    return outcome


def _is_like(said: Said, outcome: Outcome) -> bool:
    assert said.known
    return said.known.verdict != Verdict.UNVERIFIED and (said.known.verdict in FAILING) == outcome.failing
