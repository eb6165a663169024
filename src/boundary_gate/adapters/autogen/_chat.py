"""Read the history of a classic chat, and gate one message of it."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

from boundary_gate.adapters import _tools
from boundary_gate.adapters._content import block_text, joined, text_of, texts_of, with_text
from boundary_gate.adapters._handoff import NOT_RUN, Handoff, Rejected, Stored, Trail
from boundary_gate.adapters._options import Boundary
from boundary_gate.adapters._tools import ToolResult
from boundary_gate.reporting.notes import HEADER

Message = dict[str, Any]

_STOP_WORD = re.compile(r"(?:\bTERMINATE|(?<=[.!?\n])[ \t]*[A-Z_]{4,})\W{0,9}$")
_LAST_SENTENCE = re.compile(r"(?s).*(?:[.!?] |\n)(?=\S)")


class _Gated(str):
    """A message's text, with its reports. Messages have no metadata, and this way a chat's history is its run."""

    reports: Sequence[Stored] = ()


class Turn:
    """One message on its way out, with its retries."""

    def __init__(
        self, boundary: Boundary, sender: Any, recipient: Any, history: Iterable[Message], message: Any
    ) -> None:
        self.sender, self.recipient, self.prompt = sender, recipient, list(history)
        first = self.prompt[0] if self.prompt else as_dict(message)
        premises = [said(first), str(sender.system_message), *self._users_words()]
        trail = Trail(stored_in_history(self.prompt), _tool_results(self.prompt), premises=premises)
        self.handoff = Handoff(boundary, trail, sender.name, first)
        self.rejected: Rejected | None = None

    def gate(self, message: Any) -> Any:
        handoff, draft = self.handoff, as_dict(message)
        text = text_of(draft.get("content"))
        if self.rejected and not (text.strip() or calls_in(draft)):
            raise handoff.give_up(self.rejected)  # the author has no model, or has used up its replies
        if draft.get("role") in ("tool", "function") or self._is_users(text):
            return message
        # With no model behind it, an opening message is what the program's user wrote.
        output = handoff.enforce(text, rewrite=bool(self.prompt or self.sender.llm_config))
        for call in calls_in(draft):
            tool, arguments = _function(call)
            handoff.check_call(tool, arguments)
            if _tools.is_transfer(tool) or _tools.is_delegation(tool):
                output = joined(output, handoff.check_task(arguments, note_reaches=_tools.is_transfer(tool)))
        if output != text:
            output = self._still_ending(draft, output)
            message = (
                output if isinstance(message, str) else {**draft, "content": with_text(draft.get("content"), output)}
            )
        return with_reports(message, handoff.reports)

    def send_back(self, message: Any, rejected: Rejected) -> list[Message]:
        """The author's prompt for its next try. It is not added to any history."""
        self.handoff.retry()
        self.rejected = rejected
        draft = {**as_dict(message), "role": "assistant"}
        unrun = [{"role": "tool", "tool_call_id": c["id"], "content": NOT_RUN} for c in draft.get("tool_calls") or ()]
        self.prompt = [*self.prompt, draft, *unrun, {"role": "user", "content": rejected.feedback}]
        return self.prompt

    def _is_users(self, text: str) -> bool:
        is_proxy = any(kind.__name__ == "UserProxyAgent" for kind in type(self.sender).__mro__)
        return (is_proxy and not self.prompt) or (bool(text) and text in self.sender._human_input[-1:])

    def _users_words(self) -> list[str]:
        """What a person typed, and each later message of whoever began the chat, if that is no model."""
        group = getattr(getattr(self.recipient, "groupchat", None), "agents", ())
        agents = [each for each in (self.sender, self.recipient, *group) if hasattr(each, "llm_config")]
        began = {each.name for each in agents if not each.llm_config} & {each.get("name") for each in self.prompt[:1]}
        written = [each for each in self.prompt if each.get("name") in began and each.get("role") == "user"]
        return [*map(said, written), *(text for each in agents for text in each._human_input)]

    def _still_ending(self, draft: Message, output: str) -> str:
        """A chat ends on a message's last words, so these go after a note."""
        text, header, note = output.rpartition(f"\n\n{HEADER}")
        if not header:
            return output
        if stop := _STOP_WORD.search(text):
            return f"{text[: stop.start()].rstrip()}{header}{note}\n\n{stop[0].lstrip()}"
        ends = self.recipient._is_termination_msg if hasattr(self.recipient, "llm_config") else lambda _: False
        if ends(draft) and not ends({**draft, "content": output}):
            return f"{output}\n\n{_LAST_SENTENCE.sub('', text, count=1)}"
        return output


def as_dict(message: Any) -> Message:
    return dict(message) if isinstance(message, dict) else {"content": message}


def said(message: Any) -> str:
    """A message's text and calls."""
    draft = as_dict(message)
    return joined(text_of(draft.get("content")), *(str(_function(call)) for call in calls_in(draft)))


def calls_in(message: Message) -> list[Message]:
    return message.get("tool_calls") or ([message["function_call"]] if message.get("function_call") else [])


def with_reports(message: Any, reports: Sequence[Stored]) -> Any:
    if not reports:
        return message
    content = as_dict(message).get("content")
    text = _Gated(text_of(content))
    text.reports = reports
    return text if isinstance(message, str) else {**message, "content": with_text(content, text)}


def stored_in_history(history: Iterable[Message]) -> list[Stored]:
    contents = [message.get("content") for message in history]
    blocks = [block for content in contents for block in (content if isinstance(content, list) else [content])]
    return [report for block in blocks for report in getattr(block_text(block), "reports", ())]


def _function(call: Message) -> tuple[str, Any]:
    function = call.get("function", call)
    return function.get("name", ""), function.get("arguments", "")


def _tool_results(history: Sequence[Message]) -> list[ToolResult]:
    calls: dict[str | None, tuple[str, Any]] = {}
    results = []
    for message in history:
        calls |= {call.get("id"): _function(call) for call in calls_in(message)}
        is_response = message.get("role") in ("function", "tool")
        for response in message.get("tool_responses") or [message] * is_response:
            tool, arguments = calls.get(response.get("tool_call_id"), (response.get("name", ""), None))
            results.append(ToolResult(tool, texts_of(response.get("content")), _tools.canonical(arguments)))
    # The text is all that marks a failed call, and an error may quote the agent's own arguments.
    return [result for result in results if not "".join(result.blocks[:1]).startswith("Error: ")]
