"""What a thread's checkpointer keeps for the gate, once a summary has taken it out of the messages."""

import asyncio
import copy

import pytest

pytest.importorskip("langgraph")

from adapters.chat_model import ASK, Model, calling, chain, run
from adapters.scripted import FILING, RIGHT, WRONG, gate, only_tools, verdicts
from langchain.agents import create_agent
from langchain_core.messages import HumanMessage, RemoveMessage, ToolMessage
from langchain_core.tools import tool
from langgraph.checkpoint.base import BaseCheckpointSaver
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import MessagesState

from boundary_gate.adapters.langgraph import gate_node, gated, reports

THREAD = {"configurable": {"thread_id": "1"}}
LOOKED_UP = {"messages": [*ASK["messages"], calling("search", {}), ToolMessage(FILING, tool_call_id="1")]}


def summarise(state):
    return {"messages": [*(RemoveMessage(each.id) for each in state["messages"]), HumanMessage("We have talked.")]}


def elsewhere(saver):
    """A checkpointer with the same stored bytes and nothing else, as another process has."""
    other = InMemorySaver()
    other.storage, other.writes, other.blobs = copy.deepcopy((saver.storage, saver.writes, saver.blobs))
    return other


def author(kind, text, using):
    node = Model(text).node
    options = {"trusted_tools": ["search"]}
    return [gated(node, using, **options)] if kind == "gated" else [node, gate_node(using, **options)]


@pytest.mark.parametrize("kind", ["gated", "gate_node"])
@pytest.mark.parametrize("mode", ["sync", "async"])
@pytest.mark.parametrize("durability", ["async", "exit"])
def test_another_process_has_the_results_straight_after_a_summary(kind, mode, durability):
    using, saver = only_tools("correct"), InMemorySaver()
    first = chain(*author(kind, RIGHT, using), summarise, checkpointer=saver)
    assert len(run(first, LOOKED_UP, mode, config=THREAD, durability=durability)["messages"]) == 1
    second = chain(*author(kind, WRONG, using), checkpointer=elsewhere(saver))
    assert run(second, ASK, mode, config=THREAD, durability=durability)["messages"][-1].text == RIGHT


def test_so_has_a_node_that_writes_only_text_and_the_users_amounts_last_too():
    class State(MessagesState):
        draft: str

    @tool
    def search() -> str:
        """Search."""
        return FILING

    def graph(saver, *replies):
        agent = create_agent(Model(*replies), [search])
        node = gated(
            lambda _: {"draft": agent.invoke(ASK)["messages"][-1].text},
            only_tools("correct"),
            "draft",
            trusted_tools=["search"],
        )
        return chain(node, summarise, schema=State, checkpointer=saver)

    run(graph(saver := InMemorySaver(), "Noted."), {"messages": [("user", "I can spend $750.")]}, config=THREAD)
    budget = "Your budget is $750."
    assert run(graph(elsewhere(saver), budget), config=THREAD)["draft"] == budget
    run(graph(saver := elsewhere(saver), calling("search", {}), RIGHT), config=THREAD)
    assert run(graph(elsewhere(saver), WRONG), config=THREAD)["draft"] == RIGHT


def test_a_thread_that_is_taken_back_forgets_later_results():
    graph = chain(*author("gated", WRONG, only_tools("annotate")), checkpointer=InMemorySaver())
    run(graph, config=THREAD)
    before = graph.get_state(THREAD).config
    assert verdicts(reports(run(graph, LOOKED_UP, config=THREAD))) == [["refuted"]]
    for config in (before, THREAD):
        assert verdicts(reports(run(graph, config=config))) == [["unverified"]]


def test_the_record_is_no_part_of_the_threads_history_and_is_written_only_when_it_is_new_and_needed():
    def namespaces(node):
        graph = chain(node, checkpointer=(saver := InMemorySaver()))
        for given in (LOOKED_UP, ASK):
            run(graph, given, config=THREAD)
        assert [each.metadata["step"] for each in graph.get_state_history(THREAD)] == [4, 3, 2, 1, 0, -1]
        return [each.config["configurable"]["checkpoint_ns"] for each in saver.list(THREAD)]

    assert namespaces(*author("gated", RIGHT, gate())).count("boundary_gate") == 1
    assert set(namespaces(gated(Model(RIGHT).node, gate()))) == {""}


@pytest.mark.parametrize("kind", ["gated", "gate_node"])
def test_a_checkpointer_that_is_only_async_is_used_on_its_own_loop(kind):
    loops, inner = set(), InMemorySaver()

    def forwarding(name):
        async def method(_, *arguments):
            loops.add(asyncio.get_running_loop())
            return getattr(inner, name)(*arguments)

        return method

    methods = {f"a{name}": forwarding(name) for name in ("get_tuple", "put", "put_writes")}
    saver = type("AsyncSaver", (BaseCheckpointSaver,), methods)()

    async def turns():
        await chain(*author(kind, RIGHT, only_tools()), summarise, checkpointer=saver).ainvoke(LOOKED_UP, THREAD)
        return await chain(*author(kind, WRONG, only_tools("correct")), checkpointer=saver).ainvoke(ASK, THREAD)

    assert (asyncio.run(turns())["messages"][-1].text, len(loops)) == (RIGHT, 1)


def test_a_record_that_cannot_be_saved_is_a_fault(caplog):
    class Full(InMemorySaver):
        def put(self, config, *arguments):
            if config["configurable"]["checkpoint_ns"]:
                raise OSError("the disk is full")
            return super().put(config, *arguments)

    with pytest.raises(OSError, match="disk is full"):
        run(chain(*author("gated", RIGHT, only_tools()), checkpointer=Full()), LOOKED_UP, config=THREAD)
    result = run(chain(*author("gated", RIGHT, only_tools("log")), checkpointer=Full()), LOOKED_UP, config=THREAD)
    assert (result["messages"][-1].text, "checkpointer failed" in caplog.text) == (RIGHT, True)
