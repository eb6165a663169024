"""Choose the corrections that are safe to make, and make them."""

import json
import re
from bisect import bisect_right
from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import NamedTuple

from boundary_gate.language.parse.inflection import takes_an
from boundary_gate.model.records import FAILING, Finding
from boundary_gate.reporting import code

_ARTICLE = re.compile(r"(?:(?<![\w'’/-])(?:a|an|An)|(?:^|(?<=[.!?] )|(?<=\n))A) [*_]*$")
_FENCE = re.compile(r"(`{3,}+|~{3,}+)[ \t]*+\w*+\s*+")
_SCALAR = re.compile(r'"(?:[^"\\]++|\\.)*+"(?P<key>\s*+:)?|-?\d[\d.eE+-]*+', re.DOTALL)
_JSON_INTEGER = re.compile(r"-?(?:0|[1-9][0-9]*)")
_JSON_NUMBER = re.compile(rf"{_JSON_INTEGER.pattern}(?:\.[0-9]+)?(?:[eE][+-]?[0-9]+)?")


class Edit(NamedTuple):
    """New text for a span."""

    start: int
    end: int
    text: str


def apply(text: str, edits: Iterable[Edit]) -> str:
    """The text with edits that do not overlap made in it."""
    parts, done = [], 0
    for edit in sorted(edits):
        parts += [text[done : edit.start], edit.text]
        done = edit.end
    return "".join(parts) + text[done:]


def is_json(text: str) -> bool:
    """Whether the whole text is a JSON object or array, bare or in one code fence."""
    body = text.lstrip("\ufeff").strip()
    if fence := _FENCE.match(body):
        body = body[fence.end() :].removesuffix(fence[1])
    return body[:1] in ("{", "[") and _parses(body)


def safe_edits(text: str, findings: Sequence[Finding]) -> list[Edit]:
    """The corrections that keep the wording true, JSON valid and code as it is, in text order."""
    edits: list[Edit] = []
    in_code = code.spans(text) if any(finding.correction for finding in findings) else []
    for finding in sorted(findings, key=lambda finding: finding.claim.start):
        claim, correction = finding.claim, finding.correction
        if finding.verdict not in FAILING or not finding.fits_wording or correction is None:
            continue
        if code.overlaps(in_code, claim):
            continue
        if correction != claim.text and (not edits or edits[-1].end <= claim.start):
            edit = Edit(claim.start, claim.end, correction)
            edits += [*_new_article(text, edit, edits[-1].end if edits else 0), edit]
    return _keeping_shape(text, edits) if edits and is_json(text) else edits


def _new_article(text: str, edit: Edit, earliest: int) -> list[Edit]:
    """What turns "an 8% rise" into "a 5% rise"."""
    article = _ARTICLE.search(text, max(earliest, edit.start - 6), edit.start)
    if not article or takes_an(edit.text) == takes_an(text[edit.start : edit.end]):
        return []
    return [Edit(article.start() + 1, text.index(" ", article.start()), "n" * takes_an(edit.text))]


def _keeping_shape(text: str, edits: list[Edit]) -> list[Edit]:
    """The edits that leave every key alone, and every string, integer and number one of its kind."""
    scalars = list(_SCALAR.finditer(text))
    starts = [scalar.start() for scalar in scalars]
    kept = []
    for index, group in groupby(edits, lambda edit: bisect_right(starts, edit.start) - 1):
        inside = list(group)
        if index < 0 or scalars[index]["key"] or inside[-1].end > scalars[index].end():
            continue
        old, at = scalars[index][0], starts[index]
        new = apply(old, [Edit(edit.start - at, edit.end - at, edit.text) for edit in inside])
        number = _JSON_INTEGER if _JSON_INTEGER.fullmatch(old) else _JSON_NUMBER
        if (new[:1] == '"' and _parses(new)) if old[0] == '"' else number.fullmatch(new):
            kept += inside
    return kept


def _parses(text: str) -> bool:
    try:
        # Numbers stay text, since `int` refuses very long ones. Models put raw line breaks in strings.
        json.loads(text, parse_int=str, strict=False)
    except (ValueError, RecursionError):
        return False
    return True
