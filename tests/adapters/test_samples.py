"""The samples on the frameworks' pages, each run in its framework with scripted models."""

import asyncio
import operator
from pathlib import Path
from typing import Annotated, TypedDict

import pytest
from adapters.scripted import FEEDBACK, RIGHT, SOURCE, WRONG, assert_gated, gate, verdicts
from pdfs import build, prose
from samples import run_sample

from boundary_gate import Gate, Source

QUESTION = {"messages": [("user", "Review the results.")]}


@pytest.fixture(autouse=True)
def filings(in_an_empty_folder):
    for name in ("annual-report.pdf", "q3.pdf"):
        Path(name).write_bytes(build(prose(50, 100, RIGHT)))
    return {"harbourlight": SOURCE}


@pytest.fixture
def langgraph():
    """What the page's samples take for granted: its imports, two nodes and a graph that starts at the first."""
    pytest.importorskip("langgraph")
    from adapters.chat_model import Model
    from langgraph.graph import END, START, MessagesState, StateGraph
    from langgraph.runtime import get_runtime

    from boundary_gate.adapters import langgraph as adapter

    analyst = Model()
    return {
        **{name: getattr(adapter, name) for name in adapter.__all__},
        "Gate": Gate,
        "Source": Source,
        "END": END,
        "get_runtime": get_runtime,
        "question": QUESTION,
        "gate": gate("annotate"),
        "builder": StateGraph(MessagesState).add_edge(START, "researcher"),
        "researcher": Model(WRONG, RIGHT).node,
        "analyst": analyst.node,
        "prompts": analyst.prompts,
    }


def test_langgraph_first(langgraph, capsys):
    assert run_sample("langgraph.md", "annual-report.pdf", **langgraph)["result"]["messages"][-1].text == RIGHT
    assert capsys.readouterr().out == "researcher passed\n"


def test_langgraph_text_under_a_key(langgraph):
    from langgraph.graph import START, StateGraph

    def writer(state):
        return {"draft": RIGHT if FEEDBACK in state.get("feedback", "") else WRONG}

    names = {"TypedDict": TypedDict, "Annotated": Annotated, "operator": operator, "StateGraph": StateGraph}
    names = run_sample("langgraph.md", "class State", **langgraph | {"gate": gate("retry")}, **names, writer=writer)
    result = names["builder"].add_edge(START, "writer").compile().invoke({})
    assert (result["draft"], verdicts(names["reports"](result, reports_key="reports"))) == (RIGHT, [["verified"]])


def test_langgraph_routing(langgraph):
    builder = langgraph["builder"].add_node("analyst", langgraph["analyst"])
    builder.add_node("researcher", langgraph["gated"](langgraph["researcher"], langgraph["gate"]))
    graph = run_sample("langgraph.md", "add_conditional_edges", **langgraph)["builder"].compile()
    assert [len(graph.invoke(QUESTION)["messages"]) for _ in ("wrong", "right")] == [2, 3]


def test_langgraph_review(langgraph):
    from langgraph.checkpoint.memory import InMemorySaver
    from langgraph.types import Command

    graph = run_sample("langgraph.md", "review_node()", **langgraph)["builder"].compile(checkpointer=InMemorySaver())
    thread = {"configurable": {"thread_id": "1"}}
    assert "__interrupt__" in graph.invoke(QUESTION, thread)
    graph.invoke(Command(resume=RIGHT), thread)
    assert_gated(langgraph["prompts"][0])


def test_langgraph_sources_for_one_run(langgraph):
    result = run_sample("langgraph.md", "q3.pdf", **langgraph)["result"]
    assert_gated(result["messages"][-1].text, "annotate")


@pytest.fixture
def autogen():
    pytest.importorskip("autogen_agentchat")
    from adapters.chat_client import Model
    from autogen_agentchat.agents import AssistantAgent
    from autogen_agentchat.messages import TextMessage
    from autogen_agentchat.teams import RoundRobinGroupChat

    from boundary_gate.adapters.autogen import gate_agents

    models = {"researcher": Model(WRONG, RIGHT), "analyst": Model(), "writer": Model()}
    agents = {name: AssistantAgent(name, model) for name, model in models.items()}
    imported = {each.__name__: each for each in (Gate, TextMessage, RoundRobinGroupChat, gate_agents)}
    return {**imported, **agents, "agents": list(agents.values()), "prompts": models["analyst"].prompts}


