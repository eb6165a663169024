"""The values of JSON or YAML, each under the keys and beside the fields that say what it is."""

import json
import re
from collections.abc import Iterator
from typing import NamedTuple

from boundary_gate.language.claims.segment import Cell, Segment
from boundary_gate.language.claims.tree import Node
from boundary_gate.language.claims.visible import Visible
from boundary_gate.language.lexicon import load
from boundary_gate.language.parse.headers import Header, read_header
from boundary_gate.language.parse.tokens import split_key
from boundary_gate.language.parse.units import any_of
from boundary_gate.language.parse.vocabulary import phrases

_ESCAPE = re.compile(r'\\(?:u[0-9a-fA-F]{4}|["\\/bfnrt])')
_NUMBER = re.compile(r"-?\d[\d.eE+-]*")
_KEYS = {kind: frozenset(listed.split()) for kind, listed in load("words")["keys"].items()}
_AMOUNT = re.compile(r"[$€£¥₹%]|\d,\d{3}\b")  # as under "rent_first_year", which holds no year
# A number that is no month, year, date or timestamp, as under "sales_prior_year".
_NO_TIME = re.compile(r"(?!(?:\d\d?|(?:19|20)\d\d(?:\d\d){0,2}|\d{10,})(?:\.0)?$|\d{10})-?\d+(?:\.\d+)?")
_FEW_WORDS = re.compile(r"(?!(?:true|false|null)$)[^\W\d][\w&.'-]*(?: [^\W\d][\w&.'-]*){0,3}")
_SHORT = 60  # characters; a longer string is prose, not a name
_CALLS = load("markup")["tool_calls"]
_TOOL_NAMES, _ARGUMENTS = _CALLS["names"].split(), _CALLS["arguments"].split()
_SUPPOSING = re.compile(rf"\b(?:{any_of(phrases(_CALLS['supposing']))})\b", re.IGNORECASE)
_SCORES = load("markup")["retrieval"]["scores"].split()


class _Place(NamedTuple):
    """What stands over a node."""

    names: tuple[Header, ...]
    frames: tuple[Header, ...]
    record: tuple[int, int, dict[str, int]] | None = None
    """In a list of records: the list's number, the row, and the column of each path so far."""
    path: str = ""
    supposed: bool = False


def values(root: Node, shown: Visible, frames: tuple[Header, ...], tables: Iterator[int]) -> Iterator[Segment]:
    """A segment for each value, in order, with its markup still in it. `tables` numbers the lists of records."""
    pending = [(root, _Place((), frames))]
    while pending:
        node, place = pending.pop()
        key = _unquoted(node.key)
        own = (read_header(key),) if key else ()
        if node.raw:
            yield from _value(node, key, shown, place._replace(names=(*own, *place.names)))
            continue
        fields = {_unquoted(c.key): _unquoted(c.raw) for c in node.children if c.key and 0 < len(c.raw) < _SHORT}
        named = tuple(read_header(value) for name, value in fields.items() if _role(name, value) == "name")
        if not named and _identifies(node.children[:1], is_root=not (place.record or place.path.strip("/"))):
            named = (read_header(_unquoted(node.children[0].raw)),)
        noted = tuple(
            read_header(f"({text})") for name, text in fields.items() if _role(name, text) in ("unit", "time")
        )
        is_list = not any(child.key and child.key != "comment" for child in node.children)
        if is_list:
            place = place._replace(names=(*own, *place.names)[:12])
        else:
            place = place._replace(names=named, frames=(*noted, *own, *place.names, *place.frames)[:12])
        records = [child for child in node.children if not child.key and any(c.key for c in child.children)]
        rows = {id(record): row for row, record in enumerate(records)} if len(records) > 1 else {}
        table, columns = next(tables) if rows else 0, dict[str, int]()
        supposes = any(_SUPPOSING.search(split_key(fields.get(name, ""))) for name in _TOOL_NAMES)
        is_chunk = any("chunk" in name for name in fields)
        for child in reversed(node.children):
            name = _unquoted(child.key)
            inner = place._replace(path=f"{place.path[-200:]}/{name}")
            if id(child) in rows:
                inner = place._replace(record=(table, rows[id(child)], columns), path="")
            if supposes and name in _ARGUMENTS:
                inner = inner._replace(supposed=True)
            if not (is_chunk and name.rpartition("_")[2] in _SCORES):
                pending.append((child, inner))


def _role(key: str, value: str) -> str | None:
    *rest, last = split_key(key).lower().split(" ")
    role = None if rest[-1:] == ["per"] else next((kind for kind, keys in _KEYS.items() if last in keys), None)
    is_amount = _AMOUNT.search(value) or _NO_TIME.fullmatch(value)
    return None if role == "time" and is_amount else role


def _identifies(first: list[Node], *, is_root: bool) -> bool:
    """Whether a record opens with a few words that say whose it is, as `"service": "Storage"` does."""
    roles = ("identifier",) if is_root else ("identifier", None)
    return any(
        field.key
        and _FEW_WORDS.fullmatch(text)
        and (text.isalpha() or not is_root)
        and _role(_unquoted(field.key), text) in roles
        for field in first
        if _unquoted(field.key) not in _TOOL_NAMES
        for text in [_unquoted(field.raw)]
    )


def _is_quoted(raw: str) -> bool:
    return len(raw) > 1 and raw[0] == raw[-1] and raw[0] in "\"'"


def _unescape(match: re.Match[str]) -> str:
    return str(json.loads(f'"{match[0]}"'))


def _unquoted(raw: str) -> str:
    return _ESCAPE.sub(_unescape, raw[1:-1]) if _is_quoted(raw) else raw


def _value(node: Node, key: str, shown: Visible, place: _Place) -> Iterator[Segment]:
    role = _role(key, node.raw)
    cell: Cell | None = None
    if place.record:
        table, row, columns = place.record
        cell = table, row, columns.setdefault(place.path, len(columns))
    if role in ("identifier", "time") or node.raw in ("true", "false", "null"):
        return
    shown = shown.cut(node.start, node.start + len(node.raw))
    if _is_quoted(node.raw):
        shown = shown.cut(1, -1).sub(_ESCAPE, _unescape).plain_characters()
    labels, frames = place.names, place.frames
    is_bare = bool(_NUMBER.fullmatch(node.raw))
    if not is_bare and (len(shown.text.split()) > 5 or role == "prose"):
        labels, frames, cell = (), (*(labels[1:] if role == "prose" else labels), *frames), None
    yield Segment(0, shown.text, frames, labels, bare=is_bare, shown=shown, cell=cell, supposed=place.supposed)
