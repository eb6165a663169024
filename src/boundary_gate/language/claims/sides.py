"""Deal names out to figures that are listed in the same order: "A vs B" over "38% vs 40%"."""

from collections.abc import Iterator, Sequence
from itertools import dropwhile, takewhile
from typing import NamedTuple

from boundary_gate.language.claims.clauses import Slot, has_content
from boundary_gate.language.claims.figure import NO_TERMS, Figure
from boundary_gate.language.claims.labels import name_of, names_item, terms_of
from boundary_gate.language.claims.names import capitalised
from boundary_gate.language.claims.segment import Segment
from boundary_gate.language.claims.timing import figure_lists
from boundary_gate.language.parse.tokens import Token
from boundary_gate.language.parse.vocabulary import is_item, is_specific, per_share

_LINKS = {"vs": "vs", "versus": "vs", "/": "/"}
_AFTER_THAN = frozenset(("vs", "versus", "against", "compared"))
_AMONG = ("in", "among", "with")
_ARTICLES = ("the", "a", "an", "those", "their", "its")
_NAMES_GROUP = ("in", "for", "with", "on", "among", "at")
_LONGEST_NAME = 4  # words
_LONGEST_HEADING = 40  # tokens


class Sides(NamedTuple):
    """Two names, and the link that stands between them and between their figures."""

    link: str
    names: tuple[list[Token], list[Token]]
    text: str


class Standing:
    """The sides that a heading has named. They hold until the next heading, or a paragraph that does not use them."""

    def __init__(self) -> None:
        self._sides: Sides | None = None
        self._block = self._depth = 0

    def note(self, own: Sides | None, tokens: list[Token], segment: Segment) -> None:
        own = None if own and own.link == "than" else own
        if not (own or self._sides) or any(token.quantity for token in _outside_brackets(tokens)):
            return
        is_title = segment.opens_line and not segment.text.rstrip().endswith((".", ":"))
        if own or (is_title and segment.block > self._block and len(segment.frames) <= self._depth):
            self._sides, self._block, self._depth = own, segment.block, len(segment.frames)

    def pair(self, figures: list[Figure], slots: list[Slot], own: Sides | None, block: int) -> list[Figure]:
        """Deal out a sentence's own sides, or else these. Returns the first figure of each pair."""
        sides = own or (self._sides if block <= self._block + 1 else None)
        if sides is None:
            return []
        pairs = [run for run in figure_lists(slots) if len(run) == 2]
        if sides.link == "than":  # it must speak for the two figures straight after it
            if len(slots) < 2 or not _follows_than(figures, slots[1], sides):
                return []
            pairs = [[0, 1], *([a, b] for a, b in pairs if a > 1 and slots[b].lead in _AFTER_THAN)]
        firsts = [figures[a] for a, b in pairs if _pair(figures[a], figures[b], slots[b], sides)]
        if firsts and not own:
            self._block = block
        return firsts


def _follows_than(figures: list[Figure], second: Slot, sides: Sides) -> bool:
    said = {token.text for token in second.head}
    is_linked = not _AFTER_THAN.isdisjoint(said) or (said == {"and"} and "respectively" in sides.text)
    has_names = has_content(second.head) or capitalised(second.tail)
    return is_linked and not has_names and figures[0].dimension == figures[1].dimension


def _outside_brackets(tokens: Sequence[Token]) -> Iterator[Token]:
    depth = 0
    for token in tokens:
        depth += token.text == "("
        if not depth and not (token.quantity and token.quantity.bracketed):
            yield token
        depth = max(0, depth - (token.text == ")"))


def read_sides(tokens: list[Token], text: str) -> Sides | None:
    """The "A vs B", "(A / B)" or "higher in A than in B" that a sentence has before its figures."""
    said = [token.text for token in tokens]
    linked = None if _LINKS.keys().isdisjoint(said) else _linked_sides(tokens, text)
    return linked or (_around_than(tokens, text) if said.count("than") == 1 else None)


def _around_than(tokens: list[Token], text: str) -> Sides | None:
    """The first side has the preposition of the second, or else is the sentence's subject."""
    opening = list(takewhile(lambda token: not token.quantity, tokens))
    at = next((n for n, token in enumerate(opening) if token.text == "than"), 0)
    if not at or at + 1 == len(opening):
        return None
    before, after = opening[:at], opening[at + 1 :]
    if after[0].text in _NAMES_GROUP:
        start = next((n + 1 for n in range(at - 1, -1, -1) if before[n].text == after[0].text), at)
        after = after[1:]
    elif (named := len(list(takewhile(_is_naming, reversed(before))))) < at and before[-named - 1].text in _AMONG:
        start = at - named  # "higher in men than women"
    else:
        start = next((n for n, token in enumerate(before) if _is_naming(token)), at)
        if start and before[start - 1].text in _NAMES_GROUP:
            return None  # "In Leeds, more men than women"
    first, second = _name_at(before[start:]), _name_at(after)
    if not (has_content(first) and has_content(second)) or terms_of(first) == terms_of(second):
        return None
    return Sides("than", (first, second), text)


