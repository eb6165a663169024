"""Drills on a small set of accounts: levels, changes and measures, stated, misstated, repeated, mended and built on."""

import random
import tomllib
from collections.abc import Callable, Sequence
from itertools import pairwise
from pathlib import Path

from boundary_gate import Source
from boundary_gate.evaluation.cases import Stage
from train.drills.draft import Draft, Written

_WORDS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
_TEXTS = 10
Key = tuple[str, int]
"""An item and a year."""
Formula = Callable[[dict[Key, float]], float]


def _names(item: str, *, printed: bool) -> list[str]:
    listed = _WORDS["items"][item].split("|")[: 1 if printed else 2]
    return [name.strip() for each in listed for name in each.split(",") if name.strip()]


def _year(revenue: float, draw: random.Random, places: int) -> dict[str, float]:
    shares = {"revenue": 1, "cost": 0.58, "research": 0.08, "selling": 0.15, "interest": 0.012, "tax": 0.025}
    shares |= {"cash": 0.18, "inventory": 0.12, "current_assets": 0.46, "assets": 1.4, "current_liabilities": 0.27}
    shares |= {"debt": 0.33, "inflow": 0.2, "capex": 0.07}
    of = {item: round(revenue * share * draw.uniform(0.92, 1.08), places) for item, share in shares.items()}
    of["gross"] = of["revenue"] - of["cost"]
    of["operating"] = of["gross"] - of["research"] - of["selling"]
    return of | {"net": of["operating"] - of["interest"] - of["tax"]}


def _change(item: str, year: int, base: int, unit: str) -> Formula:
    return lambda of: (of[item, year] - of[item, base]) * (100 / of[item, base] if unit == "%" else 1)


def _measure(definition: list[str], year: int) -> Formula:
    first, operator, second, unit = definition
    if operator == "-":
        return lambda of: of[first, year] - of[second, year]
    return lambda of: of[first, year] / of[second, year] * (100 if unit == "%" else 1)


class _Accounts:
    def __init__(self, draw: random.Random) -> None:
        last, revenue, self.places = draw.randrange(2021, 2026), 10 ** draw.uniform(2.7, 4.6), draw.randrange(2)
        self.years = list(range(last, last - draw.choice((2, 3, 3)), -1))
        self.values = {
            (item, year): value
            for year in self.years
            for item, value in _year(revenue * draw.uniform(0.8, 0.98) ** (last - year), draw, self.places).items()
        }
        kept = draw.choice((0.15, 0.6, 0.9, 1))
        self.printed = [item for item in _WORDS["items"] if item in ("revenue", "cost") or draw.random() < kept]
        self.source = draw.choices((self._tables, self._prose, self._data), (6, 2, 1))[0](draw)

    def _prose(self, draw: random.Random) -> Source:
        lines, template = [], draw.choice(_WORDS["sentences"]["source"])
        for item in self.printed:
            new, old = (f"${self.values[item, year]:,.{self.places}f} million" for year in self.years[:2])
            name = draw.choice(_names(item, printed=True))
            lines.append(template.format(name=name, new=new, old=old, year=self.years[0], before=self.years[1]))
        del self.years[2:]
        return Source.from_text(draw.choice(" \n").join(lines))

    def _data(self, draw: random.Random) -> Source:
        keys = {item: draw.choice(_names(item, printed=True)).lower().replace(" ", "_") for item in self.printed}
        years = {year: {key: round(self.values[item, year] * 1e6) for item, key in keys.items()} for year in self.years}
        rows = [{"fiscal_year": year, "currency": "USD", **row} for year, row in years.items()]
        return Source.from_data(draw.choice((rows, {str(year): row for year, row in years.items()})))

    def _tables(self, draw: random.Random) -> Source:
        tables, titled = [], draw.random() < 0.6
        for title, items in _WORDS["statements"].items():
            rows = [
                [
                    draw.choice(_names(item, printed=True)),
                    *(f"{self.values[item, y]:,.{self.places}f}" for y in self.years),
                ]
                for item in items
                if item in self.printed
            ]
            lines = [["(in $ millions)", *map(str, self.years)], ["---"] * (len(self.years) + 1), *rows]
            tables += [f"## {title}\n\n" * titled + "\n".join(f"| {' | '.join(line)} |" for line in lines)] * bool(rows)
        return Source.from_text("\n\n".join(tables))


