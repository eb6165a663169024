"""The pure check: one verdict for every figure of a handoff."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple, Protocol

import numpy as np

from boundary_gate.engine.candidates.mentions import Said
from boundary_gate.engine.direction import reversed_by_correction
from boundary_gate.engine.ledger import Known, know, verdict_on_value
from boundary_gate.engine.outcome import unverified
from boundary_gate.engine.passes import LATEST, OLDER, Passes
from boundary_gate.engine.query import Query, Synonyms, read_aliases, worded
from boundary_gate.engine.scorer import Model, shipped_model
from boundary_gate.engine.scores import Scores
from boundary_gate.engine.sources import Sources, sources_of
from boundary_gate.engine.stability import stable, unfitting
from boundary_gate.engine.threads import one_thread
from boundary_gate.engine.verdicts import Ruling, rule_on
from boundary_gate.language.claims import read_figures
from boundary_gate.language.claims.figure import Figure
from boundary_gate.language.claims.timeline import Timeline
from boundary_gate.language.parse.periods import when_of
from boundary_gate.model.records import ACCEPTED, FAILING, Finding, Period, Verdict, report_id
from boundary_gate.sources.facts import FactIndex

_AT_ONCE = 48  # figures; a longer handoff is scored in parts, which keeps its cost linear
_DATING = 8  # earlier handoffs that a period is taken from
_WORTH_KEEPING = 20_000  # characters of a handoff, which each later one reads again
_NO_FACTS = unverified("not-found", "The sources hold no figures.")


class Handoff(Protocol):
    """An earlier report."""

    @property
    def name(self) -> str | None: ...
    @property
    def text(self) -> str: ...
    @property
    def findings(self) -> Sequence[Finding]: ...


class Recalled(NamedTuple):
    """A figure of an earlier handoff."""

    figure: Figure
    finding: Finding
    report: str
    name: str | None


class Context(NamedTuple):
    """What a handoff is judged in."""

    name: str | None
    earlier: Sequence[Handoff]
    recalled: Sequence[Recalled]
    """The latest figures of the earlier handoffs."""
    skipped: frozenset[int]
    """The numbers of the figures that are no claims."""
    keeps_scores: bool = False


class Judged(NamedTuple):
    """A figure's finding, and how it was reached."""

    figure: Figure
    finding: Finding
    ruling: Ruling
    scores: Scores | None
    row: int


class Checker:
    """Checks handoffs against a fixed set of sources."""

    def __init__(
        self,
        indexes: Sequence[FactIndex],
        *,
        tolerance: float | None = None,
        aliases: Mapping[str, str | Sequence[str]] | None = None,
        review: Callable[[Finding], Finding] | None = None,
        refute_at: float | None = None,
        model: Model | None = None,
    ) -> None:
        """`review` may replace each finding, before any later figure builds on it."""
        self.sources, self.tolerance, self.review = sources_of(tuple(indexes)), tolerance, review
        self.synonyms = read_aliases(aliases) + self.sources.abbreviations
        self.model = model or shipped_model()
        fitted = self.model.thresholds
        self.thresholds = fitted if refute_at is None else fitted._replace(refute_at=refute_at)

    def check(
        self, text: str, *, name: str | None, earlier: Sequence[Handoff], ignored: Sequence[tuple[int, int]] = ()
    ) -> tuple[Finding, ...]:
        """A finding for each figure, in text order, but for those that overlap an `ignored` span."""
        context = self.context(name, earlier, skipped_in(text, ignored))
        reviewed: dict[int, Finding] = {}

        def review(number: int, finding: Finding) -> Finding:
            if self.review and (other := self.review(finding)) is not finding:
                return reviewed.setdefault(number, other)
            return finding

        def as_reviewed(number: int, finding: Finding) -> Finding:
            """What the reviewer said of a figure stands in the corrected text too, and it is not asked again."""
            return reviewed[number].model_copy(update={"claim": finding.claim}) if number in reviewed else finding

        findings = [each.finding for each in self.judge(text, context, review)]
        return tuple(
            stable(text, name, findings, lambda new: [each.finding for each in self.judge(new, context, as_reviewed)])
        )

    def context(self, name: str | None, earlier: Sequence[Handoff], skipped: frozenset[int] = frozenset()) -> Context:
        return Context(name, earlier, _recall(earlier), skipped)

    @one_thread()
    def judge(
        self, text: str, context: Context, review: Callable[[int, Finding], Finding] | None = None
    ) -> list[Judged]:
        """`review` is given each figure's number and finding, and returns the finding to go on with."""
        read = _read(text, context.earlier)
        figures = {figure: at for at, figure in enumerate(read) if at not in context.skipped}
        sources = self.sources.for_figures([*figures, *(each.figure for each in context.recalled)], self.synonyms)
        own_id, run = report_id(context.name, text), [_said(each, sources, self.synonyms) for each in context.recalled]
        judged: dict[Figure, Judged] = {}
        settled: dict[Figure, Known] = {}

        def settle(figure: Figure, ruling: Ruling, scores: Scores | None = None, row: int = 0) -> Known:
            finding = ruling.outcome.finding(figure, text, own_id)
            finding = review(figures[figure], finding) if review else finding
            judged[figure] = Judged(figure, finding, ruling, scores if context.keeps_scores else None, row)
            return settled.setdefault(figure, know(finding, own_id, context.name))

        for figure in figures:
            if not len(sources.table):
                settle(figure, Ruling(_NO_FACTS))
        for part in in_parts([figure for figure in figures if figure not in judged]):
            with np.errstate(all="ignore"):  # a program that divides by 0 has no result, and is dropped
                query = Query(part, self.synonyms, sources.vocabulary, self.tolerance)
                scores = Scores.of(Passes(query, sources, run), self.model)
                for row in scores.passes.order:
                    deciding = scores.deciding(row)
                    ruling = rule_on(deciding, row, settled, self.thresholds, self.tolerance)
                    scores.passes.said[row].known = settle(part[row], ruling, deciding, row)
            run += scores.passes.said
        for figure in list(reversed_by_correction({figure: each.finding for figure, each in judged.items()})):
            judged[figure] = judged[figure]._replace(finding=unfitting(judged[figure].finding))
        return [judged[figure] for figure in figures]


