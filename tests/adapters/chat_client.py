"""A scripted AutoGen model client, and small teams to put it in."""

import asyncio
import json

from adapters.scripted import FILING
from autogen_agentchat.teams import RoundRobinGroupChat
from autogen_core import FunctionCall
from autogen_core.models import ChatCompletionClient, CreateResult, RequestUsage

USAGE = RequestUsage(prompt_tokens=1, completion_tokens=1)


class Model(ChatCompletionClient):
    """Gives its replies in turn, repeats the last, and records the prompts."""

    capabilities = model_info = {  # noqa: RUF012
        "vision": True,
        "function_calling": True,
        "json_output": True,
        "structured_output": True,
        "family": "unknown",
    }
    actual_usage = total_usage = count_tokens = remaining_tokens = close = None

    def __init__(self, *replies):
        self.replies, self.prompts = replies or ("Noted.",), []

    async def create(self, messages, **_):
        reply = self.replies[min(len(self.prompts), len(self.replies) - 1)]
        self.prompts.append("\n".join(f"{m.content}{getattr(m, 'thought', None) or ''}" for m in messages))
        await asyncio.sleep(0)
        return reply if isinstance(reply, CreateResult) else result(reply)

    async def create_stream(self, messages, **_):
        reply = await self.create(messages)
        yield reply.content
        yield reply


def result(content, thought=None):
    return CreateResult(finish_reason="stop", content=content, thought=thought, usage=USAGE, cached=False)


def calls(thought=None, **tools):
    return result([FunctionCall(name, json.dumps(arguments), name) for name, arguments in tools.items()], thought)


def search(query: str) -> str:
    return FILING


def echo(text: str) -> str:
    return text


def run(runner, task="Review the results."):
    return asyncio.run(runner.run(task=task))


def in_turn(*agents, **settings):
    return RoundRobinGroupChat(list(agents), max_turns=len(agents), **settings)
