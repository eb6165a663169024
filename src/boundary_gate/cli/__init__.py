"""The `boundary-gate` command."""

import io
import sys
from typing import Annotated

import typer

from boundary_gate import GateError, __version__
from boundary_gate.cli.advise import advise
from boundary_gate.cli.audit import audit
from boundary_gate.cli.check import check
from boundary_gate.cli.common import BAD_INPUT
from boundary_gate.cli.demo import demo
from boundary_gate.cli.eval import evaluate
from boundary_gate.cli.experiment import experiment
from boundary_gate.cli.facts import facts
from boundary_gate.cli.logs import cases, page
from boundary_gate.model.printable import printable

# Tracebacks stay plain: the pretty ones print local variables, which hold users' documents.
app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
for command in (check, facts, demo, advise, audit, cases, page, experiment):
    app.command()(command)
app.command("eval")(evaluate)


def _show_version(wanted: bool) -> None:
    if wanted:
        print(f"boundary-gate {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version and exit.")
    ] = False,
) -> None:
    """Check the figures in agents' handoffs against source documents, with no LLM call."""


def main() -> None:
    """Run the command line. Bad input gives one line on standard error, and exit code 2."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # the terminal may not have every character
    try:
        app(prog_name="boundary-gate")
    except GateError as error:
        print(f"error: {printable(str(error))}", file=sys.stderr)
        sys.exit(BAD_INPUT)
