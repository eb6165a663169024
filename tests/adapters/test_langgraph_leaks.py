"""Ways round a gate in LangGraph: streams, branches, other keys and other runs."""

import asyncio
import json
from typing import TypedDict

import pytest

pytest.importorskip("langgraph")

from adapters.chat_model import ASK, Model, calling, chain, run, streamed
from adapters.scripted import (
    BUILT_ON_WRONG,
    FEEDBACK,
    NOTE,
    RIGHT,
    RIGHT_DATA,
    WRONG,
    WRONG_DATA,
    Costs,
    assert_gated,
    broken,
    gate,
    verdicts,
)
from langchain.agents import create_agent
from langchain_core.callbacks import adispatch_custom_event
from langchain_core.messages import AIMessage, HumanMessage
from langchain_core.runnables import ensure_config
from langchain_core.tools import tool
from langchain_core.tracers.run_collector import RunCollectorCallbackHandler
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.config import get_stream_writer
from langgraph.func import entrypoint
from langgraph.graph import END, START, MessagesState, StateGraph
from langgraph.runtime import RunControl
from langgraph.types import Command, interrupt

from boundary_gate import GateBlocked, GateError
from boundary_gate.adapters.langgraph import GateMiddleware, gate_node, gated, reports, review_node, status

THREAD = {"configurable": {"thread_id": "1"}}


def tagged(model):
    return lambda state: {"messages": [model.with_config(tags=["writer"]).invoke(state["messages"])]}


def calling_an_agent(model):
    agent = create_agent(model)
    return lambda state: {"messages": agent.invoke(state)["messages"][-1:]}


AUTHORS = {
    "tagged": lambda model, using: gated(tagged(model), using),
    "calls an agent": lambda model, using: gated(calling_an_agent(model), using),
    "subgraph": lambda model, using: gated(create_agent(model), using),
    "middleware": lambda model, using: create_agent(
        model.with_config(tags=["writer"]), middleware=[GateMiddleware(using)]
    ),
}


def events(graph):
    async def collect():
        return [event async for event in graph.astream_events(ASK, version="v2")]

    return asyncio.run(collect())


def shown(value):
    """All that a stream's consumer could print of it. A report quotes the text as written, and is no message."""
    if hasattr(value, "content"):
        return value.text
    if isinstance(value, Command):
        return shown(value.update)
    items = value.values() if isinstance(value, dict) else value if isinstance(value, list | tuple) else ()
    return "".join(map(shown, items))


@pytest.mark.parametrize("kind", AUTHORS)
@pytest.mark.parametrize("stream", ["messages", "updates", "values", "events"])
def test_no_stream_shows_an_ungated_word(kind, stream):
    graph = chain(AUTHORS[kind](Model(WRONG), gate()))
    text = shown(events(graph) if stream == "events" else list(graph.stream(ASK, stream_mode=stream, subgraphs=True)))
    assert RIGHT in text
    assert "614" not in text


def test_a_tracer_and_the_users_own_events_still_get_through():
    async def node(state):
        await adispatch_custom_event("progress", "half")
        return {"messages": [await Model(WRONG).ainvoke(state["messages"])]}

    assert [each["data"] for each in events(chain(gated(node, gate()))) if each["name"] == "progress"] == ["half"]
    inner, tracer = (
        chain(lambda state: get_stream_writer()("half") or Model(WRONG).node(state)),
        RunCollectorCallbackHandler(),
    )
    parts = chain(gated(inner, gate())).stream(ASK, {"callbacks": [tracer]}, stream_mode="custom", subgraphs=True)
    assert [part for _, part in parts] == ["half"]
    assert WRONG in str(tracer.traced_runs[0].child_runs[0].child_runs[0].child_runs[0].outputs)


@pytest.mark.parametrize("kind", ["tagged", "middleware"])
def test_log_holds_no_token_back(kind):
    graph = chain(AUTHORS[kind](Model(WRONG), gate("log")))
    parts = [message.text for _, (message, _) in graph.stream(ASK, stream_mode="messages", subgraphs=True)]
    assert list(filter(None, parts)) == list(WRONG)
    assert streamed(chain(gated(Model(WRONG).node, gate("log")))) == WRONG


@pytest.mark.parametrize("sources", [broken, lambda _: "a path"])
def test_log_records_a_fault_and_goes_on(sources):
    decisions = []
    result = run(chain(gated(Model(WRONG).node, gate("log", on_decision=decisions.append), sources=sources)))
    assert (result["messages"][-1].text, status(result), decisions[0].report.status) == (
        WRONG,
        "unchecked",
        "unchecked",
    )


