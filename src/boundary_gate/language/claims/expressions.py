"""Arithmetic as a tree, read from tokens. Nothing here is ever passed to `eval`."""

from collections.abc import Iterator
from typing import NamedTuple

from boundary_gate.language.claims.latex import FRACTION_BAR, FRACTION_CLOSE, FRACTION_OPEN
from boundary_gate.language.parse.quantities import Quantity
from boundary_gate.language.parse.tokens import Token
from boundary_gate.language.parse.vocabulary import words

_OPERATORS = {"+": "+", "plus": "+", "-": "-", "−": "-", "–": "-", "minus": "-", "^": "^"}
_OPERATORS |= dict.fromkeys(("*", "×", "·", "x", "times", "multiplied"), "*") | dict.fromkeys(
    ("/", "÷", "divided"), "/"
)
_BINDS = {"+": 1, "-": 1, "*": 2, "/": 2, "^": 3}
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_SPELLED_OUT = {FRACTION_OPEN: "((", FRACTION_BAR: ")/(", FRACTION_CLOSE: "))"}
_BREAKS = words("copulas") | {"as", "or", "which", "therefore", "gives", "giving", "so", "when", "than", "get", "vs"}
_CONSTANTS = frozenset((2, 3, 4, 5, 12, 52, 100, 360, 365, 1000, 10000, 1000000, 1000000000))
_DEEPEST, _MOST_OPERATORS = 30, 200


class Leaf(NamedTuple):
    """An operand: a number, a name, or a number with its name."""

    token: Token | None
    words: tuple[Token, ...] = ()
    constant: bool = False
    """A number that belongs to the formula, as the 2 of an average does, and so claims nothing."""


class Operation(NamedTuple):
    operator: str
    left: "Node"
    right: "Node"


Node = Leaf | Operation
ZERO = Leaf(None, constant=True)


class Expression(NamedTuple):
    """A formula and the tokens `first` to `last` that it covers."""

    tree: Node
    first: int
    last: int

    @property
    def numeric(self) -> bool:
        return all(leaf.token or leaf.constant for leaf in leaves(self.tree))

    @property
    def symbolic(self) -> bool:
        return all(leaf.constant or (not leaf.token and any(t.term for t in leaf.words)) for leaf in leaves(self.tree))


def leaves(node: Node) -> Iterator[Leaf]:
    """The operands, from left to right."""
    pending = [node]
    while pending:
        if isinstance(node := pending.pop(), Leaf):
            yield node
        else:
            pending += [node.right, node.left]


def spell_out_fractions(tokens: list[Token]) -> list[Token]:
    """Turn the marks left by a LaTeX fraction into brackets and a slash."""
    if _SPELLED_OUT.keys().isdisjoint([token.text for token in tokens]):
        return tokens
    return [
        part
        for token in tokens
        for part in (
            [Token("mark", token.start, token.end, mark) for mark in _SPELLED_OUT[token.text]]
            if token.text in _SPELLED_OUT
            else [token]
        )
    ]


def find_expressions(tokens: list[Token]) -> list[Expression]:
    """Every formula in a sentence, numeric or in words."""
    last_operator = max([n for n, token in enumerate(tokens) if token.text in _OPERATORS], default=-1)
    found, at = [], 0
    while at < last_operator:
        parser = _Parser(tokens, at)
        tree = parser.sum(0, 0)
        if isinstance(tree, Operation) and tree.left is not ZERO and not parser.dangling:
            expression = Expression(tree if _is_count_of_whole(tree) else _mark_constants(tree), at, parser.at - 1)
            found.append(_without_edge_words(expression, tokens) if expression.numeric else expression)
            at = parser.at
        else:
            at = max(at + 1, parser.at if parser.dangling else parser.first_leaf_end)
    return found


def _without_edge_words(expression: Expression, tokens: list[Token]) -> Expression:
    """Words before or after a row of bare numbers are the sentence's, not an operand's."""
    inner = [leaf for leaf in leaves(expression.tree) if not leaf.constant]
    if len(inner) > 1 and all(any(token.term for token in leaf.words) for leaf in inner):
        return expression
    first, last = expression.first, expression.last
    while tokens[first].kind in ("word", "period"):
        first += 1
    is_equated = any(token.text in ("=", "≈") for token in tokens[last + 1 : last + 2])  # "95 sold + 28 shut = 123"
    is_equated &= sum(bool(leaf.words) for leaf in inner) >= min(2, len(inner))
    while tokens[last].kind in ("word", "period") and not is_equated:
        last -= 1
    return Expression(expression.tree, first, last)


