"""Read Markdown."""

from boundary_gate.model.document import Document
from boundary_gate.sources.readers.text import read_text


def read_markdown(text: str, name: str) -> Document:
    """Plain text so often holds Markdown, and Markdown plain tables, that one reader serves both."""
    return read_text(text, name)
