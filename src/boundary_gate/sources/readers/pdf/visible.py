"""Which of a page's text a person cannot see, or sees struck out.

The geometry of the page's objects picks out the suspects. Only a page that has some is drawn, with them and without.
"""

import ctypes
import math
from collections.abc import Iterator
from itertools import repeat
from typing import Any

import numpy as np
import pypdfium2.raw as pdfium
from numpy.typing import NDArray

from boundary_gate.sources.readers.pdf.batches import fields_of, pointer, unchecked
from boundary_gate.sources.readers.pdf.glyphs import Glyphs

Box = tuple[float, float, float, float]
"""Left, bottom, right and top."""

_ADDRESS, _INT = ctypes.c_void_p, ctypes.c_int
_WHITE, _PALE = 250, 170
_THIN = 2.5  # points: the thickest line that strikes text out
_SCALE, _MOST_PIXELS = 2.0, 4e6
_MOST_PAIRS = 20_000_000

_object = unchecked(pdfium.FPDFPage_GetObject, _ADDRESS)
_kind = unchecked(pdfium.FPDFPageObj_GetType)
_render_mode = unchecked(pdfium.FPDFTextObj_GetTextRenderMode)
_bounds = unchecked(pdfium.FPDFPageObj_GetBounds)
_colour = unchecked(pdfium.FPDFPageObj_GetFillColor)
_owner = unchecked(pdfium.FPDFText_GetTextObject, _ADDRESS)


def _overlaps(one: NDArray[Any], two: NDArray[Any], margin: float) -> NDArray[np.bool_]:
    """For each box of `one` and each of `two`: whether they share more than `margin` both ways."""
    a, b = one.T[:, :, None], np.ascontiguousarray(two.T)
    across = (a[0] + margin < b[2]) & (b[0] + margin < a[2])
    return np.asarray(across & (a[1] + margin < b[3]) & (b[1] + margin < a[3]))


