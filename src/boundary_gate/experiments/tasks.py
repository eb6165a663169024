"""What a pipeline is asked to do, from the user's own file or a FinanceBench checkout."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel, ConfigDict, ValidationError

from boundary_gate import SettingError, Source
from boundary_gate.experiments import storage
from boundary_gate.experiments.storage import FilePath

_FINANCEBENCH = Path("data", "financebench_open_source.jsonl")


@dataclass(frozen=True)
class Task:
    """One question for the pipeline. The task that a pipeline is handed has its sources read, as `Source`s."""

    id: str
    question: str
    sources: Sequence[Source | FilePath] = ()
    """What the gate checks against, beside any sources of its own."""
    context: str = ""
    """What the paper's researcher reads. By default, the sources' figures that best fit the question."""
    answer: str = ""
    """The right answer and its evidence, if known. Only the paper's rule with the answer key sees it."""

    def __post_init__(self) -> None:
        if not all(isinstance(text, str) for text in (self.id, self.question, self.context, self.answer)):
            raise SettingError(f"The id, question, context and answer of the task {self.id!r} must be text.")
        if not isinstance(self.sources, list | tuple) or not all(
            isinstance(source, Source | str | os.PathLike) for source in self.sources
        ):
            raise SettingError(f"The sources of the task {self.id!r} must be a list of paths or Sources.")


class _OwnRow(BaseModel):
    model_config = ConfigDict(extra="forbid", coerce_numbers_to_str=True)

    id: str
    question: str
    sources: list[str] = []
    context: str = ""
    answer: str = ""

    def task(self, folder: Path) -> Task:
        sources = [folder / os.path.expanduser(source) for source in self.sources]
        return Task(self.id, self.question, sources, self.context, self.answer)


class _Evidence(BaseModel):
    evidence_text: str
    evidence_text_full_page: str | None = None


class _FinanceBenchRow(BaseModel):
    model_config = ConfigDict(coerce_numbers_to_str=True)

    financebench_id: str
    doc_name: str
    question: str
    answer: str
    evidence: list[_Evidence]

    def task(self, folder: Path) -> Task:
        pages = dict.fromkeys(each.evidence_text_full_page or each.evidence_text for each in self.evidence)
        answer = "\n\n".join([self.answer, *(each.evidence_text for each in self.evidence)])
        filing = folder / "pdfs" / f"{self.doc_name}.pdf"
        return Task(self.financebench_id, self.question, [filing], "\n\n".join(pages), answer)


def load_tasks(path: FilePath) -> list[Task]:
    """The tasks in a JSON Lines file, whose sources are named from its own folder, or in a FinanceBench checkout."""
    file = Path(path)
    row: type[_OwnRow | _FinanceBenchRow] = _OwnRow
    folder = file.parent
    if file.is_dir():
        folder, file, row = file, file / _FINANCEBENCH, _FinanceBenchRow
        if not file.is_file():
            raise SettingError(f"{folder} is not a FinanceBench checkout: it has no {_FINANCEBENCH.as_posix()}.")
    tasks = []
    for number, line in enumerate(storage.read(file).split(b"\n"), 1):
        if not line.strip():
            continue
        where = f"{file}, line {number},"
        try:
            tasks.append(row.model_validate(storage.decode(line, where)).task(folder))
        except ValidationError as error:
            raise SettingError(f"{where} is not a task: {storage.problem(error)}.") from None
    if not tasks:
        raise SettingError(f"{file} has no tasks.")
    return tasks