def test_a_decision_carries_the_thread_and_the_users_ids():
    decisions = []
    node = gated(
        Model(RIGHT).node, gate(on_decision=decisions.append), metadata=lambda state: {"turns": len(state["messages"])}
    )
    run(chain(node, checkpointer=InMemorySaver()), config=THREAD)
    assert (decisions[0].thread_id, decisions[0].metadata) == ("1", {"turns": 1})


def joining(first, second, reader, defer=False):
    builder = StateGraph(MessagesState).add_node("review", review_node(), defer=defer).add_node("reader", reader.node)
    for branch, texts in (("a", first), ("b", second)):
        builder.add_sequence(
            [(f"{branch}{at}", gated(Model(text).node, gate("annotate"))) for at, text in enumerate(texts)]
        )
        builder.add_edge(START, f"{branch}0")
    ends = [f"a{len(first) - 1}", f"b{len(second) - 1}"]
    for start in ends if defer else [ends]:
        builder.add_edge(start, "review")
    return builder.add_edge("review", "reader").compile(checkpointer=InMemorySaver())


@pytest.mark.parametrize("defer", [False, True])
@pytest.mark.parametrize(("first", "second"), [([WRONG], [RIGHT]), ([RIGHT], [WRONG]), ([WRONG], [RIGHT, RIGHT])])
def test_a_failed_branch_is_reviewed_whichever_ends_last(first, second, defer):
    graph = joining(first, second, reader := Model(), defer)
    paused = run(graph, config=THREAD)
    assert ("__interrupt__" in paused, status(paused), reader.prompts) == (True, "failed", [])
    run(graph, Command(resume=RIGHT), config=THREAD)
    assert_gated(reader.prompts[0])


def test_each_failed_branch_gets_its_own_review():
    graph = joining([WRONG], [WRONG], reader := Model())
    run(graph, config=THREAD)
    assert "__interrupt__" in run(graph, Command(resume=RIGHT), config=THREAD)
    run(graph, Command(resume=RIGHT), config=THREAD)
    assert_gated(reader.prompts[0])


def test_a_later_handoff_takes_the_place_of_a_failed_one():
    builder = StateGraph(MessagesState).add_node("author", gated(Model(WRONG).node, gate("annotate")))
    builder.add_node("fixer", gated((fixer := Model(RIGHT)).node, gate("annotate"))).add_edge(START, "author")
    for node in ("author", "fixer"):
        builder.add_conditional_edges(node, status, {"passed": END, "failed": "fixer"})
    assert (status(run(builder.compile())), len(fixer.prompts)) == ("passed", 1)


def test_words_beside_a_tool_call_count_towards_the_status():
    @tool
    def ping() -> str:
        """Ping."""
        return "Pong."

    model = Model(calling("ping", {}, say=WRONG), "Done.")
    assert status(run(create_agent(model, [ping], middleware=[GateMiddleware(gate("annotate"))]))) == "failed"


class Answered(MessagesState):
    answer: str
    summary: str
    structured_response: Costs


@pytest.mark.parametrize("wrapped", [False, True])
def test_a_structured_response_is_checked_beside_a_harmless_message(wrapped):
    def graph(policy):
        def node(_):
            return {"messages": [AIMessage("Done.")], "structured_response": Costs(**WRONG_DATA)}

        return chain(*([gated(node, gate(policy))] if wrapped else [node, gate_node(gate(policy))]), schema=Answered)

    with pytest.raises(GateBlocked):
        run(graph("block"))
    assert run(graph("correct"))["structured_response"] == Costs(**RIGHT_DATA)
    noted = run(graph("annotate"))
    assert (noted["structured_response"], noted["messages"][-1].text[: len(NOTE)]) == (Costs(**WRONG_DATA), NOTE)


def test_json_text_stays_json_with_its_note_in_the_next_message():
    result = run(chain(gated(Model(json.dumps(WRONG_DATA)).node, gate("annotate")), gate_node(gate("annotate"))))
    assert json.loads(result["messages"][1].text) == WRONG_DATA
    assert (result["messages"][2].text[: len(NOTE)], status(result)) == (NOTE, "failed")


@pytest.mark.parametrize("wrapped", [False, True])
def test_a_key_that_copies_the_text_and_an_output_text_block_are_gated(wrapped):
    def node(_):
        return {"messages": [AIMessage([{"type": "output_text", "text": WRONG}])], "answer": WRONG}

    result = run(chain(*([gated(node, gate())] if wrapped else [node, gate_node(gate())]), schema=Answered))
    assert (result["messages"][1].content[0]["text"], result["answer"]) == (RIGHT, RIGHT)