def test_autogen_first(autogen, capsys):
    run_sample("autogen.md", "annual-report.pdf", **autogen)
    assert_gated(autogen["prompts"][0], "retry")
    assert capsys.readouterr().out == "researcher passed\nanalyst passed\nwriter passed\n"


def test_autogen_sources_for_one_run(autogen, filings):
    run_sample("autogen.md", "task.metadata", **autogen, filings=filings)
    assert_gated(autogen["prompts"][0], "annotate")


def test_autogen_classic(server, capsys):
    classic = pytest.importorskip("autogen")
    pytest.importorskip("openai")
    from boundary_gate.adapters.autogen import register_gate, reports

    agents = {"user": classic.ConversableAgent("user", human_input_mode="NEVER")}
    for name, reply in (("researcher", WRONG), ("analyst", "Noted.")):
        server.scripts[name] = [reply]
        model = {"model": name, "base_url": server.url, "api_key": "none", "price": [0, 0]}
        agents[name] = classic.ConversableAgent(name, llm_config={"config_list": [model]}, human_input_mode="NEVER")
    room = classic.GroupChat(list(agents.values()), messages=[], max_round=3, speaker_selection_method="round_robin")
    names = {"register_gate": register_gate, "reports": reports, "gate": gate()}
    run_sample(
        "autogen.md", "register_gate", **agents, **names, manager=classic.GroupChatManager(room, llm_config=False)
    )
    assert_gated(server.prompts["analyst"][0])
    assert "name='researcher'" in capsys.readouterr().out


@pytest.fixture
def crewai():
    return pytest.importorskip("crewai")


def test_crewai_first(crewai, server, job, capsys):
    tasks = {"research": job("researcher", WRONG, RIGHT), "analysis": job("analyst"), "summary": job("writer")}
    run_sample("crewai.md", "annual-report.pdf", **tasks, Crew=crewai.Crew, agents=[it.agent for it in tasks.values()])
    assert_gated(server.prompts["analyst"][0], "retry")
    assert capsys.readouterr().out.endswith("researcher passed\nanalyst passed\nwriter passed\n")


def test_crewai_in_a_crew_base_class(crewai, job, filings):
    from crewai.project import CrewBase, task

    from boundary_gate.adapters.crewai import gated

    names = {"task": task, "gated": gated, "gate": Gate(on_fail="correct"), "Task": crewai.Task, "filings": filings}
    Path("tasks.yaml").write_text("research:\n  description: Review {company}.\n  expected_output: Text.\n")

    @CrewBase
    class Team:
        tasks_config = str(Path("tasks.yaml").absolute())
        research = run_sample("crewai.md", "@task", **names)["research"]

    research = Team().research()
    research.agent = job("researcher", WRONG).agent
    assert crewai.Crew(agents=[research.agent], tasks=[research]).kickoff({"company": "harbourlight"}).raw == RIGHT


def test_readme_langgraph(langgraph):
    builder = run_sample("../README.md", "add_node", **langgraph)["builder"]
    builder.add_node("analyst", langgraph["analyst"]).add_edge("researcher", "analyst").compile().invoke(QUESTION)
    assert_gated(langgraph["prompts"][0], "annotate")


def test_readme_autogen(autogen):
    team = run_sample("../README.md", "gate_agents", **autogen, gate=gate("annotate"))["team"]
    asyncio.run(team.run(task="Review the results."))
    assert_gated(autogen["prompts"][0], "annotate")


def test_readme_crewai(crewai, server, job):
    tasks = {"research": job("researcher", WRONG), "analysis": job("analyst")}
    names = {"Crew": crewai.Crew, "agents": [it.agent for it in tasks.values()], "gate": gate("annotate")}
    run_sample("../README.md", "gate_tasks", **tasks, **names)["crew"].kickoff()
    assert_gated(server.prompts["analyst"][0], "annotate")
