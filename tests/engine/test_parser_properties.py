"""Seeded properties of the number parser."""

from decimal import Decimal

from engine.checking import expect, gate_on
from hypothesis import given, settings
from hypothesis import strategies as st

from boundary_gate import extract_claims

seeded = settings(derandomize=True, deadline=None, database=None, max_examples=200)
GATE = gate_on("Revenue was $480 million in 2024 and $430 million in 2023. Net income was $0 in 2023.")
SCALES = {"": 0, " thousand": 3, "K": 3, " million": 6, "MM": 6, " billion": 9, "bn": 9, " trillion": 12}
CURRENCIES = {"$": "USD", "€": "EUR", "£": "GBP", "JPY ": "JPY", "₹": "INR"}
PIECES = [
    *'0179.,$€%()[]{}|+-−*/×^=:"#e \n',
    *("Revenue ", "net income ", " grew ", " margin ", " million", " in 2024", "480", " from ", " to ", " and "),
    *("about ", "\\frac{", "\\text{", "|---|", " respectively", "half ", "twenty ", " bps", " mg", "Q3 ", " = "),
]
numbers = st.builds(lambda digits, places: Decimal(digits).scaleb(-places), st.integers(1, 10**9), st.integers(0, 2))
texts = st.text() | st.lists(st.sampled_from(PIECES), min_size=5, max_size=40).map("".join)


@seeded
@given(numbers, st.sampled_from(list(CURRENCIES)), st.sampled_from(list(SCALES)), st.booleans(), st.booleans())
def test_money_round_trips(number, currency, scale, grouped, negative):
    written = f"{'-' * negative}{currency}{number:{',' * grouped}f}{scale}"
    value = (-number if negative else number).scaleb(SCALES[scale])
    claims = extract_claims(f"The balance was {written} last year.")
    assert [(c.text, c.value, c.unit) for c in claims] == [(written, value, CURRENCIES[currency])]


@seeded
@given(numbers, st.sampled_from([("%", 1, "%"), (" percent", 1, "%"), (" bps", 100, "pp")]))
def test_rates_round_trip(number, form):
    suffix, divisor, unit = form
    assert [(c.value, c.unit) for c in extract_claims(f"It was {number:,f}{suffix}.")] == [(number / divisor, unit)]


@seeded
@given(numbers)
def test_a_source_verifies_its_own_figure_and_refutes_its_triple(number):
    gate = gate_on(f"Revenue was ${number:,f} million in 2024.")
    expect(gate, f"Revenue was «${number:,f} million|verified» in 2024.")
    expect(gate, f"Revenue was «${number * 3:,f} million|refuted» in 2024.")


@settings(seeded, max_examples=600)
@given(texts)
def test_any_text_is_checked_and_its_spans_index_it(text):
    claims = [finding.claim for finding in GATE.check(text).findings]
    assert [(c.start, c.end) for c in claims] == [(c.start, c.end) for c in extract_claims(text)]
    end = 0
    for claim in claims:
        assert end <= claim.start < claim.end
        assert text[claim.start : claim.end] == claim.text
        end = claim.end
