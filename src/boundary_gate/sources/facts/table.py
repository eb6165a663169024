"""Turn a table into series: the one place where a cell gets its label, period, scale and unit."""

import calendar
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property, partial, reduce
from typing import NamedTuple

from boundary_gate.language.claims.figure import NO_TERMS, Terms
from boundary_gate.language.claims.labels import header_terms, names_item
from boundary_gate.language.parse.headers import Header, read_header
from boundary_gate.language.parse.periods import When, combine, find_periods
from boundary_gate.language.parse.quantities import Quantity, find_quantities
from boundary_gate.language.parse.tokens import CHANGE, tokenize
from boundary_gate.language.parse.units import MONEY, PERCENT, PERCENT_UNIT, Unit
from boundary_gate.language.parse.vocabulary import (
    ITEMS,
    PER_SHARE,
    RESTRICTING,
    SOFT,
    STATEMENTS,
    is_item,
    is_specific,
    per_share,
    stem,
    words,
)
from boundary_gate.model.document import Row, Table
from boundary_gate.sources.facts.entries import Entry, Series
from boundary_gate.sources.facts.settings import Settings

_RATE_WORDS = frozenset(map(stem, words("rates")))
_MONEY_WORDS = frozenset(map(stem, words("money")))
_MAIN_STATEMENTS = STATEMENTS - {"@filing"}
_NOT_WHOLE_COMPANY = frozenset(map(stem, words("partial_statements")))
_CUES = frozenset(("~share", "~average", "~forecast", "~assumed", "~outside"))
_CURRENCY = re.compile(r"[$€£¥₹]")
_SPAN = re.compile(r"\d ?(?:[-–—]|through|and) ?\d")
_THOUSANDTHS = re.compile(r"0?\.\d{3}")
_EARLIER = re.compile(r"(?:prev|previous|prior)[ _A-Z]")
_IN_PERCENT = re.compile(r"(?:[(,] ?|\bin )(?:%|per ?cent)\)")
_GOES_ON = (",", "(", "—", "–", "-", "and", "&", "including")
_CAPTION = 300  # characters of a lead-in that are read as the table's


class _Column(NamedTuple):
    at: int
    terms: Terms
    text: str
    when: When | None
    scale: float | None
    unit: Unit | None
    relation: str | None


def _period(headers: Iterable[Header]) -> When | None:
    """One period from several lines: each adds what the ones before leave out."""
    each = [max(header.periods, key=lambda when: when.order) for header in headers if header.periods]
    return reduce(combine, each) if each else None


def _first_scale(headers: Iterable[Header]) -> float | None:
    return next((header.scale for header in headers if header.scale), None)


def _first_unit(headers: Iterable[Header]) -> Unit | None:
    return next((header.unit for header in headers if header.unit), None)


def _relation(headers: Iterable[Header]) -> str | None:
    cues = {term for header in headers for term in header.terms if term[0] == "~"}
    return "change" if cues & {CHANGE, "~yearly", "~sequential"} else "average" if "~average" in cues else None


