"""Read a judge's reply as the places in a text that it doubts, or as its score."""

import json
import re
from decimal import Decimal

from boundary_gate import extract_claims
from boundary_gate.experiments.figures import NUMERAL
from boundary_gate.experiments.records import Span

_LIST = re.compile(r'"suspect"\s*:\s*(?=\[)')
_SCORE = re.compile(r'"consistency"\s*:\s*"?(-?\d+(?:\.\d+)?)')


def doubted(reply: str, text: str) -> tuple[Span, ...] | None:
    """The figures of the text that the reply names; `None` if it has no list, which is not the same as no doubt."""
    named = _last_list(reply)
    if named is None:
        return None
    quotes = [str(each.get("figure", each) if isinstance(each, dict) else each) for each in named]
    numerals = {numeral for quote in quotes for numeral in _numerals(quote)}
    return tuple(
        (claim.start, claim.end)
        for claim in extract_claims(text)
        if claim.text in quotes or numerals & _numerals(claim.text)
    )


def score(reply: str) -> float | None:
    """The last score in the reply; `None` if there is none from 1 to 5."""
    found = _SCORE.findall(reply)
    return float(found[-1]) if found and 1 <= float(found[-1]) <= 5 else None


def _last_list(reply: str) -> list[object] | None:
    """Models wrap their JSON in fences and prose, and may draft it while they reason."""
    for found in reversed(list(_LIST.finditer(reply))):
        try:
            return list(json.JSONDecoder(parse_float=Decimal).raw_decode(reply, found.end())[0])
        except (ValueError, RecursionError):
            continue
    return None


def _numerals(text: str) -> set[str]:
    """Without separators and trailing zeros, which a model that copies a figure may drop."""
    plain = (numeral.replace(",", "") for numeral in NUMERAL.findall(text))
    return {numeral.rstrip("0").rstrip(".") if "." in numeral else numeral for numeral in plain}
