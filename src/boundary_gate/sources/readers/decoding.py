"""Bytes to text."""

import codecs
import re

from boundary_gate.model.errors import SettingError, SourceError

_CONTROL = re.compile(r"[\x00-\x08\x0e-\x1a\x1c-\x1f\x7f-\x9f\ufffd]")
_STRAY = re.compile(r"\x1b\[[\d;]{0,20}m|[\x00\ufeff]")
_SAMPLE = 65_536
_MOST_CONTROL = 0.03
"""Random bytes are about 11% control codes, and text has next to none."""


def decode(data: bytes, name: str, encoding: str | None = None, served_as: str | None = None) -> str:
    """The text, in `encoding` if one is given, or else by its byte-order mark, or as UTF-8 or Windows-1252.

    `served_as` is what a web server said that it sent.
    """
    from bs4.dammit import UnicodeDammit

    # Latin-1 takes any bytes, so the result never depends on which detector happens to be installed.
    likely = ["utf-8", *filter(None, [served_as]), "windows-1252", "latin-1"]
    try:
        text = data.decode(encoding) if encoding else UnicodeDammit(data, user_encodings=likely).unicode_markup
    except UnicodeError:
        raise SourceError(f"{name} is not in the encoding {encoding}. Name the right one with encoding=.") from None
    text = (text or "").rstrip("\x00\x1a")
    sample = text[:_SAMPLE]
    if len(_CONTROL.findall(sample)) > max(_MOST_CONTROL * len(sample), min(2, len(sample) // 10)):
        raise SourceError(
            f"{name} cannot be read: it is binary data, damaged, or in a format that is not supported. "
            "If it is text, name its encoding with encoding=."
        )
    return tidy(text)


def check_encoding(encoding: object) -> None:
    """Refuse a name that is not that of a text encoding."""
    try:
        "a".encode(codecs.lookup(encoding).name)  # type: ignore[arg-type]
    except (LookupError, TypeError, ValueError):
        raise SettingError(f'encoding must name a text encoding, such as "cp1251", not {encoding!r}.') from None


def tidy(text: str) -> str:
    """With one kind of line end, and no colour codes, padding or byte-order marks from joined files."""
    return _STRAY.sub("", re.sub(r"\r{0,2}\n|\r", "\n", text))
