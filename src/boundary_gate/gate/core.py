"""`Gate`: read the sources once, then check each handoff against them."""

import logging
import os
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import partial
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, TypeAlias, TypeVar, cast, overload

from boundary_gate.gate import kept, settings, structured
from boundary_gate.gate.guard import guarded
from boundary_gate.gate.ignore import Ignore, Patterns
from boundary_gate.gate.log import AuditEntry, SourceHash, append
from boundary_gate.gate.policy import Action, Decision, GateBlocked, Notes, Outcome, Policy, decide
from boundary_gate.gate.recent import Recent
from boundary_gate.gate.recheck import check_around_notes
from boundary_gate.gate.settings import Aliases, FilePath, Overrule, Premises, Previous
from boundary_gate.gate.tracing import decision_span
from boundary_gate.model.errors import SettingError, SourceError
from boundary_gate.model.explanation import Explanation
from boundary_gate.model.limits import Limits, check_limit
from boundary_gate.reporting.report import Report
from boundary_gate.sources.shared import shared
from boundary_gate.sources.source import Keeper, Source

if TYPE_CHECKING:
    from boundary_gate.advisor import Advice, Calibration, Stage
    from boundary_gate.gate.review import Reviewer

T = TypeVar("T")
F = TypeVar("F", bound=Callable[..., Any])
Sources: TypeAlias = Source | FilePath | Iterable[Source | FilePath]

_UNREAD_DIGITS = "The handoff has digits, but no figure that could be read."
_logger = logging.getLogger("boundary_gate")
_logger.addHandler(logging.NullHandler())


class _Grounds(NamedTuple):
    """What one handoff is checked against."""

    sources: Sequence[Source] = ()
    superseded: Sequence[Source] = ()
    premises: str = ""