def _is_plain(quantity: Quantity) -> bool:
    return not (quantity.scale or quantity.dimension not in (None, "time")) and quantity.step == 1


def _is_count_of_whole(tree: Operation) -> bool:
    """In "5/964" and "4/12" on their own, the small numbers are counts and no constants."""
    amounts = [leaf.token.quantity for leaf in (tree.left, tree.right) if isinstance(leaf, Leaf) and leaf.token]
    counts = [amount.number for amount in amounts if amount and _is_plain(amount) and not amount.unit]
    if tree.operator != "/" or len(counts) != 2:
        return False
    part, whole = counts
    return 1 < part < 13 and part < whole and (whole < 13 or whole not in _CONSTANTS)


def _mark_constants(node: Node, operator: str = "") -> Node:
    if isinstance(node, Operation):
        return Operation(
            node.operator, _mark_constants(node.left, node.operator), _mark_constants(node.right, node.operator)
        )
    quantity = node.token.quantity if node.token else None
    if not quantity or quantity.sign or quantity.form != "plain":
        return node
    scales = operator in "*/^" and (quantity.number in _CONSTANTS or quantity.number < 10 or operator == "^")
    hundred_percent = operator == "*" and quantity.number == 100 and quantity.dimension == "percent"
    return node._replace(constant=hundred_percent or (_is_plain(quantity) and (scales or quantity.number == 1)))


class _Parser:
    """Precedence climbing. Each method returns None where the tokens are not arithmetic."""

    def __init__(self, tokens: list[Token], at: int) -> None:
        self.tokens, self.at, self.first_leaf_end = tokens, at, 0
        self.operators = 0
        self.dangling = False  # an operator had nothing readable after it, so any part would mislead

    def text(self, ahead: int = 0) -> str:
        return self.tokens[self.at + ahead].text if self.at + ahead < len(self.tokens) else ""

    def sum(self, binds: int, depth: int) -> Node | None:
        left = self.operand(depth)
        while left is not None:
            if self.text() == "," and self.text(1) in ("divided", "multiplied"):
                self.dangling = True  # what the comma groups is anyone's guess
            operator = _OPERATORS.get(self.text())
            if not operator or _BINDS[operator] <= binds:
                break
            self.at += 1 + (self.text(1) == "by")
            self.operators += 1
            right = (
                self.sum(_BINDS[operator] - (operator == "^"), depth + 1) if self.operators < _MOST_OPERATORS else None
            )
            self.dangling |= right is None
            left = Operation(operator, left, right) if right is not None else None
        return left

    def operand(self, depth: int) -> Node | None:
        opener = self.text()
        if depth > _DEEPEST:
            return None
        if opener in ("-", "−") and (depth or self.text(1) == "("):
            self.at += 1
            inner = self.operand(depth + 1)
            return Operation("-", ZERO, inner) if inner is not None else None
        if opener in _CLOSERS:
            self.at += 1
            inner = self.sum(0, depth + 1)
            if inner is None or self.text() != _CLOSERS[opener]:
                return None
            self.at += 1
            return inner
        return self.leaf(depth)

    def leaf(self, depth: int) -> Leaf | None:
        number = None
        named: list[Token] = []
        while self.at < len(self.tokens):
            token = self.tokens[self.at]
            if token.text in _OPERATORS or token.text in _BREAKS or (token.quantity and number):
                break
            if token.kind == "mark":
                aside = self._aside() if named or number else 0
                if not aside:
                    break
                self.at += aside
                continue
            if token.quantity:
                number = token
            else:
                named.append(token)
            self.at += 1
        if not depth:
            self.first_leaf_end = self.first_leaf_end or self.at
        return Leaf(number, tuple(named)) if number or named else None

    def _aside(self) -> int:
        """The length of a note in brackets, such as "(COGS)", that starts here."""
        if self.text() == "(":
            for ahead, token in enumerate(self.tokens[self.at + 1 : self.at + 9], 2):
                if token.kind in ("mark", "quantity"):
                    return ahead if token.text == ")" else 0
        return 0
