"""The sources' words, which of them a handoff's word may stand for, and which it rules out."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from boundary_gate.engine.arrays import code
from boundary_gate.engine.polarity import NEGATED, OTHER_SIDE
from boundary_gate.language.lexicon import load
from boundary_gate.language.parse.tokens import CHANGE_VERBS, rough_terms
from boundary_gate.language.parse.vocabulary import ITEMS, STOP, Trie, base, item_names, root, set_phrases, stem

# How much of a match a narrower item or a related word is, and a word that is spelt alike.
RELATED, _SPELT_ALIKE = 0.7, 0.55
_MOST_ALIKE, _REMEMBERED = 6, 20_000
INITIALS = "^"
"""Marks a word that is made of a label's first letters."""


@cache
def _listed() -> tuple[dict[str, list[str]], dict[str, list[str]]]:
    """For each word of related.toml and contrasts.toml: those that it may stand for, and those that it rules out."""
    related, opposed = defaultdict[str, set[str]](set), defaultdict[str, set[str]](set)
    for line in "".join(load("related").values()).splitlines():
        group = {root(term) for word in line.split() for term in (*rough_terms(word), stem(word))}
        for word in group:
            related[word] |= group
    for word in map(stem, STOP | CHANGE_VERBS):  # "generated" says little, and may still stand for "output"
        related[base(word)].add(root(word))
        related[root(word)].add(base(word))
    for line in "".join(load("contrasts").values()).splitlines():
        sides = [{root(stem(word)) for word in side.split()} for side in line.split("|")]
        for side in sides:
            for word in side:
                related[word] |= side
                opposed[word] |= set().union(*sides) - side
    return (
        {word: sorted(others - {word} - opposed[word]) for word, others in related.items()},
        {word: sorted(others) for word, others in opposed.items()},
    )


def _phrases(trie: Trie, path: tuple[str, ...] = ()) -> Iterator[tuple[str, tuple[str, ...]]]:
    for word, rest in trie.items():
        yield from _phrases(rest, (*path, word)) if word else [(rest, path)]


@cache
def phrase_words() -> dict[str, frozenset[str]]:
    """For each term of the lexicon: the words of all its names, as "capital" and "purchases" are for "@capex"."""
    found = defaultdict[str, set[str]](set)
    for term, path in (*_phrases(item_names()), *_phrases(set_phrases())):
        found[root(term)].update(root(stem(word)) for word in path)
    return {term: frozenset(said - {term}) for term, said in found.items()}


def _abbreviates(short: str, long: str) -> bool:
    """As "ord" does "order", and "cnt" does "count"."""
    if long.startswith(short) or (len(short) > 4 and long.startswith(short[: max(5, min(len(short) - 1, 7))])):
        return True
    letters = iter(long)
    return _is_clipped(short) and all(letter in letters for letter in short)


def _is_plain(word: str) -> bool:
    return word.isalpha() and len(word) > 2


def _is_clipped(word: str) -> bool:
    return len(word) < 6 and set(word[1:]).isdisjoint("aeiou")


class Kin(NamedTuple):
    """The sources' words that bear on one word."""

    similar: list[tuple[int, float]]
    """The codes of the others that it may stand for, and how well."""
    contrary: list[str]
    """Those that it rules out."""
    parts: list[int]
    """For a term of the lexicon, the codes of the words of its names."""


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
        self._kin: dict[str, Kin] = {}

    def kin(self, word: str) -> Kin:
        if (found := self._kin.get(word)) is None:
            related = [f"@{meant}" for meant in ITEMS[word].means] if word in ITEMS else []
            related += [*self._related.get(word, ()), INITIALS + word]
            similar = [(code(other), RELATED) for other in related if other in self.words]
            similar += [(code(other), _SPELT_ALIKE) for other in self._spelt_alike(word)[:_MOST_ALIKE]]
            parts = sorted(phrase_words().get(word, frozenset()) & self.words)
            if len(self._kin) > _REMEMBERED:
                self._kin.clear()
            found = self._kin[word] = Kin(similar, self._contrary(word), [code(part) for part in parts])
        return found

    def _spelt_alike(self, word: str) -> list[str]:
        starts = () if not _is_plain(word) else (word[0],) if _is_clipped(word) else (word[:3], f"{word[0]}.")
        others = {other for start in starts for other in self._by_start.get(start, ())}
        others -= {word, *self._opposed.get(word, ())}
        return sorted(other for other in others if _abbreviates(*sorted((word, other), key=len)))

    def _contrary(self, word: str) -> list[str]:
        others = (
            *self._opposed.get(word, ()),
            word.translate(OTHER_SIDE),
            NEGATED + word,
            f"un{word}",
            word.removeprefix(NEGATED),
            word.removeprefix("un"),
        )
        return [other for other in others if other != word and other in self.words]
