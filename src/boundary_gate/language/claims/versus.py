"""Tell the figure that is reported from the one that it is compared with."""

from boundary_gate.language.claims.clauses import COMPARISONS, Slot, has_content, has_item
from boundary_gate.language.claims.figure import Figure
from boundary_gate.language.parse.tokens import CHANGE, CHANGE_VERBS
from boundary_gate.language.parse.units import MONEY
from boundary_gate.language.parse.vocabulary import family, is_specific, words

_PRECEDING, _PRONOUNS = words("years_back", "preceding"), words("pronouns")
_RESTATING, _REVERSING = words("restating"), words("reversing")
_COMPARING = COMPARISONS | {"above", "below"}
_PROFITS = family(frozenset({"@profit"}))


def is_comparison(slot: Slot, figure: Figure, anchor: Figure | None) -> bool:
    """Whether a figure is the earlier value of its `anchor`, the last figure before it that is no such value."""
    if slot.lead == "s" and len(slot.head) > 2 and slot.head[-2].when and slot.head[-3].text in _COMPARING:
        return True  # "below 2022's $5"
    if anchor is None and slot.lead != "from":
        return _opens_comparison(slot)
    if slot.lead == "from":
        is_range = "~forecast" in figure.cues or any(token.text.startswith("rang") for token in slot.head[-3:])
        if has_content(slot.tail) and not any(
            token.text in CHANGE_VERBS or token.term == CHANGE or token.text == "to" for token in figure.tokens[:120]
        ):
            return False  # "holders benefited from $9M in buybacks"
        if anchor and figure.noun and figure.noun not in anchor.label | anchor.subject:
            return False  # "65 hires from 688 applicants"
        moves = any(token.text in CHANGE_VERBS for token in slot.head)
        if moves and has_content(slot.head) and figure.quantity.ranged:
            return True  # "debt was $5, and its cost fell from 4% to 3%"
        is_unlike = anchor and figure.dimension != anchor.dimension and anchor.relation is None
        return not (is_unlike or (figure.quantity.ranged and is_range and not moves))
    if anchor and (_repeats_item(slot, figure, anchor) or _is_other_outcome(slot, figure, anchor)):
        return True
    if (
        anchor is None
        or has_content(slot.head)
        or (has_content(slot.tail[:3]) and not figure.noun and not has_item(slot.tail))
    ):
        return False
    if slot.tail and slot.tail[0].text == "for" and all(token.when is None for token in slot.tail):
        return False  # "against 2% for the group"
    aside = slot.depth > 0 and figure.unit == anchor.unit and not slot.tail and figure.relation == anchor.relation
    aside = aside and not (figure.quantity.ranged and figure.dimension != MONEY)  # an interval: "0.82 (0.77-0.88)"
    aside = aside and not _is_rounding(slot, figure, anchor)
    is_last_years = [token.text for token in slot.head[-2:]] == ["last year", "s"]
    compares = any(token.text in COMPARISONS and (token.text, slot.lead) != ("from", "of") for token in slot.head[-4:])
    is_out_of = figure.dimension is None and figure.quantity.start == anchor.quantity.end + 1  # "31/60"
    is_out_of &= figure.quantity.step == 1 and anchor.quantity.size <= figure.quantity.size
    is_prior = figure.unit == anchor.unit and not _PRECEDING.isdisjoint(token.text for token in slot.head[-2:])
    is_prior &= slot.head[0].text in (",", ";") if slot.head else False  # "$5, prior $4"
    return aside or (slot.lead == "/" and not is_out_of) or compares or is_last_years or is_prior


def _repeats_item(slot: Slot, figure: Figure, anchor: Figure) -> bool:
    """In "EPS of $2, compared with EPS of $1 in 2022", the second has words of its own and is the same thing."""
    compares = any(token.text in COMPARISONS for token in slot.head[:2])
    own = frozenset(filter(is_specific, figure.label))
    is_dated = any(token.when is not None for token in slot.tail)
    is_same = (figure.label, figure.cues, figure.relation) == (anchor.label, anchor.cues, anchor.relation)
    is_again = own <= anchor.label if is_dated else is_same and all(token.when is None for token in slot.head)
    return compares and is_again and has_item(slot.head) and figure.unit == anchor.unit


def _is_other_outcome(slot: Slot, figure: Figure, anchor: Figure) -> bool:
    """As in "net income of $5, against a loss of $2"."""
    compares = any(token.text in COMPARISONS or token.text in _REVERSING for token in slot.head[:2])
    is_bare = {term for term in figure.label - {"revers"} if is_specific(term)} == {"@profit"}
    return compares and is_bare and figure.unit == anchor.unit and not _PROFITS.isdisjoint(anchor.label)


def _opens_comparison(slot: Slot) -> bool:
    """As in "That compares with $4"."""
    said = [token.text for token in slot.head[:2]]
    return (
        len(said) == 2 and said[0] in _PRONOUNS and said[1] in ("compares", "compared") and not has_content(slot.head)
    )


def _is_rounding(slot: Slot, figure: Figure, anchor: Figure) -> bool:
    """As in "$4,120 million (about $4.1 billion)". Without such a word, the two must agree."""
    quantity = figure.quantity
    if figure.dimension != MONEY or not quantity.scale or quantity.scale == anchor.quantity.scale:
        return False
    opening = next((token.text for token in slot.head if token.kind == "word"), slot.token.text.partition(" ")[0])
    gap = abs(quantity.size * figure.factor - anchor.quantity.size * anchor.factor)
    return opening in _RESTATING or quantity.qualifier == "about" or gap <= quantity.step * figure.factor / 2
