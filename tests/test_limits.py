import io
import itertools
import zipfile

import openpyxl
import pytest
from reportlab.pdfgen.canvas import Canvas

from boundary_gate.model.errors import LimitError, SettingError
from boundary_gate.model.limits import Limits
from boundary_gate.sources.source import Source

TABLE = "depot,vans\nLeeds,25\nYork,15\n"


def pdf(pages):
    stream = io.BytesIO()
    canvas = Canvas(stream)
    for page in range(pages):
        canvas.drawString(72, 720, f"The depot sent {page + 3000:,} parcels.")
        canvas.showPage()
    canvas.save()
    return stream.getvalue()


def xlsx():
    book, stream = openpyxl.Workbook(), io.BytesIO()
    for row in [["depot", "vans"], ["Leeds", 25], ["York", 15]]:
        book.active.append(row)
    book.save(stream)
    return stream.getvalue()


@pytest.mark.parametrize("value", [0, -1, 1.5, "9", None, True])
def test_a_limit_is_a_positive_whole_number(value):
    with pytest.raises(SettingError, match="max_pages"):
        Limits(max_pages=value)


@pytest.mark.parametrize(
    ("limit", "needed", "data"),
    [
        ("max_bytes", len(TABLE), TABLE.encode()),
        ("max_pages", 3, pdf(3)),
        ("max_depth", 3, b'{"a": {"b": {"vans": 25}}}'),
        ("max_cells", 6, TABLE.encode()),
        ("max_cells", 6, xlsx()),
        ("max_cells", 6, b"<table><tr><th>depot<th>vans<tr><td>Leeds<td>25<tr><td>York<td>15</table>"),
        ("max_unpacked_bytes", sum(part.file_size for part in zipfile.ZipFile(io.BytesIO(xlsx())).infolist()), xlsx()),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_source_is_read_at_a_limit_and_refused_past_it(limit, needed, data):
    assert Source.from_bytes(data, limits=Limits(**{limit: needed})).facts()
    with pytest.raises(LimitError, match=rf"^fleet .*{limit}"):
        Source.from_bytes(data, name="fleet", limits=Limits(**{limit: needed - 1}))


def test_the_size_limit_holds_for_files_text_and_data(tmp_path):
    (tmp_path / "a.csv").write_text(TABLE)
    for make, given in [(Source.from_file, tmp_path / "a.csv"), (Source.from_text, TABLE), (Source.from_data, [TABLE])]:
        with pytest.raises(LimitError, match=r"more than 10 bytes.*Limits\(max_bytes=\.\.\.\)"):
            make(given, limits=Limits(max_bytes=10))


def test_a_file_past_a_limit_within_a_folder_is_a_warning(tmp_path):
    (tmp_path / "a.csv").write_text(TABLE)
    (tmp_path / "b.csv").write_text(TABLE * 9)
    (warning,) = Source.from_file(tmp_path, limits=Limits(max_bytes=100)).warnings
    assert warning.startswith("b.csv has more than 100 bytes")


@pytest.mark.parametrize(
    ("text", "limit"),
    [
        ("[" * 100_000 + "]" * 100_000, "max_depth"),
        ("<html>" + "<div>" * 100_000, "max_depth"),
        ("<table>" + "<tr><td>Vans<td>5<td rowspan=9000 colspan=1000>Leeds" * 9000 + "</table>", "max_cells"),
        ("sep=,\n" + "a," * 5000 + "\n" + "b\n" * 5000, "max_cells"),
    ],
    ids=["json", "html", "spans", "ragged"],
)
def test_small_inputs_that_ask_for_vast_work_are_refused(text, limit):
    with pytest.raises(LimitError, match=limit):
        Source.from_text(text)


def test_data_without_an_end_is_refused():
    loop = {"vans": 5}
    loop["self"] = loop
    with pytest.raises(LimitError, match="max_depth"):
        Source.from_data(loop)
    with pytest.raises(LimitError, match="max_cells"):
        Source.from_data(itertools.count(), limits=Limits(max_cells=1000))


def test_the_defaults_admit_a_thousand_pages():
    assert Source.from_bytes(pdf(1000)).facts()[-1].page == 1000


def test_commas_within_strings_are_not_counted_as_values():
    assert Source.from_text('{"note": "' + "a, " * 50 + '", "vans": 4}', limits=Limits(max_cells=10)).facts()
    with pytest.raises(LimitError, match="more than 10 cells"):
        Source.from_text("[" + "1," * 50, limits=Limits(max_cells=10))
