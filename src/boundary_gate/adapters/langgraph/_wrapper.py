"""Wrap the node that writes a handoff, so that it can be retried and its draft never enters the state."""

import asyncio
import dataclasses
import functools
import inspect
import logging
import uuid
from collections.abc import Awaitable, Callable, Iterable, Mapping
from typing import Any, Unpack

from langchain_core.messages import BaseMessage
from langchain_core.runnables import Runnable, RunnableLambda
from langgraph.errors import GraphBubbleUp, ParentCommand
from langgraph.types import Command, Overwrite

from boundary_gate import Gate, SettingError
from boundary_gate.adapters._handoff import Boundary, Handoff, Options, Rejected
from boundary_gate.adapters.langgraph._keys import Keys, structured_update
from boundary_gate.adapters.langgraph._messages import (
    as_messages,
    gate_messages,
    holds_messages,
    lookups,
    run_start,
    sent_back,
    tool_results,
)
from boundary_gate.adapters.langgraph._state import current, has, no_streaming, node_name, read, replaced, unstreamed

_logger = logging.getLogger("boundary_gate")


def gated(
    node: Any,
    gate: Gate,
    key: str = "messages",
    *,
    reports_key: str | None = None,
    feedback_key: str | None = None,
    **options: Unpack[Options],
) -> Any:
    """The node, with the gate on what it writes under `key`. It is a function, a runnable or a compiled graph.

    A retry adds the draft and the feedback to the node's input messages, or gives the feedback under `feedback_key`.
    `reports_key` names a list in the state that collects the reports. The `sources` function is given the state.
    """
    boundary = Boundary(gate, options, signals=(GraphBubbleUp,))
    turn = functools.partial(_Turn, boundary, Keys(key, reports_key), feedback_key)
    if isinstance(node, Runnable):

        def invoke(state: Any) -> Any:
            return turn(state).run(node.invoke)

        async def ainvoke(state: Any) -> Any:
            return await turn(state).arun(node.ainvoke)

        return RunnableLambda(invoke, afunc=ainvoke, name=node.get_name())
    if not callable(node) or inspect.isgeneratorfunction(node) or inspect.isasyncgenfunction(node):
        raise SettingError(f"gated takes a function that returns an update, or a runnable, not {node!r}")

    def bound(injected: dict[str, Any]) -> Callable[[Any], Any]:
        quiet = {"config": unstreamed(injected["config"])} if "config" in injected else {}
        return functools.partial(node, **(injected | quiet))

    def call(state: Any, **injected: Any) -> Any:
        return turn(state).run(bound(injected))

    async def call_async(state: Any, **injected: Any) -> Any:
        return await turn(state).arun(bound(injected))

    is_async = inspect.iscoroutinefunction(node) or inspect.iscoroutinefunction(type(node).__call__)
    # LangGraph reads the node's name, input schema, destinations and wanted arguments from its signature.
    return functools.update_wrapper(call_async if is_async else call, node, updated=())


