"""Tell a level from a change, a share, a ratio, an average or a sum, by the words around a figure."""

from itertools import pairwise

from boundary_gate.language.claims.clauses import COPULAS, Slot, has_content, has_item, is_plural
from boundary_gate.language.claims.figure import NO_TERMS, Figure, Terms
from boundary_gate.language.parse.tokens import CHANGE, CHANGE_VERBS, TIME_CUES, Token
from boundary_gate.language.parse.units import MONEY, MULTIPLE, PERCENT, POINTS
from boundary_gate.language.parse.vocabulary import ITEMS, NEGATORS, is_item, is_rate_item, stem, words

_DIRECTIONS = {
    word: direction
    for direction, kinds in ((1, "up up_nouns wider higher"), (-1, "down down_nouns narrower lower"))
    for kind in kinds.split()
    for word in words("direction", kind)
}
_QUALITY = dict.fromkeys(words("direction", "better"), 1) | dict.fromkeys(words("direction", "worse"), -1)
_OF_SIZE = words("direction", "wider") | words("direction", "narrower")
_COMPARATIVES = words("direction", "higher") | words("direction", "lower")
_FEATS, _SAVING, _COSTS = words("direction", "feats"), words("direction", "saving"), words("soft_subjects")
_LEVEL_LEADS = frozenset(("to", "from", "at", "versus", "vs", "against", "reaching", "reach", "reached", "→"))
_COUNT_LEADS = frozenset(("in", "among", "across", "for", "after", "within", "during"))
_RANGING = frozenset(
    (
        "ranged",
        "ranges",
        "ranging",
        "range",
        "compared",
        "due",
        "amounted",
        "relative",
        "close",
        "thanks",
        "owing",
        "prior",
        "according",
    )
)
_DETERMINERS = frozenset(("a", "an", "the", "its", "their"))
_NOT = NEGATORS - {"no", "without"} | {"t"}  # these deny a verb, and "t" ends "won't"
_GAINS, _LOSING = words("direction", "gains"), words("direction", "losing")
_ENDS_CHANGES = words("level_leads")
_RATES = frozenset(map(stem, words("rates") - {"percent", "percentage"}))


def read_relation(figure: Figure, slot: Slot, clause: list[Token], previous: Figure | None) -> None:
    """Set the figure's relation and direction from its own clause and the words after it."""
    cues = {token.term for token in (*clause, *slot.tail) if token.term[:1] == "~"} - {CHANGE}
    figure.cues |= cues
    said = _change_word(figure, slot, clause)
    if said == "" and slot.lead == "by" and previous and _shares_verb(figure, slot, previous):
        said = None
    first_cue = next((token.term for token in clause if token.term in (CHANGE, "~average")), None)
    if "~cagr" in cues:
        figure.relation = "cagr"
    elif said is not None and not (first_cue == "~average" and any(token.term == CHANGE for token in clause)):
        figure.relation, figure.direction, figure.of_size = "change", _direction(said, clause), said in _OF_SIZE
        figure.direction = 0 if slot.lead == "by" and _goes_either_way(figure) else figure.direction
    elif previous and _continues(figure, slot, previous):
        figure.relation, figure.direction, figure.of_size = previous.relation, previous.direction, previous.of_size
        figure.cues |= previous.cues - (TIME_CUES if cues & TIME_CUES else NO_TERMS)
    elif previous and _is_signed_aside(figure, slot, previous):
        figure.relation = "change"
    else:
        figure.relation = _other_relation(figure, slot, clause, cues)


def is_signed_change(figure: Figure, around: Terms) -> bool:
    """In "Revenue: -34%", an amount's item can only have changed by so much."""
    if not figure.quantity.sign or figure.dimension != PERCENT:
        return False
    said = figure.label | figure.subject
    is_rate = any(is_rate_item(term) or term in _RATES for term in said | around)
    is_amount = any(ITEMS[term].unit in (None, "each") for term in said if is_item(term))
    return is_amount and not is_rate


def take_line_relation(figure: Figure, opening: Slot) -> None:
    """In "Growth: North 5%, South 7%", the words before the colon speak for every rate of the line."""
    colon = next((at for at, token in enumerate(opening.head[:10]) if token.text == ":"), 0)
    if not colon or figure.dimension != PERCENT or has_content(opening.head[:colon]):
        return
    if not any(is_rate_item(term) or term in _RATES for term in figure.label):
        cues = {token.term for token in opening.head[:colon]}
        figure.relation = "cagr" if "~cagr" in cues else "change" if CHANGE in cues else None
        figure.cues |= cues & {"~cagr"}