def _recall(earlier: Sequence[Handoff]) -> list[Recalled]:
    """The latest figures of the earlier handoffs, and before them the latest wrong ones, oldest first."""
    run: list[Recalled] = []
    for at, handoff in reversed(list(enumerate(earlier))):
        findings, room = handoff.findings[::-1], max(0, LATEST - len(run))
        wrong = (each for each in findings[room:] if verdict_on_value(each) in FAILING)
        if wanted := [*findings[:room], *wrong][: LATEST + OLDER - len(run)]:
            figures = {figure.start: figure for figure in _read(handoff.text, earlier[:at])}
            report = report_id(handoff.name, handoff.text)
            found = ((figures.get(each.claim.start), each) for each in wanted)
            run += [Recalled(figure, finding, report, handoff.name) for figure, finding in found if figure]
    return run[::-1]


def _said(recalled: Recalled, sources: Sources, synonyms: Synonyms) -> Said:
    """An earlier verdict counts as a pass only if the facts behind it are in this check's sources."""
    figure, finding, report, name = recalled
    profile, wording = worded(figure, synonyms, sources.vocabulary)
    accepted = verdict_on_value(finding) in ACCEPTED
    fact = sources.behind(finding) if finding.verdict != Verdict.UNVERIFIED else None
    borne_out = fact is not None or all(sources.find(each) is not None for each in finding.evidence)
    known = know(finding, report, name, trusted=not accepted or (bool(finding.evidence) and borne_out))
    return Said(figure, profile, wording, when_of(finding.claim.period), fact, accepted and fact is not None, known)


def skipped_in(text: str, ignored: Sequence[tuple[int, int]]) -> frozenset[int]:
    """The numbers of the figures that overlap these spans. Unlike offsets, they hold in the corrected text too."""
    figures = enumerate(_read(text, ()) if ignored else ())
    return frozenset(at for at, figure in figures if any(a < figure.end and figure.start < b for a, b in ignored))


def _read(text: str, earlier: Sequence[Handoff]) -> list[Figure]:
    """The figures of a text. An undated one may take its period from the handoffs before it."""
    periods = tuple(
        tuple(each.claim.period for each in handoff.findings if each.verdict != Verdict.UNVERIFIED)
        for handoff in earlier[-_DATING:]
    )
    return (_remembered if len(text) <= _WORTH_KEEPING else _read_after)(text, periods)


def _read_after(text: str, periods: tuple[tuple[Period | None, ...], ...]) -> list[Figure]:
    timeline = Timeline()
    for each in periods:
        timeline.recall([when for when in map(when_of, each) if when and when.year])
    return read_figures(text, timeline)[0]


_remembered = lru_cache(maxsize=32)(_read_after)


def in_parts(figures: Sequence[Figure]) -> Iterator[Sequence[Figure]]:
    """Runs of figures that end where a sentence does, if one ends in time."""
    start = 0
    while start < len(figures):
        end = min(start + _AT_ONCE, len(figures))
        while end < min(len(figures), start + 2 * _AT_ONCE) and figures[end].sentence is figures[end - 1].sentence:
            end += 1
        yield figures[start:end]
        start = end
