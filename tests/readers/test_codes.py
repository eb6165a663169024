"""Numbers that name a record, and are neither its period nor its value."""

import pytest

from boundary_gate import Source


def years(text):
    return [fact.period and fact.period.year for fact in Source.from_text(text).facts()]


@pytest.mark.parametrize(
    "text, expected",
    [
        ("feeder,faults\nF07,5\nF21,8\n", [None, None]),
        ("year,faults\nF20,5\nF21,8\n", [2020, 2021]),
        ("index,recall\nflat_f16,0.9\nflat_f32,0.8\n", [None, None]),
        ("Faults: F07 had 120 and F21 had 940.", [None, None]),
        ("Gate F21 had 940 faults.", [None]),
        ("Group F21 sales were $940.", [2021]),
        ("We had 940 faults in F21.", [2021]),
    ],
)
def test_a_code_is_no_fiscal_year(text, expected):
    assert years(text) == expected


@pytest.mark.parametrize(
    "key, numbers, label", [("lane", (3, 4), "lane 3 K1, reads"), ("fee", (100, 200), "K1, reads")]
)
def test_the_number_of_a_record_labels_those_within_it(key, numbers, label):
    data = {f"{key}s": [{key: number, "runs": [{"sample": "K1", "reads": 70 + number}]} for number in numbers]}
    assert Source.from_data(data).facts()[0].label == label
