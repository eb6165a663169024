"""The literals of program code are no claims, with or without a fence."""

import pytest

from boundary_gate import extract_claims


@pytest.mark.parametrize(
    "text, claims",
    [
        ("Rent was $40.\nimport math\nrate = 0.25\n\nprint(round(rate * 12, 2))\nWages were $55.", ["$40", "$55"]),
        ("def fee(n):\n    # The fee is $40.\n    return n * 12\nIt has 7 users.", ["$40", "7"]),
        ("I ran:\nSELECT site\nFROM sales\nWHERE units > 500\nLIMIT 10\n\nIt gave 7 rows.", ["7"]),
        ("const limit = 500;\nconsole.log(limit * 2);", []),
        ("total = 40 + 55 = 95\nprint(total)", ["40", "55", "95"]),
        ("rent = 40\nwages = 55", ["40", "55"]),
        ("Duties on\nimport goods rose 5%.", ["5%"]),
        ("SELECT members pay $40.", ["$40"]),
    ],
)
def test_code_with_no_fence(text, claims):
    assert [claim.text for claim in extract_claims(text)] == claims


def test_an_escaped_bar_stays_in_its_cell():
    (claim,) = extract_claims("| Plan | Rent |\n|-|-|\n| North \\| South | $40 |")
    assert (claim.text, claim.label) == ("$40", "North | South")
