"""Wrap the node that writes a handoff, so that it can be retried and its draft never enters the state."""

import asyncio
import dataclasses
import functools
import inspect
import logging
from collections.abc import Awaitable, Callable, Iterable, Mapping, Sequence
from typing import Any, Unpack

from langchain_core.messages import BaseMessage
from langchain_core.runnables import Runnable, RunnableConfig, RunnableLambda
from langgraph.errors import GraphBubbleUp, ParentCommand
from langgraph.prebuilt import ToolNode
from langgraph.types import Command, Overwrite

from boundary_gate import Gate, SettingError
from boundary_gate.adapters._handoff import NOT_RUN, Rejected
from boundary_gate.adapters._options import Boundary, Options
from boundary_gate.adapters.langgraph._history import as_messages, holds_messages, retries_used, run_start, tool_results
from boundary_gate.adapters.langgraph._keys import Keys
from boundary_gate.adapters.langgraph._messages import STRUCTURED, Draft, lookups, sent_back
from boundary_gate.adapters.langgraph._state import (
    current,
    fields,
    has,
    merges_messages,
    node_name,
    read,
    replaced,
    require_key,
)
from boundary_gate.adapters.langgraph._streams import Stopped, ToolWatcher, holding
from boundary_gate.adapters.langgraph._turn import GraphHandoff, halting

_logger = logging.getLogger("boundary_gate")


def gated(
    node: Any,
    gate: Gate,
    key: str | Sequence[str] = "messages",
    *,
    reports_key: str | None = None,
    feedback_key: str | None = None,
    **options: Unpack[Options],
) -> Any:
    """The node, with the gate on what it writes under `key`, or under each of several keys.

    The node is a function, a runnable or a compiled graph.
    A retry adds the draft and the feedback to the node's input messages, or gives the feedback under `feedback_key`.
    `reports_key` names a list in the state that collects the reports. The `sources` function is given the state.
    """
    boundary = Boundary(gate, options, signals=(GraphBubbleUp,))
    names = [key] if isinstance(key, str) or not isinstance(key, Iterable) else list(dict.fromkeys(key))
    if not names or not all(isinstance(name, str) for name in names):
        raise SettingError(f"key must be a key of the state, or a list of them, not {key!r}")
    # The messages come first, since they hold the run, and other keys often copy them.
    names.sort(key=lambda name: name != "messages")
    turn = functools.partial(
        _Turn, boundary, Keys(names[0], reports_key), names, feedback_key, isinstance(node, ToolNode)
    )
    if isinstance(node, Runnable):

        def invoke(state: Any) -> Any:
            return turn(state).run(node.invoke)

        async def ainvoke(state: Any) -> Any:
            return await (await asyncio.to_thread(turn, state)).arun(node.ainvoke)

        return RunnableLambda(invoke, afunc=ainvoke, name=node.get_name())
    if not callable(node) or inspect.isgeneratorfunction(node) or inspect.isasyncgenfunction(node):
        raise SettingError(f"gated takes a function that returns an update, or a runnable, not {node!r}")

    def bound(injected: dict[str, Any]) -> Callable[[Any, RunnableConfig], Any]:
        return lambda state, config: node(
            state, **(injected | {"config": config} if "config" in injected else injected)
        )

    def call(state: Any, **injected: Any) -> Any:
        return turn(state).run(bound(injected))

    async def call_async(state: Any, **injected: Any) -> Any:
        return await (await asyncio.to_thread(turn, state)).arun(bound(injected))

    is_async = inspect.iscoroutinefunction(node) or inspect.iscoroutinefunction(type(node).__call__)
    # LangGraph reads the node's name, input schema, destinations and wanted arguments from its signature.
    return functools.update_wrapper(call_async if is_async else call, node, updated=())


def gate_nodes(
    nodes: Mapping[str, Any] | Iterable[Any],
    gate: Gate,
    key: str | Sequence[str] = "messages",
    *,
    reports_key: str | None = None,
    feedback_key: str | None = None,
    **options: Unpack[Options],
) -> list[Any]:
    """Apply `gated` to nodes, `(name, node)` pairs or a mapping of names to nodes. Pass the list to `add_sequence`."""
    wrap = functools.partial(gated, gate=gate, key=key, reports_key=reports_key, feedback_key=feedback_key, **options)
    items = nodes.items() if isinstance(nodes, Mapping) else nodes
    return [(item[0], wrap(item[1])) if isinstance(item, tuple) else wrap(item) for item in items]


