"""Reports whose columns are marked out by a rule of dashes."""

from engine.checking import asked
from reading import prose, read

REPORT = """DEPOT RETURN

DEPOT     TICKET_WK   LOADS
--------  ----------  -----
Old Mill  2025-09-22    146
Old Mill  2025-09-29    208
Old Mill  Subtotal      354

Quay      2025-09-22    178
Quay      2025-09-29    325
Quay      Subtotal      503

The quay closed for 2 days.
"""


def test_a_report_is_records():
    document = read(REPORT, "report.txt")
    [table] = document.tables
    assert (table.records, len(table.rows), prose(document)[-1]) == (True, 6, "The quay closed for 2 days.")


def test_subtotals_are_not_added_twice():
    assert asked(REPORT, "There were 857 loads in total.")["the sum of LOADS, over 4 rows"] == 857


def test_a_row_that_overruns_is_not_cut_off():
    text = REPORT.replace("Quay      2025-09-29    325", "Quay Street  2025-09-29  325")
    assert not any(table.records for table in read(text, "report.txt").tables)


def test_a_statement_is_not_records():
    text = "Item      2024  2023\n--------  ----  ----\nSales      550   400\nRent       120   110\n"
    [table] = read(text, "report.txt").tables
    assert not table.records
