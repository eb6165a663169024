import asyncio

import pytest

pytest.importorskip("autogen")
pytest.importorskip("openai")

from adapters.scripted import (
    BUILT_ON_WRONG,
    FILING,
    FORWARDING,
    RIGHT,
    WRONG,
    WRONG_DATA,
    SlowSource,
    assert_gated,
    broken,
    call,
    gate,
    verdicts,
)
from autogen import ConversableAgent, GroupChat, GroupChatManager, register_function

from boundary_gate import Gate, GateBlocked, SettingError
from boundary_gate.adapters.autogen import register_gate, reports


@pytest.fixture
def agent(server):
    def make(name, *replies):
        server.scripts[name] = replies or ("Noted.",)
        model = {"model": name, "base_url": server.url, "api_key": "none", "price": [0, 0]}
        return ConversableAgent(name, llm_config={"config_list": [model]}, human_input_mode="NEVER", silent=True)

    return make


def chat(starter, other, mode="sync", **settings):
    settings = {"message": "Review the results.", "max_turns": 2, **settings}
    if mode == "sync":
        return starter.initiate_chat(other, **settings)
    return asyncio.run(starter.a_initiate_chat(other, **settings))


def group(*agents):
    members = [ConversableAgent("user", human_input_mode="NEVER"), *agents]
    room = GroupChat(members, messages=[], max_round=len(members), speaker_selection_method="round_robin")
    return members[0], GroupChatManager(room, llm_config=False)


@pytest.mark.parametrize("mode", ["sync", "async"])
@pytest.mark.parametrize("in_group", [False, True])
@pytest.mark.parametrize("policy", FORWARDING)
def test_the_next_agent_reads_only_the_gated_message(server, agent, policy, in_group, mode):
    author, reader, decisions = agent("author", WRONG, RIGHT), agent("reader"), []
    register_gate(author, gate(policy, on_decision=decisions.append))
    result = chat(*group(author, reader), mode, max_turns=1) if in_group else chat(reader, author, mode)
    assert_gated(server.prompts["reader"][0], policy)
    assert reports(result)[0].passed is (policy == "retry")
    assert len(decisions) == len(server.prompts["author"])
    if not in_group:
        assert_gated(server.prompts["author"][-1], policy)
    if policy == "retry":
        assert 'should be "$547.7 million"' in server.prompts["author"][1]


@pytest.mark.parametrize("mode", ["sync", "async"])
@pytest.mark.parametrize(("policy", "tries"), [("block", 1), ("retry", 3)])
def test_a_block_or_the_last_retry_stops_the_chat(server, agent, policy, tries, mode):
    register_gate(author := agent("author", WRONG), gate(policy))
    with pytest.raises(GateBlocked):
        chat(agent("reader"), author, mode)
    assert (len(server.prompts["author"]), server.prompts["reader"]) == (tries, [])


def test_an_author_with_no_model_is_blocked_and_not_retried(agent):
    decisions = []
    register_gate(
        human := ConversableAgent("human", human_input_mode="NEVER"), gate("retry", on_decision=decisions.append)
    )
    with pytest.raises(GateBlocked):
        chat(human, agent("reader"), message=WRONG)
    assert [decision.action for decision in decisions] == ["retry", "block"]


def test_taint_follows_a_chat_and_not_the_next_one(agent):
    agents = [agent("researcher", WRONG, RIGHT), agent("analyst", BUILT_ON_WRONG)]
    register_gate(agents, gate("annotate"))
    user, manager = group(*agents)
    assert verdicts(reports(chat(user, manager, max_turns=1))) == [["refuted"], ["tainted"]]
    assert verdicts(reports(chat(user, manager, max_turns=1))) == [["verified"], ["refuted"]]


def test_arguments_are_gated_before_the_tool_runs(agent):
    saved = []

    def save(year: int, summary: str) -> str:
        saved.append(summary)
        return "Saved."

    author, runner = agent("author", call("save", WRONG_DATA), "Done."), agent("runner")
    register_function(save, caller=author, executor=runner, description="Save the figure.")
    register_gate([author, runner], gate("annotate"))
    chat(runner, author)
    assert saved == [RIGHT]


@pytest.mark.parametrize(("trusted", "verdict"), [("search", "refuted"), ("other", "unverified")])
def test_only_a_trusted_tools_result_is_a_source(agent, trusted, verdict):
    def search() -> str:
        return FILING

    author, runner = agent("author", call("search"), WRONG), agent("runner")
    register_function(search, caller=author, executor=runner, description="Search the filings.")
    register_gate(author, Gate(), trusted_tools=[trusted])
    assert verdicts(reports(chat(runner, author))) == [[verdict]]


def test_blocks_of_content_are_checked_as_one(server, agent):
    register_gate(author := agent("author"), gate())
    blocks = [{"type": "text", "text": part} for part in (WRONG[:21], WRONG[21:])]
    result = chat(author, agent("reader"), message={"content": blocks}, max_turns=1)
    assert_gated(server.prompts["reader"][0])
    assert verdicts(reports(result)) == [["refuted"]]


def test_a_slow_source_does_not_stall_the_loop(server, agent):
    register_gate(author := agent("author", WRONG), Gate(on_fail="correct"), sources=(slow := SlowSource()))
    slow.run(agent("reader").a_initiate_chat(author, message="Go.", max_turns=2))
    assert_gated(server.prompts["reader"][0])


def test_a_fault_stops_the_chat(server, agent):
    register_gate(author := agent("author", WRONG), gate(), sources=broken)
    with pytest.raises(OSError, match="store is down"):
        chat(agent("reader"), author)
    assert not server.prompts["reader"]


def test_a_manager_is_refused(agent):
    with pytest.raises(SettingError, match="group's agents"):
        register_gate(group(agent("a"), agent("b"))[1], gate())
