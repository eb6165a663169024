"""Share a sentence's words out among its figures."""

from dataclasses import dataclass, field
from itertools import islice, pairwise, takewhile, zip_longest
from operator import attrgetter

from boundary_gate.language.parse.tokens import CHANGE_VERBS, Token
from boundary_gate.language.parse.vocabulary import ITEMS, STATEMENTS, is_item, is_specific, words

CONJUNCTIONS, COMPARISONS, COPULAS = words("conjunctions"), words("comparisons"), words("copulas")
ADJECTIVES, _PLURALS = words("nouns", "adjectives"), words("nouns", "plurals")
_OPENERS = words("openers")
_HARD_MARKS = frozenset(";:—→=≈|")
_LINKS = frozenset(("to", "and", "with", "the", "in", "that", "of", "same", "period"))
_NAMES_AFTER = ("of", "in", "on", "through")
_BUYING, _CAUSES = words("buying"), words("causes")
_ASIDES, _SUMMARIES = words("asides"), words("summaries")
_GROUPING, _BREAKS = words("attachment", "grouping"), words("attachment", "breaks")
_TERM = attrgetter("term")
_NO_LEADS = frozenset(("a", "an", "the", "only", "just", "about", "slightly", "well", "its", "further", "another"))
_CLAUSE_OPENERS = frozenset(("but", "while", "whereas", "although", "with", "so", "because"))
_MAY_START_CLAUSE = _HARD_MARKS | _CLAUSE_OPENERS | {"(", ")", ",", "and", "that", "which", "the", "including"}
_LEADS = frozenset(("to", "on", "at", "of", "by", "for", "in", "a", "an", "the", "only", "just", "its", "their"))


@dataclass(slots=True)
class Slot:
    """A figure, or a whole formula, with the tokens that are its own."""

    token: Token
    head: list[Token] = field(default_factory=list)
    tail: list[Token] = field(default_factory=list)
    asides: list[Token] = field(default_factory=list)
    """Words in brackets after it."""
    depth: int = 0
    """How many brackets it stands in."""
    lead: str = ""
    """The word that introduces it, such as "from" or "of"."""


def has_content(tokens: list[Token]) -> bool:
    return any(map(is_specific, filter(None, map(_TERM, tokens))))


def has_item(tokens: list[Token]) -> bool:
    return any(map(is_item, filter(None, map(_TERM, tokens))))


def is_spread(slot: Slot) -> bool:
    return slot.token.quantity is not None and slot.token.quantity.form == "spread"


def share_out(tokens: list[Token], anchors: list[int]) -> list[Slot]:
    """A slot for each anchor. The words between two are cut where the first one's phrase ends."""
    slots = [Slot(tokens[at]) for at in anchors]
    slots[0].head = tokens[: anchors[0]]
    for number, (slot, at) in enumerate(zip(slots, anchors, strict=True)):
        is_last = number + 1 == len(slots)
        gap = tokens[at + 1 : len(tokens) if is_last else anchors[number + 1]]
        used = _take_tail(slot, gap, is_last)
        if not is_last:
            following = slots[number + 1]
            following.head = gap[used:]
    depth, anchored = 0, iter(zip(slots, anchors, strict=True))
    slot, at = next(anchored)
    for position, token in enumerate(tokens[: anchors[-1] + 1]):
        if token.kind == "mark":
            depth = max(0, depth + (token.text in ("(", "[")) - (token.text in (")", "]")))
        if position == at:
            slot.depth = depth + bool(token.quantity and (token.quantity.bracketed or _is_signed_rate(token)))
            slot, at = next(anchored, (slot, -1))
    _bridge_aside(slots)
    _reach_over_brackets(slots, tokens[anchors[-1] + 1 :])
    if len(slots) > 1:
        _bridge_commas(slots[0], slots[1])
    for first, second in pairwise(slots):  # the words after "6 ± 2" or "35 (12%)" are about both
        is_share = second.depth > first.depth and second.token.text.endswith("%)")
        is_share &= [token.text for token in first.head[-1:]] != ["of"]  # the 70 of "19 of 70 (27%)" is the whole
        if (is_spread(second) or is_share) and not (second.head or first.tail):
            first.tail = list(second.tail)
        elif _is_base(first, second):
            first.tail = first.tail + second.tail if has_content(first.tail) else list(second.tail)
        elif _is_remark(second.head):
            second.head = second.head[-1:]
    for slot in slots:
        slot.lead = _lead(slot.head)
    return slots


