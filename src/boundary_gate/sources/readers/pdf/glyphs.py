"""A page's characters and their boxes, through PDFium's raw interface.

Boxes cost more than all the text does, so they are fetched in batches, for chosen characters only.
"""

import ctypes
import math
import re
from collections.abc import Sequence
from typing import Any

import pypdfium2.raw as pdfium

from boundary_gate.sources.readers.pdf.batches import pointer, records_of, unchecked

Boxes = tuple[list[float], list[float], list[float], list[float]]

_UNNAMED = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ue000-\uf8ff\ufffd\ufffe](?=[$€£.]?\d)")
_ITALIC_FLAG = 64
_BOLD_NAMES = (b"bold", b"black", b"heavy", b"demi", b"-bd", b"medi", b"cmbx")
_loose_box = unchecked(pdfium.FPDFText_GetLooseCharBox)


class Glyphs:
    """The text of an open text page, with one character of `text` for each of PDFium's."""

    def __init__(self, handle: Any) -> None:
        self._handle = handle
        self.pointer = pointer(ctypes.cast(handle, ctypes.c_void_p).value)
        self._name = ctypes.create_string_buffer(128)
        self._flags = ctypes.c_int()
        self.text = self._read(max(pdfium.FPDFText_CountChars(handle), 0))
        self._turns = self._quarter_turns()
        self.replace({found.start(): "-" for found in _UNNAMED.finditer(self.text) if self._is_dash(found.start())})

    def replace(self, characters: dict[int, str]) -> None:
        if characters:
            self.text = "".join(characters.get(at, char) for at, char in enumerate(self.text))

    def ink(self, place: int) -> tuple[float, float, float, float]:
        """The left, bottom, right and top of what a character draws."""
        left, right, bottom, top = (ctypes.c_double() for _ in range(4))
        pdfium.FPDFText_GetCharBox(self._handle, place, left, right, bottom, top)
        return left.value, bottom.value, right.value, top.value

    def _is_dash(self, place: int) -> bool:
        """Some fonts give their minus no character code, but it still has a shape."""
        left, bottom, right, top = self.ink(place)
        _, floor, _, ceiling = self.ink(place + 1)
        return 0 < top - bottom < 0.35 * (right - left) and floor < bottom < ceiling

    def _read(self, count: int) -> str:
        buffer = (ctypes.c_ushort * (2 * count + 1))()
        written = pdfium.FPDFText_GetText(self._handle, 0, count, buffer) if count else 0
        text = bytes(buffer)[: 2 * max(written - 1, 0)].decode("utf-16-le", "replace")
        if len(text) == count:
            return text
        # PDFium leaves some characters out of the text, which would shift every box after them.
        codes = (pdfium.FPDFText_GetUnicode(self._handle, index) for index in range(count))
        return "".join(chr(code) if code < 0xD800 or 0xE000 <= code < 0x110000 else " " for code in codes)

    def _quarter_turns(self) -> int:
        """Which way most of the text runs: a wide table is often set sideways."""
        places = range(0, len(self.text), len(self.text) // 7 + 1)
        angles = [pdfium.FPDFText_GetCharAngle(self._handle, at) for at in places if not self.text[at].isspace()]
        turns = [round(angle / (math.pi / 2)) % 4 for angle in angles if angle >= 0]
        return max(range(4), key=turns.count)

    def boxes(self, places: Sequence[int]) -> Boxes:
        """The characters' left, top, right and bottom edges as the text is read, with y growing upwards."""
        left, top, right, bottom = self.page_boxes(places)
        for _ in range(self._turns):
            left, top, right, bottom = [-y for y in top], right, [-y for y in bottom], left
        return left, top, right, bottom

    def page_boxes(self, places: Sequence[int]) -> Boxes:
        """The same, as they lie on the page."""
        flat: list[Any] = memoryview(records_of(_loose_box, self.pointer, places)).cast("f").tolist()
        return flat[0::4], flat[1::4], flat[2::4], flat[3::4]

    def style(self, place: int) -> tuple[bool, bool]:
        """Whether a character is bold, and whether it is italic."""
        self._name.value = b""
        pdfium.FPDFText_GetFontInfo(self._handle, place, self._name, len(self._name), self._flags)
        name = self._name.value.lower()
        bold = any(word in name for word in _BOLD_NAMES)
        return bold, b"ital" in name or b"obli" in name or bool(self._flags.value & _ITALIC_FLAG)
