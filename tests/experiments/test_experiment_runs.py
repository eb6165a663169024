import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from boundary_gate import Gate, GateError, SettingError
from boundary_gate.advisor import advise_placement
from boundary_gate.experiments import ModelError, PaperPipeline, Task, analyse, load_tasks, run_experiment

ROOT = Path(__file__).parents[2]
SAMPLE = ROOT / "tests" / "formats" / "experiment-v1.runs.json"
RIGHT = "Revenue was $910.4 million in 2024."


def counts(rows, field):
    return [getattr(row, field).count for row in rows]


def of(results, detector):
    return [row for row in results.detection if row.detector == detector]


def test_experiment_1_follows_each_error(agents, tasks, folder, server):
    results = run_experiment(agents, tasks, folder, judge=server.model("doubter"), experiments=[1], kinds=["period"])
    assert {(each.error.injected, each.forms) for each in results.trajectories} == {
        ("$760.3 million", ("stated", "stated", "stated")),
        ("$351.8 million", ("stated", "derived", "absent")),
    }
    assert [each.count for each in results.present.values()] == [8, 8, 4]
    assert all(
        hit
        for each in results.trajectories
        for form, hit in zip(each.forms, each.detected["gate"], strict=True)
        if form == "stated"
    )
    assert counts(of(results, "gate"), "detected")[::2] == [8, 4]
    assert counts(of(results, "gate"), "false_alarms") == [0, 0, 0]
    assert of(results, "nearest value")[0].detected.count == 0
    assert of(results, "nearest value, with the answer key")[0].detected.count == 8
    assert counts(of(results, "judge doubter"), "detected") == [8, 8, 4]
    assert [row.false_alarms.value for row in of(results, "judge doubter")] == [1, 1, 1]
    assert not results.survival
    assert not any(
        "Larkfield" in json.dumps(request) or "Interest" in json.dumps(request) for request in server.requests
    )


def test_experiment_2_runs_the_first_agent_alone(agents, tasks, folder, server):
    sceptics = [server.model(name) for name in ("doubter", "believer", "rambler")]
    results = run_experiment(agents, tasks, folder, sceptics=sceptics, experiments=[2], kinds=["period"])
    assert set(agents.calls) == {"researcher"}
    assert [(row.detector, row.detected.value, row.false_alarms.value, row.unreadable) for row in results.sceptics] == [
        ("gate", 1, 0, 0),
        ("sceptic doubter", 1, 1, 0),
        ("sceptic believer", 0, 0, 0),
        ("sceptic rambler", None, None, 8),
    ]
    assert "8 of the replies of sceptic rambler could not be read" in str(results)
    assert [file.name for file in results.save(folder)] == ["results.json"]
    with pytest.raises(SettingError, match="needs every stage"):
        results.calibration()


@pytest.mark.parametrize(
    ("policy", "surviving", "error_free", "blocked"),
    [
        ("correct", [4, 4, 0, 0], [0, 0, 4, 4], [0, 0, 0, 0]),
        ("annotate", [4, 4, 4, 4], [0, 0, 0, 0], [0, 0, 0, 0]),
        ("block", [4, 4, 0, 0], [0, 0, 0, 0], [0, 0, 4, 4]),
        ("retry", [4, 4, 0, 0], [0, 0, 0, 4], [0, 0, 4, 0]),
    ],
)
def test_experiment_3(agents, tasks, folder, policy, surviving, error_free, blocked):
    arms = run_experiment(agents, tasks, folder, gate=Gate(on_fail=policy), experiments=[3], kinds=["period"]).survival
    assert [row.arm for row in arms] == ["no gate", "end check, logging", "end check, acting", "gate at every handoff"]
    assert counts(arms, "surviving") == surviving
    assert counts(arms, "unflagged") == [4, 0, 0, 0]
    assert counts(arms, "error_free") == error_free
    assert counts(arms, "blocked") == blocked
    assert counts(arms, "false_alarms") == [0, 0, 0, 0]


def test_false_alarms_belong_to_the_arm_whose_gate_raised_them(agents, tasks, folder):
    def pipeline(task, handoff):
        handoff("researcher", lambda: agents.say("researcher"))
        handoff("analyst", lambda: "Net income was $61.5 million in 2024.")
        handoff("writer", lambda: "It was a good year.")

    results = run_experiment(pipeline, tasks, folder)
    assert counts(results.survival, "false_alarms") == [0, 0, 0, 4]
    assert [run.flagged_by for run in results.calibration().correct_runs] == [("analyst",)] * 4


