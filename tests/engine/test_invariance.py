"""What must not change a verdict."""

import random

import pytest
from engine.checking import expect, gate_on
from engine.filing import filing

from boundary_gate import Gate, Source

NOTE = "The east kiln fired 640 tiles and used 185 kWh. The west kiln fired 910 tiles. Glaze cost £4,350."
TEXT = "The east kiln fired «640|verified» tiles on «185 kWh|verified». Glaze cost «£4,950|refuted|£4,350»."


def filler(paragraphs):
    draw = random.Random(0)
    things, deeds = ("choir", "orchard", "ferry", "library"), ("welcomed", "counted", "listed", "lost")
    lines = (
        f"The {draw.choice(things)} {draw.choice(deeds)} {draw.randint(11, 99)} swallows." for _ in range(paragraphs)
    )
    return "\n\n".join(lines)


@pytest.mark.parametrize("paragraphs", [0, 400])
def test_filler_after_a_source(paragraphs):
    expect(gate_on(f"{NOTE}\n\n{filler(paragraphs)}"), TEXT)


def test_an_unrelated_source_beside_it():
    expect(Gate([Source.from_text(NOTE), *filing().sources]), TEXT)


def test_a_long_handoff_is_checked_to_its_end():
    lines = ["Revenue was $4,820 million in 2024.", "Net income was $488 million in 2023."] * 60
    report = expect(filing(), "\n\n".join([*lines, "Cost of sales was «$3,587 million|refuted» in 2024."]))
    assert len(report.findings) == 121
    assert len(report.failures) == 1


@pytest.mark.parametrize("seed", range(12))
def test_correcting_twice_is_correcting_once(seed):
    draw = random.Random(seed)
    revenue, cost, before = (round(value * draw.choice((1, 1, 1.1, 0.8))) for value in (4820, 2916, 4310))
    text = (
        f"Revenue was ${revenue:,} million in 2024, up {100 * (revenue / before - 1):.1f}% from ${before:,} million. "
        f"Cost of sales was ${cost:,} million, which left ${revenue - cost:,} million of gross profit, "
        f"a margin of {100 * (1 - cost / revenue) + draw.choice((0, 3)):.1f}%."
    )
    once = filing().check(text).corrected
    assert filing().check(once).corrected == once


@pytest.mark.parametrize(
    "amount, text",
    [
        ("$515 million", "Revenue was «$1 billion|not true»."),
        ("$1,620 million", "Revenue was «$2 billion|not true»."),
        ("$1,960 million", "Revenue was «$2 billion|verified»."),
        ("$980 million", "Revenue was about «$1 billion|verified»."),
    ],
)
def test_rounding_confirms_no_amount_that_is_far_off(amount, text):
    expect(gate_on(f"Revenue was {amount}."), text)


@pytest.mark.parametrize(
    "text",
    [
        "Revenue was not «$4,820 million|refuted|none» in 2024.",
        "Revenue was not «$5,300 million|unverified|none» in 2024.",
        "Was revenue «$5,300 million|unverified|none» in 2024?",
        "The draft wrongly said that revenue was «$5,300 million|unverified|none» in 2024.",
    ],
)
def test_a_figure_that_is_not_asserted_fails_only_if_it_denies_the_source(text):
    expect(filing(), text)


def test_no_figure_is_derived_from_itself():
    source = (
        "| $ millions | 2024 | 2023 |\n|---|---|---|\n| Revenue | 842.6 | 768.3 |\n| Cost of sales | 547.7 | 500.1 |"
    )
    expect(gate_on(source), "Gross profit was $342.5 million, so cost of sales was «$500.1 million|not true» in 2024.")


@pytest.mark.parametrize(
    "source, text",
    [
        ("The policy rate was 2%. Growth was -5%.", "The policy rate was «minus two percent|not true»."),
        ("The policy rate was -2%. Growth was 5%.", "The policy rate was «minus two percent|verified»."),
        ("Share,Price (GBp)\nOrrin,515\nTamsley,1840\n", "The price of Tamsley is «£1,840|not true»."),
        ("Share,Price (GBp)\nOrrin,515\nTamsley,1840\n", "The price of Tamsley is «£18.40|verified»."),
    ],
)
def test_the_same_digits_confirm_no_other_sign_or_coin(source, text):
    expect(gate_on(source), text)
