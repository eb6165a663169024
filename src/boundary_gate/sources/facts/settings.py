"""What holds for a whole document: given by the user, or read from the document itself."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from boundary_gate.language.claims.figure import Terms
from boundary_gate.language.parse.headers import find_scale
from boundary_gate.language.parse.numerals import DecimalMark, decimal_mark
from boundary_gate.language.parse.periods import When, find_periods
from boundary_gate.language.parse.tokens import label_terms
from boundary_gate.language.parse.units import (
    CURRENCY_MARKS,
    MONEY,
    NAMED_UNITS,
    SCALE_LETTERS,
    SCALE_WORDS,
    SCALES,
    Unit,
    any_of,
)
from boundary_gate.language.parse.vocabulary import is_item, is_specific
from boundary_gate.model.document import Document
from boundary_gate.model.errors import SettingError
from boundary_gate.sources.facts.currencies import read_note
from boundary_gate.sources.facts.names import company_of, names_of

_FEW_TABLES = 4  # in a document this short, a scale note anywhere is about its tables
_FEW_PASSAGES = 60
_THROUGHOUT = re.compile(
    r"\b(?:all|tabular|unless otherwise \w+,) (?:[\w$-]+ ){0,3}?(?:amounts|figures|dollars)\b[^.$]{0,60}? in "
    r"(?:\S+ )?(?:thousands|millions|billions)",
    re.IGNORECASE,
)
_PLAIN_SCALE = re.compile(
    rf"(?i:{any_of(SCALE_WORDS)})|000|(?:{any_of(CURRENCY_MARKS)}) ?['’]?[A-Za-z]{{1,3}}\b|(?i:[kmb](?:usd|eur|gbp))"
)
_SHORT_NOTE = 60
_EITHER_WAY = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_SAMPLE = 60_000


class Settings(NamedTuple):
    entity: Terms
    period: When | None
    scale: float | None
    scale_given: bool
    """By the user, rather than by a note that may be about the tables alone."""
    currency: Unit | None
    mark: DecimalMark | None
    names: tuple[str, ...] = ()
    """Whose source it is, as written: the company's names and its ticker."""
    money_scale: float | None = None
    """The scale that the document says all its tables' amounts are in, unless they say otherwise."""


def read_settings(
    document: Document,
    entity: str | Sequence[str] | None,
    period: str | int | None,
    scale: str | float | None,
    currency: str | None,
    decimal: str | None,
) -> Settings:
    """The user's options, checked, with the gaps filled from the document."""
    if decimal not in (None, ".", ","):
        raise SettingError(f'decimal must be "." or ",", not {decimal!r}')
    given = () if entity is None else _names(entity)
    terms = (term for name in given or [company_of(document)] for term in label_terms(name))
    return Settings(
        entity=frozenset(term for term in terms if is_specific(term) and not is_item(term)),
        period=None if period is None else _period(str(period)),
        scale=_noted_scale(document) if scale is None else _scale(scale),
        scale_given=scale is not None,
        currency=_noted_currency(document) if currency is None else _currency(currency),
        mark="," if decimal == "," else "." if decimal else decimal_mark(_sample(document)),
        names=given or names_of(document),
        money_scale=_scale_throughout(document),
    )


def _names(entity: str | Sequence[str]) -> tuple[str, ...]:
    names = [entity] if isinstance(entity, str) else entity
    if not isinstance(names, list | tuple) or not all(isinstance(name, str) for name in names):
        raise SettingError(f"entity must be a name or a list of names, not {entity!r}")
    return tuple(dict.fromkeys(filter(None, map(str.strip, names))))


def _period(period: str) -> When:
    found = find_periods(period)
    if len(found) != 1 or not found[0].when.public():
        raise SettingError(f'period must be one period, such as "2024" or "Q2 FY2025", not {period!r}')
    return found[0].when


def _scale(scale: str | float) -> float:
    if isinstance(scale, str):
        word = scale.strip().lower()
        size = (SCALES | SCALE_LETTERS | {"units": 1.0, "ones": 1.0}).get(word) or find_scale(word)
        size = size or (float(word) if word.isdecimal() else None)
    else:
        size = float(scale) if isinstance(scale, int | float) and not isinstance(scale, bool) else None
    if not size or not 0 < size < 1e30:
        raise SettingError(f'scale must be a word such as "millions" or a positive number, not {scale!r}')
    return size


def _currency(currency: str) -> Unit:
    name = str(currency).strip()
    unit = CURRENCY_MARKS.get(name) or CURRENCY_MARKS.get(name.upper()) or NAMED_UNITS.get(name.lower())
    if not unit or unit.dimension != MONEY:
        raise SettingError(f'currency must be a known code or sign, such as "EUR" or "$", not {currency!r}')
    return unit


def _noted_scale(document: Document) -> float | None:
    if not 0 < len(document.tables) <= _FEW_TABLES:
        return None
    opening = document.passages[:60]
    texts = [*(passage.text for passage in opening), *{heading for passage in opening for heading in passage.headings}]
    # A column's header may be kept as a passage too, and is no note on the other columns.
    headers = {" / ".join(column) for table in document.tables for column in table.columns}
    scales = {find_scale(text) for text in texts if text not in headers and _may_be_note(text)} - {None}
    return scales.pop() if len(scales) == 1 else None


def _noted_currency(document: Document) -> Unit | None:
    """The currency of a heading such as "Results (SEK million)", in a short document that has no table to hold it."""
    if document.tables or len(document.passages) > _FEW_PASSAGES:
        return None
    notes = [read_note(text) for text in {heading for passage in document.passages for heading in passage.headings}]
    units = {note.unit for note in notes if note.scale and note.unit and note.unit.dimension == MONEY}
    return units.pop() if len(units) == 1 else None


def _may_be_note(text: str) -> bool:
    """In running text, the "M" of "a mean (M) age" is no million. A sentence spells its scale or gives a currency."""
    return len(text) < _SHORT_NOTE or bool(_PLAIN_SCALE.search(text))


def _scale_throughout(document: Document) -> float | None:
    notes = (passage.text for passage in document.passages if "ions" in passage.text or "sands" in passage.text)
    scales = {find_scale(found[0]) for text in notes if (found := _THROUGHOUT.search(text))}
    return scales.pop() if len(scales) == 1 else None


def unsettled_figure(document: Document, settings: Settings) -> str | None:
    """A cell such as "9.817", where as many of the document's figures have a decimal comma as have a point."""
    if settings.mark is not None:
        return None
    texts = _sample(document).split(" ; ")
    if decimal_mark(" ; ".join(text for text in texts if "," in text)) != ",":
        return None
    return next((text for text in texts if _EITHER_WAY.fullmatch(text)), None)


def _sample(document: Document) -> str:
    cells = (
        # The comma of "-1 (-2,0)" under "95% CI" parts two bounds.
        cell.text.partition("(")[0] if "(" in cell.text and column and column[-1].endswith("CI)") else cell.text
        for table in document.tables[:60]
        for row in table.rows[:200]
        for column, cell in zip(table.columns, row.cells, strict=False)
        if cell and cell.number is None
    )
    return " ; ".join(cells)[:_SAMPLE] + " ; " + " ".join(passage.text for passage in document.passages[:400])[:_SAMPLE]
