import dataclasses
import hashlib
import pickle
import subprocess
import sys
from decimal import Decimal

import pytest

from boundary_gate.model.errors import SettingError, SourceError
from boundary_gate.sources.source import Source

NOTE = "Revenue was $12.5 million in 2024."
TABLE = "depot,vans\nLeeds,25\nYork,15\n"


def figures(source):
    return sorted(fact.value for fact in source.facts())


def test_a_file_is_read_once_when_the_source_is_made(tmp_path):
    file = tmp_path / "Note.TXT"
    file.write_text(NOTE)
    source = Source.from_file(file)
    file.unlink()
    assert (source.name, source.warnings) == ("Note.TXT", ())
    assert source.sha256 == hashlib.sha256(NOTE.encode()).hexdigest()
    assert [(fact.source, fact.value, fact.unit) for fact in source.facts()] == [("Note.TXT", 12_500_000, "USD")]


def test_a_name_does_not_change_a_files_format(tmp_path):
    (tmp_path / "a.csv").write_text(TABLE)
    source = Source.from_file(str(tmp_path / "a.csv"), name="fleet.pdf")
    assert [(fact.source, fact.cell) for fact in source.facts()] == [("fleet.pdf", "line 2"), ("fleet.pdf", "line 3")]


@pytest.mark.parametrize(
    ("make", "name"),
    [
        (lambda: Source.from_text(TABLE), "text"),
        (lambda: Source.from_bytes(TABLE.encode("utf-16")), "bytes"),
        (lambda: Source.from_bytes(bytearray(TABLE.encode()), name="fleet.csv"), "fleet.csv"),
        (lambda: Source.from_data([{"depot": "Leeds", "vans": 25}, {"depot": "York", "vans": 15}]), "data"),
    ],
)
def test_each_way_in_gives_the_same_figures(make, name):
    source = make()
    assert (source.name, figures(source)) == (name, [15, 25])
    assert source.sha256 == make().sha256


def test_the_digest_of_data_follows_its_content_and_not_its_name():
    digest = Source.from_data({"vans": 25}).sha256
    assert Source.from_data({"vans": 25}, name="fleet").sha256 == digest != Source.from_data({"vans": 26}).sha256


def test_a_source_is_immutable_and_picklable():
    source = Source.from_text(NOTE, name="call")
    with pytest.raises(dataclasses.FrozenInstanceError):
        source.name = "other"
    copy = pickle.loads(pickle.dumps(source))
    assert (copy.name, copy.sha256, copy.facts()) == (source.name, source.sha256, source.facts())


def test_options_supply_what_an_excerpt_leaves_out():
    (fact,) = Source.from_data({"revenue": 12.5}, period=2024, scale="millions", currency="EUR").facts()
    assert (fact.value, fact.unit) == (12_500_000, "EUR")
    assert "2024" in str(fact.period)


@pytest.mark.parametrize(("mark", "value"), [(".", "1.234"), (",", "1234")])
def test_the_decimal_option_settles_an_ambiguous_figure(mark, value):
    assert figures(Source.from_text("depot;parcels\nLeeds;1.234\n", decimal=mark)) == [Decimal(value)]


@pytest.mark.parametrize(
    "make",
    [
        lambda: Source.from_text(NOTE, year=2024),
        lambda: Source.from_text(NOTE, name=7),
        lambda: Source.from_text(NOTE, limits={"max_bytes": 5}),
        lambda: Source.from_text(NOTE, scale="heaps"),
        lambda: Source.from_text(NOTE.encode()),
        lambda: Source.from_bytes(NOTE),
        lambda: Source.from_file(7),
    ],
)
def test_a_bad_argument_is_a_setting_error(make):
    with pytest.raises(SettingError):
        make()


@pytest.mark.parametrize(
    ("path", "message"),
    [
        ("nowhere/a.pdf", "nowhere/a.pdf does not exist"),
        ("", "is empty"),
        ("a\x00b", "does not exist"),
        (NOTE * 200, "use Source.from_text"),
        ("https://user:secret@site.test/a.pdf?key=secret", "Source.from_url"),
    ],
    ids=["missing", "empty", "nul", "text", "url"],
)
def test_a_path_that_is_no_file(path, message):
    with pytest.raises(SourceError, match=message) as caught:
        Source.from_file(path)
    assert "secret" not in str(caught.value)
    assert len(str(caught.value)) < 200


@pytest.fixture
def folder(tmp_path):
    files = {
        "note.txt": NOTE,
        "fleet/depots.CSV": TABLE,
        "fleet/broken.xlsx": "not a workbook",
        "logo.svg": "<svg>7</svg>",
        ".draft.txt": "We run 99 vans.",
        ".git/notes.txt": "We run 98 vans.",
        "~$lock.docx": "x",
    }
    for name, text in files.items():
        (tmp_path / "papers" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "papers" / name).write_text(text)
    return tmp_path / "papers"


def test_a_folder_is_read_file_by_file(folder):
    source = Source.from_file(folder)
    assert (source.name, figures(source)) == ("papers", [15, 25, 12_500_000])
    assert [index.name for index in source._indexes] == ["note.txt", "fleet/depots.CSV"]
    assert [warning.split()[0] for warning in source.warnings] == ["logo.svg", "fleet/broken.xlsx"]


def test_a_folders_digest_follows_its_files(folder):
    before = Source.from_file(folder).sha256
    (folder / "note.txt").write_text(NOTE.replace("12.5", "13.5"))
    assert Source.from_file(folder).sha256 != before


@pytest.mark.skipif(sys.platform == "win32", reason="links need a privilege")
def test_links_in_a_folder_that_loop_or_lead_nowhere(folder):
    (folder / "fleet" / "up").symlink_to(folder)
    (folder / "gone.txt").symlink_to(folder / "missing.txt")
    source = Source.from_file(folder)
    assert figures(source) == [15, 25, 12_500_000]
    assert source.warnings[0].startswith("gone.txt was not read")


def test_a_folder_with_nothing_readable(tmp_path):
    with pytest.raises(SourceError, match="has no file that can be read"):
        Source.from_file(tmp_path)
    (tmp_path / "a.csv").write_text("")
    with pytest.raises(SourceError, match=r"has no file that can be read\. a\.csv is empty"):
        Source.from_file(tmp_path)


def test_what_a_reader_could_not_read_is_in_the_warnings():
    (warning,) = Source.from_bytes((TABLE + "Hull,1,450\n").encode(), name="a.csv").warnings
    assert "line 4" in warning


def test_reading_text_and_data_loads_no_format_library():
    code = (
        "import sys; from boundary_gate.sources.source import Source;"
        "Source.from_text('We run 40 vans.'); Source.from_data({'vans': 40});"
        "print(*{'httpx', 'openpyxl', 'xlrd', 'docx', 'selectolax', 'pypdfium2', 'pandas'} & set(sys.modules))"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout == "\n"
