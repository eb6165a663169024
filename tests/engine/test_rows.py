"""Totals, means and counts over the rows that a figure's wording picks."""

import pytest
from engine.checking import expect, gate_on

ROWS = [
    f"2025-{month:02},{depot},{parcels + 37 * month},{fuel + 11 * month * month}"
    for month in range(1, 7)
    for depot, parcels, fuel in (("Ashby", 840, 3160), ("Brigg", 513, 2275), ("Corby", 1296, 4890))
]
TABLE = "\n".join(["month,depot,parcels,fuel_usd", *ROWS])


@pytest.mark.parametrize(
    "text",
    [
        "Brigg handled «3,855|derived» parcels in total.",
        "Brigg handled «4,355|refuted?|3,855» parcels in total.",
        "Brigg handled «5,817|not true» parcels in total.",
        "In Q1 2025 the depots handled «8,613|derived» parcels in all.",
        "In Q1 2025 the depots handled «2,760|not true» parcels in all.",
        "Ashby averaged «969.5|derived» parcels a month.",
    ],
)
def test_a_group_of_rows(text):
    expect(gate_on(TABLE), text)


def test_a_finding_gives_its_query_and_how_many_rows_it_covers():
    (finding,) = gate_on(TABLE).check("Brigg handled 3,855 parcels in total.").findings
    assert finding.formula == 'the sum of "parcels" for "Brigg", over 6 values'


def test_rows_that_a_limit_cut_short_settle_no_total():
    text = "The depots handled «18,225|{}» parcels in total."
    expect(gate_on(TABLE, query="SELECT * FROM runs LIMIT 50"), text.format("derived"))
    expect(gate_on(TABLE, query="SELECT * FROM runs LIMIT 18"), text.format("unverified"))
