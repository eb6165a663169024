"""Fit the weights of the clues by which a figure is matched to a short source, and print lexicon/clues.toml.

    python benchmarks/fit_clues.py benchmarks/fields/cases/tuning.jsonl OTHER/cases/SUITE.jsonl=0.5 > clues.toml

Each argument is a suite in the format that stages.py describes, with "correct" on a false claim whose right value is
known. After "=" comes how much its claims count. Runs on long sources are left out. The loss on sources that were held
back goes to standard error: compare it before and after a change to the clues.
"""

import argparse
import json
import math
import random
import sys
import zlib
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from copy import deepcopy
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from scipy import optimize, sparse

from boundary_gate import Source
from boundary_gate.engine.match.comparison import Comparison
from boundary_gate.engine.match.lookup import Lookup
from boundary_gate.engine.match.loose import Reading, readings
from boundary_gate.engine.match.values import distance, equals, targets
from boundary_gate.engine.rules import NEIGHBOURS
from boundary_gate.language.claims import read_figures
from boundary_gate.language.claims.figure import Figure
from boundary_gate.language.claims.timing import Timeline
from boundary_gate.language.lexicon import load
from boundary_gate.sources.facts import FactIndex

FOLDS = 4
PENALTY = 0.5  # on the square of each weight
PLANTED = 0.15  # what an error that is planted here counts for, beside a labelled claim
TOO_RARE = ("other-item", "other-noun", "other-restriction")  # these keep the weights that they were given
HEADER = """# The log odds that each clue adds to a reading of a figure. The clues are in match/loose.
# benchmarks/fit_clues.py fits them, and keeps the sign of each that is under [about].
"""

Name = tuple[str, str]


class Example(NamedTuple):
    source: str
    weight: float
    clues: list[dict[Name, float]]
    """For each reading."""
    right: list[bool]
    """Which readings the label allows."""


def allowed(figure: Figure, claim: dict[str, Any], found: Sequence[Reading]) -> list[bool]:
    """The readings that fit a label. None does for a slip of sign or currency, which is no matter of which fact."""
    if claim["label"] == "T":
        return [bool(reading.rival and reading.rival.agrees) for reading in found]
    unstated = [reading.rival is None for reading in found]
    if claim["label"] != "F":
        return unstated
    correct = next(iter(read_figures(claim.get("correct", ""))[0]), None)
    if correct is None or (correct.quantity.size, correct.factor) == (figure.quantity.size, figure.factor):
        return []
    mended = replace(figure, quantity=correct.quantity, noun="")
    meant = [
        bool(rival and not rival.agrees)
        and any(equals(mended.quantity, t, 0, None) for t, _ in targets(mended, rival.candidate.entry.amount))
        for rival, _ in found
    ]
    return meant if any(meant) else unstated


def read_claims(
    text: str, claims: Sequence[dict[str, Any]], indexes: Sequence[FactIndex], timeline: Timeline
) -> Iterator[tuple[dict[str, Any], Comparison, list[Reading], list[bool]]]:
    figures, lookup = read_figures(text, timeline)[0], Lookup(indexes, ())
    for claim in claims:
        at = next((n for n, f in enumerate(figures) if f.start < claim["end"] and claim["start"] < f.end), None)
        if at is not None and not figures[at].describes:
            others = figures[max(0, at - NEIGHBOURS) : at + NEIGHBOURS]
            comparison, found = readings(Comparison(figures[at], timeline.mentioned, others, None), indexes, lookup)
            if any(right := allowed(figures[at], claim, found)):
                yield claim, comparison, found, right


def wrong_digits(comparison: Comparison, chance: random.Random) -> str:
    """Another fact's value, most often a neighbour's, or else a near miss."""
    quantity = comparison.figure.quantity
    own = next(rival for rival in comparison.rivals if rival.agrees)
    like = [
        rival
        for rival in comparison.rivals[:30]
        if rival.candidate.entry.unit == own.candidate.entry.unit
        and not rival.agrees
        and distance(quantity, comparison.target(rival)[0]) < 0.9
    ]
    near = [rival for rival in like if rival.series.group == own.series.group]
    decimals = max(0, -round(math.log10(quantity.step)))
    if like and chance.random() < 0.6:
        copied = chance.choice(near if near and chance.random() < 0.6 else like)
        return f"{abs(comparison.target(copied)[0]):,.{decimals}f}"
    whole = f"{quantity.size:.0f}"
    zeros = 0 if decimals else max(0, len(whole) - len(whole.rstrip("0")) - (quantity.size < 100))
    value = quantity.size * (1 + chance.choice((-1, 1)) * chance.uniform(0.04, 0.45))
    return f"{round(value, decimals - zeros):,.{decimals}f}"


