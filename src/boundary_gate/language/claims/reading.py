"""Read segments one after another into figures, carrying the topic from each to the next."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from decimal import Decimal
from itertools import pairwise, takewhile

from boundary_gate.language.claims import (
    basis,
    changes,
    descriptors,
    guidance,
    inheritance,
    labels,
    lists,
    moods,
    names,
    shorthand,
    sides,
    spans,
    timing,
)
from boundary_gate.language.claims.baselines import Baseline
from boundary_gate.language.claims.clauses import COPULAS, Slot, is_spread, share_out
from boundary_gate.language.claims.expressions import Expression, Node, find_expressions, leaves, spell_out_fractions
from boundary_gate.language.claims.figure import NO_TERMS, Dating, Figure, Terms
from boundary_gate.language.claims.relations import is_signed_change, read_relation, read_trend, take_line_relation
from boundary_gate.language.claims.segment import Segment
from boundary_gate.language.claims.timeline import Timeline, has_only_side_dates, set_aside_citations
from boundary_gate.language.claims.workings import Workings, is_arithmetic
from boundary_gate.language.parse.headers import Header, find_scale
from boundary_gate.language.parse.numerals import DecimalMark
from boundary_gate.language.parse.quantities import Quantity
from boundary_gate.language.parse.tokens import CHANGE, Token, tokenize
from boundary_gate.language.parse.units import MONEY, NAMED_UNITS, PERCENT, POINTS
from boundary_gate.language.parse.vocabulary import ITEMS, PER_SHARE, STATEMENTS, is_specific, words

_NOTE_AFTER = re.compile(r",? ?(?:\([^\d(),]{3,24}\)|in [^\d(),]{3,16}(?=[.;,)]|$))")
_METRES = NAMED_UNITS["m"]
_LENGTHS = words("shorthand", "lengths")
_DATE_KEYS = words("date_keys")
_DETERMINERS = words("determiners")
_FRAME_RELATIONS = {
    "~cagr": "cagr", CHANGE: "change", "~yearly": "change", "~sequential": "change", "~average": "average",
    "~share": "share", "~sum": "sum",
}  # fmt: skip


class Reader:
    """Holds what one sentence leaves for the next."""

    def __init__(self, mark: DecimalMark | None = ".", timeline: Timeline | None = None) -> None:
        self.mark = mark
        self.timeline = timeline or Timeline()
        self.workings = Workings()
        self.words: set[str] = set()
        """Every term of the text so far."""
        self._block = -1
        self._recent: list[Terms] = []
        self._last: Figure | None = None
        self._subjects = names.Subjects()
        self._line_has_figures = False
        self._m_is_million = False
        self._sides = sides.Standing()
        self._baseline = Baseline(self.timeline.compared, self.timeline.topic)
        self._farther: Figure | None = None  # what the paragraph before ended on

    def read(self, segments: Iterable[Segment]) -> list[Figure]:
        """The figures of the segments, in text order."""
        return [figure for segment in segments for figure in self._segment(segment)]

    def _segment(self, segment: Segment) -> list[Figure]:
        if segment.block != self._block:
            self._farther = self._last
            self._block, self._recent, self._last, self._subjects = segment.block, [], None, names.Subjects()
        if segment.opens_line:
            self._line_has_figures = False
            self.timeline.new_line()
        dates_end = segment.text.rfind(":") + 1 if _is_one_number(segment) else None
        tokens = spell_out_fractions(tokenize(segment.text, self.mark, dates_end=dates_end))
        tokens = shorthand.expand(tokens, segment.text)
        guidance.mute_guidance_words(tokens)
        moods.set_aside_courtesy(tokens, segment.text)
        set_aside_citations(tokens, segment, self.timeline)
        self.timeline.place_quarters(tokens, segment)
        self.timeline.place_interims(tokens)
        self.timeline.note_whole_year(tokens)
        spans.read_spans(tokens, self.timeline)
        said = frozenset([token.term for token in tokens if token.term and token.term[0] != "~"])
        terms = said | labels.header_terms(segment.labels)
        self.words |= terms
        self._read_bare_millions(tokens, terms)
        tokens, formulas, template = self._fold_formulas(tokens)
        describing = descriptors.take_descriptors(tokens)
        anchors = [at for at, token in enumerate(tokens) if token.quantity]
        counts = [at for at in anchors if _only_counts(tokens, at)]
        counts = counts if len(counts) < len(anchors) else []
        anchors = [at for at in anchors if at not in counts]
        figures: list[Figure] = []
        named = self._subjects.taken_up(tokens, opens_line=segment.opens_line)
        own_sides = sides.read_sides(tokens, segment.text)
        self._sides.note(own_sides, tokens, segment)
        if anchors:
            slots, company = share_out(tokens, anchors), names.opening_name(tokens)
            self.timeline.turn_to(company)
            figures = self._figures(tokens, slots, segment, named)
            if figures[0].dating == Dating.STATED and not figures[0].versus:
                self.timeline.note_name(company, figures[0].when)
            self._pair(figures, slots, segment, own_sides)
            figures = self.workings.link(figures, [tokens[at] for at in anchors], tokens, formulas, template, segment)
            self._line_has_figures = True
            beside = next((figure for figure in figures if not figure.versus), figures[0] if figures else None)
            figures += [_count(tokens, at, beside, segment) for at in counts] if beside else []
        else:
            is_aside = any(token.text in ("brackets", "parentheses") for token in tokens)
            is_question = segment.text.rstrip().endswith("?") and self.timeline.current is None
            is_aside = is_aside or has_only_side_dates(tokens)
            if is_question or not (is_aside or basis.lasting_cues({token.term for token in tokens})):
                announces = not self._line_has_figures
                self.timeline.note([token.when for token in tokens if token.when], announces=announces)
                self._baseline.announce(tokens, segment.block)
            self._last = labels.topic_of(tokens, segment) or self._last
            if template:
                self.workings.define(labels.terms_of(tokens) or labels.header_terms(segment.frames[:1]), template)
        figures += [Figure(q, segment.start, segment.block, tokens=tokens, describes=True) for q in describing]
        figures.sort(key=lambda figure: figure.start)
        moods.read_moods(figures, segment)
        earlier = NO_TERMS.union(*self._recent)
        for figure in figures:
            figure.sentence, figure.earlier_words = figures, earlier
            figure.shown, figure.cell = segment.shown, segment.cell
        self._recent = [*self._recent[-2:], said]
        return figures

    def _read_bare_millions(self, tokens: list[Token], terms: Terms) -> None:
        """In "sales 900m" the letter is a scale, and so it stays for the rest of the text."""
        metres = [q for t in tokens if (q := t.quantity) and q.unit == _METRES and q.end <= q.digits[1] + 1]
        if not metres or not _LENGTHS.isdisjoint(token.text for token in tokens):
            return
        self._m_is_million |= any(term in ITEMS and not ITEMS[term].unit for term in terms)
        for quantity in metres if self._m_is_million else ():
            quantity.unit, quantity.scale = None, 1e6

    @staticmethod
    def _fold_formulas(tokens: list[Token]) -> tuple[list[Token], dict[int, Node], Node | None]:
        """Put one token in place of each numeric formula, and take out a formula in words."""
        formulas: dict[int, Node] = {}
        template = None
        for expression in reversed(find_expressions(tokens)):
            first, last = expression.first, expression.last
            if expression.numeric and is_arithmetic(expression, tokens):
                start, end = tokens[first].start, tokens[last].end
                stand_in = Token("quantity", start, end, "", quantity=Quantity(start, end, (start, end), Decimal(0)))
                formulas[id(stand_in)] = expression.tree
                tokens = [*tokens[:first], stand_in, *tokens[last + 1 :]]
            elif expression.symbolic and _defines(expression, tokens):
                template, tokens = expression.tree, [*tokens[:first], *tokens[last + 1 :]]
            elif not (expression.symbolic or expression.numeric) and any(token.text in ("=", "≈") for token in tokens):
                for leaf in leaves(expression.tree):
                    if leaf.constant and leaf.token:
                        leaf.token.kind, leaf.token.quantity = "word", None
        return tokens, formulas, template

    def _figures(self, tokens: list[Token], slots: list[Slot], segment: Segment, named: Terms) -> list[Figure]:
        figures: list[Figure] = []
        around = labels.header_terms(segment.frames) | {t for h in segment.frames for t in h.terms if t in STATEMENTS}
        cues = headed = basis.cues_over(segment, tokens)
        seen = topic = names.line_topic(tokens)
        scope = frozenset(filter(is_specific, topic)) if not labels.names_item(topic) else NO_TERMS
        scope = outer_scope = scope or named
        heading = names.name_over(segment)
        opening = NO_TERMS  # the basis that the sentence has set
        previous: Figure | None = None
        outer: Figure | None = None  # the last figure outside brackets
        for slot in slots:
            assert slot.token.quantity
            figure = Figure(slot.token.quantity, segment.start, segment.block, bare=segment.bare, tokens=tokens)
            own = (*slot.head, *slot.tail, *slot.asides)
            previous = previous if slot.depth or outer is None else outer
            if figures and slot.head[:1] and slot.head[0].text == ";":
                cues -= {"~outside", "~altered"} - headed
                cues -= {"~forecast"} - figures[0].cues  # "EPS $2 vs $1 expected; sales $9"
            own_terms = {token.term for token in own}
            own_terms |= {"~altered"} if basis.takes_out(own) else NO_TERMS
            figure.cues = cues | basis.lasting_cues(own_terms)
            cues = cues if slot.depth and figures else figure.cues  # what is said in brackets stays in them
            following = slots[min(len(figures) + 1, len(slots) - 1)]
            if "~outside" in cues and any(token.text in ("and", "but") for token in following.head[:2]):
                cues -= {"~outside"}
            _read_notes(figure, slot, tokens, segment)
            clause, earlier = labels.own_clause(slot)
            read_relation(figure, slot, clause, previous)
            figure.trend = read_trend(figure, slot, clause, figures)
            labels.label_figure(figure, slot, clause, earlier, segment)
            is_old_level = not figure.quantity.sign and segment.text[figure.quantity.end :][:3].lstrip()[:1] == "→"
            if (previous is None or segment.labels or figure.quantity.sign) and not is_old_level:
                _relation_from_structure(figure, segment)
            if figure.relation is None:
                take_line_relation(figure, slots[0])
            if figure.dimension == MONEY:
                inheritance.imply_per_share(figure, previous, seen.union(*self._recent[-1:]))
            model = previous and inheritance.counterpart(figure, slot, previous, figures)
            last = self._last
            if last is None and inheritance.reaches_back(figure, slot, self._farther, segment):
                last = self._farther
            inheritance.inherit(figure, slot, model, last, segment)
            if figures:
                inheritance.take_whole(figure, figures[0], slots[0])
                inheritance.take_rivals_measure(figure, slot, figures)
            rivals = names.rivals(figure, slot, previous) - topic
            figure.label, figure.firm, seen = figure.label - rivals, figure.firm - rivals, seen - rivals
            figure.subject = (figure.subject - rivals) | (topic - figure.label)
            if figure.relation is None and is_signed_change(figure, labels.header_terms(segment.frames[:1])):
                figure.relation = "change"
            scope = scope if slot.depth else outer_scope  # a name in brackets stays in them
            scope = (names.carried_on(scope, slot, previous) - rivals) | names.names_before(slot, clause)
            figure.scope = NO_TERMS if names.is_whole(figure) else scope - figure.label
            figure.heading = heading - figure.label
            scope |= names.proper_names(slot.head, figure.firm)
            outer_scope = outer_scope if slot.depth and figures else scope
            opening = basis.sentence_basis(slot, opening)
            basis.set_basis(figure, slot, segment, opening)
            if slot is slots[-1]:
                basis.close_basis(figure, slot)
            if figures:
                before = figures[-2] if len(figures) > 1 else None
                changes.take_later_relation(figures[-1], figure, (slots[len(figures) - 1], slot), before)
                inheritance.join_range(figures[-1], figure, slots[len(figures) - 1], slot)
                basis.share_basis(figures[-1], figure, slot, segment)
            if figures and is_spread(slot):
                inheritance.join_spread(figures[-1], figure)
            _drop_scale(figure)
            if previous and "total" in figure.label:  # the whole, after a figure for a part
                seen -= previous.label
            seen |= {term for term in own_terms if term and term[0] != "~"}
            figure.context = (seen if len(seen) < 80 else labels.terms_of(own)) | around
            figures.append(figure)
            if slot.depth and outer is None:  # after "Model A (3B parameters)", the subject is still Model A
                outer = replace(figure, label=figure.label - labels.terms_of(slot.tail), noun="")
            previous, outer = figure, figure if not slot.depth else outer
        rest = {token.term for token in tokens if token.start > slots[-1].token.start and token.term}
        figures[-1].context |= {term for term in rest if term[0] != "~"}
        if "~outside" in rest:
            figures[-1].cues |= {"~outside"}
        inheritance.name_opening(figures, slots)
        runs = timing.figure_lists(slots) if len(slots) > 1 else []
        lists.name_lists(figures, slots, runs, segment)
        timing.date_figures(figures, slots, tokens, segment, self.timeline)
        self._baseline.date(figures, slots, segment.block)
        if any(token.when and token.when.years for token in tokens):
            spans.date_spans(figures, slots, self.timeline)
        lists.settle_lists(figures, slots, runs, segment)
        guidance.settle_guidance(figures, slots)
        for figure in figures:
            if figure.dating == Dating.NONE and figure.when:
                figure.dating = Dating.ASSUMED
        changes.mark_spans(figures, slots)
        descriptors.mark_times(figures, slots)
        descriptors.mark_bases(figures, slots)
        if len(figures) > 1:
            descriptors.mark_groups(figures, slots)
            descriptors.mark_wholes(figures, slots)
        return figures

    def _pair(self, figures: list[Figure], slots: list[Slot], segment: Segment, own: sides.Sides | None) -> None:
        """Deal out two sides, and then note the figure that the next sentence may go on from."""
        paired = self._sides.pair(figures, slots, own, segment)
        if len(figures) > 1:
            sides.deal_result(figures, slots, segment.text)
        if len(figures) > 3:
            sides.repeat_order(figures, slots)
        for mean, spread in pairwise(figures):
            if spread.quantity.form == "spread":
                inheritance.join_spread(mean, spread)
                spread.side, spread.other_sides = mean.side, mean.other_sides
                spread.when, spread.dating, spread.versus = mean.when, mean.dating, mean.versus
        main = [f for f, slot in zip(figures, slots, strict=True) if not (slot.depth and f.relation == "share")]
        with_item = (figure for figure in reversed(paired or main) if labels.names_item(figure.label))
        self._last = next(with_item, figures[0])


def _defines(expression: Expression, tokens: list[Token]) -> bool:
    """Whether a formula in words defines the name before it, as in "Margin = profit / sales"."""
    before = tokens[expression.first - 1].text if expression.first else ""
    after = tokens[expression.last + 1].text if expression.last + 1 < len(tokens) else ""
    return before in ("=", "as", "≈") or (
        before in (":", "is", "") and after in ("=", "") and (bool(before) or not after)
    )


def _is_one_number(segment: Segment) -> bool:
    """A cell or a value that is just "2012" is an amount, unless it is labelled as a year."""
    key, _, value = segment.text.rpartition(":")
    name = " ".join((key, *(header.text for header in segment.labels))).lower()
    return bool(name.strip()) and value.strip().isdecimal() and not any(word in name for word in _DATE_KEYS)


def _only_counts(tokens: list[Token], at: int) -> bool:
    """In "the two units together lost $5", the words around the count are the amount's."""
    quantity = tokens[at].quantity
    is_small = quantity and quantity.spelled and not (quantity.unit or quantity.scale) and quantity.number < 13
    return bool(is_small and at and tokens[at - 1].text in _DETERMINERS)


