"""What the headers of a table's columns say: each one's words, period, scale and unit."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import reduce
from itertools import pairwise
from typing import NamedTuple

from boundary_gate.language.claims.figure import Terms
from boundary_gate.language.claims.labels import header_terms
from boundary_gate.language.lexicon import load
from boundary_gate.language.parse.headers import Header, read_header
from boundary_gate.language.parse.periods import When, combine, find_periods
from boundary_gate.language.parse.tokens import CHANGE, TIME_CUES
from boundary_gate.language.parse.units import NAMED_UNITS, PERCENT_UNIT, Unit, any_of
from boundary_gate.model.document import Table
from boundary_gate.sources.facts.shares import counts_shares
from boundary_gate.sources.readers.layout.notation import COUNT_AND_SHARE, COUNTED, is_precision
from boundary_gate.sources.readers.layout.words import DIGIT, WORDS

_STUDIES = load("studies")
CURRENCY_SIGN = re.compile(r"[$€£¥₹]")
_SPAN = re.compile(r"\d ?(?:[-–—]|through|and) ?\d")
_YEAR_SPAN = re.compile(r"\b((?:19|20)\d\d) ?(?:[-–—]|to|through) ?((?:19|20)\d\d)\b")
_SHORT_SPAN = re.compile(r"(?<![\d/-])((?:19|20)\d\d)[-/](\d\d)(?![\d/-])")
_BASE_YEAR = re.compile(r"\b(?:from|since) (?:FY ?)?\d{4}(?:[-–/]\d{2,4})?\)?$", re.I)
# The words that only join a header to its periods, which "\0" stands for.
_JOINED = re.compile(r"(?:\b(?:from|between|since) )?\0(?: ?(?:-to-|[-–—/]|to|and|through|vs\.?) ?\0)*", re.I)
_THOUSANDTHS = re.compile(r"0?\.\d{3}|1\.000")
_VERSUS = re.compile(r"(?:vs\.?|versus) (?=.*\d)", re.I)
_ONE_PERCENTAGE = re.compile(r"\D*\d[\d.]*\)? ?%\D*(?:\(\d\))?|[^(]*%")
_SHARE_IN_BRACKETS = re.compile(r"\(\d[\d.]* ?%\)")
_COUNTS, _SPREADS = (re.compile(rf"(?:^|[ (])(?:{any_of(_STUDIES[kind])})\)?$", re.I) for kind in ("counts", "spreads"))
_QUARTERS = ("first", "second", "third", "fourth")
_EARLIER = re.compile(r"(?:prev|previous|prior)[ _A-Z]")


class Column(NamedTuple):
    at: int
    terms: Terms
    text: str
    when: When | None
    scale: float | None
    unit: Unit | None
    relation: str | None
    since: int | None = None
    """The first year, if its header is a span of years."""
    shares: bool = False
    minor: float | None = None
    cues: Terms = frozenset()
    """For a change: whether it is on the year or on the period just before."""
    asides: bool = False
    """Its brackets set each share, count or spread off from the figure before it, and are no minus sign."""
    counts: bool = False
    """It is headed "n (%)" or is full of such cells, so that a whole number alone in it is a count."""
    estimate: str = ""
    """For a column of intervals or errors: the header of the estimates that they are of."""


def period_of(headers: Iterable[Header]) -> When | None:
    """One period from several lines: each adds what the ones before leave out."""
    each = [max(header.periods, key=lambda when: when.order) for header in headers if header.periods]
    return reduce(combine, each) if each else None


def first_scale(headers: Iterable[Header]) -> float | None:
    return next((header.scale for header in headers if header.scale), None)


def first_unit(headers: Iterable[Header]) -> Unit | None:
    return next((header.unit for header in headers if header.unit), None)


def relation_of(headers: Iterable[Header]) -> str | None:
    cues = {term for header in headers for term in header.terms if term[0] == "~"}
    return "change" if cues & {CHANGE, "~yearly", "~sequential"} else "average" if "~average" in cues else None


def column_headers(table: Table) -> list[tuple[str, ...]]:
    """The columns' headers, with the periods written out that only their neighbours make plain."""
    return _with_changes(table, _with_spans(_with_quarters(table)))


def _with_changes(table: Table, columns: list[tuple[str, ...]]) -> list[tuple[str, ...]]:
    """In "Seats | +/–", the second is the change in seats. With no signs below it, it is a margin of error."""
    for at, (before, own) in enumerate(pairwise(list(columns)), 1):
        is_sign = own and before and own[-1] in WORDS["change_signs"]
        if is_sign and ("%" in own[-1] or before[-1].lower() in WORDS["polled"]):
            cells = (cell.text for row in table.rows[:40] if at < len(row.cells) and (cell := row.cells[at]))
            if any(text[0] in "+-−–" and DIGIT.search(text) for text in cells):
                named = "" if before[-1] == "%" else f"{before[-1]} "
                columns[at] = (*own[:-1], named + ("% change" if "%" in own[-1] else "change"))
    return columns


