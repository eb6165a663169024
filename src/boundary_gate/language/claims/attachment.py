"""Which tokens of a sentence a reader takes with a figure, which with another, and which they read past."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from boundary_gate.language.claims.clauses import COPULAS
from boundary_gate.language.claims.figure import Figure
from boundary_gate.language.parse.tokens import Token
from boundary_gate.language.parse.vocabulary import words

BREAKS = words("attachment", "breaks")
_GROUPING, _FOILING = words("attachment", "grouping"), words("attachment", "foiling")
_GROUP_ENDS = _GROUPING | COPULAS | {"at", "of", "to", "from", "by", "had"}
_OWNING = frozenset(("s", "of", "(", ":", "="))
_LONGEST_PHRASE, _LONGEST_NAME, _WINDOW = 11, 5, 60  # tokens


class Attachment(NamedTuple):
    """Positions in a figure's sentence."""

    own: set[int]
    skipped: set[int]
    """Other figures' brackets, and the rest of "26 of 198" or "6 ± 2". They put no distance between words."""
    foreign: set[int]
    """Words that say whose another figure is, or whom this one's subject is compared with."""
    opening: int
    """The bracket that the figure stands in, if that follows a name and no figure; or -1."""


class _Sentence:
    """The tokens near a figure, with the brackets among them that hold figures."""

    def __init__(self, tokens: Sequence[Token], at: int) -> None:
        self.tokens = tokens
        self.figures: list[int] = []
        self.brackets: dict[int, int] = {}
        """The last position of each outermost bracket, by its first."""
        depth = start = 0
        for n in range(max(0, at - _WINDOW), min(len(tokens), at + _WINDOW)):
            token = tokens[n]
            if token.quantity:
                self.figures.append(n)
                if not depth and token.text[:1] == "(" and n and tokens[n - 1].text not in COPULAS:
                    self.brackets[n] = n
            elif token.kind != "mark":
                continue
            elif token.text in "([":
                start, depth = start if depth else n, depth + 1
            elif depth and token.text in ")]":
                depth -= 1
                if not depth and self.figures and self.figures[-1] > start:
                    self.brackets[start] = n

    def text(self, at: int) -> str:
        return self.tokens[at].text if 0 <= at < len(self.tokens) else ""

    def is_figure(self, at: int) -> bool:
        return 0 <= at < len(self.tokens) and self.tokens[at].quantity is not None

    def is_plain(self, at: int) -> bool:
        """Whether a phrase runs on through this token."""
        if not 0 <= at < len(self.tokens):
            return False
        token = self.tokens[at]
        return token.kind != "mark" and not token.quantity and token.text not in BREAKS

    def pair_end(self, at: int) -> int:
        """The second figure of "26 of 198", "26/198" or "6 ± 2", given the first. Any other is its own end."""
        link = at + 1 + (self.text(at + 1) == "out")
        first = self.tokens[at].quantity
        if self.text(link) in ("of", "/") and self.is_figure(link + 1) and first and not (first.unit or first.scale):
            return link + 1
        following = self.tokens[at + 1].quantity if at + 1 < len(self.tokens) else None
        return at + 1 if following and following.form == "spread" else at

    def tail(self, at: int) -> list[int]:
        """The words after a figure, up to a break. Those that run straight into another figure may be that one's."""
        found: list[int] = []
        n = self.pair_end(at) + 1
        while len(found) < _LONGEST_PHRASE:
            if n in self.brackets:  # "12 patients (4%) in the aspirin group"
                n = self.brackets[n] + 1
                if len(found) > 2 or (found and self.text(n) not in _GROUPING):
                    break
            elif self.is_plain(n):
                found.append(n)
                n += 1
            else:
                return found[:2] if self.is_figure(n) else found
        return found

    def head(self, at: int) -> list[int]:
        """The words before a position, back to a break, nearest first."""
        start = at
        while at - start < _LONGEST_PHRASE and self.is_plain(start - 1):
            start -= 1
        return list(range(at - 1, start - 1, -1))

    def host(self, opening: int) -> int:
        """The figure that a bracket says more of, as the 12 is in "12 patients (4%)"; or -1."""
        head = self.head(opening)
        return opening - len(head) - 1 if len(head) < 2 and self.is_figure(opening - len(head) - 1) else -1

    def group(self, tail: list[int], opener: str = "") -> list[int]:
        """The part of a tail that says whose the figure is, "in the aspirin group", with this first word or any."""
        openers = (opener,) if opener else _GROUPING
        start = next((n for n, at in enumerate(tail if opener else tail[:3]) if self.text(at) in openers), len(tail))
        named = tail[start : start + _LONGEST_NAME]
        end = next((n for n, at in enumerate(named) if n > 1 and self.text(at) in _GROUP_ENDS), len(named))
        return named[:end] if any(self.tokens[at].term for at in named[:end]) else []


