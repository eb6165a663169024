"""Log each decision of a run, then read the log. Usage: python audit_log.py [LOG_FILE]"""

import sys
import tempfile
import uuid
from pathlib import Path

from boundary_gate import Gate, demo
from boundary_gate.audit import read_log

HANDOFFS = {
    "researcher": "Revenue was $842.6 million in 2024. Cost of sales was $614.3 million in 2024.",
    "analyst": "Revenue grew 9.7% in 2024.",
}

with tempfile.TemporaryDirectory() as folder:
    log = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(folder, "audit.jsonl")
    gate = Gate(demo.source(), on_fail="correct", audit_log=log)
    run_id, reports = uuid.uuid4().hex[:8], []
    for name, text in HANDOFFS.items():
        reports.append(gate.enforce(text, name=name, previous=reports, run_id=run_id).report)

    for entry in read_log(log):
        wrong = [finding.claim.text for finding in entry.report.failures]
        print(f"{entry.time:%H:%M:%S} run {entry.run_id}, {entry.handoff}: {entry.action} {wrong}")
