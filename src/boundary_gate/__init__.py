"""Stop wrong numbers at the handoffs of multi-agent LLM pipelines."""

from boundary_gate.gate.core import Gate
from boundary_gate.gate.policy import Action, Decision, GateBlocked
from boundary_gate.model.errors import GateError, LimitError, SettingError, SourceError
from boundary_gate.model.explanation import Explanation
from boundary_gate.model.limits import Limits
from boundary_gate.model.records import Claim, Fact, Finding, Period, Verdict
from boundary_gate.model.versions import RELEASE
from boundary_gate.reporting.report import Report
from boundary_gate.sources.source import Source

__version__ = RELEASE
__all__ = [
    "Action",
    "Claim",
    "Decision",
    "Explanation",
    "Fact",
    "Finding",
    "Gate",
    "GateBlocked",
    "GateError",
    "LimitError",
    "Limits",
    "Period",
    "Report",
    "SettingError",
    "Source",
    "SourceError",
    "Verdict",
    "extract_claims",
]


def extract_claims(text: str) -> list[Claim]:
    """Each figure in the text and what it is about, with no sources."""
    from boundary_gate.language import claims

    return claims.extract_claims(text)