def _with_spans(columns: list[tuple[str, ...]]) -> list[tuple[str, ...]]:
    """Beside "2012-13", "2008-09" is a year and no September."""
    spans = [span for column in columns for text in column for span in _SHORT_SPAN.finditer(text)]
    if not any(int(span[2]) > 12 for span in spans):
        return columns
    return [tuple(_SHORT_SPAN.sub(_written_out, text) for text in column) for column in columns]


def _written_out(span: re.Match[str]) -> str:
    first = int(span[1])
    length = (int(span[2]) - first) % 100
    return f"{first}–{span[2]}" if length == 1 else f"{first}–{first + length}" if 1 < length < 50 else span[0]


def _with_quarters(table: Table) -> list[tuple[str, ...]]:
    """With "First" to "Fourth" written out where they are quarters."""
    columns = [tuple(column) for column in table.columns]
    said = {text.lower() for column in columns for text in column}
    if not said.issuperset(_QUARTERS[:2]):
        return columns
    around = " ".join((*said, *table.stub, *table.headings[-2:], table.before[-300:])).lower()
    has_money = any(cell and CURRENCY_SIGN.search(cell.text) for row in table.rows[:5] for cell in row.cells)
    if not (re.search(r"\bquarter(?:s|ly)?\b", around) or (has_money and said.issuperset(_QUARTERS))):
        return columns
    return [
        tuple(
            f"{text} quarter" if text.lower() in _QUARTERS else text
            for text in column
            if text.lower() not in ("quarter", "quarters")
        )
        for column in columns
    ]


def read_columns(
    table: Table, heads: list[list[Header]], everywhere: set[Header], outer: When | None, entity: Terms
) -> list[Column]:
    """`everywhere` has the headers that all columns share, and `outer` is the period that stands over the table."""
    columns: list[Column] = []
    for at, headers in enumerate(heads):
        own = [header for header in headers if header not in everywhere]
        when, relation = period_of(reversed(headers)), relation_of(own)
        spans = [span for header in own if (span := _YEAR_SPAN.search(header.text))]
        since = next((int(span[1]) for span in spans if int(span[2]) > int(span[1]) + 1), None)
        if not since and any(len({w.year for w in h.periods}) > 1 and not _SPAN.search(h.text) for h in own):
            relation = "change"
        if columns and any(_VERSUS.match(header.text) for header in own):
            when, relation = None, "change"
        # "Change from 2018" is of a later year.
        base = when.year if when and relation == "change" and _names_only_base(own) else None
        when = None if base else when
        # A year that stands beside a change column's header is easily taken to stand over it.
        beside = columns[-1].when if columns and not columns[-1].relation else None
        is_spilt = when and beside and when.year == beside.year and not (when.quarter or when.month)
        if relation == "change" and (is_spilt or not (when and when.year)):
            when = _changed_period(columns) or when
        if when and outer:
            when = (
                when.within(outer._replace(months=None) if when.quarter else outer)
                if not when.year
                else combine(when, outer._replace(year=None) if not when.quarter else When())
            )
        if when is None and outer and any(_EARLIER.match(header.text) for header in own):
            when = outer.previous()
        since = since or base
        unit = _unit(table, at, headers)
        estimate = ""
        if columns and any(is_precision(header.text) for header in headers):
            unit, estimate = unit or columns[-1].unit, columns[-1].estimate or columns[-1].text
        text = " ".join(filter(None, (header.text if since else _wording(header) for header in own)))
        columns.append(
            Column(
                at, header_terms(own) - entity, text, when or outer, _scale(headers),
                unit, relation, since,
                any(counts_shares(header.text, is_header=True) for header in headers[-1:] if not header.scale)
                or counts_shares(" ".join(header.text for header in own)),
                next((header.minor for header in headers if header.minor), None),
                TIME_CUES.intersection(term for header in own for term in header.terms),
                not relation and (_is_set_off(table, at) or (not when and _holds_asides(table, at))),
                any(COUNT_AND_SHARE.search(header.text) for header in headers)
                or (any(header.text.endswith("%)") for header in headers) and _holds_counts(table, at)),
                estimate,
            )
        )  # fmt: skip
    # Words that name nothing, such as "Actual" or "Unaudited", are kept only to tell the columns of one period apart.
    plain = [column for column in columns if not (column.terms or column.relation or column.since)]
    wordings = Counter(when for when, _ in {(column.when, column.text) for column in columns if not column.relation})
    idle = {column.at for column in plain if wordings[column.when] == 1}
    return [column._replace(text="") if column.at in idle else column for column in columns]


def _names_only_base(headers: list[Header]) -> bool:
    dated = [header for header in headers if header.periods]
    return len(dated) == 1 and is_base(dated[0])


def dates_only_change(headers: list[Header]) -> bool:
    """Whether a column has no periods, but for the two that a change lies between."""
    dated = [header for header in headers if header.periods]
    is_span = all(len(header.periods) > 1 or _YEAR_SPAN.search(header.text) for header in dated)
    return not dated or (is_span and relation_of(headers) == "change")


