"""One agent of a pipeline."""

from typing import Literal

from boundary_gate.advisor.inputs import Cost, Input, Name, Share

Role = Literal["extract", "compute", "narrate", "review"]


class Stage(Input):
    """An agent, with what is known about it. A bare name does where nothing is."""

    _subject = "stage"

    name: Name
    does: Role | None = None
    """Sets the form in which errors leave the stage. Without it, the stage moves each error one form on."""
    error_rate: Share | None = None
    """How often the stage introduces an error. If no stage says, errors enter at the stages with no input."""
    cost: Cost = 1.0
    """What a gate after this stage costs, in any unit."""

    def __init__(
        self,
        name: str | None = None,
        *,
        does: Role | None = None,
        error_rate: float | None = None,
        cost: float = 1.0,
        **unknown: object,
    ) -> None:
        super().__init__(name=name, does=does, error_rate=error_rate, cost=cost, **unknown)
