"""Tie shown arithmetic to its result, over one line or several."""

from boundary_gate.language.claims.clauses import COPULAS
from boundary_gate.language.claims.expressions import Expression, Leaf, Node, Operation, leaves
from boundary_gate.language.claims.figure import NO_TERMS, Dating, Figure, Terms, Working
from boundary_gate.language.claims.labels import terms_of
from boundary_gate.language.claims.operands import growth_base, implied_names, written_names
from boundary_gate.language.claims.segment import Segment
from boundary_gate.language.parse.periods import When
from boundary_gate.language.parse.tokens import Token
from boundary_gate.language.parse.units import MONEY, PERCENT
from boundary_gate.language.parse.vocabulary import is_item, is_specific

_EQUALS = frozenset(("=", "≈"))
_GIVES = _EQUALS | COPULAS | {"gives", "yields", "→", "giving"}
_SUMMED = (MONEY, PERCENT)
_GLUE = frozenset(
    (",", "which", "approximately", "to", "equal", "us", "(", "calculated", "computed", "as", "i", "e", "or")
)


def is_arithmetic(expression: Expression, tokens: list[Token]) -> bool:
    """Whether numbers with signs between them are a sum, and not a range, a score or a pair such as 120/80."""
    tree = expression.tree
    assert isinstance(tree, Operation)
    around = {tokens[at].text for at in (expression.first - 1, expression.last + 1) if 0 <= at < len(tokens)}
    inside = tokens[expression.first : expression.last + 1]
    if any(token.quantity and token.quantity.form == "score" for token in inside):
        return False
    is_size = all(token.text in ("x", "×") for token in inside if token.kind == "mark" or token.text == "x")
    if (
        is_size
        and not around & _EQUALS
        and "(" not in around
        and not any(t.quantity and t.quantity.dimension in _SUMMED for t in inside)
    ):
        return any(token.text in ("plus", "minus", "times", "multiplied", "divided") for token in inside)  # 8 x 6 m
    if not around & _EQUALS and {t.text for t in inside if t.kind == "mark"} == {"/"} and len([*leaves(tree)]) > 2:
        return False  # "$5 / $6 / $7" lists three years
    if "=" in around or "≈" in around or not (isinstance(tree.left, Leaf) and isinstance(tree.right, Leaf)):
        return True
    left, right = tree.left.token, tree.right.token
    assert left and right and left.quantity and right.quantity
    if any(
        token.term for leaf in (tree.left, tree.right) for token in leaf.words if left.start < token.start < right.start
    ):
        return False  # "$40/month for 20 users"
    if tree.operator == "+" and left.quantity.unit and [t.text for t in tree.right.words[:1]] in (["of"], ["in"]):
        return False  # "40 GB + 12 GB of indexes" names two things
    if tree.operator == "+" and {left.quantity.dimension, right.quantity.dimension} == {MONEY, PERCENT}:
        return False  # "a fee of 2% plus $300"
    if tree.operator == "-":
        return (
            left.quantity.number > right.quantity.number > 0
            and right.start - left.end > 2
            and left.quantity.number > 99
        )
    # "11,303 / 11,503" on its own is two years side by side; in brackets or in a cell of its own it is a working.
    alone = (expression.first == 0 and expression.last + 1 == len(tokens)) or tokens[expression.first].text == "("
    return tree.operator != "/" or (
        right.start - left.end > 2
        and (alone or bool(around & _GIVES) or "÷" in {t.text for t in tokens[expression.first : expression.last]})
    )


def _key(figure: Figure) -> Terms:
    return frozenset(filter(is_specific, figure.label))


def _earlier_period(about: Figure) -> When | None:
    """The period that a rate of growth starts from."""
    if about.when is None:
        return None
    if before := [when for when in about.periods if not when.years and when.order < about.when.order]:
        return min(before, key=lambda when: when.order)
    if about.relation == "cagr" or any(when.years for when in about.periods):
        return None
    return about.when.previous() if "~sequential" in about.cues else about.when.earlier()


