"""The options and steps that several commands share."""

import json
import os
import sys
from collections.abc import Sequence
from enum import StrEnum
from typing import Annotated, Any, Literal, cast

import typer
from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

from boundary_gate import Gate, Source
from boundary_gate.model.printable import one_line

BAD_INPUT = 2
EXIT_CODES = {"passed": 0, "failed": 1, "unchecked": 3}
LONG = 100_000
"""The bytes from which a file takes long enough to want a progress bar."""


class DecimalMark(StrEnum):
    POINT = "."
    COMMA = ","


class DataFormat(StrEnum):
    TEXT = "text"
    JSON = "json"


SourcesOption = Annotated[
    list[str], typer.Option("--source", "-s", metavar="PATH", help="A source file or folder. Repeat it for several.")
]
LoggedSourcesOption = Annotated[
    list[str] | None,
    typer.Option("--source", "-s", metavar="PATH", help="A source file or folder that the log does not keep."),
]
StrictOption = Annotated[bool, typer.Option("--strict", help="Also fail on any unverified figure or warning.")]
ToleranceOption = Annotated[
    float | None, typer.Option(metavar="FRACTION", help="Also accept anything this close, such as 0.02 for 2%.")
]
RefuteAtOption = Annotated[
    float | None, typer.Option(metavar="PROBABILITY", help="How likely a figure must be to be wrong, to fail.")
]
AliasesOption = Annotated[
    str | None, typer.Option(metavar="FILE", help="A JSON or TOML file of other names for the sources' items.")
]
DecimalOption = Annotated[
    DecimalMark | None, typer.Option(help="The sources' decimal mark, which settles a figure such as 1.234.")
]
EncodingOption = Annotated[
    str | None, typer.Option(help="The encoding of text files that are neither UTF-8 nor Windows-1252, such as cp1251.")
]
HiddenOption = Annotated[
    bool, typer.Option("--hidden", help="Read a workbook's hidden sheets, rows and columns, and its invisible cells.")
]
DataFormatOption = Annotated[DataFormat, typer.Option("--format", help="How to print the result.")]


def console(*, stderr: bool = False) -> Console:
    """A console that takes all text as it is, and never as markup."""
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False, soft_wrap=True)


def progress(wanted: bool = True) -> Progress:
    """A bar on standard error that shows only in a terminal, and leaves nothing behind."""
    shown = wanted and sys.stderr.isatty()
    return Progress(
        TextColumn("{task.description}", markup=False),
        BarColumn(),
        TimeElapsedColumn(),
        console=Console(stderr=True, quiet=not shown),  # Before rich 14.3, a disabled bar prints a line.
        transient=True,
        disable=not shown,
    )


def read_sources(
    paths: Sequence[str], decimal: DecimalMark | None, encoding: str | None = None, hidden: bool = False
) -> list[Source]:
    """Read each source, with a progress bar if any is long."""
    mark = cast(Literal[".", ","] | None, decimal and decimal.value)
    paths = list(dict.fromkeys(paths))
    sources = []
    with progress(any(not os.path.isfile(path) or os.path.getsize(path) > LONG for path in paths)) as bar:
        task = bar.add_task("Reading", total=len(paths) if len(paths) > 1 else None)
        for done, path in enumerate(paths):
            bar.update(task, description=f"Reading {one_line(os.path.basename(path), 50)}", completed=done)
            sources.append(Source.from_file(path, decimal=mark, encoding=encoding, hidden=hidden))
    return sources


def make_gate(
    paths: Sequence[str],
    decimal: DecimalMark | None,
    strict: bool,
    tolerance: float | None,
    aliases: str | None,
    encoding: str | None = None,
    hidden: bool = False,
    refute_at: float | None = None,
) -> Gate:
    """The gate that the options describe."""
    sources = read_sources(paths, decimal, encoding, hidden)
    return Gate(sources, strict=strict, tolerance=tolerance, refute_at=refute_at, aliases=aliases)


def print_json(data: Any) -> None:
    """ASCII only, which is the same in any locale and has no control codes."""
    print(json.dumps(data, indent=2, default=str))


def print_utf8(text: str) -> None:
    """Write a document as it is, whatever the locale and the platform's line ends."""
    sys.stdout.flush()
    sys.stdout.buffer.write(text.encode(errors="replace"))
    sys.stdout.buffer.flush()
