"""The answer of the advisor."""

import os
import textwrap
from typing import Literal

from boundary_gate.advisor.plot import save_plot
from boundary_gate.advisor.rows import EndCheck, Handoff, Interval, Measurement
from boundary_gate.advisor.wording import counted, percent, span
from boundary_gate.model.records import Record

Rates = Literal["published", "given", "measured", "calibrated"]

_CAPTIONS: dict[Rates, str] = {
    "published": "From the published rates, multiplied, which is optimistic.",
    "given": "From the given rates, multiplied, which is optimistic.",
    "measured": "From this gate's shipped calibration, on replayed runs.",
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
    stopped: float | None = None
    """The share of correct runs in which one of those gates raises a false alarm."""
    stopped_interval: Interval | None = None
    cost: float
    rates: Rates
    exact: bool = True
    """False if a better placement may exist, or if `survival` is only an upper bound. A note says which."""
    rounds: int | None = None
    """How often each loop was taken to run; `None` if there is none."""
    handoffs: tuple[Handoff, ...]
    """Every boundary, gated or not."""
    end_check: EndCheck | None
    """`None` if no error reaches the last boundary, and for the measured rates, which have no end check."""
    measured: Measurement | None = None
    """This gate's own figures, beside published or given rates."""
    notes: tuple[str, ...]
    """The rates used, and how far to trust the figures."""

    @property
    def agents(self) -> list[str]:
        """The agents whose output to gate, in pipeline order."""
        return list(dict.fromkeys(author for author, _ in self.boundaries))

    def __str__(self) -> str:
        from boundary_gate.advisor.table import table  # Loads rich.

        notes = (textwrap.fill(f"- {note}", 100, subsequent_indent="  ") for note in (_HOW_TO_READ, *self.notes))
        tables = [table(self.handoffs, self.end_check, alarms=not self.measured)]
        if self.stopped is not None:
            stops = f"false alarms stop {percent(self.stopped)} of correct runs."
            if self.measured:
                tables.append(
                    f"As measured for this gate, {percent(self.measured.survival)} of errors survive, and {stops}"
                )
                tables.append(table(self.measured.handoffs, None, alarms=True))
            else:
                tables.append(stops.capitalize())
        return "\n\n".join([self._headline(), *tables, "\n".join(notes)])

    def plot(self, path: str | os.PathLike[str]) -> None:
        """Save the table as a chart, in PNG, SVG or PDF. It needs the `plot` extra."""
        save_plot(path, self._headline(), _CAPTIONS[self.rates], self.handoffs, self.end_check, self.measured)

    def _headline(self) -> str:
        interval = f" (95% interval {span(self.interval)})" if self.interval and self.boundaries else ""
        gates = sum(handoff.gated for handoff in self.handoffs)
        return (
            f"Gate {gates} of {counted(len(self.handoffs), 'handoff')}, at a cost of {self.cost:g}: "
            f"{percent(self.survival)} of errors survive{interval}."
        )