class TableFacts:
    """One table, with what its headers say worked out once."""

    def __init__(self, table: Table, source: str, group: int, settings: Settings) -> None:
        self.table, self.source, self.group, self.settings = table, source, group, settings
        self.stub = [read_header(text) for text in table.stub]
        self.headings = [read_header(text) for text in reversed(table.headings[-4:])]
        caption = [read_header(table.before[-_CAPTION:])] if table.before else []
        heads = [[read_header(text) for text in column] for column in table.columns]
        everywhere = set(heads[0]).intersection(*heads) if len(heads) > 1 else set()
        self.around = [*self.stub, *sorted(everywhere, key=lambda h: h.text), *caption, *self.headings]
        self.scale = _first_scale([*self.around, *(h for column in heads for h in column)]) or settings.scale
        noted = _first_unit(
            h
            for h in self.around
            if h.unit and (h.unit.dimension == MONEY or len(h.text) < 25 or (len(h.text) < 60 and "(%" in h.text))
        )
        self.unit = noted if noted and noted.dimension != MONEY else None
        self.currency = noted if noted and noted.dimension == MONEY else settings.currency
        self._of_rates = not (self.scale or self.currency) and bool(_IN_PERCENT.search(table.before[-_CAPTION:]))
        self.columns = self._read_columns(heads, everywhere)
        self._kinds: dict[tuple[Terms, str | None], list[_Column]] = {}
        for column in self.columns:
            self._kinds.setdefault((column.terms, column.relation), []).append(column)
        self.title = header_terms(self.around) - settings.entity
        self.heading = header_terms(self.headings[:1]) - settings.entity
        titles = {
            term
            for header in (*self.headings[:3], *caption, *self.stub)
            if len(header.text) < 120
            for term in header.terms
        }
        own_titles = (
            h for h in (*self.headings[:3], *caption, *self.stub) if len(header_terms([h]) - settings.entity - SOFT) < 3
        )
        self.primary = (
            any(_MAIN_STATEMENTS.intersection(h.terms) for h in own_titles) and not titles & _NOT_WHOLE_COMPANY
        )
        last = header_terms(map(read_header, table.rows[-1].labels)) if table.rows else NO_TERMS
        if "total" in last or len(table.rows) < 8:  # the rows above a total are its parts
            self.title |= frozenset(term for term in last if is_item(term) and not self.primary)
        self.title |= titles & STATEMENTS
        self.cues = _CUES & {
            term for header in (*self.around, *(h for column in heads for h in column)) for term in header.terms
        }

    def _read_columns(self, heads: list[list[Header]], everywhere: set[Header]) -> list[_Column]:
        single = [h for h in self.around if len({when.year for when in h.periods}) == 1]
        has_periods = any(h.periods for column in heads for h in column)
        outer = _period(self.stub) or (_period(single[:1]) if not has_periods else None)
        spans = {h.periods[0]._replace(year=None) for h in self.around if len(h.periods) == 1 and len(h.text) < 60}
        outer = outer or (spans.pop() if len(spans) == 1 and has_periods else self.settings.period)
        columns: list[_Column] = []
        for at, headers in enumerate(heads):
            own = [header for header in headers if header not in everywhere]
            when, relation = _period(reversed(headers)), _relation(own)
            if any(len({w.year for w in header.periods}) > 1 and not _SPAN.search(header.text) for header in own):
                relation = "change"
            if relation == "change" and not (when and when.year):
                compared = [c.when for c in columns if c.when and c.when.year and not c.relation][-2:]
                when = max(compared, key=lambda w: w.order, default=when)
            if when and outer:
                when = (
                    when.within(outer._replace(months=None) if when.quarter else outer)
                    if not when.year
                    else combine(when, outer._replace(year=None) if not when.quarter else When())
                )
            if when is None and outer and any(_EARLIER.match(header.text) for header in own):
                when = outer.previous()
            cells = [cell.text for row in self.table.rows[:40] if at < len(row.cells) and (cell := row.cells[at])]
            unit = _first_unit(reversed(headers))
            if cells and "%" in cells[0] and not any(_CURRENCY.search(cell) or "," in cell for cell in cells):
                unit = PERCENT_UNIT
            elif unit == PERCENT_UNIT and len(cells) > 2 and all(_THOUSANDTHS.fullmatch(cell) for cell in cells):
                unit = None  # ".472" under "FG%" is a fraction
            text = " ".join(_without_periods(header) for header in own if header_terms([header]) or _relation([header]))
            terms = header_terms(own) - self.settings.entity
            columns.append(_Column(at, terms, text, when or outer, _first_scale(reversed(headers)), unit, relation))
        return self._as_quarters(columns)

    def _as_quarters(self, columns: list[_Column]) -> list[_Column]:
        """Sales under four quarter-ends are each quarter's, though the last date is also the year's end."""
        dates = {c.at: c.when for c in columns if c.when and c.when.month and not c.when.months}
        ends = {when.month or 0 for when in dates.values()}
        if len(ends) != 4 or len({month % 3 for month in ends}) > 1 or "@revenue" not in self._rows_naming:
            return columns
        return [c._replace(when=dates[c.at]._replace(months=3)) if c.at in dates else c for c in columns]

    @cached_property
    def _total_row(self) -> Row | None:
        """A last row that is the sum of the others, whatever it is called."""
        rows = self.table.rows
        if not 3 < len(rows) < 200 or not self.columns or (not self.table.records and len(rows[-1].labels) != 1):
            return None
        first = [self._quantities(cell.text)[:1] if row.cells and (cell := row.cells[0]) else [] for row in rows]
        sizes = [quantity.size for quantities in first for quantity in quantities]
        adds_up = len(sizes) == len(rows) and sizes[-1] > 0 and abs(2 * sizes[-1] - sum(sizes)) <= 0.002 * sizes[-1]
        return rows[-1] if adds_up and not names_item(header_terms(self._labels(rows[-1]))) else None

    @cached_property
    def _rows_naming(self) -> Counter[str]:
        return Counter(term for row in self.table.rows for term in header_terms(self._labels(row)))

    def _stands_for(self, row: Row) -> str:
        """The item that a statement's row opens with, if no other row has it: "Receivables, net and other"."""
        tokens = tokenize(row.labels[0], quantities=False) if self.primary and len(row.labels) == 1 else []
        if len(tokens) < 3 or (item := tokens[0].term) not in ITEMS or ITEMS[item].everyday:
            return ""
        goes_on = tokens[1].text in _GOES_ON and (RESTRICTING - {"other"}).isdisjoint(t.term for t in tokens)
        return item if goes_on and self._rows_naming[item] == 1 else ""

    def take_topic(self, terms: set[str]) -> None:
        """A table whose rows name no item, such as a list of countries, is about the items of the text around it."""
        rows = header_terms(read_header(label) for row in self.table.rows for label in (*row.labels, *row.sections))
        if not names_item(rows | self.title) and not any(names_item(column.terms) for column in self.columns):
            self.title |= frozenset(filter(is_item, terms))

    def _labels(self, row: Row) -> list[Header]:
        """A bare 3 under "quarter" or "month" is a period."""
        stub = (
            self.table.stub[-len(row.labels) :] if len(self.table.stub) >= len(row.labels) else ("",) * len(row.labels)
        )
        return [read_header(_as_period(label, head.lower())) for label, head in zip(row.labels, stub, strict=False)]

    @property
    def periods(self) -> list[When]:
        """The periods of its columns, or else of its rows."""
        across = [column.when for column in self.columns if column.when and column.when.year]
        if across or not self.table.records:
            return across
        return [when for row in self.table.rows[-200:] if (when := _period(self._labels(row))) and when.year]

    def series(self, row: Row) -> Iterator[Series]:
        """A series for each kind of column in a row."""
        labels = self._labels(row)
        sections = [read_header(section) for section in reversed(row.sections)]
        name, section = header_terms(labels), per_share(header_terms(sections))
        if not any(map(is_specific, name)) and not _period(labels):  # a total takes its section's name
            name = (name or frozenset({"total"})) | header_terms(sections[:1])
        if row is self._total_row:
            name |= {"total"}
        cues = self.cues.union(*(header.terms for header in (*labels, *sections))) & _CUES
        own = _relation(labels) or ("change" if _relation(sections[:1]) == "change" else None)
        each = "@eps" in section and names_item(name) and any("." in cell.text for cell in row.cells if cell)
        name = per_share(name | ({PER_SHARE} if each else NO_TERMS))  # else it is the amount that is shared out
        label = " ".join(row.labels) or f"Total {' '.join(row.sections[-1:])}".strip()
        if row.sections and row.labels and not names_item(header_terms(labels) if each else name):
            label = f"{row.sections[-1].rstrip(': ')}: {label}"
        for (terms, relation), columns in self._kinds.items():
            if any(column.at < len(row.cells) and row.cells[column.at] for column in columns):
                full = (name - self.settings.entity or name) | terms
                yield Series(
                    self.source, f"{label}, {columns[0].text}".strip(", "), full,
                    section - self.settings.entity, self.title,
                    partial(self._entries, row, columns), partial(_quote, row), self.group, self.heading,
                    row=name, header=columns[0].text, line=id(row), column=columns[0].at, page=self.table.page,
                    relation=relation or own, primary=self.primary, stands_for=self._stands_for(row),
                    records=self.table.records,
                    cues=cues, rate_like=self._of_rates or _is_rate(full | header_terms(sections[:1])),
                )  # fmt: skip

    def _entries(self, row: Row, columns: list[_Column], series: Series) -> list[Entry]:
        labels = self._labels(row)
        sections = [read_header(section) for section in reversed(row.sections)]
        loss = next((header.sign for header in labels if header.sign), 0) < 0
        signed = any(ITEMS[term].signed for term in series.name if term in ITEMS)
        named = series.name | series.section
        each = PER_SHARE in named or any(ITEMS[term].unit == "each" for term in named if term in ITEMS)
        entries = []
        for column in columns:
            cell = row.cells[column.at] if column.at < len(row.cells) else None
            if not cell:
                continue
            quantities = self._quantities(cell.text)
            for at, quantity in enumerate(quantities[:3]):
                typed = cell.number if at == 0 else None
                number = float(quantity.number if typed is None else abs(typed))
                negative = (
                    quantity.sign < 0 or (quantity.bracketed and at == 0) or (loss and signed and not series.relation)
                )
                unit = quantity.unit or self._noted_unit(labels, sections, column, quantities, at)
                currency = self._currency(row, column)
                scale = self._scale(
                    quantity,
                    unit,
                    [*labels, *sections],
                    column,
                    each and (quantity.step < 0.1 or "@eps" in named) and number < 1000,
                )
                step = quantity.step if typed is None else min(quantity.step, 10.0 ** int(typed.as_tuple().exponent))
                entries.append(
                    Entry(
                        series, -number if negative else number, step, scale, unit,
                        self._when(labels, sections, column), cell.where or row.where, quantity.qualifier,
                        ambiguous=quantity.ambiguous and typed is None,
                        currency=None if series.rate_like or self._is_count(series, column) else currency,
                    )
                )  # fmt: skip
        return entries

    def _quantities(self, text: str) -> list[Quantity]:
        if re.search(r"[A-Za-z]{3}|\d[/-]\d+[/-]", text) and find_periods(text):
            return []
        return find_quantities(re.sub(r"(?<=[-−$(]) +", "", text.partition("±")[0]), self.settings.mark)

    def _noted_unit(
        self, labels: list[Header], sections: list[Header], column: _Column, quantities: list[Quantity], at: int
    ) -> Unit | None:
        counted = len(quantities) == 2 and quantities[1].bracketed and quantities[0].step == 1  # "n (%)"
        if len(quantities) > 1:
            return PERCENT_UNIT if counted and at == 1 else None
        units = [unit for unit in (_first_unit(labels), column.unit, _first_unit(sections), self.unit) if unit]
        unit = next(
            (unit for unit in units[:2] if unit.dimension != MONEY or unit.scale != 1), units[0] if units else None
        )
        is_large = unit and unit.dimension == PERCENT and quantities[0].number >= 1000
        return None if is_large else unit

    def _currency(self, row: Row, column: _Column) -> Unit | None:
        if self.currency is None:
            shown = next(
                (c.text for r in (row, *self.table.rows[:3]) for c in r.cells if c and _CURRENCY.search(c.text)), ""
            )
            return next((quantity.unit for quantity in self._quantities(shown)), None)
        return column.unit if column.unit and column.unit.dimension == MONEY else self.currency

    def _is_count(self, series: Series, column: _Column) -> bool:
        """Whether a column of whole numbers in stored data counts things, whatever currency the data has."""
        cells = (row.cells[column.at] for row in self.table.rows[:20] if column.at < len(row.cells))
        whole = all(cell.text.isdecimal() for cell in cells if cell)
        return (
            self.table.records
            and whole
            and not column.unit
            and not names_item(series.name)
            and not series.name & _MONEY_WORDS
        )

    def _scale(
        self, quantity: Quantity, unit: Unit | None, labels: list[Header], column: _Column, each: bool
    ) -> float | None:
        if quantity.scale or (unit and unit.scale != 1):
            return (quantity.scale or 1) * (unit.scale if unit else 1)
        if each or (unit and unit.dimension != MONEY):
            return (_first_scale(labels) if unit and unit.dimension != PERCENT else None) or 1.0
        return _first_scale(labels) or column.scale or self.scale

    @staticmethod
    def _when(labels: list[Header], sections: list[Header], column: _Column) -> When | None:
        """A row such as "Balance at June 30, 2021" dates itself; "Notes due 2030" under a dated column does not."""
        when = _period(labels) or _period(sections[:1]) or _period(sections[1:])
        if when is None or column.when is None:
            return when or column.when
        only_a_period = not any(
            map(is_specific, header_terms(header for header in (*labels, *sections) if header.periods))
        )
        if column.when.year and not (when.year and (when.month or only_a_period)):
            return combine(column.when, when) if only_a_period else column.when
        return when.within(column.when) if not (when.year and column.when.year) else when


def _is_rate(terms: Terms) -> bool:
    return bool(terms & _RATE_WORDS) or any(ITEMS[term].unit == "%" for term in terms if term in ITEMS)


def _quote(row: Row) -> str:
    return " | ".join((*row.labels, *(cell.text for cell in row.cells if cell)))


def _as_period(label: str, head: str) -> str:
    if label.isdecimal() and head in ("quarter", "qtr", "q") and 0 < int(label) < 5:
        return f"Q{int(label)}"
    return (
        f"in {calendar.month_name[int(label)]}"
        if label.isdecimal() and head == "month" and 0 < int(label) < 13
        else label
    )


def _without_periods(header: Header) -> str:
    text = header.text
    for start, end, _ in reversed(find_periods(text) if header.periods else []):
        text = text[:start] + text[end:]
    return " ".join(text.split())
