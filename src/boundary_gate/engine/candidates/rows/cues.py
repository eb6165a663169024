"""The words around a figure that ask for an operation, such as "average" and "busiest"."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import takewhile
from typing import NamedTuple

from boundary_gate.engine.arrays import code
from boundary_gate.engine.candidates.rows.lexicon import CUES, IDIOMS, MARKS
from boundary_gate.engine.wording import position
from boundary_gate.language.claims.figure import Figure
from boundary_gate.language.parse.tokens import CHANGE_NOUNS, CHANGE_VERBS, Token

_WEAK = 0.5  # of a cue such as "reached"
PAUSES = {",": 0.85, ";": 0.6}  # how much of a word's nearness reaches past each
_EXTREMES = ("maximum", "minimum")
_MOVED = CHANGE_NOUNS | CHANGE_VERBS | MARKS["moved"]
CUES_OF = {word: [name for name, listed in CUES.items() if word in listed] for it in CUES.values() for word in it}


class Near(NamedTuple):
    """A token, and how near the figure it stands, from 0 to 1."""

    token: Token
    nearness: float


def _picks_rows(tokens: Sequence[Near], at: int) -> bool:
    """In "the three largest", "on top of" and "high schools", the word asks for no maximum."""
    text = tokens[at].token.text
    if text in MARKS["adjectives"]:
        return any(token.term for token, _ in tokens[at + 1 : at + 2])
    if " ".join(it.token.text for it in tokens[max(0, at - 1) : at + 1]) in IDIOMS:
        return True
    if text not in MARKS["top"] and text not in MARKS["bottom"]:
        return False
    before = [it.token.text for it in tokens[max(0, at - 2) : at] if it.token.text != "the"]
    if before and before[-1] in MARKS["copulas"] and any(it.token.kind == "mark" for it in tokens[at + 1 : at + 2]):
        return True  # "Leeds is the largest, at 500" ranks a group by its total
    beside = (token.quantity for token, nearness in tokens[max(0, at - 1) : at + 2] if nearness)
    return any(each and not each.unit and each.step == 1 and 1 < each.size <= 100 for each in beside)


def _is_in_later_clause(tokens: Sequence[Near], at: int) -> bool:
    """In "5 in all, and the largest had 3", the word is the next figure's."""
    since = list(takewhile(lambda it: it.nearness, tokens[:at][::-1]))
    has_figure = any(it.token.quantity for it in tokens[at + 1 : at + 5])
    return len(since) < at and has_figure and any(it.token.text in PAUSES for it in since)


def _is_predicate(tokens: Sequence[Near], at: int) -> bool:
    """In "Mondays were busiest: 40", the word mostly ranks a group by its total or its mean."""
    before = [it.token.text for it in tokens[max(0, at - 2) : at] if it.token.text != "the"]
    return tokens[at].token.text.endswith("st") and not MARKS["copulas"].isdisjoint(before[-1:])


@lru_cache(maxsize=4096)
def _cues_of(text: str, is_name: bool) -> tuple[str, ...]:
    found: list[str] = []
    for word in text.split():
        is_superlative = word.endswith("est") and len(word) > 6 and not is_name
        found += CUES_OF.get(word) or (("maximum", "minimum") if is_superlative else ())
    return tuple(found)


def _never_passed(figure: Figure, at: int) -> str | None:
    """The extreme that "never fell below" or "never exceeded" speaks of. The parser may have read it as a bound."""
    quantity, before = figure.quantity, [token.text for token in figure.tokens[max(0, at - 3) : max(0, at)]]
    hedge = figure.shown.text[figure.offset + quantity.lead : figure.offset + quantity.start] if figure.shown else ""
    said = [*before, *hedge.lower().split()]
    if MARKS["never"].isdisjoint(said):
        return None
    return "minimum" if said[-1] in MARKS["trails"] else "maximum" if said[-1] in MARKS["exceeds"] else None


def read_cues(figure: Figure, tokens: Sequence[Near], near: dict[int, float]) -> dict[str, float]:
    cues = dict.fromkeys(CUES, 0.0)
    for place, (token, nearness) in enumerate(tokens):
        names = () if token.quantity else _cues_of(token.text, token.capital)  # the "min" of "26 min" is no cue
        for name in names if names and not _picks_rows(tokens, place) else ():
            is_weak = token.text in MARKS["weak"]
            is_weak |= name in _EXTREMES and (_is_in_later_clause(tokens, place) or _is_predicate(tokens, place))
            cues[name] = max(cues[name], nearness * (_WEAK if is_weak else 1.0))
    cues["mean"] = max(cues["mean"], near.get(code("~average"), 0.0), 0.9 * (figure.relation == "average"))
    cues["total"] = max(cues["total"], near.get(code("total"), 0.0), 0.9 * (figure.relation == "sum"))
    at = position(figure)
    if extreme := _never_passed(figure, at):
        cues[extreme] = max(cues[extreme], 0.9)
    ends_range = any(token.quantity and token.quantity.ranged for token in figure.tokens[max(0, at - 2) : max(0, at)])
    moved = any(token.text in _MOVED for token in figure.tokens[max(0, at - 5) : max(0, at)])
    if not moved and (figure.quantity.ranged or ends_range or figure.quantity.other_end is not None):
        name = "minimum" if figure.quantity.ranged else "maximum"
        cues[name] = max(cues[name], 0.8)
    return cues
