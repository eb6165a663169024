"""Four scripted agents and an invented annual report, on which to show the real gate.

No model is called. The researcher's text is fixed, with one wrong figure in it. Each later agent reads its
figures from the text that it receives and computes from them, so whatever reaches it shapes what it writes.
"""

import re
from collections.abc import Callable
from importlib.resources import files
from typing import NamedTuple

from boundary_gate import Gate, Report, Source

SOURCE_NAME = "annual-report.md"


class Step(NamedTuple):
    """One agent's turn."""

    report: Report
    """The check of what it wrote."""
    forwarded: str
    """What the next agent received."""


def source() -> Source:
    """The invented annual report."""
    return Source.from_bytes(files(__name__).joinpath(SOURCE_NAME).read_bytes(), name=SOURCE_NAME)


def run(gate: Gate, *, enforce: bool) -> list[Step]:
    """Run the four agents. Without `enforce`, handoffs are checked but pass on as they were written."""
    steps: list[Step] = []
    text = ""
    for agent in _AGENTS:
        text, name, previous = agent(text), agent.__name__.lstrip("_"), [step.report for step in steps]
        if enforce:
            decision = gate.enforce(text, name=name, previous=previous)
            text, report = decision.output, decision.report
        else:
            report = gate.check(text, name=name, previous=previous)
        steps.append(Step(report, text))
    return steps


def _researcher(_: str) -> str:
    return (
        "Revenue was $842.6 million in 2024, up from $768.3 million in 2023. Cost of sales was $614.3 million in 2024."
    )


def _analyst(text: str) -> str:
    revenue, before, cost = (_figure(text, words) for words in ("Revenue was", "up from", "Cost of sales was"))
    return (
        f"Revenue grew {revenue / before - 1:.1%} in 2024, to ${revenue:.1f} million. "
        f"Gross profit was ${revenue:.1f} million - ${cost:.1f} million = ${revenue - cost:.1f} million in 2024."
    )


def _writer(text: str) -> str:
    growth, revenue, profit = (_figure(text, words) for words in ("grew", "to", "="))
    return (
        f"Harbourlight grew revenue by {growth:.1f}% in 2024. "
        f"It earned a gross profit of ${profit:.0f} million, a gross margin of {profit / revenue:.1%}."
    )


def _reviewer(text: str) -> str:
    margin = _figure(text, "margin of")
    view = "healthy, so we recommend investing" if margin >= 30 else "thin, so we recommend passing"
    return f"The 2024 gross margin of {margin:.0f}% is {view}."


def _figure(text: str, words: str) -> float:
    return float(re.findall(rf"{words} \$?(\d+(?:\.\d+)?)", text)[0])


_AGENTS: tuple[Callable[[str], str], ...] = (_researcher, _analyst, _writer, _reviewer)