def _is_base(part: Slot, whole: Slot) -> bool:
    """In "13 more people per 100 had nausea" and "12 of 70 women", the words after the whole are the part's too."""
    count, base = part.token.quantity, whole.token.quantity
    if (
        not (count and base)
        or count.unit
        or base.unit
        or count.size * (count.scale or 1) > base.size * (base.scale or 1)
    ):
        return False
    if [token.text for token in whole.head] == ["per"]:
        return True
    link = [token.text for token in (*part.tail, *whole.head) if token.text not in ("out", "the", "every")]
    return link == ["of"] or (link == ["in"] and base.proportion is not None)


def _is_remark(head: list[Token]) -> bool:
    """As in "grew 5%, the slowest pace in years, to $9"."""
    said = [token.text for token in head]
    return said[:2] in ([",", "the"], [",", "its"]) and said[-2:] == [",", "to"] and not has_item(head)


def _reach_over_brackets(slots: list[Slot], rest: list[Token]) -> None:
    """In "14 months (12 to 16) with aspirin and 11 months", the words after the brackets are the first figure's."""
    host = None
    for slot, following in zip_longest(slots, slots[1:]):
        host = host if slot.depth else slot
        after = following.head if following else rest[len(slot.tail) :]
        if not (slot.depth and host and len(after) > 2 and after[0].text == ")" and after[1].text in _GROUPING):
            continue
        end = next((at for at in range(2, len(after)) if after[at].text in _BREAKS or after[at].kind == "mark"), None)
        group = after[1:end]
        if (end or not following) and has_content(group) and not has_item(group) and len(host.tail) < 2:
            host.tail = host.tail + group
            if following:
                following.head = [after[0], *after[end:]]


def _lead(head: list[Token]) -> str:
    """The last word that says something. In "from a range of", that is "from"."""
    said = (token for token in reversed(head) if token.text not in _NO_LEADS)
    lead = next((token.text for token in said), "")
    noun = next(said, None) if lead == "of" else None
    if noun and noun.text in _SUMMARIES and any(token.text == "by" for token in islice(said, 1)):
        return "by"
    if noun and noun.text == "range" and not noun.term:
        earlier = next((token.text for token in said if token.text != "new"), "")
        return earlier if earlier in ("from", "to") else lead
    return lead


def _is_signed_rate(token: Token) -> bool:
    """The brackets of "(+3%)" are part of its token."""
    return token.text[:1] == "(" and token.text.endswith("%)")


def _bridge_aside(slots: list[Slot]) -> None:
    """In "sales (at stores open 14 months) rose 8%", the subject stands before the brackets."""
    if not slots[0].depth:
        return
    outside = next((slot for slot in slots if not slot.depth), slots[0])
    opening, closing = [token.text for token in slots[0].head], [token.text for token in outside.head]
    if outside is slots[0] or "(" not in opening or ")" not in closing:
        return
    subject, rest = slots[0].head[: opening.index("(")], outside.head[closing.index(")") + 1 :]
    if has_content(subject) and rest and (rest[0].text in COPULAS | CHANGE_VERBS or rest[0].text == ":"):
        outside.head = subject + rest


def _bridge_commas(inside: Slot, after: Slot) -> None:
    """In "sales, including $2 from Asia, were $9", the subject stands before the commas."""
    comma = next((at for at in range(len(inside.head) - 1, 0, -1) if inside.head[at].text == ","), 0)
    opener = [token.text for token in inside.head[comma + 1 : comma + 2]]
    if not comma or _ASIDES.isdisjoint(opener) or len(after.head) < 2 or after.head[0].text != ",":
        return
    subject, verb = inside.head[:comma], after.head[1].text
    if has_item(subject) and (verb in COPULAS or verb in CHANGE_VERBS or verb in ("to", "will", "should")):
        inside.head, after.head = inside.head[comma:], subject + after.head[1:]
        inside.asides += [token for token in subject if token.when is not None]


