"""Give each figure of a sentence the label that its own words make."""

from bisect import bisect_right
from collections.abc import Iterable
from decimal import Decimal
from itertools import dropwhile, pairwise, takewhile
from operator import attrgetter

from boundary_gate.language.claims.clauses import (
    ADJECTIVES,
    CONJUNCTIONS,
    COPULAS,
    Slot,
    has_content,
    has_item,
    is_plural,
    split_head,
)
from boundary_gate.language.claims.figure import NO_TERMS, Figure, Terms
from boundary_gate.language.claims.segment import Segment
from boundary_gate.language.lexicon import load
from boundary_gate.language.parse.headers import NEGATIVE, Header, sign_of
from boundary_gate.language.parse.quantities import Quantity
from boundary_gate.language.parse.tokens import CHANGE, GAP, Token
from boundary_gate.language.parse.units import MONEY, MULTIPLE
from boundary_gate.language.parse.vocabulary import (
    ITEMS,
    JOINERS,
    RESTRICTING,
    STATEMENTS,
    is_item,
    is_specific,
    per_share,
    phrases,
    stem,
    words,
)

_TERM, _TEXT = attrgetter("term"), attrgetter("text")
_NO_NAMES = STATEMENTS | {"", CHANGE, GAP, *(f"~{kind}" for kind in load("words")["cues"])}
_SHOWN_JOINERS = JOINERS - {"s"}
_ARTICLES = frozenset(("a", "an", "the", "its", "their"))
_OUTGOING = NEGATIVE | words("outgoing")
_ADDING, _EXCLUDING = words("adding"), words("basis", "excluding")
_INNER, _ARMS = words("inner"), words("groups", "arms")
_EFFECTS = frozenset(map(stem, words("groups", "effects")))
_LEGAL_FORMS = frozenset(phrases(load("words")["legal_forms"]))
_AIMS, _NETTING = words("aims"), words("netting")
_COMPARATIVES, _REMAINING, _ANNUALISING = words("comparatives"), words("remaining"), words("annualising")


def terms_of(tokens: Iterable[Token]) -> Terms:
    """The terms that name things: no cues, and no names of statements."""
    return frozenset(map(_TERM, tokens)) - _NO_NAMES


def names_item(terms: Iterable[str]) -> bool:
    return any(map(is_item, terms))


def plain_names(terms: Terms) -> Terms:
    """The telling terms that are not items."""
    return frozenset([term for term in terms if is_specific(term) and not is_item(term)])


def header_terms(headers: Iterable[Header]) -> Terms:
    if not headers:
        return NO_TERMS
    return frozenset([term for header in headers for term in header.terms]) - _NO_NAMES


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
    elif len(telling) > 1 and telling[-1] < len(clauses) - 1 and _only_narrows(*(clauses[n] for n in telling[-2:])):
        telling.pop()
    at = telling[-1]
    clause = [*_antecedent(slot, clauses, at), *(token for later in clauses[at:] for token in later)]
    if not has_item(clause) and has_item(asides):
        clause = [token for token in asides if token.term[:1] == "@"] + clause
    return clause, next((earlier for earlier in reversed(clauses[:at]) if has_item(earlier)), [])


def _antecedent(slot: Slot, clauses: list[list[Token]], at: int) -> list[Token]:
    """The name that a clause leans on: that of "Hall, who polled 7", or the arm of "aspirin (n = 208)"."""
    if not at:
        return []
    before = reversed(clauses[at - 1])
    is_apposition = clauses[at][0].text in ("the", "a", "an") and at < len(clauses) - 1 and not has_item(clauses[at])
    if clauses[at][0].text == "who" or (is_apposition and _is_subject(clauses[at - 1])):
        return list(takewhile(lambda token: token.capital and token.term, before))[::-1]
    said = [token.term for token in clauses[at] if token.term]
    if len(said) == 1 and said[0] in _EFFECTS:  # "less nausea (RR 0.6)"
        return [token for token in clauses[at - 1] if token.term[:1] not in ("", "~")][-4:]
    if _is_size(slot):
        name = dropwhile(lambda token: token.text in _ARMS, before)
        return list(takewhile(lambda token: token.term[:1] not in ("", "~"), name))[:3][::-1]
    return []


