"""The training command's parts, on the project's own cases."""

import random
from pathlib import Path

import numpy as np
import pytest

from boundary_gate import Source
from boundary_gate.engine.scorer import NONE, Rows, log_shares, logits_of, shipped_model
from boundary_gate.engine.sources import Sources
from boundary_gate.evaluation.cases import Case, read_cases
from train import pipeline
from train.boosting import Summaries, fit_forest
from train.cutting import cuts
from train.data import PROJECT, Group, may_train_on
from train.drills.plain import drill
from train.drills.rows import Query
from train.fitting import Shape, fit
from train.merging import merged
from train.planting import planted
from train.proposing import computed_figures, program_choice, step_choice
from train.scoring import Odds
from train.statements import read_statements
from train.thresholds import fit_thresholds


def case(suite="mine", source="a.txt", text="Revenue was $482.6 million."):
    stage = {"text": text, "clean": True, "claims": [{"start": 12, "end": len(text) - 1, "label": "T"}]}
    return Case.model_validate({"id": "one", "suite": suite, "sources": [source], "stages": [stage]})


@pytest.mark.parametrize(
    "suite, source, allowed",
    [
        ("research", "ACME_2022_10K.pdf", True),
        ("filings", "ACME_2022_10K.pdf", False),
        ("held_out", "a.txt", False),
        ("summaries", "ectsum_a.txt", False),
        ("absent", "absent_ectsum_a.txt", False),
    ],
)
def test_barred_data_is_left_out(suite, source, allowed):
    assert may_train_on(case(suite, source)) is allowed


def test_no_fold_is_trained_on_a_company_or_source_that_it_is_scored_on():
    names = [["ACME_2021_10K.pdf"], ["ACME_2022_10K.pdf"], ["a.txt"], ["absent_a.txt"], ["b.txt", "ACME_2020_10K.pdf"]]
    groups = [Group(tuple(map(Path, each)), [], []) for each in [*names, *([f"{n}.txt"] for n in range(20))]]
    masks = pipeline.fold_masks(groups)
    assert not masks[groups[0].fold][[0, 1, 4]].any()
    assert not masks[groups[4].fold][[0, 1, 4]].any()
    assert not masks[groups[2].fold][[2, 3]].any()
    assert all(mask.sum() > 10 for mask in masks)


def test_a_planted_error_is_labelled_with_the_text_that_it_replaced():
    facts = Sources(Source.from_text("Revenue was $482.6 million. Costs were $311.9 million.")._indexes).table.all
    copies = [copy.stages[0] for seed in range(30) if (copy := planted(case(), facts, random.Random(seed)))]
    assert len({stage.text for stage in copies}) > 5
    assert "Revenue was $311.9 million." in {stage.text for stage in copies}
    for stage in copies:
        (claim,) = stage.claims
        assert (claim.label, claim.correct) == ("F", "$482.6 million")
        assert stage.text[claim.start : claim.end] == stage.text[12:-1] != claim.correct


@pytest.mark.parametrize("hedge, sides", [("over", {True}), ("up to", {False}), ("no more than", set())])
def test_a_planted_bound_is_on_its_false_side(hedge, sides):
    facts = Sources(Source.from_text("Fees were $400.")._indexes).table.all
    text = f"Fees were {hedge} $400"
    stage = {"text": text, "clean": True, "claims": [{"start": len(text) - 4, "end": len(text), "label": "T"}]}
    true = Case.model_validate({"id": "one", "sources": ["a.txt"], "stages": [stage]})
    copies = filter(None, (planted(true, facts, random.Random(seed)) for seed in range(20)))
    assert {int(copy.stages[0].text.split("$")[1]) > 400 for copy in copies} == sides


def test_a_drill_labels_a_figure_wrong_only_if_it_differs_from_the_right_one():
    cases = [each for seed in range(80) for each in drill(random.Random(seed))[1]]
    claims = [(stage.text[it.start : it.end], it) for each in cases for stage in each.stages for it in stage.claims]
    assert {claim.label for _, claim in claims} >= set("TDFU")
    assert all(any(map(str.isdigit, written)) for written, _ in claims)
    assert all((claim.correct not in (None, written)) == (claim.label in "FX") for written, claim in claims)


