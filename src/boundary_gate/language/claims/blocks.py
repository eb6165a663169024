"""A handoff's blocks: its prose as lines, headings and table rows, and its data and code."""

import json
import re
from collections.abc import Iterator
from itertools import accumulate, pairwise
from typing import Literal, NamedTuple

from markdown_it import MarkdownIt
from markdown_it.rules_block.table import escapedSplit

from boundary_gate.language.claims.aligned import with_bars
from boundary_gate.language.claims.code import find_code
from boundary_gate.language.claims.latex import without_latex
from boundary_gate.language.claims.tags import without_tags
from boundary_gate.language.claims.visible import Edit, Visible
from boundary_gate.language.claims.wrapping import unwrap
from boundary_gate.language.claims.yamltext import is_yaml
from boundary_gate.language.lexicon import load

# Indented text is not code here: models indent their working and their lists freely.
_PARSER = MarkdownIt("zero").enable(["table", "fence", "blockquote", "hr", "list", "heading"]).disable("inline")
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, strict=False)
_COMMENT_MARKS = {name: mark for mark, names in load("markup")["fences"].items() for name in names.split()}
_ANY_COMMENT_MARK = "#|//|--"
_STRING = r"""'(?:[^'\\\n]|\\.)*+'|"(?:[^"\\\n]|\\.)*+\""""
_DOCSTRING = r'(?m:^)[ \t]*+"""((?:[^"]|"(?!""))*+)"""'
_LOOKS_LIKE_CODE = re.compile(
    r"^[ \t]*(?:import \w+|from \S+ import |def \w+\(|print\(|for \w+ in .*:$|(?:const|let|var) \w+ =|SELECT\b)", re.M
)
_LINE = re.compile(r"^.*$", re.MULTILINE)
_DATA_START = re.compile(r'^(?:\{\s*"|\[\s*[{"\[]|\A\[)', re.MULTILINE)
# Text that was escaped once too often. "\nu" and "\neq" are LaTeX.
_TYPED_ESCAPE = re.compile(
    r"(?<!\\)\\(?:(?:r\\)?n(?!(?:u|eq?|ot|abla|ewline|onumber|oindent)\b)|t(?![a-z])|u[0-9a-fA-F]{4})"
)
_SUM_GOES_ON = re.compile(r"\n[ \t]*+(?=[=≈][^=])")
_MAY_HAVE_BLOCKS = re.compile(r"^[ \t]*+(?:[-*+>#_]|\d+[.)])|\|", re.MULTILINE)
_RULE_ROW = re.compile(r"(?=.*\|)(?=.*[-—])[ \t|:+—-]+")
_NAME_AND_FIGURE = re.compile(r"[^|:]+: *[-−+($€£]*\d")  # "Sales: $5 | $4" is a list, with no cell for its name
_CSV_CELL = re.compile(r'(?:^|,)(?: ?"([^"]*)"|([^,]*))')
_TSV_CELL = re.compile(r"(?:^|\t)([^\t]*)")


class Part(NamedTuple):
    """A stretch of one kind."""

    kind: Literal["prose", "fenced prose", "json", "yaml", "csv"]
    shown: Visible


class Line(NamedTuple):
    """A line of prose, with its inline markup still in it."""

    kind: Literal["text", "item", "numbered", "heading", "header", "row", "blank"]
    shown: Visible
    """What follows its marker."""
    depth: int = 0
    """A heading's level, or else the line's indent."""


def parts(shown: Visible) -> Iterator[Part]:
    """The prose and the data of a text, in order. Of program code, only the comments are left."""
    text, done = shown.text, 0
    if is_json(text):
        yield Part("json", shown)
        return
    starts = [*(line.start() for line in _LINE.finditer(text)), len(text), len(text)]
    for token in _PARSER.parse(text) if "```" in text or "~~~" in text else ():
        if token.type == "fence" and token.map:
            first, last = token.map
            yield from _unfenced(shown.cut(done, starts[first]))
            inside = shown.cut(starts[first + 1], starts[min(last, first + 1 + len(token.content.splitlines()))])
            yield from _fenced(inside, token.info.lower().strip().partition(" ")[0])
            done = starts[last]
    yield from _unfenced(shown.cut(done))


def is_json(text: str) -> bool:
    """Whether a text is one JSON object or array."""
    text = text.strip()
    return text[:1] in ("{", "[") and _json_end(text, 0) == (True, len(text))


def _json_end(text: str, start: int) -> tuple[bool, int]:
    """Whether a value starts here, and how far it could be read."""
    try:
        return True, _DECODER.raw_decode(text, start)[1]
    except json.JSONDecodeError as error:
        return False, error.pos
    except RecursionError:
        return False, len(text)


def _unfenced(shown: Visible) -> Iterator[Part]:
    if is_yaml(shown.text):
        yield Part("yaml", shown)
        return
    done = 0
    for start, end in find_code(shown.text):
        yield from _prose_and_json(shown.cut(done, start))
        yield from _comments(shown.cut(start, end), _ANY_COMMENT_MARK)
        done = end
    yield from _prose_and_json(shown.cut(done))


def _prose_and_json(shown: Visible) -> Iterator[Part]:
    text, done, at, failures = shown.text, 0, 0, 0
    # Each failure costs a pass over the text before it, for its line number.
    while failures < 20 and (opening := _DATA_START.search(text, at)):
        is_value, end = _json_end(text, opening.start())
        if is_value and '"' in text[opening.start() : end]:
            yield Part("prose", shown.cut(done, opening.start()))
            yield Part("json", shown.cut(opening.start(), end))
            done = end
        at, failures = max(end, opening.end()), failures + (not is_value)
    yield Part("prose", shown.cut(done))