def is_base(header: Header) -> bool:
    """Whether its one period is the one that a change starts from."""
    return len(header.periods) == 1 and CHANGE in header.terms and bool(_BASE_YEAR.search(header.text))


def _changed_period(before: list[Column]) -> When | None:
    """The later of the two periods before a "Change" column; in "2025 | Change | 2024 | Change", the one before."""
    dated = [column for column in before if column.when and column.when.year and not column.relation]
    first = next((column.at for column in before if column.relation == "change"), len(before))
    alternates = sum(column.at < first for column in dated) == 1
    compared = [column.when for column in dated[-1 if alternates else -2 :] if column.when]
    return max(compared, key=lambda when: when.order, default=None)


def _scale(headers: list[Header]) -> float | None:
    return 1.0 if headers and headers[-1].text.lower() in WORDS["unscaled"] else first_scale(reversed(headers))


def _unit(table: Table, at: int, headers: list[Header]) -> Unit | None:
    cells = [cell.text for row in table.rows[:40] if at < len(row.cells) and (cell := row.cells[at])]
    unit = first_unit(reversed(headers))
    if not unit and len(headers) > 1 and headers[-1].text.lower() in _STUDIES["spans"] and not period_of(headers[-1:]):
        return NAMED_UNITS[headers[-1].text.lower()]  # "median age" over "years"
    if headers and headers[-1].text == "t" and any(column and column[-1][:1] in "pP" for column in table.columns[at:]):
        return None  # a test statistic, and no tonnes
    is_mixed = any(CURRENCY_SIGN.search(cell) or "," in cell or ("±" in cell and "%" not in cell) for cell in cells)
    if cells and _ONE_PERCENTAGE.fullmatch(cells[0]) and not is_mixed and not _has_typed_amount(table, at):
        return PERCENT_UNIT
    if unit and _is_initials(headers[-1].text):  # beside "W" and "L", "GB" is one more abbreviation
        others = [column[-1] for column in table.columns if column and _is_initials(column[-1])]
        unit = None if sum(read_header(text).unit is None for text in others) > 1 else unit
    if unit and unit.symbol == "min" and _has_maximum(table, headers[-1].text):
        return None
    if unit == PERCENT_UNIT and len(cells) > 2 and all(_THOUSANDTHS.fullmatch(cell) for cell in cells):
        return None  # ".472" under "FG%" is a fraction
    return unit


def _has_typed_amount(table: Table, at: int) -> bool:
    """Print may give only the first percent sign of a column. A typed number shows its own, or is no percentage."""
    cells = (row.cells[at] for row in table.rows if at < len(row.cells))
    return any(cell and cell.number is not None and "%" not in cell.text for cell in cells)


def _has_maximum(table: Table, header: str) -> bool:
    """Beside "load_max", "load_min" is not in minutes."""
    twin = f"{header.lower().removesuffix('min')}max"
    return any(column and column[-1].lower() == twin for column in table.columns)


def _is_initials(header: str) -> bool:
    return len(header) < 3 and header.isalpha() and header.isupper()


def _is_set_off(table: Table, at: int) -> bool:
    """Whether every cell is in brackets under "SD" or "(n)", or under "%" beside a column of counts."""
    before, own = (" ".join(table.columns[place][-1:]) if place >= 0 else "" for place in (at - 1, at))
    is_share = own.rstrip(")").endswith("%") and _COUNTS.search(before)
    if not (is_share or _SPREADS.search(own) or (own.endswith(")") and _COUNTS.search(own))):
        return False
    cells = (cell.text for row in table.rows[:60] if at < len(row.cells) and (cell := row.cells[at]))
    return all(text.startswith("(") for text in cells if DIGIT.search(text))


def _holds_counts(table: Table, at: int) -> bool:
    """Under "Arm A (%)", cells such as "12 (40.0)" show that the percent sign is for the brackets."""
    cells = [cell.text for row in table.rows[:60] if at < len(row.cells) and (cell := row.cells[at])]
    return 3 * sum(bool(COUNTED.fullmatch(text)) for text in cells) > len(cells) > 2


def _holds_asides(table: Table, at: int) -> bool:
    pairs = (row.cells[at - 1 : at + 1] for row in table.rows[:60] if 0 < at < len(row.cells))
    shares = [(count, share) for count, share in pairs if share and "%" in share.text]
    return len(shares) > 1 and all(
        count and count.text.isdecimal() and _SHARE_IN_BRACKETS.fullmatch(share.text) for count, share in shares
    )


def _wording(header: Header) -> str:
    """A header without its periods, or nothing if it only gives a period, a scale or a currency."""
    if not header_terms([header]) and not relation_of([header]):
        return "" if header.periods or header.scale or header.unit else header.text
    text = header.text
    for start, end, _ in reversed(find_periods(text) if header.periods else []):
        text = f"{text[:start]}\0{text[end:]}"
    return " ".join(_JOINED.sub("", text).replace("()", "").split())
