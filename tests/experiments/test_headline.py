import json
import subprocess
import sys
from pathlib import Path

import pytest

from boundary_gate.advisor import Calibration
from boundary_gate.engine.scorer import Model, Thresholds, shipped_model
from train.data import FOLDS, Group

pytest.importorskip("matplotlib")
RIGHT, WRONG, SILENT = "Revenue was $910.4 million in 2024.", "Revenue was $760.3 million in 2024.", "A good year."
CASES = {
    "a/correct": [RIGHT, RIGHT, RIGHT],
    "a/first": [WRONG, WRONG, SILENT],
    "a/middle": [RIGHT, WRONG, WRONG],
    "b/correct": [RIGHT, RIGHT, RIGHT],
    "b/last": [RIGHT, RIGHT, WRONG],
    "b/short": [WRONG, WRONG],
}


def stage(text):
    label = {RIGHT: "T", WRONG: "F"}.get(text)
    return {"text": text, "claims": [{"start": 12, "end": 26, "label": label}] if label else []}


@pytest.fixture
def headline(tmp_path, report):
    for name in ("sources", "cases"):
        (tmp_path / name).mkdir()
    source = report.rename(tmp_path / "sources" / report.name)
    cases = [{"id": name, "sources": [source.name], "stages": list(map(stage, texts))} for name, texts in CASES.items()]
    (tmp_path / "cases" / "mills.jsonl").write_text("\n".join(map(json.dumps, cases)))
    # Only the model of the source's own fold ever speaks.
    own, model = Group((source,), [], []).fold, shipped_model()
    Model(model.networks, model.calibrator, Thresholds(2, 2, 2)).save(mute := tmp_path / "mute.npz")
    for fold in set(range(FOLDS)) - {own}:
        (tmp_path / f"fold-{fold}.npz").write_bytes(mute.read_bytes())
    model.save(tmp_path / f"fold-{own}.npz")

    def run(folds=tmp_path):
        files = [f"--data={tmp_path}/data.json", f"--plot={tmp_path}/plot.png", f"--calibration={tmp_path}/own.json"]
        command = [sys.executable, "-m", "benchmarks.headline", tmp_path, "--folds", folds, "--suites", "mills", *files]
        return subprocess.run(command, cwd=Path(__file__).parents[2], capture_output=True, encoding="utf-8")

    return run


def test_one_command_makes_the_table_its_data_the_plot_and_the_calibration(headline, tmp_path):
    done = headline()
    assert done.returncode == 0, done.stderr
    rows = json.loads((tmp_path / "data.json").read_bytes())["first_flagged"]
    counts = {title: [[each["count"] for each in row.values()] for row in own.values()] for title, own in rows.items()}
    assert counts["All planted errors"] == [[2, 1, 1, 0], [3, 1], [0, 0, 0, 4]]
    assert counts["Still in the last handoff"] == [[1, 1, 1, 0], [3, 0], [0, 0, 0, 3]]
    assert counts["Correct runs (false alarms)"] == [[0, 0, 0, 2], [0, 2], [0, 0, 0, 2]]
    assert "|  | Gate at the end only | – | – | 75.0 (50–100) | 25.0 (0–50) |" in done.stdout
    assert "|  | Gate at the end only | – | – | 0.0 (0–84) | 100.0 (16–100) |" in done.stdout
    assert "agents are replayed" in done.stdout
    assert (tmp_path / "plot.png").read_bytes().startswith(b"\x89PNG")
    calibration = Calibration.load(tmp_path / "own.json")
    assert [(error.entered, error.caught_by) for error in calibration.errors] == [
        ("researcher", ("researcher", "analyst")),
        ("analyst", ("analyst", "writer")),
        ("writer", ("writer",)),
    ]
    assert [run.flagged_by for run in calibration.correct_runs] == [(), ()]


def test_a_missing_fold_is_named(headline, tmp_path):
    done = headline(folds=tmp_path / "cases")
    assert done.returncode == 2
    assert "fold-0.npz" in done.stderr
