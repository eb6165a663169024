"""What a number is worth: its bound, unit, scale and sign, and the numbers that are no amounts."""

import numpy as np
import pytest

from boundary_gate import Gate, Source
from boundary_gate.engine.agreement import digits_of, fits_another_unit, nearest_reading, notation_of, worths
from boundary_gate.engine.corrections import write_correction
from boundary_gate.engine.profile import Kind
from boundary_gate.engine.signs import drops_sign, has_wrong_sign
from boundary_gate.language.claims import read_figures
from boundary_gate.language.parse.headers import read_header
from boundary_gate.language.parse.units import unit_named


def figures(text):
    return read_figures(text)[0]


def entries(text):
    (index,) = Source.from_text(text)._indexes
    return [entry for part in index.parts() for entry in index.entries(part)]


@pytest.mark.parametrize(
    "text, qualifier",
    [
        ("The fee is no higher than 6%.", "under"),
        ("The fee is higher than 6%.", "over"),
        ("Latency never exceeded 40 ms.", "under"),
        ("Cover must not fall below 5%.", "over"),
        ("Do not sell to people under 18.", "under"),
        ("Sales were flat over the past 30 days.", "exact"),
        ("The invoice is past 30 days.", "over"),
        ("They pledged $5m over 3 years.", "exact"),
        ("The cost is spread over 12 months.", "exact"),
        ("It is repaid over a 5-year term.", "exact"),
        ("The repair took over 3 hours.", "over"),
        ("Over 3 years ago, it closed.", "over"),
        ("Sales rose over 5%.", "over"),
        ("Over 3 years, sales rose.", "exact"),
        ("Over 40 hours went into it.", "over"),
        ("The drug is given over 2 hours.", "exact"),
        ("Staff were given over 40 hours of training.", "over"),
    ],
)
def test_a_bound(text, qualifier):
    assert figures(text)[-1].quantity.qualifier == qualifier


@pytest.mark.parametrize(
    "text, sizes",
    [
        ("The mill opened in 1903 and closed on 4 March 1921.", []),
        ("The 1887 act lapsed in the 1920s.", []),
        ("Its founder (1867–1934) ran it from 1946 to 1953.", []),
        ("It was tested in 1200 older patients.", [1200]),
        ("It recurred in 1580/4661.", [1580, 4661]),
        ("The total was 1903, near the 1900 limit.", [1903, 1900]),
        ("Orders rose from 1750 to 1900.", [1750, 1900]),
        ("The job ran for 1920s.", [1920]),
        ("It was tested in 1200 hospitalized patients.", [1200]),
        ("It was tested in 1432 high-risk US adults.", [1432]),
        ("It converged after 1000 training steps.", [1000]),
        ("The mill that opened in 1903 employed the villagers.", []),
        ("Of the 1843 enrolled, most left.", [1843]),
        ("Headcount rose from 1812 to 1945.", [1812, 1945]),
        ("It traded from 1812 to 1945.", []),
    ],
)
def test_an_early_year_is_no_amount(text, sizes):
    assert [figure.quantity.size for figure in figures(text)] == sizes


@pytest.mark.parametrize(
    "text, amounts",
    [
        ("It is twice as long.", [(2, "x")]),
        ("That is nearly triple the rate.", [(3, "x")]),
        ("Take it twice a day, and do not double the dose.", []),
        ("She won twice as a junior.", []),
        ("The bank cut its rate twice as inflation fell.", []),
        ("It grew twice as fast.", [(2, "x")]),
        ("It proved twice as toxic as lead.", [(2, "x")]),
        ("It has 1.2 B users.", [(1.2e9, None)]),
        ("We counted 12 B cells.", [(12, None)]),
        ("The tour is an hour and a half.", [(1.5, "h")]),
        ("It waited 1d 4h.", [(28, "h")]),
        ("The runtime was 45m.", [(45, "min")]),
        ("The runway is 45m.", [(45, "m")]),
        ("It fell to 5°C below zero.", [(-5, "°C")]),
        ("It has 1.2 M users.", [(1.2e6, None)]),
        ("Figure 4b shows it.", []),
        ("It lent Rs 2 lakh crore.", [(2e12, "INR")]),
        ("It makes 40 Nm.", [(40, "Nm")]),
        ("It flared 40 Nm³.", [(40, "m3")]),
        ("The gate is 40 nm.", [(40, "nm")]),
    ],
)
def test_an_amount(text, amounts):
    found = [(it.quantity.size * it.factor * (it.sign or 1), it.unit and it.unit.symbol) for it in figures(text)]
    assert found == amounts


