"""Hold back the tokens of a gated task, and stream its answer once the gate has passed it."""

import functools
from typing import Any

from crewai.events.event_bus import CrewAIEventsBus
from crewai.events.types.llm_events import LLMCallType, LLMStreamChunkEvent, LLMThinkingChunkEvent
from crewai.events.types.task_events import TaskCompletedEvent

from boundary_gate.adapters.crewai._gates import gate_of
from boundary_gate.adapters.crewai._runs import current_step


def install() -> None:
    """No listener can keep an event from the others, so the method that sends them is wrapped, once."""
    emit: Any = CrewAIEventsBus.emit
    if getattr(emit, "waits_for_gate", False):
        return

    @functools.wraps(emit)
    def emit_when_gated(bus: Any, source: Any, event: Any) -> Any:
        is_token = isinstance(event, LLMStreamChunkEvent | LLMThinkingChunkEvent)
        step = current_step() if is_token or isinstance(event, TaskCompletedEvent) else None
        gate = gate_of(step) if step else None
        if step and gate and gate.boundary.acts:
            if is_token:
                step.last_token = source, event
                return None
            if step.last_token:
                model, token = step.last_token
                emit(bus, model, _whole_answer(token, event.output.raw))
        return emit(bus, source, event)

    vars(emit_when_gated)["waits_for_gate"] = True
    CrewAIEventsBus.emit = emit_when_gated  # type: ignore[method-assign,assignment,unused-ignore]


def _whole_answer(token: Any, text: str) -> LLMStreamChunkEvent:
    """One chunk, from the same call, agent and task as the last token."""
    names = {"call_id", "response_id", "model", "task_id", "task_name", "agent_id", "agent_role"}
    return LLMStreamChunkEvent(chunk=text, call_type=LLMCallType.LLM_CALL, **token.model_dump(include=names))
