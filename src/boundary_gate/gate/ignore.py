"""`Gate(ignore=...)`: find the spans of a handoff whose figures are no claims."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any, TypeAlias

from boundary_gate.gate.settings import invalid
from boundary_gate.model.errors import GateError, SettingError
from boundary_gate.model.printable import quoted
from boundary_gate.reporting.edits import is_json

Span: TypeAlias = tuple[int, int]
Patterns: TypeAlias = str | re.Pattern[str] | Iterable[str | re.Pattern[str]]
_Step: TypeAlias = tuple[bool, str]
"""Whether it may skip levels, as after "..", and the key, the index or "*"."""

_TIMEOUT_SECONDS = 1.0
_STEP = re.compile(r"""(\.\.?)([^.\[\]]+)|(\.\.)?\[(?:(\d+|\*)|'([^']*)'|"([^"]*)")\]""")
_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"(?P<key>\s*+:)?|-?\d[\d.eE+-]*+|[{}\[\],]', re.DOTALL)


class Ignore:
    """Regular expressions on a handoff's text, and paths into a structured one."""

    def __init__(self, patterns: Patterns) -> None:
        items = [patterns] if isinstance(patterns, str) or not isinstance(patterns, Iterable) else list(patterns)
        self._paths = [_path(item) for item in items if _is_path(item)]
        self._patterns = [_compiled(item) for item in items if not _is_path(item)]

    def spans(self, text: str) -> list[Span]:
        """Where the patterns match, and where the values under the paths stand."""
        spans = []
        for pattern in self._patterns:
            try:
                spans += [found.span() for found in pattern.finditer(text, timeout=_TIMEOUT_SECONDS) if found[0]]
            except TimeoutError:
                raise GateError(f"the ignore pattern {quoted(pattern.pattern)} took too long: simplify it") from None
        if self._paths and is_json(text):
            spans += [span for keys, span in _values(text) if any(_is_under(keys, path) for path in self._paths)]
        return spans


def _is_path(item: object) -> bool:
    return isinstance(item, str) and item.startswith(("$.", "$["))


def _compiled(item: object) -> Any:
    import regex

    if not isinstance(item, str | re.Pattern) or not item:
        raise invalid("each item of ignore", "a regular expression, or a path such as $.assumptions", item)
    if isinstance(item, str) and re.match(r"\$\d", item):
        raise SettingError(f"the ignore pattern {quoted(item)} can never match: write a dollar sign as \\$")
    try:
        if isinstance(item, str):
            return regex.compile(item)
        # The two modules number their flags differently.
        return regex.compile(item.pattern, sum(getattr(regex, flag.name or "") for flag in re.RegexFlag(item.flags)))
    except regex.error as error:
        raise SettingError(f"ignore has a pattern that cannot be read, {quoted(str(item))}: {error}") from error


def _path(path: Any) -> list[_Step]:
    steps = list(_STEP.finditer(path, 1))
    if "".join(step[0] for step in steps) != path[1:]:
        raise invalid("a path in ignore", "of the form $.key, $.rows[*].key, $['a key'] or $..key", path)
    return [(".." in (step[1], step[3]), step[2] or step[4] or step[5] or step[6] or "") for step in steps]


def _is_under(keys: list[str], path: list[_Step]) -> bool:
    if not path:
        return True
    deep, name = path[0]
    reachable = keys if deep else keys[:1]
    return any(name in ("*", key) and _is_under(keys[at + 1 :], path[1:]) for at, key in enumerate(reachable))


def _values(text: str) -> Iterator[tuple[list[str], Span]]:
    """Each key, string and number of a JSON text, with the keys that lead to it. `json` keeps no offsets."""
    trail: list[str | int] = []
    for token in _TOKEN.finditer(text):
        if token[0] in "{[":
            trail.append(0 if token[0] == "[" else "")
        elif token[0] in "}]":
            trail.pop()
        elif token[0] == ",":
            trail[-1] = trail[-1] + 1 if isinstance(trail[-1], int) else ""
        else:
            if token["key"]:
                trail[-1] = json.loads(token[0].removesuffix(token["key"]), strict=False)
            yield list(map(str, trail)), token.span()
