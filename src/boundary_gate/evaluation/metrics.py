"""Hold findings against labels, and sum the results up."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from boundary_gate.evaluation.cases import Case, Label, Stage
from boundary_gate.language.claims import read_figures
from boundary_gate.model.records import ACCEPTED, FAILING, Finding, Verdict

CLEAN = "clean"
_BINS = 10


class Result(NamedTuple):
    """What became of one labelled figure, or of one handoff with no known error, whose label is `CLEAN`."""

    suite: str
    case: str
    stage: int
    label: str
    quote: str = ""
    verdict: Verdict = Verdict.UNVERIFIED
    rule: str = "not-read"
    confidence: float | None = None
    correction: str | None = None
    correct: str | None = None
    fixed: bool = False
    reason: str = ""

    @property
    def accepted(self) -> bool:
        return self.verdict in ACCEPTED

    @property
    def failing(self) -> bool:
        return self.verdict in FAILING


class Metric(NamedTuple):
    meaning: str
    among: Callable[[Result], object]
    counts: Callable[[Result], object]
    good: bool
    """Whether more is better."""


def _labelled(labels: str) -> Callable[[Result], bool]:
    return lambda result: result.label in labels.split()


METRICS = {
    "confirmed": Metric("true figures verified or derived", _labelled("T D"), lambda r: r.accepted, True),
    "false_alarm": Metric("true figures refuted or tainted", _labelled("T D A"), lambda r: r.failing, False),
    "spoiled": Metric("true figures given a correction", _labelled("T D A"), lambda r: r.correction, False),
    "caught": Metric("false figures refuted or tainted", _labelled("F"), lambda r: r.failing, True),
    "certified": Metric("wrong figures verified or derived", _labelled("F X"), lambda r: r.accepted, False),
    "traced": Metric("figures built on a false one, refuted or tainted", _labelled("X"), lambda r: r.failing, True),
    "fixed": Metric("wrong figures given the right correction", lambda r: r.correct, lambda r: r.fixed, True),
    "bad_fix": Metric(
        "corrections that write a wrong value",
        lambda r: r.correction and (r.correct or r.label in ("T", "D", "U")),
        lambda r: not r.fixed,
        False,
    ),
    "overreach": Metric(
        "figures beyond the sources given a verdict", _labelled("U"), lambda r: r.accepted or r.failing, False
    ),
    "clean_failed": Metric("handoffs with no known error that fail", _labelled(CLEAN), lambda r: r.failing, False),
}


class Amount(NamedTuple):
    """A figure's magnitude in base units, and the worth of its last digit."""

    size: float
    step: float
    negative: bool
    currency: str | None


@lru_cache(maxsize=4096)
def amount_of(text: str) -> Amount | None:
    figure = next(iter(read_figures(f"x: {text.strip()}")[0]), None)
    if figure is None:
        return None
    quantity, unit = figure.quantity, figure.unit
    worth = figure.factor * (unit.size if unit else 1)
    currency = unit.symbol if unit and unit.dimension == "money" else None
    return Amount(quantity.size * worth, quantity.step * worth, quantity.sign < 0 or quantity.bracketed, currency)


def is_right_fix(fix: str, written: str, correct: str) -> bool:
    """Whether a correction gives the right value, at the precision that it or the label is written to."""
    got, wrong, right = amount_of(fix), amount_of(written), amount_of(correct)
    if not (got and wrong and right):
        return fix.casefold().strip() == correct.casefold().strip()
    lost_sign = got.negative != right.negative and (got.negative or wrong.negative != right.negative)
    if lost_sign or len({got.currency, right.currency} - {None}) > 1:
        return False
    gap = abs(got.size - right.size) * (1 - 1e-6)
    return gap <= max(right.step, min(got.step / 2, right.size / 20)) and gap <= abs(got.size - wrong.size)


def overlapping(label: Label, spans: Sequence[tuple[int, int]]) -> int | None:
    """The number of the span that has most of a labelled figure."""
    shared, at = max(((min(b, label.end) - max(a, label.start), at) for at, (a, b) in enumerate(spans)), default=(0, 0))
    return at if shared > 0 else None


