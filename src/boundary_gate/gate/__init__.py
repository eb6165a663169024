"""The gate: its settings, and what it does with a report."""
