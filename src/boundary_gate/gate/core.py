"""`Gate`: read the sources once, then check each handoff against them."""

import inspect
import logging
import os
from collections.abc import Callable, Iterable, Sequence
from datetime import UTC, datetime
from functools import partial
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar, cast, overload

from boundary_gate.gate import settings, structured
from boundary_gate.gate.guard import guarded
from boundary_gate.gate.log import AuditEntry, SourceHash, append
from boundary_gate.gate.policy import Action, Decision, GateBlocked, Policy, decide
from boundary_gate.gate.recheck import check_around_notes
from boundary_gate.gate.settings import Aliases, FilePath, Previous
from boundary_gate.model.errors import SettingError, SourceError
from boundary_gate.model.limits import Limits, check_limit
from boundary_gate.reporting.report import Report
from boundary_gate.sources.source import Source

if TYPE_CHECKING:
    from boundary_gate.advisor import Advice, Calibration, Stage

T = TypeVar("T")
F = TypeVar("F", bound=Callable[..., Any])
Sources: TypeAlias = Source | FilePath | Iterable[Source | FilePath]

_logger = logging.getLogger("boundary_gate")
_logger.addHandler(logging.NullHandler())


class Gate:
    """Checks the figures in handoffs against sources. It is immutable, thread-safe and picklable.

    Args:
        sources: One source or several. A `str` or `Path` is a file or folder, never text or a URL.
        on_fail: What `enforce` does with a handoff that fails: "annotate", "correct", "retry" or "block".
        strict: Also fail on any unverified figure or warning.
        tolerance: Also accept anything within this fraction of the right value, such as 0.02.
        aliases: Other names for the sources' items, as a mapping or a JSON or TOML file.
        max_retries: How often "retry" sends a handoff back before it blocks.
        on_decision: Called with each `Decision` that `enforce` reaches, blocks included.
        cache_dir: A folder in which to keep what was read from files.
        audit_log: A JSON Lines file to which `enforce` adds each decision.
        limits: Bounds on the size of handoffs, and of sources given as paths.
    """

    def __init__(
        self,
        sources: Sources = (),
        *,
        on_fail: Policy = "annotate",
        strict: bool = False,
        tolerance: float | None = None,
        aliases: Aliases | FilePath | None = None,
        max_retries: int = 2,
        on_decision: Callable[[Decision[Any]], object] | None = None,
        cache_dir: FilePath | None = None,
        audit_log: FilePath | None = None,
        limits: Limits | None = None,
    ) -> None:
        if on_decision is not None and (not callable(on_decision) or inspect.iscoroutinefunction(on_decision)):
            raise settings.invalid("on_decision", "a function that is not async", on_decision)
        if limits is not None and not isinstance(limits, Limits):
            raise settings.invalid("limits", "a Limits", limits)
        self._on_fail = settings.policy(on_fail)
        self._strict = settings.flag("strict", strict)
        self._tolerance = settings.tolerance(tolerance)
        self._aliases = settings.aliases(aliases)
        self._max_retries = settings.count("max_retries", max_retries)
        self._on_decision = on_decision
        self._cache_dir = settings.path("cache_dir", cache_dir)
        self._audit_log = log = settings.path("audit_log", audit_log)
        if log and (os.path.isdir(log) or not os.path.isdir(log.parent)):
            raise settings.invalid("audit_log", "a file in a folder that exists", str(log))
        self._limits = limits or Limits()
        self._sources = self._load(sources)

    def __setattr__(self, name: str, value: object) -> None:
        if not name.startswith("_"):
            raise AttributeError(f"a Gate cannot be changed: for another {name}, make a new one from gate.sources")
        super().__setattr__(name, value)

    def __repr__(self) -> str:
        return f"Gate({[source.name for source in self._sources]!r}, on_fail={self._on_fail!r}, strict={self._strict})"

    @property
    def sources(self) -> tuple[Source, ...]:
        """The sources, already read. Pass them to another gate to save reading them again."""
        return self._sources

    @property
    def on_fail(self) -> Policy:
        """What `enforce` does with a handoff that fails."""
        return self._on_fail

    @property
    def strict(self) -> bool:
        """Whether unverified figures and warnings fail a handoff."""
        return self._strict

    @property
    def max_retries(self) -> int:
        """How often "retry" sends a handoff back before it blocks."""
        return self._max_retries

    def check(self, text: str, *, name: str | None = None, previous: Previous = (), sources: Sources = ()) -> Report:
        """Give each figure in the text a verdict. It calls no model, and logs and changes nothing.

        `previous` holds the reports on the run's earlier handoffs, oldest first. `sources` adds to the gate's own.
        """
        if not isinstance(text, str):
            raise SettingError(f"check takes text, not {type(text).__name__}; enforce takes structured values too")
        return self._check(text, settings.label("name", name), settings.reports(previous), self._with(sources))

    def enforce(
        self,
        value: T,
        *,
        name: str | None = None,
        previous: Previous = (),
        sources: Sources = (),
        run_id: str | None = None,
        attempt: int = 0,
        notes: bool = True,
    ) -> Decision[T]:
        """Check text or a structured value, and apply the policy. Raises `GateBlocked` if it may not go on.

        `attempt` counts the retries so far. Pass `notes=False` where a note cannot travel with the value.
        """
        run_id, attempt = settings.label("run_id", run_id), settings.count("attempt", attempt)
        used = self._with(sources)
        check = partial(self._check, name=settings.label("name", name), earlier=settings.reports(previous), used=used)
        report = check(value)
        action, output = decide(
            value,
            report,
            check,
            policy=self._on_fail,
            can_retry=attempt < self._max_retries,
            can_note=settings.flag("notes", notes),
        )
        decision = Decision(action=action, output=output, report=report, run_id=run_id, attempt=attempt)
        self._record(decision, used)
        if action is Action.BLOCK:
            raise GateBlocked(report)
        return decision

    @overload
    def guard(self, function: F, /) -> F: ...

    @overload
    def guard(
        self, /, *, name: str | None = None, previous: Previous = (), sources: Sources = (), run_id: str | None = None
    ) -> Callable[[F], F]: ...

    def guard(
        self,
        function: F | None = None,
        /,
        *,
        name: str | None = None,
        previous: Previous = (),
        sources: Sources = (),
        run_id: str | None = None,
    ) -> F | Callable[[F], F]:
        """Decorate a sync or async function, so that the policy is applied to its result.

        Under "retry" the function is called again with the keyword `feedback`, which it must accept.
        """
        extra = self._load(sources)
        # A list is read at each call, so that it can grow as the run goes on.
        earlier = previous if isinstance(previous, list) else settings.reports(previous)

        def decorate(target: F) -> F:
            if not callable(target):
                raise settings.invalid("what guard decorates", "a function", target)
            handoff = name or getattr(target, "__name__", None)
            enforce = partial(self.enforce, name=handoff, previous=earlier, sources=extra, run_id=run_id)
            return cast(F, guarded(target, enforce, retries=self._on_fail == "retry" and self._max_retries > 0))

        return decorate if function is None else decorate(function)

    def advise_placement(
        self,
        stages: "Sequence[str | Stage] | None" = None,
        *,
        budget: int | None = None,
        max_cost: float | None = None,
        target: float | None = None,
        calibration: "Calibration | FilePath | None" = None,
        escape_rates: Sequence[float] | None = None,
    ) -> "Advice":
        """Choose which handoffs of a pipeline to gate. It needs no sources."""
        from boundary_gate.advisor import advise_placement

        return advise_placement(
            stages, budget=budget, max_cost=max_cost, target=target, calibration=calibration, escape_rates=escape_rates
        )

    def _load(self, sources: Sources) -> tuple[Source, ...]:
        several = isinstance(sources, Iterable) and not isinstance(sources, str | bytes | dict)
        return tuple(map(self._source, sources if several else [sources]))  # type: ignore[arg-type]

    def _source(self, source: object) -> Source:
        if isinstance(source, Source):
            return source
        if isinstance(source, str | os.PathLike):
            return Source._from_path(source, None, {"limits": self._limits}, self._cache_dir)
        raise SettingError(
            f"a source must be a path or a Source, not {type(source).__name__}: "
            "wrap it with Source.from_text, from_bytes or from_data"
        )

    def _with(self, sources: Sources) -> tuple[Source, ...]:
        used = tuple(dict.fromkeys(self._sources + self._load(sources)))
        if not used:
            raise SourceError("There is no source to check against: give the gate one, or pass sources= to this call.")
        return used

    def _check(self, value: object, name: str | None, earlier: Sequence[Report], used: Sequence[Source]) -> Report:
        from boundary_gate.engine.checker import Checker  # its word lists and patterns are most of the time to import

        text, unread = structured.write(value)
        check_limit(self._limits, "max_text", len(text), f"The handoff {name!r}" if name else "The handoff")
        indexes = [index for source in used for index in source._indexes]
        engine = Checker(indexes, tolerance=self._tolerance, aliases=self._aliases)
        warnings = tuple(dict.fromkeys([*unread, *(warning for source in used for warning in source.warnings)]))
        findings = check_around_notes(engine, text, name, earlier, warnings)
        return Report(
            name=name, text=text, findings=findings, warnings=warnings, strict=self._strict, complete=not unread
        )

    def _record(self, decision: Decision[Any], used: Sequence[Source]) -> None:
        report = decision.report
        # Counts only: handoffs may be confidential, and logs travel.
        _logger.log(
            logging.INFO if report.status == "passed" else logging.WARNING,
            "%s: handoff %r of run %r %s, with %d of %d figures failing",
            *(decision.action, report.name, decision.run_id, report.status, len(report.failures), len(report.findings)),
        )
        if self._audit_log:
            entry = AuditEntry(
                time=datetime.now(UTC),
                run_id=decision.run_id,
                handoff=report.name,
                attempt=decision.attempt,
                policy=self._on_fail,
                action=decision.action,
                sources=tuple(SourceHash(name=source.name, sha256=source.sha256) for source in used),
                report=report,
            )
            append(self._audit_log, entry)
        if self._on_decision:
            self._on_decision(decision)
