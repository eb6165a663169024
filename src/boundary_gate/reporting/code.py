"""Find the code in a handoff, which is never rewritten."""

import re
from collections.abc import Iterable
from itertools import accumulate

from boundary_gate.model.records import Claim

_MAY_HAVE_CODE = re.compile(r"`|~~~|^(?: {4}|\t)", re.MULTILINE)
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n|$)")
_INLINE = re.compile(r"(?<!`)(`++)(?:(?!\n\n).)+?(?<!`)\1(?!`)", re.DOTALL)
# Models often wrap a whole answer in a fence of one of these.
_NOT_CODE = ("markdown", "md")


def spans(text: str) -> list[tuple[int, int]]:
    """The fenced, indented and inline code. A fence around a whole JSON value or Markdown text is none."""
    if not _MAY_HAVE_CODE.search(text):
        return []
    from markdown_it import MarkdownIt

    starts = [0, *accumulate(map(len, _LINE.findall(text)))]
    blocks = [token for token in MarkdownIt().disable("inline").parse(text) if token.map]
    found = []
    for block in blocks:
        start, end = (starts[line] for line in block.map or ())
        is_json = block.info.strip() in ("", "json") and block.content.lstrip()[:1] in ("{", "[")
        wraps_all = len(blocks) == 1 and (block.type == "code_block" or is_json)
        if block.type == "inline":
            found += [each.span() for each in _INLINE.finditer(text, start, end)]
        elif block.type in ("fence", "code_block") and block.info.strip() not in _NOT_CODE and not wraps_all:
            found.append((start, end))
    return found


def overlaps(spans: Iterable[tuple[int, int]], claim: Claim) -> bool:
    """Whether any part of a figure is in one of the spans."""
    return any(start < claim.end and claim.start < end for start, end in spans)
