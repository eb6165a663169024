"""The definitions of named measures, as formulas over items."""

import ast
from collections.abc import Iterator
from decimal import Decimal
from functools import cache

from boundary_gate.engine.derive.sides import two_sides
from boundary_gate.language.claims.expressions import Leaf, Node, Operation
from boundary_gate.language.claims.figure import Figure
from boundary_gate.language.parse.quantities import Quantity
from boundary_gate.language.parse.tokens import Token
from boundary_gate.language.parse.vocabulary import ITEMS, is_item

_OPERATORS = {ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/"}
AVERAGE, PREVIOUS = "~average", "~previous"


def _word(term: str) -> Token:
    return Token("word", 0, 0, term.lstrip("@~").replace("_", " "), term)


def _convert(node: ast.expr) -> Node:
    if isinstance(node, ast.BinOp):
        return Operation(_OPERATORS[type(node.op)], _convert(node.left), _convert(node.right))
    if isinstance(node, ast.Constant):
        return Leaf(
            Token("quantity", 0, 0, "", quantity=Quantity(0, 0, (0, 0), Decimal(str(node.value)))), constant=True
        )
    if isinstance(node, ast.Call):
        cue = AVERAGE if ast.unparse(node.func) == "avg" else PREVIOUS
        return Leaf(None, (_word(cue), _word(f"@{ast.unparse(node.args[0])}")))
    return Leaf(None, (_word(f"@{ast.unparse(node)}"),))


@cache
def formulas_of(item: str) -> tuple[Node, ...]:
    """The lexicon's formulas for an item."""
    return tuple(_convert(ast.parse(formula, mode="eval").body) for formula in ITEMS[item].formulas)


def margin_of(item: str) -> Node:
    """Any item's margin is its share of revenue."""
    return Operation("/", Leaf(None, (_word(item),)), Leaf(None, (_word("@revenue"),)))


def definitions(figure: Figure) -> Iterator[Node]:
    """The formulas that a figure's label implies."""
    items = sorted(filter(is_item, figure.label)) or sorted(filter(is_item, figure.subject))
    if figure.relation in ("share", "ratio") and len(items) == 2:
        for top, bottom in two_sides(figure):
            yield Operation("/", Leaf(None, tuple(top)), Leaf(None, tuple(bottom)))
            return
    if figure.relation not in (None, "ratio"):
        return
    if len(items) == 2 and "@margin" in items:
        yield margin_of(next(item for item in items if item != "@margin"))
    elif len(items) == 1 and items[0] not in ("@cost_of_sales", "@liabilities", "@debt"):
        yield from formulas_of(items[0])
