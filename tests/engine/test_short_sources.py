"""Free wording against short sources: words, neighbours, and figures worked out from facts side by side."""

import pytest
from engine.checking import expect, gate_on

DEPOTS = """depot,vans,parcels,late_parcels,fuel_cost_gbp
Ashby,14,8420,211,3160.50
Brigg,9,5130,347,2275.00
Corby,22,12960,158,4890.25
Deal,6,3310,94,1402.75
"""
KILNS = """The east kiln fired 640 tiles and used 185 kWh. It cooled for 14 hours.

The west kiln fired 910 tiles and used 260 kWh. It cooled for 19 hours.

Glaze cost £4,350 against a budget of £3,900. The maker will refund up to £750 for cracked tiles."""


@pytest.mark.parametrize(
    "source, text",
    [
        (DEPOTS, "Brigg is the worry. It ran 9 vans, and «347|verified» parcels were late."),
        (DEPOTS, "Brigg is the worry. It ran 9 vans, and «211|refuted|347» parcels were late."),
        (DEPOTS, "Corby handled «12,690|refuted|12,960» parcels."),
        (DEPOTS, "Corby handled 12,960 parcels and Deal «3,310|verified»."),
        (DEPOTS, "Corby handled 12,960 parcels and Deal «5,130|refuted|3,310»."),
        (DEPOTS, "Epsom handled «310|unverified» complaints."),
        (KILNS, "The west kiln turned out 910 tiles on «260 kWh|verified»."),
        (KILNS, "The west kiln turned out 910 tiles on «185 kWh|refuted|260 kWh»."),
        (KILNS, "The west kiln used «260 MWh|refuted|0.26 MWh»."),
        (KILNS, "The maker refunds up to «£750|verified» for cracked tiles."),
        (KILNS, "The maker refunds up to «£950|refuted|£750» for cracked tiles."),
        (KILNS, "Glaze cost less than «£4,500|not false»."),
    ],
)
def test_the_words_and_the_neighbours_choose_the_fact(source, text):
    expect(gate_on(source), text)


@pytest.mark.parametrize(
    "source, text",
    [
        (KILNS, "Glaze ran «£450|derived» over budget."),
        (KILNS, "Glaze ran «£540|not true» over budget."),
        (DEPOTS, "Brigg's late rate was «6.8%|derived»."),
        (DEPOTS, "Brigg's late rate was «8.6%|not true»."),
        (DEPOTS, "The depots run «51|derived» vans between them."),
        (DEPOTS, "The depots run «53|not true» vans between them."),
        (DEPOTS, "Brigg had «374|refuted» late parcels, a late rate of «7.3%|tainted|6.8%?»."),
        (DEPOTS, "My guess for Brigg's late rate is «7%|unverified»."),
        ("Storage plan: $35 per month", "Storage costs «$420|derived» a year."),
    ],
)
def test_a_figure_is_worked_out_from_facts_that_stand_together(source, text):
    expect(gate_on(source), text)


@pytest.mark.parametrize(
    "source, text",
    [
        ("order_month,orders\n2024-01,3120\n2024-02,2875\n", "February 2024 had «2,875|verified» orders."),
        ("school,meals_sep,meals_oct\nElm,6120,5480\nOak,3340,3010\n", "Elm served «5,480|verified» meals in October."),
        ("school,meals_sep,meals_oct\nElm,6120,5480\nOak,3340,3010\n", "Elm served «6,120|refuted» meals in October."),
        ('{"penalty_cents_per_box": 300}', "The penalty is «$3|verified» a box."),
        ('[{"payee": "A", "fee": 7360}, {"payee": "B", "fee": 4625}]', "B's fee was «£46.25|not false»."),
        ('{"visibility_m": 8000, "humidity_pct": 83}', "Visibility is «8 km|not false»."),
        ("| Plot | Yield (t/ha) |\n|---|---|\n| Rye | 10.1 |\n| Oat | 11.6 |", "Rye yielded «10,100 kg/ha|verified»."),
        ("| Sample | Mass (g) |\n|---|---|\n| Clay | 12.6 |\n| Silt | 8.35 |", "The silt weighed «835 g|refuted»."),
        ("Population: 236 400\nHouseholds: 98 150", "There are «98,150|verified» households."),
        ("A loan of CHF 25'000 is due.\n\n| CHF | 2024 |\n|---|---|\n| Revenue | 1'400'000 |",
         "Revenue was «CHF 1.4 million|verified»."),
        ("Revenue was 14.7 million pounds.", "Revenue was «£14.7 million|verified»."),
        ("Purchase order 5820 covers 140 chairs.", "The purchase order costs «$5,820|unverified»."),
        ("Overtime came to 310 hours.", "Staff worked «310|verified» overtime hours."),
    ],
)  # fmt: skip
def test_keys_and_units_are_read_as_people_write_them(source, text):
    expect(gate_on(source), text)


def test_values_too_far_apart_to_divide_raise_nothing():
    expect(gate_on('{"plan": {"quota": 1e308, "users": 4}}'), "The plan's quota is «1e-99|not true».")


@pytest.mark.parametrize(("row", "verdict"), [("Contributed equity", "not false"), ("Total equity", "refuted")])
def test_contributed_equity_is_only_a_part_of_equity(row, verdict):
    source = f"| $ thousand | 2025 | 2024 |\n|---|---|---|\n| {row} | 26,310 | 24,905 |\n| Goodwill | 4,118 | 3,870 |"
    expect(gate_on(source), f"Total equity in 2025 was «$41,260 thousand|{verdict}».")
