"""Four LangGraph nodes, each gated. It needs the langgraph extra, and langchain-openai for --model."""

from four_agents import ROLES, TASK, options, scripted_reply, show

# isort: split
from langchain_core.messages import AIMessage, SystemMessage
from langchain_core.runnables import RunnableLambda
from langgraph.graph import START, MessagesState, StateGraph

from boundary_gate.adapters.langgraph import gate_nodes, reports

chosen = options()


def model_for(role):
    if chosen.model:
        from langchain_openai import ChatOpenAI

        return ChatOpenAI(model=chosen.model, base_url=chosen.base_url, api_key=chosen.api_key)
    return RunnableLambda(lambda messages: AIMessage(scripted_reply(role, "\n".join(m.text for m in messages))))


def agent(role):
    model = model_for(role)
    return lambda state: {"messages": [model.invoke([SystemMessage(ROLES[role]), *state["messages"]])]}


nodes = gate_nodes({role: agent(role) for role in ROLES}, chosen.gate)
graph = StateGraph(MessagesState).add_sequence(nodes).add_edge(START, "researcher").compile()
result = graph.invoke({"messages": [("user", TASK)]})
show(reports(result), result["messages"][-1].text)
