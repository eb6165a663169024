"""Whose figure it is, for which period and on what basis, in the forms that long handoffs take."""

import pytest

from boundary_gate.language.claims import read_figures
from boundary_gate.language.claims.timing import Timeline
from boundary_gate.language.parse.periods import When
from boundary_gate.language.parse.tokens import label_terms


def figure(text, written):
    return next(each for each in read_figures(text)[0] if text[each.start : each.end] == written)


def terms(words):
    return set(label_terms(words))


@pytest.mark.parametrize(
    "text, written, period",
    [
        ("Rent, 2021 / 2022 / 2023:\n- North: $41 / $52 / $63", "$52", "2022"),
        ("Acme, 1Q24 | 4Q23 | 1Q23\nSales: $41M | $52M | $63M\nRent: $4M | $5M | $6M", "$52M", "Q4 2023"),
        ("## 2021 to 2023\n- Rent: $55 vs $40", "$55", "2023"),
        ("| Site | July 2024 | August |\n|-|-|-|\n| Quay | 14.5 | 19.5 |", "14.5", "July 2024"),
        ("| Site | July | August |\n|-|-|-|\n| Quay | 14.5 | 19.5 |", "19.5", "August"),
        ("In 2024:\n- April: $40\n- May: $55", "$55", "May 2024"),
        ("May cause drowsiness in 5% of users.", "5%", "None"),
        ("Elmton built 960 homes in 2011-2021.", "960", "2021"),
        ("From the FY2019 10-K: sales $40M.\n\nFrom the FY2023 10-K: sales $55M.", "$55M", "2023"),
        ("In 2021 sales were $40M. Rent was $5M, as the FY2023 10-K shows.", "$5M", "2021"),
        ("Sales in 2023 were $55M, against $40M the year before. Rent was $5M. In 2019 it was $2M.", "$5M", "2023"),
        ("In 2023 stock was $15M above its 2019 level.", "$15M", "2023"),
        ("In August rent was 4.5 times the July level.", "4.5 times", "August"),
        ("EPS was $0.30 in Q2 2023, compared to EPS of $0.20 for the same period in 2022.", "$0.20", "Q2 2022"),
        ("EPS was $0.30 in Q2 2023, compared to EPS of $0.90 in 2022.", "$0.90", "2022"),
        ("In Q1 2024 it earned $5M. It made $4M in the same quarter of 2023.", "$4M", "Q1 2023"),
        ("In 2023 profit rose to $55M, or 15% of sales, compared to $40M, or 17% of sales.", "17%", "2022"),
        ("Profit was $55M, or $0.30 a share, in 2023, compared with $40M, or $0.20 a share, in 2022.", "$55M", "2023"),
        ("Profit was $55M, or $0.30 a share, in 2023, compared with $40M, or $0.20 a share, in 2022.", "$40M", "2022"),
        ("It lost $3M in 2023, after earning $2M on $26M in 2022.", "$2M", "2022"),
        ("June 2023 quarter sales were $55M.", "$55M", "3 months to June 2023"),
        ("Over the 12 months to June 2024 it shipped 900 crates.", "900", "12 months to June 2024"),
        ("In 2024 sales grew 5% over 2023.", "5%", "2024"),
        ("In 2023 the risk ratio was 0.82 (0.77-0.88).", "0.88", "2023"),
        ("In 2023 they gained 2.5 kg (5.5 lb).", "(5.5 lb)", "2023"),
        ("In 2023 they gained 2.5 kg (2.1 kg).", "(2.1 kg)", "2022"),
        ('{"year": 2023, "sales": 5500, "sales_prior_year": 4800}', "4800", "2022"),
        ('{"month": "2023-09", "sales": 5500}', "5500", "September 2023"),
        ('{"price_change_2023_pct": 3.5}', "3.5", "2023"),
        ("# Acme reports 2023 results and gives its 2024 outlook\n- Sales: $55M", "$55M", "2023"),
        ("# Q1 2024 results\n## Outlook\n- Tax rate: 20%", "20%", "2024"),
        ("# Q1 2024 results\n## Costs\n- Tax rate: 20%", "20%", "Q1 2024"),
        ("Acme, 1Q23 → 2Q23 → 2Q24\nFees: $41M → $52M → $63M", "$52M", "Q2 2023"),
        ("## 2021 vs 2023\n- Rent: $40 vs $55", "$40", "2021"),
        ("## Q1 2024 results (reported April 25, 2024)\n- Rent: $55", "$55", "Q1 2024"),
        ("## Rent (reported April 25, 2024)\n- North: $55", "$55", "April 25, 2024"),
        ("## Q3 2023 (13 weeks ended October 28, 2023)\n- Rent: $55", "$55", "Q3 2023"),
        ("**Top 3 sites (Q2 2024)**\n1. Quay: $55", "$55", "Q2 2024"),
        ("In 2024 rent was $55. Two years earlier it was $40.", "$40", "2022"),
        ("In 2024 rent was up $15 on the prior year.", "$15", "2024"),
        ("In 2024 holders benefited from $9M in buybacks.", "$9M", "2024"),
        ("In 2024 payouts rose from $9M in buybacks to $12M.", "$9M", "2023"),
        ("As previously reported, 2023 rent was $5M.", "$5M", "2023"),
    ],
)
def test_periods(text, written, period):
    assert str(figure(text, written).claim(text).period) == period


