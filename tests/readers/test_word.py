import io
import zipfile

import docx
import pytest
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml.ns import nsdecls
from docx.oxml.parser import parse_xml
from reading import prose, read, values

from boundary_gate.model.errors import SourceError


def saved(file):
    stream = io.BytesIO()
    file.save(stream)
    return stream.getvalue()


def with_body(markup):
    file = docx.Document()
    file.element.body.insert(0, parse_xml(f"<w:sdt {nsdecls('w')}><w:sdtContent>{markup}</w:sdtContent></w:sdt>"))
    return read(saved(file), "a.docx")


def test_headings_paragraphs_and_a_table_with_merged_cells():
    file = docx.Document()
    file.sections[0].header.paragraphs[0].text = "Fen Couriers Ltd"
    file.add_heading("Fleet", 1)
    file.add_paragraph("Vans <new & old> by depot:")
    rows = [
        ["Area", "Depot", "2024", ""],
        ["", "", "New", "Old"],
        ["North", "Leeds", "11", "12"],
        ["", "York", "13", "14"],
    ]
    table = file.add_table(4, 4)
    for first, last in [((0, 2), (0, 3)), ((0, 0), (1, 0)), ((0, 1), (1, 1)), ((2, 0), (3, 0))]:
        table.cell(*first).merge(table.cell(*last))
    for y, row in enumerate(rows):
        for x, text in enumerate(row):
            if text:
                table.cell(y, x).text = text
    file.add_heading("Staff", 1)
    file.add_paragraph("We employ 21 drivers.", "List Bullet")
    document = read(saved(file), "a.DOCX")
    assert values(document) == [
        (("North", "Leeds"), ("2024", "New"), "11"),
        (("North", "Leeds"), ("2024", "Old"), "12"),
        (("North", "York"), ("2024", "New"), "13"),
        (("North", "York"), ("2024", "Old"), "14"),
    ]
    assert (document.tables[0].headings, document.tables[0].before) == (("Fleet",), "Vans <new & old> by depot:")
    assert document.passages[-1][:2] == ("We employ 21 drivers.", ("Staff",))
    assert document.opening.startswith("Fen Couriers Ltd\nFleet")


def test_only_the_text_that_stands_is_read():
    document = with_body(
        """<w:p><w:r><w:t xml:space="preserve">The fee is $1</w:t></w:r>
        <w:del><w:r><w:delText>5</w:delText></w:r></w:del><w:ins><w:r><w:t>8</w:t></w:r></w:ins>
        <w:r><w:rPr><w:vanish/></w:rPr><w:t>7</w:t></w:r><w:r><w:rPr><w:strike/></w:rPr><w:t>6</w:t></w:r>
        <w:r><w:rPr><w:strike w:val="0"/></w:rPr><w:t>0</w:t></w:r>
        <w:r><w:rPr><w:vertAlign w:val="superscript"/></w:rPr><w:t>2</w:t></w:r>
        <w:r><w:instrText>PAGE 4</w:instrText></w:r>
        <w:hyperlink><w:r><w:t xml:space="preserve"> a day.</w:t></w:r></w:hyperlink></w:p>"""
    )
    assert prose(document) == ["The fee is $180 a day."]


def test_a_text_box_is_read_once():
    box = "<w:txbxContent><w:p><w:r><w:t>We run 40 vans.</w:t></w:r></w:p></w:txbxContent>"
    choices = f"<m:Choice>{box}</m:Choice><m:Fallback>{box}</m:Fallback>"
    markup = f'<w:p><w:r><m:AlternateContent xmlns:m="urn:example">{choices}</m:AlternateContent></w:r></w:p>'
    assert prose(with_body(markup)) == ["We run 40 vans."]


def test_a_table_set_with_tab_stops():
    file = docx.Document()
    for line in ["\t2024\t2023", "Sales\t\t8,120\t7,455"]:
        file.add_paragraph(line)
    assert values(read(saved(file), "a.docx")) == [(("Sales",), ("2024",), "8,120"), (("Sales",), ("2023",), "7,455")]


def test_footnotes_are_read():
    file = docx.Document()
    file.add_paragraph("We run 40 vans.")
    text = "<w:p><w:r><w:t>Of these, 6 are leased.</w:t></w:r></w:p>"
    note = f"<w:footnotes {nsdecls('w')}><w:footnote>{text}</w:footnote></w:footnotes>"
    part = Part(PackURI("/word/footnotes.xml"), CONTENT_TYPE.WML_FOOTNOTES, note.encode(), file.part.package)
    file.part.relate_to(part, RELATIONSHIP_TYPE.FOOTNOTES)
    assert prose(read(saved(file), "a.docx")) == ["We run 40 vans.", "Of these, 6 are leased."]


def test_an_embedded_object_is_reported():
    document = with_body("<w:p><w:r><w:t>We run 40 vans.</w:t><w:object/></w:r></w:p>")
    assert document.warnings == ("a.docx has an embedded file or object, which was not read.",)


def test_a_file_with_no_text_is_refused():
    with pytest.raises(SourceError, match=r"a\.docx is empty"):
        read(saved(docx.Document()), "a.docx")
    with pytest.raises(SourceError, match=r"a\.docx holds only pictures"):
        with_body("<w:p><w:r><w:drawing/></w:r></w:p>")


def test_a_damaged_file_is_refused():
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        archive.writestr("word/document.xml", "<broken")
    with pytest.raises(SourceError, match=r"a\.docx cannot be read and may be damaged"):
        read(stream.getvalue(), "a.docx")
