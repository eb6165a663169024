"""Cut wording such as "the ratio of A to B" or "A as a share of B" into its two sides."""

from collections.abc import Iterator

from boundary_gate.claims.figure import Figure
from boundary_gate.parse.tokens import Token

_DIVIDERS = frozenset(
    ("to", "over", "/", "against", "in", "out", "among", "per", "versus", "vs", "relative", "by", "from", "and", "of")
)
Side = list[Token]


def _says_something(side: Side) -> bool:
    return any((token.term and token.term[0] != "~") or token.when for token in side)


def two_sides(figure: Figure) -> Iterator[tuple[Side, Side]]:
    """Each place at which the wording could divide, the likeliest first."""
    phrase = list(figure.phrase)
    cuts: list[tuple[int, int]] = []
    for at, token in enumerate(phrase):
        if token.quantity is figure.quantity or (token.term == "~share" and token.text not in ("proportion", "mix")):
            cuts.append((0, at))
        elif token.text in _DIVIDERS:
            cuts.append((1 if token.text in ("to", "over", "/") else 2 if token.text != "of" else 3, at))
    for _, at in sorted(cuts)[:8]:
        if _says_something(phrase[:at]) and _says_something(phrase[at + 1 :]):
            yield phrase[:at], phrase[at + 1 :]


def listed(side: Side) -> list[Side]:
    """The members of "A, B and C"."""
    parts: list[Side] = [[]]
    for token in side:
        if token.text in (",", "and", "plus", "+"):
            parts.append([])
        else:
            parts[-1].append(token)
    return [part for part in parts if any(token.term and token.term[0] != "~" for token in part)]
