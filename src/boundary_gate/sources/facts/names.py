"""Whose a document is, as it says itself."""

import re

from boundary_gate.language.lexicon import load
from boundary_gate.language.parse.units import any_of
from boundary_gate.language.parse.vocabulary import phrases
from boundary_gate.model.document import Document

_LEGAL_FORMS = any_of(phrases(load("words")["legal_forms"]))
_REGISTRANT = re.compile(r"([^\n]{2,80})\n\W*(?:\n\W*)?exact name of", re.IGNORECASE)
_COMPANY = re.compile(
    rf"((?:[A-Z0-9][\w&'’.-]{{0,30}}(?<![a-z][a-z]\.) (?:& )?){{0,4}}[A-Z0-9][\w&'’.-]{{0,30}})"
    rf"(?:,| &)? (?i:{_LEGAL_FORMS})(?![\w])"
)
_LAYOUT = load("layout")
_EXCHANGES = any_of(_LAYOUT["exchanges"])
_TICKER = r"(?!(?:LLC|INC|THE|NYSE|NASDAQ)\b)[A-Z]{1,5}(?:\.[A-Z])?"
_LISTED = re.compile(rf"\((?i:{_EXCHANGES})(?: ?[A-Za-z]{{2,8}})?: ?({_TICKER})\)")
# A cover lists each class of stock, its symbol and its exchange, in a row.
_ON_COVER = re.compile(
    rf"(?i:trading\s+symbol)(?s:.{{0,400}}?)(?<![\w.])({_TICKER})[\s|]+(?i:(?:the )?(?:{_EXCHANGES}))\b"
)
# Other covers put the captions under the row, or read the table column by column.
_AFTER_STOCK = re.compile(
    rf"(?i:common (?:stock|shares)|ordinary shares)(?s:.{{0,120}}?)(?<![\w.])(?=[A-Z]{{2}})({_TICKER})"
    rf"[\s|—]+(?i:(?:the )?(?:{_EXCHANGES}))\b"
)
_BEFORE_LISTING = re.compile(rf"{_COMPANY.pattern}\.? \((?i:{_EXCHANGES})")
_CALLS_ITSELF = re.compile(
    rf"{_COMPANY.pattern}(?=(?:(?!\. [A-Z]).){{0,60}}?"
    r"(?:and (?:its |all )?(?:[\w-]+ ){0,2}subsidiaries|[“\"](?:we|Company)\b))"
)
_HEADLINE = re.compile(
    rf"^[#* ]*((?:[A-Z0-9][\w&'’.-]{{0,30}} ){{1,4}}?)(?i:(?:{any_of(_LAYOUT['announcing'])}) [^\n]{{0,60}}?"
    rf"(?:quarter|fiscal|year|Q[1-4]|20\d\d)[^\n]{{0,40}}?\b(?:results|earnings))\b",
    re.MULTILINE,
)
_ARTICLE = re.compile(rf"^(?:(?:{any_of(_LAYOUT['no_names'])})\b ?)+|\.com$", re.IGNORECASE)
_PASSAGES_SEARCHED = 400
_FIELD = re.compile(r"^(?:company|entity|issuer|ticker|symbol)(?:[ _]?(?:name|symbol))?: (.{1,80})$", re.I | re.M)
_FILING_NAME = re.compile(
    r"(?:^|[(/\\])([A-Za-z0-9&]*[A-Za-z](?:[ _-][A-Za-z&]+){0,3}?)[ _-](?:(?:FY)?20\d\d(?:[ _-]?Q[1-4])?[ _-])?"
    r"(?:10-?[KQ]|8-?K|20-?F|annual[ _-]?report|earnings)(?![a-z])[^/\\]*$",
    re.IGNORECASE,
)


def _named(pattern: re.Pattern[str], text: str) -> list[str]:
    """The names that a pattern finds. "The Company" is none."""
    return [name for found in pattern.findall(text) if (name := _ARTICLE.sub("", found.strip()))]


def company_of(document: Document) -> str:
    """The company on a filing's cover or in a release's headline, or the first one named, without its legal form."""
    opening = document.opening
    if registrant := _REGISTRANT.search(opening):
        if named := _named(_COMPANY, registrant[1]):
            return named[0]
        # The cover shows only a logo.
        text = "\n".join((opening, *(passage.text for passage in document.passages[:_PASSAGES_SEARCHED])))
        return next(iter(_named(_CALLS_ITSELF, text)), "")
    named = _named(_COMPANY, opening[:600]) or _named(_BEFORE_LISTING, opening[:1500])
    return next(iter(named or _named(_HEADLINE, opening[:300])), "")


def names_of(document: Document) -> tuple[str, ...]:
    """Its company and ticker: from its cover or title, its metadata, or a file name such as "ACME_2024_10K.pdf"."""
    opening = document.opening
    listed = _ON_COVER.search(opening) or _LISTED.search(opening[:1500]) or _AFTER_STOCK.search(opening)
    filed = _FILING_NAME.search(document.name)
    found = (company_of(document), *_FIELD.findall(opening), listed and listed[1], filed and filed[1].replace("_", " "))
    distinct = {name.casefold(): name for name in reversed(found) if name}
    return tuple(name for name in dict.fromkeys(found) if name and distinct[name.casefold()] == name)
