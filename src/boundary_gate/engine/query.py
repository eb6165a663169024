"""The figures of a handoff as arrays, ready to be held against candidates."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple, TypeAlias

import numpy as np

from boundary_gate.engine.agreement import READINGS, Digits, digits_of, notation_of, worths
from boundary_gate.engine.arrays import Array, code
from boundary_gate.engine.candidates.definitions import implied_items
from boundary_gate.engine.profile import Profile, columns, figure_profile
from boundary_gate.engine.table import Table
from boundary_gate.engine.vocabulary import Vocabulary
from boundary_gate.engine.wording import Place, Wording, add, figure_wording, importance, period_words
from boundary_gate.language.claims.expressions import leaves
from boundary_gate.language.claims.figure import NO_TERMS, Figure, Terms
from boundary_gate.language.claims.labels import terms_of
from boundary_gate.language.parse.periods import When
from boundary_gate.language.parse.tokens import label_terms
from boundary_gate.language.parse.vocabulary import ITEMS, RECASTING, root, words
from boundary_gate.model.errors import SettingError

Synonyms: TypeAlias = tuple[tuple[Terms, ...], ...]
"""Groups of names for the same thing."""
_BUYING = frozenset(label_terms(", ".join(sorted(words("buying")))))
_RECASTING = frozenset(map(root, RECASTING))
_MOST_WORDS = 96
_FIGURES_KEPT = 512  # each later handoff of a run words the earlier figures again
_NEAR_ENOUGH = 0.35  # for a word to be matched by others than itself


def read_aliases(aliases: Mapping[str, str | Sequence[str]] | None) -> Synonyms:
    """Each key and its values are names for one thing, whichever of them the source uses."""
    groups = []
    for key, values in (aliases or {}).items():
        names = [key, *([values] if isinstance(values, str) else values)]
        group = tuple(frozenset(term for term in label_terms(name) if term[0] != "~") for name in names)
        if not all(group):
            raise SettingError(f"alias {names[group.index(NO_TERMS)]!r} has no word that could name a figure")
        groups.append(group)
    return tuple(groups)


@lru_cache(maxsize=8)
def _by_first_word(synonyms: Synonyms) -> dict[str, list[int]]:
    """The groups that a word may bring in. A filing abbreviates hundreds of names, and a figure uses few."""
    found = defaultdict(list)
    for number, group in enumerate(synonyms):
        for name in group:
            found[root(min(name))].append(number)
    return dict(found)


@lru_cache(maxsize=_FIGURES_KEPT)
def worded(figure: Figure, synonyms: Synonyms, vocabulary: Vocabulary) -> tuple[Profile, Wording]:
    """A figure's profile and words, in the sources' names for things."""
    wording, label = figure_wording(figure), figure.label
    if figure.operand_of and not label:
        label = _name_in_template(figure)
        add(wording, sorted(map(root, label)), Place.LABEL, near=1.0)
        add(wording, sorted(map(root, figure.operand_of.about.label)), Place.SENTENCE, near=0.7)
    groups = _by_first_word(synonyms)
    synonyms = tuple(synonyms[at] for at in sorted({at for word in wording for at in groups.get(word, ())}))
    if label & _BUYING:
        bought = [(term, ITEMS[term].when_bought) for term in sorted(label) if term in ITEMS]
        synonyms += tuple((frozenset([term]), frozenset([f"@{item}"])) for term, item in bought if item)
    for group in synonyms:
        said = next((name for name in group if all(root(term) in wording for term in name)), None)
        others = [name for name in group if said and name != said and vocabulary.words.issuperset(map(root, name))]
        if said and others:
            weights = [max(each) for each in zip(*(wording[root(term)] for term in said), strict=True)]
            for unknown in {root(term) for term in said} - vocabulary.words:
                del wording[unknown]
            wording.update({root(term): weights.copy() for name in others for term in sorted(name)})
            label = (label - said) | others[0] if said <= label else label
    about = figure.operand_of.about if figure.operand_of else figure
    add(wording, implied_items(about.label | about.subject | label), Place.IMPLIED)
    return figure_profile(figure)._replace(**_relabelled(figure, label)), wording


def _relabelled(figure: Figure, label: Terms) -> dict[str, object]:
    if label == figure.label:
        return {}
    profile = figure_profile(replace(figure, label=label))
    return {"item": profile.item, "name": profile.name}


def _name_in_template(figure: Figure) -> Terms:
    """The words that stand in an operand's place in the same formula, given in words."""
    working = figure.operand_of
    if not (working and working.template):
        return NO_TERMS
    named = [leaf for leaf in leaves(working.template) if not leaf.constant]
    for step in working.steps:
        operands = [working.operands.get(id(leaf.token)) for leaf in leaves(step) if not leaf.constant]
        if len(operands) == len(named) and figure in operands:
            return terms_of(named[operands.index(figure)].words)
    return NO_TERMS


