"""Complete a figure's label from the figures, headings and sentences before it."""

from dataclasses import replace
from itertools import pairwise

from boundary_gate.language.claims.basis import BASES
from boundary_gate.language.claims.clauses import COMPARISONS, Slot, has_content, is_owned
from boundary_gate.language.claims.figure import NO_TERMS, Figure, Terms
from boundary_gate.language.claims.labels import (
    firm_terms,
    header_terms,
    names_item,
    plain_names,
    terms_of,
)
from boundary_gate.language.claims.names import capitalised
from boundary_gate.language.claims.segment import Segment
from boundary_gate.language.claims.versus import follows
from boundary_gate.language.parse.tokens import Token, label_terms, tokenize
from boundary_gate.language.parse.units import MONEY, PERCENT
from boundary_gate.language.parse.vocabulary import (
    ITEMS,
    PART_WORDS,
    PER_SHARE,
    RESTRICTING,
    family,
    in_total,
    is_item,
    is_specific,
    per_share,
    stem,
    words,
)

_PROFITS = family(frozenset({"@profit"})) - {"@eps"}
_WHOLE = frozenset(label_terms("total, consolidated"))
_OPENING = frozenset(label_terms("beginning"))
_VERSIONS = frozenset(map(stem, words("basis", "versions")))
_PRONOUNS, _SUBJECTS = words("pronouns"), words("soft_subjects")
_EARNING, _WHOLES, _ASIDES = words("earning"), words("wholes"), words("asides")


def _is_per_share(figure: Figure) -> bool:
    return PER_SHARE in figure.label or any(ITEMS[term].unit == "each" for term in figure.label if term in ITEMS)


def _restates_per_share(figure: Figure, previous: Figure | None) -> bool:
    """As the second amount of "net income was $8 million, or $2.76 a share" does. Any loss would not."""
    if previous is None or plain_names(figure.label) != {PER_SHARE}:
        return False
    is_sure = [token.text for token in figure.phrase[:1]] == ["or"] or _is_per_share(previous)
    items = [ITEMS[term] for term in previous.label if term in ITEMS]
    return any(item.unit == "each" or (item.per_share and (is_sure or not item.everyday)) for item in items)


def _is_set_aside(figure: Figure) -> bool:
    """As in "including a $2 million charge"."""
    before = [token.text for token in figure.tokens[:80] if token.start < figure.quantity.lead][-2:]
    return len(before) == 2 and before[0] in _ASIDES and before[1] in ("a", "an", "the") and figure.relation is None


def imply_per_share(figure: Figure, previous: Figure | None, said_before: Terms) -> None:
    """Cents are per share in "profit was $9 million, or $2.13", and in "we earned $2.13" soon after any EPS."""
    quantity = figure.quantity
    if figure.dimension != MONEY or quantity.scale or figure.scale or quantity.size * figure.factor >= 100:
        return
    if quantity.step * figure.factor > 0.011 or PER_SHARE in figure.label:
        return
    if previous and previous.quantity.scale and follows(figure, "or") and not any(map(is_specific, figure.label)):
        is_each = per_share(previous.label | {PER_SHARE}) != previous.label | {PER_SHARE}
        is_each &= not _is_per_share(previous)
    else:
        is_each = not _PROFITS.isdisjoint(figure.label) and not said_before.isdisjoint(("@eps", PER_SHARE))
        is_each &= "per" not in (token.text for token in figure.phrase) and not plain_names(terms_of(_after(figure)))
    if is_each:
        figure.label, figure.firm = per_share(figure.label | {PER_SHARE}), per_share(figure.firm | {PER_SHARE})


def _after(figure: Figure) -> list[Token]:
    return [token for token in figure.phrase if token.start > figure.quantity.start and token.term not in BASES]


def counterpart(figure: Figure, slot: Slot, previous: Figure, earlier: list[Figure]) -> Figure | None:
    """In "$8 million ($2.76 a share), against $11 million ($3.78)", each amount goes on from the last of its kind."""
    resumes = any(token.text in COMPARISONS or token.text == "it" for token in slot.head[:3])
    if resumes and not slot.depth and not has_content(slot.head) and _is_set_aside(previous):
        return next((other for other in reversed(earlier[:-1]) if other.relation is None), None)
    is_share_aside = len(earlier) > 1 and previous.relation == "share" and follows(previous, "or")
    if is_share_aside and figure.relation == "change" and figure.dimension in (MONEY, PERCENT):
        return earlier[-2]  # "costs were $40, or 7% of sales, down $8"
    if figure.dimension != MONEY or previous.dimension != MONEY or any(map(is_specific, figure.label)):
        return previous
    scaled = bool(figure.quantity.scale)
    unlike = _is_per_share(previous) if scaled else bool(previous.quantity.scale)
    like = (f for f in reversed(earlier[-6:]) if f.dimension == MONEY and _is_per_share(f) != scaled)
    return next(like, previous) if unlike else previous


