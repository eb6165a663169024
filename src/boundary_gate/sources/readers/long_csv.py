"""A CSV file of many records. A sample is read as any other file is, and the rest is taken to be laid out like it."""

import csv
import io
import re
from collections.abc import Callable, Iterator, Sequence
from decimal import Decimal
from itertools import chain, islice
from typing import NamedTuple

from boundary_gate.model.document import Document, Table
from boundary_gate.model.limits import CellBudget
from boundary_gate.sources.readers.fields import is_time_key, stored_date
from boundary_gate.sources.readers.layout.words import bare_label
from boundary_gate.sources.readers.packed import END, PackedRows, Texts
from boundary_gate.sources.readers.values import squeeze

_HEAD, _SPREAD = 40, 80  # records in the sample: the first ones, and others from all over
_AT_ONCE, _BLOCK = 256, 1 << 18  # records, few enough not to wake the garbage collector; characters
_SLASHED = re.compile(r"(\d\d?)/(\d\d?)/(\d{4})(?=\0)")
_DAY_FIRST = re.compile(r"\0(?:1[3-9]|[23]\d)/\d\d?/\d{4}\0")
_MONTH_FIRST = re.compile(r"\0\d\d?/(?:1[3-9]|[23]\d)/\d{4}\0")
_STORED_DATE = re.compile(r"[0-9]{5,13}(?:\.[0-9]+)?")

Records = list[tuple[int, list[str]]]
"""Each one's line and its fields."""


class _Columns(NamedTuple):
    header: list[str]
    top: Records
    """The header and any titles above it."""
    texts: list[Texts]
    lines: list[int]
    overlong: list[int]


def read_long_csv(
    text: str, separator: str, skipped: int, budget: CellBudget, read_sample: Callable[[Records], Document]
) -> tuple[Document, list[int]] | None:
    """The document and the lines with too many fields, or `None` if the file is not one plain table of records."""
    try:
        columns = _split(text, separator, skipped, budget)
    except csv.Error:
        return None
    if columns is None or len(columns.lines) < _HEAD + _SPREAD:
        return None
    count = len(columns.lines)
    chosen = sorted({*range(_HEAD), *range(0, count, count // _SPREAD), count - 1})
    sample = [(columns.lines[at], [texts[at] for texts in columns.texts]) for at in chosen]
    if [fields[0] for _, fields in sample] == list(map(str, chosen)):  # a frame's index, which is known by its run
        is_index = columns.header[0].lower() in ("", "index")
        sample = [(line, [str(at) if is_index else first, *rest]) for at, (line, (first, *rest)) in enumerate(sample)]
    document = read_sample([*columns.top, *sample])
    is_plain = len(document.tables) == 1 and document.tables[0].records
    if not is_plain or any(passage.where not in {f"line {n}" for n, _ in columns.top} for passage in document.passages):
        return None
    rows = _packed(document.tables[0], columns)
    if rows is None or [rows[at] for at in chosen] != list(document.tables[0].rows):
        return None
    return document._replace(tables=(document.tables[0]._replace(rows=rows),)), columns.overlong


def _blocks(text: str) -> Iterator[io.StringIO]:
    """A stream takes four bytes for each character, so the text is streamed in parts."""
    start = 0
    while start < len(text):
        end = text.find("\n", start + _BLOCK) + 1 or len(text)
        yield io.StringIO(text[start:end])
        start = end


def _records(text: str, separator: str, skipped: int) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(chain.from_iterable(_blocks(text)), delimiter=separator, skipinitialspace=True, strict=True)
    done = 0
    for fields in reader:
        if any(fields):
            yield skipped + done + 1, fields
        done = reader.line_num


def _split(text: str, separator: str, skipped: int, budget: CellBudget) -> _Columns | None:
    records = _records(text, separator, skipped)
    chunk = list(islice(records, _AT_ONCE))
    widths = [len(fields) for _, fields in chunk[:_HEAD]]
    width = max(widths, key=widths.count, default=0)
    if width < 1:
        return None
    top, chunk = chunk[: widths.index(width) + 1], chunk[widths.index(width) + 1 :]
    header, parts, lines, overlong = top[-1][1], list[list[str]](), list[int](), list[int]()
    budget.spend(width * len(top))
    while chunk:
        budget.spend(width * len(chunk))
        if {len(fields) for _, fields in chunk} != {width}:
            if any(len(fields) < min(width, 2) for _, fields in chunk):  # a note, or another table's title
                return None
            overlong += [line for line, fields in chunk if any(map(str.strip, fields[width:]))]
            kept = (each for each in chunk if not any(map(str.strip, each[1][width:])))
            chunk = [(line, [*fields, *[""] * width][:width]) for line, fields in kept]
        rows = [fields for _, fields in chunk]
        if header in rows:
            return None
        lines += [line for line, _ in chunk]
        parts += [[END.join(map(str.strip, column)) + END for column in zip(*rows, strict=True)]] if rows else []
        chunk = list(islice(records, _AT_ONCE))
    return _Columns(header, top, [Texts("".join(column)) for column in zip(*parts, strict=True)], lines, overlong)


def _packed(table: Table, columns: _Columns) -> PackedRows | None:
    """The columns in the parts that they play in the sample's table, if each is known there by its header."""
    names = [bare_label(squeeze(name)) for name in columns.header]
    valued = [" / ".join(texts) for texts in table.columns]
    if len(set(names)) < len(names) or not set(valued) <= set(names):
        return None
    labels = [name for name in names if name in table.stub and name not in valued]
    texts = dict(zip(names, columns.texts, strict=True))
    dated: Sequence[Texts] = [_with_dates(name, texts[name]) for name in labels]
    return PackedRows([*labels, *valued], dated, [texts[name] for name in valued], columns.lines)


def _with_dates(header: str, texts: Texts) -> Texts:
    """With ISO dates for days that come before their months, and for dates that are stored as numbers."""
    if "/" in texts[0] and _DAY_FIRST.search(END + texts.joined) and not _MONTH_FIRST.search(END + texts.joined):
        return texts.changed(lambda text: _SLASHED.sub(_iso, text + END)[:-1])
    if is_time_key(header) and _STORED_DATE.fullmatch(texts[0]):
        return texts.changed(lambda text: (_STORED_DATE.fullmatch(text) and stored_date(header, Decimal(text))) or text)
    return texts


def _iso(found: re.Match[str]) -> str:
    return f"{found[3]}-{found[2]:0>2}-{found[1]:0>2}"