def _is_size(slot: Slot) -> bool:
    return [token.text for token in slot.head[-3:]] == ["(", "n", "="]


def _is_subject(clause: list[Token]) -> bool:
    """As "Kim" is in "Kim, the incumbent, got 7", and is not in "In Leeds, the total: 7"."""
    return all(token.term or token.text in CONJUNCTIONS for token in clause)


def _only_narrows(subject: list[Token], aside: list[Token]) -> bool:
    """As in "sales, excluding fuel, rose"."""
    return aside[0].text.partition(" ")[0] in _EXCLUDING and has_item(subject) and not has_item(aside)


def topic_of(tokens: list[Token], segment: Segment) -> Figure | None:
    """What a sentence with no figures is about, for an "it" or a "they" in the next: its opening noun phrase."""
    start = next((at for at, token in enumerate(tokens[:4]) if token.term), len(tokens))
    end = next((at for at in range(start, len(tokens)) if not tokens[at].term), len(tokens))
    label = terms_of(tokens[start:end])
    if not label or not segment.text.rstrip().endswith("."):
        return None
    return Figure(
        Quantity(0, 0, (0, 0), Decimal(0)), name=name_of(tokens[start:end], segment.text), label=label, firm=label
    )


def _own_words(slot: Slot, clause: list[Token], figure: Figure) -> list[Token]:
    """The head, the tail or both. "A $2 billion gain" is about the gain, whatever the sentence's subject is."""
    tail = [token for token in slot.tail if token.term not in STATEMENTS]
    if figure.relation == "change" and tail[:1] and tail[0].text in _COMPARATIVES and not has_content(tail[1:2]):
        tail = tail[1:] if figure.dimension or has_content(clause) else tail  # "48 fewer" counts something unsaid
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
        if (
            terms_of(clause) & ITEMS.keys() <= {"@cash", "@cash_flow"}
            and _is_cash_flow(tail[:3])
            and figure.relation is None
        ):
            return tail  # "used cash of $5 in operating activities"
        direct = direct or (tail[0].text == "to" and slot.lead in _ADDING)  # "tax added $0.05 to EPS"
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
    return any(token.term == "@operations" for token in clause) or _is_cash_flow(clause)


def _is_cash_flow(tokens: list[Token]) -> bool:
    return any(token.term.endswith("_cash_flow") for token in tokens)


def firm_terms(tokens: list[Token]) -> Terms:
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


def name_of(tokens: list[Token], text: str) -> str:
    """The wording from its first telling word to its last, without the verbs and periods between."""
    kept = [token for token in tokens if token.term[:1] not in ("", "~") or token.text in _SHOWN_JOINERS]
    shown = [
        token
        for n, token in enumerate(kept)
        if token.term or (0 < n < len(kept) - 1 and kept[n - 1].term and kept[n + 1].term)
    ]
    return " ".join(" ".join(text[token.start : token.end].split()) for token in shown[:14])


def _owner(tokens: list[Token]) -> str:
    if "s" not in [token.text for token in tokens]:
        return ""
    pairs = pairwise(token for token in tokens if token.text not in _LEGAL_FORMS)
    return next((a.term for a, b in pairs if b.text == "s" and (a.capital or a.text[0].isdigit()) and a.term), "")


def _hints_at_loss(figure: Figure, slot: Slot, segment: Segment) -> bool:
    """Whether anything suggests that a figure written with no sign is the size of a loss or an outflow."""
    labels = " ".join(header.text.lower() for header in segment.labels)
    own = " ".join((labels, *(token.text for token in (*slot.head, *slot.tail)))).split()
    return (
        "(" in labels
        or not _OUTGOING.isdisjoint(own)
        or not NEGATIVE.isdisjoint(" ".join(map(_TEXT, figure.tokens)).split())
    )


