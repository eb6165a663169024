"""Tools in LangGraph: their arguments, their results as sources, and sub-agents behind them."""

import json
from decimal import Decimal
from typing import Annotated

import pytest

pytest.importorskip("langgraph")

from adapters.chat_model import ASK, Model, calling, chain, run
from adapters.scripted import (
    BUILT_ON_WRONG,
    FEEDBACK,
    FILING,
    GOING_ON,
    NOTE,
    RIGHT,
    RIGHT_DATA,
    WRONG,
    WRONG_DATA,
    assert_gated,
    gate,
    only_tools,
    verdicts,
)
from langchain.agents import create_agent
from langchain.agents.middleware import ModelRetryMiddleware, SummarizationMiddleware, ToolRetryMiddleware
from langchain_core.messages import AIMessage, RemoveMessage, ToolMessage
from langchain_core.tools import InjectedToolCallId, ToolException, tool
from langgraph.checkpoint.memory import InMemorySaver
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition
from langgraph.types import Command, Send

from boundary_gate import Gate, GateBlocked, SettingError, Source
from boundary_gate.adapters.langgraph import GateMiddleware, gate_node, gated, reports
from boundary_gate.batch import audit_runs

THREAD = {"configurable": {"thread_id": "1"}}
LOOK = calling("search", {"query": "cost of sales"})


def by_middleware(model, tools, using, before=(), checkpointer=None, **options):
    return create_agent(model, tools, middleware=[*before, GateMiddleware(using, **options)], checkpointer=checkpointer)


def by_wrapping(model, tools, using, before=(), checkpointer=None, **options):
    return chain(gated(create_agent(model, tools, middleware=before), using, **options), checkpointer=checkpointer)


def by_hand(model, tools, using, checkpointer=None, **options):
    builder = StateGraph(MessagesState).add_node("model", gated(model.node, using, **options))
    builder.add_node("tools", ToolNode(tools)).add_edge(START, "model").add_edge("tools", "model")
    return builder.add_conditional_edges("model", tools_condition).compile(checkpointer=checkpointer)


each_way = pytest.mark.parametrize("agent", [by_middleware, by_wrapping, by_hand])


def searching(*results):
    replies = iter(results)

    @tool
    def search(query: str):
        """Search the filings."""
        if isinstance(reply := next(replies), Exception):
            raise reply
        return reply

    search.handle_tool_error = True
    return search


@pytest.fixture
def saved():
    return []


@pytest.fixture
def save(saved):
    @tool
    def save(year: int, summary: str) -> str:
        """Save the figure."""
        saved.append(summary)
        return "Saved."

    return save


@each_way
@pytest.mark.parametrize("policy", [*GOING_ON, "block"])
def test_a_tool_runs_with_the_arguments_that_the_model_gave(agent, policy, saved):
    @tool
    def set_stock(stock: int) -> str:
        """Set the stock."""
        saved.append(stock)
        return "Done."

    using = Gate(Source.from_data({"stock": 140}), on_fail=policy)
    result = run(agent(Model(calling("set_stock", {"stock": 120}), "Done."), [set_stock], using))
    assert saved == [120]
    assert result["messages"][1].tool_calls[0]["args"] == {"stock": 120}


@each_way
@pytest.mark.parametrize("mode", ["sync", "async"])
@pytest.mark.parametrize(
    ("policy", "ran"), [("log", [WRONG, RIGHT]), ("annotate", []), ("correct", []), ("retry", [RIGHT]), ("block", [])]
)
def test_a_failing_call_to_a_checked_tool_never_runs(agent, mode, policy, ran, save, saved):
    model = Model(calling("save", WRONG_DATA), calling("save", RIGHT_DATA, id="2"), "Done.")
    graph = agent(model, [save], gate(policy), checked_tools=["save"])
    if ran:
        result = run(graph, mode=mode)
        assert verdicts(reports(result))[0] == ["refuted" if policy == "log" else "verified"]
        assert FEEDBACK not in str(result["messages"])
        assert ("This call was not run." in model.prompts[1]) is (policy == "retry")
    else:
        with pytest.raises(GateBlocked):
            run(graph, mode=mode)
    assert saved == ran


def test_a_gate_that_comes_after_a_checked_tool_is_refused(save):
    agent = create_agent(Model(calling("save", RIGHT_DATA), "Done."), [save])
    with pytest.raises(SettingError, match="GateMiddleware"):
        run(chain(agent, gate_node(gate(), checked_tools=["save"])))


