"""A place in nested data, and the labels around it that say what its numbers are about."""

from collections.abc import Iterator
from typing import NamedTuple

from boundary_gate.model.document import Cell, Row
from boundary_gate.sources.readers.fields import (
    as_cell,
    as_label,
    child_path,
    is_context,
    words,
)
from boundary_gate.sources.readers.layout.words import has_year
from boundary_gate.sources.readers.plain import Node
from boundary_gate.sources.readers.queries import Query
from boundary_gate.sources.readers.tree_records import Keys, Record
from boundary_gate.sources.readers.values import squeeze

_ABOUT_KEYS = frozenset({"meta", "metadata", "context", "info", "params", "parameters", "filters", "query"})
_SPAN_WORDS = frozenset({"period", "year", "quarter", "month", "range", "window", "title"})
_UNIT_WORDS = frozenset({"currency", "unit", "units", "scale", "period", "quarter"})
_NAMING_KEYS = ("name", "title", "label", "company", "entity")
_MEASURE_KEYS = frozenset({"tag", "concept", "metric", "indicator", "measure"})
MOST_HEADINGS = 20


class Place(NamedTuple):
    path: str = "$"
    keys: Keys = ()
    context: tuple[tuple[str, str], ...] = ()
    note: str = ""
    subject: tuple[tuple[str, str], ...] = ()
    """The labels that tell this part from its neighbours, such as its company. They label each row in it."""
    query: Query | None = None
    partial: bool = False
    is_page: bool = False
    """It is one of a list of pages that has them all."""

    def enter(self, key: str) -> "Place":
        return self._replace(path=child_path(self.path, key), keys=(*self.keys, *filter(None, [squeeze(key)])))

    def item(self, index: int) -> "Place":
        return self._replace(path=f"{self.path}[{index}]")

    def told(self, labels: list[tuple[str, str]]) -> "Place":
        """With more context. A nearer currency or period replaces a further one; names add up."""
        replaced = {key for key, _ in labels if "name" not in words(key)}
        kept = [pair for pair in self.context if pair[0] not in replaced]
        return self._replace(context=tuple(dict.fromkeys([*kept, *labels]))[-MOST_HEADINGS:])

    def about(self, labels: list[tuple[str, str]]) -> "Place":
        return self._replace(subject=(*self.subject, *labels)[-MOST_HEADINGS:])

    def headings(self) -> Keys:
        """The nearest count most, so those that give a unit or a period come last."""
        ranked = sorted(
            self.context, key=lambda pair: has_year(pair[1]) or bool(_UNIT_WORDS.intersection(words(pair[0])))
        )
        return tuple(f"{key}: {label}" if key else label for key, label in ranked)

    def measured(self) -> Keys:
        """What a bare "value" here is a value of, as {"metric": "page views", "points": [...]} says."""
        return tuple(
            " ".join(words(it)) if it.isidentifier() else it for key, it in self.context if key.lower() in _MEASURE_KEYS
        )[-1:]

    def table_headings(self) -> Keys:
        return (*self.headings(), *filter(None, [" ".join(self.keys)]))

    def row(self, keys: Keys, cell: Cell) -> Row:
        return Row(keys[-1:], (cell,), (*(label for _, label in self.subject), *keys[:-1]))


def labels_of(node: Record) -> list[tuple[str, str]]:
    found = ((key, as_label(key, value)) for key, value in node.items() if not as_cell(key, value, ""))
    return [(squeeze(key), label) for key, label in found if label and is_context(key, label)]


def share_labels(node: Record) -> tuple[list[tuple[str, str]], dict[str, list[tuple[str, str]]]]:
    """The labels that stand over the whole object, and those for one key alone, as "weight_unit" is for "weight"."""
    labels = labels_of(node)
    label_keys = {key for key, _ in labels}
    owners = {words(key): key for key in node if squeeze(key) not in label_keys}
    described = [pair for key, value in node.items() if _describes(key, value) for pair in _lent_labels(key, value)]
    # Two neighbours that each give a currency or a name (a buyer and a seller) do not settle it for the rest.
    readings: dict[str, set[str]] = {}
    for key, label in described:
        readings.setdefault(key, set()).add(label)
    shared = [(key, label) for key, label in described if len(readings[key]) == 1 and key not in label_keys]
    own: dict[str, list[tuple[str, str]]] = {}
    for key, label in labels:
        named = words(key)
        size = next((size for size in range(min(len(named) - 1, 5), 0, -1) if named[:size] in owners), 0)
        if size:
            own.setdefault(owners[named[:size]], []).append((" ".join(named[size:]), label))
        else:
            shared.append((key, label))
    return shared, own


def subjects_of(node: Record) -> dict[str, list[tuple[str, str]]]:
    """The name of each object in this one, where several have one."""
    named = {
        key: [(name, label)]
        for key, value in node.items()
        for name in _NAMING_KEYS
        if isinstance(value, dict) and not _describes(key, value) and (label := as_label(name, value.get(name)))
    }
    return named if len(named) > 1 else {}


def _lent_labels(key: str, node: Node) -> list[tuple[str, str]]:
    """The date in {"next_payout": {"date": ...}} is that object's own, and not the period of its neighbours."""
    labels = labels_of(node) if isinstance(node, dict) else []
    if key.lower() in _ABOUT_KEYS or _SPAN_WORDS.intersection(words(key)):
        return labels
    return [(name, label) for name, label in labels if not has_year(label) or _SPAN_WORDS.intersection(words(name))]


def _describes(key: str, value: Node) -> bool:
    """Whether an object only says what its neighbours are about, as {"name": "Acme", "currency": "EUR"} does."""
    if not isinstance(value, dict):
        return False
    has_values = any(isinstance(item, dict | list) or as_cell(name, item, "") for name, item in value.items())
    return key.lower() in _ABOUT_KEYS or not has_values


def opening_of(tree: Node) -> Iterator[str]:
    if isinstance(tree, dict):
        yield from Place(context=tuple(share_labels(tree)[0])).headings()
