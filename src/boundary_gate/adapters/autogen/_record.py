"""A `Trail` as JSON, which a reply carries in its metadata and an agent keeps in its saved state."""

import json
from collections.abc import Iterable, Mapping
from itertools import zip_longest
from typing import Any

from boundary_gate import SettingError
from boundary_gate.adapters._handoff import KEY, Stored, Trail
from boundary_gate.adapters._tools import ToolResult

VERSION = 1


def dump(trail: Trail) -> dict[str, Any]:
    return {
        "version": VERSION,
        "run_id": trail.run_id,
        "reports": list(trail.reports),
        "tool_results": [[result.tool, "".join(result.blocks)] for result in trail.tool_results],
        "arguments": [result.arguments for result in trail.tool_results],
        "premises": list(trail.premises),
    }


def load(record: Mapping[str, Any]) -> Trail:
    try:
        if record["version"] > VERSION:
            raise SettingError(
                f"the gate's record has version {record['version']}, and this release reads up to {VERSION}: "
                "upgrade boundary-gate"
            )
        calls = zip_longest(record["tool_results"], record.get("arguments", ()))
        results = [ToolResult(tool, (text,), arguments) for (tool, text), arguments in calls]
        return Trail(list(record["reports"]), results, record["run_id"], list(record.get("premises", ())))
    except (KeyError, TypeError) as error:
        raise SettingError(f"the gate's record under {KEY!r} is damaged: {error!r}") from error


def carried_by(message: Any) -> Trail:
    """What a message adds to its run."""
    return load(json.loads(message.metadata[KEY])) if KEY in message.metadata else Trail()


def stored_in(messages: Iterable[Any]) -> list[Stored]:
    return [report for message in messages for report in carried_by(message).reports]
