"""Everyday names held against statements whose rows are worded at length, or have look-alikes in the notes."""

from functools import cache

import pytest
from engine.checking import expect
from engine.filing import YEARS, page, schedules
from pdfs import bold, build, prose

from boundary_gate import Gate, Source


@cache
def filing():
    cover = [
        bold(50, 60, "Tessaly Foods, Inc.", 16),
        *prose(50, 90, "FORM 10-K", "Annual report for the fiscal year ended December 31, 2024"),
    ]
    income = page(
        "Consolidated Statements of Income",
        *YEARS,
        "Net sales | $7,140 | $6,630 | $6,215",
        "Cost of sales | 4,382 | 4,109 | 3,921",
        "Selling and administrative expense | 1,266 | 1,187 | 1,102",
        "Research, development and engineering | 233 | 219 | 204",
        "Operating income | 1,259 | 1,115 | 988",
        "Provision for (benefit from) income taxes | 287 | 251 | 226",
        "Net income | $972 | $864 | $762",
        "Net income attributable to Tessaly per common share:",
        "  Basic | $4.91 | $4.33 | $3.79",
        "  Diluted | $4.84 | $4.27 | $3.74",
        "Shares used in computing earnings per share:",
        "  Basic | 198 | 200 | 201",
    )
    balances = page(
        "Consolidated Balance Sheets",
        "| 2024 | 2023",
        "Receivables, net of allowances for doubtful accounts | $846 | $791",
        "Property, plant and equipment | 5,318 | 4,977",
        "Property, plant and equipment, net | 2,934 | 2,760",
        "Total assets | 9,455 | 8,902",
        "Accounts payable and other current liabilities | 1,872 | 1,745",
        "Current portion of long-term debt | 215 | 1,945",
        "Long-term debt obligations, less current portion | 2,410 | 2,655",
        "Total stockholders' equity | 4,120 | 3,566",
    )
    flows = page(
        "Consolidated Statements of Cash Flows",
        *YEARS,
        "Net cash provided by operating activities | 1,493 | 1,320 | 1,148",
        "Purchases of property and equipment, including software | (518) | (462) | (409)",
        "Payments of long-term debt | (1,945) | (630) | (575)",
        "Dividends paid | (344) | (318) | (290)",
        "Income taxes paid | 312 | 240 | 199",
    )
    notes = (
        page(
            "Note 12. Quarterly Data",
            "| March 31, 2024 | June 30, 2024 | September 30, 2024 | December 31, 2024",
            "Net sales | $1,690 | $1,755 | $1,810 | $1,885",
            "Gross profit | 641 | 672 | 704 | 741",
        ),
        page("Note 6. Other Liabilities", "| 2024 | 2023", "Accounts payable | $1,104 | $1,032", "Wages | 768 | 713"),
        page("Note 9. Fair Value", "| 2024 | 2023", "Swaps | $31 | $26", "Total liabilities | 31 | 26"),
        page("Statements of Income", YEARS[1], "Cost of sales | $39 | $13 | $11", "Net sales | 52 | 47 | 18"),
    )
    return Gate(Source.from_bytes(build(cover, income, balances, flows, *notes, *schedules()), name="tessaly.pdf"))


@pytest.mark.parametrize(
    "text",
    [
        "Diluted EPS was «$4.84|verified» in 2024.",
        "Diluted EPS was «$4.91|refuted|$4.84» in 2024.",
        "Basic EPS was «$4.91|verified» in 2024.",
        "Basic EPS was «$4.84|refuted|$4.91» in 2024.",
        "Net income was $972 million in 2024, or «$4.48|refuted|$4.84» per diluted share.",
        "In 2024 net income was $972 million ($4.84 per diluted share), versus «$864 million|verified» («$4.27|true»).",
        "In 2024 there was a loss of $20 million on a sale, or «$0.10|unverified» per share.",
    ],
)
def test_amounts_per_share(text):
    expect(filing(), text)


@pytest.mark.parametrize(
    ("name", "right", "wrong"),
    [
        ("SG&A", "1,266", "1,366"),
        ("R&D expense", "233", "253"),
        ("Accounts receivable", "846", "864"),
        ("Capex", "518", "581"),
        ("Income tax expense", "287", "312"),
        ("Income taxes paid", "312", "287"),
        ("Long-term debt", "2,410", "1,945"),
        ("The current portion of long-term debt", "215", "251"),
        ("Net PP&E", "2,934", "2,834"),
        ("Cost of sales", "4,382", "4,482"),
    ],
)
def test_an_everyday_name_finds_its_row(name, right, wrong):
    expect(filing(), f"{name} was «${right} million|verified» in 2024.")
    unsure = "?" if name == "Net PP&E" else ""
    expect(filing(), f"{name} was «${wrong} million|refuted|${right} million{unsure}» in 2024.")


@pytest.mark.parametrize(
    "text",
    [
        "Accounts payable were «$1,104 million|verified» in 2024.",
        "Accounts payable were «$1,872 million|verified» in 2024.",
        "Total liabilities were «$5,335 million|derived» in 2024.",
        "Total liabilities were «$5,535 million|not true» in 2024.",
    ],
)
def test_a_note_and_a_statement_with_the_same_words(text):
    expect(filing(), text)


def test_a_wider_row_does_not_correct_a_figure_that_is_near_the_notes():
    (finding,) = filing().check("Accounts payable were $1,140 million in 2024.").findings
    assert finding.verdict == "refuted"
    assert finding.correction in (None, "$1,104 million")


@pytest.mark.parametrize(
    "text",
    [
        "In 2024 net sales rose «7.7%|derived», operating income «12.9%|derived» and net income «12.5%|derived».",
        "In 2024 net sales rose 7.7%, operating income «19.2%|refuted|12.9%?» and net income 12.5%.",
        "In 2024 operating cash flow exceeded capex by «$975 million|not false».",
        "In 2024 operating cash flow rose by «$137 million|refuted|$173 million».",
        "Cash returned to shareholders was «$700 million|not false» in 2024.",
    ],
)
def test_changes_and_gaps(text):
    expect(filing(), text)


@pytest.mark.parametrize(
    "text",
    [
        "Gross profit was «$2,758 million|derived» in 2024.",
        "Gross profit was «$741 million|verified» in Q4 2024.",
        "Gross margin was «41.6%|refuted» in 2024.",
    ],
)
def test_a_quarter_that_ends_with_the_year_is_not_the_year(text):
    expect(filing(), text)
