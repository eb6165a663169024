"""The shipped model fits the code that feeds it."""

import numpy as np
import pytest
from engine.filing import filing

from boundary_gate.engine.candidates.programs import PROGRAM, STEP
from boundary_gate.engine.checker import Checker
from boundary_gate.engine.features.meanings import meaning
from boundary_gate.engine.scorer import NONE, Model, shipped_model


@pytest.fixture(scope="module")
def scores():
    checker = Checker(filing().sources[0]._indexes)
    text = "Revenue was $4,820 million in 2024. Marine accounted for 57.3% of it."
    return checker.judge(text, checker.context(None, ())._replace(keeps_scores=True))[0].scores


@pytest.fixture(scope="module")
def batches(scores):
    return {"first": scores.passes.first_batch(), "ranker": scores.candidates.blind, "judge": scores.batch}


@pytest.mark.parametrize("network", ["first", "ranker", "judge"])
def test_the_model_was_trained_on_the_features_that_the_code_makes(batches, network):
    batch = batches[network]
    made = {kind: [*batch[NONE].names, *(rows.names if kind != NONE else ())] for kind, rows in batch.items()}
    trained = {kind: tower.names for kind, tower in shipped_model().networks[network].items()}
    assert {kind: trained[kind] for kind in trained.keys() - {STEP, PROGRAM} | made.keys()} == made, (
        "The features have changed: run python -m train."
    )


def test_every_feature_has_a_meaning(scores):
    names = {name for network in shipped_model().networks.values() for each in network.values() for name in each.names}
    names |= set(scores.summary.names)
    assert len(names) > 200
    assert [name for name in names if "{" in meaning(name)] == []
    with pytest.raises(KeyError):
        meaning("moon_phase")


def test_the_ranker_does_not_see_whether_the_values_agree():
    checker = Checker(filing().sources[0]._indexes)

    def about(amount):
        text = f"Cost of sales was ${amount} million in 2024."
        scores = checker.judge(text, checker.context(None, ())._replace(keeps_scores=True))[0].scores
        return scores.about["fact"].max() - scores.about[NONE]

    assert np.allclose(about("2,916"), about("3,517"), atol=0.02)


def test_a_model_is_stored_without_pickles(tmp_path):
    shipped_model().save(tmp_path / "model.npz")
    again = Model.load(tmp_path / "model.npz")
    assert again.thresholds == shipped_model().thresholds
    ours, theirs = (model.networks["judge"]["fact"] for model in (shipped_model(), again))
    assert all(map(np.array_equal, again.calibrator, shipped_model().calibrator))
    assert np.array_equal(ours.layers[0][0], theirs.layers[0][0])
