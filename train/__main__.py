"""Make the shipped model from a corpus folder and the project's cases, and measure it out of fold.

python -m train CORPUS --targets CORPUS/targets.json
"""

import argparse
import json
import os
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

# Work is shared out among processes, and one thread each also makes the sums come out the same every time.
os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", MKL_NUM_THREADS="1")

import numpy as np

from boundary_gate.engine.scorer import MODEL_FILE, Model, Thresholds
from train import pipeline, report, scoring
from train.data import load_groups, may_train_on, sampled
from train.examples import HIDDEN_IN_FILING
from train.thresholds import fit_thresholds, sweep

_PROVISIONAL = Thresholds(0.8, 0.8, 0.8)
_FOR_FIRST_PASS, _FOR_THRESHOLDS, _FOR_LEFT_OUT = 0.7, 0.2, 0.1  # shares of the cases
_STARTED = time.monotonic()


def _say(text: str) -> None:
    print(f"{(time.monotonic() - _STARTED) / 60:5.1f} min  {text}", file=sys.stderr, flush=True)


def _arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="python -m train", description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("corpus", type=Path, help="a folder with cases/, sources/ and runs.py")
    parser.add_argument("--targets", type=Path, help="exit 1 where an out-of-fold score misses this file's")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--model", type=Path, default=MODEL_FILE, help="where to write the model")
    parser.add_argument(
        "--scores", type=Path, default=Path(__file__).with_name("scores.json"), help="where to write the scores"
    )
    parser.add_argument("--mistakes", type=Path, help="where to write the out-of-fold mistakes, one a line")
    parser.add_argument("--folds", type=Path, help="a folder to write the model of each fold to")
    parser.add_argument("--cache", type=Path, help="a folder of your own that keeps the sources, once read")
    return parser.parse_args()


def train(arguments: argparse.Namespace, cache: Path) -> list[str]:
    """Write the model and its scores, and return the targets that are missed."""
    seed, groups = arguments.seed, load_groups(arguments.corpus, arguments.seed)
    # A model for each fold, and the last, which ships, for all the data.
    masks = [*pipeline.fold_masks(groups), np.ones(len(groups), bool)]
    _say("First pass")
    examples = pipeline.extract(sampled(groups, _FOR_FIRST_PASS), None, cache, seed)
    first = pipeline.fit_first(examples, [examples.weight * mask[examples.group] for mask in masks], seed)
    _say("Programs")
    first = pipeline.with_proposers(first, groups, masks, cache, seed)
    _say("Second pass")
    examples = pipeline.with_drills(pipeline.extract(groups, first, cache, seed), groups, first, seed)
    _say(f"Fitting on {len(examples):,} figures")
    weights = [examples.weight * mask[examples.group] for mask in masks]
    rankers = pipeline.fit_rankers(examples, weights, seed)
    folds = np.array([group.fold for group in groups])[examples.group]
    rows = pipeline.judged_rows(examples, rankers, folds)
    # A whole filing loses no rows. Hiding some shows the ranker a near miss, but would teach the judge to doubt.
    weights = [each * (examples.suite != HIDDEN_IN_FILING) for each in weights]
    judges = pipeline.fit_judges(rows, weights, seed)
    _say("Calibrating")
    summaries = pipeline.summaries(rows, examples.label, judges, folds)
    seen = pipeline.as_seen(examples.only(examples.suite == pipeline.MINIMAL), rankers, judges)
    mix = pipeline.mix(examples, summaries, groups)
    forests = pipeline.fit_forests(summaries, examples.suite, seen, [each * mix for each in weights], seed)
    del rows, summaries
    members = {"first": first, "ranker": rankers, "judge": judges}
    models = [
        Model({name: each[fold] for name, each in members.items()}, forests[fold], _PROVISIONAL)
        for fold in range(len(masks))
    ]

    _say("Thresholds")
    some = sampled(groups, _FOR_THRESHOLDS, may_train_on)
    odds = scoring.check(some, lambda group: models[group.fold], cache)[1]
    cut = scoring.check_cut(groups, lambda group: models[group.fold], seed)[1]
    thresholds = fit_thresholds(odds + cut)
    *models, shipped = (replace(model, thresholds=thresholds) for model in models)
    shipped.save(arguments.model)
    for fold, model in enumerate(models if arguments.folds else ()):
        arguments.folds.mkdir(parents=True, exist_ok=True)
        model.save(arguments.folds / f"fold-{fold}.npz")
    _say(f"Wrote {arguments.model}, with {thresholds}. Scoring out of fold")
    results, odds = scoring.check(groups, lambda group: models[group.fold], cache)
    targets = json.loads(arguments.targets.read_bytes()) if arguments.targets else {}
    found = report.summary(results, examples, thresholds, targets, seed) | {"sweep": sweep(odds + cut)}
    report.write(found, arguments.scores, results, arguments.mistakes)

    _say("Leaving each suite out")
    some = sampled(groups, _FOR_LEFT_OUT, may_train_on)
    found["left_out"] = report.by_suite(scoring.left_out(some, examples, first, thresholds, cache, seed))
    report.write(found, arguments.scores, results, arguments.mistakes)
    print(*report.lines(found), sep="\n")
    return list(found["missed"])


def main() -> None:
    arguments = _arguments()
    with tempfile.TemporaryDirectory() as scratch:
        if missed := train(arguments, arguments.cache or Path(scratch)):
            raise SystemExit(f"{len(missed)} targets are missed.")


if __name__ == "__main__":
    main()