def _goes_either_way(figure: Figure) -> bool:
    """As in "should rates rise or fall by"."""
    before = [token.text for token in figure.tokens[:120] if token.end <= figure.quantity.lead][-8:]
    pairs = (before[at - 1 : at + 2 : 2] for at in range(1, len(before) - 1) if before[at] == "or")
    return any(_DIRECTIONS.get(one, 0) * _DIRECTIONS.get(other, 0) < 0 for one, other in pairs)


def _is_signed_aside(figure: Figure, slot: Slot, previous: Figure) -> bool:
    """In "sales $40M (-3%)", the rate is the amount's change."""
    is_signed_rate = figure.dimension == PERCENT and figure.quantity.sign and previous.dimension != PERCENT
    return bool(is_signed_rate) and slot.lead in ("", "(", ",") and not has_content([*slot.head, *slot.tail])


def read_trend(figure: Figure, slot: Slot, clause: list[Token], earlier: list[Figure]) -> int:
    """The direction of the move that a level ends or starts, as in "fell to 5" and "up from 4"."""
    previous = earlier[-1] if earlier else None
    if slot.lead not in ("to", "from"):
        return 0
    said = [token for token in clause if token.text in CHANGE_VERBS or token.term == CHANGE]
    if figure.relation in ("change", "cagr"):  # a rate of growth is a level too: "growth fell to 5% from 8%"
        if previous and _moves_growth(figure, slot, previous):
            return previous.trend
        said = [token for token in said if token.text != "growth"] if _is_about_growth(clause) else []
        if not said:
            return 0
    if said:
        after = clause[next(at for at, token in enumerate(clause) if token is said[-1]) + 1 :]
        if any(token.text in COPULAS or token.text in _RANGING for token in after) or _is_negated(clause, said[-1]):
            return 0  # "growth was 3% to 5%"
        if said[-1].text in _QUALITY:
            return _direction(said[-1].text, clause)
        is_margin = any(is_rate_item(token.term) for token in clause) and not figure.quantity.sign
        if said[-1].text in _OF_SIZE and not (is_margin and not _speaks_of_loss(clause)):
            return 0  # a loss that narrows goes up, and its size down
        is_verb = said[-1].text in CHANGE_VERBS and not said[-1].term and not _follows_article(clause, said[-1])
        return _DIRECTIONS.get(said[-1].text, 0) if is_verb or len(after) == 1 else 0
    if previous and previous.trend and _only_names(slot.head[:-1]):  # "sales fell to 5, and profit to 1"
        return previous.trend
    if previous is None or any(
        t.kind == "word" and t.text not in ("to", "from") and t.term[:1] != "~" for t in slot.head
    ):
        return 0
    if previous.relation == "change" and not previous.of_size:  # "rose 5% to $21", but not "rose 5% to 7%"
        is_range = previous.quantity.ranged and previous.dimension == figure.dimension == PERCENT
        is_alike = previous.dimension in (figure.dimension, PERCENT, POINTS)
        return previous.direction if is_alike and not is_range else 0
    return previous.trend if previous.dimension == figure.dimension else 0


def _only_names(head: list[Token]) -> bool:
    """Whether these words add a subject to the last verb, and have none of their own."""
    name = [token for token in head if token.text not in (",", "and", "its", "the", "just", "only")]
    return has_item(name) and head[0].text in (",", "and") and all(map(_is_nominal, name))


def _is_nominal(token: Token) -> bool:
    return bool(token.term) and (is_item(token.term) or token.capital or not token.text.endswith(("ed", "ing")))


def _speaks_of_loss(clause: list[Token]) -> bool:
    return any(word in token.text for token in clause for word in ("loss", "deficit", "negative"))


def _is_noun(clause: list[Token], word: Token) -> bool:
    return _follows_article(clause, word) or (word.text.endswith("s") and "the" in (t.text for t in clause))


def _follows_article(clause: list[Token], word: Token) -> bool:
    return any(a.text in ("a", "the") and b is word for a, b in pairwise(clause))


def _is_negated(clause: list[Token], verb: Token) -> bool:
    return any(token.text in _NOT and token.start < verb.start for token in clause)


