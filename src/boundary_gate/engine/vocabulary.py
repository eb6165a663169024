"""The sources' words, which of them a handoff's word may stand for, and which it rules out."""

from collections import defaultdict
from functools import cache

from boundary_gate.engine.arrays import code
from boundary_gate.language.lexicon import load
from boundary_gate.language.parse.tokens import label_terms
from boundary_gate.language.parse.vocabulary import ITEMS, root, stem

# How much of a match a narrower item or a related word is, and a word that is spelt alike.
RELATED, _SPELT_ALIKE = 0.7, 0.55
_MOST_ALIKE, _REMEMBERED = 6, 20_000
INITIALS = "^"
"""Marks a word that is made of a label's first letters."""


@cache
def _listed() -> tuple[dict[str, list[str]], dict[str, list[str]]]:
    """For each word of related.toml: those that it may stand for, and those that it rules out."""
    related, opposed = defaultdict[str, set[str]](set), defaultdict[str, set[str]](set)
    for line in load("related")["groups"].splitlines():
        group = {root(term) for word in line.split() for term in (*label_terms(word), stem(word))}
        for word in group:
            related[word] |= group
    for line in load("related")["contrasts"].splitlines():
        sides = [{root(stem(word)) for word in side.split()} for side in line.split("|")]
        for side in sides:
            for word in side:
                related[word] |= side
                opposed[word] |= set().union(*sides) - side
    return (
        {word: sorted(others - {word} - opposed[word]) for word, others in related.items()},
        {word: sorted(others) for word, others in opposed.items()},
    )


def _abbreviates(short: str, long: str) -> bool:
    """As "ord" does "order", and "cnt" does "count"."""
    if long.startswith(short) or (len(short) > 4 and long[:5] == short[:5]):
        return True
    letters = iter(long)
    return _is_clipped(short) and all(letter in letters for letter in short)


def _is_plain(word: str) -> bool:
    return word.isalpha() and len(word) > 2


def _is_clipped(word: str) -> bool:
    return len(word) < 6 and set(word[1:]).isdisjoint("aeiou")


class Vocabulary:
    def __init__(self, words: frozenset[str], owners: frozenset[str]) -> None:
        self.words, self.owners = words, owners
        """`owners` name the sources' companies. All of a source is about its own, so they say little of any fact."""
        self._by_start: dict[str, list[str]] = defaultdict(list)
        """The words by their first letter, by their first three, and the clipped ones by their first and a dot."""
        for word in sorted(filter(_is_plain, words)):
            for start in (word[0], word[:3], *[f"{word[0]}."] * _is_clipped(word)):
                self._by_start[start].append(word)
        self._related, self._opposed = _listed()
        self._similar: dict[str, list[tuple[int, float]]] = {}

    def similar(self, word: str) -> list[tuple[int, float]]:
        """The codes of the other words that this one may stand for, and how well."""
        if (found := self._similar.get(word)) is None:
            related = [f"@{meant}" for meant in ITEMS[word].means] if word in ITEMS else []
            related += [*self._related.get(word, ()), INITIALS + word]
            found = [(code(other), RELATED) for other in related if other in self.words]
            found += [(code(other), _SPELT_ALIKE) for other in self._spelt_alike(word)[:_MOST_ALIKE]]
            if len(self._similar) > _REMEMBERED:
                self._similar.clear()
            self._similar[word] = found
        return found

    def _spelt_alike(self, word: str) -> list[str]:
        starts = () if not _is_plain(word) else (word[0],) if _is_clipped(word) else (word[:3], f"{word[0]}.")
        others = {other for start in starts for other in self._by_start.get(start, ())}
        others -= {word, *self._opposed.get(word, ())}
        return sorted(other for other in others if _abbreviates(*sorted((word, other), key=len)))

    def opposed(self, word: str) -> list[str]:
        """The sources' words that this one rules out."""
        others = (
            *self._opposed.get(word, ()),
            f"non{word}",
            f"un{word}",
            word.removeprefix("non"),
            word.removeprefix("un"),
        )
        return [other for other in others if other != word and other in self.words]
