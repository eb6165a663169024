"""What a figure's wording asks of any table: its words, its cues, and the numbers and dates around it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import takewhile
from typing import NamedTuple

from boundary_gate.engine.arrays import code
from boundary_gate.engine.candidates.rows.frame import id_key
from boundary_gate.engine.candidates.rows.leads import Leads
from boundary_gate.engine.candidates.rows.lexicon import CUES, DIMENSIONS, IDIOMS, MARKS
from boundary_gate.engine.query import Synonyms, worded
from boundary_gate.engine.vocabulary import Vocabulary
from boundary_gate.engine.wording import Place, label_words, position, token_words
from boundary_gate.language.claims.figure import Figure
from boundary_gate.language.parse.periods import When
from boundary_gate.language.parse.tokens import CHANGE_NOUNS, CHANGE_VERBS, Token
from boundary_gate.language.parse.units import TIME, Unit, unit_named

_REACH = 40  # tokens on each side
_LINE_REACH = 160  # characters on each side
_ID = re.compile(r"(?<![\w.-])(?:[A-Za-z]+ )?([A-Za-z_-]*\d(?:[.-]?\w)*)")
_CLAUSE_END = re.compile(r"[;\n]|\. (?=[A-Z])")
_LEAD, _ASIDE, _HEADED = 0.55, 0.3, 0.9
_WEAK, _IMPLIED = 0.5, 0.7  # of a cue such as "reached", and of a word that a unit implies
_PAUSES = {",": 0.85, ";": 0.6}  # how much of a word's nearness reaches past each
_EXTREMES = ("maximum", "minimum")
_MOVED = CHANGE_NOUNS | CHANGE_VERBS | MARKS["moved"]
_LED_CUES = ("mean", "median", "weighted", "week")
_CUES_OF = {word: [name for name, listed in CUES.items() if word in listed] for it in CUES.values() for word in it}


class Near(NamedTuple):
    """A token, and how near the figure it stands, from 0 to 1."""

    token: Token
    nearness: float


class Bound(NamedTuple):
    """As in "over 60 days" or "31-60 days"."""

    low: float | None
    high: float | None
    inclusive: bool
    unit: Unit | None
    nearness: float


class Ranking(NamedTuple):
    """As in "the top five"."""

    end: str
    """"top", "bottom" or "first"."""
    size: int
    nearness: float


@dataclass
class Asking:
    figure: Figure
    near: dict[int, float]
    """By each word's code. It has the sources' words that the figure's own may stand for, too."""
    tokens: list[Near]
    """In order: its sentence, or its row's and column's labels, after any sentence that it carries on from."""
    cues: dict[str, float]
    heading: str
    """The header of its column, in a table."""

    @cached_property
    def numbers(self) -> dict[int, tuple[float, Unit | None]]:
        """The other numbers, by their tokens' places. In a label, a number is a word and its unit is the next."""
        found = {}
        for at, (token, nearness) in enumerate(self.tokens):
            if nearness and (quantity := token.quantity):
                found[at] = quantity.size * (quantity.scale or 1), quantity.unit
            elif nearness and token.text.isdecimal():
                found[at] = float(token.text), unit_named(self.text(at + 1))
            elif token.text.partition(" ")[0] in MARKS["articles"]:  # "over an hour", in one token or two
                unit = unit_named(token.text.partition(" ")[2] or self.text(at + 1))
                found |= {at: (1.0, unit)} if unit and unit.dimension == TIME else {}
        return found

    @cached_property
    def bounds(self) -> list[Bound]:
        return list(_bounds(self))

    @cached_property
    def rankings(self) -> list[Ranking]:
        return list(_rankings(self))

    @cached_property
    def ids(self) -> dict[tuple[str, ...], float]:
        """How near each word with a digit stands on its line, alone and with the word before it."""
        found = [(nearness, it[0], it[1]) for it, nearness in self.on_line(_ID)]
        return {id_key(label): nearness for nearness, *labels in sorted(found) for label in labels}

    @cached_property
    def at(self) -> int:
        """Its own place among its tokens, or -1 in a table."""
        return next((at for at, each in enumerate(self.tokens) if not each.nearness), -1)

    @cached_property
    def is_paired(self) -> bool:
        """Whether only "and" stands between it and a figure of its kind."""
        beside = (self.numbers.get(self.at + 2 * side) for side in (-1, 1) if self.text(self.at + side) == "and")
        return self.at >= 0 and any(each and each[1] == self.figure.quantity.unit for each in beside)

    @cached_property
    def trailing(self) -> dict[str, bool]:
        """The words that follow other figures, and whether each does so as its own words do: "5 in May, 7 in June"."""
        if self.at < 0:
            return {}
        own, link = set(self._after(self.at)), self._link(self.at)
        return {
            word: bool(own and link) and self._link(at) == link
            for at in self.numbers
            for word in self._after(at)
            if word not in own
        }

    def _link(self, at: int) -> str:
        """The word such as "in" or "for" that comes after a figure, or after its noun."""
        link = self.text(at + 1 + bool(self.term(at + 1)))
        return "in" if link in MARKS["links"] else link

    def _after(self, at: int) -> list[str]:
        following = (token for token, _ in self.tokens[at + 1 : at + 4])
        phrase = takewhile(lambda token: token.kind == "word" and token.text != "and", following)
        return [word for token in phrase for word in token_words(token)]

    @cached_property
    def other_words(self) -> tuple[str, ...]:
        """Those by which it means the rows that are not named."""
        return label_words(" ".join(("other", *(it.text for it, _ in self.tokens if it.text in CUES["others"]))))

    @cached_property
    def earlier(self) -> str:
        """The text just before it, whatever sentences and lines that holds."""
        text, start = self.figure.shown.original if self.figure.shown else "", self.figure.start
        return text[max(0, start - 2 * _LINE_REACH) : start]

    @cached_property
    def initials(self) -> str:
        """A letter for each token that is a telling word, and a space for each other."""
        return "".join(token.text[0] if token.kind == "word" and token.term else " " for token, _ in self.tokens)

    def spells(self, letters: str) -> Sequence[Near]:
        """The words that have these initials, as "occupied bed days" has "obd"."""
        at = self.initials.find(letters)
        return self.tokens[at : at + len(letters)] if at >= 0 else ()

    def on_line(self, pattern: re.Pattern[str]) -> list[tuple[re.Match[str], float]]:
        """The matches on its line, and how near each stands. What picks rows mostly comes before their figures."""
        text, start, end = self.figure.shown.original if self.figure.shown else "", self.figure.start, self.figure.end
        before = text[max(0, start - _LINE_REACH) : start].rpartition("\n")[2]
        after = _CLAUSE_END.split(text[end : end + _LINE_REACH], 1)[0]
        found = [(it, 0.95 / (1 + (len(before) - it.end()) / 80)) for it in pattern.finditer(before)]
        found += [(it, _HEADED) for it in pattern.finditer(self.heading)]
        return found + [(it, 0.85 / (1 + it.start() / 30)) for it in pattern.finditer(after)]

    def denies(self, words: Sequence[str]) -> float:
        """How near a phrase such as "not overdue" or "no outcome" stands, for one of these words."""
        denied = (
            nearness
            for at, (token, nearness) in enumerate(self.tokens)
            if token.text in MARKS["negation"]
            and any(word in words for it, _ in self.tokens[at + 1 : at + 3] for word in token_words(it))
        )
        return max(denied, default=0.0)

    def excludes(self, words: Sequence[str]) -> float:
        """How near a phrase such as "excluding refunds" stands, for one of these words."""
        return max((self._excluded.get(word, 0.0) for word in words), default=0.0) if self._excluded else 0.0

    @cached_property
    def _excluded(self) -> dict[str, float]:
        """Such a phrase speaks for the next figure of its sentence however far off, or for the one just before it."""
        found: dict[str, float] = {}
        for at, (token, nearness) in enumerate(self.tokens):
            excludes = token.text in MARKS["excluding"] or (
                token.text == "than" and self.text(at - 1) in CUES["others"]
            )
            between = self.tokens[min(at, self.at) + 1 : max(at, self.at)] if excludes and self.at >= 0 else ()
            if excludes and not any(it.token.quantity or it.token.text == "." for it in between):
                start = at + 1 + (self.text(at + 1) in ("-", "."))
                following = (it.token for it in self.tokens[start : start + (1 if token.text == "non" else 4)])
                phrase = takewhile(lambda it: it.kind == "word", following)
                nearness = max(nearness, _IMPLIED * (at < self.at))
                found |= {word: nearness for each in phrase for word in token_words(each)}
        return found

    def nearness(self, words: Iterable[str]) -> float:
        return max([0.0, *filter(None, map(self.near.get, map(code, words)))])

    def period(self, at: int) -> When | None:
        when = self.tokens[at].token.when if 0 <= at < len(self.tokens) else None
        return when if when and when.public() else None

    def term(self, at: int) -> str:
        return self.tokens[at].token.term if 0 <= at < len(self.tokens) else ""

    def text(self, at: int) -> str:
        return self.tokens[at].token.text if 0 <= at < len(self.tokens) else ""


