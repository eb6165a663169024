"""A quantity in running text, with what it is about."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from enum import IntEnum
from typing import Literal

from boundary_gate.language.claims.expressions import Node
from boundary_gate.language.claims.segment import Cell
from boundary_gate.language.claims.visible import Visible
from boundary_gate.language.parse.periods import When
from boundary_gate.language.parse.quantities import Quantity
from boundary_gate.language.parse.tokens import Token
from boundary_gate.language.parse.units import Unit
from boundary_gate.model.records import Claim

Terms = frozenset[str]
NO_TERMS: Terms = frozenset()
Mood = Literal["asserted", "asked", "denied", "quoted", "supposed"]


class Dating(IntEnum):
    """How a figure came by its period."""

    NONE = 0
    ASSUMED = 1
    """Carried over from earlier text, or implied by a comparison."""
    STATED = 2


@dataclass(slots=True, eq=False)
class Figure:
    """One figure. `start` and `end` are in the original text; the offsets of its quantity and tokens are not."""

    quantity: Quantity
    offset: int = 0
    block: int = 0
    name: str = ""
    """The label, for people."""
    label: Terms = NO_TERMS
    """The words that belong to this figure alone, or that it takes over from the one before."""
    firm: Terms = NO_TERMS
    """Those of the label's words that surely narrow the item, as "European" does in "European sales"."""
    subject: Terms = NO_TERMS
    """For a label that names no item: the label of the figure or heading that it continues."""
    context: Terms = NO_TERMS
    """The rest of the sentence, and the headings over it."""
    earlier_words: Terms = NO_TERMS
    """The words of the sentences before it in its paragraph."""
    phrase: tuple[Token, ...] = ()
    """Its wording in order, for relations that have two sides."""
    scope: Terms = NO_TERMS
    """Names earlier in its line that it may belong to, as "Europe" does in "Europe: sales $5, profit $1"."""
    heading: Terms = NO_TERMS
    """The nearest heading, if it may be a name such as a segment's."""
    side: Terms = NO_TERMS
    """The name that its place in a list gives it, as "A" is the first figure's in "A vs B: 38% vs 40%"."""
    other_sides: Terms = NO_TERMS
    """The names that go to the list's other figures."""
    long_forms: tuple[tuple[str, Terms], ...] = ()
    """Each abbreviation among its words that the text defines, with what it stands for."""
    direct: bool = False
    """It is given outright as its label's value: "X was 5", "X: 5", or a cell."""
    trailing: bool = False
    """Its label stands after it and is not the sentence's subject, as in "with a $500 deductible"."""
    tokens: Sequence[Token] = ()
    """Its whole sentence."""
    noun: str = ""
    """What a bare number counts."""
    owner: str = ""
    """A name in the possessive: the "acme" of "Acme's revenue"."""
    relation: str | None = None
    direction: int = 0
    """For a change: 1 for a rise, -1 for a fall."""
    of_size: bool = False
    """The direction is that of the magnitude, as when a loss widens."""
    polarity: int = 0
    """-1 if the words make it a loss, 1 if a profit."""
    cues: Terms = NO_TERMS
    when: When | None = None
    dating: Dating = Dating.NONE
    periods: tuple[When, ...] = ()
    """Every period in its wording, where there are several: the ends of a change, the years of an average."""
    versus: bool = False
    """The other side of a comparison: "up from X", "versus X"."""
    scale: float | None = None
    """A scale that a note sets, for a quantity that has none of its own."""
    scale_is_near: bool = False
    noted_unit: Unit | None = None
    negative_brackets: bool = False
    tabular: bool = False
    """In a table, a formula or JSON, where scales often go unsaid."""
    bare: bool = False
    describes: bool = False
    """It only helps to name another figure, as the 5 of "leases over 5 years were $2 million" does."""
    working: "Working | None" = None
    """The arithmetic that it is the result of."""
    operand_of: "Working | None" = None
    sentence: list["Figure"] = field(default_factory=list)
    mood: Mood = "asserted"
    """Whether the writer stands behind it. A "quoted" figure is given as someone's mistake."""
    trend: int = 0
    """For a level that a rise (1) or a fall (-1) is said to have ended at or started from."""
    cell: Cell | None = None
    """Its place in a table or in a list of records."""
    shown: Visible | None = None
    """The line or cell that it was read from, in which its sentence starts at `offset`."""

    @property
    def start(self) -> int:
        start = self.offset + self.quantity.start
        return self.shown.starts[start] if self.shown else start

    @property
    def end(self) -> int:
        if not self.shown:
            return self.offset + self.quantity.end
        text, end = self.shown.original, self.shown.ends[self.offset + self.quantity.end - 1]
        # Take in the brace that closes "\text{ million}".
        return end + (text.startswith("}", end) and text.count("{", self.start, end) > text.count("}", self.start, end))

    @property
    def unit(self) -> Unit | None:
        return self.quantity.unit or self.noted_unit

    @property
    def dimension(self) -> str | None:
        unit = self.quantity.unit or self.noted_unit
        return unit.dimension if unit else None

    @property
    def sign(self) -> int:
        """The sign that the digits or the words give it; 0 if neither does."""
        if self.quantity.sign or self.negative_brackets:
            return self.quantity.sign or -1
        if self.quantity.form != "plain":  # "a 2-1 loss"
            return 0
        return self.direction if self.relation in ("change", "cagr") else self.polarity

    @property
    def factor(self) -> float:
        """What the number as written is multiplied by to be in its unit."""
        unit = self.unit
        return (self.quantity.scale or self.scale or 1.0) * (unit.scale if unit else 1.0)

    def claim(self, text: str) -> Claim:
        """The public record."""
        factor = Decimal(repr(self.factor)).normalize()
        value = self.quantity.number * factor * (-1 if self.sign < 0 and self.quantity.number else 1)
        return Claim(
            text=text[self.start : self.end],
            start=self.start,
            end=self.end,
            value=Decimal(f"{value:f}"),
            unit=self.unit.symbol if self.unit else None,
            qualifier=self.quantity.qualifier,
            label=self.name,
            period=self.when.public() if self.when else None,
            precision=Decimal(f"{factor.scaleb(int(self.quantity.number.as_tuple().exponent)):f}"),
            relation=self.relation,
        )


@dataclass(slots=True, eq=False)
class Working:
    """Shown arithmetic: one or more equal expressions, and what they are said to come to."""

    about: Figure
    """Holds the label and period of the whole calculation; its quantity means nothing."""
    steps: list[Node] = field(default_factory=list)
    operands: dict[int, Figure] = field(default_factory=dict)
    """By the `id` of each operand's token."""
    step_ending: dict[Figure, Node] = field(default_factory=dict)
    """Each step, by its last operand."""
    template: Node | None = None
    """The same formula in words, if the text gives it."""
    result: Figure | None = None
