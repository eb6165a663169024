"""Gate the replies of AutoGen agents: `GatedAgent` for autogen-agentchat, `register_gate` for the classic API."""

import inspect
from typing import TYPE_CHECKING, Any

from boundary_gate import Report, SettingError
from boundary_gate.adapters._extras import installed, missing
from boundary_gate.adapters._handoff import restored
from boundary_gate.adapters.autogen._chat import stored_in_history
from boundary_gate.adapters.autogen._classic import register_gate
from boundary_gate.adapters.autogen._record import stored_in

if TYPE_CHECKING or installed("autogen_agentchat"):
    from boundary_gate.adapters.autogen._advice import advise_placement
    from boundary_gate.adapters.autogen._agent import GatedAgent, gate_agents
elif installed("autogen"):

    def __getattr__(name: str) -> Any:
        if name in __all__:
            raise missing("autogen", "autogen_agentchat")
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")

else:
    raise missing("autogen", "autogen_agentchat")

__all__ = ["GatedAgent", "advise_placement", "gate_agents", "register_gate", "reports"]


def reports(result: Any) -> list[Report]:
    """The reports in a `TaskResult`, or in a classic `ChatResult`, `RunResponse` or list of messages, oldest first."""
    if isinstance(run := getattr(type(result), "messages", None), property) and (
        inspect.iscoroutinefunction(run.fget) or not result.messages
    ):
        raise SettingError("process the run first, and for an async one pass reports `await response.messages`")
    messages = (
        result if isinstance(result, list) else getattr(result, "chat_history", getattr(result, "messages", None))
    )
    if messages is None:
        raise SettingError(f"reports takes a TaskResult or a ChatResult, not {type(result).__name__}")
    is_classic = any(isinstance(message, dict) for message in messages)
    return restored(stored_in_history(messages) if is_classic else stored_in(messages))
