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


def are_all_pages(items: list[Node]) -> bool:
    """Whether these are the pages of one list, numbered from the first, and the last says that there are no more."""
    pages = [dict(_fields(item, 0)) for item in items if isinstance(item, dict)]
    if len(pages) < max(2, len(items)) or [page.get("page") for page in pages] != list(range(1, len(pages) + 1)):
        return False
    return any(
        (key in WORDS["more_flags"] and value is False and "previous" not in key)
        or (key in WORDS["done_flags"] and value is True)
        or (key in WORDS["next_fields"] and not value)
        or (key in WORDS["page_counts"] and key != "page" and value == len(pages))
        for key, value in pages[-1].items()
    )


def _fields(node: dict[str, Node], depth: int) -> Iterator[tuple[str, Node]]:
    for key, value in node.items():
        name = " ".join(words(key))
        yield name, Decimal(value) if isinstance(value, str) and value.isdecimal() else value
        if isinstance(value, dict) and depth < _DEEPEST and name in WORDS["paging_objects"]:
            yield from _fields(value, depth + 1)
