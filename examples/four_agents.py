"""What the three framework examples share: the roles, the options, and a script that stands in for a model."""

import argparse
import os
import re

from boundary_gate import Gate, demo

# The frameworks read these on import.
os.environ.update(
    CREWAI_DISABLE_TELEMETRY="true",
    CREWAI_DISABLE_TRACKING="true",
    CREWAI_DISABLE_VERSION_CHECK="true",
    CREWAI_TRACING_ENABLED="false",
    OTEL_SDK_DISABLED="true",
    LANGSMITH_TRACING="false",
)

SOURCE = demo.source()
TASK = "Review Harbourlight Ferries' results for 2024."
_FACTS = "\n".join(f"{fact.label}, {fact.period}: {fact.text}" for fact in SOURCE.facts())
ROLES = {
    "researcher": f"State the 2024 revenue and cost of sales. Amounts are in millions of dollars.\n{_FACTS}",
    "analyst": "Work out the gross profit from the researcher's figures.",
    "writer": "Write one sentence on the gross margin.",
    "reviewer": "Say whether to invest, which needs a gross margin of at least thirty percent.",
}


def options():
    parser = argparse.ArgumentParser(description="Gate a researcher, an analyst, a writer and a reviewer.")
    parser.add_argument("--on-fail", choices=["log", "annotate", "correct", "retry", "block"], default="correct")
    parser.add_argument("--model", help="a real model to use in place of the script; its key is in OPENAI_API_KEY")
    parser.add_argument("--base-url", help="the OpenAI-compatible endpoint that serves the model")
    chosen = parser.parse_args()
    if chosen.base_url and not chosen.model:
        parser.error("--base-url needs --model")
    chosen.api_key = os.environ.get("OPENAI_API_KEY", "none")
    chosen.gate = Gate(SOURCE, on_fail=chosen.on_fail)
    return chosen


def scripted_reply(role, prompt):
    """The researcher misreads one figure. The others work from whatever reaches them, and ignore notes."""

    def figure(words):
        return float(re.search(rf'{words} "?\$?(\d+\.\d+)', prompt)[1])

    if role == "researcher":
        cost = figure("should be") if "should be" in prompt else 614.3
        return f"Revenue was $842.6 million in 2024. Cost of sales was ${cost} million in 2024."
    if role == "analyst":
        return f"Gross profit was ${figure('Revenue was') - figure('Cost of sales was'):.1f} million in 2024."
    if role == "writer":
        return f"The gross margin was {figure('Gross profit was') / figure('Revenue was'):.1%} in 2024."
    return "Invest." if figure("gross margin was") >= 30 else "Do not invest."


def show(reports, answer):
    for report in reports:
        print(f"{report.name}: {report.status}")
        for finding in report.failures:
            print(f"  {finding.claim.text} is {finding.verdict}. {finding.reason}")
    print(f"Final answer: {answer}")
