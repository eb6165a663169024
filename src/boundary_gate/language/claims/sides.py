"""Deal names out to figures that are listed in the same order: "A vs B" over "38% vs 40%"."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import dropwhile, pairwise, takewhile
from typing import NamedTuple

from boundary_gate.language.claims.clauses import COPULAS, Slot, has_content, has_item, is_spread
from boundary_gate.language.claims.figure import NO_TERMS, Figure, Terms
from boundary_gate.language.claims.labels import name_of, names_item, terms_of
from boundary_gate.language.claims.names import capitalised
from boundary_gate.language.claims.segment import Segment
from boundary_gate.language.claims.timing import figure_lists
from boundary_gate.language.parse.tokens import Token
from boundary_gate.language.parse.vocabulary import is_item, is_specific, per_share, words

_LINKS = {"vs": "vs", "versus": "vs", "/": "/"}
_AFTER_THAN = frozenset(("vs", "versus", "against", "compared"))
_OUT_OF = frozenset(("/", "of", "out"))
_ARMS = words("groups", "arms")
_BEATING = words("scores", "beating")
_AMONG = ("in", "among", "with")
_ARTICLES = ("the", "a", "an", "those", "their", "its")
_NAMES_GROUP = ("in", "for", "with", "on", "among", "at")
_LONGEST_NAME = 4  # words
_LONGEST_HEADING = 40  # tokens


Pair = tuple[list[int], list[int]]
"""The positions of the figures on each side."""


class Sides(NamedTuple):
    """Two names, and the link that stands between them and between their figures."""

    link: str
    names: tuple[list[Token], list[Token]]
    text: str


class Standing:
    """The sides that were last named. They hold until the next heading, or a paragraph that does not use them."""

    def __init__(self) -> None:
        self._sides: Sides | None = None
        self._block = self._depth = 0
        self._is_headed = False

    def note(self, own: Sides | None, tokens: list[Token], segment: Segment) -> None:
        own = None if own and own.link == "than" else own
        if not (own or self._sides) or any(token.quantity for token in _outside_brackets(tokens)):
            return
        is_title = segment.opens_line and not segment.text.rstrip().endswith((".", ":"))
        if own or (is_title and segment.block > self._block and len(segment.frames) <= self._depth):
            self._sides, self._block, self._depth, self._is_headed = own, segment.block, len(segment.frames), True

    def pair(self, figures: list[Figure], slots: list[Slot], own: Sides | None, segment: Segment) -> list[Figure]:
        """Deal out a sentence's own sides, or else these. Returns the first figure of each pair."""
        is_standing = self._sides is not None and segment.block <= self._block + 1
        sides = own or (self._sides if is_standing else None)
        compared = _compared(slots) if len(slots) > 1 else []
        firsts = _deal_pairs(figures, slots, sides, compared) if sides else []
        if firsts and not own:
            self._block = segment.block
        elif not (is_standing and self._is_headed):  # an order that one sentence sets holds for the next
            said = own if own and (firsts or own.link == "vs") else _named_after(slots, compared, segment.text)
            if said and said.link != "/" and not any(has_item(name) for name in said.names):
                self._sides, self._is_headed = said._replace(link="vs"), False
                self._block, self._depth = segment.block, len(segment.frames)
        return firsts


def _compared(slots: list[Slot]) -> list[Pair]:
    """Each "a vs b", where a side may be several figures: "3 ± 1", "12/50" or "12 (24%)"."""
    if all(_AFTER_THAN.isdisjoint(token.text for token in slot.head) for slot in slots[1:]):
        return []
    groups: list[list[int]] = []
    for at, slot in enumerate(slots):
        said = {token.text for token in slot.head}
        is_whole = bool(said) and said <= _OUT_OF and slots[at - 1].token.text.isdecimal()
        is_aside = groups and slot.depth > slots[groups[-1][0]].depth and not slots[at - 1].tail
        if groups and (is_spread(slot) or is_whole or (is_aside and said <= {"(", "["})):
            groups[-1].append(at)
        else:
            groups.append([at])
    return [
        (first, second)
        for first, second in pairwise(groups)
        if not _AFTER_THAN.isdisjoint(token.text for token in slots[second[0]].head)
        and not has_content(slots[second[0]].head)
    ]


def _named_after(slots: list[Slot], compared: list[Pair], text: str) -> Sides | None:
    """The sides of "3 with ketamine vs 4 with saline"."""
    for pair in compared:
        left, right = (slots[group[-1]].tail for group in pair)
        if left and right and left[0].text in _NAMES_GROUP and right[0].text in _NAMES_GROUP:
            return _sides("vs", _name_at(left[1:]), _name_at(right[1:]), text)
    return None


