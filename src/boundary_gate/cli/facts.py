"""`boundary-gate facts`."""

from typing import Annotated

import typer

from boundary_gate import Fact
from boundary_gate.cli import common, terminal
from boundary_gate.model.printable import one_line, plural

_HEADERS = ("source", "place", "period", "value", "label")


def facts(
    path: Annotated[str, typer.Argument(metavar="PATH", help="A source file or folder.")],
    words: Annotated[
        list[str] | None,
        typer.Option(
            "--filter",
            "-f",
            metavar="WORDS",
            help="Keep facts with all these words in their label, period, value or source, in any letter case.",
        ),
    ] = None,
    page: Annotated[int | None, typer.Option(min=1, help="Keep the facts on this page.")] = None,
    output: common.DataFormatOption = common.DataFormat.TEXT,
    decimal: common.DecimalOption = None,
    encoding: common.EncodingOption = None,
    hidden: common.HiddenOption = False,
) -> None:
    """List the figures that were read from a source, and what each is about."""
    (source,) = common.read_sources([path], decimal, encoding, hidden)
    everything = source.facts()
    several = len({fact.source for fact in everything}) > 1
    wanted = " ".join(words or ()).casefold().split()
    kept = [fact for fact in everything if page in (None, fact.page) and _matches(fact, wanted, several)]
    terminal.print_warnings(common.console(stderr=True), source.warnings)
    if output is common.DataFormat.JSON:
        common.print_json([fact.model_dump() for fact in kept])
        return
    # Padded by hand: a rich table takes minutes over the rows of a long filing.
    rows = [row[not several :] for row in (_HEADERS, *map(_row, kept))]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for *left, value, label in rows if kept else ():
        print(*map(str.ljust, left, widths), value.rjust(widths[-2]), label, sep="  ")
    print(f"{len(kept):,} of {plural(len(everything), 'fact')}")


def _matches(fact: Fact, wanted: list[str], by_source: bool) -> bool:
    text = f"{fact.label} {fact.period or ''} {fact.text} {fact.source if by_source else ''}".casefold()
    return all(word in text or word in text.replace(",", "") for word in wanted)


def _row(fact: Fact) -> tuple[str, ...]:
    label = fact.label if fact.scale_known else f"{fact.label} (no scale stated)"
    return tuple(one_line(cell, 200) for cell in (fact.source, fact.place, str(fact.period or "-"), fact.text, label))
