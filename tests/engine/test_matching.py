"""Figures held against a whole filing."""

import pytest
from engine.checking import expect
from engine.filing import filing

from boundary_gate import Gate


def test_the_filing_is_long():
    assert len({fact.label for fact in filing().sources[0].facts()}) > 400


@pytest.mark.parametrize(
    "text",
    [
        "Revenue was «$4,820 million|verified» in 2024.",
        "Revenue was «$4,830 million|refuted|$4,820 million» in 2024.",
        "The top line was «$4.31 billion|verified» in 2023.",
        "COGS was «$2,916 million|verified» in 2024.",
        "Cost of revenue was «$4,820 million|refuted|$2,916 million» in 2024.",
        "Capex was «$327 million|verified» in 2024.",
        "Capex was «$284 million|refuted|$327 million» in 2024.",
        "SG&A was «$676 million|verified» and R&D was «$385 million|verified» in 2024.",
        "SG&A was «$385 million|refuted» and R&D was «$676 million|refuted» in 2024.",
        "Diluted EPS was «$3.06|verified» in 2024.",
        "Diluted EPS was «$3.06 million|not true» in 2024.",
        "Inventories were «$566 million|verified» in 2024.",
        "Inventories were «$5,662 million|refuted» in 2024.",
        "Norvale had a net loss of «$105 million|verified» in 2022.",
        "Norvale had a net profit of «$105 million|refuted» in 2022.",
        "Norvale had a net loss of «$612 million|refuted» in 2024.",
        "Marine revenue was «$2,760 million|verified» in 2024.",
        "Marine revenue was «$2,060 million|refuted|$2,760 million» in 2024.",
        "Rail revenue was «$4,820 million|refuted|$2,060 million» in 2024.",
        "Total revenue was «$2,760 million|refuted|$4,820 million» in 2024.",
        "Rail operating income was «$2,060 million|refuted|$306 million» in 2024.",
        "Third-quarter 2024 revenue was «$1,225 million|verified».",
        "Q3 2024 revenue was «$1,180 million|refuted|$1,225 million».",
        "Full-year 2024 revenue was «$1,310 million|refuted|$4,820 million».",
        "Backlog was «$7.3 billion|verified» at the end of 2024.",
        "Backlog was «$6.4 billion|refuted|$7.3 billion» at the end of 2024.",
        "Advertising costs were «$41 million|verified» in 2023.",
        "Norvale had «18,400|verified» employees in 2024.",
        "Norvale had «24,000|refuted» employees in 2024.",
        "Total liabilities were «$1,289 million|refuted|$3,127 million» in 2024.",
        "Revenue was «$4,820 thousand|refuted» in 2024.",
        "Operating cash flow was «$958 million|verified» in 2024.",
        "Pre-tax income was «$612 million|refuted|$785 million» in 2024.",
        "Income tax expense was «$785 million|refuted|$173 million» in 2024.",
        "Rail's operating loss was «$101 million|verified» in 2022.",
        "Rail's operating profit was «$101 million|refuted» in 2022.",
        "Revenue was «$4,820 million|verified» in FY24.",
        "The largest customer accounted for «14%|verified» of revenue in 2024.",
        "The largest customer accounted for «24%|refuted» of revenue in 2024.",
        "Advertising costs were «$47 million|refuted|$41 million» in 2023.",
    ],
)
def test_stated_figures_and_their_near_misses(text):
    expect(filing(), text)


@pytest.mark.parametrize(
    "text",
    [
        "Revenue was «$3,100 million|unverified|none» in 2019.",
        "Revenue was «$4,820 million|not true» in 2019.",
        "Q3 2023 revenue was «$1,225 million|not true».",
        "Q3 2023 revenue was «$1,090 million|unverified|none».",
        "Litigation reserves were «$612 million|not true» in 2024.",
        "Deferred revenue was «$4,820 million|not true» in 2024.",
        "Deferred revenue was «$250 million|unverified|none» in 2024.",
        "Aerospace revenue was «$2,760 million|not true» in 2024.",
        "Revenue in Europe was «$900 million|unverified|none» in 2024.",
        "Adjusted net income was «$655 million|unverified|none» in 2024.",
        "Interest income was «$58 million|not true» in 2024.",
        "Short-term debt was «$1,530 million|not true» in 2024.",
        "Its rival Halden Corp had revenue of «$9,100 million|unverified|none» in 2024.",
        "Revenue per employee was «$262,000|not false» in 2024.",
        "Revenue in the first half of 2024 was «$2,285 million|not false».",
        "Revenue in the first half of 2024 was «$1,180 million|not true».",
        "Revenue rose by «$4,820 million|not true» in 2024.",
        "Marine revenue was «$700 million|unverified|none» in Q3 2024.",
        "Revenue excluding Rail was «$2,760 million|not false» in 2024.",
        "Revenue was not «$5,300 million|not false» in 2024.",
        "Revenue from new products was «$300 million|unverified|none» in 2024.",
        "Dividends per share were «$0.61|not false» in 2024.",
        "Norvale repaid «$185 million|not false» of long-term debt in 2024.",
        "Currency moves cut revenue by «$40 million|unverified|none» in 2024.",
        "Marine net income was «$612 million|not true» in 2024.",
        "Halden Corp's revenue was «$4,820 million|not true» in 2024.",
        "Rail's total assets were «$6,471 million|not true» in 2024.",
        "Marine revenue was «$1,225 million|not true» in Q3 2024.",
        "Goodwill impairment was «$1,245 million|not true» in 2024.",
        "Marine's R&D was «$200 million|unverified|none» in 2024.",
        "Revenue in December 2024 was «$450 million|unverified|none».",
        "Cash was «$754 million|not false» at the start of 2024.",
    ],
)
def test_what_the_filing_cannot_settle(text):
    expect(filing(), text)


