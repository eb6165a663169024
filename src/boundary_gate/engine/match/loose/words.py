"""Clues from the words that a figure shares with a fact, the rare and the near counting most."""

from collections.abc import Iterator, Mapping, Sequence, Set
from functools import cached_property

from boundary_gate.engine.match.lookup import Lookup
from boundary_gate.engine.match.wording import Query
from boundary_gate.language.claims.figure import Figure
from boundary_gate.language.claims.window import NEAR, Window, adjacent_words, raise_to, window_of, words_back
from boundary_gate.sources.facts import FactIndex
from boundary_gate.sources.facts.entries import Series
from boundary_gate.sources.facts.windows import Surroundings

Clues = dict[str, float]
"""How far each named clue holds, mostly from 0 to 1."""

_ALIAS = 0.7


def _kind(word: str, mine: float, theirs: float) -> str:
    """What sort of clue a shared word is, by how near it stands to the figure and to the fact."""
    if word[0].isdigit():
        return "same-number"
    return "outer-word" if mine <= NEAR else "own-word-near-fact" if theirs > NEAR else "own-word-around-fact"


class SharedWords:
    """One figure's words, held against the facts of one short source."""

    def __init__(self, figure: Figure, index: FactIndex, lookup: Lookup, others: Sequence[Figure] = ()) -> None:
        self.others = others
        self.figure, self.index, self.rarity = figure, index, index.wording.rarity
        self.window: Window = window_of(figure)
        for variant in lookup.variants(Query.of(figure), index)[1:]:
            raise_to(self.window, variant.label - figure.label, _ALIAS)
        self.known = {word: weight for word, weight in sorted(self.window.items()) if word in self.rarity}
        own = [word for word, weight in self.window.items() if weight > NEAR and not word[0].isdigit()]
        self.own = {word: self.window[word] * self.rarity[word] for word in sorted(own) if word in self.rarity}
        self.strange = sum(word not in self.rarity for word in own)
        """How many of its own words the source never uses."""
        self.adjacent = adjacent_words(figure)

    def overlap(self, fact: Surroundings) -> float:
        """One number for how much the two have in common."""
        return sum(weight * self.rarity[word] * fact.window.get(word, 0) for word, weight in self.known.items())

    def clues(self, series: Series) -> Clues:
        fact = self.index.wording.facts[series]
        clues: Clues = {}
        for word, weight in self.known.items():
            if theirs := fact.window.get(word):
                name = _kind(word, weight, theirs)
                clues[name] = clues.get(name, 0) + weight * theirs * self.rarity[word]
        clues = {name: total**0.5 for name, total in clues.items()}  # each further word says less
        asked = sum(self.own.values())
        absent = [worth for word, worth in self.own.items() if word not in fact.window]
        clues["figure-covered"] = asked and _covered(self.own, fact.window) / asked
        clues["own-word-absent"] = max(absent, default=0)
        clues["same-word-beside"] = sum(bool(a) and a == b for a, b in zip(fact.adjacent, self.adjacent, strict=True))
        # Where a sentence holds several figures, what tells them apart counts for more than what they share.
        clues["tells-from-sibling"] = max((self.known.get(w, 0) * self.rarity[w] for w in fact.telling), default=0)
        clues["nearest-word-shared"] = max((fact.window.get(word, 0) for word in self.adjacent), default=0)
        if not series.prose:
            clues |= dict(self._place(series, fact))
        return clues

    def _place(self, series: Series, fact: Surroundings) -> Iterator[tuple[str, float]]:
        """Whether the words name the cell's row and column, or others of its table."""
        yield "cell", 1
        for side, words in (("row", fact.row), ("column", fact.column)):
            named, best = self._naming(words), self._best_named[series.group, side]
            yield f"{side}-best-named", bool(words) and named >= best > 0
            yield f"other-{side}-named", best - named if words or "total" in series.name else 0
            last = self._named_last[series.group, side]
            yield f"other-{side}-named-last", bool(last) and last not in words and "total" not in series.name
            yield f"{side}-unnamed", bool(words) and not named and "total" not in series.name

    def _naming(self, words: Set[str]) -> float:
        """How plainly some telling words are used: half for the nearest of them, and half for them all."""
        weights = [self.window.get(word, 0) for word in sorted(words)]
        return (max(weights) + sum(weights) / len(weights)) / 2 if weights else 0

    @cached_property
    def _named_last(self) -> dict[tuple[int, str], str]:
        """For each table: the last word, up to this figure, that names a row; and likewise a column."""
        said = list(words_back(self.figure, self.others))
        named = {place: frozenset().union(*names) for place, names in self.index.wording.names.items()}
        return {place: next((word for word in said if word in words), "") for place, words in named.items()}

    @cached_property
    def _best_named(self) -> dict[tuple[int, str], float]:
        return {place: max(map(self._naming, names)) for place, names in self.index.wording.names.items()}


def _covered(worths: Mapping[str, float], window: Window) -> float:
    return sum(worth * min(1, window.get(word, 0) / NEAR) for word, worth in worths.items())
