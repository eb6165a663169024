"""Findings built by hand, to test what is done with a verdict apart from how it is reached."""

import re
from decimal import Decimal

from boundary_gate import Claim, Fact, Finding, Period, Report, Verdict

COST = Fact(
    source="annual.pdf",
    label="Cost of sales",
    text="$63,106 million",
    value=Decimal(63_106_000_000),
    unit="USD",
    period=Period(year=2022),
    page=28,
    quote="Cost of sales 63,106 59,269",
)


def finding(text, figure, verdict="refuted", correction=None, *, at=0, **fields):
    start = text.index(figure, at)
    value = Decimal(re.search(r"\d+(\.\d+)?", figure.replace(",", ""))[0])
    claim = Claim(text=figure, start=start, end=start + len(figure), value=value)
    fields.setdefault("reason", "The source gives another value.")
    return Finding(claim=claim, verdict=Verdict(verdict), correction=correction, **fields)


def report(text, *findings, **fields):
    """Each finding is the arguments of `finding` after the text, as a tuple."""
    return Report(text=text, findings=tuple(finding(text, *each) for each in findings), **fields)


# Handoffs about the demo's annual report.
RIGHT = "Revenue was $842.6 million in 2024."
WRONG = "Cost of sales was $614.3 million in 2024."
FIXED = "Cost of sales was $547.7 million in 2024."
BUILT_ON_WRONG = "Gross profit was $842.6 million - $614.3 million = $228.3 million in 2024."
UNKNOWN = "The zoo keeps 417 penguins."
