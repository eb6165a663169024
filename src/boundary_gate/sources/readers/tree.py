"""Nested data as tables and passages, so that each number keeps the keys and fields that say what it is about."""

from collections.abc import Callable, Iterator
from decimal import Decimal
from typing import NamedTuple

from boundary_gate.language.parse.units import unit_named
from boundary_gate.model.document import Cell, Document, Passage, Row, Table
from boundary_gate.model.limits import CellBudget, Limits
from boundary_gate.sources.readers.fields import (
    VALUE_KEYS,
    as_cell,
    as_label,
    child_path,
    is_context,
    is_ordinal_key,
    is_passage,
    words,
)
from boundary_gate.sources.readers.grid import tables_from_grid
from boundary_gate.sources.readers.keyed import keyed_records
from boundary_gate.sources.readers.layout.outline import OPENING
from boundary_gate.sources.readers.layout.words import has_year
from boundary_gate.sources.readers.paging import are_all_pages, has_more
from boundary_gate.sources.readers.plain import LEFT_OUT, Node, distinct_keys
from boundary_gate.sources.readers.queries import Query, parse_sql
from boundary_gate.sources.readers.shapes import column_names, is_flat, is_record, parallel_lists, rows_of
from boundary_gate.sources.readers.values import has_digit, is_figure, show_number, squeeze, text_cell

_ABOUT_KEYS = frozenset({"meta", "metadata", "context", "info", "params", "parameters", "filters", "query"})
_SPAN_WORDS = frozenset({"period", "year", "quarter", "month", "range", "window", "title"})
_UNIT_WORDS = frozenset({"currency", "unit", "units", "scale", "period", "quarter"})
_NAMING_KEYS = ("name", "title", "label", "company", "entity")
_MOST_HEADINGS = 20
_LONGEST_NOTE = 300
_FEWEST_COUNTED = 2  # records with no numbers
_ORDINALS = frozenset(range(1000))
_SPARSEST = 10
"""Records of many kinds in one list would make a table that has over this many cells for each that is filled."""

_Record = dict[str, Node]
_Keys = tuple[str, ...]
ReadText = Callable[[str, Query | None], list[Document]]


class _Place(NamedTuple):
    path: str = "$"
    keys: _Keys = ()
    context: tuple[tuple[str, str], ...] = ()
    note: str = ""
    subject: tuple[tuple[str, str], ...] = ()
    """The labels that tell this part from its neighbours, such as its company. They label each row in it."""
    query: Query | None = None
    partial: bool = False
    is_page: bool = False
    """It is one of a list of pages that has them all."""

    def enter(self, key: str) -> "_Place":
        return self._replace(path=child_path(self.path, key), keys=(*self.keys, *filter(None, [squeeze(key)])))

    def item(self, index: int) -> "_Place":
        return self._replace(path=f"{self.path}[{index}]")

    def told(self, labels: list[tuple[str, str]]) -> "_Place":
        """With more context. A nearer currency or period replaces a further one; names add up."""
        replaced = {key for key, _ in labels if "name" not in words(key)}
        kept = [pair for pair in self.context if pair[0] not in replaced]
        return self._replace(context=tuple(dict.fromkeys([*kept, *labels]))[-_MOST_HEADINGS:])

    def about(self, labels: list[tuple[str, str]]) -> "_Place":
        return self._replace(subject=(*self.subject, *labels)[-_MOST_HEADINGS:])

    def headings(self) -> _Keys:
        """The nearest count most, so those that give a unit or a period come last."""
        ranked = sorted(
            self.context, key=lambda pair: has_year(pair[1]) or bool(_UNIT_WORDS.intersection(words(pair[0])))
        )
        return tuple(f"{key}: {label}" if key else label for key, label in ranked)

    def table_headings(self) -> _Keys:
        return (*self.headings(), *filter(None, [" ".join(self.keys)]))

    def row(self, keys: _Keys, cell: Cell) -> Row:
        return Row(keys[-1:], (cell,), (*(label for _, label in self.subject), *keys[:-1]))


class _Field(NamedTuple):
    value: Node
    path: str


