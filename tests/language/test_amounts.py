"""The ways that amounts are written, each beside a near miss."""

from decimal import Decimal

import pytest

from boundary_gate import extract_claims
from boundary_gate.engine.corrections import write_correction
from boundary_gate.language.claims import read_figures
from boundary_gate.language.parse.quantities import find_quantities, read_lone_m
from boundary_gate.language.parse.units import unit_of
from boundary_gate.language.parse.vocabulary import root, stem


def read(text):
    return ", ".join(f"{c.value.normalize():f} {c.unit or ''}".strip() for c in extract_claims(text))


@pytest.mark.parametrize("a, b", [("stores", "store"), ("amortised", "amortization"), ("colours", "color")])
def test_forms_of_a_word_share_a_stem(a, b):
    assert stem(a) == stem(b)


@pytest.mark.parametrize("a, b", [("care", "car"), ("plane", "plan"), ("active", "activity")])
def test_other_words_do_not(a, b):
    assert root(stem(a)) != root(stem(b))


@pytest.mark.parametrize(
    "text, expected",
    [
        ("It has a 5100mAh cell, a 48MP lens and a 144Hz panel.", "5100 mAh, 48 MP, 144 Hz"),
        ("It charges at 45W from 12 V.", "45 W, 12 V"),
        ("It films 1080p@60fps on 5G.", "60 fps"),
        ("The shares closed at 720p.", "7.2 GBP"),
        ("The panel is 720x1600 at 270ppi.", "720, 1600, 270"),
        ("The case is 146.1 x 70.5 x 8.2 mm.", "146.1 mm, 70.5 mm, 8.2 mm"),
        ("The wound was 3.1 cm^2.", "3.1 cm2"),
        ("The fit was poor (χ^2 143.2).", "143.2"),
        ("She scored in the 41st minute.", "41 min"),
        ("Goals came in the 3rd, 52nd and 77th minutes.", "3 min, 52 min, 77 min"),
        ("He finished 4th, and the song peaked at No. 12.", "4, 12"),
        ("On the 20th it marks its 50th anniversary at Pier No. 12.", ""),
        ("It was a 1-3 loss.", "1, 3"),
        ("The plant has 2000 employees.", "2000"),
        ("The trial enrolled 1984 patients in 2019.", "1984"),
        ("The yard holds 2005 pallets.", "2005"),
        ("It has 2019 levels in sight, and had 2020 sales to match.", ""),
        ("The depth of the shaft is 2011.", "2011"),
        ("In 2020 employees stayed at home.", ""),
        ("2023 users were 410.", "410"),
        ("The year with the highest total was 2011.", ""),
        ("2023 sales fell.", ""),
        ("Fourteen (35%) withdrew.", "14, 35 %"),
        ("Notice is thirty (30) days.", "30 day"),
        ("It is a four-star hotel on a two-way street.", "4"),
        ("Nearly half of them left, and about a fifth were late.", "50 %, 20 %"),
        ("It rained in the second half of the match, for a quarter.", ""),
        ("Pain eased in 12/40 patients (p=.03).", "12, 40, 0.03"),
        ("Weight was 71.2 ± 8.4 kg.", "71.2 kg, 8.4 kg"),
        ("Weight was 71.2+/-8.4 kg.", "71.2 kg, 8.4 kg"),
        ("The ratio was 0·82 (95%CI-0.3 to 1·4).", "0.82, -0.3, 1.4"),
        ("On May 6–12 and 3-9 June it sold 40-45.", "40, 45"),
        ("A roof should last 25 years.", "25 year"),
        ("It grew over the last 5 years.", ""),
        ("Follow-up ran from 6 months to 24 months.", "6 month, 24 month"),
        ("The low was minus four degrees Celsius.", "-4 °C"),
        ("Take the fee minus $4.", "4 USD"),
        ("The gap was ‒3.5 and the drift ﹣2.", "-3.5, -2"),
        ("The result was △410.", "-410"),
        ("Sales were $4.5B² in all.", "4500000000 USD"),
        ("The flat has 45 m² of floor.", "45 m2"),
        ("Visits ↓ 4.5% and loans ▲2%.", "-4.5 %, 2 %"),
        ("The syrup holds 250 mg/5 mL.", "250 mg/5 mL"),
        ("The dose is 15 mg per kg.", "15 mg/kg"),
        ("The tablet is 5 mg/20 mg.", "5 mg, 20 mg"),
        ("The flight takes 3 hours and 5 minutes.", "185 min"),
        ("The job took 1h30m, and the retry 2m 10s.", "90 min, 130 s"),
        ("It takes between 1 hour and 30 minutes.", "1 h, 30 min"),
        ("Blood was drawn at 30 minutes and 2 hours.", "30 min, 2 h"),
        ("The link gives 80 Mb/s, or 10 MB/s.", "80 Mbps, 10 MB/s"),
        ("The pod has 768Mi of memory, 20 mi away.", "768 MiB, 20 mi"),
        ("The CPU limit is 750m.", "0.75"),
        ("The track is 750m.", "750 m"),
        ("The price is 310 GBp, or GBP 3.10.", "3.1 GBP, 3.1 GBP"),
        ("The balance is 910.50 Cr.", "910.5"),
        ("The order is worth ₹910.50 Cr.", "9105000000 INR"),
    ],
)
def test_values_and_units(text, expected):
    assert read(text) == expected


def test_an_arrow_is_no_bound():
    assert [c.qualifier for c in extract_claims("Stock went 40 -> 55, and is >= 50.")] == ["exact", "exact", "over"]


def test_a_score_is_no_range():
    assert [q.other_end for q in find_quantities("they lost 0-2")] == [None, None]
    assert [q.other_end for q in find_quantities("it takes 0-2")] == [2, 0]


@pytest.mark.parametrize("cell, sign, number", [("45-", -1, 45), ("aged 45-", 0, 45), ("3rd", 0, 3), ("8.00 Dr", 0, 8)])
def test_cells(cell, sign, number):
    assert [(q.sign, q.number, q.scale) for q in find_quantities(cell)] == [(sign, Decimal(number), None)]


@pytest.mark.parametrize("label, scale", [("limits cpu", 1e-3), ("height", None)])
def test_millicores_need_their_label(label, scale):
    (quantity,) = find_quantities("500m")
    read_lone_m(quantity, label)
    assert quantity.scale == scale


def test_rates_convert():
    assert 250 * unit_of("mg/5 mL").size == pytest.approx(50 * unit_of("mg/mL").size)
    assert 8 * unit_of("Mbps").size == unit_of("MB/s").size


@pytest.mark.parametrize(
    "text, target, expected",
    [
        ("She scored in the 41st minute.", 43, "43rd minute"),
        ("She scored in the 41st minute.", 12, "12th minute"),
        ("It takes 3 hours and 5 minutes.", 100, "1 hour and 40 minutes"),
        ("It takes 1h 5m.", 45, "45m"),
        ("It holds 250 mg/5 mL.", 125, "125 mg/5 mL"),
        ("The rate was minus two percent.", 2, "two percent"),
        ("The rate was two percent.", -2, "minus two percent"),
    ],
)
def test_corrections_keep_the_form(text, target, expected):
    (figure,), _ = read_figures(text)
    assert write_correction(figure, text, target, 0.5, None)[0] == expected
