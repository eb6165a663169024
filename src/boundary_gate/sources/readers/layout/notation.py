"""How studies write intervals, p-values, group sizes, counts with shares and the names of statistics."""

import re
from functools import lru_cache

from boundary_gate.language.lexicon import load
from boundary_gate.language.parse.headers import read_header
from boundary_gate.language.parse.units import MONEY, PERCENT, any_of

_WORDS = load("studies")
_STATISTIC = f"(?:{any_of(_WORDS['statistics'])})"
NUMBER = r"[-+−–]?\d*\.?\d+"

# "(1,200)" is a negative amount, so a comma before three digits parts no bounds.
INTERVAL = re.compile(rf"[(\[] ?{NUMBER}%? ?(?:[-–—;]|,(?!\d{{3}}\b(?!\.))|to) ?{NUMBER}%? ?[)\]]")
P_VALUE = re.compile(r"[pP] ?(?:= ?|(?=[<>≤≥]))")
"""What stands before the figure, or its bound, in "p = 0.04" and "P<.001"."""
P_VALUE_NAME = re.compile(r"\bp[ -]?values?\b|^p (?:vs|for)\b|(?:^| )p(?:\^.{1,3})?$", re.I)
GROUP_SIZE = re.compile(r"\b[nN] ?= ?(\d{1,3}(?:,\d{3})+|\d+)")
COUNT_AND_SHARE = re.compile(
    r"\b(?:(?:n|no\.?|number)(?: of \w+)?|(?<!relative )frequency|count),? ?[(\[] ?(?:%|per ?cent(?:age)?) ?[)\]]", re.I
)
COUNTED = re.compile(r"[\d,]{1,9} ?\( ?(\d{1,3}(?:\.\d{1,3})?) ?%? ?\)")
"""A cell with a count and its share."""
STATISTIC = re.compile(rf"(?<!\w){_STATISTIC}(?!\w)", re.I)
_STATISTIC_LAST = re.compile(rf"(?:[,;—–] ?| ?[(\[] ?){_STATISTIC}(?:\W{{1,3}}{_STATISTIC})*\W{{0,2}}$", re.I)
_NOTED = re.compile(r"[,;—(\[]")
_PRECISION = re.compile(rf"(?:9\d ?% ?)?(?:{any_of(_WORDS['precision'])})(?!\w)", re.I)
_STATISTICS = re.compile(rf"(?:\W*+(?:{_STATISTIC}|p[ -]value)(?!\w)){{1,4}}\W*", re.I)


def is_precision(header: str) -> bool:
    """Whether it heads the interval or the error of the estimate beside it."""
    return _PRECISION.match(header) is not None


@lru_cache(maxsize=4096)
def names_variable(label: str) -> bool:
    """Whether it names something and says how that is given: "Female, n (%)", "Weight (kg)", "BMI, mean (SD)"."""
    if len(label) > 120 or not label[:1].isalpha() or not _NOTED.search(label) or is_statistic(label):
        return False
    if (counted := COUNT_AND_SHARE.search(label)) or _STATISTIC_LAST.search(label):
        return not counted or counted.start() > 0
    unit = read_header(label).unit
    return unit is not None and unit.dimension not in (MONEY, PERCENT)


def is_test(header: str) -> bool:
    """Whether it heads a test's statistic or its p-value."""
    return header.lower() in _WORDS["unitless"] or P_VALUE_NAME.search(header) is not None


def is_statistic(label: str) -> bool:
    """Whether it only says which statistic a row holds, as "Mean (SD)" and "95% CI" do."""
    return _STATISTICS.fullmatch(label) is not None or is_precision(label)
