"""How a figure and a candidate compare in period, unit, item and place. None of this sees either one's value."""

import numpy as np

from boundary_gate.engine.arrays import Array, Features, same
from boundary_gate.engine.profile import IS_PERCENT, OPERATIONS, SELECTIONS, Profile
from boundary_gate.engine.query import Query
from boundary_gate.engine.table import Table
from boundary_gate.engine.wording import Place
from boundary_gate.sources.facts.calendar import Timing

_NEIGHBOURS = (
    "token_before", "second_before", "token_after", "second_after", "word_before", "word_after", "number_before",
    "number_after", "noun",
)  # fmt: skip
# Those that are also given as their distance from the best among a figure's candidates.
_RANKED = (
    "recall_label_in_label", "recall_label_in_near", "recall_near_in_near", "recall_left_in_left",
    "recall_right_in_right", "recall_sentence_in_near", "precision_label_in_near", "precision_column_in_near",
    "precision_near_in_near", "rare_near", "telling_nearest", "shared_numbers", "period_same", "year_near",
    "said_name_words", "qualifier_near",
)  # fmt: skip


def fact_features(query: Query, table: Table, facts: Profile) -> Features:
    figure = query.profile
    own, named, earlier = query.timings(table)[:, query.rows, facts.period.astype(np.int64)]
    just_item = same(figure.item, facts.item) & (figure.narrowed + facts.narrowed == 0)
    both_items = (figure.item != 0) & (facts.item != 0)
    return {
        "period_same": own >= Timing.ALSO,
        "period_overlaps": (own == Timing.PART) | (own == Timing.INSIDE),
        "period_other": own == Timing.OTHER,
        "period_other_stated": (own <= Timing.INSIDE) * figure.dated * facts.dated,
        "period_named": named >= Timing.ALSO,
        "period_before": earlier >= Timing.ALSO,
        "year_near": query.weight_of(facts.year, Place.NEAR),
        "length_same": same(figure.months, facts.months),
        "fact_dated": facts.dated,
        "fact_period_is_short": (facts.months != 0) & (facts.months < 12),
        "fact_age": np.minimum(facts.age, 3) / 2,
        "fact_is_comparison": facts.versus,
        "comparison_differs": (figure.versus != facts.versus) * facts.prose,
        "fact_is_forecast": facts.forecast,
        "forecast_differs": figure.forecast != facts.forecast,
        "dimension_same": same(figure.dimension, facts.dimension),
        "unit_differs": same(figure.dimension, facts.dimension) & (figure.unit_size != facts.unit_size),
        "fact_has_no_unit": facts.dimension == 0,
        "only_fact_has_unit": (figure.dimension == 0) & (facts.dimension != 0),
        "fact_is_rate": np.maximum(facts.rate_like, facts.dimension == IS_PERCENT),
        "fact_is_scaled": facts.slack >= 50,
        "relation_same": same(figure.relation, facts.relation),
        "only_figure_is_change": (figure.relation == 1) & (facts.relation != 1),
        "only_fact_is_change": (figure.relation != 1) & (facts.relation == 1),
        "compared_alike": figure.compared * facts.compared,
        "fact_is_small_count": (facts.slack == 0.5) & (np.abs(facts.value) < 13),
        "fact_is_whole": (facts.value == 100) & (np.maximum(facts.rate_like, facts.dimension == IS_PERCENT) > 0),
        "fact_has_relation": facts.relation > 1,
        "item_same": same(figure.item, facts.item),
        "item_differs": both_items & (figure.item != facts.item),
        "both_name_just_item": just_item,
        "item_and_period_same": just_item & (own >= Timing.ALSO) & (figure.relation == facts.relation),
        "fact_narrowed": np.minimum(facts.narrowed, 4) / 2,
        "only_fact_has_item": (figure.item == 0) & (facts.item != 0),
        "fact_item_near": query.weight_of(facts.item, Place.NEAR),
        "basis_same": same(figure.basis, facts.basis),
        "fact_has_other_basis": (facts.basis != 0) & (figure.basis != facts.basis),
        "per_share_differs": figure.per_share != facts.per_share,
        "fact_is_total": facts.total,
        "both_totals": facts.total * figure.total,
        **{f"same_{field}": same(getattr(figure, field), getattr(facts, field)) for field in _NEIGHBOURS},
        "noun_differs": (figure.noun != 0) & (facts.noun != 0) & (figure.noun != facts.noun),
        "fact_noun_near": query.weight_of(facts.noun, Place.NEAR),
        "fact_word_after_near": query.weight_of(facts.word_after, Place.NEAR),
        "fact_word_before_near": query.weight_of(facts.word_before, Place.NEAR),
        "number_is_a_neighbours": query.weight_of(facts.number, Place.NUMBER),
        "ordinal_same": (figure.ordinal == facts.ordinal) & (facts.peers > 1),
        "parity_same": (figure.ordinal % 2 == facts.ordinal % 2) & (facts.peers > 1) & (figure.peers > 1),
        "peers_same": (figure.peers == facts.peers) & (facts.peers > 1),
        "fact_ordinal": np.log1p(facts.ordinal),
        "fact_peers": np.log1p(facts.peers),
        "range_end_same": figure.range_end * facts.range_end,
        "only_one_in_range": (figure.range_end == 0) != (facts.range_end == 0),
        "both_bracketed": figure.bracketed * facts.bracketed,
        "only_one_bracketed": figure.bracketed != facts.bracketed,
        "bound_same": figure.bound * facts.bound,
        "fact_is_bound": facts.bound != 0,
        "fact_in_prose": facts.prose,
        "fact_in_main_statement": facts.primary,
        "fact_in_records": facts.records,
        "fact_in_label": facts.in_label,
        "fact_is_highest": facts.highest,
        "fact_is_lowest": facts.lowest,
        "fact_has_no_header": facts.header == 0,
        **{f"fact_is_{name}": facts.operation == at for at, name in enumerate(OPERATIONS) if name},
        "fact_rows": np.log1p(facts.rows) / 2,
        **{f"rows_picked_by_{name}": facts.selection == at for at, name in enumerate(SELECTIONS) if name},
        "fact_conditions": np.minimum(facts.conditions, 3) / 2,
        "fact_coverage": facts.coverage,
        "fact_is_weighted": facts.weighted,
        "fact_is_distinct": facts.distinct,
        "fact_is_mention": facts.mention,
    }


