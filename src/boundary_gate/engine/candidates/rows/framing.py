"""Turn a document's tables, whose cells are candidates already, into frames."""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple, TypeVar

import numpy as np

from boundary_gate.engine.arrays import Array
from boundary_gate.engine.candidates.rows.derived import durations
from boundary_gate.engine.candidates.rows.frame import Dates, Frame, Group, Measure, Sample, packed
from boundary_gate.engine.candidates.rows.lexicon import BLANKS, COLUMNS, SUBTOTALS, TOTALS
from boundary_gate.engine.candidates.rows.measures import classify, names_rows
from boundary_gate.engine.candidates.rows.spans import dates_of
from boundary_gate.engine.profile import Kind, Profile
from boundary_gate.engine.wording import number_word
from boundary_gate.language.parse.headers import read_header
from boundary_gate.language.parse.periods import When
from boundary_gate.language.parse.vocabulary import is_item
from boundary_gate.model.document import Row, Table
from boundary_gate.sources.facts import FactIndex
from boundary_gate.sources.facts.cells import as_period, read_labels
from boundary_gate.sources.facts.columns import period_of
from boundary_gate.sources.facts.entries import Entry
from boundary_gate.sources.facts.long import label_columns
from boundary_gate.sources.readers.fields import words

T = TypeVar("T", bound=Hashable)
_POSITION = re.compile(r"\[\d+\]")
_FIELD_NAME = re.compile(r"\w*[a-z](?:_[a-z]|[A-Z])\w*")
_LAST_KEYS = re.compile(r'(?:\.\w+|\["[^"]*"\]){2}$')
_BAND = re.compile(r"\d[a-z]* ?(?:[-–] ?\d|\+$)|^[<>≤≥]")
_TIME = re.compile(r"(?:^|[T ])([012]\d):([0-5]\d)")
_MOST_TRIED = 200_000  # rows, in all the trials of whether one is a sum of others
_MOST_TWINS = 20
_MOST_CODES = 24  # of a column of ids that groups rows, such as the hour


class Placed(NamedTuple):
    """A cell, as it stands in the table of candidates."""

    id: int
    entry: Entry
    row: Row
    profile: Profile
    kind: Kind
    header: str
    column_words: list[str]


class Part(NamedTuple):
    """A table, with its cells."""

    number: int
    table: Table
    cells: list[Placed]
    title: list[str]


def numbered(values: Iterable[T]) -> tuple[list[T], Array]:
    """The different values in the order in which they come, and each one's number among those."""
    numbers: dict[T, int] = {}
    codes = np.fromiter((numbers.setdefault(value, len(numbers)) for value in values), np.int32)
    return list(numbers), codes


def frames_of(parts: Sequence[Part], index: FactIndex) -> Iterator[Frame]:
    lists: dict[object, list[Part]] = defaultdict(list)
    for part in parts:
        if not _holds_fields(part.table):
            lists[_list_of(part)].append(part)
    alike: dict[object, list[list[Part]]] = defaultdict(list)
    for members in lists.values():
        alike[members[0].table.columns].append(members)
    for members in lists.values():
        frame, table = frame_of(members, index), members[0].table
        twins = [others[0].table for others in alike[table.columns][:_MOST_TWINS] if others is not members]
        own = (heading for heading in table.headings if any(heading not in twin.headings for twin in twins))
        frame.name = "; ".join(own) if table.records else ""
        if frame.size > 1 or (frame.size and (frame.families or frame.derived)):
            yield frame


def _holds_fields(table: Table) -> bool:
    """Whether it is an object's own fields, which have nothing to do with each other, and not amounts by name."""
    if table.records or any(table.columns) or not all(row.cells and row.cells[0] for row in table.rows):
        return False
    if not all(cell and (cell.where or "").startswith("$") for row in table.rows for cell in row.cells):
        return False
    labels = [label for row in table.rows for label in row.labels]
    return not all(row.sections for row in table.rows) or any(map(_FIELD_NAME.fullmatch, labels))


def _has_periods_across(part: Part) -> bool:
    """Whether some row has cells for several periods."""
    rows = {id(cell.entry.series): cell.entry.series for cell in part.cells}.values()
    return any(len({entry.when.order for entry in series.entries if entry.when}) > 1 for series in rows)


def _list_of(part: Part) -> object:
    """The same for the tables that nested data holds in one place of like parents, such as each day's results."""
    table = part.table
    path = table.rows[0].where or "" if table.rows else ""
    if not table.records or not table.rows or _has_periods_across(part):
        return part.number
    if len(keys := table.rows[0].sections) > 1 and path.startswith("$") and _names_a_part(keys[-1]):
        # Records kept by period under each of several names, as in {"sites": {"north": {"2024": {...}}}}.
        return _LAST_KEYS.sub("", path), frozenset(table.columns), table.stub, table.headings[:-1]
    if len(_POSITION.findall(path)) < 2:
        return part.number
    # A heading that is no label of the rows, such as a query's filter, sets a table apart.
    own = {f"{header}: {label}" for header, label in zip(table.stub, table.rows[0].labels, strict=False)}
    return _POSITION.sub("", path), frozenset(table.columns), table.stub, frozenset(table.headings) - own


