"""The gate on one task: as its guardrail, as its callback, and on the answers of its coworkers."""

from collections.abc import Callable
from typing import Any

from crewai import Task, TaskOutput
from crewai.context import get_current_task_id
from crewai.hooks.dispatch import HookAborted
from crewai.utilities.string_utils import sanitize_tool_name

from boundary_gate import Gate, GateError, SettingError
from boundary_gate.adapters._handoff import Boundary, Handoff, Options, Rejected
from boundary_gate.adapters.crewai._outputs import gate_output, parse_output, with_result
from boundary_gate.adapters.crewai._runs import Run, Step, attach, current_step, keep

DELEGATION_TOOLS = frozenset({"delegate_work_to_coworker", "ask_question_to_coworker"})


class TaskGate:
    """CrewAI reads a guardrail's source code, so it is given a bound method and never this object."""

    def __init__(self, gate: Gate, options: Options) -> None:
        self.boundary = Boundary(gate, options, signals=(HookAborted,))
        self.boundary.trusted_tools = frozenset(map(sanitize_tool_name, self.boundary.trusted_tools))
        if self.boundary.trusted_tools & DELEGATION_TOOLS:
            raise SettingError("trusted_tools cannot name a delegation tool: its result is another agent's text")

    def guardrail(self, output: TaskOutput) -> tuple[bool, Any]:
        step = _step(output)
        task = step.task
        guardrails: list[Any] = task._guardrails
        *others, last = guardrails or [self.guardrail]
        if last != self.guardrail:
            raise SettingError("the gate must be the task's last guardrail, or a later one's retry would bypass it")
        handoff = step.handoff = step.handoff or self._handoff(step, task.name or output.agent)
        # CrewAI runs only the refusing guardrail on a new answer, which would let it past the user's own.
        for other in others if step.sent_back else ():
            passed, result = other(output)
            if not passed:
                step.sent_back += 1
                return False, result
            output = with_result(output, result)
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
        keep(step, handoff)
        attach(output, step.reports)
        # Given text, CrewAI would parse it again, and ask a model if it could not.
        return True, output if task.output_pydantic or task.output_json else output.raw

    def callback(self, output: TaskOutput) -> None:
        step = _step(output)
        handoff = self._handoff(step, step.task.name or output.agent)
        gate_output(handoff, output)
        keep(step, handoff)
        attach(output, step.reports)

    def coworker(self, step: Step, role: str, answer: str, ask_again: Callable[[str], str]) -> str:
        """What the delegating agent may read of a coworker's answer."""
        handoff = self._handoff(step, role)
        handoff.name = role  # `name=` is the task's own
        while True:
            try:
                answer = handoff.enforce(answer)
            except Rejected as rejected:
                handoff.retry()
                answer = ask_again(f"Your last answer:\n{answer}\n\n{rejected.feedback}")
            else:
                keep(step, handoff)
                return answer

    def _handoff(self, step: Step, author: str) -> Handoff:
        return Handoff(self.boundary, step.run.trail, author, step.run.inputs)


def gate_among(*hooks: object) -> TaskGate | None:
    """The first gate whose guardrail or callback is one of these."""
    owners = (getattr(hook, "__self__", None) for hook in hooks)
    return next((owner for owner in owners if isinstance(owner, TaskGate)), None)


def _step(output: TaskOutput) -> Step:
    if step := current_step():
        return step
    if get_current_task_id():
        raise GateError("CrewAI's global hooks were cleared, and the gate needs its own: gate the tasks after that.")
    # Called by hand, on an output of no running task.
    return Step(Task(description=output.description, expected_output=output.expected_output or ""), Run())
