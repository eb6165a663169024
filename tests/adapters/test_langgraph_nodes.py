import asyncio
import logging
import operator
from dataclasses import dataclass, field
from typing import Annotated, TypedDict

import pytest

pytest.importorskip("langgraph")

from adapters.chat_model import ASK, Model, calling, chain, run, streamed
from adapters.scripted import (
    BUILT_ON_WRONG,
    FILING,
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
from langchain_core.messages import AIMessage, HumanMessage, ToolMessage
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import END, START, MessagesState, StateGraph, add_messages
from langgraph.runtime import get_runtime
from langgraph.types import Command, RetryPolicy, interrupt
from pydantic import BaseModel

from boundary_gate import Gate, GateBlocked, SettingError, Source
from boundary_gate.adapters.langgraph import gate_node, gated, reports, review_node, status

THREAD = {"configurable": {"thread_id": "1"}}


class Text(TypedDict, total=False):
    draft: str
    reports: Annotated[list, operator.add]


class Drafted(MessagesState):
    draft: str


class PlainList(TypedDict, total=False):
    draft: str
    reports: list


@dataclass
class TextRecord:
    draft: str = ""
    reports: Annotated[list, operator.add] = field(default_factory=list)


class TextModel(BaseModel):
    draft: str = ""
    reports: Annotated[list, operator.add] = []


def says(*messages):
    return lambda _: {"messages": list(messages)}


def writes(value):
    return lambda _: {"draft": value}


def after(*messages, using=None, schema=MessagesState, **options):
    """The next agent's prompt and the final state, once a node has added these messages."""
    reader = Model()
    result = run(chain(says(*messages), gate_node(using or gate(), **options), reader.node, schema=schema))
    return reader.prompts[0], result


@pytest.mark.parametrize("mode", ["sync", "async"])
@pytest.mark.parametrize("policy", ["log", "annotate", "correct"])
def test_the_next_agent_reads_the_gated_message(policy, mode):
    reader, decisions = Model(), []
    result = run(
        chain(Model(WRONG).node, gate_node(gate(policy, on_decision=decisions.append)), reader.node), mode=mode
    )
    assert_gated(reader.prompts[0], policy)
    assert len(result["messages"]) == 3
    assert reports(result) == [decision.report for decision in decisions]
    assert decisions[0].run_id == result["messages"][0].id


@pytest.mark.parametrize("mode", ["sync", "async"])
def test_a_block_stops_the_run(mode):
    reader = Model()
    with pytest.raises(GateBlocked, match=r"614\.3"):
        run(chain(Model(WRONG).node, gate_node(gate("block")), reader.node), mode=mode)
    assert not reader.prompts


def test_retry_is_refused():
    with pytest.raises(SettingError, match="use gated"):
        gate_node(gate("retry"))


@pytest.mark.parametrize("schema", [Text, PlainList, TextRecord, TextModel])
def test_a_text_key_with_any_state_carries_taint(schema):
    check = gate_node(gate(), "draft", reports_key="reports")
    result = run(chain(writes(WRONG), check, writes(BUILT_ON_WRONG), check, schema=schema), {"draft": ""})
    assert result["draft"] == "Gross profit was $294.9 million in 2024."
    assert verdicts(reports(result, reports_key="reports")) == [["refuted"], ["tainted"]]
    assert len({report["run_id"] for report in result["reports"]}) == 1


def test_a_structured_value_keeps_its_type():
    result = run(chain(writes(Costs(**WRONG_DATA)), gate_node(gate(), "draft"), schema=Text), {})
    assert result["draft"] == Costs(**RIGHT_DATA)
    with pytest.raises(GateBlocked):  # a note has no place there
        run(chain(writes(Costs(**WRONG_DATA)), gate_node(gate("annotate"), "draft"), schema=Text), {})


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"key": "drfat"}, "does not declare"),
        ({"key": "draft", "reports_key": "checks"}, "does not declare"),
        ({"key": "draft"}, "nothing under"),
    ],
)
def test_a_wrong_key_is_an_error(options, message):
    with pytest.raises(SettingError, match=message):
        run(chain(lambda _: {}, gate_node(gate(), on_error="pass", **options), schema=Text), {})


@pytest.mark.parametrize(
    "kind", [Annotated[list, operator.add], list, Annotated[list, add_messages(format="langchain-openai")]]
)
def test_any_reducer_leaves_one_gated_copy_and_the_history(kind):
    reader = Model()
    question = HumanMessage("Review the results.")
    graph = chain(gate_node(gate()), reader.node, schema=TypedDict("State", {"messages": kind}))
    run(graph, {"messages": [question, AIMessage(WRONG)]})
    assert reader.prompts == [f"Review the results.\n{RIGHT}"]