def _direction(word: str, clause: list[Token]) -> int:
    earns = any(token.term == "@revenue" or ITEMS[token.term].signed for token in clause if token.term in ITEMS)
    return _QUALITY.get(word, 0) * (earns and not _speaks_of_loss(clause)) or _DIRECTIONS.get(word, 0)


def _change_word(figure: Figure, slot: Slot, clause: list[Token]) -> str | None:
    """The word that makes this figure a change, or "" if something other than a word does."""
    for token in slot.tail[:6]:
        is_gain = token.text in _GAINS and figure.dimension in (PERCENT, POINTS)
        if token.term == CHANGE or is_gain or (token is slot.tail[0] and token.text in _COMPARATIVES):
            return "up" if is_gain else token.text
        if not token.term and token.text != "reported":
            break
    after = [token.text for token in figure.tokens[:120] if token.start >= slot.token.end][:2]
    if after[:1] in (["up"], ["down"]) and figure.unit and after[1:] in ([], ["."], [","], [";"], ["on"]):
        is_deposit = after[0] == "down" and not (slot.lead in COPULAS or slot.lead == "still")  # "put 20% down"
        if not is_deposit and slot.lead not in _LEVEL_LEADS:
            return after[0]
    if figure.dimension == MONEY and _is_named_amount(slot):
        return None
    if after[:1] == ["→"] and figure.dimension == MONEY and slot.lead in (",", ":") and not figure.quantity.sign:
        return None  # "sales keep falling: $9 → $7"
    if figure.dimension == PERCENT and slot.lead != "by" and _is_followed_by_of(figure, slot):
        return None  # "price rises explain 70% of it"
    if slot.lead in _LEVEL_LEADS and figure.dimension == PERCENT and _is_about_growth(clause):
        return "growth"
    if slot.lead in _LEVEL_LEADS and not (slot.lead == "at" and figure.dimension == PERCENT and _grows(clause)):
        return None
    if slot.lead in _COUNT_LEADS and figure.dimension not in (MONEY, POINTS):
        return None  # "pain eased in 12 patients"
    if said := _gain_or_loss(figure, slot):
        return said
    if clause[:1] and clause[0].text in CHANGE_VERBS and clause[0].text.endswith("s") and not clause[0].term:
        clause = clause[1:]  # "Falls: 46" counts them
    for back, token in enumerate(reversed(clause)):
        if not (token.term == CHANGE or token.text in CHANGE_VERBS or token.text in ("gain", "gains")):
            continue
        if token.capital and back and clause[-back].text in ("had", "has", "s"):
            continue  # "Acme Growth had a return of"
        if _ends_proper_name(clause, len(clause) - 1 - back):
            continue
        if token.text == "growth" and back and clause[-back].term == "@capex":
            continue  # "growth capex" is a kind of spending
        if token.text in _FEATS and figure.dimension == "length" and slot.lead != "by":
            continue
        if token.term == CHANGE and token.text not in CHANGE_VERBS:
            return token.text
        if token.text in CHANGE_VERBS or token.term == CHANGE:
            after = [later.text for later in clause[len(clause) - back :]]
            rate = figure.dimension in (PERCENT, POINTS)
            if not token.term and "and" in after and "the" in after and slot.lead != "by":
                continue  # "profit doubled, and the company generated"
            if not token.term and ("it" in after[1:-1] or "they" in after[1:-1]) and slot.lead != "by":
                continue  # "profit halved: last year it booked"
            if not token.term and after[:1] and after[0] in COPULAS and _is_noun(clause, token):
                continue  # "the strength of the drops is"
            if token.term and after[:1] in (["in"], ["of"], ["/"], ["or"]):
                return "" if "/" in after[:1] or "or" in after[:1] else token.text
            if slot.lead == "by" or not any(later.term for later in clause[len(clause) - back :]) or token.term:
                return token.text
            if rate and not COPULAS & set(after) and slot.lead != "of":
                return token.text
        if token.text in ("gain", "gains") and figure.dimension == PERCENT and slot.lead == "of":
            return "up"
    if (
        slot.lead in ("back", "away")
        and figure.dimension == MONEY
        and {"gave", "took"} & {token.text for token in clause}
    ):
        return "down"
    if slot.lead in _SAVING and figure.dimension == PERCENT and any(token.text in _COSTS for token in slot.tail[:4]):
        return ""  # "saves 30% in fuel costs"
    if slot.lead == "by" and figure.dimension in (MONEY, PERCENT) and not _is_agent(slot):
        return ""
    signed = figure.quantity.sign > 0 and figure.dimension is not None
    colon = next((at for at, token in enumerate(figure.tokens[:4]) if token.text == ":"), 0)
    if figure.quantity.sign and any(token.term in TIME_CUES for token in figure.tokens[:colon]):
        return ""  # "y/y: North -3%, South +2%"
    timed = figure.dimension == PERCENT and any(token.term in TIME_CUES for token in (*clause, *slot.tail[:2]))
    return "" if signed or timed or (figure.dimension == POINTS and figure.quantity.sign) else None


