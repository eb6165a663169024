import asyncio
import inspect
import threading

import pytest
from handmade import BUILT_ON_WRONG, FIXED, WRONG

from boundary_gate import Gate, GateBlocked, SettingError


def test_the_policy_applies_to_the_result(source):
    seen = []

    @Gate(source, on_fail="correct", on_decision=seen.append).guard
    def analyst(text):
        """Says it."""
        return text

    assert analyst(WRONG) == FIXED
    assert (seen[0].report.name, analyst.__doc__) == ("analyst", "Says it.")


@pytest.mark.parametrize("args", [("task",), ("task", "from the caller")])
def test_retry_passes_the_feedback(source, args):
    heard = []

    @Gate(source, on_fail="retry").guard
    def analyst(task, feedback=None):
        heard.append(feedback)
        return FIXED if "547.7" in (feedback or "") else WRONG

    assert analyst(*args) == FIXED
    assert len(heard) == 2


def test_async_retries_are_capped_and_checked_off_the_event_loop(source):
    threads = []
    gate = Gate(source, on_fail="retry", on_decision=lambda _: threads.append(threading.current_thread()))

    @gate.guard
    async def analyst(**kwargs):
        return WRONG

    assert inspect.iscoroutinefunction(analyst)
    with pytest.raises(GateBlocked):
        asyncio.run(analyst())
    assert len(threads) == 3
    assert threading.current_thread() not in threads


def test_an_object_with_an_async_call(source):
    class Agent:
        async def __call__(self):
            return WRONG

    assert asyncio.run(Gate(source, on_fail="correct").guard(Agent())()) == FIXED


def test_a_list_of_earlier_reports_is_read_at_each_call(source):
    reports = []
    gate = Gate(on_decision=lambda decision: reports.append(decision.report))
    researcher = gate.guard(name="researcher", previous=reports, sources=source)(lambda: WRONG)
    analyst = gate.guard(name="analyst", previous=reports, sources=source)(lambda: BUILT_ON_WRONG)
    researcher(), analyst()
    assert reports[1].findings[-1].origin.handoff == "researcher"


def test_what_cannot_be_guarded_is_refused_when_it_is_decorated():
    def stream():
        yield WRONG

    with pytest.raises(SettingError, match="generator"):
        Gate().guard(stream)
    with pytest.raises(SettingError, match="feedback=None"):
        Gate(on_fail="retry").guard(lambda task: WRONG)
