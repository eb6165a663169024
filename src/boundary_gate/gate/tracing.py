"""Make each decision an OpenTelemetry span, where that API is installed."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from boundary_gate.gate.policy import Decision
from boundary_gate.model.printable import printable
from boundary_gate.model.versions import RELEASE


@contextmanager
def decision_span(policy: str, *, with_text: bool) -> Iterator[Callable[[Decision[Any]], None]]:
    """A span around one decision. It yields the function that describes the decision on it."""
    if (trace := _api()) is None:
        yield lambda _: None
        return
    # An exception's message may quote the handoff, so only its type is recorded.
    with trace.get_tracer("boundary_gate", RELEASE).start_as_current_span(
        "boundary_gate.enforce",
        attributes={"boundary_gate.policy": policy},
        record_exception=with_text,
        set_status_on_exception=False,
    ) as span:

        def describe(decision: Decision[Any]) -> None:
            if span.is_recording():
                span.set_attributes(_attributes(decision, with_text))

        try:
            yield describe
        except Exception as error:
            span.set_attribute("error.type", type(error).__name__)
            span.set_status(trace.StatusCode.ERROR)
            raise


@cache
def _api() -> Any:
    try:
        from opentelemetry import trace
    except ImportError:
        return None
    return trace


def _attributes(decision: Decision[Any], with_text: bool) -> dict[str, Any]:
    report = decision.report
    own = {
        "action": decision.action.value,
        "status": report.status,
        "handoff": report.name,
        "report_id": report.id,
        "run_id": decision.run_id,
        "attempt": decision.attempt,
        "version": decision.version,
        "failures": len(report.failures),
        **{f"figures.{verdict}": count for verdict, count in report.counts.items()},
        **{f"metadata.{key}": value for key, value in decision.metadata.items()},
        **({"text": report.text, "feedback": report.feedback} if with_text else {}),
    }
    named = {f"boundary_gate.{key}": value for key, value in own.items()}
    named["gen_ai.conversation.id"] = decision.thread_id
    return {
        key: value if isinstance(value, int | float) else printable(str(value))
        for key, value in named.items()
        if value is not None
    }
