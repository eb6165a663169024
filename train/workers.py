"""Share work out among the cores."""

import gc
import multiprocessing
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

A = TypeVar("A")
B = TypeVar("B")
_work: Callable[[Any], Any]


def _call(item: object) -> object:
    return _work(item)


def on_all_cores(work: Callable[[A], B], items: Iterable[A], chunk: int = 1) -> Iterator[B]:
    """Workers are forked, so they share this process's arrays."""
    global _work
    _work = work
    gc.freeze()  # or each worker's collector walks, and so copies, all that it shares
    with multiprocessing.get_context("fork").Pool() as pool:
        yield from pool.imap(_call, items, chunk)
