"""Tools, delegation, memory and flows in CrewAI."""

import copy
import json
from contextlib import nullcontext
from pathlib import Path

import pytest

pytest.importorskip("crewai")

from adapters.crews import crew_of
from adapters.scripted import (
    GOING_ON,
    NOTE,
    RIGHT,
    RIGHT_DATA,
    WRONG,
    WRONG_DATA,
    Costs,
    assert_gated,
    broken,
    gate,
    only_tools,
    verdicts,
)
from crewai import Crew, Process, Task
from crewai.agents.agent_builder.base_agent_executor import BaseAgentExecutor
from crewai.flow import Flow, listen, start
from crewai.memory.unified_memory import Memory
from crewai.tools import tool
from crewai.tools.tool_failure import ToolFailure

from boundary_gate import GateBlocked, GateError
from boundary_gate.adapters.crewai import gated, reports, task_callback

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")


def searching(*results):
    replies = iter(results)

    @tool("search")
    def search(query: str):
        """Search the filings."""
        return next(replies)

    return search


@pytest.mark.parametrize(
    ("policy", "checked", "ran"),
    [
        ("correct", [], [WRONG, RIGHT]),
        ("log", ["Save Figure"], [WRONG, RIGHT]),
        ("retry", ["Save Figure"], [RIGHT]),
        *((policy, ["Save Figure"], []) for policy in ("annotate", "correct", "block")),
    ],
)
def test_only_a_checked_tools_call_is_stopped_and_none_is_rewritten(server, job, uses, policy, checked, ran):
    saved = []

    @tool("Save Figure")
    def save(year: int, summary: str) -> str:
        """Save the figure."""
        saved.append(summary)
        return "Saved."

    author = job(
        "author", *(uses("save_figure", data) for data in (WRONG_DATA, RIGHT_DATA)), "Final Answer: Done.", tools=[save]
    )
    with nullcontext() if ran else pytest.raises(GateBlocked):
        crew_of(gated(gate(policy), checked_tools=checked)(author)).kickoff()
    assert saved == ran
    assert ("This call was not run." in server.prompts["author"][-1]) is (policy == "retry")


@pytest.mark.parametrize(
    ("found", "asked", "outcome"),
    [
        ([{"year": 2023, "vessels": 26}, {"year": 2024, "vessels": 31}], "Vessels?", ("refuted", "failed")),
        (ToolFailure(message="No rows match: there were 26 vessels in 2024."), "Vessels?", ("unverified", "failed")),
        ({"results": []}, "Vessels?", ("unverified", "failed")),
        ({"results": []}, "We had 26 vessels, I think.", ("unverified", "unchecked")),
    ],
)
def test_a_result_is_data_and_a_failure_or_an_empty_one_supports_nothing(job, uses, found, asked, outcome):
    replies = uses("search", {"query": "vessels"}), "Final Answer: Vessels: 26 in 2024."
    author = job("author", *replies, tools=[searching(found)], description=asked)
    (report,) = reports(crew_of(gated(only_tools("annotate"), trusted_tools=["search"])(author)).kickoff())
    assert (report.findings[0].verdict, report.status) == outcome


def test_a_failure_is_no_source_even_if_crewai_rewords_it(job, uses, monkeypatch):
    @tool("search")
    def search(query: str):
        """Search the filings."""
        raise ValueError(f"No match. {WRONG}")

    monkeypatch.setattr("boundary_gate.adapters.crewai._hooks._TOOL_ERRORS", ())
    author = job("author", uses("search", {"query": "costs"}), f"Final Answer: {WRONG}", tools=[search])
    assert verdicts(reports(crew_of(gated(only_tools("log"), trusted_tools=["search"])(author)).kickoff())) == [
        ["unverified"]
    ]


def test_the_newer_result_of_a_call_is_the_current_one(job, uses):
    look, search = uses("search", {"query": "costs"}), searching(WRONG, RIGHT)
    first = job("first", look, "Final Answer: Noted.", tools=[search])
    second = job("second", look, f"Final Answer: {WRONG}", tools=[search])
    tasks = map(gated(only_tools("log"), trusted_tools=["search"]), [second, job("third", RIGHT)])
    first.agent.cache = second.agent.cache = False
    assert verdicts(reports(crew_of(first, *tasks, cache=False).kickoff())) == [["refuted"], ["verified"]]


@pytest.mark.parametrize("field", ["output_pydantic", "output_json"])
@pytest.mark.parametrize("policy", ["log", "annotate"])
def test_structured_output_is_not_changed_unasked(server, job, policy, field):
    author = gated(gate(policy))(job("author", json.dumps(WRONG_DATA), output_file="out.json", **{field: Costs}))
    output = crew_of(author, job("reader")).kickoff().tasks_output[0]
    assert output.to_dict() == json.loads(Path("out.json").read_text()) == WRONG_DATA
    assert (NOTE in server.prompts["reader"][0]) is (policy == "annotate")
    assert len(server.prompts["author"]) == 1