@pytest.mark.parametrize(
    "text",
    [
        "Revenue was «$4.8 billion|verified» in 2024.",
        "Revenue was «$5 billion|verified» in 2024.",
        "Revenue was «$4.9 billion|refuted» in 2024.",
        "Revenue was «$4.80 billion|refuted» in 2024.",
        "Revenue was «$4,821 million|refuted» in 2024.",
        "Revenue was about «$4.9 billion|verified» in 2024.",
        "Revenue was about «$5.6 billion|refuted» in 2024.",
        "Revenue was over «$4.5 billion|verified» in 2024.",
        "Revenue was over «$5 billion|refuted» in 2024.",
        "Revenue was under «$5 billion|verified» in 2024.",
        "Revenue was under «$4.5 billion|refuted?» in 2024.",
        "Revenue exceeded «$4.5 billion|verified» in 2024.",
        "Revenue did not exceed «$5.5 billion|not false» in 2024.",
        "Revenue was > «$4.5 billion|verified» in 2024.",
        "Revenue was «$4.5 billion|not false» or more in 2024.",
        "Revenue was «$4.5B|not false»+ in 2024.",
        "Revenue topped «$4.5 billion|verified» in 2024.",
        "Revenue was just under «$4.9 billion|verified» in 2024.",
        "Revenue was between «$4.5 billion|verified» and «$5.5 billion|verified» in 2024.",
        "Revenue was «$4.5|verified»-«5.5 billion|verified» in 2024.",
        "Revenue was between «$5.0 billion|refuted» and «$5.5 billion|refuted» in 2024.",
        "Revenue fell short of «$5.5 billion|verified» in 2024.",
        "Revenue fell short of «$4.5 billion|refuted?» in 2024.",
    ],
)
def test_tolerance(text):
    expect(filing(), text)


@pytest.mark.parametrize(
    "figure",
    [
        "«$4,900 million|verified»",
        "«$4,930 million|refuted»",
        "«$5 billion|verified»",
    ],
)
def test_a_flat_tolerance_adds_to_the_written_precision(figure):
    expect(Gate(filing().sources, tolerance=0.02), f"Revenue was {figure} in 2024.")


@pytest.mark.parametrize(
    "text, words",
    [
        ("Revenue was $4,310 million in 2024.", ["2023 figure", "$4,820 million", "page"]),
        ("Revenue was $4,820 billion in 2024.", ["scale", "$4,820 million"]),
        ("Revenue was €4,820 million in 2024.", ["currency", "$4,820 million"]),
        ("Net income was $105 million in 2022.", ["sign", "page 3"]),
        ("Gross profit was $2,916 million in 2024.", ["Cost of sales", "$1,904 million"]),
        ("Marine revenue was $2,060 million in 2024.", ["Rail", "$2,760 million", "page 6"]),
        ("Total assets were $7,777 million in 2024.", ["$6,471 million", "page 4"]),
    ],
)
def test_the_reason_names_the_slip(text, words):
    (finding,) = filing().check(text).findings
    assert finding.verdict == "refuted"
    assert [word for word in words if word not in finding.reason] == [], finding.reason


def test_evidence_locates_the_fact():
    fact = filing().check("Total assets were $6.5 billion in 2024.").findings[0].evidence[0]
    assert (fact.source, fact.page, fact.period.year, fact.value) == ("norvale.pdf", 4, 2024, 6_471_000_000)
    assert "Total assets" in fact.label
    assert "6,471" in fact.quote