def test_a_retry_gives_the_author_its_draft_and_the_findings_and_is_recorded(tasks, folder):
    heard = []

    def pipeline(task, handoff):
        def agent(name, draft):
            def write(*, feedback=None):
                heard.extend([(name, feedback)] if feedback else [])
                # The writer needs to be told twice.
                return RIGHT if feedback and (name == "researcher" or len(heard) > 1) else draft

            return handoff(name, write)

        agent("writer", agent("researcher", RIGHT))

    def run():
        return run_experiment(pipeline, tasks[:1], folder, gate=Gate(on_fail="retry"), kinds=["period"])

    results = run()
    assert [name for name, _ in heard] == ["writer", "writer", "researcher"]
    assert all("<draft>\nRevenue was $760.3 million" in text and "$910.4 million" in text for _, text in heard)
    assert [(row.surviving.count, row.retries) for row in results.survival] == [(1, 0), (1, 0), (0, 2), (0, 1)]
    assert "retries, in all" in str(results)
    assert run() == results
    assert len(heard) == 3


def test_the_judge_scores_the_final_texts_with_and_without_gates(agents, tasks, folder, server):
    results = run_experiment(agents, tasks, folder, judge=server.model("doubter"), experiments=[3], kinds=["period"])
    assert [(row.arm, row.score.value, row.change and row.change.value) for row in results.consistency] == [
        ("nothing planted", 5, 3),
        ("no gate", 2, None),
        ("end check, acting", 5, 3),
        ("gate at every handoff", 5, 3),
    ]
    assert "gate at every handoff 4 5.00 [5.00, 5.00] +3.00 [+3.00, +3.00]" in " ".join(str(results).split())
    assert len(server.requests) == 2 * 4  # each task has two different final texts
    assert analyse(folder) == results


def test_a_blocked_run_or_an_unreadable_reply_has_no_score(agents, tasks, folder, server):
    replies = ['Maybe {"consistency": 1}. No: {"consistency": "4"}', '{"consistency": 9}']
    server.script = [(200, {}, {"choices": [{"message": {"content": reply}}]}) for reply in replies]
    options = {"gate": Gate(on_fail="block"), "judge": server.model(), "experiments": [3], "kinds": ["period"]}
    results = run_experiment(agents, tasks[:1], folder, **options)
    assert [(row.score.value, row.unreadable) for row in results.consistency] == [
        (4, 0),
        (None, 1),
        (None, 0),
        (None, 0),
    ]
    assert "1 of the judge's consistency scores could not be read" in str(results)


def test_the_calibration_is_from_gates_that_only_watched(agents, tasks, folder):
    calibration = run_experiment(agents, tasks, folder, kinds=["period"]).calibration()
    assert all("researcher" in error.caught_by for error in calibration.errors)
    assert [error.caught_by for error in calibration.errors].count(("researcher", "analyst", "writer")) == 4
    assert advise_placement(budget=1, calibration=calibration).boundaries == [("researcher", "analyst")]


def test_results_depend_on_the_seed_and_not_on_threads(agents, tasks, tmp_path):
    seen = []
    first = run_experiment(agents, tasks, tmp_path / "a")
    assert run_experiment(agents, tasks, tmp_path / "b", workers=3, on_progress=lambda *at: seen.append(at)) == first
    assert seen == [(done, 4) for done in range(5)]
    assert run_experiment(agents, tasks, tmp_path / "a", seed=1).trajectories != first.trajectories


def test_an_interrupted_run_repeats_no_finished_call(agents, tasks, tmp_path):
    whole = run_experiment(agents, tasks, tmp_path / "whole")
    needed, say = list(agents.calls), agents.say
    agents.calls.clear()

    def interrupted(*arguments):
        if len(agents.calls) == 7:
            raise KeyboardInterrupt
        return say(*arguments)

    agents.say = interrupted
    with pytest.raises(KeyboardInterrupt):
        run_experiment(agents, tasks, tmp_path / "cut")
    with pytest.raises(SettingError, match="no finished experiment"):
        analyse(tmp_path / "cut")
    with open(tmp_path / "cut" / "calls.jsonl", "a") as journal:
        journal.write('{"experiment_version": 1, "key": "cut sho')
    agents.say = say
    for _ in range(2):
        assert run_experiment(agents, tasks, tmp_path / "cut") == whole
        assert agents.calls == needed


def test_a_changed_question_or_source_is_not_answered_from_the_record(agents, tasks, folder, report):
    run_experiment(agents, tasks[:1], folder)
    run_experiment(agents, [replace(tasks[0], question="And costs?")], folder)
    report.write_text(report.read_text() + "\nRestated.\n")
    run_experiment(agents, tasks[:1], folder)
    assert agents.calls.count("researcher") == 3


