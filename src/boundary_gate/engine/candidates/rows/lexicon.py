"""The word lists of queries, and the words that a table's short forms stand for."""

from functools import lru_cache
from typing import NamedTuple

from boundary_gate.engine.wording import label_words
from boundary_gate.language.lexicon import load
from boundary_gate.language.parse.units import TIME, Unit, unit_named
from boundary_gate.sources.readers.fields import words

_ROWS = load("rows")
_OPERATORS = {name: load("operators")[name] for name in ("total", "mean", "median", "maximum", "minimum")}
CUES = {
    name: frozenset(f"{_OPERATORS.get(name, '')} {_ROWS['cues'].get(name, '')}".split())
    for name in (*_OPERATORS, *_ROWS["cues"])
}
MARKS, COLUMNS = ({name: frozenset(it.split()) for name, it in _ROWS[part].items()} for part in ("marks", "columns"))
MARKS["negation"] |= frozenset(load("operators")["negation"].split())
TOTALS, BLANKS = (frozenset(_ROWS["values"][name].split(", ")) for name in ("totals", "blanks"))
YES, NO = (frozenset(_ROWS["values"][name].split()) for name in ("yes", "no"))
SUBTOTALS, STATISTICS = (frozenset(_ROWS["values"][name].split()) for name in ("subtotals", "statistics"))
PACKS = frozenset(_ROWS["values"]["packs"].split())
IDIOMS = frozenset(_ROWS["idioms"].split(", "))
DIMENSIONS: dict[str, str] = _ROWS["dimensions"]
ORDINALS: list[str] = _ROWS["ordinals"].split()
WEEKDAYS: dict[str, list[int]] = _ROWS["weekdays"]
PROFITS = frozenset(_ROWS["values"]["profits"].split())
RESULTS = PROFITS | frozenset(_ROWS["values"]["revenues"].split())
EACH = {period: frozenset(listed.split()) for period, listed in _ROWS["each"].items()}
ALL_BUT = {word: frozenset(listed.split()) for word, listed in _ROWS["all_but"].items()}


class Name(NamedTuple):
    """The words of a column that no table prints, and the further ones that ask for it."""

    words: tuple[str, ...]
    cues: tuple[str, ...]

    @classmethod
    def of(cls, words: str, cues: str = "") -> "Name":
        own, more = (tuple(word for each in it.split() for word in label_words(each)) for it in (words, cues))
        return cls(own, own + more)


PRODUCT, DURATION, LATENESS = (Name.of(**_ROWS[name]) for name in ("product", "duration", "lateness"))
DIFFERENCES = [
    (frozenset(it.get("first", "").split()), frozenset(it.get("second", "").split()), Name.of(it["words"], it["cues"]))
    for it in _ROWS["differences"]
]


@lru_cache(maxsize=4096)
def spelt_out(header: str) -> tuple[str, ...]:
    """The words that the short forms in a header stand for: "passengers" for "pax"."""
    said = [*map(long_form, words(header)), _suffix(header)]
    return tuple(word for each in said for word in label_words(each))


def long_form(short: str) -> str:
    return str(_ROWS["short"].get(short, ""))


def _suffix(header: str) -> str:
    return str(_ROWS["suffixes"].get(header.rpartition("_")[2], "")) if "_" in header else ""


@lru_cache(maxsize=4096)
def time_unit(header: str) -> Unit | None:
    """Seconds for "wait_s". That is too little to convert a figure by, but enough to try a threshold with."""
    said = (_suffix(header), *(each for word in words(header) for each in (word, long_form(word))))
    units = (unit_named(word) for word in said if len(word) > 3)
    return next((unit for unit in units if unit and unit.dimension == TIME), None)


def country_words(label: str, header: str) -> tuple[str, ...]:
    """The name behind a code such as "DE", under a header that says it is a country's."""
    if label not in _ROWS["countries"] or COLUMNS["countries"].isdisjoint(words(header)):
        return ()
    return label_words(_ROWS["countries"][label])