@pytest.mark.parametrize(
    "text",
    [
        "Revenue rose from «$4,310 million|verified» in 2023 to «$4,820 million|verified» in 2024.",
        "Revenue went from «$4,820 million|refuted» in 2023 to «$4,310 million|refuted» in 2024.",
        "In 2024 revenue rose to «$4,820 million|verified» from «$4,310 million|verified».",
        "Revenue was «$4,820 million|verified» in 2024, against «$3,905 million|refuted» a year earlier.",
        "Net income was «$612 million|verified» and «$488 million|verified» in 2024 and 2023, respectively.",
        "Net income was «$488 million|refuted» and «$612 million|refuted» in 2024 and 2023, respectively.",
        "Net income was $612 million in 2024. It was «$488 million|verified» in 2023.",
        "Net income was $612 million in 2024. It was «$688 million|refuted|$488 million» in 2023.",
        "Rail had revenue of $2,060 million in 2024. Company-wide operating income was «$843 million|verified».",
        "## Marine\n- 2023\n  - Revenue: «$2,395 million|verified»\n  - Operating income: «$269 million|refuted»",
        "| $ millions | 2024 | 2023 |\n|---|---|---|\n| Net income | «612|verified» | «478|refuted|488» |",
        "Revenue rose from «$4,310 million|verified» to «$4,820 million|verified» in 2024.",
        "In 2024 R&D fell from «$402 million|verified» to «$385 million|verified».",
        "In 2024 revenue rose from «$3,905 million|refuted» to «$4,820 million|verified».",
        "Rail had revenue of $2,060 million in 2024. The segment's operating income was «$306 million|verified».",
        "Rail had revenue of $2,060 million in 2024. The segment's operating income was «$537 million|refuted».",
    ],
)
def test_narrative(text):
    expect(filing(), text)


@pytest.mark.parametrize(
    "text",
    [
        "Revenue was «$5.6B|refuted|$4.8B» in 2024.",
        "Revenue was «$5.61bn|refuted|$4.82bn» in 2024.",
        "Revenue was «USD 5610 million|refuted|USD 4820 million» in 2024.",
        "Revenue was «5.6 billion dollars|refuted|4.8 billion dollars» in 2024.",
        "Revenue was **«$5,610,000,000|refuted|$4,820,000,000»** in 2024.",
        "Diluted EPS was «$3.60|refuted|$3.06» in 2024.",
        "Net income was «$(150) million|refuted|$(105) million» in 2022.",
        "The net loss was «$150 million|refuted|$105 million» in 2022.",
        '{"year": 2024, "revenue_usd_millions": «5610|refuted?|4820»}',
    ],
)
def test_a_correction_keeps_the_writers_format(text):
    expect(filing(), text)


@pytest.mark.parametrize(
    "text",
    [
        "Marine led with revenue of «$2,760 million|verified» in 2024.",
        "Marine led with revenue of «$2,060 million|refuted|$2,760 million» in 2024.",
        "Rail\n- Operating income in 2024: «$306 million|verified»",
        "Rail\n- Operating income in 2024: «$537 million|refuted|$306 million»",
        "Highlights\n- Operating income in 2024: «$843 million|verified»",
        '{"revenue_2024_millions": {"marine": «2760|verified», "rail": «1915|refuted|2060»}}',
    ],
)
def test_a_segments_figure_is_held_against_its_own_rows(text):
    expect(filing(), text)


@pytest.mark.parametrize(
    "text",
    [
        "Revenue rose $510 million in 2024, or «11.8%|derived».",
        "Revenue rose $510 million in 2024, or «13.8%|refuted|11.8%?».",
        "Revenue rose 11.8% in 2024 while costs rose «7.2%|not false».",
        "Operating cash flow less capital spending was «$631 million|not false» in 2024.",
        "It had «$1,100 million|not false» of cash and investments in 2024.",
        "It had «$1,100 million|refuted» of cash in 2024.",
        "Net income was $488 million in 2023 and $612 million in 2024.\n\nCapex rose to «$284 million|refuted».",
        "The current ratio was «1.72x|derived» (2,214 / 1,289) in 2024.",
        "| Finding | Figure |\n|---|---|\n| Revenue in 2024 | «$4,830 million|refuted» |",
        '{"year": 2024, "revenue_for_the_year": "«$4,830 million|refuted»"}',
    ],
)
def test_wording_that_changes_what_a_figure_is(text):
    expect(filing(), text)


@pytest.mark.parametrize(
    "text",
    [
        "Net income rose from $488 million in 2023, and the company spent «$327 million|not false» on capex.",
        "In 2024 it had cash of $931 million and inventories of $566 million, compared with «$754 million|verified» and"
        " «$521 million|verified», respectively, in 2023.",
        "In 2024 it had cash of $931 million and inventories of $566 million, compared with «$521 million|refuted» and"
        " «$754 million|refuted», respectively, in 2023.",
        "Revenue grew «11.8%|derived» in 2024.",
        "Organic revenue grew «11.8%|unverified» in 2024.",
        "Net income was «$612|verified» in 2024.",
        "Net income was «$612|not true» on revenue of $4,820 million in 2024.",
        "Among the segments, Rail did well and earned «$537 million|not true» in 2024.",
    ],
)
def test_what_the_rest_of_the_sentence_says_of_a_figure(text):
    expect(filing(), text)
