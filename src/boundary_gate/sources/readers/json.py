"""JSON and JSON Lines."""

import json
import re
import sys
from collections.abc import Iterator
from decimal import Decimal, InvalidOperation

from boundary_gate.model.errors import SourceError
from boundary_gate.model.limits import Limits, check_limit
from boundary_gate.sources.readers.plain import distinct_keys

_GAP = re.compile(r"[\s\x1e]*+")
_START = re.compile(r"\s*+[\[{]")
# A string, to be kept as it is, or what people add to JSON: a comment, or a comma after the last item.
_EXTRA = re.compile(r'("(?:[^"\\]++|\\.)*+"?)|//[^\n]*+|/\*.*?(?:\*/|\Z)|,(?=\s*+[\]}])', re.S)


def _number(literal: str) -> Decimal | None:
    try:
        return Decimal(literal)
    except InvalidOperation:  # An exponent that no program could have meant.
        return None


_DECODER = json.JSONDecoder(
    parse_float=_number, parse_int=_number, parse_constant=_number, object_pairs_hook=distinct_keys, strict=False
)


def is_json(text: str) -> bool:
    """Whether text is wholly JSON or JSON Lines, with an object or an array in front."""
    if not _START.match(text):
        return False
    try:
        values = _parse(text)
    except json.JSONDecodeError:
        return False
    except RecursionError:
        return True
    return all(isinstance(value, dict | list) for value in values)


def parse_json(text: str, name: str, limits: Limits) -> tuple[object, tuple[str, ...]]:
    """The data, and a warning if some lines of it were left out."""
    warnings: list[str] = []
    try:
        values = _parse(text)
    except RecursionError:
        check_limit(limits, "max_depth", sys.getrecursionlimit(), name)
        raise
    except json.JSONDecodeError as error:
        values, bad = _parse_lines(text)
        if len(values) < len(bad) or not values:
            place = f"line {error.lineno}, column {error.colno}"
            raise SourceError(f"{name} is not valid JSON: {error.msg.removesuffix(' at')} at {place}.") from error
        warnings = [f"{name} has {len(bad):,} of its lines unread, as they are not valid JSON: first line {bad[0]}."]
    return values[0] if len(values) == 1 else values, tuple(warnings)


def embedded_json(text: str) -> object:
    """What a string holds if it is itself JSON, as a tool's reply inside a message is, or else the string."""
    if not is_json(text):
        return text
    values = _parse(text)
    return values[0] if len(values) == 1 else values


def _parse(text: str) -> list[object]:
    try:
        return list(_values(text))
    except json.JSONDecodeError:
        for _ in range(2):  # A comment may stand between a last comma and its bracket.
            text = _EXTRA.sub(lambda found: found[1] or re.sub(r".", " ", found[0]), text)
        return list(_values(text))


def _values(text: str) -> Iterator[object]:
    position = 0
    while (gap := _GAP.match(text, position)) and gap.end() < len(text):
        value, position = _DECODER.raw_decode(text, gap.end())
        yield value


def _parse_lines(text: str) -> tuple[list[object], list[int]]:
    """The whole records of JSON Lines, and the numbers of the other lines: a log is often cut mid-record."""
    values: list[object] = []
    bad = []
    for number, line in enumerate(text.split("\n"), 1):
        if not values and line.strip() in ("[", "{"):
            return [], [number]
        if is_json(line):
            values += _parse(line)
        elif line.strip():
            bad.append(number)
    return values, bad