_Fields = dict[_Keys, _Field]


def read_tree(tree: Node, name: str, limits: Limits, read_text: ReadText, query: Query | None = None) -> Document:
    """`read_text` reads a string of several lines, which may be a table in any format."""
    reader = _TreeReader(CellBudget(limits, name), read_text)
    reader.visit(tree, _Place(query=query))
    opening = "\n".join(_opening(tree))[:OPENING]
    return Document(name, tuple(reader.tables), tuple(reader.passages), opening, tuple(reader.warnings))


class _TreeReader:
    def __init__(self, budget: CellBudget, read_text: ReadText) -> None:
        self._budget = budget
        self._read_text = read_text
        self.warnings: list[str] = []
        self.tables: list[Table] = []
        self.passages: list[Passage] = []

    def visit(self, node: Node, place: _Place) -> None:
        if isinstance(node, dict):
            self._object(node, place)
        elif isinstance(node, list):
            self._list(node, place)
        elif cell := as_cell(place.keys[-1] if place.keys else "value", node, place.path):
            self._add_rows([place.row(place.keys, cell)], place)
        elif isinstance(node, str):
            self._text(node, place)

    def _object(self, node: _Record, place: _Place) -> None:
        asked = {key: query for key, text in node.items() if isinstance(text, str) and (query := parse_sql(text))}
        if asked:
            node = {key: value for key, value in node.items() if key not in asked}
        query = next(iter(asked.values())) if len(asked) == 1 else place.query
        place = place._replace(query=query, partial=place.partial or (has_more(node) and not place.is_page))
        place = place._replace(is_page=False)
        node = _by_position(node)
        if columns := parallel_lists(node):
            items = zip(*columns.values(), strict=True)
            node = {key: value for key, value in node.items() if key not in columns}
            paths = [(squeeze(key), child_path(place.path, key)) for key in columns]
            records: list[_Fields] = [
                {(key,): _Field(value, f"{path}[{index}]") for (key, path), value in zip(paths, item, strict=True)}
                for index, item in enumerate(items)
            ]
            self._records(records, place.told(_labels(node)), [place.path] * len(records))
        shared, own = _share_labels(node)
        notes = [squeeze(text) for text in node.values() if isinstance(text, str) and as_label("", text) is None]
        note = " ".join(note for note in notes if " " in note and len(note) <= _LONGEST_NOTE)[:_LONGEST_NOTE]
        place = place.told(shared)._replace(note=note or place.note)
        names = column_names(node)
        subjects = _subjects(node)
        if keyed := keyed_records(node):
            self._keyed(keyed, place)
        rows = []
        for key, value in node.items():
            if key in keyed:
                continue
            inner = place.enter(key).told(own[key]) if key in own else place.enter(key)
            if key not in own and (cell := as_cell(key, value, inner.path)):
                # In {"weight": {"value": 12, "unit": "kg"}} the outer key is the label.
                keys = place.keys if place.keys and key.lower() in VALUE_KEYS else inner.keys
                rows.append(place.row(keys, cell))
            elif names and (listed := rows_of(value, len(names))):
                self._named_rows(listed, names, inner)
            else:
                self.visit(value, inner.about(subjects.get(key, [])))
        self._add_rows(rows, place)

    def _keyed(self, objects: dict[str, _Record], place: _Place) -> None:
        records = []
        for key, record in objects.items():
            path = child_path(place.path, key)
            records.append(({**dict(_flatten(record, (), path)), ("",): _Field(key, path)}, path))
        self._table(records, place, sections=place.keys)

    def _list(self, items: list[Node], place: _Place) -> None:
        if LEFT_OUT in items:
            items, place = [item for item in items if item != LEFT_OUT], place._replace(partial=True)
        if grid := rows_of(items):
            names = list(distinct_keys((name, None) for name in place.query.names)) if place.query else []
            if rows_of(items, len(names)) and grid[0] != names:
                self._named_rows(grid, names, place)
            else:
                self._grid(grid, place)
            return
        records, paths, is_whole = [], [], are_all_pages(items)
        for index, item in enumerate(items):
            at = place.item(index)
            if is_whole:
                self.visit(item, at._replace(is_page=True))
            elif isinstance(item, dict) and is_record(item) and not _is_reply(item):
                records.append(dict(_flatten(item, (), at.path)))
                paths.append(at.path)
            elif isinstance(item, Decimal) or (isinstance(item, str) and is_figure(squeeze(item))):
                records.append({place.keys[-1:] or ("value",): _Field(item, at.path)})
                paths.append(at.path)
            else:
                self.visit(item, at)
        self._records(records, place, paths)

    def _named_rows(self, rows: list[list[Node]], names: list[str], place: _Place) -> None:
        """As a database's reply has them: {"columns": [...], "rows": [[...], ...]}."""
        paths = [place.item(index).path for index in range(len(rows))]
        records: list[_Fields] = [
            {(name,): _Field(value, f"{path}[{i}]") for i, (name, value) in enumerate(zip(names, row, strict=True))}
            for row, path in zip(rows, paths, strict=True)
        ]
        self._records(records, place, paths)

    def _grid(self, rows: list[list[Node]], place: _Place) -> None:
        width = max(map(len, rows))
        self._budget.spend(width * len(rows))
        paths = [place.item(index).path for index in range(len(rows))]
        grid = [
            [*(_grid_cell(value, f"{path}[{i}]") for i, value in enumerate(row)), *[None] * (width - len(row))]
            for row, path in zip(rows, paths, strict=True)
        ]
        for table in tables_from_grid(grid, headings=place.table_headings(), before=place.note, row_places=paths):
            self._add(table, place)
        for cell in (cell for row in grid for cell in row if cell and not is_figure(cell.text)):
            self._text(cell.text, place._replace(path=cell.where or place.path))

    def _records(self, records: list[_Fields], place: _Place, paths: list[str]) -> None:
        records = _with_numbers_as_names(records, place.keys[-1] if place.keys else "")
        fields = len({keys for record in records for keys in record})
        is_sparse = fields * len(records) > _SPARSEST * sum(map(len, records))
        kinds: dict[frozenset[_Keys], list[tuple[_Fields, str]]] = {}
        for record, path in zip(records, paths, strict=True):
            kinds.setdefault(frozenset(record if is_sparse else ()), []).append((record, path))
        for kind in kinds.values():
            self._table(kind, place)

    def _table(self, records: list[tuple[_Fields, str]], place: _Place, sections: _Keys = ()) -> None:
        columns, stub = _sort_fields([record for record, _ in records])
        self._budget.spend(len(records) * (len(columns) + len(stub)))
        names = [squeeze(" ".join(keys)) for keys in stub]
        subject = tuple(label for _, label in place.subject)
        rows = []
        for record, path in records:
            labels = tuple(_row_label(keys, record[keys].value) if keys in record else "" for keys in stub)
            cells = tuple(as_cell(keys[-1], *record[keys]) if keys in record else None for keys in columns)
            if any(cells) or (any(labels) and (columns or len(records) > _FEWEST_COUNTED)):  # it can still be counted
                rows.append(Row(subject + labels, cells, sections, path))
            own = [pair for pair in zip(names[:_MOST_HEADINGS], labels, strict=False) if pair[1]]
            for keys, (value, at) in record.items():
                is_text = isinstance(value, str) and is_passage(keys[-1], value) and not as_cell(keys[-1], value, at)
                if is_text or isinstance(value, list):
                    inner = place.told(own).about(own if len(records) > 1 else [])
                    self.visit(value, inner._replace(path=at, keys=(*place.keys, *map(squeeze, keys))))
        if rows:
            units = {key: (f"({label})",) for key, label in place.context if unit_named(label)}
            headers = tuple((*filter(None, map(squeeze, keys)), *units.get(keys[-1], ())) for keys in columns)
            over_labels = (*(key for key, _ in place.subject), *names)
            self._add(Table(headers, tuple(rows), over_labels, place.table_headings(), place.note, records=True), place)

    def _add(self, table: Table, place: _Place) -> None:
        table = table._replace(partial=place.partial)
        self.tables.append(place.query.describe(table) if place.query else table)

    def _add_rows(self, rows: list[Row], place: _Place) -> None:
        if rows:
            table = Table(((),), tuple(rows), headings=place.headings(), before=place.note)
            self._add(table, place._replace(partial=False, query=place.query and place.query.for_single_values()))

    def _text(self, text: str, place: _Place) -> None:
        if not is_passage(place.keys[-1] if place.keys else "text", text):
            return
        own = f": {squeeze(text)}"
        headings = (*(heading for heading in place.headings() if not heading.endswith(own)), *place.keys)
        if "\n" not in text.strip():
            self.passages.append(Passage(squeeze(text), headings, where=place.path))
            return
        for part in self._read_text(text, place.query):
            self._add_part(part, headings, place)

    def _add_part(self, part: Document, headings: _Keys, place: _Place) -> None:
        self.warnings += part.warnings
        self.passages += [item._replace(headings=headings + item.headings, where=place.path) for item in part.passages]
        for table in part.tables:
            rows = tuple(row._replace(where=", ".join(filter(None, [place.path, row.where]))) for row in table.rows)
            self.tables.append(
                table._replace(headings=headings + table.headings, rows=rows, partial=table.partial or place.partial)
            )


