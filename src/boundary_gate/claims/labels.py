"""Give each figure of a sentence its label, and the wider words that stand around it."""

from collections.abc import Iterable
from decimal import Decimal
from itertools import pairwise

from boundary_gate.claims.clauses import COMPARISONS, COPULAS, Slot, has_content, has_item, split_head
from boundary_gate.claims.figure import NO_TERMS, Dating, Figure, Terms
from boundary_gate.claims.segment import Segment
from boundary_gate.lexicon import load
from boundary_gate.parse.headers import NEGATIVE, Header, sign_of
from boundary_gate.parse.periods import When
from boundary_gate.parse.quantities import Quantity
from boundary_gate.parse.tokens import Token, tokenize
from boundary_gate.parse.units import MONEY
from boundary_gate.parse.vocabulary import (
    ITEMS,
    JOINERS,
    PART_WORDS,
    PER_SHARE,
    RESTRICTING,
    STATEMENTS,
    is_item,
    is_specific,
    per_share,
    phrases,
    stem,
    words,
)

_ARTICLES = frozenset(("a", "an", "the", "its", "their"))
_OUTGOING = NEGATIVE | words("outgoing")
_INNER = words("inner")
_PRONOUNS = words("pronouns")
_LEGAL_FORMS = frozenset(phrases(load("words")["legal_forms"]))
_AIMS, _NETTING, _SUBJECTS = words("aims"), words("netting"), words("soft_subjects")


def terms_of(tokens: Iterable[Token]) -> Terms:
    """The terms that name things: no cues, and no names of statements."""
    return frozenset(
        token.term for token in tokens if token.term and token.term[0] != "~" and token.term not in STATEMENTS
    )


def names_item(terms: Iterable[str]) -> bool:
    return any(map(is_item, terms))


def plain_names(terms: Terms) -> Terms:
    """The telling terms that are not items."""
    return frozenset(term for term in terms if is_specific(term) and not is_item(term))


def header_terms(headers: Iterable[Header]) -> Terms:
    return frozenset(term for header in headers for term in header.terms if term[0] != "~" and term not in STATEMENTS)


def own_clause(slot: Slot) -> tuple[list[Token], list[Token]]:
    """The nearest telling clause before a figure, up to the figure; and the nearest before that with an item."""
    clauses, asides = split_head(slot.head)
    telling = [n for n, clause in enumerate(clauses) if has_content(clause)]
    if not telling:
        return [token for clause in clauses for token in clause] + (asides if has_item(asides) else []), []
    if (
        len(telling) > 1
        and clauses[telling[-1]][0].text in ("based", "according", "as", "which", "who")
        and telling[-1] < len(clauses) - 1
    ):
        clauses[telling.pop()] = []  # "Revenue, according to the auditors, was"
    at = telling[-1]
    clause = [token for later in clauses[at:] for token in later]
    if not has_item(clause) and has_item(asides):
        clause = [token for token in asides if token.term[:1] == "@"] + clause
    return clause, next((earlier for earlier in reversed(clauses[:at]) if has_item(earlier)), [])


def topic_of(tokens: list[Token], segment: Segment) -> Figure | None:
    """What a sentence with no figures is about, for an "it" or a "they" in the next: its opening noun phrase."""
    start = next((at for at, token in enumerate(tokens[:4]) if token.term), len(tokens))
    end = next((at for at in range(start, len(tokens)) if not tokens[at].term), len(tokens))
    label = terms_of(tokens[start:end])
    if not label or not segment.text.rstrip().endswith("."):
        return None
    return Figure(
        Quantity(0, 0, (0, 0), Decimal(0)), name=_name(tokens[start:end], segment.text), label=label, firm=label
    )


def _own_words(slot: Slot, clause: list[Token], figure: Figure) -> list[Token]:
    """The head, the tail or both. "A $2 billion gain" is about the gain, whatever the sentence's subject is."""
    tail = [token for token in slot.tail if token.term not in STATEMENTS]
    if slot.lead == "to" and tail[:1] and tail[0].text == "from":
        return clause
    if not has_content(tail) or figure.relation in ("share", "ratio"):
        return clause + tail
    attached = bool(tail[0].term) and bool(slot.head) and slot.head[-1].text in _ARTICLES
    is_compared_with = figure.quantity.qualifier == "exact" and figure.quantity.lead < figure.quantity.start
    if (attached or is_compared_with) and figure.relation is None:
        return tail
    if has_item(clause) and has_item(tail):
        direct = tail[0].term or (tail[0].text in ("of", "in") and slot.lead not in COPULAS)
        general = all(
            token.term in ("@cash", "@profit") for token in tail if token.term
        )  # "operations brought in $5 of cash"
        return (
            tail
            if direct and has_item(tail[:3]) and not (general and (has_item(clause[-2:]) or _is_source_of_cash(clause)))
            else clause
        )
    return clause + tail


