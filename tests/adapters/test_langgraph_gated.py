import json
import operator
from dataclasses import dataclass
from typing import Annotated, Literal, TypedDict

import pytest

pytest.importorskip("langgraph")

from adapters.chat_model import ASK, Model, calling, chain, run, streamed
from adapters.scripted import (
    BUILT_ON_WRONG,
    FILING,
    FORWARDING,
    GOING_ON,
    NOTE,
    RIGHT,
    RIGHT_DATA,
    WRONG,
    WRONG_DATA,
    Costs,
    SlowSource,
    assert_gated,
    gate,
    verdicts,
)
from langchain.agents import create_agent
from langchain.agents.structured_output import ProviderStrategy, ToolStrategy
from langchain_core.messages import AIMessage, HumanMessage
from langchain_core.runnables import RunnableConfig
from langchain_core.tools import tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.runtime import Runtime
from langgraph.types import Command, interrupt
from pydantic import BaseModel

from boundary_gate import Gate, GateBlocked, SettingError
from boundary_gate.adapters.langgraph import GateMiddleware, gate_nodes, gated, reports

THREAD = {"configurable": {"thread_id": "1"}}


@tool
def search(query: str) -> str:
    """Search the filings."""
    return FILING


def async_node(model):
    async def node(state):
        return {"messages": [await model.ainvoke(state["messages"])]}

    return node


AUTHORS = {
    "function": lambda model, gate, **options: gated(model.node, gate, **options),
    "async function": lambda model, gate, **options: gated(async_node(model), gate, **options),
    "subgraph": lambda model, gate, **options: gated(create_agent(model, [search]), gate, **options),
    "middleware": lambda model, gate, **options: create_agent(
        model, [search], middleware=[GateMiddleware(gate, **options)]
    ),
}
WAYS = [(kind, mode) for kind in AUTHORS for mode in ("sync", "async") if (kind, mode) != ("async function", "sync")]


@pytest.mark.parametrize(("kind", "mode"), WAYS)
@pytest.mark.parametrize("policy", GOING_ON)
def test_the_next_agent_reads_only_the_gated_answer(policy, kind, mode):
    author, reader = Model(WRONG, RIGHT), Model()
    graph = chain(AUTHORS[kind](author, gate(policy)), reader.node, checkpointer=InMemorySaver())
    result = run(graph, mode=mode, config=THREAD)
    assert_gated(reader.prompts[0], policy)
    assert len(result["messages"]) == 3
    assert verdicts(reports(result)) == [["verified" if policy == "retry" else "refuted"]]
    if policy == "retry":
        assert WRONG in author.prompts[1]
        assert 'should be "$547.7 million"' in author.prompts[1]
        assert "614.3" not in str(result)


@pytest.mark.parametrize(("kind", "mode"), WAYS)
@pytest.mark.parametrize(("policy", "calls"), [("block", 1), ("retry", 3)])
def test_a_block_or_the_last_retry_stops_the_run(policy, calls, kind, mode):
    author, reader = Model(WRONG), Model()
    with pytest.raises(GateBlocked):
        run(chain(AUTHORS[kind](author, gate(policy)), reader.node), mode=mode)
    assert (len(author.prompts), reader.prompts) == (calls, [])


@pytest.mark.parametrize("kind", AUTHORS)
def test_taint_follows_from_agent_to_agent(kind):
    first, second = (AUTHORS[kind](Model(text), gate("annotate")) for text in (WRONG, BUILT_ON_WRONG))
    assert verdicts(reports(run(chain(first, second), mode="async"))) == [["refuted"], ["tainted"]]


@pytest.mark.parametrize("kind", AUTHORS)
def test_a_slow_source_does_not_stall_the_loop(kind):
    slow, reader = SlowSource(), Model()
    slow.run(chain(AUTHORS[kind](Model(WRONG), Gate(on_fail="correct"), sources=slow), reader.node).ainvoke(ASK))
    assert_gated(reader.prompts[0])


@pytest.mark.parametrize("kind", ["function", "subgraph", "middleware"])
@pytest.mark.parametrize("policy", ["correct", "retry"])
def test_no_ungated_text_is_streamed(kind, policy):
    def graph():
        return chain(AUTHORS[kind](Model(WRONG, RIGHT), gate(policy)))

    assert streamed(graph()) == RIGHT
    updates = [update["n0"]["messages"][-1].text for update in graph().stream(ASK, stream_mode="updates")]
    assert updates == [RIGHT]


