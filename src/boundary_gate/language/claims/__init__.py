"""Find the figures in a handoff, and what each is about."""

from boundary_gate.language.claims.abbreviations import spell_out
from boundary_gate.language.claims.figure import Dating, Figure
from boundary_gate.language.claims.layout import segments
from boundary_gate.language.claims.reading import Reader
from boundary_gate.language.claims.timeline import Timeline
from boundary_gate.language.parse.numerals import decimal_mark
from boundary_gate.language.parse.tokens import has_unread_amount
from boundary_gate.model.records import Claim


def read_figures(text: str, timeline: Timeline | None = None) -> tuple[list[Figure], set[str]]:
    """The figures of a text, in order, and all of its terms."""
    found = list(segments(text))
    reader = Reader(decimal_mark("\n".join(segment.text for segment in found)) or ".", timeline)
    figures = reader.read(found)
    for figure in figures:
        if figure.when is None and (topic := reader.timeline.topic) and topic.year:  # dated only further down
            figure.when, figure.dating = topic, Dating.ASSUMED
    spell_out(figures, text)
    return figures, reader.words


def extract_claims(text: str) -> list[Claim]:
    """The numeric claims of a text, in order. It needs no sources."""
    return [figure.claim(text) for figure in read_figures(text)[0]]


def has_unread_digits(text: str) -> bool:
    """Whether a text has digits that look like an amount and cannot be read, as in a Chinese sentence."""
    return any(has_unread_amount(segment.text) for segment in segments(text))
