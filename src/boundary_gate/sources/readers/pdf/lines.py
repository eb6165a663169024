"""A page's text, and a line of it that works out its chunks when asked."""

import re
from itertools import pairwise
from operator import sub

from boundary_gate.sources.readers.layout.lines import Chunk, Line
from boundary_gate.sources.readers.layout.words import DIGIT
from boundary_gate.sources.readers.pdf.chunks import Word, group_words, stack_chunks
from boundary_gate.sources.readers.pdf.glyphs import Boxes, Glyphs

# PDFium joins a hyphenated word to the next line, and leaves one of these in place of the hyphen.
_HYPHENS = "\x02\ufffe"
_RUN = re.compile(rf"[^\s{_HYPHENS}](?:[^\r\n{_HYPHENS}]*[^\s{_HYPHENS}])?[{_HYPHENS}]?")
_WORD = re.compile(r"\S+")
_LEADERS = re.compile(r"(?:\. ?){4,}+|…{2,}+")
_NUMBER_END = re.compile(r"\d[\d,.%]*+(?:\)?\(\w\))?")
MARK = re.compile(r"(?:(?:[(\[](?:\d\d?|[a-z])[)\]]|\d|[*†‡§]|[a-z]\)?(?![a-z])),?){1,8}|[®™]|TM|SM")
_EXPONENT = re.compile(r"[-−]?\d\d?")
_POWER_OF_TEN = re.compile(r"[×x*] ?10\s*$")
_WHOLE_PRICE = re.compile(r"[$€£]\d{1,3}\s*$")
_BRACKETED = re.compile(r"(?:\((?:\d|[a-z])\),?){1,6}")
_ROW_ENDS = frozenset("0123456789)%-–—―−*")
_TWO_NUMBERS = re.compile(r"\d[)%]? [$(]{0,2} ?\d")
LENGTHS = ("m", "km", "cm", "ft", "R")
_BLANKED = dict.fromkeys([*range(2), *range(3, 10), 11, 12, *range(14, 32), 0xA0, 0x200B, 0xFEFF], " ")
_UNPRINTED = re.compile("[" + "".join(map(chr, _BLANKED)) + "]")

_SPACE = 0.42
"""In line heights, the most that a space between words takes."""
_NARROW_SPACE = 0.35
"""The same, on a line whose narrowest space shows that it is not stretched."""


class Page:
    """An open page's text, with what would only get in the way blanked out."""

    def __init__(self, glyphs: Glyphs, *, has_fields: bool = False) -> None:
        self.glyphs = glyphs
        text = _UNPRINTED.sub(" ", glyphs.text)
        if ".." in text or ". ." in text or "……" in text:
            text = _LEADERS.sub(lambda dots: " " * len(dots[0]), text)
        self.width = 0.0
        """From the left edge of its text to the right, once its lines are read."""
        self.runs = [run.span() for run in _RUN.finditer(text)]
        if has_fields:
            self.runs = [part for run in self.runs for part in self._by_baseline(text, *run)]
        self.text = text.replace("\x02", "-").replace("\ufffe", "-").replace("\xad", "-")

    def _by_baseline(self, text: str, start: int, stop: int) -> list[tuple[int, int]]:
        """PDFium runs the values of form fields together, wherever on the page they are."""
        places = [at for at in range(start, stop) if not text[at].isspace()]
        _, top, _, bottom = self.glyphs.boxes(places)
        cuts = [at for at in range(1, len(places)) if abs(bottom[at] - bottom[at - 1]) > top[at] - bottom[at]]
        return [(places[first], places[last - 1] + 1) for first, last in pairwise([0, *cuts, len(places)])]

    def words(self, runs: list[tuple[int, int]]) -> tuple[list[int], list[int], Boxes]:
        """Where each word starts and stops, and the boxes of all the first characters, then all the last."""
        places = [at for start, stop in runs for word in _WORD.finditer(self.text, start, stop) for at in word.span()]
        starts, stops = places[0::2], places[1::2]
        boxes = left, top, right, bottom = self.glyphs.boxes(starts + [stop - 1 for stop in stops])
        fused = [
            (start, stop)
            for start, stop, x0, x1, y1, y0 in zip(starts, stops, left, right[len(starts) :], top, bottom, strict=False)
            if not 0 <= x1 - x0 <= (y1 - y0) * (0.7 * (stop - start) + 0.7)
        ]
        if fused and (cuts := [cut for start, stop in fused for cut in self._jumps(start, stop)]):
            starts, stops = sorted(starts + cuts), sorted(stops + cuts)
            boxes = self.glyphs.boxes(starts + [stop - 1 for stop in stops])
        return starts, stops, boxes

    def _jumps(self, start: int, stop: int) -> list[int]:
        """PDFium now and then puts no space between the text of one cell and the next."""
        left, top, right, bottom = self.glyphs.boxes(range(start, stop))
        return [start + at for at in range(1, stop - start) if abs(left[at] - right[at - 1]) > top[at] - bottom[at]]


