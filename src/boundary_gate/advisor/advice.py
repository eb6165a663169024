"""The answer of the advisor."""

import os
import textwrap
from typing import Literal

from boundary_gate.advisor.plot import save_plot
from boundary_gate.advisor.rows import EndCheck, Handoff, Interval
from boundary_gate.advisor.wording import counted, percent, span
from boundary_gate.model.records import Record

Rates = Literal["published", "given", "calibrated"]

_CAPTIONS: dict[Rates, str] = {
    "published": "From the published rates, multiplied, which is optimistic.",
    "given": "From the given rates, multiplied, which is optimistic.",
    "calibrated": "Counted on your recorded errors.",
}
_HOW_TO_READ = (
    "Gain and survival are shares of all errors. An advised gate is counted with the advised gates above it, and any "
    "other as if added to the whole advice."
)


class Advice(Record):
    """Where to put gates, and what to expect of them. It prints as a table."""

    schema_version: Literal[1] = 1
    boundaries: list[tuple[str, str]]
    """The handoffs to gate, in pipeline order."""
    survival: float
    """The share of errors that gets past those gates."""
    interval: Interval | None
    """The 95% interval of `survival`; `None` for given rates, whose precision is unknown."""
    cost: float
    rates: Rates
    handoffs: tuple[Handoff, ...]
    """Every boundary, gated or not."""
    end_check: EndCheck | None
    """`None` if no error reaches the last boundary, which then has no rate to assume."""
    notes: tuple[str, ...]
    """The rates used, and how far to trust the figures."""

    def __str__(self) -> str:
        from boundary_gate.advisor.table import table  # Loads rich.

        notes = (textwrap.fill(f"- {note}", 100, subsequent_indent="  ") for note in (_HOW_TO_READ, *self.notes))
        return "\n\n".join([self._headline(), table(self.handoffs, self.end_check), "\n".join(notes)])

    def plot(self, path: str | os.PathLike[str]) -> None:
        """Save the table as a chart, in PNG, SVG or PDF. It needs the `plot` extra."""
        save_plot(path, self._headline(), _CAPTIONS[self.rates], self.handoffs, self.end_check)

    def _headline(self) -> str:
        interval = f" (95% interval {span(self.interval)})" if self.interval and self.boundaries else ""
        return (
            f"Gate {len(self.boundaries)} of {counted(len(self.handoffs), 'handoff')}, at a cost of {self.cost:g}: "
            f"{percent(self.survival)} of errors survive{interval}."
        )
