"""Quantities that only help to name another figure."""

from bisect import bisect_left
from itertools import pairwise, takewhile
from operator import attrgetter

from boundary_gate.language.claims.clauses import COMPARISONS, CONJUNCTIONS, COPULAS, Slot, is_plural
from boundary_gate.language.claims.figure import Figure
from boundary_gate.language.parse.quantities import Quantity
from boundary_gate.language.parse.tokens import Token
from boundary_gate.language.parse.units import NAMED_UNITS, TIME
from boundary_gate.language.parse.vocabulary import words

_NUMBERED, _TIMING = words("numbered"), words("timing")
_AGES, _PEOPLE, _DOSING, _DOSES = (words("groups", key) for key in ("ages", "people", "dosing", "doses"))
_DOSE_UNITS = tuple(words("groups", "dose_units"))
_BASES = (100, 1_000, 10_000, 100_000, 1_000_000)


def take_descriptors(tokens: list[Token]) -> list[Quantity]:
    """Turn into words the quantities that stand inside another figure's name, and return them."""
    amounts = [at for at, token in enumerate(tokens) if token.quantity]
    if len(amounts) < 2:
        return []
    numbers = [_to_words(tokens, at) for at in amounts if _is_number_of_name(tokens, at)]
    numbers += _before_verb(tokens)
    return numbers + [_to_words(tokens, at) for at in reversed(range(len(tokens))) if _opens_subject(tokens, at)]


def _opens_subject(tokens: list[Token], at: int) -> bool:
    """As the time does in "and 90-day mortality was 7%"."""
    quantity = tokens[at].quantity
    if not (quantity and quantity.dimension == TIME and "-" in tokens[at].text) or quantity.sign:
        return False
    name = list(takewhile(lambda token: token.term and token.text != "old", tokens[at + 1 : at + 5]))
    rest = tokens[at + 1 + len(name) : at + 3 + len(name)]
    value = rest[1].quantity if name and len(rest) == 2 and rest[0].text in COPULAS else None
    return value is not None and value.dimension != TIME


def mark_times(figures: list[Figure], slots: list[Slot]) -> None:
    """In "pain fell 40% at three months" the time says when. It keeps its label, since it can be wrong too."""
    if all(figure.dimension == TIME for figure in figures):
        return
    for at, (figure, slot) in enumerate(zip(figures, slots, strict=True)):
        if figure.dimension == TIME and figure.relation is None and not (figure.direct or _is_race_time(figure)):
            ends_range = at > 0 and figures[at - 1].describes and figures[at - 1].quantity.ranged
            counts_from = any(token.text in ("after", "before") for token in slot.tail[:1])
            figure.describes = slot.lead in _TIMING or ends_range or counts_from


def _is_race_time(figure: Figure) -> bool:
    """Parts of a second are measured, and never say when."""
    return figure.unit == NAMED_UNITS["s"] and figure.quantity.step < 1


def mark_bases(figures: list[Figure], slots: list[Slot]) -> None:
    """The 1,000 of "7 deaths per 1,000" says what the rate is counted in."""
    for figure, slot in zip(figures, slots, strict=True):
        if slot.lead == "per" and figure.unit is None and figure.quantity.size in _BASES:
            figure.describes = True


def mark_groups(figures: list[Figure], slots: list[Slot]) -> None:
    """An age or a dose that says whose figure another is. That figure takes its number, as a row's label has it."""
    groups: list[int] = []
    for at, (figure, slot) in enumerate(zip(figures, slots, strict=True)):
        ends_range = at - 1 in groups and figures[at - 1].quantity.ranged and len(slot.head) < 2
        if ends_range or _is_age_group(figure, slot) or _is_dose_group(figure, slots, at):
            groups.append(at)
    others = [at for at, figure in enumerate(figures) if at not in groups and not figure.describes]
    for at in groups if others else ():
        figures[at].describes, figures[at].versus = True, False
        owner = _described(at, others, slots)
        if owner is not None:
            figures[owner].label |= {f"{figures[at].quantity.size:g}"}


def _is_age_group(figure: Figure, slot: Slot) -> bool:
    """As in "at ages 65 to 74" and "women under 25", but not "a man aged 22" or "the mean age 58"."""
    quantity = figure.quantity
    if quantity.scale or figure.dimension not in (None, TIME) or not slot.token.text:
        return False
    at = bisect_left(figure.tokens, slot.token.start, key=attrgetter("start"))
    said = [token.text for token in figure.tokens[max(0, at - 2) : at]] or [""]
    if said[-1] in _AGES:
        return said[0] in _PEOPLE or said[-1] == "ages" or (said[0] == "at" and len(slot.head) == 2)
    is_bound = quantity.qualifier in ("over", "under") and quantity.step == 1 and quantity.size < 100
    counts = any(map(is_plural, slot.tail[:1]))
    return is_bound and said[-1] in _PEOPLE and figure.dimension is None and not counts


