"""A document's tables, with their rows numbered straight through and parsed on first use."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise

from boundary_gate.language.parse.tokens import rough_terms
from boundary_gate.model.document import Document, Row
from boundary_gate.sources.facts.entries import Entry, Series
from boundary_gate.sources.facts.long import LONG, LongTable
from boundary_gate.sources.facts.settings import Settings
from boundary_gate.sources.facts.stored_rows import dump_rows, load_row
from boundary_gate.sources.facts.table import TableFacts

_OPENING = 12  # passages, which say what a lone table is about


class Tables:
    def __init__(self, document: Document, settings: Settings) -> None:
        self._document, self._settings = document, settings
        self._starts = list(accumulate((len(table.rows) for table in document.tables), initial=0))
        self.row_count = self._starts[-1]
        self._tables: dict[int, TableFacts] = {}
        self._rows: dict[int, list[Series]] = {}
        self.dumped: Sequence[bytes] = ()
        """What `dump` gave for an equal document. Rows are then made from that."""
        tables = enumerate(document.tables)
        self.long = {at: LongTable(it, settings.mark) for at, it in tables if it.records and len(it.rows) > LONG}

    def __iter__(self) -> Iterator[TableFacts]:
        return map(self._table, range(len(self._document.tables)))

    def _table(self, group: int) -> TableFacts:
        if group not in self._tables:
            document = self._document
            whole = document.tables[group]
            # What the headers leave open, the first and last rows of a long table settle as well as all would.
            ends = whole._replace(rows=(*whole.rows[:40], *whole.rows[-10:])) if group in self.long else whole
            table = TableFacts(ends, document.name, group, self._settings)
            if len(document.tables) == 1:
                table.take_topic(
                    {term for passage in document.passages[:_OPENING] for term in rough_terms(passage.text)}
                )
            self._tables.setdefault(group, table)
        return self._tables[group]

    def row(self, number: int) -> list[Series]:
        """The series of one row."""
        if number not in self._rows:
            group = bisect_right(self._starts, number) - 1
            at = number - self._starts[group]
            if group in self.long:  # its rows are too many to keep
                return self.long_row(group, at)[1]
            row = self._document.tables[group].rows[at]
            found = load_row(self.dumped[group], at, row) if self.dumped else list(self._table(group).series(row))
            self._rows.setdefault(number, found)
        return self._rows[number]

    def dump(self) -> list[bytes]:
        """The facts of each table. None may be long."""
        return [dump_rows([*map(self.row, range(*span))]) for span in pairwise(self._starts)]

    def long_row(self, group: int, at: int) -> tuple[Row, list[Series], dict[Entry, int]]:
        """One row of a long table, its series, and the column of each of its cells' figures."""
        whole = self._document.tables[group].rows[at]
        # An entry takes its cell's address, which here is its column until the entry has been made.
        row = whole._replace(cells=tuple(cell and cell._replace(where=str(n)) for n, cell in enumerate(whole.cells)))
        series = [each for each in self._table(group).series(row) if each.entries]
        columns = {entry: int(entry.where or 0) for each in series if not each.in_label for entry in each.entries}
        for entry, column in columns.items():
            entry.where = ((cell := whole.cells[column]) and cell.where) or row.where
        return row, series, columns

    def kept_rows(self) -> Iterator[int]:
        """The numbers of the rows that are in no long table."""
        spans = (span for group, span in enumerate(pairwise(self._starts)) if group not in self.long)
        return (number for span in spans for number in range(*span))

    def of_group(self, group: int) -> Iterator[Series]:
        """The series of one table."""
        return (series for number in range(*self._starts[group : group + 2]) for series in self.row(number))
