"""Turn labelled cases into the rows that the networks are fitted on."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from boundary_gate.engine.arrays import Array
from boundary_gate.engine.candidates.aggregates import Aggregate
from boundary_gate.engine.candidates.mentions import Said
from boundary_gate.engine.checker import in_parts
from boundary_gate.engine.features.rivalry import Candidates
from boundary_gate.engine.passes import Passes
from boundary_gate.engine.query import Query
from boundary_gate.engine.scorer import NONE, Batch, Network, Rows
from boundary_gate.engine.sources import Sources
from boundary_gate.evaluation.cases import Case
from boundary_gate.language.claims import read_figures
from boundary_gate.language.claims.figure import Figure
from boundary_gate.language.claims.timeline import Timeline
from train import labels
from train.cutting import CUT, cut_sources
from train.data import Group, indexes_of
from train.drills.filings import filing_drills
from train.drills.plain import drill
from train.labels import Truth
from train.planting import planted

_REPEATED = 0.35  # the share of a copy's true figures that are kept, since the correct text has them all
_HIDDEN, _HIDDEN_FIGURES = 0.7, 0.3  # the share of correct texts that get a copy with facts cut, and of their figures
_CUTS = 3  # of a short text
HIDDEN_IN_FILING = "filing hidden"
# Plain wording with near misses is scarce, and must be got right. A minimal pair that must stay unverified is mostly
# settled by a veto, and would teach the scorer to doubt.
_SUITE_WEIGHTS = {
    "plain": dict.fromkeys("TDFXUA", 1.5),
    "filing drills": dict.fromkeys("TDFXUA", 2.0),
    "minimal": dict.fromkeys("TDFX", 16.0) | {"U": 3.0, "A": 3.0},
}
_WEIGHTS = {"A": 1.3, "U": 2.0}  # in use, a figure that the source lacks is commoner than in the corpus


@dataclass
class Examples:
    """Labelled figures, with their candidates."""

    candidates: Candidates
    targets: dict[str, Array]
    """Whether each candidate is borne out. For `NONE`, whether it is even where another is."""
    weight: Array
    label: Array
    suite: Array
    group: Array
    """The number of the `Group` that each figure is from."""

    def __len__(self) -> int:
        return len(self.weight)

    def only(self, figures: Array) -> "Examples":
        number = np.cumsum(figures) - 1
        rows = {kind: figures[each.owner] for kind, each in self.candidates.blind.items()}

        def kept(batch: Batch) -> Batch:
            return {
                kind: Rows(
                    each.names, each.matrix[rows[kind]].astype(np.float16, copy=False), number[each.owner[rows[kind]]]
                )
                for kind, each in batch.items()
            }

        keys = {kind: each[rows[kind]] for kind, each in self.candidates.keys.items()}
        candidates = Candidates(kept(self.candidates.blind), kept(self.candidates.values), keys)
        targets = {kind: each[rows[kind]] for kind, each in self.targets.items()}
        return Examples(
            candidates, targets, *(each[figures] for each in (self.weight, self.label, self.suite, self.group))
        )


def joined(parts: Sequence[Examples]) -> Examples:
    starts = np.cumsum([0, *map(len, parts)])

    def rows(batches: list[Batch]) -> Batch:
        found = {}
        for kind in sorted({kind for batch in batches for kind in batch}):
            having = [(batch[kind], start) for batch, start in zip(batches, starts, strict=False) if kind in batch]
            matrix, owner = (
                np.concatenate([each.matrix for each, _ in having]),
                np.concatenate([each.owner + start for each, start in having]),
            )
            found[kind] = Rows(having[0][0].names, matrix, owner)
        return found

    def arrays(each: list[dict[str, Array]]) -> dict[str, Array]:
        return {
            kind: np.concatenate([a[kind] for a in each if kind in a]) for kind in {kind for a in each for kind in a}
        }

    blind, values, keys = zip(*(part.candidates for part in parts), strict=True)
    return Examples(
        Candidates(rows(list(blind)), rows(list(values)), arrays(list(keys))),
        arrays([part.targets for part in parts]),
        *(np.concatenate([getattr(part, name) for part in parts]) for name in ("weight", "label", "suite", "group")),
    )


class Job(NamedTuple):
    number: int
    group: Group
    distractor: Path | None
    """An unrelated source to put beside the group's own."""
    first: Network | None
    """The first pass's network. With none, the examples are for fitting it."""
    cache_dir: Path
    seed: int


