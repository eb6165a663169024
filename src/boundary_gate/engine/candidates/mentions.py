"""The figures of the run so far, and the measures that its wording names, as candidates."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from math import isnan
from typing import NamedTuple, TypeAlias

import numpy as np

from boundary_gate.engine.agreement import RATES, nearest_reading, notation_of, worths
from boundary_gate.engine.arrays import Array, code
from boundary_gate.engine.candidates.definitions import Formula, Input, definitions, named_by, variants_of
from boundary_gate.engine.ledger import Known
from boundary_gate.engine.profile import OPERATIONS, Kind, Profile, of_label, of_period, of_unit
from boundary_gate.engine.sources import Sources
from boundary_gate.engine.table import Table, TableBuilder
from boundary_gate.engine.terms import apply
from boundary_gate.engine.wording import Wording, cell_wording, label_words
from boundary_gate.language.claims.figure import Figure
from boundary_gate.language.parse.periods import When
from boundary_gate.language.parse.units import NAMED_UNITS
from boundary_gate.language.parse.vocabulary import ITEMS
from boundary_gate.sources.facts.calendar import Timing

_FROM_FACT = (
    "order", "months", "year", "age", "header", "primary", "records", "document", "group", "line", "column", "series",
    "place", "sign", "signed", "name", "total", "rate_like", "dated", "narrowed",
)  # fmt: skip
_MOST_MEASURES = 48


@dataclass(eq=False)
class Said:
    """A figure of the run."""

    figure: Figure
    profile: Profile
    wording: Wording
    when: When | None
    fact: int | None = None
    """The source's candidate that it is surely about."""
    agrees: bool = False
    """Whether it has that candidate's value."""
    known: Known | None = None
    """What became of it, once it is settled."""
    row: tuple[Profile, Kind] | None = None


Tree: TypeAlias = "int | Said | float | tuple[str, Tree, Tree]"
"""A formula whose inputs are found: the number of a source's candidate, or a figure of the run."""


class Measure(NamedTuple):
    tree: Tree
    multiplier: float


def row_of(said: Said, sources: Sources) -> tuple[Profile, Kind]:
    """A figure as a candidate. One that is about a fact stands in that fact's place, and in its unit."""
    if said.row is None:
        figure = said.figure
        unsaid = figure.tabular and not (figure.quantity.scale or figure.scale) and figure.dimension in (None, "money")
        kind = Kind(figure.unit, None if unsaid else figure.factor, figure.unit is None and figure.quantity.size < 1)
        profile = said.profile._replace(mention=1, scale_known=not unsaid, **of_period(said.when))
        if said.fact is not None:
            profile, kind = _in_place_of(
                Profile(*sources.table.data[:, said.fact].tolist()), profile, kind, said, sources
            )
        said.row = profile, kind
    return said.row


def _in_place_of(fact: Profile, profile: Profile, kind: Kind, said: Said, sources: Sources) -> tuple[Profile, Kind]:
    quantity, theirs = said.figure.quantity, sources.table.kinds[int(fact.kind)]
    worth, *others = possible = worths(notation_of(said.figure), theirs)
    if not all(map(isnan, others)):
        worth = float(nearest_reading(np.array(quantity.size), np.array(fact.value), np.array(possible))[0])
    if isnan(worth):
        return profile, kind
    taken = {name: getattr(fact, name) for name in _FROM_FACT} | {"item": fact.item or profile.item}
    if said.figure.dimension in RATES and not fact.dimension:
        into = said.figure.factor / worth
    else:
        into, kind = 1.0, theirs
        unit = fact if fact.dimension else profile  # a bare column is in the unit that the figure gives it
        taken |= {"dimension": unit.dimension, "unit_size": unit.unit_size, "scale_known": fact.scale_known}
    value = quantity.size * worth * into * (-1 if fact.value < 0 else 1)
    slack = quantity.step * worth * into / 2
    return profile._replace(value=value, source_value=fact.value * into, slack=slack, **taken), kind


def run_table(run: Sequence[Said], figures: Sequence[Figure], owners: Array, sources: Sources) -> Table:
    """The run's figures in order, and then the measures that these figures name."""
    builder, table = TableBuilder(), sources.table
    for said in run:
        profile, kind = row_of(said, sources)
        when, calendar = table.periods[int(table.all.period[said.fact or 0])]
        when = said.when if said.fact is None or when is None else when
        builder.add(
            profile._replace(wording=builder.worded(said.wording), **builder.positions(kind, when, calendar)), said
        )
    misstated = {said.fact: said for said in run if said.fact is not None and not said.agrees}
    wanted = dict.fromkeys(each for row, figure in enumerate(figures) for each in _wanted(figure, owners[row]))
    for item, formula, when, document in list(wanted)[:_MOST_MEASURES]:
        found: list[Tree] = []
        for variant in range(variants_of(formula)):
            used: list[int] = []
            with suppress(LookupError, ArithmeticError):
                tree = _resolve(formula, when, document, sources, used, variant)
                if tree not in found:
                    found.append(tree)
                    _add_measure(builder, named_by(item, formula), _as_written(tree, misstated), used, sources)
    built = builder.build()
    built.weights = built.weights.astype(np.float32)  # once, and not for each figure that is held against them
    return built