def widened(text: str, label: Label, start: int, end: int) -> tuple[str, str]:
    """A figure as written and as it should be, with any sign or scale that the label's span leaves out."""
    before, after = text[start : label.start], text[label.end : end]
    return before + text[label.start : label.end] + after, before + (label.correct or "") + after


def results_of(case: Case, number: int, findings: Sequence[Finding]) -> Iterator[Result]:
    """A result for each label of a case's stage, and then one for the stage if it is clean."""
    stage, spans = case.stages[number], [(each.claim.start, each.claim.end) for each in findings]
    for label in stage.claims:
        at = overlapping(label, spans)
        result = Result(
            case.suite, case.id, number + 1, label.label, _quote(stage, label.start, label.end), correct=label.correct
        )
        if at is not None:
            result = _found(result, findings[at])
            if result.correction and label.correct:
                result = result._replace(fixed=is_right_fix(result.correction, *widened(stage.text, label, *spans[at])))
        yield result
    if stage.clean:
        result = Result(case.suite, case.id, number + 1, CLEAN, rule="")
        failures = (each for each in findings if each.verdict in FAILING)
        if worst := max(failures, key=lambda each: each.confidence or 1.0, default=None):
            result = _found(result, worst)._replace(quote=_quote(stage, worst.claim.start, worst.claim.end))
        yield result


def _found(result: Result, finding: Finding) -> Result:
    return result._replace(
        **{name: getattr(finding, name) for name in ("verdict", "rule", "confidence", "correction", "reason")}
    )


def _quote(stage: Stage, start: int, end: int) -> str:
    return f"{stage.text[max(0, start - 120) : start]}«{stage.text[start:end]}»{stage.text[end : end + 50]}"


class Score(NamedTuple):
    hits: int
    of: int

    @property
    def percent(self) -> float:
        return round(100 * self.hits / self.of, 1)


def scores(results: Iterable[Result]) -> dict[str, Score]:
    """Each metric that some of the results bear on."""
    hits: Counter[str] = Counter()
    totals: Counter[str] = Counter()
    for result in results:
        for name, metric in METRICS.items():
            if metric.among(result):
                totals[name] += 1
                hits[name] += bool(metric.counts(result))
    return {name: Score(hits[name], totals[name]) for name in METRICS if totals[name]}


def grouped(results: Iterable[Result], key: Callable[[Result], str]) -> dict[str, list[Result]]:
    groups = defaultdict(list)
    for result in results:
        groups[key(result)].append(result)
    return dict(sorted(groups.items()))


def mistakes(result: Result) -> list[str]:
    """The metrics that a result makes worse."""
    return [
        name for name, metric in METRICS.items() if metric.among(result) and bool(metric.counts(result)) != metric.good
    ]


def is_right(result: Result) -> bool:
    """Whether a verdict other than unverified is the one that the label calls for."""
    return result.label in (("T", "D", "A") if result.accepted else ("F", "X"))


def calibration_error(results: Iterable[Result]) -> float | None:
    """The mean gap between a verdict's confidence and how often verdicts of like confidence are right."""
    gaps, count = [0.0] * (_BINS + 1), 0
    for result in results:
        if result.confidence is not None and result.label != CLEAN:
            gaps[min(int(result.confidence * _BINS), _BINS - 1)] += result.confidence - is_right(result)
            count += 1
    return sum(map(abs, gaps)) / count if count else None


def failing_from(results: Iterable[Result], threshold: float) -> Iterator[Result]:
    """The results as they are if a figure fails only at this probability of being wrong."""
    for result in results:
        spared = result.failing and (result.confidence or 1.0) < threshold
        yield result._replace(verdict=Verdict.UNVERIFIED, correction=None, fixed=False) if spared else result


def shortfalls(by_suite: dict[str, dict[str, Score]], targets: dict[str, dict[str, float]]) -> Iterator[str]:
    """Each score that misses its target, among the suites that were scored."""
    for suite, wanted in targets.items():
        for name, target in wanted.items() if suite in by_suite else ():
            got = by_suite[suite][name].percent if name in by_suite[suite] else 0
            if got < target if METRICS[name].good else got > target:
                yield f"{suite} {name} {got} (target {target})"