@each_way
@pytest.mark.parametrize("result", [[], {"results": []}, {"ok": True}, "", ToolException(f"No match for {WRONG}")])
def test_with_no_facts_a_run_goes_on_but_may_not_invent_an_amount(agent, result):
    def answer(text, question="Review the results."):
        model = Model(calling("search", {"query": "orders"}, say="I will list orders over $500."), text)
        graph = agent(model, [searching(result)], only_tools(), trusted_tools=["search"])
        return run(graph, {"messages": [("user", question)]})["messages"][-1].text

    assert answer("I found nothing.") == "I found nothing."
    assert answer("Your budget is $750.", "I can spend $750.") == "Your budget is $750."
    with pytest.raises(GateBlocked) as blocked:
        answer(WRONG)
    assert blocked.value.report.failures[0].rule == "unsupported"


def test_an_empty_retrieval_is_no_fault():
    assert run(chain(gated(Model("I found nothing.").node, only_tools(), sources=lambda _: [])))["messages"][1].text


@each_way
def test_a_result_lasts_into_the_next_turn(agent):
    model = Model(LOOK, RIGHT, WRONG)
    graph = agent(
        model, [searching(FILING)], only_tools("correct"), checkpointer=InMemorySaver(), trusted_tools=["search"]
    )
    run(graph, config=THREAD)
    assert run(graph, config=THREAD)["messages"][-1].text == RIGHT
    assert verdicts(reports(run(graph, config={"configurable": {"thread_id": "2"}}))) == [["unverified"]]


@each_way
@pytest.mark.parametrize(("text", "passes"), [("Stock was 140, and is now 120.", True), ("Stock is 140.", False)])
def test_the_newer_result_of_a_call_is_the_current_one(agent, text, passes):
    model = Model(LOOK, "Stock is 140.", calling("search", {"query": "cost of sales"}, id="2"), text)
    tools = [searching("Stock is 140.", "Stock is 120.")]
    graph = agent(model, tools, only_tools("log"), checkpointer=InMemorySaver(), trusted_tools=["search"])
    run(graph, config=THREAD)
    assert verdicts(reports(run(graph, config=THREAD))) == [["verified", "verified"] if passes else ["refuted"]]


@pytest.mark.parametrize("failure", [f"Error: no match for {WRONG}", {"error": f"No match for {WRONG}", "code": 404}])
def test_a_failure_that_a_tool_returns_is_no_source_and_replaces_no_result(failure):
    model = Model(LOOK, calling("search", LOOK.tool_calls[0]["args"], id="2"), WRONG)
    graph = by_middleware(model, [searching(FILING, failure)], only_tools("correct"), trusted_tools=["search"])
    assert run(graph)["messages"][-1].text == RIGHT


def summarising():
    return SummarizationMiddleware(Model("We looked it up."), trigger=("messages", 3), keep=("messages", 1))


@pytest.mark.parametrize("agent", [by_middleware, by_wrapping])
def test_a_result_outlives_a_summary(agent, save):
    model = Model(LOOK, calling("save", RIGHT_DATA | {"summary": "Found."}, id="2"), WRONG)
    graph = agent(model, [searching(FILING), save], only_tools("correct"), [summarising()], trusted_tools=["search"])
    assert run(graph)["messages"][-1].text == RIGHT
    assert FILING not in model.prompts[-1]


def test_the_checkpoint_keeps_a_result_for_another_process():
    def agent(model, saver):
        return by_middleware(
            model, [searching(FILING)], only_tools("correct"), [summarising()], saver, trusted_tools=["search"]
        )

    first, second = InMemorySaver(), InMemorySaver()
    assert "boundary_gate_results" not in run(agent(Model(LOOK, RIGHT), first), config=THREAD)
    second.storage, second.writes, second.blobs = first.storage, first.writes, first.blobs
    assert run(agent(Model(WRONG), second), config=THREAD)["messages"][-1].text == RIGHT


def test_a_result_outlives_a_node_that_clears_the_history_but_not_its_thread():
    def forget(state):
        return {"messages": [RemoveMessage(message.id) for message in state["messages"]]}

    decisions, saver = [], InMemorySaver()
    node = gated(Model(RIGHT, WRONG).node, only_tools("log", on_decision=decisions.append), trusted_tools=["search"])
    graph = chain(node, forget, checkpointer=saver)
    run(graph, {"messages": [*ASK["messages"], LOOK, ToolMessage(FILING, tool_call_id="1")]}, config=THREAD)
    run(graph, config=THREAD)
    saver.delete_thread("1")
    run(graph, config=THREAD)
    assert verdicts(each.report for each in decisions) == [["verified"], ["refuted"], ["unverified"]]