class WordLookup(NamedTuple):
    """The words of the sources that bear on the figures' own."""

    keys: Array
    """A figure's row and a word's code, in one number."""
    columns: Array
    strengths: Array

    @classmethod
    def of(cls, listed: Mapping[int, tuple[int, float]]) -> "WordLookup":
        keys = sorted(listed)
        found = np.array([listed[key] for key in keys])
        return cls(np.array(keys, np.int64), found[:, 0].astype(np.int64), found[:, 1].astype(np.float32))

    def find(self, rows: Array, codes: Array) -> tuple[Array, Array]:
        """For words of candidates: the column of the figure's word that each bears on, and how strongly (or 0)."""
        keys = rows << 32 | codes.astype(np.int64)
        at = np.searchsorted(self.keys, keys)
        hit = self.keys[at] == keys
        return np.where(hit, self.columns[at], -1), self.strengths[at] * hit


class Query:
    """Some figures. Each array has a row for each of them."""

    def __init__(
        self, figures: Sequence[Figure], synonyms: Synonyms, vocabulary: Vocabulary, tolerance: float | None
    ) -> None:
        self.figures, self.size = figures, len(figures)
        described = [worded(figure, synonyms, vocabulary) for figure in figures]
        self.profiles, self.wordings = [profile for profile, _ in described], [wording for _, wording in described]
        self.profile = Profile(*columns(self.profiles)[..., None])
        self.each_digits = [digits_of(figure, tolerance) for figure in figures]
        self.digits = Digits(*np.array(self.each_digits, np.float64).T[..., None])
        self.notations = [notation_of(figure) for figure in figures]
        self.rows = np.arange(self.size)[:, None]
        self.said = [sorted(wording, key=lambda word: -wording[word][2])[:_MOST_WORDS] for wording in self.wordings]
        width = max(map(len, self.said)) + 1  # the last column stays empty, for words that a figure lacks
        self.weights = np.zeros((self.size, width, len(Place)), np.float32)
        self.importance = np.zeros((self.size, width), np.float32)
        keys: dict[int, tuple[int, float]] = {1 << 62: (-1, 0.0)}
        opposed = dict(keys)
        self.known = np.zeros((self.size, width), bool)
        """Whether the sources have each word, or one that it may stand for."""
        for row, (said, wording) in enumerate(zip(self.said, self.wordings, strict=True)):
            if said:
                self.weights[row, : len(said)] = [wording[word] for word in said]
                self.importance[row, : len(said)] = [
                    importance(word) * (0.1 if word in vocabulary.owners else 1) for word in said
                ]
            for at, word in enumerate(said):
                keys[row << 32 | code(word)] = (at, 1.0)
                near = wording[word][Place.NEAR]
                similar = vocabulary.similar(word) if near > _NEAR_ENOUGH else ()
                self.known[row, at] = bool(similar) or word in vocabulary.words
                for other, strength in similar:
                    keys.setdefault(row << 32 | other, (at, strength))
                for contrary in vocabulary.opposed(word) if near > _NEAR_ENOUGH else ():
                    lead = near - (wording[contrary][Place.NEAR] if contrary in wording else 0)
                    opposed.setdefault(row << 32 | code(contrary), (at, max(lead, 0)))
        self.matching, self.opposed = WordLookup.of(keys), WordLookup.of(opposed)
        padded = [[*said, *[""] * (width - len(said))] for said in self.said]
        self.is_item = np.array([[word[:1] == "@" for word in said] for said in padded])
        self.is_basis = np.array([[word in _RECASTING for word in said] for said in padded])

    def weight_of(self, codes: Array, place: Place) -> Array:
        """The weight that each figure gives the words in its row."""
        at, strengths = self.matching.find(self.rows, codes)
        weights: Array = self.weights[self.rows, at, place] * strengths
        return weights

    def worths(self, table: Table) -> Array:
        """For each figure and each kind of value in a table: what a 1 in the figure may be worth."""
        found = [[worths(notation, kind) for kind in table.kinds] for notation in self.notations]
        return np.array(found, np.float64).reshape(self.size, -1, READINGS)

    def timings(self, table: Table) -> Array:
        """How well each period of a table answers each figure's own, any that it names, and the one before its own."""
        found = np.empty((3, self.size, len(table.periods)), np.int8)
        for row, figure in enumerate(self.figures):
            when = figure.when or When()
            earlier = [each for each in figure.periods if each != when and not each.years]
            earlier = earlier or [when.previous() if "~sequential" in figure.cues else when.earlier()]
            named = dict.fromkeys(
                (*figure.periods, *(t.when for t in figure.tokens[:120] if t.when and any(period_words(t.when))))
            )
            found[0, row] = table.timing(figure.when)
            found[1, row] = np.max([found[0, row] * 0, *map(table.timing, named)], axis=0)
            found[2, row] = np.max([table.timing(each) for each in earlier], axis=0)
        return found
