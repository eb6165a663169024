"""Find the figures in a handoff, and what each is about."""

from boundary_gate.language.claims.figure import Dating, Figure
from boundary_gate.language.claims.layout import segments
from boundary_gate.language.claims.reading import Reader
from boundary_gate.language.claims.timing import Timeline
from boundary_gate.language.parse.numerals import decimal_mark
from boundary_gate.model.records import Claim


def read_figures(text: str, timeline: Timeline | None = None) -> tuple[list[Figure], set[str]]:
    """The figures of a text, in order, and all of its terms."""
    reader = Reader(decimal_mark(text) or ".", timeline)
    figures = reader.read(segments(text))
    for figure in figures:
        if figure.when is None and (topic := reader.timeline.topic) and topic.year:  # dated only further down
            figure.when, figure.dating = topic, Dating.ASSUMED
        written = text[figure.start : figure.end]
        if written.count("{") > written.count("}") and text[figure.end : figure.end + 1] == "}":
            figure.quantity.end += 1  # the brace that closes "\text{ million}"
    return figures, reader.words


def extract_claims(text: str) -> list[Claim]:
    """The numeric claims of a text, in order. It needs no sources."""
    return [figure.claim(text) for figure in read_figures(text)[0]]
