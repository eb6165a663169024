"""Complete a figure's label from the figures, headings and sentences before it."""

from boundary_gate.language.claims.clauses import COMPARISONS, Slot, has_content, has_item
from boundary_gate.language.claims.figure import NO_TERMS, Dating, Figure, Terms
from boundary_gate.language.claims.labels import (
    firm_terms,
    header_terms,
    name_of,
    names_item,
    own_clause,
    plain_names,
    terms_of,
)
from boundary_gate.language.claims.names import capitalised
from boundary_gate.language.claims.segment import Segment
from boundary_gate.language.claims.sides import pair_with_later
from boundary_gate.language.parse.periods import When
from boundary_gate.language.parse.tokens import Token, label_terms, tokenize
from boundary_gate.language.parse.units import MONEY
from boundary_gate.language.parse.vocabulary import (
    ITEMS,
    PART_WORDS,
    PER_SHARE,
    RESTRICTING,
    family,
    is_item,
    is_specific,
    per_share,
    words,
)

_PROFITS = family(frozenset({"@profit"})) - {"@eps"}
_WHOLE = frozenset(label_terms("total, consolidated"))
_PRONOUNS, _SUBJECTS = words("pronouns"), words("soft_subjects")
_EARNING = words("earning")


def _is_per_share(figure: Figure) -> bool:
    return PER_SHARE in figure.label or any(ITEMS[term].unit == "each" for term in figure.label if term in ITEMS)


def _restates_per_share(figure: Figure, previous: Figure | None) -> bool:
    """As the second amount of "net income was $8 million, or $2.76 a share" does. Any loss would not."""
    if previous is None or plain_names(figure.label) != {PER_SHARE}:
        return False
    is_sure = [token.text for token in figure.phrase[:1]] == ["or"] or _is_per_share(previous)
    items = [ITEMS[term] for term in previous.label if term in ITEMS]
    return any(item.unit == "each" or (item.per_share and (is_sure or not item.everyday)) for item in items)


def counterpart(figure: Figure, previous: Figure, earlier: list[Figure]) -> Figure:
    """In "$8 million ($2.76 a share), against $11 million ($3.78)", each amount goes on from the last of its kind."""
    if figure.dimension != MONEY or previous.dimension != MONEY or any(map(is_specific, figure.label)):
        return previous
    scaled = bool(figure.quantity.scale)
    unlike = _is_per_share(previous) if scaled else bool(previous.quantity.scale)
    like = (f for f in reversed(earlier[-6:]) if f.dimension == MONEY and _is_per_share(f) != scaled)
    return next(like, previous) if unlike else previous


def inherit(
    figure: Figure, slot: Slot, previous: Figure | None, last_sentence: Figure | None, segment: Segment
) -> None:
    """Complete a label that names no item from the figure, the heading or the sentence before it."""
    in_head = [token for token in figure.phrase if token.start < figure.quantity.start]
    lacks_part = figure.relation == "share" and not has_content(in_head) and not segment.labels
    spoken_of = previous or last_sentence
    if spoken_of and figure.label & PART_WORDS and not plain_names(figure.label):  # "the segment's sales"
        figure.label |= plain_names(spoken_of.label)
    if figure.dimension == MONEY and not names_item(figure.label) and (item := _unsaid_item(figure, slot, previous)):
        figure.label, figure.firm = (figure.label - {"lost"}) | {item}, (figure.firm - {"lost"}) | {item}
        figure.polarity = -1 if item == "@profit" else 0
    if "@profit" in figure.label and _is_from_operations(figure, slot):
        figure.label = figure.firm = (figure.label - {"@profit", "@operations"}) | {"@operating_income"}
    yields_cash = "@operations" in figure.label and any(token.term == "@cash" for token in slot.tail[:3])
    if yields_cash and not names_item(figure.label - {"@operations"}):
        figure.label = figure.firm = (figure.label - {"@operations"}) | {"@operating_cash_flow"}
    if names_item(figure.label) and not lacks_part:
        return
    has_subject = previous is not None and any(token.text in _SUBJECTS for token in in_head[:3])  # "while costs rose"
    wordless = lacks_part or _restates_per_share(figure, previous)
    wordless |= not (has_subject or any(map(is_specific, figure.label)))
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


