"""What a decision leaves behind: its labels, its span, and a log from which the run can be replayed."""

import json
import os
import subprocess
import sys
import uuid
from pathlib import Path

import pytest
from handmade import FIXED, WRONG

from boundary_gate import Gate, GateBlocked, LimitError, Limits, Source, __version__
from boundary_gate.audit import read_log
from boundary_gate.batch import audit_runs
from boundary_gate.evaluation.cases import read_cases
from boundary_gate.evaluation.run import evaluate
from boundary_gate.gate import kept

ROWS = [{"region": "West", "orders": 585, "revenue": 48200}, {"region": "East", "orders": 665, "revenue": 51900}]
# The writer is held, with the log locked, while the process forks.
FORK = """
import os, signal, sys, threading
from boundary_gate import Gate, Source
import fcntl
gate = Gate(Source.from_text("Stock is 140."), audit_log=sys.argv[1])
gate.enforce("First.")
locked, forked, flock = threading.Event(), threading.Event(), fcntl.flock
def slowly(file, how):
    flock(file, how)
    if threading.current_thread().name == "writer" and how == fcntl.LOCK_EX:
        locked.set()
        forked.wait()
fcntl.flock = slowly
writer = threading.Thread(target=gate.enforce, args=["Parent."], name="writer")
writer.start()
locked.wait()
if (child := os.fork()) == 0:
    signal.alarm(30)
    gate.enforce("Child.")
    os._exit(0)
forked.set()
sys.exit(os.waitpid(child, 0)[1] != 0)
""".lstrip()


@pytest.fixture
def log(tmp_path):
    return tmp_path / "audit.jsonl"


@pytest.fixture
def spans(monkeypatch):
    sdk = pytest.importorskip("opentelemetry.sdk.trace")
    from opentelemetry.sdk.trace.export import SimpleSpanProcessor
    from opentelemetry.sdk.trace.export.in_memory_span_exporter import InMemorySpanExporter

    monkeypatch.delenv("OTEL_SDK_DISABLED", raising=False)
    provider, exporter = sdk.TracerProvider(), InMemorySpanExporter()
    provider.add_span_processor(SimpleSpanProcessor(exporter))
    monkeypatch.setattr("opentelemetry.trace.get_tracer_provider", lambda: provider)
    return exporter.get_finished_spans


def test_a_decision_and_its_entry_carry_the_users_ids(source, log):
    metadata = {"customer": 7, "request": uuid.UUID(int=1)}
    decision = Gate(source, audit_log=log).enforce(WRONG, metadata=metadata, thread_id="t1")
    (entry,) = read_log(log)
    assert (decision.metadata, entry.metadata) == (metadata, {"customer": 7, "request": str(uuid.UUID(int=1))})
    assert (entry.thread_id, entry.version) == (decision.thread_id, decision.version) == ("t1", __version__)
    assert entry.duration_ms == decision.duration_ms > 0


@pytest.mark.parametrize("trace_text", [False, True])
def test_each_decision_is_a_span_with_no_text_unless_asked_for(source, spans, trace_text):
    gate = Gate(source, on_fail="block", trace_text=trace_text)
    gate.check(WRONG)
    with pytest.raises(GateBlocked):
        gate.enforce(WRONG, name="analyst", thread_id="t1", metadata={"customer": 7})
    (span,) = spans()
    expected = {"action": "block", "handoff": "analyst", "figures.refuted": 1, "metadata.customer": 7}
    assert {key: span.attributes[f"boundary_gate.{key}"] for key in expected} == expected
    assert span.attributes["gen_ai.conversation.id"] == "t1"
    assert ["614.3 million" in span.to_json(), "547.7 million" in span.to_json()] == [trace_text] * 2


def test_a_fault_marks_its_span_by_type_alone(source, spans):
    with pytest.raises(LimitError):
        Gate(source, limits=Limits(max_text=5)).enforce(WRONG)
    (span,) = spans()
    assert (span.status.is_ok, span.attributes["error.type"], span.events) == (False, "LimitError", ())


def test_the_log_keeps_a_runs_own_sources_only_on_request(source, log):
    for keep in (False, True):
        Gate(source, audit_log=log, log_sources=keep).enforce(WRONG, sources=Source.from_data(ROWS), premises="Hi.")
    plain, full = read_log(log)
    assert ([each.text for each in plain.sources], plain.premises) == ([None, None], None)
    assert (full.sources[0].text, full.premises) == (None, "Hi.")
    assert "51900" in full.sources[1].text


