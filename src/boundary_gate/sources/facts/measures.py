"""What a table's figures are measured in: the scale, unit and currency of each."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from boundary_gate.language.claims.figure import Terms
from boundary_gate.language.claims.labels import header_terms, names_item
from boundary_gate.language.parse.headers import Header
from boundary_gate.language.parse.keys import MONEY_TERMS
from boundary_gate.language.parse.quantities import Quantity, read_lone_m
from boundary_gate.language.parse.units import MONEY, PERCENT, Unit
from boundary_gate.language.parse.vocabulary import (
    ITEMS,
    PER_SHARE,
    words,
)
from boundary_gate.model.document import Row, Table
from boundary_gate.sources.facts.cells import cell_figures, read_labels
from boundary_gate.sources.facts.columns import (
    CURRENCY_SIGN,
    Column,
    first_scale,
    first_unit,
)
from boundary_gate.sources.facts.currencies import read_note
from boundary_gate.sources.facts.entries import Series
from boundary_gate.sources.facts.settings import Settings
from boundary_gate.sources.facts.shares import counts_shares
from boundary_gate.sources.facts.signs import LEDGER_SIDE, TRIANGLE, is_japanese, is_ledger
from boundary_gate.sources.facts.statistics import sections_over, settled_units
from boundary_gate.sources.facts.units import labels_with_units, noted_unit
from boundary_gate.sources.readers.fields import words as key_words
from boundary_gate.sources.readers.layout.words import WORDS, words_of

_IN_PERCENT = re.compile(r"(?:[(,] ?|\bin )(?:%|per ?cent)\)")
_COUNTED = words("year_like", "counted")
_PRICE_EACH = re.compile(r"weighted[ -]average.*(?:price|fair value)|(?:exercise|average) price", re.I)
_MOST_SHARES = 1e11  # No company has more, so a note's scale cannot be meant for such a count.


class Measured(NamedTuple):
    """One figure of a cell."""

    quantity: Quantity
    number: float
    """Without its sign."""
    scale: float | None
    unit: Unit | None
    currency: Unit | None


class Measures:
    """What the notes `around` one table and the `heads` of its columns say of its scales, units and currency."""

    def __init__(
        self, table: Table, around: list[Header], heads: list[list[Header]], columns: list[Column], settings: Settings
    ) -> None:
        self.table, self.around, self.columns, self.settings = table, around, columns, settings
        # A note such as "(in millions)" may stand over one column and be meant for all. "Sales ($m)" is not.
        notes = [h for column in heads for h in column if h.scale and _is_note(h)]
        self.scale = first_scale([*around, *notes]) or settings.scale
        if not self.scale and any(
            cell and CURRENCY_SIGN.search(cell.text) for row in table.rows[:3] for cell in row.cells
        ):
            self.scale = settings.money_scale
        self.share_scale = next((h.share_scale for h in (*around, *notes) if h.share_scale), None)
        self.minor = next(filter(None, map(_minor_of, around)), None)
        noted = first_unit(
            h
            for h in around
            if h.unit
            and not h.minor
            and (h.unit.dimension == MONEY or len(h.text) < 25 or (len(h.text) < 60 and "(%" in h.text))
        )
        # A key such as "stay_mo" names the rows, and is no note on the values.
        is_key = table.records and any(text.isidentifier() and read_note(text).unit == noted for text in table.stub)
        self.unit = noted if noted and noted.dimension != MONEY and not is_key else None
        self.currency = noted._replace(scale=1) if noted and noted.dimension == MONEY else settings.currency
        self.of_rates = not (self.scale or self.currency) and bool(_IN_PERCENT.search(table.before[-300:]))
        self._shown_units: dict[str, Unit | None] = {}

    def read(
        self, series: Series, row: Row, column: Column, labels: list[Header], sections: list[Header]
    ) -> Iterator[Measured]:
        """The figures of one cell."""
        if not (cell := row.cells[column.at]):
            return
        quantities = self.quantities(cell.text)
        if cell.text.endswith("m") and quantities:
            read_lone_m(quantities[0], series.label)
        named = series.name | series.section
        each = PER_SHARE in named or any(ITEMS[term].unit == "each" for term in named if term in ITEMS)
        shares = self._counts_shares(row, column)
        noting = labels_with_units(self.table, row, labels, column)
        outer = self.unit if self.unit and column.at not in self._money_columns else None
        minor = self._minor(labels, column, series)
        is_count = series.rate_like or shares or (not minor and self._is_count(series, row, column))
        currency = None if is_count else self._currency(series, row, column)
        settled = settled_units(cell.text, quantities, noting, sections, column)
        over = sections_over(noting, sections)
        for at, quantity in enumerate(quantities):
            number = float(quantity.number if at or cell.number is None else abs(cell.number))
            unit = quantity.unit or (
                settled[at] if settled else noted_unit(noting, over, column, outer, quantities, at)
            )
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
            if unit and unit.symbol == "USD" and unit.scale < 1 and self.currency and self.currency.symbol != "GBP":
                unit = unit._replace(symbol=self.currency.symbol)  # Many currencies have cents, but not the pound.
            yield Measured(quantity, number, scale, unit, currency)

    def quantities(self, text: str) -> list[Quantity]:
        """The figures of a cell as written, with the table's own ways to mark a sign."""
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
            and not names_item(header_terms(read_labels(self.table, row)) - {"@shares"})
        )

    def _share_scale(self, number: float, labels: list[Header], sections: list[Header], column: Column) -> float | None:
        own = next((header.share_scale or header.scale for header in (*labels, *sections) if header.scale), None)
        in_column = column.scale if column.scale != self.scale else None
        scale = own or in_column or self.share_scale or self.scale
        if scale and number * scale > _MOST_SHARES:
            # Beside amounts in millions, "439,606" shares are as likely thousands as ones.
            return None if scale > 1e3 and number < 1e7 else 1.0
        return scale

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
                self._shown_units[shown] = next((quantity.unit for quantity in self.quantities(shown)), None)
            return self._shown_units[shown]
        return column.unit if column.unit and column.unit.dimension == MONEY else self.currency

    @cached_property
    def _money_columns(self) -> set[int]:
        """The columns that show a currency sign."""
        rows = self.table.rows[:40]
        return {at for row in rows for at, cell in enumerate(row.cells) if cell and CURRENCY_SIGN.search(cell.text)}

    @cached_property
    def _unmarked_columns(self) -> set[int]:
        """The columns with a name of their own and no currency sign, which take none from their neighbours."""
        names = {column.terms for column in self.columns if column.at in self._money_columns}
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


def _minor_of(note: Header) -> float | None:
    """A caption such as "Fares (in cents)" names the unit itself."""
    is_minor = note.unit and note.unit.dimension == MONEY and note.unit.scale < 1 and not note.scale
    return note.minor or (note.unit.scale if note.unit and is_minor else None)


def _is_note(header: Header) -> bool:
    text = header.text.lower()
    return text.startswith(("(", "in ")) or " in " in text or bool(header.periods)


def _names_money(terms: Terms) -> bool:
    return names_item(terms) or not MONEY_TERMS.isdisjoint(terms)
