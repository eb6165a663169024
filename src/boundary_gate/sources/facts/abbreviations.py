"""The abbreviations that a document defines for itself."""

import re
from collections.abc import Iterator

from boundary_gate.language.claims.figure import Terms
from boundary_gate.language.parse.tokens import label_terms
from boundary_gate.language.parse.vocabulary import JOINERS, is_item

_SHORT_NAME = re.compile(r"\([\"“]?([A-Z][A-Z&]{1,5})s?[\"”]?\)")
_CLIPPED_NAME = re.compile(
    r"\b([A-Z][a-z]{2,12}) ([A-Z][a-z]{2,12}) \([\"“]?([A-Z][a-z]{1,3})([A-Z][a-z]{1,3})[\"”]?\)"
)


def find_abbreviations(text: str) -> Iterator[tuple[Terms, Terms]]:
    """Each pair of a name and its initials, or first syllables, in brackets after it."""
    for first, second, *starts in _CLIPPED_NAME.findall(text):
        if first.startswith(starts[0]) and second.startswith(starts[1]):
            yield frozenset(label_terms(f"{first} {second}")), frozenset(label_terms("".join(starts)))
    for match in _SHORT_NAME.finditer(text):
        letters = match[1].replace("&", "").lower()
        before = re.findall(r"[A-Za-z]+", text[max(0, match.start() - 90) : match.start()])
        named = [word for word in before if word.lower() not in JOINERS][-len(letters) :]
        if "".join(word[0] for word in named).lower() == letters:
            long, short = frozenset(label_terms(" ".join(named))), frozenset(label_terms(match[1]))
            if long and short and long != short and not any(map(is_item, short)):
                yield long, short
