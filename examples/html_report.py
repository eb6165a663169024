"""Save the demo's four scripted handoffs as one page. Usage: python html_report.py [PAGE.html]"""

import sys
import tempfile
from pathlib import Path

from boundary_gate import Gate, demo
from boundary_gate.page import to_html

reports = [step.report for step in demo.run(Gate(demo.source()), enforce=False)]

page = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(tempfile.mkdtemp(), "report.html")
page.write_text(to_html(reports), encoding="utf-8")
print(f"Open {page.resolve().as_uri()}")
