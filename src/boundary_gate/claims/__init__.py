"""Find the figures in a handoff, and what each is about."""

from boundary_gate.claims.layout import segments
from boundary_gate.claims.reading import Reader
from boundary_gate.model import Claim
from boundary_gate.parse.numerals import decimal_mark


def extract_claims(text: str) -> list[Claim]:
    """The numeric claims of a text, in order. It needs no sources."""
    return [figure.claim(text) for figure in Reader(decimal_mark(text) or ".").read(segments(text))]