def _name_at(tokens: list[Token]) -> list[Token]:
    return list(takewhile(_is_naming, dropwhile(lambda token: token.text in _ARTICLES, tokens)))[:_LONGEST_NAME]


def _linked_sides(tokens: list[Token], text: str) -> Sides | None:
    opening = list(takewhile(lambda token: not token.quantity, _outside_brackets(tokens)))
    end = next((token.start for token in _outside_brackets(tokens) if token.quantity), len(text))
    before = [token for token in tokens if token.start < end]
    if len(before) > _LONGEST_HEADING:
        return None
    for start in (at for at, token in enumerate(before) if token.text == "("):
        inside = list(takewhile(lambda token: token.text != ")", before[start + 1 :]))
        if not any(token.quantity for token in inside) and (sides := _around_link(inside, text)):
            return sides
    sides = _around_link(opening, text)
    return sides if sides and sides.link == "vs" else None


def _around_link(tokens: list[Token], text: str) -> Sides | None:
    links = [at for at, token in enumerate(tokens) if token.text in _LINKS]
    if len(links) != 1:
        return None
    at = links[0]
    if tokens[at].text == "/" and not text.startswith(" ", tokens[at].end):
        return None  # "(mg/kg)"
    first = list(takewhile(_is_naming, reversed(tokens[:at])))[:_LONGEST_NAME][::-1]
    second = list(takewhile(_is_naming, tokens[at + 1 :]))[:_LONGEST_NAME]
    if not (has_content(first) and has_content(second)) or terms_of(first) == terms_of(second):
        return None
    return Sides(_LINKS[tokens[at].text], (first, second), text)


def _is_naming(token: Token) -> bool:
    return token.term[:1] not in ("", "~")


def _pair(first: Figure, second: Figure, slot: Slot, sides: Sides) -> bool:
    """Give two figures a side each, unless their own words say whose they are. `slot` is the second's."""
    own = (*slot.head, *slot.tail, *slot.asides)
    if sides.link not in ("than", _LINKS.get(slot.lead)) or any(token.when is not None for token in own):
        return False
    if has_content(slot.tail) and slot.tail[0].text in _NAMES_GROUP:
        return False  # "9% on aspirin vs 14% on placebo"
    left, right = map(terms_of, sides.names)
    nearest = (first.label | terms_of(own), first.scope, first.heading)
    said = next((terms for terms in nearest if terms & (left | right)), NO_TERMS)
    is_one_sides = said.isdisjoint(left - right) != said.isdisjoint(right - left)
    is_one_sides &= sides.link != "than"
    if is_one_sides and left - right and right - left and not (sides.link == "/" and names_item(left & said)):
        return False  # "A: 30 vs 28" compares A with its past
    if names_item(left) and names_item(first.label - left - right):
        return False
    second.label, second.firm, second.subject = second.label | first.label, second.firm | first.firm, first.subject
    _deal([first, second], sides.names, sides.text)
    return True


def pair_with_later(figures: list[Figure], opening: Slot, segment: Segment) -> None:
    """Deal out the names of "was X and Y in A and B, respectively"."""
    after = [token for token in figures[-1].tokens if token.start >= figures[-1].quantity.end][:_LONGEST_HEADING]
    listed = list(takewhile(lambda token: token.text != "respectively", _outside_brackets(after)))
    start = next((at for at, token in enumerate(listed) if token.text in _NAMES_GROUP), None)
    if start is None or any(token.quantity or token.when is not None for token in listed[start:]):
        return
    parts: list[list[Token]] = [[]]
    for token in listed[start:]:
        if token.text in (",", "and", "vs", "versus"):
            parts.append([])
        else:
            parts[-1].append(token)
    parts = [part for part in parts if has_content(part)]
    if len(parts) == len(figures) and has_content(opening.head):
        for figure in figures[1:]:
            figure.label, figure.firm = figure.label | figures[0].label, figure.firm | figures[0].firm
            figure.name, figure.subject = figures[0].name, figures[0].subject
        _deal(figures, parts, segment.text)


def _deal(figures: list[Figure], names: Sequence[list[Token]], text: str) -> None:
    everyone = terms_of(token for name in names for token in name)
    written = {word for name in names for word in name_of(name, text).split()}
    for figure, name in zip(figures, names, strict=True):
        own = terms_of(name)
        others = everyone - own
        if names_item(own):
            others |= frozenset(filter(is_item, figure.subject)) - own
        figure.label = per_share((figure.label - others) | own)
        figure.firm = per_share((figure.firm - others) | frozenset(filter(is_specific, own)))
        figure.subject, figure.scope = figure.subject - others, figure.scope - others
        figure.context, figure.heading = figure.context - others, figure.heading - others
        figure.name = " ".join((*(word for word in figure.name.split() if word not in written), name_of(name, text)))
        figure.when, figure.dating, figure.versus = figures[0].when, figures[0].dating, figures[0].versus
