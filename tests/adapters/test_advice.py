"""Advice on pipelines as the real frameworks build them."""

import json
import sys
from typing import Literal

import pytest
import typer
from adapters.scripted import gate
from typer.testing import CliRunner

from boundary_gate import SettingError
from boundary_gate.advisor import Stage
from boundary_gate.cli.advise import advise

JOINED = [("filings", "analyst"), ("news", "analyst"), ("analyst", "writer")]


@pytest.fixture
def llm(request):
    pytest.importorskip("crewai")
    return request.getfixturevalue("llm")


def adapter(name, framework=None):
    pytest.importorskip(framework or name)
    return __import__(f"boundary_gate.adapters.{name}", fromlist=["advise_placement"])


def handoffs(advice):
    return [(row.boundary[0], reader) for row in advice.handoffs for reader in (row.boundary[1], *row.also_to)]


def never_run(state):
    raise AssertionError("advice must run nothing")


def state_graph(*names, **nodes):
    from langgraph.graph import MessagesState, StateGraph

    graph = StateGraph(MessagesState)
    for name, node in (dict.fromkeys(names, never_run) | nodes).items():
        graph.add_node(name, node)
    return graph


def joined_graph():
    graph = state_graph("filings", "news", "analyst", "writer")
    graph.add_edge("__start__", "filings").add_edge("__start__", "news").add_edge(["filings", "news"], "analyst")
    return graph.add_edge("analyst", "writer").compile()


def flow_builder(*names):
    from adapters.chat_client import Model
    from autogen_agentchat.agents import AssistantAgent
    from autogen_agentchat.teams import DiGraphBuilder

    builder = DiGraphBuilder()
    for name in names:
        builder.add_node(AssistantAgent(name, Model()))
    return builder


def joined_flow():
    from autogen_agentchat.teams import GraphFlow

    builder = flow_builder("filings", "news", "analyst", "writer")
    for edge in JOINED:
        builder.add_edge(*edge)
    return GraphFlow(builder.get_participants(), builder.build())


def crew(*tasks):
    from adapters.crews import crew_of

    return crew_of(*tasks)


def joined_crew(job):
    analyst = job("analyst")
    return crew(job("filings"), job("news", context=[]), analyst, job("writer", context=[analyst]))


@pytest.mark.parametrize("name", ["langgraph", "autogen", "crewai"])
def test_parallel_researchers_from_python_and_the_command_line(name, request, monkeypatch):
    module = adapter(name, "autogen_agentchat" if name == "autogen" else name)
    if name == "crewai":
        pipeline = joined_crew(request.getfixturevalue("job"))
    else:
        pipeline = joined_graph() if name == "langgraph" else joined_flow()
    advice = module.advise_placement(pipeline, [Stage("news", cost=2)], budget=2)
    assert handoffs(advice) == JOINED
    assert (advice.agents, advice.survival, advice.cost) == (["filings", "news"], 0.246, 3)
    with pytest.raises(SettingError, match="advise_placement takes a"):
        module.advise_placement(JOINED)

    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(json, "pipeline", pipeline, raising=False)
    app = typer.Typer()
    app.command()(advise)
    arguments = ["--pipeline", "json:pipeline", "news:cost=2", "--budget", "2", "--format", "json"]
    assert json.loads(CliRunner().invoke(app, arguments, catch_exceptions=False).stdout) == advice.model_dump(
        mode="json"
    )


def test_langgraph_leaves_out_tools_gates_and_skipped_nodes():
    module = adapter("langgraph")
    from langgraph.prebuilt import ToolNode

    nodes = {"tools": ToolNode([]), "gate": module.gate_node(gate()), "writer": module.gated(never_run, gate())}
    graph = state_graph("researcher", "tidy", "editor", **nodes).add_edge("__start__", "researcher")
    graph.add_conditional_edges("researcher", never_run, ["tools", "gate"]).add_edge("tools", "researcher")
    graph.add_conditional_edges("gate", never_run, ["tidy", "__end__"])
    graph.add_edge("tidy", "writer").add_edge("writer", "editor")
    advice = module.advise_placement(graph.compile(), skip=["tidy"], budget=1)
    assert handoffs(advice) == [("researcher", "writer"), ("writer", "editor")]
    assert (advice.survival, advice.rounds) == (0.246, None)
    with pytest.raises(SettingError, match="skip must be a list of some of"):
        module.advise_placement(graph, skip=["typo"])


def test_langgraph_follows_a_supervisors_commands_round_its_loop():
    module = adapter("langgraph")
    from langgraph.types import Command

    def supervisor(state) -> Command[Literal["filings", "news", "__end__"]]:
        raise AssertionError

    graph = state_graph("filings", "news", supervisor=supervisor).add_edge("__start__", "supervisor")
    graph.add_edge("filings", "supervisor").add_edge("news", "supervisor")
    workers = [Stage(name, error_rate=0.1) for name in ("filings", "news")]
    advice = module.advise_placement(graph.compile(), workers)
    assert (advice.agents, advice.survival, advice.rounds) == (["filings", "news"], 0.246, 2)


def test_langgraph_refuses_routes_that_it_cannot_see():
    module = adapter("langgraph")
    graph = state_graph("a", "b").add_edge("__start__", "a")
    with pytest.raises(SettingError, match="No declared edge leads to the node 'b'"):
        module.advise_placement(graph.compile())
    graph = state_graph("a", "b").add_edge("__start__", "a").add_conditional_edges("a", never_run)
    with pytest.raises(SettingError, match="route after 'a' does not say where"):
        module.advise_placement(graph.compile())
    with pytest.raises(SettingError, match="no handoff to advise on"):
        module.advise_placement(state_graph("a").add_edge("__start__", "a").compile())


def test_autogen_unrolls_a_review_loop_from_its_entry_point():
    module = adapter("autogen", "autogen_agentchat")
    builder = flow_builder("reviewer", "writer", "publisher").add_edge("writer", "reviewer").set_entry_point("writer")
    builder.add_edge("reviewer", "writer", condition="REVISE").add_edge("reviewer", "publisher", condition="APPROVE")
    advice = module.advise_placement(builder.build(), budget=1, rounds=3)
    assert (advice.agents, advice.survival) == (["writer"], pytest.approx(0.246 * 0.893**2))


def test_crewai_handoffs_are_what_each_task_is_really_given(job, server, in_an_empty_folder):
    module = adapter("crewai")
    settings = {"a": {}, "b": {}, "c": {"async_execution": True}, "d": {}, "e": {"context": None}}
    tasks = [job(name, f"Text of {name}.", **own) for name, own in settings.items()]
    pipeline = crew(*tasks, job("f", "Text of f.", context=tasks[3:]))
    advice = module.advise_placement(pipeline)
    pipeline.kickoff()
    given = {
        (a, b)
        for a in "abcdef"
        for b, task in zip("abcdef", pipeline.tasks, strict=True)
        if f"Text of {a}." in (task.prompt_context or "")
    }
    assert set(handoffs(advice)) == given >= {("a", "b"), ("a", "d"), ("c", "d"), ("e", "f")}


def test_crewai_gates_a_task_once_for_all_its_readers_and_tells_tasks_apart(job):
    advice = adapter("crewai").advise_placement(crew(job("clerk"), job("clerk"), job("clerk", name="report")), budget=1)
    assert (advice.boundaries, advice.survival) == ([("clerk #1", "clerk #2"), ("clerk #1", "report")], 0.246)
