"""Keep what was read from a file, and its table of candidates, so that the next load makes neither.

An entry is a digest and then an .npz of plain arrays, one of which is JSON: never a pickle, so a cache folder cannot
run code. Its name covers the file's content and this library's own code, so neither can change under it.
"""

import hashlib
import io
import json
import logging
import os
import tempfile
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np

from boundary_gate.engine.arrays import Array
from boundary_gate.engine.stored import dump_table, restore_table
from boundary_gate.sources.facts import FactIndex
from boundary_gate.sources.shared import Content, shared
from boundary_gate.sources.stored import dump_index, load_index, plain

_logger = logging.getLogger("boundary_gate")
_READING_CODE = ("language", "model", "sources", "engine")
_DAMAGE = (OSError, EOFError, BadZipFile, ValueError, TypeError, LookupError, ArithmeticError)


def cached(folder: Path, identity: object, read: Callable[[], list[FactIndex]]) -> Content:
    """The stored indexes for this identity, or else fresh ones, stored. They must have been read with no options."""
    path = folder / hashlib.sha256(f"{_version()} {identity!r}".encode()).hexdigest()
    return shared(path, lambda: _load_or_store(path, read))


def _load_or_store(path: Path, read: Callable[[], list[FactIndex]]) -> list[FactIndex]:
    with suppress(*_DAMAGE):
        digest, _, body = path.read_bytes().partition(b"\n")
        if digest == hashlib.sha256(body).hexdigest().encode():
            return _decode(body)
    indexes = read()
    try:
        _store(path, _encode(indexes))
    except OSError as error:
        _logger.warning("The cache folder %s cannot be written to: %s", path.parent, error.strerror)
    return indexes


@cache
def _version() -> str:
    root = Path(__file__).parent.parent
    files = (file for part in _READING_CODE for file in (root / part).rglob("*") if file.suffix in (".py", ".toml"))
    return hashlib.sha256(b"".join(file.read_bytes() for file in sorted([Path(__file__), *files]))).hexdigest()


def _store(path: Path, body: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    # Written aside and then renamed, so that another process never reads half an entry.
    handle, aside = tempfile.mkstemp(dir=path.parent, suffix=".tmp")
    try:
        with os.fdopen(handle, "wb") as stream:
            stream.writelines([hashlib.sha256(body).hexdigest().encode(), b"\n", body])
        os.replace(aside, path)
    finally:
        Path(aside).unlink(missing_ok=True)


def _encode(indexes: list[FactIndex]) -> bytes:
    listed, members = [], dict[str, Any]()
    for at, index in enumerate(indexes):
        fields, arrays = dump_table(index)
        listed.append((dump_index(index), fields, list(arrays)))
        members |= {f"{at}.{name}": array for name, array in arrays.items()}
    text = json.dumps(listed, separators=(",", ":"), default=plain)
    np.savez(stream := io.BytesIO(), json=np.frombuffer(text.encode(), np.uint8), **members)
    return stream.getvalue()


def _decode(body: bytes) -> list[FactIndex]:
    indexes = []
    with np.lib.npyio.NpzFile(io.BytesIO(body), allow_pickle=False) as members:
        for at, (stored, fields, names) in enumerate(json.loads(members["json"].tobytes())):
            arrays: dict[str, Array] = {name: members[f"{at}.{name}"] for name in names}
            indexes.append(load_index(stored))
            restore_table(indexes[-1], fields, arrays)
    return indexes
