import asyncio
import json
from pathlib import Path

import pytest

pytest.importorskip("autogen_agentchat")

from adapters.chat_client import Model, calls, echo, in_turn, result, run, search
from adapters.scripted import (
    BUILT_ON_WRONG,
    FEEDBACK,
    FILING,
    FORWARDING,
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
from autogen_agentchat.agents import AssistantAgent, BaseChatAgent, SocietyOfMindAgent
from autogen_agentchat.base import Response
from autogen_agentchat.conditions import SourceMatchTermination
from autogen_agentchat.messages import HandoffMessage, MultiModalMessage, StructuredMessage, TextMessage
from autogen_agentchat.teams import DiGraphBuilder, GraphFlow, RoundRobinGroupChat, SelectorGroupChat, Swarm
from autogen_agentchat.tools import AgentTool

from boundary_gate import Gate, GateBlocked, SettingError
from boundary_gate.adapters.autogen import GatedAgent, gate_agents, register_gate, reports

SAMPLE = Path(__file__).parents[1] / "formats" / "autogen-state-v1.json"


def graph_flow(first, second):
    builder = DiGraphBuilder().add_node(first).add_node(second).add_edge(first, second)
    return GraphFlow([first, second], builder.build())


def selected(first, second):
    return SelectorGroupChat([first, second], Model(first.name, second.name), max_turns=2)


@pytest.mark.parametrize("team", [in_turn, selected, graph_flow])
@pytest.mark.parametrize("policy", GOING_ON)
def test_the_next_agent_reads_only_the_gated_reply(policy, team):
    author, reader = Model(WRONG, RIGHT), Model()
    outcome = run(team(GatedAgent(AssistantAgent("author", author), gate(policy)), AssistantAgent("reader", reader)))
    assert_gated(reader.prompts[0], policy)
    assert [message.source for message in outcome.messages] == ["user", "author", "reader"]
    assert [(report.name, report.passed) for report in reports(outcome)] == [("author", policy == "retry")]
    if policy == "retry":
        assert 'should be "$547.7 million"' in author.prompts[1]


def test_the_selector_reads_the_gated_reply_even_of_an_inner_team():
    selector = Model("author", "reader")
    society = SocietyOfMindAgent("author", in_turn(AssistantAgent("inner", Model(WRONG))), Model(WRONG))
    agents = [GatedAgent(society, gate()), AssistantAgent("reader", Model())]
    run(SelectorGroupChat(agents, selector, max_turns=2, allow_repeated_speaker=True))
    assert_gated(selector.prompts[1])


@pytest.mark.parametrize(("policy", "tries"), [("block", 1), ("retry", 3)])
def test_a_block_or_the_last_retry_stops_the_team(policy, tries):
    author, reader = Model(WRONG), Model()
    inner = AssistantAgent("author", author)
    with pytest.raises(RuntimeError, match=r"(?s)was blocked.*614\.3"):
        run(in_turn(GatedAgent(inner, gate(policy)), AssistantAgent("reader", reader)))
    assert (len(author.prompts), reader.prompts) == (tries, [])
    assert asyncio.run(inner.model_context.get_messages()) == []
    with pytest.raises(GateBlocked):
        run(GatedAgent(inner, gate(policy)))


@pytest.mark.parametrize("policy", FORWARDING)
def test_a_swarm_handoff_carries_gated_words(policy):
    author, reader = Model(*(calls(text, transfer_to_reader={}) for text in (WRONG, RIGHT))), Model()
    agents = [AssistantAgent("author", author, handoffs=["reader"]), AssistantAgent("reader", reader)]
    outcome = run(Swarm(gate_agents(agents, gate(policy)), termination_condition=SourceMatchTermination(["reader"])))
    assert_gated(reader.prompts[0], policy)
    assert not any(WRONG in message.to_text() for message in outcome.messages)
    assert_gated(str(asyncio.run(agents[0].model_context.get_messages())).replace("\\n", "\n"), policy)


def test_a_swarm_handoff_carries_gated_results_and_calls_as_they_were():
    author, reader = Model(calls(WRONG, echo={"text": WRONG}, transfer_to_reader={})), Model()
    agents = [AssistantAgent("author", author, tools=[echo], handoffs=["reader"]), AssistantAgent("reader", reader)]
    run(Swarm(gate_agents(agents, gate()), termination_condition=SourceMatchTermination(["reader"])))
    assert (reader.prompts[0].count(RIGHT), reader.prompts[0].count(WRONG)) == (2, 1)


@pytest.mark.parametrize("policy", ["correct", "retry"])
def test_a_structured_message_stays_valid(policy):
    reader = Model()
    author = AssistantAgent("author", Model(json.dumps(WRONG_DATA), json.dumps(RIGHT_DATA)), output_content_type=Costs)
    agents = GatedAgent(author, gate(policy)), AssistantAgent("reader", reader)
    outcome = run(in_turn(*agents, custom_message_types=[StructuredMessage[Costs]]))
    assert outcome.messages[1].content == Costs(**RIGHT_DATA)
    assert reader.prompts[0].endswith(Costs(**RIGHT_DATA).model_dump_json())


def test_a_tool_summary_is_gated_and_its_events_withheld():
    reader = Model()
    author = AssistantAgent("author", Model(calls(echo={"text": WRONG})), tools=[echo])
    outcome = run(in_turn(GatedAgent(author, gate()), AssistantAgent("reader", reader)))
    assert_gated(reader.prompts[0])
    assert not any("614.3" in message.to_text() for message in outcome.messages)
    assert outcome.messages[-2].results[0].content == RIGHT


def test_the_caller_is_streamed_no_ungated_chunk_or_thought():
    author = AssistantAgent("author", Model(result(WRONG, thought=WRONG)), model_client_stream=True)

    async def texts():
        items = [item async for item in in_turn(GatedAgent(author, gate())).run_stream(task="Go.")]
        return [item.to_text() for item in items[:-1]]

    assert asyncio.run(texts()) == ["Go.", RIGHT]


@pytest.mark.parametrize("policy", FORWARDING)
def test_the_author_remembers_its_lookup_and_the_gated_reply(policy):
    model = Model(calls(search={"query": "costs"}), WRONG, RIGHT)
    author = GatedAgent(AssistantAgent("author", model, tools=[search], reflect_on_tool_use=True), gate(policy))
    outcome = run(author)
    assert [message.type for message in outcome.messages[1:3]] == ["ToolCallRequestEvent", "ToolCallExecutionEvent"]
    run(author, "Say it again.")
    assert_gated(model.prompts[-1], policy)
    assert "Review the results." in model.prompts[-1]
    assert FILING.splitlines()[-1] in model.prompts[-1]


def test_an_agent_used_as_a_tool_is_gated():
    boss = Model(calls(expert={"task": "Costs?"}), "Noted.")
    tool = AgentTool(GatedAgent(AssistantAgent("expert", Model(WRONG)), gate()))
    run(AssistantAgent("boss", boss, tools=[tool], reflect_on_tool_use=True))
    assert_gated(boss.prompts[1])


def test_a_custom_agents_list_of_parts_is_checked_as_one():
    class Custom(BaseChatAgent):
        produced_message_types = (MultiModalMessage,)
        on_reset = None

        async def on_messages(self, messages, cancellation_token):
            return Response(chat_message=MultiModalMessage(content=[WRONG[:21], WRONG[21:]], source=self.name))

    assert run(GatedAgent(Custom("author", "Writes."), gate())).messages[-1].content == [RIGHT]


def pipeline(first, second, using=None, **options):
    agents = [AssistantAgent("researcher", first, tools=[search, echo]), AssistantAgent("analyst", second)]
    return gate_agents(agents, using or gate("annotate"), **options)


def test_taint_follows_a_run_and_not_the_teams_next_task():
    decisions = []
    team = in_turn(*pipeline(Model(WRONG, RIGHT), Model(BUILT_ON_WRONG), gate(on_decision=decisions.append)))

    async def twice():
        return [verdicts(reports(await team.run(task="Review."))) for _ in range(2)]

    assert asyncio.run(twice()) == [[["refuted"], ["tainted"]], [["verified"], ["refuted"]]]
    first, second, third, fourth = (decision.run_id for decision in decisions)
    assert first == second != third == fourth


def test_concurrent_teams_keep_their_own_sources_and_taint():
    shared, library = Gate(), {"ours": SOURCE, "other": OTHER_SOURCE}

    async def review(filing):
        models = Model(WRONG), Model(BUILT_ON_WRONG)
        team = in_turn(*pipeline(*models, shared, sources=lambda task: library[task.metadata["filing"]]))
        outcome = await team.run(task=TextMessage(content="Review.", source="user", metadata={"filing": filing}))
        return verdicts(reports(outcome))

    async def both():
        return await asyncio.gather(*map(review, [*library, *library]))

    assert asyncio.run(both()) == [[["refuted"], ["tainted"]], [["verified"], ["unverified"]]] * 2


@pytest.mark.parametrize(
    ("lookup", "verdict"), [({"search": {"query": "costs"}}, "refuted"), ({"echo": {"text": RIGHT}}, "unverified")]
)
@pytest.mark.parametrize("reflect", [False, True])
def test_only_a_trusted_tools_result_is_a_source_for_later_agents(lookup, verdict, reflect):
    model = Model(calls(**lookup), "I have read it.")
    agents = [AssistantAgent("a", model, tools=[search, echo], reflect_on_tool_use=reflect)]
    agents += [AssistantAgent("b", Model(WRONG))]
    outcome = run(in_turn(*gate_agents(agents, Gate(), trusted_tools=["search"])))
    assert verdicts(reports(outcome))[-1] == [verdict]


def test_saved_state_keeps_the_memory_and_the_taint():
    async def resume():
        before = RoundRobinGroupChat(pipeline(Model(WRONG), Model("Noted.")), max_turns=2)
        await before.run(task="Review the results.")
        model = Model(BUILT_ON_WRONG)
        after = RoundRobinGroupChat(pipeline(model, Model()), max_turns=1)
        await after.load_state(json.loads(json.dumps(await before.save_state(), default=str)))
        outcome = await after.run()
        return model.prompts[0], outcome

    prompt, outcome = asyncio.run(resume())
    assert_gated(prompt, "annotate")
    assert verdicts(reports(outcome)) == [["tainted"]]


def test_the_first_format_of_state_loads_and_a_newer_one_is_refused():
    state = json.loads(SAMPLE.read_text())
    agent = GatedAgent(AssistantAgent("author", Model(BUILT_ON_WRONG)), gate())
    asyncio.run(agent.load_state(state))
    assert verdicts(reports(run(agent, None))) == [["tainted"]]
    asyncio.run(agent.on_reset(None))
    assert verdicts(reports(run(agent, None))) == [["refuted"]]
    state["boundary_gate"]["version"] += 1
    with pytest.raises(SettingError, match="upgrade"):
        asyncio.run(agent.load_state(state))


def test_a_slow_source_does_not_stall_the_loop():
    slow, reader = SlowSource(), Model()
    slow.run(in_turn(*pipeline(Model(WRONG), reader, Gate(on_fail="correct"), sources=slow)).run(task="Go."))
    assert_gated(reader.prompts[0])


def test_a_fault_stops_the_team_unless_it_is_to_pass(caplog):
    reader = Model()
    with pytest.raises(RuntimeError, match="store is down"):
        run(in_turn(*pipeline(Model(WRONG), reader, sources=broken)))
    assert not reader.prompts
    outcome = run(in_turn(*pipeline(Model(WRONG), reader, sources=broken, on_error="pass")))
    assert WRONG in reader.prompts[0]
    assert FEEDBACK not in reader.prompts[0]
    assert reports(outcome)[0].status == "unchecked"
    assert "goes on unchecked" in caplog.text


def test_what_would_lose_the_gate_is_refused():
    agent = AssistantAgent("author", Model())
    with pytest.raises(SettingError, match="cannot be dumped"):
        in_turn(GatedAgent(agent, gate())).dump_component()
    with pytest.raises(SettingError, match="one by one"):
        GatedAgent(in_turn(agent), gate())
    with pytest.raises(SettingError, match="GatedAgent"):
        register_gate(agent, gate())


def test_a_users_answer_to_a_swarm_goes_on_with_the_run():
    author = AssistantAgent("author", Model(calls(WRONG, transfer_to_user={}), BUILT_ON_WRONG), handoffs=["user"])
    team = Swarm([GatedAgent(author, gate("annotate"))], max_turns=1)

    async def answered():
        await team.run(task="Review.")
        return await team.run(task=HandoffMessage(source="user", target="author", content="Go on."))

    assert verdicts(reports(asyncio.run(answered()))) == [["tainted"]]
