import asyncio
import gc
import json
import weakref
from pathlib import Path

import pytest

pytest.importorskip("crewai")

from adapters.crews import crew_of
from adapters.scripted import (
    BUILT_ON_WRONG,
    FEEDBACK,
    FILING,
    GOING_ON,
    OTHER_SOURCE,
    RIGHT,
    RIGHT_DATA,
    SOURCE,
    WRONG,
    WRONG_DATA,
    Costs,
    SlowSource,
    assert_gated,
    broken,
    gate,
    verdicts,
)
from crewai import Crew, Process, Task
from crewai.flow import Flow, listen, start
from crewai.hooks.dispatch import HookAborted, clear_all
from crewai.project import CrewBase, crew, task
from crewai.tools import tool

from boundary_gate import Gate, GateBlocked, GateError, SettingError
from boundary_gate.adapters.crewai import gate_tasks, gated, reports, task_callback

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")
KICKOFFS = {
    "kickoff": lambda crew: crew.kickoff(),
    "akickoff": lambda crew: asyncio.run(crew.akickoff()),
    "copy": lambda crew: crew.copy().kickoff(),
}


@pytest.mark.parametrize("kickoff", KICKOFFS)
@pytest.mark.parametrize("policy", GOING_ON)
def test_the_next_task_and_the_file_get_only_the_gated_text(server, job, policy, kickoff):
    author = gated(gate(policy))(job("author", WRONG, RIGHT, output_file="out.txt"))
    result = KICKOFFS[kickoff](crew_of(author, job("reader")))
    assert_gated(server.prompts["reader"][0], policy)
    assert_gated(Path("out.txt").read_text(), policy)
    assert [(report.name, report.passed) for report in reports(result)] == [("author", policy == "retry")]


@pytest.mark.parametrize("kickoff", ["kickoff", "akickoff"])
@pytest.mark.parametrize(("policy", "tries"), [("block", 1), ("retry", 5)])
def test_a_block_or_the_last_retry_stops_the_crew(server, job, policy, tries, kickoff):
    author = gated(gate(policy, max_retries=4))(job("author", WRONG, output_file="out.txt"))
    with pytest.raises(GateBlocked):
        KICKOFFS[kickoff](crew_of(author, job("reader")))
    assert (len(server.prompts["author"]), server.prompts["reader"]) == (tries, [])
    assert not Path("out.txt").exists()


def test_each_kickoff_has_its_own_retries_and_keeps_its_context(server, job):
    first = job("first", lambda prompt: "On apples." if "apples" in prompt else "On pears.", description="Do {fruit}.")
    second = gated(gate("retry", max_retries=1))(job("second", lambda prompt: RIGHT if FEEDBACK in prompt else WRONG))
    results = crew_of(first, second).kickoff_for_each([{"fruit": "apples"}, {"fruit": "pears"}])
    assert [result.raw for result in results] == [RIGHT, RIGHT]
    _, apples, _, pears = server.prompts["second"]
    assert 'should be "$547.7 million"' in apples
    assert ("On apples." in apples, "On pears." in pears, "apples" in pears) == (True, True, False)


def test_taint_follows_a_kickoff_and_not_the_next_one(job):
    team = crew_of(*gate_tasks([job("a", WRONG, RIGHT), job("b", BUILT_ON_WRONG)], gate("annotate")))
    first, second = team.kickoff(), team.kickoff()
    assert verdicts(reports(first)) == [["refuted"], ["tainted"]]
    assert verdicts(reports(second)) == [["verified"], ["refuted"]]
    assert verdicts(reports(first.tasks_output[1])) == [["tainted"]]


@pytest.mark.parametrize("method", ["kickoff_for_each_async", "akickoff_for_each"])
def test_concurrent_kickoffs_keep_their_own_sources_and_taint(job, method):
    library = {"ours": SOURCE, "other": OTHER_SOURCE}
    tasks = [job("a", WRONG), job("b", BUILT_ON_WRONG)]
    team = crew_of(*gate_tasks(tasks, Gate(), sources=lambda inputs: library[inputs["filing"]]))
    results = asyncio.run(getattr(team, method)([{"filing": name} for name in [*library, *library]]))
    expected = [[["refuted"], ["tainted"]], [["verified"], ["unverified"]]]
    assert [verdicts(reports(result)) for result in results] == expected * 2


def test_async_execution_is_gated(server, job):
    tasks = [job("a", WRONG, async_execution=True), job("b", BUILT_ON_WRONG)]
    result = crew_of(*gate_tasks(tasks, gate())).kickoff()
    assert_gated(server.prompts["b"][0])
    assert verdicts(reports(result)) == [["refuted"], ["tainted"]]


