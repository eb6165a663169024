"""Work out what the bare numbers of a formula stand for."""

from collections.abc import Iterator
from dataclasses import replace

from boundary_gate.engine.derive.measures import definitions, formulas_of
from boundary_gate.engine.match import reasons
from boundary_gate.engine.match.lookup import Lookup
from boundary_gate.engine.match.values import equals, significant_digits, targets
from boundary_gate.engine.match.wording import CLOSE, PARTIAL, Query
from boundary_gate.engine.outcome import SILENT, Outcome
from boundary_gate.language.claims.expressions import Leaf, Node, Operation, leaves
from boundary_gate.language.claims.figure import Dating, Figure, Terms, Working
from boundary_gate.language.claims.labels import terms_of
from boundary_gate.language.parse.tokens import CHANGE, label_terms
from boundary_gate.language.parse.units import PERCENT
from boundary_gate.language.parse.vocabulary import ITEMS, is_item, is_specific, weight
from boundary_gate.model.records import Verdict
from boundary_gate.sources.facts.calendar import Timing
from boundary_gate.sources.facts.index import digits_of

_PLACEHOLDERS = frozenset(label_terms("new, old, current, original, initial, final, beginning"))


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
    if isinstance(step, Leaf) and isinstance(template, Leaf) and not (step.constant or template.constant):
        yield step, template
    if not (isinstance(step, Operation) and isinstance(template, Operation) and step.operator == template.operator):
        return
    if step.operator not in "+*" or len(list(leaves(step))) == len(list(leaves(template))):
        yield from _align(step.left, template.left)
        yield from _align(step.right, template.right)


def named_as(figure: Figure, working: Working) -> Iterator[Figure]:
    """The operand under each label that a formula in words, or the measure's usual definition, gives it."""
    about = working.about
    step = _step_of(figure, working)
    templates = [working.template] if working.template else list(definitions(about))
    scope = frozenset(term for term in about.firm if is_specific(term) and not is_item(term) and not working.template)
    for leaf, name in (pair for template in templates for pair in _align(step, template)):
        label = terms_of(name.words)
        if working.operands.get(id(leaf.token)) is figure and label and not label & _PLACEHOLDERS:
            yield _labelled(figure, about, label | scope, name)
    if about.relation not in ("average", "change", "cagr") or not _is_of_one_item(step, working):
        return
    is_amount = not templates and not any(ITEMS[term].unit for term in about.label if term in ITEMS)
    if about.label and (is_amount or figure.dimension == PERCENT):
        periods = about.periods or ((about.when, about.when.earlier()) if about.when else ())
        yield replace(
            figure, label=about.label, firm=about.firm, name=about.name, phrase=about.phrase,
            cues=about.cues - {"~average"}, periods=periods, when=None, dating=min(about.dating, Dating.ASSUMED),
        )  # fmt: skip


def as_end_of_change(figure: Figure, working: Working) -> Figure | None:
    """In a named item's change between two stated periods, "new - old" says which period each operand is for."""
    about = working.about
    if (
        about.relation != "change"
        or len(about.periods) != 2
        or not any(map(is_item, about.label))
        or figure.dimension == PERCENT
    ):
        return None
    step = _step_of(figure, working)
    difference = _without_hundred(step)
    if isinstance(difference, Operation) and difference.operator == "/":
        difference = _without_hundred(difference.left)
    if not (isinstance(difference, Operation) and difference.operator == "-" and _is_of_one_item(step, working)):
        return None
    if not (isinstance(difference.left, Leaf) and isinstance(difference.right, Leaf)) or any(
        ITEMS[t].unit for t in about.label if t in ITEMS
    ):
        return None
    is_new = working.operands.get(id(difference.left.token)) is figure
    when = sorted(about.periods, key=lambda period: period.order)[is_new]
    return replace(
        figure,
        label=about.label,
        firm=about.firm,
        name=about.name,
        context=about.context,
        when=when,
        periods=(),
        dating=Dating.STATED,
    )


def _step_of(figure: Figure, working: Working) -> Node:
    return next(step for last, step in working.step_ending.items() if last.start >= figure.start)


def _labelled(figure: Figure, about: Figure, label: Terms, name: Leaf) -> Figure:
    when = next((token.when for token in name.words if token.when), None)
    cues = {token.term for token in name.words}
    return replace(
        figure,
        label=label,
        firm=label,
        phrase=name.words,
        name=" ".join(token.text for token in name.words if token.term),
        relation="average" if "~average" in cues else "change" if CHANGE in cues else None,
        when=when or about.when,
        dating=Dating.STATED if when else Dating.ASSUMED if about.periods else about.dating,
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
    formulas = (formula for term in label if term in ITEMS for formula in formulas_of(term))
    return frozenset(leaf.words[-1].term for formula in formulas for leaf in leaves(formula) if leaf.words)


def found_in_table(figure: Figure, working: Working, lookup: Lookup, flat: float | None) -> Outcome:
    """Confirm a distinctive number with no label of its own, if the text names the row that holds it."""
    digits = significant_digits(figure.quantity)
    spoken = lookup.spoken | _ingredients(figure.context)
    any_period = figure.when is None or working.about.relation in ("average", "cagr") or bool(working.about.periods)
    periods = [figure.when.earlier(years) for years in (0, 1, -1)] if figure.when else []
    for index in lookup.sources_for(Query.of(figure)) if digits > 2 else ():
        for series in index.holding(digits_of(f"{figure.quantity.number:f}")):
            named = sum(map(weight, series.name & spoken)) / (sum(map(weight, series.name)) or 1)
            for entry in series.entries if named >= (CLOSE if digits == 3 else PARTIAL) else ():
                same = [
                    option for option in targets(figure, entry.amount) if equals(figure.quantity, option[0], 0, flat)
                ]
                if same and (
                    any_period or any(index.compare_periods(when, entry.when) >= Timing.PART for when in periods)
                ):
                    fact, target = entry.fact(), abs(same[0][0]) * (figure.sign or 1)
                    return Outcome(Verdict.VERIFIED, "operand", f"{reasons.stated(fact)}.", (fact,), target, same[0][1])
    return SILENT