def examples_of(job: Job) -> Examples | None:
    others = indexes_of([job.distractor] if job.distractor else [], job.cache_dir)
    sources = Sources([*indexes_of(job.group.paths, job.cache_dir), *others])
    lessons, path = job.group.lessons, job.group.paths[0]
    draw, seen = random.Random(f"{job.seed} {lessons[0].id}"), set[tuple[str, ...]]()
    found: list[Examples] = []
    with np.errstate(all="ignore"):
        for case in lessons if len(sources.table) else ():
            # The project's statements are many and loosely worded, and so are easy to find missing.
            is_short = len(case.stages) == 1 and case.suite != "statements"
            wanted = _CUTS if is_short else int(draw.random() < _HIDDEN)
            shorter = list(islice(cut_sources(case, job.group.paths, draw), wanted))
            found += _of_case(job, sources, case, draw, seen, hides=not (shorter or case.suite == "statements"))
            for indexes, lacking in shorter:
                if len((rest := Sources([*indexes, *others])).table):
                    named = lacking.model_copy(update={"suite": CUT if is_short else "hidden"})
                    found += _of_case(job, rest, named, draw, set())
            if case.suite != "minimal" and (copy := planted(case, sources.table.all, draw)):
                found += _of_case(job, sources, copy, draw, seen)
        if len(job.group.paths) == 1 and path.suffix == ".pdf":
            for case in filing_drills(sources, lessons[0], draw):
                found += _of_case(job, sources, case, draw, seen)
    return joined(found) if found else None


def drill_examples(job: Job, number: int) -> Examples | None:
    """A drill has no source of its own to be held out with, so it goes with the fold of the job's group."""
    draw, seen = random.Random(f"{job.seed} drill {number}"), set[tuple[str, ...]]()
    source, cases = drill(draw)
    sources = Sources(source._indexes)
    with np.errstate(all="ignore"):
        found = [each for case in cases for each in _of_case(job, sources, case, draw, seen)]
    return joined(found) if found else None


def read_run(case: Case, sources: Sources) -> tuple[list[list[Figure]], Sources]:
    """The figures of each handoff, and the sources with the queries that they ask for."""
    timeline, read = Timeline(), []
    for stage in case.stages:
        read.append(read_figures(stage.text, Timeline(None, timeline.topic, set(timeline.mentioned)))[0])
        timeline.recall([each.when for each in read[-1] if each.when and each.when.year])
    return read, sources.for_figures([figure for figures in read for figure in figures], sources.abbreviations)


def _of_case(
    job: Job, sources: Sources, case: Case, draw: random.Random, seen: set[tuple[str, ...]], *, hides: bool = False
) -> Iterator[Examples]:
    run, truth = list[Said](), dict[Figure, Truth]()
    is_copy = case.suite != CUT and not _is_clean(case) and any(map(_is_clean, job.group.lessons))
    read, sources = read_run(case, sources)
    for number, (stage, figures) in enumerate(zip(case.stages, read, strict=True)):
        truth |= labels.truths(stage, figures)
        key = tuple(each.text for each in case.stages[: number + 1])
        is_new = key not in seen
        seen.add(key)
        for part in in_parts(figures):
            weight = np.array([_weight(truth.get(each), case.suite, is_copy, draw) * is_new for each in part])
            if not weight.any() and (job.first is None or number + 1 == len(case.stages)):
                continue
            query = Query(part, sources.abbreviations, sources.vocabulary, None)
            passes = Passes(query, sources, run)
            if job.first:
                passes.link(job.first)
            if weight.any():
                yield _examples(job, passes, truth, weight, case.suite)
            if hides and weight.any() and stage.clean and not number and draw.random() < _HIDDEN:
                yield from _with_facts_hidden(job, passes, truth, draw)
            run += passes.said if job.first else []


