"""The gate's catch rate at each stage of labelled runs, beside the paper's nearest-value rule on the same texts.

    python benchmarks/stages.py FOLDER [SUITE ...]

FOLDER holds sources/ and cases/SUITE.jsonl, with a run on each line: "sources", the names of its files, and "stages",
its handoffs in order. A stage has "text" and "claims", and a claim has "start", "end" and "label": T stated in the
source, D correctly derived, F false, X computed from a false figure, or U beyond the source, which is not scored.
"""

import argparse
import json
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from boundary_gate import Gate, GateError, Report, Verdict
from boundary_gate.experiments import NearestValue

FLAGGED = (Verdict.REFUTED, Verdict.TAINTED)
ACCEPTED = (Verdict.VERIFIED, Verdict.DERIVED)
CHECKERS = ("gate", "paper's rule")
# Each table's title, the labels that it counts, and the verdicts that count as a hit.
MEASURES = (
    ("Wrong figures caught", "FX", FLAGGED),
    ("False figures caught", "F", FLAGGED),
    ("Figures computed from a false one, caught", "X", FLAGGED),
    ("Wrong figures accepted as right", "FX", ACCEPTED),
    ("True figures flagged", "TD", FLAGGED),
)

Ruling = tuple[int, int, Verdict]
Tally = Counter[tuple[str, int, str, Verdict | None]]
"""Labelled figures by checker, stage, label and verdict."""


def rulings(gate: Gate, rule: NearestValue, texts: Sequence[str]) -> Iterator[tuple[list[Ruling], list[Ruling]]]:
    """Both checkers' rulings on each text. Neither changes a text, so later stages see every error."""
    reports: list[Report] = []
    for text in texts:
        reports.append(gate.check(text, previous=tuple(reports)))
        ours = [(finding.claim.start, finding.claim.end, finding.verdict) for finding in reports[-1].findings]
        yield ours, [ruling[:3] for ruling in rule.check(text)]


def verdict_on(claim: dict[str, Any], found: Sequence[Ruling]) -> Verdict | None:
    """The verdict on the figure that overlaps the labelled one most; `None` if the checker saw no figure there."""
    shared = [(min(end, claim["end"]) - max(start, claim["start"]), verdict) for start, end, verdict in found]
    length, verdict = max(shared, key=lambda each: each[0], default=(0, None))
    return verdict if length > 0 else None


def count(runs: Sequence[dict[str, Any]], sources: Path) -> Tally:
    by_sources = defaultdict(list)
    for run in runs:
        by_sources[tuple(run["sources"])].append(run["stages"])
    tally: Tally = Counter()
    for names, group in by_sources.items():
        gate = Gate([sources / name for name in names])
        rule = NearestValue(gate.sources)
        for stages in group:
            for at, both in enumerate(rulings(gate, rule, [stage["text"] for stage in stages])):
                for checker, found in zip(CHECKERS, both, strict=True):
                    tally.update((checker, at, each["label"], verdict_on(each, found)) for each in stages[at]["claims"])
    return tally


def table(tally: Tally, stages: int) -> Iterator[str]:
    """Markdown, with a column for each stage."""
    yield "| measure | checker | " + " | ".join(f"stage {at + 1}" for at in range(stages)) + " |"
    yield "| --- | --- |" + " ---: |" * stages
    for title, labels, hits in MEASURES:
        for checker in CHECKERS:
            cells = []
            for at in range(stages):
                counts = [(key[3], n) for key, n in tally.items() if key[:2] == (checker, at) and key[2] in labels]
                hit, total = sum(n for verdict, n in counts if verdict in hits), sum(n for _, n in counts)
                cells.append(f"{hit / total:.1%} ({hit} of {total})" if total else "none")
            yield f"| {title} | {checker} | {' | '.join(cells)} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("suites", nargs="*", help="by default, every suite that has runs of several stages")
    arguments = parser.parse_args()
    cases = arguments.folder / "cases"
    shown = False
    for file in [cases / f"{suite}.jsonl" for suite in arguments.suites] or sorted(cases.glob("*.jsonl")):
        try:
            runs = [json.loads(line) for line in file.read_bytes().split(b"\n") if line.strip()]
            stages = max((len(run["stages"]) for run in runs), default=0)
            if stages > (0 if arguments.suites else 1):
                tally = count(runs, arguments.folder / "sources")
                print(f"{file.stem}: {len(runs)} runs", "", *table(tally, stages), "", sep="\n")
                shown = True
        except KeyError as error:
            parser.error(f"{file} lacks the field {error}")
        except (OSError, ValueError, GateError) as error:
            parser.error(f"{file}: {error}")
    if not shown:
        parser.error(f"{cases} has no runs of several stages")


if __name__ == "__main__":
    main()
