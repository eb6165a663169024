"""Dates and periods, in the ways that people and tables write them."""

import calendar
import re
import string
from collections.abc import Callable, Iterator
from typing import NamedTuple

from boundary_gate.language.parse.units import NAMED_UNITS, SCALES, any_of
from boundary_gate.language.parse.vocabulary import STOP, item_names, singular, words
from boundary_gate.model.records import Period


class When(NamedTuple):
    """A period as worded. For a span of several months, `quarter` and `month` say where it ends."""

    year: int | None = None
    quarter: int | None = None
    month: int | None = None
    day: int | None = None
    months: int | None = None
    back: int = 0
    """How many years before the period under discussion: 1 for "a year earlier"."""
    years: int = 0
    """For "three-year" and "the past three years": how many."""
    straddles: bool = False
    """For "2024-25", which people also call 2024."""

    def within(self, outer: "When | None") -> "When":
        """This period, with what it leaves out taken from a wider heading or a neighbouring phrase."""
        if outer is None:
            return self
        dated = self if self.quarter or self.month or self.months == 12 else outer
        year, back = self.year, self.back
        # December of a fiscal year, or a quarter of a calendar date's year, may lie in another year.
        mixed = dated is self and bool(self.month) != bool(outer.month) and bool(outer.month or outer.months)
        if year is None and not (mixed and (self.month or self.quarter)):
            year, back = (outer.year - back, 0) if outer.year else (None, back or outer.back)
        months = self.months or (outer.months if not (self.month and outer.quarter) else None)
        if self.months and outer.months and self.months != outer.months and dated is outer and outer.quarter:
            return When(year, None, None, None, months, back, self.years)
        return When(year, dated.quarter, dated.month, dated.day, months, back, self.years, self.straddles)

    def earlier(self, years: int = 1) -> "When":
        """The same period some years before."""
        if self.year:
            return self._replace(year=self.year - years, day=None)
        return self._replace(back=self.back + years)

    def previous(self) -> "When":
        """The quarter or month just before this one; for a year, the year before."""
        if self.quarter:
            before = When(self.year, self.quarter - 1 or 4, months=self.months, back=self.back)
            return before.earlier() if self.quarter == 1 else before
        if self.month and not self.day:
            before = When(self.year, month=self.month - 1 or 12, months=self.months, back=self.back)
            return before.earlier() if self.month == 1 and self.year else before
        return self.earlier()

    @property
    def order(self) -> tuple[int, int, int]:
        return (self.year or 0) - self.back, 3 * (self.quarter or 0) or self.month or 12, self.day or 31

    def public(self) -> Period | None:
        if not (self.year or self.quarter or self.month):
            return None
        return Period(year=self.year, quarter=self.quarter, month=self.month, day=self.day, months=self.months)


def when_of(period: Period | None) -> When | None:
    """The reverse of `When.public`."""
    return When(period.year, period.quarter, period.month, period.day, period.months) if period else None


MONTHS = {name.lower(): n for names in (calendar.month_name, calendar.month_abbr) for n, name in enumerate(names) if n}
MONTHS["sept"] = 9
_COUNTS = {"two": 2, "three": 3, "four": 4, "five": 5, "six": 6, "nine": 9, "ten": 10, "twelve": 12}
_COUNTS |= {"thirteen": 13, "fourteen": 14, "twenty six": 26, "thirty nine": 39, "fifty two": 52, "fifty three": 53}
_ORDINALS = {"first": 1, "1st": 1, "second": 2, "2nd": 2, "third": 3, "3rd": 3, "fourth": 4, "4th": 4}
_ORDINALS |= {"opening": 1, "final": 4, "closing": 4}