def askings(figures: Sequence[Figure], synonyms: Synonyms, vocabulary: Vocabulary) -> Iterator[Asking]:
    """For the figures of one handoff."""
    leads = Leads(figures[0].shown.original if figures[0].shown else "")
    before: Sequence[Token] = ()
    carried: dict[int, float] = {}
    near: dict[int, float] = {}
    for at, figure in enumerate(figures):
        if at and (last := figures[at - 1]).tokens is not figure.tokens:
            before = last.tokens if last.block == figure.block and last.start < figure.start else ()
            carried = near if before else {}
        tokens = _tokens(figure)
        goes_on = bool(before) and _goes_on(tokens)
        if goes_on:
            tokens[:0] = [Near(token, 0.45) for token in before[:_REACH]]
        near = _near(figure, synonyms, vocabulary)
        for word, weight in carried.items():
            if (faded := weight * (0.7 if goes_on else 0.35)) > max(0.1, near.get(word, 0.0)):
                near[word] = faded
        if goes_on and any(
            it.text.partition(" ")[0] in CUES["together"] for it in figure.tokens[:1]
        ):  # all that were named
            for word in (code(word) for token in before[:_REACH] if token.term for word in token_words(token)):
                near[word] = max(near.get(word, 0.0), _LEAD)
        (lead, side), cues = leads.over(figure.start, figure.end), _cues(figure, tokens, near)
        for name in (name for token in lead for name in _CUES_OF.get(token.text, ()) if name in _LED_CUES):
            cues[name] = max(cues[name], _LEAD)
        cues["sample"] = max(cues["sample"], _LEAD * leads.is_sample(figure.start))
        known = dict(near)
        for said, weight in ((lead, _LEAD), (side, _HEADED), (leads.addressee, 0.5)):
            for word in (code(word) for token in said if not token.quantity for word in token_words(token)):
                known[word] = max(known.get(word, 0.0), weight)
        tokens[:0] = [*(Near(token, _HEADED) for token in side), *(Near(token, _LEAD) for token in lead)]
        yield Asking(figure, known, tokens, cues, leads.heading(figure.start))