@pytest.mark.parametrize(
    "header, symbol, scale",
    [
        ("mem_gb_used", "GB", None), ("latency_ms_p95", "ms", None), ("gb_sales", None, None),
        ("price_per_gb_used", None, None), ("latency_us", "µs", None), ("sales_us", None, None),
        ("throughput_bps", "bit/s", None), ("spread_bps", "pp", None), ("Energy GWh", "GWh", None),
        ("Cost kWh", None, None), ("low_c", "°C", None), ("Rain (in)", "in", None),
        ("revenue_mm", None, 1e6), ("rain_total_mm", "mm", None), ("Total rainfall (mm)", "mm", None),
        ("revenue_usd_m", "USD", 1e6), ("top_k", None, None), ("Users (K)", None, 1e3), ("Men (M)", None, None),
        ("Revenue (k€)", "EUR", 1e3), ("MSEK", "SEK", 1e6), ("A loan of 5 M€", None, None),
        ("Population (×1,000)", None, 1e3), ("Output (thousand tonnes)", "t", 1e3),
        ("Unit rate (p/kWh)", "GBP", None), ("Response rate (p)", None, None), ("EPS (c)", None, None),
    ],
)  # fmt: skip
def test_the_unit_and_scale_of_a_header(header, symbol, scale):
    read = read_header(header)
    assert (read.unit and read.unit.symbol, read.scale) == (symbol, scale)


@pytest.mark.parametrize(
    "label, text",
    [("EPS (US cents)", "$0.452"), ("EPS (€ cents)", "€0.452"), ("EPS - pence", "£0.452"), ("EPS", "£45.2")],
)
def test_cents_in_a_table_of_pounds(label, text):
    assert entries(f"| £m | 2024 |\n|---|---|\n| Sales | 500 |\n| {label} | 45.2 |")[-1].text == text


def test_a_scale_that_is_written_with_its_unit_holds_on_both_sides():
    table = "| Site | Output (thousand tonnes) | Staff |\n|---|---|---|\n| Quarry | 50 | 7 |"
    assert [entry.value for entry in entries(table)] == [50_000, 7]
    assert figures(table)[0].factor == 1000


def test_a_heading_gives_prose_its_currency():
    assert entries("# Results (SEK million)\n\nNet sales: 534")[0].text == "SEK 534 million"
    assert entries("# Results (in millions)\n\nNet sales: 534")[0].text == "534 million"


@pytest.mark.parametrize(
    "text, stated",
    [
        ("The exam lasts 2 hours and 20 minutes.", ["140 min"]),
        ("One in five pupils walks.", ["5", "20%"]),
        ("Fewer than one in five pupils walk.", ["5"]),
    ],
)
def test_what_a_compound_states(text, stated):
    assert [entry.text for entry in entries(text)] == stated


@pytest.mark.parametrize("claim, is_right", [("20% of pupils walk.", True), ("5% of pupils walk.", False)])
def test_a_percentage_is_held_against_the_share_of_a_proportion(claim, is_right):
    (finding,) = Gate(Source.from_text("One in five pupils walks.")).check(claim).findings
    assert finding.verdict not in (("refuted",) if is_right else ("verified", "derived"))
    assert [fact.text for fact in finding.evidence[:1]] == ["20%"]


