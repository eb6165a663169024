"""What a streamed crew or flow shows of a gated task."""

import asyncio

import pytest

pytest.importorskip("crewai")

from adapters.crews import crew_of
from adapters.scripted import FORWARDING, RIGHT, WRONG, assert_gated, call, gate
from crewai.flow import Flow, start
from crewai.tools import tool

from boundary_gate import GateBlocked
from boundary_gate.adapters.crewai import gated, task_callback

pytestmark = pytest.mark.usefixtures("in_an_empty_folder")


def chunks(crew, mode="sync"):
    async def collect():
        return [chunk async for chunk in await crew.akickoff()]

    return list(crew.kickoff()) if mode == "sync" else asyncio.run(collect())


@pytest.mark.parametrize("mode", ["sync", "async"])
@pytest.mark.parametrize("policy", FORWARDING)
def test_a_gated_answer_comes_whole_and_an_ungated_task_still_streams(job, policy, mode):
    crew = crew_of(gated(gate(policy))(job("author", WRONG, RIGHT)), job("reader", "Duly noted."), stream=True)
    first, *rest = chunks(crew, mode)
    assert_gated(first.content, policy)
    assert (first.agent_role, [chunk.content for chunk in rest]) == ("author", ["Duly", " not", "ed."])


def test_nothing_of_a_blocked_answer_is_streamed(job):
    shown = []
    with pytest.raises(GateBlocked):
        shown.extend(crew_of(gated(gate("block"))(job("author", WRONG)), stream=True).kickoff())
    assert shown == []


def test_words_beside_a_tool_call_are_held_back_under_a_callback_too(job):
    @tool
    def ping() -> str:
        """Ping."""
        return "Pong."

    task = job("author", call("ping", say=WRONG), WRONG, tools=[ping])
    crew = crew_of(task, stream=True, task_callback=task_callback(gate()))
    assert [chunk.content for chunk in chunks(crew)] == [RIGHT]


def test_log_holds_no_token_back(job):
    shown = [chunk.content for chunk in chunks(crew_of(gated(gate("log"))(job("author", WRONG)), stream=True))]
    assert ("".join(shown), shown[0]) == (WRONG, WRONG[:4])


def test_a_flow_streams_only_its_crews_gated_answer(job):
    task = gated(gate())(job("author", WRONG))
    task.agent.llm.stream = True

    class Review(Flow):
        @start()
        def research(self):
            return crew_of(task).kickoff().raw

    assert "".join(frame.content for frame in Review(stream=True).kickoff()) == RIGHT