def test_a_drill_on_rows_gives_the_total_of_the_group_that_it_names():
    rows = [{"shop": shop, "sales": sales} for shop, sales in (("A", 10), ("B", 25), ("A", 15))]
    query = Query("sum", ("sales", "sales", "${}"), {"shop": "A"})
    assert (query.result(rows), query._replace(operation="share").result(rows)) == (25, 50)
    assert query._replace(where={}).result(rows) == 50


def test_a_cut_source_lacks_just_the_sentence_or_row_behind_the_figure():
    prose = "Costs were $311.9 million. Revenue was $482.6 million.\n\nDebt was $90 million."
    ((rest, shorter),) = cuts(case(), prose, random.Random(0))
    assert rest == "Costs were $311.9 million. \n\nDebt was $90 million."
    assert [claim.label for claim in shorter.stages[0].claims] == ["A"]
    table = "item,thousands\nCosts,311900\nRevenue,482612\nDebt,90000\n"
    assert next(cuts(case(), table, random.Random(0)))[0] == "item,thousands\nCosts,311900\nDebt,90000\n"
    assert not list(cuts(case(), prose.replace("482.6", "428.6"), random.Random(0)))


def test_errors_share_a_text_only_if_they_touch_different_figures():
    def run(*figures):
        text, claims = "", []
        for written, right in zip(figures, ["950", "7.5", "12", "13", "14", "15"], strict=True):
            span = {"start": len(text) + 4, "end": len(text) + 5 + len(written)}
            claims.append(span | ({"label": "T"} if written == right else {"label": "F", "correct": f"${right}"}))
            text += f"Fee ${written}. "
        return Case.model_validate({"id": "run", "sources": ["a"], "stages": [{"text": text, "claims": claims}]})

    rest = ("12", "13", "14", "15")
    copies = [run("1,040", "7.5", *rest), run("870", "7.5", *rest), run("950", "10.5", *rest)]
    (both,) = merged(run("950", "7.5", *rest), copies, 1)
    assert both.stages == run("1,040", "10.5", *rest).stages


def test_figures_with_only_a_comma_between_them_are_not_merged():
    def run(first, label):
        claims = [{"start": 5, "end": 8, "label": label}, {"start": 9, "end": 12, "label": "T"}]
        stage = {"text": f"York,{first},430", "claims": claims}
        return Case.model_validate({"id": "run", "sources": ["a"], "stages": [stage]})

    assert merged(run(215, "T"), [run(251, "F"), run(190, "F")], 1) == [run(251, "F")]


def test_every_marked_statement_is_read():
    cases = list(read_statements(PROJECT / "statements"))
    labels = {claim.label for each in cases for claim in each.stages[0].claims}
    assert (len(cases) > 1000, labels) == (True, {"T", "D", "U"})
    assert not any("⟦" in each.stages[0].text for each in cases)
    assert all(map(may_train_on, cases))


def test_the_trees_correct_what_the_judge_gets_wrong():
    matrix = np.random.default_rng(0).normal(size=(3000, 3)).astype(np.float16)
    truth = (matrix[:, 0] > 0) + 2 * (matrix[:, 1] > 0.5)
    forest = fit_forest(Summaries(matrix, np.zeros((3000, 4)), truth), 1.0 * (np.arange(3000) < 2500), seed=0)
    assert (forest.logits(matrix).argmax(1) == truth)[2500:].mean() > 0.9
    effects = forest.effects(matrix[0])
    assert np.allclose(effects.sum(0) + forest.value[forest.roots].sum(0), forest.logits(matrix[:1])[0], atol=1e-3)
    assert np.abs(effects).sum(1).argmin() == 2


