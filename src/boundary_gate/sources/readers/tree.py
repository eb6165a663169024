"""Nested data as tables and passages, so that each number keeps the keys and fields that say what it is about."""

from collections.abc import Iterator
from decimal import Decimal
from typing import NamedTuple

from boundary_gate.model.document import Cell, Document, Passage, Row, Table
from boundary_gate.model.limits import CellBudget, Limits
from boundary_gate.sources.readers.fields import (
    VALUE_KEYS,
    as_cell,
    as_label,
    child_path,
    is_context,
    is_passage,
    words,
)
from boundary_gate.sources.readers.grid import tables_from_grid
from boundary_gate.sources.readers.keyed import keyed_records
from boundary_gate.sources.readers.layout.outline import OPENING
from boundary_gate.sources.readers.layout.words import has_year
from boundary_gate.sources.readers.plain import Node, distinct_keys
from boundary_gate.sources.readers.text import read_text
from boundary_gate.sources.readers.values import is_figure, show_number, squeeze, text_cell

_COLUMN_KEYS = frozenset({"columns", "column_names", "columnnames", "cols", "fields", "header", "headers"})
_ABOUT_KEYS = frozenset({"meta", "metadata", "context", "info", "params", "parameters", "filters", "query"})
_SPAN_WORDS = frozenset({"period", "year", "quarter", "month", "range", "window", "title"})
_UNIT_WORDS = frozenset({"currency", "unit", "units", "scale", "period", "quarter"})
_NAMING_KEYS = ("name", "title", "label", "company", "entity")
_MOST_HEADINGS = 20
_LONGEST_NOTE = 300
_SPARSEST = 10
"""Records of many kinds in one list would make a table that has over this many cells for each that is filled."""

_Record = dict[str, Node]
_Keys = tuple[str, ...]


class _Place(NamedTuple):
    path: str = "$"
    keys: _Keys = ()
    context: tuple[tuple[str, str], ...] = ()
    note: str = ""
    subject: tuple[tuple[str, str], ...] = ()
    """The labels that tell this part from its neighbours, such as its company. They label each row in it."""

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


def read_tree(tree: Node, name: str, limits: Limits) -> Document:
    reader = _TreeReader(name, limits)
    reader.visit(tree, _Place())
    opening = "\n".join(_opening(tree))[:OPENING]
    return Document(name, tuple(reader.tables), tuple(reader.passages), opening)


class _TreeReader:
    def __init__(self, name: str, limits: Limits) -> None:
        self._name = name
        self._budget = CellBudget(limits, name)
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
        if columns := _parallel_lists(node):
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
        names = _column_names(node)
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
            elif names and (listed := _rows_of(value, len(names))):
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
        if grid := _rows_of(items):
            self._grid(grid, place)
            return
        records, paths = [], []
        for index, item in enumerate(items):
            at = place.item(index)
            if isinstance(item, dict) and _is_record(item):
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
        self.tables += tables_from_grid(grid, headings=place.table_headings(), before=place.note, row_places=paths)
        for cell in (cell for row in grid for cell in row if cell and not is_figure(cell.text)):
            self._text(cell.text, place._replace(path=cell.where or place.path))

    def _records(self, records: list[_Fields], place: _Place, paths: list[str]) -> None:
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
            if any(cells):
                rows.append(Row(subject + labels, cells, sections, path))
            own = [pair for pair in zip(names[:_MOST_HEADINGS], labels, strict=False) if pair[1]]
            for keys, (value, at) in record.items():
                is_text = isinstance(value, str) and is_passage(keys[-1], value) and not as_cell(keys[-1], value, at)
                if is_text or isinstance(value, list):
                    inner = place.told(own).about(own if len(records) > 1 else [])
                    self.visit(value, inner._replace(path=at, keys=(*place.keys, *map(squeeze, keys))))
        if rows:
            headers = tuple(tuple(filter(None, map(squeeze, keys))) for keys in columns)
            over_labels = (*(key for key, _ in place.subject), *names)
            self.tables.append(
                Table(headers, tuple(rows), over_labels, place.table_headings(), place.note, records=True)
            )

    def _add_rows(self, rows: list[Row], place: _Place) -> None:
        if rows:
            self.tables.append(Table(((),), tuple(rows), headings=place.headings(), before=place.note))

    def _text(self, text: str, place: _Place) -> None:
        if not is_passage(place.keys[-1] if place.keys else "text", text):
            return
        own = f": {squeeze(text)}"
        headings = (*(heading for heading in place.headings() if not heading.endswith(own)), *place.keys)
        if "\n" not in text.strip():
            self.passages.append(Passage(squeeze(text), headings, where=place.path))
            return
        part = read_text(text, self._name)
        self.passages += [item._replace(headings=headings + item.headings, where=place.path) for item in part.passages]
        for table in part.tables:
            rows = tuple(row._replace(where=", ".join(filter(None, [place.path, row.where]))) for row in table.rows)
            self.tables.append(table._replace(headings=headings + table.headings, rows=rows))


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


def _is_record(node: _Record) -> bool:
    """A list's item that is itself a whole reply, with column names and rows, is not one row."""
    return not _column_names(node) and not _parallel_lists(node)


def _flatten(node: _Record, keys: _Keys, path: str) -> Iterator[tuple[_Keys, _Field]]:
    for key, value in node.items():
        if isinstance(value, dict):
            yield from _flatten(value, (*keys, key), child_path(path, key))
        else:
            yield (*keys, key), _Field(value, child_path(path, key))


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
    columns = [keys for keys, count in values.items() if keys in typed or count >= labels.get(keys, 0)]
    taken = set(columns)
    stub = [keys for keys in labels if keys not in taken]
    return columns, stub or [keys for keys, seen in flags.items() if len(seen) > 1]


def _row_label(keys: _Keys, value: Node) -> str:
    if isinstance(value, bool):
        return squeeze(keys[-1] if value else f"not {keys[-1]}")
    return as_label(keys[-1], value) or ""


def _is_flat(node: Node) -> bool:
    return isinstance(node, list) and not any(isinstance(item, dict | list) for item in node)


def _rows_of(node: Node, width: int | None = None) -> list[list[Node]]:
    """The rows of a list of flat lists, each of `width` if that is given."""
    if not isinstance(node, list):
        return []
    rows = [row for row in node if isinstance(row, list) and _is_flat(row) and width in (None, len(row))]
    return rows if len(rows) == len(node) and any(rows) else []


def _column_names(node: _Record) -> list[str]:
    listed = next((value for key, value in node.items() if key.lower() in _COLUMN_KEYS), None)
    if not isinstance(listed, list):
        return []
    found = [item.get("name") if isinstance(item, dict) else item for item in listed]
    names = [name for name in (as_label("", item) for item in found) if name]
    has_rows = len(names) == len(found) and any(_rows_of(value, len(names)) for value in node.values())
    return list(distinct_keys((name, None) for name in names)) if has_rows else []


def _parallel_lists(node: _Record) -> dict[str, list[Node]]:
    """Data kept by column, as in {"year": [2023, 2024], "revenue": [5, 6]}."""
    lists = {key: value for key, value in node.items() if isinstance(value, list) and value and _is_flat(value)}
    return lists if len(lists) > 1 and len(set(map(len, lists.values()))) == 1 and not _column_names(node) else {}


def _grid_cell(value: Node, where: str) -> Cell | None:
    if isinstance(value, Decimal):
        return Cell(show_number(value), where, value)
    return text_cell(squeeze(value), where) if isinstance(value, str) else None
