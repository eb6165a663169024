"""Write the audit log: one JSON line for each decision."""

import json
import os
import sys
import threading
from datetime import datetime
from pathlib import Path

from boundary_gate.gate.policy import Action
from boundary_gate.model.errors import GateError
from boundary_gate.model.records import Record
from boundary_gate.reporting.report import Report

AUDIT_VERSION = 1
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
