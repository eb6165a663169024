"""The lexicon's definitions of named measures, as formulas over items."""

import ast
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import TypeAlias

from boundary_gate.language.claims.figure import Terms
from boundary_gate.language.parse.vocabulary import ITEMS, family, is_item

_OPERATORS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/"}


@dataclass(frozen=True)
class Input:
    item: str
    back: int = 0
    """How many years before the measure's own period."""


Formula: TypeAlias = "Input | float | tuple[str, Formula, Formula]"


def _convert(node: ast.expr) -> Formula:
    if isinstance(node, ast.BinOp):
        return (_OPERATORS[type(node.op)], _convert(node.left), _convert(node.right))
    if isinstance(node, ast.Constant):
        return float(ast.unparse(node))
    if isinstance(node, ast.Call):
        now, before = (Input(f"@{ast.unparse(node.args[0])}", back) for back in (0, 1))
        return ("/", ("+", now, before), 2.0) if ast.unparse(node.func) == "avg" else before
    return Input(f"@{ast.unparse(node)}")


@cache
def formulas_of(item: str) -> tuple[Formula, ...]:
    return tuple(_convert(ast.parse(formula, mode="eval").body) for formula in ITEMS[item].formulas)


@lru_cache(maxsize=4096)
def definitions(label: Terms) -> tuple[tuple[str, Formula], ...]:
    """The formulas that a label implies, each with its measure. Any item's margin is its share of revenue."""
    items = sorted(filter(is_item, label))
    if len(items) > 1 and "@margin" in items:
        return tuple(("@margin", ("/", Input(item), Input("@revenue"))) for item in items if item != "@margin")
    return tuple((item, formula) for item in sorted(filter(is_item, family(label))) for formula in formulas_of(item))


def inputs_of(formula: Formula) -> Iterator[Input]:
    if isinstance(formula, Input):
        yield formula
    elif isinstance(formula, tuple):
        yield from inputs_of(formula[1])
        yield from inputs_of(formula[2])


@cache
def variants_of(formula: Formula) -> int:
    """How many ways its inputs can be defined, as debt is with and without its current part. The first two count."""
    return 1 + any(len(formulas_of(each.item)) > 1 for each in inputs_of(formula))


def named_by(measure: str, formula: Formula) -> list[str]:
    """The items in a measure's name. An item's margin is named by both."""
    return [measure, next(inputs_of(formula)).item] if measure == "@margin" else [measure]


def implied_items(label: Terms) -> list[str]:
    return sorted({each.item for _, formula in definitions(label) for each in inputs_of(formula)})
