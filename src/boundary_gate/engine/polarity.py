"""The small words that part two near labels: "no debt" from "with debt", and "under 6" from "over 6"."""

from collections.abc import Iterator, Sequence

from boundary_gate.language.lexicon import load
from boundary_gate.language.parse.tokens import Token
from boundary_gate.language.parse.vocabulary import NEGATORS

_WORDS = load("polarity")
_NEGATORS = NEGATORS.union(_WORDS["excluding"].split())
_SCOPE_ENDS, ORDERING = (frozenset(_WORDS[name].split()) for name in ("scope_ends", "ordering"))
_NO_SCOPE = frozenset(_WORDS["no_scope"].split())
_UNITS = frozenset(_WORDS["bounds"]["units"].split())
_SIGNS = {"over": ">", "under": "<"}
_SIDES = {word: sign for side, sign in _SIGNS.items() for word in _WORDS["bounds"][side].split()}
_SCOPE = 3  # words
NEGATED = "non"
"""Put before a negated word, so that "did not smoke" and "nonsmoker" meet."""
OTHER_SIDE = str.maketrans("<>", "><")


def negated(tokens: Sequence[Token]) -> Iterator[Token]:
    """The words that a negator governs."""
    for at in (at for at, token in enumerate(tokens[:-1]) if token.text in _NEGATORS):
        left = 0 if tokens[at + 1].text in _NO_SCOPE else _SCOPE
        for token in tokens[at + 1 : at + 3 * _SCOPE]:
            is_break = token.kind == "mark" and token.text not in "-'’"
            if not left or is_break or token.quantity or (token.text in _SCOPE_ENDS and left < _SCOPE):
                break
            if token.term:
                left -= 1
                yield token


def side_of(tokens: Sequence[Token], at: int) -> str:
    """The sign of a number that is a lower or an upper bound: ">" or "<". Any other has none."""
    quantity = tokens[at].quantity
    if quantity and quantity.qualifier in _SIGNS:
        return _SIGNS[quantity.qualifier]
    if at and not quantity and tokens[at - 1].text in _SIDES:  # a descriptor, which is read as words
        return _SIDES[tokens[at - 1].text]
    if at > 1 and tokens[at - 1].text == "than":
        return _SIDES.get(tokens[at - 2].text, "")
    after = [token.text for token in tokens[at + 1 : at + 6] if token.text not in _UNITS]
    return _SIDES.get(after[1], "") if len(after) > 1 and after[0] in ("and", "or") else ""
