"""The same content, read the same way, is read once for as long as something holds it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING
from weakref import WeakValueDictionary

if TYPE_CHECKING:
    from boundary_gate.sources.facts import FactIndex

_CELL = 40  # characters of running text, which take about as much memory once indexed


@dataclass(eq=False)
class Content:
    """The documents of one file, text or piece of data."""

    indexes: "list[FactIndex]"

    @cached_property
    def size(self) -> int:
        """In characters."""
        documents = [index.document for index in self.indexes]
        cells = sum(len(table.rows) * (len(table.columns) + 1) for each in documents for table in each.tables)
        return _CELL * cells + sum(len(passage.text) for each in documents for passage in each.passages)


_HELD: WeakValueDictionary[str, Content] = WeakValueDictionary()


def shared(identity: object, read: "Callable[[], list[FactIndex]]") -> Content:
    """The `repr` of `identity` must cover all that `read` depends on."""
    key = repr(identity)
    return _HELD.get(key) or _HELD.setdefault(key, Content(read()))
