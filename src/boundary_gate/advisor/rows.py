"""The figures behind a piece of advice."""

from typing import NamedTuple

from boundary_gate.model.records import Record

Interval = tuple[float, float]


class Estimate(NamedTuple):
    """A share with its 95% interval, which is `None` for rates of unknown precision."""

    value: float
    interval: Interval | None


class Handoff(Record):
    """What a gate at one boundary does.

    An advised gate is counted on top of the advised gates before it, so their gains add up to the share caught. Any
    other is counted on top of all the advised gates, as the next one to add.
    """

    boundary: tuple[str, str]
    also_to: tuple[str, ...] = ()
    """The other readers of the same text, where one gate covers all the handoffs out of an agent."""
    gated: bool
    cost: float
    escape: float | None
    """The share of the errors here that a lone gate misses; `None` if no error has entered yet."""
    gain: float
    """The share of all errors that this gate catches and those that it is counted on top of do not."""
    survival: float
    interval: Interval | None
    stopped: float | None = None
    """The share of correct runs in which this gate, or one that it is counted on top of, raises a false alarm."""
    stopped_interval: Interval | None = None


class Measurement(Record):
    """The same placement, on this gate's shipped calibration."""

    survival: float
    interval: Interval | None
    handoffs: tuple[Handoff, ...]


class EndCheck(Record):
    """A check of the final output with no other gate, for comparison."""

    survival: float
    interval: Interval | None
    assumed: bool
    """True if this is the last boundary's escape rate and not a measurement."""
