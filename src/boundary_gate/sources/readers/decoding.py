"""Bytes to text: byte-order marks, encodings and line ends."""

import codecs
import re
from contextlib import suppress

from boundary_gate.model.errors import SourceError

# UTF-32 comes first, as its little-endian mark starts with that of UTF-16.
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_DECLARED = re.compile(rb"""<(?:meta|\?xml)[^<>]{0,200}?(?:charset|encoding)\s?=\s?["']?([\w-]{2,20})""", re.I)
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1a\x1c-\x1f\x7f-\x9f\ufffd]")
_STRAY = re.compile(r"\x1b\[[\d;]{0,20}m|[\x00\ufeff]")
_WIDE = re.compile(r"[^\x00-\x7f\ufffd]")
_SAMPLE = 65_536
_MOST_CONTROL = 0.03
"""Random bytes are about 11% control codes, and text has next to none."""
_WESTERN = "€£¥¢§©®™°±µ²³¹·¼½¾×÷–—‘’“”„•…‰†‡«»ªº\xa0\xadàáâãäåæçèéêëìíîïñòóôõöøùúûüßœÀÁÂÄÅÆÇÈÉÍÎÑÓÔÖØÚÜ"
# A lower-case word does not hold capitals or signs, no word is all accents, and a quote mark is not a letter.
_UNLIKELY = re.compile(r"[a-z][À-ÖØ-ÞŠŽŒŸ]|[A-Za-z][¡-¬®-¿‚„†‡ˆ‰‹›˜ƒ•™][a-z]|[À-ÿ]{3}|(?<![^\W\d])[À-Þ]\d")
_LEGACY = ("cp1252", "mac_roman", "cp850")


def decode(data: bytes, name: str, encoding: str | None = None) -> tuple[str, tuple[str, ...]]:
    """The text, and a warning if some of it was lost. `encoding` is what a server said that it sent."""
    text = _decode(data, encoding).rstrip("\x00\x1a")
    sample = text[:_SAMPLE]
    if len(_CONTROL.findall(sample)) > max(_MOST_CONTROL * len(sample), min(2, len(sample) // 10)):
        raise SourceError(f"{name} cannot be read: it is binary data, damaged, or in a format that is not supported.")
    if (lost := text.find("\ufffd")) < 0:
        return tidy(text), ()
    line = tidy(text[:lost]).count("\n") + 1
    return tidy(text), (f"{name} has characters that could not be decoded, first on line {line}.",)


def tidy(text: str) -> str:
    """With one kind of line end, and no colour codes, padding or byte-order marks from joined files."""
    return _STRAY.sub("", re.sub(r"\r{0,2}\n|\r", "\n", text))


def _decode(data: bytes, encoding: str | None) -> str:
    for mark, marked in _MARKS:
        if data.startswith(mark) and marked != "utf-8":
            return data.decode(marked, "replace")
    data = data.removeprefix(codecs.BOM_UTF8)
    if wide := _unmarked_utf16(data[:_SAMPLE]):
        return data.decode(wide, "replace")
    with suppress(UnicodeDecodeError):
        return data.decode()
    lossy = data.decode(errors="replace")
    if len(_WIDE.findall(lossy)) > lossy.count("\ufffd"):
        return lossy
    declared = _DECLARED.search(data[:2048])
    stated = encoding or (declared[1].decode() if declared else "")
    if stated and not stated.lower().startswith(("utf", "unicode")):  # If it were, it would be decoded by now.
        with suppress(LookupError, UnicodeError):
            # What is labelled Latin-1 is written by Windows, and its euro sign and dashes must survive.
            return data.decode("cp1252" if codecs.lookup(stated).name in ("iso8859-1", "ascii") else stated)
    return _decode_legacy(data)


def _unmarked_utf16(sample: bytes) -> str | None:
    """English in UTF-16 has a zero in every other byte."""
    even, odd = sample[::2].count(0), sample[1::2].count(0)
    if max(even, odd) > len(sample) / 4 > 10 * min(even, odd):
        return "utf-16-le" if odd > even else "utf-16-be"
    return None


def _decode_legacy(data: bytes) -> str:
    """Detectors misjudge a few accents and signs among English words, so Western code pages are tried first."""
    for encoding in _LEGACY:
        text = data.decode(encoding, "replace")
        if all(sign in _WESTERN for sign in set(text) if not sign.isascii()) and not _UNLIKELY.search(text):
            return text
    from charset_normalizer import from_bytes

    best = from_bytes(data).best()
    return data.decode("cp1252", "replace") if best is None else str(best)