def _gain_or_loss(figure: Figure, slot: Slot) -> str | None:
    """The direction of "added $5", "shed 3%" and "with fees off 14%", whatever moved earlier in the sentence."""
    if slot.lead in ("added", "adding", "gained", "gains"):
        return "up" if figure.unit and (not has_content(slot.tail) or has_item(slot.tail[:3])) else None
    if figure.dimension not in (PERCENT, POINTS):
        return None
    if slot.lead == "off":  # but not "laid off 14%"
        return "down" if any(t.text in COPULAS or is_plural(t) or has_item([t]) for t in slot.head[-2:-1]) else None
    is_verb = slot.lead in _LOSING or slot.lead == "gave up"
    return "down" if is_verb and not any(token.term for token in slot.tail[:1]) else None


def _is_named_amount(slot: Slot) -> bool:
    """As in "lifted by a $2 million gain" and "within its $6 million of cash", whatever moved before it."""
    if slot.lead in COPULAS or slot.lead in ("of", "for"):
        return False  # "the difference is the $2 million turn in tax"
    is_determined = any(token.text in _DETERMINERS for token in slot.head[-1:])
    return is_determined and has_content(slot.tail) and all(token.term != CHANGE for token in slot.tail)


def _ends_proper_name(clause: list[Token], at: int) -> bool:
    """As in "the Reform Movement won", but not "Store Growth was" or "Yearly Change in Sales"."""
    if not (at and clause[at].term == CHANGE and clause[at].capital and clause[at - 1].capital):
        return False
    rest = clause[at + 1 :]
    is_name = has_content(clause[at - 1 : at]) and not has_item(clause)
    return (
        is_name
        and any(t.term and not t.capital for t in rest)
        and rest[0].text not in ("in", "of")
        and not rest[0].term
    )


def _is_followed_by_of(figure: Figure, slot: Slot) -> bool:
    return next((token.text for token in slot.tail or figure.tokens[:120] if token.start >= slot.token.end), "") == "of"


def _is_about_growth(clause: list[Token]) -> bool:
    """In "growth slowed to 5%" the level is that of a change. In "growth lifted the margin to 5%" it is not."""
    named = [token for token in clause if token.term == CHANGE or (token.term and token.term[0] != "~")]
    named = [token for token in named if not token.text.endswith("ed")]
    return bool(named) and named[-1].text == "growth"


def _moves_growth(figure: Figure, slot: Slot, previous: Figure) -> bool:
    """Whether it is the other end of a move in a rate of growth."""
    is_end = slot.lead in ("to", "from") and not has_content(slot.head) and figure.dimension == PERCENT
    before = [token for token in previous.phrase if token.start < previous.quantity.lead]
    is_level = bool(before) and before[-1].text in ("to", "from") and _is_about_growth(before)
    return is_end and previous.relation == "change" and is_level


def _is_agent(slot: Slot) -> bool:
    """In "helped by $5 of gains" and "was liked by 60%", the figure is what acts."""
    if slot.token.quantity and slot.token.quantity.dimension == PERCENT:
        return any(token.text in COPULAS for token in slot.head[-5:]) or not has_content(slot.head)
    is_passive = len(slot.head) > 1 and slot.head[-2].text.endswith(("ed", "en"))
    return slot.head[-1].text == "the" or (is_passive and has_content(slot.tail))


def _grows(clause: list[Token]) -> bool:
    return any(token.text in ("grew", "growing", "grow", "grows") for token in clause)