def _deal_pairs(figures: list[Figure], slots: list[Slot], sides: Sides, compared: list[Pair]) -> list[Figure]:
    pairs = [] if sides.link == "/" else [pair for pair in compared if len(pair[0]) + len(pair[1]) > 2]
    taken = {at for pair in pairs for group in pair for at in group}
    pairs += [([run[0]], [run[1]]) for run in figure_lists(slots) if len(run) == 2 and taken.isdisjoint(run)]
    if sides.link == "than":  # it must speak for the sentence's first figures
        opening = next((pair for pair in (*compared, *pairs) if pair[0][0] == 0), ([0], [1]))
        if len(slots) < 2 or not _follows_than(figures[0], figures[opening[1][0]], slots[opening[1][0]], sides):
            return []
        pairs = [opening, *((a, b) for a, b in pairs if a[0] > opening[1][-1] and slots[b[0]].lead in _AFTER_THAN)]
    firsts = []
    for left, right in sorted(pairs):
        second = replace(slots[right[0]], tail=slots[right[-1]].tail)
        if _pair(figures[left[0]], figures[right[0]], second, sides):
            firsts.append(figures[left[0]])
            for a, b in zip(left[1:], right[1:], strict=False):
                _deal([figures[a], figures[b]], sides.names, sides.text)
    return firsts


def _follows_than(first: Figure, second: Figure, slot: Slot, sides: Sides) -> bool:
    said = {token.text for token in slot.head}
    is_linked = not _AFTER_THAN.isdisjoint(said) or (said == {"and"} and "respectively" in sides.text)
    has_names = has_content(slot.head) or capitalised(slot.tail)
    return is_linked and not has_names and first.dimension in (second.dimension, None)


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
    if linked or ("than" not in said and "compared" not in said):
        return linked
    opening = list(takewhile(lambda token: not token.quantity, tokens))
    if said.count("than") == 1 and all(token.text != "than" for token in opening):
        # In "nausea (12% vs 20%) was rarer with A than with B", the names come last.
        opening = list(takewhile(lambda token: not token.quantity, _outside_brackets(tokens)))
    return _around_than(opening, text) if said.count("than") < 2 else None


def _sides(link: str, first: list[Token], second: list[Token], text: str) -> Sides | None:
    is_named = has_content(first) and has_content(second) and terms_of(first) != terms_of(second)
    return Sides(link, (first, second), text) if is_named else None


def _around_than(opening: list[Token], text: str) -> Sides | None:
    """The first side has the preposition or the noun of the second, or else is the sentence's subject."""
    said = [token.text for token in opening]
    at = next((said.index(word) for word in ("than", "compared") if word in said), len(said))
    before, after = opening[:at], opening[at + 1 + (said[at : at + 1] == ["compared"]) :]
    after = after[1:] if after and after[0].text in ("those", "that") else after
    if not after or any(token.when is not None for token in after[:3]):
        return None
    if not before:  # "Compared with saline, ketamine"
        subject = list(dropwhile(lambda token: token.text != ",", after))[1:]
        return _sides("than", _name_at(subject), _name_at(after), text)
    arm = next((n for n in range(at - 1, 0, -1) if said[n] in _ARMS), 0)
    if after[0].text in _NAMES_GROUP:
        start = next((n + 1 for n in range(at - 1, -1, -1) if before[n].text == after[0].text), at)
        after = after[1:]
    elif arm:  # "lower in the ketamine group than the saline group"
        start = arm - len(list(takewhile(_is_naming, reversed(before[:arm]))))
    elif (named := len(list(takewhile(_is_naming, reversed(before))))) < at and before[-named - 1].text in _AMONG:
        start = at - named  # "higher in men than women"
    else:
        start = next((n for n, token in enumerate(before) if _is_naming(token)), at)
        if start and before[start - 1].text in _NAMES_GROUP:
            return None  # "In Leeds, more men than women"
        if said[at] == "compared" and not COPULAS.isdisjoint(said[:at]):
            return None  # in "pain was lower compared with saline", the subject is no side
    return _sides("than", _name_at(before[start:]), _name_at(after), text)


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
    return _sides(_LINKS[tokens[at].text], first, second, text)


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


def repeat_order(figures: list[Figure], slots: list[Slot]) -> None:
    """In "12% in men and 15% in women at first, and 20% and 25% later", the second pair is in the first one's order."""
    names: tuple[Terms, Terms] | None = None
    dimension = None
    for at in range(1, len(slots)):
        first, second, link = figures[at - 1], figures[at], [token.text for token in slots[at].head]
        if link not in (["and"], ["vs"], ["versus"]) or first.dimension != second.dimension:
            continue
        left, right = first.side or _group_of(slots[at - 1]), second.side or _group_of(slots[at])
        if left - right and right - left and not (first.when != second.when or second.relation != first.relation):
            names, dimension = (left - right, right - left), first.dimension
        elif names and first.dimension == dimension and not (first.side or slots[at - 1].tail):
            later = terms_of(slots[at].tail)
            is_named = not (later | terms_of(slots[at - 1].head)).isdisjoint(names[0] | names[1])
            if is_named or any(token.when is not None or token.text == "and" for token in slots[at].tail):
                continue
            for figure, (own, others) in zip((first, second), (names, names[::-1]), strict=True):
                figure.side, figure.other_sides = own | later, others
                figure.label, figure.firm = (figure.label - others) | own | later, (figure.firm - others) | own


