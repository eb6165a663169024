"""Validate the arguments of a gate, so that a slip is an error and never a default."""

import inspect
import json
import os
import tomllib
from collections.abc import Callable, Iterable, Mapping, Sequence
from decimal import Decimal
from pathlib import Path
from typing import Any, TypeAlias, TypeVar, get_args

from pydantic import ValidationError

from boundary_gate.gate.policy import Notes, Policy
from boundary_gate.model.errors import SettingError
from boundary_gate.model.printable import one_line
from boundary_gate.model.records import Finding, Verdict
from boundary_gate.reporting.report import Report

T = TypeVar("T")
Overrule: TypeAlias = Callable[[Finding], Verdict | str | None]
Premises: TypeAlias = str | Sequence[str] | None
FilePath: TypeAlias = str | os.PathLike[str]
Aliases: TypeAlias = Mapping[str, str | Sequence[str]]
Previous: TypeAlias = Report | Mapping[str, Any] | Iterable[Report | Mapping[str, Any]]


def invalid(name: str, wanted: str, value: object) -> SettingError:
    """The error for an argument of the wrong kind."""
    return SettingError(f"{name} must be {wanted}, not {one_line(repr(value), 80)}")


def first_problem(error: ValidationError) -> str:
    """The first thing that pydantic found wrong, in one line."""
    problem = error.errors()[0]
    where = ".".join(map(str, problem["loc"]))
    return one_line(f"{where}{': ' if where else ''}{problem['msg'].removeprefix('Value error, ')}")


def policy(value: Policy) -> Policy:
    if value not in get_args(Policy):
        raise invalid("on_fail", '"log", "annotate", "correct", "retry" or "block"', value)
    return value


def flag(name: str, value: object) -> bool:
    if not isinstance(value, bool):
        raise invalid(name, "True or False", value)
    return value


def notes(value: Notes) -> Notes:
    if not isinstance(value, bool) and value != "beside":
        raise invalid("notes", 'True, False or "beside"', value)
    return value


def function(name: str, value: T) -> T:
    if value is not None and (not callable(value) or inspect.iscoroutinefunction(value)):
        raise invalid(name, "a function that is not async", value)
    return value


def verdict(value: object) -> Verdict | None:
    """What the `overrule` function returned."""
    if value is not None and value not in list(Verdict):
        raise invalid("what overrule returns", f"None or a verdict ({', '.join(Verdict)})", value)
    return None if value is None else Verdict(str(value))


def premises(value: Premises) -> str:
    texts = [] if value is None else list(value) if isinstance(value, list | tuple) else [value]
    if not all(isinstance(text, str) for text in texts):
        raise invalid("premises", "text, or a list of texts", value)
    return "\n\n".join(map(str, texts))


def metadata(value: object) -> dict[str, Any]:
    """A copy, so that a decision does not change with the caller's dict."""
    if value is None:
        return {}
    if not isinstance(value, Mapping) or not all(isinstance(key, str) for key in value):
        raise invalid("metadata", "a dict whose keys are strings", value)
    return dict(value)


def count(name: str, value: object, least: int = 0) -> int:
    if isinstance(value, bool) or not isinstance(value, int) or value < least:
        raise invalid(name, f"a whole number, {least} or more", value)
    return value


def label(name: str, value: object) -> str | None:
    if value is not None and not isinstance(value, str):
        raise invalid(name, "a string", value)
    return value


def path(name: str, value: object) -> Path | None:
    """An absolute path, so that it holds after a change of directory."""
    if value is None:
        return None
    if not isinstance(value, str | os.PathLike) or value == "":
        raise invalid(name, "a path", value)
    return Path(value).expanduser().absolute()


def tolerance(value: object) -> float | None:
    if value is None:
        return None
    if isinstance(value, bool) or not isinstance(value, int | float | Decimal) or not 0 <= float(value) < 1:
        raise invalid("tolerance", "a fraction from 0 up to 1, such as 0.02 for 2%", value)
    return float(value)


def refute_at(value: object) -> float | None:
    if value is None:
        return None
    # Below a half, a figure that is more likely right than wrong would fail.
    if isinstance(value, bool) or not isinstance(value, int | float | Decimal) or not 0.5 <= float(value) <= 1:
        raise invalid("refute_at", "a probability from 0.5 to 1, such as 0.9", value)
    return float(value)


def aliases(value: Aliases | FilePath | None) -> dict[str, str | tuple[str, ...]] | None:
    """A private copy of the aliases, read from a JSON or TOML file if given a path."""
    if value is None:
        return None
    table = _read_table(Path(value)) if isinstance(value, str | os.PathLike) else value
    if not isinstance(table, Mapping):
        raise invalid("aliases", "a mapping of names, or a JSON or TOML file that holds one", table)
    for name, others in table.items():
        names = [name, *others] if isinstance(others, list | tuple | set | frozenset) else [name, others]
        if not all(isinstance(each, str) and each.strip() for each in names):
            raise invalid("each alias", "a name with another name or a list of names", {name: others})
    return {name: others if isinstance(others, str) else tuple(others) for name, others in table.items()}


def reports(value: Previous) -> tuple[Report, ...]:
    """The earlier reports, given as reports or as their JSON dicts."""
    items = [value] if isinstance(value, Report | Mapping | str) or not isinstance(value, Iterable) else value
    return tuple(map(_report, items))


def _report(item: object) -> Report:
    if isinstance(item, Report):
        return item
    if not isinstance(item, Mapping):
        raise invalid("each item of previous", "a Report or its JSON dict", item)
    if "findings" not in item:
        raise SettingError("previous holds a dict that is not a report: it has no findings")
    try:
        return Report.model_validate(dict(item))
    except ValidationError as error:
        raise SettingError(f"previous holds a report that cannot be read: {first_problem(error)}") from error


def _read_table(file: Path) -> Any:
    suffix = file.suffix.lower()
    if suffix not in (".json", ".toml"):
        raise SettingError(f"the aliases file {file} must end in .json or .toml")
    try:
        data = file.read_bytes()
        return json.loads(data) if suffix == ".json" else tomllib.loads(data.decode("utf-8-sig"))
    except (OSError, ValueError, RecursionError) as error:
        raise SettingError(f"cannot read the aliases file {file}: {getattr(error, 'strerror', error)}") from error
