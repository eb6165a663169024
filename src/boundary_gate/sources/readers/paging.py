"""Whether the fields around a list of records say that it is not the whole list."""

from collections.abc import Iterator
from decimal import Decimal

from boundary_gate.sources.readers.fields import words
from boundary_gate.sources.readers.layout.words import WORDS
from boundary_gate.sources.readers.plain import Node

_DEEPEST = 2


def has_more(node: dict[str, Node]) -> bool:
    rows = max((len(value) for value in node.values() if isinstance(value, list)), default=None)
    fields = dict(_fields(node, 0))
    is_paged = not WORDS["page_fields"].isdisjoint(fields)
    for key, value in fields.items():
        if (key in WORDS["more_flags"] and value is True) or (key in WORDS["done_flags"] and value is False):
            return True
        if key in WORDS["next_fields"] and value:
            return True
        if not isinstance(value, Decimal):
            continue
        if (key in WORDS["page_counts"] and value > 1) or (key == "offset" and value > 0):
            return True
        counts_rows = key in WORDS["row_counts"] or (is_paged and key in ("total", "count"))
        if counts_rows and rows is not None and value > rows:
            return True
    return False


def _fields(node: dict[str, Node], depth: int) -> Iterator[tuple[str, Node]]:
    for key, value in node.items():
        name = " ".join(words(key))
        yield name, Decimal(value) if isinstance(value, str) and value.isdecimal() else value
        if isinstance(value, dict) and depth < _DEEPEST and name in WORDS["paging_objects"]:
            yield from _fields(value, depth + 1)
