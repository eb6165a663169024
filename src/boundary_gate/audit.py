"""Read the audit log: one JSON line for each decision."""

import json
import logging
from collections.abc import Iterator
from typing import Any

from pydantic import ValidationError

from boundary_gate.gate.log import AUDIT_VERSION, AuditEntry, SourceHash
from boundary_gate.gate.settings import FilePath, first_problem
from boundary_gate.model.errors import GateError, SettingError
from boundary_gate.model.versions import refuse_newer

__all__ = ["AuditEntry", "SourceHash", "read_log"]

_logger = logging.getLogger(__name__)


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