def _is_source_of_cash(clause: list[Token]) -> bool:
    return any(token.term == "@operations" or token.term.endswith("_cash_flow") for token in clause)


def _firm(tokens: list[Token]) -> Terms:
    """The words that stand in one noun phrase with an item; with no item, every word."""
    if not has_item(tokens):
        return terms_of(t for t in tokens if t.capital or not t.text.endswith(("ed", "ly", "est"))) or terms_of(tokens)
    firm = {
        t.term
        for n, t in enumerate(tokens)
        if t.term and ((t.capital and n) or t.term in RESTRICTING or is_item(t.term))
    }
    for at, token in enumerate(tokens):
        if not (token.term and is_item(token.term)):
            continue
        before = at - 1
        while before >= 0 and tokens[before].term and not is_item(tokens[before].term):
            firm.add(tokens[before].term)
            before -= 1
        after = at + 1
        if after < len(tokens) and tokens[after].text in ("per", "of", "from", "for", "in", "on", "to", "and"):
            after += 1
            while after < len(tokens) and (tokens[after].term or tokens[after].text in JOINERS):
                firm.add(tokens[after].term)
                after += 1
        elif after < len(tokens) and tokens[after].term and not tokens[after].text.endswith(("ed", "ing", "ly")):
            firm.add(tokens[after].term)
    return frozenset(firm) & terms_of(tokens)


def _name(tokens: list[Token], text: str) -> str:
    """The wording from its first telling word to its last, without the verbs and periods between."""
    kept = [token for token in tokens if token.term[:1] not in ("", "~") or token.text in JOINERS - {"s"}]
    shown = [
        token
        for n, token in enumerate(kept)
        if token.term or (0 < n < len(kept) - 1 and kept[n - 1].term and kept[n + 1].term)
    ]
    return " ".join(" ".join(text[token.start : token.end].split()) for token in shown[:14])


def _owner(tokens: list[Token]) -> str:
    pairs = pairwise(token for token in tokens if token.text not in _LEGAL_FORMS)
    return next((a.term for a, b in pairs if b.text == "s" and (a.capital or a.text[0].isdigit()) and a.term), "")


def _hints_at_loss(figure: Figure, slot: Slot, segment: Segment) -> bool:
    """Whether anything suggests that a figure written with no sign is the size of a loss or an outflow."""
    labels = " ".join(header.text.lower() for header in segment.labels)
    own = " ".join((labels, *(token.text for token in (*slot.head, *slot.tail)))).split()
    return (
        "(" in labels
        or not _OUTGOING.isdisjoint(own)
        or any(not NEGATIVE.isdisjoint(t.text.split()) for t in figure.tokens)
    )


def _is_net_of(tokens: list[Token]) -> bool:
    """As in "cash flow less capex" and "the shortfall after dividends", which are neither item."""
    joints = (at for at, token in enumerate(tokens) if token.text in _NETTING)
    return any(has_content(tokens[:at]) and has_item(tokens[at + 1 : at + 3]) for at in joints)


def _is_remainder(figure: Figure, slot: Slot) -> bool:
    """As in "$5 million net of cash" and "$2 million after capex", where the item is what was taken away."""
    after = [token for token in figure.tokens[:80] if token.start > slot.token.start][:3]
    opening = [token.text for token in after[:2]]
    return (opening == ["net", "of"] or opening[:1] == ["after"]) and has_item(after[1:])


def _is_lone_participle(tail: list[Token]) -> bool:
    """In "against 14,000 planned", the word after the figure is not what it counts."""
    return tail[0].text.endswith("ed") and not any(token.term for token in tail[1:2])


