"""The abbreviations that a text defines for itself."""

import re
from collections.abc import Iterator

from boundary_gate.language.claims.figure import Figure, Terms
from boundary_gate.language.parse.tokens import label_terms
from boundary_gate.language.parse.units import unit_named
from boundary_gate.language.parse.vocabulary import JOINERS, STOP, is_item

_SHORT_NAME = re.compile(r"\([\"“]?([A-Z][a-z]?[A-Z&][A-Z&]{0,4})s?[\"”]?\)")
_WORD, _BREAK = re.compile(r"[A-Za-z]+"), re.compile(r"[,;:.()]")
_CLIPPED_NAME = re.compile(
    r"\b([A-Z][a-z]{2,12}) ([A-Z][a-z]{2,12}) \([\"“]?([A-Z][a-z]{1,3})([A-Z][a-z]{1,3})[\"”]?\)"
)


def find_abbreviations(text: str) -> Iterator[tuple[Terms, Terms]]:
    """Each pair of a name and its initials, first syllables or other letters in brackets after it."""
    for first, second, *starts in _CLIPPED_NAME.findall(text):
        if first.startswith(starts[0]) and second.startswith(starts[1]):
            yield frozenset(label_terms(f"{first} {second}")), frozenset(label_terms("".join(starts)))
    for match in _SHORT_NAME.finditer(text):
        letters = "".join(filter(str.isalpha, match[1])).lower()
        before = text[max(0, match.start() - 90) : match.start()]
        if named := _by_initials(letters, before) or _by_letters(letters, before):
            long, short = frozenset(label_terms(" ".join(named))), frozenset(label_terms(match[1]))
            if long and short and long != short and not any(map(is_item, short)):
                yield long, short


def _by_initials(letters: str, before: str) -> list[str]:
    named = [word for word in _WORD.findall(before) if word.lower() not in JOINERS][-len(letters) :]
    return named if "".join(word[0] for word in named).lower() == letters else []


def _by_letters(letters: str, before: str) -> list[str]:
    """The fewest last words that start with the first letter and hold the rest in order: "quality of life (QoL)"."""
    if len(letters) < 3 or unit_named(letters):
        return []
    said = _WORD.findall(_BREAK.split(before)[-1].lower())
    for count in range(1, min(len(said), len(letters) + 1) + 1):
        named = said[-count:]
        rest = iter("".join(named))
        # The last word must give a letter, or "nausea in children (NAU)" would name the children too.
        fits = named[0][0] == letters[0] and named[-1][0] in letters and all(letter in rest for letter in letters)
        if fits and named[0] not in STOP:
            return named
    return []


def spell_out(figures: list[Figure], text: str) -> None:
    """Give each figure the long forms of the abbreviations that its text defines and its own words use."""
    defined = {term: long for long, short in find_abbreviations(text) if len(short) == 1 for term in short}
    for figure in figures if defined else ():
        said = figure.label | figure.subject | figure.scope | figure.heading | figure.context | figure.other_sides
        figure.long_forms = tuple((term, defined[term]) for term in sorted(said & defined.keys()))
