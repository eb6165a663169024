"""The item, basis, period and role of a figure in prose about results and guidance."""

import pytest

from boundary_gate import Source
from boundary_gate.language.claims import read_figures
from boundary_gate.language.parse.vocabulary import stem

ADJUSTED, STEADY = stem("adjusted"), stem("constantcurrency")


def figures(text):
    return read_figures(text)[0]


def figure(text, written):
    return next(each for each in figures(text) if text[each.start : each.end] == written)


def items(each):
    return {term for term in each.label if term[0] == "@"}


def period(each):
    return str(each.when and each.when.public())


@pytest.mark.parametrize(
    "text, written, item",
    [
        ("The net loss was $7 million, or $0.14 per basic and diluted share.", "$0.14", "@eps"),
        ("Operating earnings were $1.12 a share.", "$1.12", "@eps"),
        ("Operating earnings were $112 million.", "$112 million", "@operating_income"),
        ("Income from continuing operations was $1.12 per share.", "$1.12", "@eps"),
        ("Funds from operations were $0.57 per fully diluted share.", "$0.57", "@ffo_per_share"),
        ("Adjusted FFO came to $0.57 a share.", "$0.57", "@affo_per_share"),
        ("FFO came to $57 million.", "$57 million", "@ffo"),
        ("EPS was $0.31, against a loss of $0.12.", "$0.12", "@eps"),
        ("EPS was $0.31, against a loss of $12 million.", "$12 million", "@profit"),
        ("Operating income was $31 million, or $1.13.", "$1.13", "@eps"),
        ("EPS was $0.88. As adjusted, we earned $1.03.", "$1.03", "@eps"),
        ("The stall opened at noon. We earned $1.03.", "$1.03", "@profit"),
        ("We paid a dividend of $0.30 per share, or $12 million.", "$12 million", "@dividends"),
        ("We paid a dividend of $0.30 per share, up from $0.28.", "$0.28", "@dividends_per_share"),
        ("We expect FFO of $4.10 to $4.20 per share.", "$4.10", "@ffo_per_share"),
        ("At $7.2 million, sales were up 4%.", "$7.2 million", "@revenue"),
        ("Sales, including $2 million from Peru, were $9 million.", "$9 million", "@revenue"),
        ("Sales, excluding fuel, were $9 million.", "$9 million", "@revenue"),
        ("We used cash of $9 million in operating activities.", "$9 million", "@operating_cash_flow"),
        ("A tax refund added $0.04 to EPS.", "$0.04", "@eps"),
        ("Capex was $40 million, or 7% of sales, down $8 million.", "$8 million", "@capex"),
        ("It had 410 and 380 employees in 2023 and 2022, respectively.", "410", "@employees"),
    ],
)
def test_item(text, written, item):
    assert items(figure(text, written)) == {item}


@pytest.mark.parametrize(
    "text, bases",
    [
        ("Excluding these charges, EPS was $1.30.", [ADJUSTED]),
        ("Excluding Peru, EPS was $1.30.", [None]),
        ("Net of this item, we earned $1.30 a share.", [ADJUSTED]),
        ("EPS was $1.30, excluding one-time items.", [ADJUSTED]),
        ("EPS $1.10; ex-items $1.30", [None, ADJUSTED]),
        ("EPS was $1.10 (GAAP) and $1.30 (non-GAAP).", ["gaap", ADJUSTED]),
        ("Gross margin was 31% on a GAAP basis and 34% on a non-GAAP basis.", ["gaap", ADJUSTED]),
        ("EPS will be $1 to $2 on a GAAP basis and $3 to $4 on a non-GAAP basis.", ["gaap"] * 2 + [ADJUSTED] * 2),
        ("On an adjusted basis, EBITDA was $9M, EPS was $1.30 and sales were $40M.", [ADJUSTED, ADJUSTED, None]),
        ("Adjusted net income was $9 million, or $1.30 diluted earnings per share.", [ADJUSTED, ADJUSTED]),
        ("Sales rose 6% as reported and 4% in constant currency.", [None, STEADY]),
        ("Organic sales rose 6%.", ["organic"]),
        ("Non-organic sales rose 6%.", [None]),
    ],
)
def test_basis(text, bases):
    said = [each.label & {ADJUSTED, STEADY, "gaap", "organic"} for each in figures(text)]
    assert said == [{basis} - {None} for basis in bases]
    assert all(items(each) for each in figures(text))


@pytest.mark.parametrize(
    "text, roles",
    [
        ("We now see sales of $9.4 billion, up from our initial guide of $9.1 billion.", "-P"),
        ("Sales were $9.4 billion, above our guidance of $9.1 billion.", "-V"),
        ("We narrowed our EPS outlook to $4.10 to $4.20 from $4.00 to $4.30.", "--PP"),
        ("We are raising EPS guidance from $4.00-$4.30 to $4.40-$4.60.", "PP--"),
        ("We raised EPS guidance from a range of $4.00 to $4.30 to a new range of $4.40 to $4.60.", "PP--"),
        ("EPS is now between $3 and $3.40, down from $3.50 to $3.90.", "--PP"),
        ("EPS could range from $1 to $2 in Q1 and from $3 to $4 in Q2.", "----"),
        ("Sales rose from $4 to $5, and profit from $1 to $2.", "V-V-"),
        ("Sales were $23 million, 5% higher than last year's sales of $22 million.", "--V"),
        ("Sales were $23 million, 5% higher than last year's capex of $22 million.", "---"),
        ("EPS was $0.50 per share, compared to $0.40 per share.", "-V"),
        ("Net income was $9M, or $2 a share, compared to $5M and $1 per share in 2020.", "--VV"),
        ("Sales were $9M, compared to $5M in Q1 and $4M in Q2.", "-VV"),
        ("Sales were $9M, compared to $5M in Q1 and $4M was paid in Q2.", "-V-"),
        ("That compares with $8M in Q2 and $7M a year ago.", "VV"),
        ("Sees FY sales $5.9 bln, had seen $6.1 bln", "-P"),
        ("Cash was $7M in comparison to $8M.", "-V"),
        ("A $3 million loss turned into a $2 million profit.", "V-"),
    ],
)
def test_role_in_a_comparison(text, roles):
    """P is earlier guidance, and V any other value that is compared with."""
    assert "".join("-" if not f.versus else "P" if "prior" in f.label else "V" for f in figures(text)) == roles


