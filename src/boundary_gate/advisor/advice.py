"""The answer of the advisor."""

from boundary_gate.model import Record


class Advice(Record):
    """Where to put gates, and what to expect of them."""

    boundaries: list[tuple[str, str]]
    survival: float
