"""Make other people's text safe to show in a prompt, a log or a terminal."""

import re

# Control codes, line separators, bidirectional overrides, and lone surrogates, which cannot be encoded.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """The text at the same length, with a placeholder for each control code but the tab and the line feed."""
    return _UNPRINTABLE.sub(lambda found: " " if found[0].isspace() else "\ufffd", text)


def one_line(text: str, limit: int = 500) -> str:
    """The text as one printable line of at most `limit` characters."""
    line = " ".join(printable(text).split())
    if len(line) <= limit:
        return line
    # Cut at a space, since half a figure would read as another figure.
    return line[:limit].rsplit(" ", 1)[0][: limit - 1] + "…"


def quoted(text: str, limit: int = 120) -> str:
    """A brief quotation that cannot close its own quotation marks."""
    return '"' + one_line(text, limit).replace('"', "'") + '"'


def plural(count: int, noun: str) -> str:
    """As in "1 figure" and "2 figures"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
