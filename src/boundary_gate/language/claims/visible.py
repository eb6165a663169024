"""Text as a reader sees it, with the place in the original of every character."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

Edit = tuple[int, int, str]

_INVISIBLE = re.compile(
    r"\x1b\[[\d;]*m|\r(?=\n)|[\u00ad\u034f\u061c\u180e\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufe00-\ufe0f\ufeff]+"
)
_SPACES = "\u00a0\u1680\u202f\u205f\u3000" + "".join(map(chr, (*range(0x2000, 0x200B), *range(9), *range(14, 32))))
# Full-width, small and mathematical forms. A quotation mark or a backslash would change what JSON means.
_STYLED = (*range(0xFF01, 0xFF5F), *range(0xFFE0, 0xFFE7), *range(0xFE50, 0xFE6B), *range(0x1D400, 0x1D800))
_PLAIN = str.maketrans(
    {chr(code): plain for code in _STYLED if re.fullmatch(r'[^"\\]', plain := unicodedata.normalize("NFKC", chr(code)))}
    | dict.fromkeys(_SPACES, " ")
    | dict.fromkeys("\r\v\f\x85\u2028\u2029", "\n")
    | dict.fromkeys("‐‑", "-")
)


@dataclass(frozen=True, slots=True)
class Visible:
    """Character n of `text` stands for `original[starts[n] : ends[n]]`."""

    text: str
    original: str
    starts: Sequence[int]
    ends: Sequence[int]

    @classmethod
    def of(cls, text: str) -> "Visible":
        return cls(text, text, range(len(text)), range(1, len(text) + 1))

    def span(self, start: int, end: int) -> tuple[int, int]:
        """Where a stretch of one character or more is in the original."""
        return self.starts[start], self.ends[end - 1]

    def written(self, start: int, end: int) -> str:
        """A stretch as the original has it."""
        return self.original[slice(*self.span(start, end))] if start < end else ""

    def cut(self, start: int, end: int | None = None) -> "Visible":
        return Visible(self.text[start:end], self.original, self.starts[start:end], self.ends[start:end])

    def edit(self, edits: Iterable[Edit]) -> "Visible":
        """With these spans, which are in order and apart, replaced."""
        parts: list[str] = []
        starts: list[int] = []
        ends: list[int] = []
        done = 0
        for start, end, new in edits:
            parts += [self.text[done:start], new]
            kept = end if len(new) == end - start else start
            starts += self.starts[done:kept]
            ends += self.ends[done:kept]
            if new and kept == start:
                first, last = self.span(start, end) if start < end else (self.ends[start - 1] if start else 0,) * 2
                starts += [first] * len(new)
                ends += [last] * len(new)
            done = end
        if not parts:
            return self
        starts += self.starts[done:]
        ends += self.ends[done:]
        return Visible("".join(parts) + self.text[done:], self.original, starts, ends)

    def sub(self, pattern: re.Pattern[str], new: str | Callable[[re.Match[str]], str]) -> "Visible":
        """Like `re.sub`, with no group references in a string."""
        if not (first := pattern.search(self.text)):
            return self
        matches = pattern.finditer(self.text, first.start())
        return self.edit((*match.span(), new if isinstance(new, str) else new(match)) for match in matches)

    def plain_characters(self) -> "Visible":
        """With no invisible characters, and the ordinary form of each space, digit and letter."""
        if self.text.isascii() and self.text.replace("\n", "").isprintable():
            return self
        shown = self.sub(_INVISIBLE, "")
        return Visible(shown.text.translate(_PLAIN), self.original, shown.starts, shown.ends)
