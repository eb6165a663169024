"""An invented annual report, long enough that finding a number in it proves little."""

import random
from functools import cache
from itertools import product

from pdfs import bold, build, prose, rows

from boundary_gate import Gate, Source

YEARS = ("| Year ended December 31,", "| 2024 | 2023 | 2022")
_PLACES = "Alder Birch Cedar Dunmore Elmira Fenwick Garnet Holt Irwin Juniper Kestrel Larch".split()  # noqa: SIM905
_STOCK = "Bolt Cable Drum Flange Gasket Hinge Lever Nozzle Piston Rivet Spool Washer".split()  # noqa: SIM905


def page(title, *lines, scale="(In millions, except per share data)"):
    return [bold(50, 60, title, 12), *prose(50, 78, scale), *rows(105, *lines)]


def schedules():
    draw = random.Random(1).randint
    for place in _PLACES:
        kinds = product(_STOCK, ("purchases", "repairs", "freight"))
        lines = [f"{place} {a.lower()} {b} | {draw(11, 990)} | {draw(11, 990)} | {draw(11, 990)}" for a, b in kinds]
        yield page(f"Schedule of {place} Depot", YEARS[1], *lines, scale="(In millions)")


@cache
def pdf():
    return build(
        [
            bold(50, 60, "Norvale Industries, Inc.", 16),
            *prose(50, 90, "FORM 10-K", "Annual report for the fiscal year ended December 31, 2024"),
        ],
        [
            bold(50, 60, "Item 7. Management's Discussion and Analysis", 12),
            *prose(
                50,
                90,
                "Backlog was $7.3 billion at December 31, 2024, compared with $6.4 billion at December 31, 2023.",
                "We had approximately 18,400 employees at December 31, 2024. Advertising costs were $47 million,",
                "$41 million and $36 million in 2024, 2023 and 2022, respectively. Our largest customer accounted",
                "for 14% of revenues in 2024.",
            ),
        ],
        page(
            "Consolidated Statements of Operations",
            *YEARS,
            "Revenues | $4,820 | $4,310 | $3,905",
            "Cost of sales | 2,916 | 2,672 | 2,538",
            "Gross profit | 1,904 | 1,638 | 1,367",
            "Research and development | 385 | 402 | 371",
            "Selling, general and administrative | 676 | 548 | 1,059",
            "Operating income (loss) | 843 | 688 | (63)",
            "Interest expense | 58 | 64 | 71",
            "Income (loss) before income taxes | 785 | 624 | (134)",
            "Income tax expense (benefit) | 173 | 136 | (29)",
            "Net income (loss) | $612 | $488 | $(105)",
            "Diluted earnings (loss) per share | $3.06 | $2.41 | $(0.52)",
        ),
        page(
            "Consolidated Balance Sheets",
            "| December 31,",
            "| 2024 | 2023",
            "Cash and cash equivalents | $931 | $754",
            "Accounts receivable | 717 | 663",
            "Inventories^1 | 566^2 | 521",
            "Total current assets | 2,214 | 1,938",
            "Goodwill | 1,245 | 1,245",
            "Total assets | 6,471 | 5,983",
            "Total current liabilities | 1,289 | 1,176",
            "Long-term debt | 1,530 | 1,715",
            "Total liabilities | 3,127 | 3,194",
            "Total stockholders' equity | 3,344 | 2,789",
        ),
        page(
            "Consolidated Statements of Cash Flows",
            *YEARS,
            "Depreciation and amortization | $214 | $197 | $183",
            "Net cash provided by operating activities | 958 | 771 | 246",
            "Purchases of property, plant and equipment | (327) | (284) | (219)",
            "Dividends paid | (122) | (109) | (96)",
        ),
        page(
            "Note 14. Segment Information",
            YEARS[1],
            "Revenues:",
            "  Marine | $2,760 | $2,395 | $2,140",
            "  Rail | 2,060 | 1,915 | 1,765",
            "  Total revenues | 4,820 | 4,310 | 3,905",
            "Operating income (loss):",
            "  Marine | 537 | 419 | 38",
            "  Rail | 306 | 269 | (101)",
            "  Total operating income (loss) | 843 | 688 | (63)",
        ),
        page(
            "Note 15. Quarterly Results",
            "| Q1 2024 | Q2 2024 | Q3 2024 | Q4 2024",
            "Revenues | $1,105 | $1,180 | $1,225 | $1,310",
            "Net income | 128 | 147 | 156 | 181",
        ),
        *schedules(),
    )


@cache
def filing():
    return Gate(Source.from_bytes(pdf(), name="norvale.pdf"))
