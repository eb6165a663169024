"""A source gives what a person sees in it."""

import io
import zipfile
from pathlib import Path

import docx
import openpyxl
import pytest
from docx.enum.text import WD_COLOR_INDEX
from docx.shared import Pt, RGBColor
from pdfs import Text, build
from reading import facts, prose, read
from reportlab.pdfgen.canvas import Canvas

from boundary_gate import Source, SourceError

LINE = "The hall seats 240 people in all."


def drawn(*steps):
    """The text of a page with LINE on it, after the steps."""
    canvas = Canvas(out := io.BytesIO())
    canvas.drawString(50, 700, LINE)
    for step in steps:
        canvas.saveState()
        step(canvas)
        canvas.restoreState()
    canvas.save()
    return " ".join(prose(read(out.getvalue(), "a.pdf")))


def box(grey, x=40, y=590, width=300, alpha=1):
    def step(canvas):
        canvas.setFillGray(grey, alpha)
        canvas.rect(x, y, width, 25, stroke=0, fill=1)

    return step


def words(grey=0, mode=0):
    def step(canvas):
        canvas.setFillGray(grey)
        canvas.drawString(50, 600, "The bar holds 75", mode=mode)

    return step


def rule(y, start=126, end=141):
    return lambda canvas: canvas.line(start, y, end, y)


@pytest.mark.parametrize(
    ("steps", "seen"),
    [
        ([words(1)], False),
        ([words(mode=3)], False),
        ([box(0), words(1)], True),
        ([words(), box(1)], False),
        ([words(), box(0.5, alpha=0.3)], True),
        ([words(), box(1, x=126, width=30)], False),
        ([words(), rule(604)], False),
        ([words(), rule(598)], True),
        ([words(), rule(604, 10, 500)], True),
    ],
    ids=["white", "unpainted", "on black", "covered", "tinted", "part covered", "struck", "underlined", "grid line"],
)
def test_pdf_text_that_is_hidden_or_struck_out(steps, seen):
    text = drawn(*steps)
    assert (LINE in text, "75" in text) == (True, seen)


def test_a_watermark_is_left_out():
    def watermark(canvas):
        canvas.rotate(40)
        canvas.setFont("Helvetica", 60)
        canvas.drawString(400, 300, "COPY 4471")

    assert drawn(watermark) == LINE


def test_filled_form_fields_are_read():
    canvas = Canvas(out := io.BytesIO())
    for y, label, value in [(700, "Adults in the party", "12"), (670, "Children in the party", "7")]:
        canvas.drawString(50, y, label)
        canvas.acroForm.textfield(name=label, value=value, x=300, y=y - 6, height=20)
    canvas.save()
    assert facts(out.getvalue(), "a.pdf") == [("Adults in the party", "12"), ("Children in the party", "7")]


@pytest.mark.parametrize(("text", "value"), [("3.2 × 10", 3_200_000), ("10", 10)])
def test_a_raised_digit_in_a_pdf_is_an_exponent_only_after_times_ten(text, value):
    data = build([Text(50, 80, f"The count of spores was {text}", mark="6")])
    assert [fact.value for fact in Source.from_bytes(data).facts()] == [value]


@pytest.mark.parametrize(
    ("markup", "shown"),
    [
        ("Entry is ~~$9~~ $12.", "Entry is $12."),
        ("Entry is <del>$9</del> $12.<!-- was $7 -->", "Entry is $12."),
        ("Entry is ~$9 to ~$12.", "Entry is ~$9 to ~$12."),
        ("<p>Entry is $12<sup>50</sup>.</p>", "Entry is $12.50."),
        ("<p>Entry is $12<sup>5</sup>.</p>", "Entry is $12."),
    ],
)
def test_struck_and_raised_text(markup, shown):
    assert prose(read(markup, "a.txt")) == [shown]


def rewritten(data, change):
    out = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as new:
        for name in old.namelist():
            new.writestr(name, change(old.read(name)))
    return out.getvalue()


def saved(file):
    file.save(out := io.BytesIO())
    return out.getvalue()


def workbook(*rows):
    book = openpyxl.Workbook()
    for row in [("Room", "Seats"), *rows]:
        book.active.append(row)
    return book


def test_hidden_sheets_are_read_only_when_asked_for():
    book = workbook(("Hall", 240))
    old = book.create_sheet("Old")
    old.append(("Hall", 180))
    old.sheet_state = "veryHidden"
    assert [fact.value for fact in Source.from_bytes(saved(book)).facts()] == [240]
    assert [fact.value for fact in Source.from_bytes(saved(book), hidden=True).facts()] == [240, 180]


def test_hidden_rows_and_columns_are_read_only_when_asked_for():
    book = workbook(("Hall", 240, 200), ("Loft", 30, 25), ("Bar", 75, 70))
    book.active["C1"] = "Draft"
    book.active.row_dimensions[3].hidden = book.active.column_dimensions["C"].hidden = True
    source, whole = Source.from_bytes(saved(book)), Source.from_bytes(saved(book), hidden=True)
    assert [fact.value for fact in source.facts()] == [240, 75] and "hidden=True" in source.warnings[0]
    assert [table.partial for table in read(saved(book), "a.xlsx").tables] == [True]
    assert [fact.value for fact in whole.facts()] == [240, 200, 30, 25, 75, 70] and not whole.warnings


