"""Read recorded runs: one JSON object a run, or the entries of an audit log."""

import json
import os
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from pydantic import ValidationError

from boundary_gate.audit import AuditEntry, SourceHash, parse_entry
from boundary_gate.gate.settings import FilePath, first_problem
from boundary_gate.model.errors import GateError, SettingError
from boundary_gate.model.records import Record


class Problem(Record):
    """A record that could not be read or checked."""

    line: int
    """Its line in the file, or its place among the records, from 1."""
    message: str


class Handoff(NamedTuple):
    """A text or structured value, with whatever an audit log kept of its own sources."""

    name: str | None
    value: Any
    sources: tuple[SourceHash, ...] = ()
    premises: str | None = None
    attempt: int = 0


class Run(NamedTuple):
    """The handoffs of one run, in order."""

    line: int
    run_id: str | None
    handoffs: list[Handoff]


class _Handoff(Record):
    name: str | None = None
    text: str | dict[str, Any] | list[Any]


class _Recorded(Record):
    run_id: str | int | None = None
    handoffs: list[str | _Handoff]


def read_runs(records: FilePath | Iterable[Mapping[str, Any]]) -> tuple[list[Run], list[Problem]]:
    """The runs in a JSON Lines file or among some dicts, and a problem for each record that is not one."""
    runs: list[Run] = []
    problems = []
    logged: dict[str, Run] = {}
    items = _lines(records) if isinstance(records, str | os.PathLike) else enumerate(records, 1)
    for line, item in items:
        try:
            data = _decode(item) if isinstance(item, bytes) else item
            if isinstance(data, dict) and "audit_version" in data:
                _add_entry(parse_entry(data), line, runs, logged)
            else:
                runs.append(_run(data, line))
        except SettingError as error:
            problems.append(Problem(line=line, message=str(error)))
    return runs, problems


def _lines(path: FilePath) -> Iterator[tuple[int, bytes]]:
    try:
        with open(path, "rb") as file:
            yield from ((number, line) for number, line in enumerate(file, 1) if line.strip())
    except OSError as error:
        raise GateError(f"{path} cannot be opened: {error.strerror}.") from error


def _decode(line: bytes) -> Any:
    try:
        return json.loads(line.decode("utf-8-sig"))
    except (ValueError, RecursionError) as error:
        raise SettingError(f"not one line of UTF-8 JSON: {getattr(error, 'msg', error)}") from error


def _run(data: Any, line: int) -> Run:
    try:
        recorded = _Recorded.model_validate(data)
    except ValidationError as error:
        raise SettingError(
            f'not a run of the form {{"handoffs": [{{"name": ..., "text": ...}}]}}: {first_problem(error)}'
        ) from error
    if not recorded.handoffs:
        raise SettingError("the run has no handoffs")
    handoffs = [
        Handoff(None, each) if isinstance(each, str) else Handoff(each.name, each.text) for each in recorded.handoffs
    ]
    return Run(line, None if recorded.run_id is None else str(recorded.run_id), handoffs)


def _add_entry(entry: AuditEntry, line: int, runs: list[Run], logged: dict[str, Run]) -> None:
    run = logged.get(entry.run_id) if entry.run_id else None
    if run is None:
        run = Run(line, entry.run_id, [])
        runs.append(run)
        if entry.run_id:
            logged[entry.run_id] = run
    drafts = [index for index, each in enumerate(run.handoffs) if each.name == entry.handoff]
    # A retry takes the place of the draft that was sent back, and not of another part of itself.
    if drafts and entry.attempt > run.handoffs[drafts[-1]].attempt:
        del run.handoffs[drafts[-1]]
    kept = tuple(source for source in entry.sources if source.text is not None)
    run.handoffs.append(Handoff(entry.handoff, entry.report.text, kept, entry.premises, entry.attempt))
