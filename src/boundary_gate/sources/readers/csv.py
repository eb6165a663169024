"""CSV, TSV and their kin, with whichever separator the file uses."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice, pairwise
from typing import Any, NamedTuple

from boundary_gate.model.document import Document
from boundary_gate.model.errors import SourceError
from boundary_gate.model.limits import CellBudget, Limits
from boundary_gate.sources.readers.layout.grid_lines import UNNAMED
from boundary_gate.sources.readers.values import (
    field_cell,
    indent_of,
    is_figure,
    is_prose,
    is_year,
    squeeze,
    without_nan,
)
from boundary_gate.sources.readers.worksheet import read_worksheet

_SEPARATORS = "\t;|,"  # A tie goes to the first: the comma has the most other uses.
_STATED_SEPARATOR = re.compile(r'"?sep=(.)"?[ ,;\t]*\n', re.I)
_MARKDOWN = re.compile(r"^(?:[ |:+]*+-{3,}+[ :]*+[|+][-|:+ ]*+$|#{2,6} |```)", re.M)
_SAMPLE_LENGTH = 100_000
_SAMPLE_LINES = 200
_LINES_NAMED = 5
_MANY_LINES = 600


class _Line(NamedTuple):
    number: int
    fields: list[str]


def is_csv(text: str) -> bool:
    """Whether text that has no suffix to say so is a header and rows of separated values, and nothing else."""
    if _STATED_SEPARATOR.match(text):
        return True
    sample = text[:_SAMPLE_LENGTH]
    if _MARKDOWN.search(sample) or (separator := _find_separator(sample)) is None:
        return False
    rows = [row for row in _sample_rows(sample, separator) if any(row)]
    if len(rows) < 2 or any(len(row) != len(rows[0]) for row in rows[:-1]):
        return False
    if len(rows[-1]) != len(rows[0]) and len(sample) == len(text):
        return False
    if separator == "," and _split_at_grouping(rows[1:]):
        return False
    header, *body = rows
    has_values = all(any(map(is_figure, row)) for row in body[:1]) or len(body) > 2
    is_header = not any(is_prose(field) or field.endswith(".") or _is_amount(field) for field in header)
    return is_header and has_values and any(is_figure(field) for row in body for field in row)


def read_csv(text: str, name: str, limits: Limits) -> Document:
    skipped = 0
    if stated := _STATED_SEPARATOR.match(text):
        separator, text, skipped = stated[1], text[stated.end() :], 1
    else:
        separator = _find_separator(text[:_SAMPLE_LENGTH]) or "\t"
    unclosed: list[int] = []
    if text.count("\n") > _MANY_LINES and (long := _read_long(text, separator, skipped, name, limits)):
        document, overlong = long
    else:
        budget = CellBudget(limits, name)
        lines, unclosed = _split(text, separator, budget, skipped)
        starts = [""] * skipped + [line[:20].removeprefix('"') for line in text.split("\n")]
        document, overlong = _read_lines(lines, separator, name, budget, starts)
    warnings = []
    if unclosed:
        warnings.append(f"{name} has a quote that is never closed, so {_name_lines(unclosed)} could not be read.")
    if overlong:
        warnings.append(
            f"{name} has more fields than its header on {_name_lines(overlong)}, which could not be read: "
            f"a value that holds {separator!r} needs quotes around it."
        )
    if warnings and not any(any(row.cells) for table in document.tables for row in table.rows):
        raise SourceError(" ".join(warnings))
    tables = tuple(table._replace(partial=bool(warnings)) for table in document.tables)
    return document._replace(tables=tables, warnings=tuple(warnings))


def _read_long(text: str, separator: str, skipped: int, name: str, limits: Limits) -> tuple[Document, list[int]] | None:
    from boundary_gate.sources.readers.long_csv import Records, read_long_csv  # numpy is slow to import

    def read_sample(records: Records) -> Document:
        return _read_lines([_Line(*each) for each in records], separator, name, CellBudget(limits, name), None)[0]

    return read_long_csv(text, separator, skipped, CellBudget(limits, name), read_sample)


def _read_lines(
    lines: list[_Line], separator: str, name: str, budget: CellBudget, starts: list[str] | None
) -> tuple[Document, list[int]]:
    """The document, and the lines that were left out for having too many fields. `starts` show how each is indented."""
    if separator == ",":
        lines = _rejoin_titles(lines)
    overlong = _overlong(lines)
    kept = [line for line in lines if line.number not in overlong]
    width = max((len(line.fields) for line in kept), default=0)
    budget.spend(sum(width - len(line.fields) for line in kept))
    rows = [line.fields for line in kept]
    if any("NaN" in field for row in rows for field in row):
        rows = [without_nan([field.strip() for field in row], any(map(UNNAMED.fullmatch, rows[0]))) for row in rows]
    grid = [[field_cell(field) for field in row] for row in rows]
    indents = [indent_of(starts[line.number - 1]) for line in kept] if starts else None
    return read_worksheet(grid, name, [f"line {line.number}" for line in kept], indents=indents), sorted(overlong)


def _reader(text: str, separator: str, *, strict: bool = False) -> Any:
    return csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True, strict=strict)


def _sample_rows(sample: str, separator: str, most: int | None = None) -> list[list[str]]:
    return [[squeeze(field) for field in row] for row in islice(_reader(sample, separator), most)]


def _find_separator(sample: str) -> str | None:
    """The one that gives even rows, then the most whole figures. Counting fields is fooled by decimal commas."""
    lines = [squeeze(line) for line in sample.splitlines()[:_SAMPLE_LINES] if line.strip()]
    present = [separator for separator in _SEPARATORS if separator in sample]
    if present == [","] and lines and "," not in lines[0] and all(map(is_figure, lines[1:])):
        return None

    def fitness(separator: str) -> tuple[bool, int, int]:
        filled = [row for row in _sample_rows(sample, separator, _SAMPLE_LINES) if any(row)]
        rows = [row for row in filled if len(row) > 1]
        commonest_width = max(Counter(map(len, rows)).values(), default=0)
        return commonest_width == len(filled), sum(is_figure(field) for row in rows for field in row), commonest_width

    return max(present, key=fitness, default=None)


def _split(text: str, separator: str, budget: CellBudget, skipped: int) -> tuple[list[_Line], list[int]]:
    """The records, and the numbers of the lines that open a quote and never close it."""
    lines, unclosed = [], []
    for number, fields in _records(text, separator):
        if fields is None:
            unclosed.append(number + skipped)
        else:
            budget.spend(len(fields) or 1)
            lines.append(_Line(number + skipped, fields))
    return lines, unclosed


def _records(text: str, separator: str) -> Iterator[tuple[int, list[str] | None]]:
    """From the first badly quoted record on, each line is a record, so that a stray quote swallows no others."""
    reader = _reader(text, separator, strict=True)
    done = 0
    try:
        for fields in reader:
            yield done + 1, fields
            done = reader.line_num
    except csv.Error:
        for number, line in enumerate(text.split("\n")[done:], done + 1):
            fields = next(_reader(line + "\n", separator))
            yield number, None if fields and fields[-1].endswith("\n") else fields


def _rejoin_titles(lines: list[_Line]) -> list[_Line]:
    """A title or note typed above or below a table has commas of its own, and no quotes."""
    widths = Counter(len(line.fields) for line in lines if len(line.fields) > 1)
    usual = max(widths, key=lambda width: (widths[width], width), default=0)

    def is_title(fields: list[str]) -> bool:
        if fields and fields[0].startswith("# "):
            return True
        return 1 < len(fields) != usual and " " in fields[0] and not any(map(_is_amount, fields)) and not heads(fields)

    def heads(fields: list[str]) -> bool:
        return widths[len(fields)] > 1

    return [
        line._replace(fields=[", ".join(filter(None, line.fields)).removeprefix("# ")])
        if is_title(line.fields)
        else line
        for line in lines
    ]


def _overlong(lines: list[_Line]) -> set[int]:
    """The lines with values beyond the last header: a separator within a value has shifted them."""
    overlong = set()
    width = 0
    for number, fields in lines:
        if len(fields) <= width:
            continue
        if not any(_is_amount(squeeze(field)) for field in fields):
            width = len(fields)
        elif width > 1 and any(field.strip() for field in fields[width:]):
            overlong.add(number)
    return overlong


def _split_at_grouping(rows: list[list[str]]) -> bool:
    """As "Revenue: $1,200" is, when every line is cut at its commas."""
    return all(
        any(re.search(r"[ $€£¥₹(]\d{1,3}$", left) and re.match(r"\d{3}\b", right) for left, right in pairwise(row))
        for row in rows
    )


def _is_amount(field: str) -> bool:
    return is_figure(field) and not is_year(field)


def _name_lines(numbers: list[int]) -> str:
    named = ", ".join(map(str, numbers[:_LINES_NAMED]))
    more = f" and {len(numbers) - _LINES_NAMED:,} more" if len(numbers) > _LINES_NAMED else ""
    return f"line{'s' * (len(numbers) > 1)} {named}{more}"