@pytest.mark.parametrize(
    "text, written, expected",
    [
        ("Q2 2023 sales were $9M, against $8M in Q1 and $7M in the prior year's second quarter.", "$7M", "Q2 2022"),
        ("Q2 2023 sales were $9M, against $7M in the year ago quarter.", "$7M", "Q2 2022"),
        ("Q2 2023 sales were $9M, against $7M in 2021's fourth quarter.", "$7M", "Q4 2021"),
        ("Sales were $9M in the first quarter of '22.", "$9M", "Q1 2022"),
        ("Sales were $9M, in a deal for '22 trucks'.", "$9M", "None"),
        ("Raising 2024 EPS guidance from $4.00-$4.30 to $4.40-$4.60.", "$4.00", "2024"),
        ("Sales were $4M in Q3 2023 and $9M in Q4 2023, up 5% and 7%, respectively.", "5%", "Q3 2023"),
        ("2023 sales growth = (520 - 480) / 480 = 8.3%", "480", "2022"),
        ("2023 sales growth = (520 - 480) / 480 = 8.3%", "520", "2023"),
        ("Sales growth from 2020 to 2023 = 520 / 480 - 1 = 8.3%", "480", "2020"),
        ("2023 change in backlog = 520 - 480 = 40", "480", "2023"),
        ("2023 sales decline = (520 - 480) / 520 = 7.7%", "520", "2022"),
        ("2023 sales difference = (520 - 480) / 480 = 8.3%", "480", "2023"),
        ("2023 gross margin = (520 - 480) / 520 = 7.7%", "520", "2023"),
        ("Orla's Q1 2022 sales were $5M. Benn's Q3 2023 sales were $2M. Orla's debt was $1M.", "$1M", "Q1 2022"),
        ("Orla's Q1 2022 sales were $5M. In Q3 2023, sales were $2M. Orla's debt was $1M.", "$1M", "Q3 2023"),
    ],
)
def test_period(text, written, expected):
    assert period(figure(text, written)) == expected


@pytest.mark.parametrize(
    "text, changes",
    [
        ("We raised our EPS guidance by $0.10 to $4.50.", [True, False]),
        ("We expect sales to increase by $10 million to $15 million.", [True, True]),
        ("We expect 4% to 6% sales growth.", [True, True]),
        ("Sales were $50 million, which was $5 million or 11% higher than last year.", [False, True, True]),
        ("Sales were $50 million, or 11% higher than last year.", [False, True]),
        ("Cash fell by $2 million and ended the year at $7 million.", [True, False]),
    ],
)
def test_change_or_level(text, changes):
    assert [each.relation == "change" for each in figures(text)] == changes


@pytest.mark.parametrize(
    "text, spans",
    [
        ("Sales rose 9% sequentially and 14% from a year ago.", ["~sequential", "~yearly"]),
        ("Sales rose 9% sequentially and 14% year over year.", ["~sequential", "~yearly"]),
        ("Sales rose $4 million, or 16%, over prior year.", ["~yearly", "~yearly"]),
        ("Sales rose 3% on year.", ["~yearly"]),
        ("Sales rose 3% on year-end orders.", [None]),
        ("Sales rose 3% over the prior quarter.", ["~sequential"]),
        ("Q3 2023 sales rose 3% from Q2 2023 and 8% from Q3 2022.", ["~sequential", "~yearly"]),
        ("Q3 2023 sales rose 3% from Q1 2023.", [None]),
        ("Sales rose 3% from the prior period.", [None]),
    ],
)
def test_what_a_change_is_measured_from(text, spans):
    assert [each.cues & {"~yearly", "~sequential"} for each in figures(text)] == [{span} - {None} for span in spans]


@pytest.mark.parametrize("move, sign", [("rise or fall", 0), ("slip or fall", -1)])
def test_a_move_either_way_has_no_sign(move, sign):
    assert figures(f"Rates may {move} by 200 basis points.")[0].sign == sign


def test_what_was_expected_ends_at_a_semicolon():
    assert "~forecast" not in figure("EPS $2 vs $1 expected; sales $9M", "$9M").cues
    assert "~forecast" in figure("We expect EPS of $2; sales of $9M", "$9M").cues


def test_the_other_side_of_a_comparison_is_not_the_first_names():
    assert "orla" not in figure("Orla had 900 employees, compared with 700 at Benn.", "700").subject


@pytest.mark.parametrize(
    "text, millions",
    [
        ("We expect revenue of $80 million, plus or minus $5 million.", [80, 75, 85, 5]),
        ("We expect revenue of $1.2 billion +/- $50 million.", [1200, 1150, 1250, 50]),
        ("The mean cost was $80 million ± $5 million.", [80, 5]),
    ],
)
def test_guidance_with_a_margin_also_gives_its_ends(text, millions):
    facts = Source.from_bytes(text.encode(), name="call.txt").facts()
    assert [fact.value / 10**6 for fact in facts] == millions
