"""Shown arithmetic, named relations, assumptions and taint."""

import pytest
from engine.checking import expect
from engine.filing import filing

from boundary_gate import Gate, Report, demo


@pytest.mark.parametrize(
    "text",
    [
        "2024 gross margin = 1,904 / 4,820 = «39.5%|derived»",
        "2024 gross margin = 1,904 / 4,820 = «39.6%|derived»",
        "2024 gross margin = 1,904 / 4,820 = «39.8%|refuted|39.5%»",
        "2024 revenue growth = (4,820 - 4,310) / 4,310 × 100 = «11.8%|derived»",
        "2024 revenue growth = (4,820 - 4,310) / 4,310 × 100 = «12.8%|refuted|11.8%»",
        "2024 free cash flow = $958M − $327M = «$631M|derived»",
        "2024 free cash flow = $958M − $327M = «$641M|refuted|$631M»",
        r"\[ \text{2024 current ratio} = \frac{2{,}214}{1{,}289} \approx «1.72|derived» \]",
        r"\[ \text{2024 current ratio} = \frac{2{,}214}{1{,}289} \approx «1.92|refuted|1.72» \]",
        "2024 revenue growth\n= (4,820 - 4,310) / 4,310\n= «510|derived?» / 4,310\n= «11.8%|derived»",
        "2024 revenue growth\n= (4,820 - 4,310) / 4,310\n= «610|refuted|510» / 4,310\n= «14.2%|false|11.8%»",
        "Revenue CAGR, 2022 to 2024 = (4,820 / 3,905)^(1/2) - 1 = «11.1%|derived»",
        "2024 gross profit = $4,820M - $385M = «$4,435M|false?»",
        "2024 gross margin = 1,638 / 4,820 = «34.0%|false»",
        "Widget yield = 7,123 / 9,456 = «75.3%|unverified»",
        "Widget yield = 7,123 / 9,456 = «85.3%|refuted»",
        "Widget yield = 7,123 / 0 = «85.3%|not true»",
        "Net income change, 2023 to 2024: $612 million - «$500 million|refuted?|$488 million»"
        " = «$112 million|false?|$124 million».",
        "Net income change, 2023 to 2024: «$488 million|verified» - $612 million = «-$124 million|not false».",
    ],
)
def test_shown_arithmetic(text):
    expect(filing(), text)


