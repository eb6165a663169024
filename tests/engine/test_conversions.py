"""Units that need more than a factor, shares in words, peaks, abbreviated headers and the grammar of corrections."""

import numpy as np
import pytest

from boundary_gate import Finding, Report, Source
from boundary_gate.engine.agreement import digits_of, nearest_reading, notation_of, worths
from boundary_gate.engine.corrections import write_correction
from boundary_gate.engine.profile import Kind
from boundary_gate.language.claims import read_figures
from boundary_gate.language.parse.headers import read_header
from boundary_gate.language.parse.tokens import label_terms
from boundary_gate.language.parse.units import unit_named
from boundary_gate.sources.facts.shares import counts_shares


def first(text):
    return read_figures(text)[0][0]


def entries(text):
    (index,) = Source.from_text(text)._indexes
    return [entry for part in index.parts() for entry in index.entries(part)]


@pytest.mark.parametrize(
    "text, target, written, fits",
    [
        ("It is paid within a week.", 3, "three weeks", True),
        ("It is paid within three weeks.", 1, "one week", True),
        ("It took half an hour.", 2.5, "2.5 hours", True),
        ("It is 1 foot deep.", 4, "4 feet", True),
        ("It moved at 1 mile per hour.", 4, "4 miles per hour", True),
        ("It took 2 hours and 20 minutes.", 61, "1 hour and 1 minute", True),
        ("It is a 1 year lease.", 3, "3 year", True),
        ("It is a three-week course.", 1, "one-week", True),
        ("It cost 1 million dollars.", 3, "3 million dollars", True),
        ("Sales rose threefold.", 2.5, "2.5-fold", True),
        ("Sales rose threefold.", 4, "fourfold", True),
        ("Give at least 1 week's notice.", 3, "3 weeks", False),
        ("We hired a dozen nurses.", 1, "one", False),
        ("We hired a dozen nurses.", 20, "twenty", True),
        ("We hired 1 nurse.", 3, "3", False),
        ("The count was 1 in total.", 3, "3", True),
        ("Gusts were of up to 9.5 m/s.", 11.81, "11.8 m/s", True),
    ],
)
def test_a_correction_is_grammatical_or_does_not_fit(text, target, written, fits):
    assert write_correction(first(text), text, target, 0.0, None) == (written, fits)


@pytest.mark.parametrize(
    "text, correction, corrected",
    [
        ("It was an 8% rise.", "5%", "It was a 5% rise."),
        ("A **5%** rise followed.", "11%", "An **11%** rise followed."),
        ("It was a 5% rise.", "110%", "It was a 110% rise."),
        ("We gave plan A 5% of it.", "8%", "We gave plan A 8% of it."),
    ],
)
def test_an_article_follows_its_corrected_figure(text, correction, corrected):
    finding = Finding(claim=first(text).claim(text), verdict="refuted", reason="", rule="", correction=correction)
    assert Report(text=text, findings=(finding,)).corrected == corrected


@pytest.mark.parametrize(
    "text, value, unit, holds",
    [
        ("The high was 68°F.", 20, "°c", True),
        ("The high was 75°F.", 20, "°c", False),
        ("The high was 20°C.", 68, "°f", True),
        ("The lake warmed by 3.6°F.", 2, "°c", True),
        ("It was 54°F warmer.", 12.2, "°c", None),
        ("The low was 23°F.", -5, "°c", True),
        ("The low was 23°F.", 12, "°c", False),
        ("The low was 36°F.", 2.2, "°c", True),
        ("The low was 0°C.", 32, "°f", True),
        ("The low was -10°C.", 14, "°f", True),
        ("The low was -4°F.", -20, "°c", True),
        ("The low was 32°F.", 12, "°c", None),
        ("The low was -10°C.", 50, "°f", None),
        ("One in five walks.", 21, "%", True),
        ("One in five walks.", 5, "%", False),
        ("One in five walks.", 0, "%", None),
        ("Fewer than one in five walks.", 8, "%", None),
        ("Three in four walk.", 74, "%", True),
        ("Three in four walk.", 65, "%", False),
        ("Gusts were of up to 11.81 m/s.", 11.81, "m/s", True),
        ("Gusts were of up to 11.81 m/s.", 7.7, "m/s", False),
        ("Gusts were of up to 15 m/s.", 14.2, "m/s", True),
        ("Gusts were at most 15 m/s.", 7.7, "m/s", True),
        ("The tank holds 500 mL.", 500, "ML", True),
        ("The dam holds 2 gigalitres.", 2000, "ML", True),
        ("Output was 450,000 barrels a day.", 450, "mboe", True),
    ],
)
def test_whether_a_value_bears_a_figure_out(text, value, unit, holds):
    figure = first(text)
    possible = np.array(worths(notation_of(figure), Kind(unit_named(unit))))
    worth, _ = nearest_reading(np.array(figure.quantity.size), np.array(float(value)), possible)
    assert (None if np.isnan(worth) else bool(digits_of(figure, None).holds(value / worth))) == holds


def test_a_total_is_no_bound():
    assert first("The fees add up to $90.").quantity.qualifier == "exact"
    assert first("The fees cost up to $90.").quantity.qualifier == "under"


@pytest.mark.parametrize(
    "header, symbol",
    [
        ("Percentage point change", "pp"), ("Percentage change", "%"), ("flow_ml_min", "mL"), ("dose_mg_kg", "mg/kg"),
        ("wind_km_h", "km/h"), ("wait_h", "h"), ("image_h", None), ("wait_min", "min"), ("temp_min", None),
        ("temp_min_c", "°C"), ("Temp (F)", "°F"), ("vitamin_c", None), ("storage ML", "ML"), ("Applied ML", None),
        ("Output (mboe/d)", "Mboe"),
    ],
)  # fmt: skip
def test_the_unit_of_a_header(header, symbol):
    unit = read_header(header).unit
    assert (unit and unit.symbol) == symbol


def test_a_rate_per_minute_is_no_minimum():
    assert read_header("Flow (mL/min)").terms == label_terms("flow per minute")


@pytest.mark.parametrize(
    "table, has_unit",
    [
        ("site,load_min,load_max\nA,3,9\nB,4,8", False),
        ("site,load_min,crew\nA,3,9\nB,4,8", True),
        ("model,recall,loss\nsmall_ft,0.7,0.3\nlarge_ft,0.8,0.2", False),
    ],
)
def test_a_suffix_that_its_table_shows_to_be_no_unit(table, has_unit):
    assert any(entry.unit for entry in entries(table)) == has_unit


def test_dilutive_securities_are_shares():
    assert counts_shares("Dilutive securities")
    assert not counts_shares("Securities outstanding")


def test_accents_are_folded():
    assert label_terms("Métis cafés") == label_terms("metis cafes") != label_terms("motis cafes")
