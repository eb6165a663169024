"""What gates did with known errors, and with correct runs."""

import json
import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Self

from pydantic import Field, model_validator

from boundary_gate.advisor.inputs import Input, Name, check_pipeline
from boundary_gate.model.errors import SettingError

SCHEMA_VERSION = 2
SHIPPED_FILE = Path(__file__).with_name("calibration.json")


class KnownError(Input):
    """One error that is known to have been in a run. A gate goes by the name of the stage before it."""

    _subject = "known error"

    entered: Name
    """The stage that introduced it."""
    caught_by: tuple[Name, ...]
    """Every stage in whose output a gate flagged it; empty if it got past them all."""

    def __init__(
        self, /, *, entered: str | None = None, caught_by: Iterable[str] | None = None, **unknown: object
    ) -> None:
        super().__init__(entered=entered, caught_by=caught_by, **unknown)


class CorrectRun(Input):
    """One run that is known to have had no error."""

    _subject = "correct run"

    flagged_by: tuple[Name, ...]
    """Every stage in whose output a gate raised a false alarm; empty if none did."""

    def __init__(self, /, *, flagged_by: Iterable[str] | None = None, **unknown: object) -> None:
        super().__init__(flagged_by=flagged_by, **unknown)


class Calibration(Input):
    """The outcome of each known error, and of each correct run, at every gate of one pipeline."""

    _subject = "calibration"

    schema_version: int = Field(default=SCHEMA_VERSION, ge=1, strict=True)
    stages: tuple[Name, ...]
    errors: tuple[KnownError, ...]
    correct_runs: tuple[CorrectRun, ...] = ()

    def __init__(
        self,
        /,
        stages: Sequence[str] | None = None,
        errors: Iterable[KnownError | Mapping[str, Any]] | None = None,
        correct_runs: Iterable[CorrectRun | Mapping[str, Any]] = (),
        **other: object,
    ) -> None:
        # First, because a newer format may differ in any other field.
        version = other.get("schema_version")
        if isinstance(version, int) and version > SCHEMA_VERSION:
            raise SettingError(
                f"The calibration has format version {version}, and this release reads up to {SCHEMA_VERSION}. "
                "Upgrade boundary-gate to use it."
            )
        super().__init__(stages=stages, errors=errors, correct_runs=correct_runs, **other)

    @model_validator(mode="after")
    def _check_outcomes(self) -> Self:
        check_pipeline(self.stages)
        if not self.errors:
            raise SettingError("it needs at least one known error.")
        position = {name: index for index, name in enumerate(self.stages)}
        for index, error in enumerate(self.errors):
            for name in (error.entered, *error.caught_by):
                if name not in position:
                    raise SettingError(f"errors[{index}] names {name!r}, which is not one of {list(self.stages)}.")
                if position[name] < position[error.entered]:
                    raise SettingError(f"errors[{index}] is caught at {name!r}, before it enters at {error.entered!r}.")
        for index, run in enumerate(self.correct_runs):
            for name in run.flagged_by:
                if name not in position:
                    raise SettingError(
                        f"correct_runs[{index}] names {name!r}, which is not one of {list(self.stages)}."
                    )
        return self

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the calibration as JSON, with a line for each error and each run."""

        def lines(records: Sequence[Input]) -> str:
            return "[" + ",".join(f"\n    {record.model_dump_json()}" for record in records) + "\n  ]"

        content = (
            f'{{\n  "schema_version": {SCHEMA_VERSION},\n  "stages": {json.dumps(self.stages)},\n'
            f'  "errors": {lines(self.errors)},\n  "correct_runs": {lines(self.correct_runs)}\n}}\n'
        )
        try:
            Path(path).write_text(content, encoding="utf-8")
        except OSError as error:
            raise SettingError(f"Cannot write the calibration {os.fspath(path)!r}: {error.strerror}.") from error

    @classmethod
    def shipped(cls) -> Self:
        """This gate's own outcomes, out of fold, on replayed runs of a researcher, an analyst and a writer."""
        return cls.load(SHIPPED_FILE)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> Self:
        """Read a calibration that this release or an earlier one saved."""
        cannot = f"Cannot read the calibration {os.fspath(path)!r}"
        try:
            fields = json.loads(Path(path).read_bytes())
        except OSError as error:
            raise SettingError(f"{cannot}: {error.strerror}.") from error
        except (ValueError, RecursionError) as error:
            raise SettingError(f"{cannot}: it is not JSON ({error}).") from error
        if not isinstance(fields, dict) or "schema_version" not in fields:
            raise SettingError(f"{cannot}: it is not a JSON object with a schema_version.")
        try:
            return cls(**fields)
        except SettingError as error:
            raise SettingError(f"{cannot}. {error}") from None