@pytest.mark.parametrize(
    "text",
    [
        "Revenue rose by «$510 million|derived» in 2024.",
        "Revenue rose by «$405 million|refuted|$510 million?» in 2024.",
        "Revenue grew «11.8%|derived» in 2024.",
        "Revenue grew «10.4%|refuted|11.8%?» in 2024.",
        "Revenue grew «23.4%|derived» from 2022 to 2024.",
        "Revenue grew at a CAGR of «11.1%|derived» from 2022 to 2024.",
        "Revenue grew at a CAGR of «23.4%|refuted|11.1%?» from 2022 to 2024.",
        "Marine accounted for «57.3%|derived» of total revenue in 2024.",
        "Marine accounted for «42.7%|refuted?|57.3%» of total revenue in 2024.",
        "R&D was «8.0%|derived» of revenue in 2024.",
        "Operating margin was «17.5%|derived» in 2024.",
        "Operating margin was «39.5%|refuted?|17.5%» in 2024.",
        "Marine's operating margin was «19.5%|derived» in 2024.",
        "Marine's operating margin was «17.5%|refuted?|19.5%» in 2024.",
        "The current ratio was «1.72|derived» in 2024.",
        "The current ratio was «1.65|refuted|1.72» in 2024.",
        "R&D and SG&A together came to «$1,061 million|derived» in 2024.",
        "R&D and SG&A together came to «$1,161 million|refuted» in 2024.",
        "Rail revenue exceeded Marine revenue by «$700 million|not true» in 2024.",
        "Revenue averaged «$4,345 million|derived» from 2022 to 2024.",
        "Revenue averaged «$4,545 million|refuted» from 2022 to 2024.",
        "Gross margin widened by «150 bps|derived» in 2024.",
        "Gross margin widened by «2.5 percentage points|refuted» in 2024.",
        "Free cash flow was «$631 million|derived» in 2024.",
        "Free cash flow was «$1,285 million|refuted?|$631 million» in 2024.",
        "Working capital was «$925 million|derived» in 2024.",
        "EBITDA was «$1,057 million|derived» in 2024.",
        "EBITDA was «$1,257 million|refuted?» in 2024.",
        "Return on equity was «18.3%|derived» in 2024.",
        "Return on equity was «20.0%|derived» in 2024.",
        "Return on equity was «25.0%|refuted?» in 2024.",
        "The effective tax rate was «22.0%|derived» in 2024.",
        "Q4 2024 revenue rose «6.9%|derived» from the previous quarter.",
        '{"year": 2024, "tax_rate": «0.31|refuted?|0.22»}',
        "Operating margin was «0.175|derived» in 2024.",
        "Gross margin was «39.5%|derived» in 2024, up from «38.0%|derived».",
        "Net margin was «-2.7%|derived» in 2022.",
        "Net margin was «2.7%|refuted» in 2022.",
        "Rail revenue grew «15.2%|refuted?|7.6%» in 2024.",
        "Revenue over 2023 and 2024 totalled «$9,130 million|derived».",
        "Average quarterly revenue was «$1,205 million|not false» in 2024.",
        "Interest coverage was «14.5x|derived» in 2024.",
        "Debt to equity was «0.46|derived?» in 2024.",
        "Net debt was «$599 million|not false» in 2024.",
        "Organic revenue grew «7.0%|unverified|none» in 2024.",
        '{"year": 2024, "gross_margin": «0.395|derived»}',
        "Gross margin was «0.395|derived» in 2024.",
        "Revenue grew between «10%|derived» and «15%|derived» in 2024.",
    ],
)
def test_relations_with_no_working_shown(text):
    expect(filing(), text)


@pytest.mark.parametrize(
    "text",
    [
        "R&D fell «4.2%|derived» in 2024.",
        "R&D rose «4.2%|refuted» in 2024.",
        "Revenue declined by «$510 million|refuted» in 2024.",
        "Gross margin narrowed by «1.5 percentage points|refuted» in 2024.",
        "Revenue was $4,820 million in 2024, down «11.8%|refuted».",
        "Long-term debt was «$185 million|derived» lower in 2024 than in 2023.",
        "Long-term debt was «$185 million|refuted» higher in 2024 than in 2023.",
        "Capex rose «15.1%|derived» in 2024.",
        "Interest expense improved by «$6 million|not false» in 2024.",
        "Revenue growth slowed to «10.4%|not false» in 2023.",
        "Capex fell «15.1%|refuted» in 2024.",
        "Capex rose «15.1%|derived» in 2024.",
    ],
)
def test_direction_words(text):
    expect(filing(), text)


@pytest.mark.parametrize(
    "text",
    [
        "We expect revenue of «$5,300 million|unverified|none» in 2025.",
        "Assume a discount rate of «9%|unverified».",
        "Assuming «10%|unverified» growth, 2025 revenue = $4,820M × 1.10 = «$5,302M|unverified».",
        "If revenue had been «$5,500 million|unverified|none» in 2024, the picture would differ.",
        "Analysts had expected revenue of «$4,700 million|unverified|none» for 2024.",
        "Revenue of $4,820 million in 2024 beat the budget of «$4,600 million|unverified|none».",
        "Peers had an operating margin of «12%|unverified|none» in 2024.",
        "A «10%|unverified» fall in revenue would cost «$482 million|not false».",
        "The industry's average operating margin was «12%|unverified|none» in 2024.",
        "Management's target was an operating margin of «20%|unverified|none» in 2024.",
    ],
)
def test_assumptions_stay_unverified(text):
    expect(filing(), text)


