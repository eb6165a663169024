"""Hold back what an agent saves to the crew's memory, which CrewAI does before any guardrail has seen the answer."""

import dataclasses
import functools
from typing import Any

from crewai.agents.agent_builder.base_agent_executor import BaseAgentExecutor

from boundary_gate import GateError
from boundary_gate.adapters.crewai._gates import gate_of
from boundary_gate.adapters.crewai._runs import current_step


def install() -> None:
    """CrewAI has no hook for this, so the method itself is wrapped, once."""
    save: Any = getattr(BaseAgentExecutor, "_save_to_memory", None)
    if save is None:
        raise GateError("This version of CrewAI has no _save_to_memory, so the gate cannot keep a draft out of memory.")
    if getattr(save, "waits_for_gate", False):
        return

    @functools.wraps(save)
    def save_when_gated(executor: Any, output: Any) -> None:
        step = current_step()
        gate = gate_of(step) if step else None
        if step and gate and gate.boundary.acts:
            step.save_answer = lambda text: save(executor, dataclasses.replace(output, output=text, text=text))
        else:
            save(executor, output)

    vars(save_when_gated)["waits_for_gate"] = True
    BaseAgentExecutor._save_to_memory = save_when_gated  # type: ignore[method-assign,assignment,unused-ignore]