_MONTH = rf"(?P<month>{any_of(MONTHS)})\b\.?"
_COUNT = rf"(?P<count>\d\d?|{any_of(_COUNTS)})"
_FULL_YEAR = r"(?:19[5-9]|20[0-6])\d"
_YEAR = rf"(?P<year>{_FULL_YEAR})(?!\d)"
_SHORT = rf"(?P<year>{_FULL_YEAR}|\d\d)(?![\d%]|[.,]\d)"
_RECENT = r"(?:1[5-9]|2\d)"
_F_CODE = re.compile(rf"\bF(?!{_RECENT})\d\d\b")
_FISCAL = r"(?:fiscal|financial|calendar)(?:[ -]years?)?|fy|cy"
_ENDED = (
    rf"(?:[ -]periods?)? (?:then )?(?:end(?:ed|ing)"
    rf"|to(?= \d+(?:st|nd|rd|th)? (?:{any_of(MONTHS)})\b| \d+[-/.]\d+[-/.]"
    rf"| {_FULL_YEAR}| (?:{any_of(MONTHS)})\b))(?: on)?"
)
_DAY = r"(?P<day>[0-3]?\d)(?:st|nd|rd|th)?(?![\d%]|[.,]\d{3}\b|\.\d)"
_LAST = r"(?<!\bto )(?<!\bcan )(?<!\bmay )(?<!\bwill )(?<!ould )last"  # not the verb
_UNITS = any_of(name for name in NAMED_UNITS if "year" not in name and "decade" not in name)
_NOT_AMOUNT = rf"(?![\d%]|\.\d|,(?!\d{{4}}\b)\d| ?(?:{any_of(SCALES)})\b| (?:{_UNITS})(?![\w&]))"
_COUNTED, _COUNTING, _MEASURES, _DATING = (
    words("year_like", key) for key in ("counted", "counting", "measures", "dating")
)
_DATED = words("year_like", "dated")
_BEFORE_YEAR = _DATING | words("year_like", "comparing")
_BEFORE_CLIPPED = _BEFORE_YEAR | {"of", "for", "to", "versus", "vs", "and"}
_CLOSES_QUOTE = re.compile(r"[^'’]{0,40}\S['’](?!\w)")
_WORD_BEFORE = re.compile(r"\b([A-Za-z]{3,}) $")
_COPULAS, _DATE_KEYS = words("copulas"), tuple(words("date_keys"))
_WORDS_AFTER = re.compile(r" (?:(?:new|more|other|full-time|part-time) )?(?!(?:in|and|at|as|on|for)\b)(?P<noun>[a-z]+)")
_WORD_FOLLOWS = re.compile(r" (?:I|we|you|the|be|also|not|have|cause|contain|include|require)\b")
_OF_COUNT = re.compile(
    rf"\b(?:of|among) (?:the |these )?\d,?\d{{3}}[\d,]* (?:[a-z]+ )?(?:{any_of(_COUNTED)})\b[^.;]*$", re.I
)
_GIVES_VALUE = re.compile(
    r" ?[:(|]| *$| (?:(?:were|was|are|of|at|totall?ed|numbered|reached|rose|fell|grew|up|down) (?:\w+ )?)?[$€£]?\d"
)


def _year(match: re.Match[str]) -> int | None:
    year = match.groupdict().get("year")
    return None if not year else int(year) if len(year) == 4 else int(year) + (2000 if int(year) < 70 else 1900)


def _count(match: re.Match[str]) -> int:
    count = match["count"].lower().replace("-", " ")
    return _COUNTS.get(count) or int(count)


def _date(match: re.Match[str]) -> When | None:
    name, day = match["month"], match.groupdict().get("day")
    month = int(name) if name.isdigit() else MONTHS[name.lower()]
    opens_question = name == "May" and not match.start() and _WORD_FOLLOWS.match(match.string, match.end())
    if not (_year(match) or day) and (opens_question or not name[0].isupper()):
        return None  # "may" and "march" are verbs too
    if name == "may" and not _year(match) and _is_count_before_verb(match):
        return None
    if name.isdigit() and day and month > 12:
        month, day = int(day), name
    if not 0 < month < 13 or (day and not 0 < int(day) < 32):
        return None
    return When(_year(match), month=month, day=int(day) if day else None)


