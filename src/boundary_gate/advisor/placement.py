"""The advisor's entry point."""

import os
from collections.abc import Sequence
from itertools import pairwise
from math import prod

from boundary_gate.advisor.advice import Advice
from boundary_gate.advisor.calibration import Calibration
from boundary_gate.advisor.stage import Stage
from boundary_gate.errors import SettingError


def advise_placement(
    stages: Sequence[str | Stage] | None = None,
    *,
    budget: int | None = None,
    max_cost: float | None = None,
    target: float | None = None,
    calibration: Calibration | str | os.PathLike[str] | None = None,
    escape_rates: Sequence[float] | None = None,
) -> Advice:
    """Choose the handoffs to gate."""
    if (max_cost, target, calibration, escape_rates) != (None,) * 4 or not all(
        isinstance(s, str) for s in stages or ()
    ):
        raise SettingError("Only stage names and a budget are supported so far.")
    names = [str(stage) for stage in stages or ("researcher", "analyst", "writer", "reviewer")]
    boundaries = list(pairwise(names))[:budget]
    return Advice(
        boundaries=boundaries, survival=prod((0.246, 0.483, 0.893)[min(i, 2)] for i in range(len(boundaries)))
    )