def deal_result(figures: list[Figure], slots: list[Slot], text: str) -> None:
    """In "Adams beat Brown 55% to 45%", the larger figure is the winner's."""
    head = slots[0].head
    verb = next((at for at, token in enumerate(head) if token.text in _BEATING), 0)
    if not verb or [token.text for token in slots[1].head] not in (["to"], ["-"], ["–"]):
        return
    first, second = figures[:2]
    is_passive = head[verb - 1].text in COPULAS
    subject = list(takewhile(_is_name, reversed(head[: verb - is_passive])))[::-1]
    other = list(takewhile(_is_name, head[verb + 1 + is_passive :]))
    is_alike = first.dimension == second.dimension and slots[0].lead != "from"
    if is_alike and _sides("vs", subject, other, text):
        is_subjects = (first.quantity.size > second.quantity.size) != is_passive
        _deal([first, second], (subject, other) if is_subjects else (other, subject), text)


def _is_name(token: Token) -> bool:
    return token.capital and _is_naming(token)


def _group_of(slot: Slot) -> Terms:
    """The name after a figure: "men" in "12% in men"."""
    tail = slot.tail[1:] if slot.tail and slot.tail[0].text in _NAMES_GROUP else slot.tail
    return NO_TERMS if has_item(tail) else terms_of(_name_at(tail))


def pair_with_later(figures: list[Figure], opening: Slot, segment: Segment) -> None:
    """Deal out the names of "was X and Y in A and B, respectively"."""
    after = [token for token in figures[-1].tokens if token.start >= figures[-1].quantity.end][:_LONGEST_HEADING]
    listed = list(takewhile(lambda token: token.text != "respectively", _outside_brackets(after)))
    start = next((at for at, token in enumerate(listed) if token.text in _NAMES_GROUP), None)
    if start is None or any(token.when is not None for token in listed[start:]):
        return
    parts: list[list[Token]] = [[]]
    for token in listed[start:]:
        if token.text in (",", "and", "vs", "versus"):
            parts.append([])
        else:
            parts[-1].append(token)
    parts = _with_shared_heads([part for part in parts if has_content(part) or _numbers(part)])
    if len(parts) == len(figures) and has_content(opening.head):
        for figure in figures[1:]:
            figure.label, figure.firm = figure.label | figures[0].label, figure.firm | figures[0].firm
            figure.name, figure.subject = figures[0].name, figures[0].subject
        _deal(figures, parts, segment.text)


def _with_shared_heads(parts: list[list[Token]]) -> list[list[Token]]:
    """In "pain in men and women, and relief in men and women", each outcome goes with both groups."""
    whole, head = [], list[Token]()
    for part in parts:
        cut = next((at for at in range(len(part) - 1, 0, -1) if part[at].text in _NAMES_GROUP), 0)
        head = part[:cut] if cut else head
        whole.append(part if cut else head + part)
    return whole


def _numbers(name: list[Token]) -> Terms:
    """The doses and times in a name, as words."""
    said = (f"{token.quantity.size:.10g}" if token.quantity else "1" * (token.text == "one") for token in name)
    return frozenset(filter(None, said))


def _deal(figures: list[Figure], names: Sequence[list[Token]], text: str) -> None:
    everyone = terms_of(token for name in names for token in name)
    numbers = NO_TERMS.union(*map(_numbers, names))
    written = {word for name in names for word in name_of(name, text).split()}
    for figure, name in zip(figures, names, strict=True):
        own = terms_of(name)
        others = everyone - own
        figure.side, figure.other_sides = own | _numbers(name), others | (numbers - _numbers(name))
        if names_item(own):
            others |= frozenset(filter(is_item, figure.subject)) - own
        figure.label = per_share((figure.label - others) | own)
        figure.firm = per_share((figure.firm - others) | frozenset(filter(is_specific, own)))
        figure.subject, figure.scope = figure.subject - others, figure.scope - others
        figure.context, figure.heading = figure.context - others, figure.heading - others
        figure.name = " ".join((*(word for word in figure.name.split() if word not in written), name_of(name, text)))
        figure.when, figure.dating, figure.versus = figures[0].when, figures[0].dating, figures[0].versus
