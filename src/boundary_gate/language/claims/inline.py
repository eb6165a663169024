"""One line or cell as a reader sees it: no emphasis, links, escapes, code or citation marks."""

import re
from collections.abc import Iterator

from markdown_it import MarkdownIt

from boundary_gate.language.claims.visible import Edit, Visible
from boundary_gate.language.lexicon import load
from boundary_gate.language.parse.units import any_of

# Without "text_join" an escape stays a token of its own, which shows how it was written.
_PARSER = MarkdownIt("zero").enable(["emphasis", "strikethrough", "backticks", "escape", "entity", "link", "image"])
_PARSER.disable("text_join")
_LONGEST = 2000  # characters parsed at once; the parser is slower than linear on runs of brackets
_MARKUP = re.compile(r"[*`\\]|~~|]\(|&#?\w+;|(?<![^\W_])_")
_DESTINATION = re.compile(r"]\((?:[^()]|\([^()]*+\))*+\)")
# Markdown would take the stars of "2*3*4" for emphasis.
_OPERATOR = re.compile(r"(?<=[\w)%])\*(?=[\w($])|(?<=\))\*\*(?=[(\d])|(?<=\d)\*\*(?=\d)|(?<=[\d)] )\*\*(?= [(\d])")
_UNPAIRED = re.compile(r"\*\*+|`+|(?<!\w)__|__(?!\w)|(?<!\S)\*(?=[^\s\d(])|(?<=[^\s\d)])\*(?!\S)")
_PROGRAM = re.compile(
    r"\w[(\[][^ )\]]|[a-z_]=[\w'\"]|[=!]=|^--?[a-z]| --[a-z]|\b(?:SELECT|WHERE|LIMIT|HAVING|import|def|return) "
)
_PIECES, _SCORES = (any_of(load("markup")["retrieval"][key].split()) for key in ("pieces", "scores"))
_CITATION = re.compile(
    r"【[^【】]{0,12}†[^【】]{0,200}】|【[\d:, ]{1,12}】|\[\d{1,3}(?::\d{1,3})?†[^][]{0,200}]"
    r"|\ue200[^\ue200\ue201]{0,200}\ue201|:contentReference\[\w+:\d+]\{index=\d+}|\[\^[\w-]{1,20}]"
    rf"|\[(?:{_PIECES}|cite|citation|ref)s?[ :_#-]{{0,3}}\d[\d, –-]{{0,20}}]|\[\d{{1,3}}](?=\()"
    r"|(?<![mIRrχτ⁻¹²³⁰⁴-⁹])(?<!Chi)(?<![x×]10)(?<![x×] 10)[¹²³⁰⁴-⁹]+",
    re.IGNORECASE,
)
_RETRIEVAL = re.compile(rf"\b(?:{_PIECES})(?:[ _]id)?[ :=#_]{{1,3}}\d|\b(?:retriev|rerank|chunk)")
_RETRIEVAL_NOTE = re.compile(
    rf"\b(?:{_SCORES})(?: score)?(?: of)?[ :=]{{1,3}}(?:0?\.\d+|1\.0+)\b|\b(?:rank|top.k)[ :=#]{{1,3}}\d\d?\b"
    rf"|(?:\bchunk(?:[ _]id)?[ :=#]{{1,3}}|(?<=[(\[])(?:{_PIECES})[ :#]{{1,3}})"
    r"\d{1,4}(?: of \d+|/\d+)?(?=[,;:)\]]| *$| [a-z])",
    re.IGNORECASE,
)
_TAB = re.compile("\t")


def read_inline(shown: Visible) -> Visible:
    """The words of a line."""
    if "[" in shown.text or not shown.text.isascii():
        shown = shown.sub(_CITATION, lambda mark: "[]" if mark.string.startswith("(http", mark.end()) else "")
    if _MARKUP.search(shown.text):
        shown = shown.sub(_OPERATOR, lambda stars: "×" if stars[0] == "*" else "^")
        shown = shown.edit(_markup_of_pieces(shown.text)).sub(_UNPAIRED, "").plain_characters()
    if _RETRIEVAL.search(shown.text.lower()):
        shown = shown.sub(_RETRIEVAL_NOTE, "")
    return shown.sub(_TAB, " ")


def _markup_of_pieces(text: str) -> Iterator[Edit]:
    start = 0
    while start < len(text):
        end = start + _LONGEST
        end = text.rfind(". ", start, end) + 1 or end if end < len(text) else end
        yield from ((start + a, start + b, new) for a, b, new in _markup(text[start:end]))
        start = end


def _markup(text: str) -> Iterator[Edit]:
    """The parser gives no offsets, so its tokens are followed through the text."""
    at = 0
    struck: list[int] = []
    for token in _PARSER.parseInline(text)[0].children or ():
        start, new = at, ""
        if token.type == "text":
            at += len(token.content)
            continue
        if token.type in ("link_close", "image"):
            destination = _DESTINATION.search(text, at)
            if not destination:
                return
            at = destination.end()
        elif token.type == "code_inline":
            at = text.index(token.content, at + len(token.markup)) + len(token.content)
            at = text.index(token.markup, at) + len(token.markup)
            if not _PROGRAM.search(token.content):
                continue  # a figure may be set as code; its backticks go with the unpaired marks
            new = " "
        else:
            at += len(token.markup) or 1
            new = token.content
        if token.type == "s_open":
            struck.append(start)
        elif token.type == "s_close":
            start = struck.pop()
        if not struck:
            yield start, at, new
