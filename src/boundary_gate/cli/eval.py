"""`boundary-gate eval`."""

from collections.abc import Iterator, Sequence
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from boundary_gate.cli import common
from boundary_gate.model.printable import one_line

_WORST = ("spoiled", "false_alarm", "certified")
_SHOWN = 10


class Metric(StrEnum):
    CONFIRMED = "confirmed"
    FALSE_ALARM = "false_alarm"
    SPOILED = "spoiled"
    CAUGHT = "caught"
    CERTIFIED = "certified"
    TRACED = "traced"
    FIXED = "fixed"
    BAD_FIX = "bad_fix"
    OVERREACH = "overreach"
    CLEAN_FAILED = "clean_failed"


def evaluate(
    folder: Annotated[Path, typer.Argument(metavar="FOLDER", help="Holds cases/SUITE.jsonl and sources/.")],
    suite: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Only this suite. Repeat it for several.")
    ] = None,
    mistakes: Annotated[
        list[Metric] | None, typer.Option(metavar="METRIC", help="List every mistake that hurts this score.")
    ] = None,
    output: common.DataFormatOption = common.DataFormat.TEXT,
    jobs: Annotated[int | None, typer.Option(min=1, help="How many processes. By default, one for each core.")] = None,
    refute_at: common.RefuteAtOption = None,
    tolerance: common.ToleranceOption = None,
    aliases: common.AliasesOption = None,
) -> None:
    """Score the gate on labelled cases: by suite, by rule, and at each --refute-at.

    Exits 0 if every case was scored, and 2 if one could not be read. The others are scored all the same.
    """
    from boundary_gate.evaluation import run  # these load the parsers
    from boundary_gate.evaluation.cases import read_cases
    from boundary_gate.evaluation.summary import summary

    cases, unread = read_cases(folder, suite or ())
    options = {"refute_at": refute_at, "tolerance": tolerance, "aliases": aliases}
    with common.progress() as bar:
        task = bar.add_task("Scoring", total=len(cases))
        evaluation = run.evaluate(folder, cases, options, jobs, lambda done: bar.advance(task, done))
    evaluation.problems[:0] = unread
    found = summary(evaluation)
    if output is common.DataFormat.JSON:
        common.print_json(found)
    else:
        common.console().print("\n".join(_lines(found, mistakes or ())))
    for problem in evaluation.problems:
        common.console(stderr=True).print(f"error: {one_line(problem, 400)}")
    raise typer.Exit(common.BAD_INPUT if evaluation.problems or not evaluation.cases else 0)


def _lines(found: dict[str, Any], wanted: Sequence[str]) -> Iterator[str]:
    from boundary_gate.evaluation.summary import aligned, score_table

    listed = [each for each in found["mistakes"] if set(each["metrics"]).intersection(wanted or _WORST)]
    for each in listed if wanted else listed[:_SHOWN]:
        yield one_line(f"{each['suite']} case {each['case']}, stage {each['stage']}: {', '.join(each['metrics'])}", 200)
        yield f"  {one_line(each['quote'], 300)}"
        yield one_line(f"{each['verdict']} [{each['rule']}] {each['reason']}", 400).join(("  ", "\n"))
    if not wanted and len(listed) > _SHOWN:
        yield f"{len(listed) - _SHOWN} more false alarms and false passes. --mistakes METRIC lists them all.\n"
    if found["all"]:
        rules = [[each["verdict"], each["rule"], str(each["n"]), str(each["wrong"])] for each in found["rules"]]
        yield from aligned([["verdict", "rule", "figures", "wrong"], *rules], left=2)
        yield ""
        yield from aligned(score_table("refute_at", found["sweep"], counts=False))
        yield ""
        suites = [(one_line(name, 40), scores) for name, scores in found["suites"].items()]
        yield from aligned(score_table("% (of how many)", {**dict(suites), "all suites": found["all"]}))
        yield ""
    calibration = "" if found["calibration_error"] is None else f" Calibration error: {found['calibration_error']:.3f}."
    yield f"Cases scored: {found['cases']}. Not scored: {len(found['problems'])}.{calibration}"
