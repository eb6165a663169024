"""What is laid over a page: filled form fields, typed notes and lines that strike text out."""

from typing import Any

import pypdfium2.raw as pdfium

from boundary_gate.sources.readers.pdf.visible import Box

_WRITTEN = (pdfium.FPDF_ANNOT_WIDGET, pdfium.FPDF_ANNOT_FREETEXT)


def settle_annotations(page: Any) -> tuple[list[Box], bool]:
    """The areas that are marked as struck out, and whether the page took in text and must be reopened."""
    struck: list[Box] = []
    has_text = False
    for index in range(pdfium.FPDFPage_GetAnnotCount(page.raw)):
        note = pdfium.FPDFPage_GetAnnot(page.raw, index)
        kind = pdfium.FPDFAnnot_GetSubtype(note)
        has_text = has_text or kind in _WRITTEN
        for part in range(pdfium.FPDFAnnot_CountAttachmentPoints(note) if kind == pdfium.FPDF_ANNOT_STRIKEOUT else 0):
            quad = pdfium.FS_QUADPOINTSF()
            pdfium.FPDFAnnot_GetAttachmentPoints(note, part, quad)
            xs, ys = (quad.x1, quad.x2, quad.x3, quad.x4), (quad.y1, quad.y2, quad.y3, quad.y4)
            struck.append((min(xs), min(ys), max(xs), max(ys)))
        pdfium.FPDFPage_CloseAnnot(note)
    return struck, has_text and pdfium.FPDFPage_Flatten(page.raw, pdfium.FLAT_NORMALDISPLAY) == pdfium.FLATTEN_SUCCESS