def test_middleware_keeps_a_subgraphs_stream_clean_and_other_nodes_still_stream():
    graph = chain(AUTHORS["middleware"](Model(WRONG), gate()), Model("Noted.").node)
    parts = [message.text for _, (message, _) in graph.stream(ASK, stream_mode="messages", subgraphs=True)]
    assert list(filter(None, parts)) == [RIGHT, *"Noted."]


def test_the_nodes_signature_still_speaks_to_langgraph():
    class Narrow(TypedDict):
        messages: list

    class State(MessagesState):
        reports: Annotated[list, operator.add]

    model, seen = Model(WRONG), []

    def author(state: Narrow, config: RunnableConfig, runtime: Runtime) -> Command[Literal["reader"]]:
        seen.append((set(state), runtime.context))
        return Command(update={"messages": [model.invoke(state["messages"], config)]}, goto="reader")

    reader = Model()
    builder = StateGraph(State).add_node(gated(author, gate(), reports_key="reports"))
    graph = builder.add_node("reader", reader.node).add_edge(START, "author").compile()
    assert ("author", "reader") in [(edge.source, edge.target) for edge in graph.get_graph().edges]
    assert streamed(graph, context=7) == f"{RIGHT}Noted."
    assert seen == [({"messages"}, 7)]
    assert_gated(reader.prompts[0])


def appends_in_place(state):
    state["messages"].append(AIMessage(WRONG))
    return state


@pytest.mark.parametrize(
    "node",
    [
        lambda _: {"messages": AIMessage(WRONG)},
        lambda _: {"messages": [("assistant", WRONG)]},
        lambda _: {"messages": [{"role": "assistant", "content": WRONG}]},
        lambda _: {"messages": WRONG},
        lambda _: [Command(update=[("messages", [AIMessage(WRONG)])])],
        appends_in_place,
    ],
)
def test_every_form_of_update_is_gated(node):
    reader = Model()
    run(chain(gated(node, gate()), reader.node))
    assert reader.prompts == [f"Review the results.\n{RIGHT}"]


def test_a_retry_with_no_reducer_leaves_no_draft():
    author = Model(WRONG, RIGHT)

    def node(state):
        return {"messages": [*state["messages"], author.invoke(state["messages"])]}

    graph = chain(gated(node, gate("retry")), schema=TypedDict("State", {"messages": list}))
    result = run(graph, {"messages": [HumanMessage(f"Is this so? {WRONG}")]})
    assert [message.text for message in result["messages"]] == [f"Is this so? {WRONG}", RIGHT]


def test_a_subgraphs_jump_to_its_parent_is_gated():
    reader = Model()
    inner = chain(lambda _: Command(graph=Command.PARENT, goto="reader", update={"messages": [AIMessage(WRONG)]}))
    builder = StateGraph(MessagesState).add_node("author", gated(inner, gate())).add_node("reader", reader.node)
    run(builder.add_edge(START, "author").compile())
    assert_gated(reader.prompts[0])


def test_an_interrupt_inside_the_node_still_pauses():
    reader = Model()
    node = gated(lambda _: {"messages": [AIMessage(interrupt("What was it?"))]}, gate(), on_error="pass")
    graph = chain(node, reader.node, checkpointer=InMemorySaver())
    assert "__interrupt__" in run(graph, config=THREAD)
    run(graph, Command(resume=WRONG), config=THREAD)
    assert_gated(reader.prompts[0])


class Text(TypedDict, total=False):
    draft: str
    feedback: str
    reports: Annotated[list, operator.add]


@dataclass(frozen=True)
class TextRecord:
    draft: str = ""
    feedback: str = ""
    reports: Annotated[list, operator.add] = None


class TextModel(BaseModel):
    draft: str = ""
    feedback: str = ""
    reports: Annotated[list, operator.add] = []


@pytest.mark.parametrize("schema", [Text, TextRecord, TextModel])
@pytest.mark.parametrize("whole_state", [False, True])
def test_a_text_key_is_retried_through_the_feedback_key(schema, whole_state):
    def author(state):
        values = state if isinstance(state, dict) else vars(state)
        draft = RIGHT if "547.7" in values.get("feedback", "") else WRONG
        return schema(**{**values, "draft": draft}) if whole_state else {"draft": draft}

    node = gated(author, gate("retry"), "draft", feedback_key="feedback", reports_key="reports")
    result = run(chain(node, node, schema=schema), {"draft": ""})
    assert result["draft"] == RIGHT
    assert not result.get("feedback")
    assert verdicts(reports(result, reports_key="reports")) == [["verified"], ["verified"]]


