"""Turn a table into series: the one place where a cell gets its label, period, scale and unit."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property, partial

from boundary_gate.language.claims.basis import BASES
from boundary_gate.language.claims.figure import NO_TERMS, Terms
from boundary_gate.language.claims.labels import header_terms, names_item
from boundary_gate.language.parse.headers import MONEY_TERMS, Header, read_header
from boundary_gate.language.parse.periods import When, combine
from boundary_gate.language.parse.quantities import Quantity, read_millicores
from boundary_gate.language.parse.tokens import tokenize
from boundary_gate.language.parse.units import MONEY, PERCENT, Unit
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
from boundary_gate.sources.facts.cells import cell_figures, label_figures, label_headers, read_labels
from boundary_gate.sources.facts.columns import (
    CURRENCY_SIGN,
    Column,
    first_scale,
    first_unit,
    period_of,
    read_columns,
    relation_of,
    with_quarters,
)
from boundary_gate.sources.facts.currencies import read_note
from boundary_gate.sources.facts.entries import Entry, Series
from boundary_gate.sources.facts.settings import Settings
from boundary_gate.sources.facts.shares import counts_shares
from boundary_gate.sources.facts.signs import LEDGER_SIDE, TRIANGLE, counts_falls, is_japanese, is_ledger
from boundary_gate.sources.facts.units import labels_with_units, noted_unit
from boundary_gate.sources.readers.fields import words as key_words
from boundary_gate.sources.readers.layout.words import WORDS, words_of

_RATE_WORDS = frozenset(map(stem, words("rates")))
_MAIN_STATEMENTS = STATEMENTS - {"@filing"}
_NOT_WHOLE_COMPANY = frozenset(map(stem, words("partial_statements")))
_CUES = frozenset(("~share", "~average", "~forecast", "~assumed", "~outside"))
_FORECAST = frozenset({"~forecast"})
_IN_PERCENT = re.compile(r"(?:[(,] ?|\bin )(?:%|per ?cent)\)")
_COUNTED = words("year_like", "counted")
_PRICE_EACH = re.compile(r"weighted[ -]average.*(?:price|fair value)|(?:exercise|average) price", re.I)
_ACTUAL = re.compile(r"\b(?:ended|actuals?)\b", re.I)
_GOES_ON = (",", "(", "—", "–", "-", "and", "&", "including")
_MOST_SHARES = 1e11  # No company has more, so a note's scale cannot be meant for such a count.
_CAPTION = 300  # characters of a lead-in that are read as the table's


class TableFacts:
    """One table, with what its headers say worked out once."""

    def __init__(self, table: Table, source: str, group: int, settings: Settings) -> None:
        self.table, self.source, self.group, self.settings = table, source, group, settings
        self.stub = [read_note(text) for text in table.stub]
        self.headings = [read_note(text) for text in reversed(table.headings[-4:])]
        caption = [read_note(_caption(table.before))] if table.before else []
        heads = [[read_note(text) for text in column] for column in with_quarters(table)]
        everywhere = set(heads[0]).intersection(*heads) if len(heads) > 1 else set()
        self.around = [*self.stub, *sorted(everywhere, key=lambda h: h.text), *caption, *self.headings]
        # A note such as "(in millions)" may stand over one column and be meant for all. "Sales ($m)" is not.
        notes = [h for column in heads for h in column if h.scale and _is_note(h)]
        self.scale = first_scale([*self.around, *notes]) or settings.scale
        if not self.scale and any(
            cell and CURRENCY_SIGN.search(cell.text) for row in table.rows[:3] for cell in row.cells
        ):
            self.scale = settings.money_scale
        self.share_scale = next((h.share_scale for h in (*self.around, *notes) if h.share_scale), None)
        self.minor = next((h.minor for h in self.around if h.minor), None)
        noted = first_unit(
            h
            for h in self.around
            if h.unit
            and not h.minor
            and (h.unit.dimension == MONEY or len(h.text) < 25 or (len(h.text) < 60 and "(%" in h.text))
        )
        self.unit = noted if noted and noted.dimension != MONEY else None
        self.currency = noted if noted and noted.dimension == MONEY else settings.currency
        self._of_rates = not (self.scale or self.currency) and bool(_IN_PERCENT.search(table.before[-_CAPTION:]))
        self._shown_units: dict[str, Unit | None] = {}
        self.columns = self._read_columns(heads, everywhere)
        self._kinds: dict[tuple[Terms, str | None, str, Terms], list[Column]] = {}
        forecasts = self._forecast_columns(heads, caption)
        for column in self.columns:
            wording = column.text if column.since or not (column.terms or column.relation) else ""
            kind = (
                column.terms,
                column.relation,
                wording,
                column.cues | (_FORECAST if column.at in forecasts else set()),
            )
            self._kinds.setdefault(kind, []).append(column)
        self._headless = len(heads) > 1 and not any(heads) and not table.records and not settings.period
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
        has_periods = any(h.periods for column in heads for h in column)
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
        return read_labels(self.table, row)

    def _quantities(self, text: str) -> list[Quantity]:
        if text.endswith(("r", "R")) and self._is_ledger:
            text = LEDGER_SIDE.sub("", text)
        elif TRIANGLE.search(text):
            text = TRIANGLE.sub("-", text) if self._is_japanese else re.sub("▼ ?", "-", text)
        return cell_figures(text, self.settings.mark)

    @cached_property
    def _is_japanese(self) -> bool:
        return is_japanese(self.table, self.around, self.columns, self.currency)

    @cached_property
    def _is_ledger(self) -> bool:
        return is_ledger(self.table)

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
        if not any(map(is_specific, name)) and not period_of(labels):  # a total takes its section's name
            name = (name or frozenset({"total"})) | header_terms(sections[:1])
        if row is self._total_row:
            name |= {"total"}
        cues = self.cues.union(*(header.terms for header in (*labels, *sections))) & _CUES
        own = relation_of(labels) or ("change" if relation_of(sections[:1]) == "change" else None)
        each = "@eps" in section and names_item(name) and any("." in cell.text for cell in row.cells if cell)
        name = per_share(name | ({PER_SHARE} if each else NO_TERMS))  # else it is the amount that is shared out
        label = " ".join(row.labels) or f"Total {' '.join(row.sections[-1:])}".strip()
        basis = _basis_of(sections) if name.isdisjoint(BASES) else NO_TERMS
        name |= basis
        if row.sections and row.labels and (basis or not names_item(header_terms(labels) if each else name)):
            label = f"{row.sections[-1].rstrip(': ')}: {label}"
        narrowing, quote, stands_for = section - self.settings.entity, partial(_quote, row), self._stands_for(row)
        headless = self._headless and not period_of((*labels, *sections))
        inverted = any(map(counts_falls, (*row.labels, *row.sections[-1:])))
        subject = name - self.settings.entity or name
        rate_like = self._of_rates or _is_rate(subject | header_terms(sections[:1]))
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
                    partial(self._label_entries, row, quantities), partial(_quote, row), self.group, self.heading,
                    row=name, header=header, line=id(row), column=len(self.columns) + at, page=self.table.page,
                    in_label=True,
                )  # fmt: skip

    def _label_entries(self, row: Row, quantities: tuple[Quantity, ...], series: Series) -> list[Entry]:
        when = period_of(self._labels(row))
        entries = []
        for part, quantity in enumerate(quantities):
            unit = quantity.unit
            scale: float | None = (quantity.scale or 1) * (unit.scale if unit else 1)
            if not quantity.scale and self.scale and quantity.dimension == MONEY and quantity.step >= 0.1:
                scale = self.scale
            number = -quantity.size if quantity.sign < 0 else quantity.size
            entries.append(
                Entry(series, number, quantity.step, scale, unit, when, row.where, quantity.qualifier, part=part)
            )
        return entries

    def _entries(self, row: Row, columns: list[Column], series: Series) -> list[Entry]:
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
            if cell.text.endswith("m") and quantities:
                read_millicores(quantities[0], series.label)
            shares = self._counts_shares(row, column)
            noting = labels_with_units(labels, column) if self.table.records else labels
            minor = self._minor(labels, column, series)
            is_count = series.rate_like or shares or (not minor and self._is_count(series, row, column))
            currency = None if is_count else self._currency(series, row, column)
            when = None if series.headless else self._when(labels, sections, column)
            for at, quantity in enumerate(quantities):
                typed = cell.number if at == 0 else None
                number = float(quantity.number if typed is None else abs(typed))
                in_brackets = quantity.bracketed and at == 0 and not column.asides
                negative = quantity.sign < 0 or in_brackets or (loss and signed and not series.relation)
                unit = quantity.unit or noted_unit(noting, sections, column, self.unit, quantities, at)
                if shares and unit and unit.dimension == MONEY and not quantity.unit:
                    unit = None
                is_each = each and not shares and (quantity.step < 0.1 or "@eps" in named) and number < 1000
                is_each = is_each or bool(_PRICE_EACH.search(column.text))
                scale = self._scale(quantity, unit, [*labels, *sections], column, is_each)
                if not quantity.scale and (not unit or (unit.dimension == MONEY and unit.scale == 1)):
                    scale = (
                        cell.scale
                        or minor
                        or (self._share_scale(number, labels, sections, column) if shares else scale)
                        or (1.0 if LEDGER_SIDE.search(cell.text) else None)  # A ledger is kept in whole amounts.
                    )
                if unit and unit.dimension == MONEY and unit.scale < 1 and self.currency:
                    unit = unit._replace(symbol=self.currency.symbol)  # Many currencies have cents.
                step = quantity.step if typed is None else min(quantity.step, 10.0 ** int(typed.as_tuple().exponent))
                entries.append(
                    Entry(
                        series, -number if negative else number, step, scale, unit, when, cell.where or row.where,
                        quantity.qualifier, ambiguous=quantity.ambiguous and typed is None, currency=currency,
                        part=at, since=column.since,
                    )
                )  # fmt: skip
        return entries

    def _counts_shares(self, row: Row, column: Column) -> bool:
        cell = row.cells[column.at]
        if not (self.scale or self.share_scale) or (cell and CURRENCY_SIGN.search(cell.text)):
            return False
        if any(other.shares for other in self.columns):
            return column.shares
        named = " ".join(row.labels)
        return counts_shares(named) or (
            any(map(counts_shares, row.sections[-1:]))
            and not any(cell and CURRENCY_SIGN.search(cell.text) for cell in row.cells)
            and WORDS["share_amounts"].isdisjoint(words_of(named))
            and not names_item(header_terms(self._labels(row)) - {"@shares"})
        )

    def _share_scale(self, number: float, labels: list[Header], sections: list[Header], column: Column) -> float | None:
        own = next((header.share_scale or header.scale for header in (*labels, *sections) if header.scale), None)
        in_column = column.scale if column.scale != self.scale else None
        scale = own or in_column or self.share_scale or self.scale
        return 1.0 if scale and number * scale > _MOST_SHARES else scale

    def _minor(self, labels: list[Header], column: Column, series: Series) -> float | None:
        """What a stored amount is multiplied by, if it is in cents or micros. The counts beside it are not."""
        if own := column.minor or next((header.minor for header in labels if header.minor), None):
            return own
        if not self.minor or series.rate_like:
            return None
        said = key_words(column.text or series.label)
        is_money = _names_money(series.name)
        is_plural = bool(said) and said[-1].endswith("s")
        return None if WORDS["counts"].intersection(said) or (is_plural and not is_money) else self.minor

    def _currency(self, series: Series, row: Row, column: Column) -> Unit | None:
        if self.currency is None:
            if not self.scale and column.at in self._unmarked_columns and not _names_money(series.name):
                return None
            shown = next(
                (c.text for r in (row, *self.table.rows[:3]) for c in r.cells if c and CURRENCY_SIGN.search(c.text)), ""
            )
            if shown not in self._shown_units:
                self._shown_units[shown] = next((quantity.unit for quantity in self._quantities(shown)), None)
            return self._shown_units[shown]
        return column.unit if column.unit and column.unit.dimension == MONEY else self.currency

    @cached_property
    def _unmarked_columns(self) -> set[int]:
        """The columns with a name of their own and no currency sign, which take none from their neighbours."""
        rows = self.table.rows[:40]
        marked = {at for row in rows for at, cell in enumerate(row.cells) if cell and CURRENCY_SIGN.search(cell.text)}
        names = {column.terms for column in self.columns if column.at in marked}
        return {column.at for column in self.columns if column.terms and column.terms not in names}

    def _is_count(self, series: Series, row: Row, column: Column) -> bool:
        """Whether whole numbers count things, whatever the currency: a stored column, or a row such as "Stores"."""
        cells = (other.cells[column.at] for other in self.table.rows[:20] if column.at < len(other.cells))
        if column.unit or _names_money(series.name):
            return False
        if self.table.records:
            # A sum of money may have thousands separators too, so with them the header must name things.
            names_things = not (_COUNTED | WORDS["counts"]).isdisjoint(key_words(column.text)[-1:])
            return all(
                (cell.text.replace(",", "") if names_things else cell.text).isdecimal() for cell in cells if cell
            )
        is_counted = len(row.labels) == 1 and row.labels[0].lower().rpartition(" ")[2] in _COUNTED
        return is_counted and not self.scale and all(cell.text.isdecimal() for cell in row.cells if cell)

    def _scale(
        self, quantity: Quantity, unit: Unit | None, labels: list[Header], column: Column, each: bool
    ) -> float | None:
        if quantity.scale or (unit and unit.scale != 1):
            return (quantity.scale or 1) * (unit.scale if unit else 1)
        if each or (unit and unit.dimension != MONEY):
            return (first_scale(labels) if unit and unit.dimension != PERCENT else None) or 1.0
        return first_scale(labels) or column.scale or self.scale

    @staticmethod
    def _when(labels: list[Header], sections: list[Header], column: Column) -> When | None:
        """A row such as "Balance at June 30, 2021" dates itself; "Notes due 2030" under a dated column does not."""
        when = period_of(labels) or period_of(sections[:1]) or period_of(sections[1:])
        if when is None or column.when is None:
            return when or column.when
        only_a_period = not any(
            map(is_specific, header_terms(header for header in (*labels, *sections) if header.periods))
        )
        if column.when.quarter and only_a_period and when in (When(when.year), When(when.year, months=12)):
            return column.when._replace(year=when.year or column.when.year)  # a block of rows for each year
        if column.when.year and not (when.year and (when.month or only_a_period)):
            return combine(column.when, when) if only_a_period else column.when
        return when.within(column.when) if not (when.year and column.when.year) else when


def _caption(lead_in: str) -> str:
    """Its end. Cut anywhere, "$3 billion of" could open with a word that reads as the table's scale."""
    return lead_in if len(lead_in) <= _CAPTION else f"… {lead_in[-_CAPTION:]}"


def _basis_of(sections: list[Header]) -> Terms:
    """A section that is called only "Non-GAAP" is a part of each of its rows' names."""
    terms = header_terms(sections[:1])
    return terms & BASES if len(terms & BASES) == 1 and terms - SOFT <= BASES else NO_TERMS


def _is_note(header: Header) -> bool:
    text = header.text.lower()
    return text.startswith(("(", "in ")) or " in " in text or bool(header.periods)


def _names_money(terms: Terms) -> bool:
    return names_item(terms) or not MONEY_TERMS.isdisjoint(terms)


def _is_rate(terms: Terms) -> bool:
    return bool(terms & _RATE_WORDS) or any(ITEMS[term].unit == "%" for term in terms if term in ITEMS)


def _quote(row: Row) -> str:
    return " | ".join((*row.labels, *(cell.text for cell in row.cells if cell)))
