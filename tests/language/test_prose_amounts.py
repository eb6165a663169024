"""Ages, amounts in words, units and related words in prose, each beside a near miss."""

import pytest

from boundary_gate import extract_claims
from boundary_gate.engine.agreement import digits_of
from boundary_gate.engine.vocabulary import Vocabulary
from boundary_gate.language.claims import read_figures
from boundary_gate.language.claims.abbreviations import find_abbreviations
from boundary_gate.language.parse.tokens import label_terms, tokenize
from boundary_gate.language.parse.units import unit_named
from boundary_gate.language.parse.vocabulary import root, stem


def read(text):
    return ", ".join(f"{c.value.normalize():f} {c.unit or ''}".strip() for c in extract_claims(text))


def figure(text):
    return read_figures(text)[0][0]


def word(text):
    return root(stem(text))


@pytest.mark.parametrize(
    "text, expected",
    [
        ("Ann Okafor, 31, was hired.", "31 year"),
        ("It was highest in Leeds, 31, and lowest in York.", "31"),
        ("The count for North Leeds, 31, was the highest.", "31"),
        ("He retired at the age of 58.", "58 year"),
        ("It covers adults aged 18 to 64.", "18 year, 64 year"),
        ("It covers children aged 6 to 18 months.", "6 month, 18 month"),
        ("Infants were seen at age 6.", "6"),
        ("The pension starts when you reach 66.", "66 year"),
        ("She turned 40 pages.", "40"),
        ("Most are in their 30s.", ""),
        ("It is done in 30s.", "30 s"),
        ("Thefts fell by a fifth.", "-20 %"),
        ("Thefts fell by a third last year.", "-33 %"),
        ("It was hit by a third storm.", ""),
        ("Rents are a quarter higher.", "25 %"),
        ("The build is a quarter behind.", ""),
        ("It is half as likely.", "50 %"),
        ("We need two dozen chairs and half a dozen desks.", "24, 6"),
        ("Dozens came.", ""),
        ("The risk is fourfold.", "4 x"),
        ("It is a two-and-a-half hour drive.", "2.5 h"),
        ("Reply within a week.", "1 week"),
        ("It costs $4 a week.", "4 USD"),
        ("It opened more than a month ago.", ""),
        ("Stir in 3/4 tsp of salt.", "0.75 tsp"),
        ("She came on 3/4 days.", "3, 4 day"),
        ("The gas is at 77 K.", "77"),
        ("It drew 77 K views and $5 K.", "77000, 5000 USD"),
        ("The single was No. 14 on the dance chart.", "14"),
        ("She lives at No. 14 on the high street.", ""),
        ("He is 5ft 9in tall.", "69 in"),
        ("Bake at 375 degrees F, or 190ºC.", "375 °F, 190 °C"),
        ("The mean was 27 kg/m(2).", "27 kg/m2"),
    ],
)
def test_values_and_units(text, expected):
    assert read(text) == expected


@pytest.mark.parametrize(
    "text, fair, unfair", [("A third of them left.", 31, 28), ("Half of them left.", 46, 43), ("A dozen left.", 13, 15)]
)
def test_words_are_vaguer_than_digits(text, fair, unfair):
    digits = digits_of(figure(text), None)
    assert digits.equals(fair)
    assert not digits.equals(unfair)


def test_speeds_convert():
    assert 10 * unit_named("knots").size == pytest.approx(18.52 * unit_named("km per hour").size)


@pytest.mark.parametrize(
    "text, sign, noun",
    [("The ward had 8 falls.", 0, "fall"), ("Patient falls totalled 8.", 0, ""), ("The price falls by 8.", -1, "")],
)
def test_falls_may_be_counted(text, sign, noun):
    assert (figure(text).sign, figure(text).noun) == (sign, noun)


def test_a_hyphen_after_an_amount_joins_its_words():
    assert {"age", "nurs"} <= figure("A 41-year-old nurse spoke.").label
    assert figure("She left a 1-star review.").noun == "star"
    assert "-" in [token.text for token in tokenize("The net is 200 × (1-tax).")]


def test_a_slash_after_a_measure_means_per():
    assert figure("The flow is 40 mL/min.").label == {"flow", stem("perminute")}
    assert "minimum" in label_terms("max/min")


@pytest.mark.parametrize(
    "a, b",
    [
        ("rcts", "trial"), ("teeth", "tooth"), ("haemoglobin", "hemoglobin"), ("oedema", "edema"),
        ("centres", "center"), ("gpus", "gpu"), ("patients", "person"), ("built", "build"),
        ("smaller", "small"), ("heaviest", "heavy"), ("biggest", "big"), ("seller", "sell"),
    ],
)  # fmt: skip
def test_forms_share_a_root(a, b):
    assert word(a) == word(b)


@pytest.mark.parametrize(
    "a, b",
    [("positive", "position"), ("policy", "police"), ("important", "import"), ("summer", "sum"), ("soldier", "sold")],
)
def test_look_alikes_do_not(a, b):
    assert word(a) != word(b)


@pytest.mark.parametrize(
    "said, related, contrary",
    [("cancer", "neoplasms", None), ("lorry", "trucks", None), ("acute", None, "chronic"), ("child", None, "adults")],
)
def test_related_and_contrary_words(said, related, contrary):
    known = frozenset(word(each) for each in (related or contrary, "patients"))
    kin = Vocabulary(known, frozenset()).kin(word(said))
    assert (len(kin.similar), kin.contrary) == (int(bool(related)), [word(contrary)] if contrary else [])


@pytest.mark.parametrize(
    "text, long",
    [
        ("They gave daily erythropoietin (EPO).", "erythropoietin"),
        ("The rate of necrotising enterocolitis (NEC) fell.", "necrotising enterocolitis"),
        ("It ran in several eastern ports (USA).", None),
        ("It is the figure used (USD).", None),
    ],
)
def test_abbreviations_may_take_inner_letters(text, long):
    assert [found for found, _ in find_abbreviations(text)] == ([frozenset(label_terms(long))] if long else [])
