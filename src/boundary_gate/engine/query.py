"""The figures of a handoff as arrays, ready to be held against candidates."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import cached_property, lru_cache, partial, reduce
from typing import NamedTuple, TypeAlias

import numpy as np

from boundary_gate.engine.agreement import READINGS, Digits, digits_of, notation_of, worths
from boundary_gate.engine.arrays import Array, code
from boundary_gate.engine.candidates.definitions import implied_items
from boundary_gate.engine.nearness import figure_wording, sides_of
from boundary_gate.engine.profile import Profile, columns, figure_profile, of_label
from boundary_gate.engine.table import Table
from boundary_gate.engine.vocabulary import Kin, Vocabulary, phrase_words
from boundary_gate.engine.wording import Place, Wording, add, importance, period_words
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
_NO_KIN = Kin([], [], [])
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
    named, unowned = of_label(label), of_label(frozenset(term for term in label if root(term) not in vocabulary.owners))
    return figure_profile(figure)._replace(
        item=named["item"], name=named["name"], narrowed=unowned["narrowed"]
    ), wording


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


class Links(NamedTuple):
    """One way in which words of the sources bear on the figures' own, for each key of a `Query`."""

    columns: Array
    """The column of the figure's word; the last, which is empty, if there is none."""
    strengths: Array

    @classmethod
    def of(cls, listed: Mapping[int, tuple[int, float]], keys: Array) -> "Links":
        columns, strengths = np.full(len(keys), -1), np.zeros(len(keys), np.float32)
        if listed:
            at = np.searchsorted(keys, np.fromiter(listed, np.int64, len(listed)))
            columns[at], strengths[at] = zip(*listed.values(), strict=True)
        return cls(columns, strengths)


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
        padded = [[*said, *[""] * (width - len(said))] for said in self.said]
        self.codes = np.array([[code(word) for word in said] for said in padded])
        self.is_item = np.array([[word[:1] == "@" for word in said] for said in padded])
        self.is_basis = np.array([[word in _RECASTING for word in said] for said in padded])
        dates = [set(period_words(figure.when)) for figure in figures]
        self.is_date = np.array([[word in own for word in said] for said, own in zip(padded, dates, strict=True)])
        """Whether each word gives the figure's own period."""
        self.weights = np.zeros((self.size, width, len(Place)), np.float32)
        self.importance = np.zeros((self.size, width), np.float32)
        for row, (said, wording) in enumerate(zip(self.said, self.wordings, strict=True)):
            if said:
                self.weights[row, : len(said)] = [wording[word] for word in said]
                self.importance[row, : len(said)] = [
                    importance(word) * (0.1 if word in vocabulary.owners else 1) for word in said
                ]
        self.known = self.is_date.copy()
        """Whether the sources have each word, or one that it may stand for."""
        self.whole = np.tile(np.arange(width), (self.size, 1))
        """The column of the term that each word helps to name, or its own."""
        self._link(vocabulary)
        self._timings: dict[Table, Array] = {}
        self._worths: dict[Table, Array] = {}

    def _link(self, vocabulary: Vocabulary) -> None:
        matching, opposed, parts = (dict[int, tuple[int, float]]() for _ in range(3))
        for row, (said, wording) in enumerate(zip(self.said, self.wordings, strict=True)):
            high, (side, others) = row << 32, sides_of(self.figures[row])
            own_side = next((at for at, word in enumerate(said) if word in side), -1)
            opposed |= {high | code(word): (own_side, 1.0) for word in others if word[0].isalpha()}
            for at, word in enumerate(said):
                matching[high | code(word)], near = (at, 1.0), wording[word][2]
                kin = vocabulary.kin(word) if near > _NEAR_ENOUGH else _NO_KIN
                if kin.similar or word in vocabulary.words:
                    self.known[row, at] = True
                for other, strength in kin.similar:
                    matching.setdefault(high | other, (at, strength))
                for contrary in kin.contrary:
                    lead = near - (wording[contrary][2] if contrary in wording else 0)
                    opposed.setdefault(high | code(contrary), (at, max(lead, 0)))
                for other in kin.parts:
                    parts.setdefault(high | other, (at, near))
                if names := phrase_words().get(word):
                    own = [column for column, other in enumerate(said) if other in names and wording[other][2] <= near]
                    self.whole[row, own] = at
        self.known |= self.known[self.rows, self.whole]
        self.keys = np.array([*sorted({*matching, *opposed, *parts}), 1 << 62], np.int64)
        """A figure's row and a word's code, in one number. The last stands for any other word."""
        self.matching, self.opposed, self.parts = (Links.of(each, self.keys) for each in (matching, opposed, parts))

    def find(self, rows: Array, codes: Array) -> Array:
        """The numbers of the keys of these figures and words."""
        keys = rows << 32 | codes.astype(np.int64, copy=False)
        at = np.searchsorted(self.keys, keys)
        return np.where(self.keys[at] == keys, at, -1)

    def weight_of(self, codes: Array, place: Place) -> Array:
        """The weight that each figure gives the words in its row."""
        at = self.find(self.rows, codes)
        weights: Array = self.weights[self.rows, self.matching.columns[at], place] * self.matching.strengths[at]
        return weights

    def worths(self, table: Table) -> Array:
        """For each figure and each kind of value in a table: what a 1 in the figure may be worth."""
        if table not in self._worths:
            found = {each: [worths(each, kind) for kind in table.kinds] for each in set(self.notations)}
            listed = np.array([found[each] for each in self.notations], np.float64)
            self._worths[table] = listed.reshape(self.size, -1, READINGS)
        return self._worths[table]

    @cached_property
    def _periods(self) -> list[tuple[When | None, tuple[When, ...], tuple[When, ...]]]:
        found = []
        for figure in self.figures:
            when = figure.when or When()
            earlier = [each for each in figure.periods if each != when and not each.years]
            earlier = earlier or [when.previous() if "~sequential" in figure.cues else when.earlier()]
            named = (*figure.periods, *(t.when for t in figure.tokens[:120] if t.when and any(period_words(t.when))))
            found.append((figure.when, tuple(dict.fromkeys(named)), tuple(earlier)))
        return found

    def timings(self, table: Table) -> Array:
        """How well each period of a table answers each figure's own, any that it names, and the one before its own."""
        if table not in self._timings:
            none, best = np.zeros(len(table.periods), np.int8), partial(reduce, np.maximum)
            found = {
                (own, named, earlier): [
                    table.timing(own),
                    best(map(table.timing, named), none),
                    best(map(table.timing, earlier)),
                ]
                for own, named, earlier in set(self._periods)
            }
            self._timings[table] = np.array([found[each] for each in self._periods]).swapaxes(0, 1)
        return self._timings[table]
