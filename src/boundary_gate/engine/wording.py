"""The words around a figure, by where they stand. Claims, facts and earlier figures are all worded alike."""

import re
from collections.abc import Iterable, Iterator, Sequence
from enum import IntEnum
from functools import lru_cache
from itertools import chain
from typing import TypeAlias

from boundary_gate.engine.polarity import NEGATED, ORDERING, negated, side_of
from boundary_gate.engine.vocabulary import INITIALS
from boundary_gate.language.claims.figure import Figure
from boundary_gate.language.parse.periods import When
from boundary_gate.language.parse.tokens import CHANGE, CHANGE_VERBS, Token, split_key, tokenize
from boundary_gate.language.parse.vocabulary import SOFT, STATEMENTS, STOP, base, root, stem, words


class Place(IntEnum):
    """Where a word stands."""

    LABEL = 0
    """In a figure's own label, or a cell's row."""
    COLUMN = 1
    NEAR = 2
    """Anywhere, weighted by how near it is."""
    LEFT = 3
    RIGHT = 4
    SENTENCE = 5
    """In the figure's sentence, or in the section rows over a cell."""
    CONTEXT = 6
    """In headings, captions and the sentences before."""
    NAME = 7
    """Capitalised, as a name is."""
    NUMBER = 8
    """Another number of the sentence or row."""
    IMPLIED = 9
    """Unsaid, but part of the definition of what is said."""
    QUALIFIER = 10
    """A number in a cell's labels, such as a dose or an age."""


Wording: TypeAlias = dict[str, list[float]]
"""For each word, its weight in each `Place`."""

_FUNCTION_WORDS = words("function")
_FAINT = frozenset(base(stem(word)) for word in STOP | CHANGE_VERBS) - {base(stem(word)) for word in words("telling")}
_SOFT = frozenset(map(root, SOFT))
_NUMBER = re.compile(r"(?<![\w.])\d[\d,]*(?:\.\d+)?")
PLACES = len(Place)
_LETTERS = re.compile(r"[a-z]{2,}")


@lru_cache(maxsize=1 << 16)
def importance(word: str) -> float:
    """How much a word can say about which figure is meant, whatever the source."""
    if word[0] == "@":
        return 0.5 if word in STATEMENTS else 1.5
    if word[0] == INITIALS:
        return 0.05
    return 0.4 if word[0] == "~" or word in _SOFT else 0.3 if word in _FAINT else 1.0


def number_word(number: float) -> str:
    return f"{abs(number):.10g}"


def period_words(when: When | None) -> Iterator[str]:
    if when and when.year:
        yield str(when.year)
    if when and when.quarter:
        yield f"q{when.quarter}"
    if when and when.month:
        yield f"month{when.month}"
        if when.day:
            yield f"day{when.month}-{when.day}"


@lru_cache(maxsize=1 << 16)
def _words(text: str, term: str) -> tuple[str, ...]:
    """A phrase counts as its term, and as its own words too, which another phrase may share."""
    family = root if term else base  # a stop word has no near synonyms: "posted" is no job
    said = [family(stem(word)) for word in text.split() if word not in _FUNCTION_WORDS]
    said = [] if term and len(said) > 1 and said[0] == "non" else said  # "non-GAAP" does not say "GAAP"
    return tuple(dict.fromkeys([root(term), *said] if term and term not in (CHANGE, "~idle") else said))


def token_words(token: Token) -> tuple[str, ...]:
    if token.quantity:
        return (number_word(token.quantity.size),)
    if token.when is not None:
        return tuple(period_words(token.when))
    return _words(token.text, token.term) if token.kind == "word" else ()


@lru_cache(maxsize=1 << 15)
def label_words(label: str) -> tuple[str, ...]:
    """The words of a header, a row's label or a key."""
    tokens = tokenize(split_key(label), quantities=False)
    said = [word for token in tokens if not token.text.isdecimal() for word in token_words(token)]
    numbers = (number_word(float(number.replace(",", "")[:30])) for number in _NUMBER.findall(label.replace("_", " ")))
    return tuple(dict.fromkeys((*said, *numbers, *_initials(label))))


def polar_words(tokens: Sequence[Token]) -> dict[int, tuple[str, ...]]:
    """By a token's `id`: what it says beside its own words, as "nondebt" in "no debt" and "<6" in "under 6"."""
    found = {
        id(token): tuple(NEGATED + word for word in token_words(token) if word[0].isalpha())
        for token in negated(tokens)
    }
    for at, token in enumerate(tokens):
        if (token.quantity or token.text.isdecimal()) and (side := side_of(tokens, at)):
            found[id(token)] = (side + (number_word(token.quantity.size) if token.quantity else token.text),)
        elif token.text in ORDERING:
            found[id(token)] = (token.text,)
    return found


@lru_cache(maxsize=1 << 15)
def cell_words(label: str) -> tuple[str, ...]:
    """The words of a cell's row or header, with its negations and bounds."""
    tokens = tokenize(split_key(label), quantities=bool(_NUMBER.search(label)))
    return (*label_words(label), *chain.from_iterable(polar_words(tokens).values()))


def _initials(label: str) -> list[str]:
    """What a writer may shorten a label of a few words to, as "OI" for "Operating income"."""
    said = _LETTERS.findall(label.lower().partition("(")[0][:80])
    forms = (said, [word for word in said if word not in _FUNCTION_WORDS])
    return [INITIALS + root(stem("".join(word[0] for word in form))) for form in forms if 2 <= len(form) <= 5]


def add(wording: Wording, said: Iterable[str], place: Place, weight: float = 1.0, near: float = 0.0) -> None:
    """Give words at least this weight in a place, and at least this nearness."""
    for word in said:
        weights = wording.get(word) or wording.setdefault(word, [0.0] * PLACES)
        if weights[place] < weight:
            weights[place] = weight
        if weights[2] < near:
            weights[2] = near


def position(figure: Figure) -> int:
    """The token of its sentence that a figure is, or is inside, as an operand is in its formula; else -1."""
    start = figure.quantity.start
    return next((at for at, token in enumerate(figure.tokens) if token.start <= start < token.end), -1)


def _is_year(word: str) -> bool:
    return len(word) == 4 and word[:2] in ("19", "20")


def cell_wording(row: Iterable[str], column: Iterable[str], section: Iterable[str], title: Iterable[str]) -> Wording:
    """The words of a cell, or of a total over cells."""
    wording: Wording = {}
    add(wording, row, Place.LABEL, near=1.0)
    add(wording, column, Place.COLUMN, near=1.0)
    add(wording, section, Place.SENTENCE, near=0.75)
    add(wording, [word for word in wording if word[0].isdigit() and not _is_year(word)], Place.QUALIFIER)
    add(wording, [word for word in title if word[0] != INITIALS], Place.CONTEXT, near=0.45)
    return wording
