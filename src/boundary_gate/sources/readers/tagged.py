"""Records whose values carry their own names: log lines of key=value pairs, and XML elements."""

import re
from decimal import Decimal
from html import unescape

from boundary_gate.model.limits import Limits, check_limit

_FEWEST = 3
_NUMBER = re.compile(r"-?(?:0|[1-9]\d{0,17})(?:\.\d{1,18})?")
_PAIR = re.compile(r'(?<!\S)([A-Za-z_][\w.-]*+)=(?:"([^"]*+)"|(\S*+))')
_STAMP = re.compile(r"\[?(\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d)?)?)[\d.,:+Z-]*+\]?")
_LEVEL = re.compile(r"\b[A-Z]{4,8}\b")
_LOOSE_NUMBER = re.compile(r"(?<!\S)[^\w\s]?\d")
_ATTRIBUTE = re.compile(r"""([\w:.-]++)\s*+=\s*+(?:"([^"]*+)"|'([^']*+)')""")
_ATTRIBUTES = r"""(?:\s++[\w:.-]++\s*+=\s*+(?:"[^"]*+"|'[^']*+'))*+"""
_TAG = re.compile(rf"([^<]*+)(?:<\?[^>]*+>|<!--.*?-->|<(/?)([\w:.-]++)({_ATTRIBUTES})\s*+(/?)>)", re.S)


def tagged_data(text: str, name: str, limits: Limits) -> object:
    """The data of a text that is wholly such records, or `None`."""
    text = text.strip()
    return _elements(text, name, limits) if text.startswith("<") else _log(text, name, limits)


def _value(text: str) -> object:
    return Decimal(text) if _NUMBER.fullmatch(text) else text or None


def _log(text: str, name: str, limits: Limits) -> list[dict[str, object]] | None:
    if text[:2000].partition("\n")[0].count("=") < 2:
        return None
    check_limit(limits, "max_cells", text.count("="), name)
    records = []
    for line in filter(None, map(str.strip, text.split("\n"))):
        stamp = _STAMP.match(line)
        rest = line[stamp.end() if stamp else 0 :]
        pairs, message = _PAIR.findall(rest), _PAIR.sub("", rest).strip()
        if len(pairs) < 2 or _LOOSE_NUMBER.search(message) or (message and not stamp):  # prose would lose its figures
            return None
        record: dict[str, object] = {"timestamp": stamp[1]} if stamp else {}
        if level := _LEVEL.search(message):
            record["level"] = level[0]
        if message := " ".join(_LEVEL.sub("", message, 1).split()).strip(":[] "):
            record["message"] = message
        records.append(record | {key: _value(quoted or bare.rstrip(",;")) for key, quoted, bare in pairs})
    return records if len(records) >= _FEWEST else None


def _elements(text: str, name: str, limits: Limits) -> object:
    """No DTD is read, so no entity is ever expanded or fetched."""
    check_limit(limits, "max_cells", text.count("</") + text.count("="), name)
    stack: list[tuple[str, dict[str, list[object]]]] = [("", {})]
    at = most = 0
    while at < len(text):
        if not (found := _TAG.match(text, at)):
            return None
        at, (content, closes, tag, attributes, is_empty) = found.end(), found.groups()
        if (content := unescape(content.strip())) and not closes:  # marked-up prose
            return None
        if tag and not closes:
            pairs = _ATTRIBUTE.findall(attributes)
            stack.append((tag, {key: [_value(unescape(double or single))] for key, double, single in pairs}))
            check_limit(limits, "max_depth", len(stack) - 1, name)
        if closes or is_empty:
            opened, children = stack.pop()
            if opened != tag:
                return None
            fields = {key: each[0] if len(each) == 1 else each for key, each in children.items()}
            siblings = stack[-1][1].setdefault(tag, [])
            siblings.append(fields | {tag: _value(content)} if fields and content else fields or _value(content))
            most = max(most, len(siblings) * bool(fields))
    if len(stack) > 1 or most < _FEWEST:
        return None
    return {key: each[0] if len(each) == 1 else each for key, each in stack[0][1].items()}