def _goes_on(tokens: Sequence[Near]) -> bool:
    """Whether a sentence opens as "They took" or "Between them" does."""
    first, second, *_ = *(word for token, _ in tokens[:2] for word in token.text.split()), "", ""
    return first in MARKS["continuing"] or (first in CUES["together"] and second in MARKS["continuing"])


def _near(figure: Figure, synonyms: Synonyms, vocabulary: Vocabulary) -> dict[int, float]:
    near: dict[int, float] = {}
    for word, weights in worded(figure, synonyms, vocabulary)[1].items():
        weight = max(weights[Place.NEAR], 0.7 * weights[Place.LABEL])
        for key, strength in ((code(word), 1.0), *vocabulary.kin(word).similar):
            if (nearness := weight * strength**0.5) > near.get(key, 0.0):
                near[key] = nearness
    for key in map(code, label_words(DIMENSIONS.get(figure.dimension or "", ""))):
        near[key] = max(near.get(key, 0.0), _IMPLIED)
    if asides := _asides(figure):
        inside, outside = set[int](), set[int]()
        for token in figure.tokens:
            for word in token_words(token):
                keys = code(word), *(key for key, _ in vocabulary.kin(word).similar)
                (inside if id(token) in asides else outside).update(keys)
        near |= {key: _ASIDE * near[key] for key in (inside - outside) & near.keys()}
    return near


def _asides(figure: Figure) -> set[int]:
    """The tokens in brackets that hold a figure of their own, as in "7 days (Pier 4: 3 days)", by their ids."""
    found: set[int] = set()
    opened = None
    for at, token in enumerate(figure.tokens):
        if token.text == "(":
            opened = at
        elif token.text == ")" and opened is not None:
            inside, opened = figure.tokens[opened + 1 : at], None
            is_own = any(it.start <= figure.quantity.start < it.end for it in inside)
            numbers = [it.quantity for it in inside if it.quantity]
            picks_rows = any(it.ranged or it.qualifier in ("over", "under") for it in numbers)
            if numbers and not (is_own or picks_rows):
                found |= {id(it) for it in inside if not it.quantity}
    return found


