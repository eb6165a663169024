"""Advice as a text table."""

from collections.abc import Sequence

from rich.cells import cell_len

from boundary_gate.advisor.rows import EndCheck, Handoff
from boundary_gate.advisor.wording import arrow, percent, span

_HEADINGS = ("boundary", "gate", "cost", "escape", "gain", "survival", "95% interval", "stopped", "95% interval")
_FLUSH_LEFT = {"boundary", "gate", "95% interval"}


def table(handoffs: Sequence[Handoff], end_check: EndCheck | None, *, alarms: bool) -> str:
    """One row for each boundary, and one for the end check. `alarms` adds the correct runs that are stopped."""
    rows = [_HEADINGS]
    for handoff in handoffs:
        rows.append(
            (
                arrow(handoff),
                "yes" if handoff.gated else "no",
                f"{handoff.cost:g}",
                "-" if handoff.escape is None else percent(handoff.escape),
                percent(handoff.gain),
                percent(handoff.survival),
                span(handoff.interval) if handoff.interval else "-",
                "-" if handoff.stopped is None else percent(handoff.stopped),
                span(handoff.stopped_interval) if handoff.stopped_interval else "-",
            )
        )
    if end_check:
        rows.append(
            (
                f"end check only ({'assumed' if end_check.assumed else 'measured'})",
                "",
                "",
                percent(end_check.survival),
                percent(1 - end_check.survival),
                percent(end_check.survival),
                span(end_check.interval) if end_check.interval else "-",
                "",
                "",
            )
        )
    columns = [_aligned(column) for column in zip(*rows, strict=True)][: None if alarms else -2]
    return "\n".join("  ".join(row).rstrip() for row in zip(*columns, strict=True))


def _aligned(column: Sequence[str]) -> list[str]:
    width = max(map(cell_len, column))
    if column[0] in _FLUSH_LEFT:
        return [cell + " " * (width - cell_len(cell)) for cell in column]
    return [cell.rjust(width) for cell in column]