def test_only_the_last_results_are_kept():
    def lookup(number, text):
        return [calling("search", {"query": number}, id=str(number)), ToolMessage(text, tool_call_id=str(number))]

    def verdict(later):
        history = [each for number in range(later + 1) for each in lookup(number, "None." if number else FILING)]
        node = gated(Model(RIGHT).node, only_tools("log"), trusted_tools=["search"])
        return verdicts(reports(run(chain(node), {"messages": history})))

    assert [verdict(199), verdict(200)] == [[["verified"]], [["unverified"]]]


@pytest.mark.parametrize(
    ("result", "text", "verdict"),
    [
        (
            [{"year": 2023, "vessels": Decimal(26)}, {"year": 2024, "vessels": Decimal(31)}],
            "There were 26 vessels in 2024.",
            "refuted",
        ),
        (
            [{"type": "text", "text": text} for text in ("Vessels in 2024: 31", "2023 revenue was $5 million.")],
            "There were 31 vessels in 2024.",
            "verified",
        ),
        (
            [
                {"type": "text", "text": json.dumps({"port": port, "vessels": count})}
                for port, count in (("Leith", 31), ("Wick", 12))
            ],
            "Wick has 31 vessels.",
            "refuted",
        ),
    ],
)
def test_a_result_is_read_as_a_repr_or_block_by_block(result, text, verdict):
    graph = by_middleware(Model(LOOK, text), [searching(result)], only_tools("log"), trusted_tools=["search"])
    assert verdicts(reports(run(graph))) == [[verdict]]


def test_a_sql_result_is_named_by_its_query_and_replayed_with_it(tmp_path):
    query = calling("search", {"query": "SELECT SUM(parcels) AS total_parcels FROM depots WHERE year = 2024"})
    using = only_tools("log", audit_log=tmp_path / "log", log_sources=True)
    model = Model(query, "Total parcels were 13,480 in 2024.")
    result = run(by_middleware(model, [searching("[(12480,)]")], using, trusted_tools=["search"]))
    assert verdicts(reports(result)) == [["refuted"]]
    assert audit_runs(Gate(), tmp_path / "log").agents[0].introduced == 1


@pytest.mark.parametrize("agent", [by_middleware, by_hand])
def test_a_tool_call_does_not_reset_the_count_of_retries(agent):
    model = Model(
        *[reply for number in range(9) for reply in (WRONG, calling("search", {"query": "x"}, id=str(number)))]
    )
    with pytest.raises(GateBlocked):
        run(agent(model, [searching(*[FILING] * 9)], gate("retry", max_retries=1)))
    assert len(model.prompts) == 3


def expert(agent, **settings):
    @tool(**settings)
    def ask_expert(question: str) -> str:
        """Ask the expert."""
        return agent.invoke({"messages": [("user", question)]})["messages"][-1].text

    return ask_expert


CONSULT = calling("ask_expert", {"question": "Costs?"})


def test_every_parallel_result_of_a_gated_tool_node_is_checked():
    @tool
    def repeat(text: str) -> str:
        """Repeat it."""
        return text

    calls = [{"name": "repeat", "args": {"text": text}, "id": text} for text in (WRONG, "Fine.")]
    result = run(chain(gated(ToolNode([repeat]), gate())), {"messages": [AIMessage("", tool_calls=calls)]})
    assert [message.text for message in result["messages"][1:]] == [RIGHT, "Fine."]


@pytest.mark.parametrize("mode", ["sync", "async"])
def test_the_middleware_gates_a_result_that_is_the_answer(mode):
    def boss(policy):
        return by_middleware(Model(CONSULT), [expert(create_agent(Model(WRONG)), return_direct=True)], gate(policy))

    assert run(boss("correct"), mode=mode)["messages"][-1].text == RIGHT
    with pytest.raises(GateBlocked):
        run(boss("retry"), mode=mode)


@each_way
def test_a_sub_agent_shares_its_taint_results_and_run_with_its_caller(agent):
    decisions = []
    using = only_tools("annotate", on_decision=decisions.append)
    inner = by_middleware(Model(LOOK, WRONG), [searching(FILING)], using, trusted_tools=["search"])
    result = run(agent(Model(CONSULT, BUILT_ON_WRONG), [expert(inner)], using, trusted_tools=["search"]))
    assert verdicts(reports(result)) == [["tainted"]]
    assert len({decision.run_id for decision in decisions}) == 1


