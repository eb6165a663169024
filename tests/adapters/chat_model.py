"""A scripted LangChain chat model, and small graphs to put it in."""

import asyncio

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, AIMessageChunk
from langchain_core.outputs import ChatGeneration, ChatGenerationChunk, ChatResult
from langgraph.graph import START, MessagesState, StateGraph

ASK = {"messages": [("user", "Review the results.")]}


class Model(BaseChatModel):
    """Gives its replies in turn, repeats the last, and records the prompts."""

    replies: list
    prompts: list = []  # noqa: RUF012  (pydantic copies a default)

    def __init__(self, *replies):
        super().__init__(replies=list(replies) or ["Noted."])

    @property
    def _llm_type(self):
        return "scripted"

    def bind_tools(self, tools, **_):
        return self

    def node(self, state):
        return {"messages": [self.invoke(state["messages"])]}

    def _generate(self, messages, *_, **__):
        reply = self.replies[min(len(self.prompts), len(self.replies) - 1)]
        self.prompts.append("\n".join(f"{m.text}{getattr(m, 'tool_calls', '') or ''}" for m in messages))
        message = AIMessage(reply) if isinstance(reply, str) else reply.model_copy()
        return ChatResult(generations=[ChatGeneration(message=message)])

    def _stream(self, messages, *_, **__):
        for letter in self._generate(messages).generations[0].text:
            yield ChatGenerationChunk(message=AIMessageChunk(letter))


def calling(tool, arguments, say="", id="1"):
    return AIMessage(say, tool_calls=[{"name": tool, "args": arguments, "id": id}])


def chain(*nodes, schema=MessagesState, **settings):
    """The nodes in a row, named n0, n1 and so on."""
    builder = StateGraph(schema).add_sequence([(f"n{index}", node) for index, node in enumerate(nodes)])
    return builder.add_edge(START, "n0").compile(**settings)


def run(graph, state=ASK, mode="sync", **settings):
    return graph.invoke(state, **settings) if mode == "sync" else asyncio.run(graph.ainvoke(state, **settings))


def streamed(graph, **settings):
    return "".join(message.text for message, _ in graph.stream(ASK, stream_mode="messages", **settings))