def _wanted(figure: Figure, owners: Array) -> Iterator[tuple[str, Formula, When, int]]:
    when = figure.when or When()
    periods = [
        when,
        *(each for each in figure.periods if not each.years),
        *([when.earlier()] if figure.relation else []),
    ]
    periods += [when.earlier(2)] if figure.relation == "average" else []
    for item, formula in definitions(figure.label) or definitions(figure.subject):
        yield from ((item, formula, each, at) for each in periods for at in np.flatnonzero(owners)[:4].tolist())


def _resolve(
    formula: Formula, when: When, document: int, sources: Sources, used: list[int], variant: int, depth: int = 0
) -> Tree:
    """An input that the document lacks is worked out by its `variant` definition. Raises LookupError if it has none."""
    if isinstance(formula, tuple):
        left, right = (_resolve(side, when, document, sources, used, variant, depth) for side in formula[1:])
        return (formula[0], left, right)
    if not isinstance(formula, Input):
        return formula
    facts, dated = sources.table.all, when.earlier(formula.back) if formula.back else when
    ids = sources.by_item.get(code(formula.item), np.zeros(0, np.int64))
    timing = sources.table.timing(dated)[facts.period[ids].astype(np.int64)] * (facts.document[ids] == document)
    if len(ids) and timing.max() >= Timing.UNKNOWN + bool(formula.back):
        used.append(int(ids[(np.minimum(timing, Timing.ALSO) * 2 + 3 * facts.primary[ids] * (timing > 2)).argmax()]))
        return used[-1]
    inner = definitions(frozenset([formula.item])) if depth < 2 else ()
    return _resolve(inner[min(variant, len(inner) - 1)][1], dated, document, sources, used, variant, depth + 1)


def mentions_in(tree: Tree) -> list[Said]:
    if isinstance(tree, tuple):
        return [*mentions_in(tree[1]), *mentions_in(tree[2])]
    return [tree] if isinstance(tree, Said) else []


def _as_written(tree: Tree, misstated: dict[int, Said]) -> Tree:
    if isinstance(tree, tuple):
        return (tree[0], _as_written(tree[1], misstated), _as_written(tree[2], misstated))
    return misstated.get(tree, tree) if isinstance(tree, int) else tree


def _value(tree: Tree, sources: Sources, *, written: bool) -> float:
    """Items that are not signed enter as magnitudes."""
    if isinstance(tree, tuple):
        return apply(tree[0], *(_value(side, sources, written=written) for side in tree[1:]))
    if isinstance(tree, float):
        return tree
    profile = row_of(tree, sources)[0] if isinstance(tree, Said) else sources.table.at(np.array(tree))
    value = float(profile.value if written else profile.source_value)
    return value if profile.signed else abs(value)


def _add_measure(builder: TableBuilder, items: list[str], tree: Tree, used: list[int], sources: Sources) -> None:
    table, item = sources.table, items[0]
    inputs, first = table.at(np.array(used)), Profile(*table.data[:, used[0]].tolist())
    if len(set(inputs.scale_known)) > 1 or len(used) < 2:  # one input is a fact, and a candidate already
        return
    unit, multiplier = NAMED_UNITS.get(ITEMS[item].unit or ""), 100.0 if ITEMS[item].unit == "%" else 1.0
    kind = Kind(unit) if unit else table.kinds[int(first.kind)]
    value, source_value = (multiplier * _value(tree, sources, written=written) for written in (True, False))
    series = -code(f"{items} {first.document} {_shape(tree)}")
    profile = Profile(
        value=value,
        source_value=source_value,
        scale_known=bool(unit or first.scale_known),
        signed=1,
        sign=-1 if value < 0 else 1,
        operation=OPERATIONS.index("measure"),
        rows=len(used),
        order=first.order,
        months=first.months,
        year=first.year,
        dated=first.dated,
        age=first.age,
        primary=inputs.primary.min(),
        document=first.document,
        group=first.group,
        line=series,
        series=series,
        place=-1,
        wording=builder.worded(
            cell_wording([word for each in items for word in (each, *label_words(each[1:]))], [], [], [])
        ),
        **of_label(frozenset(items)),
        **of_unit(kind.unit),
        **builder.positions(kind, *table.periods[int(first.period)]),
    )
    builder.add(profile, Measure(tree, multiplier))


def _shape(tree: Tree) -> str:
    return f"({_shape(tree[1])}{tree[0]}{_shape(tree[2])})" if isinstance(tree, tuple) else ""