def _continues(figure: Figure, slot: Slot, previous: Figure) -> bool:
    """Whether this is a further figure of the same kind: the next in a list, or the other side of a comparison."""
    restates = (
        slot.lead == "or"
        or [t.text for t in slot.head[-2:]] == ["which", "is"]
        or (slot.depth > 0 and not has_content(slot.head))
    )
    is_amount = previous.relation == "change" and previous.dimension not in (PERCENT, POINTS, MULTIPLE)
    if restates and is_amount and figure.dimension == PERCENT and (previous.direction or slot.lead == "or"):
        return not _is_followed_by_of(figure, slot) and not has_content(slot.tail)  # "up $5 million, or 3%"
    if slot.lead == "or" and previous.direction and (previous.dimension, figure.dimension) == (PERCENT, MONEY):
        return not has_content(slot.tail)  # "rose 3%, or $5 million"
    if _moves_growth(figure, slot, previous) or (slot.lead == "by" and _shares_verb(figure, slot, previous)):
        return True
    if previous.relation is None or (figure.dimension != previous.dimension and slot.lead not in ("=", "≈")):
        return False
    if (len(slot.tail) > 1 or previous.relation != "share") and _is_followed_by_of(figure, slot):
        return previous.relation == "change" and figure.dimension == MONEY and slot.lead in ("but", "and")
    if previous.relation in ("change", "cagr") and slot.lead in ("to", "from"):
        before = previous.phrase[-1].text if previous.phrase else ""
        if (
            figure.dimension == MONEY
            and figure.quantity.size * figure.factor > 4 * previous.quantity.size * previous.factor
        ):
            return False  # "raised by $0.10 to $4.50"
        return (
            slot.lead == "to"
            and previous.quantity.ranged
            and (before in ("of", "between") or "~forecast" in previous.cues)
        )
    if previous.relation == "sum" and slot.lead == "which":
        return False  # "$9 together, of which $4"
    if previous.relation == "change" and figure.dimension == MONEY and _is_named_amount(slot):
        return False
    if slot.lead in _ENDS_CHANGES or (
        slot.lead == "at" and figure.dimension == MONEY and previous.relation == "change"
    ):
        return False  # "cut cash by $2, leaving $7"
    if previous.relation == "change" and (slot.lead in _COUNT_LEADS or any(t.text in COPULAS for t in slot.head)):
        return False
    if _shares_verb(figure, slot, previous):
        return True
    return not any(token.term and token.term[0] != "~" for token in slot.head) and not any(
        token.term[:1] in ("@", "~") and token.term not in TIME_CUES for token in slot.tail
    )


def _shares_verb(figure: Figure, slot: Slot, previous: Figure) -> bool:
    """In "sales rose 8%, Europe 5% and Asia 9%", the verb is left out after its first use."""
    if previous.relation != "change" or slot.depth or has_content(slot.tail):
        return False
    is_last = any(token.text == "and" for token in slot.head[:2])
    name = [token for token in slot.head if token.text not in (",", "and", "by", "just", "only")]
    is_name = all(t.term and (is_last or t.capital or t.term in ITEMS) and not is_rate_item(t.term) for t in name)
    if is_name and figure.dimension == PERCENT and has_item(name) and len(name) < len(slot.head):
        return True  # an amount is no percentage, whatever the verb was
    verbs = (t for t in figure.tokens[:80] if t.start < previous.quantity.start and not t.term)
    has_verb = any(token.text in CHANGE_VERBS and token.text not in ("up", "down") for token in verbs)
    if figure.dimension != PERCENT and not is_last:
        return False
    return 0 < len(name) < len(slot.head) and is_name and has_verb


def _other_relation(figure: Figure, slot: Slot, clause: list[Token], cues: set[str]) -> str | None:
    if figure.dimension == PERCENT and _is_followed_by_of(figure, slot) and all(t.term != "~average" for t in clause):
        return "share"  # "51% of the average"
    if [token.text for token in slot.head] == [",", "making"] and not has_content(slot.tail):
        return "sum"
    if "~average" in cues and not (figure.dimension == PERCENT and figure.quantity.sign and slot.lead not in COPULAS):
        return "average"
    if figure.dimension == PERCENT and ("~share" in cues or _is_followed_by_of(figure, slot)):
        return "share"
    divides = any(token.text == "/" for token in clause[1:-1])
    if (
        ("~ratio" in cues and clause[-1:] and clause[-1].term != "~ratio")
        or (figure.dimension == MULTIPLE)
        or (divides and figure.dimension in (None, PERCENT))
    ):
        return "ratio"
    if "~share" in cues and figure.dimension is None:
        return "share"
    return (
        "sum" if "~sum" in cues else "change" if figure.dimension == POINTS and has_item(clause + slot.tail) else None
    )
