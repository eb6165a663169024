"""The lexicon's words, compiled into the sets and tables that the parsers look things up in."""

import re
import threading
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import product
from typing import Any, NamedTuple

from Stemmer import Stemmer

from boundary_gate.language.lexicon import load

_WORDS = load("words")
_UNSTEMMED = frozenset(_WORDS["unstemmed"].split())
_BRITISH_ISE = re.compile(r"(?<=\w{3})is(?=e[ds]?$|ing$|ations?$)")
_BRITISH_OUR = re.compile(r"(?<=\w{3})our(?=s?$|ed$|ing$|abl[ey]$)")
_BRITISH_E = re.compile(r"(?<=[hpcn])ae(?=[cdms]\w)|(?<=[kv])ae(?=mi)|^oe(?=[ds])|(?<=[hnf])oe(?=a|t[au])")
_ACCENT = re.compile(r"(?<=[a-z])[\u0300-\u036f]+")
_VOWELS = frozenset("aeiouy")
_FORMS = {form: forms[0] for forms in map(str.split, _WORDS["forms"].split(",")) for form in forms[1:]}
WORD = re.compile(r"[^\W\d_]{1,3}&[^\W\d_]{1,2}\b|[yqd]/[yqe]\b|m/m\b|w/w\b|[^\W_]+|[%&]", re.IGNORECASE)


class _PerThread(threading.local):
    """A stemmer may not be shared between threads."""

    def __init__(self) -> None:
        self.stemmer = Stemmer("english", 0)


_THREAD = _PerThread()


def words(section: str, key: str | None = None) -> frozenset[str]:
    """A list of single words from words.toml."""
    return frozenset((_WORDS[section][key] if key else _WORDS[section]).split())


def phrases(text: str) -> list[str]:
    """A comma-separated list from the lexicon."""
    return [" ".join(phrase.split()) for phrase in text.split(",")]


@lru_cache(maxsize=65536)
def stem(word: str) -> str:
    """The Snowball stem of a lower-case word, in its American spelling and with no accents. It need not be a word."""
    if not word.isascii():
        word = unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFD", word)))
    if not word.isalpha():
        return word
    word = _FORMS.get(word, word)
    if word.removesuffix("s") in _UNSTEMMED:
        return word.removesuffix("s")
    if len(word) > 3 and word[-1] == "s" and _VOWELS.isdisjoint(word):
        return word[:-1]  # Snowball leaves the plural of "RCTs" on
    word = _BRITISH_E.sub("e", word) if "ae" in word or "oe" in word else word
    word = _BRITISH_ISE.sub("iz", word) if "is" in word else word
    return str(_THREAD.stemmer.stemWord(_BRITISH_OUR.sub("or", word) if "our" in word else word))


JOINERS = words("joiners")
NEGATORS = frozenset(load("polarity")["negators"].split())
STOP = words("stop") | JOINERS
SOFT = frozenset(map(stem, words("soft")))
RESTRICTING = frozenset(map(stem, words("restricting")))
RECASTING = frozenset(map(stem, words("recasting")))
PART_WORDS = frozenset(map(stem, words("parts")))
PER_SHARE = stem("pershare")
OPPOSITES = frozenset(phrases(_WORDS["opposites"]))


class Item(NamedTuple):
    """An entry of items.toml. Its term is its key after an "@"."""

    names: list[str]
    signed: bool = False
    unit: str | None = None
    means: tuple[str, ...] = ()
    formulas: tuple[str, ...] = ()
    before_figure: tuple[str, ...] = ()
    when_bought: str | None = None
    per_share: str | None = None
    either_way: bool = False
    everyday: bool = False
    open: bool = False
    statement: bool = False


ITEMS = {f"@{key}": Item(**entry) for key, entry in load("items").items()}
STATEMENTS = frozenset(term for term, item in ITEMS.items() if item.statement)
_PER_SHARE_TERMS = {
    term: (f"@{said[0]}", *map(stem, said[1:]))
    for term, item in ITEMS.items()
    if (said := (item.per_share or "").split())
}
_IN_TOTAL = {terms[0]: term for term, terms in _PER_SHARE_TERMS.items()}
_CONTINUING_INCOME = frozenset(map(stem, ("income", "continuing")))

Trie = dict[str, Any]
"""Nested by word; the key "" holds the term of a phrase that ends there."""


def _spellings(name: str) -> Iterator[list[str]]:
    """Each way to say a name that has choices, "a|b", and optional words, "[a]"."""
    choices = [
        [*part.strip("[]").split("|"), *([""] if part[0] == "[" else [])] for part in re.findall(r"\[[^]]+]|\S+", name)
    ]
    for chosen in product(*choices):
        yield " ".join(chosen).split()