def _closing(tokens: list[Token], at: int) -> int | None:
    depth = 0
    for position in range(at, min(at + 60, len(tokens))):
        depth += (tokens[position].text == "(") - (tokens[position].text == ")")
        if not depth:
            return position
    return None


def _compares_periods(gap: list[Token], at: int, is_last: bool) -> int:
    """The length of a phrase such as ", compared with a year earlier" that belongs to the figure before."""
    end = at + (gap[at].text == ",")
    if end >= len(gap) or not (gap[end].text in COMPARISONS or gap[end].text == ("and" if end == at else "over")):
        return 0
    end += 1
    while end < len(gap) and gap[end].text in _LINKS:
        end += 1
    if end >= len(gap) or gap[end].when is None:
        return 0
    rest = gap[end + 1 :]
    closes = is_last or any(token.text in (",", ";", "and", "but", "to", ")") for token in rest[:3])
    return end + 1 - at if closes else 0


def _dates_after_comma(gap: list[Token], at: int, is_last: bool) -> int:
    """The length of ", in the second quarter" where it ends the figure's clause, as it does after ", or $2 a share"."""
    if gap[at].text != "," or not gap[at + 1 : at + 2] or gap[at + 1].text not in ("in", "for", "during"):
        return 0
    end = next((n for n in range(at + 1, len(gap)) if gap[n].kind == "mark" or gap[n].term), len(gap))
    closes = is_last if end == len(gap) else any(token.text in COMPARISONS for token in gap[end + 1 : end + 3])
    return end - at if closes and gap[end - 1].when is not None else 0


def _ends_list(gap: list[Token], at: int) -> int:
    """The length of the ", and" that goes on from "cash, cash equivalents" to the last name of their list."""
    if not (at and gap[at].text in (",", "and") and gap[at - 1].term and "," in gap[at - 1].text):
        return 0
    name = at + 1 + [token.text for token in gap[at + 1 : at + 2]].count("and")
    goes_on = gap[name - 1].text == "and" and has_content(gap[name : name + 1]) and not has_item(gap[name : name + 1])
    return name - at if goes_on else 0


def _parts_adjectives(gap: list[Token], at: int) -> int:
    """The length of the comma in "12 small, poor trials"."""
    if not (0 < at < 3 and gap[at].text == "," and all(token.text in ADJECTIVES for token in gap[:at])):
        return 0
    after = list(takewhile(lambda token: token.term or token.text in ADJECTIVES, gap[at + 1 : at + 4]))
    return int(any(map(is_plural, after[1:])))


def is_plural(token: Token) -> bool:
    return bool(token.term) and (token.text.endswith("s") or token.text in _PLURALS)


def is_owned(words: list[Token]) -> bool:
    """Whether the words are only a name in the possessive."""
    return len(words) > 1 and words[-1].text == "s" and all(token.capital and token.term for token in words[:-1])