def reaches_back(figure: Figure, slot: Slot, farther: Figure | None, segment: Segment) -> bool:
    """Whether only the paragraph before can name it, as with "That is up 5%", or "2021: $5" under "By year"."""
    if not (farther and names_item(farther.label | farther.subject)):
        return False
    if figure.label or segment.labels or any(is_specific(term) for term in header_terms(segment.frames[:1])):
        return False
    opening = slot.head[:1]
    return any(token.text in ("that", "this") or (token.when is not None and slot.lead == ":") for token in opening)


def inherit(
    figure: Figure, slot: Slot, previous: Figure | None, last_sentence: Figure | None, segment: Segment
) -> None:
    """Complete a label that names no item from the figure, the heading or the sentence before it."""
    in_head = [token for token in figure.phrase if token.start < figure.quantity.start]
    lacks_part = figure.relation == "share" and not has_content(in_head) and not segment.labels
    spoken_of = previous or last_sentence
    if spoken_of and figure.label & PART_WORDS and not plain_names(figure.label) and not _is_some_part(slot):
        figure.label |= plain_names(spoken_of.label)  # "the segment's sales"
    if previous and _is_the_wholes(slot) and not has_content(slot.tail):
        said = previous.label if names_item(previous.label) else previous.subject
        if items := frozenset(filter(is_item, said)):
            figure.label = figure.firm = items | {"total"}
    if figure.dimension == MONEY and not names_item(figure.label) and (item := _unsaid_item(figure, slot, previous)):
        figure.label, figure.firm = (figure.label - {"lost"}) | {item}, (figure.firm - {"lost"}) | {item}
        figure.polarity = -1 if item == "@profit" else 0
    if "@profit" in figure.label and _is_from_operations(figure, slot):
        figure.label = figure.firm = (figure.label - {"@profit", "@operations"}) | {"@operating_income"}
    yields_cash = "@operations" in figure.label and any(token.term == "@cash" for token in slot.tail[:3])
    if yields_cash and not names_item(figure.label - {"@operations"}):
        figure.label = figure.firm = (figure.label - {"@operations"}) | {"@operating_cash_flow"}
    if previous and slot.lead == "or" and "@eps" in figure.label and figure.label.isdisjoint(BASES):
        figure.label, figure.firm = figure.label | previous.label & BASES, figure.firm | previous.label & BASES
    if names_item(figure.label) and not lacks_part:
        return
    has_subject = previous is not None and any(token.text in _SUBJECTS for token in in_head[:3])  # "while costs rose"
    if previous and len(slot.head) > 1 and slot.head[0].text == ",":  # "sales -9%, expense -5%"
        has_subject |= f"{slot.head[1].text}s" in _SUBJECTS
    if previous and slot.tail and slot.tail[0].text.removesuffix("s") + "s" in _SUBJECTS:  # "with a $2 million charge"
        is_amount = figure.relation is None and figure.dimension == MONEY
        has_subject |= is_amount and [token.text for token in slot.head[-1:]] in (["a"], ["an"])
    wordless = lacks_part or _restates_per_share(figure, previous)
    wordless |= not (has_subject or any(map(is_specific, figure.label)))
    if previous and _is_other_version(figure, previous):
        if figure.relation == "change" and _VERSIONS.isdisjoint(terms_of(slot.head)):  # "up $1 from the prior outlook"
            figure.label, figure.firm = figure.label - _VERSIONS, figure.firm - _VERSIONS
        dropped = _VERSIONS | (BASES if figure.label & BASES else NO_TERMS)
        _take_over(figure, replace(previous, label=previous.label - dropped), lacks_part)
        return
    if previous and slot.lead in ("→", "vs", "versus") and not has_content(slot.head):
        wordless |= figure.label <= previous.label  # "$3/kg → $4/kg"
    heading = next((h for h in segment.frames if any(is_specific(t) or t in _WHOLE for t in header_terms([h]))), None)
    refers_back = any(token.text in _PRONOUNS for token in slot.head[:6]) or not (
        slot.head or slot.tail or segment.opens_line or segment.labels
    )
    is_nameless = not (figure.label - {"total"} or heading or segment.bare)
    is_nameless &= not (segment.opens_line and "~forecast" in figure.cues)
    source = previous or (last_sentence if refers_back or is_nameless else None)
    if (
        source
        and previous
        and slot.lead == "of"
        and {"out", "the", "total"} & {token.text for token in slot.head[-3:]}
        and wordless
        and all(token.when is None for token in slot.head[-2:])
    ):
        figure.label = figure.firm = figure.label | {"total"} | {term for term in source.label if is_item(term)}
    elif (
        source
        and wordless
        and not (
            previous and _is_aside(previous) and previous.relation is None is figure.relation and not _compares(slot)
        )
    ):
        _take_over(figure, source, lacks_part)
    elif source:
        figure.subject = figure.subject or (NO_TERMS if wordless or has_subject else source.label) | source.subject
    elif heading and wordless:
        words = header_terms([heading])
        figure.name = f"{heading.text.strip(' :')} {figure.name}".strip()
        figure.label |= words
        figure.firm |= firm_terms(tokenize(heading.text, quantities=False)) & words
        figure.phrase = (*_as_tokens(words), *figure.phrase) if lacks_part else figure.phrase
    if not names_item(figure.label | figure.subject):
        figure.subject |= next((header_terms([h]) for h in segment.frames if names_item(h.terms)), NO_TERMS)
    if (
        not (previous or figure.subject or segment.opens_line)
        and last_sentence
        and _is_next_in_rank(figure, last_sentence)
    ):
        figure.subject = frozenset(filter(is_item, last_sentence.label))


