"""Why a figure got its verdict: its candidates, their probabilities, the features that decided, and any veto."""

from collections.abc import Iterator, Sequence

import numpy as np

from boundary_gate.engine import reasons
from boundary_gate.engine.arrays import Array
from boundary_gate.engine.candidates.aggregates import Aggregate
from boundary_gate.engine.checker import Checker, Context, Judged
from boundary_gate.engine.features.meanings import meaning
from boundary_gate.engine.features.summary import DIFFERS, HOLDS, NEITHER
from boundary_gate.engine.outcome import Outcome
from boundary_gate.engine.scorer import NONE, Batch, Model, Network, log_shares, logits_of
from boundary_gate.engine.scores import Reading, Scores
from boundary_gate.engine.vetoes import EITHER_PERIOD, NOT_ABSENT, VETOES
from boundary_gate.model.explanation import Candidate, Explanation, Feature, Veto
from boundary_gate.model.records import Finding

_CANDIDATES, _FEATURES, _VETOED = 5, 5, 3
_FAINT = 0.05


def explanations(checker: Checker, text: str, context: Context, findings: Sequence[Finding]) -> tuple[Explanation, ...]:
    """An explanation of each of a check's findings."""
    found = {finding.claim.start: finding for finding in findings}
    judged = checker.judge(text, context._replace(keeps_scores=True), lambda _, own: found.get(own.claim.start, own))
    model, refute_at = checker.model, checker.thresholds.refute_at
    return tuple(
        explain(each, found[each.figure.start], model, refute_at) for each in judged if each.figure.start in found
    )


def explain(judged: Judged, finding: Finding, model: Model, refute_at: float) -> Explanation:
    scores, row, ruling = judged.scores, judged.row, judged.ruling
    if scores is None:
        return Explanation(finding=finding, right=0.0, wrong=0.0, no_candidate=1.0, refute_at=refute_at)
    with np.errstate(all="ignore"):
        readings = scores.readings(row, least=0.0)
        holding = [each for each in readings[_CANDIDATES - 1 :] if each.outcome.accepted][:1]
        shown = [*readings[: _CANDIDATES - len(holding)], *holding]
        return Explanation(
            finding=finding,
            right=round(ruling.right, 3),
            wrong=round(ruling.wrong, 3),
            no_candidate=round(float(scores.shares[NONE][row]), 3),
            refute_at=refute_at,
            candidates=tuple(_candidate(scores, row, each, model) for each in shown),
            features=_calibrating(model, scores, row),
            vetoes=tuple(_vetoes(judged, scores)),
        )


def _described(outcome: Outcome) -> str:
    if outcome.entry:
        return reasons.cited(outcome.entry.fact())
    assert outcome.term
    return f"the earlier figure {outcome.restates.text}" if outcome.restates else outcome.term.formula


def _candidate(scores: Scores, row: int, reading: Reading, model: Model) -> Candidate:
    kind, listed = reading.kind, int(scores.rows[reading.kind][reading.at])
    own = scores.batch[kind].names[len(scores.candidates.blind[kind].names) :]
    return Candidate(
        description=_described(reading.outcome),
        verdict=reading.outcome.verdict,
        probability=round(reading.probability, 3),
        about=round(min(1.0, float(np.exp(scores.about[kind][listed]))), 3),
        wording=_deciding(model.networks["ranker"], scores.candidates.blind, kind, listed, row),
        value=_deciding(model.networks["judge"], scores.batch, kind, reading.at, row, own),
    )


def _deciding(
    network: Network, batch: Batch, kind: str, at: int, row: int, among: list[str] | None = None
) -> tuple[Feature, ...]:
    """The features whose values move a candidate's odds most: each is set in turn to what its rivals have."""
    own = {each: rows.take(rows.owner == row) for each, rows in batch.items()}
    own = {each: rows._replace(owner=0 * rows.owner) for each, rows in own.items()}
    number, rows = at - int(np.searchsorted(batch[kind].owner, row)), own[kind]
    logits = logits_of(network, own)
    rivals: Array = np.exp(log_shares(logits, own)[kind]) + 1e-6
    rivals[number] = 0
    typical = network[kind].typical[-len(rows.names) :]
    usual = (rivals @ rows.matrix + 0.01 * typical) / (rivals.sum() + 0.01)
    changed = np.where(np.eye(len(usual), dtype=bool), usual, rows.matrix[number]).astype(np.float32)
    effects = logits[kind][number] - network[kind].logits(own[NONE].matrix, changed, np.zeros(len(usual), np.int64))
    ranked = (at for at in np.argsort(-np.abs(effects), kind="stable") if among is None or rows.names[at] in among)
    return _strongest(rows.names, rows.matrix[number], effects, list(ranked))


def _calibrating(model: Model, scores: Scores, row: int) -> tuple[Feature, ...]:
    """The features by which the trees did most to move the odds that the figure has another value than it should."""
    names, values = scores.summary.names, scores.summary.matrix[row]
    by_class = model.calibrator.effects(values)
    effects = by_class[:, DIFFERS] - by_class[:, [HOLDS, NEITHER]].mean(1)
    return _strongest(names, values, effects, np.argsort(-np.abs(effects), kind="stable").tolist())


def _strongest(names: list[str], values: Array, effects: Array, ranked: list[int]) -> tuple[Feature, ...]:
    return tuple(
        Feature(
            name=names[at],
            meaning=meaning(names[at]),
            value=round(float(values[at]), 2),
            effect=round(float(effects[at]), 2),
        )
        for at in ranked[:_FEATURES]
        if abs(effects[at]) >= _FAINT
    )


def _vetoes(judged: Judged, scores: Scores) -> Iterator[Veto]:
    """The vetoes on the figure itself, and on candidates that would otherwise have been among its best."""
    if judged.figure.mood != "asserted":
        yield Veto(name="not-asserted", meaning=f"The figure is {judged.figure.mood}, and not asserted.")
    if judged.finding.rule == EITHER_PERIOD:
        yield Veto(name=EITHER_PERIOD, meaning=VETOES[EITHER_PERIOD])
    if judged.ruling.is_plain and scores.shares[NONE][judged.row] >= _FAINT:
        yield Veto(name=NOT_ABSENT, meaning=VETOES[NOT_ABSENT])
    for reading in judged.ruling.readings[:1]:
        if (name := reading.outcome.rule) in VETOES:
            yield Veto(name=name, meaning=VETOES[name], candidate=_described(reading.outcome))
    passes, row = scores.passes, judged.row
    facts, listed = passes.facts, passes.listed
    allowed = listed.score[row][facts.veto[row] == 0].max(initial=0)
    digits = (facts.facts.number[row] == passes.query.profiles[row].number) & np.isfinite(listed.score[row])
    vetoed = np.flatnonzero(
        (facts.veto[row] > 0)
        & (listed.by_wording[row] | listed.by_value[row] | listed.operand[row])
        & ((listed.score[row] > allowed) | digits)
    )
    for slot in sorted(vetoed.tolist(), key=lambda slot: (not digits[slot], -listed.score[row, slot]))[:_VETOED]:
        made = facts.table.origins[facts.ids[row, slot]]
        name = list(VETOES)[facts.veto[row, slot] - 1]
        described = made.formula if isinstance(made, Aggregate) else reasons.cited(made.fact())
        yield Veto(name=name, meaning=VETOES[name], candidate=described)
