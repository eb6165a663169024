"""Build small PDFs for tests. A page is a list of texts, drawn in that order."""

import io
from typing import NamedTuple

from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

WIDTH, HEIGHT = 612, 792
STEP = 14
RIGHT_EDGES = (330, 400, 470, 540)


class Text(NamedTuple):
    """`y` is measured down from the top of the page. A `mark` is set small and raised, straight after the text."""

    x: float
    y: float
    text: str
    align: str = "left"
    font: str = "Helvetica"
    size: float = 10
    mark: str = ""


PICTURE = object()


def bold(x, y, text, size=10, align="left"):
    return Text(x, y, text, align, "Helvetica-Bold", size)


def rows(top, *lines, edges=RIGHT_EDGES, font="Helvetica"):
    """Lines such as "  Label^a | 12 | | 14^1". Leading spaces indent, and cells are set flush right at `edges`."""
    texts = []
    for number, line in enumerate(lines):
        label, *cells = line.split("|")
        indent = len(label) - len(label.lstrip())
        places = [(50 + 5 * indent, "left"), *((edge, "right") for edge in edges)]
        for (x, align), part in zip(places, [label, *cells], strict=False):
            text, _, mark = part.strip().partition("^")
            if text:
                texts.append(Text(x, top + STEP * number, text, align, font, mark=mark))
    return texts


def prose(x, top, *lines):
    return [Text(x, top + 12 * number, line) for number, line in enumerate(lines)]


def build(*pages, password=None, turn=0):
    """The bytes of a PDF. With `turn`, the text is set that many degrees anticlockwise."""
    out = io.BytesIO()
    canvas = Canvas(out, pagesize=(HEIGHT, HEIGHT) if turn else (WIDTH, HEIGHT), encrypt=password)
    for page in pages:
        if turn:
            canvas.translate(HEIGHT / 2, HEIGHT / 2)
            canvas.rotate(turn)
            canvas.translate(-HEIGHT / 2, -HEIGHT / 2)
        for item in page:
            if item is PICTURE:
                canvas.drawImage(ImageReader(io.BytesIO(b"P5 2 2 255 \0\xff\xff\0")), 0, 0, WIDTH, HEIGHT)
            else:
                _draw(canvas, item)
        canvas.showPage()
    canvas.save()
    return out.getvalue()


def _draw(canvas, item):
    width = canvas.stringWidth(item.text, item.font, item.size)
    x = item.x - width * {"left": 0, "centre": 0.5, "right": 1}[item.align]
    canvas.setFont(item.font, item.size)
    canvas.drawString(x, HEIGHT - item.y, item.text)
    if item.mark:
        canvas.setFont(item.font, item.size * 0.65)
        canvas.drawString(x + width, HEIGHT - item.y + item.size * 0.35, item.mark)


def outline(table):
    """A table's rows as "Section > Label | 12 | | 14"."""
    return [
        " | ".join(
            [" > ".join([*row.sections, *row.labels]), *(cell.text if cell else "" for cell in row.cells)]
        ).strip()
        for row in table.rows
    ]


def names(table):
    """A table's column headers, each as one text."""
    return [" ".join(texts) for texts in table.columns]
