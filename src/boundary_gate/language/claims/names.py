"""The names around a figure that it may belong to, such as a segment's or a region's."""

from collections.abc import Iterable
from itertools import dropwhile, pairwise, takewhile

from boundary_gate.language.claims.clauses import COMPARISONS, Slot, has_item
from boundary_gate.language.claims.figure import NO_TERMS, Figure, Terms
from boundary_gate.language.claims.labels import header_terms, names_item, plain_names, terms_of
from boundary_gate.language.claims.segment import Segment
from boundary_gate.language.lexicon import load
from boundary_gate.language.parse.tokens import Token
from boundary_gate.language.parse.vocabulary import RESTRICTING, is_item, is_specific, phrases, words

_OPENERS, _INCLUDING = words("openers"), words("including")
_HAVING = words("having")
_LIST_GLUE = COMPARISONS | {",", ";", "and", "/", ")"}
_WHOLE = frozenset(phrases(load("words")["whole"]))


def line_topic(tokens: list[Token]) -> Terms:
    """The few words before a colon that open a line, as in "Leeds: sales of $5, up 3%"."""
    colon = next((at for at, token in enumerate(tokens[:10]) if token.text in (":", "—")), 0)
    return NO_TERMS if not colon or any(token.quantity for token in tokens[:colon]) else terms_of(tokens[:colon])


def proper_names(tokens: list[Token], among: Terms) -> Terms:
    """The capitalised words that narrow an item."""
    return frozenset(
        t.term for t in tokens if t.capital and t.term in among and is_specific(t.term) and not is_item(t.term)
    )


def carried_on(scope: Terms, slot: Slot, previous: Figure | None) -> Terms:
    """The names so far in a sentence. "While the other unit" turns away from them; "it" takes up an owner."""
    said = [token.text for token in slot.head]
    if previous is None:
        return scope
    if any(a in ("while", "whereas") and b == "the" for a, b in pairwise(said)):
        return NO_TERMS
    return scope | {previous.owner} if previous.owner and "it" in said else scope


def capitalised(tokens: Iterable[Token]) -> Terms:
    return plain_names(terms_of([token for token in tokens if token.capital])) - RESTRICTING


def rivals(figure: Figure, slot: Slot, previous: Figure | None) -> Terms:
    """The names that were the last figure's and are not this one's, as "North" is in "North 7%, South 9%"."""
    own = [*slot.head, *slot.tail]
    if previous is None or figure.dimension != previous.dimension or any(t.text in _INCLUDING for t in slot.head):
        return NO_TERMS
    theirs = capitalised(previous.phrase) - ({previous.owner} if not figure.owner else set())
    is_total = [token.term or token.text for token in slot.head if token.text not in _LIST_GLUE] == ["total"]
    if is_total or any(token.text in _WHOLE for token in own):
        return theirs - terms_of(own)
    if slot.depth and not (slot.head and slot.token.text.startswith("(")):  # but "North (7%) beat South (5%)"
        return NO_TERMS
    compares = any(token.text in COMPARISONS - {"from"} for token in slot.head[-2:]) or slot.lead in COMPARISONS
    if capitalised(own if compares else slot.head) - theirs:
        return (theirs | (previous.scope if figure.owner else NO_TERMS)) - terms_of(own)
    if capitalised(slot.tail) - theirs:  # "Cloud grew 9% in Europe and 5% in Asia"
        return capitalised(t for t in previous.phrase if t.start > previous.quantity.start) - terms_of(own)
    is_listed = all(token.term or token.text in _LIST_GLUE for token in slot.head)
    is_listed &= bool(previous.subject) and not names_item(previous.label | figure.label)
    has_name = plain_names(terms_of(own)) - previous.label
    return plain_names(previous.label) - terms_of(own) if is_listed and has_name else NO_TERMS


class Subjects:
    """The names that one sentence leaves for the next: its line's, and those that it opened with."""

    def __init__(self) -> None:
        self._line = self._opening = NO_TERMS

    def taken_up(self, tokens: list[Token], *, opens_line: bool) -> Terms:
        """The names that a sentence goes on with, after "Leeds: ..." or by an "it". It is then the last sentence."""
        topic = line_topic(tokens)
        if opens_line or topic:
            self._line = topic if topic == capitalised(tokens[:10]) & topic else NO_TERMS
        if opens_line and 0 < len(tokens) < 4 and all(token.term for token in tokens):  # "*Residential water.* Sales"
            self._line = plain_names(terms_of(tokens))
        if opens_line and (row := _name_of_row(tokens)):
            self._line = row
        if tokens and tokens[0].text in ("it", "its"):
            return self._line | self._opening
        run = takewhile(lambda token: token.capital or token.text == "&", tokens)
        self._opening = capitalised(run)
        return NO_TERMS if capitalised(tokens) else self._line


def _name_of_row(tokens: list[Token]) -> Terms:
    """The name that opens a line such as "North 5,767 / 520"."""
    name = list(takewhile(lambda token: token.capital and token.term, tokens[:4]))
    after = ["#" if token.quantity else token.text for token in tokens[len(name) : len(name) + 3]]
    return capitalised(name) if after == ["#", "/", "#"] and not has_item(name) else NO_TERMS


def opening_name(tokens: list[Token]) -> str:
    """The name that a sentence on some item opens with, as in "Acme's sales", "Acme had" and "Acme FY24 sales"."""
    run = list(takewhile(lambda token: token.capital and token.term, tokens[:4]))
    after = tokens[len(run) : len(run) + 1]
    if not (run and after and capitalised(run[:1])) or has_item(run):
        return ""
    is_subject = after[0].text == "s" or after[0].text in _HAVING or after[0].when is not None or has_item(after)
    return run[0].term if is_subject and has_item(tokens) else ""


def is_whole(figure: Figure) -> bool:
    return "total" in figure.label or any(token.text in ("top line", "bottom line") for token in figure.phrase)


def names_before(slot: Slot, clause: list[Token]) -> Terms:
    """A name that opens the sentence outside the figure's own clause, as in "Europe led with sales of $5"."""
    head = slot.head
    if not head or head[0].start:
        return NO_TERMS
    if head[0].text in _OPENERS:  # "Among the smaller units, Europe led"
        head = list(dropwhile(lambda token: token.text != ",", head))[1:]
    run = list(takewhile(lambda token: token.capital and token.term, head))
    owns = any(token.text in _HAVING for token in head[len(run) : len(run) + 1])  # "Europe had sales of $5 and"
    apart = run and (owns or not any(token is run[0] for token in clause)) and not has_item(run)
    return plain_names(terms_of(run)) if apart else NO_TERMS


def name_over(segment: Segment) -> Terms:
    """The nearest heading's words, if they are few and name no item. One that is only an item is passed over."""
    terms = next((terms for frame in segment.frames[:3] if plain_names(terms := header_terms([frame]))), NO_TERMS)
    return plain_names(terms) - RESTRICTING if len(terms) < 5 and not names_item(terms) else NO_TERMS
