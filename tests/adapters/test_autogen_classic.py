import asyncio
from contextlib import nullcontext

import pytest

pytest.importorskip("autogen")
pytest.importorskip("openai")

from adapters.scripted import (
    BUILT_ON_WRONG,
    FILING,
    GOING_ON,
    NOTE,
    RIGHT,
    RIGHT_DATA,
    WRONG,
    WRONG_DATA,
    SlowSource,
    assert_gated,
    broken,
    call,
    gate,
    verdicts,
)
from autogen import ConversableAgent, GroupChat, GroupChatManager, UserProxyAgent, register_function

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
@pytest.mark.parametrize("policy", GOING_ON)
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


@pytest.mark.parametrize(
    ("policy", "checked", "ran"),
    [("annotate", [], [WRONG]), ("correct", [], [WRONG]), ("correct", ["save"], []), ("retry", ["save"], [RIGHT])],
)
def test_only_a_checked_tools_call_is_stopped_and_none_is_rewritten(agent, policy, checked, ran):
    saved = []

    def save(year: int, summary: str) -> str:
        saved.append(summary)
        return "Saved."

    retried = [call("save", RIGHT_DATA)] * (policy == "retry")
    author, runner = agent("author", call("save", WRONG_DATA), *retried, "Done."), agent("runner")
    register_function(save, caller=author, executor=runner, description="Save the figure.")
    register_gate([author, runner], gate(policy), checked_tools=checked)
    with nullcontext() if ran else pytest.raises(GateBlocked):
        chat(runner, author)
    assert saved == ran


def searching(author, result):
    def search():
        return result

    runner = ConversableAgent("runner", human_input_mode="NEVER", silent=True)
    register_function(search, caller=author, executor=runner, description="Search the filings.")
    return runner


@pytest.mark.parametrize(
    ("found", "asked", "outcome"),
    [
        ([{"year": 2023, "vessels": 26}, {"year": 2024, "vessels": 31}], "Vessels?", ("refuted", "failed")),
        ([], "Vessels?", ("unverified", "failed")),
        ([], "We had 26 vessels, I think.", ("unverified", "unchecked")),
    ],
)
def test_a_result_is_read_as_data_and_an_empty_one_supports_nothing(agent, found, asked, outcome):
    register_gate(
        author := agent("author", call("search"), "There were 26 vessels in 2024."), Gate(), trusted_tools=["search"]
    )
    (report,) = reports(chat(searching(author, found), author, message=asked))
    assert (report.findings[0].verdict, report.status) == outcome


def test_a_tool_call_does_not_reset_the_count_of_retries(server, agent):
    author = agent("author", *(reply for _ in range(8) for reply in (WRONG, call("search"))))
    register_gate(author, gate("retry", max_retries=1))
    with pytest.raises(GateBlocked):
        chat(searching(author, FILING), author, max_turns=8)
    assert len(server.prompts["author"]) == 3


@pytest.mark.parametrize("ending", ["TERMINATE", "That is all."])
def test_a_note_does_not_keep_a_chat_from_ending(server, agent, ending):
    register_gate(author := agent("author", f"{WRONG} {ending}"), gate("annotate"))
    user = ConversableAgent(
        "user",
        human_input_mode="NEVER",
        default_auto_reply="Go on.",
        is_termination_msg=lambda message: message["content"].rstrip().endswith(ending),
    )
    assert NOTE in chat(user, author, max_turns=5).chat_history[-1]["content"]
    assert len(server.prompts["author"]) == 1


@pytest.mark.parametrize("policy", GOING_ON)
def test_a_models_summary_is_gated_before_the_next_chat(server, agent, policy):
    register_gate(author := agent("author", "I have read it.", WRONG, RIGHT), gate(policy))
    first = {"recipient": author, "message": "Review.", "max_turns": 1, "summary_method": "reflection_with_llm"}
    user = ConversableAgent("user", human_input_mode="NEVER")
    user.initiate_chats([first, {"recipient": agent("reader"), "message": "Go on.", "max_turns": 1}])
    assert_gated(server.prompts["reader"][0], policy)


@pytest.mark.parametrize("policy", GOING_ON)
def test_a_reply_asked_for_directly_is_gated(agent, policy):
    register_gate(author := agent("author", WRONG, RIGHT), gate(policy))
    assert_gated(author.generate_reply(messages=[{"role": "user", "content": "Costs?"}]), policy)


@pytest.mark.parametrize("kind", [ConversableAgent, UserProxyAgent])
def test_the_users_own_message_is_never_rewritten(server, agent, kind):
    user = kind("user", human_input_mode="NEVER", code_execution_config=False)
    register_gate([user, reader := agent("reader")], gate())
    chat(user, reader, message=WRONG, max_turns=1)
    assert WRONG in server.prompts["reader"][0]


@pytest.mark.parametrize(
    ("added", "expected"), [(" Signed.", "refuted"), (" Revenue was $900.1 million in 2024.", "verified")]
)
def test_a_later_hook_loses_no_report_and_adds_no_wrong_figure(server, agent, added, expected):
    register_gate(author := agent("author", WRONG), gate())
    author.register_hook("process_message_before_send", lambda message, **_: message + added)
    assert verdicts(reports(chat(agent("reader"), author)))[0][0] == expected
    assert "900.1" not in server.prompts["reader"][0]


def test_reports_reads_a_run(agent):
    register_gate(author := agent("author", WRONG), gate())
    response = author.run(message="Review.", max_turns=1, user_input=False)
    response.process()
    assert verdicts(reports(response)) == [["refuted"]]