def standing(facts: Profile, rivals: Profile, weight: Array) -> Features:
    """A text tends to mean the first and largest of the rivals that count the same thing."""
    alike = (facts.noun[..., None] == rivals.noun[:, None]) & (facts.dimension[..., None] == rivals.dimension[:, None])
    theirs, ours = np.abs(rivals.value[:, None]), np.abs(facts.value[..., None])
    among = {"before": rivals.place[:, None] < facts.place[..., None], "larger": theirs > ours, "equal": theirs == ours}
    total, *sums = (np.array([alike, *(alike & each for each in among.values())], np.float32) @ weight[..., None])[
        ..., 0
    ]
    shares = {f"like_rivals_{name}": each / (total + 1e-6) for name, each in zip(among, sums, strict=True)}
    return shares | {"like_rivals": total}


def among_siblings(features: Features, facts: Profile, rivals: Features, theirs: Profile, weight: Array) -> Features:
    """How far a candidate is behind the best of its own row, column and table: a cell is picked by each in turn."""
    found, (row, rival) = {}, weight.nonzero()
    scores = {name: rivals[name][row, rival] for name in ("rare_near", "precision_near_in_near", "telling_nearest")}
    width = facts.line.shape[1]
    for place in ("line", "column", "group"):
        # Few pairs are siblings, so only those are looked at.
        pairs = same(getattr(theirs, place)[row, rival, None], getattr(facts, place)[row]).ravel().nonzero()[0]
        sibling = pairs // width
        candidate = pairs + (row[sibling] - sibling) * width
        for name, score in scores.items():
            best = np.zeros(facts.line.shape, score.dtype)
            np.maximum.at(best.ravel(), candidate, score[sibling])
            found[f"{name}_behind_own_{place}"] = np.maximum(best - features[name], 0)
    return found


def best_of(features: Features, rivals: Array) -> dict[str, Array]:
    return {name: (features[name] * rivals).max(1, keepdims=True) for name in _RANKED}


def behind_best(features: Features, best: dict[str, Array]) -> Features:
    return {f"{name}_behind_best": highest * 1.0 - features[name] for name, highest in best.items()}
