"""The decay and survival charts."""

import math
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import cycle
from pathlib import Path
from typing import Any

from boundary_gate import GateError, SettingError
from boundary_gate.experiments.rows import Detection, Survival
from boundary_gate.experiments.stats import Rate
from boundary_gate.experiments.storage import FilePath
from boundary_gate.experiments.table import by_detector, percent, plain

_FORMATS = (".png", ".svg", ".pdf")
_BAR = 0.27


def decay(path: FilePath, rows: Sequence[Detection], present: Mapping[str, Rate]) -> None:
    """A line for each detector across the stages."""
    with _chart(path, "Detection at each stage, with 95% intervals", "% of planted errors") as axes:
        places = range(len(present))
        axes.plot(places, _heights(list(present.values())), ":", color="grey", label="errors present")
        grouped = by_detector(rows)
        for index, ((name, own), marker) in enumerate(zip(grouped.items(), cycle("osD^"))):
            rates = [row.detected for row in own]
            beside = [place + 0.04 * (index - (len(grouped) - 1) / 2) for place in places]  # or equal rates hide
            axes.errorbar(beside, _heights(rates), _whiskers(rates), marker=marker, capsize=3, label=_label(name))
        axes.set_xticks(places, [_label(stage) for stage in present])


def survival(path: FilePath, rows: Sequence[Survival]) -> None:
    """Bars for each way of gating: what it lets through, and what it costs in false alarms."""
    series = {
        "errors surviving": [row.surviving for row in rows],
        "errors surviving or derived": [row.surviving_or_derived for row in rows],
        "clean runs with a false alarm": [row.false_alarms for row in rows],
    }
    with _chart(path, "Survival and false alarms, with 95% intervals", "%") as axes:
        for side, (name, rates) in enumerate(series.items(), -1):
            places = [place + side * _BAR for place in range(len(rows))]
            bars = axes.bar(places, _heights(rates), _BAR, yerr=_whiskers(rates), capsize=3, label=name)
            axes.bar_label(bars, [percent(rate) for rate in rates], padding=2, fontsize="small")
        axes.set_xticks(range(len(rows)), [row.arm for row in rows])


@contextmanager
def _chart(path: FilePath, title: str, measure: str) -> Iterator[Any]:
    if Path(path).suffix.lower() not in _FORMATS:
        raise SettingError(f"Cannot plot to {path}: the name must end in one of {', '.join(_FORMATS)}.")
    try:
        from matplotlib.figure import Figure
    except ImportError as error:
        raise GateError(
            'Plots need matplotlib. Run pip install ".[plot]" in the boundary-gate folder, or pip install matplotlib.'
        ) from error
    figure = Figure(figsize=(8, 5), dpi=120, layout="constrained")
    axes = figure.subplots()
    yield axes
    axes.set(title=title, ylabel=measure, ylim=(-3, 108))
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside lower center", ncols=3, frameon=False)
    try:
        figure.savefig(path)
    except OSError as error:
        raise SettingError(f"Cannot write the plot {path}: {error.strerror}.") from error


def _heights(rates: Sequence[Rate]) -> list[float]:
    return [math.nan if rate.value is None else 100 * rate.value for rate in rates]


def _whiskers(rates: Sequence[Rate]) -> list[list[float]]:
    return [
        [100 * abs(rate.interval[end] - (rate.value or 0)) if rate.interval else 0 for rate in rates] for end in (0, 1)
    ]


def _label(name: str) -> str:
    """Matplotlib reads dollar signs as mathematics."""
    return textwrap.fill(plain(name), 36).replace("$", r"\$")
