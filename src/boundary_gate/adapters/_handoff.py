"""What every adapter does at a handoff: gather the run's sources, apply the policy and count retries."""

import functools
import json
import logging
import uuid
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple, TypeAlias, TypedDict, TypeVar

from boundary_gate import Action, Gate, GateBlocked, Report, SettingError, Source, SourceError, extract_claims

T = TypeVar("T")
Stored: TypeAlias = dict[str, Any]
"""A report as JSON, with the `run_id` and `handoff_id` that it belongs to."""

KEY = "boundary_gate"
"""The name under which adapters keep their records in a framework's metadata."""
NOT_RUN = "This call was not run."
"""The answer to a rejected draft's tool call. Providers refuse a history in which a call has none."""

_logger = logging.getLogger("boundary_gate")


class Options(TypedDict, total=False):
    """The keywords that every adapter takes."""

    name: str | None
    """The handoff's name in reports. The default is its author's."""
    sources: Callable[[Any], Source | Iterable[Source] | None] | None
    """A function that gives the sources of one run, which add to the gate's own."""
    trusted_tools: Collection[str]
    """The names of the tools whose results are sources."""
    on_error: Literal["raise", "pass"]
    """Whether a fault inside the gate stops the handoff, or is logged and lets it pass unchecked."""


class ToolResult(NamedTuple):
    """What a tool returned."""

    tool: str
    text: str


@dataclass
class Trail:
    """What one run has produced so far."""

    reports: list[Stored] = field(default_factory=list)
    tool_results: list[ToolResult] = field(default_factory=list)
    run_id: str | None = None


class Rejected(Exception):
    """The policy sends a draft back to its author."""

    def __init__(self, report: Report, value: object) -> None:
        self.report = report
        self.value = value
        self.feedback = report.feedback


class Boundary:
    """A gate and an adapter's options. It holds nothing of any run, so that runs can share it."""

    def __init__(self, gate: Gate, options: Options, *, signals: tuple[type[Exception], ...] = ()) -> None:
        """`signals` are the exceptions by which the framework steers a run. They are never faults."""
        if not isinstance(gate, Gate):
            raise SettingError(f"gate must be a Gate, not {type(gate).__name__}")
        for option in options:
            if option not in Options.__annotations__:
                raise SettingError(f"there is no option {option!r}; adapters take {', '.join(Options.__annotations__)}")
        self.gate = gate
        self.never_faults: tuple[type[Exception], ...] = (GateBlocked, SettingError, *signals)
        self.name = options.get("name")
        self.sources = options.get("sources")
        self.trusted_tools = _tool_names(options.get("trusted_tools", ()))
        self.on_error = options.get("on_error", "raise")
        if self.name is not None and not isinstance(self.name, str):
            raise SettingError(f"name must be a string, not {self.name!r}")
        if self.sources is not None and not callable(self.sources):
            raise SettingError("sources must be a function that gives one run's sources; give fixed ones to the Gate")
        if self.on_error not in ("raise", "pass"):
            raise SettingError(f'on_error must be "raise" or "pass", not {self.on_error!r}')
        if not (gate.sources or self.sources or self.trusted_tools):
            raise SourceError("There is no source to check against: give the gate one, or sources= or trusted_tools=.")

    def refuse_retry(self, hook: str, instead: str) -> None:
        """For a hook that cannot reach the author."""
        if self.gate.on_fail == "retry":
            raise SettingError(f'{hook} cannot reach the author, so it cannot apply on_fail="retry": use {instead}')