def _is_count_before_verb(match: re.Match[str]) -> bool:
    """As in "the other 23 may be sold", but not "on 23 may we met"."""
    before = match.string[max(0, match.start() - 12) : match.start()].lower().split()[-1:]
    is_dated = not (_DATING | {"on", "from"}).isdisjoint(before)
    return (
        match[0].removesuffix(" may").isdecimal()
        and not is_dated
        and bool(_WORDS_AFTER.match(match.string, match.end()))
    )


def _quarter(match: re.Match[str]) -> When:
    n = match["n"].lower()
    return When(_year(match), _ORDINALS.get(n) or int(n), months=3)


def _quarter_to(match: re.Match[str]) -> When | None:
    date = _date(match)
    return date and date._replace(months=3)


def _half(match: re.Match[str]) -> When:
    n = match["n"].lower()
    return When(_year(match), 2 * (_ORDINALS.get(n) or int(n)), months=6)


def _split_year(match: re.Match[str]) -> When | None:
    first = int(match["year"])
    return When(first + 1, straddles=True) if int(match["next"]) == (first + 1) % 100 else None


def _short_fiscal_year(match: re.Match[str]) -> When | None:
    """A year in "for F21" and "Group F21 sales", and a code in "gate F21" and near "F07"."""
    text, (start, end) = match.string, match.span()
    before, after = _WORD_BEFORE.search(text, max(0, start - 20), start), _WORDS_AFTER.match(text, end)
    word = before[1].lower() if before else ""
    is_noun = word and word not in STOP and word not in _BEFORE_YEAR and not word.endswith(("ed", "s"))
    is_named = is_noun and word not in item_names() and not (after and singular(after["noun"]) in item_names())
    return None if is_named or _F_CODE.search(text, max(0, start - 200), end + 200) else When(_year(match), months=12)


def _clipped_year(match: re.Match[str]) -> When | None:
    """A year in "the first quarter of '21", and a quoted amount in "he said '21 people'"."""
    before = match.string[max(0, match.start() - 14) : match.start() - 1].lower().split()[-1:]
    is_dated = any(word in _BEFORE_CLIPPED or word.removesuffix(",").isdecimal() for word in before)
    return When(_year(match)) if is_dated and not _CLOSES_QUOTE.match(match.string, match.end()) else None


def _is_count(text: str, start: int, end: int) -> bool:
    """Whether a number that could be a year is an amount: "2000 employees", "the elevation is 1987"."""
    before = re.findall(r"[a-z]+|[^\sa-z]", text[max(0, start - 60) : start].lower())
    last = before[-1] if before else ""
    following = _WORDS_AFTER.match(text, end)
    if last in _DATING or not text[start:end].isdecimal():
        return False
    if following and last in (",", "and", "whom", "which") and _OF_COUNT.search(text, max(0, start - 120), start):
        return following["noun"] in STOP or following["noun"].endswith("ed")  # "of 3531 adults, 2061 took it"
    if following and following["noun"] in _COUNTED:
        # "2024 units: 310" and "2023 users were 40" date what they count.
        return last in _COUNTING or not _GIVES_VALUE.match(text, following.end())
    if following and _is_plural_thing(following["noun"]) and not _GIVES_VALUE.match(text, following.end()):
        return (last in _COUNTING - _COPULAS and last != "with") or before[-2:] == ["total", "of"]
    if before[-2:] == ["n", "="] or (last == "of" and not following and not _MEASURES.isdisjoint(before[-2:-1])):
        return True
    is_value = last in _COPULAS and not following and not _MEASURES.isdisjoint(before)
    return is_value and not any(word.startswith(_DATE_KEYS) for word in before)


def _is_plural_thing(noun: str) -> bool:
    return noun.endswith("s") and noun not in _DATED and singular(noun) not in item_names()


