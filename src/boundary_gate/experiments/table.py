"""Results as plain-text tables. Each function gives the lines of one section, or none if it has nothing to show."""

from collections import Counter
from collections.abc import Mapping, Sequence

from boundary_gate.experiments.rows import Consistency, Detection, Survival, Trajectory
from boundary_gate.experiments.stats import Comparison, Mean, Rate

_MARKS = {True: "+", False: "-", None: "?"}
_PATTERNS_SHOWN = 5


def plain(text: str) -> str:
    """Names come from users' files and errors from servers, so control codes are blanked."""
    return "".join(char if char.isprintable() else " " for char in text)


def join(*sections: Sequence[str]) -> str:
    return "\n\n".join("\n".join(map(plain, lines)) for lines in sections if lines)


def by_detector(rows: Sequence[Detection]) -> dict[str, list[Detection]]:
    return {row.detector: [other for other in rows if other.detector == row.detector] for row in rows}


def detection(rows: Sequence[Detection], present: Mapping[str, Rate]) -> list[str]:
    if not rows:
        return []
    grouped = by_detector(rows).items()
    found = [[name, *(_ranged(row.detected) for row in own)] for name, own in grouped]
    alarms = [[name, *(_ranged(row.false_alarms) for row in own)] for name, own in grouped]
    return _grid(
        "Experiment 1: detection at each stage",
        ["errors detected, %", *present],
        [*found, ["(errors present)", *map(_ranged, present.values())], [], ["false alarms, % of figures"], *alarms],
    )


def trajectories(errors: Sequence[Trajectory], rows: Sequence[Detection]) -> list[str]:
    lines = []
    for name in by_detector(rows):
        patterns = Counter("".join(_MARKS[hit] for hit in error.detected[name]) for error in errors)
        shown = patterns.most_common(_PATTERNS_SHOWN)
        if rest := len(errors) - sum(count for _, count in shown):
            shown.append(("other", rest))
        lines.append([name, "   ".join(f"{pattern} {count}" for pattern, count in shown)])
    return _grid("Trajectories: + detected, - not, ? unreadable", ["detector", "pattern and errors"], lines)


def sceptics(rows: Sequence[Detection]) -> list[str]:
    return _grid(
        "Experiment 2: sceptics at the first stage",
        ["detector", "errors detected, %", "false alarms, % of figures"],
        [[row.detector, _ranged(row.detected), _ranged(row.false_alarms)] for row in rows],
    )


def survival(rows: Sequence[Survival], policy: str) -> list[str]:
    lines, retried = [], policy == "retry"
    for row in rows:
        others = (row.surviving_or_derived, row.unflagged, row.error_free, row.blocked)
        lines.append([row.arm, _ranged(row.surviving), *map(percent, others), _ranged(row.false_alarms)])
        lines[-1] += [f"{row.retries:,}"] * retried
    return _grid(
        f'Experiment 3: survival with on_fail="{policy}", in % of errors and then of runs',
        [
            "arm",
            "surviving",
            "or derived",
            "unflagged",
            "error-free",
            "blocked",
            "false alarms",
            *["retries, in all"] * retried,
        ],
        lines,
    )


def consistency(rows: Sequence[Consistency]) -> list[str]:
    return _grid(
        "Experiment 3: internal consistency of the final text, as judged from 1 to 5",
        ["arm", "texts", "score", "change from no gate"],
        [
            [row.arm, f"{row.score.total:,}", _mean(row.score), _mean(row.change, "+") if row.change else ""]
            for row in rows
        ],
    )


def kinds(detections: Sequence[Detection], arms: Sequence[Survival], first: str) -> list[str]:
    rates = {f"detected: {row.detector}": row.by_kind for row in detections if row.stage == first}
    rates |= {f"surviving: {row.arm}": row.by_kind for row in arms}
    names = list(next(iter(rates.values()), ()))
    lines = [[name, *(f"{each.count} of {each.total}" for each in row.values())] for name, row in rates.items()]
    return _grid("By kind of error, with detection at the first stage", ["", *names], lines if len(names) > 1 else [])


def comparisons(rows: Sequence[Comparison]) -> list[str]:
    return _grid(
        "Paired comparisons: McNemar's p and Cohen's h",
        ["", "first", "second", "p", "h"],
        [[str(row.experiment), row.first, row.second, f"{row.p_value:.2g}", f"{row.cohens_h:+.3f}"] for row in rows],
    )


def percent(rate: Rate) -> str:
    return "n/a" if rate.value is None else f"{100 * rate.value:.1f}"


def _ranged(rate: Rate) -> str:
    return percent(rate) + (f" [{100 * rate.interval[0]:.0f}, {100 * rate.interval[1]:.0f}]" if rate.interval else "")


def _mean(mean: Mean, sign: str = "") -> str:
    if mean.value is None:
        return "n/a"
    ends = ", ".join(f"{end:{sign}.2f}" for end in mean.interval or ())
    return f"{mean.value:{sign}.2f}" + (f" [{ends}]" if ends else "")


def _grid(title: str, header: Sequence[str], rows: Sequence[Sequence[str]]) -> list[str]:
    if not rows:
        return []
    widths = [max(len(row[at]) for row in (header, *rows) if at < len(row)) for at in range(len(header))]
    return [title, *("  ".join(map(str.ljust, row, widths)).rstrip() for row in (header, *rows))]
