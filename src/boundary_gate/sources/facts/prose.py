"""Facts from running text, read by the same rules as claims."""

import re
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal
from functools import partial

from boundary_gate.language.claims.figure import Dating, Figure
from boundary_gate.language.claims.labels import header_terms
from boundary_gate.language.claims.reading import Reader
from boundary_gate.language.claims.segment import Segment, sentences
from boundary_gate.language.claims.timeline import Timeline
from boundary_gate.language.parse.headers import read_header
from boundary_gate.language.parse.numerals import SPAN, WORDS
from boundary_gate.language.parse.tokens import has_quantity
from boundary_gate.language.parse.units import MONEY, NAMED_UNITS, PERCENT, any_of
from boundary_gate.language.parse.vocabulary import ITEMS, PER_SHARE
from boundary_gate.model.document import Document, Passage
from boundary_gate.sources.facts.entries import Entry, Series
from boundary_gate.sources.facts.settings import Settings
from boundary_gate.sources.readers.layout.words import DIGIT

_CLAUSE_NUMBER = re.compile(r"^\W{0,3}\d{1,2}(?:(?:\.\d{1,2})+\.?|[.)]) +(?=[A-Z])")
_NUMBER_WORD = re.compile(
    rf"\b(?:{any_of(WORDS)}|million|billion|half|third|quarter|fifth|tenth|an? (?:{SPAN}))(?:fold)?\b"
)
_UNIT_SYMBOL = re.compile(rf"(?![A-Z][a-z]{{2}})(?i:{any_of(name for name in NAMED_UNITS if len(name) > 1)})\b")


def _may_have_figure(text: str) -> bool:
    """Most passages with a figure have a digit, which is far quicker to look for than words in either case."""
    return bool(DIGIT.search(text) or _NUMBER_WORD.search(text.lower()))


def _without_clause_number(text: str) -> str:
    """The 3.2 of "3.2 Fees" numbers a clause, and that of "3.2 GHz" does not."""
    number = _CLAUSE_NUMBER.match(text)
    return text[number.end() :] if number and not _UNIT_SYMBOL.match(text, number.end()) else text


def _guided_ends(middle: Figure) -> list[Figure]:
    """Guidance of "$40 million, plus or minus $2 million" is also that of $38 million to $42 million."""
    if "~forecast" not in middle.cues or middle.relation or middle.sign < 0:
        return []
    spread = next((other for other in middle.sentence if other.start > middle.start), None)
    if spread is None or spread.quantity.form != "spread" or middle.dimension != MONEY:
        return []
    number = middle.quantity.number
    if spread.dimension == PERCENT:
        margin = number * spread.quantity.number / 100
    else:
        margin = spread.quantity.number * Decimal(repr(spread.factor)) / Decimal(repr(middle.factor))
    ends = (number - margin.normalize(), number + margin.normalize()) if 0 < margin < number else ()
    return [replace(middle, quantity=replace(middle.quantity, number=end, ranged=end < number)) for end in ends]


class Prose:
    """A document's passages, each parsed on first use."""

    def __init__(self, document: Document, settings: Settings) -> None:
        self.passages, self.source, self.first_group = document.passages, document.name, len(document.tables)
        self.settings = settings
        self._read: dict[int, list[Series]] = {}

    def read(self, at: int) -> list[Series]:
        """The series of one passage."""
        if at not in self._read:
            self._read.setdefault(at, list(self._series(at)) if _may_have_figure(self.passages[at].text) else [])
        return self._read[at]

    def _series(self, at: int) -> Iterator[Series]:
        passage = self.passages[at]
        said = list(sentences(_without_clause_number(passage.text)))
        # A sentence with no figure bears only on later ones, and most of a filing's come after their passage's last.
        while said and not has_quantity(said[-1][1].replace("\n", " "), self.settings.mark):
            said.pop()
        if not said:
            return
        frames = tuple(read_header(heading) for heading in reversed(passage.headings[-3:]))
        reader = Reader(self.settings.mark, Timeline(self.settings.period))
        for start, sentence in said:
            for figure in reader.read([Segment(start, sentence.replace("\n", " "), frames, opens_line=False)]):
                yield from (self._one(each, sentence, passage, at) for each in (figure, *_guided_ends(figure)))

    def _one(self, figure: Figure, sentence: str, passage: Passage, at: int) -> Series:
        quantity, entity = figure.quantity, self.settings.entity
        shown = sentence[max(0, quantity.start - 140) :] if quantity.end > 180 else sentence
        whole = figure.context.union(*(other.context for other in figure.sentence[:12]))
        # In "sales were 79.1 million and services 7.3", the second is said like the first.
        model = next((other for other in reversed(figure.sentence) if other.start < figure.start), None)
        elided = model if model and not (figure.unit or quantity.scale or figure.noun) else None
        series = Series(
            self.source, figure.name, figure.label - entity, (figure.context | figure.subject) - entity,
            (whole | figure.earlier_words) - entity, None, partial(str, shown), self.first_group + at,
            header_terms(map(read_header, passage.headings[-1:])) - entity,
            page=passage.page, relation=figure.relation, cues=figure.cues | ({"~directed"} if figure.sign else set()),
            noun=figure.noun, prose=True, figure=figure, firm=figure.firm, in_label=figure.describes,
            rate_like=bool(elided and elided.dimension == PERCENT),
        )  # fmt: skip
        signed = quantity.sign or figure.relation or any(ITEMS[term].signed for term in figure.label if term in ITEMS)
        number = quantity.size * (-1 if signed and figure.sign < 0 else 1)
        scale: float | None = figure.factor
        if scale == 1 and figure.dimension in (None, MONEY) and not figure.noun:
            given = self.settings.scale if PER_SHARE not in figure.label and "@eps" not in figure.label else None
            scale = (
                None
                if elided and elided.quantity.scale
                else given
                if given and self.settings.scale_given
                else None
                if given
                else 1.0
            )
        step = 1.0 if quantity.vagueness else quantity.step  # a source's "half" confirms no "54%"
        series.entries.append(
            Entry(
                series, number, step, scale, figure.unit, figure.when, passage.where,
                quantity.qualifier, figure.versus, quantity.ambiguous, None if figure.noun else self.settings.currency,
                figure.dating == Dating.STATED or figure.versus or figure.when == self.settings.period,
            )
        )  # fmt: skip
        dated = series.entries[0].dated
        series.parts = tuple(
            Entry(series, part.size, part.step, part.scale or 1.0, part.unit, figure.when, passage.where, dated=dated)
            for part in quantity.parts
        )
        return series
