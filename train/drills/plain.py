"""A few facts in each shape that a source takes, and sentences about them."""

import random
import re
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from boundary_gate import Source
from boundary_gate.evaluation.cases import Case, Stage
from train.drills.accounts import account_drill
from train.drills.draft import Draft, Written
from train.drills.rows import row_drill

_WORDS = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
_NAMES = [(name, form) for form, names in _WORDS["names"].items() for name in names]
_MILLIONS = "${} million"
_TEXTS = 5
_NARROWING = 10  # the first scopes, which surely make another thing of a name that has none


class _Fact(NamedTuple):
    name: str
    form: str
    year: int | None
    value: float

    def written(self, value: float | None = None, form: str | None = None) -> str:
        return (form or self.form).format(f"{self.value if value is None else value:,.1f}".removesuffix(".0"))


def _value(form: str, draw: random.Random) -> float:
    if "%" in form:
        return round(draw.uniform(2, 98), draw.randrange(2))
    return round(10 ** draw.uniform(1, 3.9), draw.randrange(2) * (form != "{}"))


def _moved(fact: _Fact, draw: random.Random) -> float:
    """Another value of the same kind, near or far."""
    value = fact.value * draw.choice((draw.uniform(1.01, 1.3), draw.uniform(1.1, 2.5))) ** draw.choice((-1, 1))
    return max(1, round(min(value, 99) if "%" in fact.form else value, int(fact.value % 1 > 0)))


def _facts(draw: random.Random) -> list[_Fact]:
    last = draw.choice(_WORDS["years"])
    years = draw.choice(([None], [None], [None], [last], [last, last - 1], [last, last - 1, last - 2]))
    named = dict(draw.sample(_NAMES, draw.choice((1, 1, 1, 2, 2, 3, 5))))
    if draw.random() < 0.3:
        name, form = named.popitem()
        named |= {scope.format(name): form for scope in draw.choice(_WORDS["scopes"])[: draw.choice((1, 2))]}
    levels = [_Fact(name, form, None, _value(form, draw)) for name, form in named.items()]
    return [fact._replace(year=year, value=_moved(fact, draw)) for fact in levels for year in years]


def _say(draft: Draft, fact: _Fact, draw: random.Random, *figures: Written, kind: str = "") -> Draft:
    template = draw.choice(_WORDS["sentences"][kind or ("dated" if fact.year else "undated")])
    return draft.say(template, *figures or [Written(fact.written(), fact.written())], name=fact.name, year=fact.year)


def _source(facts: list[_Fact], draw: random.Random) -> Source:
    years, shape = list(dict.fromkeys(fact.year for fact in facts)), draw.choice(("prose", "table", "data"))
    if shape == "table":
        lines = [["Item", *(str(year or "Value") for year in years)], ["---"] * (len(years) + 1)]
        for name in dict.fromkeys(fact.name for fact in facts):
            lines.append([name.capitalize(), *(fact.written() for fact in facts if fact.name == name)])
        return Source.from_text("\n".join(f"| {' | '.join(line)} |" for line in lines))
    if shape == "data" and all(fact.form != _MILLIONS for fact in facts):
        rows = [
            ({"year": year} if year else {})
            | {fact.name.replace(" ", "_"): fact.value for fact in facts if fact.year == year}
            for year in years
        ]
        return Source.from_data(rows if years[0] or draw.random() < 0.3 else rows[0])
    if len(years) > 1 and draw.random() < 0.4:
        named = {fact.name: [each for each in facts[::-1] if each.name == fact.name] for fact in facts}
        return Source.from_text(
            "\n".join(
                f"{name.capitalize()}: {', '.join(f'{each.written()} in {each.year}' for each in listed)}."
                for name, listed in named.items()
            )
        )
    return Source.from_text(draw.choice(" \n").join(_say(Draft(), fact, draw).text.rstrip() for fact in facts))


def _claim(fact: _Fact, facts: list[_Fact], draw: random.Random) -> tuple[_Fact, str, str]:
    """What a sentence is about, the figure that it gives, and that figure's label."""
    chance, names = draw.random(), {each.name for each in facts}
    if chance < 0.3:
        return fact, fact.written(), "T"
    if chance < 0.68:
        peers = [each.value for each in facts if each.form == fact.form and each.value != fact.value]
        written = fact.written(draw.choice(peers) if peers and draw.random() < 0.4 else _moved(fact, draw))
        if fact.form in _WORDS["slips"] and draw.random() < 0.12:
            written = fact.written(form=_WORDS["slips"][fact.form])
        return fact, written, "T" if written == fact.written() else "F"
    misses = [fact._replace(name=name) for name, form in _NAMES if form == fact.form and _apart(name, names)]
    misses = [draw.choice(misses)] * 2 if misses else []
    for own, opposite in _WORDS["scopes"]:
        plain = re.fullmatch(own.format("(.+)"), fact.name)
        if plain and (other := opposite.format(plain[1])) not in names:
            misses += [fact._replace(name=other)] * 4
    if len(fact.name.split()) == 1:
        misses.append(fact._replace(name=draw.choice(draw.choice(_WORDS["scopes"][:_NARROWING])).format(fact.name)))
    if fact.year:
        misses.append(fact._replace(year=min(each.year or 0 for each in facts) - draw.choice((1, 2, 3))))
    miss = draw.choice([each for each in misses if each.name not in names or each.year != fact.year] or [fact])
    written = fact.written(_moved(fact, draw) if draw.random() < 0.85 else None)
    return (fact, fact.written(), "T") if miss is fact else (miss, written, "U")