def _names_a_part(key: str) -> bool:
    """As "north" does. "budget" and "revenue" name a version and a quantity, which are not added to the next."""
    header = read_header(" ".join(words(key)))
    return COLUMNS["versions"].isdisjoint(words(key)) and not header.periods and not any(map(is_item, header.terms))


def frame_of(parts: Sequence[Part], index: FactIndex) -> Frame:
    first, rows = parts[0], [(part.table, row) for part in parts for row in part.table.rows]
    if not first.table.records:
        rows = [(table, row) for table, row in rows if any(row.cells)]
    lines = {id(row): at for at, (_, row) in enumerate(rows)}
    cells = [cell for part in parts for cell in part.cells if not cell.profile.in_label and id(cell.row) in lines]
    dates = dates_of(
        *numbered(period_of(read_labels(*each)) or _section_period(each[1]) for each in rows), index.calendar
    )
    columns: dict[object, list[Placed]] = defaultdict(list)
    for cell in cells:
        columns[cell.profile.column if len(parts) == 1 else (cell.header, cell.entry.part)].append(cell)
    measures = [_measure(column, lines) for column in columns.values()]
    labels = label_columns(rows)
    labelling = [_group(*column) for column in labels]
    groups, dated = ([it for it in labelling if it.is_dates == is_dates] for is_dates in (False, True))
    ids = [each for each in measures if first.table.records and names_rows(each)]
    if len(parts) == 1 and (bands := _bands(first.table)):
        groups += bands.values()
        banded = {cell.id for cell in cells if cell.entry.series.column in bands and not cell.entry.series.in_label}
        measures = [each for each in measures if banded.isdisjoint(each.ids.tolist())]
        ids = [each for each in ids if each in measures]
    measures = [each for each in measures if each not in ids and not np.isnan(each.values).all()]
    wholes = _wholes(groups, len(rows))
    counted = ~total_rows([*groups, *dated], measures, len(rows)) | wholes
    counted[[lines[id(cell.row)] for cell in cells if _is_total(cell, first.table)]] = False
    periods = {cell.entry.when for cell in cells}
    title = tuple(word for word in dict.fromkeys(first.title) if all(word in part.title for part in parts))
    frame = Frame(
        first.number, index.name, [row for _, row in rows], [*groups, *filter(None, map(as_group, ids))], measures,
        dates, counted, title, index.calendar, first.table.records, any(part.table.partial for part in parts),
        periods.pop() if len(periods) == 1 else None,
    )  # fmt: skip
    frame.minutes = _minutes(labels, ids)
    frame.naming = [cell for each in ids for cell in each.ids.tolist() if cell >= 0]
    frame.wholes = packed(wholes)
    classify(frame)
    if frame.records:
        frame.parts = parts
        frame.groups += filter(None, (_as_state(column, counted) for column in dated))
        frame.derived += durations(frame, labelling)
        frame.datings = list(_datings(dated, index)) if len(dated) > 1 else []
    return frame


def _datings(columns: Sequence[Group], index: FactIndex) -> Iterator[Dates]:
    for column in columns:
        periods = [period_of([read_header(as_period(label, column.header.lower()))]) for label in column.values]
        if dates := dates_of(periods, column.codes, index.calendar):
            yield dates._replace(header=column.header)


def _as_state(column: Group, counted: Array) -> Group | None:
    """A date such as "paid_on" that some rows lack, as a column of "paid" and "not paid"."""
    name = " ".join(word for word in words(column.header) if word not in COLUMNS["dating"])
    lacking = column.having(column.called({"", *BLANKS}))
    if not name or not 0 < lacking[counted].sum() < counted.sum():
        return None
    return Group(name, [name, f"not {name}"], lacking.astype(np.int32))


def _wholes(groups: Sequence[Group], size: int) -> Array:
    """The rows with no segment, in facts that are tagged with a concept. Among customers, that is just a gap."""
    is_tagged = any(not COLUMNS["kinds"].isdisjoint(words(group.header)[-1:]) for group in groups)
    axes = [it for it in groups if is_tagged and not COLUMNS["dimensions"].isdisjoint(words(it.header)[-1:])]
    found: Array = np.all([np.full(size, bool(axes)), *(it.having(it.called({"", *BLANKS})) for it in axes)], axis=0)
    return found & (not found.all())


def _section_period(row: Row) -> When | None:
    return period_of(map(read_header, row.sections[-1:]))


def _is_total(cell: Placed, table: Table) -> bool:
    """In records, "Total Energies" is a customer like any other, unless it is also the largest."""
    said = [words(label) for label in cell.row.labels if not TOTALS.isdisjoint(words(label))]
    if "total" not in cell.entry.series.row or (table.records and not said):
        return False
    return not table.records or bool(cell.profile.highest) or any(each[-1] in TOTALS for each in said)


