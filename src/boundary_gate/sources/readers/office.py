"""A zipped office file, made ready for the library that reads it."""

import io
import re
import zipfile
from collections.abc import Iterator
from typing import IO

from boundary_gate.model.limits import CellBudget

_CHUNK = 1 << 22
_SMALL = 1 << 20
_STRICT = b"http://purl.oclc.org/ooxml/"
_STRICT_NAME = re.compile(re.escape(_STRICT) + rb"(\w+)/")
_PADDING = re.compile(rb"  {63,}+|\n\s{63,}+")
# Cells and rows that hold nothing, and whose neighbours need not count them as each states its own place.
_EMPTY_CELL = re.compile(rb'<c r="[^<>/]*+(?:/>|></c>)')
_EMPTY_ROW = re.compile(rb'<row r="[^<>/]*+(?:/>|></row>)')


def repacked(data: bytes, budget: CellBudget) -> bytes:
    """With Strict Open XML under its ordinary names, and without the padding and empty cells that are slow to parse.

    Parts are streamed, so a workbook with too many cells is refused before it fills the memory.
    """
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        is_small = sum(part.file_size for part in archive.infolist()) < _SMALL
        if is_small and not any(_STRICT in archive.read(name) for name in archive.namelist() if name.endswith(".rels")):
            return data
        packed = io.BytesIO()
        with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as copy:
            for name in dict.fromkeys(archive.namelist()):
                with archive.open(name) as part, copy.open(name, "w", force_zip64=True) as target:
                    for chunk in _chunks(part) if name.endswith((".xml", ".rels")) else ():
                        kept = _EMPTY_ROW.sub(b"", _EMPTY_CELL.sub(b"", chunk))
                        budget.spend(kept.count(b"</c>"))
                        target.write(_STRICT_NAME.sub(rb"http://schemas.openxmlformats.org/\1/2006/", kept))
    return packed.getvalue()


def _chunks(part: IO[bytes]) -> Iterator[bytes]:
    """Cut between tags, so that no name is split."""
    held = b""
    while chunk := part.read(_CHUNK):
        text = held + (b" " if chunk.isspace() else _PADDING.sub(b" ", chunk))
        cut = text.rfind(b"<")
        cut = cut if cut > 0 else len(text)
        held = text[cut:]
        yield text[:cut]
    yield held