class _Turn:
    """One run of a wrapped node, with its retries."""

    def __init__(
        self, boundary: Boundary, keys: Keys, names: list[str], feedback_key: str | None, only_tools: bool, state: Any
    ) -> None:
        keys.require()
        for name in names:
            require_key("key", name)
        if feedback_key and not isinstance(state, Mapping) and not has(state, feedback_key):
            raise SettingError(f"feedback_key is {feedback_key!r}, which {type(state).__name__} does not declare")
        on_messages = holds_messages(keys.key, read(state, keys.key)) or read(state, keys.key) == []
        if boundary.gate.on_fail == "retry" and not feedback_key and not (on_messages and has(state, keys.key)):
            raise SettingError(f'on_fail="retry" needs feedback_key=, as the node reads no messages under {keys.key!r}')
        self.keys, self.names, self.feedback_key, self.only_tools, self.state = (
            keys,
            names,
            feedback_key,
            only_tools,
            state,
        )
        self.history = keys.history(state)
        start = run_start(self.history)
        self.handoff = GraphHandoff(boundary, keys.trail(state, self.history, start), node_name(), state)
        self.handoff.attempt = retries_used(self.history[start:])
        self.watcher = ToolWatcher(self.handoff)
        self.draft = Draft(self.handoff, self.history)
        self.feedback: str | None = None
        self.added: list[BaseMessage] = []
        """Rejected drafts and their feedback, which only the author sees."""
        self.lookups: list[BaseMessage] = []
        self.reported = 0

    def run(self, node: Callable[[Any, RunnableConfig], Any]) -> Any:
        while True:
            try:
                with holding(self.handoff.boundary.acts, self.watcher) as config:
                    result = node(self._input(), config)
            except (ParentCommand, Stopped) as signal:
                result = signal
            try:
                return self._forward(result)
            except Rejected as rejected:
                self._send_back(rejected, result)

    async def arun(self, node: Callable[[Any, RunnableConfig], Awaitable[Any]]) -> Any:
        while True:
            try:
                with holding(self.handoff.boundary.acts, self.watcher) as config:
                    result = await node(self._input(), config)
            except (ParentCommand, Stopped) as signal:
                result = signal
            try:
                return await asyncio.to_thread(self._forward, result)
            except Rejected as rejected:
                self._send_back(rejected, result)

    def _input(self) -> Any:
        changes: dict[str, Any] = {}
        # Always a new list, or a node that appends in place would put its draft in the state.
        if isinstance(value := read(self.state, self.keys.key), list):
            changes[self.keys.key] = [*value, *self.added]
        if self.feedback_key and self.feedback:
            changes[self.feedback_key] = self.feedback
        return replaced(self.state, changes) if changes else self.state

    def _send_back(self, rejected: Rejected, result: Any) -> None:
        self.handoff.retry()
        self.feedback = (
            f"{result.call}: {NOT_RUN}\n{rejected.feedback}" if isinstance(result, Stopped) else rejected.feedback
        )
        if not self.feedback_key:
            self.lookups += lookups(self.handoff, self.draft.written)
            self.added += sent_back(self.draft.written, self.feedback)

    def _forward(self, result: Any) -> Any:
        self.draft, self.reported = Draft(self.handoff, self.history, self.watcher.checked), 0
        with halting():
            if isinstance(result, Stopped):
                # A tool node would only make the same call again, and repeat the calls beside it.
                hopeless = self.only_tools and isinstance(result.cause, Rejected)
                raise self.handoff.give_up(result.cause) if hopeless else result.cause  # type: ignore[arg-type]
            jumps = isinstance(result, ParentCommand)  # how a subgraph hands off to another node of this graph
            output = self._gate(result.args[0] if jumps else result)
        self.handoff.forwarded()
        if jumps:
            raise ParentCommand(output)
        if isinstance(result, Mapping) and not any(read(result, name) is not None for name in self.names):
            _logger.warning("node %r wrote nothing under %r, so nothing was gated", self.handoff.name, self.names)
        return output

    def _gate(self, result: Any) -> Any:
        if isinstance(result, list | tuple) and any(isinstance(item, Command) for item in result):
            return [self._gate(item) for item in result]
        if not isinstance(result, Command):
            changes = self._changes(result)
            return replaced(result, changes) if changes else result
        if isinstance(result.update, list | tuple):  # pairs, in which a key may come twice
            update = [pair for key, value in result.update for pair in self._gate({key: value}).items()]
        else:
            update = self._gate(result.update)
        return self.draft.command(dataclasses.replace(result, update=update), self.state)

    def _changes(self, update: Any) -> dict[str, Any]:
        handoff = self.handoff
        changes: dict[str, Any] = {}
        if "messages" not in self.names and holds_messages("messages", beside := read(update, "messages")):
            handoff.trail.tool_results += tool_results(as_messages(getattr(beside, "value", beside)), self.history)
        answer = read(update, STRUCTURED)
        if answer is not None and answer is read(self.state, STRUCTURED):  # a subgraph returns the last turn's
            answer = None
        for key in self.names:
            written = read(update, key)
            value = written.value if isinstance(written, Overwrite) else written
            if value is None or key in changes:
                continue
            if holds_messages(key, value):
                output, gated = self._gate_messages(key, value, answer)
                changes |= {} if answer is None else {STRUCTURED: gated}
                answer = None
            elif isinstance(value, str) and value in self.draft.changed:
                output = self.draft.changed[value]
            elif (output := handoff.enforce(value)) is not value and isinstance(value, str):
                self.draft.changed[value] = output
            changes[key] = Overwrite(output) if isinstance(written, Overwrite) else output
        if answer is not None and STRUCTURED not in changes and self.keys.key == "messages":
            changes[STRUCTURED] = handoff.enforce(answer)
        if self.feedback_key and self.feedback and read(update, self.feedback_key) == self.feedback:
            changes[self.feedback_key] = read(self.state, self.feedback_key) or ""
        return self.draft.copies(fields(update)) | changes | (self._reporting(update) if changes else {})

    def _gate_messages(self, key: str, value: Any, answer: Any) -> tuple[Any, Any]:
        messages, answer = self.draft.among(as_messages(value), answer)
        if self.lookups and key == self.keys.key:
            known = {message.id for message in self.history if message.id}
            first = next((index for index, message in enumerate(messages) if message.id not in known), len(messages))
            messages[first:first], self.lookups = self.lookups, []
        if isinstance(value, BaseMessage) and (len(messages) == 1 or not merges_messages(key)):
            return self.draft.alone(messages), answer
        return messages, answer

    def _reporting(self, update: Any) -> dict[str, Any]:
        if not (reports_key := self.keys.reports_key):
            return {}
        # A subgraph returns the reports that it was given, with those of any gates inside it.
        earlier = current(self.state, reports_key) or ()
        inner = [report for report in read(update, reports_key) or () if report not in earlier]
        new, self.reported = self.handoff.reports[self.reported :], len(self.handoff.reports)
        return self.keys.reporting(self.state, [*inner, *new])