def _tokens(figure: Figure) -> list[Near]:
    at, tokens = position(figure), figure.tokens
    if figure.tabular or at < 0:
        # In "last night, all jobs: 5", the label is only the last part of what picks the rows.
        lead = () if any(token.quantity for token in tokens[: max(at, 0)]) else tokens[: max(at, 0)][:_REACH]
        return [
            *(Near(token, 0.7) for token in lead if not any(token.text == it.text for it in figure.phrase)),
            *(Near(token, 0.9) for token in figure.phrase[:_REACH] if token.quantity is not figure.quantity),
        ]
    own, asides = set(map(id, figure.phrase)), _asides(figure)
    sides = []
    for side in (tokens[max(0, at - _REACH) : at][::-1], tokens[at + 1 : at + _REACH]):
        found, reach = [], 1.0
        for between, token in enumerate(side):
            weight = _ASIDE if id(token) in asides else 1.0 if id(token) in own else 0.75
            found.append(Near(token, reach * weight / (1 + 0.06 * between)))
            reach *= 0.75 if token.quantity else _PAUSES.get(token.text, 1.0)
        sides.append(found)
    clause = len(list(takewhile(lambda it: it.token.text != ";", sides[1])))
    sides[1][clause:] = [Near(token, nearness / 2) for token, nearness in sides[1][clause:]]
    before = sides[0][::-1]
    for place, (token, nearness) in enumerate(before):  # in "28 in May to 57", May is the first figure's
        if token.when and place > 1 and before[place - 2].token.quantity and before[place - 1].token.kind == "word":
            before[place] = Near(token, 0.65 * nearness)
    return [*before, Near(tokens[at], 0.0), *sides[1]]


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
    return len(since) < at and has_figure and any(it.token.text in _PAUSES for it in since)


def _is_predicate(tokens: Sequence[Near], at: int) -> bool:
    """In "Mondays were busiest: 40", the word mostly ranks a group by its total or its mean."""
    before = [it.token.text for it in tokens[max(0, at - 2) : at] if it.token.text != "the"]
    return tokens[at].token.text.endswith("st") and not MARKS["copulas"].isdisjoint(before[-1:])


@lru_cache(maxsize=4096)
def _cues_of(text: str, is_name: bool) -> tuple[str, ...]:
    found: list[str] = []
    for word in text.split():
        is_superlative = word.endswith("est") and len(word) > 6 and not is_name
        found += _CUES_OF.get(word) or (("maximum", "minimum") if is_superlative else ())
    return tuple(found)


def _never_passed(figure: Figure, at: int) -> str | None:
    """The extreme that "never fell below" or "never exceeded" speaks of. The parser may have read it as a bound."""
    quantity, before = figure.quantity, [token.text for token in figure.tokens[max(0, at - 3) : max(0, at)]]
    hedge = figure.shown.text[figure.offset + quantity.lead : figure.offset + quantity.start] if figure.shown else ""
    said = [*before, *hedge.lower().split()]
    if MARKS["never"].isdisjoint(said):
        return None
    return "minimum" if said[-1] in MARKS["trails"] else "maximum" if said[-1] in MARKS["exceeds"] else None


def _cues(figure: Figure, tokens: Sequence[Near], near: dict[int, float]) -> dict[str, float]:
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


def _bounds(asking: Asking) -> Iterator[Bound]:
    for at, (size, unit) in asking.numbers.items():
        token, nearness = asking.tokens[at]
        lead = asking.text(at - 2) if asking.text(at - 1) == "than" else asking.text(at - 1)
        lead = asking.text(at + 2) if asking.text(at + 1) == "or" else lead
        if lead == "the" and unit and unit.dimension == TIME and not asking.term(at + 1):  # "the past 90 days"
            continue
        side = token.quantity.qualifier if token.quantity else "exact"
        side = next((name for name in ("over", "under") if lead in MARKS[name]), side)
        joins = asking.text(at + 1) in MARKS["through"] or (asking.text(at + 1) == "and" and lead in MARKS["between"])
        if joins and (end := asking.numbers.get(at + 2)) and end[0] > size and lead != "from":
            yield Bound(size, end[0], True, end[1] or unit, nearness)
        elif side in ("over", "under"):
            is_cap = bool(token.quantity and token.quantity.is_cap)
            inclusive = is_cap or lead in MARKS["inclusive"] or asking.text(at + 1) == "or"
            low, high = (size, None) if side == "over" else (None, size)
            yield Bound(low, high, inclusive, unit, nearness)
            if side == "over" and not inclusive and lead not in MARKS["over"]:  # a hedge, which may be "at least"
                yield Bound(low, high, True, unit, nearness - 0.25)


def _rankings(asking: Asking) -> Iterator[Ranking]:
    for at, (size, unit) in asking.numbers.items():
        if not unit and size.is_integer() and size > 1:
            for end in ("top", "bottom", "first"):
                if asking.text(at - 1) in MARKS[end] or (end != "first" and asking.text(at + 1) in MARKS[end]):
                    yield Ranking(end, int(size), asking.tokens[at].nearness)
