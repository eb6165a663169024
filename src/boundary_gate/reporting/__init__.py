"""The report on a handoff, and the notes and edits made from it."""
