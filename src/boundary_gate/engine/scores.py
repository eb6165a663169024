"""The probability of each reading of some figures."""

from contextlib import suppress
from functools import cached_property, lru_cache, partial
from typing import NamedTuple

import numpy as np

from boundary_gate.engine.arrays import Array, softmax
from boundary_gate.engine.features.rivalry import Candidates, finalists
from boundary_gate.engine.features.summary import DIFFERS, NEITHER, UNLISTED, sides, start_of, summary
from boundary_gate.engine.outcome import Outcome
from boundary_gate.engine.passes import Passes
from boundary_gate.engine.readings import Readings
from boundary_gate.engine.scorer import NONE, Model, candidate_names, log_shares, logits_of
from boundary_gate.engine.vetoes import OTHER_DIMENSION, within_reach
from boundary_gate.model.records import Verdict
from boundary_gate.sources.facts.entries import Entry

_NEGLIGIBLE, _LEAST_TOTAL, _MOSTLY = 0.002, 1e-5, 0.3


class Reading(NamedTuple):
    kind: str
    at: int
    """Its row among the finalists of its kind."""
    probability: float
    outcome: Outcome


class Scores:
    """The probability of every finalist of some figures."""

    def __init__(self, passes: Passes, model: Model, candidates: Candidates, logits: dict[str, Array]) -> None:
        """`logits` are the ranker's."""
        self.passes, self.model, self.candidates, self._logits = passes, model, candidates, logits
        self.about = log_shares(logits, candidates.blind, candidates.worded)
        self.batch, self.rows = finalists(candidates, self.about)
        judge = model.networks["judge"]
        shares = {kind: np.exp(each) for kind, each in log_shares(logits_of(judge, self.batch), self.batch).items()}
        self.summary, totals = summary(self.batch, shares, candidate_names(judge))
        classes = softmax(start_of(totals) + model.calibrator.logits(self.summary.matrix))
        # An error whose right value no candidate has is an error still, but no correction can be offered for it.
        self.listed = classes[:, DIFFERS] / (classes[:, DIFFERS] + classes[:, UNLISTED])
        classes[:, DIFFERS] += classes[:, UNLISTED]
        totals[:, NEITHER] += totals[:, UNLISTED]
        factors = classes / (totals + _LEAST_TOTAL)
        self.shares = {
            kind: shares[kind] * factors[rows.owner, NEITHER if kind == NONE else sides(rows)]
            for kind, rows in self.batch.items()
        }
        self._columns = {kind: _numbered(tuple(rows.names)) for kind, rows in self.batch.items()}
        figures = np.arange(passes.query.size + 1)
        self._starts = {kind: rows.owner.searchsorted(figures).tolist() for kind, rows in self.batch.items()}

    @classmethod
    def of(cls, passes: Passes, model: Model) -> "Scores":
        passes.link(model.networks["first"])
        candidates = passes.candidates()
        return cls(passes, model, candidates, logits_of(model.networks["ranker"], candidates.blind))

    def deciding(self, row: int) -> "Scores":
        """The scores that a figure is ruled on. To repeat an unverified figure shows nothing, so that is left out."""
        repeated = sum(
            self.shares["fact"][at]
            for at in self.finalists_of(row, "fact")
            if self._repeats[self.rows["fact"][at]]
            and self.passes.origin_of(row, self.number("fact", at)).known.verdict == Verdict.UNVERIFIED
        )
        return self._without_repeats if repeated > _MOSTLY else self

    @cached_property
    def _repeats(self) -> Array:
        """Which candidates are figures of the run with the same value."""
        is_said, holds = (
            self.candidates.blind["fact"].column("fact_is_mention"),
            self.candidates.values["fact"].column("holds"),
        )
        repeats: Array = is_said * holds > 0
        return repeats

    @cached_property
    def _without_repeats(self) -> "Scores":
        logits = self._logits | {"fact": np.where(self._repeats, -np.inf, self._logits["fact"])}
        return Scores(self.passes, self.model, self.candidates, logits)

    def finalists_of(self, row: int, kind: str) -> range:
        return range(*self._starts[kind][row : row + 2])

    def feature(self, reading: Reading, name: str) -> float:
        return _feature(self._columns[reading.kind], self.batch[reading.kind].matrix[reading.at], name)

    def number(self, kind: str, at: int) -> int:
        """A finalist's slot among its figure's facts, or its number among its programs."""
        listed = self.passes.origin[kind][self.rows[kind][at]]
        return int((self.passes.slots if kind == "fact" else self.passes.program_numbers)[listed])

    def readings(self, row: int, least: float = _NEGLIGIBLE) -> list[Reading]:
        """A figure's readings, the likeliest first."""
        reader, found = Readings(self.passes, row), []
        for kind in self.batch.keys() - {NONE}:
            for at in self.finalists_of(row, kind):
                if self.shares[kind][at] >= least:
                    read = reader.of_slot if kind == "fact" else reader.of_program
                    with suppress(ArithmeticError, ValueError):  # as when an input's right value is 0
                        value = partial(_feature, self._columns[kind], self.batch[kind].matrix[at])
                        outcome = within_reach(reader.figure, read(self.number(kind, at), value), value)
                        found.append(Reading(kind, at, float(self.shares[kind][at]), outcome))
        return sorted(found, key=lambda reading: (-reading.probability, reading.kind))

    def mistaken_for(self, row: int, right: Entry) -> Entry | None:
        """The fact that a wrong figure was probably taken from: another period's, or a neighbour's."""
        passes = self.passes
        values = passes.facts.values
        found = []
        for slot in np.flatnonzero(
            (values["significance_if_equal"][row] > 0) & (passes.facts.veto[row] != OTHER_DIMENSION)
        ).tolist():
            entry = passes.sources.table.origins[passes.facts.ids[row, slot]]
            if isinstance(entry, Entry) and entry is not right:
                near = entry.series.group == right.series.group and values["significance"][row, slot] > 1.3
                if entry.series.label == right.series.label or near:
                    found.append(entry)
        return max(found, key=lambda entry: (entry.series is right.series, entry.when == right.when), default=None)


@lru_cache(maxsize=8)
def _numbered(names: tuple[str, ...]) -> dict[str, int]:
    return {name: at for at, name in enumerate(names)}


def _feature(columns: dict[str, int], row: Array, name: str) -> float:
    """0 for one that this kind of candidate does not have."""
    return row.item(columns[name]) if name in columns else 0.0
