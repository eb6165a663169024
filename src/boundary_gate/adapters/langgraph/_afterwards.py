"""What a gate that runs after its author must do about a draft that the graph has already streamed or saved."""

import uuid
from collections.abc import Collection, Sequence
from typing import Any

from langchain_core.messages import AIMessage, BaseMessage, SystemMessage, ToolMessage

from boundary_gate import GateBlocked, Report, SettingError
from boundary_gate.adapters._handoff import KEY, Handoff
from boundary_gate.adapters.langgraph._history import calls_in, is_users
from boundary_gate.adapters.langgraph._keys import Keys
from boundary_gate.adapters.langgraph._runs import loops, node_path, successor_running
from boundary_gate.adapters.langgraph._state import has_reducer, merges_messages, node_name
from boundary_gate.adapters.langgraph._streams import watched_stream

_WITHHELD = "This handoff did not pass the gate, and was withheld."
# LangGraph takes the writes of this task for part of the checkpoint, as it does those of a `Command`.
_NO_TASK = str(uuid.UUID(int=0))


def refuse_readers() -> None:
    """Refuse a graph in which something else reads a draft before the gate has."""
    if node := successor_running():
        raise SettingError(
            f"{node!r} runs beside gate_node, and so reads the ungated text: use gated(node, gate), "
            f"or join the branches with add_edge([{node_name()!r}, ...], {node!r})"
        )
    if stream := watched_stream():
        raise SettingError(
            f"gate_node runs after its author, so {stream} has shown the ungated text: "
            "use gated(node, gate) or GateMiddleware in a graph that is streamed"
        )


def refuse_lasting_block(key: str) -> None:
    """Only `add_messages` can replace a message. With no reducer, the next turn's messages replace them all."""
    if _is_saved() and has_reducer(key) and not merges_messages(key):
        raise SettingError(
            f"the reducer of {key!r} would keep a message that gate_node blocks for the thread's next turn: "
            "use gated(node, gate), or the reducer add_messages"
        )


def withhold(
    keys: Keys, history: Sequence[BaseMessage], blocked: Collection[int], handoff: Handoff, report: Report
) -> None:
    """Take blocked messages out of the thread, whose next turn would read them. A node that raises writes nothing."""
    if not (_is_saved() and merges_messages(keys.key)):
        return
    loop, new = loops()[-1], [_withheld(history[at], handoff, history) for at in blocked]
    loop.put_writes(_NO_TASK, [(keys.key, new)])
    loop.put_writes(str(uuid.uuid4()), [(KEY, [node_path(), report.model_dump(mode="json")])])


def repeat_block() -> None:
    """A thread that is resumed with no new handoff is still blocked."""
    running = loops()
    if running and not getattr(running[0].input, "update", None):
        for _, key, value in list(running[-1].checkpoint_pending_writes):
            if key == KEY and value[0] == node_path():
                raise GateBlocked(Report.model_validate(value[1]))


def _withheld(message: BaseMessage, handoff: Handoff, history: Sequence[BaseMessage]) -> BaseMessage:
    """The calls that have run stay, and so do their results unless they have a failing figure."""
    if isinstance(message, SystemMessage) or is_users(message):
        return message
    if isinstance(message, ToolMessage):
        tool = calls_in(history).get(message.tool_call_id, {}).get("name") or message.name
        if handoff.trusts(tool) or not handoff.repeats_failure(str(message.text)):
            return message
    changes: dict[str, Any] = {"content": _WITHHELD, "additional_kwargs": {}}
    if isinstance(message, AIMessage):
        answered = {each.tool_call_id for each in history if isinstance(each, ToolMessage)}
        changes["tool_calls"] = [call for call in message.tool_calls if call["id"] in answered]
    return message.model_copy(update=changes)


def _is_saved() -> bool:
    return any(loop.checkpointer is not None for loop in loops()[-1:])