def _is_from_operations(figure: Figure, slot: Slot) -> bool:
    after = [token for token in figure.tokens[:120] if token.start > slot.token.start][:2]
    return [token.term or token.text for token in after] == ["from", "@operations"]


def _unsaid_item(figure: Figure, slot: Slot, previous: Figure | None) -> str | None:
    """In "lost $2 million on $30 million", the first is a loss and the second the revenue."""
    if slot.lead == "lost" and figure.relation is None and not (has_content(slot.tail) and slot.tail[0].text == "in"):
        return "@profit"
    earned = previous and previous.dimension == MONEY and not _PROFITS.isdisjoint(previous.label)
    return "@revenue" if earned and slot.lead == "on" and not figure.label else None


def join_range(low: Figure, high: Figure, low_slot: Slot) -> None:
    """The ends of "EPS of $1.19 to $1.23 a share" have one label."""
    is_restated = any(token.text == "or" for token in high.phrase[:1])  # "$8 million or $2.76 a share"
    if low.quantity.ranged and (low.dimension, low.relation) == (high.dimension, high.relation) and not is_restated:
        is_unnamed = low_slot.lead == "from" and not has_content(low_slot.head) and not names_item(low.label)
        if is_unnamed and high.label - low.label:
            low.label, low.firm, low.subject = high.label, high.firm, high.subject  # "and from 4 to 6 in controls"
        low.label = high.label = per_share(low.label | high.label)
        low.firm = high.firm = per_share(low.firm | high.firm)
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
    if (
        source.relation == "share"
        and (lacks_part or figure.relation not in ("share", "change"))
        and figure.dimension != source.dimension
    ) or lacks_part:
        after = [token for token in source.phrase if token.start > source.quantity.start]
        label = label - terms_of(after) or label if source.relation == "share" else label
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


def pair_with_earlier(figures: list[Figure], slots: list[Slot], run: list[int]) -> None:
    """In "A of X and B of Y, compared with P and Q, respectively", P is A's and Q is B's."""
    earlier, head = figures[max(0, run[0] - len(run)) : run[0]], slots[run[0]].head
    compares = any(token.text in COMPARISONS for token in head) and not has_content(head)
    if not compares or len({figure.label for figure in earlier}) < len(run):
        return
    said = next((t.when for t in figures[run[0]].tokens if t.when and t.start > slots[run[0] - 1].token.end), None)
    for figure, model in zip((figures[at] for at in run), earlier, strict=True):
        figure.label, figure.firm, figure.name = model.label, model.firm, model.name
        is_other = said and said.year and not (model.when and model.when.year == said.year)
        figure.when = said if is_other else (model.when or When()).earlier()
        figure.versus, figure.dating = True, Dating.ASSUMED


def pair_items(figures: list[Figure], slots: list[Slot], run: list[int], segment: Segment) -> None:
    """Deal the names in "A and B were X and Y, respectively" or "A / B: X / Y" out to their figures."""
    clause, _ = own_clause(slots[run[0]])
    is_slashed = slots[run[1]].lead == "/"
    parts: list[list[Token]] = [[]]
    for token in clause:
        if token.text in (("/",) if is_slashed else (",", "and")):
            parts.append([])
        else:
            parts[-1].append(token)
    parts = [part for part in parts if has_content(part)]
    if len(parts) != len(run):
        if not is_slashed:
            pair_with_later([figures[at] for at in run], slots[run[0]], segment)
        return
    shared = next((terms_of(part) for part in parts if has_item(part)), terms_of(clause))
    for at, part in zip(run, parts, strict=True):
        figure = figures[at]
        figure.label, figure.firm, figure.name = (
            per_share(terms_of(part)),
            firm_terms(part),
            name_of(part, segment.text),
        )
        figure.subject = NO_TERMS if has_item(part) else frozenset(filter(is_item, shared))
        figure.context -= {term for other in parts if other is not part for term in terms_of(other[-1:])}
        figure.phrase = tuple(part)
        if is_slashed:  # the slashes neither divide nor compare
            figure.subject = figure.scope = NO_TERMS
            figure.relation = None if figure.relation == "ratio" else figure.relation
            figure.when, figure.dating, figure.versus = figures[run[0]].when, figures[run[0]].dating, False