def _is_other_version(figure: Figure, previous: Figure) -> bool:
    """Whether it is the last figure's item on another basis, or in other guidance: "and $5 on an adjusted basis"."""
    said = frozenset(filter(is_specific, figure.label)) - {PER_SHARE}
    is_guidance = "~forecast" in figure.cues
    is_alike = figure.dimension == previous.dimension or "change" in (figure.relation, previous.relation)
    is_version = (said or is_guidance) and said <= (BASES | _VERSIONS if is_guidance else BASES)
    return bool(is_version) and is_alike and names_item(previous.label) and not _is_aside(previous)


def take_rivals_measure(figure: Figure, slot: Slot, earlier: list[Figure]) -> None:
    """In "9 votes to Hall's 7" and "sales of $5 against Bolt's $4", the second figure measures what the first does."""
    link = next((at for at, token in enumerate(slot.head) if token.capital), 0)
    if not link or has_content(slot.head[:link]) or has_content(slot.tail) or not is_owned(slot.head[link:]):
        return
    like = next((other for other in reversed(earlier) if other.dimension == figure.dimension), None)
    if like and not names_item(figure.label):
        measure = frozenset(term for term in like.label if is_item(term) or term in RESTRICTING or term == like.noun)
        figure.label, figure.firm, figure.noun = figure.label | measure, figure.firm | measure, like.noun


def name_opening(figures: list[Figure], slots: list[Slot]) -> None:
    """In "At $5 million, sales were up 3%", the subject comes after the amount."""
    if len(slots) > 1 and [token.text for token in slots[0].head] == ["at"] and not has_content(slots[0].tail):
        first, second = figures[:2]
        is_subject = second.relation == "change" and [token.text for token in slots[1].head[:1]] == [","]
        if is_subject and first.dimension in (MONEY, PERCENT):
            own = terms_of(slots[1].head) & second.label
            first.name, first.label, first.firm, first.subject = second.name, own, second.firm & own, NO_TERMS


def _is_next_in_rank(figure: Figure, last: Figure) -> bool:
    """As in "Asia followed with $4 million", where only a name says what the amount is."""
    items = {term for other in last.sentence if other.dimension == MONEY for term in other.label if is_item(term)}
    is_alike = len(items) == 1 and figure.dimension == last.dimension == MONEY and figure.relation is None
    return is_alike and bool(figure.label) and figure.label == capitalised(figure.phrase)


def _is_some_part(slot: Slot) -> bool:
    return any(a.text == "a" and b.term in PART_WORDS for a, b in pairwise(slot.head))


def _is_the_wholes(slot: Slot) -> bool:
    """As in "43% of the firm's $9 billion"."""
    said = [token.text for token in slot.head[-3:]]
    return len(said) == 3 and said[0] == "the" and said[1] in _WHOLES and said[2] == "s"


def _is_from_operations(figure: Figure, slot: Slot) -> bool:
    after = [token for token in figure.tokens[:120] if token.start > slot.token.start][:2]
    return [token.term or token.text for token in after] == ["from", "@operations"]


def _unsaid_item(figure: Figure, slot: Slot, previous: Figure | None) -> str | None:
    """In "lost $2 million on $30 million", the first is a loss and the second the revenue."""
    if slot.lead == "lost" and figure.relation is None and not (has_content(slot.tail) and slot.tail[0].text == "in"):
        return "@profit"
    earned = previous and previous.dimension == MONEY and not _PROFITS.isdisjoint(previous.label)
    return "@revenue" if earned and slot.lead == "on" and not figure.label else None


