"""Nested data as tables and passages, so that each number keeps the keys and fields that say what it is about."""

from collections.abc import Callable
from decimal import Decimal

from boundary_gate.language.parse.units import unit_named
from boundary_gate.model.document import Cell, Document, Passage, Row, Table
from boundary_gate.model.limits import CellBudget, Limits
from boundary_gate.sources.readers.fields import (
    VALUE_KEYS,
    as_cell,
    as_label,
    child_path,
    is_description,
    is_passage,
)
from boundary_gate.sources.readers.grid import tables_from_grid
from boundary_gate.sources.readers.keyed import keyed_records
from boundary_gate.sources.readers.layout.outline import OPENING
from boundary_gate.sources.readers.paging import are_all_pages, has_more
from boundary_gate.sources.readers.plain import LEFT_OUT, Node, distinct_keys
from boundary_gate.sources.readers.queries import Query, parse_sql
from boundary_gate.sources.readers.shapes import around_records, column_names, is_record, parallel_lists, rows_of
from boundary_gate.sources.readers.tree_places import (
    MOST_HEADINGS,
    Place,
    labels_of,
    opening_of,
    share_labels,
    subjects_of,
)
from boundary_gate.sources.readers.tree_records import (
    Field,
    Fields,
    Keys,
    Record,
    flatten,
    is_filed,
    kinds_of,
    row_label,
    sort_fields,
    with_numbers_as_names,
)
from boundary_gate.sources.readers.values import is_figure, show_number, squeeze, text_cell

_LONGEST_NOTE = 300
_FEWEST_COUNTED = 2  # records with no numbers
ReadText = Callable[[str, Query | None], list[Document]]


def read_tree(tree: Node, name: str, limits: Limits, read_text: ReadText, query: Query | None = None) -> Document:
    """`read_text` reads a string of several lines, which may be a table in any format."""
    reader = _TreeReader(CellBudget(limits, name), read_text)
    reader.visit(tree, Place(query=query))
    opening = "\n".join(opening_of(tree))[:OPENING]
    return Document(name, tuple(reader.tables), tuple(reader.passages), opening, tuple(reader.warnings))


