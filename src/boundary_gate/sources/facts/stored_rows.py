"""The facts of a document's rows as bytes, from which one row's can be made with no parsing."""

import json
import zlib
from collections.abc import Callable
from dataclasses import fields
from functools import lru_cache, partial
from typing import Any

from boundary_gate.language.claims.figure import Terms
from boundary_gate.language.parse.periods import When
from boundary_gate.language.parse.units import Unit
from boundary_gate.model.document import Row
from boundary_gate.sources.facts.entries import Entry, Series
from boundary_gate.sources.facts.table import quote_row

# What JSON holds as a list, by the type of its field.
_FROM_LIST: dict[object, Callable[[Any], object]] = {
    Terms: frozenset,
    When | None: When._make,
    Unit | None: Unit._make,
}
_NOT_STORED = ("read", "quote", "line", "figure", "parts", "_entries", "series", "_amount")
_FIELDS = {kind: [each for each in fields(kind) if each.name not in _NOT_STORED] for kind in (Series, Entry)}


def dump_rows(rows: list[list[Series]]) -> bytes:
    """The series of each row of one table."""
    listed = [[(_values(series), [*map(_values, series.entries)]) for series in row] for row in rows]
    return zlib.compress(json.dumps(listed, separators=(",", ":"), default=sorted).encode(), 1)


def load_row(dumped: bytes, at: int, row: Row) -> list[Series]:
    """The series of the table's row number `at`."""
    found = []
    for values, entries in _unpacked(dumped)[at]:
        series = Series(read=None, quote=partial(quote_row, row), line=id(row), **_arguments(Series, values))
        series.entries.extend(Entry(series, **_arguments(Entry, each)) for each in entries)
        found.append(series)
    return found


@lru_cache(maxsize=8)
def _unpacked(dumped: bytes) -> Any:
    """Rows are mostly asked for table by table."""
    return json.loads(zlib.decompress(dumped))


def _values(record: Series | Entry) -> list[object]:
    return [getattr(record, each.name) for each in _FIELDS[type(record)]]


def _arguments(kind: type[Series | Entry], values: list[Any]) -> dict[str, Any]:
    return {
        each.name: _FROM_LIST[each.type](value) if isinstance(value, list) else value
        for each, value in zip(_FIELDS[kind], values, strict=True)
    }
