"""Read a PDF's tables and passages from its text layer."""

import threading
from contextlib import ExitStack, closing
from typing import Any

from boundary_gate.model.document import Document
from boundary_gate.model.errors import LimitError, SourceError
from boundary_gate.sources.readers.layout.outline import OPENING, Block, Paragraph, Placed, assemble

# PDFium is not thread-safe, even across documents. Everything that it allocates is freed under this lock too.
_PDFIUM = threading.Lock()
_FEW_CHARACTERS = 20
_MOSTLY = 0.5


def read_pdf(data: bytes, name: str, *, max_pages: int) -> Document:
    """Everything in the file. A page that cannot be read gives a warning, and a file with no such page an error."""
    import pypdfium2

    from boundary_gate.sources.readers.pdf.prose import running_text

    pages: list[list[Block]] = []
    faults: dict[str, list[int]] = {}
    opening = ""
    with _PDFIUM, closing(_open(data, name)) as pdf:
        if len(pdf) > max_pages:
            raise LimitError(
                f"{name} has {len(pdf):,} pages, more than the limit of {max_pages:,}. "
                f"Raise it with Limits(max_pages={len(pdf)})."
            )
        pdf.init_forms()  # A field that was filled with no picture of its text gets one.
        for number in range(1, len(pdf) + 1):
            try:
                blocks, text, fault = _read_page(pdf, number)
            except pypdfium2.PdfiumError:
                blocks, text, fault = [], "", "damaged"
            if fault:
                faults.setdefault(fault, []).append(number)
            if len(opening) < OPENING and text:
                opening += "\n".join(line.strip() for line in text.splitlines() if line.strip()) + "\n"
            pages.append(blocks)
    tables, passages = assemble(running_text(pages))
    if not any(pages) or (faults and not tables and not passages):
        cause = " or ".join(faults) or "empty"
        raise SourceError(f"{name} has no text that can be read: its pages are {cause}.")
    warnings = tuple(
        f"Page {number} of {name} was not read: it is {fault}."
        for number, fault in sorted((number, fault) for fault, numbers in faults.items() for number in numbers)
    )
    return Document(name, tables, passages, opening[:OPENING], warnings)


def _open(data: bytes, name: str) -> Any:
    import pypdfium2

    if not data:
        raise SourceError(f"{name} is empty.")
    try:
        return pypdfium2.PdfDocument(data)
    except pypdfium2.PdfiumError as error:
        if any(word in str(error).lower() for word in ("password", "security")):
            raise SourceError(f"{name} is encrypted. Save a copy without the password and use that.") from error
        raise SourceError(f"{name} is damaged, or is not a PDF file.") from error


def _read_page(pdf: Any, number: int) -> tuple[list[Block], str, str | None]:
    """A page's blocks, its bare text, and why it could not be read."""
    from boundary_gate.sources.readers.layout.positioned import find_tables
    from boundary_gate.sources.readers.pdf.annotations import settle_annotations
    from boundary_gate.sources.readers.pdf.flow import read_columns
    from boundary_gate.sources.readers.pdf.glyphs import Glyphs
    from boundary_gate.sources.readers.pdf.lines import Page
    from boundary_gate.sources.readers.pdf.prose import is_contents, paragraphs
    from boundary_gate.sources.readers.pdf.visible import Sight

    blocks: list[Block] = []
    with ExitStack() as opened:
        sheet = opened.enter_context(closing(pdf[number - 1]))
        struck, has_changed = settle_annotations(sheet)
        if has_changed:
            opened.close()
            sheet = opened.enter_context(closing(pdf[number - 1]))
        sight = Sight(sheet)
        glyphs = Glyphs(opened.enter_context(closing(sheet.get_textpage())).raw)
        sight.blank(glyphs, struck)
        page = Page(glyphs, has_fields=has_changed)
        if len(page.text.strip()) < _FEW_CHARACTERS and _is_picture(sheet, bool(page.runs)):
            return [], "", "image-only (a scan needs OCR first)"
        if _is_garbled(page.glyphs.text):
            return [], "", "set in a font that does not say which characters it draws"
        for lines in read_columns(page):
            done = 0
            for found in find_tables(lines):
                blocks += paragraphs(lines[done : found.start], number)
                if not is_contents(found.table):
                    blocks.append(Placed(found.table._replace(page=number), found.extents))
                blocks += [Paragraph(note, page=number) for note in found.notes]
                done = found.stop
            blocks += paragraphs(lines[done:], number)
    return blocks, page.text, None


def _is_picture(sheet: Any, has_text: bool) -> bool:
    """Whether an image fills much of the page, or the page has drawings and no text at all."""
    import pypdfium2.raw as pdfium

    width, height = sheet.get_size()
    for count, item in enumerate(sheet.get_objects()):
        if item.type == pdfium.FPDF_PAGEOBJ_IMAGE:
            left, bottom, right, top = item.get_bounds() if hasattr(item, "get_bounds") else item.get_pos()
            if not has_text or (right - left) * (top - bottom) > _MOSTLY**2 * width * height:
                return True
        elif count > 100 and not has_text:
            return True
    return False


def _is_garbled(text: str) -> bool:
    sample = text[:200]
    odd = sum(
        (char < " " and char not in "\r\n\t") or "\ue000" <= char <= "\uf8ff" or char == "\ufffd" for char in sample
    )
    return len(sample) > _FEW_CHARACTERS and odd > _MOSTLY * len(sample)
