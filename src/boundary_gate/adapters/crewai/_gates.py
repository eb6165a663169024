"""The gate on one task: as its guardrail, as its callback, and on the answers of its coworkers."""

from collections.abc import Callable
from typing import Any

from crewai import Task, TaskOutput
from crewai.context import get_current_task_id
from crewai.hooks.dispatch import HookAborted
from crewai.tools.agent_tools.ask_question_tool import AskQuestionTool
from crewai.tools.agent_tools.delegate_work_tool import DelegateWorkTool
from crewai.tools.memory_tools import RememberTool
from crewai.utilities.string_utils import sanitize_tool_name

from boundary_gate import Gate, GateError, SettingError
from boundary_gate.adapters._content import joined
from boundary_gate.adapters._handoff import NOT_RUN, Handoff, Rejected
from boundary_gate.adapters._options import Boundary, Options
from boundary_gate.adapters.crewai._outputs import gate_output, parse_output, with_result
from boundary_gate.adapters.crewai._runs import Run, Step, attach, current_step, keep


def _name_of(tool: Any) -> str:
    return sanitize_tool_name(tool.model_fields["name"].default)


DELEGATION_TOOLS = frozenset(map(_name_of, (DelegateWorkTool, AskQuestionTool)))
_MEMORY_TOOL = _name_of(RememberTool)


class TaskGate:
    """CrewAI reads a guardrail's source code, so it is given a bound method and never this object."""

    def __init__(self, gate: Gate, options: Options) -> None:
        self.boundary = Boundary(gate, options, signals=(HookAborted,))
        self.boundary.trusted_tools = frozenset(map(sanitize_tool_name, self.boundary.trusted_tools))
        self.boundary.checked_tools = frozenset(map(sanitize_tool_name, self.boundary.checked_tools))
        if self.boundary.trusted_tools & DELEGATION_TOOLS:
            raise SettingError("trusted_tools cannot name a delegation tool: its result is another agent's text")

    def guardrail(self, output: TaskOutput) -> tuple[bool, Any]:
        step = _step(output)
        task = step.task
        guardrails: list[Any] = task._guardrails
        *others, last = guardrails or [self.guardrail]
        if last != self.guardrail and self.boundary.acts:
            raise SettingError("the gate must be the task's last guardrail, or a later one's retry would bypass it")
        handoff = step.handoff = step.handoff or self._handoff(step, task.name or output.agent)
        step.run.without_failures()
        # CrewAI runs only the refusing guardrail on a new answer, which would let it past the user's own.
        for other in others if step.sent_back else ():
            passed, result = other(output)
            if not passed:
                step.sent_back += 1
                return False, result
            output = with_result(output, result)
        if self.boundary.acts:
            parse_output(task, output)
        try:
            gate_output(handoff, output)
        except Rejected as rejected:
            if step.sent_back >= task.guardrail_max_retries:
                raise handoff.give_up(rejected) from None
            handoff.retry()
            step.sent_back += 1
            # CrewAI leaves the earlier tasks' output out of a retry.
            context = f"\n\nThe context that you were given:\n{task.prompt_context}" if task.prompt_context else ""
            return False, rejected.feedback + context
        keep(step, handoff, output.raw)
        attach(output, step.reports)
        # Given text, CrewAI would parse it again, and ask a model if it could not.
        return True, output.raw if output.pydantic is None and output.json_dict is None else output

    def callback(self, output: TaskOutput) -> None:
        step = _step(output)
        if self in step.called_back:
            return
        step.called_back.append(self)
        handoff = self._handoff(step, step.task.name or output.agent)
        gate_output(handoff, output)
        keep(step, handoff, output.raw)
        attach(output, step.reports)

    def call(self, step: Step, tool: str, arguments: dict[str, Any], role: str) -> str | None:
        """Check a call before it runs. The result is feedback for its author, if it may not."""
        handoff = self._handoff(step, role)
        handoff.name, handoff.attempt = role, step.calls_sent_back
        try:
            handoff.check_call(tool, arguments)
            passes_text_on = tool in DELEGATION_TOOLS or tool == _MEMORY_TOOL
            note = handoff.check_task(arguments, note_reaches=True) if passes_text_on else ""
        except Rejected as rejected:
            step.calls_sent_back += 1
            return f"{NOT_RUN}\n{rejected.feedback}"
        if handoff.reports:
            step.calls_sent_back = 0
            step.reports += handoff.reports
            step.run.trail.reports += handoff.reports
        # The note goes after what the coworker or the memory is given, and no word of that changes.
        if note and tool == _MEMORY_TOOL:
            items = [arguments["contents"]] if isinstance(arguments["contents"], str) else arguments["contents"]
            arguments["contents"] = [joined(item, note) if handoff.repeats_failure(item) else item for item in items]
        elif note:
            arguments["context"] = joined(str(arguments.get("context") or ""), note)
        return None

    def coworker(self, step: Step, role: str, answer: str, ask_again: Callable[[str], str]) -> str:
        """What the delegating agent may read of a coworker's answer."""
        handoff = self._handoff(step, role)
        handoff.name = role  # `name=` is the task's own
        while True:
            try:
                step.run.without_failures()
                answer = handoff.enforce_result(answer)
            except Rejected as rejected:
                handoff.retry()
                answer = ask_again(f"Your last answer:\n{answer}\n\n{rejected.feedback}")
            else:
                keep(step, handoff, answer)
                return answer

    def _handoff(self, step: Step, author: str) -> Handoff:
        return Handoff(self.boundary, step.run.without_failures(), author, step.run.inputs)


def gate_among(*hooks: object) -> TaskGate | None:
    """The first gate whose guardrail or callback is one of these."""
    owners = (getattr(hook, "__self__", None) for hook in hooks)
    return next((owner for owner in owners if isinstance(owner, TaskGate)), None)


def gate_of(step: Step) -> TaskGate | None:
    """The gate on a running task."""
    return gate_among(*step.task._guardrails, step.task.callback, getattr(step.crew, "task_callback", None))


def _step(output: TaskOutput) -> Step:
    if step := current_step():
        return step
    if get_current_task_id():
        raise GateError("CrewAI's global hooks were cleared, and the gate needs its own: gate the tasks after that.")
    # Called by hand, on an output of no running task.
    return Step(Task(description=output.description, expected_output=output.expected_output or ""), Run())
