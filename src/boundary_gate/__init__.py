"""Stop wrong numbers at the handoffs of multi-agent LLM pipelines."""
