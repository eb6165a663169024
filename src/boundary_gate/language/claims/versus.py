"""Tell the figure that is reported from the one that it is compared with."""

from itertools import pairwise

from boundary_gate.language.claims.clauses import COMPARISONS, COPULAS, Slot, has_content, has_item
from boundary_gate.language.claims.figure import NO_TERMS, Figure, Terms
from boundary_gate.language.claims.labels import plain_names
from boundary_gate.language.claims.shorthand import MONTH_BEFORE, QUARTER_BEFORE
from boundary_gate.language.parse.periods import When
from boundary_gate.language.parse.tokens import CHANGE, CHANGE_VERBS, Token
from boundary_gate.language.parse.units import MONEY
from boundary_gate.language.parse.vocabulary import PER_SHARE, family, is_specific, stem, words

_PRECEDING, _PRONOUNS = words("years_back", "preceding"), words("pronouns")
_RESTATING, _REVERSING = words("restating"), words("reversing")
_SPREADS = words("groups", "spreads")
_RANGE_LINKS = (["to"], ["-"], ["–"])
_TURNING = words("turning")
_VALUES = frozenset(map(stem, words("basis", "values") | words("basis", "versions")))
_COMPARING = COMPARISONS | {"above", "below"}
_BEATING = _COMPARING | {"over"}
_PROFITS = family(frozenset({"@profit"}))


def is_comparison(slot: Slot, figure: Figure, anchor: Figure | None) -> bool:
    """Whether a figure is the earlier value of its `anchor`, the last figure before it that is no such value."""
    if slot.lead == "s" and len(slot.head) > 2 and slot.head[-2].when and slot.head[-3].text in _COMPARING:
        return True  # "below 2022's $5"
    if slot.head and slot.head[-1].text == "of" and _names_earlier_value(slot, figure, anchor):
        return True
    if anchor is None and slot.lead != "from":
        return _opens_comparison(slot, figure)
    if slot.lead == "from":
        is_range = "~forecast" in figure.cues or any(token.text.startswith("rang") for token in slot.head[-3:])
        if _opens_old_range(figure):
            return True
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
    if anchor is None or has_content(slot.head):
        return False
    compares = any(token.text in COMPARISONS and (token.text, slot.lead) != ("from", "of") for token in slot.head[-4:])
    repeated = (
        anchor.label | {PER_SHARE} if compares and figure.dimension == MONEY else NO_TERMS
    )  # "$70 a barrel, against $60 a barrel"
    new_words = [token for token in slot.tail[:3] if token.term not in repeated]
    if (has_content(new_words) or _names_more(slot, repeated)) and not figure.noun and not has_item(slot.tail):
        return False
    if slot.tail and slot.tail[0].text == "for" and all(token.when is None for token in slot.tail):
        return False  # "against 2% for the group"
    aside = slot.depth > 0 and figure.unit == anchor.unit and not slot.tail and figure.relation == anchor.relation
    aside = aside and not (figure.quantity.ranged and figure.dimension != MONEY)  # an interval: "0.82 (0.77-0.88)"
    aside = aside and not _is_rounding(slot, figure, anchor)
    aside = aside and _SPREADS.isdisjoint(token.term for token in figure.tokens[:40])
    is_last_years = [token.text for token in slot.head[-2:]] == ["last year", "s"]
    is_out_of = slot.lead == "/" and figure.dimension is None and figure.quantity.start == anchor.quantity.end + 1
    is_out_of &= figure.quantity.step == 1 and anchor.quantity.size <= figure.quantity.size  # "31/60"
    is_prior = figure.unit == anchor.unit and not _PRECEDING.isdisjoint(token.text for token in slot.head[-2:])
    is_prior &= slot.head[0].text in (",", ";") if slot.head else False  # "$5, prior $4"
    return ((aside or slot.lead == "/") and not is_out_of) or compares or is_last_years or is_prior


def _names_more(slot: Slot, repeated: Terms) -> bool:
    """As in "$60 a barrel in Texas"."""
    return has_content(slot.tail[:3]) and any(
        token.capital and token.term not in repeated | {""} for token in slot.tail
    )


def is_old_value(slot: Slot, figure: Figure, anchor: Figure | None, earlier: list[Figure]) -> bool:
    """As `is_comparison`, with regard to the ranges and the lists that the `earlier` figures of its sentence make."""
    link = [token.text for token in slot.head if token.term != PER_SHARE]
    if earlier and _goes_on(slot, link, figure, earlier):
        return True
    if slot.depth and earlier and earlier[-1].quantity.ranged and not earlier[-1].versus and link in _RANGE_LINKS:
        return False  # the end of an interval
    if slot.lead == "from" and figure.quantity.ranged and _ends_new_range(earlier) and not has_content(slot.head):
        return link[0] != "and"  # "$4 to $5, from $3 to $4", but not "$4 to $5 in Q1 and from $3 to $4 in Q2"
    return is_comparison(slot, figure, anchor)


def _goes_on(slot: Slot, link: list[str], figure: Figure, earlier: list[Figure]) -> bool:
    """Whether it ends an earlier range, or is the next of the values that are compared with."""
    before = earlier[-1]
    if not before.versus or figure.dimension != before.dimension or figure.relation != before.relation:
        return False
    is_next = link == ["and"] or (link == [",", "and"] and figure.label == before.label and not follows(before, "from"))
    if is_next and not slot.depth:  # "against $4 in Q1 and $3 a year ago"
        is_placed = _is_dated(slot) or any(token.term == PER_SHARE for token in slot.tail)
        has_verb = any(token.text in COPULAS or token.text in CHANGE_VERBS for token in slot.tail[:2])
        return is_placed and not has_verb and not plain_names(figure.label - before.label)
    is_end = len(earlier) > 1 and earlier[-2].versus and earlier[-2].quantity.ranged
    if not before.quantity.ranged or is_end or len(link) > 1:
        return False
    if link != ["to"] or not follows(before, "from"):
        return True
    return _opens_old_range(before) or (_ends_new_range(earlier[:-1]) and before.label >= earlier[-2].label)