# Tried in order at each place; the first that gives a period wins.
_RULES: dict[str, tuple[str, Callable[[re.Match[str]], When | None]]] = {
    "iso date": (rf"{_YEAR}[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)(?:T[\d:.]+Z?)?(?!\d)", _date),
    "numeric date": (rf"(?P<month>\d\d?)/(?P<day>\d\d?)/{_SHORT}", _date),
    "dotted date": (rf"(?P<day>\d\d?)[-.](?P<month>\d\d?)[-.]{_YEAR}", _date),
    "iso month": (rf"{_YEAR}[-/](?P<month>0[1-9]|1[0-2])(?!\d)", _date),
    "numeric month": (rf"(?P<month>0[1-9]|1[0-2])/{_YEAR}", _date),
    "split year": (rf"(?:(?:{_FISCAL}) ?)?{_YEAR}[-/–](?P<next>\d\d)(?![\d%])", _split_year),
    "split year in full": (rf"(?:(?:{_FISCAL}) ?)?(?<!/){_YEAR}/(?:19|20)(?P<next>\d\d)(?![\d%/])", _split_year),
    "days first": (rf"[0-3]?\d[-–][0-3]?\d {_MONTH}(?:,? {_YEAR})?", _date),
    "days after": (rf"{_MONTH} [0-3]?\d[-–][0-3]?\d(?:, ?{_YEAR}|(?!\d){_NOT_AMOUNT})", _date),
    "day first": (rf"{_DAY}(?: of |[ -]){_MONTH}(?:(?:,? |-)(?P<year>{_FULL_YEAR}|(?<=-)\d\d)(?!\d))?", _date),
    "month first": (rf"{_MONTH} {_DAY}(?:, ?{_YEAR}| (?P<bare>{_FULL_YEAR})|{_NOT_AMOUNT})", _date),
    "month's quarter": (rf"{_MONTH}(?: {_YEAR})?[ -](?:quarter|qtr)\b", _quarter_to),
    "month": (rf"{_MONTH}(?:(?:,? (?:of )?|[-'’]| ['’])(?P<year>{_FULL_YEAR}|(?<=[-'’])\d\d)(?!\d))?", _date),
    "spaced quarter": (rf"q(?P<n>[1-4]) (?P<year>{_RECENT})(?=$|[:)]| vs\b)", _quarter),
    "short quarter": (rf"(?:f?q(?P<n>[1-4]))(?:(?: ?['’]|-| ?fy ?|(?=\d)){_SHORT})?\b", _quarter),
    "quarter first": (rf"(?P<n>[1-4])q(?: ?['’]?(?:fy)?{_SHORT})?\b", _quarter),
    "quarter": (rf"(?P<n>{any_of(_ORDINALS)})[ -](?:fiscal )?(?:quarters?|qtr)\b", _quarter),
    "short half": (rf"h(?P<n>[12])(?:(?: ?['’]| ?fy ?|(?=\d)){_SHORT})?\b", _half),
    "half first": (rf"(?P<n>[12])h(?: ?['’]?(?:fy)?{_SHORT})\b", _half),
    "bare half": (r"(?<![$€£])(?P<n>[12])(?-i:H)\b", _half),
    "half": (r"(?P<n>first|second)[ -]half\b", _half),
    "the half": (r"(?<=in the )half(?=[),.;])", lambda m: When(months=6)),
    "months ended": (
        rf"{_COUNT}[ -]months?{_ENDED}|\((?=\w+ months\))",
        lambda m: When(months=_count(m)) if m["count"] else None,
    ),
    "first of two lengths": (
        rf"(?P<count>three)(?:[ -]months?|-)?(?= and (?:six|nine|twelve)[ -]months?{_ENDED})",
        lambda m: When(months=_count(m)),
    ),
    "first months": (
        r"(?:(?<=\()(?=\w+ months\))|first )(?P<count>three|six|nine) months\b"
        r"(?! (?:after|following|post)\b| of (?:life|treatment|therapy|follow))",
        lambda m: When(months=_count(m)),
    ),
    "weeks ended": (rf"{_COUNT}[ -]weeks?{_ENDED}", lambda m: When(months=3 * round(_count(m) / 13) or 1)),
    "nine months": (r"9m(?= ?(?:fy|20))", lambda m: When(quarter=3, months=9)),
    "year to date": (r"year[ -]to[ -]date\b|ytd\b", lambda m: When(months=-1)),
    "earlier quarter": (
        r"(?:year[ -](?:ago|earlier)|(?:prior|previous)[ -]year(?:['’]s)?|last year['’]s) quarter\b",
        lambda m: When(months=3, back=1),
    ),
    "earlier": (
        r"(?:a|one|the) year (?:earlier|ago|before|prior)\b(?! quarter)|(?:year|yr)[ -](?:ago|earlier)\b"
        r"|previously\b(?! (?:reported|stated|presented|announced|disclosed))"
        r"|py\b|(?-i:LY)\b|pcp\b"
        r"|(?:prior|previous|preceding|last)[ -](?:fiscal |financial )?(?:year|period)\b(?:[ -]end)?",
        lambda m: When(back=1),
    ),
    "years earlier": (r"(?P<count>two|three|four|five) years earlier\b", lambda m: When(back=_count(m))),
    "later": (r"(?:next|coming|following) (?:fiscal )?year\b", lambda m: When(back=-1)),
    "this year": (r"(?:this|current|latest|recent)[ -](?:fiscal )?year\b", lambda m: When()),
    "some years": (
        rf"(?:(?:past|{_LAST}|these|those|both|all|(?:over|across|for|of) the) {_COUNT}[ -](?:fiscal )?years?"
        rf"|(?P<n>\d|{any_of(_COUNTS)})[ -]years?(?= (?:average|avg|cagr|compound|period|mean|total|trend)))\b",
        lambda m: When(years=int(_COUNTS.get((m["count"] or m["n"]).lower()) or m["count"] or m["n"])),
    ),
    "fiscal year": (rf"(?:{_FISCAL})[ -]?['’]?{_SHORT}[ae]?\b", lambda m: When(_year(m), months=12)),
    "short fiscal year": (rf"(?-i:F)(?={_RECENT}\b){_SHORT}", _short_fiscal_year),
    "whole year": (
        rf"(?:fiscal |financial )?years?{_ENDED}|full[ -](?:fiscal )?year\b|(?-i:FY)\b"
        r"|(?:for|over|during) the (?:whole )?year\b(?!-| to | end(?:ed|ing))",
        lambda m: When(months=12),
    ),
    "a quarter": (
        rf"quarters?{_ENDED}|(?<=the )quarter\b|(?<=this |same )quarter\b|(?<=the \d{{4}} )quarter\b"
        r"|(?<=\()quarter(?=\))|(?:quarterly|qtrly)\b(?! report| div)",
        lambda m: When(months=3),
    ),
    "clipped year": (rf"(?<= ['’])(?P<year>\d\d)(?![\w'’]){_NOT_AMOUNT}", _clipped_year),
    "season": (rf"(?:fall|autumn|spring|summer|winter) {_YEAR}", lambda m: When(_year(m))),
    "year": (
        rf"(?<![$€£₹¥.#])(?:(?<!\d,)|(?<=\b\d{{4}},))(?<![$€£] )(?<![+*×÷] )(?<![+*×÷])(?<!\b\d\d\d/)"
        rf"{_YEAR}(?! ?[+*×÷] ?[\d$]|-base\b)(?:[aef]\b|s\b|(?![a-z])){_NOT_AMOUNT}",
        lambda m: None if _is_count(m.string, *m.span()) else When(_year(m)),
    ),
}
_COMPILED = [(re.compile(pattern, re.I), read) for pattern, read in _RULES.values()]
_STARTS = any_of([*MONTHS, *_COUNTS, *_ORDINALS])
_AFTER_SMALL = any_of([*MONTHS, "of", "month", "week", "year", "fiscal", "quarter", "qtr"])
# Searched for in lower case, which is several times quicker than ignoring case.
_MAY_START = re.compile(
    r"\b(?:(?=\d)(?:(?<![.,])|(?<=\D[.,])|(?<=\d{4},))"
    rf"(?:{_FULL_YEAR}|(?<=['’])\d\d|\d\d?(?:[-–/]\d|\.\d\d?[-.]\d|[a-z]|[ -](?:{_AFTER_SMALL})))"
    rf"|(?=[a-z])(?:q[1-4]|fq[1-4]|h[12]|f\d|fy|cy|ytd|(?:{_STARTS})\b"
    r"|quarter|qtrly|half[),.;]|years?\b|yr\b|fiscal"
    r"|financial y|calendar|fall|autumn|spring|summer|winter|full|py\b|ly\b|pcp\b"
    r"|previous|(?:a|one|the|this|current|latest|recent|next|coming|following|prior|preceding|last)"
    r"[ -](?:year|fiscal|financial y|period)"
    rf"|(?:past|last|these|those|both|all|(?:over|across|for|of|during) the) (?:\d\d?\b|whole|year|{any_of(_COUNTS)})))"
)
_SHORT_END = re.compile(rf"(?:[-–]| ?→ ?)(?P<year>\d\d)(?![-–/\w]){_NOT_AMOUNT}", re.I)
_LONGEST_SPAN = 15  # years
_ASCII_LOWER = str.maketrans(string.ascii_uppercase, string.ascii_lowercase)
_JOINS = re.compile(r"['’]s (?:fiscal )?|[ ,(-]{0,3}(?:(?:of|in|for|on|the|ended|ending) ){0,3}['’]?", re.I)


