"""Give each figure of a sentence its period."""

import re
from collections.abc import Sequence

from boundary_gate.language.claims.clauses import COMPARISONS, Slot, has_content, has_item, is_spread
from boundary_gate.language.claims.figure import Dating, Figure
from boundary_gate.language.claims.segment import Segment
from boundary_gate.language.claims.timeline import Timeline, has_only_side_dates, latest
from boundary_gate.language.claims.versus import is_old_value, is_turned
from boundary_gate.language.parse.headers import Header
from boundary_gate.language.parse.periods import When
from boundary_gate.language.parse.tokens import CHANGE_VERBS, Token
from boundary_gate.language.parse.units import MONEY, MULTIPLE
from boundary_gate.language.parse.vocabulary import stem, words

_LIST_GLUE = frozenset((",", "and", "vs", "versus", "&", "/", "|", "→"))
_VERSUS = re.compile(r"\b(?:vs|versus)\b", re.IGNORECASE)
_TERMS, _DEADLINES = words("terms"), words("side_dates", "deadlines")
_SEQUENCING = words("sequencing")
_STARTS = frozenset(map(stem, words("starts")))
_PARTS_OF_PERIOD = words("parts_of_period")
_FILLERS = frozenset(("the", "in", "to", "with", "of", "that", "same", "period", "its", "their"))


def _split(tokens: list[Token], verbs: Sequence[Token] = (), *, is_head: bool = False) -> tuple[list[When], list[When]]:
    """The periods among some tokens: those that are the figure's own, and those that it is compared with."""
    own: list[When] = []
    others: list[When] = []
    due: list[When] = []
    for at, token in enumerate(tokens):
        if token.when is not None:
            before = [earlier.text for earlier in tokens[max(0, at - 6) : at] if earlier.text not in _FILLERS]
            if len(before) > 1 and before[-2] == "since" and before[-1] in _PARTS_OF_PERIOD:
                before.pop()  # "since early 2021"
            compared = bool(before) and before[-1] in COMPARISONS | {"since", "over", "above", "below", "ahead"}
            if before[-1:] == ["over"] and ((not tokens[0].start and at < 3) or "month" in token.text):
                compared = False  # "over the 12 months to June" is during them
            compared |= (
                before[-1:] == ["on"] and not token.when.day and any(earlier.text in CHANGE_VERBS for earlier in verbs)
            )
            after = [later.text for later in tokens[at + 1 : at + 3]]
            compared |= before[-1:] == ["at"] and not _TERMS.isdisjoint(after[:1])
            if is_head and after in (["s"], [",", "when"]):
                compared = False  # "below 2022's $5", "since 2019, when it was $5"
            if not _DEADLINES.isdisjoint(before[-2:]):
                due.append(token.when)
            (others if compared and not token.when.years else own).append(token.when)
    if due:  # "notes due 2030 at June 30, 2023"
        own = [when for when in own if when not in due] or own
    return own, others


def _frame_period(segment: Segment) -> tuple[When | None, list[When], bool]:
    """The period that the structure sets, those of the nearest frame that has several, and whether it is firm."""
    when: When | None = None
    several: list[When] = []
    firm, is_outlook = True, False
    is_start = any(not _STARTS.isdisjoint(header.terms) for header in segment.labels)
    for header in (*segment.labels, *segment.frames):
        periods = _complete(_said_once(header))
        if is_outlook and periods and when is None and "~forecast" not in header.terms:
            return When(latest(periods).year), [], False  # an outlook is not for the quarter reported on
        is_outlook |= "~forecast" in header.terms and header not in segment.labels
        if not periods:
            continue
        if len(periods) > 1 and not (when and when.year):
            several, firm = several or periods, when is not None and firm
        meant = min(periods, key=lambda each: each.order) if is_start and len(periods) == 2 else latest(periods)
        when = meant if when is None else when.within(meant)
    return when, several, firm


