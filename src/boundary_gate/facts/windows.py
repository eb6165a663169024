"""The words around a table's figures, for matching a short source loosely."""

from collections.abc import Sequence

from boundary_gate.claims.window import Window, label_words, raise_to
from boundary_gate.facts.entries import Series
from boundary_gate.parse.quantities import find_quantities
from boundary_gate.parse.tokens import label_terms
from boundary_gate.parse.units import is_physical

_HIGHEST, _LOWEST, _DOSE = label_terms("high"), label_terms("low"), label_terms("dose")
_ROW_MATE = 0.45  # a writer who quotes one cell often quotes its neighbours beside it


def table_windows(table: Sequence[Series]) -> list[Window]:
    """A window for each series of one table."""
    ranks = _extremes(table)
    rows: dict[int, list[str]] = {}
    for series in table:
        rows.setdefault(series.line, []).extend(f"{abs(entry.number):.15g}" for entry in series.entries[:6])
    windows: list[Window] = []
    for series in table:
        own = {f"{abs(entry.number):.15g}" for entry in series.entries[:6]} if len(series.entries) == 1 else set()
        layers = (
            (label_words(series.label) | series.name | ranks.get(series.column, set()), 1.0),
            (series.section, 0.7),
            ({number for number in rows[series.line][:24] if len(number) > 2} - own, _ROW_MATE),
            (series.title, 0.4),
        )
        windows.append({})
        for terms, weight in layers:
            raise_to(windows[-1], terms, weight)
    return windows


def _extremes(table: Sequence[Series]) -> dict[int, set[str]]:
    """Of columns headed "750 mg" and "1.5 g", writers call one the low dose and the other the high."""
    sizes = {}
    for series in table:
        quantity = next((q for q in find_quantities(series.header) if is_physical(q.dimension)), None)
        if quantity and quantity.unit:
            sizes[series.column] = (quantity.unit.dimension, quantity.size * quantity.unit.size)
    if len(set(sizes.values())) < 2 or len({dimension for dimension, _ in sizes.values()}) > 1:
        return {}
    ends = {max(sizes.values()): _HIGHEST, min(sizes.values()): _LOWEST}
    return {column: {*ends.get(size, ()), *(_DOSE if size[0] == "mass" else ())} for column, size in sizes.items()}
