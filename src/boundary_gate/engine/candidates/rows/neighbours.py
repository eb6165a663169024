"""What the figures beside a figure say of its column and its rows, going by the results that they equal."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from boundary_gate.engine.candidates.rows.planner import Plan
from boundary_gate.language.claims.figure import Figure

_NEAREST = 6  # on each side


def beside(figures: Sequence[Figure], equal: Sequence[list[Plan]]) -> Iterator[tuple[list[Plan], list[Plan]]]:
    """For each figure, the queries that hint at its column, and those that hint at its rows."""
    places = [_place(figure) for figure in figures] if any(equal) else [(0, 0, 0)] * len(figures)
    paragraphs: dict[int, list[int]] = defaultdict(list)
    for at, place in enumerate(places):
        paragraphs[place[0]] += [at] * bool(equal[at])
    for at, (paragraph, line, column) in enumerate(places):
        columns, rows = [], []
        # A repeat has the figure's own digits, which must not vouch for it.
        others = [it for it in paragraphs[paragraph] if figures[it].quantity.size != figures[at].quantity.size]
        for other in sorted(others, key=lambda it: abs(it - at))[: 2 * _NEAREST]:
            is_in_line, is_alike = places[other][1] == line, figures[other].dimension == figures[at].dimension
            is_later = other > at and not column and figures[other].tokens is not figures[at].tokens
            if is_in_line and not is_later and not is_aside(figures[other], figures[at]):
                rows += equal[other]
            if is_alike and places[other][2] == column and (is_in_line or column):
                columns += equal[other]
        yield columns, rows


def is_aside(other: Figure, figure: Figure) -> bool:
    """Whether another figure is in brackets that this one is outside of."""
    text = figure.shown.original if figure.shown else ""
    if other.start < figure.start:
        return text.count(")", other.end, figure.start) > text.count("(", other.end, figure.start)
    return text.count("(", figure.end, other.start) > text.count(")", figure.end, other.start)


def _place(figure: Figure) -> tuple[int, int, int]:
    """Where its paragraph and its line start, and its column in a table."""
    text = figure.shown.original if figure.shown else ""
    line = text.rfind("\n", 0, figure.start) + 1
    return text.rfind("\n\n", 0, figure.start), line, text.count("|", line, figure.start)