def test_text_with_a_reducer_is_replaced_and_not_added_to():
    class State(TypedDict):
        draft: Annotated[str, operator.add]

    assert run(chain(writes(WRONG), gate_node(gate(), "draft"), schema=State), {})["draft"] == RIGHT


def test_a_number_split_over_blocks_is_found_and_other_blocks_stay():
    image = {"type": "image", "base64": "AA==", "mime_type": "image/png"}
    blocks = [{"type": "text", "text": WRONG[:21]}, image, WRONG[21:]]
    _, result = after(AIMessage(blocks))
    assert result["messages"][1].content == [{"type": "text", "text": RIGHT}, image]


@pytest.mark.parametrize(
    "messages",
    [
        [AIMessage(WRONG), AIMessage("That is all.")],
        [AIMessage(WRONG), HumanMessage("Now analyse it.")],
        [HumanMessage(WRONG, name="researcher"), AIMessage("That is all.")],
        [HumanMessage(WRONG)],
        [calling("ask_expert", {}), ToolMessage(WRONG, tool_call_id="1")],
    ],
)
def test_every_new_message_is_gated(messages):
    assert_gated(after(*messages)[0])


def test_the_users_own_words_are_left_alone():
    result = run(chain(Model(RIGHT).node, gate_node(gate("block"))), {"messages": [("user", WRONG)]})
    assert result["messages"][0].content == WRONG


def test_tool_calls_survive_as_they_were():
    block = {"type": "tool_use", "id": "1", "name": "save", "input": WRONG_DATA}
    gated = after(calling("save", WRONG_DATA, say=[WRONG, block]))[1]["messages"][1]
    assert gated.content == [RIGHT, block]
    assert gated.tool_calls == [{"name": "save", "args": WRONG_DATA, "id": "1", "type": "tool_call"}]


@pytest.mark.parametrize(
    ("tool", "outcome", "verdict"),
    [("search", "success", "refuted"), ("echo", "success", "unverified"), ("search", "error", "unverified")],
)
def test_only_a_trusted_tools_result_is_a_source(tool, outcome, verdict):
    lookup = [calling(tool, {}, say="Let me look."), ToolMessage(FILING, tool_call_id="1", status=outcome)]
    _, result = after(*lookup, AIMessage(WRONG), using=Gate(), trusted_tools=["search"])
    assert verdicts(reports(result))[-1] == [verdict]


def test_taint_stops_at_the_users_next_message_in_a_thread():
    check = gate_node(gate("annotate"))
    graph = chain(Model(WRONG, RIGHT).node, check, Model(BUILT_ON_WRONG).node, check, checkpointer=InMemorySaver())
    assert verdicts(reports(run(graph, config=THREAD))) == [["refuted"], ["tainted"]]
    assert verdicts(reports(run(graph, config=THREAD))) == [["verified"], ["refuted"]]


@pytest.mark.parametrize("mode", ["sync", "async"])
def test_on_a_text_key_taint_outlives_a_pause_and_not_the_run(mode):
    check, drafts = gate_node(gate("annotate"), "draft", reports_key="reports"), iter([WRONG, RIGHT])
    nodes = [lambda _: {"draft": next(drafts)}, check, writes(BUILT_ON_WRONG), chain(check, schema=PlainList)]
    nodes += [lambda _: {"draft": interrupt("Next?")}, lambda _: {}, check]
    graph = chain(*nodes, schema=PlainList, checkpointer=InMemorySaver())
    for expected in (["refuted", "tainted", "tainted"], ["verified", "refuted", "refuted"]):
        run(graph, {"draft": ""}, mode, config=THREAD)
        result = run(graph, Command(resume="We made a gross profit of $228.3 million in 2024."), mode, config=THREAD)
        assert verdicts(reports(result, reports_key="reports")) == [[verdict] for verdict in expected]


def test_an_instruction_between_agents_does_not_end_the_run():
    check = gate_node(gate("annotate"))
    graph = chain(Model(WRONG).node, check, says(HumanMessage("Go on.")), Model(BUILT_ON_WRONG).node, check)
    assert verdicts(reports(run(graph))) == [["refuted"], [], ["tainted"]]


def test_concurrent_runs_keep_their_own_sources_and_taint():
    check = gate_node(Gate(), sources=lambda _: get_runtime().context)
    graph = chain(Model(WRONG).node, check, Model(BUILT_ON_WRONG).node, check)

    async def both():
        return await asyncio.gather(*(graph.ainvoke(ASK, context=[each]) for each in [SOURCE, OTHER_SOURCE] * 4))

    found = [verdicts(reports(result)) for result in asyncio.run(both())]
    assert found == [[["refuted"], ["tainted"]], [["verified"], ["unverified"]]] * 4


def test_a_slow_source_does_not_stall_the_loop():
    slow, reader = SlowSource(), Model()
    slow.run(chain(Model(WRONG).node, gate_node(Gate(on_fail="correct"), sources=slow), reader.node).ainvoke(ASK))
    assert_gated(reader.prompts[0])


