"""The sources' words, and which of them a handoff's word may stand for."""

from collections import defaultdict

from boundary_gate.engine.arrays import code
from boundary_gate.language.lexicon import load
from boundary_gate.language.parse.tokens import label_terms
from boundary_gate.language.parse.vocabulary import ITEMS, root, stem

# How much of a match a narrower item or a related word is, and a word that is spelt alike.
_RELATED, _SPELT_ALIKE = 0.7, 0.55
_MOST_ALIKE, _REMEMBERED = 6, 20_000
_GROUPS = [
    sorted({root(term) for word in line.split() for term in label_terms(word) or [stem(word)]})
    for line in load("related")["groups"].splitlines()
]


def _abbreviates(short: str, long: str) -> bool:
    """As "ord" does "order", and "cnt" does "count"."""
    if long.startswith(short) or (len(short) > 4 and long[:5] == short[:5]):
        return True
    letters = iter(long)
    return len(short) < 6 and set(short[1:]).isdisjoint("aeiou") and all(letter in letters for letter in short)


def _is_plain(word: str) -> bool:
    return word.isalpha() and len(word) > 2


class Vocabulary:
    def __init__(self, words: frozenset[str], owners: frozenset[str]) -> None:
        self.words, self.owners = words, owners
        """`owners` name the sources' companies. All of a source is about its own, so they say little of any fact."""
        self._by_initial: dict[str, list[str]] = defaultdict(list)
        for word in sorted(filter(_is_plain, words)):
            self._by_initial[word[0]].append(word)
        self._similar: dict[str, list[tuple[int, float]]] = {}

    def similar(self, word: str) -> list[tuple[int, float]]:
        """The codes of the other words that this one may stand for, and how well."""
        if (found := self._similar.get(word)) is None:
            related = [f"@{meant}" for meant in ITEMS[word].means] if word in ITEMS else []
            related += [other for group in _GROUPS if word in group for other in group if other != word]
            others = self._by_initial.get(word[0], ()) if _is_plain(word) else ()
            alike = [other for other in others if other != word and _abbreviates(*sorted((word, other), key=len))]
            found = [(code(other), _RELATED) for other in related if other in self.words]
            found += [(code(other), _SPELT_ALIKE) for other in alike[:_MOST_ALIKE]]
            if len(self._similar) > _REMEMBERED:
                self._similar.clear()
            self._similar[word] = found
        return found
