"""Turn HTML tags into the Markdown that looks the same."""

import re
from collections.abc import Iterator

from boundary_gate.language.claims.visible import Edit, Visible
from boundary_gate.language.lexicon import load

_TAGS = {name: kind for kind, names in load("markup")["tags"].items() for name in names.split()}
_TAG = re.compile(
    r"<(?P<closes>/?)(?P<name>[A-Za-z][\w:-]{0,40}+)"
    r"""(?P<attributes>(?:\s++[\w:-]++=(?:"[^"<]*+"|'[^'<]*+'|[^\s"'<>]++)|\s++(?:open|hidden|nowrap)\b)*+)\s*+/?>"""
    r"|<!--|(?<=\s)-->(?= *$)|\n",
    re.MULTILINE,
)
_RAISED = re.compile(r"<sup>([^<]{1,12})</sup>", re.IGNORECASE)
_TAKES_POWER = re.compile(r"(?:\b10|\b[ckm]?m|\b[IRrχ])$")
_PRICE = re.compile(r"[$€£][\d,]+$")
_COLUMNS_SPANNED = re.compile(r"colspan=\W?(\d\d?)")
_VALUE_FOLLOWS = re.compile(r"\s*+[-+(]?[$€£]?\d")

_ATTRIBUTE = re.compile(r"""(?P<key>[\w:-]++)=(["'])(?P<value>[^"'<\n]*+)\2""")
_AMOUNT = re.compile(r"[-+]?[$€£]?\d[\d,]*(?:\.\d+)?(?:%| ?[A-Za-z]{1,8})?")
_MARKUP, _KEYS = load("markup"), load("words")["keys"]
_TIME_KEYS, _SCORES = frozenset(_KEYS["time"].split()), frozenset(_MARKUP["retrieval"]["scores"].split())
_IDLE_TAGS = frozenset(f"{_MARKUP['attributes']['idle_tags']} {_MARKUP['retrieval']['pieces']}".split())
_IDLE_KEYS = _TIME_KEYS.union(_MARKUP["attributes"]["idle"].split(), _KEYS["identifier"].split())


def without_tags(shown: Visible) -> Visible:
    """The text with its tags gone, and with their lines, lists, headings and tables written out."""
    if "<" not in shown.text:
        return shown
    shown = shown.edit(edit for raised in _RAISED.finditer(shown.text) for edit in _lowered(raised))
    return shown.edit(_Tags(shown.text).edits())


def _lowered(raised: re.Match[str]) -> list[Edit]:
    """Raised text is a power, a price's cents, the ending of an ordinal or else a footnote mark."""
    before = raised.string[max(0, raised.start() - 12) : raised.start()]
    if raised[1] in ("st", "nd", "rd", "th"):
        link = ""
    elif _TAKES_POWER.search(before) and not _PRICE.search(before):
        link = "^"
    elif _PRICE.search(before) and re.fullmatch(r"\d\d", raised[1]):
        link = "."
    else:
        return [(*raised.span(), "")]
    return [(raised.start(), raised.start(1), link), (raised.end(1), raised.end(), "")]


def _is_figure(key: str, value: str) -> bool:
    if not _AMOUNT.fullmatch(value) or re.split(r"[_:-]|(?<=[a-z])(?=[A-Z])", key)[-1].lower() in _IDLE_KEYS:
        return False
    return not (key.lower() in _SCORES and value.startswith("0."))


def _fields(tag: re.Match[str]) -> tuple[list[re.Match[str]], list[str]]:
    """An XML tag's attributes that are figures, and the values of those that name it."""
    found = list(_ATTRIBUTE.finditer(tag.string, *tag.span("attributes"))) if tag["name"] else []
    figures = [field for field in found if _is_figure(field["key"], field["value"])]
    naming = [
        field["value"][:60]
        for field in found[:12]
        if field not in figures and (field["key"].lower() in _TIME_KEYS or not re.search(r"\d", field["value"]))
    ]
    return figures, naming


def _attributes(tag: re.Match[str], within: list[str]) -> Iterator[Edit]:
    """A line for each number among a tag's attributes, named by the elements that it is `within` and by its own."""
    (figures, naming), done = _fields(tag), tag.start()
    for field in figures:
        label = " ".join((*within, tag["name"], *naming, field["key"])).replace("_", " ")
        yield done, field.start("value"), f"\n\n{label}: "
        done = field.end("value")
    if figures:
        rest = f"{tag['name'].replace('_', ' ')}: " if _VALUE_FOLLOWS.match(tag.string, tag.end()) else ""
        yield done, tag.end(), f"\n\n{rest if not tag[0].endswith('/>') else ''}"


class _Tags:
    """One pass over a text's tags, which follows the lists and the table that are open."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.lists = 0
        self.rows: int | None = None  # so far in the open table
        self.in_pipe_row = text.startswith("|")
        self.open: list[tuple[str, list[str]]] = []  # XML elements, each with the values that name it
        self.last_closed = {tag["name"].lower(): tag.start() for tag in _TAG.finditer(text) if tag["closes"]}

    def edits(self) -> Iterator[Edit]:
        unseen: re.Match[str] | None = None
        for tag in _TAG.finditer(self.text):
            name = (tag["name"] or "").lower()
            if unseen:
                if tag["closes"] and name == unseen["name"].lower():
                    yield unseen.start(), tag.end(), ""
                    unseen = None
            elif _TAGS.get(name) == "unseen" and not tag["closes"] and self.last_closed.get(name, 0) > tag.start():
                unseen = tag
            elif name not in _TAGS and name not in _IDLE_TAGS and (fields := self._element(tag, name)):
                yield from fields
            elif tag[0] != "\n":
                yield *tag.span(), self._markdown(tag, name) if name else " "
            elif self.rows is not None:
                yield *tag.span(), " "
            else:
                self.in_pipe_row = self.text.startswith("|", tag.end())

    def _element(self, tag: re.Match[str], name: str) -> list[Edit]:
        edits = list(_attributes(tag, [value for _, naming in self.open[-2:] for value in naming]))
        if tag["closes"] and self.open and self.open[-1][0] == name:
            self.open.pop()
        elif not tag["closes"] and not tag[0].endswith("/>") and self.last_closed.get(name, 0) > tag.start():
            self.open.append((name, _fields(tag)[1]))
        return edits

    def _markdown(self, tag: re.Match[str], name: str) -> str:
        kind, opens = _TAGS.get(name), not tag["closes"]
        if name == "table":
            self.rows = 0 if opens and tag.start() < self.last_closed.get(name, 0) else None
            return "\n\n"
        if name == "tr" and self.rows is not None:
            self.rows += opens
            return ("\n|-|\n" if self.rows == 2 else "\n") if opens else "|"
        if name in ("td", "th"):
            spanned = _COLUMNS_SPANNED.search(tag["attributes"])
            return "|" * int(spanned[1] if spanned else 1) if opens else ""
        if kind in ("inline", "unseen"):
            return ""
        if self.rows is not None or self.in_pipe_row:
            return " "
        if name in ("ul", "ol"):
            self.lists = min(10, max(0, self.lists + (1 if opens else -1)))
            return "\n"
        if name == "li":
            return f"\n{'  ' * max(0, self.lists - 1)}- " if opens else ""
        if kind == "heading" and opens:
            return f"\n\n{'#' * int(name[1])} "
        if kind is None and opens and _VALUE_FOLLOWS.match(self.text, tag.end()):
            return f"\n{name.replace('_', ' ')}: "  # an XML field
        return "\n" if kind in ("line", None) else " " if self.lists else "\n\n"
