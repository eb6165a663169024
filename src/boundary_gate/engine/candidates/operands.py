"""Choose what a figure may be computed from. The weights only keep the right operands on the list."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from boundary_gate.engine.arrays import Array, Features
from boundary_gate.engine.candidates.mentions import Said
from boundary_gate.engine.profile import Profile

_RUN_OPERANDS = 32
OF_OPERANDS = (
    "recall_label_in_near", "recall_near_in_near", "recall_left_in_label", "recall_right_in_label",
    "recall_implied_in_label", "precision_label_in_near", "precision_label_in_label", "precision_column_in_near",
    "precision_sentence_in_near", "telling_nearest", "item_in_name", "item_differs", "rivals_have_nearest",
    "rivals_have_name", "lacks_basis", "lacks_label", "lacks_name", "word_side", "rare_near_behind_best",
    "precision_label_in_near_behind_best", "period_same", "period_other_stated", "period_named", "period_before",
    "year_near", "fact_age", "fact_period_is_short", "fact_is_total", "fact_in_prose", "fact_in_main_statement",
    "only_fact_is_change", "fact_has_other_basis", "fact_is_mention", "fact_rows",
    "number_is_a_neighbours", "other_source_nearer", "sentence_same_line", "nearby_same_group", "run_same_line",
    "contrary_word", "unsaid_in_label", "unsaid_label_words", "sources_lack_label", "neighbours_in_line",
    "query_fit", "both_name_just_item", "fact_narrowed", "fact_is_small_count", "like_rivals_larger",
    "mention_in_sentence", "mention_in_handoff", "mention_nearness", "mention_likeness", "mention_has_fact",
    "mention_parallel", "mention_same_period", "same_noun", "fact_noun_near", "recall_name_in_near",
    "parallel_same_line", "sentence_same_column", "run_same_place", "other_source_has_words",
    "mention_near_retold_in_sentence",
)  # fmt: skip


class Operands(NamedTuple):
    """What one figure may be computed from. The last axis of `data`, and the first of the others, is the operand."""

    data: Array
    near: Array
    """How near each of the figure's words stands to it, times how much that word matters to the figure."""
    quality: Array
    features: Array
    """Those of `OF_OPERANDS`."""
    told: Array
    """For a figure of the run, what `where_told` gives; else 0."""
    parts: Array
    """The two operands that it is a step over; its own number twice if it is none."""
    step: Array
    """The operator of that step, or -1."""


def operand_quality(of: Features) -> Array:
    quality: Array = (
        0.8 * np.maximum(of["precision_label_in_near"], of["recall_implied_in_label"] > 0)
        + 0.4 * of["precision_column_in_near"]
        + 0.5 * of["recall_label_in_near"]
        + 0.3 * of["year_near"]
        + 0.5 * of["query_fit"]
        + 0.5 * of["fact_is_mention"]
        + 0.5 * of["mention_in_sentence"]
        + 0.5 * of["mention_nearness"]
        + 0.2 * of["fact_in_main_statement"]
        - 0.3 * of["only_fact_is_change"]
        - 0.3 * of["fact_has_other_basis"]
        - 0.15 * (of["fact_rows"] > 0)
        - 0.5 * of["other_source_nearer"]
        - 0.2 * of["fact_in_prose"] * (1 - of["fact_is_mention"])
    )
    return quality


def distinct(facts: Profile, quality: Array, allowed: Array) -> Array:
    """The best operands, each once. A figure of the run stands for its fact, and a cell for its copies elsewhere."""
    slots = np.flatnonzero(allowed)
    slots = slots[np.lexsort((-quality[slots], -facts.mention[slots]))]
    fields = (
        facts.place,
        np.abs(facts.value),
        facts.order,
        facts.mention,
        facts.group,
        np.abs(facts.value) > 500 * facts.slack,
    )
    stood_for: set[float] = set()
    groups: dict[tuple[float, float], float] = {}
    kept: list[int] = []
    for slot, place, size, period, said, group, precise in zip(
        slots.tolist(), *(each[slots].tolist() for each in fields), strict=True
    ):
        key = (size, period if precise and not said else place)
        if said and (key in groups or len(kept) >= _RUN_OPERANDS):
            continue
        if said or not ((place > 0 and place in stood_for) or groups.get(key, group) != group):
            kept.append(slot)
            groups.setdefault(key, group)
        if said:
            stood_for.add(place)
    return np.array(kept, np.int64)


def where_told(run: Sequence[Said]) -> Array:
    """For each figure of the run: its number, and numbers for its sentence or row and for its table's column."""
    numbers: dict[object, int] = {None: 0}
    found = []
    for at, said in enumerate(run, 1):
        figure, text = said.figure, said.figure.shown and said.figure.shown.original
        row = (text, *figure.cell[:2]) if figure.cell else (text, (figure.sentence or [figure])[0].start)
        column = figure.cell and (text, figure.cell[0], None, figure.cell[2])
        found.append([at, *(numbers.setdefault(key, len(numbers)) for key in (row, column))])
    return np.array(found)
