"""Lists whose items are made only when they are asked for."""

from bisect import bisect_right
from collections.abc import Callable, Sequence
from functools import partial
from itertools import accumulate
from typing import Any


class Lazy(Sequence[Any]):
    """Each position gives the same object every time, in every thread."""

    def __init__(self, size: int, make: Callable[[int], Any]) -> None:
        self._positions, self._make = range(size), make
        self._made: dict[int, Any] = {}

    def __len__(self) -> int:
        return len(self._positions)

    def __getitem__(self, at: int | slice) -> Any:
        if isinstance(at, slice):
            return [self[each] for each in self._positions[at]]
        at = self._positions[at]
        return self._made[at] if at in self._made else self._made.setdefault(at, self._make(at))


def chained(lists: Sequence[Sequence[Any]]) -> Lazy:
    """One list after another."""
    starts = list(accumulate(map(len, lists), initial=0))
    return Lazy(starts[-1], partial(_item, lists, starts))


def _item(lists: Sequence[Sequence[Any]], starts: list[int], at: int) -> Any:
    number = bisect_right(starts, at) - 1
    return lists[number][at - starts[number]]
