from threadpoolctl import threadpool_info, threadpool_limits

from boundary_gate import Gate, Source
from boundary_gate.engine.threads import one_thread


def threads():
    return min(pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas")


def test_a_check_uses_one_thread_and_gives_the_others_back():
    seen = []
    gate = Gate(Source.from_text("Revenue was $5 million."), overrule=lambda finding: seen.append(threads()))
    with threadpool_limits(2):
        gate.check("Revenue was $5 million.")
        assert (seen, threads()) == ([1], 2)


def test_checks_that_overlap_give_them_back_when_the_last_ends():
    first, second = one_thread(), one_thread()
    with threadpool_limits(2):
        first.__enter__()
        second.__enter__()
        first.__exit__(None, None, None)
        assert threads() == 1
        second.__exit__(None, None, None)
        assert threads() == 2
