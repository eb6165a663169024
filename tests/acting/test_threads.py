import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from handmade import BUILT_ON_WRONG, RIGHT, UNKNOWN, WRONG
from reportlab.pdfgen.canvas import Canvas

from boundary_gate import Gate, demo


@pytest.fixture(autouse=True)
def frequent_switches():
    before = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    yield
    sys.setswitchinterval(before)


def test_one_gate_under_many_threads():
    def run(gate, number):
        first = gate.enforce([WRONG, RIGHT, UNKNOWN][number % 3], name=f"first {number}")
        return first, gate.enforce(BUILT_ON_WRONG, name="second", previous=[first.report])

    alone, shared = Gate(demo.source()), Gate(demo.source())  # unused, so its first checks race too
    with ThreadPoolExecutor(16) as pool:
        together = list(pool.map(lambda number: run(shared, number), range(96)))
    assert together == [run(alone, number) for number in range(96)]


def test_gates_load_pdfs_at_once(tmp_path):
    def load(number):
        (finding,) = Gate(tmp_path / f"{number % 8}.pdf").check("Revenue was $900 million in 2024.").findings
        return finding.correction, finding.evidence[0].page

    for number in range(8):
        pdf = Canvas(str(tmp_path / f"{number}.pdf"))
        for page in range(8):
            pdf.drawString(72, 700, f"Revenue was ${500 + number} million in 2024." if page == number else "Notes.")
            pdf.showPage()
        pdf.save()
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(load, range(32))) == [(f"${500 + n % 8} million", n % 8 + 1) for n in range(32)]
