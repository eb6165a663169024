"""Read the project's marked statements about the corpus's short sources."""

import re
from collections.abc import Iterator
from pathlib import Path

from boundary_gate.evaluation.cases import Case, Label, Stage

_MARK = re.compile(r"⟦([^|⟧]+)(?:\|([^⟧]+))?⟧")
_LABELS = {None: "T", "W": "T", "U": "U"}  # any other note is the formula of a computed figure


def _stage(line: str) -> Stage:
    text, claims, at = "", [], 0
    for mark in _MARK.finditer(line):
        text, at, label = text + line[at : mark.start()], mark.end(), _LABELS.get(mark[2], "D")
        span = {"start": len(text), "end": len(text) + len(mark[1])}
        claims.append(Label.model_validate({"label": label, "formula": mark[2] if label == "D" else None, **span}))
        text += mark[1]
    return Stage(text=text + line[at:], clean=True, claims=tuple(claims))


def read_statements(folder: Path) -> Iterator[Case]:
    for file in sorted(folder.glob("*.txt")):
        source = ""
        for number, line in enumerate(file.read_text(encoding="utf-8").splitlines(), 1):
            if line.startswith("source:"):
                source = line.removeprefix("source:").strip()
            elif line.strip():
                yield Case(id=f"{file.stem}/{number}", suite="statements", sources=(source,), stages=(_stage(line),))
