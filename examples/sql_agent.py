"""A LangGraph agent over a SQLite database. Its first total is wrong, so the gate sends it back.

It needs the langgraph extra and no key: `analyst` is a script that stands in for a model.
"""

import json
import sqlite3

from langchain_core.messages import AIMessage, ToolMessage
from langchain_core.tools import tool
from langgraph.graph import START, MessagesState, StateGraph
from langgraph.prebuilt import ToolNode, tools_condition

from boundary_gate import Gate
from boundary_gate.adapters.langgraph import gated, reports

QUERY = "SELECT month, region, SUM(amount) AS revenue_usd FROM orders GROUP BY month, region"

database = sqlite3.connect(":memory:", check_same_thread=False)
database.row_factory = sqlite3.Row
database.execute("CREATE TABLE orders (month TEXT, region TEXT, amount INTEGER)")
database.executemany(
    "INSERT INTO orders VALUES (?, ?, ?)",
    [(f"2025-{n % 6 + 1:02}", ("East", "North", "West")[n // 6 % 3], 900 + n * n * 37 % 1400) for n in range(540)],
)


@tool
def run_sql(query: str) -> str:
    """Run a query, and return its rows."""
    return json.dumps([dict(row) for row in database.execute(query)])


def analyst(state):
    messages = state["messages"]
    result = next((message for message in messages if isinstance(message, ToolMessage)), None)
    if result is None:
        return {"messages": [AIMessage("", tool_calls=[{"name": "run_sql", "args": {"query": QUERY}, "id": "1"}])]}
    west = [row["revenue_usd"] for row in json.loads(result.text) if row["region"] == "West"]
    if messages[-1] is result:
        west = west[:-1]  # the slip: June is left out
    else:
        print(f"The gate's feedback:\n{messages[-1].text}\n")
    return {"messages": [AIMessage(f"West revenue totalled ${sum(west):,}.")]}


# With `strict`, a total is sent back whenever the rows do not bear it out, even if the gate cannot say what is right.
gate = Gate(on_fail="retry", strict=True)
graph = StateGraph(MessagesState)
graph.add_node("analyst", gated(analyst, gate, trusted_tools=["run_sql"]))
graph.add_node("tools", ToolNode([run_sql]))
graph.add_edge(START, "analyst").add_conditional_edges("analyst", tools_condition).add_edge("tools", "analyst")

result = graph.compile().invoke({"messages": [("user", "What was the West's total revenue?")]})
report = reports(result)[-1]
print(f"{report.name}: {report.status}")
print(f"Final answer: {result['messages'][-1].text}")