def _apart(name: str, names: set[str]) -> bool:
    """Whether it cannot be another word for one of these names."""
    listed, loose = " ".join(names), _WORDS["loose"]
    return name not in listed and not (name in loose and any(each in listed for each in loose))


def _change(draft: Draft, new: _Fact, old: _Fact, draw: random.Random) -> None:
    rate, places = 100 * (new.value / old.value - 1), draw.randrange(2)
    said = draw.choice(
        (rate, rate, 100 * (1 - old.value / new.value), rate * draw.uniform(1.1, 2) ** draw.choice((-1, 1)))
    )
    if abs(rate) > 3 and (said == rate or abs(said - rate) > 1.2):
        figure = Written(f"{abs(said):.{places}f}%", f"{abs(rate):.{places}f}%", "DF")
        template = draw.choice(_WORDS["sentences"]["rises" if rate > 0 else "falls"])
        draft.say(template, figure, name=new.name, year=new.year)


def _stages(facts: list[_Fact], draw: random.Random) -> tuple[Stage, ...]:
    draft = Draft()
    for fact in draw.sample(facts, min(len(facts), draw.choice((1, 1, 1, 2, 3)))):
        old = next((each for each in facts if each.name == fact.name and each.year == (fact.year or 0) - 1), None)
        if old and "%" not in fact.form and draw.random() < 0.35:
            _change(draft, fact, old, draw)
            continue
        about, written, label = _claim(fact, facts, draw)
        _say(draft, about, draw, Written(written, fact.written(), label * 2))
    return draft.stages()


def _worked(draw: random.Random) -> tuple[Source, list[tuple[Stage, ...]]]:
    """A difference with its working shown, after a handoff that may have got one operand wrong."""
    names, year = draw.choice(_WORDS["differences"]), draw.choice(_WORDS["years"])
    facts: list[_Fact] = []
    for each in (year, year - 1):
        whole = round(draw.uniform(200, 5000), 1)
        part = round(whole * draw.uniform(0.3, 0.7), 1)
        facts += [_Fact(name, _MILLIONS, each, v) for name, v in zip(names, (whole - part, whole, part), strict=True)]
    result, *operands = facts[:3]
    runs: list[tuple[Stage, ...]] = []
    for _ in range(_TEXTS):
        at, wrong = draw.randrange(2), draw.random() < 0.5
        values = [fact.value for fact in operands]
        values[at] = round(values[at] * (draw.uniform(1.03, 1.2) if wrong else 1), 1)
        texts = [*map(_Fact.written, operands, values), result.written(values[0] - values[1])]
        figures = [
            Written(text, fact.written(), labels, lead)
            for text, fact, labels, lead in zip(
                texts, (*operands, result), ("TF", "TF", "DX"), ("", " - ", " = "), strict=True
            )
        ]
        first = _say(Draft(), operands[at], draw, figures[at]._replace(lead="")).stages()
        second = _say(Draft(), result, draw, *figures, kind="workings").stages()
        runs.append(first + second if wrong or draw.random() < 0.3 else second)
    listed = facts if draw.random() < 0.6 else [fact for fact in facts if fact.name != result.name]
    return _source(sorted(listed, key=lambda fact: fact.name), draw), runs


def _bounded(draw: random.Random) -> tuple[Source, list[tuple[Stage, ...]]]:
    """Results that are only known to be under or over a limit, and sentences that may turn the bound round."""
    named = dict(draw.sample(_NAMES, draw.choice((2, 3, 4))))
    facts = {_Fact(name, form, None, _value(form, draw)): draw.choice("<>") for name, form in named.items()}
    lines = [f"| {fact.name.capitalize()} | {sign}{fact.written()} |" for fact, sign in facts.items()]
    runs = []
    for fact, sign in facts.items():
        worded = {side: f"{draw.choice(words)} {fact.written()}" for side, words in _WORDS["bounds"].items()}
        runs.append(_say(Draft(), fact, draw, Written(worded[draw.choice("<>")], worded[sign])).stages())
    return Source.from_text("\n".join(["| Item | Result |", "|---|---|", *lines])), runs


def _plain(draw: random.Random) -> tuple[Source, list[tuple[Stage, ...]]]:
    facts = _facts(draw)
    return _source(facts, draw), [_stages(facts, draw) for _ in range(_TEXTS)]


_KINDS = {_plain: 800, _worked: 100, _bounded: 50, account_drill: 420, row_drill: 330}
DRILLS = sum(_KINDS.values())
"""How many sources training makes up."""


def drill(draw: random.Random) -> tuple[Source, Iterator[Case]]:
    """One made-up source, and some cases about it."""
    source, runs = draw.choices(list(_KINDS), list(_KINDS.values()))[0](draw)
    return source, (
        Case(id="drill", suite="drills", sources=(source.name,), stages=stages) for stages in runs if stages
    )