class Handoff:
    """One author's turn, over all its drafts. A draft may have several parts, such as text and tool arguments."""

    def __init__(self, boundary: Boundary, trail: Trail, author: str | None, subject: object) -> None:
        """`subject` is what the `sources` function is given."""
        self.boundary = boundary
        self.trail = trail
        self.name = boundary.name or author
        self.attempt = 0
        self.reports: list[Stored] = []
        """On the parts of the current draft."""
        self.failed: list[Report] = []
        """On the parts that failed, in any draft."""
        self.run_id = trail.run_id or (trail.reports[-1].get("run_id") if trail.reports else None) or _new_id()
        self._id = _new_id()
        self._subject = subject
        self._given: list[Source] | None = None

    def trusts(self, tool: str | None) -> bool:
        return tool in self.boundary.trusted_tools

    def enforce(self, value: T, *, notes: bool = True, author: str | None = None) -> T:
        """What to forward for one part. Raises `Rejected` or `GateBlocked` if the draft may not go on."""
        if value is None or (isinstance(value, str) and not value.strip()):
            return value
        name = author if author and not self.boundary.name else self.name
        try:
            decision = self.boundary.gate.enforce(
                value,
                name=name,
                previous=[*self.trail.reports, *self.reports],
                sources=self._sources(),
                run_id=self.run_id,
                attempt=self.attempt,
                notes=notes,
            )
        except self.boundary.never_faults:
            raise
        except Exception as error:
            if self.boundary.on_error == "raise":
                raise
            _logger.exception('handoff %r of run %r goes on unchecked, as on_error="pass"', name, self.run_id)
            warning = f"The gate failed with {type(error).__name__}, and the handoff was not checked."
            self._keep(Report(name=name, text=str(value), warnings=(warning,), complete=False))
            return value
        if not decision.report.passed:
            self.failed.append(decision.report)
        if decision.action is Action.RETRY:
            raise Rejected(decision.report, value)
        self._keep(decision.report)
        return decision.output

    def enforce_arguments(self, tool: str | None, arguments: T, author: str | None = None) -> T:
        """For a tool call's arguments, as a dict or as JSON text. A query to a trusted tool claims nothing."""
        text = arguments if isinstance(arguments, str) else json.dumps(arguments, default=str, ensure_ascii=False)
        if self.trusts(tool) or not extract_claims(text):
            return arguments
        return self.enforce(arguments, notes=False, author=author)

    def enforce_content(self, content: Any, *, author: str | None = None) -> Any:
        """For a message's content. The text blocks of a list are checked as one, since a number can span two."""
        text = text_of(content)
        output = self.enforce(text, author=author)
        return content if output == text else with_text(content, output)

    def retry(self) -> None:
        """Start on the next draft. A rejected one is never forwarded, so it taints nothing."""
        self.attempt += 1
        self.reports = []

    def give_up(self, rejected: Rejected) -> GateBlocked:
        """The error for a draft whose author cannot try again, recorded as any other block is."""
        self.attempt = self.boundary.gate.max_retries
        try:
            self.enforce(rejected.value)
        except GateBlocked as blocked:
            return blocked
        return GateBlocked(rejected.report)

    def _keep(self, report: Report) -> None:
        self.reports.append({**report.model_dump(mode="json"), "run_id": self.run_id, "handoff_id": self._id})

    def _sources(self) -> list[Source]:
        boundary = self.boundary
        if self._given is None:
            self._given = _only_sources(boundary.sources(self._subject)) if boundary.sources else []
        results = [result for result in dict.fromkeys(self.trail.tool_results) if self.trusts(result.tool)]
        found = [*self._given, *filter(None, map(_read_result, results))]
        if not found and not boundary.gate.sources and boundary.trusted_tools:
            # An agent may speak before it calls its tool. What it says then is unverified, and no fault.
            return [Source.from_text("No trusted tool has returned a result.", name="trusted tools")]
        return found


def restored(stored: Iterable[Mapping[str, Any]]) -> list[Report]:
    """The reports that were stored as JSON."""
    return [Report.model_validate(each) for each in stored]


def text_of(content: Any) -> str:
    """The text of a message's content, which is a string or a list of strings and other blocks."""
    blocks = content if isinstance(content, list) else [content]
    return "".join(filter(None, map(block_text, blocks)))


def with_text(content: Any, text: str) -> Any:
    """The content, with all its text replaced and its other blocks kept."""
    if not isinstance(content, list):
        return text
    first = next((index for index, block in enumerate(content) if block_text(block) is not None), None)
    if first is None:
        return [*content, {"type": "text", "text": text}]
    block = text if isinstance(content[first], str) else {**content[first], "text": text}
    return [*content[:first], block, *(other for other in content[first + 1 :] if block_text(other) is None)]


def block_text(block: object) -> str | None:
    """The text of one block of content, or `None` if it is of another kind."""
    if isinstance(block, dict) and block.get("type") == "text":
        block = block.get("text")
    return block if isinstance(block, str) else None


def _new_id() -> str:
    return uuid.uuid4().hex


def _tool_names(names: object) -> frozenset[str]:
    listed = list(names) if isinstance(names, Iterable) and not isinstance(names, str) else [None]
    if not all(isinstance(name, str) and name not in ("", "*") for name in listed):
        raise SettingError(
            'trusted_tools must list tools by name, as in ["search_filings"]. '
            "There is no setting for all tools, since some echo an agent's own numbers."
        )
    return frozenset(map(str, listed))


def _only_sources(given: object) -> list[Source]:
    """A path is refused: the function can read what agents wrote, and nothing that they name may be opened."""
    several = isinstance(given, Iterable) and not isinstance(given, str | bytes | Mapping)
    items: Sequence[object] = [] if given is None else list(given) if several else [given]  # type: ignore[call-overload]
    for item in items:
        if not isinstance(item, Source):
            raise SettingError(
                f"the sources function must return Source objects, not {type(item).__name__}: "
                "make them with Source.from_file, from_text or from_data"
            )
    return [item for item in items if isinstance(item, Source)]


@functools.lru_cache(maxsize=64)
def _read_result(result: ToolResult) -> Source | None:
    """Each later handoff of a run meets the same results again, so the last few are kept, by content."""
    if result.text.strip() in ("", "[]", "{}", "null", "None"):
        return None
    return Source.from_text(result.text, name=result.tool)
