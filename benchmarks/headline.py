"""Where planted errors are first flagged, out of fold and with no language model. Run it from the project's folder:

    python -m benchmarks.headline CORPUS --folds DIR --cache DIR

It prints the table as Markdown, and writes its data, its plot and the advisor's shipped calibration. CORPUS is in the
format of `boundary-gate eval`. Cases whose ids agree up to a "/" are one run: the correct case, and copies of it that
each have one error.
"""

import argparse
import json
import os
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cache, lru_cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

# Work is shared out among processes.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")

from boundary_gate import GateError, Report, Verdict
from boundary_gate.advisor import Calibration, CorrectRun, KnownError
from boundary_gate.advisor.calibration import SHIPPED_FILE
from boundary_gate.advisor.intervals import proportion
from boundary_gate.engine.checker import Checker
from boundary_gate.engine.scorer import Model
from boundary_gate.evaluation.cases import Case, read_cases
from boundary_gate.experiments import NearestValue
from boundary_gate.experiments.records import Span
from boundary_gate.experiments.stats import Rate, rate
from boundary_gate.experiments.tracing import overlaps
from train.data import FOLDS, Group, indexes_of
from train.workers import on_all_cores

ROOT = Path(__file__).parents[1]
SUITES = ("research", "tools", "studies")
STAGES = ("researcher", "analyst", "writer")
CHECKS = EVERY, END, RULE = ("Gate at every handoff", "Gate at the end only", "Paper's rule at every handoff")
COLUMNS = FIRST, MIDDLE, LAST, NEVER = ("First handoff", "Middle handoff", "Last handoff", "Never")
REPLAYED = "The agents are replayed, so this measures detection, not how live agents respond."


class Outcome(NamedTuple):
    """What became of one case."""

    run: str
    wrong: tuple[bool, ...]
    """Whether each handoff has a wrong figure."""
    flagged: dict[str, tuple[bool, ...]]
    """By check and handoff, whether it flagged a wrong figure, or in a correct case any figure."""

    def first(self, check: str) -> str:
        hits = self.flagged[check]
        if not any(hits):
            return NEVER
        return FIRST if hits[0] else MIDDLE if any(hits[:-1]) else LAST


ALL, CORRECT = "All planted errors", "Correct runs (false alarms)"
SUBSETS: dict[str, Callable[[Outcome], bool]] = {
    ALL: lambda outcome: any(outcome.wrong),
    "Planted in the first handoff": lambda outcome: outcome.wrong[0],
    "Still in the last handoff": lambda outcome: outcome.wrong[-1],
    CORRECT: lambda outcome: not any(outcome.wrong),
}


@cache
def fold_model(folder: Path, fold: int) -> Model:
    return Model.load(folder / f"fold-{fold}.npz")


@lru_cache(maxsize=6)
def figures_of(path: Path, cache_dir: Path) -> frozenset[str]:
    """What `NearestValue` takes from a source."""
    facts = (fact for index in indexes_of([path], cache_dir) for fact in index.facts())
    return frozenset(text for fact in facts for text in (fact.quote, fact.text))


def replay(group: Group, folds: Path, cache_dir: Path) -> list[Outcome]:
    """No check changes a text, so later handoffs show every error."""
    checker = Checker(indexes_of(group.paths, cache_dir), model=fold_model(folds, group.fold))
    rule = NearestValue(text for path in group.paths for text in figures_of(path, cache_dir))

    @cache  # the copies of a run share the handoffs before their error
    def report(texts: tuple[str, ...]) -> Report:
        earlier = [report(texts[:end]) for end in range(1, len(texts))]
        judged = checker.judge(texts[-1], checker.context(None, earlier))
        return Report(text=texts[-1], findings=tuple(each.finding for each in judged))

    def flags(check: str, texts: tuple[str, ...], at: int) -> list[Span]:
        if check == RULE:
            return [ruling[:2] for ruling in rule.check(texts[at]) if ruling.verdict is Verdict.REFUTED]
        if check == END and at < len(texts) - 1:
            return []
        failures = report(texts[-1:] if check == END else texts[: at + 1]).failures
        return [(each.claim.start, each.claim.end) for each in failures]

    def outcome(case: Case) -> Outcome:
        texts = tuple(stage.text for stage in case.stages)
        wrong = [[(each.start, each.end) for each in stage.claims if each.label in "FX"] for stage in case.stages]
        counted = wrong if any(wrong) else [[(0, len(text))] for text in texts]
        flagged = {
            check: tuple(
                bool(spans) and any(overlaps(flag, spans) for flag in flags(check, texts, at))
                for at, spans in enumerate(counted)
            )
            for check in CHECKS
        }
        return Outcome(f"{case.suite} {case.id.partition('/')[0]}", tuple(map(bool, wrong)), flagged)

    return list(map(outcome, group.cases))