class Sight:
    """Switches off a page's unseen text objects. Make it before the text page, and then call `blank` on that."""

    def __init__(self, page: Any) -> None:
        self._page = page
        owner = pointer(ctypes.cast(page.raw, _ADDRESS).value)
        self._objects = list(map(_object, repeat(owner), range(pdfium.FPDFPage_CountObjects(page.raw))))
        self._pointers = list(map(pointer, self._objects))
        self._kinds = np.fromiter(map(_kind, self._pointers), int)
        self._boxes = np.frombuffer(fields_of(_bounds, self._pointers), np.float32).reshape(-1, 4)
        self._sides = np.minimum(*(self._boxes[:, 2:] - self._boxes[:, :2]).T)
        red, green, blue, self._opacity = np.frombuffer(fields_of(_colour, self._pointers), np.uint32).reshape(-1, 4).T
        self._paleness = np.minimum(np.minimum(red, green), blue)
        self._texts = np.flatnonzero(self._kinds == pdfium.FPDF_PAGEOBJ_TEXT)
        self._paths = np.flatnonzero(self._kinds == pdfium.FPDF_PAGEOBJ_PATH)
        self._strikes: list[Box] = []
        self._partly: set[int] = set()
        for at in self._watermarks():
            self._switch(at, on=False)
        if len(self._texts) and len(self._texts) * (len(self._objects) - len(self._texts)) < _MOST_PAIRS:
            self._strikes = self._crossing_lines()
            self._hide(self._colourless(), self._covered())

    def _handle(self, at: int) -> Any:
        return ctypes.cast(self._objects[at], pdfium.FPDF_PAGEOBJECT)

    def _switch(self, at: int, *, on: bool) -> None:
        pdfium.FPDFPageObj_SetIsActive(self._handle(at), on)

    def _watermarks(self) -> Iterator[int]:
        """Slanted text that is large or faint. The slanted headers of narrow columns are neither."""
        is_faint = (self._paleness > _PALE) | (self._opacity < _PALE)
        may_be = (self._kinds == pdfium.FPDF_PAGEOBJ_TEXT) | (self._kinds == pdfium.FPDF_PAGEOBJ_FORM)
        for at in map(int, np.flatnonzero(may_be & (self._sides > np.where(is_faint, 15, 100)))):
            handles = [self._handle(at)]
            if self._kinds[at] == pdfium.FPDF_PAGEOBJ_FORM and pdfium.FPDFFormObj_CountObjects(handles[0]) == 1:
                handles.append(pdfium.FPDFFormObj_GetObject(handles[0], 0))
            if 10 < sum(map(_angle, handles)) % 90 < 80:
                yield at

    def _colourless(self) -> set[int]:
        """Text that is white or not painted, with nothing behind it. Over a scan, unpainted text is what OCR read."""
        texts = self._texts
        modes = np.fromiter(map(_render_mode, [self._pointers[at] for at in texts.tolist()]), int)
        unpainted = (modes == pdfium.FPDF_TEXTRENDERMODE_INVISIBLE) | (self._opacity[texts] == 0)
        is_white = self._paleness >= _WHITE
        found: set[int] = set()
        if not (unpainted | is_white[texts]).any() or unpainted.all():
            return found
        pictures = (self._kinds != pdfium.FPDF_PAGEOBJ_TEXT) & (self._kinds != pdfium.FPDF_PAGEOBJ_PATH)
        filled = self._paths[~is_white[self._paths]] if is_white[texts].any() else ()
        shaded = np.array([at for at in filled if self._is_filled(at)], int)
        for suspects, behind in ((unpainted, pictures), (is_white[texts], np.r_[np.flatnonzero(pictures), shaded])):
            bare = ~_overlaps(self._boxes[texts[suspects]], self._boxes[behind], _THIN).any(axis=1)
            found.update(map(int, texts[suspects][bare]))
        return found

    def _is_filled(self, at: int) -> bool:
        fill = _INT()
        pdfium.FPDFPath_GetDrawMode(self._handle(at), fill, _INT())
        return bool(fill.value)

    def _covered(self) -> set[int]:
        """Text that a solid shape is painted over."""
        boxes = self._boxes
        paths = self._paths[(self._sides[self._paths] > 2 * _THIN) & (self._paths > self._texts[0])]
        if not len(paths):
            return set()
        over = _overlaps(boxes[self._texts], boxes[paths], _THIN) & (self._texts[:, None] < paths[None])
        solid = [column for column in np.flatnonzero(over.any(axis=0)) if self._is_filled(paths[column])]
        return set(map(int, self._texts[over[:, solid].any(axis=1)]))

    def _crossing_lines(self) -> list[Box]:
        """Thin level lines through the middle of some text."""
        lines = self._boxes[self._paths]
        lines = lines[(lines[:, 3] - lines[:, 1] <= _THIN) & (lines[:, 2] - lines[:, 0] > 2 * _THIN)]
        if not len(lines):
            return []
        middles = self._boxes[self._texts]
        middles = middles[middles[:, 3] - middles[:, 1] > 2 * _THIN]
        middles[:, 1::2] += 0.4 * (middles[:, 3:0:-2] - middles[:, 1::2])
        return [tuple(line) for line in lines[_overlaps(lines, middles, 0).any(axis=1)].tolist()]

    def _hide(self, colourless: set[int], covered: set[int]) -> None:
        if not (suspects := colourless | covered):
            return
        width, height = self._page.get_size()
        scale = min(_SCALE, math.sqrt(_MOST_PIXELS / max(width * height, 1)))
        self._size = math.ceil(width * scale), math.ceil(height * scale)
        before = self._draw(scale)
        for at in suspects:
            self._switch(at, on=False)
        self._changed = np.abs(before - self._draw(scale)) > 255 - _WHITE
        for at in suspects:
            if self._is_seen(tuple(self._boxes[at].tolist())):
                self._switch(at, on=True)
                self._partly.add(self._objects[at])

    def _draw(self, scale: float) -> NDArray[np.int16]:
        bitmap = self._page.render(scale=scale, grayscale=True, draw_annots=False, may_draw_forms=False)
        try:
            return np.array(bitmap.to_numpy(), np.int16)
        finally:
            bitmap.close()

    def _is_seen(self, box: Box) -> bool:
        corners = []
        for x, y in (box[:2], box[2:]):
            column, row = _INT(), _INT()
            pdfium.FPDF_PageToDevice(self._page.raw, 0, 0, *self._size, 0, x, y, column, row)
            corners.append((max(column.value, 0), max(row.value, 0)))
        (left, right), (top, bottom) = map(sorted, zip(*corners, strict=True))
        return bool(self._changed[top : bottom + 1, left : right + 1].any())

    def blank(self, glyphs: Glyphs, marked: list[Box]) -> None:
        """Take out the characters that are covered or struck out. `marked` has the lines that annotations draw."""
        if not (self._partly or self._strikes or marked):
            return
        places = [at for at, char in enumerate(glyphs.text) if not char.isspace()]
        unseen = [
            at for at in places if self._partly and _owner(glyphs.pointer, at) in self._partly
            and not self._is_seen(_inner(glyphs.ink(at)))
        ]  # fmt: skip
        left, top, right, bottom = map(np.array, glyphs.page_boxes(places))
        for x0, y0, x1, y1 in (*self._strikes, *marked):
            level = ((y0 + y1) / 2 - bottom) / np.maximum(top - bottom, 0.1)
            hit = np.flatnonzero((level > 0.33) & (level < 0.66) & (left + right > 2 * x0) & (left + right < 2 * x1))
            # A strike ends where its words do, unlike a grid line that runs behind a label.
            if len(hit) and max(left[hit].min() - x0, x1 - right[hit].max()) < (top - bottom)[hit].max():
                unseen += [places[at] for at in hit]
        glyphs.replace(dict.fromkeys(unseen, " "))


def _inner(box: Box) -> Box:
    """Clear of the ink of the characters beside it."""
    margin = (box[2] - box[0]) / 4
    return box[0] + margin, box[1], box[2] - margin, box[3]


def _angle(handle: Any) -> float:
    matrix = pdfium.FS_MATRIX()
    pdfium.FPDFPageObj_GetMatrix(handle, matrix)
    return math.degrees(math.atan2(matrix.b, matrix.a))
