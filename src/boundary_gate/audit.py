"""The audit log: one JSON line for each decision."""

import json
import logging
import os
import sys
import threading
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from boundary_gate.errors import GateError, SettingError
from boundary_gate.model import Record
from boundary_gate.policy import Action
from boundary_gate.report import Report
from boundary_gate.settings import FilePath, first_problem
from boundary_gate.versions import refuse_newer

__all__ = ["AuditEntry", "SourceHash", "read_log"]

AUDIT_VERSION = 1
_logger = logging.getLogger(__name__)
_writing = threading.Lock()


class SourceHash(Record):
    """Which source a decision rested on."""

    name: str
    sha256: str


class AuditEntry(Record):
    """One decision."""

    audit_version: int = AUDIT_VERSION
    time: datetime
    run_id: str | None = None
    handoff: str | None = None
    attempt: int = 0
    policy: str
    action: Action
    sources: tuple[SourceHash, ...] = ()
    report: Report


def read_log(path: FilePath) -> Iterator[AuditEntry]:
    """The entries of a log, oldest first. A line that a crash cut short is skipped, with a logged warning."""
    try:
        with open(path, "rb") as file:
            for number, line in enumerate(file, 1):
                try:
                    data = json.loads(line)
                except (ValueError, RecursionError):
                    if line.strip():
                        _logger.warning("%s, line %d is damaged, and was skipped", path, number)
                    continue
                try:
                    yield parse_entry(data)
                except SettingError as error:
                    raise SettingError(f"{path}, line {number}: {error}") from error
    except OSError as error:
        raise GateError(f"cannot read the audit log {path}: {error.strerror}") from error


def parse_entry(data: Any) -> AuditEntry:
    """The entry in one decoded line."""
    if not isinstance(data, dict) or "audit_version" not in data:
        raise SettingError("not an audit entry: it has no audit_version")
    refuse_newer(data, "audit_version", AUDIT_VERSION)
    try:
        return AuditEntry.model_validate(data)
    except ValidationError as error:
        raise SettingError(f"not an audit entry: {first_problem(error)}") from error


def append(path: Path, entry: AuditEntry) -> None:
    """Add an entry as one whole line, whatever other threads and processes are writing."""
    line = json.dumps(entry.model_dump(), default=_as_text, separators=(",", ":")).encode() + b"\n"
    try:
        # The log holds the handoffs' text, so a new one is for its owner alone.
        with _writing, open(path, "a+b", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            if sys.platform != "win32":
                import fcntl

                fcntl.flock(file, fcntl.LOCK_EX)  # held until the file is closed
            if file.seek(0, os.SEEK_END):
                file.seek(-1, os.SEEK_END)
                if file.read(1) != b"\n":  # a writer died in mid-line; don't let that take this entry too
                    line = b"\n" + line
            file.write(line)
    except OSError as error:
        raise GateError(f"cannot write the audit log {path}: {error.strerror or error}") from error


def _as_text(value: object) -> str:
    return value.isoformat() if isinstance(value, datetime) else str(value)
