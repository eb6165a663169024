"""Soft line breaks and odd spaces change no claim, and separate lines stay apart."""

import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from boundary_gate import extract_claims

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=120)
SENTENCES = [
    "In the third quarter of 2021 cost of goods sold was ${a}.{b} million, up from ${b}.{a} million a year earlier.",
    "Harbour Freight North carried {a},{b}0 tonnes in March 2022, against {b},{a}0 tonnes in February 2022.",
    "The operating margin narrowed by {a} basis points to {b}.4% in fiscal 2023.",
    "Net cash used for investing was about €{a} million (2020: €{b} million).",
    "Of the {a}{b} patients who enrolled, {a} left before the end of the study in June 2019.",
    "The gap between the two depots is {a}{b} - {b}1 = {a}0 crates for the year ended December 31, 2022.",
]
two_digits = st.integers(21, 99)
sentences = st.builds(lambda form, a, b: form.format(a=a, b=b), st.sampled_from(SENTENCES), two_digits, two_digits)
paragraphs = st.lists(sentences, min_size=2, max_size=4).map(" ".join)
lists = st.lists(sentences.map("- {}".format), min_size=2, max_size=4).map("\n".join)
handoffs = st.lists(paragraphs | lists, min_size=2, max_size=3).map("\n\n".join)


def read(text):
    return [(claim.value, claim.unit, claim.label, claim.period) for claim in extract_claims(text)]


@seeded
@given(handoffs, st.integers(50, 100), st.sampled_from(["", "  "]))
def test_wrapping_changes_nothing(text, width, indent):
    wrapped = "\n".join(textwrap.fill(line, width, subsequent_indent=indent) for line in text.split("\n"))
    assert read(wrapped) == read(text)


@seeded
@given(handoffs, st.randoms(use_true_random=True))
def test_odd_spaces_and_invisible_characters_change_nothing(text, random):
    odd = "".join(
        random.choice(" \u00a0\u202f\u2009") if c == " " else c + "\u200b" * (random.random() < 0.05) for c in text
    )
    assert read(odd) == read(text)


@seeded
@given(
    st.lists(st.sampled_from([*'\n\n |*_`<>[]()\\-#:{}"&~', "41", "5.2%", "<b>", "<tr>", "```", "a: ", "---", "\r"]))
)
def test_any_markup_gives_spans_in_order(pieces):
    text, end = "".join(pieces), 0
    for claim in extract_claims(text):
        assert end <= claim.start < claim.end <= len(text)
        assert any(character.isdigit() for character in claim.text)
        end = claim.end


@pytest.mark.parametrize(
    "text, labels",
    [
        ("Rent: 5\nWages: 3", ["Rent", "Wages"]),
        ("rent 5k\nwages 3k", ["rent", "wages"]),
        ("rent: 5 crates\nwages paid: 3 sacks", ["rent crates", "wages paid sacks"]),
        (
            "Rent for the harbour depot = $500\nWages for the harbour crew = $300",
            ["Rent harbour depot", "Wages harbour crew"],
        ),
        ("Notes on the budget of the harbour depot\nThe rent is $500.", ["rent"]),
        ("The cost of\nrent was $500.", ["cost of rent"]),
        ("| Item | Sum |\n|---|---|\n| Rent for the old harbour depot and its\nyard | $500 |", None),
    ],
)
def test_which_lines_join(text, labels):
    found = [claim.label for claim in extract_claims(text)]
    if labels is None:
        assert found == [claim.label for claim in extract_claims(text.replace("its\n", "its "))]
    else:
        assert [label.replace(" for the", "") for label in found] == labels
