"""What a figure's wording asks of any table: its words, its cues, and the numbers and dates around it."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile
from typing import NamedTuple

from boundary_gate.engine.arrays import code
from boundary_gate.engine.candidates.rows.cues import CUES_OF, PAUSES, Near, read_cues
from boundary_gate.engine.candidates.rows.frame import id_key
from boundary_gate.engine.candidates.rows.leads import Leads
from boundary_gate.engine.candidates.rows.lexicon import CUES, DIMENSIONS, MARKS
from boundary_gate.engine.query import Synonyms, worded
from boundary_gate.engine.vocabulary import Vocabulary
from boundary_gate.engine.wording import Place, label_words, position, token_words
from boundary_gate.language.claims.figure import Figure
from boundary_gate.language.parse.periods import When
from boundary_gate.language.parse.tokens import Token
from boundary_gate.language.parse.units import TIME, Unit, unit_named

_REACH = 40  # tokens on each side
_LABEL = 8  # tokens before a colon
_SHORT = 5  # letters; a longer word has an initial, however little it says
_LINE_REACH = 160  # characters on each side
_ID = re.compile(r"(?<![\w.-])(?:[A-Za-z]+ )?([A-Za-z_-]*\d(?:[.-]?\w)*)")
_CLAUSE_END = re.compile(r"[;\n]|\. (?=[A-Z])")
_LEAD, _ASIDE, _HEADED = 0.55, 0.3, 0.9
_IMPLIED = 0.7  # the nearness of a word that a unit implies
_LATER = 0.5  # how much is left of a ranking in a later clause
_LED_CUES = ("mean", "median", "weighted", "week")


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
    turn: int | None
    """0 for the earlier level of a change such as "5 → 7", and 1 for the later."""

    @cached_property
    def own_words(self) -> tuple[set[str], set[str]]:
        """Those of its phrase, and those of its whole sentence."""
        phrase = {word for token in self.figure.phrase for word in token_words(token)}
        return phrase, phrase.union(*(token_words(token) for token in self.figure.tokens[: 2 * _REACH]))

    @cached_property
    def later_words(self) -> set[str]:
        """Those that only come after the next pause, which are mostly about the next figure."""
        pauses = (at for at in range(self.at + 1, len(self.tokens)) if self.text(at) in (*PAUSES, "and"))
        if self.at < 0 or (pause := next(pauses, None)) is None:
            return set()
        own, later = (
            {word for token, _ in side for word in token_words(token)}
            for side in (self.tokens[:pause], self.tokens[pause:])
        )
        return later - own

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
        return "".join(
            it.text[0] if it.kind == "word" and (it.term or len(it.text) > _SHORT) else " " for it, _ in self.tokens
        )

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
        (lead, side), cues = leads.over(figure.start, figure.end), read_cues(figure, tokens, near)
        for name in (name for token in lead for name in CUES_OF.get(token.text, ()) if name in _LED_CUES):
            cues[name] = max(cues[name], _LEAD)
        cues["sample"] = max(cues["sample"], _LEAD * leads.is_sample(figure.start))
        known = dict(near)
        for said, weight in ((lead, _LEAD), (side, _HEADED), (leads.addressee, 0.5)):
            for word in (code(word) for token in said if not token.quantity for word in token_words(token)):
                known[word] = max(known.get(word, 0.0), weight)
        tokens[:0] = [*(Near(token, _HEADED) for token in side), *(Near(token, _LEAD) for token in lead)]
        yield Asking(figure, known, tokens, cues, leads.heading(figure.start), leads.turn(figure.start, figure.end))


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
            reach *= 0.75 if token.quantity else PAUSES.get(token.text, 1.0)
        sides.append(found)
    clause = len(list(takewhile(lambda it: it.token.text != ";", sides[1])))
    sides[1][clause:] = [Near(token, nearness / 2) for token, nearness in sides[1][clause:]]
    before = sides[0][::-1]
    for place, (token, nearness) in enumerate(before):  # in "28 in May to 57", May is the first figure's
        if token.when and place > 1 and before[place - 2].token.quantity and before[place - 1].token.kind == "word":
            before[place] = Near(token, 0.65 * nearness)
    label = len(list(takewhile(lambda it: it.token.text != ":" and not it.token.quantity, before)))
    if at <= _REACH and label < min(len(before), _LABEL) and before[label].token.text == ":":  # it heads the whole line
        before[:label] = [Near(token, max(nearness, _LEAD)) for token, nearness in before[:label]]
    return [*before, Near(tokens[at], 0.0), *sides[1]]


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
                    is_later = not asking.later_words.isdisjoint(label_words(asking.text(at + 1)))
                    yield Ranking(end, int(size), asking.tokens[at].nearness * (_LATER if is_later else 1.0))
