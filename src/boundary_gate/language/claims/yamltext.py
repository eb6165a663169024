"""The YAML that models write, as a tree that keeps the place of each value. Faulty YAML is read too."""

import re

from boundary_gate.language.claims.tree import Node, read_brackets

_KEY = r""""[^"\n]*+"|'[^'\n]*+'|[^\s"'#{\[](?:[^:\n]|:(?=\S)){0,60}+"""
_LINE = re.compile(rf"^(?P<indent> *+)(?P<dashes>(?:-(?: ++|$))*+)(?:(?P<key>{_KEY}):(?: ++|$))?(?P<value>.*)", re.M)
_COMMENT = re.compile(r"""^(?:"(?:[^"\\]|\\.)*+"|'[^']*+')?.*?((?:^|(?<= ))# .*)""")
_BLOCK_SCALAR = re.compile(r"[|>][-+]?\d?")
_IDENTIFIER = re.compile(r"[a-z_]\w*|(?:FY|Q)?\d\w*")


def is_yaml(text: str) -> bool:
    """Whether a text with no fence is YAML, and not notes with colons: it is nested, and its keys are identifiers."""
    first = _LINE.match(text.lstrip("\n").removeprefix("---\n"))
    if not first or not _IDENTIFIER.fullmatch(first["key"] or ""):
        return False
    lines = [line for line in _LINE.finditer(text) if line[0].strip(" -") and not line[0].startswith("#")]
    outer = [line for line in lines if not (line["indent"] or line["dashes"])]
    keys = [line["key"] for line in lines if line["key"]]
    is_data = any(line["key"] and line["indent"] for line in lines) or (len(keys) > 1 and any("_" in k for k in keys))
    return is_data and all(_IDENTIFIER.fullmatch(line["key"] or "") for line in outer) and "**" not in text


def read_yaml(text: str) -> Node:
    """The tree of a YAML text. A comment is a value with the key "comment"."""
    root = Node("")
    opened: list[tuple[int, Node]] = [(-1, root)]
    scalar: Node | None = None  # the last value, which further lines may carry on
    ends: dict[int, tuple[Node, int]] = {}
    column, is_block = 0, False
    for line in _LINE.finditer(text):
        indent = len(line["indent"])
        if not line[0].strip(" ") or line[0] in ("---", "..."):
            continue
        is_plain = not (line["key"] or line["dashes"] or line["value"].startswith("#"))
        if scalar and (is_plain or (indent > column and (is_block or scalar.raw[:1] in ("{", "[", '"')))):
            ends[id(scalar)] = scalar, line.end()
            continue
        # A list may stand at the indent of its key, so a dash counts as half a level.
        for dash in re.finditer("-", line["dashes"]):
            column = indent + dash.start()
            _open(opened, 2 * column + 1, Node(""))
        if line["key"]:
            column = line.start("key") - line.start()
            _open(opened, 2 * column, Node(line["key"]))
        elif not line["dashes"] and not line["value"].startswith("#"):
            _open(opened, 2 * indent, Node(""))
        comment = _COMMENT.match(line["value"]) if "#" in line["value"] else None
        value = line["value"][: comment.start(1) if comment else None].rstrip()
        is_block = bool(_BLOCK_SCALAR.fullmatch(value))
        scalar = opened[-1][1] if value and value[0] != "#" else None
        if scalar:
            scalar.start, scalar.raw = (line.end(), " ") if is_block else (line.start("value"), value)
            ends[id(scalar)] = scalar, max(scalar.start, line.start("value") + len(value))
        if comment:
            parent = next(node for _, node in reversed(opened) if not node.raw)
            parent.children.append(
                Node("comment", start=line.start("value") + comment.start(1) + 2, raw=comment[1][2:])
            )
            scalar = None
    for node, end in ends.values():
        node.raw = text[node.start : end].rstrip()
        if node.raw[:1] in ("{", "[") and node.raw[-1] in "}]":
            node.children, node.raw = read_brackets(text, node.start, end).children, ""
            node.children = node.children[0].children if len(node.children) == 1 else node.children
    return root


def _open(opened: list[tuple[int, Node]], level: int, node: Node) -> None:
    while opened[-1][0] >= level or opened[-1][1].raw:
        opened.pop()
    opened[-1][1].children.append(node)
    opened.append((level, node))
