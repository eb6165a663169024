"""Gate a task's output in all its forms: raw text, pydantic model and JSON dict."""

import json
from typing import Any

from crewai import Task, TaskOutput
from crewai.utilities.converter import convert_to_model
from pydantic import BaseModel

from boundary_gate import GateError
from boundary_gate.adapters._content import joined
from boundary_gate.adapters._handoff import Handoff


def parse_output(task: Task, output: TaskOutput) -> None:
    """Fill in the structured form now. CrewAI would do so after the gate, and may ask a model for it."""
    schema = task.output_pydantic or task.output_json
    if schema is None or output.pydantic is not None or output.json_dict is not None:
        return
    parsed = convert_to_model(output.raw, task.output_pydantic, task.output_json, task.agent, task.converter_cls)
    if isinstance(parsed, str) and task.output_json:
        parsed = _loaded(parsed)
    if isinstance(parsed, dict):
        output.json_dict = parsed
    elif isinstance(parsed, BaseModel):
        output.pydantic = parsed
    else:
        raise GateError(f"The answer of {output.agent} cannot be read as {schema.__name__}, so it cannot be gated.")


def gate_output(handoff: Handoff, output: TaskOutput) -> None:
    """Change the output in place to what may be forwarded."""
    data = output.json_dict if output.pydantic is None else output.pydantic
    if data is None:
        output.raw = handoff.enforce(output.raw)
        return
    # The next task reads the text, so that is where a note goes.
    gated, note = handoff.enforce_beside(data)
    if _loaded(output.raw) != json.loads(_as_json(data)):  # the text says more or less
        output.raw = joined(*handoff.enforce_beside(output.raw))
    elif gated is not data:
        output.raw = _as_json(gated)
    output.raw = output.raw if note in output.raw else joined(output.raw, note)
    if isinstance(gated, BaseModel):
        output.pydantic = gated
    else:
        output.json_dict = gated


def with_result(output: TaskOutput, result: object) -> TaskOutput:
    """The output as another guardrail's result leaves it."""
    if isinstance(result, TaskOutput):
        return result
    if isinstance(result, str | dict | BaseModel) and result != output.raw:
        output.raw = result if isinstance(result, str) else _as_json(result)
        output.pydantic = output.json_dict = None
    return output


def _as_json(data: BaseModel | dict[str, Any]) -> str:
    return data.model_dump_json(by_alias=True) if isinstance(data, BaseModel) else json.dumps(data, default=str)


def _loaded(text: str) -> Any:
    try:
        return json.loads(text, strict=False)
    except ValueError:
        return text
