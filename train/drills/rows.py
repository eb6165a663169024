"""A tool's rows, and sentences about their totals, with the errors of a query that is a little wrong."""

import random
import re
import tomllib
from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import fmean
from typing import Any, NamedTuple

from boundary_gate import Source
from boundary_gate.evaluation.cases import Stage
from train.drills.draft import Draft, Written

_WORDS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
_OPERATIONS: dict[str, Callable[[Sequence[float]], float]] = {
    "sum": sum, "mean": fmean, "maximum": max, "minimum": min, "count": len, "share": sum,
}  # fmt: skip
_HOW_OFTEN = (6, 3, 1, 1, 3, 1.5)
_TEXTS = 6
Row = dict[str, Any]


class Query(NamedTuple):
    operation: str
    measure: Sequence[str]
    """Its column, its name and the form of its amount."""
    where: dict[str, str]
    """The value of each column. A quarter stands for its months."""

    def picked(self, rows: Sequence[Row]) -> list[Row]:
        return [row for row in rows if all(_value(row, key) == value for key, value in self.where.items())]

    def result(self, rows: Sequence[Row]) -> float:
        column = self.measure[0]
        found = _OPERATIONS[self.operation]([row[column] for row in self.picked(rows)])
        return 100 * found / sum(row[column] for row in rows) if self.operation == "share" else found

    def written(self, value: float) -> str:
        form = {"count": "{}", "share": "{}%"}.get(self.operation, self.measure[2])
        places = 1 if self.operation in ("mean", "share") and value < 100 else 0
        return form.format(f"{value:,.{places}f}")


def _value(row: Row, key: str) -> str:
    return f"Q{(int(row['month'][5:]) + 2) // 3} {row['month'][:4]}" if key == "quarter" else str(row[key])


def _rows(topic: dict[str, Any], measures: Sequence[Sequence[str]], draw: random.Random) -> list[Row]:
    keys = draw.sample(list(topic["groups"]), draw.choice((1, 1, 2)))
    values = {key: draw.sample(topic["groups"][key].split(), draw.choice((2, 2, 3))) for key in keys}
    sizes = {column: 10 ** draw.uniform(1.3, 3.8) for column, _, _ in measures}
    rows = [
        {key: draw.choice(each) for key, each in values.items()}
        | {column: round(size * draw.uniform(0.3, 2)) for column, size in sizes.items()}
        for _ in range(draw.choice((4, 5, 6, 6, 9, 12, 24)))
    ]
    if len(rows) % 3 == 0 and draw.random() < 0.5:
        year, months = draw.randrange(2021, 2027), 9 if len(rows) == 9 else 6
        return [{"month": f"{year}-{1 + at * months // len(rows):02}"} | row for at, row in enumerate(rows)]
    return [{"id": 101 + at} | row for at, row in enumerate(rows)] if draw.random() < 0.4 else rows


def _source(rows: list[Row], name: str, draw: random.Random) -> Source:
    lines, shape = [list(rows[0]), *([*map(str, row.values())] for row in rows)], draw.randrange(4)
    if shape == 0:
        return Source.from_bytes("\n".join(map(",".join, lines)).encode(), name=f"{name}.csv")
    if shape == 1:
        lines.insert(1, ["---"] * len(lines[0]))
        return Source.from_text("\n".join(f"| {' | '.join(line)} |" for line in lines))
    return Source.from_data(rows if shape == 2 else {name: rows})


def _query(rows: Sequence[Row], keys: list[str], measures: Sequence[Sequence[str]], draw: random.Random) -> Query:
    operation, row = draw.choices(list(_OPERATIONS), _HOW_OFTEN)[0], draw.choice(rows)
    picked = draw.sample(keys, min(len(keys), 1 if operation == "share" else draw.choice((0, 1, 1, 1, 2))))
    return Query(operation, draw.choice(measures), {key: _value(row, key) for key in picked})


def _mistaken(query: Query, rows: Sequence[Row], measures: Sequence[Sequence[str]], draw: random.Random) -> float:
    """The result with a filter dropped or changed, a row left out, another column or operation, or a slip."""
    other, own = draw.choice(rows), query.picked(rows)
    results = [query.result(rows) * draw.uniform(1.05, 1.8) ** draw.choice((-1, 1))] * 2
    results.append(query._replace(measure=draw.choice(measures)).result(rows))
    results.append(query.result([row for row in rows if row is not own[0]]))
    if query.where:
        results.append(query._replace(where=dict([*query.where.items()][1:])).result(rows))
        results.append(query._replace(where={key: _value(other, key) for key in query.where}).result(rows))
    if query.operation not in ("count", "share"):
        results.append(query._replace(operation=draw.choice(("sum", "mean", "maximum"))).result(rows))
    return draw.choice(results)


def _beyond(query: Query, rows: Sequence[Row], topic: dict[str, Any], draw: random.Random) -> Query | None:
    """The same question about a group that the rows lack."""
    misses = [
        query._replace(where=query.where | {key: value})
        for key in query.where.keys() & topic["groups"].keys()
        for value in topic["groups"][key].split()
        if all(row[key] != value for row in rows)
    ]
    return draw.choice(sorted(misses, key=str)) if misses else None


def _say(draft: Draft, query: Query, figure: Written, noun: str, draw: random.Random) -> None:
    named = [f"{draw.choice(('for', 'in'))} {value}" for value in query.where.values()]
    which = " ".join(query.where.values()) or "overall"
    templates = [each for each in _WORDS["sentences"][query.operation] if named or "{which} had" not in each]
    template = draw.choice(templates)
    template = template if named else re.sub(r" \{where}", draw.choice(("", "", " overall")), template)
    draft.say(template, figure, name=query.measure[1], where=" ".join(named), which=which, rows=noun)


def row_drill(draw: random.Random) -> tuple[Source, list[tuple[Stage, ...]]]:
    topic = draw.choice(_WORDS["topics"])
    measures = draw.sample(topic["measures"], draw.choice((1, 1, 2)))
    rows = _rows(topic, measures, draw)
    keys = [key for key in topic["groups"] if key in rows[0]] + ["quarter"] * ("month" in rows[0])
    texts = []
    for _ in range(_TEXTS):
        draft = Draft()
        for _ in range(draw.choice((1, 2, 2, 3))):
            query, chance = _query(rows, keys, measures, draw), draw.random()
            if not 1 < len(query.picked(rows)) <= len(rows) - (query.operation == "share"):
                continue
            right, wrong = query.result(rows), _mistaken(query, rows, measures, draw)
            said = wrong if chance < 0.5 and abs(wrong - right) > max(0.02 * right, 0.9) else right
            miss = _beyond(query, rows, topic, draw) if chance < 0.1 and said != right else None
            figure = Written(query.written(said), query.written(right), "UU" if miss else "DF")
            _say(draft, miss or query, figure, topic["rows"], draw)
        texts.append(draft.stages())
    return _source(rows, topic["rows"], draw), texts
