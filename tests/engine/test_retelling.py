"""True figures, freely retold, beside the slips that look like them."""

import pytest
from engine.checking import expect, gate_on
from engine.filing import filing

_STORY = """More than 700 people spent the night on a drifting ferry after a fire in its engine room.

The wreck that it passed has lain on the reef for 4,700 years, divers said.

The line carried 16.8 million passengers in the half, 8% more than last year. Revenue rose 11% to €2.14 billion.

The board declared a dividend of 15 cents per share."""


@pytest.mark.parametrize(
    "text",
    [
        "A fire left «731|not false» people on a drifting ferry for the night.",
        "A fire left «431|refuted» people on a drifting ferry for the night.",
        "The wreck has lain on the reef for almost «5,000 years|not false».",
        "The wreck has lain on the reef for almost «7,400 years|refuted».",
        "Passengers grew «8%|verified» to «16.8 million|verified».",
        "The dividend is «€0.15|verified» per share.",
        "The dividend is «£0.15|refuted» per share.",
    ],
)
def test_a_story(text):
    expect(gate_on(_STORY), text)


@pytest.mark.parametrize(
    "text",
    [
        "In 2024 Norvale added $510 million of revenue but only «$266 million|not false» of gross profit.",
        "In 2024 Norvale had $4,820 million of revenue but only «$1,638 million|refuted» of gross profit.",
        "In 2024, current assets less inventory, over current liabilities: (2,214 − 566) / 1,289 = «1.28|derived?»",
        "In 2024, current assets less inventory, over current liabilities: (2,214 − 566) / 1,289 = «1.82|refuted»",
        "In 2024 «$1,200 million|not false» in cash and short-term investments exceeds the $900 million of leases.",
        "In 2024, after $327 million of capital spending, some «$631 million|not false» was left.",
        "In 2024 cash flow was more than the «$327 million|verified» of capex.",
        "In 2024 revenue was above the «$4,500 million|not false» target.",
        "In 2024 it returned «$400 million|not false» through dividends and buybacks, more than $300 million.",
        "In 2024 lower research costs pushed the operating margin up to «17.5%|derived».",
        "year: 2024\nrevenue_prior: «4310|verified»\ngross_profit_prior: «1904|refuted|1638»",
        '{"year": 2024, "revenue_prior": «4310|verified», "revenue": «4310|refuted|4820»}',
        "| 2024 | Now | Then |\n|---|---|---|\n| Revenue | $4,820 million | vs «$4,310 million|verified» |",
        "Net capex was «$290 million|not false» in 2024.",
        "Capex was «$290 million|refuted» in 2024.",
        "Marine did well in 2024 at a 19.5% margin, while the other arm had «$2,060 million|not false» of revenue.",
        "Rail's revenue rose to $2,060 million in 2024, and it made «$306 million|not false» in operating profit.",
    ],
)
def test_a_filing(text):
    expect(filing(), text)


def test_a_sentence_that_was_right_is_wrong_with_another_figure():
    gate = gate_on("Revenue was $842.6 million in 2024. Cost of sales was $547.7 million in 2024.")
    first = expect(gate, "Cost of sales was «$547.7 million|verified» in 2024.")
    expect(gate, "Cost of sales was «$614.3 million|refuted|$547.7 million» in 2024.", previous=[first])
    expect(gate, "Cost of sales was «$614.3 million|unverified» in 2019.", previous=[first])
