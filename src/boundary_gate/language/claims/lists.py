"""Match a list of figures with the list of names or of figures before it."""

import re
from itertools import pairwise, takewhile

from boundary_gate.language.claims.clauses import COMPARISONS, Slot, has_content, has_item
from boundary_gate.language.claims.figure import NO_TERMS, Dating, Figure, Terms
from boundary_gate.language.claims.labels import firm_terms, name_of, own_clause, terms_of
from boundary_gate.language.claims.segment import Segment
from boundary_gate.language.claims.sides import pair_with_later
from boundary_gate.language.parse.periods import When
from boundary_gate.language.parse.tokens import Token
from boundary_gate.language.parse.vocabulary import is_item, per_share, words

_BEFORE_NAMES = words("attachment", "grouping")
_IN_ORDER = re.compile(r"\brespectively\b|\bin that order\b", re.IGNORECASE)


def name_lists(figures: list[Figure], slots: list[Slot], runs: list[list[int]], segment: Segment) -> None:
    """Label the figures that are listed "respectively". This comes before they are dated."""
    if not runs or not _IN_ORDER.search(segment.text):
        for run in runs:  # "45, 52 and 61 orders", "45 vs 52 orders"
            is_bare = not any(figures[at].dimension or figures[at].quantity.scale for at in run)
            if is_bare and (slots[run[-1]].lead in ("vs", "versus") or (len(run) > 2 and slots[run[-1]].lead == "and")):
                _share_noun([figures[at] for at in run], [slots[at] for at in run])
        if runs and _is_plainly_in_order(figures, slots):
            _pair_items(figures, slots, [0, 1], segment)
        return
    for number, run in enumerate(runs):
        before = runs[number - 1] if number else []
        _share_noun([figures[at] for at in run], [slots[at] for at in run])
        goes_on = len(before) == len(run) and before[-1] + 1 == run[0]
        if goes_on and not any(has_content([*slots[at].head, *slots[at].tail]) for at in run):
            for at, model in zip(run, before, strict=True):  # "A and B were X and Y, up P and Q"
                _copy_label(figures[at], figures[model])
        else:
            _pair_items(figures, slots, run, segment)


def _is_plainly_in_order(figures: list[Figure], slots: list[Slot]) -> bool:
    """As "sensitivity and specificity were 94% and 91%" is, with no "respectively"."""
    first, second = slots[:2]
    said = [token.text for token in first.head]
    is_pair = not first.tail and [token.text for token in second.head] == ["and"]
    has_two_names = said[-1:] == ["were"] and said.count("and") == 1 and "," not in said
    return is_pair and has_two_names and all(token.when is None for token in figures[0].tokens)


def settle_lists(figures: list[Figure], slots: list[Slot], runs: list[list[int]], segment: Segment) -> None:
    """Label and date the lists that compare, and those with slashes."""
    in_order = bool(runs and _IN_ORDER.search(segment.text))
    for run in runs:
        if slots[run[1]].lead == "/" and not in_order:
            _pair_items(figures, slots, run, segment)
        elif in_order and _lists_changes(figures, slots, run):
            for at in run:  # "$4 in Q4 and $9 in the year, up 5% and 7%, respectively"
                figure, model = figures[at], figures[at - len(run)]
                _copy_label(figure, model)
                figure.when, figure.dating = model.when, model.dating
        elif in_order or _mirrors(figures, slots, run):
            _pair_with_earlier(figures, slots, run)


def _share_noun(figures: list[Figure], slots: list[Slot]) -> None:
    """In "had 800 and 860 employees, respectively", the last figure's noun is that of all."""
    last = figures[-1]
    if last.noun and not any(slot.tail for slot in slots[:-1]):
        own = terms_of(takewhile(lambda token: token.term, slots[-1].tail))
        for figure in figures[:-1]:
            figure.label, figure.firm, figure.noun = figure.label | own, figure.firm | own & last.firm, last.noun
            figure.name = figure.name or last.name


def _copy_label(figure: Figure, model: Figure) -> None:
    figure.label, figure.firm, figure.name, figure.subject = model.label, model.firm, model.name, model.subject


def _lists_changes(figures: list[Figure], slots: list[Slot], run: list[int]) -> bool:
    """Whether it is a list of changes with no names, straight after as many levels."""
    if run[0] < len(run) or any(has_content([*slots[at].head, *slots[at].tail]) for at in run):
        return False
    levels = figures[run[0] - len(run) : run[0]]
    return all(figures[at].relation == "change" for at in run) and not any(f.relation or f.versus for f in levels)


