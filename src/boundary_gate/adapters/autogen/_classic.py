"""`register_gate`: the reply hook for the classic `ConversableAgent` API. It imports no framework."""

import asyncio
from collections.abc import Iterable
from typing import Any, NamedTuple, Unpack

from boundary_gate import Gate, GateError, SettingError
from boundary_gate.adapters._handoff import Rejected, numerals
from boundary_gate.adapters._options import Boundary, Options
from boundary_gate.adapters.autogen._chat import Message, Turn, as_dict, calls_in, said, stored_in_history, with_reports

_BEFORE_SEND = "process_message_before_send"
_PRIVATE = ("_summarize_chat", "_is_termination_msg", "_human_input")


def register_gate(agent: Any, gate: Gate, **options: Unpack[Options]) -> None:
    """Gate every message that a `ConversableAgent`, or each in a list of them, writes, and the summaries of its chats.

    A run is one chat history. The `sources` function is given its first message.
    """
    boundary = Boundary(gate, options)
    agents = list(agent) if isinstance(agent, Iterable) else [agent]
    for each in agents:
        if not hasattr(each, "register_hook"):
            raise SettingError(
                f"register_gate needs the classic ConversableAgent API, and {type(each).__name__} has no "
                "register_hook: wrap an autogen-agentchat agent in GatedAgent"
            )
        if hasattr(each, "groupchat"):
            raise SettingError("a group's manager only relays messages: register the gate on the group's agents")
        if lost := [name for name in _PRIVATE if not hasattr(each, name)]:
            raise GateError(f"This version of ConversableAgent has no {lost[0]}, which the gate needs.")
    for each in agents:
        _AgentGate(each, boundary).install()


class _Passed(NamedTuple):
    """A reply that has been gated, and is about to be sent."""

    message: Any
    recipient: Any
    history_length: int


