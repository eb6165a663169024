"""Four AutoGen agents, each gated. It needs the autogen extra, and autogen-ext[openai] for --model."""

import asyncio

from four_agents import ROLES, TASK, options, scripted_reply, show

# isort: split
from autogen_agentchat.agents import AssistantAgent, BaseChatAgent
from autogen_agentchat.base import Response
from autogen_agentchat.messages import TextMessage
from autogen_agentchat.teams import RoundRobinGroupChat

from boundary_gate.adapters.autogen import gate_agents, reports

chosen = options()


class ScriptedAgent(BaseChatAgent):
    produced_message_types = (TextMessage,)
    heard = ""

    async def on_messages(self, messages, cancellation_token):
        self.heard += "".join(f"{message.to_model_text()}\n" for message in messages)
        return Response(chat_message=TextMessage(content=scripted_reply(self.name, self.heard), source=self.name))

    async def on_reset(self, cancellation_token):
        self.heard = ""


def agent(role):
    if not chosen.model:
        return ScriptedAgent(role, ROLES[role])
    from autogen_ext.models.openai import OpenAIChatCompletionClient

    abilities = dict.fromkeys(["vision", "function_calling", "json_output", "structured_output"], False)
    client = OpenAIChatCompletionClient(
        model=chosen.model,
        base_url=chosen.base_url,
        api_key=chosen.api_key,
        model_info={**abilities, "family": "unknown"},
    )
    return AssistantAgent(role, client, system_message=ROLES[role])


team = RoundRobinGroupChat(gate_agents(map(agent, ROLES), chosen.gate), max_turns=len(ROLES))
result = asyncio.run(team.run(task=TASK))
show(reports(result), result.messages[-1].to_text())
