"""The word lists of queries, and the words that a table's short forms stand for."""

from functools import lru_cache

from boundary_gate.engine.wording import label_words
from boundary_gate.language.lexicon import load
from boundary_gate.sources.readers.fields import words

_ROWS = load("rows")
_OPERATORS = {name: load("operators")[name] for name in ("total", "mean", "median", "maximum", "minimum")}
CUES = {
    name: frozenset(f"{_OPERATORS.get(name, '')} {_ROWS['cues'].get(name, '')}".split())
    for name in (*_OPERATORS, *_ROWS["cues"])
}
MARKS, COLUMNS = ({name: frozenset(it.split()) for name, it in _ROWS[part].items()} for part in ("marks", "columns"))
TOTALS, BLANKS = (frozenset(_ROWS["values"][name].split(", ")) for name in ("totals", "blanks"))
YES, NO = (frozenset(_ROWS["values"][name].split()) for name in ("yes", "no"))
SUBTOTALS, STATISTICS = (frozenset(_ROWS["values"][name].split()) for name in ("subtotals", "statistics"))
ORDINALS: list[str] = _ROWS["ordinals"].split()
WEEKDAYS: dict[str, list[int]] = _ROWS["weekdays"]
ALL_BUT = {word: frozenset(listed.split()) for word, listed in _ROWS["all_but"].items()}


@lru_cache(maxsize=4096)
def spelt_out(header: str) -> tuple[str, ...]:
    """The words that the short forms in a header stand for: "passengers" for "pax"."""
    return tuple(word for short in words(header) for word in label_words(_ROWS["short"].get(short, "")))


def country_words(label: str, header: str) -> tuple[str, ...]:
    """The name behind a code such as "DE", under a header that says it is a country's."""
    if label not in _ROWS["countries"] or COLUMNS["countries"].isdisjoint(words(header)):
        return ()
    return label_words(_ROWS["countries"][label])
