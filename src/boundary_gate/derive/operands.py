"""Work out what the bare numbers of a formula stand for."""

from collections.abc import Iterator
from dataclasses import replace

from boundary_gate.claims.expressions import Leaf, Node, Operation, leaves
from boundary_gate.claims.figure import Dating, Figure, Terms, Working
from boundary_gate.claims.labels import terms_of
from boundary_gate.derive.measures import definitions
from boundary_gate.facts.calendar import Timing
from boundary_gate.facts.index import digits_of
from boundary_gate.match import reasons
from boundary_gate.match.lookup import Lookup
from boundary_gate.match.values import equals, nearest, significant_digits, targets
from boundary_gate.match.wording import CLOSE, Query
from boundary_gate.model import Verdict
from boundary_gate.outcome import Outcome
from boundary_gate.parse.vocabulary import ITEMS, is_item, is_specific, weight

_PLACEHOLDERS = frozenset(("new", "old", "age", "current", "origin", "initial", "final", "beginn"))


def _without_hundred(node: Node) -> Node:
    if isinstance(node, Operation) and node.operator == "*":
        for factor, rest in ((node.right, node.left), (node.left, node.right)):
            if (
                isinstance(factor, Leaf)
                and factor.token
                and factor.token.quantity
                and factor.token.quantity.number == 100
            ):
                return rest
    return node


def _align(step: Node, template: Node) -> Iterator[tuple[Leaf, Leaf]]:
    """Pair numbers with names where the two formulas have the same shape."""
    step, template = _without_hundred(step), _without_hundred(template)
    if isinstance(step, Leaf) and isinstance(template, Leaf):
        if not (step.constant or template.constant):
            yield step, template
    elif isinstance(step, Operation) and isinstance(template, Operation) and step.operator == template.operator:
        if step.operator not in "+*" or len(list(leaves(step))) == len(list(leaves(template))):
            yield from _align(step.left, template.left)
            yield from _align(step.right, template.right)


def named_as(figure: Figure) -> Iterator[Figure]:
    """The operand under each label that a formula in words, or the measure's usual definition, gives it."""
    working = figure.operand_of
    assert working
    about = working.about
    step = next(
        step for step in working.steps if any(working.operands.get(id(leaf.token)) is figure for leaf in leaves(step))
    )
    templates = [working.template] if working.template else list(definitions(about))
    scope = (
        frozenset(term for term in about.firm if not is_item(term) and is_specific(term))
        if any(map(is_item, about.label))
        else about.firm
    )
    for template in templates:
        for leaf, name in _align(step, template):
            label = terms_of(name.words)
            if working.operands.get(id(leaf.token)) is figure and label and not label & _PLACEHOLDERS:
                when = next((token.when for token in name.words if token.when), None)
                cues = {token.term for token in name.words if token.term[:1] == "~"}
                label |= frozenset() if working.template else scope
                yield replace(
                    figure, label=label, firm=label, phrase=name.words, name=" ".join(t.text for t in name.words if t.term),
                    relation="average" if "~average" in cues else "change" if "~change" in cues else None,
                    when=when or about.when, dating=Dating.STATED if when else about.dating if not about.periods else Dating.ASSUMED,
                )  # fmt: skip
    same_item = about.relation in ("average", "change", "cagr") and _is_of_one_item(step, working)
    if (same_item and not templates and about.label and not any(ITEMS[t].unit for t in about.label if t in ITEMS)) or (
        same_item and figure.dimension == "percent"
    ):
        periods = about.periods or ((about.when, about.when.earlier()) if about.when else ())
        yield replace(
            figure,
            label=about.label,
            firm=about.firm,
            name=about.name,
            periods=periods,
            when=None,
            dating=min(about.dating, Dating.ASSUMED),
            phrase=about.phrase,
            cues=about.cues - {"~average"},
        )


def _is_of_one_item(step: Node, working: Working) -> bool:
    """Whether the step compares or adds like values, as a change or an average does."""
    sizes = [float(working.operands[id(leaf.token)].quantity.number) for leaf in leaves(step) if not leaf.constant]
    adds = any(isinstance(node, Operation) and node.operator in "+-" for node in _nodes(step))
    return adds and len(sizes) > 1 and max(sizes) < 8 * min(sizes)


def _nodes(node: Node) -> Iterator[Node]:
    yield node
    if isinstance(node, Operation):
        yield from _nodes(node.left)
        yield from _nodes(node.right)


def _ingredients(label: Terms) -> Terms:
    """Every item that the measures in a label are defined by."""
    formulas = " ".join(formula for term in label if term in ITEMS for formula in ITEMS[term].formulas)
    return frozenset(term for term in ITEMS if f" {term[1:]} " in f" {formulas.replace('(', ' ').replace(')', ' ')} ")


def found_in_table(figure: Figure, lookup: Lookup, flat: float | None) -> Outcome | None:
    """Confirm a distinctive number with no label of its own, if the text names the row that holds it."""
    if significant_digits(figure.quantity) < 3:
        return None
    spoken = lookup.spoken | _ingredients(figure.context)
    for index in lookup.sources_for(Query.of(figure)):
        for series in index.holding(digits_of(f"{figure.quantity.number:f}")):
            size = sum(map(weight, series.name))
            named = sum(weight(term) for term in series.name if term in spoken) / size if size else 0
            if named < CLOSE and not (named > 0.4 and significant_digits(figure.quantity) > 3):
                continue
            for entry in series.entries:
                amount = entry.amount
                options = [option for option in targets(figure, amount) if equals(figure.quantity, option[0], 0, flat)]
                timely = (
                    figure.when is None
                    or figure.periods
                    or any(
                        index.compare_periods(when, entry.when) >= Timing.PART
                        for when in (figure.when, figure.when.earlier(), figure.when.earlier(-1))
                    )
                )
                if options and (
                    timely or (figure.operand_of and figure.operand_of.about.relation in ("average", "cagr"))
                ):
                    fact, (target, slack) = entry.fact(), nearest(figure, options)
                    return Outcome(
                        Verdict.VERIFIED,
                        "operand",
                        f"{reasons.stated(fact)}.",
                        (fact,),
                        abs(target) * (figure.sign or 1),
                        slack,
                    )
    return None
