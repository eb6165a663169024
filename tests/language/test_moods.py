"""Whether the writer stands behind a figure, and which way a level is said to have moved."""

import pytest

from boundary_gate.language.claims import read_figures


@pytest.mark.parametrize(
    "text, expected",
    [
        ("You asked whether the mill ground 80 tonnes. It ground 64 tonnes.", "asked asserted"),
        ("Was the rent $900? No, it was $750.", "asked asserted"),
        ("You asked about the 80 tonnes that it ground.", "asserted"),
        ("Why did the rent rise to $900?", "asserted"),
        ("Did you know that the rent is $900?", "asserted"),
        ("The rent is $900, is that too much?", "asserted"),
        ("It is unclear whether the $900 rent is fair.", "asserted"),
        ("Whether or not it rains, the rent is $900.", "asserted"),
        ("The rent was not $900 but $750.", "denied asserted"),
        ("The rent was $750, not $900.", "asserted denied"),
        ("We tested whether it works in 300 adults.", "asserted"),
        ("Tenants pay less if they share a $900 flat.", "asserted"),
        ("Is it true that the rent is $900?", "asked"),
        ("There is no $40 fee.", "denied"),
        ("Nothing in the lease supports a fee of $40.", "denied"),
        ("Nothing in the flat cost as much as the $900 sofa.", "asserted"),
        ("The rent was mistakenly given as $900.", "quoted"),
        ("The draft said $900 by mistake.", "quoted"),
        ("The tenant paid $900 by mistake.", "asserted"),
        ("The rent wasn't $900.", "denied"),
        ("The lease doesn't mention a deposit of $400; it gives $300.", "denied asserted"),
        ("There is no evidence that it has 40 rooms.", "denied"),
        ("The lease does not say why the rent is $900.", "asserted"),
        ("The rent may not exceed $900.", "asserted"),
        ("The rent is not more than $900.", "asserted"),
        ("The rent does not include a $40 fee.", "asserted"),
        ("Not only was the rent $900, it was late.", "asserted"),
        ("Tenants did not pay the $900.", "asserted"),
        ("The draft mistakenly put the rent at $900, but it is $750.", "quoted asserted"),
        ("The draft gave $900 for 2023, which is incorrect.", "quoted"),
        ("The $900 in the draft is a typo.", "quoted"),
        ("The draft misreported $750 as $900.", "asserted quoted"),
        ("The draft said that the rent is $900.", "asserted"),
        ("The bank wrongly charged 400 customers.", "asserted"),
        ("In 12% of cases the answer was wrong.", "asserted"),
        ("If the rent were $900, the deposit of $300 would be low.", "supposed asserted"),
        ("Suppose that it has 40 rooms.", "supposed"),
        ("If I have understood the lease, the rent is $900.", "asserted"),
        ("If I'm not mistaken the rent is $900.", "asserted"),
        ("If we add $900 of rent, it is a lot.", "asserted"),
        ("The rent is $900 if paid early.", "asserted"),
        ('{"name": "simulate_rent", "args": {"rent": 900}, "note": "The deposit is $300."}', "supposed asserted"),
        ('{"name": "send_invoice", "args": {"rent": 900}}', "asserted"),
    ],
)
def test_mood(text, expected):
    assert [figure.mood for figure in read_figures(text)[0]] == expected.split()


@pytest.mark.parametrize(
    "text, expected",
    [
        ("Rent slid to $750.", [-1]),
        ("Rent was $750, up from $700.", [0, 1]),
        ("Rent rose from $700 to $750.", [1, 1]),
        ("Rent fell 6% to $750 from $800.", [0, -1, -1]),
        ("It cut its outlook to $40 million.", [-1]),
        ("It raised its outlook to $40 million to $42 million.", [1, 1]),
        ("Rent was $750, a decrease from $800.", [0, -1]),
        ("Rent went from $700 to $750.", [0, 0]),
        ("Rent rose 4%, bringing the total to $900.", [0, 0]),
        ("Rent rose by $50.", [0]),
        ("Rent did not fall to $750.", [0]),
        ("Rent fell, and the deposit came to $300.", [0]),
        ("Rent fell sharply compared to $800 a year ago.", [0]),
        ("The loss narrowed to $5 million.", [0]),
        ("It raised $5 million from 40 backers.", [0, 0]),
        ("The cuts apply to 40 sites.", [0]),
    ],
)
def test_trend(text, expected):
    assert [figure.trend for figure in read_figures(text)[0]] == expected
