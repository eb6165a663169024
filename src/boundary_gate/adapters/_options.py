"""The options that every adapter takes."""

from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any, Literal, TypedDict

from boundary_gate import Gate, GateBlocked, SettingError, Source, SourceError
from boundary_gate.gate import settings


class Options(TypedDict, total=False):
    """The keywords that every adapter takes."""

    name: str | None
    """The handoff's name in reports. The default is its author's."""
    sources: Callable[[Any], Source | Iterable[Source] | None] | None
    """A function that gives the sources of one run, which add to the gate's own."""
    trusted_tools: Collection[str]
    """The names of the tools whose results are sources."""
    checked_tools: Collection[str]
    """The names of the tools whose arguments are claims. A failing call is retried or blocked before it runs."""
    metadata: Mapping[str, Any] | Callable[[Any], Mapping[str, Any] | None] | None
    """Your own ids for each decision, or a function that is given what `sources` is given and returns them."""
    on_error: Literal["raise", "pass"]
    """Whether a fault inside the gate stops the handoff, or is logged and lets it pass unchecked."""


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
        self.acts = gate.on_fail != "log"
        """Whether it may change, hold back or stop anything."""
        stops: tuple[type[Exception], ...] = (GateBlocked, SettingError) if self.acts else ()
        self.never_faults = stops + signals
        self.name = settings.label("name", options.get("name"))
        self.sources = options.get("sources")
        self.trusted_tools = _tool_names("trusted_tools", options.get("trusted_tools", ()))
        self.checked_tools = _tool_names("checked_tools", options.get("checked_tools", ()))
        metadata = options.get("metadata")
        self.metadata = metadata if callable(metadata) else settings.metadata(metadata)
        self.on_error = options.get("on_error", "raise")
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

    def sources_for(self, subject: object) -> list[Source]:
        """A path is refused: the function can read what agents wrote, and nothing that they name may be opened."""
        given: Any = self.sources(subject) if self.sources else None
        several = isinstance(given, Iterable) and not isinstance(given, str | bytes | Mapping)
        items = [] if given is None else list(given) if several else [given]
        for item in items:
            if not isinstance(item, Source):
                raise SettingError(
                    f"the sources function must return Source objects, not {type(item).__name__}: "
                    "make them with Source.from_file, from_text or from_data"
                )
        return items

    def metadata_for(self, subject: object) -> dict[str, Any]:
        return settings.metadata(self.metadata(subject) if callable(self.metadata) else self.metadata)


def _tool_names(option: str, names: object) -> frozenset[str]:
    listed = list(names) if isinstance(names, Iterable) and not isinstance(names, str) else [None]
    if not all(isinstance(name, str) and name not in ("", "*") for name in listed):
        raise SettingError(
            f'{option} must list tools by name, as in ["search_filings"]. There is no setting for all tools, '
            "since some echo an agent's own numbers, and most take numbers that claim nothing."
        )
    return frozenset(map(str, listed))