def attach(figure: Figure, at: int) -> Attachment:
    """Share out the sentence of the figure that is its token `at`."""
    tokens = figure.tokens
    sentence = _Sentence(tokens, at)
    opening = next((start for start, end in sentence.brackets.items() if start <= at <= end), -1)
    skipped = {n for start, end in sentence.brackets.items() if start != opening for n in range(start, end + 1)}
    outside = [n for n in sentence.figures if n not in skipped]
    host = sentence.host(opening) if opening >= 0 else -1
    tail = sentence.tail(at) if opening != at or host >= 0 else []
    phrase = set(map(id, figure.phrase))
    own = {n for n in range(max(0, at - _WINDOW), min(len(tokens), at + _WINDOW)) if id(tokens[n]) in phrase}
    own.update(tail)
    skipped.update(range(at + 1, sentence.pair_end(at) + 1))
    # In "32 days after hip surgery and 12 days after knee surgery", the hip is the first figure's alone.
    last = next((n for n in reversed(outside) if at - 20 < n < at), -1)
    if last >= 0 and last != host and sentence.pair_end(last) != at:
        own.difference_update(sentence.tail(last))
    foreign = set(_foils(sentence, at)) if sentence.figures[:1] == [at] and not figure.relation else set()
    if host >= 0:
        tail = sentence.tail(host)
        if at <= opening + 1 and not figure.quantity.ranged:  # a share restates its count, and an interval does not
            own.update(tail)
            skipped.add(host)
        opening = -1
    elif opening >= 0:
        named = sentence.head(opening)
        foreign.update(_other_hosts(sentence, opening, named))
        if sentence.is_figure(opening - len(named) - 1) and opening - len(named) - 1 not in skipped:
            opening = -1  # they are first of all that figure's words
        else:
            own.update(named)
    group = sentence.group(tail)
    if opener := "with" if tail and sentence.text(tail[0]) == "without" else sentence.text(group[0]) if group else "":
        dimension = _dimension(tokens[at if host < 0 else host])
        for other in outside:
            if other not in (at, host) and _dimension(tokens[other]) == dimension:
                foreign.update(n for n in sentence.group(sentence.tail(other), opener) if n not in tail)
    foreign.update(_other_qualifiers(sentence, tail))
    return Attachment(own - foreign, skipped, foreign, opening)


def _dimension(token: Token) -> str | None:
    return token.quantity.dimension if token.quantity else None


def _other_qualifiers(sentence: _Sentence, tail: list[int]) -> Iterator[int]:
    """In "20 with 5 mg, 13 with 10 mg", the 5 mg stands as near to the 13 as its own dose does."""
    if tail and sentence.is_figure(own := tail[-1] + 1) and sentence.text(tail[-1]) in _GROUP_ENDS:
        dimension = _dimension(sentence.tokens[own])
        for other in sentence.figures if dimension else ():
            is_alike = sentence.text(other - 1) == sentence.text(own - 1)
            if other != own and is_alike and _dimension(sentence.tokens[other]) == dimension:
                yield other


def _other_hosts(sentence: _Sentence, opening: int, named: list[int]) -> Iterator[int]:
    """In "cut nausea (RR 0.6) and vomiting (RR 0.7)", each bracket has the name before it, and not the other."""
    size = sum(bool(sentence.tokens[at].term) for at in named)
    for other in sentence.brackets if size else ():
        if other != opening and sentence.host(other) < 0:
            terms = [at for at in sentence.head(other) if sentence.tokens[at].term]
            yield from terms[: 1 if size > 3 else size] if other < opening else terms


def _foils(sentence: _Sentence, at: int) -> Iterator[int]:
    """The names that the subject of a sentence's first figure is set against: "behind Hall", "unlike Leeds"."""
    for marker in range(max(0, at - 20), at - 1):
        if sentence.text(marker) not in _FOILING:
            continue
        start = marker + 1
        while sentence.text(start) in ("with", "to", "of", "in", "the"):
            start += 1
        end = start
        while end < at and sentence.tokens[end].term and sentence.tokens[end].kind == "word":
            end += 1
        if end < at and sentence.text(end) not in _OWNING and end - start < _LONGEST_NAME:  # but "behind Hall's 21.9"
            yield from range(start, end)
