"""Run a pipeline once, standing at each of its handoffs."""

import inspect
from collections.abc import Callable
from itertools import count
from typing import Protocol, TypeAlias

from boundary_gate import SettingError
from boundary_gate.experiments.storage import Journal
from boundary_gate.experiments.tasks import Task


class Handoff(Protocol):
    """What a pipeline calls for each agent in turn."""

    def __call__(self, name: str, write: Callable[..., str], /) -> str:
        """Call `write` for the agent's text, unless it is on record, and return the text to pass on.

        Under "retry", `write` is called again with the keyword `feedback`, which holds its draft and the findings.
        """


Pipeline: TypeAlias = Callable[[Task, Handoff], object]
Rewrite: TypeAlias = Callable[[str], str]
"""From feedback to the agent's next draft."""
Forward: TypeAlias = Callable[[int, str, str, Rewrite], str | None]
"""From a stage's place, name, text and author to what goes on, or to `None` to end the run there."""


class _Ended(Exception):
    """Unwinds a pipeline whose later agents are not needed."""


def relay(
    pipeline: Pipeline, task: Task, journal: Journal, setting: object, forward: Forward, *, retries: bool
) -> dict[str, str]:
    """What each agent first wrote. One whose `setting` and earlier texts are on record is not called again."""
    written: dict[str, str] = {}
    forwarded: list[str] = []

    def ended() -> bool:
        return len(forwarded) < len(written)

    def handoff(name: str, write: Callable[..., str], /) -> str:
        if ended():
            raise _Ended
        if not isinstance(name, str) or not name.strip() or not callable(write):
            raise SettingError('handoff takes a name and a function, as in handoff("analyst", lambda: analyse(notes)).')
        if name in written:
            raise SettingError(f"The pipeline hands off {name!r} twice in one run. Give each stage its own name.")
        if retries and not _takes_feedback(write):  # before any call is paid for
            raise SettingError(
                f'on_fail="retry" calls the agent {name!r} again with the feedback. Give its function that parameter, '
                f"as in handoff({name!r}, lambda feedback=None: ...)."
            )
        attempts = count(1)

        def rewrite(feedback: str) -> str:
            inputs = [setting, forwarded, next(attempts), feedback]
            return journal.once(task.id, name, inputs, lambda: _text(name, write(feedback=feedback)))

        written[name] = journal.once(task.id, name, [setting, forwarded], lambda: _text(name, write()))
        onward = forward(len(forwarded), name, written[name], rewrite)
        if onward is None:
            raise _Ended
        forwarded.append(onward)
        return onward

    try:
        pipeline(task, handoff)
    except Exception as error:
        if not _is_ending(error):
            raise
    if not written:
        raise SettingError("The pipeline never called handoff. It must be a function that is not async.")
    return written


def _takes_feedback(write: Callable[..., str]) -> bool:
    try:
        inspect.signature(write).bind(feedback="")
    except (TypeError, ValueError):
        return False
    return True


def _is_ending(error: BaseException | None) -> bool:
    """A framework may wrap the exception in one of its own."""
    return error is not None and (isinstance(error, _Ended) or _is_ending(error.__cause__ or error.__context__))


def _text(name: str, output: object) -> str:
    if not isinstance(output, str):
        raise SettingError(f"The agent {name!r} must return text, not {type(output).__name__}.")
    return output.encode(errors="replace").decode()
