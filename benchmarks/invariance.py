"""How many verdicts change when a source or a handoff changes in a way that should not matter.

    python benchmarks/invariance.py FOLDER [--cases 200]

FOLDER is one for `boundary-gate eval`. The cases are a seeded sample of those with one source, in text or Markdown.
"""

import argparse
import random
import re
import textwrap
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from boundary_gate import Gate, Report, Source
from boundary_gate.evaluation.cases import Case, read_cases

PARAGRAPHS = 400
_THINGS = ("choir", "orchard", "ferry", "library", "bakery", "lighthouse", "museum", "canal")
_DEEDS = ("welcomed", "counted", "listed", "sheltered", "painted", "sketched")
_COUNTED = ("swallows", "lanterns", "kites", "herons", "ribbons", "barges")


def filler(draw: random.Random) -> str:
    """Paragraphs about nothing, each with a number."""
    return "\n\n".join(
        f"The {draw.choice(_THINGS)} {draw.choice(_DEEDS)} {draw.randint(2, 999)} {draw.choice(_COUNTED)}."
        for _ in range(PARAGRAPHS)
    )


def wrapped(text: str) -> str:
    """Prose at 60 columns. A table's rows and headings cannot be wrapped."""
    lines = (
        line if re.search(r"^#|\|", line) else textwrap.fill(line, 60, break_long_words=False, break_on_hyphens=False)
        for line in text.split("\n")
    )
    return "\n".join(lines)


def reports(gate: Gate, texts: list[str]) -> list[Report]:
    made: list[Report] = []
    for text in texts:
        made.append(gate.check(text, previous=made))
    return made


def verdicts(made: list[Report]) -> dict[tuple[object, ...], str]:
    """By handoff, value and occurrence, since a rewrite moves the offsets."""
    seen: Counter[tuple[object, ...]] = Counter()
    found = {}
    for stage, report in enumerate(made):
        for finding in report.findings:
            seen[key := (stage, finding.claim.value)] += 1
            found[*key, seen[key]] = str(finding.verdict)
    return found


def variants(case: Case, path: Path, other: Path) -> Iterator[tuple[str, list[Report]]]:
    source, texts = Source.from_file(path), [stage.text for stage in case.stages]
    gate = Gate(source)
    yield "", reports(gate, texts)
    padded = f"{path.read_text(encoding='utf-8')}\n\n{filler(random.Random(case.id))}"
    yield f"{PARAGRAPHS} paragraphs of filler", reports(Gate(Source.from_text(padded, name=path.name)), texts)
    yield "an unrelated source", reports(Gate([source, other]), texts)
    yield "wrapping at 60 columns", reports(gate, list(map(wrapped, texts)))
    yield "no-break spaces", reports(gate, [re.sub(r"(?<=\w) (?=\w)", "\xa0", text) for text in texts])


def measure(case: Case, path: Path, other: Path) -> Counter[tuple[str, bool]]:
    (_, plain), *changed = variants(case, path, other)
    before, counts = verdicts(plain), Counter[tuple[str, bool]]()
    for name, made in changed:
        after = verdicts(made)
        counts.update((name, before.get(key) != after.get(key)) for key in before.keys() | after.keys())
    gate = Gate(path)
    for stage, report in enumerate(plain):
        if report.corrected != report.text:
            again = gate.check(report.corrected, previous=plain[:stage])
            counts["correcting again (handoffs)", again.corrected != report.corrected] += 1
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--cases", type=int, default=200)
    arguments, draw = parser.parse_args(), random.Random(0)
    usable = [
        case
        for case in read_cases(arguments.folder)[0]
        if len(case.sources) == 1 and case.sources[0].endswith((".txt", ".md"))
    ]
    cases = draw.sample(usable, min(arguments.cases, len(usable)))
    others = [draw.choice([each for each in usable if each.suite != case.suite] or usable) for case in cases]
    paths = ([arguments.folder / "sources" / case.sources[0] for case in some] for some in (cases, others))
    with ProcessPoolExecutor() as pool:
        counts = sum(pool.map(measure, cases, *paths), Counter[tuple[str, bool]]())
    for name in dict.fromkeys(name for name, _ in counts):
        total = counts[name, True] + counts[name, False]
        print(f"{name}: {100 * counts[name, True] / total:.1f}% of {total:,} change")


if __name__ == "__main__":
    main()