def examples(job: tuple[Path, float, dict[str, Any]]) -> list[Example]:
    """A run's labelled claims, and a false copy of each stated one."""
    folder, weight, run = job
    indexes = [index for name in run["sources"] for index in Source.from_file(folder / name)._indexes]
    chance, timeline, made = random.Random(run["id"]), Timeline(), []

    def add(counts: float, found: Sequence[Reading], right: list[bool]) -> None:
        flat = [{(s, n): float(v) for s, clues in r.clues.items() for n, v in clues.items() if v} for r in found]
        made.append(Example(run["sources"][0], counts, flat, right))

    for stage in run["stages"] if all(index.is_short for index in indexes) else ():
        text, before = stage["text"], deepcopy(timeline)
        for claim, comparison, found, right in list(read_claims(text, stage["claims"], indexes, timeline)):
            add(weight, found, right)
            figure = comparison.figure
            if claim["label"] == "T" and weight == 1 and figure.quantity.size and not figure.quantity.spelled:
                digits, (a, b) = wrong_digits(comparison, chance), (figure.offset + n for n in figure.quantity.digits)
                false = {"start": a, "end": a + len(digits), "label": "F", "correct": text[figure.start : figure.end]}
                for _, _, found, right in read_claims(text[:a] + digits + text[b:], [false], indexes, deepcopy(before)):
                    if not right[0]:
                        add(PLANTED, found, right)
    return made


class Model:
    """A softmax over each figure's readings."""

    def __init__(self, data: Sequence[Example]) -> None:
        rows = [clues for example in data for clues in example.clues]
        self.names = sorted({name for row in rows for name in row})
        column = {name: at for at, name in enumerate(self.names)}
        cells = [amount for row in rows for amount in row.values()], [column[name] for row in rows for name in row]
        self.matrix = sparse.csr_matrix((*cells, np.cumsum([0, *map(len, rows)])))
        self.sizes = np.array([len(example.clues) for example in data])
        self.starts = np.cumsum(self.sizes) - self.sizes
        self.right = np.array([right for example in data for right in example.right])

    def loss(self, weights: np.ndarray, counts: np.ndarray) -> tuple[float, np.ndarray]:
        """Minus the log likelihood of the allowed readings, and its gradient."""
        scores = self.matrix @ weights
        odds = np.exp(scores - np.repeat(np.maximum.reduceat(scores, self.starts), self.sizes))
        shares = odds / np.repeat(np.add.reduceat(odds, self.starts), self.sizes)
        likelihood = np.add.reduceat(shares * self.right, self.starts) + 1e-12
        errors = np.repeat(counts, self.sizes) * shares * (1 - self.right / np.repeat(likelihood, self.sizes))
        return float(-counts @ np.log(likelihood)), self.matrix.T @ errors

    def fit(self, counts: np.ndarray) -> np.ndarray:
        def penalised(weights: np.ndarray) -> tuple[float, np.ndarray]:
            loss, gradient = self.loss(weights, counts)
            return loss + PENALTY * weights @ weights / 2, gradient + PENALTY * weights

        start, bounds = np.zeros(len(self.names)), [limits(name) for name in self.names]
        return optimize.minimize(penalised, start, jac=True, method="L-BFGS-B", bounds=bounds).x


def limits(name: Name) -> tuple[float | None, float | None]:
    given = load("clues")["about"].get(name[1]) if name[0] == "about" else None
    if given is None:
        return None, None
    return (given, given) if name[1] in TOO_RARE else (None, -0.01) if given < 0 else (0, None)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("suites", nargs="+", metavar="SUITE[=WEIGHT]")
    jobs = []
    for argument in parser.parse_args().suites:
        file, _, weight = argument.partition("=")
        try:
            runs = [json.loads(line) for line in Path(file).read_bytes().split(b"\n") if line.strip()]
            jobs += [(Path(file).resolve().parents[1] / "sources", float(weight or 1), run) for run in runs]
        except (OSError, ValueError) as error:
            parser.error(f"{argument}: {error}")
    with ProcessPoolExecutor() as pool:
        data = [example for made in pool.map(examples, jobs, chunksize=8) for example in made]
    if not data:
        parser.error("there is no labelled claim on a short source")
    model, counts = Model(data), np.array([example.weight for example in data])
    folds = np.array([zlib.crc32(example.source.encode()) % FOLDS for example in data])
    held_back = sum(model.loss(model.fit(counts * (folds != n)), counts * (folds == n))[0] for n in range(FOLDS))
    print(f"{len(data)} figures; loss on sources held back: {held_back / counts.sum():.4f}", file=sys.stderr)
    weights = dict(zip(model.names, model.fit(counts), strict=True))
    print(HEADER, end="")
    for section in load("clues"):
        print(f"\n[{section}]", *(f"{n} = {w:.2f}" for (s, n), w in weights.items() if s == section), sep="\n")


if __name__ == "__main__":
    main()
