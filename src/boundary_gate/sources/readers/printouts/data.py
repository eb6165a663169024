"""JSON or Python data that takes whole lines of a longer text, perhaps after a word such as "Observation:"."""

import re
from collections.abc import Iterator, Sequence

from boundary_gate.model.limits import Limits
from boundary_gate.sources.readers.literals import printed_data
from boundary_gate.sources.readers.queries import parse_sql

_OPENING = re.compile(
    r"""\s*+(?:(?P<label>[A-Za-z][\w \[\]]{0,30})[:=] *+)?(?P<data>\[\s*+(?:[\[({'"]|\w+\(|$)|\{\s*+(?:['"]|$))"""
)
_BRACKET = re.compile(r"""'(?:[^'\\]++|\\.)*+'|"(?:[^"\\]++|\\.)*+"|([\[({])|([\])}])""")
_QUOTED_SQL = re.compile(r'"((?:select|with)\s[^"]++)"', re.I)
_LISTED_NAMES = re.compile(r"""[(\[]((?:['"][A-Za-z_]\w*+['"],? ?){2,}+)[)\]]""")
_CALL_LINES = 3
_ARGUMENTS = re.compile(r"input|arg|param|request|call", re.I)


def find_data(lines: Sequence[str], name: str, limits: Limits) -> Iterator[tuple[range, object]]:
    """Each piece of data with its lines. A line "columns: [...]" is one piece with the rows that follow it."""
    start, names = 0, None
    while start < len(lines):
        opening = _OPENING.match(lines[start])
        if not opening or _ARGUMENTS.search(opening["label"] or ""):
            start, names = start + 1, None
            continue
        stop = _closing(lines, start)
        text = "\n".join([lines[start][opening.start("data") :], *lines[start + 1 : stop]])
        data = (printed_data(text, name, limits) or [None])[0]
        if isinstance(data, list) and all(isinstance(item, str) for item in data):
            names = data
        elif data is not None:
            is_named = names is not None and isinstance(data, list)
            names = names if is_named else _names_above(lines[max(0, start - _CALL_LINES) : start], data)
            yield range(start - is_named, stop), {"columns": names, "rows": data} if names else data
            names = None
        start = stop


def _names_above(lines: Sequence[str], data: object) -> list[str] | None:
    """The columns of bare tuples, if the call that returned them lists as many names or quotes its SQL."""
    if not (isinstance(data, list) and data and isinstance(data[0], tuple)):
        return None
    for line in reversed(lines):
        queries = filter(None, map(parse_sql, _QUOTED_SQL.findall(line)))
        listed = (re.findall(r"\w+", each) for each in _LISTED_NAMES.findall(line))
        for names in (*(list(query.names) for query in queries if query.limit is None and not query.skips), *listed):
            if len(names) == len(data[0]):
                return names
    return None


def _closing(lines: Sequence[str], start: int) -> int:
    """The line after the one on which its brackets close, or the first empty one."""
    depth = 0
    for number in range(start, len(lines)):
        if not lines[number].strip():
            return number
        depth += sum(bool(opens) - bool(closes) for opens, closes in _BRACKET.findall(lines[number]))
        if depth <= 0:
            return number + 1
    return len(lines)