def _is_clean(case: Case) -> bool:
    return all(stage.clean for stage in case.stages)


def _weight(truth: Truth | None, suite: str, is_copy: bool, draw: random.Random) -> float:
    if truth is None:
        return 0.0
    if suite in _SUITE_WEIGHTS:
        return _SUITE_WEIGHTS[suite][truth.label] * _WEIGHTS.get(truth.label, 1.0)
    return 1.5 * (draw.random() < _REPEATED) if is_copy and truth.label not in "FX" else _WEIGHTS.get(truth.label, 1.0)


def _examples(job: Job, passes: Passes, truth: dict[Figure, Truth], weight: Array, suite: str) -> Examples:
    if job.first:
        # Programs are most of the cost. Those of an unlabelled figure matter only as echoes of a labelled one's.
        if not (passes.may_be_computed & (weight > 0)).any():
            passes.may_be_computed[:] = False
        candidates = passes.candidates()
        targets = labels.targets(passes, candidates, truth)
    else:
        batch = passes.first_batch()
        candidates, targets = Candidates(batch, {}, {}), {"fact": labels.first_targets(passes, batch["fact"], truth)}
        stated = np.bincount(batch["fact"].owner, targets["fact"], passes.query.size) > 0
        targets["computed"] = np.array([truth.get(each, Truth("")).computed for each in passes.query.figures]) & ~stated
    label = np.array([truth.get(figure, Truth("")).label for figure in passes.query.figures])
    targets[NONE] = np.isin(label, ("U", "A"))
    return Examples(
        candidates, targets, weight, label, np.full(len(label), suite), np.full(len(label), job.number)
    ).only(weight > 0)


def _with_facts_hidden(job: Job, passes: Passes, truth: dict[Figure, Truth], draw: random.Random) -> Iterator[Examples]:
    """The same text, with the facts behind some true figures cut from the source. Those are then beyond it."""
    table, facts, listed = passes.sources.table, passes.facts, passes.listed
    equal = passes.stated & (facts.values["significance_if_equal"] > 0)
    hidden, cut = np.zeros(len(table), bool), dict[Figure, Truth]()
    for row, figure in enumerate(passes.query.figures):
        if (
            truth.get(figure, Truth("")).label == "T"
            and equal[row].any()
            and draw.random() < max(_HIDDEN_FIGURES, 1 / passes.query.size)
        ):
            likely = (listed.score[row] >= 0.4 * listed.score[row, equal[row]].max()) | (
                facts.values["significance"][row] > 2
            )
            ids = facts.ids[row, equal[row] & likely]
            whole = ids if draw.random() < 0.8 else ids[table.all.prose[ids] > 0]
            hidden |= np.isin(table.all.line, table.all.line[whole]) | np.isin(
                table.all.column, table.all.column[np.setdiff1d(ids, whole)]
            ) & (table.all.column != 0)
            hidden[ids] = True
            cut[figure] = Truth("A")
    if not cut or hidden.all():
        return
    for at in np.flatnonzero(table.all.operation * ~hidden).tolist():
        hidden[at] = isinstance(made := table.origins[at], Aggregate) and hidden[made.ids].any()
    again = Passes(passes.query, passes.sources, [], np.flatnonzero(hidden))
    if job.first:
        again.link(job.first)
    weight = np.array([_WEIGHTS["A"] * (figure in cut) for figure in passes.query.figures])
    yield _examples(
        job, again, truth | cut, weight, HIDDEN_IN_FILING if job.group.paths[0].suffix == ".pdf" else "hidden"
    )
