"""Date the other side of a comparison, where it is not simply a year before."""

import sys
from itertools import takewhile

from boundary_gate.language.claims.clauses import Slot
from boundary_gate.language.claims.figure import Dating, Figure
from boundary_gate.language.claims.shorthand import MONTH_BEFORE, QUARTER_BEFORE
from boundary_gate.language.claims.timing import figure_lists
from boundary_gate.language.parse.periods import When
from boundary_gate.language.parse.tokens import TIME_CUES, Token
from boundary_gate.language.parse.vocabulary import words

_BEGINNING = words("beginning")
_STEPS = {QUARTER_BEFORE: 3, MONTH_BEFORE: 1}  # months
_SPANS = (("between", "and"), ("from", "to"))


class Baseline:
    """The two periods that a paragraph compares, which its later sentences leave unsaid."""

    def __init__(self, old: When | None = None, new: When | None = None) -> None:
        """Those that an earlier handoff compared hold until this one names others."""
        self._ends = (old, new) if old and new else None
        self._last_block = sys.maxsize
        self._chain: list[When] = []

    def announce(self, tokens: list[Token], block: int) -> None:
        """Take them from a sentence with no figures: "Much changed between 2018 and 2022"."""
        dated = [(tokens[at - 1].text, token.when) for at, token in enumerate(tokens) if at and token.when]
        if len(dated) == 2 and (dated[0][0], dated[1][0]) in _SPANS:
            self._set(dated[0][1], dated[1][1], block + 1)
        periods = [token.when for token in tokens if token.when]
        if len(periods) > 1 and [before for before, _ in dated].count("→") == len(periods) - 1:
            self._chain = periods

    def date(self, figures: list[Figure], slots: list[Slot], block: int) -> None:
        """Correct the periods of one sentence's comparisons, and note those that it states."""
        if block > self._last_block:
            self._ends = None
        for at, (figure, slot) in enumerate(zip(figures, slots, strict=True)):
            if at and _ends_dated_arrow(figures[at - 1], figure, slot) and (old := figures[at - 1].when):
                self._set(old, figure.when or old, block)
            if not (figure.versus or figure.relation == "change"):
                continue
            now = _reported(figures, slots, at)
            if any(token.when is not None for token in (*slot.head, *slot.tail, *slot.asides)):
                if figure.versus and figure.dating == Dating.STATED and now and figure.when and now.when:
                    figure.when = _placed_before(figure.when, now.when, slot)
                    self._set(figure.when, now.when, block)
            elif step := _step(figure, slot, now):
                if not figure.versus:
                    figure.cues = figure.cues - {"~yearly"} | {"~sequential"}
                elif now and now.when and (before := _months_before(now.when, step)):
                    figure.when = before
            elif figure.versus and now and now.when and _is_year_end(slot, now.when):
                figure.when = When(now.when.year).earlier()
            elif figure.versus and now and _spans_move(figure, slot, now):
                figure.when, figure.periods = min(now.periods, key=lambda when: when.order), now.periods
            elif now and TIME_CUES.isdisjoint(figure.cues | now.cues):
                self._carry(figure, now)
        _date_by_wording(figures, slots)
        if any(slot.lead == "→" for slot in slots):
            _date_arrows(figures, slots, self._chain)

    def _set(self, old: When, new: When, last_block: int) -> None:
        is_usual = old.order[:2] == new.earlier().order[:2]
        self._ends = (old, new) if old.year and old.order < new.order and not is_usual else None
        self._last_block = last_block

    def _carry(self, figure: Figure, now: Figure) -> None:
        """The year before stays among the figure's periods, since the writer may have gone back to it."""
        if self._ends and now.when and now.when.order[:2] == self._ends[1].order[:2] and not figure.periods:
            figure.periods = (self._ends[0], now.when.earlier())
            figure.when = self._ends[0] if figure.versus else figure.when


def _ends_dated_arrow(before: Figure, figure: Figure, slot: Slot) -> bool:
    """As the second figure of "Q1 2021 $5 → Q2 2022 $6" does."""
    return before.dating == figure.dating == Dating.STATED and any(token.text == "→" for token in slot.head[:1])