@pytest.mark.parametrize(
    ("options", "message"),
    [({"key": "draft"}, "needs feedback_key"), ({"key": "draft", "feedback_key": "hint"}, "hint"), ({}, "messages")],
)
def test_a_missing_key_is_an_error(options, message):
    with pytest.raises(SettingError, match=message):
        run(chain(gated(lambda _: {"draft": RIGHT}, gate("retry"), **options), schema=TextModel), {})


def test_a_node_that_writes_elsewhere_is_logged(caplog):
    run(chain(gated(lambda _: {"feedback": WRONG}, gate(), "draft"), schema=Text), {})
    assert "nothing was gated" in caplog.text


@pytest.mark.parametrize("mode", ["sync", "async"])
def test_a_wrapped_text_node_starts_afresh_on_each_input_to_a_thread(mode):
    node = gated(lambda state: {"draft": state["draft"]}, gate("annotate"), "draft", reports_key="reports")
    graph = chain(node, schema=Text, checkpointer=InMemorySaver())
    run(graph, {"draft": WRONG}, mode, config=THREAD)
    result = run(graph, {"draft": BUILT_ON_WRONG}, mode, config=THREAD)
    assert verdicts(reports(result, reports_key="reports")) == [["refuted"]]


def test_one_call_gates_many_nodes():
    nodes = gate_nodes({"researcher": Model(WRONG).node, "analyst": Model(BUILT_ON_WRONG).node}, gate())
    result = run(StateGraph(MessagesState).add_sequence(nodes).add_edge(START, "researcher").compile())
    assert [report.name for report in reports(result)] == ["researcher", "analyst"]
    assert "294.9" in result["messages"][-1].text


@pytest.mark.parametrize("kind", ["subgraph", "middleware"])
def test_a_trusted_lookup_outlives_a_rejected_draft(kind):
    only_tools, reader = Gate(on_fail="retry"), Model()
    author = Model(calling("search", {"query": "cost of sales"}, say="Let me look."), WRONG, RIGHT)
    first, second = (AUTHORS[kind](model, only_tools, trusted_tools=["search"]) for model in (author, Model(RIGHT)))
    result = run(chain(first, second, reader.node))
    assert_gated(reader.prompts[0])
    assert verdicts(reports(result))[-2:] == [["verified"], ["verified"]]


@pytest.mark.parametrize("policy", FORWARDING)
@pytest.mark.parametrize("wrapped", [False, True])
@pytest.mark.parametrize("strategy", [ToolStrategy, ProviderStrategy])
def test_a_structured_response_and_its_messages_agree(strategy, wrapped, policy):
    class State(MessagesState):
        structured_response: Costs

    both = (WRONG_DATA, RIGHT_DATA)
    replies = [calling("Costs", data) if strategy is ToolStrategy else json.dumps(data) for data in both]
    middleware = [] if wrapped else [GateMiddleware(gate(policy))]
    agent, reader = create_agent(Model(*replies), response_format=strategy(Costs), middleware=middleware), Model()
    result = run(chain(gated(agent, gate(policy)) if wrapped else agent, reader.node, schema=State))
    assert result["structured_response"] == Costs(**(WRONG_DATA if policy == "annotate" else RIGHT_DATA))
    assert "547.7" in reader.prompts[0]
    assert ["614.3" in reader.prompts[0], NOTE in reader.prompts[0]] == [policy == "annotate"] * 2
    assert len(reports(result)) == 1


def test_a_wrapped_subgraph_pauses_and_resumes():
    reader = Model()
    inner = chain(lambda _: {"messages": [AIMessage(interrupt("What was it?"))]})
    graph = chain(gated(inner, gate()), reader.node, checkpointer=InMemorySaver())
    assert [name for name, _ in graph.get_subgraphs()] == ["n0"]
    assert "__interrupt__" in run(graph, config=THREAD)
    run(graph, Command(resume=WRONG), config=THREAD)
    assert_gated(reader.prompts[0])


def test_a_node_can_be_called_outside_a_graph():
    assert gated(Model(WRONG).node, gate())({"messages": [HumanMessage("Go.", id="1")]})["messages"][0].text == RIGHT
