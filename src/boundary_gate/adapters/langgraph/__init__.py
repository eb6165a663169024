"""Gate the handoffs of a LangGraph graph, or of an agent made by LangChain's `create_agent`."""

from boundary_gate.adapters._extras import require

require("langgraph", "langgraph", "langchain")

from boundary_gate.adapters.langgraph._advice import advise_placement  # noqa: E402
from boundary_gate.adapters.langgraph._middleware import GateMiddleware  # noqa: E402
from boundary_gate.adapters.langgraph._nodes import gate_node, reports, review_node, status  # noqa: E402
from boundary_gate.adapters.langgraph._wrapper import gate_nodes, gated  # noqa: E402

__all__ = ["GateMiddleware", "advise_placement", "gate_node", "gate_nodes", "gated", "reports", "review_node", "status"]