def share(outcomes: Iterable[Outcome], check: str, column: str) -> Rate:
    """The copies of a run tend to share a fate, so the bootstrap resamples whole runs."""
    by_run = defaultdict(list)
    for outcome in outcomes:
        by_run[outcome.run].append(outcome.first(check) == column)
    found = rate(list(by_run.values()))
    # With one case a run there is an exact interval, and at 0% or 100% the bootstrap's would have no width.
    if found.value is not None and (found.total == len(by_run) or found.value in (0, 1)):
        return found.model_copy(update={"interval": proportion(found.value, len(by_run)).interval})
    return found


def summary(outcomes: Sequence[Outcome], suites: Sequence[str]) -> dict[str, Any]:
    rows = {
        title: {
            check: {
                column: share(chosen, check, column).model_dump()
                for column in COLUMNS
                if check != END or column in (LAST, NEVER)
            }
            for check in CHECKS
        }
        for title, wanted in SUBSETS.items()
        if (chosen := list(filter(wanted, outcomes)))
    }
    return {"suites": list(suites), "runs": len({outcome.run for outcome in outcomes}), "first_flagged": rows}


def calibration(outcomes: Sequence[Outcome]) -> Calibration:
    """From the runs of three handoffs, which stand for a raw fact, a derived figure and narrative."""
    errors, correct = [], []
    for outcome in (each for each in outcomes if len(each.wrong) == len(STAGES)):
        flagged = [stage for stage, hit in zip(STAGES, outcome.flagged[EVERY], strict=True) if hit]
        if any(outcome.wrong):
            errors.append(KnownError(entered=STAGES[outcome.wrong.index(True)], caught_by=flagged))
        else:
            correct.append(CorrectRun(flagged_by=flagged))
    if not correct or {error.entered for error in errors} != set(STAGES):
        raise GateError("The calibration needs runs of three handoffs: a correct one, and an error planted in each.")
    return Calibration(STAGES, errors, correct)


def markdown(data: dict[str, Any]) -> Iterator[str]:
    def cell(found: dict[str, Any] | None) -> str:
        if found is None:
            return "–"
        interval = " ({:.0f}–{:.0f})".format(*(100 * end for end in found["interval"])) if found["interval"] else ""
        return f"{100 * found['value']:.1f}{interval}"

    suites = ", ".join(f"`{suite}`" for suite in data["suites"])
    yield f"Where each case is first flagged, in % with 95% intervals, out of fold on {data['runs']} runs of {suites}."
    yield from (REPLAYED, "", f"| Cases | Check | {' | '.join(COLUMNS)} |", "| --- | --- |" + " ---: |" * len(COLUMNS))
    for title, checks in data["first_flagged"].items():
        for check, row in checks.items():
            cases = f"{title}: {row[NEVER]['total']:,}" if check == CHECKS[0] else ""
            yield f"| {cases} | {check} | {' | '.join(cell(row.get(column)) for column in COLUMNS)} |"


