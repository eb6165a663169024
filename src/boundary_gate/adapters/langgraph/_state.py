"""Read and write a graph's state, whatever its type and reducers."""

import copy
from collections.abc import Mapping
from functools import partial
from typing import Any

from langchain_core.runnables import ensure_config
from langgraph.channels import AnyValue, BaseChannel, EphemeralValue, LastValue, UntrackedValue
from langgraph.graph.message import add_messages
from langgraph.types import Overwrite
from pydantic import BaseModel

from boundary_gate import GateError, SettingError
from boundary_gate.adapters._handoff import Stored

_NO_REDUCER = (LastValue, AnyValue, EphemeralValue, UntrackedValue)


def read(state: Any, key: str) -> Any:
    """The value under a key of a dict, dataclass or pydantic model, or `None`."""
    return state.get(key) if isinstance(state, Mapping) else getattr(state, key, None)


def has(state: Any, key: str) -> bool:
    return key in state if isinstance(state, Mapping) else hasattr(state, key)


def replaced(state: Any, changes: Mapping[str, Any]) -> Any:
    """A copy of the state, of the same type, with other values under some keys."""
    if isinstance(state, Mapping):
        return {**state, **changes}
    if isinstance(state, BaseModel):
        return state.model_copy(update=changes)
    state = copy.copy(state)
    for key, value in changes.items():
        object.__setattr__(state, key, value)  # a dataclass may be frozen
    return state


def fields(state: Any) -> dict[str, Any]:
    """The keys and values of a dict, dataclass or pydantic model."""
    return dict(state if isinstance(state, Mapping) else getattr(state, "__dict__", {}))


def current(state: Any, key: str) -> Any:
    """As `read`, but also for a key that the node's own input schema hides."""
    if has(state, key):
        return read(state, key)
    channel = _channels().get(key)
    return channel.get() if channel and channel.is_available() else None


def require_key(option: str, key: str) -> None:
    """LangGraph drops a write to an undeclared key without a word."""
    # The functional API has no state, and so no keys.
    declared = [name for name in _channels() if ":" not in name and not name.startswith("__")]
    if declared and key not in declared:
        keys = ", ".join(declared)
        raise SettingError(f"{option} is {key!r}, which the graph's state does not declare. Its keys are {keys}.")


def merges_messages(key: str) -> bool:
    """Whether the key's reducer is `add_messages`."""
    reducer = getattr(_channels().get(key), "operator", None)
    if isinstance(reducer, partial):  # as `add_messages(format=...)` is
        return (reducer.func.__module__, reducer.func.__name__) == (add_messages.__module__, "add_messages")
    return reducer is add_messages


def overwriting(key: str, value: Any) -> Any:
    """The update that leaves just this value under the key. A reducer would add it to the ungated one."""
    return Overwrite(value) if has_reducer(key) else value


def appending(key: str, state: Any, new: list[Stored]) -> list[Stored]:
    """The update that adds to the list under the key."""
    return new if has_reducer(key) else [*(current(state, key) or ()), *new]


def node_name() -> str | None:
    name: str | None = ensure_config()["metadata"].get("langgraph_node")
    return name


def has_reducer(key: str) -> bool:
    channel = _channels().get(key)
    return channel is not None and not isinstance(channel, _NO_REDUCER)


def _channels() -> Mapping[str, Any]:
    """The running graph's channels; none outside a graph. LangGraph has no public way to ask for a reducer."""
    if node_name() is None:
        return {}
    reader = ensure_config()["configurable"].get("__pregel_read")
    for argument in getattr(reader, "args", ()):
        if isinstance(argument, Mapping) and any(isinstance(each, BaseChannel) for each in argument.values()):
            return argument
    raise GateError("This version of LangGraph does not show the gate its reducers, so no handoff can be replaced.")