def _is_dose_group(figure: Figure, slots: list[Slot], at: int) -> bool:
    """As in "the 10 mg arm" and "26% on 10 mg", but not "was 10 mg" or "started on 10 mg and rose to 20 mg"."""
    slot = slots[at]
    if not (figure.unit and slot.token.text.endswith(_DOSE_UNITS)) or figure.relation or figure.direct:
        return False
    if any(token.text in _DOSES for token in slot.tail[:1]):
        return True
    beside = (each.token.quantity for each in slots[max(0, at - 1) : at + 2])
    has_result = any(each and each.dimension not in (figure.dimension, TIME) and not _is_count(each) for each in beside)
    return slot.lead in _DOSING and has_result


def _is_count(quantity: Quantity) -> bool:
    return quantity.dimension is None and quantity.step >= 1


def _described(at: int, others: list[int], slots: list[Slot]) -> int | None:
    """The figure before a group, if no new clause parts them; or else the one after it."""
    before = max((n for n in others if n < at), default=None)
    if before is not None and not any(_parts(token) for slot in slots[before + 1 : at + 1] for token in slot.head):
        return before
    return next((n for n in others if n > at), None)


def _parts(token: Token) -> bool:
    return token.text in (",", ";") or token.text in CONJUNCTIONS - {"with"} or token.text in COMPARISONS


def mark_wholes(figures: list[Figure], slots: list[Slot]) -> None:
    """The 106 of "88/106" is a total, and is for the same period as its part."""
    for (part, _), (whole, slot) in pairwise(zip(figures, slots, strict=True)):
        first, second = part.quantity, whole.quantity
        is_fraction = slot.lead == "/" and second.start == first.end + 1 and not (whole.versus and not part.versus)
        if is_fraction and _is_count(first) and _is_count(second) and first.size <= second.size:
            whole.label |= {"total"}
            whole.when, whole.dating, whole.versus = part.when, part.dating, part.versus


def _is_number_of_name(tokens: list[Token], at: int) -> bool:
    """As in "Ward 4 had", but not "Ward 4 beds" or "Store 4%"."""
    quantity, name = tokens[at].quantity, tokens[at - 1]
    if not (at and quantity and name.capital and name.text in _NUMBERED and tokens[at].text.isdecimal()):
        return False
    counts = any(token.term and token.text.endswith("s") for token in tokens[at + 1 : at + 2])
    return quantity.size < 100 and quantity.lead == name.end + 1 and not (counts or quantity.unit or quantity.scale)


def _to_words(tokens: list[Token], at: int) -> Quantity:
    token, quantity = tokens[at], tokens[at].quantity
    assert quantity
    hedge = {"over": ["more"], "under": ["less"]}.get(quantity.qualifier, [])
    parts = [*hedge, str(quantity.number), *([quantity.unit.symbol] if quantity.unit else [])]
    tokens[at : at + 1] = [
        Token("word", token.start, token.end if n == 0 else token.start, part, part) for n, part in enumerate(parts)
    ]
    return quantity


def _before_verb(tokens: list[Token]) -> list[Quantity]:
    """As in "leases over 5 years were $2 million"."""
    amounts = [at for at, token in enumerate(tokens) if token.quantity]
    verb = next((at for at, token in enumerate(tokens) if token.text in COPULAS or token.text == ":"), 0)
    main = next((tokens[at].quantity for at in amounts if at > verb), None)
    if (
        not main
        or not any(token.quantity for token in tokens[verb + 1 : verb + 3])
        or tokens[verb + 1].text in ("a", "an")
    ):
        return []
    found = []
    for at in reversed([at for at in amounts if at < verb]):
        token = tokens[at]
        quantity = token.quantity
        assert quantity
        small = quantity.dimension is None and not quantity.scale and quantity.number < 100 and quantity.step == 1
        set_off = any(later.text == "," for later in tokens[at + 1 : verb])  # "Across 36 stores, sales were"
        naming = (quantity.dimension == TIME or (small and at > 0)) and not set_off
        is_formula = not token.text
        if naming and not is_formula and quantity.dimension != (main.dimension or ""):
            found.append(_to_words(tokens, at))
    return found
