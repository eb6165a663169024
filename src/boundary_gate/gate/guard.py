"""Wrap a function so that a policy is applied to its result."""

import functools
import inspect
from collections.abc import Callable
from typing import Any

from boundary_gate.gate.policy import Action, Decision
from boundary_gate.model.errors import SettingError

_KEYWORD = "feedback"


def guarded(
    function: Callable[..., Any], enforce: Callable[..., Decision[Any]], *, retries: bool
) -> Callable[..., Any]:
    """The function, with `enforce(result, attempt=n)` applied to each result until it asks for no retry."""
    if inspect.isgeneratorfunction(function) or inspect.isasyncgenfunction(function):
        raise SettingError("guard cannot check a generator, whose parts are read before the whole is known")
    position = _feedback_position(function) if retries else None

    def again(args: tuple[Any, ...], kwargs: dict[str, Any], feedback: str) -> tuple[tuple[Any, ...], dict[str, Any]]:
        if position is not None and position < len(args):
            return (*args[:position], feedback, *args[position + 1 :]), kwargs
        return args, {**kwargs, _KEYWORD: feedback}

    @functools.wraps(function)
    def call(*args: Any, **kwargs: Any) -> Any:
        decision = enforce(function(*args, **kwargs), attempt=0)
        while decision.action is Action.RETRY:
            args, kwargs = again(args, kwargs, decision.feedback)
            decision = enforce(function(*args, **kwargs), attempt=decision.attempt + 1)
        return decision.output

    @functools.wraps(function)
    async def call_async(*args: Any, **kwargs: Any) -> Any:
        from asyncio import to_thread  # a long check or a slow callback must not stall the event loop

        decision = await to_thread(enforce, await function(*args, **kwargs), attempt=0)
        while decision.action is Action.RETRY:
            args, kwargs = again(args, kwargs, decision.feedback)
            decision = await to_thread(enforce, await function(*args, **kwargs), attempt=decision.attempt + 1)
        return decision.output

    is_async = inspect.iscoroutinefunction(function) or inspect.iscoroutinefunction(type(function).__call__)
    wrapper = call_async if is_async else call
    _hide_feedback(wrapper)
    return wrapper


def _hide_feedback(wrapper: Any) -> None:
    """The guard supplies it. A framework that fills parameters by signature, as a CrewAI flow does, must not."""
    try:
        signature = inspect.signature(wrapper)
    except ValueError:  # a builtin may have none
        return
    others = [each for each in signature.parameters.values() if each.name != _KEYWORD or each.default is not None]
    last = list(signature.parameters)[-1:] == [_KEYWORD]
    if last and len(others) < len(signature.parameters):
        wrapper.__signature__ = signature.replace(parameters=others)


def _feedback_position(function: Callable[..., Any]) -> int | None:
    """Where a caller could pass the feedback by position, if anywhere."""
    parameters = inspect.signature(function).parameters
    named = parameters.get(_KEYWORD)
    if named and named.kind is named.POSITIONAL_OR_KEYWORD:
        return list(parameters).index(_KEYWORD)
    if (named and named.kind is named.KEYWORD_ONLY) or any(p.kind is p.VAR_KEYWORD for p in parameters.values()):
        return None
    raise SettingError(
        f'on_fail="retry" calls {getattr(function, "__name__", "the function")} again with the feedback: '
        f"give it a parameter `{_KEYWORD}=None`"
    )