def label_figure(figure: Figure, slot: Slot, clause: list[Token], earlier: list[Token], segment: Segment) -> None:
    """Set the label that a figure's own words and its cell or key give it."""
    own = _own_words(slot, clause, figure)
    figure.phrase = (*clause, *([slot.token, *slot.tail] if slot.tail else []))
    inner = {stem(word) for token in own for word in token.text.split() if word in _INNER}
    figure.label = per_share(terms_of(own) | inner | header_terms(segment.labels))
    figure.firm = per_share(_firm(own) | header_terms(segment.labels)) | {t for t in figure.label if is_item(t)}
    named = [header.text for header in segment.labels if header_terms([header])]
    figure.name = " ".join(filter(None, (*named, _name(own, segment.text))))
    figure.direct = bool(segment.labels) or (has_content(clause) and slot.lead in (*COPULAS, ":", "="))
    figure.owner = _owner(slot.head)
    if names_item(figure.label) and (any(t.text in _AIMS and not t.capital for t in own) or _is_net_of(own)):
        figure.cues |= {"~altered"}
    if figure.dimension == MONEY and _is_remainder(figure, slot):
        figure.cues |= {"~altered"}
    figure.trailing = bool(own) and own[0].start > slot.token.start and has_content(slot.head)
    figure.polarity = sign_of([token.text for token in own]) or next((h.sign for h in segment.labels if h.sign), 0)
    if not figure.polarity and any(ITEMS[t].signed and not ITEMS[t].either_way for t in figure.label if t in ITEMS):
        figure.polarity = int(not figure.quantity.bracketed and not _hints_at_loss(figure, slot, segment))
    if figure.dimension is None and slot.tail and slot.tail[0].term and not _is_lone_participle(slot.tail):
        run = next((n for n, token in enumerate(slot.tail) if not token.term), len(slot.tail))
        figure.noun = next((t.term for t in slot.tail[:run] if t.text.endswith("s")), slot.tail[0].term)
    if earlier and not names_item(figure.label):
        figure.subject = terms_of(earlier)


def is_per_share(figure: Figure) -> bool:
    return PER_SHARE in figure.label or any(ITEMS[term].unit == "each" for term in figure.label if term in ITEMS)


def _restates_per_share(figure: Figure, previous: Figure | None) -> bool:
    """As the second amount of "net income was $8 million, or $2.76 a share" does. Any loss would not."""
    if previous is None or plain_names(figure.label) != {PER_SHARE}:
        return False
    return any(ITEMS[term].per_share and not ITEMS[term].everyday for term in previous.label if term in ITEMS)


def counterpart(figure: Figure, previous: Figure, earlier: list[Figure]) -> Figure:
    """In "$8 million ($2.76 a share), against $11 million ($3.78)", each amount goes on from the last of its kind."""
    if figure.dimension != MONEY or previous.dimension != MONEY or any(map(is_specific, figure.label)):
        return previous
    scaled = bool(figure.quantity.scale)
    unlike = is_per_share(previous) if scaled else bool(previous.quantity.scale)
    like = (f for f in reversed(earlier[-6:]) if f.dimension == MONEY and is_per_share(f) != scaled)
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
    if names_item(figure.label) and not lacks_part:
        return
    has_subject = previous is not None and any(token.text in _SUBJECTS for token in in_head[:3])  # "while costs rose"
    wordless = lacks_part or _restates_per_share(figure, previous)
    wordless |= not (has_subject or any(map(is_specific, figure.label)))
    heading = next((h for h in segment.frames if any(map(is_specific, header_terms([h])))), None)
    refers_back = any(token.text in _PRONOUNS for token in slot.head[:6]) or not (
        slot.head or slot.tail or segment.opens_line or segment.labels
    )
    source = previous or (last_sentence if refers_back or (not figure.label - {"total"} and not heading) else None)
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
        figure.firm |= _firm(tokenize(heading.text, quantities=False)) & words
        figure.phrase = (*_as_tokens(words), *figure.phrase) if lacks_part else figure.phrase
    if not names_item(figure.label | figure.subject):
        figure.subject |= next((header_terms([h]) for h in segment.frames if names_item(h.terms)), NO_TERMS)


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
        figure.polarity = source.polarity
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
    """Deal the names in "A and B were X and Y, respectively" out to their figures."""
    clause, _ = own_clause(slots[run[0]])
    parts: list[list[Token]] = [[]]
    for token in clause:
        if token.text in (",", "and"):
            parts.append([])
        else:
            parts[-1].append(token)
    parts = [part for part in parts if has_content(part)]
    if len(parts) != len(run):
        return
    shared = next((terms_of(part) for part in parts if has_item(part)), terms_of(clause))
    for at, part in zip(run, parts, strict=True):
        figure = figures[at]
        figure.label, figure.firm, figure.name = per_share(terms_of(part)), _firm(part), _name(part, segment.text)
        figure.subject = NO_TERMS if has_item(part) else frozenset(filter(is_item, shared))
        figure.context -= {term for other in parts if other is not part for term in terms_of(other[-1:])}
        figure.phrase = tuple(part)