def _fenced(shown: Visible, language: str) -> Iterator[Part]:
    text = shown.text
    mark = _COMMENT_MARKS.get(language) or (_ANY_COMMENT_MARK if not language and _LOOKS_LIKE_CODE.search(text) else "")
    if is_json(text):
        yield Part("json", shown)
    elif language in ("yaml", "yml"):
        yield Part("yaml", shown)
    elif language in ("csv", "tsv"):
        yield Part("csv", shown)
    elif mark and text.lstrip()[:1] not in ("{", "["):
        yield from _comments(shown, mark)
    else:
        yield Part("fenced prose", shown)


def _comments(code: Visible, mark: str) -> Iterator[Part]:
    pattern = rf"{_DOCSTRING}|{_STRING}|(?<!\S)(?:{mark})+ (.+)|(?<!\S)/\*((?:[^*]|\*(?!/))*+)"
    for found in re.finditer(pattern, code.text):
        if found.lastindex:
            yield Part("prose", code.cut(*found.span(found.lastindex)))


def lines(shown: Visible) -> list[Line]:
    """The lines that a reader sees."""
    shown = unwrap(shown).sub(_TYPED_ESCAPE, lambda escape: json.loads(f'"{escape[0]}"')).plain_characters()
    shown = without_latex(without_tags(shown)).sub(_SUM_GOES_ON, " ")
    shown = with_bars(shown)
    if "|" in shown.text:
        shown = shown.edit(_table_rules(shown.text))
    spans = [line.span() for line in _LINE.finditer(shown.text)]
    read: list[Line | None] = [_plain_line(shown.cut(*span)) for span in spans]
    tokens = _PARSER.parse(shown.text) if _MAY_HAVE_BLOCKS.search(shown.text) else []
    items = {token.map[0]: token.info for token in tokens if token.type == "list_item_open" and token.map}
    for before, token in pairwise(tokens):
        at = token.map[0] if token.map else 0
        if token.type == "tr_open" and "|" in (row := shown.cut(*spans[at])).text:
            is_header = before.type == "thead_open"
            read[at] = Line("header" if is_header else "row", row.cut(len(row.text) - len(row.text.lstrip("> \t"))))
            if is_header:
                read[at + 1] = None
        elif token.type == "inline" and before.type in ("heading_open", "paragraph_open"):
            for number, content in enumerate(token.content.split("\n"), at):
                if (line := read[min(number, len(read) - 1)]) and len(items.get(number, "")) < 3:  # not "450. Then"
                    body = line.shown.cut(max(0, line.shown.text.rfind(content.strip())))
                    if before.type == "heading_open":
                        read[number] = Line("heading", body, len(before.markup))
                    else:
                        marker = items.get(number)
                        read[number] = Line(
                            "text" if marker is None else "numbered" if marker else "item", body, line.depth
                        )
    return [line for line in read if line]


def _plain_line(shown: Visible) -> Line | None:
    if shown.text.strip():
        return Line("text", shown, len(shown.text) - len(shown.text.lstrip(" \t")))
    # A line that was only markup, such as the "\[" of a formula, parts nothing.
    return None if "\\" in (written := shown.written(0, len(shown.text))) or "$" in written else Line("blank", shown)


def _table_rules(text: str) -> Iterator[Edit]:
    """Give each table the rule that Markdown wants under its header. Writers miscount it, or leave it out."""
    in_table = False
    for upper, lower in pairwise(_LINE.finditer(text)):
        if "|" not in upper[0] or "|" not in lower[0]:
            in_table = False
            continue
        count = len(_cell_spans(upper[0].lstrip("> ")))
        margin = upper[0][: len(upper[0]) - len(upper[0].lstrip("> "))]
        rule = f"\n{margin}|{'-|' * count}"
        if _RULE_ROW.fullmatch(lower[0].lstrip("> ")):
            yield upper.end(), lower.end(), "" if in_table else rule
            in_table = True
        elif not in_table and count > 1 and count == len(_cell_spans(lower[0])):
            in_table = not re.search(r"[$€£%] ?\d|\d%|\d[.,]\d|(?<![\w-])\d{1,3}\b|:", upper[0])
            in_table &= not _NAME_AND_FIGURE.match(lower[0])
            yield upper.end(), upper.end(), rule if in_table else ""


def _cell_spans(row: str) -> list[tuple[int, int]]:
    # A bar that is left in a cell has lost its backslash.
    starts = accumulate((len(cell) + cell.count("|") + 1 for cell in escapedSplit(row)), initial=0)
    spans = [(start, following - 1) for start, following in pairwise(starts)]
    return [span for n, span in enumerate(spans) if 0 < n < len(spans) - 1 or row[slice(*span)].strip()]


def cells(row: Visible) -> list[Visible]:
    """The cells of a table's row."""
    return [row.cut(*span) for span in _cell_spans(row.text)]


def csv_rows(shown: Visible) -> list[list[Visible]]:
    """The cells of each line of comma-separated or tab-separated text."""
    rows = (shown.cut(*line.span()) for line in _LINE.finditer(shown.text) if line[0].strip())
    return [
        [
            row.cut(*cell.span(cell.lastindex or 0))
            for cell in (_TSV_CELL if "\t" in row.text else _CSV_CELL).finditer(row.text)
        ]
        for row in rows
    ]
