"""Keep the words beside a number grammatical when the number changes."""

import re

from boundary_gate.language.lexicon import load
from boundary_gate.language.parse.units import any_of
from boundary_gate.language.parse.vocabulary import STOP

_DATA = load("units")["plurals"]
_PLURALS: dict[str, str] = {word: f"{word}s" for word in _DATA["regular"].split()} | _DATA["irregular"]
_SINGULARS = {plural: word for word, plural in _PLURALS.items()}
_UNIT_WORD = re.compile(rf"(?<= )(?:{any_of([*_PLURALS, *_SINGULARS])})\b", re.I)
_RATE = re.compile(r" (?:per|an?) |/")
_NEXT_WORDS = re.compile(r"(?: [a-z]+\b){1,3}")
_VOWEL_SOUND = re.compile(r"8|1[18](?:,?\d{3})*(?!,?\d)|eight|eleven", re.I)


def is_one(numeral: str) -> bool:
    return numeral.lower() in ("1", "one", "a", "an")


def inflect(unit: str, *, plural: bool) -> str:
    """The text after a numeral, such as " mile per hour", with its unit in the singular or the plural."""
    word = _UNIT_WORD.search(_RATE.split(unit)[0])
    form = word and (_PLURALS if plural else _SINGULARS).get(word[0].lower())
    if not (word and form):
        return unit
    form = form.upper() if word[0].isupper() else form.capitalize() if word[0].istitle() else form
    return unit[: word.start()] + form + unit[word.end() :]


def counts_noun(following: str, *, plural: bool) -> bool:
    """Whether the words after a bare number open with a noun that is in the plural, or else in the singular."""
    phrase = _NEXT_WORDS.match(following)
    said = phrase[0].split() if phrase else []
    said = said[: next((at for at, word in enumerate(said) if word in STOP and word not in _SINGULARS), 3)]
    has_plural = any(word in _DATA["nouns"].split() or (word[-1] == "s" and word[-2:] != "ss") for word in said)
    return bool(said) and has_plural == plural


def takes_an(amount: str) -> bool:
    """As "8%" and "$11 million" do."""
    return bool(_VOWEL_SOUND.match(amount.lstrip("$€£¥₹")))
