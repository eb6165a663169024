"""Every example runs. Those that other tests run, with checks on what they print, are not run twice."""

from pathlib import Path

import pytest
from scripts import run_script

ROOT = Path(__file__).parents[1]
RUN_BY = {
    "acting/test_examples.py": ["quickstart", "audit_log", "batch_audit", "html_report"],
    "adapters/test_pipelines.py": ["langgraph_pipeline", "autogen_pipeline", "crewai_pipeline", "sql_agent"],
    "advisor/test_advisor_calibration.py": ["advise_from_runs"],
    "experiments/test_experiment_runs.py": ["experiment"],
}
OTHERS = [path for path in sorted(ROOT.glob("examples/*.py")) if not any(path.stem in run for run in RUN_BY.values())]


@pytest.mark.parametrize("script", OTHERS, ids=lambda script: script.name)
def test_an_example_runs(script, tmp_path):
    run_script(script, tmp_path)


@pytest.mark.parametrize(("test", "name"), [(test, name) for test, names in RUN_BY.items() for name in names])
def test_an_example_that_is_left_out_is_named_by_its_own_test(test, name):
    assert (ROOT / "examples" / f"{name}.py").is_file()
    assert name.removesuffix("_pipeline") in (ROOT / "tests" / test).read_text(encoding="utf-8")
