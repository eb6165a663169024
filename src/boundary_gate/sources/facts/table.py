"""Turn a table into series: the one place where a cell gets its label and period."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property, partial

from boundary_gate.language.claims.basis import BASES
from boundary_gate.language.claims.figure import NO_TERMS, Terms
from boundary_gate.language.claims.labels import header_terms, names_item
from boundary_gate.language.parse.headers import Header, read_header
from boundary_gate.language.parse.periods import When, combine
from boundary_gate.language.parse.quantities import Quantity
from boundary_gate.language.parse.tokens import tokenize
from boundary_gate.language.parse.units import MONEY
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
from boundary_gate.sources.facts.cells import label_figures, label_headers, read_labels
from boundary_gate.sources.facts.columns import (
    Column,
    column_headers,
    dates_only_change,
    is_base,
    period_of,
    read_columns,
    relation_of,
)
from boundary_gate.sources.facts.currencies import read_note
from boundary_gate.sources.facts.entries import Entry, Series
from boundary_gate.sources.facts.measures import Measures
from boundary_gate.sources.facts.movements import movement_periods
from boundary_gate.sources.facts.settings import Settings
from boundary_gate.sources.facts.signs import counts_falls, is_direction, is_loss, shows_fall, trends_down
from boundary_gate.sources.readers.layout.words import is_period

_RATE_WORDS = frozenset(map(stem, words("rates")))
_MAIN_STATEMENTS = STATEMENTS - {"@filing"}
_NOT_WHOLE_COMPANY = frozenset(map(stem, words("partial_statements")))
_CUES = frozenset(("~share", "~average", "~forecast", "~assumed", "~outside"))
_FORECAST = frozenset({"~forecast"})
_ACTUAL = re.compile(r"\b(?:ended|actuals?)\b", re.I)
_NAMED_ASIDE = re.compile(r"(?!(?i:loss|net|down))[A-Za-z]{3}[A-Za-z ]* \(\d+\)$")  # "All (197)" counts them
_GOES_ON = (",", "(", "—", "–", "-", "and", "&", "including")
_CAPTION = 300  # characters of a lead-in that are read as the table's


class TableFacts:
    """One table, with what its headers say worked out once."""

    def __init__(self, table: Table, source: str, group: int, settings: Settings) -> None:
        self.table, self.source, self.group, self.settings = table, source, group, settings
        self.stub = [read_note(text) for text in table.stub]
        self.headings = [read_note(text) for text in reversed(table.headings[-4:])]
        caption = [read_note(_caption(table.before))] if table.before else []
        heads = [[read_note(text) for text in column] for column in column_headers(table)]
        everywhere = set(heads[0]).intersection(*heads) if len(heads) > 1 else set()
        self.around = [*self.stub, *sorted(everywhere, key=lambda h: h.text), *caption, *self.headings]
        self._has_dated_columns = any(h.periods and not is_base(h) for column in heads for h in column)
        self.columns = self._read_columns(heads, everywhere)
        self.measures = Measures(table, self.around, heads, self.columns, settings)
        self._kinds: dict[tuple[Terms, str | None, str, Terms], list[Column]] = {}
        forecasts = self._forecast_columns(heads, caption)
        wordings: defaultdict[object, set[str]] = defaultdict(set)
        for column in self.columns:
            wordings[column.terms, column.relation, column.when].add(column.text)
        for column in self.columns:
            is_twin = len(wordings[column.terms, column.relation, column.when]) > 1  # "with debt", "without debt"
            wording = column.text if column.since or is_twin or not (column.terms or column.relation) else ""
            kind = (
                column.terms,
                column.relation,
                wording,
                column.cues | (_FORECAST if column.at in forecasts else set()),
            )
            self._kinds.setdefault(kind, []).append(column)
        self._headless = len(heads) > 1 and not any(heads) and not table.records and not settings.period
        # A row with no label sums up the others only if they have one.
        self._is_unlabelled = len(table.rows) > 1 and not any(row.labels or row.sections for row in table.rows)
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
        self.cues -= {"~forecast"}

    def _forecast_columns(self, heads: list[list[Header]], caption: list[Header]) -> set[int]:
        """The columns that say that they are guidance; or else, under such a title, those that are not over yet."""
        own = {at for at, column in enumerate(heads) if any("~forecast" in header.terms for header in column)}
        if own or not any("~forecast" in header.terms for header in (*self.stub, *caption, *self.headings[:2])):
            return own
        return {at for at, column in enumerate(heads) if not any(_ACTUAL.search(header.text) for header in column)}

    def _read_columns(self, heads: list[list[Header]], everywhere: set[Header]) -> list[Column]:
        single = [h for h in self.around if len({when.year for when in h.periods}) == 1]
        # Beside "Change, 2009 to 2019", the other columns are still of the title's year.
        has_periods = self._has_dated_columns and not all(map(dates_only_change, heads))
        outer = period_of(self.stub) or (period_of(single[:1]) if not has_periods else None)
        spans = {h.periods[0]._replace(year=None) for h in self.around if len(h.periods) == 1 and len(h.text) < 60}
        outer = outer or (spans.pop() if len(spans) == 1 and has_periods else self.settings.period)
        return self._as_quarters(read_columns(self.table, heads, everywhere, outer, self.settings.entity))

    def _as_quarters(self, columns: list[Column]) -> list[Column]:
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
        if names_item(header_terms(self._labels(rows[-1]))) or not all(row.cells and row.cells[0] for row in rows):
            return None
        first = [self.measures.quantities(cell.text)[:1] for row in rows if (cell := row.cells[0])]
        sizes = [quantity.size for quantities in first for quantity in quantities]
        adds_up = len(sizes) == len(rows) and sizes[-1] > 0 and abs(2 * sizes[-1] - sum(sizes)) <= 0.002 * sizes[-1]
        return rows[-1] if adds_up else None

    @cached_property
    def _rows_naming(self) -> Counter[str]:
        return Counter(term for row in self.table.rows for term in header_terms(self._labels(row)))

    @cached_property
    def _uses(self) -> Counter[tuple[str, tuple[str, ...]]]:
        """How many nested rows share their nearest section and their labels, which then do not tell them apart."""
        return Counter((row.sections[-1], row.labels) for row in self.table.rows if len(row.sections) > 1)

    @cached_property
    def _movements(self) -> dict[int, When]:
        """The periods of the rows between balances, by each row's identity, unless the columns give periods."""
        rows = self.table.rows
        if len(rows) > 200 or self._has_dated_columns or any(len(row.labels) > 1 for row in rows):
            return {}
        if self.table.records and any(is_period(label) for row in rows for label in row.labels):
            return {}  # a log, in which some rows lack their date
        return {id(rows[at]): when for at, when in movement_periods(list(map(self._labels, rows)))}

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
        return read_labels(self.table, row)

    @property
    def periods(self) -> list[When]:
        """The periods of its columns, or else of its rows."""
        across = [column.when for column in self.columns if column.when and column.when.year]
        if across or not self.table.records:
            return across
        return [when for row in self.table.rows[-200:] if (when := period_of(self._labels(row))) and when.year]

    def series(self, row: Row) -> Iterator[Series]:
        """A series for each kind of column in a row."""
        labels = self._labels(row)
        sections = [read_header(section) for section in reversed(row.sections)]
        name, section = header_terms(labels), per_share(header_terms(sections))
        if not (
            self._is_unlabelled or any(map(is_specific, name)) or period_of(labels)
        ):  # a total takes its section's name
            name = (name or frozenset({"total"})) | header_terms(sections[:1])
        if row is self.table.rows[-1] and row is self._total_row:
            name |= {"total"}
        cues = self.cues.union(*(header.terms for header in (*labels, *sections))) & _CUES
        naming = [label for label in labels if len(labels) == 1 or not is_direction(label.text)]
        own = relation_of(naming) or ("change" if relation_of(sections[:1]) == "change" else None)
        each = "@eps" in section and names_item(name) and any("." in cell.text for cell in row.cells if cell)
        name = per_share(name | ({PER_SHARE} if each else NO_TERMS))  # else it is the amount that is shared out
        label = " ".join(row.labels or (() if self._is_unlabelled else ("Total", *row.sections[-1:])))
        basis = _basis_of(sections) if name.isdisjoint(BASES) else NO_TERMS
        name |= basis
        if row.sections and row.labels and (basis or not names_item(header_terms(labels) if each else name)):
            shown = row.sections if self._uses[row.sections[-1], row.labels] > 1 else row.sections[-1:]
            label = ": ".join((*(text.rstrip(": ") for text in shown), label))
        if "total" not in name:  # a part is no total, though it stands under one
            section -= {"total"}
        narrowing, quote, stands_for = section - self.settings.entity, partial(quote_row, row), self._stands_for(row)
        headless = self._headless and not period_of((*labels, *sections))
        inverted = any(map(counts_falls, (*row.labels, *row.sections[-1:])))
        subject = name - self.settings.entity or name
        rate_like = self.measures.of_rates or _is_rate(subject | header_terms(sections[:1]))
        for (terms, relation, _, own_cues), columns in self._kinds.items():
            if any(column.at < len(row.cells) and row.cells[column.at] for column in columns):
                yield Series(
                    self.source, f"{label}, {columns[0].text}".strip(", "), subject | terms, narrowing, self.title,
                    partial(self._entries, row, columns), quote, self.group, self.heading,
                    row=name, header=columns[0].text, line=id(row), column=columns[0].at, page=self.table.page,
                    relation=relation or own, primary=self.primary, stands_for=stands_for, records=self.table.records,
                    cues=cues | own_cues,
                    rate_like=rate_like or _is_rate(terms), headless=headless,
                    inverted=inverted or counts_falls(columns[0].text),
                )  # fmt: skip
        if any(row.cells):
            yield from self._label_series(row, name, narrowing)

    def _label_series(self, row: Row, name: Terms, section: Terms) -> Iterator[Series]:
        """A series for each label that states figures."""
        for at, (label, header) in enumerate(zip(row.labels, label_headers(self.table, row), strict=True)):
            if quantities := label_figures(label, header, self.settings.mark):
                terms = header_terms([read_header(header)])
                yield Series(
                    self.source, f"{' '.join(row.labels)}, {header}".strip(", "), name | terms, section, self.title,
                    partial(self._label_entries, row, quantities), partial(quote_row, row), self.group, self.heading,
                    row=name, header=header, line=id(row), column=len(self.columns) + at, page=self.table.page,
                    in_label=True,
                )  # fmt: skip

    def _label_entries(self, row: Row, quantities: tuple[Quantity, ...], series: Series) -> list[Entry]:
        when = period_of(self._labels(row))
        entries = []
        for part, quantity in enumerate(quantities):
            unit = quantity.unit
            scale: float | None = (quantity.scale or 1) * (unit.scale if unit else 1)
            if not quantity.scale and quantity.dimension == MONEY and quantity.step >= 0.1:
                scale = self.measures.scale or scale
            number = -quantity.size if quantity.sign < 0 else quantity.size
            entries.append(
                Entry(series, number, quantity.step, scale, unit, when, row.where, quantity.qualifier, part=part)
            )
        return entries

    def _entries(self, row: Row, columns: list[Column], series: Series) -> list[Entry]:
        labels = self._labels(row)
        sections = [read_header(section) for section in reversed(row.sections)]
        signed = any(ITEMS[term].signed for term in series.name if term in ITEMS)
        years = {c.when.year for c in columns if c.when and c.when.year and c.at < len(row.cells) and row.cells[c.at]}
        entries = []
        for column in columns:
            cell = row.cells[column.at] if column.at < len(row.cells) else None
            if not cell:
                continue
            when = None if series.headless else self._when(labels, sections, column, len(years) > 1)
            when = self._movements.get(id(row), when)
            for at, measured in enumerate(self.measures.read(series, row, column, labels, sections)):
                quantity = measured.quantity
                typed = cell.number if at == 0 else None
                in_brackets = quantity.bracketed and at == 0 and not column.asides
                in_brackets = in_brackets and (bool(quantity.unit) or not _NAMED_ASIDE.match(cell.text))
                of_money = (
                    measured.unit.dimension == MONEY if measured.unit else bool(measured.currency or measured.scale)
                )
                loss = signed and not series.relation and is_loss(labels, of_money=of_money)
                falls = at == 0 and shows_fall(cell.text, is_change=series.relation == "change")
                falls = falls or (column.relation == "change" and not quantity.sign and trends_down(self.table, row))
                negative = quantity.sign < 0 or in_brackets or loss or falls
                step = quantity.step if typed is None else min(quantity.step, 10.0 ** int(typed.as_tuple().exponent))
                entries.append(
                    Entry(
                        series, -measured.number if negative else measured.number, step, measured.scale, measured.unit,
                        when, cell.where or row.where, quantity.qualifier,
                        ambiguous=quantity.ambiguous and typed is None, currency=measured.currency, part=at,
                        since=column.since,
                    )
                )  # fmt: skip
        return entries

    @staticmethod
    def _when(labels: list[Header], sections: list[Header], column: Column, across_years: bool) -> When | None:
        """A row such as "Balance at June 30, 2021" dates itself; "Notes due 2030" under a dated column does not."""
        when = _row_period(labels, sections)
        if when is None or column.when is None:
            return when or column.when
        only_a_period = not any(
            map(is_specific, header_terms(header for header in (*labels, *sections) if header.periods))
        )
        if column.when.quarter and only_a_period and when in (When(when.year), When(when.year, months=12)):
            return column.when._replace(year=when.year or column.when.year)  # a block of rows for each year
        # The date in the name of a row that has figures for several years cannot be that of them all.
        dates_itself = only_a_period or (when.month and not (across_years and period_of(labels)))
        if column.when.year and not (when.year and dates_itself):
            return combine(column.when, when) if only_a_period else column.when
        return when.within(column.when) if not (when.year and column.when.year) else when


def _row_period(labels: list[Header], sections: list[Header]) -> When | None:
    """The nearest period. "Second quarter" takes its year from a section such as "2024"."""
    when = period_of(labels) or period_of(sections[:1]) or period_of(sections[1:])
    if when and not when.year and (when.quarter or when.month):
        years = (outer for header in sections if is_period(header.text) and (outer := period_of([header])))
        return when.within(next((outer for outer in years if outer.year), None))
    return when


def _caption(lead_in: str) -> str:
    """Its end. Cut anywhere, "$3 billion of" could open with a word that reads as the table's scale."""
    return lead_in if len(lead_in) <= _CAPTION else f"… {lead_in[-_CAPTION:]}"


def _basis_of(sections: list[Header]) -> Terms:
    """A section that is called only "Non-GAAP" is a part of each of its rows' names."""
    terms = header_terms(sections[:1])
    return terms & BASES if len(terms & BASES) == 1 and terms - SOFT <= BASES else NO_TERMS


def _is_rate(terms: Terms) -> bool:
    return bool(terms & _RATE_WORDS) or any(ITEMS[term].unit == "%" for term in terms if term in ITEMS)


def quote_row(row: Row) -> str:
    return " | ".join((*row.labels, *(cell.text for cell in row.cells if cell)))