def plot(data: dict[str, Any], path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(10, 3.2), dpi=120, layout="constrained")
    panels = figure.subplots(1, 2, sharey=True, width_ratios=(3, 2))
    colours = dict(zip(COLUMNS, ("#17518a", "#4b90cc", "#a3c9ea", "#e6e8eb"), strict=True))
    for axes, title in zip(panels, (ALL, CORRECT), strict=True):
        for place, row in enumerate(data["first_flagged"][title].values()):
            left = 0.0
            for column, found in row.items():
                width, label = 100 * found["value"], column if axes is panels[0] and not place else None
                axes.barh(place, width, 0.6, left, color=colours[column], label=label)
                if width >= 6:
                    ink = "white" if column in (FIRST, MIDDLE) else "black"
                    axes.text(left + width / 2, place, f"{width:.0f}", color=ink, ha="center", va="center")
                left += width
            if interval := row[NEVER]["interval"]:
                axes.plot([100 * (1 - end) for end in interval], [place + 0.4] * 2, "k|-", linewidth=1, markersize=4)
        axes.set(title=f"{title}: {row[NEVER]['total']:,}", xlim=(0, 100), xlabel="%")
        axes.spines[["top", "right"]].set_visible(False)
    panels[0].set_yticks(range(len(CHECKS)), CHECKS)
    panels[0].invert_yaxis()
    figure.suptitle(f"Where a case is first flagged, with a 95% interval for the total.\n{REPLAYED}", fontsize="medium")
    figure.legend(loc="outside lower center", ncols=len(COLUMNS), frameon=False)
    figure.savefig(path)


def groups_of(corpus: Path, suites: Sequence[str]) -> list[Group]:
    """In order of their sources, so that a worker often has the next one at hand."""
    cases, problems = read_cases(corpus, suites)
    problems += [f"The case {case.id!r} has only one handoff." for case in cases if len(case.stages) < 2]
    found = defaultdict(list)
    for case in cases:
        found[tuple(corpus / "sources" / name for name in case.sources)].append(case)
    problems += [f"There is no source {path}." for paths in found for path in paths if not path.is_file()]
    if problems:
        raise GateError(problems[0])
    return [Group(paths, found[paths], []) for paths in sorted(found)]


def run(arguments: argparse.Namespace, cache_dir: Path) -> None:
    if not find_spec("matplotlib"):
        raise GateError('The plot needs matplotlib. Run pip install ".[plot]".')
    for file in (arguments.data, arguments.plot, arguments.calibration):
        if not file.parent.is_dir():
            raise GateError(f"There is no folder {file.parent} for {file.name}.")
    groups = groups_of(arguments.corpus, arguments.suites)
    for fold in range(FOLDS):  # before the workers are forked, so that each model is read once
        fold_model(arguments.folds, fold)
    found = on_all_cores(lambda at: replay(groups[at], arguments.folds, cache_dir), range(len(groups)), 3)
    outcomes = [outcome for part in found for outcome in part]
    data = summary(outcomes, arguments.suites)
    print(*markdown(data), sep="\n")
    calibration(outcomes).save(arguments.calibration)
    arguments.data.write_text(json.dumps(data, indent=1) + "\n", encoding="utf-8")
    plot(data, arguments.plot)


def main() -> None:
    parser = argparse.ArgumentParser(
        prog="python -m benchmarks.headline", description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("corpus", type=Path, help="a folder with cases/ and sources/")
    parser.add_argument("--folds", type=Path, required=True, help="a folder with fold-0.npz to fold-4.npz")
    parser.add_argument("--cache", type=Path, help="a folder of your own that keeps the sources, as for training")
    parser.add_argument("--suites", nargs="+", default=SUITES, help=f"by default {', '.join(SUITES)}")
    parser.add_argument("--data", type=Path, default=ROOT / "benchmarks" / "headline.json", help="the table's data")
    parser.add_argument("--plot", type=Path, default=ROOT / "docs" / "headline.png")
    parser.add_argument("--calibration", type=Path, default=SHIPPED_FILE)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        try:
            run(arguments, arguments.cache or Path(scratch))
        except (GateError, OSError) as error:
            parser.error(str(error))


if __name__ == "__main__":
    main()
