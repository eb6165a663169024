"""Short sources of every kind, several at once, and their options."""

import pytest
from engine.checking import expect, gate_on

from boundary_gate import Gate, Source

BARE = "| Item | Amount |\n|---|---|\n| Revenue | 4,820 |\n| Net income | 612 |"
SALES = "region,orders,revenue_usd\nNorth,120,45000\nSouth,80,30000\nWest,200,75000\n"
PLANS = '{"plans": [{"name": "Basic", "monthlyPrice": 12, "churn_rate": 0.034}, {"name": "Pro", "monthlyPrice": 49}]}'
TRIAL = "| Event | Drug (n=336) | Placebo (n=330) |\n|---|---|---|\n| Nausea | 42 (12.5%) | 20 (6.1%) |"
LEASE = "The tenant must give thirty (30) days' notice. The deposit is £4,500. The monthly rent is £1,500."
CHUNK = """(In thousands)      Three months ended June 30,    Six months ended June 30,
                        2024        2023            2024        2023
Net sales             $8,140      $7,215         $15,930     $14,080
Net income               912         655           1,704       1,290
"""


@pytest.mark.parametrize(
    "source, text",
    [
        (SALES, "North had «120|verified» orders and South had «200|refuted|80» orders."),
        (SALES, "Total revenue was «$150,000|derived»."),
        (SALES, "Total revenue was «$160,000|refuted»."),
        (SALES, "Average revenue per region was «$50,000|derived»."),
        (SALES, "West made up «50%|derived» of revenue."),
        (SALES, "East had «120|not true» orders."),
        (PLANS, "The Pro plan's monthly price is «$49|verified»."),
        (PLANS, "The Pro plan's monthly price is «$12|refuted|$49»."),
        (PLANS, "Basic has a churn rate of «3.4%|verified»."),
        (PLANS, "Basic has a churn rate of «0.034%|refuted»."),
        (PLANS, "Pro has a churn rate of «3.4%|not true»."),
        (TRIAL, "Nausea occurred in «12.5%|verified» of the drug group and «6.1%|verified» of the placebo group."),
        (TRIAL, "Nausea occurred in «12.5%|refuted?|6.1%» of the placebo group."),
        (TRIAL, "Headache occurred in «12.5%|not true» of the drug group."),
        (LEASE, "The notice period is «30 days|verified»."),
        (LEASE, "The tenant must give «60 days|refuted» of notice."),
        (LEASE, "The deposit is «£1,500|refuted|£4,500»."),
        (LEASE, "The deposit is «$4,500|refuted»."),
        (CHUNK, "Net sales were «$8.14 million|verified» in Q2 2024."),
        (CHUNK, "Net sales were «$15.93 million|refuted|$8.14 million» in Q2 2024."),
        (CHUNK, "Net sales were «$15.93 million|verified» in the first half of 2024."),
        (CHUNK, "Net sales were «$8.14 billion|refuted» in Q2 2024."),
        ("The daily dose is 250 mcg.", "The daily dose is «0.25 mg|verified»."),
        ("The daily dose is 250 mcg.", "The daily dose is «250 mg|refuted|0.25 mg»."),
        ("The daily dose is 250 mcg.", "The daily dose is «250 ml|not true»."),
        ("The tank holds 1.5 litres.", "The tank holds «1,500 mL|verified»."),
        ("The route is 10 miles long.", "The route is «16.1 km|verified» long."),
        ("The route is 10 miles long.", "The route is «10 km|refuted» long."),
        ("The outage lasted 90 minutes.", "The outage lasted «1.5 hours|verified»."),
        ("The plant generated 2.4 GWh.", "The plant generated «2,400 MWh|verified»."),
        ("The plant generated 2.4 GWh.", "The plant generated «2.4 GW|not true»."),
        ("The storage quota is 2 TB.", "The storage quota is «2 GB|refuted»."),
        ("The download speed is 100 Mbps.", "The download speed is «100 MB/s|not true»."),
        ("The monthly rent is $1,500.", "The annual rent is «$1,500|not true»."),
        ("The monthly rent is $1,500.", "The annual rent is «$18,000|not false»."),
        ("Profit was ₹12 crore.", "Profit was «₹120 million|verified»."),
        ("Profit was ₹12 crore.", "Profit was «₹12 lakh|refuted»."),
        ("The effect was significant (p = 0.03).", "The effect was significant (p < «0.01|refuted»)."),
        ("we shipped twenty five thousand units", "They shipped «25,000|verified» units."),
        ("The fire killed 3 people and injured 17.", "The fire injured «17|verified» people."),
        ("The fire killed 3 people and injured 17.", "The fire killed «17|not true» people."),
        ("Revenue was over $5 billion.", "Revenue was «$5.4 billion|unverified»."),
        ("Revenue was $4.8 billion.", "Revenue was «$4,820 million|not false»."),
        (BARE, "Revenue was «$4,820 million|not false»."),
        (BARE, "Revenue was «$4.82 billion|not false»."),
        (SALES, "There were «200|not true» orders in total."),
        (SALES, "Average revenue was «$45,000|not true»."),
        (SALES, "North and South together had «200|derived» orders."),
        (LEASE, "The tenant must give «30 months|not true» of notice."),
        (CHUNK, "Net sales were «$8.14 million|not true» for the full year 2024."),
        ("Revenue rose 5% in 2024.", "Revenue fell «5%|refuted» in 2024."),
        ("Revenue is expected to be $5 million in 2025.", "Revenue was «$5 million|not true» in 2024."),
        ("The high was 20°C.", "The high was «68°F|not false»."),
        (SALES, "Total revenue was «$75,000|refuted»."),
        (SALES, "West had total revenue of «$75,000|verified»."),
        (SALES, "North made up «50%|refuted?|30%» of revenue."),
        ("Revenue rose by $5 million in 2024.", "Revenue was «$5 million|not true» in 2024."),
        ("Revenue rose by $5 million in 2024.", "Revenue was up «$5 million|verified» in 2024."),
        ("The low was -5°C.", "The low was «5°C|refuted»."),
        ("The low was -5°C.", "The low was «-5°C|verified»."),
        ("The effect was significant (p = 0.003).", "The effect was significant (p < «0.01|verified»)."),
        ("The effect was significant (p = 0.003).", "The effect was significant (p < «0.001|refuted»)."),
    ],
)
def test_short_sources(source, text):
    expect(gate_on(source), text)


