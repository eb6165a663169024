"""`boundary-gate audit`."""

import os
from typing import Annotated

import typer
from rich import box
from rich.console import Console
from rich.table import Table

from boundary_gate import GateError
from boundary_gate.batch import Summary, audit_runs
from boundary_gate.cli import common, terminal
from boundary_gate.model.printable import one_line, plural
from boundary_gate.reporting.report import overall

_ERRORS_SHOWN = 5


def audit(
    runs: Annotated[str, typer.Argument(metavar="RUNS_FILE", help="JSON Lines with one run a line, or an audit log.")],
    source: common.LoggedSourcesOption = None,
    workers: Annotated[
        int | None, typer.Option(min=1, help="How many processes. By default, one for each core.")
    ] = None,
    output: common.DataFormatOption = common.DataFormat.TEXT,
    refute_at: common.RefuteAtOption = None,
    strict: common.StrictOption = False,
    tolerance: common.ToleranceOption = None,
    aliases: common.AliasesOption = None,
    decimal: common.DecimalOption = None,
    encoding: common.EncodingOption = None,
    hidden: common.HiddenOption = False,
) -> None:
    """Check recorded runs, and sum up which agent introduces errors and how far they travel.

    Exits as check does, and with 2 if any record could not be checked.
    """
    gate = common.make_gate(source or [], decimal, strict, tolerance, aliases, encoding, hidden, refute_at)
    with common.progress() as bar:
        task = bar.add_task("Checking runs", total=None)
        summary = audit_runs(
            gate,
            runs,
            workers=workers or _cores(),
            on_progress=lambda done, total: bar.update(task, completed=done, total=total),
        )
    if not summary.runs and not summary.problems:
        raise GateError(f"{runs} holds no runs.")
    errors = common.console(stderr=True)
    terminal.print_warnings(errors, summary.warnings)
    for problem in summary.problems:
        errors.print(one_line(f"error: {runs}:{problem.line}: {problem.message}", 1000))
    if output is common.DataFormat.JSON:
        common.print_json(summary.model_dump())
    else:
        _print_summary(common.console(), summary)
    status = overall(run.status for run in summary.runs)
    raise typer.Exit(common.BAD_INPUT if summary.problems else common.EXIT_CODES[status])


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _print_summary(out: Console, summary: Summary) -> None:
    table = Table("agent", box=box.SIMPLE_HEAD, show_edge=False, padding=0)
    for header in ("handoffs", "figures", "unverified", "introduced", "inherited", "travelled", "reach"):
        table.add_column(header, justify="right", no_wrap=True)
    table.columns[0].overflow = "fold"
    for agent in summary.agents:
        counts = (agent.handoffs, agent.figures, agent.unverified, agent.introduced, agent.inherited, agent.travelled)
        reach = "-" if agent.mean_reach is None else f"{agent.mean_reach:.1f}"
        table.add_row(one_line(agent.agent, 60), *(f"{count:,}" for count in counts), reach)
    if summary.agents:
        out.print(table, soft_wrap=False)
        out.print("\ntravelled: errors that reached a later handoff. reach: how many handoffs on, on average.\n")
    errors = [(run, error) for run in summary.runs for error in run.errors if error.reach]
    errors.sort(key=lambda pair: (-pair[1].reach, -pair[1].figures))
    for run, error in errors[:_ERRORS_SHOWN]:
        out.print(
            one_line(
                f"{f'run {run.run_id}' if run.run_id else f'line {run.line}'}: {error.text} from {error.agent} "
                f"went {plural(error.reach, 'handoff')} on, into {plural(error.figures, 'figure')}."
            )
        )
    statuses: list[str] = [run.status for run in summary.runs]
    counted = ", ".join(f"{statuses.count(status):,} {status}" for status in common.EXIT_CODES)
    skipped = f"; {plural(len(summary.problems), 'record')} could not be checked" if summary.problems else ""
    out.print(f"{plural(len(statuses), 'run')}: {counted}{skipped}")
