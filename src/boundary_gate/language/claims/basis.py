"""The basis that a figure is on: adjusted or as reported, forecast or what happened."""

import re
from collections.abc import Sequence
from itertools import takewhile

from boundary_gate.language.claims.clauses import Slot
from boundary_gate.language.claims.figure import NO_TERMS, Figure, Terms
from boundary_gate.language.claims.labels import header_terms, names_item, terms_of
from boundary_gate.language.claims.segment import Segment
from boundary_gate.language.lexicon import load
from boundary_gate.language.parse.tokens import Token, label_terms
from boundary_gate.language.parse.units import any_of
from boundary_gate.language.parse.vocabulary import ITEMS, RECASTING, is_item, root, stem, words

BASES = frozenset(label_terms(load("words")["basis"]["headed"]))
_ADJUSTED = BASES - {"gaap", *label_terms("restated")}
_OF_SALES = frozenset(label_terms(load("words")["basis"]["of_sales"]))
_BRIDGING = re.compile(rf"\b(?:{any_of(words('basis', 'bridging'))})\b", re.IGNORECASE)
_UNADJUSTED, _EXCLUDING, _REVISING = (words("basis", key) for key in ("unadjusted", "excluding", "revising"))
_HAPPENED = words("basis", "happened")
_RECASTING, _OPENING = frozenset(map(root, RECASTING)), root(stem("beginning"))
_BALANCES, _BEFORE_BALANCE = words("basis", "balances"), words("basis", "before_balance")
_BASIS = stem("basis")
_LASTING = frozenset(("~outside", "~assumed", "~forecast", "~altered"))


def lasting_cues(terms: Terms | set[str]) -> Terms:
    """The cues that hold for the figures after them too."""
    return _LASTING.intersection(terms)


def cues_over(segment: Segment, tokens: list[Token]) -> Terms:
    """The cues that headings set. "Without" reaches only what stands straight under it, and a question sets none."""
    if not (segment.labels or segment.frames):
        return NO_TERMS
    frames = [frame for frame in segment.frames[:2] if not frame.text.endswith("?")]
    near = {term for header in (*segment.labels, *frames[:1]) for term in header.terms}
    farther = {term for frame in frames[1:] for term in frame.terms} - {"~altered"}
    cues = lasting_cues(near | farther)
    return cues - {"~forecast"} if "~forecast" in cues and not segment.labels and _has_happened(tokens) else cues


def _has_happened(tokens: list[Token]) -> bool:
    """As in "EPS was $2 in Q1", but not "Q1 EPS was raised to $2", "Q1 EPS $2 (was $1)" or a range."""
    opening = {token.text for token in takewhile(lambda token: not token.quantity, tokens)}
    is_range = any(token.quantity and token.quantity.ranged for token in tokens)
    is_dated = any(token.when is not None for token in tokens)
    return is_dated and not is_range and not _HAPPENED.isdisjoint(opening) and _REVISING.isdisjoint(opening)


def set_basis(figure: Figure, slot: Slot, segment: Segment, opening: Terms) -> None:
    """A figure's own basis replaces the one that it took over. With none, it has its sentence's or its heading's."""
    dropped = _ruled_out(slot, segment)
    if (noted := terms_of(slot.asides)) and noted - {_BASIS} <= BASES:  # "$2 (GAAP) and $3 (non-GAAP)"
        _drop(figure, BASES - terms_of([*slot.head, *slot.tail]) - header_terms(segment.labels))
        _add(figure, noted & BASES)
    if figure.label.isdisjoint(BASES) and not dropped & opening:
        _add(figure, opening if _opening_basis(slot) else _fitting(opening, figure))
    if dropped:
        _drop(figure, dropped)
    elif segment.frames and figure.label.isdisjoint(BASES):
        _add(figure, _basis_over(figure, segment))


def sentence_basis(slot: Slot, so_far: Terms) -> Terms:
    """The basis that a phrase sets for the rest of its sentence, until a figure has another."""
    is_ended = any(token.term in BASES - so_far or token.text in (";", "but", "while") for token in slot.head)
    return _opening_basis(slot) or (NO_TERMS if is_ended or (so_far and _is_unadjusted(slot)) else so_far)


