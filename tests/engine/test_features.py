"""What the features see, whatever the model makes of them."""

import pytest

from boundary_gate import Source
from boundary_gate.engine.passes import Passes
from boundary_gate.engine.query import Query
from boundary_gate.engine.sources import Sources
from boundary_gate.language.claims import read_figures

_CASH_FLOWS = """
| (in millions) | 2024 | 2023 |
| --- | --- | --- |
| Purchases of property and equipment | 412 | 377 |
| Purchases of investments | 655 | 290 |
"""


def feature(source, text, name):
    """By the value of each fact that is listed for the text's first figure."""
    sources = Sources(Source.from_text(source)._indexes)
    passes = Passes(Query(read_figures(text)[0], (), sources.vocabulary, None), sources, [])
    values, listed = passes.facts.facts.value[0], passes.listed.by_wording[0]
    return dict(zip(values[listed].tolist(), passes.facts.features[name][0][listed].tolist(), strict=True))


@pytest.mark.parametrize("name", ["lacks_label", "unsaid_label_words"])
def test_another_name_for_an_item_leaves_no_word_unexplained(name):
    found = feature(_CASH_FLOWS, "Capital expenditures were $500 million in 2024.", name)
    assert found[412e6] < 0.1
    assert found[655e6] > 0.5


def test_a_cells_year_explains_the_figures():
    found = feature(_CASH_FLOWS, "In 2024, capex: $500 million.", "lacks_near")
    assert found[412e6] == 0 < found[377e6]


def test_only_the_plain_item_of_the_same_year_is_a_plain_match():
    plain = feature(_CASH_FLOWS, "Capex was $500 million in 2024.", "item_and_period_same")
    assert [value for value, found in plain.items() if found] == [412e6]
    assert not any(feature(_CASH_FLOWS, "European capex was $500 million in 2024.", "item_and_period_same").values())


def test_counts_of_one_thing_are_ranked_by_place_and_size():
    source = "We included 14 trials. Pain was measured in 5 trials. Sleep was measured in 9 trials."
    before, larger = (feature(source, "We found 12 trials.", f"like_rivals_{name}") for name in ("before", "larger"))
    assert before[14] == 0 < before[5] < before[9]
    assert larger[14] == 0 < larger[9] < larger[5]


def test_words_that_only_start_alike_do_not_match():
    source = "| | Subscribers |\n| --- | --- |\n| Wireline | 310 |\n| Wirelessly served | 520 |"
    found = feature(source, "Wireless subscribers: 400", "precision_label_in_near")
    assert found[310] == 0 < found[520]


def test_a_cell_is_held_against_the_others_of_its_row_and_of_its_column():
    source = "| Site | Visits | Orders |\n| --- | --- | --- |\n| Quay | 310 | 41 |\n| Mill | 520 | 77 |"
    in_row, in_column = (
        feature(source, "Quay had 55 orders.", f"rare_near_behind_own_{name}") for name in ("line", "column")
    )
    assert in_row[41] == in_row[77] == 0 < in_row[310]
    assert in_column[41] == in_column[310] == 0 < in_column[77]


def test_an_age_beside_a_share_names_its_row_and_another_share_does_not():
    source = "| Group | Smokers |\n| --- | --- |\n| 65 and over | 9% |\n| 30 and over | 14% |"
    aged, shared = (
        feature(source, f"11% smoke {words}.", "precision_label_in_near") for words in ("at 65 years", "against 65%")
    )
    assert aged[9] > shared[9] + 0.1
    assert aged[14] == shared[14]