class Gate:
    """Checks the figures in handoffs against sources. It is immutable, thread-safe and picklable.

    Args:
        sources: One source or several. A `str` or `Path` is a file or folder, never text or a URL.
        on_fail: What `enforce` does with a handoff that fails: "log", "annotate", "correct", "retry" or "block".
        strict: Also fail on any unverified figure or warning.
        tolerance: Also accept anything within this fraction of the right value, such as 0.02.
        refute_at: The probability of being wrong at which a figure fails, from 0.5 to 1. By default, the fitted one.
        aliases: Other names for the sources' items, as a mapping or a JSON or TOML file.
        ignore: Figures that are no claims: regular expressions, or paths such as `$.assumptions` in structured values.
        overrule: Called with each `Finding`. It returns another verdict, or `None` to let the gate's stand.
        max_retries: How often "retry" sends a handoff back before it blocks.
        on_decision: Called with each `Decision` that `enforce` reaches, blocks included.
        cache_dir: A folder in which to keep what was read from files, and their indexed facts.
        audit_log: A JSON Lines file to which `enforce` adds each decision.
        log_sources: Also keep in the audit log the sources and premises that came with each call, for a replay.
        trace_text: Also put the handoff's text and the feedback on each OpenTelemetry span.
        limits: Bounds on the size of handoffs, and of sources given as paths.
    """

    def __init__(
        self,
        sources: Sources = (),
        *,
        on_fail: Policy = "annotate",
        strict: bool = False,
        tolerance: float | None = None,
        refute_at: float | None = None,
        aliases: Aliases | FilePath | None = None,
        ignore: Patterns = (),
        overrule: Overrule | None = None,
        max_retries: int = 2,
        on_decision: Callable[[Decision[Any]], object] | None = None,
        cache_dir: FilePath | None = None,
        audit_log: FilePath | None = None,
        log_sources: bool = False,
        trace_text: bool = False,
        limits: Limits | None = None,
    ) -> None:
        if limits is not None and not isinstance(limits, Limits):
            raise settings.invalid("limits", "a Limits", limits)
        self._on_fail = settings.policy(on_fail)
        self._strict = settings.flag("strict", strict)
        self._tolerance = settings.tolerance(tolerance)
        self._refute_at = settings.refute_at(refute_at)
        self._aliases = settings.aliases(aliases)
        self._max_retries = settings.count("max_retries", max_retries)
        self._ignore = Ignore(ignore)
        self._overrule = settings.function("overrule", overrule)
        self._on_decision = settings.function("on_decision", on_decision)
        self._cache_dir = settings.path("cache_dir", cache_dir)
        self._audit_log = log = settings.path("audit_log", audit_log)
        if log and (os.path.isdir(log) or not os.path.isdir(log.parent)):
            raise settings.invalid("audit_log", "a file in a folder that exists", str(log))
        self._log_sources = settings.flag("log_sources", log_sources)
        if log_sources and not log:
            raise SettingError("log_sources=True keeps sources in the audit log, so it needs audit_log=")
        self._trace_text = settings.flag("trace_text", trace_text)
        self._limits = limits or Limits()
        self._sources = self._load(sources)
        self._recent = Recent()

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

    def check(
        self,
        text: str,
        *,
        name: str | None = None,
        previous: Previous = (),
        sources: Sources = (),
        superseded: Sources = (),
        premises: Premises = None,
    ) -> Report:
        """Give each figure in the text a verdict. It calls no model, and logs and changes nothing.

        `previous` holds the reports on the run's earlier handoffs, oldest first. `sources` adds to the gate's own.
        `superseded` holds results that newer ones have replaced, and `premises` the user's own words.
        """
        return self._check_text(text, name, settings.reports(previous), self._grounds(sources, superseded, premises))

    def explain(
        self,
        text: str,
        *,
        name: str | None = None,
        previous: Previous = (),
        sources: Sources = (),
        superseded: Sources = (),
        premises: Premises = None,
    ) -> tuple[Explanation, ...]:
        """For each finding of `check`: the best candidates, their probabilities, the deciding features and vetoes."""
        earlier, grounds = settings.reports(previous), self._grounds(sources, superseded, premises)
        return self._reviewer(grounds).explain(self._check_text(text, name, earlier, grounds), earlier)

    def enforce(
        self,
        value: T,
        *,
        name: str | None = None,
        previous: Previous = (),
        sources: Sources = (),
        superseded: Sources = (),
        premises: Premises = None,
        run_id: str | None = None,
        thread_id: str | None = None,
        metadata: Mapping[str, Any] | None = None,
        attempt: int = 0,
        notes: Notes = True,
        rewrite: bool = True,
    ) -> Decision[T]:
        """Check text or a structured value, and apply the policy. Raises `GateBlocked` if it may not go on.

        `attempt` counts the retries so far. Pass `notes=False` where a note cannot travel with the value, and
        `notes="beside"` where it can go next to a structured one. With `rewrite=False`, "correct" only annotates.
        """
        started = time.perf_counter()
        name, notes = settings.label("name", name), settings.notes(notes)
        policy = "annotate" if not settings.flag("rewrite", rewrite) and self._on_fail == "correct" else self._on_fail
        labels: dict[str, Any] = {
            "run_id": settings.label("run_id", run_id),
            "thread_id": settings.label("thread_id", thread_id),
            "metadata": settings.metadata(metadata),
            "attempt": settings.count("attempt", attempt),
        }
        with decision_span(self._on_fail, with_text=self._trace_text) as describe:
            grounds = _Grounds()
            try:
                grounds = self._grounds(sources, superseded, premises)
                check = self._checker(name, settings.reports(previous), grounds)
                report = check(value)
                can_retry = attempt < self._max_retries
                outcome = decide(value, report, check, policy=policy, can_retry=can_retry, can_note=notes)
            except Exception as error:
                if self._on_fail != "log":
                    raise
                _logger.exception('handoff %r of run %r goes on unchecked, as on_fail="log"', name, run_id)
                report, outcome = unchecked(name, value, error, self._limits.max_text), Outcome(Action.PASS, value)
            duration_ms = round((time.perf_counter() - started) * 1000, 3)
            decision: Decision[T] = Decision(**outcome._asdict(), report=report, duration_ms=duration_ms, **labels)
            describe(decision)
            self._record(decision, grounds)
        if decision.action is Action.BLOCK:
            raise GateBlocked(report)
        return decision

    @overload
    def guard(self, function: F, /) -> F: ...

    @overload
    def guard(
        self,
        /,
        *,
        name: str | None = None,
        previous: Previous = (),
        sources: Sources = (),
        premises: Premises = None,
        run_id: str | None = None,
        metadata: Mapping[str, Any] | None = None,
    ) -> Callable[[F], F]: ...

    def guard(
        self,
        function: F | None = None,
        /,
        *,
        name: str | None = None,
        previous: Previous = (),
        sources: Sources = (),
        premises: Premises = None,
        run_id: str | None = None,
        metadata: Mapping[str, Any] | None = None,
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
            enforce = partial(
                self.enforce,
                name=handoff,
                previous=earlier,
                sources=extra,
                premises=premises,
                run_id=run_id,
                metadata=metadata,
            )
            return cast(F, guarded(target, enforce, retries=self._on_fail == "retry" and self._max_retries > 0))

        return decorate if function is None else decorate(function)

    def advise_placement(
        self,
        stages: "Sequence[str | Stage] | None" = None,
        *,
        edges: Iterable[tuple[str, str]] | None = None,
        budget: int | None = None,
        max_cost: float | None = None,
        target: float | None = None,
        rates: Literal["published", "measured"] = "published",
        calibration: "Calibration | FilePath | None" = None,
        escape_rates: Sequence[float] | None = None,
        final: Sequence[str] = (),
        rounds: int | None = None,
        per_agent: bool = False,
    ) -> "Advice":
        """Choose which handoffs of a pipeline to gate. It needs no sources."""
        from boundary_gate.advisor import advise_placement

        return advise_placement(
            stages,
            edges=edges,
            budget=budget,
            max_cost=max_cost,
            target=target,
            rates=rates,
            calibration=calibration,
            escape_rates=escape_rates,
            final=final,
            rounds=rounds,
            per_agent=per_agent,
        )

    def _load(self, sources: Sources) -> tuple[Source, ...]:
        several = isinstance(sources, Iterable) and not isinstance(sources, str | bytes | dict)
        return tuple(map(self._source, sources if several else [sources]))  # type: ignore[arg-type]

    def _source(self, source: object) -> Source:
        if isinstance(source, Source):
            return source
        if isinstance(source, str | os.PathLike):
            return Source._from_path(source, None, {"limits": self._limits}, self._keeper())
        raise SettingError(
            f"a source must be a path or a Source, not {type(source).__name__}: "
            "wrap it with Source.from_text, from_bytes or from_data"
        )

    def _keeper(self) -> Keeper:
        if self._cache_dir is None:
            return shared
        from boundary_gate.gate.cache import cached  # it imports the engine

        return partial(cached, self._cache_dir)

    def _grounds(self, sources: Sources, superseded: Sources, premises: Premises) -> _Grounds:
        given = self._load(sources)
        used = tuple(dict.fromkeys(self._sources + given))
        if not used:
            raise SourceError("There is no source to check against: give the gate one, or pass sources= to this call.")
        replaced = self._load(superseded)
        self._recent.hold(given + replaced)
        return _Grounds(used, replaced, settings.premises(premises))

    def _reviewer(self, grounds: _Grounds) -> "Reviewer":
        from boundary_gate.gate.review import Reviewer  # the engine's word lists are most of the time to import

        options = {"tolerance": self._tolerance, "aliases": self._aliases, "refute_at": self._refute_at}
        return Reviewer(**grounds._asdict(), ignore=self._ignore, overrule=self._overrule, options=options)

    def _check_text(self, text: str, name: str | None, earlier: Sequence[Report], grounds: _Grounds) -> Report:
        if not isinstance(text, str):
            raise SettingError(f"check takes text, not {type(text).__name__}; enforce takes structured values too")
        return self._checker(settings.label("name", name), earlier, grounds)(text)

    def _checker(self, name: str | None, earlier: Sequence[Report], grounds: _Grounds) -> Callable[[object], Report]:
        """The function that checks one handoff, and its corrected forms."""
        from boundary_gate.language.claims import has_unread_digits

        engine = self._reviewer(grounds)

        def check(value: object) -> Report:
            text, unread = structured.write(value)
            check_limit(self._limits, "max_text", len(text), f"The handoff {name!r}" if name else "The handoff")
            warnings = tuple(
                dict.fromkeys([*unread, *(each for source in grounds.sources for each in source.warnings)])
            )
            checked = check_around_notes(engine, text, name, earlier, warnings)
            if not checked.findings and not self._ignore.spans(text) and has_unread_digits(text):
                unread, warnings = (*unread, _UNREAD_DIGITS), (*warnings, _UNREAD_DIGITS)
            return Report(
                name=name, text=text, warnings=warnings, strict=self._strict, complete=not unread, **checked._asdict()
            )

        return check

    def _record(self, decision: Decision[Any], grounds: _Grounds) -> None:
        report = decision.report
        # Counts only: handoffs may be confidential, and logs travel.
        _logger.log(
            logging.INFO if report.status == "passed" else logging.WARNING,
            "%s: handoff %r of run %r %s, with %d of %d figures failing",
            *(decision.action, report.name, decision.run_id, report.status, len(report.failures), len(report.findings)),
        )
        if self._audit_log:
            with self._unless_logging("the audit log"):
                append(self._audit_log, self._entry(decision, grounds))
        if self._on_decision:
            with self._unless_logging("on_decision"):
                self._on_decision(decision)

    def _entry(self, decision: Decision[Any], grounds: _Grounds) -> AuditEntry:
        def logged(source: Source, superseded: bool = False) -> SourceHash:
            return kept.logged(source, whole=self._log_sources and source not in self._sources, superseded=superseded)

        copied = ("run_id", "thread_id", "metadata", "attempt", "action", "report", "version", "duration_ms")
        return AuditEntry(
            time=datetime.now(UTC),
            handoff=decision.report.name,
            policy=self._on_fail,
            sources=(*map(logged, grounds.sources), *(logged(source, True) for source in grounds.superseded)),
            premises=grounds.premises if self._log_sources else None,
            **{field: getattr(decision, field) for field in copied},
        )

    @contextmanager
    def _unless_logging(self, what: str) -> Iterator[None]:
        """A fault stops the handoff, but never under "log"."""
        try:
            yield
        except Exception:
            if self._on_fail != "log":
                raise
            _logger.exception('%s failed, and the handoff goes on, as on_fail="log"', what)


def unchecked(name: str | None, value: object, error: Exception, max_text: int | None = None) -> Report:
    """The report on a handoff that goes on after a fault."""
    try:
        text = structured.write(value).text[:max_text]
    except Exception:  # the value itself was the fault
        text = ""
    warning = f"The gate failed with {type(error).__name__}, and the handoff was not checked."
    return Report(name=name, text=text, warnings=(warning,), complete=False)