def _mirrors(figures: list[Figure], slots: list[Slot], run: list[int]) -> bool:
    """Whether a list has the kinds of the figures before it, and neither names nor periods for each of its own."""
    if run[0] < len(run) or slots[run[-1]].lead != "and" or any(has_content(slots[at].tail) for at in run):
        return False
    earlier = figures[run[0] - len(run) : run[0]]
    said = [
        token.when for token in figures[run[0]].tokens[:120] if token.when and token.start > slots[run[0]].token.end
    ]
    is_alike = all(
        (model.dimension, model.versus) == (figures[at].dimension, False)
        for model, at in zip(earlier, run, strict=True)
    )
    return is_alike and len(said) < 2 and not any(when.years for when in said)


def _pair_with_earlier(figures: list[Figure], slots: list[Slot], run: list[int]) -> None:
    """In "A of X and B of Y, compared with P and Q", P is A's and Q is B's."""
    earlier, head = figures[max(0, run[0] - len(run)) : run[0]], slots[run[0]].head
    compares = any(token.text in COMPARISONS for token in head) and not has_content(head)
    if not compares or len({(f.label, f.when and f.when.months) for f in earlier}) < len(run):
        return
    after = (slots[run[0] - 1].tail or [slots[run[0] - 1].token])[-1].end
    said = next((t.when for t in figures[run[0]].tokens if t.when and t.start > after), None)
    for figure, model in zip((figures[at] for at in run), earlier, strict=True):
        _copy_label(figure, model)
        now = model.when or When()
        if said and said.year and said.year != now.year:
            figure.when = now._replace(year=said.year, day=None) if said == When(said.year) else said
        else:
            figure.when = now.earlier()
        figure.versus, figure.dating = True, Dating.ASSUMED


def _common_words(parts: list[list[Token]]) -> Terms:
    """What "mortality in the aspirin and placebo groups" says of both: the words before the first name's own."""
    if any(a.term and b.text in _BEFORE_NAMES for part in parts[1:] for a, b in pairwise(part)):
        return NO_TERMS  # "sales in Europe and profit in Asia"
    first = parts[0]
    cut = next((at for at in range(len(first) - 1, 0, -1) if first[at].text in _BEFORE_NAMES), 0)
    return terms_of(first[:cut]) if has_content(first[cut:]) else NO_TERMS


def _pair_items(figures: list[Figure], slots: list[Slot], run: list[int], segment: Segment) -> None:
    """Deal the names in "A and B were X and Y, respectively" or "A / B: X / Y" out to their figures."""
    clause, _ = own_clause(slots[run[0]])
    is_slashed = slots[run[1]].lead == "/"
    parts: list[list[Token]] = [[]]
    for token in clause:
        if token.text in (("/",) if is_slashed else (",", "and")):
            parts.append([])
        else:
            parts[-1].append(token)
    parts = [part for part in parts if has_content(part)]
    if len(parts) != len(run):
        if not is_slashed:
            # The "two hours" of "3 and 2 at one and two hours" is a name, and no part of the list.
            kind = figures[run[0]].dimension
            end = next((at for at in run[2:] if slots[at - 1].tail and figures[at].dimension != kind), len(figures))
            pair_with_later([figures[at] for at in run if at < end], slots[run[0]], segment)
        return
    shared = next((terms_of(part) for part in parts if has_item(part)), terms_of(clause))
    names = [terms_of(part) for part in parts]
    common = _common_words(parts) if not is_slashed else NO_TERMS
    for at, part in zip(run, parts, strict=True):
        figure = figures[at]
        figure.side = terms_of(part) | common
        figure.other_sides = frozenset(term for name in names for term in name - figure.side if not is_item(term))
        figure.other_sides = figure.other_sides if common or max(map(len, names)) == 1 else NO_TERMS
        figure.label, figure.firm, figure.name = (
            per_share(terms_of(part)),
            firm_terms(part),
            name_of(part, segment.text),
        )
        figure.subject = NO_TERMS if has_item(part) else frozenset(filter(is_item, shared))
        figure.context -= {term for other in parts if other is not part for term in terms_of(other[-1:])}
        figure.phrase = tuple(part)
        if is_slashed:  # the slashes neither divide nor compare
            figure.subject = figure.scope = NO_TERMS
            figure.relation = None if figure.relation == "ratio" else figure.relation
            figure.when, figure.dating, figure.versus = figures[run[0]].when, figures[run[0]].dating, False
