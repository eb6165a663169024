"""Where each word stands in a document. With this plain data, a row or a passage is parsed only when asked for."""

import math
import re
from collections import defaultdict
from typing import NamedTuple

from boundary_gate.language.claims.labels import header_terms
from boundary_gate.language.parse.headers import read_header
from boundary_gate.language.parse.numerals import WORDS
from boundary_gate.language.parse.tokens import rough_terms
from boundary_gate.language.parse.units import any_of
from boundary_gate.language.parse.vocabulary import is_specific
from boundary_gate.model.document import Document, Passage
from boundary_gate.sources.facts.abbreviations import find_abbreviations
from boundary_gate.sources.facts.calendar import Calendar, read_calendar
from boundary_gate.sources.facts.settings import Settings, usual_scale
from boundary_gate.sources.facts.tables import Tables

_NUMBER = re.compile(r"(?!(?:19|20)\d\d\b(?!,\d))\b\d[\d,]*(?:\.\d+)?|\.\d+")
_ANY_FIGURE = re.compile(rf"\d|\b(?:{any_of(WORDS)}|million|billion|half|third|quarter)\b", re.IGNORECASE)
_FEW_PASSAGES, _FEW_SERIES = 150, 400


class Outline(NamedTuple):
    rows: dict[str, list[int]]
    """For each term, the numbers of the rows that have it."""
    passages: dict[str, list[int]]
    with_figures: list[int]
    """The passages that hold a figure."""
    leading: list[float]
    """The leading digits of the passages' numbers, from 1 to 10, in order."""
    leading_in: list[int]
    """The passage of each."""
    title_terms: list[str]
    abbreviations: list[tuple[list[str], list[str]]]
    calendar: Calendar
    usual_scale: float | None
    few_passages: bool
    few_series: bool


def leading_digits(value: float) -> float:
    return value / 10.0 ** math.floor(math.log10(value))


def _numbers(passage: Passage) -> list[float]:
    return [float(number.replace(",", "")[:30]) for number in _NUMBER.findall(passage.text)]


def make_outline(document: Document, tables: Tables, settings: Settings) -> Outline:
    rows: dict[str, list[int]] = defaultdict(list)
    count = 0
    for number in range(tables.row_count):
        terms: set[str] = set()
        for series in tables.row(number):
            count += 1
            terms.update(series.name, series.section, () if any(map(is_specific, series.name)) else series.title)
        for term in terms:
            rows[term].append(number)
    few_passages = len(document.passages) <= _FEW_PASSAGES
    passages: dict[str, list[int]] = defaultdict(list)
    with_figures, leading = [], []
    for at, passage in enumerate(document.passages):
        numbers = _numbers(passage)
        if numbers or (few_passages and _ANY_FIGURE.search(passage.text)):
            with_figures.append(at)
            leading += [(leading_digits(value), at) for value in numbers if value]
            for term in rough_terms(passage.text) | header_terms(map(read_header, passage.headings[-2:])):
                passages[term].append(at)
    leading.sort()
    sample = " ".join((document.opening, *(document.passages[at].text for at in with_figures[:300])))
    calendar = read_calendar(sample, (table.periods for table in tables))
    pairs = dict.fromkeys(pair for passage in document.passages for pair in find_abbreviations(passage.text))
    return Outline(
        rows=dict(rows),
        passages=dict(passages),
        with_figures=with_figures,
        leading=[digits for digits, _ in leading],
        leading_in=[at for _, at in leading],
        title_terms=sorted({term for table in tables for term in table.title}),
        abbreviations=[(sorted(long), sorted(short)) for long, short in pairs],
        calendar=calendar if calendar.latest else calendar._replace(latest=settings.period),
        usual_scale=usual_scale(document),
        few_passages=few_passages,
        few_series=count < _FEW_SERIES,
    )
