"""The global CrewAI hooks that tell gates of kickoffs, tasks and tool calls. They change no ungated task."""

import asyncio
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from crewai import Task
from crewai.hooks.dispatch import HookAborted, InterceptionPoint, get_hooks, register
from crewai.tools.tool_failure import active_tool_failures, detect_tool_failure
from crewai.utilities.string_utils import sanitize_tool_name

from boundary_gate import GateBlocked, GateError, Report
from boundary_gate.adapters._tools import ToolResult, canonical
from boundary_gate.adapters.crewai import _memory, _streams
from boundary_gate.adapters.crewai._gates import DELEGATION_TOOLS, gate_among, gate_of
from boundary_gate.adapters.crewai._runs import begin_run, begin_step, current_step

# An error may quote the agent's own arguments. CrewAI's own record of failures backs these up, unless it is off.
_TOOL_ERRORS = ("Error executing tool", "I encountered an error", "Tool execution blocked")
_TASK_METHODS = ("_invoke_guardrail_function", "_ainvoke_guardrail_function", "ensure_guardrails_is_list_of_callables")


class HookBlocked(GateBlocked, HookAborted):
    """A block inside a hook, where CrewAI swallows every exception that is not a `HookAborted`."""

    def __init__(self, report: Report) -> None:
        super().__init__(report)
        # `RuntimeError` ends the chain of initialisers, and CrewAI reads the fields that this one sets.
        HookAborted.__init__(self, str(self))


def install() -> None:
    lost = [name for name in _TASK_METHODS if not hasattr(Task, name)]
    if lost := lost + ["_guardrails"] * ("_guardrails" not in Task.__private_attributes__):
        raise GateError(f"This version of CrewAI has no Task.{lost[0]}, which the gate needs.")
    _memory.install()
    _streams.install()
    for point, hook in (
        (InterceptionPoint.INPUT, _on_kickoff),
        (InterceptionPoint.PRE_STEP, _on_step),
        (InterceptionPoint.POST_STEP, _on_output),
        (InterceptionPoint.PRE_TOOL_CALL, _on_tool_call),
        (InterceptionPoint.POST_TOOL_CALL, _on_tool_result),
    ):
        if hook not in get_hooks(point):
            register(point, hook)


@contextmanager
def _aborting() -> Iterator[None]:
    try:
        yield
    except HookAborted:
        raise
    except GateBlocked as blocked:
        raise HookBlocked(blocked.report) from None
    except Exception as error:
        raise HookAborted(f"The gate failed: {error!r}") from error


def _on_kickoff(context: Any) -> None:
    if context.crew is not None:
        with _aborting():
            begin_run(dict(context.payload or {}), uuid.uuid4().hex)


def _on_step(context: Any) -> None:
    if context.kind != "task":
        return
    with _aborting():
        task = context.task
        begin_step(task, context.agent)
        if gate_among(*task._guardrails):
            # `akickoff` calls guardrails on the event loop, and offers no async form of them.
            vars(task)["_ainvoke_guardrail_function"] = _guardrail_off_loop


async def _guardrail_off_loop(**arguments: Any) -> Any:
    task: Any = getattr(current_step(), "task", None)
    if gate_among(arguments["guardrail"]):
        return await asyncio.to_thread(task._invoke_guardrail_function, **arguments)
    return await type(task)._ainvoke_guardrail_function(task, **arguments)


def _on_output(context: Any) -> None:
    """A callback comes after the task's file is written, so for such a task its gate acts here."""
    step = current_step() if context.kind == "task" else None
    if step and (step.task.output_file or step.task.artifact) and not gate_among(*step.task._guardrails):
        with _aborting():
            if gate := gate_of(step):
                gate.callback(context.payload)


def _on_tool_call(context: Any) -> bool | None:
    """False keeps a call from running. That is all that this hook can do, so the next one gives the reason."""
    step = current_step()
    if step is None or (gate := gate_of(step)) is None:
        return None
    call = sanitize_tool_name(context.tool_name), canonical(context.tool_input)
    try:
        feedback = gate.call(step, call[0], context.tool_input, getattr(context.agent, "role", "agent"))
    except Exception as error:
        step.refused[call] = error
    else:
        if feedback is None:
            return None
        step.refused[call] = feedback
    return False


def _on_tool_result(context: Any) -> str | None:
    step = current_step()
    if step is None:
        return None
    with _aborting():
        tool, request = sanitize_tool_name(context.tool_name), context.tool_input
        if isinstance(refusal := step.refused.pop((tool, canonical(request)), None), Exception):
            raise refusal
        if refusal or not isinstance(context.tool_result, str):
            return refusal
        if tool not in DELEGATION_TOOLS:
            raw = context.raw_tool_result
            text = raw if isinstance(raw, str) else context.tool_result
            if detect_tool_failure(raw) is None and not text.lstrip().startswith(_TOOL_ERRORS):
                step.run.add(ToolResult(tool, (text,), canonical(request)), active_tool_failures())
            return None
        if (gate := gate_of(step)) is None:
            return None

        def ask_again(feedback: str) -> str:
            return str(context.tool.invoke({**request, "context": f"{request.get('context') or ''}\n\n{feedback}"}))

        return gate.coworker(step, str(request.get("coworker") or "coworker"), context.tool_result, ask_again)