@pytest.mark.parametrize(
    "options, text",
    [
        ({"scale": "millions"}, "Revenue was «$4.82 billion|verified»."),
        ({"scale": 1000}, "Revenue was «$4.82 billion|refuted»."),
        ({"period": 2024}, "Revenue was «4,820|verified» in 2024."),
        ({"period": 2024}, "Revenue was «4,820|not true» in 2023."),
        ({"period": "Q3 2024"}, "Revenue was «4,820|not true» in Q2 2024."),
        ({"currency": "EUR"}, "Revenue was «€4,820|verified»."),
        ({"currency": "EUR"}, "Revenue was «$4,820|refuted»."),
        ({"entity": "Norvale"}, "Norvale's revenue was «4,820|verified»."),
        ({"entity": "Norvale"}, "Halden's revenue was «4,820|not true»."),
        ({"decimal": ","}, "Revenue was «4.82|verified»."),
        ({"decimal": ","}, "Revenue was «4820|not true»."),
    ],
)
def test_options_fill_in_what_an_excerpt_leaves_out(options, text):
    expect(gate_on(BARE, **options), text)


@pytest.mark.parametrize(
    "text",
    [
        "Norvale's revenue was «$480 million|verified» in 2024.",
        "Norvale's revenue was «$910 million|refuted|$480 million» in 2024.",
        "Norvale's revenue was «$430 million|refuted|$480 million» in 2024.",
        "In 2024 Halden had revenue of «$910 million|verified» and Norvale «$480 million|verified».",
        "Halden's revenue was «$430 million|not true» in 2023.",
        "Revenue was «$700 million|not true|none» in 2024.",
        "Norvale's revenue grew «11.6%|derived» in 2024.",
    ],
)
def test_one_source_does_not_verify_anothers_figure(text):
    figures = [("Norvale", 2024, 480), ("Norvale", 2023, 430), ("Halden", 2024, 910)]
    sources = [Source.from_text(f"Revenue was ${n} million.", entity=who, period=year) for who, year, n in figures]
    expect(Gate(sources), text)


@pytest.mark.parametrize(
    "aliases, text",
    [
        ({"takings": "revenue"}, "Takings were «4,820|verified»."),
        ({"revenue": ["takings", "receipts"]}, "Takings were «4,820|verified»."),
        (None, "Takings were «5,000,123|unverified»."),
        ({"revenue": ["takings", "receipts"]}, "Takings were «612|refuted?|4,820»."),
    ],
)
def test_aliases(aliases, text):
    expect(Gate(Source.from_text(BARE), aliases=aliases), text)


@pytest.mark.parametrize(
    "source, place",
    [
        (SALES, "2"),
        ('{"north": {"orders": 120}}', "north.orders"),
    ],
)
def test_evidence_gives_the_row_or_path(source, place):
    assert place in gate_on(source).check("North had 120 orders.").findings[0].evidence[0].cell
