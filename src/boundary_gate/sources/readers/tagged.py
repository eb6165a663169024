"""Records whose values carry their own names: log lines of key=value pairs, and XML elements."""

import re
from collections import Counter
from decimal import Decimal
from xml.etree import ElementTree

from boundary_gate.model.limits import Limits, check_limit

_FEWEST = 3
_NUMBER = re.compile(r"-?(?:0|[1-9]\d{0,17})(?:\.\d{1,18})?")
_PAIR = re.compile(r'(?<!\S)([A-Za-z_][\w.-]*+)=(?:"([^"]*+)"|(\S*+))')
_STAMP = re.compile(r"\[?(\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d)?)?)[\d.,:+Z-]*+\]?")
_LEVEL = re.compile(r"\b[A-Z]{4,8}\b")
_LOOSE_NUMBER = re.compile(r"(?<!\S)[^\w\s]?\d")
_DECLARATION = re.compile(r"\A<\?xml[^>]*>")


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
    """The text is parsed inside an element, where no DTD may stand, so no entity is ever declared or fetched."""
    check_limit(limits, "max_cells", text.count("</") + text.count("="), name)
    try:
        root = ElementTree.fromstring(f"<root>{_DECLARATION.sub('', text)}</root>")
    except (ElementTree.ParseError, UnicodeEncodeError):
        return None
    is_prose = any((it.tail or "").strip() or (len(it) and (it.text or "").strip()) for it in root.iter())
    records = (Counter(it.tag for it in parent if len(it) or it.attrib) for parent in root.iter())
    if is_prose or not any(count >= _FEWEST for each in records for count in each.values()):
        return None

    def data(element: ElementTree.Element, depth: int) -> object:
        check_limit(limits, "max_depth", depth, name)
        listed = {_local(key): [_value(value)] for key, value in element.items()}
        for child in element:
            listed.setdefault(_local(child.tag), []).append(data(child, depth + 1))
        fields = {key: each[0] if len(each) == 1 else each for key, each in listed.items()}
        content = _value((element.text or "").strip())
        return fields | {_local(element.tag): content} if fields and content is not None else fields or content

    return data(root, 0)


def _local(name: str) -> str:
    """Without its namespace."""
    return name.rpartition("}")[2]
