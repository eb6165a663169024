"""The quick ways through the arrays give what the plain ones do."""

import numpy as np
import pytest

from boundary_gate.engine.arrays import same
from boundary_gate.engine.candidates.pairs import _numbered
from boundary_gate.engine.features.context import _of_equals
from boundary_gate.engine.features.facts import among_siblings
from boundary_gate.engine.profile import Profile


@pytest.mark.parametrize("pairs", [[], [3], [8, 0, 3, 8, 3]])
def test_used_pairs_are_numbered_as_unique_numbers_them(pairs):
    listed = np.array(pairs, np.int64)
    for found, plain in zip(_numbered(listed, 9), np.unique(listed, return_inverse=True), strict=True):
        assert found.tolist() == plain.tolist()


@pytest.mark.parametrize("anchors", [[], [0], [2, -1, 0, 2, 7]])
def test_weights_are_summed_over_equal_codes_but_not_over_empty_ones(anchors):
    codes, anchors = np.array([[0.0, 2, 3, 9], [7, -1, -5, 2]]), np.array(anchors, float)
    weights = np.random.default_rng(0).random((2, len(anchors), 3), np.float32)
    assert _of_equals(codes, anchors, weights) == pytest.approx(same(codes[..., None], anchors) @ weights)


def test_a_candidate_is_behind_only_the_rivals_of_its_own_figure_and_place():
    draw, names = np.random.default_rng(0), ("rare_near", "precision_near_in_near", "telling_nearest")
    facts, theirs = (
        Profile(**{place: draw.integers(0, 3, (4, width)) for place in ("line", "column", "group")}) for width in (5, 7)
    )
    features, rivals = ({name: draw.random((4, width)) for name in names} for width in (5, 7))
    weight = draw.integers(0, 2, (4, 7))
    siblings = same(facts.line[..., None], theirs.line[:, None]) & (weight[:, None] > 0)
    plain = np.maximum((siblings * rivals["rare_near"][:, None]).max(-1) - features["rare_near"], 0)
    assert among_siblings(features, facts, rivals, theirs, weight)["rare_near_behind_own_line"] == pytest.approx(plain)
