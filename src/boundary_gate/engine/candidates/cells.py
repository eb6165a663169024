"""The cells of a table as candidates."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import lru_cache
from itertools import takewhile
from typing import Any

from boundary_gate.engine.arrays import code
from boundary_gate.engine.candidates.rows.framing import Placed
from boundary_gate.engine.candidates.rows.lexicon import country_words, spelt_out
from boundary_gate.engine.profile import (
    BOUNDS,
    RELATIONS,
    Kind,
    Profile,
    has_signed_item,
    of_cues,
    of_label,
    of_period,
    of_unit,
)
from boundary_gate.engine.table import TableBuilder
from boundary_gate.engine.wording import Place, add, cell_wording, cell_words, label_words, number_word
from boundary_gate.language.parse.tokens import tokenize
from boundary_gate.language.parse.units import MONEY
from boundary_gate.language.parse.vocabulary import root
from boundary_gate.model import document
from boundary_gate.sources.facts import FactIndex
from boundary_gate.sources.facts.cells import label_headers
from boundary_gate.sources.facts.entries import Entry, Series
from boundary_gate.sources.readers.fields import VALUE_KEYS

_NUMBERS_OF_A_ROW = 10
_DIGITS = re.compile(r"\d*\.?\d+")


def of_entry(builder: TableBuilder, index: FactIndex, entry: Entry, largest: float = 0.0) -> dict[str, Any]:
    """`largest` is the largest value of its column, which shows whether a 0.4 is a fraction or a small percentage."""
    amount = entry.amount
    fraction = entry.unit is None and amount.fraction and max(abs(entry.number), largest) <= 1
    return {
        "value": entry.value,
        "source_value": entry.value,
        "slack": amount.slack,
        "scale_known": entry.scale is not None,
        "rate_like": amount.rate_like,
        "bound": BOUNDS.get(entry.qualifier, 0),
        "dated": entry.when is not None and entry.dated,
        "in_label": entry.series.in_label,
        "headless": entry.series.headless,
        "group": entry.series.group + 1,
        "place": len(builder.origins) + 1,
        **builder.positions(Kind(entry.unit, entry.scale, fraction, entry.currency), entry.when, index.calendar),
    }


def _own_header(table: document.Table, row: document.Row, entry: Entry) -> str:
    """Columns such as "in_tok" and "out_tok" make one series, which has the first one's header."""
    if not table.records:
        return ""
    places = [at for at, cell in enumerate(row.cells) if cell and cell.where and cell.where == entry.where]
    if len(places) != 1:  # only the row has a place
        later = [(at, cell) for at, cell in enumerate(row.cells) if cell and at >= entry.series.column]
        places = [at for at, cell in later if _bare(cell.text) == abs(entry.number)]
        before = takewhile(lambda other: other is not entry, entry.series.entries)
        places = places[sum(abs(other.number) == abs(entry.number) for other in before) :]
    return " ".join(table.columns[places[0]]) if places else ""


def _bare(text: str) -> float | None:
    found = _DIGITS.search(text.replace(",", ""))
    return float(found[0]) if found else None


@lru_cache(maxsize=1 << 14)
def _is_period(label: str) -> bool:
    """Whether a row's label says when, and nothing else."""
    tokens = tokenize(label, quantities=False)
    return any(token.when for token in tokens) and not any(token.when is None and token.term for token in tokens)


