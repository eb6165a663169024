"""Choose what a figure may be computed from. The weights only keep the right operands on the list."""

import numpy as np

from boundary_gate.engine.arrays import Array, Features
from boundary_gate.engine.profile import Profile

_RUN_OPERANDS = 32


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
