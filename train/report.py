"""What training measured, as data and as tables."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from boundary_gate.engine.scorer import Thresholds
from boundary_gate.evaluation.metrics import (
    CLEAN,
    Result,
    calibration_error,
    grouped,
    is_right,
    mistakes,
    scores,
    shortfalls,
)
from boundary_gate.evaluation.summary import aligned, score_table, scores_of
from train.data import kind_of
from train.examples import Examples

_BANDS = (0.5, 0.8, 0.9, 0.95, 0.99, 1.01)


def by_suite(results: Sequence[Result]) -> dict[str, Any]:
    return {suite: scores_of(some) for suite, some in grouped(results, lambda result: result.suite).items()}


def _recall(examples: Examples) -> dict[str, Any]:
    """The share of figures with a candidate that gives their right value."""
    rows = examples.candidates.values
    found = np.any([np.bincount(rows[kind].owner, examples.targets[kind], len(examples)) for kind in rows], axis=0)
    kinds = np.array([kind_of(suite) for suite in examples.suite.tolist()])
    labels = {"confirmed": ("T", "D"), "caught": ("F",), "traced": ("X",)}
    return {
        kind: {
            name: {"percent": round(100 * float(found[among].mean()), 1), "n": int(among.sum())}
            for name, some in labels.items()
            if (among := (kinds == kind) & np.isin(examples.label, some)).any()
        }
        for kind in sorted(set(kinds.tolist()) - {"hidden", "absent", "drills", "planted"})
    }


def _calibration(results: Sequence[Result]) -> dict[str, Any]:
    judged = [each for each in results if each.confidence is not None and each.label != CLEAN]
    bands = grouped(
        judged, lambda each: f"{_BANDS[max(0, int(np.searchsorted(_BANDS, each.confidence or 0, 'right')) - 1)]:.2f}"
    )
    return {
        "error": round(calibration_error(judged) or 0, 4),
        "error_of_failures": round(calibration_error([each for each in judged if each.failing]) or 0, 4),
        "from_confidence": {
            band: {
                "n": len(some),
                "confidence": round(float(np.mean([each.confidence or 0 for each in some])), 3),
                "right": round(float(np.mean(list(map(is_right, some)))), 3),
            }
            for band, some in bands.items()
        },
    }


def summary(
    results: Sequence[Result], examples: Examples, thresholds: Thresholds, targets: dict[str, Any], seed: int
) -> dict[str, Any]:
    measured = {suite: scores(some) for suite, some in grouped(results, lambda result: result.suite).items()}
    return {
        "seed": seed,
        "figures": len(examples),
        "thresholds": thresholds._asdict(),
        "out_of_fold": by_suite(results),
        "candidate_recall": _recall(examples),
        "calibration": _calibration(results),
        "missed": list(shortfalls(measured, targets)),
    }


def write(found: dict[str, Any], path: Path, results: Sequence[Result], mistakes_path: Path | None) -> None:
    def entry(name: str, value: object) -> str:
        if isinstance(value, dict) and name != "thresholds":
            rows = ",\n".join(f"    {json.dumps(key)}: {json.dumps(row)}" for key, row in value.items())
            return f'  "{name}": {{\n{rows}\n  }}'
        return f'  "{name}": {json.dumps(value)}'

    path.write_text("{\n" + ",\n".join(entry(*each) for each in found.items()) + "\n}\n", encoding="utf-8")
    if mistakes_path:
        listed = (
            json.dumps({"metrics": missed, **each._asdict()}) + "\n" for each in results if (missed := mistakes(each))
        )
        mistakes_path.write_text("".join(listed), encoding="utf-8")


def lines(found: dict[str, Any]) -> Iterator[str]:
    for title, name in (
        ("candidate recall", "candidate_recall"),
        ("suite left out", "left_out"),
        ("out of fold", "out_of_fold"),
    ):
        yield from aligned(score_table(title, found[name], counts=False))
        yield ""
    yield f"Expected calibration error: {found['calibration']['error']}"
    yield from (f"Missed: {each}" for each in found["missed"])
