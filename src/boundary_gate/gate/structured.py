"""Write a dict, list, dataclass or pydantic model as JSON text to check, and carry corrections back into it."""

import copy
import dataclasses
import json
import math
from collections.abc import Iterable, Mapping, MutableMapping
from decimal import Decimal
from enum import Enum
from numbers import Integral, Real
from typing import Any, NamedTuple

import pydantic  # its `RootModel` is slow to import, so that is left until it is used
from pydantic import BaseModel

from boundary_gate.model.errors import LimitError, SettingError
from boundary_gate.reporting.edits import is_json

_MAX_DEPTH = 100
# The rest of a CrewAI output, such as its token counts and prompts, is not what its author said.
_CREWAI_ANSWER = ("raw", "pydantic", "json_dict")


class Written(NamedTuple):
    """A value as text."""

    text: str
    unread: tuple[str, ...] = ()
    """One sentence for each part that has no text form."""


class _Part(NamedTuple):
    key: Any
    label: str | None
    """Its name in the JSON text; `None` for an item of an array."""
    value: Any


def write(value: object) -> Written:
    """The text to check for a value: itself if it is a string, or else JSON."""
    if isinstance(value, str):
        return Written(value)
    if _is_crewai_text(value):
        return Written(getattr(value, "raw", ""))
    if _parts(value) is None and value is not None and not isinstance(value, Real | Decimal):
        raise SettingError(
            f"cannot check a value of type {type(value).__name__}: "
            "pass text, a dict, a list, a dataclass or a pydantic model"
        )
    unread: list[str] = []
    return Written(_json(value, "$", 0, unread), tuple(unread))


def is_prose(value: object) -> bool:
    """Whether a note can be added to the value without breaking it."""
    return (isinstance(value, str) or _is_crewai_text(value)) and not is_json(write(value).text)


def restore(value: Any, text: str) -> Any:
    """A copy of the value, with its types, that says what a corrected form of its text says.

    A change that its type cannot hold is left out, so check the result again.
    """
    if isinstance(value, str):
        return text
    if _is_crewai_text(value):
        return value.model_copy(update={"raw": text})
    parsed = json.loads(
        text, parse_int=Decimal, parse_float=Decimal, object_pairs_hook=lambda pairs: [v for _, v in pairs]
    )
    return _restore(value, parsed)


def _is_crewai_output(value: object) -> bool:
    kind = type(value)
    return isinstance(value, BaseModel) and kind.__module__.startswith("crewai.") and hasattr(value, "raw")


def _is_crewai_text(value: object) -> bool:
    return _is_crewai_output(value) and all(getattr(value, key, None) is None for key in _CREWAI_ANSWER[1:])


def _parts(value: Any) -> list[_Part] | None:
    if _is_crewai_output(value):
        return [_Part(key, key, getattr(value, key, None)) for key in _CREWAI_ANSWER]
    if isinstance(value, BaseModel):
        fields = type(value).model_fields
        return [_Part(key, (fields[key].alias if key in fields else None) or key, item) for key, item in value]
    if isinstance(value, Mapping):
        return [_Part(key, str(key), item) for key, item in value.items()]
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return [_Part(field.name, field.name, getattr(value, field.name)) for field in dataclasses.fields(value)]
    if isinstance(value, list | tuple):
        names = getattr(value, "_fields", None)
        return [_Part(index, names[index] if names else None, item) for index, item in enumerate(value)]
    if isinstance(value, set | frozenset):
        return [_Part(item, None, item) for item in sorted(value, key=repr)]
    return None


def _json(value: Any, path: str, depth: int, unread: list[str]) -> str:
    if depth > _MAX_DEPTH:
        raise LimitError(f"the handoff contains itself, or is nested more than {_MAX_DEPTH} levels deep: flatten it")
    if isinstance(value, pydantic.RootModel | Enum):
        return _json(value.value if isinstance(value, Enum) else value.root, path, depth + 1, unread)
    parts = _parts(value)
    if parts is None:
        scalar = _scalar(value)
        if scalar is None:
            unread.append(f"The {type(value).__name__} at {path} in the handoff has no text form, and was not checked.")
        return scalar or "null"
    lines = []
    for index, (_, label, item) in enumerate(parts):
        key, step = ("", f"[{index}]") if label is None else (f"{_string(label)}: ", f".{label}")
        lines.append("  " * (depth + 1) + key + _json(item, path + step, depth + 1, unread))
    opening, closing = "{}" if isinstance(value, Mapping) or (parts and parts[0].label is not None) else "[]"
    return f"{opening}\n" + ",\n".join(lines) + f"\n{'  ' * depth}{closing}" if lines else opening + closing


def _scalar(value: Any) -> str | None:
    if value is None or isinstance(value, bool):
        return json.dumps(value)
    if isinstance(value, Integral):
        return str(Decimal(int(value)))
    if isinstance(value, Decimal) and value.is_finite():
        return f"{value:f}" if abs(value.adjusted()) < 30 else str(value)
    if isinstance(value, Real) and math.isfinite(value):
        number = Decimal(repr(float(value)))
        # The ".0" of 63100000000.0 comes from the type, and is no claim to that precision.
        return _scalar(number.normalize() if abs(number) >= 1000 else number)
    has_text = any("__str__" in vars(base) for base in type(value).__mro__[:-1])
    if isinstance(value, str) or (has_text and not isinstance(value, Iterable)):
        return _string(str(value))
    return _string(str(value)) if isinstance(value, Real) else None


def _string(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)


def _restore(value: Any, new: Any) -> Any:
    if isinstance(value, Enum | bool):
        return value
    if isinstance(value, str):
        return value if new == value else type(value)(new)
    if isinstance(value, Real | Decimal):
        return _number(value, new)
    parts = _parts(value) or []
    news = [new] if isinstance(value, pydantic.RootModel) else new
    restored = [(part, _restore(part.value, news[index])) for index, part in enumerate(parts)]
    changes = {part.key: item for part, item in restored if item is not part.value}
    if not changes:
        return value
    try:
        return _changed(value, changes)
    except (TypeError, ValueError):  # the type cannot be rebuilt, or refuses the new value
        return value


def _number(value: Any, new: Any) -> Any:
    if not isinstance(new, Decimal) or new == Decimal(_scalar(value) or "NaN"):
        return value
    if isinstance(value, Integral):
        return type(value)(int(new)) if new == int(new) else value  # type: ignore[call-arg]
    return type(value)(new)


def _changed(value: Any, changes: dict[Any, Any]) -> Any:
    if isinstance(value, BaseModel):
        model = value.model_copy(update=changes)
        return model if _valid(model) or not _valid(value) else value
    if isinstance(value, MutableMapping | list):
        container = copy.copy(value)
        for key, item in changes.items():
            container[key] = item
        return container
    if isinstance(value, Mapping):
        return type(value)({**value, **changes})  # type: ignore[call-arg]
    if isinstance(value, tuple):
        return getattr(value, "_make", type(value))(changes.get(index, item) for index, item in enumerate(value))
    if isinstance(value, set | frozenset):
        return type(value)(changes.get(item, item) for item in value)
    return dataclasses.replace(value, **changes)


def _valid(model: BaseModel) -> bool:
    """Whether a model meets its own constraints. Validators may transform values, so their result is not kept."""
    try:
        type(model).model_validate(model.model_dump(by_alias=True, round_trip=True, warnings=False))
    except ValueError:
        return False
    return True
