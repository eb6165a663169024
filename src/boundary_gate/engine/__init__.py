"""The verdict on each figure of a handoff."""
