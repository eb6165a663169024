"""The shapes in which nested data holds a table: rows under names, lists by column, and records."""

from boundary_gate.sources.readers.fields import as_label
from boundary_gate.sources.readers.plain import Node, distinct_keys

_COLUMN_KEYS = frozenset({"columns", "column_names", "columnnames", "cols", "fields", "header", "headers"})
_FEWEST_RECORDS = 3


def is_record(node: dict[str, Node]) -> bool:
    """A list's item that is itself a whole reply, with column names and rows, is not one row."""
    return not column_names(node) and not parallel_lists(node)


def around_records(items: list[Node]) -> dict[int, dict[str, Node]]:
    """A first or last item that shares no field with the records between, as the header line of an export does."""
    objects = [item for item in items if isinstance(item, dict)]
    if len(objects) < max(len(items), _FEWEST_RECORDS + 1) or objects[1].keys() != objects[2].keys():
        return {}
    fields = {key for item in objects[1:-1] for key in item}
    return {at: objects[at] for at in (0, len(objects) - 1) if fields.isdisjoint(objects[at])}


def is_flat(node: Node) -> bool:
    return isinstance(node, list) and not any(isinstance(item, dict | list) for item in node)


def rows_of(node: Node, width: int | None = None) -> list[list[Node]]:
    """The rows of a list of flat lists, each of `width` if that is given."""
    if not isinstance(node, list):
        return []
    rows = [row for row in node if isinstance(row, list) and is_flat(row) and width in (None, len(row))]
    return rows if len(rows) == len(node) and any(rows) else []


def column_names(node: dict[str, Node]) -> list[str]:
    listed = next((value for key, value in node.items() if key.lower() in _COLUMN_KEYS), None)
    if not isinstance(listed, list):
        return []
    found = [item.get("name") if isinstance(item, dict) else item for item in listed]
    names = [name for name in (as_label("", item) for item in found) if name]
    has_rows = len(names) == len(found) and any(rows_of(value, len(names)) for value in node.values())
    return list(distinct_keys((name, None) for name in names)) if has_rows else []


def parallel_lists(node: dict[str, Node]) -> dict[str, list[Node]]:
    """Data kept by column, as in {"year": [2023, 2024], "revenue": [5, 6]}."""
    lists = {key: value for key, value in node.items() if isinstance(value, list) and value and is_flat(value)}
    return lists if len(lists) > 1 and len(set(map(len, lists.values()))) == 1 and not column_names(node) else {}