def _take_tail(slot: Slot, gap: list[Token], is_last: bool) -> int:
    at = 0
    while at < len(gap):
        token = gap[at]
        if token.text == "(" and (end := _closing(gap, at)):
            slot.asides += gap[at + 1 : end]
            at = end + 1
        elif length := (
            _compares_periods(gap, at, is_last)
            or _dates_after_comma(gap, at, is_last)
            or _ends_list(gap, at)
            or _parts_adjectives(gap, at)
        ):
            slot.tail += gap[at : at + length]
            at += length
        elif _ends_tail(gap, at, is_last) or (at == 0 and _acts_on_another(slot, gap)):
            return at
        else:
            slot.tail.append(token)
            at += 1
    if is_last:
        return at
    # Nothing parts the two figures: the first keeps its noun and period, and the second takes the rest.
    if [token.text for token in slot.tail[:2] + slot.tail[3:]] == ["for", "a", "of"]:  # "$30 for a family of four"
        keep = 3
    elif slot.tail and slot.tail[-1].text == "of":
        keep = _first_phrase_end(slot.tail[:-1], proper=True)
    elif slot.token.text[:1] in "$€£" and [token.text for token in slot.tail[::2]] == ["of", "s"]:  # "$8 of Acme's $30"
        keep = 0
    elif slot.tail and slot.tail[-1].text in _LEADS:
        keep = len(slot.tail) - 1
    else:
        keep = _first_phrase_end(slot.tail, proper=False)
    given = len(slot.tail) - keep
    del slot.tail[keep:]
    return max(0, at - given)


def _acts_on_another(slot: Slot, gap: list[Token]) -> bool:
    """As in "interest of $5 exceeded its profit"."""
    has_object = [token.text for token in gap[1:2]] in (["its"], ["their"], ["the"])
    return has_object and gap[0].text.endswith("ed") and has_item(slot.head)


def _first_phrase_end(tokens: list[Token], *, proper: bool) -> int:
    """Where the first noun phrase or period ends. A `proper` one must leave some words after it."""
    at = 0
    while at < len(tokens) and tokens[at].text in _LEADS:
        at += 1
    start = at
    while at < len(tokens) and (tokens[at].term or tokens[at].when is not None or tokens[at].text in ADJECTIVES):
        at += 1
        if tokens[at - 1].when is not None:
            break
        if start and has_item(tokens[at - 1 : at]) and [t.text for t in tokens[at : at + 1]] == ["and"]:
            at += has_content(tokens[at + 1 : at + 2]) and tokens[-1].text != "of"  # "in cash and investments"
    takes_all = at == len(tokens) and (proper or start > 0) and at > start and tokens[at - 1].when is None
    return 0 if at == start or (takes_all and proper) else at


def _ends_tail(gap: list[Token], at: int, is_last: bool) -> bool:
    token = gap[at]
    if token.kind == "mark":
        joins_periods = at and all(t.when is not None for t in gap[at - 1 : at + 2 : 2]) and at + 1 < len(gap)
        if at and at + 1 < len(gap) and gap[at + 1].when is not None:  # "at end-2023"
            joins_periods = joins_periods or (gap[at - 1].end, token.end) == (token.start, gap[at + 1].start)
        return token.text != "/" and not (joins_periods and token.text in ("-", "–"))
    if token.text == "to" and not is_last and is_owned(gap[at + 1 :]):  # "9 votes to Hall's 7"
        return True
    if at and gap[0].text == "old" and not is_last and (token.text in COPULAS or token.text in ("has", "had", "who")):
        return True
    if token.text == "and" and is_last:
        return not (at and gap[at - 1].term and at + 1 < len(gap) and gap[at + 1].term)
    if token.text == "and" and 1 < at < 4 and gap[0].text in _NAMES_AFTER and has_item(gap[at - 1 : at]):
        # "$5 of cash and investments would" lists two things; "$5 of sales and a profit of" does not.
        goes_on = any(later.term or later.text in (",", ";") for later in gap[at + 2 : at + 3])
        if any(later.text in _BUYING or later.text.endswith("ed") for later in gap[at + 1 : at + 2]):
            return True
        after = gap[at + 2].text if at + 3 < len(gap) or goes_on else "of"
        return not gap[at + 1 : at + 2] or not gap[at + 1].term or after in ("of", *COPULAS) or after in CHANGE_VERBS
    if token.text == "from" and is_last:
        return False
    if token.text == "from":  # "$7 billion from operations and ..." names the item; "from $5 billion" does not
        is_listed = gap[-1].text == "and" and gap[at + 1].text == "the" and has_content(gap[at + 2 : at + 3])
        return not (at + 2 < len(gap) and (gap[at + 1].term or is_listed))
    if token.text in ("after", "before") and at == 0 and not has_item(gap[:5]):  # "3 days after surgery and 5"
        return not (is_last or any(later.text in ("and", ",", ";") for later in gap[2:6]))
    if token.text == "that" and has_content(gap[:at]) and [later.text for later in gap[at + 2 : at + 3]] == ["not"]:
        return gap[at + 1].text not in COPULAS  # "a $2 gain that did not add to cash flow"
    if token.text == "on" and any(later.text in _CAUSES for later in gap[at + 1 : at + 2]):
        return True
    if token.text == "with" and at == 0 and _names_group(gap, is_last):
        return False
    if token.text in CHANGE_VERBS:
        return not (is_last or token.term)
    return token.text in CONJUNCTIONS or token.text in COMPARISONS or (token.text in COPULAS and not is_last and at > 3)