def _said_once(header: Header) -> list[When]:
    """In "Fiscal 2023 (year ended May 31, 2023)" and "Prior year (2022)", the brackets give the same period again."""
    periods = list(header.periods)
    if len(periods) != 2 or "(" not in header.text:
        return periods
    first, second = periods
    if first.back and not first.year and second.year:
        return [second]
    is_again = first.year and not first.month and second.day and second.year and abs(second.year - first.year) < 2
    return [first] if is_again and second.months in (None, first.months or 12) else periods


def _complete(periods: list[When]) -> list[When]:
    """In "the quarters ended June 30, 2023 and 2022" and "Q1 and Q2 of 2024", each fills in the other."""
    if len(periods) < 2:
        return list(periods)
    spans = [when for when in periods if when.years]
    periods = [when for when in periods if not when.years]
    for at in range(1, len(periods)):
        if periods[at].year and not periods[at].months:
            periods[at] = periods[at].within(periods[at - 1])
    for at in range(len(periods) - 2, -1, -1):
        if not periods[at].year and periods[at + 1].year and not periods[at].back:
            periods[at] = periods[at].within(periods[at + 1])
    return list(dict.fromkeys(periods)) or spans


def _period_lists(tokens: list[Token]) -> list[list[When]]:
    lists: list[list[When]] = [[]]
    for token in tokens:
        if token.when is not None:
            lists[-1].append(token.when)
        elif lists[-1] and token.text not in _LIST_GLUE and token.text != "period":
            lists.append([])
    return [_complete(periods) for periods in lists if len(periods) > 1]


def figure_lists(slots: list[Slot]) -> list[list[int]]:
    """The runs of figures that only commas and "and" stand between."""
    runs: list[list[int]] = []
    last = -1
    for at, slot in enumerate(slots):
        if runs and ((slot.depth > slots[last].depth and slot.lead != "/") or is_spread(slot)):
            continue
        glue = {token.text for token in slot.head} - {")"}
        if runs and glue and glue <= _LIST_GLUE and not any(token.when for token in slots[last].tail):
            runs[-1].append(at)
        else:
            runs.append([at])
        last = at
    return [run for run in runs if len(run) > 1]


