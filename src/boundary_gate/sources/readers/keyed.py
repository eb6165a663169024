"""Records that are kept by name, as in {"north": {"sales": 5}, "south": {"sales": 6}}."""

from collections.abc import Iterator

from boundary_gate.sources.readers.fields import VALUE_KEYS, as_cell, words
from boundary_gate.sources.readers.layout.words import is_period
from boundary_gate.sources.readers.plain import Node

_LEAST_SHARED = 0.75
"""Of all the fields, each record has at least this share: real data leaves a few out."""


def keyed_records(node: dict[str, Node]) -> dict[str, dict[str, Node]]:
    """The objects in this one, if they have the same fields and each field is a quantity of its own."""
    objects = {key: value for key, value in node.items() if isinstance(value, dict)}
    if len(objects) < 2:
        return {}
    leaves = [dict(_leaves(value)) for value in objects.values()]
    fields = {keys for each in leaves for keys in each}
    if any(len(each) < _LEAST_SHARED * len(fields) for each in leaves):
        return {}
    if any(isinstance(value, list) for each in leaves for value in each.values()):
        return {}
    figures = [{keys for keys, value in each.items() if as_cell(keys[-1], value, "")} for each in leaves]
    # Under {"sales": {"2023": 5}, "staff": {"2023": 6}} the outer keys name quantities, which do not add up.
    is_transposed = any(_is_no_quantity(keys[0]) for keys in set().union(*figures))
    return objects if all(figures) and not is_transposed else {}


def _leaves(node: dict[str, Node], keys: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], Node]]:
    for key, value in node.items():
        if isinstance(value, dict):
            yield from _leaves(value, (*keys, key))
        else:
            yield (*keys, key), value


def _is_no_quantity(key: str) -> bool:
    spaced = " ".join(words(key))
    return spaced in VALUE_KEYS or spaced.isdecimal() or is_period(key) or is_period(spaced)
