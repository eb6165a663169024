"""Explain a loosely worded figure by the earlier figures that its sentence points to.

This can only confirm or taint. Pairs are tried in order of how directly the wording points to them, and only for as
long as a match by luck stays unlikely.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import islice

from boundary_gate.engine.derive.ledger import Known, Ledger
from boundary_gate.engine.derive.named import luck
from boundary_gate.engine.derive.terms import Term, combine, compatible, constant, growth, mean, share
from boundary_gate.engine.derive.verdicts import conclude, states
from boundary_gate.engine.match.values import distance, significant_digits, targets
from boundary_gate.engine.outcome import SILENT, Outcome
from boundary_gate.language.claims.figure import Figure
from boundary_gate.language.parse.tokens import label_terms
from boundary_gate.language.parse.units import MONEY, MULTIPLE, PERCENT, POINTS
from boundary_gate.language.parse.vocabulary import family
from boundary_gate.model.records import Verdict

_CHANCE = 0.06
_A_MONTH, _A_YEAR = label_terms("monthly")[0], frozenset(label_terms("annual, year"))
_RULES_FOR = {
    "average": ("average", "ratio"),
    "change": ("change", "difference"),
    "cagr": (),
    "sum": ("sum",),
    "share": ("share", "remainder", "sum"),
    "ratio": ("ratio",),
}
_CLOSELY_POINTED = 3.5
_MOST_OPERANDS, _MOST_TRIED = 16, 120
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
    """Earlier figures, each with how directly the wording points to it."""
    pointed = [(_pointing(figure, known, report_id), known) for known in ledger.recent() if known.finding]
    best: dict[float, tuple[float, Known]] = {}
    for score, known in pointed:
        if score and known.term.used:
            key = float(f"{abs(known.term.used):.9g}")
            best[key] = max(best.get(key, (0.0, known)), (score, known), key=lambda entry: entry[0])
    return sorted(best.values(), key=lambda entry: -entry[0])[:_MOST_OPERANDS]


def _single_terms(figure: Figure, known: Known) -> Iterator[tuple[str, Term]]:
    """What one figure makes alone: itself over a year or a month, or the rest of a hundred percent."""
    said = figure.label | figure.context
    if not said.isdisjoint(_A_YEAR) and _A_MONTH in known.label:
        yield "annualised", combine("*", known.term, constant(12))
    if _A_MONTH in figure.label and not known.label.isdisjoint(_A_YEAR):
        yield "monthly", combine("/", known.term, constant(12))
    if (
        figure.dimension == PERCENT
        and known.term.is_percent
        and known.relation != "change"
        and 0 < known.term.used < 100
    ):
        yield "remainder", combine("-", constant(100), known.term)


def _readings(figure: Figure, operands: list[tuple[float, Known]]) -> Iterator[tuple[float, str, Term]]:
    """Every way to make the figure, the most directly pointed to first."""
    pairs = [(s + t, a, b) for s, a in operands for t, b in operands if a is not b and max(s, t) >= 1.5]
    singles = [(2 * score, known, known) for score, known in operands[:4] if score >= 2]
    for pointing, a, b in sorted([*singles, *pairs], key=lambda entry: -entry[0]):
        terms = _single_terms(figure, a) if a is b else _pair_terms(figure, a, b)
        with suppress(ArithmeticError, ValueError):
            yield from ((pointing, rule, term) for rule, term in terms)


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
        if (
            figure.dimension == MONEY
            and x.unit
            and x.unit.dimension == MONEY
            and y.unit
            and y.unit.dimension not in (MONEY, PERCENT)
        ):
            yield "product", combine("*", x, y)
            yield "ratio", replace(combine("/", x, y), unit=x.unit)
        if (
            figure.dimension not in (PERCENT, POINTS, MULTIPLE)
            and y.is_percent
            and not x.is_percent
            and b.relation != "change"
        ):
            yield (
                "share",
                combine("*", x, replace(y, used=y.used / 100, right=y.right and y.right / 100, slack=y.slack / 100)),
            )
        return
    if x.operands == y.operands or x.used == y.used:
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
        yield "share" if figure.relation == "share" else "ratio", share(x, y)
        return
    if x.is_percent != is_rate:
        return
    if figure.relation == "average":
        yield from [("average", mean([x, y]))] if x.used > y.used else []
    elif (one_item and later) or (abs(x.used) > abs(y.used) and (one_period or (one_item and not dated))):
        yield "difference", combine("-", x, y)
        if figure.relation != "change":
            yield "sum", combine("+", x, y)
    if not is_rate and figure.relation != "change" and one_period and y.unit is None and x.unit:
        yield "ratio", replace(combine("/", x, y), unit=x.unit)
        yield "product", combine("*", x, y)


def explain(figure: Figure, ledger: Ledger, flat: float | None, report_id: str) -> Outcome:
    """The first reading that gives the figure."""
    quantity = figure.quantity
    risked, each_risks = 0.0, luck(figure)
    reach = 0.06 if quantity.qualifier in ("over", "under") else 0.3
    readings = _readings(figure, _operands(figure, ledger, report_id))
    for pointing, rule, term in islice(readings, _MOST_TRIED):
        if rule not in _RULES_FOR.get(figure.relation or "", (rule,)):
            continue
        values = targets(figure, term.amount())
        risked += each_risks * bool(values)
        if risked > max(_CHANCE, min(2 * each_risks, 0.12)):
            return SILENT
        if not term.used or (term.wrong and pointing < _CLOSELY_POINTED and significant_digits(quantity) < 3):
            continue  # too faint a link to blame a figure on
        for value, slack in values:
            if not states(figure, value, min(slack, 0.01 * abs(value)), flat) or distance(quantity, value) >= reach:
                continue
            if rule in ("sum", "difference") and any(
                abs(abs(float(o.value)) - abs(term.used)) < 0.02 * abs(term.used) for o in term.operands
            ):
                continue  # one operand all but alone
            flip = -1 if (value < 0) != (figure.sign < 0) else 1
            if (
                rule == "change"
                and (figure.sign or figure.bare)
                and flip < 0
                and all(float(operand.value) > 0 for operand in term.operands)
            ):
                continue
            target = None if term.right is None else term.right * value / term.used * flip
            harmless = target is not None and target * (figure.sign or 1) > 0 and states(figure, target, 0, flat)
            outcome = conclude(
                figure,
                replace(term, wrong=()) if harmless else term,
                rule,
                holds=True,
                target=target,
                report_id=report_id,
            )
            if outcome.verdict != Verdict.UNVERIFIED:
                return outcome
    return SILENT