class Dated(NamedTuple):
    """A period and where it is written."""

    start: int
    end: int
    when: When


def _pieces(text: str) -> Iterator[Dated]:
    done, lower = 0, text.lower()
    if len(lower) != len(text):  # "İ" is two characters in lower case
        lower = text.translate(_ASCII_LOWER)
    while start := _MAY_START.search(lower, done):
        at = start.start()
        done = at + 1
        for pattern, read in _COMPILED:
            if (match := pattern.match(text, at)) and (when := read(match)) is not None:
                if bare := match.groupdict().get("bare"):
                    when = when._replace(year=int(bare))
                yield Dated(*match.span(), when)
                done = match.end()
                if end := _end_of_span(text, done, when):
                    yield end
                    done = end.end
                break


def _end_of_span(text: str, at: int, first: When) -> Dated | None:
    """The 17 of "2015-17"."""
    match = _SHORT_END.match(text, at) if first.year and not (first.quarter or first.month) else None
    if not (match and first.year and 0 < (years := (int(match["year"]) - first.year) % 100) <= _LONGEST_SPAN):
        return None
    return Dated(*match.span("year"), When(first.year + years, months=first.months))


def _completes(a: When, b: When) -> bool:
    """Whether two neighbouring pieces are one period, as "Q2" and "fiscal 2023" are."""
    if (a.year and b.year) or (a.quarter and b.quarter) or (a.month and b.month) or a.years or b.years:
        return False
    return not ((a.back and b.year) or (b.back and a.year))


def combine(a: When, b: When) -> When:
    """Two pieces of one period. The shorter length holds: a quarter of a fiscal year is a quarter."""
    lengths = [n for n in (a.months, b.months) if n]
    merged = When(*(x or y for x, y in zip(a, b, strict=True)))  # type: ignore[arg-type]
    return merged._replace(months=min(lengths) if lengths else None)


def find_periods(text: str) -> list[Dated]:
    """Every period in a text, in order."""
    found: list[Dated] = []
    for piece in _pieces(text):
        if found and _completes(found[-1].when, piece.when) and _JOINS.fullmatch(text, found[-1].end, piece.start):
            last = found.pop()
            piece = Dated(last.start, piece.end, combine(last.when, piece.when))
        found.append(piece)
    return found
