"""Source figures, grouped into series that share a label."""

from collections.abc import Callable
from dataclasses import dataclass, field
from decimal import Decimal
from typing import NamedTuple

from boundary_gate.language.claims.figure import NO_TERMS, Figure, Terms
from boundary_gate.language.parse.periods import When
from boundary_gate.language.parse.units import Unit
from boundary_gate.language.parse.writing import describe
from boundary_gate.model.records import Fact, Qualifier

_QUOTE_LENGTH = 200


class Amount(NamedTuple):
    """A value to hold a figure against."""

    value: float
    """In its unit, with any known scale applied."""
    slack: float
    """How far rounding may have moved it."""
    unit: Unit | None
    shown_in: float | None = 1.0
    """The scale that it was printed in, which a writer may leave unsaid; None if unknown."""
    rate_like: bool = False
    fraction: bool = True
    """False if its neighbours show that a value under 1 is a small percentage."""


@dataclass(slots=True, eq=False)
class Entry:
    """One figure of a source."""

    series: "Series"
    number: float
    """As printed, with its sign."""
    step: float
    scale: float | None
    """None where a table does not say."""
    unit: Unit | None
    when: When | None
    where: str | None = None
    qualifier: Qualifier = "exact"
    versus: bool = False
    ambiguous: bool = False
    currency: Unit | None = None
    """The currency of its table, for a cell that shows none."""

    dated: bool = True
    """False if its period is only carried over from an earlier sentence."""

    part: int = 0
    """Its place among the figures of one cell: 1 for the 4.5 of "12 (4.5)"."""
    since: int | None = None
    """The first year of a span such as "2011-2021". `when` has the last."""

    _amount: Amount | None = None

    @property
    def amount(self) -> Amount:
        if self._amount is None:
            series = self.series
            if series.prose:
                fraction = series.rate_like and abs(self.number) <= 1
            else:
                fraction = (
                    self.unit is None and self.step < 1 and all(abs(other.number) <= 1 for other in series.entries[:20])
                )
            rate_like = series.rate_like or (fraction and not self.currency)
            self._amount = Amount(
                self.value, self.step * (self.scale or 1) / 2, self.unit, self.scale, rate_like, fraction
            )
        return self._amount

    @property
    def value(self) -> float:
        return self.number * (self.scale or 1)

    @property
    def text(self) -> str:
        return describe(self.number, self.step, self.scale, self.unit or self.currency)

    def fact(self) -> Fact:
        """The public record."""
        series, unit = self.series, self.unit or self.currency
        quote = " ".join(series.quote().split())
        return Fact(
            source=series.source,
            label=series.label,
            text=self.text,
            value=Decimal(f"{Decimal(f'{self.value:.15g}'):f}"),
            unit=unit.symbol if unit else None,
            scale_known=self.scale is not None,
            period=self.when.public() if self.when else None,
            page=series.page,
            cell=self.where,
            quote=quote if len(quote) <= _QUOTE_LENGTH else f"{quote[: _QUOTE_LENGTH - 1]}…",
        )


@dataclass(slots=True, eq=False)
class Series:
    """A row's cells under one kind of column, or one figure of a sentence."""

    source: str
    label: str
    name: Terms
    """The words that a claim must use to mean this series."""
    section: Terms
    """Words that narrow it and may go unsaid: its section rows, or the rest of its sentence."""
    title: Terms
    read: Callable[["Series"], list[Entry]] | None
    quote: Callable[[], str]
    group: int
    """The same for the series of one table or passage."""
    heading: Terms = NO_TERMS
    """The nearest title, which may name a segment."""
    row: Terms = NO_TERMS
    """The part of the name that is the row's own."""
    header: str = ""
    """Its column's header."""
    line: int = 0
    """The same for the series of one row."""
    column: int = 0
    page: int | None = None
    relation: str | None = None
    cues: Terms = NO_TERMS
    noun: str = ""
    firm: Terms = NO_TERMS
    prose: bool = False
    stands_for: str = ""
    """The item that it is its statement's only row for, whatever else its name goes on to say."""
    primary: bool = False
    """In one of the main financial statements, which speak for the whole company."""
    records: bool = False
    rate_like: bool = False
    """Named like a rate, so that a bare number in it may be a percentage."""
    figure: Figure | None = None
    """For a figure in a sentence: how it was read."""
    headless: bool = False
    """In one of several columns that have no headers, so that its period is unknown."""
    in_label: bool = False
    """Its figures help to name another, as a rank or "net of $57" in a row's label does. They are in no total."""
    inverted: bool = False
    """A fall is printed as a positive, as under "Fall in pressure" or "(Increase) decrease in inventories"."""
    parts: tuple[Entry, ...] = ()
    """The amounts that its one figure is made of, as the 125 mg of "125 mg/5 mL" is. They are no facts themselves."""
    _entries: list[Entry] = field(default_factory=list)

    @property
    def entries(self) -> list[Entry]:
        # Most rows of a filing are never asked about, so their cells are parsed on first use.
        if read := self.read:
            self._entries = read(self)
            self.read = None
        return self._entries