def _insert(trie: Trie, path: list[str], term: str) -> None:
    for word in path:
        trie = trie.setdefault(word, {})
    trie.setdefault("", term)


@lru_cache(maxsize=65536)
def singular(word: str) -> str:
    """Names of items are told apart by more than their stems: "operations" is not "operating"."""
    word = f"{word[:-3]}y" if len(word) > 4 and word.endswith("ies") else word
    return word.replace("isation", "ization").replace("xes", "x").removesuffix("s")


@cache
def item_names() -> Trie:
    """The names of the items, by singular words with no joiners."""
    trie: Trie = {}
    for term, item in ITEMS.items():
        for name in item.names:
            for path in _spellings(name):
                _insert(trie, [singular(word) for word in path if word not in JOINERS], term)
    return trie


@cache
def set_phrases() -> Trie:
    """Synonyms and cues, word for word. A cue's term is its kind after a "~"."""
    trie: Trie = {}
    for kind, listed in _WORDS["cues"].items():
        for phrase in phrases(listed):
            _insert(trie, WORD.findall(phrase), f"~{kind}")
    for line in _WORDS["synonyms"]["groups"].strip().splitlines():
        group = phrases(line)
        for path in (path for phrase in group for path in _spellings(phrase)):
            _insert(trie, path, stem(group[0]))
            _insert(trie, [*path[:-1], f"{path[-1]}s"], stem(group[0]))
    return trie


def weight(term: str) -> float:
    """How much it says about which figure is meant."""
    if term[0] == "@":
        return 1.5
    if term == "total":
        return 0.04
    return 0.1 if term in SOFT or term[0] == "~" else 1.0


@lru_cache(maxsize=65536)
def is_item(term: str) -> bool:
    """Whether a term is one of the lexicon's items, rather than a plain word or the name of a statement."""
    return term[0] == "@" and term not in STATEMENTS


@lru_cache(maxsize=65536)
def is_specific(term: str) -> bool:
    """Whether a term can tell one figure from another."""
    return term[0] != "~" and term not in SOFT and term not in STATEMENTS


def per_share(terms: frozenset[str]) -> frozenset[str]:
    """Read "earnings" with "a share" as earnings per share, wherever in the wording each stands."""
    if PER_SHARE not in terms:
        return terms
    if terms >= _CONTINUING_INCOME:
        terms = terms - {stem("income")} | {"@eps"}
    if terms.isdisjoint(_PER_SHARE_TERMS) and terms.isdisjoint(_IN_TOTAL):
        return terms
    return frozenset(new for term in terms for new in _PER_SHARE_TERMS.get(term, (term,))) - {PER_SHARE}


def in_total(terms: frozenset[str]) -> frozenset[str]:
    """The reverse of `per_share`."""
    return frozenset(_IN_TOTAL.get(term, term) for term in terms) - {PER_SHARE}


def family(terms: frozenset[str]) -> frozenset[str]:
    """The terms, with the items that their everyday words may mean."""
    return terms.union(*({f"@{meant}" for meant in ITEMS[term].means} for term in terms if term in ITEMS))


# What Snowball leaves on: the endings of "finisher", "cyclist", "heaviest" and "delivery".
_DERIVED = re.compile(r"(?<=\w{4})(?:eri|i?er|ist|or|i?est|ag|i)$|(?<=\w\w([^\Wflsz]))\1(?:er|est)$")
_UNDERIVED = frozenset(map(stem, words("underived")))


def base(term: str) -> str:
    """A term without the ending that derives it."""
    return _DERIVED.sub("", term) if term.isalpha() and term not in _UNDERIVED else term


_NEAR_SYNONYMS = {
    base(stem(word)): base(stem(line.split()[0]))
    for line in reversed(_WORDS["near_synonyms"]["groups"].strip().splitlines())
    for word in line.split()
}
_HEADWORDS = frozenset(_NEAR_SYNONYMS.values())


@lru_cache(maxsize=65536)
def root(term: str) -> str:
    """One word for a whole family, as "finish" is for "finisher", and for its near synonyms."""
    if term in _HEADWORDS:
        return term
    bare = base(term)
    return _NEAR_SYNONYMS.get(bare, bare)


def is_rate_item(term: str) -> bool:
    """Whether a term is an item that is a percentage, as a margin is."""
    return term in ITEMS and ITEMS[term].unit == "%"