@pytest.mark.parametrize("method", ["akickoff", "kickoff_async"])
def test_a_slow_source_does_not_stall_the_loop(server, job, method):
    author = gated(Gate(on_fail="correct"), sources=(slow := SlowSource()))(job("author", WRONG))
    slow.run(getattr(crew_of(author, job("reader")), method)())
    assert_gated(server.prompts["reader"][0])


@pytest.mark.parametrize("field", ["output_pydantic", "output_json"])
@pytest.mark.parametrize("policy", ["correct", "retry"])
def test_structured_output_stays_valid_with_no_extra_model_call(server, job, policy, field):
    author = job("author", json.dumps(WRONG_DATA), json.dumps(RIGHT_DATA), output_file="out.json", **{field: Costs})
    output = crew_of(gated(gate(policy))(author), job("reader")).kickoff().tasks_output[0]
    assert output.to_dict() == json.loads(output.raw) == json.loads(Path("out.json").read_text()) == RIGHT_DATA
    assert "614.3" not in server.prompts["reader"][0]
    assert len(server.prompts["author"]) == (2 if policy == "retry" else 1)


def test_what_a_model_converts_from_prose_is_gated_too(server, job):
    @tool
    def unused() -> str:
        """With a tool, the agent answers in free text."""

    author = job("author", RIGHT, json.dumps(WRONG_DATA), tools=[unused], output_pydantic=Costs)
    result = crew_of(gated(gate())(author)).kickoff()
    assert result.pydantic == Costs(**RIGHT_DATA)
    assert "614.3" not in result.raw


def test_the_users_guardrails_are_kept_and_see_the_retry(server, job):
    seen = []

    def signed(output):
        seen.append(output.raw)
        return (False, "No shouting.") if "!" in output.raw else (True, f"{output.raw} Signed.")

    author = job("author", WRONG, f"{RIGHT}!", RIGHT, guardrail=signed)
    team = crew_of(author, job("reader"))
    gated(gate("retry"))(author)  # even after the crew is built
    team.kickoff()
    assert seen == [WRONG, f"{RIGHT}!", RIGHT]
    assert f"{RIGHT} Signed." in server.prompts["reader"][0]


def test_a_gate_that_is_not_last_or_not_alone_is_refused(job):
    author = gated(gate())(job("author", WRONG))
    with pytest.raises(SettingError, match="already has a gate"):
        gate_tasks([author], gate())
    author.guardrails.append(lambda output: (True, output.raw))
    with pytest.raises(SettingError, match="last guardrail"):
        crew_of(author).kickoff()


@pytest.mark.filterwarnings("ignore:.*config")
def test_a_crew_base_class(server, job):
    @CrewBase
    class Team:
        @task
        @gated(gate())
        def research(self) -> Task:
            return job("author", WRONG)

        @task
        def read(self) -> Task:
            return job("reader")

        @crew
        def crew(self) -> Crew:
            return Crew(agents=self.agents, tasks=self.tasks)

    result = Team().crew().kickoff()
    assert_gated(server.prompts["reader"][0])
    assert [report.name for report in reports(result)] == ["research"]
    with pytest.raises(SettingError, match="below @task"):
        gated(gate())(task(lambda self: job("author")))


@pytest.mark.parametrize("on_crew", [False, True])
@pytest.mark.parametrize("policy", ["annotate", "correct"])
def test_a_callback_gates_the_next_prompt_and_the_file(server, job, policy, on_crew):
    callback = task_callback(gate(policy))
    author = job("author", WRONG, output_file="out.txt", callback=None if on_crew else callback)
    reader = job("reader", BUILT_ON_WRONG, callback=(lambda _: None) if on_crew else callback)
    result = crew_of(author, reader, task_callback=callback if on_crew else None).copy().kickoff()
    assert_gated(server.prompts["reader"][0], policy)
    assert_gated(Path("out.txt").read_text(), policy)
    assert verdicts(reports(result)) == [["refuted"], ["tainted"]]


def test_a_callback_fixes_structured_output_blocks_and_cannot_retry(job):
    author = job("author", json.dumps(WRONG_DATA), output_pydantic=Costs, callback=task_callback(gate()))
    assert crew_of(author).kickoff().pydantic == Costs(**RIGHT_DATA)
    with pytest.raises(GateBlocked):
        crew_of(job("author", WRONG), task_callback=task_callback(gate("block"))).kickoff()
    with pytest.raises(SettingError, match="use gated"):
        task_callback(gate("retry"))


@pytest.fixture
def managed(job, llm, uses):
    def make(using, *replies, **options):
        ask = uses("delegate_work_to_coworker", {"task": "Find costs.", "context": "None.", "coworker": "author"})
        work = gated(using, **options)(Task(description="Review the results.", expected_output="Text."))
        manager = llm("manager", ask, "Final Answer: Done.")
        return Crew(
            agents=[job("author", *replies).agent], tasks=[work], process=Process.hierarchical, manager_llm=manager
        )

    return make