class _Writer(Draft):
    """Writes one handoff, from the sources' values or from those that the run has misstated."""

    def __init__(self, accounts: _Accounts, misstated: dict[Key, float], draw: random.Random) -> None:
        self.accounts, self.misstated, self.draw = accounts, misstated, draw
        super().__init__()

    def _written(self, value: float, unit: str, style: int = 0) -> str:
        if unit != "$":
            return f"{abs(value):.1f}%" if unit == "%" else f"{value:.2f}"
        if style == 1 and value > 2000:
            return f"${value / 1000:.1f} billion"
        digits = f"{abs(value):,.{self.accounts.places}f}"
        return {2: f"${digits}M", 3: f"${value * 1e6:,.0f}"}.get(style, f"${digits} million")

    def _say(self, kind: str, figures: list[Written], **words: object) -> None:
        self.say(self.draw.choice(_WORDS["sentences"][kind]), *figures, **words)

    def _name(self, item: str) -> str:
        name = self.draw.choice(_names(item, printed=False))
        return name if name[1:] != name[1:].lower() else name.lower()

    def _moved(self, value: float) -> float:
        return float(value * (1 + 0.03 * 30 ** self.draw.random()) ** self.draw.choice((-1, 1)))

    def level(self, key: Key, *, errs: bool, kind: str = "level") -> None:
        draw, values, style = self.draw, self.accounts.values, self.draw.randrange(9)
        if errs:
            others = [
                value for other, value in values.items() if other != key and (other[0] == key[0] or other[1] == key[1])
            ]
            near = [value for value in others if 1.03 < max(value / values[key], values[key] / value) < 3]
            wrong = draw.choice(near) if near and draw.random() < 0.4 else self._moved(values[key])
            self.misstated[key] = round(wrong * (10 if draw.random() < 0.04 else 1), self.accounts.places)
        pair = (self._written(each, "$", style) for each in (self.misstated.get(key, values[key]), values[key]))
        labels = "TF" if key[0] in self.accounts.printed else "UU"
        self._say(kind, [Written(next(pair), next(pair), labels)], name=self._name(key[0]), year=key[1])

    def _result(self, formula: Formula, unit: str, lead: str = "", confused: Sequence[Formula] = ()) -> Written:
        """`confused` are the formulas that a careless writer may take for it."""
        draw, values = self.draw, self.accounts.values
        right, value = formula(values), formula(values | self.misstated)
        if slips := value == right and draw.random() < 0.45:
            others = [
                other for each in confused if (other := each(values)) * right > 0 and abs(other / right - 1) > 0.03
            ]
            value = draw.choice(others) if others and draw.random() < 0.6 else self._moved(value)
        return Written(self._written(value, unit), self._written(right, unit), "DF" if slips else "DX", lead)

    def change(self, item: str, year: int) -> None:
        draw, years, values = self.draw, self.accounts.years, self.accounts.values
        pairs, units = list(pairwise(years)), draw.choice(("%", "%", "%", "$", "$", "$%"))

        def result(unit: str, lead: str) -> Written:
            confused = [_change(item, *pair, unit) for pair in (*pairs, (years[0], years[-1]))]
            confused += [_change(draw.choice(self.accounts.printed), year, year - 1, unit)]
            confused += [lambda of: 100 - 100 * of[item, year - 1] / of[item, year]] * (unit == "%")  # the wrong base
            return self._result(_change(item, year, year - 1, unit), unit, lead, confused)

        rate = _change(item, year, year - 1, "%")
        if rate(values) * (said := rate(values | self.misstated)) > 1:
            moved = draw.choice(("rose", "grew", "was up") if said > 0 else ("fell", "declined"))
            kind = "growth" if units == "%" and said > 0 and draw.random() < 0.3 else "change"
            figures = [result(unit, lead) for unit, lead in zip(units, ("", ", or "), strict=False)]
            self._say(kind, figures, name=self._name(item), year=year, moved=moved)

    def compound_growth(self, item: str) -> None:
        last, *_, first = years = self.accounts.years

        def formula(of: dict[Key, float]) -> float:
            return float(100 * (of[item, last] / of[item, first]) ** (1 / (last - first)) - 100)

        confused = [_change(item, *pair, "%") for pair in (*pairwise(years), (last, first), (last, first))]
        values = self.accounts.values | self.misstated
        if values[item, last] > 1.03 * values[item, first] > 0 and formula(self.accounts.values) > 1:
            figures = [self._result(formula, "%", "", confused)]
            self._say("compound", figures, name=self._name(item), year=last, before=first)

    def measure(self, name: str, year: int, kind: str, definition: list[str]) -> None:
        first, operator, second, unit = definition
        keys = (first, year), (second, year)

        formula = _measure(definition, year)
        confused = [_measure(definition, other) for other in self.accounts.years]
        confused += [_measure(each, year) for each in _WORDS["measures"].values() if each[2:] == definition[2:]]
        confused += [lambda of: 100 - formula(of)] * (unit == "%")
        values = self.accounts.values
        shown = [
            Written(self._written((values | self.misstated)[key], "$"), self._written(values[key], "$"), lead=lead)
            for lead, key in zip(("", f" {operator} "), keys, strict=True)
        ] * (kind == "working")
        if formula(values | self.misstated) > 0:
            self._say(kind, [*shown, self._result(formula, unit, " = " * bool(shown), confused)], name=name, year=year)

    def build_on(self, key: Key) -> None:
        """Some sentence that uses an item."""
        draw, printed, (item, year) = self.draw, self.accounts.printed, key
        measures = [
            (name, each)
            for name, each in _WORDS["measures"].items()
            if item in each and {each[0], each[2]} <= {*printed}
        ]
        chance = draw.random()
        if measures and chance < 0.6:
            name, definition = draw.choice(measures)
            self.measure(name, year, draw.choice(("level", "level", "working")), definition)
        elif item in _WORDS["statements"]["Consolidated Statements of Income"][1:] and chance > 0.8:
            self.measure(self._name(item), year, "share", [item, "/", "revenue", "%"])
        elif len(self.accounts.years) > 2 and draw.random() < 0.15:
            self.compound_growth(item)
        else:
            self.change(item, max(year, self.accounts.years[-2]))


