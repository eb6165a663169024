"""What one field of nested data is: a value, a label that says what the values are about, or running text."""

import json
import re
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from functools import lru_cache

from boundary_gate.language.parse.quantities import find_quantities
from boundary_gate.model.document import Cell
from boundary_gate.sources.readers.layout.words import WORDS
from boundary_gate.sources.readers.plain import Node
from boundary_gate.sources.readers.values import has_digit, is_figure, is_year, show_number, squeeze

VALUE_KEYS = frozenset({"value", "amount", "val", "raw"})
"""Keys that say nothing of their value, so the key above them is its label."""

_WORD = re.compile(r"[A-Z]+(?![a-z])|[^\W\d_][^\W\dA-Z_]*|\d+")
_IDENTIFIER = re.compile(r"[^\W\d]\w*")
_CODE_WORDS = frozenset({"id", "ids", "uuid", "code", "zip", "postcode", "sku", "phone", "version", "cik", "isbn"})
_NAME_WORDS = frozenset({"name", "title", "label", "key", "type", "category", "model", "plan", "period", "date"})
_PERIOD_WORDS = frozenset({"year", "yr", "fy", "quarter", "qtr", "month", "week", "day", "period", "date"})
_CALENDAR_WORDS = frozenset({"fiscal", "calendar", "report", "reporting", "iso", "number", "no", "num"})
_TIME_WORDS = frozenset({"at", "time", "timestamp", "ts", "date", "created", "epoch"})
_REMARK_WORDS = frozenset({"note", "notes", "comment", "comments", "text", "message", "content", "summary", "body"})
# When and how a reply was made says nothing of the period that its figures are for.
_HOUSEKEEPING_WORDS = frozenset({"generated", "retrieved", "fetched", "exported", "requested", "updated", "modified"})
_EPOCH_SECONDS = range(500_000_000, 4_000_000_000)
_SERIAL_START, _SERIAL_DAYS = date(1899, 12, 30), range(20_000, 70_000)
_COMPACT_DATE = re.compile(r"((?:19|20)\d\d)(0[1-9]|1[0-2])([0-3]\d)")
_LONGEST_LABEL = 120
_FEWEST_STATEMENT_WORDS = 3


@lru_cache(maxsize=4096)
def words(key: str) -> tuple[str, ...]:
    """The lower-case words of a key in any style."""
    return tuple(word.lower() for word in _WORD.findall(key))


def child_path(path: str, key: str) -> str:
    key = key.rstrip()
    return f"{path}.{key}" if _IDENTIFIER.fullmatch(key) else f"{path}[{json.dumps(key, ensure_ascii=False)}]"


def as_cell(key: str, value: Node, where: str) -> Cell | None:
    """The field as a value, unless it is text, or a number that names something (a year, an id)."""
    if isinstance(value, Decimal):
        text = show_number(value)
        return None if _names_something(key, text) else Cell(text, where, value)
    if not isinstance(value, str) or not is_figure(text := squeeze(value)):
        return None
    last = words(key)[-1:]
    is_label = not last or last[0] in _NAME_WORDS or "_" in text or _names_something(key, text)
    return None if is_label else Cell(text, where)


def as_label(key: str, value: Node) -> str | None:
    """A field that is not a value as a short text, if it can say what its neighbours are about."""
    if isinstance(value, Decimal):
        return stored_date(key, value) or show_number(value).removesuffix(".0")
    if not isinstance(value, str) or len(text := squeeze(value)) > _LONGEST_LABEL or "://" in text:
        return None
    return None if _is_remark(key) and has_digit(text) else text or None


def is_description(label: str) -> bool:
    """Whether a label may say what a column holds, as "forced outage hours" does."""
    return " " in label and not any(word[0].isdigit() for word in label.split())


def is_context(key: str, label: str) -> bool:
    """Whether a label should stand over the values around it."""
    named = words(key)
    is_code = bool(_CODE_WORDS.intersection(named[-1:])) and has_digit(label)
    return not is_code and not _HOUSEKEEPING_WORDS.intersection(named)


def is_passage(key: str, value: str) -> bool:
    """Whether a string that is not a figure may state one."""
    if len(value) > _LONGEST_LABEL:
        return " " in value.strip() or "\n" in value.strip()
    is_name = _NAME_WORDS.union(_TIME_WORDS).intersection(words(key)[-1:]) - {"title"}
    if not has_digit(value) or is_name:
        return False
    is_measured = " " in value.strip() and value[0].isdigit() and any(found.unit for found in find_quantities(value))
    return len(value.split()) >= _FEWEST_STATEMENT_WORDS or _is_remark(key) or key.lower() in VALUE_KEYS or is_measured


def is_ordinal_key(key: str, list_key: str) -> bool:
    """Whether a field may number its record, as "lane" does among "lanes", and "stage" does anywhere."""
    named = words(key)
    if len(named) != 1 or named[0] in _PERIOD_WORDS:
        return False
    return named[0] in WORDS["numbered"] or words(list_key)[-1:] in ((f"{named[0]}s",), (f"{named[0]}es",))


def is_time_key(key: str) -> bool:
    """As "created_at" is, and "sales_to_date" is not."""
    return bool(_TIME_WORDS.intersection(words(key)[-1:])) and "to" not in words(key)


def stored_date(key: str, number: Decimal) -> str | None:
    """The ISO date that a number under a key such as "created" stands for: Unix time, 20240131, or a sheet's serial."""
    if not is_time_key(key):
        return None
    whole = int(number)
    for seconds in (whole, whole // 1000):
        if seconds in _EPOCH_SECONDS:
            return datetime.fromtimestamp(seconds, UTC).date().isoformat()
    if words(key)[-1] != "date":
        return None
    if whole in _SERIAL_DAYS:
        return (_SERIAL_START + timedelta(whole)).isoformat()
    compact = _COMPACT_DATE.fullmatch(str(whole))
    return "-".join(compact.groups()) if compact else None


def _is_remark(key: str) -> bool:
    return bool(_REMARK_WORDS.intersection(words(key)[-1:]))


def _names_something(key: str, text: str) -> bool:
    named = words(key)
    whole = text.removesuffix(".0")
    if not named or not whole.isdecimal() or {"per", "of", "to"}.intersection(named):
        return False
    if named[-1] in _CODE_WORDS or stored_date(key, Decimal(whole)):
        return True
    if named[-1] in ("year", "yr", "fy", "period", "cohort") and is_year(whole):
        return True
    core = [word for word in named if word not in _CALENDAR_WORDS]
    return len(core) == 1 and core[0] in _PERIOD_WORDS
