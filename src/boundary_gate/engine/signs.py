"""What the words of a figure and of its fact say of their signs, where their sizes agree."""

import re

from boundary_gate.engine.agreement import notation_of
from boundary_gate.language.claims.figure import Figure
from boundary_gate.language.lexicon import load
from boundary_gate.language.parse.headers import NEGATIVE, POSITIVE
from boundary_gate.language.parse.units import MONEY, POINTS, TEMPERATURES, any_of, is_physical
from boundary_gate.language.parse.vocabulary import is_item, words
from boundary_gate.sources.facts.entries import Entry

_SIGNS = load("units")["signs"]
_UNSIGNED = NEGATIVE.union(
    _SIGNS["unsigned"].split(), *(words("direction", kind) for kind in ("down", "down_nouns", "lower", "saving"))
)
_LINKING = words("copulas").union(_SIGNS["linking"].split())
_PROFIT, _LOSS = any_of(POSITIVE), any_of(NEGATIVE)
_LOSS_IN_BRACKETS = re.compile(rf"\b(?:{_PROFIT})[ /]*\((?:{_LOSS})\)|\((?:{_LOSS})\)[ /]*(?:{_PROFIT})\b", re.I)


def is_converted(figure: Figure, entry: Entry) -> bool:
    """Whether they are on two scales of temperature, on which one level may have two signs."""
    return bool(entry.unit) and {figure.dimension, entry.unit and entry.unit.dimension} == set(TEMPERATURES)


def has_wrong_sign(figure: Figure, entry: Entry) -> bool:
    """Whether the two surely mean opposite signs, although a minus is often only a way to print a cost."""
    series, quantity = entry.series, figure.quantity
    if series.inverted or is_converted(figure, entry):
        return False
    if entry.number > 0:
        is_plain = not (figure.relation or series.relation or (series.figure and series.figure.sign))
        return quantity.sign_in_words and is_plain and bool(figure.label) and figure.label <= series.name
    if entry.number == 0 or series.prose:
        return False
    if quantity.sign > 0:
        return not _may_be_money(figure, entry)
    if figure.sign > 0:
        return not (figure.relation or series.relation) and bool(_LOSS_IN_BRACKETS.search(series.label))
    is_level = figure.dimension in TEMPERATURES and not (series.relation or notation_of(figure).no_offset)
    return is_level and drops_sign(figure, entry)


def drops_sign(figure: Figure, entry: Entry) -> bool:
    """Whether it gives a negative cell outright, with no sign and no word of a fall or a loss: "the level was 6 cm"."""
    if figure.sign or entry.number >= 0 or entry.series.prose or is_converted(figure, entry):
        return False
    is_measured = is_physical(figure.dimension) or figure.dimension == POINTS
    before = [token.text for token in figure.tokens if token.end <= figure.quantity.lead][-1:]
    is_outright = figure.dimension in TEMPERATURES or (not figure.tabular and not _LINKING.isdisjoint(before))
    said = {word for token in figure.tokens for word in token.text.split()}
    return is_measured and is_outright and _UNSIGNED.isdisjoint(said | set(entry.series.label.lower().split()))


def _may_be_money(figure: Figure, entry: Entry) -> bool:
    in_money = MONEY in (figure.dimension, entry.unit and entry.unit.dimension) or entry.currency
    return bool(in_money or (entry.scale or 1) > 1 or any(map(is_item, entry.series.name)))