@pytest.mark.parametrize("policy", [*GOING_ON, "block"])
def test_what_a_manager_tells_a_coworker_is_checked_and_not_rewritten(server, job, llm, uses, policy):
    asks = [
        uses("delegate_work_to_coworker", {"task": "Sum up.", "context": text, "coworker": "author"})
        for text in (WRONG, RIGHT)
    ]
    work = gated(gate(policy))(Task(description="Review the results.", expected_output="Text."))
    manager = llm("manager", *asks, "Final Answer: Done.")
    team = Crew(agents=[job("author").agent], tasks=[work], process=Process.hierarchical, manager_llm=manager)
    if policy == "block":
        with pytest.raises(GateBlocked):
            team.kickoff()
        assert not server.prompts["author"]
    else:
        team.kickoff()
        assert_gated(server.prompts["author"][0], "annotate" if policy == "correct" else policy)


def test_a_crews_callback_gates_a_coworker_too(server, job, llm, uses):
    manager = llm(
        "manager",
        uses("ask_question_to_coworker", {"question": "Costs?", "context": "None.", "coworker": "author"}),
        "Final Answer: Done.",
    )
    work = Task(description="Review the results.", expected_output="Text.")
    Crew(
        agents=[job("author", WRONG).agent],
        tasks=[work],
        process=Process.hierarchical,
        manager_llm=manager,
        task_callback=task_callback(gate()),
    ).kickoff()
    assert_gated(server.prompts["manager"][1])


@pytest.fixture
def memory(llm, tmp_path):
    """A real memory, whose model keeps each answer word for word."""

    def analyse(prompt):
        kept = {"memories": [prompt.partition("Result: ")[2].partition("\n\nExtract")[0]]}
        fields = {
            "suggested_scope": "/",
            "categories": [],
            "importance": 0.5,
            "extracted_metadata": {},
            "actions": [],
            "insert_new": True,
        }
        return json.dumps(kept if "Result: " in prompt else fields)

    return Memory(
        llm=llm("memory", analyse), embedder=lambda texts: [[1.0, 0.0] for _ in texts], storage=str(tmp_path / "memory")
    )


@pytest.mark.parametrize("policy", ["correct", "retry", "block"])
def test_memory_holds_only_the_gated_answer(server, job, memory, policy):
    team = crew_of(gated(gate(policy))(job("author", WRONG, RIGHT)), job("reader", context=[]), memory=memory)
    with pytest.raises(GateBlocked) if policy == "block" else nullcontext():
        team.kickoff()
    memory.drain_writes()
    kept = "\n".join(record.content for record in memory.list_records())
    assert ("614.3" in kept, RIGHT in kept) == (False, policy != "block")
    assert "614.3" not in "".join(server.prompts["reader"])


def test_what_an_agent_saves_to_memory_itself_keeps_its_note(job, memory, uses):
    author = job("author", uses("save_to_memory", {"contents": [WRONG]}), "Final Answer: Done.")
    crew_of(gated(gate("annotate"))(author), memory=memory).kickoff()
    memory.drain_writes()
    assert_gated(next(each.content for each in memory.list_records() if WRONG in each.content), "annotate")


@pytest.mark.parametrize(
    ("owner", "name"), [(BaseAgentExecutor, "_save_to_memory"), (Task, "_ainvoke_guardrail_function")]
)
def test_the_loss_of_a_private_method_is_an_error(job, monkeypatch, owner, name):
    task = job("author")
    monkeypatch.delattr(owner, name)
    with pytest.raises(GateError, match=name):
        gated(gate())(task)


def test_reports_survive_a_copy_and_an_output_is_checked_by_its_answer_alone(job):
    result = crew_of(gated(gate())(job("author", WRONG))).kickoff()
    assert verdicts(reports(copy.deepcopy(result))) == [["refuted"]]
    assert gate("block", strict=True).enforce(result).output is result
    assert_gated(gate("annotate").enforce(crew_of(job("other", WRONG)).kickoff()).output.raw, "annotate")


def test_a_flow_does_not_pass_its_last_output_as_feedback():
    heard = []

    class Review(Flow):
        @start()
        def plan(self):
            return "The plan."

        @listen(plan)
        @gate("retry").guard
        def research(self, feedback=None):
            heard.append(feedback)
            return RIGHT if feedback else WRONG

    assert (Review().kickoff(), heard[0], len(heard)) == (RIGHT, None, 2)


def test_log_outlives_a_fault_and_labels_its_decisions(job):
    decisions = []
    author = gated(gate("log", on_decision=decisions.append), sources=broken, metadata=dict)(job("author", WRONG))

    class Review(Flow):
        @start()
        def research(self):
            return crew_of(author).kickoff({"customer": "7"}).raw

    assert (flow := Review()).kickoff() == WRONG
    assert (decisions[0].report.status, decisions[0].metadata, decisions[0].thread_id) == (
        "unchecked",
        {"customer": "7"},
        flow.flow_id,
    )