def join_range(low: Figure, high: Figure, low_slot: Slot, high_slot: Slot) -> None:
    """The ends of "EPS of $1.19 to $1.23 a share" have one label."""
    is_restated = any(token.text == "or" for token in high.phrase[:1])  # "$8 million or $2.76 a share"
    is_move = (low_slot.lead, high_slot.lead) == ("from", "to") and not has_content([*low_slot.tail, *high_slot.head])
    is_move &= not names_item(high.label - low.label)  # "from 3% in 2001 to 2% in 2011 among men"
    if (
        (low.quantity.ranged or is_move)
        and (low.dimension, low.relation) == (high.dimension, high.relation)
        and not is_restated
    ):
        is_unnamed = low_slot.lead == "from" and not has_content(low_slot.head) and not names_item(low.label)
        if is_unnamed and high.label - low.label:
            low.label, low.firm, low.subject = high.label, high.firm, high.subject  # "and from 4 to 6 in controls"
        each = {PER_SHARE} & terms_of(high_slot.tail)
        low.label = high.label = per_share(low.label | high.label | each)
        low.firm = high.firm = per_share(low.firm | high.firm | each)
        high.subject, high.owner = low.subject, low.owner


def join_spread(mean: Figure, spread: Figure) -> None:
    """Both figures of "6 ± 2" are about one thing."""
    spread.name, spread.label, spread.firm, spread.noun = mean.name, mean.label, mean.firm, mean.noun
    spread.subject, spread.scope, spread.owner = mean.subject, mean.scope, mean.owner


def take_whole(figure: Figure, whole: Figure, opening: Slot) -> None:
    """In "Of $90 in sales, Europe was $40", the part is sales too."""
    if [token.text for token in opening.head if token.text not in ("out", "the", "its")] != ["of"]:
        return
    is_part = figure.dimension == whole.dimension and figure.relation is None and not names_item(figure.label)
    if is_part and capitalised(figure.phrase):
        item = frozenset(term for term in whole.label if is_item(term) or term in RESTRICTING)
        figure.label, figure.firm = figure.label | item, figure.firm | item
        if whole.relation == "change":  # "Of the $9 rise, Europe gave $4"
            figure.relation = "change"


def _is_aside(figure: Figure) -> bool:
    """Whether its words are for it alone, as in "After $5 of capex, $2 remained"."""
    before = [token.text for token in figure.tokens[:80] if token.start < figure.quantity.lead][-2:]
    return figure.trailing or ("after" in before and names_item(figure.label))


def _as_tokens(terms: Terms) -> list[Token]:
    return [Token("word", 0, 0, term.lstrip("@"), term) for term in sorted(terms)]


def _compares(slot: Slot) -> bool:
    return slot.depth > 0 or any(
        token.text in COMPARISONS or token.text in ("to", "and", "or") for token in slot.head[-4:]
    )


def _take_over(figure: Figure, source: Figure, lacks_part: bool) -> None:
    """Give a figure with no words of its own the label of the one before."""
    label = source.label
    is_part = figure.relation not in ("share", "change") and figure.dimension != source.dimension
    if lacks_part or (source.relation == "share" and is_part):
        after = [token for token in source.phrase if token.start > source.quantity.start]
        label = label - terms_of(after) or label if source.relation == "share" else label
    if figure.dimension == MONEY and figure.quantity.scale and _is_per_share(source) and follows(figure, "or"):
        label = in_total(label)  # "$0.24 a share, or $19 million"
    if "end" in figure.label or any(token.when is not None for token in figure.phrase):
        label -= _OPENING  # "$4 at the start of the year and $5 at the end"
    figure.name = f"{source.name} {figure.name}".strip()
    figure.label, figure.firm = per_share(label | figure.label), per_share(source.firm & label | figure.firm)
    figure.subject, figure.owner = source.subject, source.owner
    figure.noun = figure.noun or (source.noun if figure.dimension is None else "")
    if figure.relation is None and not figure.polarity and figure.dimension == source.dimension:
        figure.polarity = source.polarity if _EARNING.isdisjoint(token.text for token in figure.phrase) else 0
    if lacks_part:
        figure.phrase = (*_as_tokens(label), *figure.phrase)
    elif not has_content(list(figure.phrase)) and (
        figure.relation == source.relation or source.cues & {"~share", "~ratio"}
    ):
        figure.phrase = source.phrase
        figure.cues |= (
            source.cues & {"~share", "~ratio"} if figure.dimension in (source.dimension, "points") else NO_TERMS
        )
