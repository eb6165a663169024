"""The words around a figure, by where they stand. Claims, facts and earlier figures are all worded alike."""

import re
from collections.abc import Iterable, Iterator, Sequence
from enum import IntEnum
from functools import lru_cache
from itertools import chain
from typing import TypeAlias

from boundary_gate.engine.polarity import NEGATED, ORDERING, negated, side_of
from boundary_gate.engine.vocabulary import INITIALS
from boundary_gate.language.claims.attachment import BREAKS, attach
from boundary_gate.language.claims.figure import Figure, Terms
from boundary_gate.language.parse.periods import When
from boundary_gate.language.parse.quantities import Quantity
from boundary_gate.language.parse.tokens import CHANGE, CHANGE_VERBS, Token, split_key, tokenize
from boundary_gate.language.parse.units import MONEY, PERCENT, POINTS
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
_LETTERS = re.compile(r"[a-z]{2,}")
_REACH = 48  # tokens on each side
_FADE = 0.15  # for each word that stands between
_FOREIGN = 0.6  # for a word that is another figure's
_MOST_FOR_FOREIGN = [{Place.LABEL: 0.0, Place.SENTENCE: 1.0}.get(place, 0.3) for place in Place]
_PLACES, _SENTENCE = len(Place), int(Place.SENTENCE)
_LARGEST_QUALIFIER = 1000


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


def _polar_words(tokens: Sequence[Token]) -> dict[int, tuple[str, ...]]:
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
    return (*label_words(label), *chain.from_iterable(_polar_words(tokens).values()))


def _initials(label: str) -> list[str]:
    """What a writer may shorten a label of a few words to, as "OI" for "Operating income"."""
    said = _LETTERS.findall(label.lower().partition("(")[0][:80])
    forms = (said, [word for word in said if word not in _FUNCTION_WORDS])
    return [INITIALS + root(stem("".join(word[0] for word in form))) for form in forms if 2 <= len(form) <= 5]


def add(wording: Wording, said: Iterable[str], place: Place, weight: float = 1.0, near: float = 0.0) -> None:
    """Give words at least this weight in a place, and at least this nearness."""
    for word in said:
        weights = wording.get(word) or wording.setdefault(word, [0.0] * _PLACES)
        if weights[place] < weight:
            weights[place] = weight
        if weights[2] < near:
            weights[2] = near


def position(figure: Figure) -> int:
    """The token of its sentence that a figure is, or is inside, as an operand is in its formula; else -1."""
    start = figure.quantity.start
    return next((at for at, token in enumerate(figure.tokens) if token.start <= start < token.end), -1)


def _may_qualify(other: Quantity, figure: Figure) -> bool:
    """Whether another number may say whom or what the figure is of, as an age, a dose or a term does."""
    is_plain = other.step == 1 and other.size < _LARGEST_QUALIFIER and not other.scale
    is_alike = other.dimension == figure.dimension and (other.unit or figure.quantity.step == 1)
    return is_plain and not is_alike and other.dimension not in (MONEY, PERCENT, POINTS)


