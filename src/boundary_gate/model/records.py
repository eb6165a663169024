"""The frozen records that a check returns."""

import calendar
import hashlib
from decimal import Decimal
from enum import StrEnum
from typing import Literal

from pydantic import BaseModel, ConfigDict

Qualifier = Literal["exact", "about", "over", "under"]


class Record(BaseModel):
    """An immutable value that round-trips through JSON."""

    model_config = ConfigDict(frozen=True, defer_build=True)


class Verdict(StrEnum):
    """What the gate concluded about one figure."""

    VERIFIED = "verified"
    DERIVED = "derived"
    REFUTED = "refuted"
    TAINTED = "tainted"
    UNVERIFIED = "unverified"


ACCEPTED = frozenset({Verdict.VERIFIED, Verdict.DERIVED})
FAILING = frozenset({Verdict.REFUTED, Verdict.TAINTED})
UNSUPPORTED = "unsupported"
"""The rule for an amount that is asserted while the sources hold no facts. It fails, though it is unverified."""


class Period(Record):
    """The time that a figure is about. A part that the wording leaves out is `None`."""

    year: int | None = None
    quarter: int | None = None
    month: int | None = None
    """The month named, or the month in which the period ends."""
    day: int | None = None
    months: int | None = None
    """The length: 3 for a quarter, 6 for a half, 12 for a year."""

    def __str__(self) -> str:
        year = str(self.year or "")
        if self.month:
            day = f" {self.day}{',' if year else ''}" if self.day else ""
            date = f"{calendar.month_name[self.month]}{day} {year}".strip()
            return f"{self.months} months to {date}" if self.months and self.months > 1 else date
        if not self.quarter:
            return year
        if self.months == 6 and self.quarter in (2, 4):
            return f"H{self.quarter // 2} {year}".strip()
        return f"{'9M' if self.months == 9 else f'Q{self.quarter}'} {year}".strip()


class Claim(Record):
    """One figure in a handoff, and what it is about."""

    text: str
    start: int
    end: int
    value: Decimal
    """With the scale and the sign applied: "$1.2 billion" is 1200000000, and a loss is negative."""
    unit: str | None = None
    qualifier: Qualifier = "exact"
    label: str = ""
    period: Period | None = None
    precision: Decimal | None = None
    """The worth of the last digit written: 100000000 for "$1.2 billion"."""
    relation: str | None = None
    """How the figure relates to its item, such as "growth" or "share"; `None` for the item's own value."""


class Fact(Record):
    """One figure in a source, and where it stands."""

    source: str
    label: str
    text: str
    """The figure for a person to read, with its scale: "$63,106 million"."""
    value: Decimal
    unit: str | None = None
    scale_known: bool = True
    """False where a table states no scale, so that `value` may be in thousands or millions."""
    period: Period | None = None
    page: int | None = None
    cell: str | None = None
    """The place in a source with no pages: a sheet and cell, a row, a line or a JSON path."""
    quote: str = ""

    @property
    def place(self) -> str:
        """Where to look, as in "page 28" or "Sales!B4"; empty if the source has no places."""
        return f"page {self.page}" if self.page else self.cell or ""


class Mention(Record):
    """A figure in this handoff or an earlier one."""

    text: str
    start: int
    end: int
    report_id: str
    handoff: str | None = None


class Operand(Record):
    """One input of a computed figure."""

    label: str
    text: str
    value: Decimal
    mention: Mention | None = None
    """Where a handoff states it; `None` if it was taken straight from a source."""


class Finding(Record):
    """The verdict on one claim, with the grounds for it."""

    claim: Claim
    verdict: Verdict
    reason: str
    rule: str = ""
    """The name of the rule that decided."""
    confidence: float | None = None
    """The probability that the verdict is right, from 0 to 1; `None` if the figure is unverified."""
    evidence: tuple[Fact, ...] = ()
    correction: str | None = None
    """Text for the claim's span, in the writer's format. Set only when one value is clearly right."""
    fits_wording: bool = True
    """False if the correction would make the words around it untrue, as "rose" for a fall."""
    expected: Decimal | None = None
    """The right value, on the same terms as `claim.value`, where it is known."""
    formula: str | None = None
    operands: tuple[Operand, ...] = ()
    restates: Mention | None = None
    """The first mention of this figure, if it is a repeat."""
    origin: Mention | None = None
    """The original error that this figure repeats or was computed from."""
    overruled: Verdict | None = None
    """The gate's own verdict, if `Gate(overrule=...)` gave another."""


def report_id(name: str | None, text: str) -> str:
    """A stable short name for one handoff, by which later findings point to it."""
    return hashlib.sha256(f"{name or ''}\0{text}".encode(errors="surrogatepass")).hexdigest()[:12]
