"""Gate the output of CrewAI tasks, and the answers of coworkers to whom a task is delegated."""

from boundary_gate.adapters._extras import require

require("crewai", "crewai")

from boundary_gate.adapters.crewai._advice import advise_placement  # noqa: E402
from boundary_gate.adapters.crewai._runs import reports  # noqa: E402
from boundary_gate.adapters.crewai._tasks import gate_tasks, gated, task_callback  # noqa: E402

__all__ = ["advise_placement", "gate_tasks", "gated", "reports", "task_callback"]