@pytest.mark.parametrize(
    "text",
    [
        "That is revenue growth of «23.0%|tainted|11.8%» in 2024.",
        "Revenue rose by «$990 million|tainted?|$510 million» in 2024.",
        "Net margin was «11.5%|tainted|12.7%» in 2024.",
        "2024 gross margin = 1,904 / 5,300 = «35.9%|tainted|39.5%»",
        "Sales reached «$5.3 billion|false|$4.8 billion» in 2024.",
    ],
)
def test_an_error_is_traced_to_its_handoff(text):
    first = filing().check("Revenue was $5,300 million in 2024 and $4,310 million in 2023.", name="researcher")
    for earlier in (first, Report.model_validate_json(first.model_dump_json())):
        origin = expect(filing(), text, previous=[earlier]).findings[-1].origin
        assert (origin.handoff, origin.text) == ("researcher", "$5,300 million")


@pytest.mark.parametrize(
    "first, second",
    [
        ("Revenue was $5,300 million in 2024.", "Revenue grew «11.8%|derived» in 2024."),
        ("Revenue was $5,300 million in 2024.", "Revenue was «$4,820 million|verified» in 2024."),
        ("Litigation reserves were $77 million.", "Litigation reserves were «$77 million|unverified»."),
        ("Net income was $488 million in 2023.", "Net income was «$488 million|refuted» in 2024."),
        ("Revenue was $5,300 million in 2024.", "The global market is worth «$5.3 billion|unverified|none»."),
        ("Revenue was $5,300 million in 2024.", "Halden paid «$5.3 billion|unverified|none» for a shipyard."),
        ("Revenue grew 23.0% in 2024.", "Staff turnover was «23.0%|unverified|none»."),
    ],
)
def test_earlier_handoffs_prove_nothing_and_taint_only_what_is_built_on_them(first, second):
    expect(filing(), second, previous=[filing().check(first)])


@pytest.mark.parametrize(
    "text, corrected",
    [
        ("2024 revenue was $5,300M, up 23.0%.", "2024 revenue was $4,820M, up 11.8%."),
        ("2024 revenue was $5,300M. That $5.3B is a record.", "2024 revenue was $4,820M. That $4.8B is a record."),
        (
            "2024 revenue: $5,300M. Net margin = 612 / 5,300 = 11.5%",
            "2024 revenue: $4,820M. Net margin = 612 / 4,820 = 12.7%",
        ),
        ("R&D rose 4.2% in 2024.", "R&D rose 4.2% in 2024."),
        ("R&D rose from $402M in 2023 to $450M in 2024.", "R&D rose from $402M in 2023 to $450M in 2024."),
        ("R&D fell from $402M in 2023 to $350M in 2024.", "R&D fell from $402M in 2023 to $385M in 2024."),
    ],
)
def test_corrections_cover_every_mention_and_leave_the_words_true(text, corrected):
    report = filing().check(text)
    assert (report.status, report.corrected) == ("failed", corrected)


def test_a_restated_figure_points_to_its_first_mention():
    first = filing().check("Revenue was $4,820 million in 2024.", name="researcher")
    (finding,) = filing().check("Sales of $4.8B in 2024 were a record.", previous=[first]).findings
    assert (finding.restates.handoff, finding.restates.text) == ("researcher", "$4,820 million")


def test_a_derived_finding_shows_its_formula_and_operands():
    (finding,) = filing().check("Operating margin was 17.5% in 2024.").findings
    assert "/" in finding.formula
    assert {operand.value for operand in finding.operands} == {843_000_000, 4_820_000_000}


@pytest.mark.parametrize(
    "text",
    [
        "Revenue change, 2023 to 2024: «$699M|refuted?|$843M» - «$799M|refuted?|$768M» = «$-100M|tainted?|$74M».",
        "Operating income rose to «$162M|refuted|$124M» in 2024, from «$124M|refuted|$95M» in 2023.",
        "Operating income was «$124M|refuted» in 2023.\n"
        "Operating income change, 2023 to 2024: «$124M|verified» - $95M = $29M.",
        "Revenue was between «$800M|not false» and «$900M|not false» in 2024.",
    ],
)
def test_each_end_of_a_change_is_held_against_its_own_period(text):
    expect(Gate(demo.source()), text)