@pytest.mark.parametrize(
    "text, value, kind, holds",
    [
        ("It has 64 GB.", 65_536, Kind(unit_named("mb")), True),
        ("It has 66 GB.", 65_536, Kind(unit_named("mb")), True),
        ("It has 65 GB.", 65_536, Kind(unit_named("mb")), False),
        ("It has 64 GB.", 64, Kind(unit_named("gbit")), False),
        ("It takes two weeks.", 10, Kind(unit_named("working days")), True),
        ("It takes two weeks.", 10, Kind(unit_named("days")), False),
        ("It cost 20 million pounds.", 2e7, Kind(unit_named("quid")), True),
        ("It weighs 20 lb.", 20, Kind(unit_named("quid")), False),
        ("It made 574,000 tonnes.", 574_000, Kind(None, 1e3), True),
        ("The audience was 3.2m.", 3_200_000, Kind(None), True),
        ("The audience was 3.2 metres.", 3_200_000, Kind(None), False),
        ("It has 1,500 cores.", 1.5, Kind(None, 1e-3), False),
        ("It has 1,500 millicores.", 1.5, Kind(None, 1e-3), True),
    ],
)
def test_whether_a_value_bears_a_figure_out(text, value, kind, holds):
    (figure,) = figures(text)
    possible = np.array(worths(notation_of(figure), kind))
    worth, _ = nearest_reading(np.array(figure.quantity.size), np.array(float(value)), possible)
    assert bool(digits_of(figure, None).holds(value / worth)) == holds


@pytest.mark.parametrize(
    "row, claim, is_wrong, is_dropped",
    [
        ("Low (°C) | -5", "The low was 5°C.", True, True),
        ("Low (°C) | -5", "The low was 5°C under zero, or minus five.", False, False),
        ("Low (°F) | -5", "The low was 5°C.", False, False),
        ("Level (cm) | -5", "The level was 5 cm.", False, True),
        ("Level (cm) | -5", "The level was 5 cm below the datum.", False, False),
        ("Level (cm) | -5", "The difference in level was 5 cm.", False, False),
        ("Members | -5", "Members: +5", True, False),
        ("Receivables | -$5", "Receivables: +$5", False, False),
        ("Surplus (deficit) | -$5", "It had a surplus of $5.", True, False),
        ("(Surplus) deficit | -$5", "It had a surplus of $5.", False, False),
        ("Deposit rate | 5%", "The deposit rate was minus five percent.", True, False),
        ("Discount | 5%", "Discount: -5%", False, False),
    ],
)
def test_a_sign(row, claim, is_wrong, is_dropped):
    figure, (entry,) = figures(claim)[0], entries(f"| Item | Value |\n|---|---|\n| {row} |")
    assert (has_wrong_sign(figure, entry), drops_sign(figure, entry)) == (is_wrong, is_dropped)


@pytest.mark.parametrize(
    "text, value, fits",
    [
        ("It took 90 minutes.", 5400, True),
        ("It took 80 minutes.", 5400, False),
        ("It is 8 GB.", 8 * 2**30, True),
        ("It was 68°F.", 20, True),
        ("It is 11 m.", 12, False),
    ],
)
def test_a_bare_value_may_be_in_another_unit(text, value, fits):
    (figure,) = figures(text)
    assert fits_another_unit(figure, digits_of(figure, None), value) == fits


def test_a_ratio_over_one_may_be_given_as_a_percentage():
    gate = Gate(Source.from_text("rep,attainment\nAna,0.95\nBo,1.12\nCy,0.81"))
    assert gate.check("Bo's attainment was 112%.").findings[0].verdict == "unverified"
    assert gate.check("Bo's attainment was 121%.").findings[0].verdict not in ("verified", "derived")


def test_a_small_percentage_does_not_verify_a_hundred_times_itself():
    gate = Gate(Source.from_text("country,inflation\nJapan,0.75\nSpain,1.25\nPeru,1.45"))
    assert gate.check("Inflation in Spain was 125%.").findings[0].verdict != "verified"


@pytest.mark.parametrize("filler", [1, 130])
def test_an_old_range_may_come_late_in_its_sentence(filler):
    assert len(figures(f"We {'really ' * filler}moved from a range of $4 to $5 million to $6 million.")) == 3


def test_a_looser_bound_than_a_cell_has_is_not_wrong():
    gate = Gate(Source.from_text("Analyte,Result,Unit\nNitrate,12,mg/L\nLead,<5,ug/L"))
    assert gate.check("Lead was under 10 ug/L.").findings[0].verdict != "refuted"
    assert gate.check("Lead was over 10 ug/L.").findings[0].verdict not in ("verified", "derived")


@pytest.mark.parametrize(
    "text, target, written",
    [("It is twice as long.", 3, "three times"), ("It took an hour and a half.", 2.5, "2.5 hours")],
)
def test_a_correction_of_words(text, target, written):
    assert write_correction(figures(text)[0], text, target, 0.0, None) == (written, True)
