"""Keep numpy to one thread while any check runs.

A handoff's matrices are small. More threads only spin, which doubles the processor time.
"""

import os
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from functools import cached_property

from threadpoolctl import ThreadpoolController


class _Limit:
    """The setting is the whole process's, so the first check to start makes it, and the last to end undoes it."""

    def __init__(self) -> None:
        self.undo = ExitStack()
        self.forget_checks()

    def forget_checks(self) -> None:
        self.lock, self.checks = threading.Lock(), 0
        self.undo.close()

    @cached_property
    def pools(self) -> ThreadpoolController:
        return ThreadpoolController().select(user_api="blas")


_limit = _Limit()
if hasattr(os, "register_at_fork"):  # other threads' checks never end in the child
    os.register_at_fork(after_in_child=_limit.forget_checks)


@contextmanager
def one_thread() -> Iterator[None]:
    with _limit.lock:
        if not _limit.checks:
            _limit.undo.enter_context(_limit.pools.limit(limits=1))
        _limit.checks += 1
    try:
        yield
    finally:
        with _limit.lock:
            _limit.checks -= 1
            if not _limit.checks:
                _limit.undo.close()
