"""Plain statements about the rows of a filing's main statements, right and wrong.

The labelled runs seldom state one figure outright, repeat it, or give it for a year that the filing lacks.
"""

import random
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from boundary_gate.engine.sources import Sources
from boundary_gate.evaluation.cases import Case
from boundary_gate.language.parse.vocabulary import ITEMS
from boundary_gate.sources.facts.entries import Entry
from train.drills.draft import Draft, Written

_TEXTS = 28
_NAMES = {
    "@revenue": "revenue, total revenue, sales", "@cost_of_sales": "COGS, cost of goods sold, cost of sales",
    "@capex": "capex, capital expenditure", "@operating_cash_flow": "operating cash flow, cash from operations",
    "@operating_income": "operating income, operating profit", "@ppe": "net PP&E, PP&E", "@research": "R&D",
    "@net_income": "net income, net income attributable to shareholders", "@sga": "SG&A",
    "@depreciation_amortization": "D&A, depreciation and amortization", "@receivables": "accounts receivable",
    "@inventory": "inventory", "@payables": "accounts payable", "@dividends": "cash dividends paid",
}  # fmt: skip
_OUTFLOWS = ("@capex", "@dividends", "@buybacks", "@cost_of_sales", "@interest_expense", "@sga", "@research")
_OPENINGS = (
    "",
    "",
    "Based on the financial statements, ",
    "According to the annual report, ",
    "From the filing we can see that ",
)
_SENTENCES = (
    "{name} was {value} in {year}.",
    "{company}'s FY{year} {name} is {value}.",
    "in fiscal {year}, {company} reported {name} of {value}.",
    "the {name} amount for {company} in FY{year} is {value}, as shown in the consolidated statements.",
    "{company} had {value} of {name} for fiscal year {year}.",
    "the {year} figure for {name} is {value}.",
)
_LINES = (
    "- {name} for FY{year}: {value}",
    "FY{year} {name} = {value}",
    "{name} ({year}): {value}",
    "For {year}:\n- {name}: {value}",
)
_CLOSINGS = (
    "Therefore, the {name} for FY{year} is {value}.",
    "So the answer is {value}.",
    "That is {value} of {name}.",
)
_GROWTH = ("{name} {moved} {value} in {year}.", "In FY{year}, {name} {moved} by {value} year over year.")


class _Row(NamedTuple):
    names: list[str]
    years: dict[int, Entry]


def _rows(sources: Sources) -> list[_Row]:
    rows = []
    for ids in sources.by_item.values():
        series = sources.table.origins[ids[0]].series
        years: dict[int, list[Entry]] = defaultdict(list)
        for entry in series.entries:
            if (
                entry.when
                and entry.when.year
                and entry.when.months in (None, 12)
                and (entry.scale or 1) > 1
                and abs(entry.value) > 1e7
            ):
                years[sources.indexes[0].calendar.fiscal(entry.when)[0] or 0].append(entry)
        item = next((term for term in series.name if term in ITEMS), series.stands_for)
        is_loss = item not in _OUTFLOWS and any(entry.value < 0 for entry in series.entries)
        if series.primary and len(years) > 1 and not is_loss and all(len(each) == 1 for each in years.values()):
            names = [series.label.rpartition(": ")[2].lower(), *filter(None, _NAMES.get(item, "").split(", "))]
            rows.append(_Row(names, {year: each[0] for year, each in years.items()}))
    return rows


def _amount(value: float, style: int) -> str:
    if style == 0 and value > 1e9:
        return f"${value / 1e9:,.1f} billion"
    return f"${value / 1e9:,.3f} billion" if style == 1 and value > 1e9 else f"${value / 1e6:,.0f} million"


class _Writer(Draft):
    def __init__(self, company: str, draw: random.Random) -> None:
        super().__init__()
        self.company, self.draw, self.carelessness = company, draw, draw.choice((0.2, 0.2, 0.2, 0.9))

    def _say(self, template: str, written: str, right: str, labels: str = "TF", **words: object) -> None:
        self.say(template, Written(written, right, labels), company=self.company, **words)
        self.text = self.text.rstrip() + "\n\n"

    def level(self, row: _Row, rows: list[_Row], template: str, closing: str | None) -> None:
        draw = self.draw
        year, name, style = draw.choice(sorted(row.years)), draw.choice(row.names), draw.randrange(6)
        right = value = abs(row.years[year].value)
        if draw.random() < 0.08:  # a year that the filing does not reach
            unknown = _amount(value * draw.choice((1, 0.7)), style)
            self._say(template, unknown, unknown, "UU", name=name, year=min(row.years) - 7)
            return
        if draw.random() < self.carelessness:
            other = draw.choice(
                [row.years[draw.choice([y for y in row.years if y != year])], draw.choice(rows).years.get(year)]
            )
            value = (
                abs(other.value)
                if other and draw.random() < 0.6
                else value * draw.uniform(1.01, 1.6) ** draw.choice((-1, 1))
            )
            if draw.random() < 0.25 and abs((rounded := float(f"{value:.2g}")) / right - 1) > 0.04:
                value = rounded  # an invented figure is often a round one
        written = _amount(value, style)
        if value == right and draw.random() < 0.06:
            written = (
                written.replace("million", "billion") if "million" in written else written.replace("billion", "million")
            )
        self._say(template, written, _amount(right, style), name=name, year=year)
        if closing and written == _amount(value, style):
            style = draw.randrange(4)
            self._say(closing, _amount(value, style), _amount(right, style), name=name, year=year)

    def growth(self, row: _Row) -> None:
        year = max(row.years)
        rate = 100 * (row.years[year].value / row.years[sorted(row.years)[-2]].value - 1)
        if 1 < abs(rate) < 80:
            said = abs(rate) + (self.draw.random() < 0.4) * self.draw.uniform(0.5, 9)
            words = {"name": self.draw.choice(row.names), "year": year, "moved": "grew" if rate > 0 else "fell"}
            self._say(self.draw.choice(_GROWTH), f"{said:.1f}%", f"{abs(rate):.1f}%", "DF", **words)


def filing_drills(sources: Sources, case: Case, draw: random.Random) -> Iterator[Case]:
    """Texts about one filing, as cases like this one."""
    rows, names = _rows(sources), sources.indexes[0].settings.names
    for _ in range(_TEXTS if len(rows) > 5 else 0):
        writer, line = _Writer(names[0].title().split(",")[0] if names else "the company", draw), draw.choice(_LINES)
        first, *others = draw.sample(rows, draw.choice((1, 1, 2, 4, 5)))
        if draw.random() < 0.5:
            writer.level(first, rows, draw.choice(_OPENINGS) + draw.choice(_SENTENCES), draw.choice((None, *_CLOSINGS)))
        elif draw.random() < 0.5:
            writer.growth(first)
        for row in others:
            writer.level(row, rows, line, None)
        if writer.claims:
            yield case.model_copy(update={"suite": "filing drills", "stages": writer.stages()})