def _add_sentence(wording: Wording, figure: Figure, at: int) -> set[str]:
    """Returns the words that the sentence has only for other figures."""
    tokens = figure.tokens
    own, skipped, foreign, opening = attach(figure, at)
    start, end = max(0, at - _REACH), min(len(tokens), at + _REACH)
    polar = _polar_words(tokens[start:end])
    for place, side in ((Place.LEFT, range(at - 1, start - 1, -1)), (Place.RIGHT, range(at + 1, end))):
        between, reach = 0, 1.0
        for n in side:
            token = tokens[n]
            weight, more = reach / (1 + 3 * _FADE * between), polar.get(id(token), ())
            if token.quantity:
                qualifies, fade = _may_qualify(token.quantity, figure), 1 / (1 + _FADE * between)
                fade *= _FOREIGN if n in foreign else 1.0
                nearness = (0.4 + 0.45 * reach * qualifies) * fade
                add(wording, token_words(token), Place.NUMBER, fade, nearness)
                add(wording, more, place, weight, nearness)
                reach *= 1.0 if n in skipped else 0.9 if qualifies else 0.5
            elif said := token_words(token) + more:
                nearness = (1.0 if n in own else 0.3 + 0.3 * reach) / (1 + _FADE * between)
                if n in foreign or (n in skipped and n not in own):
                    weight, nearness = weight * _FOREIGN, nearness * _FOREIGN
                for word in said:  # `add`, written out: this is the hottest loop in reading a filing
                    weights = wording.get(word) or wording.setdefault(word, [0.0] * _PLACES)
                    weights[_SENTENCE] = 1.0
                    if weights[place] < weight:
                        weights[place] = weight
                    if weights[2] < nearness:
                        weights[2] = nearness
                if token.capital and token.term and n:
                    add(wording, said, Place.NAME, nearness)
                between += n not in skipped
            elif n == opening:  # all of a bracket is about what stands before it
                between, reach = min(between, 1), max(reach, 0.75)
            elif (token.text in (",", ";") or token.text in BREAKS) and n not in skipped:
                reach *= 0.75
    if foreign and (lacking := next((n for n in own if n > at and tokens[n].text == "without"), 0)):
        is_elliptical = lacking + 1 not in own  # "26 with exercise, 48 without"
        unsaid = (word for n in sorted(foreign) if is_elliptical for word in token_words(tokens[n]))
        add(wording, [NEGATED + word for word in unsaid if word[0].isalpha()], Place.RIGHT, near=1.0)
    if not foreign:
        return set()
    kept = (word for n in range(start, end) if n not in foreign and n not in skipped for word in token_words(tokens[n]))
    return {word for n in foreign for word in token_words(tokens[n])}.difference(kept)


def _written(terms: Terms, figure: Figure) -> set[str]:
    """The words of some terms, and those that the figure's sentence writes them with."""
    said = (word for token in figure.tokens[: 4 * _REACH] if token.term in terms for word in token_words(token))
    return {*map(root, terms), *said} if terms else set()


def sides_of(figure: Figure) -> tuple[set[str], set[str]]:
    """The words of its own side of a pair such as "drug vs placebo", and those that only the other sides have."""
    own = _written(figure.side, figure)
    return own, _written(figure.other_sides, figure) - own


def figure_wording(figure: Figure) -> Wording:
    """The words of a figure in running text, or in a handoff's table."""
    wording: Wording = {}
    foreign = _add_sentence(wording, figure, at) if (at := position(figure)) >= 0 else set()
    label = sorted(map(root, figure.label))
    add(wording, [word for word in label if word not in wording], Place.SENTENCE, near=0.9)
    add(wording, label, Place.LABEL, near=0.45)
    add(wording, [word for word in label_words(figure.name) if word not in wording], Place.SENTENCE, near=0.7)
    scope = sorted(map(root, figure.scope | figure.heading | ({figure.owner} if figure.owner else set())))
    add(wording, scope, Place.NAME, 0.7, near=0.6)
    add(wording, sorted(map(root, figure.subject)), Place.CONTEXT, near=0.5)
    for terms, weight in ((figure.context, 0.8), (figure.earlier_words, 0.5)):
        unsaid = [word for word in sorted(map(root, terms)) if word not in wording]
        add(wording, unsaid, Place.CONTEXT, weight, near=0.4 * weight)
    side, others = sides_of(figure)
    for word in sorted(side):
        add(wording, [word], Place.NUMBER if word[0].isdigit() else Place.SENTENCE, near=1.0)
    foreign = {word for word in foreign if word[0].isalpha()} | others
    for word in foreign.intersection(wording).difference(side):
        wording[word] = [min(weight, most) for weight, most in zip(wording[word], _MOST_FOR_FOREIGN, strict=True)]
    for short, long in figure.long_forms:
        if weights := wording.get(root(short)):
            for word in sorted(map(root, long)):
                wording[word] = list(map(max, wording.get(word, weights), weights))
    return wording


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
