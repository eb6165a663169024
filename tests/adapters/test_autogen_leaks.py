"""Tools, events, sub-agents and control flow in autogen-agentchat."""

import asyncio
import json

import pytest

pytest.importorskip("autogen_agentchat")

from adapters.chat_client import Model, calls, echo, in_turn, result, run, search
from adapters.scripted import (
    BUILT_ON_WRONG,
    FEEDBACK,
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
from autogen_agentchat.agents import (
    AssistantAgent,
    CodeExecutorAgent,
    MessageFilterAgent,
    MessageFilterConfig,
    PerSourceFilter,
    SocietyOfMindAgent,
    UserProxyAgent,
)
from autogen_agentchat.conditions import FunctionCallTermination, SourceMatchTermination
from autogen_agentchat.messages import TextMessage
from autogen_agentchat.teams import MagenticOneGroupChat, RoundRobinGroupChat, Swarm
from autogen_agentchat.tools import AgentTool, TeamTool
from autogen_core.code_executor import CodeExecutor, CodeResult

from boundary_gate import GateBlocked, SettingError
from boundary_gate.adapters.autogen import GatedAgent, gate_agents, reports

LOOK = calls(search={"query": "costs"})


def assistant(model, *tools, name="author", **settings):
    return AssistantAgent(name, model, tools=list(tools), max_tool_iterations=5, **settings)


def turns(runner, *tasks):
    async def each():
        return [await runner.run(task=task) for task in tasks]

    return asyncio.run(each())


def texts(outcome):
    return "\n".join(message.to_text() for message in outcome.messages)


def searching(*results):
    replies = iter(results)

    def search(query: str):
        if isinstance(reply := next(replies), Exception):
            raise reply
        return reply

    return search


@pytest.mark.parametrize(
    ("policy", "checked", "ran"),
    [
        *((policy, [], [WRONG, RIGHT]) for policy in (*GOING_ON, "block")),
        *((policy, ["save"], []) for policy in ("annotate", "correct", "block")),
        ("log", ["save"], [WRONG, RIGHT]),
        ("retry", ["save"], [RIGHT]),
    ],
)
def test_only_a_checked_tools_call_is_stopped_and_none_is_rewritten(policy, checked, ran):
    saved = []

    def save(year: int, summary: str) -> str:
        saved.append(summary)
        return "Saved."

    model = Model(calls(save=WRONG_DATA), calls(save=RIGHT_DATA), "Done.")
    author = GatedAgent(assistant(model, save), gate(policy), checked_tools=checked)
    if ran:
        assert ("614.3" in texts(run(author))) is (WRONG in ran)
        assert ("This call was not run." in model.prompts[1]) is (ran == [RIGHT])
    else:
        with pytest.raises(GateBlocked):
            run(author)
    assert saved == ran


def test_annotate_blocks_a_structured_message_which_has_no_place_for_a_note():
    with pytest.raises(GateBlocked):
        run(
            GatedAgent(
                AssistantAgent("author", Model(json.dumps(WRONG_DATA)), output_content_type=Costs), gate("annotate")
            )
        )


@pytest.mark.parametrize("found", [[], {"results": []}, ValueError(f"No match for {WRONG}")])
def test_with_no_facts_a_run_goes_on_but_may_not_invent_an_amount(found):
    def answer(text, task="Review."):
        agent = GatedAgent(assistant(Model(LOOK, text), searching(found)), only_tools(), trusted_tools=["search"])
        return run(agent, task).messages[-1].content

    assert answer("Your budget is $750.", "I can spend $750.") == "Your budget is $750."
    with pytest.raises(GateBlocked) as blocked:
        answer(WRONG)
    assert blocked.value.report.failures[0].rule == "unsupported"


def test_a_repr_is_read_as_data():
    rows = [{"year": 2023, "vessels": 26}, {"year": 2024, "vessels": 31}]
    author = assistant(Model(LOOK, "There were 26 vessels in 2024."), searching(rows))
    assert verdicts(reports(run(GatedAgent(author, only_tools("log"), trusted_tools=["search"])))) == [["refuted"]]


def test_results_last_through_turns_and_saved_state_and_the_newer_is_current():
    def team(*replies):
        tool = searching("Stock is 140.", "Stock is 120.")
        return in_turn(GatedAgent(assistant(Model(*replies), tool), only_tools("log"), trusted_tools=["search"]))

    async def converse():
        before, after = (
            team(LOOK, "Stock is 140.", "Stock is 165.", LOOK, "Noted."),
            team("Stock was 140, and is now 120.", "Stock is 140."),
        )
        outcomes = [await before.run(task="Stock?") for _ in range(3)]
        await after.load_state(json.loads(json.dumps(await before.save_state(), default=str)))
        return outcomes + [await after.run(task="Stock?") for _ in range(2)]

    found = [verdicts(reports(outcome))[-1] for outcome in asyncio.run(converse())]
    assert found == [["verified"], ["refuted"], [], ["verified", "verified"], ["refuted"]]


@pytest.mark.parametrize("policy", GOING_ON)
def test_words_beside_a_tool_call_are_gated(policy):
    model = Model(calls(WRONG, search={"query": "x"}), "Done.", calls(RIGHT, search={"query": "x"}), "Done.")
    outcome = run(GatedAgent(assistant(model, search), gate(policy)))
    assert_gated("\n".join(each.content for each in outcome.messages if each.type == "ThoughtEvent"), policy)
    assert reports(outcome)[0].passed is (policy == "retry")


def test_wrong_reasoning_and_inner_talk_are_withheld_and_stop_nothing():
    inner = in_turn(
        AssistantAgent("first", Model(WRONG)), AssistantAgent("second", Model(result(RIGHT, thought=WRONG)))
    )
    outcome = run(in_turn(GatedAgent(SocietyOfMindAgent("author", inner, Model(RIGHT)), gate("block"))))
    assert [message.source for message in outcome.messages] == ["user", "second", "author"]
    assert_gated(texts(outcome))


def magentic(*agents):
    def ledger(done):
        answers = {"is_request_satisfied": done, "is_in_loop": False, "is_progress_being_made": True}
        answers |= {"next_speaker": "author", "instruction_or_question": "Go on."}
        return json.dumps({key: {"reason": "So.", "answer": answer} for key, answer in answers.items()})

    return MagenticOneGroupChat(list(agents), Model("Facts.", "Plan.", ledger(False), ledger(True), WRONG))


def test_an_orchestrators_answer_is_gated_from_outside_or_the_team_is_refused():
    tasks = []

    def author(policy):
        return GatedAgent(
            AssistantAgent("author", Model(RIGHT)), gate(policy), sources=lambda task: tasks.append(task.content)
        )

    with pytest.raises(RuntimeError, match="SocietyOfMindAgent"):
        run(magentic(author("correct")))
    outcome = run(GatedAgent(SocietyOfMindAgent("team", magentic(author("correct")), Model(WRONG)), gate()))
    assert_gated(texts(outcome))
    assert run(magentic(author("log"))).messages[-1].content == WRONG
    assert ["Review the results." in task for task in tasks] == [True, True]


def boss(model, expert, using, **options):
    return GatedAgent(assistant(model, AgentTool(expert), name="boss"), using, **options)


def test_a_sub_agents_block_stops_its_caller():
    model = Model(calls(expert={"task": "Costs?"}), "Noted.")
    with pytest.raises(GateBlocked, match="expert"):
        run(boss(model, GatedAgent(AssistantAgent("expert", Model(WRONG)), gate("block")), gate("block")))
    assert len(model.prompts) == 1


@pytest.mark.parametrize("through", ["agent", "team", "another caller"])
@pytest.mark.parametrize("caller", ["no gate", "log"])
def test_a_sub_agents_block_stops_a_caller_that_has_no_acting_gate(through, caller):
    ask = calls(expert={"task": "Costs?"})
    expert = GatedAgent(AssistantAgent("expert", Model(WRONG)), gate("block"))
    if through == "another caller":
        expert = assistant(Model(ask, "Noted."), AgentTool(expert), name="expert")
    tool = TeamTool(in_turn(expert), "expert", "Ask.") if through == "team" else AgentTool(expert)
    model, reader = Model(ask, "Noted."), Model()
    agent = assistant(model, tool)
    with pytest.raises(RuntimeError, match='"expert" was blocked'):
        run(in_turn(agent if caller == "no gate" else GatedAgent(agent, gate("log")), AssistantAgent("next", reader)))
    assert (len(model.prompts), reader.prompts) == (1, [])
    assert run(agent, "Never mind.").messages[-1].content == "Noted."


def test_a_block_stops_no_caller_but_its_own():
    def caller(answer):
        expert = GatedAgent(AssistantAgent("expert", Model(answer)), gate("block"))
        return assistant(Model(calls(expert={"task": "Costs?"}), "Noted."), AgentTool(expert)).run(task="Go.")

    async def both():
        return await asyncio.gather(caller(WRONG), caller(RIGHT), return_exceptions=True)

    blocked, finished = asyncio.run(both())
    assert (type(blocked), finished.messages[-1].content) == (GateBlocked, "Noted.")


def test_a_sub_agent_shares_its_taint_results_and_run_with_its_caller():
    decisions = []
    using = only_tools("annotate", on_decision=decisions.append)
    expert = GatedAgent(assistant(Model(LOOK, WRONG), search, name="expert"), using, trusted_tools=["search"])
    outcome = run(
        boss(Model(calls(expert={"task": "Costs?"}), BUILT_ON_WRONG), expert, using, trusted_tools=["search"])
    )
    assert verdicts(reports(outcome)) == [["refuted"], ["tainted"]]
    assert len({decision.run_id for decision in decisions}) == 1


def test_the_task_for_a_sub_agent_is_checked_before_it_runs():
    def delegate(policy):
        model, expert = Model(*(calls(expert={"task": text}) for text in (WRONG, RIGHT)), "Done."), Model()
        run(boss(model, AssistantAgent("expert", expert), gate(policy)))
        return expert.prompts

    assert_gated(delegate("retry")[0])
    with pytest.raises(GateBlocked):
        delegate("correct")


@pytest.mark.parametrize("policy", ["annotate", "correct"])
def test_a_tool_that_ends_the_run_still_does(policy):
    author = GatedAgent(AssistantAgent("author", Model(calls(echo={"text": WRONG})), tools=[echo]), gate(policy))
    team = RoundRobinGroupChat([author], termination_condition=FunctionCallTermination("echo"), max_turns=3)
    assert "echo" in run(team).stop_reason


def test_a_retry_that_answers_in_text_keeps_its_handoff():
    author, reader = Model(calls(WRONG, transfer_to_reader={}), RIGHT), Model()
    agents = [AssistantAgent("author", author, handoffs=["reader"]), AssistantAgent("reader", reader)]
    run(
        Swarm(gate_agents(agents, gate("retry")), termination_condition=SourceMatchTermination(["reader"]), max_turns=3)
    )
    assert_gated(reader.prompts[0])


@pytest.mark.filterwarnings("ignore:No approval function")
def test_an_author_with_no_history_is_given_its_input_again():
    class Printing(CodeExecutor):
        start = stop = restart = None

        async def execute_code_blocks(self, code_blocks, cancellation_token):
            return CodeResult(0, WRONG)

    with pytest.raises(GateBlocked):
        run(GatedAgent(CodeExecutorAgent("runner", Printing()), gate("retry")), "```python\nreport()\n```")


def hearing(agent, source):
    return MessageFilterAgent(agent.name, agent, MessageFilterConfig(per_source=[PerSourceFilter(source=source)]))


def test_a_filter_inside_the_gate_loses_neither_the_feedback_nor_the_repair():
    inner = AssistantAgent("author", model := Model(WRONG, RIGHT))
    assert run(GatedAgent(hearing(inner, "user"), gate("retry"))).messages[-1].content == RIGHT
    assert FEEDBACK in model.prompts[1]
    assert_gated(str(asyncio.run(inner.model_context.get_messages())))


def test_the_tokens_of_rejected_drafts_are_counted():
    outcome = run(GatedAgent(assistant(Model(LOOK, WRONG, WRONG, RIGHT), search), gate("retry")))
    assert sum(each.models_usage.prompt_tokens for each in outcome.messages if each.models_usage) == 4


@pytest.mark.parametrize("source", ["User", "ann"])
def test_a_task_under_any_name_starts_a_run(source):
    team = in_turn(
        *gate_agents(
            [AssistantAgent("a", Model(WRONG, RIGHT)), AssistantAgent("b", Model(BUILT_ON_WRONG))], gate("annotate")
        )
    )
    outcomes = turns(team, *(TextMessage(content="Review.", source=source) for _ in range(2)))
    assert [verdicts(reports(outcome))[-1] for outcome in outcomes] == [["tainted"], ["refuted"]]


@pytest.mark.parametrize("first_is_gated", [False, True])
def test_a_filter_that_hides_the_task_does_not_join_two_runs(first_is_gated):
    first = AssistantAgent("a", Model("Go on."))
    second = hearing(GatedAgent(AssistantAgent("b", Model(WRONG, BUILT_ON_WRONG)), gate("annotate")), "a")
    outcomes = turns(in_turn(GatedAgent(first, gate()) if first_is_gated else first, second), "Review.", "Again.")
    assert verdicts(reports(outcomes[1]))[-1] == ["refuted"]


def test_what_the_user_types_is_never_changed():
    reader = Model()
    run(in_turn(*gate_agents([UserProxyAgent("ann", input_func=lambda _: WRONG), AssistantAgent("b", reader)], gate())))
    assert (WRONG in reader.prompts[0], NOTE in reader.prompts[0]) == (True, False)


def test_log_streams_as_before_outlives_a_fault_and_labels_its_decisions():
    decisions = []
    author = AssistantAgent("author", Model(WRONG), model_client_stream=True)
    team = in_turn(
        GatedAgent(author, gate("log", on_decision=decisions.append), sources=broken, metadata={"customer": 7})
    )

    async def kinds():
        return [getattr(item, "type", None) async for item in team.run_stream(task="Go.")]

    assert asyncio.run(kinds()) == ["TextMessage", "ModelClientStreamingChunkEvent", "TextMessage", None]
    assert (decisions[0].report.status, decisions[0].metadata) == ("unchecked", {"customer": 7})
    assert decisions[0].thread_id == team._team_id


def test_checked_tools_on_an_inner_team_are_refused():
    society = SocietyOfMindAgent("team", in_turn(AssistantAgent("inner", Model())), Model())
    with pytest.raises(SettingError, match="to its agents"):
        GatedAgent(society, gate(), checked_tools=["save"])