def test_a_path_from_an_agent_is_never_opened(tmp_path):
    (file := tmp_path / "results.txt").write_text(FILING)
    with pytest.raises(SettingError, match="must return Source objects"):
        after(AIMessage(str(file)), sources=lambda state: state["messages"][-1].content)
    lookup = [calling("search", {}), ToolMessage(str(file), tool_call_id="1")]
    _, result = after(*lookup, AIMessage(WRONG), using=Gate(), trusted_tools=["search"])
    assert verdicts(reports(result)) == [["unverified"]]


def test_a_fault_stops_the_handoff_unless_it_is_to_pass(caplog):
    with pytest.raises(OSError, match="store is down"):
        after(AIMessage(WRONG), sources=broken)
    prompt, result = after(AIMessage(WRONG), sources=broken, on_error="pass")
    assert WRONG in prompt
    assert status(result) == "unchecked"
    assert "goes on unchecked" in caplog.text
    with pytest.raises(GateBlocked):
        after(AIMessage(WRONG), using=gate("block"), on_error="pass")


def test_an_interrupt_is_no_fault():
    reader = Model()
    check = gate_node(gate(), sources=lambda _: Source.from_text(interrupt("Which filing?")), on_error="pass")
    graph = chain(Model(WRONG).node, check, reader.node, checkpointer=InMemorySaver())
    assert "__interrupt__" in run(graph, config=THREAD)
    assert not reader.prompts
    run(graph, Command(resume=FILING), config=THREAD)
    assert_gated(reader.prompts[0])


def test_reports_survive_a_checkpointer_without_a_warning(caplog):
    graph = chain(Model(WRONG).node, gate_node(gate()), checkpointer=InMemorySaver())
    result = run(graph, config=THREAD)
    with caplog.at_level(logging.WARNING):
        caplog.clear()
        assert reports(graph.get_state(THREAD).values) == reports(result) != []
    assert not caplog.records


def test_parallel_gates_join_on_gated_text():
    class State(Text):
        a: str
        b: str

    seen, builder = [], StateGraph(State)
    for key in "ab":
        builder.add_node(f"gate_{key}", gate_node(gate(), key, reports_key="reports")).add_edge(START, f"gate_{key}")
    builder.add_node("join", lambda state: seen.append((state["a"], state["b"], len(state["reports"]))))
    builder.add_edge(["gate_a", "gate_b"], "join").compile().invoke({"a": WRONG, "b": WRONG})
    assert seen == [(RIGHT, RIGHT, 2)]


@pytest.mark.parametrize(
    ("message", "reaches"), [(AIMessage(RIGHT), True), (calling("save", RIGHT_DATA, say=WRONG), False)]
)
def test_routing_on_the_status_of_the_whole_handoff(message, reaches):
    reader = Model()
    builder = StateGraph(MessagesState).add_sequence([("author", says(message)), ("gate", gate_node(gate()))])
    builder.add_node("reader", reader.node).add_edge(START, "author")
    builder.add_conditional_edges("gate", status, {"passed": "reader", "unchecked": END, "failed": END})
    run(builder.compile())
    assert bool(reader.prompts) is reaches


def test_a_retry_policy_reruns_a_block_only_if_told_to():
    def blocks(policy):
        decisions = []
        builder = StateGraph(Text).add_edge(START, "gate")
        builder.add_node("gate", gate_node(gate("block", on_decision=decisions.append), "draft"), retry_policy=policy)
        with pytest.raises(GateBlocked):
            builder.compile().invoke({"draft": WRONG})
        return len(decisions)

    assert blocks(RetryPolicy(initial_interval=0, jitter=False)) == 1
    assert blocks(RetryPolicy(initial_interval=0, jitter=False, retry_on=Exception)) == 3


@pytest.mark.parametrize("answer", [True, False, RIGHT])
def test_a_human_reviews_a_failed_handoff(answer):
    reader, decisions = Model(), []
    check = gate_node(gate("annotate", on_decision=decisions.append))
    graph = chain(Model(WRONG).node, check, review_node(), reader.node, checkpointer=InMemorySaver())
    assert "547.7" in run(graph, config=THREAD)["__interrupt__"][0].value["feedback"]
    assert "error" in run(graph, Command(resume=7), config=THREAD)["__interrupt__"][0].value
    assert not reader.prompts
    if answer is False:
        with pytest.raises(GateBlocked):
            run(graph, Command(resume=answer), config=THREAD)
        assert not reader.prompts
    else:
        run(graph, Command(resume=answer), config=THREAD)
        assert_gated(reader.prompts[0], "annotate" if answer is True else "correct")
    assert len(decisions) == 1


