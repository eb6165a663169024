"""Call PDFium for each of a page's thousands of objects or characters, with no Python code for each.

Converting arguments is most of the cost of a call, so pointers are made once and passed as they are.
The results go through one buffer, which the lock on PDFium also guards.
"""

import ctypes
from collections import deque
from collections.abc import Sequence
from itertools import repeat
from typing import Any

_BATCH = 256
_RECORD, _FIELD = 16, 4  # bytes
_BUFFER = (ctypes.c_float * (4 * _BATCH))()
_BYTES = memoryview(_BUFFER).cast("B")
_FIELDS = [[ctypes.byref(_BUFFER, _RECORD * at + _FIELD * field) for at in range(_BATCH)] for field in range(4)]

pointer = ctypes.c_void_p.from_param
"""An address as an argument."""


def unchecked(function: Any, result: Any = ctypes.c_int) -> Any:
    """The function with no declared arguments. A Python int is then a C int, so an address must be a `pointer`."""
    return ctypes.cast(function, ctypes.PYFUNCTYPE(result))


def fields_of(function: Any, objects: Sequence[Any]) -> bytearray:
    """The four numbers that `function(object, &a, &b, &c, &d)` gives for each object."""
    return _collect(function, (), objects, _FIELDS)


def records_of(function: Any, owner: Any, places: Sequence[int]) -> bytearray:
    """The record of four numbers that `function(owner, place, &record)` gives for each place."""
    return _collect(function, (repeat(owner),), places, _FIELDS[:1])


def _collect(function: Any, before: Sequence[Any], items: Sequence[Any], targets: list[list[Any]]) -> bytearray:
    found = bytearray()
    for start in range(0, len(items), _BATCH):
        batch = items[start : start + _BATCH]
        size = _RECORD * len(batch)
        _BYTES[:size] = bytes(size)  # A call that fails writes nothing.
        deque(map(function, *before, batch, *targets), 0)
        found += _BYTES[:size]
    return found