def _is_plural(token: Token) -> bool:
    return token.text.endswith("s") and not token.capital


def _count(tokens: list[Token], at: int, beside: Figure, segment: Segment) -> Figure:
    """The figure for such a count, which has only its noun for a label."""
    quantity, named = tokens[at].quantity, list(takewhile(lambda token: token.term, tokens[at + 1 : at + 4]))
    assert quantity
    named = named[: next((n + 1 for n, token in enumerate(named) if _is_plural(token)), len(named))]
    label = labels.terms_of(named)
    return Figure(
        quantity, segment.start, segment.block, labels.name_of(named, segment.text), label, label,
        context=beside.context, phrase=(tokens[at], *named), tokens=tokens, noun=named[-1].term if label else "",
        when=beside.when, dating=min(beside.dating, Dating.ASSUMED),
    )  # fmt: skip


def _read_notes(figure: Figure, slot: Slot, tokens: list[Token], segment: Segment) -> None:
    """Take the scale, the unit and the meaning of brackets from what stands around a quantity."""
    quantity = figure.quantity
    headers = (*segment.labels, *segment.frames)
    figure.tabular = bool(segment.labels) or slot.lead in (":", "=")
    if quantity.bracketed:
        is_aligned = segment.text[: quantity.start].endswith("   ") and slot.token is tokens[-1]
        stands_alone = is_aligned or (not slot.head and slot.token is tokens[0])
        figure.negative_brackets = stands_alone or slot.lead in COPULAS or slot.lead in (":", "=", "of", "/")
    if quantity.unit is None:
        noted = next(
            (header.unit for header in (*segment.labels, *segment.frames[: segment.bare]) if header.unit), None
        )
        money = next((h.unit for h in headers if h.unit and h.unit.dimension == MONEY), None)
        is_fraction = noted and noted.dimension == PERCENT and quantity.number < 1
        figure.noted_unit = None if is_fraction else noted or (money if segment.labels else None)
    if (
        quantity.scale is None
        and figure.dimension in (None, MONEY)
        and not (quantity.unit and quantity.unit.scale != 1)
    ):
        note = _NOTE_AFTER.match(segment.text, quantity.end)
        near = (note and find_scale(note[0])) or find_scale(segment.text[max(0, quantity.start - 200) : quantity.start])
        figure.scale_is_near = bool(near)
        figure.scale = near or next((header.scale for header in headers if header.scale), None)