def test_fitting_learns_which_candidate_is_meant_and_when_none_is():
    draw = np.random.default_rng(0)
    rows = draw.normal(size=(3000, 4, 3)).astype(np.float32)
    meant = (rows[..., 0] == rows[..., 0].max(1, keepdims=True)) & (rows[..., 0] > 0.5)
    batch = {
        NONE: Rows(["one"], np.ones((3000, 1), np.float32), np.arange(3000)),
        "fact": Rows(["telling", "noise", "more noise"], rows.reshape(-1, 3), np.repeat(np.arange(3000), 4)),
    }
    targets, weight = {NONE: np.zeros(3000, bool), "fact": meant.ravel()}, 1.0 * (np.arange(3000) < 2500)
    network, again = (fit(batch, targets, weight, Shape((16, 8), 40), seed=1) for _ in range(2))
    shares = log_shares(logits_of(network, batch), batch)
    chosen = np.column_stack([shares["fact"].reshape(-1, 4), shares[NONE]]).argmax(1)
    assert (chosen == np.column_stack([meant, ~meant.any(1)]).argmax(1))[2500:].mean() > 0.85
    assert np.array_equal(network["fact"].layers[0][0], again["fact"].layers[0][0])


def test_a_threshold_is_the_lowest_that_keeps_its_budget():
    def odds(label, right, wrong, times):
        return [Odds("mine", label, right, wrong, wrong, label == "F")] * times

    quiet = odds("T", 0.99, 0, 990) + odds("F", 0, 0.99, 300)
    assert fit_thresholds(quiet + odds("T", 0, 0.737, 10)).refute_at == 0.74
    assert fit_thresholds(quiet + odds("F", 0.817, 0, 30)).verify_at == 0.82
    for is_of_run, lowest in ((False, 0.5), (True, 0.74)):
        alarms = [each._replace(suite="other", is_of_run=is_of_run) for each in quiet + odds("T", 0, 0.737, 8)]
        assert fit_thresholds(quiet + alarms).refute_at == lowest
    cut = [Odds("absent", "A", 0, wrong, wrong, False) for wrong in (0.942, *[0] * 99)]
    assert (fit_thresholds(quiet).correct_at, fit_thresholds(quiet + cut).correct_at) == (0.5, 0.945)


def test_examples_mark_the_candidates_that_their_labels_bear_out(tmp_path):
    cases = read_cases(PROJECT / "fields", ["small"])[0][:12]
    groups = [
        Group(tuple(PROJECT / "fields" / "sources" / name for name in each.sources), [each], [each]) for each in cases
    ]
    examples = pipeline.extract(groups, None, tmp_path, 0)
    rows, borne_out = examples.candidates.blind["fact"], examples.targets["fact"]
    labels, holds = examples.label[rows.owner][borne_out], rows.column("holds")[borne_out] > 0
    assert {"T", "F"} <= set(labels)
    assert holds[labels == "T"].mean() > 0.9
    assert holds[labels == "F"].mean() < 0.3


@pytest.mark.parametrize("written, formula, steps", [("24.7", "317/1283*100", 0), ("36.5", "(317+151)/1283*100", 1)])
def test_a_formula_marks_the_steps_and_programs_behind_it(written, formula, steps):
    source = Source.from_text("Of 1,283 loaves, 317 were burnt and 151 were flat. Another 89 came back.")
    text = f"The bakery lost {written}% of its loaves."
    claim = {"start": 16, "end": 21, "kind": "computed", "label": "D", "formula": formula}
    case = Case.model_validate(
        {"id": "a", "sources": ["a"], "stages": [{"text": text, "clean": True, "claims": [claim]}]}
    )
    first, draw = shipped_model().networks["first"], np.random.default_rng(0)
    with np.errstate(all="ignore"):
        (figure,) = computed_figures(case, Sources(source._indexes), first)
        step, program = step_choice(figure, draw), program_choice(figure, draw, first)
    assert (step.right.sum() if step else 0) == steps
    assert program.rows.column("is_ratio")[program.right].all()
    assert program.rows.column("first_is_sum")[program.right].tolist() == [steps]
