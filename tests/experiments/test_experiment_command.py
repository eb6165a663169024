import json
import os
import signal
import subprocess
import sys
import threading

import pytest
from samples import commands_of, samples

from boundary_gate.cli import main

KEY = "made-up-key-0123456789"
PIPELINE = """
def run(task, handoff):
    notes = handoff("researcher", lambda feedback=None: "Revenue was $910.4 million in 2024.")
    handoff("writer", lambda feedback=None: f"A good year. {notes.splitlines()[0]}")
"""
OWN = ["experiment", "run", "--tasks", "tasks.jsonl", "--pipeline", "mills_pipeline:run"]


@pytest.fixture
def command(tmp_path, report, server, monkeypatch, capsys):
    lines = [json.dumps({"id": number, "question": "Revenue?", "sources": [report.name]}) for number in range(3)]
    (tmp_path / "tasks.jsonl").write_text("\n".join(lines))
    (tmp_path / "mills_pipeline.py").write_text(PIPELINE)
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["boundary-gate", *arguments])
        with pytest.raises(SystemExit) as stop:
            main()
        return stop.value.code, *capsys.readouterr()

    return run


def test_a_run_with_the_papers_agents_and_its_analysis_with_no_model(command, server, folder, report, monkeypatch):
    pytest.importorskip("langgraph")
    pytest.importorskip("matplotlib")
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    models = ["--base-url", server.url, "--model", "agent", "--judge", "doubter", "--sceptic", "believer"]
    code, out, err = command("experiment", "run", "--tasks", "tasks.jsonl", "--limit", "2", *models)
    assert code == 0, err
    assert all(words in out for words in ("in 2 of 2 tasks", "Experiment 1", "Experiment 2", "Experiment 3"))
    files = {file.name: file.read_bytes() for file in folder.iterdir()}
    assert files.keys() == {"calls.jsonl", "runs.json", "results.json", "calibration.json", "decay.png", "survival.png"}
    assert {request["key"] for request in server.requests} == {f"Bearer {KEY}"}
    assert KEY.encode() not in b"".join([*files.values(), out.encode(), err.encode()])

    server.requests.clear()
    report.unlink()
    assert command("experiment", "run")[:2] == (0, out)
    assert not server.requests


def test_the_commands_and_the_task_in_the_docs(command, server, report, tmp_path):
    pytest.importorskip("langgraph")
    task = samples("experiments.md", "json")[0].strip().replace("annual-report.pdf", report.name)
    (tmp_path / "tasks.jsonl").write_text(task)
    ours = {"path/to/financebench": "tasks.jsonl", "http://127.0.0.1:8080/v1": server.url}
    experiment, advise = ([ours.get(word, word) for word in each] for each in commands_of("experiments.md"))
    assert experiment[experiment.index("--base-url") + 1] == server.url
    code, out, err = command(*experiment)
    assert (code, "in 1 of 1 tasks" in out) == (0, True), err
    assert command(*advise)[0] == 0


def test_the_users_own_pipeline_feeds_the_advisor(command, folder, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib.figure", None)
    code, out, err = command(*OWN, "--kind", "period", "--format", "json")
    assert code == 0, err
    assert json.loads(out) == json.loads((folder / "results.json").read_text())
    assert [row["surviving"]["count"] for row in json.loads(out)["survival"]] == [3, 3, 0, 0]
    assert "Plots need matplotlib" in err
    assert "researcher -> writer" in command("advise", "--calibration", "run/calibration.json")[1]


def test_each_key_goes_to_its_own_endpoint(command, server, start_server, monkeypatch):
    other = start_server()
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    monkeypatch.setenv("OTHER_KEY", "another-made-up-key")
    sceptics = [
        "a",
        f"b,url={other.url},temperature=none,max-completion-tokens=7",
        f"c,url={other.url},key-env=OTHER_KEY,max-tokens=5",
    ]
    assert command(*OWN, "--only", "2", *(f"--sceptic={each}" for each in sceptics))[0] == 0
    fields = ("model", "key", "temperature", "max_tokens")
    assert {tuple(map(request.get, fields)) for request in server.requests} == {("a", f"Bearer {KEY}", 0.3, None)}
    assert {tuple(map(request.get, fields)) for request in other.requests} == {
        ("b", None, None, None),
        ("c", "Bearer another-made-up-key", 0.3, 5),
    }
    assert {(each["model"], each.get("max_completion_tokens")) for each in other.requests} == {("b", 7), ("c", None)}


def test_retries_of_agents_and_of_requests(command, server, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib.figure", None)
    server.script = [(503, {"Retry-After": "0"}, "busy")]
    options = ["--on-fail", "retry", "--max-retries", "1", "--judge", "doubter", "--base-url", server.url]
    code, out, err = command(*OWN, *options, "--kind", "period", "--only", "3", "--limit", "1", "--format", "json")
    assert code == 0, err
    assert [row["retries"] for row in json.loads(out)["survival"]] == [0, 0, 1, 1]
    assert [row["score"]["value"] for row in json.loads(out)["consistency"]] == [5, 2, None, 5]
    assert "Trying again in 0 s: HTTP 503 'busy'" in err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["experiment", "run"], "Cannot read run"),
        (["experiment", "run", "--model", "m"], "needs --tasks"),
        (OWN[:4], "either --model"),
        ([*OWN[:5], "absent:run"], "Cannot load the pipeline"),
        ([*OWN, "--kind", "typo"], "kinds must be"),
        ([*OWN, "--judge", "m"], "has no endpoint"),
        ([*OWN, "--judge", f"m,key={KEY}"], "Cannot read the settings"),
        ([*OWN, "--judge", "m,url=URL,max-tokens=many"], "Cannot read the settings"),
        ([*OWN, "--judge", "m", "--base-url", "URL", "--key-env", KEY], "environment variable that is set"),
    ],
)
def test_bad_usage(command, server, arguments, message):
    code, out, err = command(*(argument.replace("URL", server.url) for argument in arguments))
    assert (code, out) == (2, "")
    assert message in err
    assert KEY not in err


@pytest.mark.skipif(sys.platform == "win32", reason="needs signals and a pseudo-terminal")
def test_the_bar_shows_and_ctrl_c_loses_only_the_call_under_way(command, server):
    arguments = [*OWN, "--judge", "believer", "--base-url", server.url, "--only", "1"]
    reached, release = threading.Event(), threading.Event()
    server.before_reply = lambda feedback=None: len(server.requests) == 6 and (reached.set(), release.wait())
    screen, terminal = os.openpty()
    process = subprocess.Popen(
        [sys.executable, "-m", "boundary_gate", *arguments],
        stderr=terminal,
        env={**os.environ, "TERM": "xterm"},
        preexec_fn=lambda feedback=None: signal.signal(
            signal.SIGINT, signal.SIG_DFL
        ),  # a background job inherits it ignored
    )
    os.close(terminal)
    shown = b""
    while b"1 of 3 tasks" not in shown:
        shown += os.read(screen, 4096)
    assert reached.wait(60)
    process.send_signal(signal.SIGINT)
    while b"run the same command" not in shown:
        shown += os.read(screen, 4096)
    assert process.wait(60) == 130
    release.set()
    os.close(screen)
    assert command(*arguments)[0] == 0
    assert len(server.requests) == 3 * 4 + 1


def test_the_command_line_starts_without_the_experiments():
    code = (
        "import sys, boundary_gate.cli; print({'boundary_gate.experiments', 'httpx', 'langgraph'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"
