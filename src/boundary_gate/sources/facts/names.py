"""Whose a document is, as it says itself."""

import re

from boundary_gate.language.lexicon import load
from boundary_gate.language.parse.units import any_of
from boundary_gate.language.parse.vocabulary import phrases
from boundary_gate.model.document import Document

_LEGAL_FORMS = any_of(phrases(load("words")["legal_forms"]))
_REGISTRANT = re.compile(r"([^\n]{2,80})\n\W*(?:\n\W*)?exact name of", re.IGNORECASE)
_COMPANY = re.compile(
    rf"((?:[A-Z0-9][\w&'’.-]{{0,30}} (?:& )?){{0,4}}[A-Z0-9][\w&'’.-]{{0,30}}),? (?i:{_LEGAL_FORMS})(?![\w])"
)
_EXCHANGES = any_of(load("layout")["exchanges"])
_TICKER = r"(?!(?:LLC|INC|THE|NYSE|NASDAQ)\b)[A-Z]{1,5}(?:\.[A-Z])?"
_LISTED = re.compile(rf"\((?i:{_EXCHANGES})(?: ?[A-Za-z]{{2,8}})?: ?({_TICKER})\)")
# A cover lists each class of stock, its symbol and its exchange, in a row.
_ON_COVER = re.compile(
    rf"(?i:trading\s+symbol)(?s:.{{0,400}}?)(?<![\w.])({_TICKER})[\s|]+(?i:(?:the )?(?:{_EXCHANGES}))\b"
)
_FIELD = re.compile(r"^(?:company|entity|issuer|ticker|symbol)(?:[ _]?(?:name|symbol))?: (.{1,80})$", re.I | re.M)
_FILING_NAME = re.compile(
    r"(?:^|[(/\\])([A-Za-z0-9&]*[A-Za-z](?:[ _-][A-Za-z&]+){0,3}?)[ _-](?:(?:FY)?20\d\d(?:[ _-]?Q[1-4])?[ _-])?"
    r"(?:10-?[KQ]|8-?K|20-?F|annual[ _-]?report|earnings)(?![a-z])[^/\\]*$",
    re.IGNORECASE,
)


def company_in(opening: str) -> str:
    """The company on a filing's cover, or the first one that a document names, without its legal form."""
    registrant = _REGISTRANT.search(opening)
    named = (registrant and _COMPANY.search(registrant[1])) or _COMPANY.search(opening[: 3000 if registrant else 600])
    return named[1] if named else ""


def names_of(document: Document) -> tuple[str, ...]:
    """Its company and ticker: from its cover or title, its metadata, or a file name such as "ACME_2024_10K.pdf"."""
    opening = document.opening
    listed = _ON_COVER.search(opening) or _LISTED.search(opening[:1000])
    filed = _FILING_NAME.search(document.name)
    found = (company_in(opening), *_FIELD.findall(opening), listed and listed[1], filed and filed[1].replace("_", " "))
    distinct = {name.casefold(): name for name in reversed(found) if name}
    return tuple(name for name in dict.fromkeys(found) if name and distinct[name.casefold()] == name)
