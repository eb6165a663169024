"""What a reader of Markdown sees, by markdown-it-py."""

import re
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING

from boundary_gate.sources.readers.layout.words import tidy

if TYPE_CHECKING:
    from markdown_it import MarkdownIt

_MARKUP = re.compile(r"[*`<\[\\&~]|(?<!\w)_")
_FOOTNOTE = re.compile(r"\[\^\w{1,12}\]:?")
_COMMENT = re.compile(r"<!--(?:[^-<]++|-(?!->)|<(?!!--))*+-->")
_TAG = re.compile(r"<(/?)([a-z]+)", re.I)
_STRUCK = ("s", "del", "strike")
_STYLES = ("a", "b", "i", "u", "em", "strong", "sub", "span", "small", "mark", "ins", "code", "font", "img")
_BOX_BARS = str.maketrans("│┃┆", "|||")
_EXPONENT_BASE = re.compile(r"[×x*] ?10$")


@cache
def _parser() -> "MarkdownIt":
    from markdown_it import MarkdownIt

    # Plain text indents lines freely, and underlines the headers of its tables.
    return MarkdownIt("commonmark").enable("strikethrough").disable(["code", "lheading", "html_block", "reference"])


def without_comments(text: str) -> str:
    """Lines keep their numbers."""
    return _COMMENT.sub(lambda comment: "\n" * comment[0].count("\n"), text)


def bar_cells(line: str) -> list[str]:
    """What stands between a line's bars. Programs draw theirs with box characters."""
    from markdown_it.rules_block.table import escapedSplit

    return escapedSplit(line.translate(_BOX_BARS))


def find_headings(lines: Sequence[str]) -> dict[int, tuple[int, str]]:
    """The level and text of each "#" heading, by its line. A comment in a block of code is not one."""
    marked = [line if line.lstrip().startswith(("#", "```", "~~~")) else "" for line in lines]
    if not any(marked):
        return {}
    tokens = _parser().parse("\n".join(marked))
    return {
        token.map[0]: (int(token.tag[1]), shown(tokens[at + 1].content))
        for at, token in enumerate(tokens)
        if token.type == "heading_open" and token.map
    }


def shown(text: str) -> str:
    """A line or a cell without its markup, its footnote marks and whatever is struck out."""
    if not _MARKUP.search(text):
        return tidy(text)
    pieces: list[str] = [""]
    hidden: list[str] = []
    literal: list[bool] = []
    for token in _parser().parseInline(_FOOTNOTE.sub("", text))[0].children or ():
        tag = _TAG.match(token.content) if token.type == "html_inline" else None
        name = tag[2].lower() if tag else token.tag
        closes = bool(tag[1]) if tag else token.nesting < 0
        if name == "sup" and not hidden and (closes or _EXPONENT_BASE.search(pieces[-1][-5:])):
            pieces.append("" if closes else "^")
        elif name in (*_STRUCK, "sup"):
            hidden = hidden[:-1] if closes else [*hidden, name]
        elif hidden or (tag and name in _STYLES):
            continue
        elif name == "br":
            pieces.append(" ")
        elif name == "em":
            # The stars of "2*3*4" multiply.
            literal += [] if closes else [pieces[-1][-1:].isalnum()]
            pieces.append(token.markup * (literal.pop() if closes and literal else literal[-1:] == [True]))
        elif token.content:
            pieces.append(token.content)
    return tidy("".join(pieces).replace("`", ""))