def date_figures(
    figures: list[Figure], slots: list[Slot], tokens: list[Token], segment: Segment, timeline: Timeline
) -> None:
    """Set `when`, `dating`, `periods` and `versus` on each figure."""
    framed, frame_periods, firm = _frame_period(segment)
    outer = _resolve(framed, None, timeline.current) if framed else None
    if outer and outer.months == 3 and outer.quarter in (4, None) and timeline.whole_year and not segment.labels:
        outer, frame_periods, firm = When(outer.year, months=12), [], False
    paired = _pair_lists(slots, tokens, frame_periods, segment)
    standing: tuple[When | None, Dating] = (
        (outer, Dating.STATED if firm else Dating.ASSUMED)
        if outer
        else (timeline.current, Dating.ASSUMED if timeline.current else Dating.NONE)
    )
    shared = frame_periods
    anchor: Figure | None = None
    for at, (figure, slot) in enumerate(zip(figures, slots, strict=True)):
        head, head_others = _split(slot.head, is_head=True)
        tail, tail_others = _split(slot.tail, slot.head)
        if figure.dimension == MULTIPLE and tail and _opens_with_period(slot.tail):  # "4 times its July level"
            tail, tail_others = [], [*tail, *tail_others]
        if not tail and not any(token.term for token in slot.asides):
            tail = _split(slot.asides)[0]
        figure.versus = is_old_value(slot, figure, anchor, [] if at in paired else figures[max(0, at - 8) : at])
        if is_turned(slot, figure):
            figure.versus, anchor = True, None
        if at in paired and slot.lead in ("/", "|"):
            figure.versus = False
        is_start = _starts_arrow(figures, slots, at)
        figure.versus |= is_start
        if at == 0 and segment.labels and slot.head and slot.head[0].text in ("vs", "versus"):
            figure.versus = True  # the cell goes on from the one before it
        if figure.versus and not (head or tail):
            head, head_others = (head_others, []) if at else (head, head_others)
        said = _complete([*head, *head_others, *tail, *tail_others])
        own = [paired[at]] if at in paired else _complete(tail or head)
        if (
            figure.versus
            and (slot.lead == "from" or (slot.lead == "of" and any(token.text == "from" for token in slot.head[-4:])))
            and anchor is None
            and head
            and not tail
            and len(said) == 1
            and not own[0].years
        ):
            standing = (_resolve(own[0], outer, standing[0]), Dating.STATED)  # "In 2024 sales rose from"
            _date_comparison(figure, None, [], standing)
        elif own and not (len(said) > 1 and figure.versus and not tail and at not in paired) and not own[0].years:
            base = anchor.when if anchor and anchor.when and latest(own).back else standing[0]
            figure.when = _resolve(latest(own), outer, base)
            is_one = len(own) == 1 or figure.relation or any(token.text in ("-", "–") for token in slot.tail)
            figure.dating = Dating.STATED if is_one else Dating.ASSUMED
            model = anchor.when if anchor else standing[0]
            if model and _is_same_span(slot, latest(own), model, figure.versus):
                figure.when = model._replace(year=figure.when.year, day=None)
            if _is_vague(slot) and not figure.versus:  # "last year" is the year reported on, or the one before
                timeline.mentioned.add(figure.when)
                figure.when, figure.dating = standing
            elif head and not figure.versus and at not in paired and slot.depth == 0:
                standing = (_resolve(latest(_complete(head)), outer, standing[0]), figure.dating)
        elif at and _restates(figures[at - 1], figure, slot):
            before = figures[at - 1]
            figure.when, figure.dating, figure.versus = before.when, before.dating, before.versus
        elif figure.versus:
            _date_comparison(figure, None if is_start else anchor, said or shared, standing)
            if anchor is None and slot.lead == "from" and said and not said[0].years:
                if head:  # "From 2019 to 2023 sales fell from"
                    standing = (_resolve(latest(said), outer, standing[0]), Dating.STATED)
                elif len(said) == 1 and said[0].year:  # "Since 2019 sales have risen from"
                    figure.when = said[0]
        elif anchor and (figure.label == anchor.label or not _opens_statement(slot)) and slot.lead != "to":
            figure.when, figure.dating = anchor.when, anchor.dating
        elif standing[0] is None and anchor and anchor.when and anchor.when.year and not _moves_on(slot):
            figure.when, figure.dating = anchor.when, Dating.ASSUMED
        else:
            figure.when, figure.dating = standing
        if at not in paired:
            shared = said if len(said) > 1 and (tail_others or not tail) else shared
            if not at and said and said[0].years and any(token.text == ":" for token in slot.head):
                shared = said  # "Five-year growth: A 5%, B 7%"
            named = (
                said
                if len(said) > 1 or head_others or tail_others or (said and said[0].years)
                else []
                if own
                else shared
            )
            figure.periods = tuple(
                when if when.years else _resolve(when, outer, figure.when or standing[0]) for when in named
            )
        is_aside = slot.depth > 0 or not slot.token.text  # in brackets, or a formula
        if not figure.versus and (not is_aside or anchor is None):
            anchor = figure
    _date_backwards(figures, slots)
    _date_prior_years(figures, slots, standing[0])
    _take_year_from_comparison(figures)
    stated = [
        latest([figure.when, *(figure.periods if "~altered" in figure.cues else ())])  # a what-if is not the topic
        for figure in figures
        if figure.when and not figure.versus and "~forecast" not in figure.cues
    ]
    timeline.mentioned.update(when for figure in figures for when in (figure.when, *figure.periods) if when)
    looks_back = len(stated) < 2 and any(t.when.back for t in tokens if t.when) and not any(f.versus for f in figures)
    if not (stated or timeline.topic or any(figure.versus or figure.cues or figure.periods for figure in figures)):
        stated = [token.when for token in _not_since(tokens) if token.when]  # "Of the three units, A did best in 2015"
    if not has_only_side_dates(tokens):
        timeline.note([] if looks_back else stated)


