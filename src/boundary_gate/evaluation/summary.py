"""An evaluation as plain data, and as tables."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from boundary_gate.evaluation.metrics import (
    CLEAN,
    METRICS,
    Result,
    calibration_error,
    failing_from,
    grouped,
    is_right,
    mistakes,
    scores,
)
from boundary_gate.evaluation.run import SWEEP, Evaluation

Scores = Mapping[str, Mapping[str, float]]


def scores_of(results: Iterable[Result]) -> dict[str, dict[str, float]]:
    return {name: {"percent": score.percent, "n": score.of} for name, score in scores(results).items()}


def _by_rule(results: Sequence[Result]) -> list[dict[str, Any]]:
    figures = [result for result in results if result.label != CLEAN]
    counts = Counter((result.verdict.value, result.rule) for result in figures)
    wrong = Counter((r.verdict.value, r.rule) for r in figures if (r.accepted or r.failing) and not is_right(r))
    return [{"verdict": key[0], "rule": key[1], "n": n, "wrong": wrong[key]} for key, n in sorted(counts.items())]


def summary(evaluation: Evaluation) -> dict[str, Any]:
    results, error = evaluation.results, calibration_error(evaluation.results)
    shown = (
        "suite",
        "case",
        "stage",
        "label",
        "quote",
        "verdict",
        "rule",
        "confidence",
        "correction",
        "correct",
        "reason",
    )
    return {
        "cases": evaluation.cases,
        "all": scores_of(results),
        "suites": {suite: scores_of(some) for suite, some in grouped(results, lambda result: result.suite).items()},
        "rules": _by_rule(results),
        "calibration_error": None if error is None else round(error, 4),
        "sweep": {str(threshold): scores_of(failing_from(evaluation.lenient, threshold)) for threshold in SWEEP},
        "mistakes": [
            {"metrics": missed, **{name: getattr(result, name) for name in shown}}
            for result in results
            if (missed := mistakes(result))
        ],
        "problems": evaluation.problems,
    }


def score_table(title: str, rows: Mapping[str, Scores], *, counts: bool = True) -> list[list[str]]:
    """A header and a row for each name, with the metrics that any of them has."""
    names = [name for name in METRICS if any(name in row for row in rows.values())]

    def cell(score: Mapping[str, float] | None) -> str:
        return "" if score is None else f"{score['percent']:.1f}" + (f" ({score['n']})" if counts else "")

    return [[title, *names], *([label, *(cell(row.get(name)) for name in names)] for label, row in rows.items())]


def aligned(table: Sequence[Sequence[str]], left: int = 1) -> Iterator[str]:
    """The rows as lines, with the first `left` columns to the left and the others to the right."""
    widths = [max(map(len, column)) for column in zip(*table, strict=True)]
    for row in table:
        cells = (
            cell.ljust(width) if at < left else cell.rjust(width)
            for at, (cell, width) in enumerate(zip(row, widths, strict=True))
        )
        yield "  ".join(cells).rstrip()
