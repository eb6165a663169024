"""Checks shared by the records and options that a user fills in."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from numbers import Integral
from typing import TYPE_CHECKING, Annotated, Any, ClassVar, Literal

from pydantic import ConfigDict, Field, ValidationError, field_validator

from boundary_gate.model.errors import SettingError
from boundary_gate.model.records import Record

Name = Annotated[str, Field(min_length=1)]
Share = Annotated[float, Field(ge=0, le=1, strict=True)]
Cost = Annotated[float, Field(ge=0, strict=True)]


class Input(Record):
    """A record that refuses a bad or unknown field with a `SettingError`."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)
    _subject: ClassVar[str]

    def __init__(self, /, **fields: Any) -> None:
        try:
            super().__init__(**fields)
        except ValidationError as error:
            name = f" {fields['name']!r}" if isinstance(fields.get("name"), str) else ""
            raise SettingError(f"Bad {self._subject}{name}: {_first_cause(error)}") from None


class Options(Input):
    """The options of `advise_placement`."""

    _subject = "option"

    budget: Annotated[int, Field(ge=0)] | None
    max_cost: Cost | None
    target: Share | None
    escape_rates: tuple[Annotated[Share, Field(gt=0)], ...] | None
    rates: Literal["published", "measured"]
    edges: tuple[tuple[Name, Name], ...] | None
    final: tuple[Name, ...]
    rounds: Annotated[int, Field(ge=1, le=20, strict=True)] | None
    per_agent: Annotated[bool, Field(strict=True)]

    if TYPE_CHECKING:  # The fields are typed as checked, and the arguments are not yet.

        def __init__(self, **options: object) -> None: ...

    @field_validator("budget", mode="before")
    @classmethod
    def _is_a_count(cls, budget: object) -> object:
        if isinstance(budget, bool) or not isinstance(budget, Integral | None):
            raise SettingError(f"give a whole number of gates, not {budget!r:.60}. To limit their cost, use max_cost.")
        return budget

    @field_validator("edges", mode="before")
    @classmethod
    def _are_pairs(cls, edges: object) -> object:
        if edges is None:
            return None
        listed = [] if isinstance(edges, str | Mapping) or not isinstance(edges, Iterable) else list(edges)
        if not listed or not all(isinstance(edge, list | tuple) and len(edge) == 2 for edge in listed):
            raise SettingError(f'give one pair of names or more, as in [("analyst", "writer")], not {edges!r:.60}.')
        # A set has no order of its own, and the order settles ties.
        return sorted(listed, key=repr) if isinstance(edges, set | frozenset) else listed

    @field_validator("escape_rates")
    @classmethod
    def _has_every_form(cls, rates: Sequence[float] | None) -> Sequence[float] | None:
        if rates is not None and len(rates) != 3:
            raise SettingError(f"give three, for a raw fact, a derived figure and narrative, not {len(rates)}.")
        return rates


def _first_cause(error: ValidationError) -> str:
    problem = error.errors()[0]
    place = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in problem["loc"]).lstrip(".")
    if not place.isprintable():
        place = repr(place)
    match problem["type"]:
        case "value_error":
            return f"{place}{': ' if place else ''}{problem['ctx']['error']}"
        case _ if problem["input"] is None:
            return f"{place} is missing."
        case "extra_forbidden":
            return f"{place} is not a known field."
        case "tuple_type":
            return f"{place} should be a list, not {problem['input']!r:.60}."
    return f"{place} {problem['msg'].split(' ', 1)[1]}, not {problem['input']!r:.60}."


def check_pipeline(names: Sequence[str]) -> None:
    """Refuse a list of stage names that has no handoff, or in which a name could mean two stages."""
    if len(names) < 2:
        raise SettingError(f"A pipeline needs at least two stages to have a handoff, and this one has {len(names)}.")
    check_distinct(names)


def check_distinct(names: Sequence[str]) -> None:
    """Refuse a name that could mean two stages."""
    for name, count in Counter(names).most_common(1):
        if count > 1:
            raise SettingError(f"{count} stages are named {name!r}. Give each its own name.")
