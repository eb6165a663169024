"""What a figure's wording asks of any table: its words, its cues, and the numbers and dates around it."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from boundary_gate.engine.arrays import code
from boundary_gate.engine.candidates.rows.lexicon import CUES, MARKS
from boundary_gate.engine.query import Synonyms, worded
from boundary_gate.engine.vocabulary import Vocabulary
from boundary_gate.engine.wording import Place, position
from boundary_gate.language.claims.figure import Figure
from boundary_gate.language.parse.periods import When
from boundary_gate.language.parse.tokens import Token

_REACH = 40  # tokens on each side
_CUES_OF = {word: [name for name, listed in CUES.items() if word in listed] for it in CUES.values() for word in it}


class Near(NamedTuple):
    """A token, and how near the figure it stands, from 0 to 1."""

    token: Token
    nearness: float


@dataclass
class Asking:
    figure: Figure
    near: dict[int, float]
    """By each word's code. It has the sources' words that the figure's own may stand for, too."""
    tokens: list[Near]
    """In order: its sentence, or its row's and column's labels, after any sentence that it carries on from."""
    cues: dict[str, float]

    def nearness(self, words: Iterable[str]) -> float:
        return max((self.near.get(code(word), 0.0) for word in words), default=0.0)

    def period(self, at: int) -> When | None:
        when = self.tokens[at].token.when if 0 <= at < len(self.tokens) else None
        return when if when and when.public() else None

    def text(self, at: int) -> str:
        return self.tokens[at].token.text if 0 <= at < len(self.tokens) else ""


def askings(figures: Sequence[Figure], synonyms: Synonyms, vocabulary: Vocabulary) -> Iterator[Asking]:
    before: Sequence[Token] = ()
    carried: dict[int, float] = {}
    near: dict[int, float] = {}
    for at, figure in enumerate(figures):
        if at and (last := figures[at - 1]).tokens is not figure.tokens:
            before = last.tokens if last.block == figure.block and last.start < figure.start else ()
            carried = near if before else {}
        tokens = _tokens(figure)
        goes_on = bool(before and tokens and tokens[0].token.text in MARKS["continuing"])
        if goes_on:
            tokens[:0] = [Near(token, 0.45) for token in before[:_REACH]]
        near = _near(figure, synonyms, vocabulary)
        for word, weight in carried.items():
            if (faded := weight * (0.7 if goes_on else 0.35)) > max(0.1, near.get(word, 0.0)):
                near[word] = faded
        yield Asking(figure, near, tokens, _cues(figure, tokens, near))


def _near(figure: Figure, synonyms: Synonyms, vocabulary: Vocabulary) -> dict[int, float]:
    near: dict[int, float] = {}
    for word, weights in worded(figure, synonyms, vocabulary)[1].items():
        weight = max(weights[Place.NEAR], 0.7 * weights[Place.LABEL])
        for key, strength in ((code(word), 1.0), *vocabulary.kin(word).similar):
            near[key] = max(near.get(key, 0.0), weight * strength**0.5)
    return near


def _tokens(figure: Figure) -> list[Near]:
    at, tokens = position(figure), figure.tokens
    if figure.tabular or at < 0:
        return [Near(token, 0.9) for token in figure.phrase[:_REACH] if token.quantity is not figure.quantity]
    own = set(map(id, figure.phrase))
    sides = []
    for side in (tokens[max(0, at - _REACH) : at][::-1], tokens[at + 1 : at + _REACH]):
        found, reach = [], 1.0
        for between, token in enumerate(side):
            found.append(Near(token, reach * (1.0 if id(token) in own else 0.75) / (1 + 0.06 * between)))
            reach *= 0.75 if token.quantity else 0.85 if token.text in (",", ";") else 1.0
        sides.append(found)
    before = sides[0][::-1]
    for place, (token, nearness) in enumerate(before):  # in "28 in May to 57", May is the first figure's
        if token.when and place > 1 and before[place - 2].token.quantity and before[place - 1].token.kind == "word":
            before[place] = Near(token, 0.65 * nearness)
    return [*before, Near(tokens[at], 0.0), *sides[1]]


def _cues(figure: Figure, tokens: Sequence[Near], near: dict[int, float]) -> dict[str, float]:
    cues = dict.fromkeys(CUES, 0.0)
    for token, nearness in tokens:
        for word in token.text.split():
            is_superlative = word.endswith("est") and len(word) > 6 and not token.capital
            for name in _CUES_OF.get(word) or (("maximum", "minimum") if is_superlative else ()):
                cues[name] = max(cues[name], nearness)
    cues["mean"] = max(cues["mean"], near.get(code("~average"), 0.0), 0.9 * (figure.relation == "average"))
    cues["total"] = max(cues["total"], near.get(code("total"), 0.0), 0.9 * (figure.relation == "sum"))
    at = position(figure)
    ends_range = any(token.quantity and token.quantity.ranged for token in figure.tokens[max(0, at - 2) : max(0, at)])
    if figure.quantity.ranged or ends_range or figure.quantity.other_end is not None:
        name = "minimum" if figure.quantity.ranged else "maximum"
        cues[name] = max(cues[name], 0.8)
    return cues
