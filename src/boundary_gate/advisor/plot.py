"""Advice as a chart."""

import math
import os
import textwrap
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from boundary_gate.advisor.rows import EndCheck, Handoff, Measurement
from boundary_gate.advisor.wording import arrow, percent, plain
from boundary_gate.model.errors import GateError, SettingError

_FORMATS = (".png", ".svg", ".pdf")
_ADVISED, _OTHER, _END, _MEASURED = "#1f6fb2", "#b4bcc4", "#e0a040", "#b2281f"
_LONGEST_NAME = 24


def save_plot(
    path: str | os.PathLike[str],
    title: str,
    caption: str,
    handoffs: Sequence[Handoff],
    end_check: EndCheck | None,
    measured: Measurement | None,
) -> None:
    """Draw each boundary's escape rate beside its survival and its false alarms."""
    if Path(path).suffix.lower() not in _FORMATS:
        raise SettingError(f"Cannot plot to {os.fspath(path)!r}: the name must end in one of {', '.join(_FORMATS)}.")
    try:
        # A bare figure, unlike pyplot, needs no display and keeps no global state.
        from matplotlib.figure import Figure
        from matplotlib.patches import Patch
        from matplotlib.ticker import PercentFormatter
    except ImportError as error:
        raise GateError(
            'Plots need matplotlib. Run pip install ".[plot]" in the boundary-gate folder, or pip install matplotlib.'
        ) from error

    labels = [arrow(row, _short) for row in handoffs]
    colours = [_ADVISED if row.gated else _OTHER for row in handoffs]
    escapes = [row.escape for row in handoffs]
    rows: list[Handoff | EndCheck] = list(handoffs)
    legend = {_ADVISED: "advised, with the advised gates above it", _OTHER: "not advised: if added to the advice"}
    if end_check:
        labels.append("end check only")
        colours.append(_END)
        escapes.append(end_check.survival)
        rows.append(end_check)
        legend[_END] = "for comparison: " + ("an assumption" if end_check.assumed else "measured")

    figure = Figure(figsize=(12, 2.4 + 0.32 * len(rows)), dpi=120, layout="constrained")
    left, right, alarms = figure.subplots(1, 3, sharey=True)
    places = range(len(rows))
    bars = left.barh(places, [escape or 0 for escape in escapes], height=0.65, color=colours)
    left.bar_label(bars, ["no errors yet" if escape is None else percent(escape) for escape in escapes], padding=4)
    right.barh(places, [row.survival for row in rows], height=0.65, color=colours)
    for place, row in enumerate(rows):
        if row.interval:
            right.plot(row.interval, (place, place), color="black", linewidth=1, marker="|")
        end = row.interval[1] if row.interval else row.survival
        right.annotate(percent(row.survival), (end, place), xytext=(4, 0), textcoords="offset points", va="center")

    bars = alarms.barh(places[: len(handoffs)], [row.stopped or 0 for row in handoffs], height=0.65, color=colours)
    alarms.bar_label(bars, ["" if row.stopped is None else percent(row.stopped) for row in handoffs], padding=4)
    marks = []
    if measured:
        below = [place + 0.33 for place in places[: len(handoffs)]]  # clear of the bars' labels
        style: dict[str, Any] = {"color": _MEASURED, "marker": "^", "linestyle": "", "label": "this gate, measured"}
        left.plot([math.nan if row.escape is None else row.escape for row in measured.handoffs], below, **style)
        marks = right.plot([row.survival for row in measured.handoffs], below, **style)

    alarms.set_title("Correct runs stopped", fontsize="medium")
    left.set_yticks(places, labels, parse_math=False)
    left.set_ylim(len(rows) - 0.5, -0.5)
    left.set_title("Errors that escape this gate alone", fontsize="medium")
    right.set_title("Errors that survive" + (", with 95% interval" if rows[0].interval else ""), fontsize="medium")
    for axes in (left, right, alarms):
        axes.set_xlim(0, 1.18)
        axes.set_xticks([0, 0.25, 0.5, 0.75, 1])
        axes.xaxis.set_major_formatter(PercentFormatter(1))
        axes.spines[["top", "right"]].set_visible(False)
    figure.suptitle(f"{title}\n{textwrap.fill(caption, 120)}", fontsize="medium")
    patches = [Patch(color=colour, label=label) for colour, label in legend.items() if colour in colours]
    figure.legend(handles=[*patches, *marks], loc="outside lower center", ncols=4, frameon=False)
    try:
        figure.savefig(path)
    except OSError as error:
        raise SettingError(f"Cannot write the plot {os.fspath(path)!r}: {error.strerror}.") from error


def _short(name: str) -> str:
    name = plain(name)
    return name if len(name) <= _LONGEST_NAME else f"{name[: _LONGEST_NAME // 2]}…{name[-_LONGEST_NAME // 2 :]}"
