import gzip
import io
import zipfile
from pathlib import Path

import docx
import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from reading import prose, read, seeded, values

from boundary_gate.model.errors import SourceError
from boundary_gate.model.limits import Limits
from boundary_gate.sources.readers import read_string
from boundary_gate.sources.readers.formats import SUFFIXES

OLE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
TEXTS = [
    "depot,vans\nLeeds,25\nYork,15\n",
    "depot\tvans\r\nLeeds\t25\r\nYork\t15\r\n",
    '[{"depot": "Leeds", "vans": 25}, {"depot": "York", "vans": 15}]',
    '{"depot": "Leeds", "vans": 25}\n{"depot": "York", "vans": 15}\n',
    "<table><tr><th>depot<th>vans<tr><td>Leeds<td>25<tr><td>York<td>15</table>",
]
EXPECTED = [(("Leeds",), ("vans",), "25"), (("York",), ("vans",), "15")]


def zipped(parts):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        for name, content in parts.items():
            archive.writestr(zipfile.ZipInfo(name), content)
    return stream.getvalue()


def unzipped(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def saved(file):
    stream = io.BytesIO()
    file.save(stream)
    return stream.getvalue()


@pytest.mark.parametrize("text", TEXTS)
@pytest.mark.parametrize("name", ["export", "export.TXT", "export.xls", "export.csv", "export.dat"])
def test_content_tells_the_format(text, name):
    assert values(read(text, name)) == EXPECTED


@pytest.mark.parametrize("text", TEXTS)
def test_a_tool_result_may_be_in_a_code_fence(text):
    assert values(read_string(f"```\n{text}\n```", "tool", Limits())[0]) == EXPECTED


@pytest.mark.parametrize("text", ["[1] We run 40 vans.", "{Draft} We run 40 vans.", "<Draft> We run 40 vans."])
def test_text_that_only_starts_like_data_is_text(text):
    assert prose(read_string(text, "note", Limits())[0])[0].endswith("We run 40 vans.")


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.csv", b"", "is empty"),
        ("a.txt", b"\xef\xbb\xbf \r\n", "is empty"),
        ("a.txt", bytes(500), "is empty|is binary"),
        ("a.xlsx", b"We run 40 vans.", "is damaged"),
        ("a.xls", b"We run 40 vans.", "is damaged"),
        ("a.docx", zipped({"word/document.xml": "x"})[:-30], "is damaged"),
        ("a.xls", OLE + bytes(600), "may be damaged"),
        ("a.xlsx", OLE + "EncryptedPackage".encode("utf-16-le"), "is encrypted"),
        ("a.ods", zipped({"META-INF/manifest.xml": "<manifest:encryption-data/>"}), "is encrypted"),
        ("a.doc", OLE + "WordDocument".encode("utf-16-le"), "Save it as .docx"),
        ("a.pptx", zipped({"ppt/presentation.xml": "x"}), "not in a supported format"),
        ("a.png", b"\x89PNG\r\n", "it is an image"),
        ("a.csv.gz", gzip.compress(b"a,b", mtime=0), "Unpack it first"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unreadable_file_is_named_with_its_cause(name, data, cause):
    with pytest.raises(SourceError, match=cause) as caught:
        read(data, name)
    assert str(caught.value).startswith(name)


def sample_files():
    book, file = openpyxl.Workbook(), docx.Document()
    book.active.append(["Leeds", 25])
    file.add_paragraph("We run 40 vans.")
    folder = Path(__file__).with_name("workbooks")
    return [
        *(text.encode() for text in TEXTS),
        saved(book),
        saved(file),
        *map(Path.read_bytes, sorted(folder.iterdir())),
    ]


SAMPLES = sample_files()
EDITS = st.lists(st.tuples(st.floats(0, 1), st.integers(0, 20), st.binary(max_size=4)), min_size=1, max_size=4)


def edited(data, edits):
    for place, cut, added in edits:
        start = int(place * len(data))
        data = data[:start] + added + data[start + cut :]
    return data


@seeded
@given(st.integers(0, len(SAMPLES) - 1), EDITS, st.sampled_from(sorted(SUFFIXES)))
def test_a_damaged_file_is_read_or_refused_by_name(sample, edits, suffix):
    data = SAMPLES[sample]
    if data.startswith(b"PK"):
        parts = unzipped(data)
        main = next(name for name in parts if name.endswith(("sheet1.xml", "document.xml", "content.xml")))
        data = zipped({**parts, main: edited(parts[main], edits)})
    else:
        data = edited(data, edits)
    try:
        document = read(data, f"damaged{suffix}")
    except SourceError as error:
        assert str(error).startswith(f"damaged{suffix} ")
    else:
        assert all(len(row.cells) == len(table.columns) for table in document.tables for row in table.rows)


PIECES = [
    "<td>",
    "<tr>",
    "<table>",
    "<sup>",
    "<li>",
    "<pre>",
    "<b>",
    "<br>",
    '"',
    ",",
    ";",
    "\t",
    "\n",
    "$",
    "1",
    "2024",
    "a b",
]


@seeded
@given(st.lists(st.sampled_from(PIECES), max_size=40).map("".join), st.sampled_from([".csv", ".html", ".json"]))
def test_text_readers_fail_only_on_purpose(text, suffix):
    try:
        read(text, f"a{suffix}")
    except SourceError as error:
        assert "may be damaged" not in str(error)
