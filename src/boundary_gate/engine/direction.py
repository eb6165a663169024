"""Find the corrections that would make "rose" or "fell" untrue of the two amounts that it stands with."""

from collections.abc import Iterator, Mapping
from itertools import combinations

from boundary_gate.language.claims.figure import Figure
from boundary_gate.language.parse.tokens import CHANGE, CHANGE_VERBS
from boundary_gate.model.records import Finding

_MOST = 12  # figures of one sentence


def reversed_by_correction(findings: Mapping[Figure, Finding]) -> Iterator[Figure]:
    """The corrected figures after which the larger of two compared amounts would be the smaller."""
    for figure, finding in findings.items():
        if finding.correction and any(t.text in CHANGE_VERBS or t.term == CHANGE for t in figure.tokens[:200]):
            pairs = (pair for pair in combinations(figure.sentence[:_MOST], 2) if figure in pair and _are_ends(*pair))
            if any(_swaps(findings[a], findings[b]) for a, b in pairs if a in findings and b in findings):
                yield figure


def _are_ends(a: Figure, b: Figure) -> bool:
    alike = a.label == b.label and a.dimension == b.dimension and a.factor == b.factor
    return alike and a.versus != b.versus and a.relation is None is b.relation


def _swaps(a: Finding, b: Finding) -> bool:
    right_a, right_b = (f.expected if f.correction and f.expected is not None else f.claim.value for f in (a, b))
    return (a.claim.value - b.claim.value) * (right_a - right_b) < 0