class _AgentGate:
    """The gate on one agent. A reply is gated as it is generated, and any other message as it is sent."""

    def __init__(self, agent: Any, boundary: Boundary) -> None:
        self.agent, self.boundary = agent, boundary
        self._generate, self._a_generate = agent.generate_reply, agent.a_generate_reply
        self._a_send, self._register_hook = agent.a_send, agent.register_hook
        self._passed: _Passed | None = None
        self._retries_owed: tuple[list[Message], int] = [], 0
        """The tool calls that the author made in place of a new answer, and the retries that it had used."""

    def install(self) -> None:
        self._register_hook(_BEFORE_SEND, self.before_send)
        for method in (self.generate_reply, self.a_generate_reply, self.a_send, self.register_hook):
            setattr(self.agent, method.__name__, method)

    def register_hook(self, hookable_method: str, hook: Any) -> None:
        """The gate's hook stays last, or another could change what it has checked."""
        self._register_hook(hookable_method, hook)
        hooks = self.agent.hook_lists[_BEFORE_SEND]
        hooks.append(hooks.pop(hooks.index(self.before_send)))

    def generate_reply(self, messages: Any = None, sender: Any = None, *args: Any, **kwargs: Any) -> Any:
        return self._gate(self._generate(messages, sender, *args, **kwargs), sender, messages)

    async def a_generate_reply(self, messages: Any = None, sender: Any = None, *args: Any, **kwargs: Any) -> Any:
        return await self._a_gate(await self._a_generate(messages, sender, *args, **kwargs), sender, messages)

    def before_send(self, sender: Any, message: Any, recipient: Any, silent: bool) -> Any:
        self._gate_summaries(recipient)
        if (passed := self._passed) and self._has_passed(message, recipient):
            message = with_reports(message, stored_in_history([as_dict(passed.message)]))
        else:
            message = self._gate(message, recipient)
        self._passed = None
        return message

    # The hook must be sync, so an async chat is gated just ahead of it, where the event loop can go on.
    async def a_send(self, message: Any, recipient: Any, *args: Any, **kwargs: Any) -> Any:
        if not self._has_passed(message, recipient):
            message = await self._a_gate(message, recipient)
        return await self._a_send(message, recipient, *args, **kwargs)

    def _gate(self, message: Any, recipient: Any, history: Any = None) -> Any:
        turn = self._turn(message, recipient, history)
        while True:
            try:
                return self._pass(turn, turn.gate(message), recipient)
            except Rejected as rejected:
                message = self._generate(turn.send_back(message, rejected), recipient)

    async def _a_gate(self, message: Any, recipient: Any, history: Any = None) -> Any:
        turn = self._turn(message, recipient, history)
        while True:
            try:
                return self._pass(turn, await asyncio.to_thread(turn.gate, message), recipient)
            except Rejected as rejected:
                message = await self._a_generate(turn.send_back(message, rejected), recipient)

    def _turn(self, message: Any, recipient: Any, history: Any) -> Turn:
        turn = Turn(
            self.boundary, self.agent, recipient, self._history(recipient) if history is None else history, message
        )
        last = next((each for each in reversed(turn.prompt) if each.get("role") not in ("tool", "function")), {})
        calls, retries = self._retries_owed
        turn.handoff.attempt = retries if calls and calls_in(last) == calls else 0
        return turn

    def _pass(self, turn: Turn, message: Any, recipient: Any) -> Any:
        if calls := calls_in(as_dict(message)):
            self._retries_owed = calls, turn.handoff.retries_owed
        self._passed = _Passed(message, recipient, len(self._history(recipient)))
        return message

    def _has_passed(self, message: Any, recipient: Any) -> bool:
        """Whether it is the reply that was just gated. Another hook may have changed its words, but no figure."""
        passed = self._passed
        if not passed or (passed.recipient, passed.history_length) != (recipient, len(self._history(recipient))):
            return False
        return message is passed.message or numerals(said(message)) == numerals(said(passed.message))

    def _history(self, recipient: Any) -> list[Message]:
        return list(self.agent.chat_messages.get(recipient, ()))

    def _gate_summaries(self, recipient: Any) -> None:
        """Whoever began the chat writes its summary, and that may be an agent with no gate."""
        group = list(recipient.chat_messages) if hasattr(recipient, "groupchat") else []
        for each in (self.agent, recipient, *group):
            if not isinstance(summarize := getattr(each, "_summarize_chat", None), _Summaries):
                each._summarize_chat = summarize = _Summaries(each, summarize)
            summarize.gates[self.agent.name] = self.boundary


class _Summaries:
    """Stands in for an agent's `_summarize_chat`, whose result opens the next chat of `initiate_chats`."""

    def __init__(self, agent: Any, summarize: Any) -> None:
        self._agent, self._summarize = agent, summarize
        self.gates: dict[str, Boundary] = {}
        """By the name of each gated agent that it has talked with."""

    def __call__(self, summary_method: Any, summary_args: Any, recipient: Any = None, cache: Any = None) -> Any:
        summary = self._summarize(summary_method, summary_args, recipient, cache=cache)
        history = recipient.chat_messages_for_summary(self._agent) if recipient else []
        boundary = next(
            (self.gates[each["name"]] for each in reversed(history) if each.get("name") in self.gates), None
        )
        if boundary is None or summary_method in (None, "last_msg"):
            return summary
        handoff = Turn(boundary, self._agent, recipient, history, summary).handoff
        while True:
            try:
                return handoff.enforce(summary, author="summary")
            except Rejected as rejected:
                if summary_method != "reflection_with_llm":
                    raise handoff.give_up(rejected) from None
                handoff.retry()
                prompt = summary_args.get("summary_prompt") or self._agent.DEFAULT_SUMMARY_PROMPT
                again = {
                    **summary_args,
                    "summary_prompt": f"{prompt}\n\nYour last answer:\n{summary}\n\n{rejected.feedback}",
                }
                summary = self._summarize(summary_method, again, recipient, cache=cache)
