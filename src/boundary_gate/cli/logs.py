"""`boundary-gate cases` and `boundary-gate page`, which read an audit log."""

from pathlib import Path
from typing import Annotated

import typer

from boundary_gate import GateError
from boundary_gate.audit import AuditEntry, read_log
from boundary_gate.batch.cases import write_cases
from boundary_gate.cli import common
from boundary_gate.model.printable import one_line, plural, quoted
from boundary_gate.page import to_html

LogArgument = Annotated[str, typer.Argument(metavar="LOG", help="An audit log.")]
RunOption = Annotated[str | None, typer.Option("--run", metavar="ID", help="A run's id, or a thread's.")]


def cases(
    log: LogArgument,
    folder: Annotated[Path, typer.Argument(metavar="FOLDER", help="Where to write cases/ and sources/.")],
    source: common.LoggedSourcesOption = None,
    suite: Annotated[str, typer.Option(metavar="NAME", help="The name of the file of cases.")] = "logged",
    run: RunOption = None,
) -> None:
    """Turn logged runs into cases for eval, labelled with the gate's verdicts for you to correct.

    Cases that the folder already has are left as they are. Exits with 2 if a run's sources are missing.
    """
    paths = list(dict.fromkeys(source or ()))
    files = {
        read.sha256: Path(path).expanduser() for path, read in zip(paths, common.read_sources(paths, None), strict=True)
    }
    written = write_cases(_entries(log, run), folder, suite, files)
    for name, count in written.missing.items():
        common.console(stderr=True).print(
            f"error: {plural(count, 'case')} left out for want of the source {quoted(name)}: "
            "give the same file with --source, or log with log_sources=True"
        )
    present = f", and {written.present:,} already there" if written.present else ""
    common.console().print(one_line(f"{plural(written.added, 'case')} added to {written.file}{present}"))
    raise typer.Exit(common.BAD_INPUT if written.missing else 0)


def page(log: LogArgument, run: RunOption = None) -> None:
    """Print a logged run as one HTML page, with the action taken on each handoff. The default is the last run."""
    entries = _entries(log, run)
    if run is None:
        run = entries[-1].run_id
        entries = [entry for entry in entries if entry.run_id == run] if run else entries[-1:]
    title = f"Run {run}" if run else "A logged handoff"
    common.print_utf8(
        to_html([entry.report for entry in entries], title=title, actions=[entry.action for entry in entries])
    )


def _entries(log: str, run: str | None) -> list[AuditEntry]:
    entries = [entry for entry in read_log(log) if run is None or run in (entry.run_id, entry.thread_id)]
    if not entries:
        raise GateError(f"{log} holds no run{f' or thread {quoted(run)}' if run else 's'}.")
    return entries
