"""Calls to PDFium in batches give what single calls do."""

import ctypes

import pypdfium2
import pypdfium2.raw as pdfium
from engine.filing import pdf

from boundary_gate.sources.readers.pdf.glyphs import Glyphs


def test_boxes_of_several_batches_are_those_of_single_calls_and_a_failed_call_gives_zeros():
    def box(at):
        found = pdfium.FS_RECTF()
        pdfium.FPDFText_GetLooseCharBox(text.raw, at, ctypes.byref(found))
        return found.left, found.top, found.right, found.bottom

    with pypdfium2.PdfDocument(pdf()) as document:
        text = document[0].get_textpage()
        count = text.count_chars()
        places = [*(at % count for at in range(700)), count + 5]
        boxes = list(zip(*Glyphs(text.raw).page_boxes(places), strict=True))
        assert boxes == list(map(box, places))
        assert boxes[-1] == (0, 0, 0, 0) != boxes[0]
