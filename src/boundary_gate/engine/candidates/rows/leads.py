"""The lines of a handoff that speak for the figures under them."""

import re
from bisect import bisect_right
from itertools import takewhile

from boundary_gate.engine.candidates.rows.lexicon import CUES, MARKS
from boundary_gate.language.parse.tokens import Token, tokenize
from boundary_gate.sources.readers.layout.words import any_of

_BRACKETS = any_of(MARKS["brackets"])
_LEADING = re.compile(rf"#+ .*|\*\*[^*]+\*\*|.*:\**|[A-Z][A-Za-z' -]{{2,40}}|.*\b(?:{_BRACKETS})\W*")
_VERSUS = any_of(MARKS["versus"])
_NUMBER = r"[^\w\s]{0,3}\d[\d,.]*"
_UNIT = r"(?: ?[^\s\d(),;]{1,8})?"
_FIRST = re.compile(rf"{_UNIT} (?:(?:{_VERSUS})\.? {_NUMBER}|(\(){_NUMBER}{_UNIT}\))")
_SECOND = re.compile(rf"\d{_UNIT} (?:(?:{_VERSUS})\.? |(\())\W{{0,2}}$")
_BECAME, _WAS = (any_of(MARKS[name]) for name in ("became", "was"))
_FORTH, _BACK = rf" ?(?:{_BECAME}) ?", rf",? \(?(?:up |down )?(?:{_WAS}) "
_AHEAD = re.compile(rf"{_UNIT}(?:({_FORTH})|{_BACK}){_NUMBER}")
_BEHIND = re.compile(rf"(?:\d{_UNIT}(?:({_FORTH})|{_BACK})|(from {_NUMBER}{_UNIT} to ))\W{{0,2}}$")
_TO = re.compile(rf"{_UNIT} to {_NUMBER}")
_BESIDE = 32  # characters
_SENTENCE_END = re.compile(r"[.!?] (?=[A-Z])")
_SALUTATION = re.compile(rf"(?im)^(?:{'|'.join(sorted(MARKS['greeting']))}) (.{{1,60}})[,:]$")
_SAMPLE = re.compile(rf"(?i)\b(?:{'|'.join(sorted(CUES['sample']))})\b")
_NEW_SUBJECT = re.compile(rf"(?i)\n\n(?!(?:{'|'.join(sorted(MARKS['pointing']))})\b)")
_LONGEST, _TABLE = 200, 4000  # characters


class Leads:
    """A heading, marked or not, or a line that ends in a colon, leads the rest of its paragraph."""

    def __init__(self, text: str) -> None:
        self._text, self._starts, self._leads = text, [0], [""]
        self._tokens: dict[str, list[Token]] = {}
        self._samples = [found.start() for found in _SAMPLE.finditer(text)]
        end, is_used = 0, False
        for line in text.splitlines(keepends=True):
            end += len(line)
            leads = _LEADING.fullmatch(said := line.strip()[-_LONGEST:])
            if leads or (is_used and not said):
                self._starts.append(end)
                self._leads.append(_SENTENCE_END.split(said)[-1])
            is_used = bool(said) and not leads
        greeted = _SALUTATION.search(text[: 2 * _LONGEST])
        self.addressee = tokenize(greeted[1]) if greeted else []

    def over(self, start: int, end: int) -> tuple[list[Token], list[Token]]:
        """A figure's lead. If that compares two sides: the rest of it, and the side that is the figure's."""
        lead = self._leads[bisect_right(self._starts, start) - 1]
        if lead not in self._tokens:
            self._tokens[lead] = tokenize(lead)
        if not (tokens := self._tokens[lead]):
            return [], []
        start += self._text.startswith("(", start)  # a bare number's brackets are part of it
        second = _SECOND.search(self._text, max(0, start - _BESIDE), start)
        pair = second or _FIRST.match(self._text, end)
        if not pair or not (sides := _bracketed(tokens) if pair[1] else _opposed(tokens)):
            return tokens, []
        return [*tokens[: sides[0].start], *tokens[sides[1].stop :]], tokens[sides[bool(second)]]

    def turn(self, start: int, end: int) -> int | None:
        """Whether a figure is the earlier level or the later, in "5 → 7", "from 5 to 7" or "7 (was 5)"."""
        text = self._text
        if text.endswith("from ", 0, start) and _TO.match(text, end):
            return 0
        if behind := _BEHIND.search(text, max(0, start - _BESIDE), start):
            return int(bool(behind.lastindex))
        ahead = _AHEAD.match(text, end)
        return int(not ahead[1]) if ahead else None

    def heading(self, start: int) -> str:
        """The header of a figure's column, in a table with pipes."""
        text = self._text
        line = text.rfind("\n", 0, start) + 1
        if not (column := text.count("|", max(line, start - _TABLE), start)):
            return ""
        above = text[max(0, line - _TABLE) : line].splitlines()[::-1]
        header = ["", *takewhile(lambda row: "|" in row, above)][-1]
        return "".join(header.split("|")[column : column + 1])

    def is_sample(self, start: int) -> bool:
        """Whether its paragraph, or one that it points back to, has said that it is about a sample."""
        at = bisect_right(self._samples, start)
        return at > 0 and not _NEW_SUBJECT.search(self._text, self._samples[at - 1], start)


def _phrase(tokens: list[Token], at: int) -> slice:
    """The tokens around one, as far as the nearest pauses."""
    pauses = [place for place, token in enumerate(tokens) if token.text in (",", ";", ":", "(", ")")]
    return slice(
        max((it + 1 for it in pauses if it < at), default=0), min((it for it in pauses if it > at), default=len(tokens))
    )


def _opposed(tokens: list[Token]) -> tuple[slice, slice] | None:
    """The sides of "Output, May vs June". Each is as long as the shorter, since more words are about both."""
    marks = [at for at, token in enumerate(tokens) if token.text in MARKS["versus"]]
    if len(marks) != 1:
        return None
    at, phrase = marks[0], _phrase(tokens, marks[0])
    after = at + 1 + any(token.text == "." for token in tokens[at + 1 : at + 2])
    size = min(at - phrase.start, phrase.stop - after)
    return (slice(at - size, at), slice(after, after + size)) if size > 0 else None


def _bracketed(tokens: list[Token]) -> tuple[slice, slice] | None:
    """The sides of "Output, June (May in brackets)"."""
    at = next((at for at, token in enumerate(tokens) if token.text in MARKS["brackets"]), None)
    if at is None or (start := _phrase(tokens, at).start) < 2:
        return None
    size = max(1, at - 1 - start)
    return slice(max(0, start - 1 - size), start - 1), slice(start, at)
