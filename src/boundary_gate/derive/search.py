"""Explain a loosely worded figure by the earlier figures that its sentence points to.

This can only confirm or taint. Pairs are tried in order of how directly the wording points to them, and only for as
long as a match by luck stays unlikely.
"""

from collections.abc import Iterator
from dataclasses import replace

from boundary_gate.claims.figure import Figure
from boundary_gate.derive.ledger import Known, Ledger
from boundary_gate.derive.named import luck
from boundary_gate.derive.terms import Term, combine, compatible, growth, mean, share
from boundary_gate.derive.verdicts import conclude, states
from boundary_gate.match.values import distance, significant_digits, targets
from boundary_gate.model import Verdict
from boundary_gate.outcome import Outcome
from boundary_gate.parse.units import MULTIPLE, PERCENT, POINTS
from boundary_gate.parse.vocabulary import family

_CHANCE = 0.04
_MOST_OPERANDS = 24
_NEAR = 160  # characters


def _pointing(figure: Figure, known: Known, report_id: str) -> float:
    """How directly the wording points to an earlier figure: 3 by its own label, down to 0 for not at all."""
    words = family(known.label)
    score = 0.0
    for worth, said in ((3, figure.label), (2, figure.subject), (1.5, figure.context), (0.7, figure.earlier_words)):
        if shared := len(words & family(said)):
            score = worth + 0.5 * shared / len(words)
            break
    if known.mention and known.mention.report_id == report_id:
        gap = abs(figure.start - known.mention.end)
        same_sentence = (
            figure.sentence[0].start <= known.mention.start <= figure.sentence[-1].start if figure.sentence else False
        )
        score = max(score, 2.5 if same_sentence else 1.5 if gap < _NEAR else 0) + 0.3 * (gap < _NEAR)
    if "@revenue" in known.label and len(known.label) == 1 and figure.dimension == PERCENT:
        score = max(score, 1.0)
    return score


def _operands(figure: Figure, ledger: Ledger, report_id: str) -> list[tuple[float, Known]]:
    best: dict[float, tuple[float, Known]] = {}
    for known in ledger.recent():
        if known.finding and known.term.used and (score := _pointing(figure, known, report_id)):
            key = float(f"{abs(known.term.used):.9g}")
            best[key] = max(best.get(key, (0.0, known)), (score, known), key=lambda entry: entry[0])
    return sorted(best.values(), key=lambda entry: -entry[0])[:_MOST_OPERANDS]


def _pair_terms(figure: Figure, a: Known, b: Known) -> Iterator[tuple[str, Term]]:
    """What two figures can make that is of the figure's kind."""
    x, y = a.term, b.term
    dated = a.when and b.when and a.when.year and b.when.year
    one_period = not dated or (
        a.when and b.when and a.when.year == b.when.year and a.when.quarter in (None, b.when.quarter or a.when.quarter)
    )
    one_item = bool(a.label & b.label) or not (a.label and b.label)
    later = bool(a.when and b.when and a.when.order > b.when.order)
    is_rate = figure.dimension in (PERCENT, POINTS)
    if not compatible(x, y):
        if figure.dimension not in (PERCENT, POINTS, MULTIPLE) and y.is_percent and not x.is_percent:
            yield (
                "share",
                combine("*", x, replace(y, used=y.used / 100, right=y.right and y.right / 100, slack=y.slack / 100)),
            )
        return
    if is_rate and not x.is_percent:
        if (
            figure.dimension == PERCENT
            and figure.relation != "share"
            and one_item
            and (later or not dated or one_period)
        ):
            yield "change", growth(x, y)
        if figure.dimension == PERCENT and figure.relation != "change" and one_period and abs(x.used) < 3 * abs(y.used):
            yield "share", share(x, y)
        return
    if figure.dimension == MULTIPLE or (figure.dimension is None and figure.quantity.number < 100 and not x.is_percent):
        yield "ratio", share(x, y)
        return
    if x.is_percent != is_rate:
        return
    if figure.relation == "average":
        yield from [("average", mean([x, y]))] if x.used > y.used else []
    elif (one_item and later) or (abs(x.used) > abs(y.used) and (one_period or (one_item and not dated))):
        yield "difference", combine("-", x, y)
        if figure.relation != "change":
            yield "sum", combine("+", x, y)
    if not is_rate and figure.relation is None and one_period and y.unit is None and x.unit:
        yield "ratio", replace(combine("/", x, y), unit=x.unit)


def explain(figure: Figure, ledger: Ledger, flat: float | None, report_id: str) -> Outcome | None:
    """The first pair of pointed-to figures that gives this one."""
    if "~outside" in figure.cues or not figure.quantity.number:
        return None
    operands = _operands(figure, ledger, report_id)
    pairs = sorted(
        ((s + t, a, b) for s, a in operands for t, b in operands if a is not b and max(s, t) >= 1.5),
        key=lambda p: -p[0],
    )
    risked, each_risks = 0.0, luck(figure)
    for pointing, a, b in pairs:
        try:
            terms = list(_pair_terms(figure, a, b))
        except (ArithmeticError, ValueError):
            continue
        for rule, term in terms:
            readings = targets(figure, term.amount())
            risked += each_risks * bool(readings)
            if risked > max(_CHANCE, min(2 * each_risks, 0.12)):
                return None
            for value, slack in readings:
                if not (
                    term.used
                    and states(figure, value, min(slack, 0.01 * abs(value)), flat)
                    and distance(figure.quantity, value)
                    < (0.06 if figure.quantity.qualifier in ("over", "under") else 0.3)
                ):
                    continue
                if (
                    rule == "change"
                    and figure.sign
                    and (value < 0) != (figure.sign < 0)
                    and min(a.term.used, b.term.used) > 0
                ):
                    continue
                if term.wrong and pointing < 3.5 and significant_digits(figure.quantity) < 3:
                    continue  # too faint a link to blame a figure on
                flip = -1 if (value < 0) != (figure.sign < 0) else 1
                target = None if term.right is None else term.right * value / term.used * flip
                if (
                    term.wrong
                    and target is not None
                    and target * (figure.sign or 1) > 0
                    and states(figure, target, 0, flat)
                ):
                    term = replace(term, wrong=())
                outcome = conclude(figure, term, rule, holds=True, target=target, report_id=report_id)
                if outcome.verdict != Verdict.UNVERIFIED:
                    return outcome
    return None
