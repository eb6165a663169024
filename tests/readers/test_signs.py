"""What looks like a minus sign, and is none."""

import pytest
from reading import facts


@pytest.mark.parametrize(
    "text, figures",
    [
        ("They trained on 5.9 (1.1) days.", ["5.9 days", "1.1 days"]),
        ("Growth was (1.1)%.", ["-1.1%"]),
        ("The pulse was 72 min^−1.", ["72 min"]),
        ("The score was −1.", ["-1"]),
    ],
)
def test_prose(text, figures):
    assert [figure for _, figure in facts(text)] == figures


@pytest.mark.parametrize("label, figure", [("Hearing loss", "349"), ("Net loss", "-349")])
def test_a_loss_that_is_not_of_money(label, figure):
    assert facts(f"| | 2024 |\n|-|-|\n| {label} | 349 |\n| Other | 568 |")[0][1] == figure