def _is_net_of(tokens: list[Token]) -> bool:
    """As in "cash flow less capex" and "the shortfall after dividends", which are neither item."""
    if _NETTING.isdisjoint(map(_TEXT, tokens)):
        return False
    joints = (at for at, token in enumerate(tokens) if token.text in _NETTING)
    return any(has_content(tokens[:at]) and has_item(tokens[at + 1 : at + 3]) for at in joints)


def _is_remainder(figure: Figure, slot: Slot) -> bool:
    """As in "$5 million net of cash" and "$2 million after capex", where the item is what was taken away."""
    sentence = figure.tokens[:80]
    at = bisect_right(sentence, slot.token.start, key=attrgetter("start"))
    after = list(sentence[at : at + 3])
    opening = [token.text for token in after[:2]]
    return (opening == ["net", "of"] or opening[:1] == ["after"]) and has_item(after[1:])


def _is_named_remainder(header: Header) -> bool:
    """As in a row "Left after dividends"."""
    said = header.text.lower().split()
    return len(said) > 2 and said[0] in _REMAINING and said[1] in _NETTING


def _is_lone_participle(tail: list[Token]) -> bool:
    """In "against 14,000 planned", the word after the figure is not what it counts."""
    return tail[0].text.endswith("ed") and not any(token.term for token in tail[1:2])


def _counted(tail: list[Token]) -> str:
    """What a bare number counts: the first plural after it, or else the first word."""
    run = list(takewhile(lambda token: token.term or token.text in ADJECTIVES or token.text == ",", tail))
    if not run or _is_lone_participle(tail):
        return ""
    return next((token.term for token in run if is_plural(token)), tail[0].term)


def label_figure(figure: Figure, slot: Slot, clause: list[Token], earlier: list[Token], segment: Segment) -> None:
    """Set the label that a figure's own words and its cell or key give it."""
    own = _own_words(slot, clause, figure)
    figure.phrase = (*clause, *([slot.token, *slot.tail] if slot.tail else []))
    wording, headed = [token.text for token in own], header_terms(segment.labels)
    inner = {stem(word) for word in _INNER.intersection(" ".join(wording).split())}
    figure.label = per_share(terms_of(own) | inner | headed)
    figure.firm = per_share(firm_terms(own) | headed).union(filter(is_item, figure.label))
    named = [header.text for header in segment.labels if header_terms([header])]
    shown = [token for token in own if token.start > slot.head[-3].start] if _is_size(slot) else own
    figure.name = " ".join(filter(None, (*named, name_of(shown, segment.text))))
    figure.direct = bool(segment.labels) or (has_content(clause) and slot.lead in (*COPULAS, ":", "="))
    figure.owner = _owner(slot.head)
    if names_item(figure.label) and (any(t.text in _AIMS and not t.capital for t in own) or _is_net_of(own)):
        figure.cues |= {"~altered"}
    is_annualised = not _ANNUALISING.isdisjoint(map(_TEXT, slot.head))
    if figure.dimension == MONEY and (is_annualised or _is_remainder(figure, slot)):
        figure.cues |= {"~altered"}
    if any(map(_is_named_remainder, segment.labels)):
        figure.cues |= {"~altered"}
    figure.trailing = bool(own) and own[0].start > slot.token.start and has_content(slot.head)
    figure.polarity = sign_of(wording) or next((h.sign for h in segment.labels if h.sign), 0)
    if not figure.polarity and any(ITEMS[t].signed and not ITEMS[t].either_way for t in figure.label if t in ITEMS):
        figure.polarity = int(not figure.quantity.bracketed and not _hints_at_loss(figure, slot, segment))
    if figure.dimension is None:
        figure.noun = _counted(slot.tail)
    is_small_count = figure.dimension is None and figure.noun and figure.factor * figure.quantity.size < 100
    if figure.polarity < 0 and (figure.relation == "share" or is_small_count):
        figure.polarity = 0  # "5 losses", "losses explain 80% of it"
    if figure.polarity > 0 and figure.dimension == MULTIPLE:
        figure.polarity = 0  # what a profit covers may be printed as a negative
    if earlier and not names_item(figure.label):
        figure.subject = terms_of(earlier)