def close_basis(figure: Figure, slot: Slot) -> None:
    """Read a basis that ends a sentence after a comma: "EPS was $2, excluding special items"."""
    end = (slot.tail or [slot.token])[-1].end
    rest = [token for token in figure.tokens[-6:] if token.start >= end]
    said = terms_of(rest) - {_BASIS}
    if said and said <= BASES and rest[0].text == "," and rest[0].start - end < 2 and figure.label.isdisjoint(BASES):
        _add(figure, said)


def share_basis(low: Figure, high: Figure, high_slot: Slot, segment: Segment) -> None:
    """A basis after a range is that of both ends."""
    if low.label is high.label and (dropped := _ruled_out(high_slot, segment)):
        _drop(low, dropped)
        _drop(high, dropped)


def takes_out(tokens: Sequence[Token]) -> bool:
    """Whether there is a basis such as "excluding special items", which alters the figures after it too."""
    return any(token.term in BASES and token.text.partition(" ")[0] in _EXCLUDING for token in tokens)


def _add(figure: Figure, basis: Terms) -> None:
    if basis:
        figure.label, figure.firm = figure.label | basis, figure.firm | basis


def _drop(figure: Figure, basis: Terms) -> None:
    figure.label, figure.firm = figure.label - basis, figure.firm - basis
    figure.subject, figure.scope = figure.subject - basis, figure.scope - basis


def _ruled_out(slot: Slot, segment: Segment) -> Terms:
    said = terms_of([*slot.head, *slot.tail]) & BASES
    if said & _ADJUSTED:
        return frozenset({"gaap"}) - said
    return _ADJUSTED - header_terms(segment.labels) if _is_unadjusted(slot) else NO_TERMS


def _opening_basis(slot: Slot) -> Terms:
    """As in "On an adjusted basis, EPS was" and "Excluding these items, EPS was"."""
    head = slot.head[:9]
    if len(head) > 1 and head[0].text == "and" and head[1].term in BASES and not takes_out(head[1:2]):
        return NO_TERMS  # it ends the last figure's "on a reported and organic basis"
    for at, token in enumerate(head[:-1]):
        is_phrase = " " in token.text or (at > 0 and head[at - 1].text == "as")
        if head[at + 1].text == "," and (token.text == "basis" or (token.term in BASES and is_phrase)):
            return terms_of(head[: at + 1]) & BASES
    return NO_TERMS


def _fitting(basis: Terms, figure: Figure) -> Terms:
    """The part of a basis that is for such an item: sales are organic, and profits adjusted."""
    if not basis or "@revenue" in figure.label:
        return basis & _OF_SALES
    is_profit = any(ITEMS[term].signed or ITEMS[term].unit == "%" for term in figure.label if term in ITEMS)
    return basis - _OF_SALES if is_profit else NO_TERMS


def _is_unadjusted(slot: Slot) -> bool:
    """Before a figure, "reported" may be just the verb."""
    before = [token.text for token in slot.head if token.term or len(slot.head) < 4]
    return not _UNADJUSTED.isdisjoint(before + [token.text for token in slot.tail[:4]])


def _basis_over(figure: Figure, segment: Segment) -> Terms:
    frame = next((frame for frame in segment.frames[:2] if BASES.intersection(frame.terms)), None)
    if frame is None or names_item(frame.terms) or _BRIDGING.search(frame.text) or len(frame.text) > 50:
        return NO_TERMS
    basis = BASES.intersection(frame.terms)
    return NO_TERMS if "gaap" in basis and basis & _ADJUSTED else _fitting(basis, figure)


def is_recast(figure: Figure) -> bool:
    """Whether its own name makes it an amount that no main statement gives: an adjusted one, or an opening balance."""
    named = figure.label if names_item(figure.label) else figure.label | figure.subject
    said = _RECASTING.intersection(map(root, named))
    if said != {_OPENING}:
        return bool(said)
    tokens = figure.tokens[:120]
    openings = [at for at, token in enumerate(tokens) if token.term and root(token.term) == _OPENING]
    return not openings or any(_opens_balance(tokens[at + 1 : at + 5], named) for at in openings)


def _opens_balance(after: Sequence[Token], named: Terms) -> bool:
    """As in "opening cash" and "the start of the year", but not "opening-week sales" or "opened 4 stores"."""
    word = next((token for token in after if token.text not in _BEFORE_BALANCE), None)
    if word is None or word.kind == "mark":
        return names_item(named)
    return word.when is not None or word.text in _BALANCES or bool(word.term and is_item(word.term))