def test_review_of_a_text_key_pauses_only_for_a_failure():
    keys = {"key": "draft", "reports_key": "reports"}
    graph = chain(gate_node(gate("annotate"), **keys), review_node(**keys), schema=Text, checkpointer=InMemorySaver())
    assert "__interrupt__" not in run(graph, {"draft": RIGHT}, config=THREAD)
    assert "__interrupt__" in run(graph, {"draft": WRONG}, config=THREAD)
    assert run(graph, Command(resume=RIGHT), config=THREAD)["draft"] == RIGHT
    with pytest.raises(SettingError, match="reports_key"):
        status({"draft": RIGHT}, "draft")


@pytest.mark.parametrize("mode", ["messages", "updates", "debug", ["messages", "values"], "events", "subgraphs"])
@pytest.mark.parametrize("key", ["messages", "draft"])
def test_a_streamed_graph_is_refused(mode, key):
    reader = Model()
    graph = chain(Model(RIGHT).node, writes(RIGHT), gate_node(gate(), key), reader.node, schema=Drafted)

    async def events():
        return [event async for event in graph.astream_events(ASK, version="v2")]

    with pytest.raises(SettingError, match=r"use gated\(node, gate\)"):
        if mode == "events":
            asyncio.run(events())
        elif mode == "subgraphs":
            list(chain(graph).stream(ASK, subgraphs=True))
        else:
            list(graph.stream(ASK, stream_mode=mode))
    assert not reader.prompts


def test_a_join_that_runs_beside_the_gate_is_refused():
    builder = StateGraph(MessagesState).add_sequence([("author", Model(RIGHT).node), ("gate", gate_node(gate()))])
    builder.add_sequence([("other", Model().node), ("reader", Model().node)]).add_edge("gate", "reader")
    with pytest.raises(SettingError, match=r"add_edge\(\['gate', \.\.\.\], 'reader'\)"):
        run(builder.add_edge(START, "author").add_edge(START, "other").compile())


def test_a_stream_that_shows_no_ungated_draft_or_is_only_logged_is_not_refused():
    graph = chain(Model(WRONG).node, gate_node(gate()))
    assert run(graph, version="v2").value["messages"][-1].text == RIGHT
    assert streamed(chain(graph)) == streamed(chain(gated(graph, gate()))) == RIGHT
    assert streamed(chain(gated(Model(WRONG).node, gate()), gate_node(gate()))) == RIGHT
    assert streamed(chain(Model(WRONG).node, gate_node(gate("log")))) == WRONG


@pytest.mark.parametrize("mode", ["sync", "async"])
@pytest.mark.parametrize("durability", ["async", "exit"])
def test_a_blocked_message_does_not_reach_the_threads_next_turn(mode, durability):
    author, reader = Model(calling("save", WRONG_DATA, say=WRONG), "Sorry."), Model()
    graph = chain(author.node, gate_node(gate("block")), reader.node, checkpointer=InMemorySaver())
    for given in ({"messages": [HumanMessage("Costs?")]}, None):
        with pytest.raises(GateBlocked, match=r"614\.3"):
            run(graph, given, mode, config=THREAD, durability=durability)
        assert "614.3" not in str(graph.get_state(THREAD).values)
    run(graph, {"messages": [HumanMessage("Try again.")]}, mode, config=THREAD, durability=durability)
    assert reader.prompts == ["Costs?\nThis handoff did not pass the gate, and was withheld.\nTry again.\nSorry."]


def test_a_reducer_that_would_keep_a_blocked_message_in_the_thread_is_refused():
    class State(TypedDict):
        messages: Annotated[list, operator.add]

    graph = chain(Model(RIGHT).node, gate_node(gate("block")), schema=State, checkpointer=InMemorySaver())
    with pytest.raises(SettingError, match="use gated"):
        run(graph, config=THREAD)


@pytest.mark.parametrize("by", ["update_state", "command"])
def test_a_blocked_thread_keeps_its_lookup_and_goes_on_with_a_new_handoff(by):
    def answer(text):
        update = {"messages": [AIMessage(text, id=graph.get_state(THREAD).values["messages"][-1].id)]}
        if by == "update_state":
            graph.update_state(THREAD, update)
        return run(graph, Command(update=update) if by == "command" else None, config=THREAD)

    author = says(calling("search", {}), ToolMessage(FILING, tool_call_id="1"), AIMessage(WRONG))
    check, reader = gate_node(Gate(on_fail="block"), trusted_tools=["search"]), Model()
    graph = chain(author, check, reader.node, checkpointer=InMemorySaver())
    with pytest.raises(GateBlocked):
        run(graph, {"messages": [HumanMessage("Costs?")]}, config=THREAD)
    assert verdicts(reports(answer(RIGHT)))[-1] == ["verified"]
    assert_gated(reader.prompts[0])
    assert FILING in reader.prompts[0]
