"""Hold figures against the candidates of one table: their features, their vetoes and their values."""

from dataclasses import dataclass

import numpy as np

from boundary_gate.engine.agreement import nearest_reading
from boundary_gate.engine.arrays import Array, Features, same
from boundary_gate.engine.features.facts import among_siblings, behind_best, best_of, fact_features, standing
from boundary_gate.engine.features.stated import form_features, stated_values
from boundary_gate.engine.features.words import Overlap, contrast, overlap
from boundary_gate.engine.owners import Owners
from boundary_gate.engine.profile import Profile
from boundary_gate.engine.query import Query
from boundary_gate.engine.table import Table
from boundary_gate.engine.vetoes import veto
from boundary_gate.language.parse.units import currencies_differ

_SHARPNESS = 2.5  # how much more a rival counts for each point of its words' score


@dataclass
class Matches:
    """Each array has a row for each figure, and a column for each of its candidates."""

    table: Table
    ids: Array
    facts: Profile
    overlap: Overlap
    features: Features
    """Blind to whether the values agree."""
    values: Features
    worth: Array
    """What a 1 in the figure is worth in the candidate's unit."""
    veto: Array
    rivals: Array
    """How much each counts as a rival."""


def match(
    query: Query,
    table: Table,
    ids: Array,
    owners: Owners,
    *,
    scores: Array | None = None,
    against: Matches | None = None,
) -> Matches:
    """The rivals of a candidate are those with `scores`, or else those of the matches that it is held `against`."""
    facts = table.at(ids)
    features = fact_features(query, table, facts)
    dates = (features["period_same"][..., None] & query.is_date[:, None]) | same(
        facts.year[..., None], query.codes[:, None]
    )
    found = overlap(query, table, facts.wording, dates * (0.5 + 0.5 * facts.dated[..., None]).astype(np.float32))
    features |= found.features
    kinds = facts.kind.astype(np.int64)
    worth, reading = nearest_reading(query.digits.size, facts.value, query.worths(table)[query.rows, kinds])
    features |= form_features(query, facts, worth)
    vetoed = veto(query, facts, features, worth, owners.allowed)
    rivals = np.zeros(ids.shape, np.float32)
    if scores is not None:
        scores = np.where(vetoed == 0, scores, -np.inf)
        rivals[:] = np.exp(_SHARPNESS * (scores - scores.max(1, keepdims=True, initial=0)))
        rivals /= rivals.sum(1, keepdims=True) + 1e-9
    matches = Matches(table, ids, facts, found, features, {}, worth, vetoed, rivals)
    against = against or matches
    features |= contrast(query, found, against.overlap, against.rivals)
    features |= standing(facts, against.facts, against.rivals)
    features |= behind_best(features, best_of(against.features, against.rivals > 0))
    features |= among_siblings(features, facts, against.features, against.facts, against.rivals)
    for name, each in (("other_source_nearer", owners.nearness), ("other_source_has_words", owners.words)):
        behind = each.max(1, keepdims=True) - each
        features[name] = behind[query.rows, facts.document.astype(np.int64)] * (facts.place != 0)
    units = [figure.unit for figure in query.figures]
    differ = {
        unit: [currencies_differ(unit, kind.unit or kind.currency) for kind in table.kinds] for unit in set(units)
    }
    currencies = [differ[unit] for unit in units]
    matches.values = stated_values(query, facts, worth, reading, np.array(currencies, bool)[query.rows, kinds])
    return matches
