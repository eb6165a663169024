import re

import pytest

from boundary_gate import Source
from boundary_gate.experiments.injection import inject

TEXT = (
    "In 2024 revenue was $910.4 million, against $260.3 million in 2023. The margin was 35.8%. "
    "On March 3, 2024 there were 4,310 employees at 7 sites. The net loss was $(12.5) million."
)
SEEDS = [str(seed) for seed in range(40)]


def test_the_papers_protocol():
    counts, directions, originals = set(), set(), set()
    for seed in SEEDS:
        text, errors = inject(TEXT, [], ["shift"], seed)
        counts.add(len(errors))
        for error in reversed(errors):
            old, new = error.original_value, error.injected_value
            if error.original.endswith("%"):
                assert 3 <= abs(new - old) <= 12
            else:
                assert 0.15 <= round(float(abs(new / old - 1)), 9) <= 0.40
            directions.add(new > old)
            originals.add(error.original)
            assert text[error.start : error.end] == error.injected
            text = text[: error.start] + error.original + text[error.end :]
        assert text == TEXT
    assert counts == {2, 3}
    assert directions == {True, False}
    assert originals == {"$910.4 million", "$260.3 million", "35.8%", "4,310", "$(12.5) million"}


def test_the_seed_fixes_the_errors():
    assert inject(TEXT, [], ["shift"], "a") == inject(TEXT, [], ["shift"], "a") != inject(TEXT, [], ["shift"], "b")


@pytest.mark.parametrize(
    ("figure", "form"),
    [
        ("$4,310.25", r"\$\d,\d{3}\.\d\d"),
        ("$4310", r"\$\d{4}"),
        ("€4.310,5 million", r"€\d\.\d{3},\d million"),
        ("-45.5%", r"-\d\d\.\d%"),
        ("250 mg", r"\d{3} mg"),
    ],
)
def test_the_writers_format_is_kept(figure, form):
    _, (error,) = inject(f"The figure was {figure} in 2024.", [], ["shift"], "a")
    assert re.fullmatch(form, error.injected)


def test_a_small_percentage_keeps_its_sign():
    assert all(inject("The yield was 1.5%.", [], ["shift"], seed)[1][0].injected_value >= 4.5 for seed in SEEDS)


def test_an_error_never_looks_like_another_figure():
    text = "Revenue was $100 million. Assets were $125 million. Debt was $75 million."
    for seed in SEEDS:
        for error in inject(text, [], ["shift"], seed)[1]:
            assert all(abs(float(error.injected_value) / other - 1) > 0.045 for other in (100e6, 125e6, 75e6))


@pytest.mark.parametrize(
    ("kind", "figure", "expected"),
    [
        ("period", "$910.4 million", {"$760.3 million"}),
        ("period", "$0.91 billion", {"$0.76 billion"}),
        ("row", "$910.4 million", {"$402.7 million"}),
        ("scale", "$910.4 million", {"$910.4 billion"}),
        ("scale", "$0.91B", {"$0.91M"}),
        ("scale", "$910", {"$910,000"}),
    ],
)
def test_the_other_kinds(report, kind, figure, expected):
    facts = Source.from_file(report).facts()
    errors = [inject(f"Revenue was {figure} in 2024.", facts, [kind], seed)[1][0] for seed in SEEDS]
    assert {error.injected for error in errors} == expected
    assert all(error.kind == kind and (kind == "scale" or "report.md" in error.taken_from) for error in errors)


@pytest.mark.parametrize(
    ("kind", "text"),
    [
        ("shift", "Nothing changed between 2023 and 2024."),
        ("scale", "The margin was 35.8%."),
        ("period", "Backlog was $910.4 million in 2024."),
        ("period", "Revenue was $910.4 million in 2024 and $760.3 million in 2023."),
    ],
)
def test_a_text_with_no_room_for_the_kind_is_left_alone(report, kind, text):
    assert inject(text, Source.from_file(report).facts(), [kind], "a") == (text, ())
