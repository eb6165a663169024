"""Keep what was read from a file, so that the next load skips the reading.

An entry is a digest and then JSON: never a pickle, so a cache folder cannot run code. Its name covers the file's
content and this library's own code, so neither can change under it.
"""

import hashlib
import json
import logging
import os
import tempfile
from collections.abc import Callable, Sequence
from contextlib import suppress
from decimal import Decimal
from functools import cache
from pathlib import Path
from typing import Any

from boundary_gate.model.document import Cell, Document, Passage, Row, Table
from boundary_gate.sources.facts import FactIndex
from boundary_gate.sources.facts.settings import Settings
from boundary_gate.sources.readers.packed import PackedRows, Texts

_logger = logging.getLogger("boundary_gate")
_READING_CODE = ("language", "model", "sources")


def cached(folder: Path, identity: str, read: Callable[[], list[FactIndex]]) -> list[FactIndex]:
    """The stored indexes for this identity, or else fresh ones, stored. They must have been read with no options."""
    path = folder / f"{hashlib.sha256(f'{_version()} {identity}'.encode()).hexdigest()}.json"
    with suppress(OSError, ValueError, TypeError, LookupError, ArithmeticError):
        digest, _, body = path.read_bytes().partition(b"\n")
        if digest == hashlib.sha256(body).hexdigest().encode():
            return [_decode(*stored) for stored in json.loads(body)]
    indexes = read()
    try:
        _store(path, indexes)
    except OSError as error:
        _logger.warning("The cache folder %s cannot be written to: %s", folder, error.strerror)
    return indexes


@cache
def _version() -> str:
    root = Path(__file__).parent.parent
    files = (file for part in _READING_CODE for file in (root / part).rglob("*") if file.suffix in (".py", ".toml"))
    return hashlib.sha256(b"".join(file.read_bytes() for file in sorted(files))).hexdigest()


def _store(path: Path, indexes: list[FactIndex]) -> None:
    stored = [(it.document, (sorted(it.settings.entity), *it.settings[1:])) for it in indexes]
    body = json.dumps(stored, separators=(",", ":"), default=_plain).encode()
    path.parent.mkdir(parents=True, exist_ok=True)
    # Written aside and then renamed, so that another process never reads half an entry.
    handle, aside = tempfile.mkstemp(dir=path.parent, suffix=".tmp")
    try:
        with os.fdopen(handle, "wb") as stream:
            stream.write(hashlib.sha256(body).hexdigest().encode() + b"\n" + body)
        os.replace(aside, path)
    finally:
        Path(aside).unlink(missing_ok=True)


def _plain(value: object) -> object:
    return value.stored() if isinstance(value, PackedRows) else str(value)


def _rows(rows: list[Any] | dict[str, Any]) -> Sequence[Row]:
    if isinstance(rows, list):
        return tuple(_row(*row) for row in rows)
    return PackedRows(rows["headers"], [*map(Texts, rows["labels"])], [*map(Texts, rows["values"])], rows["lines"])


def _row(labels: list[str], cells: list[Any], sections: list[str], where: str | None, headers: list[str]) -> Row:
    typed = (cell and Cell(cell[0], cell[1], None if cell[2] is None else Decimal(cell[2]), cell[3]) for cell in cells)
    return Row(tuple(labels), tuple(typed), tuple(sections), where, tuple(headers))


def _table(columns: list[Any], rows: Any, stub: list[str], headings: list[str], *rest: Any) -> Table:
    return Table(tuple(map(tuple, columns)), _rows(rows), tuple(stub), tuple(headings), *rest)


def _decode(document: list[Any], settings: list[Any]) -> FactIndex:
    name, tables, passages, opening, warnings = document
    read = Document(
        name,
        tuple(_table(*table) for table in tables),
        tuple(Passage(text, tuple(headings), *place) for text, headings, *place in passages),
        opening,
        tuple(warnings),
    )
    kept = Settings(frozenset(settings[0]), *settings[1:])
    return FactIndex(read, kept._replace(names=tuple(kept.names)))