def test_a_little_guidance_is_not_the_next_handoffs_topic():
    year, quarter = When(2023), When(2024, 1, months=3)
    for periods, topic in (([year] * 10 + [quarter] * 3, year), ([year] * 5 + [quarter] * 4, quarter)):
        timeline = Timeline()
        timeline.recall(periods)
        assert timeline.topic == topic


@pytest.mark.parametrize(
    "text, written, has, lacks",
    [
        ("- Revenue / marketing / rent: $60M / $5M / $2M", "$5M", "marketing", "revenue, rent"),
        ("North and South sold 40 and 55, in that order.", "55", "South", "North"),
        ("| Unit | Sales 2023 | YoY |\n|-|-|-|\n| Rail | $55M | +3% |", "+3%", "Rail sales", ""),
        ("| Unit | Sales 2023 | Staff growth |\n|-|-|-|\n| Rail | $55M | +3% |", "+3%", "Rail", "sales"),
        ("| | Oak | Elm |\n|-|-|-|\n| Height | unknown | 12 m |\n| Girth | 3 m | 2 m |", "12 m", "Elm", "unknown"),
        ('[{"drug": "Zorvan", "doses": 40}, {"drug": "Melpra", "doses": 55}]', "55", "Melpra", "Zorvan"),
        ("Rail earned $2M on $26M.", "$26M", "revenue", "profit"),
        ("Rail spent $2M on $26M of track.", "$26M", "track", "revenue"),
        ("Rail lost $2M.", "$2M", "profit", ""),
        ("Comparable sales (stores open 14 months and online) rose 8%.", "8%", "comparable sales", "online"),
        ("It used $2M in cash from operations and paid dividends of $1M.", "$1M", "dividends", "cash from operations"),
        ("It guides to earnings of $1.10 to $1.20 per share.", "$1.10", "EPS", ""),
        ("Net income of $300 million or $6.02 per share.", "$300 million", "net income", "EPS"),
        ("Rail's sales rose 3% against 1% for the company as a whole.", "1%", "sales", "Rail"),
        ("**Non-GAAP results**\n- Gross margin: 47%\n- Revenue: $55M", "47%", "adjusted", ""),
        ("**Non-GAAP results**\n- Gross margin: 47%\n- Revenue: $55M", "$55M", "revenue", "adjusted"),
        ("**Non-GAAP reconciliation**\n- Net income: $8M", "$8M", "net income", "adjusted"),
        ("Adjusted EPS of $1.84 was below the GAAP figure of $1.94.", "$1.94", "GAAP EPS", "adjusted"),
        ("Adjusted EPS of $1.84 was below last year's $1.94.", "$1.94", "adjusted EPS", ""),
        ("Trailing 12 months revenue was $55M.", "$55M", "TTM revenue", ""),
        ("Sales $55M; adj. EBITDA $9M.", "$9M", "adjusted EBITDA", ""),
        ("Sales were $55M, adjusted. EBITDA was $9M.", "$9M", "EBITDA", "adjusted"),
        ("US sales were $55M.", "$55M", "United States sales", ""),
        ("It gave us sales of $55M.", "$55M", "sales", "United States"),
        ("It earned $7M from operations.", "$7M", "operating income", ""),
        ("Interest expense of $7M exceeded its operating income.", "$7M", "interest expense", "operating income"),
        ('{"ticker": "ORL", "sales": 5500}', "5500", "ORL sales", ""),
        ('{"call": {"tool": "ledger", "sales": 5500}}', "5500", "sales", "ledger"),
        ('{"status": "final", "sales": 5500}', "5500", "sales", "final"),
        ("Give 30 mg/kg/dose.", "30 mg/kg", "per dose", "per day"),
    ],
)
def test_labels(text, written, has, lacks):
    label = figure(text, written).label
    assert terms(has) <= label and not terms(lacks) & label


@pytest.mark.parametrize(
    "text, written, has, lacks",
    [
        ("Net margin: Acme 7%, Bolt 9%.", "9%", "Bolt, net margin", "Acme"),
        ("Cloud grew 9% in Europe and 5% in Asia.", "5%", "Cloud Asia", "Europe"),
        ("Cloud grew 9%, but only 5% without Nimbus.", "5%", "Cloud", ""),
        ("Acme sold $55M, of which Rail was $20M.", "$20M", "Acme Rail", ""),
        ("Rail had sales of $55M. Its margin was 12%.", "12%", "Rail", ""),
        ("Rail had sales of $55M. Ferries were weak. Its margin was 12%.", "12%", "", "Rail"),
        ("- Rail: margin of 12%. Profit rose $6M.", "$6M", "Rail", ""),
        ("- Rail: margin of 12%.\n- Profit rose $6M.", "$6M", "", "Rail"),
        ('{"rail": {"revenue": {"2023": 5500}}}', "5500", "rail", ""),
    ],
)
def test_whose(text, written, has, lacks):
    found = figure(text, written)
    said = found.label | found.subject | found.scope | found.heading
    assert terms(has) <= said and not terms(lacks) & said


