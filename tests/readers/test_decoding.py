import codecs
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from reading import seeded

from boundary_gate.model.errors import SourceError
from boundary_gate.sources.readers.decoding import decode

TEXT = "The café’s takings were €1,200 – or £990 – and each dose is 5 µg.\n"


@pytest.mark.parametrize(
    "data",
    [
        *(TEXT.encode(name) for name in ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252")),
        codecs.BOM_UTF16_BE + TEXT.encode("utf-16-be"),
        TEXT.encode("mac_roman"),
        TEXT.replace("\n", "\r\n").encode() + b"\x1a",
    ],
)
def test_usual_encodings_give_the_same_text(data):
    assert decode(data, "a.txt") == (TEXT, ())


@pytest.mark.parametrize("text", ["£5", "Fee: €12", "1\xa0200", "Zürich,5", "20 °C", "50¢", "Müller’s 5"])
def test_a_lone_sign_in_a_windows_file_survives(text):
    assert decode(text.encode("cp1252"), "a.txt") == (text, ())


def test_other_scripts_are_detected():
    text = "region,orders\nМосковская область,120\nЛенинградская область,85\nРеспублика Татарстан,64\n"
    assert decode(text.encode("cp1251"), "a.csv")[0] == text


def test_a_declared_encoding_is_used():
    page = '<meta charset="iso-8859-15"><p>€5</p>'
    assert decode(page.encode("iso-8859-15"), "a.html")[0] == page
    assert decode("€5".encode("iso-8859-15"), "a.txt", "iso-8859-15")[0] == "€5"
    for mistaken in ("ISO-8859-1", "utf-8", "utf-16", "no such"):
        assert decode("€5".encode("cp1252"), "a.txt", mistaken)[0] == "€5"


def test_a_bad_byte_in_utf8_spoils_nothing_else_and_is_reported():
    text, warnings = decode(TEXT.encode() * 3 + b"Total \xff", "a.txt")
    assert text.startswith(TEXT * 3)
    assert warnings == ("a.txt has characters that could not be decoded, first on line 4.",)


@pytest.mark.parametrize("size", [64, 1000, 100_000])
def test_random_bytes_are_refused(size):
    for seed in range(20):
        with pytest.raises(SourceError, match=r"a\.txt cannot be read: it is binary"):
            decode(random.Random(seed).randbytes(size), "a.txt")


@seeded
@given(
    st.text(st.characters(categories=["L", "N", "P", "Sc", "Zs"]), min_size=1),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-32"]),
)
def test_any_unicode_text_is_read_back(text, encoding):
    assert decode(text.encode(encoding), "a.txt") == (text, ())
