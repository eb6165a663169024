"""What must hold for any handoff, on seeded random ones about the demo's annual report."""

import json

from hypothesis import given, settings
from hypothesis import strategies as st

from boundary_gate import Gate, GateBlocked, Report, demo, extract_claims
from boundary_gate.reporting.notes import HEADER

SOURCE = demo.source()
GATE = Gate(SOURCE)
ITEMS = {
    "Revenue": (842.6, 768.3),
    "Cost of sales": (547.7, 514.8),
    "Operating income": (123.7, 94.6),
    "Net income": (77.7, 54.4),
}
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=120)


@st.composite
def sentences(draw):
    item = draw(st.sampled_from(sorted(ITEMS)))
    now, before = (value * draw(st.sampled_from([1, 1, 1.04, 0.83, 1.31])) for value in ITEMS[item])
    money = draw(st.sampled_from(["${:,.1f} million", "${:,.0f}M", "USD {:.1f} million"])).format
    change = now / before - 1
    verb = "rose" if change > 0 else "fell"
    forms = [
        f"{item} was {money(now)} in 2024.",
        f"- **{item} (2023):** {money(before)}",
        f"{item} {verb} {abs(change):.1%} to {money(now)} in 2024, from {money(before)} in 2023.",
        f"{item} change, 2023 to 2024: {money(now)} - {money(before)} = {money(now - before)}.",
        f"| Item | 2024 | 2023 |\n|---|---|---|\n| {item} | {money(now)} | {money(before)} |\n",
        f"We assume {abs(change):.0%} more passengers.",
    ]
    return draw(st.sampled_from(forms))


handoffs = st.builds(
    str.join, st.sampled_from(["\n", "\n\n", "\r\n", " 🚢\n"]), st.lists(sentences(), min_size=1, max_size=4)
)
noise = st.text(max_size=20) | st.text('0123456789$%.,-()=/ \n"|{}[]:million', max_size=40)
anything = st.lists(sentences() | noise | st.just(f"\n\n{HEADER}\n- "), max_size=5).map(" ".join)


@seeded
@given(anything)
def test_spans_index_the_text_in_order(text):
    for claims in (extract_claims(text), [finding.claim for finding in GATE.check(text).findings]):
        assert all(claim.text and text[claim.start : claim.end] == claim.text for claim in claims)
        assert [claim.start for claim in claims] == sorted(claim.start for claim in claims)


@seeded
@given(anything, handoffs)
def test_a_check_is_deterministic_and_survives_json(text, earlier):
    first = GATE.check(earlier, name="first")
    report = GATE.check(text, previous=[first])
    assert Gate(demo.source()).check(text, previous=[json.loads(first.model_dump_json())]) == report
    assert Report.model_validate_json(report.model_dump_json()) == report


@seeded
@given(handoffs, noise)
def test_nothing_outside_corrected_spans_changes(handoff, tail):
    report = GATE.check(f"{handoff}\n{tail}")
    expected = report.text
    for finding in reversed(report.failures):
        if finding.correction and finding.fits_wording:
            expected = expected[: finding.claim.start] + finding.correction + expected[finding.claim.end :]
    assert report.corrected == expected


@seeded
@given(handoffs)
def test_correcting_twice_equals_correcting_once(text):
    once = GATE.check(text).corrected
    assert GATE.check(once).corrected == once


@seeded
@given(anything, st.sampled_from(["annotate", "correct"]), st.booleans())
def test_gating_gated_text_adds_nothing(text, policy, strict):
    try:
        once = Gate(SOURCE, on_fail=policy, strict=strict).enforce(text, name="first").output
    except GateBlocked:  # the noise happened to be JSON
        return
    assert Gate(SOURCE, on_fail=policy, strict=strict).enforce(once, name="second").output == once


@seeded
@given(
    st.dictionaries(
        st.sampled_from(["summary", "revenue_2024", "net_income_2023_millions"]), handoffs | st.integers(1, 10**9)
    )
)
def test_json_keeps_its_shape(value):
    corrected = json.loads(GATE.check(json.dumps(value)).corrected)
    assert [(key, type(item)) for key, item in corrected.items()] == [(key, type(item)) for key, item in value.items()]
