import pytest

from boundary_gate.engine.nearness import figure_wording
from boundary_gate.engine.wording import cell_words
from boundary_gate.language.claims import read_figures
from boundary_gate.language.claims.timeline import Timeline


def words_of(text):
    figures = read_figures(text, Timeline())[0]
    return set(figure_wording(next(figure for figure in figures if figure.quantity.size == 43)))


@pytest.mark.parametrize(
    ("text", "label", "near_miss"),
    [
        ("43% of graduates had no debt.", "Without debt", "With debt"),
        ("43% didn't claim a refund.", "Did not claim", "Did claim"),
        ("For dogs under 6 months the limit is 43 g.", "Under 6 months", "Over 6 months"),
        ("Among those aged 65 or older it was 43%.", "65+", "<65"),
        ("It was 43% for those younger than 18.", "18 and under", "18 and over"),
        ("Pain before surgery averaged 43.", "Before surgery", "After surgery"),
    ],
)
def test_a_small_word_tells_two_labels_apart(text, label, near_miss):
    said = words_of(text)
    assert said & set(cell_words(near_miss)) < said & set(cell_words(label))


@pytest.mark.parametrize("label", ["No. of staff", "No of staff", "Not only staff"])
def test_what_only_looks_like_a_negator(label):
    assert not any(word.startswith("non") for word in cell_words(label))


def test_a_negation_ends_with_its_phrase():
    assert {"nondebt", "nonchild"} & words_of("43% had no debt and two children.") == {"nondebt"}
