"""Check two handoffs against a source, follow an error from the first into the second, and correct it."""

from boundary_gate import Gate, Source

RESULTS = """
| (in millions) | 2024 | 2023 |
| --- | --- | --- |
| Revenue | $842.6 | $768.3 |
| Cost of sales | $547.7 | $514.8 |
"""

gate = Gate(Source.from_text(RESULTS, name="results"), on_fail="correct")

first = gate.check("Revenue was $842.6 million in 2024. Cost of sales was $614.3 million in 2024.", name="researcher")
for finding in first.findings:
    print(f"{finding.claim.text}: {finding.verdict}. {finding.reason}")

decision = gate.enforce("Gross profit was $228.3 million in 2024.", name="analyst", previous=[first])
for finding in decision.report.findings:
    print(f"{finding.claim.text}: {finding.verdict}. {finding.reason}")
print("Forwarded:", decision.output)
