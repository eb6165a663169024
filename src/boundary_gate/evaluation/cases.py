"""Read a folder of labelled cases."""

from collections.abc import Sequence
from pathlib import Path
from typing import Literal, Self

from pydantic import Field, ValidationError, model_validator

from boundary_gate.gate.settings import first_problem
from boundary_gate.model.errors import GateError
from boundary_gate.model.records import Record


class Label(Record):
    """What is known of one figure."""

    start: int
    end: int
    label: Literal["T", "D", "F", "X", "U", "A"]
    kind: str = ""
    correct: str | None = None
    formula: str | None = None


class Stage(Record):
    """One handoff."""

    text: str
    clean: bool = False
    claims: tuple[Label, ...] = ()

    @model_validator(mode="after")
    def _spans_fit(self) -> Self:
        for claim in self.claims:
            if not 0 <= claim.start < claim.end <= len(self.text):
                raise ValueError(f"the claim from {claim.start} to {claim.end} is not inside its text")
        return self


class Case(Record):
    """The handoffs of one run, in order."""

    id: str
    sources: tuple[str, ...] = Field(min_length=1)
    stages: tuple[Stage, ...] = Field(min_length=1)
    suite: str = ""


def read_cases(folder: Path, suites: Sequence[str] = ()) -> tuple[list[Case], list[str]]:
    """The cases in `cases/SUITE.jsonl`, and a sentence for each record that could not be read."""
    files = {file.stem: file for file in sorted((folder / "cases").glob("*.jsonl"))}
    if not files:
        raise GateError(f"{folder} has no cases: they go in cases/SUITE.jsonl, and their sources in sources/.")
    if unknown := [suite for suite in suites if suite not in files]:
        raise GateError(f"{folder} has no suite {unknown[0]!r}. Its suites are {', '.join(files)}.")
    cases, problems = [], []
    for suite in dict.fromkeys(suites or files):
        try:
            lines = files[suite].read_text(encoding="utf-8-sig").split("\n")
        except (OSError, UnicodeError) as error:
            problems.append(f"cases/{suite}.jsonl cannot be read as UTF-8 text: {getattr(error, 'strerror', error)}")
            continue
        for number, line in enumerate(lines, 1):
            try:
                if line.strip():
                    cases.append(Case.model_validate_json(line).model_copy(update={"suite": suite}))
            except ValidationError as error:
                problems.append(f"cases/{suite}.jsonl, line {number}: {first_problem(error)}")
    return cases, problems