def add_table(
    builder: TableBuilder,
    index: FactIndex,
    listed: Sequence[document.Row],
    table: Sequence[Series],
    title: list[str],
    extremes_of: Callable[[Entry], tuple[float, float]] | None = None,
) -> list[Placed]:
    """Add the series of some rows. If those are not all, `extremes_of` gives the lowest and highest of a column."""
    if not table:
        return []
    source, first = index.document.tables[table[0].group], len(builder.origins) + 1
    rows = {id(row): row for row in listed}
    numbers: dict[int, list[str]] = defaultdict(list)
    column_of: dict[tuple[object, ...], int] = {}
    values: dict[tuple[object, ...], list[float]] = defaultdict(list)
    for series in table:
        numbers[series.line] += [number_word(entry.number) for entry in series.entries]
        for entry in series.entries:
            values[series.column, entry.unit, None if series.records else entry.when].append(entry.value)
    extremes = {key: (min(found), max(found)) for key, found in values.items() if len(found) > 2}
    periods = sorted({entry.when.order for series in table for entry in series.entries if entry.when}, reverse=True)
    ages = {order: age for age, order in enumerate(periods)}
    lines: dict[int, int] = {}
    cells: list[Placed] = []
    for series in table:
        row = rows[series.line]
        labels = [*sorted(map(root, series.row)), *(word for label in row.labels for word in cell_words(label))]
        column = [*sorted(map(root, series.name - series.row)), *cell_words(series.header)]
        header = series.header
        if source.records and not series.in_label:
            header = header or " ".join(source.columns[series.column])
            column += (*cell_words(header), *spelt_out(header)) if header.lower() not in VALUE_KEYS else ()
            headers = [f"{over} {' '.join(row.sections)}" for over in label_headers(source, row)]
            labels += [word for pair in zip(row.labels, headers, strict=True) for word in country_words(*pair)]
        section = [*sorted(map(root, series.section)), *(word for text in row.sections for word in cell_words(text))]
        wording = cell_wording(labels, column, section, title)
        add(wording, [word for header in row.label_headers for word in label_words(header)], Place.CONTEXT, near=0.6)
        add(wording, map(root, sorted(series.heading)), Place.NAME, near=0.6)
        add(wording, numbers[series.line][:_NUMBERS_OF_A_ROW], Place.NUMBER, near=0.3)
        number = len(builder.origins) + 1
        # One thing's rows for several periods are one series, as they would be across a wide table's columns.
        timeless = [label for label in row.labels if not _is_period(label)]
        name, is_dated = " ".join((*row.sections[-1:], *timeless)).lower(), len(timeless) < len(row.labels)
        over_time = -code(f"{series.group} {series.column} {series.header} {series.in_label} {name}")
        shared = of_label(series.name | {series.stands_for} - {""}) | {
            "name": code(name),
            "header": code(series.header.lower()),
            "relation": RELATIONS.index(series.relation or ("share" if "~share" in series.cues else None)),
            **of_cues(series.cues),
            **({"narrowed": 0} if series.stands_for else {}),
            "primary": series.primary,
            "records": series.records,
            "line": lines.setdefault(series.line, number),
            "series": over_time if is_dated else number,
            "wording": builder.worded(wording),
        }
        entries, signed = series.entries, has_signed_item(series.name | series.section) or series.relation == "change"
        orders = sorted({entry.when.order for entry in entries if entry.when}, reverse=True)
        for at, entry in enumerate(entries):
            part = min(entry.part, at)
            cell = [entries[at - part], *takewhile(lambda other: other.part, entries[at - part + 1 : at + 6])]
            across = (series.in_label, series.column, entry.when if len(orders) > 1 else at - part, part)
            lowest, highest = extremes.get((series.column, entry.unit, None if series.records else entry.when), (0, 0))
            lowest, highest = extremes_of(entry) if extremes_of else (lowest, highest)
            profile = Profile(
                sign=0 if series.inverted else -1 if entry.number < 0 else 1,
                signed=signed or bool(entry.unit and entry.unit.dimension != MONEY),
                age=(ages[entry.when.order] if is_dated else orders.index(entry.when.order)) if entry.when else 0,
                number=code(number_word(entry.number)),
                number_before=code(number_word(cell[part - 1].number)) if part else 0,
                number_after=code(number_word(cell[part + 1].number)) if part + 1 < len(cell) else 0,
                ordinal=part,
                peers=len(cell),
                bracketed=part > 0,
                highest=entry.value == highest != lowest,
                lowest=entry.value == lowest != highest,
                column=column_of.setdefault(across, first + len(column_of)),
                **shared,
                **of_period(entry.when),
                **of_unit(entry.unit or entry.currency),
                **of_entry(builder, index, entry, highest * (highest <= 100)),
            )
            own = _own_header(source, row, entry) if len(entries) > 1 and not series.in_label else ""
            kept = [word for word in column if len(orders) < 2 or word not in cell_words(header)]
            named = (own, [*kept, *label_words(own), *spelt_out(own)]) if own else (header, column)
            cells.append(Placed(builder.add(profile, entry), entry, row, profile, builder.kind_of(profile), *named))
    return cells