def _sums_up(measures: Sequence[Measure], others: Array, row: int) -> bool:
    """Whether a row is the sum of some others in at least half of the columns."""
    sums = [np.isclose(it.values[others].sum(), it.values[row], 1e-3) and it.values[row] != 0 for it in measures]
    return bool(others.sum() > 1 and any(sums) and 2 * sum(sums) >= len(sums))


def _measure(cells: Sequence[Placed], lines: dict[int, int]) -> Measure:
    at = [lines[id(cell.row)] for cell in cells]
    values, units, ids = np.full(len(lines), np.nan), np.zeros(len(lines), np.int32), np.full(len(lines), -1)
    values[at] = [np.nan if cell.profile.bound else cell.entry.value for cell in cells]
    ids[at] = [cell.id for cell in cells]
    usual = next((cell.entry.currency for cell in cells if cell.entry.currency), None)
    units[at] = kinds = numbered((cell.entry.unit, cell.entry.currency or usual) for cell in cells)[1]
    samples = [cells[first] for first in np.unique(kinds, return_index=True)[1]]
    periods = {cell.entry.when for cell in cells}
    return Measure(
        cells[0].header, tuple(dict.fromkeys(cells[0].column_words)), values, units,
        [Sample(cell.profile, cell.kind) for cell in samples], ids, periods.pop() if len(periods) == 1 else None,
    )  # fmt: skip


def _is_date(label: str, head: str) -> bool:
    header = read_header(as_period(label, head.lower()))
    return bool(header.periods) and not header.terms


def _bands(table: Table) -> dict[int, Group]:
    """The columns of bands such as "0-7d" and "31d+", whose numbers measure nothing."""
    found = {}
    for at, header in enumerate(table.columns if table.records else ()):
        values, codes = numbered(it.text if at < len(row.cells) and (it := row.cells[at]) else "" for row in table.rows)
        if 1 < len(values) <= min(_MOST_CODES, len(codes) / 2) and all(map(_BAND.search, values)):
            found[at] = Group(" ".join(header), values, codes)
    return found


def _minutes(labels: Sequence[tuple[str, list[str]]], ids: Sequence[Measure]) -> Array | None:
    """Each row's time of day, from a column of times or of hours."""
    for _, column in labels:
        times = list(takewhile(bool, map(_TIME.search, column)))
        minutes = np.array([60 * int(time[1]) + int(time[2]) for time in times if time])
        if len(times) == len(column) and np.ptp(minutes):
            return minutes
    hours = (each.values for each in ids if not COLUMNS["hours"].isdisjoint(words(each.header)[-1:]))
    return next((60 * each for each in hours if np.nanmax(each) < 24), None)


def _group(header: str, labels: list[str]) -> Group:
    values, codes = numbered(labels)
    is_dates = all(
        _is_date(it, header) for it in values if it and it.lower() not in TOTALS and it.lower() not in BLANKS
    )
    return Group(header, values, codes, is_dates=is_dates)


def as_group(measure: Measure) -> Group | None:
    """A column of a few whole numbers, as one that names rows."""
    values, codes = np.unique(measure.values, return_inverse=True)
    return Group(measure.header, list(map(number_word, values)), codes) if len(values) <= _MOST_CODES else None


def total_rows(groups: Sequence[Group], measures: Sequence[Measure], size: int) -> Array:
    """The rows that sum up others: those that say so, and those with a blank label, as ROLLUP writes them."""
    found = np.zeros(size, bool)
    for group in (each for each in groups if len(each.values) > 1 and not each.divides_quantities):
        said = enumerate(() if group.names else group.values)
        subtotals = (at for at, value in said if not SUBTOTALS.isdisjoint(words(value.replace("-", ""))))
        found |= group.having([*group.called(TOTALS), *subtotals])
    blanks = [group.having(group.called({"", *BLANKS})) for group in groups]
    has_names = any(group.is_unique and not group.is_dates for group in groups)  # then a blank date is just a gap
    telling = (blank for group, blank in zip(groups, blanks, strict=True) if not (group.is_dates and has_names))
    unsure = np.any([np.zeros(size, bool), *telling], axis=0) & ~found
    for row in _likeliest(unsure, measures):
        parts = ~found & np.all([~blank for blank in blanks if blank[row]], axis=0)
        for group, blank in zip(groups, blanks, strict=True):
            alike = parts & (group.codes == group.codes[row])
            parts = alike if not blank[row] and alike.any() else parts
        found[row] = _sums_up(measures, parts, row)
    others = ~found & (np.arange(size) < size - 1)
    if others.sum() > 2 and any(not it.is_dates and it.codes[-1] not in it.codes[:-1] for it in groups[:1]):
        found[-1] |= _sums_up(measures, others, size - 1)  # whatever it is called
    return found


def _likeliest(rows: Array, measures: Sequence[Measure]) -> list[int]:
    """Each trial goes over the whole table, so in a long one only the rows with the largest numbers get one."""
    at = np.flatnonzero(rows)
    if len(at) * len(rows) > _MOST_TRIED and measures:
        at = np.sort(at[np.argsort(-np.abs(measures[0].values[at]))[: max(5, _MOST_TRIED // len(rows))]])
    return list(at[:200].tolist())