def _not_since(tokens: list[Token]) -> list[Token]:
    """The year of "the highest since 2019" is no topic."""
    return [token for at, token in enumerate(tokens) if not at or tokens[at - 1].text != "since"]


def _opens_with_period(tokens: list[Token]) -> bool:
    return next((token.when is not None for token in tokens if token.text not in ("the", "its", "their")), False)


def _restates(before: Figure, figure: Figure, slot: Slot) -> bool:
    """Whether it says the last figure another way, or ends its range: "$5, or 8% of sales", "2 kg (4.4 lb)"."""
    is_range = before.quantity.ranged and (slot.lead in ("-", "–", "—") or (before.versus and figure.versus))
    is_converted = slot.depth and figure.dimension == before.dimension != MONEY and figure.unit != before.unit
    is_beside = before.versus and slot.depth and figure.relation is None
    return bool(is_range or ((is_converted or is_beside or slot.lead == "or") and not has_content(slot.head)))


def _resolve(when: When, outer: When | None, base: When | None) -> When:
    """Fill in what a period leaves out. A heading may add a quarter; earlier text may only add the year."""
    if when == When():  # "the latest year", which only the source can date
        return when
    if when.back or (when.months and not (when.year or when.quarter or when.month)):
        return when.within(base)
    when = when.within(outer) if outer and (not when.year or not outer.year) else when
    if base is None or when.year:
        return when
    return when._replace(year=when.within(base).year)


def _starts_arrow(figures: list[Figure], slots: list[Slot], at: int) -> bool:
    """Whether it is the old value of "A → B", and gives no period of its own."""
    if at + 1 == len(slots) or [token.text for token in slots[at + 1].head] != ["→"]:
        return False
    old, new = figures[at], figures[at + 1]
    is_pair = slots[at].token.text and slots[at + 1].token.text and old.dimension == new.dimension
    own = (*slots[at].head, *slots[at].tail, *slots[at].asides)
    return bool(is_pair) and old.label == new.label and slots[at].lead != "→" and all(t.when is None for t in own)


def _is_same_span(slot: Slot, said: When, other: When, versus: bool) -> bool:
    """After a quarter's figure, "(2022: $5)" and "in the same period of 2022" mean that quarter of 2022."""
    is_year = said.year and said in (When(said.year), When(said.year, months=3)) and other.year != said.year
    is_like = (versus and slot.depth > 0) or any(token.text == "same" for token in slot.tail)
    return bool(is_year) and other.months in (3, 6, 9) and is_like


def _opens_statement(slot: Slot) -> bool:
    """Whether a figure has a subject or a verb of its own, as in "and the company spent $5 on equipment"."""
    return has_content(slot.head) or (has_item(slot.tail) and sum(t.kind == "word" for t in slot.head) > 2)


def _moves_on(slot: Slot) -> bool:
    return any(token.text in _SEQUENCING for token in slot.head)


def _is_vague(slot: Slot) -> bool:
    return any(token.when and token.text == "last year" for token in (*slot.head, *slot.tail))


def _pair_lists(slots: list[Slot], tokens: list[Token], headed: list[When], segment: Segment) -> dict[int, When]:
    """The periods of figures that are listed in the order of a list of periods, in their sentence or its heading."""
    if len(slots) < 2:
        return {}
    lists = _period_lists(tokens)
    paired: dict[int, When] = {}
    span = [token.when for token in tokens if token.when] or headed
    for run in figure_lists(slots) if span else ():
        link = slots[run[1]].lead
        is_echo = link in ("vs", "versus") and any(_VERSUS.search(h.text) for h in segment.frames if len(h.periods) > 1)
        for periods in lists or [headed if len(run) > 2 or link in ("/", "|") or is_echo else []]:
            if len(periods) == len(run):
                paired |= dict(zip(run, periods, strict=True))
        if len(run) > 2 and len(years := _years_spanned(span)) == len(run):
            paired |= dict(zip(run, years, strict=True))
    return paired


