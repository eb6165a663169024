"""Name the operands of shown arithmetic: by the words beside them, or by the same formula in words."""

import re
from collections.abc import Iterator
from functools import lru_cache

from boundary_gate.language.claims.clauses import has_content, has_item
from boundary_gate.language.claims.expressions import Leaf, Node, Operation, find_expressions, leaves
from boundary_gate.language.claims.figure import Figure
from boundary_gate.language.lexicon import load
from boundary_gate.language.parse.tokens import GAP, Token, tokenize
from boundary_gate.language.parse.units import MONEY
from boundary_gate.language.parse.vocabulary import ITEMS, is_item

Names = dict[int, tuple[Token, ...]]
"""The words for each operand, by the `id` of its token."""

_OF_TWO = frozenset(load("words")["direction"]["of_two"].split())
_QUOTIENT = re.compile(r"(\w+) / (\w+)")


def written_names(tree: Node) -> Names:
    """The words beside each number. Those outside the first and the last may be the sentence's."""
    operands = [(leaf.token, leaf.words) for leaf in leaves(tree) if leaf.token and not leaf.constant]
    if all(any(word.term for word in words) for _, words in operands):
        return {id(token): words for token, words in operands}
    start, end = operands[0][0].start, operands[-1][0].start
    follow = any(word.term and word.start > token.start for token, words in operands[:-1] for word in words)
    inner = {
        id(token): [word for word in words if word.start > start and (follow or word.start < end)]
        for token, words in operands
    }
    return {key: tuple(words) for key, words in inner.items() if has_content(words)}


def implied_names(tree: Node, template: Node | None, heading: str, about: Figure) -> Names:
    """The names that a formula in words gives, or else the name of the ratio that is worked out."""
    for model in (template, _formula_in(heading)):
        if model and (names := dict(_matched(model, tree))):
            return names
    model = _ratio_named(about)
    is_amounts = all(
        leaf.token.quantity.dimension in (None, MONEY)
        for leaf in leaves(_bare(tree))
        if leaf.token and leaf.token.quantity
    )
    return dict(_matched(model, tree)) if model and is_amounts else {}


def growth_base(tree: Node, about: Figure) -> float | None:
    """What a change starts from: the b of "(a - b) / b", "a / b - 1" and "(a / b) ^ (1 / n) - 1"."""
    node = _bare(tree)
    if not isinstance(node, Operation) or about.relation not in ("change", "cagr") or GAP in about.cues:
        return None
    if any(token.text in _OF_TWO for token in about.phrase):
        return None
    if node.operator == "/" and isinstance(top := node.left, Operation) and top.operator == "-":
        starts = [top.right, top.left] if about.direction < 0 else [top.right]  # a fall may be "(b - a) / b"
        return _size(node.right) if _size(node.right) in map(_size, starts) else None
    if node.operator != "-" or _size(node.right) != 1:
        return None
    ratio = node.left.left if isinstance(node.left, Operation) and node.left.operator == "^" else node.left
    return _size(ratio.right) if isinstance(ratio, Operation) and ratio.operator == "/" and _size(ratio.left) else None


def _size(node: Node) -> float | None:
    return node.token.quantity.size if isinstance(node, Leaf) and node.token and node.token.quantity else None


@lru_cache(maxsize=256)
def _formula_in(heading: str) -> Node | None:
    """As in "Free cash flow (operating cash flow - capex)"."""
    tokens = tokenize(heading)
    found = (e.tree for e in find_expressions(tokens) if e.symbolic and tokens[e.first].text == "(")
    return next(found, None)


def _ratio_named(about: Figure) -> Node | None:
    if about.relation in ("change", "cagr", "average"):
        return None
    phrase = [token for token in about.phrase if token.start < about.quantity.start]
    for at, token in enumerate(phrase):
        if token.term == "~share" and has_item(phrase[:at]) and has_item(phrase[at + 1 :]):
            dates = [word for word in phrase if word.when]
            return Operation("/", Leaf(None, (*phrase[:at], *dates)), Leaf(None, tuple(phrase[at + 1 :])))
    items = [ITEMS[term] for term in about.label if is_item(term)]
    if len(items) != 1 or items[0].unit not in ("%", "x"):
        return None
    quotients = [_QUOTIENT.fullmatch(formula) for formula in items[0].formulas]
    # Where definitions differ, only the side that they agree on is known.
    top, bottom = ({quotient[side] if quotient else "" for quotient in quotients} for side in (1, 2))
    return Operation("/", _item_leaf(top), _item_leaf(bottom))


def _item_leaf(keys: set[str]) -> Leaf:
    known = keys if len(keys) == 1 else ()
    return Leaf(
        None, tuple(Token("word", 0, 0, key.replace("_", " "), f"@{key}") for key in known if f"@{key}" in ITEMS)
    )


def _bare(node: Node) -> Node:
    """Without a factor such as "x 100", which either form may leave out."""
    while isinstance(node, Operation) and node.operator in "*/":
        if isinstance(node.right, Leaf) and node.right.constant:
            node = node.left
        elif node.operator == "*" and isinstance(node.left, Leaf) and node.left.constant:
            node = node.right
        else:
            break
    return node


def _matched(model: Node, node: Node) -> Iterator[tuple[int, tuple[Token, ...]]]:
    model, node = _bare(model), _bare(node)
    if isinstance(model, Leaf):
        if isinstance(node, Leaf) and node.token and not node.constant and has_content(list(model.words)):
            yield id(node.token), model.words
    elif isinstance(node, Operation) and node.operator == model.operator and _chain(model) == _chain(node):
        yield from _matched(model.left, node.left)
        yield from _matched(model.right, node.right)


def _chain(node: Node) -> int:
    """How many terms a sum has. With one more or one fewer, no place says which is which."""
    length = 1
    while isinstance(node, Operation) and node.operator in "+-":
        node, length = node.left, length + 1
    return length
