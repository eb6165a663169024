"""Read and replace the text of a message's content, which is a string or a list of strings and other blocks."""

from typing import Any

_TEXT_BLOCKS = ("text", "output_text", "input_text")


def texts_of(content: Any) -> tuple[str, ...]:
    """The text of each block that has any."""
    return tuple(filter(None, map(block_text, content if isinstance(content, list) else [content])))


def text_of(content: Any) -> str:
    """All its text, with nothing between the blocks, since a number can span two."""
    return "".join(texts_of(content))


def with_text(content: Any, text: str) -> Any:
    """The content, with all its text replaced and its other blocks kept."""
    if not isinstance(content, list):
        return text
    first = next((index for index, block in enumerate(content) if block_text(block) is not None), None)
    if first is None:
        return [*content, {"type": "text", "text": text}]
    block = text if isinstance(content[first], str) else {**content[first], "text": text}
    return [*content[:first], block, *(other for other in content[first + 1 :] if block_text(other) is None)]


def joined(*texts: str) -> str:
    """Texts and notes as paragraphs, each once."""
    return "\n\n".join(dict.fromkeys(filter(None, texts)))


def with_note(content: Any, note: str) -> Any:
    """The content, followed by a note if there is one."""
    return with_text(content, joined(text_of(content), note)) if note else content


def block_text(block: object) -> str | None:
    """The text of one block, or `None` if it is of another kind."""
    if isinstance(block, dict) and block.get("type") in _TEXT_BLOCKS:
        block = block.get("text")
    return block if isinstance(block, str) else None