def test_a_caller_cannot_make_an_amount_the_users_by_telling_it_to_a_sub_agent():
    inner = by_middleware(Model(), [], only_tools(), trusted_tools=["search"])
    model = Model(calling("ask_expert", {"question": WRONG}), WRONG)
    with pytest.raises(GateBlocked):
        run(by_middleware(model, [expert(inner)], only_tools(), trusted_tools=["search"]))


def test_parallel_branches_do_not_share_their_results():
    decisions, builder = [], StateGraph(MessagesState)
    using = only_tools("log", on_decision=decisions.append)
    for name, filing in (("ours", FILING), ("theirs", WRONG)):
        agent = by_middleware(Model(LOOK, WRONG), [searching(filing)], using, trusted_tools=["search"], name=name)
        builder.add_node(name, agent).add_edge(START, name)
    run(builder.compile(), config={"max_concurrency": 1})
    assert {each.report.name: each.report.status for each in decisions} == {"ours": "failed", "theirs": "passed"}


@pytest.mark.parametrize("mode", ["sync", "async"])
@pytest.mark.parametrize("inner", [by_middleware, by_wrapping])
def test_a_sub_agents_block_is_not_turned_into_a_tool_error(inner, mode):
    boss = Model(CONSULT, "Noted.")
    tools = [expert(inner(Model(WRONG), [], gate("block")))]
    with pytest.raises(GateBlocked):
        run(create_agent(boss, tools, middleware=[ToolRetryMiddleware(initial_delay=0)]), mode=mode)
    assert len(boss.prompts) == 1


@pytest.mark.parametrize("mode", ["sync", "async"])
def test_a_block_is_not_turned_into_the_answer_even_beside_another_branch(mode):
    agent = by_middleware(Model(WRONG), [], gate("block"), [ModelRetryMiddleware(initial_delay=0)])
    builder, reader = StateGraph(MessagesState).add_node("a", agent).add_node("b", Model().node), Model()
    builder.add_node("reader", reader.node).add_edge(START, "a").add_edge(START, "b").add_edge("b", "reader")
    with pytest.raises(GateBlocked):
        run(builder.compile(checkpointer=InMemorySaver()), mode=mode, config=THREAD)
    assert not reader.prompts


def handing_off(agent, name, using, *texts):
    """The prompts of a reader that is sent only the text of the call."""

    @tool(name)
    def hand_over(task: str, call: Annotated[str, InjectedToolCallId]) -> Command:
        """Hand over."""
        return Command(graph=Command.PARENT, goto=[Send("reader", {"messages": [("user", task or WRONG)]})])

    reader, model = Model(), Model(*(calling(name, {"task": text}) for text in texts))
    author = (
        agent(model, [hand_over], using) if agent is by_middleware else gated(create_agent(model, [hand_over]), using)
    )
    builder = StateGraph(MessagesState).add_node("author", author).add_node("reader", reader.node)
    run(builder.add_edge(START, "author").compile())
    return reader.prompts


@pytest.mark.parametrize("agent", [by_middleware, by_wrapping])
@pytest.mark.parametrize("policy", GOING_ON)
def test_what_a_handoff_tool_sends_is_gated(agent, policy):
    assert_gated(handing_off(agent, "transfer_to_reader", gate(policy), WRONG, RIGHT)[0], policy)


def test_a_send_is_gated_whatever_its_tool_is_called():
    assert_gated(handing_off(by_middleware, "brief", gate(), "")[0])


@each_way
def test_a_delegation_with_a_wrong_figure_is_not_made_but_a_question_to_a_search_is(agent, saved):
    @tool
    def delegate_to_writer(task: str) -> str:
        """Delegate."""
        saved.append(task)
        return "Done."

    with pytest.raises(GateBlocked):
        run(agent(Model(calling("delegate_to_writer", {"task": WRONG})), [delegate_to_writer], gate("annotate")))
    assert not saved
    result = run(agent(Model(calling("search", {"query": WRONG}), "Done."), [searching("None.")], gate("annotate")))
    assert result["messages"][1].tool_calls[0]["args"] == {"query": WRONG}
    assert NOTE not in str([message.content for message in result["messages"]])