def test_a_merged_label_shows_though_its_first_row_is_hidden():
    book = openpyxl.Workbook()
    for row in [("Floor", "Room", "Seats"), ("Upper", "Loft", 30), (None, "Bar", 75), ("Lower", "Hall", 240)]:
        book.active.append(row)
    book.active.merge_cells("A2:A3")
    book.active.row_dimensions[2].hidden = True
    assert facts(saved(book), "a.xlsx") == [("Upper Bar, Seats", "75"), ("Lower Hall, Seats", "240")]


def test_hidden_rows_of_an_open_document_sheet():
    data = (Path(__file__).parent / "workbooks" / "depots.ods").read_bytes()
    hidden = rewritten(
        data, lambda part: part.replace(b"<table:table-row ", b'<table:table-row table:visibility="filter" ')
    )
    with pytest.raises(SourceError, match="hidden=True"):
        Source.from_bytes(hidden)
    assert list(Source.from_bytes(hidden, hidden=True).facts()) == list(Source.from_bytes(data).facts())


@pytest.mark.parametrize(
    ("page", "seen"),
    [
        ('<p><span style="color: #FFF">{}</span></p>', False),
        ('<p><font color="white">{}</font></p>', False),
        ('<style>.pad {{color: white}}</style><div class="pad"><p>{}</p></div>', False),
        ('<p style="color:transparent">{}</p>', False),
        ('<p style="font-size:0">{}</p>', False),
        ('<p style="position:absolute;left:-9999px">{}</p>', False),
        ('<div style="background:navy"><p style="color:white">{}</p></div>', True),
        ('<table><tr bgcolor="#003366"><td style="color:white">{}</td></tr></table>', True),
        ('<style>p {{background: navy}}</style><p style="color:white">{}</p>', True),
        ('<link rel="stylesheet" href="dark.css"><p style="color:white">{}</p>', True),
        ('<div style="color:white;font-size:0"><p style="color:black;font-size:12px">{}</p></div>', True),
    ],
)
def test_invisible_text_on_a_web_page(page, seen):
    text = " ".join(prose(read(page.format("The bar holds 75 people.") + f"<p>{LINE}</p>", "a.html")))
    assert (LINE in text, "75" in text) == (True, seen)


@pytest.mark.parametrize(("look", "seen"), [("white", False), ("tiny", False), ("highlit", True), ("styled", True)])
def test_invisible_text_in_word(look, seen):
    letter = docx.Document()
    letter.add_paragraph(LINE)
    style = "Colorful Grid" if look == "styled" else "Table Grid"
    font = letter.add_table(1, 1, style).cell(0, 0).paragraphs[0].add_run("The bar holds 75 people.").font
    if look == "tiny":
        font.size = Pt(1)
    else:
        font.color.rgb = RGBColor(255, 255, 255)
        font.highlight_color = WD_COLOR_INDEX.BLACK if look == "highlit" else None
    text = " ".join(prose(read(saved(letter), "a.docx")))
    assert (LINE in text, "75" in text) == (True, seen)


@pytest.mark.parametrize("calculated", [False, True])
def test_a_formula_that_was_never_calculated_is_not_zero(calculated):
    book = workbook(("Hall", 240), ("Spare", "=B2-240"))
    book.calculation.fullCalcOnLoad = not calculated
    data = rewritten(saved(book), lambda part: part.replace(b"<v></v>", b"<v/>").replace(b"<v />", b"<v/>"))
    source = Source.from_bytes(rewritten(data, lambda part: part.replace(b"<v/>", b"<v>0</v>")))
    assert ([fact.value for fact in source.facts()], not source.warnings) == ([240] + [0] * calculated, calculated)


def test_padding_and_empty_rows_change_nothing():
    data = saved(workbook(("Hall", 240)))
    rows = b"".join(b'<row r="%d"><c r="A%d" s="0"/></row>' % (at, at) for at in range(3, 50_000))
    padded = rewritten(data, lambda part: part.replace(b"</sheetData>", rows + b" " * 9_000_000 + b"</sheetData>"))
    assert facts(padded, "a.xlsx") == facts(data, "a.xlsx") == [("Hall, Seats", "240")]


def test_strict_open_xml():
    def strict(part):
        for kind, name in [
            ("spreadsheetml", "main"),
            ("wordprocessingml", "main"),
            ("officeDocument", "relationships"),
        ]:
            old, new = f"schemas.openxmlformats.org/{kind}/2006/{name}", f"purl.oclc.org/ooxml/{kind}/{name}"
            part = part.replace(old.encode(), new.encode())
        return part

    letter = docx.Document()
    letter.add_paragraph(LINE)
    assert prose(read(rewritten(saved(letter), strict), "a.docx")) == [LINE]
    assert facts(rewritten(saved(workbook(("Hall", 240))), strict), "a.xlsx") == [("Hall, Seats", "240")]


@pytest.mark.parametrize(("font", "shown"), [("Symbol", "Take 40 µg."), ("Arial", "Take 40 mg.")])
def test_the_symbol_font_in_word(font, shown):
    letter = docx.Document()
    paragraph = letter.add_paragraph("Take 40 ")
    paragraph.add_run("m").font.name = font
    paragraph.add_run("g.")
    assert prose(read(saved(letter), "a.docx")) == [shown]
    inserted = b'<w:sym w:font="Symbol" w:char="F06D"/>'
    data = rewritten(saved(letter), lambda part: part.replace(b"<w:t>m</w:t>", inserted))
    assert prose(read(data, "a.docx")) == ["Take 40 µg."]