def _is_dated(slot: Slot) -> bool:
    return any(token.when is not None or token.text in (QUARTER_BEFORE, MONTH_BEFORE) for token in slot.tail)


def _after(figure: Figure) -> list[Token]:
    return [token for token in figure.tokens[:120] if token.start >= figure.quantity.end]


def follows(figure: Figure, word: str) -> bool:
    return [token.text for token in figure.tokens[:120] if token.end <= figure.quantity.lead][-1:] == [word]


def _ends_new_range(figures: list[Figure]) -> bool:
    """Whether the last two figures are the ends of a range, and not those of a move."""
    if len(figures) < 2:
        return False
    low, high = figures[-2:]
    is_alike = low.dimension == high.dimension and low.relation == high.relation and not (low.versus or high.versus)
    return is_alike and (low.quantity.ranged or (follows(low, "between") and follows(high, "and")))


def _opens_old_range(figure: Figure) -> bool:
    """As the first figure of "from $4-$5 to $6-$7" does."""
    after = _after(figure)[:10]
    ends = [at for at, token in enumerate(after) if token.quantity]
    if not figure.quantity.ranged or len(ends) < 2 or after[ends[0] + 1].text != "to":
        return False
    return any(token.quantity and token.quantity.ranged for token in after[ends[1] : ends[1] + 1])


def _names_earlier_value(slot: Slot, figure: Figure, anchor: Figure | None) -> bool:
    """As in "from our prior guidance of $4", "from a range of $4" and "higher than last year's sales of $4"."""
    start = next((at for at in range(len(slot.head) - 1, -1, -1) if slot.head[at].text in _BEATING), None)
    if start is None:
        return False
    name = slot.head[start + 1 : -1]
    said = {token.term for token in name if token.term and is_specific(token.term)} - _VALUES
    if any(token.kind == "mark" or token.text in ("and", "of") for token in name) or len(name) > 8:
        return False
    is_guidance = any(token.term == "~forecast" for token in name)
    is_range = slot.head[start].text == "from" and any(token.text == "range" for token in name)
    if anchor is None:
        return not said and (is_guidance or is_range) and slot.head[start].text == "from" and _moves_to(figure)
    is_earlier = any(token.when and _is_before(token.when, anchor.when) for token in name)
    return (is_guidance or is_range or is_earlier) and said <= anchor.label | anchor.subject


def _is_before(when: When, now: When | None) -> bool:
    return when.back > 0 or bool(now and now.year and when.year and when.order < now.order)


def _moves_to(figure: Figure) -> bool:
    after = [token.text for token in _after(figure)[:10]]
    return after.count("to") > (figure.quantity.ranged and after[:1] == ["to"])


def is_turned(slot: Slot, figure: Figure) -> bool:
    """As in "a $2 million loss turned into a $3 million profit"."""
    if figure.dimension != MONEY or figure.relation or not slot.head or slot.head[-1].text not in ("a", "an", "s"):
        return False
    said = [token.text for token in _after(figure)[:5]]
    return any(verb in _TURNING and link in ("into", "to") for verb, link in pairwise(said))


def _repeats_item(slot: Slot, figure: Figure, anchor: Figure) -> bool:
    """In "EPS of $2, compared with EPS of $1 in 2022", the second has words of its own and is the same thing."""
    compares = any(token.text in COMPARISONS for token in slot.head[:2])
    own = frozenset(filter(is_specific, figure.label))
    is_same = (figure.label, figure.cues, figure.relation) == (anchor.label, anchor.cues, anchor.relation)
    is_again = own <= anchor.label if _is_dated(slot) else is_same and all(token.when is None for token in slot.head)
    return compares and is_again and has_item(slot.head) and figure.unit == anchor.unit


def _is_other_outcome(slot: Slot, figure: Figure, anchor: Figure) -> bool:
    """As in "net income of $5, against a loss of $2"."""
    compares = any(token.text in COMPARISONS or token.text in _REVERSING for token in slot.head[:2])
    is_bare = {term for term in figure.label - {"revers"} if is_specific(term)} == {"@profit"}
    return compares and is_bare and figure.unit == anchor.unit and not _PROFITS.isdisjoint(anchor.label)


def _opens_comparison(slot: Slot, figure: Figure) -> bool:
    """As in "That compares with $4"."""
    said = [token.text for token in slot.head[:2]]
    if len(said) < 2 or said[0] not in _PRONOUNS or said[1] not in ("compares", "compared"):
        return False
    return not has_content(slot.head) or any(token.when and token.when.back for token in _after(figure))


def _is_rounding(slot: Slot, figure: Figure, anchor: Figure) -> bool:
    """As in "$4,120 million (about $4.1 billion)". Without such a word, the two must agree."""
    quantity = figure.quantity
    if figure.dimension != MONEY or not quantity.scale or quantity.scale == anchor.quantity.scale:
        return False
    opening = next((token.text for token in slot.head if token.kind == "word"), slot.token.text.partition(" ")[0])
    gap = abs(quantity.size * figure.factor - anchor.quantity.size * anchor.factor)
    return opening in _RESTATING or quantity.qualifier == "about" or gap <= quantity.step * figure.factor / 2