@pytest.mark.parametrize("policy", GOING_ON)
def test_a_manager_reads_only_its_coworkers_gated_answer(server, managed, policy):
    result = managed(gate(policy), WRONG, RIGHT).kickoff()
    assert_gated(server.prompts["manager"][1], policy)
    assert [report.name for report in reports(result)] == ["author", "Crew Manager"]


@pytest.mark.parametrize(
    ("policy", "options", "error"),
    [("block", {}, GateBlocked), ("retry", {}, GateBlocked), ("correct", {"sources": broken}, HookAborted)],
)
def test_a_block_or_a_fault_on_a_coworker_stops_the_crew(server, managed, policy, options, error):
    with pytest.raises(error):
        managed(gate(policy), WRONG, **options).kickoff()
    assert len(server.prompts["manager"]) == 1


@pytest.mark.parametrize(
    ("trusted", "fails", "verdict"),
    [("Search Filings", False, "refuted"), ("other", False, "unverified"), ("Search Filings", True, "unverified")],
)
def test_only_a_trusted_tools_result_is_a_source(job, uses, trusted, fails, verdict):
    @tool("Search Filings")
    def search() -> str:
        """Search the filings."""
        if fails:
            raise ValueError(f"No match. {FILING}")
        return FILING

    first = job("a", uses("search_filings"), "Final Answer: I have read it.", tools=[search])
    result = crew_of(first, gated(Gate(), trusted_tools=[trusted])(job("b", WRONG))).kickoff()
    assert verdicts(reports(result)) == [[verdict]]


def test_a_coworker_cannot_be_trusted():
    with pytest.raises(SettingError, match="delegation"):
        gated(gate(), trusted_tools=["Delegate work to coworker"])


def test_a_fault_stops_the_crew_unless_it_is_to_pass(server, job, caplog):
    with pytest.raises(OSError, match="store is down"):
        crew_of(gated(gate(), sources=broken)(job("author", WRONG)), job("reader")).kickoff()
    assert not server.prompts["reader"]
    result = crew_of(gated(gate(), sources=broken, on_error="pass")(job("author", WRONG)), job("reader")).kickoff()
    assert WRONG in server.prompts["reader"][0]
    assert reports(result)[0].status == "unchecked"
    assert "goes on unchecked" in caplog.text


def test_a_task_executed_alone_is_gated_and_cleared_hooks_are_an_error(job):
    assert gated(gate("retry"))(job("author", WRONG, RIGHT)).execute_sync().raw == RIGHT
    author = gated(gate())(job("other", WRONG))
    clear_all()
    with pytest.raises(GateError, match="hooks were cleared"):
        crew_of(author).kickoff()


def test_a_flow_step_is_gated_by_the_guard():
    class Review(Flow):
        @start()
        @gate().guard
        def research(self):
            return WRONG

        @listen(research)
        def read(self, text):
            return text

    assert Review().kickoff() == RIGHT


def test_the_same_agent_does_not_recall_a_rejected_draft_in_its_next_task(server, job):
    first = gated(gate("retry"))(job("author", WRONG, RIGHT))
    second = Task(description="Go on.", expected_output="Text.", agent=first.agent)
    Crew(agents=[first.agent], tasks=[first, second]).kickoff()
    assert_gated(server.prompts["author"][2])


def test_a_finished_kickoff_is_not_kept_alive(job):
    class Marker(str):
        pass

    marker = Marker("2024")
    alive = weakref.ref(marker)
    team = crew_of(gated(gate())(job("author", WRONG)))
    team.kickoff({"year": marker})
    for _ in range(2):
        team.kickoff({"year": "2025"})
    del marker
    gc.collect()
    assert alive() is None


def test_an_answer_that_fits_no_schema_is_not_forwarded(server, job):
    @tool
    def unused() -> str:
        """With a tool, the agent answers in free text."""

    with pytest.raises(Exception, match=r"(?i)convert|cannot be read"):
        crew_of(gated(gate())(job("author", WRONG, tools=[unused], output_pydantic=Costs)), job("reader")).kickoff()
    assert not server.prompts["reader"]


def test_a_slow_source_on_a_coworker_does_not_stall_the_loop(server, managed):
    slow = SlowSource()
    slow.run(managed(Gate(on_fail="correct"), WRONG, sources=slow).akickoff())
    assert_gated(server.prompts["manager"][1])


def test_a_replay_is_gated(server, job):
    team = crew_of(job("first"), gated(gate())(job("author", WRONG)), job("reader"))
    team.kickoff()
    team.replay(str(team.tasks[1].id))
    assert_gated(server.prompts["reader"][1])