def _by_position(node: _Record) -> _Record:
    """Columns that are kept as {"0": ..., "1": ...}, as a data frame's `to_dict` gives them, as lists."""
    columns = {key: value for key, value in node.items() if isinstance(value, dict) and "0" in value}
    is_frame = len(columns) == len(node) > 1 and all(
        len(it) > 1 and list(it) == list(map(str, range(len(it)))) for it in columns.values()
    )
    has_names = any(isinstance(it["0"], str) for it in columns.values())  # else they may be histograms
    return {key: list(value.values()) for key, value in columns.items()} if is_frame and has_names else node


def _labels(node: _Record) -> list[tuple[str, str]]:
    found = ((key, as_label(key, value)) for key, value in node.items() if not as_cell(key, value, ""))
    return [(squeeze(key), label) for key, label in found if label and is_context(key, label)]


def _share_labels(node: _Record) -> tuple[list[tuple[str, str]], dict[str, list[tuple[str, str]]]]:
    """The labels that stand over the whole object, and those for one key alone, as "weight_unit" is for "weight"."""
    labels = _labels(node)
    label_keys = {key for key, _ in labels}
    owners = {words(key): key for key in node if squeeze(key) not in label_keys}
    described = [pair for key, value in node.items() if _describes(key, value) for pair in _lent_labels(key, value)]
    # Two neighbours that each give a currency or a name (a buyer and a seller) do not settle it for the rest.
    readings: dict[str, set[str]] = {}
    for key, label in described:
        readings.setdefault(key, set()).add(label)
    shared = [(key, label) for key, label in described if len(readings[key]) == 1 and key not in label_keys]
    own: dict[str, list[tuple[str, str]]] = {}
    for key, label in labels:
        named = words(key)
        size = next((size for size in range(min(len(named) - 1, 5), 0, -1) if named[:size] in owners), 0)
        if size:
            own.setdefault(owners[named[:size]], []).append((" ".join(named[size:]), label))
        else:
            shared.append((key, label))
    return shared, own