class PageLine(Line):
    """A line made of one or more runs of the page's text."""

    __slots__ = ("page", "runs")

    def __init__(self, page: Page, start: int, stop: int, x0: float, x1: float, top: float, bottom: float) -> None:
        self.text = page.text[start:stop]
        self.x0, self.x1, self.top, self.bottom, self.size = x0, x1, top, bottom, bottom - top
        self.where = self._chunks = None
        self.page = page
        self.runs = [(start, stop)]

    def may_be_row(self) -> bool:
        text = self.text
        if text[-1] in _ROW_ENDS:
            return True
        # Cells are far apart, so a row is wider than its characters would make it.
        width = (self.x1 - self.x0) / self.size / len(text)
        if width > 0.55:
            return DIGIT.search(text) is not None or len(text) < 80
        return width > 0.45 and _TWO_NUMBERS.search(text) is not None

    def is_bold(self) -> bool:
        return self.style()[0]

    def style(self) -> tuple[bool, bool]:
        """Whether it starts in bold, and in italics."""
        return self.page.glyphs.style(self.runs[0][0])

    def split(self) -> list[Chunk]:
        text, size = self.page.text, self.size
        starts, stops, (left, top, right, bottom) = self.page.words(self.runs)
        count = len(starts)
        small, raised = 0.86 * size, -self.bottom + 0.14 * size
        levels: dict[int, list[Word]] = {}
        for index in range(count):
            last = index + count
            word, x1 = text[starts[index] : stops[index]], right[last]
            if top[last] - bottom[last] < small and (bottom[last] > raised or _BRACKETED.fullmatch(word)):
                word, x1 = self._unmark(starts[index], stops[index], x1)
                if not word:
                    continue
            level = round((bottom[index] + self.bottom) / size)
            levels.setdefault(level, []).append((left[index], x1, word))
        space = self._widest_space(left, right)
        rows = [group_words(sorted(levels[level]), space) for level in sorted(levels, reverse=True)]
        return rows[0] if len(rows) == 1 else stack_chunks(rows)

    def _widest_space(self, left: list[float], right: list[float]) -> float:
        """A gap any wider is not a space between words. The boxes are as `Page.words` gives them."""
        size, pitch = self.size, right[0] - left[0]
        count = len(left) // 2
        if pitch > 0.5 * size and abs(right[count] - left[count] - pitch) < 0.05:
            alike = sum([abs(width - pitch) < 0.05 for width in map(sub, right, left)])
            if alike > 0.8 * len(left) and any(map(str.islower, self.text)):
                return 1.2 * pitch  # In a typewriter font, a space is as wide as a letter.
        least = min([gap for gap in map(sub, left[1:count], right[count:]) if gap > 0.18 * size], default=0.0)
        return max(1.4 * least, _NARROW_SPACE * size) if least < 0.3 * size else _SPACE * size

    def _unmark(self, start: int, stop: int, x1: float) -> tuple[str, float]:
        """A word without the small raised characters at its end, if they are a footnote mark."""
        word = self.page.text[start:stop]
        if _BRACKETED.fullmatch(word):
            return "", x1
        tail = range(max(start, stop - 12), stop)
        _, top, right, bottom = self.page.glyphs.boxes(tail)
        keep = len(tail)
        while keep and self._is_raised(top[keep - 1], bottom[keep - 1]):
            keep -= 1
        cut = tail.start - start + keep
        before = self.page.text[max(0, start + cut - 12) : start + cut]
        if _EXPONENT.fullmatch(word, cut) and _POWER_OF_TEN.search(before):
            return f"{word[:cut]}^{word[cut:]}", x1
        if len(word) == cut + 2 and word[cut:].isdecimal() and _WHOLE_PRICE.search(before):
            return f"{word[:cut]}.{word[cut:]}", x1
        if not MARK.fullmatch(word, cut) or word[:cut] in LENGTHS:
            return word, x1
        return word[:cut], right[keep - 1]

    def _is_raised(self, top: float, bottom: float) -> bool:
        return bottom > -self.bottom + 0.14 * self.size and top - bottom < 0.86 * self.size

    def prose(self) -> str:
        """Its text without footnote marks, looking only where one would change a figure."""
        if self._chunks is not None or len(self.runs) > 1 or len(self.text) < 4:
            return " ".join([chunk.text for chunk in self.chunks])
        start, stop = self.runs[0]
        ends = [number.end() - 1 for number in _NUMBER_END.finditer(self.page.text, start, stop)]
        if ends:
            ends = [end - (self.page.text[end] in ".,") for end in ends]
            _, top, _, bottom = self.page.glyphs.boxes(ends)
            if any(map(self._is_raised, top, bottom)):
                return " ".join([chunk.text for chunk in self.chunks])
        return " ".join(self.text.split()) if "  " in self.text else self.text