def test_a_refused_prompt_costs_one_task_and_a_broken_endpoint_stops_the_run(agents, tasks, folder, server):
    server.script = [(400, {}, "too long \x1b[2J")]
    results = run_experiment(agents, tasks, folder, judge=server.model("believer"))
    assert (results.tasks, list(results.skipped)) == (3, ["task-0"])
    assert "too long" in str(results)
    assert "\x1b" not in str(results)
    server.script = [(401, {}, "who are you")] * 4
    with pytest.raises(ModelError, match="401"):
        run_experiment(agents, tasks, folder, judge=server.model("doubter"), workers=2)
    assert analyse(folder) == results


def test_a_setting_that_the_model_refuses_stops_the_run_at_once(agents, tasks, folder, server):
    server.script = [(400, {}, {"error": {"code": "unsupported_value", "param": "temperature"}})] * 4
    with pytest.raises(ModelError, match="does not take one of its settings"):
        run_experiment(agents, tasks, folder, judge=server.model())
    assert len(server.requests) == 1


def test_tasks_that_cannot_be_measured_are_listed(agents, tasks, folder):
    def pipeline(task, handoff):
        if task.id == "task-0":
            return handoff("researcher", lambda: "Nothing to report.")
        if task.id == "task-1":
            return handoff("researcher", lambda: agents.say("researcher")), handoff("editor", lambda: "Fine.")
        return agents(task, handoff)

    results = run_experiment(pipeline, [*tasks, Task("lost", "?", [folder / "gone.pdf"])], folder)
    assert results.tasks == 2
    assert list(results.skipped) == ["task-0", "task-1", "lost"]
    assert all(words in str(results) for words in ("has no figure", "where most tasks had", "gone.pdf does not exist"))
    with pytest.raises(GateError, match="No task could be measured"):
        run_experiment(pipeline, tasks[:1], folder)


def test_a_pipeline_may_wrap_exceptions_and_its_own_are_not_hidden(agents, tasks, folder):
    def wrapping(task, handoff):
        try:
            agents(task, handoff)
        except Exception as error:
            raise RuntimeError("a node failed") from error

    assert run_experiment(wrapping, tasks, folder, gate=Gate(on_fail="block")).tasks == 4
    with pytest.raises(ZeroDivisionError):
        run_experiment(lambda task, handoff: handoff("a", lambda: 1 / 0), tasks, folder)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"kinds": ["typo"]}, "kinds must be"),
        ({"kinds": "shift"}, "kinds must be"),
        ({"experiments": [4]}, "experiments must be"),
        ({"experiments": [2]}, "needs sceptics"),
        ({"judge": "a-name"}, "must be a Model"),
        ({"gate": Gate(on_fail="log")}, "needs a gate that acts"),
        ({"gate": Gate(on_fail="retry"), "pipeline": lambda _, handoff: handoff("a", lambda: 1 / 0)}, "feedback=None"),
        ({"workers": 0}, "workers 1 or more"),
        ({"tasks": []}, "one Task or more"),
        ({"tasks": [Task("a", "?")]}, "has no sources"),
        ({"tasks": [Task("a", "?", ["x"])] * 2}, "2 tasks have the id 'a'"),
        ({"pipeline": lambda task, handoff: None}, "never called handoff"),
        ({"pipeline": lambda task, handoff: handoff("a", "text")}, "a name and a function"),
        ({"pipeline": lambda task, handoff: handoff("a", dict)}, "must return text, not dict"),
        ({"pipeline": lambda task, handoff: [handoff("a", lambda: "It cost $40.") for _ in "12"]}, "twice"),
    ],
)
def test_bad_arguments(agents, tasks, folder, change, message):
    with pytest.raises(SettingError, match=message):
        run_experiment(**{"pipeline": agents, "tasks": tasks, "folder": folder, **change})


def test_the_papers_agents_see_only_what_is_handed_to_them(tasks, folder, server):
    pytest.importorskip("langgraph")
    results = run_experiment(PaperPipeline(server.model()), tasks[:1], folder, kinds=["period"])
    assert results.stages == ("researcher", "analyst", "writer", "reviewer")
    assert counts(results.survival, "surviving") == [1, 1, 0, 0]
    first, *later = (request["messages"][1]["content"] for request in server.requests)
    assert "Interest expense (2023): $26.0 million" in first
    assert not any("Interest" in message for message in later)
    # Three agents for the clean run and three for the injected. The corrected run is the clean one again.
    assert len(later) == 6
    run_experiment(PaperPipeline(server.model(temperature=0)), [replace(tasks[0], context="A page.")], folder)
    assert server.requests[7]["messages"][1]["content"].startswith("<source>\nA page.\n</source>")


