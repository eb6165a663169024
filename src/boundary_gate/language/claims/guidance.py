"""Tell new guidance from the guidance that it replaces, and from what happened."""

from boundary_gate.language.claims.clauses import Slot
from boundary_gate.language.claims.figure import Dating, Figure
from boundary_gate.language.claims.labels import names_item
from boundary_gate.language.parse.periods import When
from boundary_gate.language.parse.tokens import Token
from boundary_gate.language.parse.units import MONEY
from boundary_gate.language.parse.vocabulary import words

FORECAST = "~forecast"
_PRIOR, _REVISING, _RESTATING = (words("basis", key) for key in ("prior", "revising", "restating"))
_HAPPENED, _VERSIONS = words("basis", "happened"), words("basis", "versions") - _PRIOR


def mute_guidance_words(tokens: list[Token]) -> None:
    """In "raising guidance to a range of $4 to $5", neither "raising" nor "range" names anything."""
    if any(token.term == FORECAST for token in tokens):
        for at, token in enumerate(tokens):
            is_new_range = token.text in _VERSIONS and [after.text for after in tokens[at + 1 : at + 2]] == ["range"]
            restates = token.text in _RESTATING and any(after.term == FORECAST for after in tokens[at : at + 12])
            if restates or token.text in ("range", "ranges") or is_new_range:
                token.term = ""
        return
    for at, token in enumerate(tokens):
        if token.text == "range" and any(_opens_money_range(later) for later in tokens[at + 1 : at + 5]):
            token.term = ""


def _opens_money_range(token: Token) -> bool:
    return bool(token.quantity and token.quantity.ranged and token.quantity.dimension == MONEY)


def settle_guidance(figures: list[Figure], slots: list[Slot]) -> None:
    """What guidance is compared with is either earlier guidance for the same period, or an actual figure."""
    if _revises_range(figures):
        for figure in figures:
            figure.cues |= {FORECAST}
    if not any(figure.versus and FORECAST in figure.cues for figure in figures):
        return
    levels = [figure for figure in figures if not figure.versus and figure.relation is None]
    current = next(iter(levels), None) or next((figure for figure in figures if not figure.versus), None)
    is_revised = any(token.text in _REVISING for token in figures[0].tokens[:120])
    for group in _with_range_ends(figures):
        figure, first, last = figures[group[0]], slots[group[0]], slots[group[-1]]
        current = figure if not figure.versus and (figure in levels or not levels) else current
        if not (figure.versus and FORECAST in figure.cues):
            continue
        own = [*(first.head if group[0] else ()), *last.tail, *last.asides]
        is_dated = any(token.when is not None and token.text not in _PRIOR for token in own)
        is_prior = any(token.text in _PRIOR for token in own) or (is_revised and first.lead != "vs")
        is_guidance = any(token.term == FORECAST for token in own)
        is_named = is_guidance and (first.lead != "from" or any(token.term == FORECAST for token in last.tail))
        for end in (figures[at] for at in group):
            if is_prior and not is_dated:
                end.label, end.firm = end.label | {"prior"}, end.firm | {"prior"}
            if (is_prior or is_named) and not is_dated:
                end.when, end.dating = (current.when, current.dating) if current else (None, Dating.NONE)
                end.periods = ()
            elif is_dated and _is_earlier_year(end, current) and not is_guidance:
                end.cues -= {FORECAST}
        if is_prior and is_guidance and _replaces(first, slots[0]):
            for new in (other for other in figures[: group[0]] if not other.versus):
                new.cues |= {FORECAST}


def _revises_range(figures: list[Figure]) -> bool:
    """As in "EPS is now $3 to $4, down from $4 to $5"."""
    if [figure.versus for figure in figures] != [False, False, True, True] or not figures[2].quantity.ranged:
        return False
    is_now = any(token.text == "now" for token in figures[0].tokens[:20])
    return is_now and names_item(figures[0].label) and figures[3].dating != Dating.STATED


def _replaces(old: Slot, opening: Slot) -> bool:
    """As in "we now see $5, up from our prior guide of $4", but not "sales were $5, against prior guidance of $4"."""
    return any(token.text == "from" for token in old.head) and _HAPPENED.isdisjoint(t.text for t in opening.head)


def _with_range_ends(figures: list[Figure]) -> list[list[int]]:
    """The place of each figure, with those of an earlier range's two ends together."""
    groups: list[list[int]] = []
    for at, figure in enumerate(figures):
        if at and len(groups[-1]) == 1 and figure.versus and figures[at - 1].versus and figures[at - 1].quantity.ranged:
            groups[-1].append(at)
        else:
            groups.append([at])
    return groups


def _is_earlier_year(figure: Figure, other: Figure | None) -> bool:
    return bool(other and figure.when and figure.when.order[0] < (other.when or When()).order[0])
