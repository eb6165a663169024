"""The periods that one sentence leaves for the next."""

from collections import Counter
from dataclasses import dataclass, field
from itertools import takewhile

from boundary_gate.language.claims.clauses import has_item
from boundary_gate.language.claims.segment import Segment
from boundary_gate.language.parse.periods import When
from boundary_gate.language.parse.tokens import Token, cites_document
from boundary_gate.language.parse.vocabulary import words

_DEADLINES, _SEARCHES = words("side_dates", "deadlines"), words("side_dates", "searches")
_ORIGINS, _PRESENT = words("side_dates", "origins"), words("side_dates", "present")
_UNTIL = words("side_dates", "until")
_INTERIM_LEADS = words("shorthand", "interim_leads")
_INTERIMS: dict[tuple[float, str], int] = {(6, "month"): 6, (9, "month"): 9, (26, "week"): 6, (39, "week"): 9}


@dataclass
class Timeline:
    """The periods that a text has spoken of so far."""

    current: When | None = None
    """What an undated figure in the next sentence is taken to be about."""
    topic: When | None = None
    """What a new line goes back to: the period that a sentence with no figures set, or else the latest."""
    mentioned: set[When] = field(default_factory=set)
    compared: When | None = None
    """What an earlier handoff set against its topic, where that was not the year before."""
    whole_year: bool = False
    """The line has turned to the full year, which then holds against a heading that names a quarter."""

    _of_name: dict[str, When] = field(default_factory=dict)
    """The period last stated for each company, since two may have different fiscal years."""

    def turn_to(self, name: str) -> None:
        """Go back to a company's own period, where the current one was stated for another company."""
        if name in self._of_name and self.current in self._of_name.values():
            self.current = self._of_name[name]

    def note_name(self, name: str, when: When | None) -> None:
        """Record a period that a sentence states. One that is stated for no company holds for them all."""
        if name and when:
            self._of_name[name] = when
        else:
            self._of_name.clear()

    def recall(self, periods: list[When]) -> None:
        """Take up the topic of an earlier handoff: its latest year, in the form that it used most."""
        self.mentioned.update(periods)
        if periods:
            counts = Counter(periods)
            often = max(len(periods) / 8, max(counts.values()) / 2)  # a few figures of guidance are not the topic
            self.topic = max(counts, key=lambda when: (counts[when] > often, when.year, counts[when]))
            self.compared = _other_side(counts, self.topic)

    def new_line(self) -> None:
        self.current, self.whole_year = self.topic or self.current, False

    def note_whole_year(self, tokens: list[Token]) -> None:
        """Follow a sentence that opens with "For the full year", until one names another period."""
        first = next((token for token in tokens if token.when is not None or token.quantity), None)
        if any(token.when and (token.when.month or (token.when.months or 12) != 12) for token in tokens):
            self.whole_year = False
        elif first and first.when and not first.when.back:
            is_full = first.when.months == 12 and (not first.when.year or "full" in first.text)
            self.whole_year = is_full and all(token.term != "~forecast" for token in tokens)

    def place_quarters(self, tokens: list[Token], segment: Segment) -> None:
        """Give a bare quarter its year, where the text has named that quarter in a year other than the current one."""
        now, topic = self.current, self.topic
        if not (now and now.year and (now.quarter == 1 or (topic and topic.quarter))):
            return
        dated = [token for token in tokens if token.when]
        if any(token.when and token.when.year for token in dated):
            return
        for token in dated:
            when = token.when
            if not (when and when.quarter and when.months == 3) or when.back:
                continue
            before = when._replace(year=now.year - 1)
            if (now.quarter, when.quarter) == (1, 4) and before in self.mentioned:
                token.when = when if any(other.term == "~forecast" for other in tokens) else before
            elif when.quarter == now.quarter == 1 and any(t.when and t.when.year == before.year for t in dated):
                token.when = when._replace(year=now.year)  # "Q4 was $5 and Q1 $4"
            elif topic and topic.quarter == when.quarter and not now.quarter and (topic.year or 0) > now.year:
                is_headed = any(header.periods for header in (*segment.labels, *segment.frames[:1]))
                token.when = when if is_headed else when._replace(year=topic.year)

    def place_interims(self, tokens: list[Token]) -> None:
        """In a report on a quarter, a sentence that opens "Over six months," or "26 weeks:" is for the year so far."""
        now = self.current
        if not (now and now.months in (3, 6, 9)):
            return
        at = next((at for at, token in enumerate(tokens[:3]) if token.quantity), None)
        if at is None or (at and tokens[0].text not in _INTERIM_LEADS) or (at == 2 and tokens[1].text != "the"):
            return
        quantity = tokens[at].quantity
        assert quantity
        months = _INTERIMS.get((quantity.size, quantity.unit.symbol if quantity.unit else ""))
        is_set_off = any(token.text in (",", ":") for token in tokens[at + 1 : at + 2])
        if months and is_set_off and now.quarter in (None, months // 3):
            tokens[at].kind, tokens[at].quantity, tokens[at].when = "period", None, now._replace(months=months)

    def note(self, periods: list[When], *, announces: bool = False) -> None:
        """Record a sentence's periods. One that `announces` has no figures, and so speaks for the lines after it."""
        dated = [when for when in periods if (when.year or when.quarter or when.month) and not when.back]
        if not dated and When(months=12) in periods and self.current and self.current.months == 3:
            self.current = When(self.current.year, months=12)  # "for the full year", after a quarter
            self.topic = self.current if announces else self.topic
        dated = [when for when in dated if when.months != -1] or (
            [] if self.current else dated
        )  # "to date" is an aside
        if not dated:
            return
        self.current = latest([when._replace(year=when.within(self.current).year) for when in dated])
        self.mentioned.update(dated)
        known = (
            2 if self.topic and self.topic.month and not self.current.year else 1
        )  # with no years, the later month is the news
        if announces:
            self._of_name.clear()
        if announces or self.topic is None or self.current.order[:known] > self.topic.order[:known]:
            self.topic = self.current


def _other_side(counts: Counter[When], topic: When) -> When | None:
    """The one earlier period of the same length that has far more figures than all the others."""
    earlier = Counter(
        {w: n for w, n in counts.items() if w.year and w.months == topic.months and w.order < topic.order}
    )
    for when, count in earlier.most_common(1):
        if count > 2 * max(earlier.total() - count, 1) and when.order[:2] != topic.earlier().order[:2]:
            return when
    return None


def latest(periods: list[When]) -> When:
    return max(periods, key=lambda when: when.order)


def set_aside_citations(tokens: list[Token], segment: Segment, timeline: Timeline) -> None:
    """Make plain words of the dates of a document or a founding. A document's is first noted as the topic."""
    for at, token in enumerate(tokens):
        if token.when is not None and cites_document(tokens, at, segment.text):
            if timeline.current is None or (segment.opens_line and at < 4):  # "From the FY2022 10-K: ..."
                timeline.note([token.when._replace(month=None, day=None)], announces=True)
            token.kind, token.when = "word", None
        elif token.when and _dates_origin(tokens, at):
            token.kind, token.when = "word", None


def _dates_origin(tokens: list[Token], at: int) -> bool:
    """As in "founded in 1998, it has 450 staff", but not "founded in 1998, it had 5"."""
    if _ORIGINS.isdisjoint(token.text for token in tokens[max(0, at - 4) : at]) or tokens[at - 1].text != "in":
        return False
    rest = takewhile(lambda token: not token.quantity, tokens[at + 1 :])
    return any(token.text in _PRESENT for token in rest)


def has_only_side_dates(tokens: list[Token]) -> bool:
    """Whether a sentence's dates are all deadlines, or those of a search for studies."""
    dated = [at for at, token in enumerate(tokens) if token.when]
    if not dated:
        return False
    said = [token.text for token in tokens]
    is_due = all(not _DEADLINES.isdisjoint(said[max(0, at - 3) : at]) and said[at - 1] != "to" for at in dated)
    is_search = any(token.text in _SEARCHES and not token.capital for token in tokens) and not has_item(tokens)
    return is_due or (is_search and any(said[at - 1] in _UNTIL for at in dated if at))