def test_a_run_is_replayed_from_its_log_alone(log):
    gate = Gate(on_fail="log", audit_log=log, log_sources=True)
    runs = [
        ("West had 610 orders. East had 665 orders.", Source.from_data(ROWS), None),
        (WRONG, Source.from_text(f"# Results\n\n{FIXED}"), None),
        ("The budget is $500.", Source.from_data([]), None),
        ("The budget is $500.", Source.from_data([]), "I have $500."),
    ]
    live = [gate.enforce(text, sources=source, premises=premises).report for text, source, premises in runs]
    assert [report.status for report in live] == ["failed", "failed", "failed", "unchecked"]
    assert [run.status for run in audit_runs(Gate(), log).runs] == [report.status for report in live]


COSTS = "| Item | Amount |\n|---|---|\n| Revenue | 842.6 |\n| Cost of sales | 547.7 |"


@pytest.mark.parametrize(
    ("given", "options"),
    [
        (COSTS, {"scale": "millions", "currency": "EUR", "period": "Q3 2024", "entity": ["Acme Corp", "ACME"]}),
        (COSTS, {"scale": 1000, "period": "nine months ended September 30, 2024"}),
        ("Depot;Parcels\nYork;9.817\nHull;4.120", {"decimal": ","}),
        ({"rows": ROWS, "has_more": True}, {}),
        (ROWS, {"query": "SELECT * FROM sales WHERE year = 2024 LIMIT 2"}),
        (f"# Acme Corp annual report\n\n{FIXED}\n\n(in millions)\n\n{COSTS}", {}),
    ],
)
def test_a_kept_source_is_replayed_as_it_was_read(log, given, options):
    source = (Source.from_text if isinstance(given, str) else Source.from_data)(given, **options)
    Gate(on_fail="log", audit_log=log, log_sources=True).enforce(WRONG, sources=source)
    (entry,) = read_log(log)
    again = kept.restored(entry.sources[0])
    assert again.facts() == source.facts() != []
    for read, first in zip(again._indexes, source._indexes, strict=True):
        assert (read.document, read.settings) == (first.document, first.settings)


def test_the_same_text_under_another_scale_is_another_source_in_a_replay_and_in_cases(log, tmp_path, cli):
    gate = Gate(on_fail="log", audit_log=log, log_sources=True)
    for scale in ("millions", "thousands"):
        gate.enforce(FIXED, sources=Source.from_text(COSTS, scale=scale, currency="USD", period=2024))
    assert [run.status for run in audit_runs(Gate(), log).runs] == ["passed", "failed"]
    assert cli("cases", str(log), str(tmp_path / "mine"))[0] == 0
    cases, _ = read_cases(tmp_path / "mine")
    results = evaluate(tmp_path / "mine", cases, {}, 1, lambda _: None).results
    assert [result.verdict for result in results if result.label in ("T", "F")] == ["verified", "refuted"]


@pytest.mark.parametrize("reading", [[{"document": {"tables": 1}, "options": {}}], [{}]])
def test_a_damaged_reading_is_a_problem_of_its_run(log, reading):
    Gate(on_fail="log", audit_log=log, log_sources=True).enforce(WRONG, sources=Source.from_data(ROWS))
    entry = json.loads(log.read_text())
    entry["sources"][0]["reading"] = reading
    assert "is damaged" in audit_runs(Gate(), [entry]).problems[0].message


def test_a_replay_has_each_part_of_a_retry_and_not_the_rejected_draft(source, log):
    gate = Gate(source, on_fail="retry", audit_log=log)
    for text, attempt in ((WRONG, 0), (FIXED, 1), ("That is all.", 1)):
        gate.enforce(text, name="writer", run_id="a", attempt=attempt)
    (run,) = audit_runs(Gate(source), log).runs
    assert (run.status, len(run.handoffs)) == ("passed", 2)


def test_a_version_2_log_is_still_read():
    (entry,) = read_log(Path(__file__).parents[1] / "formats" / "audit-v2.jsonl")
    assert (entry.action, entry.thread_id, entry.metadata) == ("log", "thread-1", {"customer": 7})
    assert [(each.text, each.superseded) for each in entry.sources] == [(FIXED, False), (WRONG, True)]


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_child_forked_in_mid_write_can_log(log):
    assert subprocess.run([sys.executable, "-c", FORK, log], capture_output=True).returncode == 0
    assert [entry.report.text for entry in read_log(log)] == ["First.", "Parent.", "Child."]