def _names_group(gap: list[Token], is_last: bool) -> bool:
    """In "9% with aspirin vs. 14% with placebo", each "with" says whose figure it is."""
    start = 1 + any(token.text == "the" for token in gap[1:2])
    end = next((at for at in range(start, len(gap)) if not gap[at].term), len(gap))
    if not start < end <= start + 3 or has_item(gap[:end]):
        return False
    if end == len(gap):
        return is_last
    return gap[end].text in (COMPARISONS - {"from"}) | {"and", ",", ";", "(", ")"}


def split_head(head: list[Token]) -> tuple[list[list[Token]], list[Token]]:
    """The clauses of the words before a figure, and the words that stand in brackets among them."""
    clauses: list[list[Token]] = [[]]
    asides: list[Token] = []
    at = 0
    while at < len(head):
        token = head[at]
        if token.text == "(" and (end := _closing(head, at)):
            asides += head[at + 1 : end]
            clauses[-1] += [inner for inner in head[at + 1 : end] if inner.when is not None or inner.term[:1] == "~"]
            at = end
        elif token.text in _MAY_START_CLAUSE and _starts_clause(head, at):
            clauses.append([token] if token.kind == "word" else [])
        elif token.term not in STATEMENTS:
            clauses[-1].append(token)
        at += 1
    return clauses, asides


def _starts_clause(head: list[Token], at: int) -> bool:
    token = head[at]
    if token.text in _HARD_MARKS or token.text in ("(", ")"):
        return True
    before = head[at - 1] if at else None
    following = head[at + 1] if at + 1 < len(head) else None
    if token.text == ",":
        if not (before and following and (before.term or before.when)):
            return True
        opens = ("the", "a", "its", "it", *_BUYING)
        if following.text == "and" and any(token.text in opens for token in head[at + 2 : at + 3]):
            return True
        opener = next((t for t in reversed(head[: at - 1]) if t.text in (",", ";", ":")), None)
        first = head[head.index(opener) + 1] if opener else head[0]
        sets_scene = (
            first.text in _OPENERS or first.term == "~altered" or first.text.endswith("ing") or _has_verb(head, at)
        )
        in_list = following.when or following.text == "and" or (following.term and before.term and not sets_scene)
        return not in_list or (following.text.endswith("ing") and not following.capital)
    if token.text == "and":  # joins two names, unless a verb came before it
        return _has_verb(head, at)
    if token.text in ("that", "which"):  # "leases that are due" goes on naming the same thing
        return not (before and before.term and following and following.text in COPULAS)
    if token.text == "the" and before and following:  # "despite cuts in spending the loss widened"
        is_moved = before.text.endswith("ed") and head[-1].text == "to"  # "costs pulled the margin down to"
        return following.term in ITEMS and (is_moved or (before.term in ITEMS and not ITEMS[before.term].everyday))
    if token.text == "including":  # "income including minorities was" is one name
        return not (before and before.term and (head[-1].text == ":" or head[-1].text in COPULAS))
    return token.text in _CLAUSE_OPENERS


def _has_verb(head: list[Token], at: int) -> bool:
    return any(
        token.text in COPULAS or (token.text in CHANGE_VERBS and not token.term) for token in head[max(0, at - 12) : at]
    )
