"""The result of checking one handoff."""

import json
import re
from collections import Counter
from collections.abc import Iterable
from typing import Any, Literal

from pydantic import BaseModel, computed_field, model_validator
from pydantic_core import PydanticSerializationError

from boundary_gate.model.records import FAILING, UNSUPPORTED, Finding, Record, Verdict, report_id
from boundary_gate.model.versions import refuse_newer
from boundary_gate.reporting import edits, notes

SCHEMA_VERSION = 1
Status = Literal["passed", "failed", "unchecked"]


class Report(Record):
    """One handoff, and a finding for each figure in it."""

    schema_version: int = SCHEMA_VERSION
    name: str | None = None
    text: str
    findings: tuple[Finding, ...] = ()
    warnings: tuple[str, ...] = ()
    """What could not be read or checked."""
    strict: bool = False
    complete: bool = True
    """False if part of the handoff could not be read. A warning says which."""
    forged: tuple[int, ...] = ()
    """Where each note starts that is in the gate's name, but that the gate cannot vouch for. One fails it."""

    @model_validator(mode="before")
    @classmethod
    def _refuse_newer(cls, data: Any) -> Any:
        refuse_newer(data, "schema_version", SCHEMA_VERSION)
        return data

    @computed_field  # type: ignore[prop-decorator]
    @property
    def id(self) -> str:
        """The name by which a `Mention` points to this handoff."""
        return report_id(self.name, self.text)

    @computed_field  # type: ignore[prop-decorator]
    @property
    def status(self) -> Status:
        """Failed, passed, or unchecked: none of its claims could be settled, or part of it was not read."""
        if self.failures or self._other_failures:
            return "failed"
        unsettled = self.findings and all(finding.verdict is Verdict.UNVERIFIED for finding in self.findings)
        return "unchecked" if unsettled or not self.complete else "passed"

    @computed_field  # type: ignore[prop-decorator]
    @property
    def counts(self) -> dict[Verdict, int]:
        """The number of findings with each verdict, zeros included."""
        found = Counter(finding.verdict for finding in self.findings)
        return {verdict: found[verdict] for verdict in Verdict}

    @property
    def passed(self) -> bool:
        """Whether it did not fail. See `status` for whether anything was settled."""
        return self.status != "failed"

    @property
    def failures(self) -> tuple[Finding, ...]:
        """The findings that fail it: refuted, tainted and unsupported ones, and any unverified one if `strict`."""
        failing = FAILING | {Verdict.UNVERIFIED} if self.strict else FAILING
        return tuple(finding for finding in self.findings if finding.verdict in failing or finding.rule == UNSUPPORTED)

    @property
    def corrected(self) -> str:
        """The text with the safe corrections made in place."""
        safe = edits.safe_edits(self.text, self.findings)
        if not safe:
            return self.text
        stale = notes.outdated(self.text, self.findings, self.forged)
        return edits.apply(self.text, [*safe, *stale, *notes.renamed(self.forged)])

    @property
    def annotated(self) -> str:
        """The text, followed by a note for the next agent if it failed."""
        if self.forged:
            return notes.with_note(notes.disowned(self.text, self.forged, self.findings), self._note_lines)
        return notes.with_note(self.text, self._note_lines, self.findings)

    @property
    def note(self) -> str:
        """The note alone, to put beside a value that cannot carry it; empty if there is nothing to note."""
        return notes.with_note("", self._note_lines).lstrip()

    @property
    def feedback(self) -> str:
        """What to tell the author for a retry; empty if it did not fail."""
        return notes.feedback(self.failures, self._other_failures)

    def model_dump_json(self, **options: Any) -> str:
        """The report as JSON. UTF-8 cannot hold half of a surrogate pair, so each is written as U+FFFD."""
        try:
            return super().model_dump_json(**options)
        except PydanticSerializationError:
            text = re.sub("[\ud800-\udfff]", "\ufffd", json.dumps(self.model_dump(), default=str, ensure_ascii=False))
            return BaseModel.model_dump_json(self.model_validate_json(text), **options)

    def _repr_html_(self) -> str:
        """The view that a notebook shows."""
        from boundary_gate.page import notebook_view

        return notebook_view(self)

    @property
    def _note_lines(self) -> list[str]:
        own = self.id
        return [
            notes.inherited_line(each) if each.origin and each.origin.report_id != own else notes.finding_line(each)
            for each in self.failures
        ] + self._warning_lines

    @property
    def _warning_lines(self) -> list[str]:
        return list(map(notes.warning_line, self.warnings)) if self.strict else []

    @property
    def _other_failures(self) -> list[str]:
        """A line for each thing that fails it and is no figure."""
        return self._warning_lines + [notes.FORGED] * bool(self.forged)


def overall(statuses: Iterable[Status]) -> Status:
    """The status of several handoffs together, which is the worst of theirs."""
    return max(statuses, key=("passed", "unchecked", "failed").index, default="passed")
