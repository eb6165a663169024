"""The global CrewAI hooks that tell gates of kickoffs, tasks and tool results. They change no ungated task."""

import asyncio
import uuid
from typing import Any

from crewai.hooks.dispatch import HookAborted, InterceptionPoint, get_hooks, register
from crewai.utilities.string_utils import sanitize_tool_name

from boundary_gate import GateBlocked, Report
from boundary_gate.adapters._handoff import ToolResult
from boundary_gate.adapters.crewai._gates import DELEGATION_TOOLS, gate_among
from boundary_gate.adapters.crewai._runs import begin_run, begin_step, current_step

# The text is all that marks a failed call, and an error may quote the agent's own arguments.
_TOOL_ERRORS = ("Error executing tool", "I encountered an error")


class DelegationBlocked(GateBlocked, HookAborted):
    """A block inside a hook, where CrewAI swallows every exception that is not a `HookAborted`."""

    def __init__(self, report: Report) -> None:
        super().__init__(report)
        # `RuntimeError` ends the chain of initialisers, and CrewAI reads the fields that this one sets.
        HookAborted.__init__(self, str(self))


def install() -> None:
    for point, hook in (
        (InterceptionPoint.INPUT, _on_kickoff),
        (InterceptionPoint.PRE_STEP, _on_step),
        (InterceptionPoint.POST_TOOL_CALL, _on_tool_result),
    ):
        if hook not in get_hooks(point):
            register(point, hook)


def _on_kickoff(context: Any) -> None:
    if context.crew is not None:
        begin_run(dict(context.payload or {}), uuid.uuid4().hex)


def _on_step(context: Any) -> None:
    if context.kind != "task":
        return
    task = context.task
    begin_step(task)
    if gate_among(*task._guardrails):
        # `akickoff` calls guardrails on the event loop, and offers no async form of them.
        vars(task)["_ainvoke_guardrail_function"] = _guardrail_off_loop


async def _guardrail_off_loop(**arguments: Any) -> Any:
    task: Any = getattr(current_step(), "task", None)
    if gate_among(arguments["guardrail"]):
        return await asyncio.to_thread(task._invoke_guardrail_function, **arguments)
    return await type(task)._ainvoke_guardrail_function(task, **arguments)


def _on_tool_result(context: Any) -> str | None:
    step = current_step()
    if step is None or not isinstance(context.tool_result, str):
        return None
    tool = sanitize_tool_name(context.tool_name)
    if tool not in DELEGATION_TOOLS:
        text = context.raw_tool_result if isinstance(context.raw_tool_result, str) else context.tool_result
        if not text.lstrip().startswith(_TOOL_ERRORS):
            step.run.trail.tool_results.append(ToolResult(tool, text))
        return None
    gate = gate_among(*step.task._guardrails, step.task.callback, getattr(context.crew, "task_callback", None))
    if gate is None:
        return None
    request = context.tool_input

    def ask_again(feedback: str) -> str:
        return str(context.tool.invoke({**request, "context": f"{request.get('context') or ''}\n\n{feedback}"}))

    try:
        return gate.coworker(step, str(request.get("coworker") or "coworker"), context.tool_result, ask_again)
    except GateBlocked as blocked:
        raise DelegationBlocked(blocked.report) from None
    except HookAborted:
        raise
    except Exception as error:
        raise HookAborted(f"The gate failed on a coworker's answer: {error!r}") from error