def _subjects(node: _Record) -> dict[str, list[tuple[str, str]]]:
    """The name of each object in this one, where several have one."""
    named = {
        key: [(name, label)]
        for key, value in node.items()
        for name in _NAMING_KEYS
        if isinstance(value, dict) and not _describes(key, value) and (label := as_label(name, value.get(name)))
    }
    return named if len(named) > 1 else {}


def _lent_labels(key: str, node: Node) -> list[tuple[str, str]]:
    """The date in {"next_payout": {"date": ...}} is that object's own, and not the period of its neighbours."""
    labels = _labels(node) if isinstance(node, dict) else []
    if key.lower() in _ABOUT_KEYS or _SPAN_WORDS.intersection(words(key)):
        return labels
    return [(name, label) for name, label in labels if not has_year(label) or _SPAN_WORDS.intersection(words(name))]


def _describes(key: str, value: Node) -> bool:
    """Whether an object only says what its neighbours are about, as {"name": "Acme", "currency": "EUR"} does."""
    if not isinstance(value, dict):
        return False
    has_values = any(isinstance(item, dict | list) or as_cell(name, item, "") for name, item in value.items())
    return key.lower() in _ABOUT_KEYS or not has_values


def _opening(tree: Node) -> Iterator[str]:
    if isinstance(tree, dict):
        yield from _Place(context=tuple(_share_labels(tree)[0])).headings()