def _drop_scale(figure: Figure) -> None:
    """A note such as "in millions" does not reach ratios, per-share amounts or counts."""
    unscaled = PER_SHARE in figure.label or any(ITEMS[term].unit for term in figure.label if term in ITEMS)
    if unscaled or (figure.noun and not figure.scale_is_near):
        figure.scale = None
    if any(ITEMS[term].unit not in (None, "each") for term in figure.label if term in ITEMS) or figure.noun:
        figure.noted_unit = None if figure.noted_unit and figure.noted_unit.dimension == MONEY else figure.noted_unit


def _is_one_of_years(figure: Figure, frames: Sequence[Header]) -> bool:
    """Under "Average margin, 2021-2023", the line "2022: 9%" is an input of the average."""
    opening = figure.tokens[0].when if figure.tokens else None
    spans_years = any(len(frame.periods) > 1 or any(when.years for when in frame.periods) for frame in frames)
    return bool(opening and opening.year) and spans_years and sum(t.when is not None for t in figure.tokens) == 1


def _relation_from_structure(figure: Figure, segment: Segment) -> None:
    """A column headed "Change" or a list under "Growth" holds changes."""
    wordless = not any(map(is_specific, figure.label))
    is_rate = figure.dimension in (PERCENT, POINTS)
    has_rate_item = any(ITEMS[term].unit for term in figure.label if term in ITEMS)
    frames = segment.frames[:1] if wordless or (is_rate and not has_rate_item and len(segment.text) < 60) else ()
    cues = [term for header in (*segment.labels, *frames) for term in header.terms if term[0] == "~"]
    if _is_one_of_years(figure, frames):
        cues = [cue for cue in cues if cue != "~average"]
    figure.cues |= frozenset(cues) - {CHANGE}
    if figure.relation is None and is_rate and figure.quantity.sign and "~share" in cues and not segment.labels:
        return  # a share has no sign
    if figure.relation is None or (figure.relation == "change" and "~cagr" in cues):
        is_part = "~share" in cues and is_rate and not figure.quantity.sign
        cues = ["~share"] if is_part and cues[0] == "~share" else cues  # "share of the increase"
        figure.relation = next((relation for cue, relation in _FRAME_RELATIONS.items() if cue in cues), None)
        if figure.relation is None and any("/" in header.text for header in segment.labels) and is_rate:
            figure.relation = "ratio"
    if segment.labels and not any(token.term for token in figure.phrase):
        figure.phrase = tuple(
            t for header in segment.labels for t in tokenize(header.text.replace("_", " "), quantities=False)
        )
