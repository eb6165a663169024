"""Which words a figure takes as its own."""

import pytest

from boundary_gate import extract_claims
from boundary_gate.language.claims import read_figures


def labels(text):
    return [" ".join(sorted(figure.label)) for figure in read_figures(text)[0]]


@pytest.mark.parametrize(
    "text, expected",
    [
        ("Left: 80 bolts - 30 nuts + 12 = 62", ["bolt", "nut", ""]),
        ("The yard ordered 80 - 30 = 50 crates.", ["", ""]),
        ("Yield = (honey / hives) * 100 = (60 / 15) * 100 = 400", ["honey", "hive"]),
        ("Yield = honey / hives = 60 - 15 = 45", ["", ""]),
        ("Spare = beds - guests = 90 - 40 - 20 = 30", ["", "", ""]),
        ("**Spare (beds - guests)**\n- Inn: 90 - 40 = 50", ["bed", "guest"]),
        ("Net margin = $30 / $600 = 5%", ["@net_income", "@revenue"]),
        ("Change in net margin = $30 / $600 = 5%", ["", ""]),
        ("Capex as a % of sales: (30 / 600) * 100 = 5%", ["@capex", "@revenue"]),
    ],
)
def test_operands(text, expected):
    assert labels(text)[: len(expected)] == expected


def test_an_operand_takes_the_year_of_its_name():
    claims = extract_claims("Change = 2024 rent - 2022 rent = $900 - $700 = $200")
    assert [claim.period.year for claim in claims[:2]] == [2024, 2022]


@pytest.mark.parametrize(
    "text, last",
    [
        ("Gross margin fell 2 points to 31% amid dearer flour.", "@gross_margin"),
        ("Gross margin fell 2 points to 31% on higher wages.", "@gross_margin"),
        ("Gross margin fell 2 points to 31% on bread.", "bread"),
        ("Of $900 in sales, Bakery was $400.", "@revenue bakeri"),
        ("After $900 in sales, Bakery was $400.", "bakeri"),
        ("Operations yielded $70 in cash.", "@operating_cash_flow yield"),
        ("CFO was $70.", "@operating_cash_flow"),
        ("The CFO was paid $70.", "cfo pay"),
        ("It had $70 of cash, cash equivalents, and bonds.", "@cash bond"),
        ("It had $70 of cash, and bonds were sold.", "@cash"),
    ],
)
def test_item(text, last):
    assert labels(text)[-1] == last


@pytest.mark.parametrize(
    "text, expected",
    [
        ("Oak (n=40) vs. Elm (n=41)\n\n- Rot: 12% vs. 19%", ["oak rot", "elm rot"]),
        ("Rot, oak vs elm: 12% vs 19%", ["oak rot", "elm rot"]),
        ("Rot (oak / elm)\n- Kent: 12% / 19%", ["kent oak", "elm kent"]),
        ("Shops (sales / capex)\n\nLeeds 120 / 19", ["@revenue leed", "@capex leed"]),
        ("## Oak vs elm\n- Oak rot: 12% vs 19%", ["oak rot", "oak rot"]),
        ("## Oak vs elm\n- Rot: 1% vs 2%\n\n## Hedges\n- Rot: 12% vs 19%", ["rot", "rot"]),
        ("Dose (mg/kg)\n- Calves: 12 / 19", ["calv", "calv"]),
        ("Rot was 12% and 19% in oak and elm, respectively.", ["oak rot", "elm rot"]),
        ("Girth was 12 ± 3 cm in oak.", ["girth oak", "girth oak"]),
    ],
)
def test_sides(text, expected):
    assert labels(text)[-2:] == expected


def test_the_second_side_is_not_last_year():
    paired, plain = (extract_claims(f"## Rot, 2020{sides}\n- Kent: 12% / 19%") for sides in (" (oak / elm)", ""))
    assert (paired[1].period.year, plain[1].period.year) == (2020, 2019)


@pytest.mark.parametrize(
    "text, describing",
    [
        ("Zone 4 cast 900 ballots.", [True, False]),
        ("The zone added 4 booths and 900 ballots.", [False, False]),
        ("Rot fell 40% after three to six months.", [False, True, True]),
        ("The wait was two weeks for 40 owners.", [False, False]),
        ("They were watched for two weeks.", [False]),
    ],
)
def test_descriptors(text, describing):
    assert [figure.describes for figure in read_figures(text)[0]] == describing


@pytest.mark.parametrize(
    "text, relation",
    [
        ("It saves up to 20% in fuel costs.", "change"),
        ("Save 20% on plums.", None),
        ("She jumped 6.4 metres.", None),
        ("The tide mark jumped by 6.4 metres.", "change"),
        ("Ann of the Garden Movement was elected with 64 votes.", None),
        ("Stock Movement was 64 crates.", "change"),
    ],
)
def test_what_only_looks_like_a_change(text, relation):
    assert extract_claims(text)[0].relation == relation


@pytest.mark.parametrize("columns, is_gap", [("Leeds | York", True), ("2024 | 2023", False)])
def test_a_difference_between_two_names_is_a_gap(columns, is_gap):
    figures, _ = read_figures(f"| Item | {columns} | Difference |\n|-|-|-|-|\n| Rent | $90 | $70 | $20 |")
    assert ("~gap" in figures[-1].cues) == is_gap


@pytest.mark.parametrize(
    "text, values",
    [
        ("The song peaked on the folk chart at #31.", [31]),
        ("It stalled after reaching No. 12.", [12]),
        ("We reached the clerk about ticket #31.", []),
        ('<crate id="7" fruit="plums" weight="12.5" price="$30"/>', [12.5, 30]),
        ('<img src="plums.png" width="300"> <chunk start="40">', []),
        ("Three-hundred and ten came.", [310]),
    ],
)
def test_what_is_a_figure(text, values):
    assert [float(claim.value) for claim in extract_claims(text)] == values


def test_an_attribute_keeps_its_place_and_its_names():
    text = '<crate fruit="plums" year="2023" price="30"/>'
    (claim,) = extract_claims(text)
    assert (text[claim.start : claim.end], claim.label, claim.period.year) == ("30", "crate plums price", 2023)
