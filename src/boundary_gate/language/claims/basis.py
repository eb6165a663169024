"""The basis that a figure is on: adjusted or as reported; guidance, earlier guidance or what happened."""

import re
from collections.abc import Sequence
from itertools import takewhile

from boundary_gate.language.claims.clauses import Slot
from boundary_gate.language.claims.figure import NO_TERMS, Dating, Figure, Terms
from boundary_gate.language.claims.labels import header_terms, names_item, terms_of
from boundary_gate.language.claims.segment import Segment
from boundary_gate.language.lexicon import load
from boundary_gate.language.parse.periods import When
from boundary_gate.language.parse.tokens import Token, label_terms
from boundary_gate.language.parse.units import any_of
from boundary_gate.language.parse.vocabulary import ITEMS, RECASTING, is_item, root, stem, words

BASES = frozenset(label_terms(load("words")["basis"]["headed"]))
_ADJUSTED = BASES - {"gaap", *label_terms("restated")}
_ORGANIC = frozenset(label_terms("organic"))
_BRIDGING = re.compile(rf"\b(?:{any_of(words('basis', 'bridging'))})\b", re.IGNORECASE)
_UNADJUSTED, _PRIOR, _REVISING = (words("basis", key) for key in ("unadjusted", "prior", "revising"))
_HAPPENED = words("basis", "happened")
_RECASTING, _OPENING = frozenset(map(root, RECASTING)), root(stem("beginning"))
_BALANCES, _BEFORE_BALANCE = words("basis", "balances"), words("basis", "before_balance")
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


def set_basis(figure: Figure, slot: Slot, segment: Segment) -> None:
    """A figure's own basis replaces the one that it took over. With none, it has its heading's."""
    own = [*slot.head, *slot.tail]
    said = terms_of(own) & BASES
    if said & _ADJUSTED:
        dropped = frozenset({"gaap"}) - said
    else:
        dropped = _ADJUSTED - header_terms(segment.labels) if _is_unadjusted(slot) else NO_TERMS
    if said and figure.label.isdisjoint(BASES) and _opens_with_basis(slot):
        figure.label, figure.firm = figure.label | said, figure.firm | said
    if dropped:
        figure.label, figure.firm = figure.label - dropped, figure.firm - dropped
        figure.subject, figure.scope = figure.subject - dropped, figure.scope - dropped
    elif segment.frames and figure.label.isdisjoint(BASES):
        headed = _basis_over(figure, segment)
        figure.label, figure.firm = figure.label | headed, figure.firm | headed


def _opens_with_basis(slot: Slot) -> bool:
    """As in "On an adjusted basis, EPS was"."""
    said = [token.text for token in slot.head]
    return any(word == "basis" and said[at + 1 : at + 2] == [","] for at, word in enumerate(said[:7]))


def _is_unadjusted(slot: Slot) -> bool:
    """Before a figure, "reported" may be just the verb."""
    before = [token.text for token in slot.head if token.term or len(slot.head) < 4]
    return not _UNADJUSTED.isdisjoint(before + [token.text for token in slot.tail[:4]])


def _basis_over(figure: Figure, segment: Segment) -> Terms:
    frame = next((frame for frame in segment.frames[:2] if BASES.intersection(frame.terms)), None)
    if frame is None or names_item(frame.terms) or _BRIDGING.search(frame.text) or len(frame.text) > 50:
        return NO_TERMS
    basis = BASES.intersection(frame.terms)
    if "gaap" in basis and basis & _ADJUSTED:
        return NO_TERMS
    is_profit = any(ITEMS[term].signed or ITEMS[term].unit == "%" for term in figure.label if term in ITEMS)
    return basis & _ORGANIC if "@revenue" in figure.label else basis - _ORGANIC if is_profit else NO_TERMS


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


def _is_earlier_year(figure: Figure, other: Figure | None) -> bool:
    return bool(other and figure.when and figure.when.order[0] < (other.when or When()).order[0])


def settle_guidance(figures: list[Figure], slots: list[Slot]) -> None:
    """What guidance is compared with is either earlier guidance for the same period, or an actual figure."""
    if not any(figure.versus and "~forecast" in figure.cues for figure in figures):
        return
    current = next((figure for figure in figures if not figure.versus), None)
    is_revised = any(token.text in _REVISING for token in figures[0].tokens[:120])
    for figure, slot in zip(figures, slots, strict=True):
        current = current if figure.versus else figure
        if not (figure.versus and "~forecast" in figure.cues):
            continue
        own = [*(slot.head if figure is not figures[0] else ()), *slot.tail, *slot.asides]
        is_dated = any(token.when is not None and token.text not in _PRIOR for token in own)
        is_prior = any(token.text in _PRIOR for token in own) or (is_revised and slot.lead != "vs")
        if is_prior and not is_dated:
            figure.label, figure.firm, figure.periods = figure.label | {"prior"}, figure.firm | {"prior"}, ()
            figure.when, figure.dating = (current.when, current.dating) if current else (None, Dating.NONE)
        elif is_dated and _is_earlier_year(figure, current) and not any(token.term == "~forecast" for token in own):
            figure.cues -= {"~forecast"}