def test_the_papers_agents_are_sent_the_feedback(tasks, folder, server):
    pytest.importorskip("langgraph")
    gate = Gate(on_fail="retry", max_retries=1)
    results = run_experiment(PaperPipeline(server.model()), tasks[:1], folder, gate=gate, kinds=["period"])
    again = [each["messages"] for each in server.requests if "<draft>" in each["messages"][1]["content"]]
    assert [system["content"].split()[3] for system, _ in again] == ["reviewer,", "researcher."]
    assert counts(results.survival, "error_free") == [0, 0, 0, 1]


@pytest.mark.parametrize(("module", "extra"), [("langgraph.graph", "langgraph"), ("matplotlib.figure", "plot")])
def test_a_missing_extra_names_its_install_command(monkeypatch, server, tmp_path, module, extra):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(GateError, match=rf'pip install "\.\[{extra}\]"'):
        PaperPipeline(server.model()) if extra == "langgraph" else analyse(SAMPLE).plot_decay(tmp_path / "a.png")


def test_plots(tmp_path):
    matplotlib = pytest.importorskip("matplotlib")
    results = analyse(SAMPLE)
    with matplotlib.rc_context({"svg.fonttype": "none"}):
        results.plot_decay(tmp_path / "decay.svg")
        results.plot_survival(tmp_path / "survival.svg")
    assert all(f">{name}<" in (tmp_path / "decay.svg").read_text() for name in ("analyst", "judge doubter"))
    assert ">gate at every handoff<" in (tmp_path / "survival.svg").read_text()
    with pytest.raises(SettingError, match="must end in"):
        results.plot_decay(tmp_path / "decay.txt")


def test_version_1_files_are_still_read(agents, tasks, folder):
    results = analyse(SAMPLE)
    assert counts(results.survival, "surviving") == [2, 2, 0, 0]
    stored = type(results).model_validate_json(SAMPLE.with_name("experiment-v1.results.json").read_bytes())
    assert stored.survival == results.survival
    folder.mkdir()
    (folder / "calls.jsonl").write_bytes(SAMPLE.with_name("experiment-v1.calls.jsonl").read_bytes())
    run_experiment(agents, tasks[:2], folder, experiments=[1], kinds=["period"])
    assert agents.calls == []


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"experiment_version": 2, "trials": 0}, "Upgrade boundary-gate"),
        ({"experiment_version": None}, "no experiment_version"),
        ({"stages": ["a", "b"]}, "lacks a stage"),
        ({"sceptics": ["nobody"]}, "lacks a stage, a detector"),
    ],
)
def test_a_newer_or_damaged_recording_is_refused(tmp_path, change, message):
    (tmp_path / "runs.json").write_text(json.dumps(json.loads(SAMPLE.read_text()) | change))
    with pytest.raises(SettingError, match=message):
        analyse(tmp_path)


def test_tasks_from_a_financebench_checkout(tmp_path):
    with pytest.raises(SettingError, match="not a FinanceBench checkout"):
        load_tasks(tmp_path)
    evidence = [{"evidence_text": text, "evidence_text_full_page": "The page."} for text in ("Row 1", "Row 2")]
    row = {"financebench_id": "id_1", "doc_name": "MILLS_2024", "question": "Q?", "answer": "$9", "evidence": evidence}
    (tmp_path / "data").mkdir()
    (tmp_path / "data" / "financebench_open_source.jsonl").write_text(json.dumps(row | {"company": "Mills"}))
    filing = tmp_path / "pdfs" / "MILLS_2024.pdf"
    assert load_tasks(tmp_path) == [Task("id_1", "Q?", [filing], "The page.", "$9\n\nRow 1\n\nRow 2")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "has no tasks"),
        ("\n{", "line 2, is not JSON"),
        ('{"id": 1}', "question: Field required"),
        ('{"id": 1, "question": "?", "source": "a.pdf"}', "source: Extra inputs"),
    ],
)
def test_a_bad_task_file(tmp_path, content, message):
    (tmp_path / "tasks.jsonl").write_text(content)
    with pytest.raises(SettingError, match=message):
        load_tasks(tmp_path / "tasks.jsonl")


def run_script(*command, cwd):
    return subprocess.run([sys.executable, ROOT / command[0], *command[1:]], cwd=cwd, capture_output=True, text=True)


def test_the_example_runs_and_leaves_nothing_in_the_folder(tmp_path):
    done = run_script("examples/experiment.py", cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert "in 30 of 30 tasks" in done.stdout
    assert not list(tmp_path.iterdir())