@pytest.mark.parametrize(
    "text, written, period, is_prior, is_forecast",
    [
        ("It raised its 2024 growth guidance from 6% to 8%.", "6%", "2024", True, True),
        ("It expects 2024 EPS of $7.30 (previously $7.20).", "$7.20", "2024", True, True),
        ("The previous 2024 outlook was for EPS of $7.20.", "$7.20", "2024", True, True),
        ("It now expects 2024 EPS of $7.30, against $6.80 in 2023.", "$6.80", "2023", False, False),
        ("In 2024 EPS was $7.30 (previously $7.20).", "$7.20", "2023", False, False),
        ("# Acme reports 2023 results; raises guidance\n- EPS: $7.30", "$7.30", "2023", False, False),
        ("In 2024 image-guided biopsy cost $7.30.", "$7.30", "2024", False, False),
        ("# Acme raises 2024 guidance\n- EPS: $7.30", "$7.30", "2024", False, True),
    ],
)
def test_guidance(text, written, period, is_prior, is_forecast):
    found = figure(text, written)
    read = str(found.claim(text).period), "prior" in found.label, "~forecast" in found.cues
    assert read == (period, is_prior, is_forecast)


@pytest.mark.parametrize(
    "text, written, is_altered",
    [
        ("Margin: Acme 7% (5% without the gain), Bolt 9%.", "5%", True),
        ("Margin: Acme 7% (5% without the gain), Bolt 9%.", "9%", False),
        ("## Acme without Rail\n- Sales: $55M", "$55M", True),
        ("## What is Acme without Rail?\n- Sales: $55M", "$55M", False),
        ("(a) Sales excluding Rail: $40M.\nNet margin: 7%.", "7%", False),
    ],
)
def test_how_far_a_cue_reaches(text, written, is_altered):
    assert ("~altered" in figure(text, written).cues) == is_altered


@pytest.mark.parametrize(
    "text, written, relation, sign",
    [
        ("Revenue: -34%", "-34%", "change", -1),
        ("Operating margin: -5%", "-5%", None, -1),
        ("Rent rose 30%, or $17M.", "$17M", "change", 1),
        ("Net income is up 50%, revenue just 11%.", "11%", "change", 1),
        ("That is 10% reported growth.", "10%", "change", 1),
        ("Price increases explain 70% of it.", "70%", "share", 0),
        ("The loss ratio was 65%.", "65%", None, 0),
        ("Sales growth slowed to 5%.", "5%", "change", 1),
        ("Growth lifted the margin to 5%.", "5%", None, 0),
        ("The dose of the eye drops is 2 mg.", "2 mg", None, 0),
        ("It has a score of 2010.", "2010", None, 0),
        ("Casual use collapses by 70%.", "70%", "change", 0),
        ("It was thought helpful by 70%.", "70%", None, 0),
        ("It overshot by $5M.", "$5M", "change", 0),
        ("It was helped by $5M of gains.", "$5M", None, 0),
        ("The three stations averaged 46 mm.", "46 mm", "average", 0),
        ("The three stations averaged 46 mm.", "three", None, 0),
        ("The two units lost $10M.", "$10M", None, -1),
        ("Alder Growth had a return of 6%.", "6%", None, 0),
        ("Sales doubled, and the company generated $2M.", "$2M", None, 0),
    ],
)
def test_relations(text, written, relation, sign):
    found = figure(text, written)
    assert (found.relation, found.sign) == (relation, sign)


@pytest.mark.parametrize(
    "text, written, trend",
    [
        ("The operating margin narrowed to 3%.", "3%", -1),
        ("The operating loss narrowed to $3M.", "$3M", 0),
        ("EPS improved to $0.46.", "$0.46", 1),
        ("It cut its growth guidance to 5% from 8%.", "5%", -1),
        ("It cut its growth guidance to 5% from 8%.", "8%", -1),
        ("Costs rose to $9M, squeezing gross margin to 31% from 36%.", "31%", 0),
        ("Growth cooled to 20% from 31%.", "31%", 0),
        ("Costs improved to $40M.", "$40M", 0),
        ("Revenue fell from $55M to $40M, and net income from $8M to $7M.", "$7M", -1),
        ("Revenue fell from $55M to $40M, and net income went from $8M to $9M.", "$9M", 0),
    ],
)
def test_trends(text, written, trend):
    assert figure(text, written).trend == trend


@pytest.mark.parametrize(
    "text, operands",
    [
        ("Rent: $60 / $50 / $40", 0),
        ("Rent: $600 / 50 / 40 = $0.30", 3),
        ("Logs: 186 GB + 71 GB of indexes", 0),
        ("95 sold + 28 closed = 123 sites", 2),
        ("Logs: 186 GB + 71 GB = 257 GB", 2),
    ],
)
def test_lists_are_not_working(text, operands):
    assert sum(each.operand_of is not None for each in read_figures(text)[0]) == operands