class Workings:
    """The calculations of one text, and the formulas that it has given in words."""

    def __init__(self) -> None:
        self.all: list[Working] = []
        self._open: Working | None = None
        self._definitions: dict[Terms, Node] = {}

    def define(self, label: Terms, template: Node) -> None:
        self._definitions[frozenset(filter(is_specific, label))] = template

    def link(
        self,
        figures: list[Figure],
        anchors: list[Token],
        tokens: list[Token],
        formulas: dict[int, Node],
        template: Node | None,
        segment: Segment,
    ) -> list[Figure]:
        """The figures of a sentence, with each formula's stand-in replaced by its operands."""
        if template:
            self.define(figures[0].label, template)
        if not formulas and not self._open:
            return figures
        position = {id(token): at for at, token in enumerate(tokens)}
        linked: list[Figure] = []
        working = self._continued(figures[0], tokens[: position[id(anchors[0])]], segment)
        for at, (figure, anchor) in enumerate(zip(figures, anchors, strict=True)):
            between = (
                {t.text for t in tokens[position[id(anchors[at - 1])] + 1 : position[id(anchor)]]} if at else set()
            )
            if at and not (between & _GIVES and between <= _GIVES | _GLUE):
                working = None
            if id(anchor) in formulas:
                working = working or self._start(figure)
                linked += self._add_step(working, formulas[id(anchor)], figure, segment)
                explains = (
                    at and id(anchors[at - 1]) not in formulas and between <= _GLUE | _EQUALS and "," not in between
                )
                ends = position[id(anchor)] + 1 >= len(tokens) or tokens[position[id(anchor)] + 1].text not in _EQUALS
                if explains and ends and figures[at - 1].working is None and between != {"or"}:
                    working.result, figures[at - 1].working, working = figures[at - 1], working, None
            else:
                if working:
                    working.result, figure.working, figure.tabular = figure, working, True
                working = None
                linked.append(figure)
        self._open = working
        return linked

    def _continued(self, figure: Figure, head: list[Token], segment: Segment) -> Working | None:
        """The unfinished calculation that this sentence carries on: it has the same name, or is the next cell."""
        if self._open is None:
            return None
        about = self._open.about
        same_row = bool(segment.labels) and about.label >= figure.label and not head
        same_name = (
            bool(_key(figure) or figure.relation) and _key(figure) == _key(about) and figure.relation == about.relation
        )
        equated = bool(head) and head[-1].text in _EQUALS
        return self._open if (same_row or (same_name and equated)) and figure.when == about.when else None

    def _start(self, about: Figure) -> Working:
        key = _key(about)
        near = (node for name, node in reversed(self._definitions.items()) if name and key and (name <= key))
        self.all.append(Working(about, template=self._definitions.get(key) or next(near, None)))
        return self.all[-1]

    @staticmethod
    def _add_step(working: Working, tree: Node, about: Figure, segment: Segment) -> list[Figure]:
        working.steps.append(tree)
        figures = []
        written = written_names(tree)
        heading = segment.frames[0].text if segment.frames else ""
        names = implied_names(tree, working.template, heading, working.about) | written
        base, earlier = growth_base(working.steps[0], working.about), _earlier_period(working.about)
        for leaf in leaves(tree):
            if leaf.token and leaf.token.quantity and not leaf.constant:
                words, is_written = names.get(id(leaf.token), ()), id(leaf.token) in written
                label = terms_of(words)
                when = next((token.when for token in words if token.when), None)
                implied = earlier if earlier and leaf.token.quantity.size == base else about.when
                is_mean = not is_written and any(token.term == "~average" for token in words)
                figure = Figure(
                    leaf.token.quantity,
                    about.offset,
                    about.block,
                    name=" ".join(token.text for token in words if token.term),
                    label=label,
                    firm=label if is_written else frozenset(filter(is_item, label)),
                    scope=about.scope if label else NO_TERMS,
                    heading=about.heading if label else NO_TERMS,
                    tokens=about.tokens,
                    context=about.context | about.label,
                    relation="average" if is_mean else None,
                    cues=about.cues & {"~assumed", "~outside"},
                    when=when.within(about.when) if when and when.back else when or implied,
                    dating=Dating.STATED if when else min(about.dating, Dating.ASSUMED),
                    scale=None if leaf.token.quantity.scale or not about.scale_is_near else about.scale,
                    tabular=True,
                    operand_of=working,
                )
                working.operands[id(leaf.token)] = figure
                figures.append(figure)
        working.step_ending |= dict.fromkeys(figures[-1:], tree)
        return figures