def _years_spanned(ends: list[When]) -> list[When]:
    """Each year of "2021-2023"."""
    if len(ends) != 2 or not (ends[0].year and ends[1].year) or any(end.quarter or end.month for end in ends):
        return []
    return [ends[0]._replace(year=year) for year in range(ends[0].year, ends[1].year + 1)]


def _date_comparison(
    figure: Figure, anchor: Figure | None, periods: list[When], standing: tuple[When | None, Dating]
) -> None:
    figure.dating = Dating.ASSUMED
    now = anchor.when if anchor else standing[0]
    # In "Q2 2023 (ended June 2, 2023)" the date is the same period again.
    periods = [w for w in periods if not (now and now.quarter and w.day and w.year == now.year and not w.months)]
    if len(periods) > 1:
        figure.when = min(periods, key=lambda when: when.order)
        return
    figure.when = (now or When()).earlier()


def _date_backwards(figures: list[Figure], slots: list[Slot]) -> None:
    """In "rose 5% from $4 to $5 in 2022", the period at the end dates the figures before it."""
    for at in range(len(figures) - 2, -1, -1):
        figure, later = figures[at], figures[at + 1]
        if any(token.when is not None for token in (*slots[at].tail, *slots[at].head)) or later.dating < Dating.STATED:
            continue
        if later.when is None or (
            not any(token.when is not None for token in slots[at + 1].tail) and figure.dating == Dating.STATED
        ):
            continue
        if slots[at + 1].lead in ("or", "on") and any(token.when is not None for token in slots[at + 1].tail):
            figure.when, figure.dating, later.versus = later.when, later.dating, figure.versus  # "$2 on $30 in 2021"
        elif figure.versus and later.versus:  # "against $4 and $1 a share in 2021"
            if any(token.when is not None for token in slots[at + 1].tail) and len(slots[at + 1].head) == 1:
                figure.when, figure.dating = later.when, later.dating
        elif (
            later.versus
            and figure.when
            and later.when.year
            and figure.when.order <= later.when.order
            and figure.dating < Dating.STATED
        ):
            figure.when = later.when.earlier(-1)
        elif slots[at + 1].lead == "to" and later.label == figure.label and not later.versus:
            if figure.versus and figure.when in figure.periods:
                continue
            figure.when = later.when.earlier() if figure.versus else later.when
            figure.dating = Dating.ASSUMED if figure.versus else Dating.STATED
        elif later.versus and figure.relation == "change" and figure.dating < Dating.STATED:
            figure.periods = (later.when,)
        elif not later.versus and figure.dating < Dating.STATED and slots[at + 1].lead == "and":
            figure.when, figure.dating = later.when, Dating.ASSUMED


def _date_prior_years(figures: list[Figure], slots: list[Slot], standing: When | None) -> None:
    """The figures of "$5 and $4 in the two prior years" are taken to go back a year at a time."""
    for at, slot in enumerate(slots):
        count = next((token.when.years for token in slot.tail if token.when and token.when.back), 0)
        first = at + 1 - count
        if not count or first < 0 or any(s.lead not in (",", "and") for s in slots[first + 1 : at + 1]):
            continue
        now = next((figure.when for figure in reversed(figures[:first]) if not figure.versus), standing) or When()
        for back, figure in enumerate(figures[first : at + 1], 1):
            figure.when, figure.dating, figure.versus, figure.periods = now.earlier(back), Dating.ASSUMED, True, ()


def _take_year_from_comparison(figures: list[Figure]) -> None:
    """A second quarter with no year that is compared with Q2 2024 is taken to be Q2 2025."""
    dated = {f.when for f in figures if f.versus and f.dating == Dating.STATED and f.when and f.when.year}
    if len(dated) != 1 or not (old := dated.pop()).quarter:
        return
    for figure in figures:
        if not figure.versus and figure.when == old._replace(year=None):
            figure.when, figure.dating = old.earlier(-1), Dating.ASSUMED
