"""What a handoff's markup, and its earlier lines and handoffs, say about a figure."""

import pytest
from engine.checking import expect
from engine.filing import filing

_TABULAR = r"""\begin{tabular}{lrr}
\hline
Item & 2024 & 2023 \\
\hline
Revenue (\$M) & «4,820|verified» & «4,310|verified» \\
R\&D (\$M) & «385|verified» & «385|refuted|402» \\
\hline
\end{tabular}"""


@pytest.mark.parametrize(
    "text",
    [
        _TABULAR,
        r"Gross margin was $«39.5\%|derived»$ in 2024 versus $«38.0\%|derived»$ in 2023.",
        r"Gross margin was $«42.5\%|refuted?|39.5\%»$ in 2024.",
        r"In 2024 revenue was «$4,820 million|verified», up 11.8\%, and capex was «$327 million|verified».",
    ],
)
def test_latex(text):
    expect(filing(), text)


@pytest.mark.parametrize(
    "text",
    [
        '{"year": 2024, "marine": {"operating_income_millions": «537|verified»}}',
        '{"year": 2024, "marine": {"operating_income_millions": «843|refuted|537»}}',
        '{"year": 2024, "results": {"operating_income_millions": «843|verified»}}',
        "| 2024 | Value | Note |\n|---|---|---|\n| SG&A growth | «23.4%|derived» | well ahead of sales |",
        "| 2024 | Value | Note |\n|---|---|---|\n| SG&A growth | «11.8%|refuted?|23.4%» | well ahead of sales |",
    ],
)
def test_keys_and_cells(text):
    expect(filing(), text)


def test_a_line_of_a_list_has_the_period_of_those_above():
    opening = "Revenue was $4,820 million in 2024 and $4,310 million in 2023.\n\n"
    expect(filing(), f"{opening}- Gross profit: $1,904 million\n- Capex: «$284 million|refuted?|$327 million»")


def test_a_lone_line_after_two_periods_may_be_of_either():
    opening = "Revenue was $4,820 million in 2024 and $4,310 million in 2023.\n\n"
    expect(filing(), f"{opening}- Capex: «$284 million|unverified|none»")
    expect(filing(), f"{opening}- Capex in 2024: «$284 million|refuted»")


@pytest.mark.parametrize(
    "text",
    [
        "In 2024 debt was $1,530 million, or «$599 million|not false» net of cash.",
        "In 2024 it held «$599 million|refuted|$931 million» of cash.",
        "In 2024 operations threw off «$931 million|not true» in cash.",
        "In 2024, despite a 4% cut in research spending the net income rose to «$612 million|verified».",
        "Norvale did well in 2024. In the closing quarter, revenue rose to «$1,310 million|not false».",
        "The operating margin was «1.6%|refuted» in 2022.",
        "The operating margin was «-1.6%|derived» in 2022.",
    ],
)
def test_words_that_say_which_item_is_meant(text):
    expect(filing(), text)


def test_a_hedge_does_not_clear_an_earlier_error():
    earlier = expect(filing(), "Cost of sales was «$2,836 million|refuted» in 2024.")
    expect(filing(), "Cost of sales was roughly «$2.8 billion|refuted?|$2.9 billion» in 2024.", previous=[earlier])
    expect(filing(), "Cost of sales was roughly «$2.9 billion|verified» in 2024.", previous=[earlier])
    expect(filing(), "Cost of sales was roughly «$2.8 billion|not false» in 2024.")


def test_a_multiple_does_not_repeat_a_growth_rate():
    earlier = filing().check("Interest expense was $226 million in 2024. Interest expense rose 253% in 2024.")
    assert earlier.findings[-1].verdict == "tainted"
    (finding,) = filing().check("Interest is covered 2.5 times.", previous=[earlier]).findings
    assert finding.restates is None
