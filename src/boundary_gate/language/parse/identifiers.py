"""Blank out the digits that name something and are no figure: forms, times, addresses, citations and models."""

import re

from boundary_gate.language.parse.units import any_of
from boundary_gate.language.parse.vocabulary import words

# Strings of digits that name something.
_NUMERIC_NAMES = (
    r"(?<=[A-Za-z]{2})@\d+|(?<=[χτIR]\^)2|(?<=[Cc]hi\^)2"  # statistics: Recall@10, χ^2
    r"|(?<=[A-Za-z]\^[-−–])(?<!\b[ex]\^.)\d\b"  # the power of a unit: min^-1
    r"|\b(?:480|720|1080|1440|2160)p(?=@| at \d| (?:HD|video|resolution|record|display|screen|stream))|\b1080p\b"
    r"|\b(?:10-?[KQ]|8-K|20-F|6-K|11-K|40-F)s?\b(?:/A)?|\b40[13] ?\([kb]\)"  # forms
    r"|(?<![\d.])\d{1,3}\.\d\d?(?:\.\d{1,3})+(?!\d)"  # versions
    r"|\b\d\d?:\d\d(?::\d\d)?(?:\.\d{1,3}\b)?(?: ?[ap]\.?m\b\.?)?|\b\d\d?(?:\.\d\d)? ?[ap]\.?m\b\.?|\b24/7\b"  # times
    r"|(?:\+\d{1,2} ?)?\(\d{3}\) ?\d{3}-\d{4}|\b(?:1-)?\d{3}-\d{3}-\d{4}\b"  # phone numbers
    r"|(?<=\b[Oo]n )(?:[0-3]\d-0[1-9]|0[1-9]-[0-3]\d)\b(?![-/.]\d)"  # a day and a month, in either order
    r"|\b\d\d?(?= decimals?\b)"
    r"|\b\d\d(?:\.\d)?%(?= ?(?:CI|CrI|[Cc]onfidence [Ii]nterval|credible interval))"
)
_WORDED_NAMES = (
    r"S-[1348]s?\b(?:/A)?|v\d+(?:\.\d+)+|i\.e\.|e\.g\."
    r"|(?:[Pp]ages|pp\.|[Nn]otes|[Ss]teps|[Ss]ections) \d+ ?(?:[-–]|and|to) ?\d+"
    r"|(?:one|two|three|four)(?=[ -]decimals?\b)"
    r"|[Ii]n (?:his|her|their|my|your|our) (?:(?:early|mid|late)[ -])?\d0s\b(?:(?:,| and| or) \d0s\b)*"  # not seconds
    r"|[Ii]n(?:to)? the (?:early|mid|late|low|lower|high|upper)[ -]\d0s\b"
)
_NAMES = re.compile(rf"(?=[\d@(+])(?:{_NUMERIC_NAMES})|\b(?:{_WORDED_NAMES})")
_ADDRESS = re.compile(r"https?://\S+|\bwww\.\S+|(?<![\w.])[\w.]{1,64}@[^\W\d][\w.]+")
_DIGIT = re.compile(r"\d")
_CITATION = re.compile(r"\[\^?(\d\d?)(?:(?:, ?|[-–])(\d\d?)(?!\d))*]")
_BEFORE_INTERVAL = re.compile(r"(?:\b(\d\d?(?:\.\d+)?) ?(?:%|[a-z]+)?|CI|IQR|range|interval)[ :=]{0,3}$")
_CODES = re.compile(
    r"\b(?!FY|CY|CI-|Q\d|H[12]\b|USD|EUR|GBP|INR)[A-Z][A-Za-z]{0,15}(?:-\d+[A-Za-z]?)+(?:\.\d+)?\b(?![%,-]\w| ?%)"
    # Models: "iPhone 15", "the Model 3 Plus", but not "the North 120 orders".
    r"|(?:\b[a-z][A-Z][a-z]{2,9}|\b[Tt]he [A-Z][a-z]{2,15}) \d{1,3}(?=[.,;:](?!\d)|$| [A-Z])"
    rf"|(?<=[a-z] )\d{{1,3}}(?= (?:{any_of(words('not_claims', 'before'))})\b)|(?<=\d )\d{{3}}s\b"  # "40 737s"
    r"|\b(?:[Gg]rades?|[Ss]tages?|[Pp]hases?) [1-5](?:[-–/]| or )[1-5](?![\d%]|\.\d)|\b\d{4}(?=-base\b)"
)
# Far quicker than `_CODES`, and true of every text that it matches.
_MAY_BE_CODE = re.compile(r"\d(?:(?<=[A-Za-z]-\d)|(?<=[a-z] \d)\d{0,2}+(?![\d%]|[.,]\d)|\d\ds|-base)")
# "3M" opens a name where a company would stand, and is three million elsewhere.
_BRAND = re.compile(
    r"\d[A-Z](?<![$€£\w.,]..)(?<!\b[A-Z]{3} ..)"
    r"(?=['’]s\b|[.,:)]|$| (?![a-z]+s\b|people|in [a-z]|of\b|to\b)|(?= (?:has|was|is)\b))"
)


def blank(match: re.Match[str]) -> str:
    return " " * len(match[0])


def without_names(text: str, filler: str) -> str:
    if "@" in text or "://" in text or "www." in text:
        text = _ADDRESS.sub(lambda match: filler * len(match[0]), text)
    may_have_name = _DIGIT.search(text) or "decimal" in text or "i.e." in text or "e.g." in text
    return _NAMES.sub(lambda match: filler * len(match[0]), text) if may_have_name else text


def _blank_citation(match: re.Match[str]) -> str:
    """Numbers in square brackets cite sources, unless they are an interval, as in "15 [12, 18]"."""
    before = match[2] and _BEFORE_INTERVAL.search(match.string, max(0, match.start() - 20), match.start())
    is_interval = before and (not before[1] or int(match[1]) <= float(before[1]) <= int(match[2]))
    return match[0] if is_interval else "\1" * len(match[0])


def without_citations(text: str) -> str:
    return _CITATION.sub(_blank_citation, text) if "[" in text else text


def without_codes(text: str) -> str:
    if not _DIGIT.search(text):
        return text
    text = _CODES.sub(blank, text) if _MAY_BE_CODE.search(text) else text
    return _BRAND.sub(blank, text)
