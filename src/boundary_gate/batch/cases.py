"""Turn logged runs into labelled cases, with the gate's verdicts as labels for a person to correct."""

import hashlib
import json
import os
import re
import shutil
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from boundary_gate.audit import AuditEntry, SourceHash
from boundary_gate.gate import readings
from boundary_gate.gate.policy import Action
from boundary_gate.model.errors import GateError, SettingError
from boundary_gate.model.records import FAILING, Finding, Verdict

_LABELS = {
    Verdict.VERIFIED: "T",
    Verdict.DERIVED: "D",
    Verdict.REFUTED: "F",
    Verdict.TAINTED: "X",
    Verdict.UNVERIFIED: "U",
}


class Written(NamedTuple):
    """What became of a log's cases."""

    file: Path
    added: int
    present: int
    """Those that the file already had. They are left as they are, with any corrections."""
    missing: dict[str, int]
    """For each source that is neither kept nor given, the number of cases left out for want of it."""


def write_cases(entries: Iterable[AuditEntry], folder: Path, suite: str, files: Mapping[str, Path]) -> Written:
    """Add the entries' runs to `folder/cases/SUITE.jsonl`. `files` has the gate's own sources, by their digest."""
    if not re.fullmatch(r"\w[\w.-]*", suite):
        raise SettingError(f"a suite's name must be a plain file name, not {suite!r}")
    file = folder / "cases" / f"{suite}.jsonl"
    added = present = 0
    missing: dict[str, int] = {}
    try:
        known = _ids_in(file)
        for case_id, stages in _cases(entries):
            sources = _sources(stages)
            if lost := [each.name for each in sources if each.text is None and each.sha256 not in files]:
                missing |= {name: missing.get(name, 0) + 1 for name in lost}
            elif case_id in known:
                present += 1
            else:
                for part in (folder, folder / "cases", folder / "sources"):
                    part.mkdir(mode=0o700, parents=True, exist_ok=True)  # as private as the log
                names = [_save(source, folder / "sources", files) for source in sources]
                _append(file, {"id": case_id, "sources": names, "stages": list(map(_stage, stages))})
                added += 1
    except OSError as error:
        raise GateError(f"cannot write the cases in {folder}: {error.strerror or error}") from error
    return Written(file, added, present, missing)


def _cases(entries: Iterable[AuditEntry]) -> Iterator[tuple[str, list[AuditEntry]]]:
    """A case has one set of sources, so a run is split where one is replaced. A rejected draft stands alone."""
    cases: list[list[AuditEntry]] = []
    open_cases: dict[str | None, list[AuditEntry]] = {}
    for entry in (entry for entry in entries if entry.sources):
        stages = open_cases.get(entry.run_id) if entry.run_id and entry.action is not Action.RETRY else None
        if stages is None or not _real(_sources(stages)) <= _real(_sources([entry])):
            cases.append(stages := [])
        stages.append(entry)
        if entry.action is not Action.RETRY:
            open_cases[entry.run_id] = stages
    for stages in cases:
        if any(entry.report.findings for entry in stages):
            yield f"{stages[0].run_id or stages[0].report.id}@{stages[0].time:%Y%m%dT%H%M%S.%f}", stages


def _sources(stages: Sequence[AuditEntry]) -> list[SourceHash]:
    """Those of the last stage, which has all that the others had."""
    return [source for source in stages[-1].sources if not source.superseded]


def _real(sources: Iterable[SourceHash]) -> set[str]:
    return {source.sha256 for source in sources if source.text != ""}


def _save(source: SourceHash, folder: Path, files: Mapping[str, Path]) -> str:
    """A name may come from a tool or a web address, so only its letters go into the file's name."""
    given = files.get(source.sha256)
    stem = re.sub(r"\W+", "-", given.stem if given else source.name).strip("-")[:60]
    reading = json.dumps(source.reading).encode() if source.reading is not None and not given else None
    # The same content is another source under other options.
    digest = hashlib.sha256(reading).hexdigest() if reading else re.sub(r"[^0-9a-f]", "", source.sha256)
    target = folder / f"{stem}-{digest[:8]}{given.suffix if given else '.txt'}"
    if reading:
        target.with_name(target.name + readings.SUFFIX).write_bytes(reading)
    if given and given.is_dir():
        shutil.copytree(given, target, dirs_exist_ok=True)
    elif given:
        shutil.copyfile(given, target)
    else:
        # An empty file is refused as a source, and an empty result is not.
        target.write_text(source.text if source.text and source.text.strip() else "[]", "utf-8", errors="replace")
    return target.name


def _stage(entry: AuditEntry) -> dict[str, Any]:
    findings = entry.report.findings
    clean = not any(finding.verdict in FAILING for finding in findings)
    return {"name": entry.handoff, "text": entry.report.text, "clean": clean, "claims": list(map(_claim, findings))}


def _claim(finding: Finding) -> dict[str, Any]:
    claim, label = finding.claim, _LABELS[finding.verdict]
    correct = {"correct": finding.correction} if finding.correction else {}
    return {
        "text": claim.text,
        "label": label,
        **correct,
        "start": claim.start,
        "end": claim.end,
        "kind": finding.rule or label,
    }


def _ids_in(file: Path) -> set[str]:
    lines = file.read_bytes().splitlines() if file.exists() else []
    try:
        return {json.loads(line)["id"] for line in lines if line.strip()}
    except (ValueError, KeyError, TypeError) as error:
        raise GateError(f"{file} has a line that is not a case: {error}") from error


def _append(file: Path, case: dict[str, Any]) -> None:
    with file.open("a+b") as stream:
        if stream.seek(0, os.SEEK_END):
            stream.seek(-1, os.SEEK_END)
            stream.write(b"" if stream.read(1) == b"\n" else b"\n")  # an editor may have dropped the last line end
        stream.write(json.dumps(case, ensure_ascii=False).encode(errors="backslashreplace") + b"\n")
