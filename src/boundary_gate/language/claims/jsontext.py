"""Segments of a handoff that is JSON: each value, under the keys and beside the fields that say what it is."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from boundary_gate.language.claims.segment import Segment, sentences
from boundary_gate.language.lexicon import load
from boundary_gate.language.parse.headers import Header, read_header
from boundary_gate.language.parse.tokens import split_key

_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"|-?\d[\d.eE+-]*|[{}\[\]:]')
_ESCAPE = re.compile(r"\\(?:u[0-9a-fA-F]{4}|.)")
_KEYS = {kind: frozenset(listed.split()) for kind, listed in load("words")["keys"].items()}
_AMOUNT = re.compile(r"[$€£¥₹%]|\d,\d{3}\b")  # as under "rent_first_year", which holds no year
_SHORT = 60  # characters; a longer string is prose, not a name


@dataclass
class _Node:
    key: str
    children: list["_Node"] = field(default_factory=list)
    start: int = 0
    raw: str = ""


def is_json(text: str) -> bool:
    """Whether a text is one JSON object or array."""
    if text.lstrip()[:1] not in ("{", "["):
        return False
    try:
        json.loads(text, parse_int=str, parse_float=str)
    except (ValueError, RecursionError):
        return False
    return True


def _parse(text: str) -> _Node:
    """A tree that keeps each value's offset, which `json` does not."""
    stack, key = [_Node("")], ""
    for match in _TOKEN.finditer(text):
        token = match[0]
        if token == ":":
            key = json.loads(stack[-1].children.pop().raw)
        elif token in "}]":
            stack.pop()
        else:
            node = _Node(key, start=match.start(), raw="" if token in "{[" else token)
            stack[-1].children.append(node)
            stack += [] if node.raw else [node]
            key = ""
    return stack[0]


def _role(key: str) -> str | None:
    *rest, last = split_key(key).lower().split(" ")
    return None if rest[-1:] == ["per"] else next((kind for kind, keys in _KEYS.items() if last in keys), None)


def _unescape(match: re.Match[str]) -> str:
    character = json.loads(f'"{match[0]}"')
    return (character if character.isprintable() else ";" if character == "\n" else " ").ljust(len(match[0]))


def json_segments(text: str, offset: int, frames: tuple[Header, ...], block: int) -> Iterator[Segment]:
    """The segments of a valid JSON text, in order."""
    pending: list[tuple[_Node, tuple[Header, ...], tuple[Header, ...]]] = [(_parse(text), (), frames)]
    while pending:
        node, names, outer = pending.pop()
        own = (read_header(node.key),) if node.key else ()
        if node.raw:
            yield from _value(node, offset, (*own, *names), outer, block)
            continue
        fields = [(_role(c.key), c.raw.strip('"')) for c in node.children if c.key and 0 < len(c.raw) < _SHORT]
        named = tuple(read_header(value) for role, value in fields if role == "name")
        noted = tuple(read_header(f"({value})") for role, value in fields if role in ("unit", "time"))
        is_list = not any(child.key for child in node.children)
        names, outer = ((*own, *names)[:12], outer) if is_list else (named, (*noted, *own, *names, *outer)[:12])
        pending += [(child, names, outer) for child in reversed(node.children)]


def _value(
    node: _Node, offset: int, labels: tuple[Header, ...], frames: tuple[Header, ...], block: int
) -> Iterator[Segment]:
    role = _role(node.key)
    if role == "identifier" or (role == "time" and not _AMOUNT.search(node.raw)):
        return
    if node.raw[0] != '"':
        yield Segment(offset + node.start, node.raw, frames, labels, block, bare=True)
        return
    inside = _ESCAPE.sub(_unescape, node.raw[1:-1])
    if len(inside.split()) > 5 or role == "prose":
        labels, frames = (), (*(labels[1:] if role == "prose" else labels), *frames)
    for start, sentence in sentences(inside):
        yield Segment(offset + node.start + 1 + start, sentence, frames, labels, block)
