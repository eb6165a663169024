import codecs
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st
from reading import seeded

from boundary_gate import SettingError, Source, SourceError
from boundary_gate.sources.readers.decoding import decode

TEXT = "The café’s takings were €1,200 – or £990 – and each dose is 5 µg.\n"


@pytest.mark.parametrize(
    "data",
    [
        *(TEXT.encode(name) for name in ("utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252")),
        codecs.BOM_UTF16_BE + TEXT.encode("utf-16-be"),
        TEXT.replace("\n", "\r\n").encode() + b"\x1a",
    ],
)
def test_usual_encodings_give_the_same_text(data):
    assert decode(data, "a.txt") == TEXT


@pytest.mark.parametrize("text", ["£5", "Fee: €12", "1\xa0200", "Zürich,5", "20 °C", "50¢", "ŽILINA,€5"])
def test_a_lone_sign_in_a_windows_file_survives(text):
    assert decode(text.encode("cp1252"), "a.txt") == text


@pytest.mark.parametrize("encoding", ["mac_roman", "utf-16-le"])
def test_any_other_encoding_can_be_named(encoding):
    source = Source.from_bytes("The fee is €12.".encode(encoding), encoding=encoding)
    assert [fact.text for fact in source.facts()] == ["€12"]


def test_text_that_comes_out_as_binary_names_the_option():
    with pytest.raises(SourceError, match="encoding="):
        decode(TEXT.encode("utf-16-le"), "a.txt")


def test_a_wrong_encoding_is_an_error():
    with pytest.raises(SourceError, match="is not in the encoding utf-8"):
        decode(TEXT.encode("cp1252"), "a.txt", "utf-8")
    for name in ("no such", "base64", 8):
        with pytest.raises(SettingError, match="encoding must name"):
            Source.from_bytes(b"5 vans", encoding=name)


def test_a_servers_word_counts_unless_the_text_is_utf8():
    assert decode("€5".encode("iso-8859-15"), "a.txt", served_as="iso-8859-15") == "€5"
    assert decode("€5".encode(), "a.txt", served_as="iso-8859-15") == "€5"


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
    assert decode(text.encode(encoding), "a.txt") == text
