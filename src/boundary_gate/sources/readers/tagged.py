"""Log lines of key=value pairs, as records."""

import re
from decimal import Decimal

from boundary_gate.model.limits import Limits, check_limit

_FEWEST = 3
_NUMBER = re.compile(r"-?(?:0|[1-9]\d{0,17})(?:\.\d{1,18})?")
_PAIR = re.compile(r'(?<!\S)([A-Za-z_][\w.-]*+)=(?:"([^"]*+)"|(\S*+))')
_STAMP = re.compile(r"\[?(\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d(?::\d\d)?)?)[\d.,:+Z-]*+\]?")
_LEVEL = re.compile(r"\b[A-Z]{4,8}\b")
_LOOSE_NUMBER = re.compile(r"(?<!\S)[^\w\s]?\d")


def typed_value(text: str) -> object:
    """A plain number as one, and any other text as it is."""
    return Decimal(text) if _NUMBER.fullmatch(text) else text or None


def log_records(text: str, name: str, limits: Limits) -> list[dict[str, object]] | None:
    """The records of a text that is wholly such lines, or `None`."""
    text = text.strip()
    if text.startswith("<") or text[:2000].partition("\n")[0].count("=") < 2:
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
        records.append(record | {key: typed_value(quoted or bare.rstrip(",;")) for key, quoted, bare in pairs})
    return records if len(records) >= _FEWEST else None
