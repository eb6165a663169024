"""Cut wording such as "the ratio of A to B" or "A as a share of B" into its two sides."""

from collections.abc import Iterator, Sequence

from boundary_gate.language.claims.figure import Figure
from boundary_gate.language.parse.tokens import Token

Side = Sequence[Token]

# The lower the number, the likelier that the wording divides there.
_DIVIDERS = dict.fromkeys(("against", "in", "out", "among", "per", "versus", "vs", "relative", "by", "from", "and"), 2)
_DIVIDERS |= {"to": 1, "over": 1, "/": 1, "than": 1, "of": 3}
_MOST_CUTS = 8


def _names_something(side: Side) -> bool:
    return any(token.term and token.term[0] != "~" for token in side)


def two_sides(figure: Figure) -> Iterator[tuple[Side, Side]]:
    """Each place at which the wording could divide, the likeliest first."""
    phrase = figure.phrase
    cuts = []
    for at, token in enumerate(phrase):
        if token.quantity is figure.quantity or (token.term == "~share" and token.text not in ("proportion", "mix")):
            cuts.append((0, at))
        elif token.text in _DIVIDERS:
            cuts.append((_DIVIDERS[token.text], at))
    for _, at in sorted(cuts)[:_MOST_CUTS]:
        sides = phrase[:at], phrase[at + 1 :]
        if all(_names_something(side) or any(token.when for token in side) for side in sides):
            yield sides


def listed(side: Side) -> list[Side]:
    """The members of "A, B and C"."""
    parts: list[list[Token]] = [[]]
    for token in side:
        if token.text in (",", "and", "plus", "+"):
            parts.append([])
        else:
            parts[-1].append(token)
    return [part for part in parts if _names_something(part)]
