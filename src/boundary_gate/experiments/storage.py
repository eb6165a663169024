"""The files of an experiment's folder: versioned records, and the journal that lets a run resume."""

import hashlib
import json
import os
import threading
from collections.abc import Callable
from concurrent.futures import CancelledError
from pathlib import Path
from typing import TypeAlias, TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from boundary_gate import SettingError

FORMAT_VERSION = 1
FilePath: TypeAlias = str | os.PathLike[str]


class Frozen(BaseModel):
    """An immutable value that round-trips through JSON."""

    model_config = ConfigDict(frozen=True)


class Stored(Frozen):
    """A record that users keep."""

    experiment_version: int = FORMAT_VERSION


R = TypeVar("R", bound=Stored)


def parse(kind: type[R], data: object, where: str) -> R:
    """The record in decoded JSON. The version is checked first, since a newer format may differ in any field."""
    version = data.get("experiment_version") if isinstance(data, dict) else None
    if not isinstance(version, int):
        raise SettingError(f"{where} is not from an experiment: it has no experiment_version.")
    if version > FORMAT_VERSION:
        raise SettingError(
            f"{where} has format version {version}, and this release reads up to {FORMAT_VERSION}. "
            "Upgrade boundary-gate to use it."
        )
    try:
        return kind.model_validate(data)
    except ValidationError as error:
        raise SettingError(f"{where} cannot be used: {problem(error)}.") from None


def problem(error: ValidationError) -> str:
    """The first thing that is wrong, and where."""
    first = error.errors()[0]
    return ": ".join(filter(None, (".".join(map(str, first["loc"])), first["msg"].removeprefix("Value error, "))))


def read(path: Path) -> bytes:
    """A file's content."""
    try:
        return path.read_bytes()
    except OSError as error:
        raise SettingError(f"Cannot read {path}: {error.strerror}.") from error


def decode(content: bytes, where: str) -> object:
    """The value in a piece of JSON."""
    try:
        return json.loads(content)
    except (ValueError, RecursionError) as error:
        raise SettingError(f"{where} is not JSON ({error}).") from None


def save(path: Path, record: Stored) -> None:
    """Write the whole file or leave the old one."""
    draft = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.write_text(json.dumps(record.model_dump(mode="json"), indent=1) + "\n", encoding="ascii")
        draft.replace(path)
    except OSError as error:
        raise SettingError(f"Cannot write {path}: {error.strerror}.") from error


class _Call(Stored):
    key: str
    task: str
    caller: str
    reply: str


class Journal:
    """Each finished call of an agent or a judge, on a line of its own, written as soon as it ends."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._writing = threading.Lock()
        self._replies: dict[str, str] = {}
        self._closed = False
        self._append("")  # fail now, and not after a call has been paid for
        content = read(path)
        for number, line in enumerate(content.split(b"\n"), 1):
            try:
                data = json.loads(line)
            except ValueError:
                continue  # cut short by a crash, so that call is made again
            call = parse(_Call, data, f"{path}, line {number},")
            self._replies[call.key] = call.reply
        if content and not content.endswith(b"\n"):
            self._append("\n")

    def once(self, task: str, caller: str, inputs: object, call: Callable[[], str]) -> str:
        """What `call` returned for these inputs before, or else what it returns now."""
        key = hashlib.sha256(json.dumps([task, caller, inputs], sort_keys=True).encode()).hexdigest()
        if key not in self._replies:
            if self._closed:
                raise CancelledError
            reply = call()
            self._append(json.dumps(_Call(key=key, task=task, caller=caller, reply=reply).model_dump()) + "\n")
            self._replies[key] = reply
        return self._replies[key]

    def close(self) -> None:
        """Start no more calls. Those under way in other threads are still recorded."""
        self._closed = True

    def _append(self, text: str) -> None:
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with self._writing, self._path.open("a", encoding="ascii", newline="\n") as file:
                file.write(text)
        except OSError as error:
            raise SettingError(f"Cannot write {self._path}: {error.strerror}.") from error