def _is_reply(node: _Record) -> bool:
    """Whether a list's item is a whole result, with its query or its place among pages."""
    if not any(isinstance(value, list) for value in node.values()):
        return False
    return has_more(node) or any(isinstance(value, str) and parse_sql(value) for value in node.values())


def _flatten(node: _Record, keys: _Keys, path: str) -> Iterator[tuple[_Keys, _Field]]:
    for key, value in node.items():
        if isinstance(value, dict):
            yield from _flatten(value, (*keys, key), child_path(path, key))
        elif isinstance(value, list) and is_flat(value) and _are_tags(value):
            yield (*keys, key), _Field(", ".join(map(str, value)), child_path(path, key))
        else:
            yield (*keys, key), _Field(value, child_path(path, key))


def _are_tags(items: list[Node]) -> bool:
    """A few short names, such as the keys that a row was grouped by, label it as one name does."""
    return 0 < len(items) < 5 and all(
        isinstance(it, str) and len(it) < 50 and not has_digit(it[:1]) and not is_figure(it) for it in items
    )


def _with_numbers_as_names(records: list[_Fields], list_key: str) -> list[_Fields]:
    """In {"lanes": [{"lane": 1, "samples": [...]}, {"lane": 2, ...}]}, "lane 1" names a record and all within it."""
    if len(records) < 2 or not any(isinstance(value, list) for value, _ in records[0].values()):
        return records
    for keys in records[0]:
        if len(keys) > 1 or not is_ordinal_key(keys[0], list_key):
            continue
        values = [record[keys].value if keys in record else None for record in records]
        numbers = [int(value) for value in values if isinstance(value, Decimal) and value in _ORDINALS]
        if numbers and numbers == list(range(numbers[0], numbers[0] + len(records))):
            name = " ".join(words(keys[0]))
            return [
                record | {keys: _Field(f"{name} {number}", record[keys].path)}
                for record, number in zip(records, numbers, strict=True)
            ]
    return records


def _sort_fields(records: list[_Fields]) -> tuple[list[_Keys], list[_Keys]]:
    """The fields that are columns of values, and those that label the rows."""
    values: dict[_Keys, int] = {}
    labels: dict[_Keys, int] = {}
    typed: set[_Keys] = set()
    flags: dict[_Keys, set[bool]] = {}
    for record in records:
        for keys, (value, path) in record.items():
            if isinstance(value, bool):
                flags.setdefault(keys, set()).add(value)
            elif cell := as_cell(keys[-1], value, path):
                values[keys] = values.get(keys, 0) + 1
                if cell.number is not None:
                    typed.add(keys)
            elif as_label(keys[-1], value):
                labels[keys] = labels.get(keys, 0) + 1
    # A stray "3M" among names is a name, and "n/a" among figures is a gap.
    columns = [
        keys for keys, count in values.items() if keys in typed or _is_value_key(keys) or count >= labels.get(keys, 0)
    ]
    taken = set(columns)
    stub = [keys for keys in labels if keys not in taken]
    return columns, stub or [keys for keys, seen in flags.items() if len(seen) > 1]


def _is_value_key(keys: _Keys) -> bool:
    return keys[-1].lower() in VALUE_KEYS


def _row_label(keys: _Keys, value: Node) -> str:
    if isinstance(value, bool):
        return squeeze(keys[-1] if value else f"not {keys[-1]}")
    return as_label(keys[-1], value) or ""


def _grid_cell(value: Node, where: str) -> Cell | None:
    if isinstance(value, Decimal):
        return Cell(show_number(value), where, value)
    return text_cell(squeeze(value), where) if isinstance(value, str) else None
