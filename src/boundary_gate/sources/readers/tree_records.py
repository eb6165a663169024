"""The records of a list in nested data: their fields, and which of those are values and which are labels."""

from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from boundary_gate.sources.readers.fields import (
    VALUE_KEYS,
    as_cell,
    as_label,
    child_path,
    is_ordinal_key,
    words,
)
from boundary_gate.sources.readers.plain import Node
from boundary_gate.sources.readers.shapes import is_flat
from boundary_gate.sources.readers.values import has_digit, is_figure, squeeze

_ORDINALS = frozenset(range(1000))
_MOST_FLAGS = 3
_OF_FILING = frozenset({"fy", "fp", "form", "filed", "accn", "frame"})
"""Beside a fact's own dates, these tell of the filing that repeats it, which may be years later."""
_SPARSEST = 10
"""Records of many kinds in one list would make a table that has over this many cells for each that is filled."""

Record = dict[str, Node]
Keys = tuple[str, ...]


class Field(NamedTuple):
    value: Node
    path: str


Fields = dict[Keys, Field]


def flatten(node: Record, keys: Keys, path: str) -> Iterator[tuple[Keys, Field]]:
    for key, value in node.items():
        if isinstance(value, dict):
            yield from flatten(value, (*keys, key), child_path(path, key))
        elif isinstance(value, list) and is_flat(value) and _are_tags(value):
            yield (*keys, key), Field(", ".join(map(str, value)), child_path(path, key))
        else:
            yield (*keys, key), Field(value, child_path(path, key))


def _are_tags(items: list[Node]) -> bool:
    """A few short names, such as the keys that a row was grouped by, label it as one name does."""
    return 0 < len(items) < 5 and all(
        isinstance(it, str) and len(it) < 50 and not has_digit(it[:1]) and not is_figure(it) for it in items
    )


def with_numbers_as_names(records: list[Fields], list_key: str) -> list[Fields]:
    """In {"lanes": [{"lane": 1, "samples": [...]}, {"lane": 2, ...}]}, "lane 1" names a record and all within it."""
    if len(records) < 2 or not any(isinstance(value, list) for value, _ in records[0].values()):
        return records
    for keys in records[0]:
        if len(keys) > 1 or not is_ordinal_key(keys[0], list_key):
            continue
        values = [record[keys].value if keys in record else None for record in records]
        numbers = [int(value) for value in values if isinstance(value, Decimal) and value in _ORDINALS]
        if numbers and numbers == list(range(numbers[0], numbers[0] + len(records))):
            name = " ".join(words(keys[0]))
            return [
                record | {keys: Field(f"{name} {number}", record[keys].path)}
                for record, number in zip(records, numbers, strict=True)
            ]
    return records


def sort_fields(records: list[Fields]) -> tuple[list[Keys], list[Keys]]:
    """The fields that are columns of values, and those that label the rows."""
    values: dict[Keys, int] = {}
    labels: dict[Keys, int] = {}
    typed: set[Keys] = set()
    flags: dict[Keys, set[bool]] = {}
    for record in records:
        for keys, (value, path) in record.items():
            if isinstance(value, bool):
                flags.setdefault(keys, set()).add(value)
            elif cell := as_cell(keys[-1], value, path):
                values[keys] = values.get(keys, 0) + 1
                if cell.number is not None:
                    typed.add(keys)
            elif as_label(keys[-1], value):
                labels[keys] = labels.get(keys, 0) + 1
    # A stray "3M" among names is a name, and "n/a" among figures is a gap.
    columns = [
        keys for keys, count in values.items() if keys in typed or _is_value_key(keys) or count >= labels.get(keys, 0)
    ]
    taken = set(columns)
    stub = [keys for keys in labels if keys not in taken]
    if records and is_filed(records[0]):
        stub = [keys for keys in stub if keys[-1] not in _OF_FILING]
    telling = [keys for keys, seen in flags.items() if len(seen) > 1]
    return columns, stub + telling if not stub or len(telling) <= _MOST_FLAGS else stub


def is_filed(record: Fields) -> bool:
    """Whether it is a fact with its own period and its filing's date, as XBRL data has them."""
    return ("end",) in record and ("filed",) in record


def _is_value_key(keys: Keys) -> bool:
    return keys[-1].lower() in VALUE_KEYS


def row_label(keys: Keys, value: Node) -> str:
    if isinstance(value, bool):
        return squeeze(keys[-1] if value else f"not {keys[-1]}")
    return as_label(keys[-1], value) or ""


def kinds_of(records: list[Fields], paths: list[str]) -> list[list[tuple[Fields, str]]]:
    """The records of each table that a list makes, with their paths."""
    fields = len({keys for record in records for keys in record})
    is_sparse = fields * len(records) > _SPARSEST * sum(map(len, records))
    kinds: dict[frozenset[Keys], list[tuple[Fields, str]]] = {}
    for record, path in zip(records, paths, strict=True):
        kinds.setdefault(frozenset(record if is_sparse else ()), []).append((record, path))
    return list(kinds.values())
