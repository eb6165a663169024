"""Python objects as plain nested values. Other libraries' types are known by their methods, and never imported."""

import dataclasses
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Set
from datetime import date, time, timedelta
from decimal import Decimal
from enum import Enum
from numbers import Integral, Rational, Real
from pathlib import PurePath
from typing import Any, TypeAlias
from uuid import UUID

from boundary_gate.model.limits import CellBudget, Limits, check_limit
from boundary_gate.sources.readers.values import is_year, show_moment

Node: TypeAlias = "dict[str, Node] | list[Node] | str | Decimal | bool | None"

LEFT_OUT = "..."
"""Stands in a list for items that were not printed."""
_LARGEST_EXPONENT = 400  # Beyond any float, and so a mark for "no value" and not a figure.
# pydantic, named tuples and SQLAlchemy rows, polars, Arrow, numpy
_UNWRAPPERS = ("model_dump", "_asdict", "to_dicts", "to_pylist", "tolist")
_TEXT_BLOCK_KEYS = frozenset({"type", "text", "annotations", "meta", "_meta", "id"})
_TOOL_RESULT_KEYS = frozenset({"content", "structuredContent", "isError", "meta", "_meta"})
_WRITTEN_TYPES = ("Period", "Interval", "datetime64", "timedelta64")


def distinct_keys(pairs: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    """A dict that keeps each value of a repeated key, by adding spaces that no label shows."""
    seen: Counter[str] = Counter()
    result = {}
    for key, value in pairs:
        # Binary in spaces and tabs, so that a key repeated a million times stays short.
        repeats = seen[key]
        result[key + format(repeats, "b").replace("0", " ").replace("1", "\t") if repeats else key] = value
        seen[key] += 1
    return result


class Plain:
    """Converts one source's data, within its limits."""

    def __init__(self, name: str, limits: Limits, embedded: Callable[[str], object]) -> None:
        self._name = name
        self._limits = limits
        self._embedded = embedded
        self._budget = CellBudget(limits, name)
        self._characters = 0
        self.unread_types: dict[str, None] = {}

    def convert(self, value: object, depth: int = 0) -> Node:
        self._budget.spend(1)
        if isinstance(value, Enum):
            value = value.value if isinstance(value.value, str) else value.name
        if isinstance(value, str):
            self.count_text(value)
            if isinstance(value := self._embedded(value), str):
                return value.encode(errors="replace").decode()
        if value is None or isinstance(value, bool):
            return value
        if value is ...:
            return LEFT_OUT
        if type(value).__name__ in ("NAType", "NaTType"):
            return None
        if isinstance(value, timedelta):
            return f"{value.total_seconds():.15g} seconds"
        if isinstance(value, UUID | PurePath) or type(value).__name__ in _WRITTEN_TYPES:
            return str(value)
        if isinstance(value, Decimal | Real):
            return _decimal(value)
        if isinstance(value, date | time):
            return show_moment(value)
        check_limit(self._limits, "max_depth", depth + 1, self._name)
        return self.convert_container(value, depth + 1)

    def count_text(self, text: str) -> None:
        self._characters += len(text)
        check_limit(self._limits, "max_bytes", self._characters, self._name)

    def convert_container(self, value: Any, depth: int) -> Node:
        if type(value) not in (dict, list):
            value = _unwrap(value)
        if isinstance(value, Mapping) and (content := _content_of(value)) is not None:
            return self.convert(content, depth)
        if isinstance(value, Mapping):
            return distinct_keys((_key(key), self.convert(item, depth)) for key, item in value.items())
        if isinstance(value, Set):
            value = sorted(value, key=repr)
        if isinstance(value, Iterable) and not isinstance(value, bytes | bytearray | str):
            return [self.convert(item, depth) for item in value]
        if isinstance(value, bool | int | float | str):
            return self.convert(value, depth)
        self.unread_types[type(value).__name__] = None
        return None


def _content_of(value: Mapping[Any, Any]) -> object:
    """What a tool's reply holds within the wrappers of JSON-RPC and MCP, or `None` if this is no such wrapper."""
    if isinstance(kind := value.get("type"), str) and kind == "text" and value.keys() <= _TEXT_BLOCK_KEYS:
        return value.get("text")
    if "jsonrpc" in value:
        return value.get("result")
    if "content" in value and len(value) > 1 and value.keys() <= _TOOL_RESULT_KEYS:
        return [] if value.get("isError") is True else value.get("structuredContent") or value["content"]
    return None


def _unwrap(value: Any) -> Any:
    """The dict or list that a library's object stands for."""
    if isinstance(value, type | Mapping):
        return value
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    if hasattr(value, "itertuples"):
        return _frame_records(value)
    if hasattr(value, "iloc"):
        series = distinct_keys((_key(label), item) for label, item in value.items())
        return series if value.name is None else {value.name: series}
    for method in _UNWRAPPERS:
        if callable(unwrap := getattr(value, method, None)):
            return unwrap()
    if hasattr(value, "fetchall") and getattr(value, "description", None):
        names = [column[0] for column in value.description]
        return (distinct_keys(zip(names, row, strict=True)) for row in iter(value.fetchone, None))
    if hasattr(value, "keys") and hasattr(value, "__getitem__"):
        return {key: value[key] for key in value.keys()}  # noqa: SIM118 (a sqlite3.Row iterates over its values)
    return value


def _frame_records(frame: Any) -> Iterable[dict[str, Any]]:
    """A DataFrame's rows. Its index names them, unless it only counts them."""
    columns = [_key(column) for column in frame.columns]
    index_names = [_key(name) if name is not None else "" for name in frame.index.names]
    counts_rows = index_names == [""] and all(isinstance(i, Integral) and not is_year(str(i)) for i in frame.index)
    for index, *values in frame.itertuples(name=None):
        levels = index if len(index_names) > 1 else (index,)
        labels = [] if counts_rows else zip(index_names, map(_key, levels), strict=True)
        yield distinct_keys([*labels, *zip(columns, values, strict=True)])


def _key(key: object) -> str:
    if isinstance(key, Enum):
        return _key(key.value if isinstance(key.value, str) else key.name)
    if isinstance(key, tuple):
        return " ".join(filter(None, map(_key, key)))
    return show_moment(key) if isinstance(key, date | time) else str(key).encode(errors="replace").decode()


def _decimal(number: Decimal | Real) -> Decimal | None:
    if isinstance(number, Integral):
        exact = Decimal(int(number))
    elif isinstance(number, Rational):
        exact = Decimal(int(number.numerator)) / int(number.denominator)
    else:
        exact = Decimal(str(number))  # A float's shortest spelling is the one that its author meant.
    return exact if exact.is_finite() and abs(exact.adjusted()) < _LARGEST_EXPONENT else None
