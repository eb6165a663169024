"""Which handoffs to gate, from how often errors escape a gate at each."""

from boundary_gate.advisor.advice import Advice
from boundary_gate.advisor.calibration import Calibration, CorrectRun, KnownError
from boundary_gate.advisor.placement import advise_placement
from boundary_gate.advisor.stage import Stage

__all__ = ["Advice", "Calibration", "CorrectRun", "KnownError", "Stage", "advise_placement"]
