import json
from concurrent.futures import Future, ThreadPoolExecutor

import pytest
from handmade import BUILT_ON_WRONG, FIXED, RIGHT, UNKNOWN, WRONG

from boundary_gate import Gate, Limits, SourceError
from boundary_gate.batch import audit_runs


def run(*texts):
    return {
        "handoffs": [{"name": n, "text": t} for n, t in zip(("researcher", "analyst", "writer"), texts, strict=False)]
    }


RUNS = [run(WRONG, RIGHT, BUILT_ON_WRONG), run(RIGHT, WRONG, RIGHT), run(RIGHT, {"summary": FIXED}), run(UNKNOWN)]


def test_who_introduces_errors_and_how_far_they_travel(gate):
    progress = []
    summary = audit_runs(gate, RUNS, on_progress=lambda *counts: progress.append(counts))
    assert [each.status for each in summary.runs] == ["failed", "failed", "passed", "unchecked"]
    assert [(a.agent, a.handoffs, a.introduced, a.inherited, a.travelled, a.max_reach) for a in summary.agents] == [
        ("researcher", 4, 1, 0, 1, 2),
        ("analyst", 3, 1, 0, 0, 0),
        ("writer", 2, 0, 2, 0, None),
    ]
    assert [(error.text, error.figures) for error in summary.runs[0].errors] == [("$614.3 million", 2)]
    assert progress[-1] == (4, 4)


def test_a_bad_record_is_reported_and_the_rest_go_on(source, tmp_path):
    bad = [b"{cut", b"[]", b'{"handoffs": [{"name": "a"}]}', b"\xff", b'{"audit_version": 9}', b'{"handoffs": []}']
    good = json.dumps({"run_id": 7, "handoffs": [WRONG]}).encode()
    (tmp_path / "runs").write_bytes(b"\n".join([*bad, json.dumps(run("x" * 999)).encode(), b"", good]))
    summary = audit_runs(Gate(source, limits=Limits(max_text=500)), tmp_path / "runs")
    assert [problem.line for problem in summary.problems] == [1, 2, 3, 4, 5, 6, 7]
    assert "max_text" in summary.problems[-1].message
    assert [(each.line, each.run_id, each.errors[0].agent) for each in summary.runs] == [(9, "7", "handoff 1")]


def test_an_audit_log_is_a_file_of_runs(source, tmp_path):
    gate = Gate(source, on_fail="retry", audit_log=tmp_path / "log")
    gate.enforce(WRONG, name="researcher", run_id="a")
    gate.enforce(WRONG, name="researcher", run_id="b")
    gate.enforce(FIXED, name="researcher", run_id="a", attempt=1)
    gate.enforce(RIGHT, name="analyst", run_id="a")
    summary = audit_runs(gate, tmp_path / "log")
    assert [(r.run_id, r.status, len(r.handoffs)) for r in summary.runs] == [("a", "passed", 2), ("b", "failed", 1)]


def test_a_gate_with_no_sources_is_refused_once():
    with pytest.raises(SourceError):
        audit_runs(Gate(), RUNS)


def test_processes_and_threads_give_the_same_summary(source):
    gate = Gate(source, on_decision=lambda _: pytest.fail("an audit decides nothing"))
    expected = audit_runs(gate, RUNS * 5)
    assert audit_runs(gate, RUNS * 5, workers=2) == expected
    with ThreadPoolExecutor(3) as pool:
        assert audit_runs(gate, RUNS * 5, executor=pool) == expected


def test_a_lost_task_costs_only_its_own_runs(gate):
    class LosesOne(ThreadPoolExecutor):
        lost = None

        def submit(self, *args):
            if self.lost:
                return super().submit(*args)
            self.lost = Future()
            self.lost.set_exception(OSError("the worker died"))
            return self.lost

    with LosesOne(1) as pool:
        summary = audit_runs(gate, RUNS, executor=pool)
    assert ([problem.line for problem in summary.problems], len(summary.runs)) == ([1], 3)


def test_a_dask_cluster_receives_the_sources_once_for_each_worker(source, tmp_path):
    distributed = pytest.importorskip("distributed")

    class Counted(Gate):
        def __setstate__(self, state):
            import os

            self.__dict__.update(state)
            with open(tmp_path / f"arrivals-{os.getpid()}", "a") as file:
                file.write("x")

    options = {"host": "127.0.0.1", "dashboard_address": None, "local_directory": str(tmp_path / "dask")}
    options["scheduler_kwargs"] = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with (
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, **options) as cluster,
        distributed.Client(cluster) as client,
    ):
        shared = client.scatter(Counted(source), broadcast=True)
        summary = audit_runs(shared, RUNS * 10, executor=client.get_executor())
        workers = client.run(lambda: __import__("os").getpid()).values()
    assert summary == audit_runs(Gate(source), RUNS * 10)
    assert [(tmp_path / f"arrivals-{pid}").read_text() for pid in workers] == ["x", "x"]
