"""`boundary-gate check`."""

import sys
from enum import StrEnum
from typing import Annotated, NamedTuple

import typer

from boundary_gate import Gate, GateError, Limits, Report, SettingError
from boundary_gate.cli import common, terminal
from boundary_gate.model.limits import check_limit
from boundary_gate.model.printable import one_line, printable
from boundary_gate.page import to_html
from boundary_gate.reporting.report import overall
from boundary_gate.sources.readers.decoding import check_encoding, decode

_DOCUMENT_MARKS = (b"%PDF-", b"PK\x03\x04")


class Format(StrEnum):
    TEXT = "text"
    JSON = "json"
    HTML = "html"


class _Handoff(NamedTuple):
    name: str
    text: str
    line_end: str


def check(
    files: Annotated[
        list[str],
        typer.Argument(metavar="TEXT_FILE...", help="Successive handoffs, oldest first. - is standard input."),
    ],
    source: common.SourcesOption,
    output: Annotated[Format, typer.Option("--format", help="How to print the result.")] = Format.TEXT,
    fix: Annotated[
        bool, typer.Option("--fix", help="Print the corrected text, and the failures on standard error.")
    ] = False,
    explain: Annotated[
        bool, typer.Option("--explain", help="Show each figure's candidates, and the features and vetoes that decided.")
    ] = False,
    refute_at: common.RefuteAtOption = None,
    strict: common.StrictOption = False,
    tolerance: common.ToleranceOption = None,
    aliases: common.AliasesOption = None,
    decimal: common.DecimalOption = None,
    encoding: common.EncodingOption = None,
    hidden: common.HiddenOption = False,
) -> None:
    """Check each figure in handoffs against the sources.

    Exits 0 if they pass, 1 if one fails, 2 on bad usage or input, and 3 if one could not be settled.
    """
    if fix and output is Format.HTML:
        raise SettingError("--fix goes with --format text or json; the html page already shows each correction.")
    if explain and output is Format.HTML:
        raise SettingError("--explain goes with --format text or json.")
    if files.count("-") > 1:
        raise SettingError("Standard input (-) can be read only once.")
    if encoding is not None:
        check_encoding(encoding)
    handoffs = [_read(file, encoding) for file in files]
    gate = common.make_gate(source, decimal, strict, tolerance, aliases, encoding, hidden, refute_at)
    reports = _check(gate, handoffs)
    explained = [
        gate.explain(each.text, name=each.name, previous=reports[:at]) if explain else ()
        for at, each in enumerate(reports)
    ]
    if output is Format.HTML:
        common.print_utf8(to_html(reports))
    elif output is Format.JSON:
        data = [report.model_dump() | ({"corrected": report.corrected} if fix else {}) for report in reports]
        for each, explanations in zip(data, explained, strict=True) if explain else ():
            each["explanations"] = [explanation.model_dump(exclude={"finding"}) for explanation in explanations]
        common.print_json(data if len(data) > 1 else data[0])
    else:
        if fix:
            _print_corrected(handoffs, reports)
        out = common.console(stderr=fix)
        for report, explanations in zip(reports, explained, strict=True):
            terminal.print_findings(out, report, report.failures if fix else report.findings, explanations)
        terminal.print_warnings(out, (warning for report in reports for warning in report.warnings))
        terminal.print_counts(out, reports)
    raise typer.Exit(common.EXIT_CODES[overall(report.status for report in reports)])


def _read(file: str, encoding: str | None) -> _Handoff:
    name, limits = "stdin" if file == "-" else one_line(file, 1000), Limits()
    try:
        with sys.stdin.buffer if file == "-" else open(file, "rb") as stream:
            data = stream.read(limits.max_bytes + 1)
    except OSError as error:
        raise GateError(f"The handoff {name} cannot be opened: {error.strerror}.") from error
    check_limit(limits, "max_bytes", len(data), name)
    if data.startswith(_DOCUMENT_MARKS):
        raise GateError(f"The handoff {name} is not a text file. A source goes after --source.")
    return _Handoff(name, decode(data, name, encoding), "\r\n" if b"\r\n" in data.replace(b"\0", b"") else "\n")


def _check(gate: Gate, handoffs: list[_Handoff]) -> list[Report]:
    reports: list[Report] = []
    size = sum(len(handoff.text) for handoff in handoffs)
    with common.progress(size > common.LONG) as bar:
        task = bar.add_task("Checking", total=size if len(handoffs) > 1 else None)
        for handoff in handoffs:
            report = gate.check(handoff.text, name=handoff.name, previous=reports)
            reports.append(report)
            bar.advance(task, len(handoff.text))
    return reports


def _print_corrected(handoffs: list[_Handoff], reports: list[Report]) -> None:
    for handoff, report in zip(handoffs, reports, strict=True):
        text = report.corrected
        if len(reports) > 1:
            text = f"==> {handoff.name} <==\n" + text.removesuffix("\n") + "\n"
        if sys.stdout.isatty():
            print(printable(text).removesuffix("\n"))
        else:
            common.print_utf8(text.replace("\n", handoff.line_end))