class _TreeReader:
    def __init__(self, budget: CellBudget, read_text: ReadText) -> None:
        self._budget = budget
        self._read_text = read_text
        self.warnings: list[str] = []
        self.tables: list[Table] = []
        self.passages: list[Passage] = []

    def visit(self, node: Node, place: Place) -> None:
        if isinstance(node, dict):
            self._object(node, place)
        elif isinstance(node, list):
            self._list(node, place)
        elif cell := as_cell(place.keys[-1] if place.keys else "value", node, place.path):
            self._add_rows([place.row(place.keys, cell)], place)
        elif isinstance(node, str):
            self._text(node, place)

    def _object(self, node: Record, place: Place) -> None:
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
            records: list[Fields] = [
                {(key,): Field(value, f"{path}[{index}]") for (key, path), value in zip(paths, item, strict=True)}
                for index, item in enumerate(items)
            ]
            self._records(records, place.told(labels_of(node)), [place.path] * len(records))
        shared, own = share_labels(node)
        notes = [squeeze(text) for text in node.values() if isinstance(text, str) and as_label("", text) is None]
        note = " ".join(note for note in notes if " " in note and len(note) <= _LONGEST_NOTE)[:_LONGEST_NOTE]
        place = place.told(shared)._replace(note=note or place.note)
        names = column_names(node)
        subjects = subjects_of(node)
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

    def _keyed(self, objects: dict[str, Record], place: Place) -> None:
        records = []
        for key, record in objects.items():
            path = child_path(place.path, key)
            records.append(({**dict(flatten(record, (), path)), ("",): Field(key, path)}, path))
        self._table(records, place, sections=place.keys)

    def _list(self, items: list[Node], place: Place) -> None:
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
        about = {} if is_whole else around_records(items)
        for each in about.values():
            place = place.told(share_labels(each)[0])
            place = place._replace(partial=place.partial or has_more({**each, "": items[len(about) :]}))
        for index, item in enumerate(items):
            at = place.item(index)
            if index in about:
                self.visit(item, at)
            elif is_whole:
                self.visit(item, at._replace(is_page=True))
            elif isinstance(item, dict) and is_record(item) and not _is_reply(item):
                records.append(dict(flatten(item, (), at.path)))
                paths.append(at.path)
            elif isinstance(item, Decimal) or (isinstance(item, str) and is_figure(squeeze(item))):
                records.append({place.keys[-1:] or ("value",): Field(item, at.path)})
                paths.append(at.path)
            else:
                self.visit(item, at)
        self._records(records, place, paths)

    def _named_rows(self, rows: list[list[Node]], names: list[str], place: Place) -> None:
        """As a database's reply has them: {"columns": [...], "rows": [[...], ...]}."""
        paths = [place.item(index).path for index in range(len(rows))]
        records: list[Fields] = [
            {(name,): Field(value, f"{path}[{i}]") for i, (name, value) in enumerate(zip(names, row, strict=True))}
            for row, path in zip(rows, paths, strict=True)
        ]
        self._records(records, place, paths)

    def _grid(self, rows: list[list[Node]], place: Place) -> None:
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

    def _records(self, records: list[Fields], place: Place, paths: list[str]) -> None:
        records = with_numbers_as_names(records, place.keys[-1] if place.keys else "")
        for kind in kinds_of(records, paths):
            self._table(kind, place)

    def _table(self, records: list[tuple[Fields, str]], place: Place, sections: Keys = ()) -> None:
        columns, stub = sort_fields([record for record, _ in records])
        self._budget.spend(len(records) * (len(columns) + len(stub)))
        names = [squeeze(" ".join(keys)) for keys in stub]
        subject = tuple(label for _, label in place.subject)
        if len(columns) == 1 and is_filed(records[0][0]):  # each later filing repeats a fact
            facts = {
                tuple(str(it[keys].value) for keys in (*stub, *columns) if keys in it): (it, at) for it, at in records
            }
            records = list(facts.values())
        rows = []
        for record, path in records:
            labels = tuple(row_label(keys, record[keys].value) if keys in record else "" for keys in stub)
            cells = tuple(as_cell(keys[-1], *record[keys]) if keys in record else None for keys in columns)
            if any(cells) or (any(labels) and (columns or len(records) > _FEWEST_COUNTED)):  # it can still be counted
                rows.append(Row(subject + labels, cells, sections, path))
            own = [pair for pair in zip(names[:MOST_HEADINGS], labels, strict=False) if pair[1]]
            for keys, (value, at) in record.items():
                is_text = isinstance(value, str) and is_passage(keys[-1], value) and not as_cell(keys[-1], value, at)
                if is_text or isinstance(value, list):
                    inner = place.told(own).about(own if len(records) > 1 else [])
                    self.visit(value, inner._replace(path=at, keys=(*place.keys, *map(squeeze, keys))))
        if rows:
            # A field around the records that has a column's name is its unit, or its entry in a legend.
            told = ((key, label) for key, label in place.context if unit_named(label) or is_description(label))
            units = {key: (f"({label})" if unit_named(label) else label,) for key, label in told}
            headers = tuple((*filter(None, map(squeeze, keys)), *units.get(keys[-1], ())) for keys in columns)
            if len(columns) == 1 and columns[0][-1].lower() in VALUE_KEYS and (name := place.measured()):
                headers = ((*name, *headers[0][len(columns[0]) :]),)
            over_labels = (*(key for key, _ in place.subject), *names)
            self._add(Table(headers, tuple(rows), over_labels, place.table_headings(), place.note, records=True), place)

    def _add(self, table: Table, place: Place) -> None:
        table = table._replace(partial=place.partial)
        self.tables.append(place.query.describe(table) if place.query else table)

    def _add_rows(self, rows: list[Row], place: Place) -> None:
        if rows:
            table = Table(((),), tuple(rows), headings=place.headings(), before=place.note)
            self._add(table, place._replace(partial=False, query=place.query and place.query.for_single_values()))

    def _text(self, text: str, place: Place) -> None:
        if not is_passage(place.keys[-1] if place.keys else "text", text):
            return
        own = f": {squeeze(text)}"
        headings = (*(heading for heading in place.headings() if not heading.endswith(own)), *place.keys)
        if "\n" not in text.strip():
            self.passages.append(Passage(squeeze(text), headings, where=place.path))
            return
        for part in self._read_text(text, place.query):
            self._add_part(part, headings, place)

    def _add_part(self, part: Document, headings: Keys, place: Place) -> None:
        self.warnings += part.warnings
        self.passages += [item._replace(headings=headings + item.headings, where=place.path) for item in part.passages]
        for table in part.tables:
            rows = tuple(row._replace(where=", ".join(filter(None, [place.path, row.where]))) for row in table.rows)
            self.tables.append(
                table._replace(headings=headings + table.headings, rows=rows, partial=table.partial or place.partial)
            )


def _by_position(node: Record) -> Record:
    """Columns that are kept as {"0": ..., "1": ...}, as a data frame's `to_dict` gives them, as lists."""
    columns = {key: value for key, value in node.items() if isinstance(value, dict) and "0" in value}
    is_frame = len(columns) == len(node) > 1 and all(
        len(it) > 1 and list(it) == list(map(str, range(len(it)))) for it in columns.values()
    )
    has_names = any(isinstance(it["0"], str) for it in columns.values())  # else they may be histograms
    return {key: list(value.values()) for key, value in columns.items()} if is_frame and has_names else node


def _is_reply(node: Record) -> bool:
    """Whether a list's item is a whole result, with its query or its place among pages."""
    if not any(isinstance(value, list) for value in node.values()):
        return False
    return has_more(node) or any(isinstance(value, str) and parse_sql(value) for value in node.values())


def _grid_cell(value: Node, where: str) -> Cell | None:
    if isinstance(value, Decimal):
        return Cell(show_number(value), where, value)
    return text_cell(squeeze(value), where) if isinstance(value, str) else None
