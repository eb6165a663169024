"""The names around a figure that it may belong to, such as a segment's or a region's."""

from itertools import dropwhile, pairwise, takewhile

from boundary_gate.language.claims.clauses import Slot, has_item
from boundary_gate.language.claims.figure import NO_TERMS, Figure, Terms
from boundary_gate.language.claims.labels import header_terms, names_item, plain_names, terms_of
from boundary_gate.language.claims.segment import Segment
from boundary_gate.language.parse.tokens import Token
from boundary_gate.language.parse.vocabulary import RESTRICTING, is_item, is_specific, words

_OPENERS = words("openers")


def line_topic(tokens: list[Token]) -> Terms:
    """The few words before a colon that open a line, as in "Leeds: sales of $5, up 3%"."""
    colon = next((at for at, token in enumerate(tokens[:10]) if token.text in (":", "—")), 0)
    return NO_TERMS if any(token.quantity for token in tokens[:colon]) else terms_of(tokens[:colon])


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
    apart = run and not any(token is run[0] for token in clause) and not has_item(run)
    return plain_names(terms_of(run)) if apart else NO_TERMS


def name_over(segment: Segment) -> Terms:
    """The nearest heading's words, if they are few and name no item."""
    terms = header_terms(segment.frames[:1])
    return plain_names(terms) - RESTRICTING if len(terms) < 5 and not names_item(terms) else NO_TERMS
