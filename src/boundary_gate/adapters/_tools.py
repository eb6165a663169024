"""Tool calls and their results: which calls hand work to an agent, and how results become sources."""

import functools
import json
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from boundary_gate import Source
from boundary_gate.adapters._content import block_text
from boundary_gate.adapters._failures import is_failure
from boundary_gate.gate import kept
from boundary_gate.gate.wording import listed

MOST_RESULTS = 200
MOST_CHARACTERS = 5_000_000
"""How much of a conversation's trusted results is kept. The oldest go first."""
_SQL = re.compile(r"\s*(?:select|with)\s.*\bfrom\s", re.IGNORECASE | re.DOTALL)


class ToolResult(NamedTuple):
    """What a tool returned."""

    tool: str
    blocks: tuple[str, ...]
    arguments: str | None = None
    """As `canonical` writes them; `None` if they are not known."""

    @property
    def call(self) -> object:
        """What two results of the same call have in common."""
        return self if self.arguments is None else (self.tool, self.arguments)

    @property
    def size(self) -> int:
        return sum(map(len, self.blocks))

    @property
    def failed(self) -> bool:
        return len(self.blocks) == 1 and is_failure(self.blocks[0])

    def dump(self) -> list[Any]:
        return [self.tool, list(self.blocks), self.arguments]

    @classmethod
    def load(cls, stored: Iterable[Any]) -> "ToolResult":
        tool, blocks, arguments = stored
        return cls(tool, tuple(blocks), arguments)


def parsed(arguments: Any) -> Any:
    """A call's arguments as data, whether they came as data or as JSON text."""
    try:
        return json.loads(arguments) if isinstance(arguments, str) else arguments
    except (ValueError, RecursionError):
        return arguments


def canonical(arguments: Any) -> str:
    """One spelling of a call's arguments, whatever their order and spacing."""
    return json.dumps(parsed(arguments or {}), sort_keys=True, default=str, ensure_ascii=False)


def is_transfer(tool: str) -> bool:
    """Whether a tool's name says that it passes the conversation to another agent."""
    return tool.lower().startswith(listed("calls", "transfers"))


def is_delegation(tool: str) -> bool:
    """Whether a tool's name says that it gives another agent a task."""
    return tool.lower().startswith(listed("calls", "delegations"))


def is_prose(value: object) -> bool:
    """Whether an argument is something said to an agent, and not a name or an amount."""
    return isinstance(value, str) and len(value.split()) > 1


def prose_in(value: Any) -> Iterator[str]:
    """The sentences among a call's arguments."""
    if is_prose(value):
        yield value
    elif isinstance(value, Mapping | list | tuple):
        for item in value.values() if isinstance(value, Mapping) else value:
            yield from prose_in(item)


def latest(results: Iterable[ToolResult]) -> list[ToolResult]:
    """The results within the bound, oldest first, each in the last place that it had."""
    newest_first: list[ToolResult] = []
    size = 0
    for result in dict.fromkeys(reversed(list(results))):
        size += result.size
        if newest_first and (len(newest_first) == MOST_RESULTS or size > MOST_CHARACTERS):
            break
        newest_first.append(result)
    return newest_first[::-1]


def as_sources(results: Iterable[ToolResult]) -> tuple[list[Source], list[Source]]:
    """The sources in the newest result of each call, and those in the results that it has replaced."""
    ordered = latest(results)
    newest = {result.call: result for result in ordered}
    current: list[Source] = []
    superseded: list[Source] = []
    for result in ordered:
        (current if newest[result.call] is result else superseded).extend(_read(result))
    return current, superseded


@functools.lru_cache(maxsize=MOST_RESULTS)
def _read(result: ToolResult) -> tuple[Source, ...]:
    """Each later handoff meets the same results again, so the last few are kept, by content."""
    texts = [text for block in result.blocks for text in _unwrapped(block)]
    # An MCP server sends a list as one block for each item, and rows must be together to be added up.
    if len(texts) > 1 and all(isinstance(parsed(text), dict) for text in texts):
        texts = [f"[{', '.join(texts)}]"]
    query = next(filter(_SQL.match, prose_in(parsed(result.arguments))), None)
    return tuple(kept.from_text(text, name=result.tool, query=query) for text in texts)


def _unwrapped(text: str) -> list[str]:
    """Some MCP clients give a result's blocks as one JSON array."""
    blocks = parsed(text) if text.startswith("[{") else None
    texts = [block_text(block) for block in blocks] if isinstance(blocks, list) else [None]
    return [text] if None in texts else list(map(str, texts))