def gate_nodes(
    nodes: Mapping[str, Any] | Iterable[Any],
    gate: Gate,
    key: str = "messages",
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

    def __init__(self, boundary: Boundary, keys: Keys, feedback_key: str | None, state: Any) -> None:
        keys.require()
        if feedback_key and not isinstance(state, Mapping) and not has(state, feedback_key):
            raise SettingError(f"feedback_key is {feedback_key!r}, which {type(state).__name__} does not declare")
        on_messages = holds_messages(keys.key, read(state, keys.key)) or read(state, keys.key) == []
        if boundary.gate.on_fail == "retry" and not feedback_key and not (on_messages and has(state, keys.key)):
            raise SettingError(f'on_fail="retry" needs feedback_key=, as the node reads no messages under {keys.key!r}')
        self.keys, self.feedback_key, self.state = keys, feedback_key, state
        self.history = keys.history(state)
        self.handoff = Handoff(boundary, keys.trail(state, self.history, run_start(self.history)), node_name(), state)
        self.feedback: str | None = None
        self.draft: list[BaseMessage] = []
        self.added: list[BaseMessage] = []
        """Rejected drafts and their feedback, which only the author sees."""
        self.lookups: list[BaseMessage] = []

    def run(self, node: Callable[[Any], Any]) -> Any:
        while True:
            try:
                with no_streaming():
                    result = node(self._input())
            except ParentCommand as jump:
                result = jump
            try:
                return self._finish(result)
            except Rejected as rejected:
                self._send_back(rejected)

    async def arun(self, node: Callable[[Any], Awaitable[Any]]) -> Any:
        while True:
            try:
                with no_streaming():
                    result = await node(self._input())
            except ParentCommand as jump:
                result = jump
            try:
                return await asyncio.to_thread(self._finish, result)
            except Rejected as rejected:
                self._send_back(rejected)

    def _input(self) -> Any:
        changes: dict[str, Any] = {}
        # Always a new list, or a node that appends in place would put its draft in the state.
        if isinstance(value := read(self.state, self.keys.key), list):
            changes[self.keys.key] = [*value, *self.added]
        if self.feedback_key and self.feedback:
            changes[self.feedback_key] = self.feedback
        return replaced(self.state, changes) if changes else self.state

    def _send_back(self, rejected: Rejected) -> None:
        self.handoff.retry()
        self.feedback = rejected.feedback
        if not self.feedback_key:
            if not self.draft:
                raise SettingError(f'on_fail="retry" needs feedback_key=, since {self.keys.key!r} holds no messages')
            self.lookups += lookups(self.handoff, self.draft)
            self.added += [
                message if message.id else message.model_copy(update={"id": str(uuid.uuid4())})
                for message in sent_back(self.draft, rejected.feedback)
            ]

    def _finish(self, result: Any) -> Any:
        if isinstance(result, ParentCommand):  # how a subgraph hands off to another node of this graph
            raise ParentCommand(self._finish(result.args[0]))
        if isinstance(result, list | tuple) and any(isinstance(item, Command) for item in result):
            return [self._finish(item) for item in result]
        if isinstance(result, Command):
            update = dict(result.update) if isinstance(result.update, list | tuple) else result.update
            return dataclasses.replace(result, update=self._finish(update))
        if result is None:
            return None
        if read(result, self.keys.key) is None:
            _logger.warning("node %r wrote nothing under %r, so nothing was gated", self.handoff.name, self.keys.key)
            return result
        return replaced(result, self._changes(result))

    def _changes(self, update: Any) -> dict[str, Any]:
        key, reports_key, handoff = self.keys.key, self.keys.reports_key, self.handoff
        written = read(update, key)
        value = written.value if isinstance(written, Overwrite) else written
        if holds_messages(key, value):
            messages = self._gate_messages(as_messages(value))
            output = messages[-1] if isinstance(value, BaseMessage) and not self.lookups else messages
            changes = structured_update(handoff, update)
        else:
            if holds_messages("messages", beside := read(update, "messages")):
                handoff.trail.tool_results += tool_results(self._new(as_messages(beside)))
            output, changes = handoff.enforce(value), {}
        changes[key] = Overwrite(output) if isinstance(written, Overwrite) else output
        if self.feedback_key and self.feedback and read(update, self.feedback_key) == self.feedback:
            changes[self.feedback_key] = read(self.state, self.feedback_key) or ""
        if reports_key:
            # A subgraph returns the reports that it was given, with those of any gates inside it.
            earlier = current(self.state, reports_key) or ()
            inner = [report for report in read(update, reports_key) or () if report not in earlier]
            changes |= self.keys.reporting(self.state, [*inner, *handoff.reports])
        return changes

    def _gate_messages(self, written: list[BaseMessage]) -> list[BaseMessage]:
        """A subgraph, or a node with no reducer, returns its input messages along with its own."""
        private = {message.id for message in self.added}
        written = [message for message in written if message.id not in private]
        self.draft = self._new(written)
        self.handoff.trail.tool_results += tool_results(self.draft)
        output = gate_messages(self.handoff, self.draft, self.history)
        forwarded = {id(old): [new] for old, new in zip(self.draft, output, strict=True)}
        if self.draft:
            forwarded[id(self.draft[0])][:0] = self.lookups
        return [each for message in written for each in forwarded.get(id(message), [message])]

    def _new(self, messages: list[BaseMessage]) -> list[BaseMessage]:
        known = {message.id or id(message): message for message in self.history}
        return [message for message in messages if known.get(message.id or id(message)) != message]
