"""Right figures in wrong words: trends, superlatives and which of two is the larger."""

import pytest
from engine.checking import expect, gate_on

YEARS = """| (in millions) | 2024 | 2023 | 2022 |
|---|---|---|---|
| Revenue | $2,764 | $2,391 | $2,518 |
| Net income | $318 | $352 | $297 |
"""
DEPOTS = "depot,parcels\nAshby,8420\nBrigg,5130\nCorby,12960\nTotal,26510\n"
OUTLOOK = "The board raised its sales target to $915 million from $870 million."


@pytest.mark.parametrize(
    "source, text",
    [
        (YEARS, "Revenue fell to «$2,764 million|refuted|none» in 2024."),
        (YEARS, "Revenue rose to «$2,764 million|verified» in 2024."),
        (YEARS, "Net income fell to «$318 million|verified» in 2024."),
        (YEARS, "Net income rose to «$318 million|refuted|none» in 2024 from «$352 million|verified» in 2023."),
        (YEARS, "Net income rose to «$318 million|verified» in 2024 from «$297 million|verified» in 2022."),
        (YEARS, "Net income in 2024 was up from «$352 million|refuted|none» in 2023."),
        (YEARS, "Revenue in 2024 was up from «$2,391 million|verified» in 2023."),
        (YEARS, "Net income rose 9.7% to «$318 million|verified» in 2024."),
        (OUTLOOK, "The board lowered its sales target to «$915 million|refuted|none»."),
        (OUTLOOK, "The board lifted its sales target to «$915 million|verified?»."),
        (YEARS, "Net income peaked at «$318 million|refuted|none» in 2024."),
        (YEARS, "Net income peaked at «$352 million|verified» in 2023."),
        (DEPOTS, "Ashby had the highest count, with «8,420|refuted|none» parcels."),
        (DEPOTS, "Ashby had the second highest count, with «8,420|verified» parcels."),
        (DEPOTS, "Corby had the highest count, with «12,960|verified» parcels."),
        (DEPOTS, "Brigg handled «3,290|refuted|none» more parcels than Ashby."),
        (DEPOTS, "Ashby handled «3,290|derived» more parcels than Brigg."),
        (DEPOTS, "Brigg handled «3,290|derived» fewer parcels than Ashby."),
    ],
)
def test_the_words_around_a_right_figure(source, text):
    expect(gate_on(source), text)


def test_a_figure_that_fails_for_its_words_taints_nothing():
    gate = gate_on(YEARS)
    first = expect(gate, "Revenue fell to «$2,764 million|refuted» in 2024.")
    assert first.findings[0].rule == "wrong-trend"
    expect(gate, "Net margin in 2024 = $318 million / $2,764 million = «11.5%|derived»", previous=[first])


@pytest.mark.parametrize("label, verdict", [("Fall", "not false"), ("Change", "not true")])
def test_a_row_of_falls_prints_them_as_positives(label, verdict):
    source = f"| Outcome | Placebo | Tablet |\n|---|---|---|\n| {label} in pulse, mmHg | 6.1 | 13.4 |"
    expect(gate_on(source), f"On the tablet, pulse fell by «13.4 mmHg|{verdict}».")


def test_a_loss_does_not_carry_over_to_what_was_made():
    source = "| Season | Profit (loss) |\n|---|---|\n| 2012 | -$1,400,000 |\n| 2014 | $1,060,000 |"
    expect(gate_on(source), "The club lost $1.40m in 2012, made «$1.06m|not false» in 2014.")
    expect(gate_on(source), "The club lost $1.40m in 2012 and «$1.06m|not true» in 2014.")


def test_a_minimum_is_no_maximum():
    gate = gate_on("| Parameter | Min | Max |\n|---|---|---|\n| Clock rate (MHz) | 14.5 | |\n| Supply (V) | 3 | 26 |")
    expect(gate, "The maximum clock rate is «14.5 MHz|unverified».")
    expect(gate, "The minimum clock rate is «14.5 MHz|verified».")
