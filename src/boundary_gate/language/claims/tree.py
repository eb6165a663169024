"""JSON, and YAML's brackets, as a tree that keeps the place of each value, which `json` does not."""

import re
from dataclasses import dataclass, field

_TOKEN = re.compile(r""""(?:[^"\\]++|\\.)*+"|'[^']*+'|[{}\[\]:]|[^\s,{}\[\]:](?:[^\n,{}\[\]:]|:(?=\S))*+""", re.DOTALL)


@dataclass
class Node:
    """A value, which has a `raw` text, or else a list or a mapping."""

    key: str
    children: list["Node"] = field(default_factory=list)
    start: int = 0
    raw: str = ""


def read_brackets(text: str, start: int = 0, end: int | None = None) -> Node:
    """A node whose children are the values in a stretch of text."""
    stack, key = [Node("")], ""
    for match in _TOKEN.finditer(text, start, len(text) if end is None else end):
        token = match[0].rstrip()
        if token == ":":
            key = stack[-1].children.pop().raw if stack[-1].children else ""
        elif token in ("}", "]"):
            del stack[max(1, len(stack) - 1) :]
        else:
            node = Node(key, start=match.start(), raw="" if token in ("{", "[") else token)
            stack[-1].children.append(node)
            stack += [] if node.raw else [node]
            key = ""
    return stack[0]
