"""Quantities that only help to name another figure."""

from boundary_gate.language.claims.clauses import COPULAS, Slot
from boundary_gate.language.claims.figure import Figure
from boundary_gate.language.parse.quantities import Quantity
from boundary_gate.language.parse.tokens import Token
from boundary_gate.language.parse.units import TIME
from boundary_gate.language.parse.vocabulary import words

_NUMBERED, _TIMING = words("numbered"), words("timing")
_BASES = (100, 1_000, 10_000, 100_000, 1_000_000)


def take_descriptors(tokens: list[Token]) -> list[Quantity]:
    """Turn into words the quantities that stand inside another figure's name, and return them."""
    amounts = [at for at, token in enumerate(tokens) if token.quantity]
    if len(amounts) < 2:
        return []
    numbers = [_to_words(tokens, at) for at in amounts if _is_number_of_name(tokens, at)]
    return numbers + _before_verb(tokens)


def mark_times(figures: list[Figure], slots: list[Slot]) -> None:
    """In "pain fell 40% at three months" the time says when. It keeps its label, since it can be wrong too."""
    if all(figure.dimension == TIME for figure in figures):
        return
    for at, (figure, slot) in enumerate(zip(figures, slots, strict=True)):
        if figure.dimension == TIME and figure.relation is None and not figure.direct:
            ends_range = at > 0 and figures[at - 1].describes and figures[at - 1].quantity.ranged
            counts_from = any(token.text in ("after", "before") for token in slot.tail[:1])
            figure.describes = slot.lead in _TIMING or ends_range or counts_from


def mark_bases(figures: list[Figure], slots: list[Slot]) -> None:
    """The 1,000 of "7 deaths per 1,000" says what the rate is counted in."""
    for figure, slot in zip(figures, slots, strict=True):
        if slot.lead == "per" and figure.unit is None and figure.quantity.size in _BASES:
            figure.describes = True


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