def _reported(figures: list[Figure], slots: list[Slot], at: int) -> Figure | None:
    """The figure that this one is compared with. A change is its own."""
    if figures[at].versus and at + 1 < len(slots) and slots[at + 1].lead in ("to", "→") and not figures[at + 1].versus:
        return figures[at + 1]
    return next((figures[n] for n in range(at, -1, -1) if not figures[n].versus), None)


def _spans_move(figure: Figure, slot: Slot, now: Figure) -> bool:
    """As in "fell from $6 to $5 between 2019 and 2023"."""
    is_end = now.quantity.start > figure.quantity.start and len(now.periods) == 2
    return is_end and slot.lead == "from" and not figure.periods and not any(when.years for when in now.periods)


def _placed_before(when: When, now: When, slot: Slot) -> When:
    """After March 2024, "from $8 at December 31" is in 2023."""
    has_year = any(token.when and (token.when.year or token.when.back) for token in (*slot.head, *slot.tail))
    is_alike = (when.month and now.month) or (when.quarter and now.quarter)
    if has_year or not (is_alike and now.year and slot.lead == "from"):
        return when
    return when._replace(year=now.year - (when.order[1:] >= now.order[1:]))


def _step(figure: Figure, slot: Slot, now: Figure | None) -> int:
    """How many months back "last quarter" or "sequentially" puts the other side; 0 if there is no such word."""
    after = [token for token in figure.tokens[:120] if token.start >= slot.token.end]
    own = takewhile(lambda token: not token.quantity and token.text not in (",", ";", "and"), after)
    if said := next((_STEPS[token.text] for token in (*own, *slot.head[-2:]) if token.text in _STEPS), 0):
        return said
    if figure.versus and now and now.when and (figure.cues | now.cues) & TIME_CUES == {"~sequential"}:
        return 3 if now.when.months == 3 else 1
    return 0


def _months_before(when: When, months: int) -> When | None:
    if when.quarter:
        return when.previous() if months == 3 else None
    if not when.month:
        return None
    before = when._replace(month=(when.month - months - 1) % 12 + 1, day=None)
    return before.earlier() if when.month <= months else before


def _is_year_end(slot: Slot, now: When) -> bool:
    """Beside a figure from within a year, "at year-end" is the end of the year before."""
    said = [token.text for token in slot.tail if token.term]
    is_interim = now.months != 12 and (now.quarter in (1, 2, 3) or (now.month or 12) < 12)
    return bool(now.year) and is_interim and said in (["year", "end"], ["end", "year"])


def _date_by_wording(figures: list[Figure], slots: list[Slot]) -> None:
    """Date "than in 2021, when it was $9" and "began 2023 with $5"."""
    for at, figure in enumerate(figures):
        head = slots[at].head
        dated = [n for n, token in enumerate(head) if token.when is not None]
        if any(token.when is not None for token in slots[at].tail) or figure.when is None:
            continue
        if at and not dated and [token.text for token in head[:2]] == [",", "when"]:
            said = next((token.when for token in slots[at - 1].tail[-1:]), None)
            if said and (said.year or said.back):
                figure.when, figure.versus = said.within(figure.when) if said.back else said, True
        begins = dated and dated[-1] and head[dated[-1] - 1].text in _BEGINNING and slots[at].lead == "with"
        if begins and figure.when.year and not (figure.when.quarter or figure.when.month):
            figure.when, figure.dating = figure.when.earlier(), Dating.ASSUMED


def _date_arrows(figures: list[Figure], slots: list[Slot], announced: list[When]) -> None:
    """The figures of "$5 → $6 → $7" follow the periods announced in the same way, or else are a year apart."""
    for run in figure_lists(slots):
        own = [token for at in run for token in (*slots[at].head, *slots[at].tail, *slots[at].asides)]
        chain = [figures[at] for at in run]
        if not chain[0].versus or any(slots[at].lead != "→" for at in run[1:]) or any(t.when for t in own):
            continue
        now = chain[-1].when
        if len(announced) == len(chain) and now and now.order == announced[-1].order:
            periods = announced
        elif len(chain) > 2 and now and not chain[0].periods:
            periods = [now.earlier(back) if back else now for back in reversed(range(len(chain)))]
        else:
            continue
        for figure, when in zip(chain[:-1], periods, strict=False):
            figure.when, figure.versus, figure.dating = when, True, Dating.ASSUMED