def _run(accounts: _Accounts, draw: random.Random) -> tuple[Stage, ...]:
    # Sales and profits stand for one another too loosely for one to be missing.
    item = draw.choice([*accounts.printed, "revenue", "cost", draw.choice(("inventory", "capex", "interest", "debt"))])
    key, first = (item, draw.choice([accounts.years[0], *accounts.years])), _Writer(accounts, {}, draw)
    if item not in accounts.printed or draw.random() < 0.6:
        first.level(key, errs=draw.random() < 0.6)
    if item not in accounts.printed:
        return first.stages()
    second = first
    if first.claims and draw.random() < 0.6:  # the next agent may go back to the source
        second = _Writer(accounts, dict(first.misstated) if draw.random() < 0.65 else {}, draw)
    chance = draw.random()
    if first.claims and chance < 0.1 and second.misstated == first.misstated:
        second.level(key, errs=False, kind="repeat")
    elif second is not first and chance < 0.45:
        second.level(key, errs=not first.misstated and draw.random() < 0.5)
    elif second is not first or not first.claims or chance < 0.5:
        second.build_on(key)
    return first.stages() + (second.stages() if second is not first else ())


def account_drill(draw: random.Random) -> tuple[Source, list[tuple[Stage, ...]]]:
    accounts = _Accounts(draw)
    return accounts.source, [stages for _ in range(_TEXTS) if (stages := _run(accounts, draw))]