@pytest.mark.parametrize("policy", ["correct", "retry"])
def test_several_keys_are_gated(policy):
    def node(state):
        return {"messages": [AIMessage("Done.")], "summary": RIGHT if FEEDBACK in state["messages"][-1].text else WRONG}

    result = run(chain(gated(node, gate(policy), ["summary", "messages"]), schema=Answered))
    assert (result["summary"], len(result["messages"])) == (RIGHT, 2)


def test_an_update_of_pairs_loses_none():
    pairs = [("messages", [AIMessage(WRONG)]), ("messages", [AIMessage("Done.")])]
    result = run(chain(gated(lambda _: Command(update=pairs), gate())))
    assert [message.text for message in result["messages"][1:]] == [RIGHT, "Done."]


@pytest.mark.parametrize("gate_first", [False, True])
def test_a_user_with_a_name_starts_a_run_and_is_never_rewritten(gate_first):
    check = gate_node(gate())
    graph = chain(*[check] * gate_first, Model(WRONG, BUILT_ON_WRONG).node, check, checkpointer=InMemorySaver())
    run(graph, {"messages": [HumanMessage("Costs?", name="ann")]}, config=THREAD)
    result = run(graph, {"messages": [HumanMessage(WRONG, name="bob")]}, config=THREAD)
    assert (result["messages"][2].text, verdicts(reports(result))) == (WRONG, [["refuted"]])


@pytest.mark.parametrize("by", ["resume", "update"])
def test_what_the_user_adds_in_a_pause_is_never_rewritten(by):
    ask = (lambda _: {"messages": [HumanMessage(interrupt("Well?"))]}) if by == "resume" else lambda _: {}
    graph = chain(ask, gate_node(gate()), checkpointer=InMemorySaver(), interrupt_before=["n1"] * (by == "update"))
    run(graph, config=THREAD)
    if by == "update":
        graph.update_state(THREAD, {"messages": [HumanMessage(WRONG)]})
    assert run(graph, Command(resume=WRONG) if by == "resume" else None, config=THREAD)["messages"][-1].text == WRONG


def test_one_run_control_does_not_join_two_runs():
    graph, control = (
        chain(gated(Model(WRONG, BUILT_ON_WRONG).node, gate("annotate")), checkpointer=InMemorySaver()),
        RunControl(),
    )
    run(graph, config=THREAD, control=control)
    assert verdicts(reports(run(graph, config=THREAD, control=control))) == [["refuted"]]


def test_feedback_stays_private_through_an_interrupt_in_the_retry():
    def author(state):
        retrying = FEEDBACK in state["messages"][-1].text
        return {"messages": [AIMessage(interrupt("Sure?") if retrying else WRONG)]}

    graph = chain(gated(chain(author), gate("retry")), (reader := Model()).node, checkpointer=InMemorySaver())
    run(graph, config=THREAD)
    run(graph, Command(resume=RIGHT), config=THREAD)
    assert_gated(reader.prompts[0])


def test_feedback_stays_private_in_the_next_turn_of_an_agent_with_its_own_history():
    agent = create_agent(Model(WRONG, RIGHT), checkpointer=True)
    graph = chain(gated(agent, gate("retry")), (reader := Model()).node, checkpointer=InMemorySaver())
    for _ in range(2):
        run(graph, config=THREAD)
    assert_gated(reader.prompts[1])


def test_version_2_output_an_entrypoint_and_two_middlewares_all_work():
    assert verdicts(reports(run(chain(gated(Model(WRONG).node, gate())), version="v2"))) == [["refuted"]]
    workflow = entrypoint()(lambda state: gated(Model(WRONG).node, gate())(state))
    assert workflow.invoke({"messages": [HumanMessage("Go.")]})["messages"][0].text == RIGHT
    twice = create_agent(Model(WRONG), middleware=[GateMiddleware(gate("block")), GateMiddleware(gate())])
    assert run(twice)["messages"][-1].text == RIGHT


@pytest.mark.parametrize("private", ["__pregel_call", "__pregel_read", "__pregel_task_id"])
def test_the_loss_of_a_private_key_is_an_error(private):
    def node(state):
        from langchain_core.runnables.config import var_child_runnable_config

        config = ensure_config()
        del config["configurable"][private]
        var_child_runnable_config.set(config)
        return gate_node(gate(), "draft")(state)

    with pytest.raises(GateError, match="This version of LangGraph"):
        run(chain(node, schema=TypedDict("State", {"draft": str})), {"draft": RIGHT})
