"""Gate the handoffs of an agent framework: import `langgraph`, `autogen` or `crewai` from this package."""
