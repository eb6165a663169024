"""Write the audit log: one JSON line for each decision."""

import json
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime
from pathlib import Path
from typing import IO, Any

from pydantic import Field

from boundary_gate.gate.policy import Action
from boundary_gate.model.errors import GateError
from boundary_gate.model.records import Record
from boundary_gate.reporting.report import Report

AUDIT_VERSION = 2
_writing = threading.Lock()


class SourceHash(Record):
    """Which source a decision rested on."""

    name: str
    sha256: str
    text: str | None = None
    """With `log_sources=True`, the content of a source that came with the call."""
    reading: list[dict[str, Any]] | None = Field(default=None, repr=False)
    """With `text` that is not the source's own: its tables, passages and options, from which it is replayed."""
    superseded: bool = False
    """Whether a newer result had replaced it."""

    def __hash__(self) -> int:
        return hash((self.name, self.sha256))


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
    thread_id: str | None = None
    metadata: dict[str, Any] = Field(default_factory=dict)
    version: str | None = None
    duration_ms: float | None = None
    premises: str | None = None
    """With `log_sources=True`, the user's own words."""


def append(path: Path, entry: AuditEntry) -> None:
    """Add an entry as one whole line, whatever other threads and processes are writing."""
    data = {**entry.model_dump(exclude={"metadata"}), "metadata": entry.metadata}
    line = json.dumps(data, default=_as_text, skipkeys=True, separators=(",", ":")).encode() + b"\n"
    try:
        # The log holds the handoffs' text, so a new one is for its owner alone.
        with open(path, "a+b", opener=lambda name, flags: os.open(name, flags, 0o600)) as file, _locked(file):
            if file.seek(0, os.SEEK_END):
                file.seek(-1, os.SEEK_END)
                if file.read(1) != b"\n":  # a writer died in mid-line; don't let that take this entry too
                    line = b"\n" + line
            file.write(line)
            file.flush()
    except OSError as error:
        raise GateError(f"cannot write the audit log {path}: {error.strerror or error}") from error


@contextmanager
def _locked(file: IO[bytes]) -> Iterator[None]:
    """A thread lock would stay held in a forked child, so it serves only on Windows, which has no fork."""
    if sys.platform == "win32":
        with _writing:
            yield
    else:
        import fcntl

        fcntl.flock(file, fcntl.LOCK_EX)
        try:
            yield
        finally:
            fcntl.flock(file, fcntl.LOCK_UN)  # closing would not release it while a forked child has the file open


def _as_text(value: object) -> str:
    return value.isoformat() if isinstance(value, datetime) else str(value)
