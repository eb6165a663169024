"""The text that a page shows, a block at a time, without what is hidden, struck out or a footnote mark."""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple, TypeVar

from selectolax.lexbor import LexborHTMLParser, LexborNode

from boundary_gate.model.limits import Limits, check_limit
from boundary_gate.sources.readers.html.ink import Ink
from boundary_gate.sources.readers.html.xbrl import tagged_text
from boundary_gate.sources.readers.symbols import in_symbol_font
from boundary_gate.sources.readers.values import squeeze

_T = TypeVar("_T")


def _names(names: str) -> frozenset[str]:
    return frozenset(names.split())


HEADINGS = _names("h1 h2 h3 h4 h5 h6")
_LISTS = _names("ul ol")
_NAMED_BLOCKS = HEADINGS | _names("li dt dd caption figcaption")
_BLOCKS = (
    _NAMED_BLOCKS
    | _LISTS
    | _names("p div section article main aside header footer blockquote center address figure details summary form")
    | _names("fieldset legend dl hr table thead tbody tfoot tr td th")
)
_UNSEEN = _names("script style template head title nav select svg canvas iframe object del s strike ix:header")
_READ_WHOLE = _names("pre sup ix:nonfraction")
_VOID = _names("br hr img input meta link col area base embed source track wbr")
_SELF_CLOSED = re.compile(r"<([a-zA-Z][\w:-]*+)((?:\s[^<>]*)?)/>")
_CONTAINER = re.compile(r"<(/?)(?:div|span|section|article|blockquote|center|ul|ol|dl|table)[\s>]", re.I)
_TAGS_A_LEVEL = 100
"""Careless pages leave tags open by the hundred, so a page may nest this much deeper than data may."""
_CLASS_RULE = re.compile(r"(?:^|(?<=\}))([^{}]*+)\{([^{}]*+)\}")
_CSS_ASIDES = re.compile(r"/\*.*?(?:\*/|\Z)|@(?:media|supports)[^{}]*+(?:\{(?:[^{}]*+\{[^{}]*+\}?)*+[^{}]*+\}?)?", re.S)
_RAISED_STYLE = re.compile(r"vertical-align:(?:super|text-top)|position:relative.*(?<![\w-])top:-")
_UNSEEN_STYLE = re.compile(
    r"display:none|visibility:(?:hidden|collapse)|line-through|(?<![\w-])opacity:0(?:\.0+)?(?![.\d])"
    r"|(?<![\w-])(?:left|top|text-indent):-\d{4}"  # off the page
)
_BOLD_STYLE = re.compile(r"font(?:-weight)?:(?:bold|[6-9]00)")
_NOTE_LINK = re.compile(r"[\[(]?(?:\d{1,3}|[a-z*†‡])[\])]?")
_KEPT_RAISED = re.compile(r"st|nd|rd|th|[%$€£¥°]")
_POWER_OF_TEN = re.compile(r"([×x*·] ?)?(?<![\d.,])10 ?$")
_AREA_UNIT = re.compile(r"(?:(?<![A-Za-z])(?:[ckm]?m|ft|mi)|\bR)$")
_CENTS = re.compile(r"([.,])?(\d\d)")
_WHOLE_PRICE = re.compile(r"(?:([$€£] ?)|(?<![\d.,]))\d{1,3}(?(1)\.?)$")
_LONGEST_MARK = 12


class Block(NamedTuple):
    text: str
    """With a line break wherever the page has one."""
    tag: str
    """That of the heading, list item or caption that it is in, if any."""
    bold: bool
    linked: bool
    depth: int
    """How many lists it is in."""


class _State(NamedTuple):
    tag: str = ""
    bold: bool = False
    linked: bool = False
    depth: int = 0


class Page:
    """One parsed page."""

    def __init__(self, text: str, name: str, limits: Limits) -> None:
        text = _SELF_CLOSED.sub(_open_and_close, text)
        check_limit(limits, "max_depth", -(-_deepest(text) // _TAGS_A_LEVEL), name, per_level=_TAGS_A_LEVEL)
        self._tree = LexborHTMLParser(text)
        sheet = "".join(style.text() for style in self._tree.css("style"))
        self._class_styles = _class_styles(sheet)
        unread = sheet.lower().count("background") > "".join(self._class_styles.values()).count("background")
        linked = self._tree.css_first('link[rel~="stylesheet"], html[style], script[src]')
        self._ink = Ink(text, self.style, is_ground_known=not (unread or linked or "@import" in sheet))
        title = self._tree.css_first("head > title")
        self.title = squeeze(title.text()) if title else ""
        self.body = self._tree.body

    def style(self, node: LexborNode) -> str:
        """Its own declarations and those of its classes, in lower case with no spaces."""
        attributes = node.attributes
        if not attributes:
            return ""
        styles = [self._class_styles.get(name, "") for name in (attributes.get("class") or "").split()]
        own = "".join((attributes.get("style") or "").lower().split())
        if "display:" in own:
            styles = [style.replace("display:none", "") for style in styles]
        return ";".join([*styles, own, "display:none" * ("hidden" in attributes)])

    def is_unseen(self, node: LexborNode) -> bool:
        """Whether its own style hides it or strikes it out."""
        return bool(_UNSEEN_STYLE.search(self.style(node)))

    def blocks(self, root: LexborNode | None, as_table: Callable[[LexborNode], _T | None]) -> Iterator[Block | _T]:
        """What stands within `root`. A table that `as_table` does not take is only layout, and is read through."""
        pieces: list[tuple[str, _State]] = []
        # Not recursive, as old filings nest unclosed tags by the thousand. `None` marks the end of a block.
        stack: list[tuple[LexborNode | None, _State]] = [(None, _State()), *_children(root, _State())]
        while stack:
            node, state = stack.pop()
            if node is None:
                yield from _take_block(pieces)
                continue
            tag = node.tag or ""
            if tag == "-text":
                written = (node.text_content or "").replace("\n", " ")
                pieces.append((" " if self._ink.hides(node.parent) else written, state))
                continue
            if not tag[:1].isalpha() or tag in _UNSEEN:
                continue
            style = self.style(node)
            if _UNSEEN_STYLE.search(style) or (tag in _READ_WHOLE and self._ink.hides(node)):
                continue
            if tag == "br":
                pieces.append(("\n", state))
            elif tag == "ix:nonfraction" and not any(child.tag == tag for child in node.iter()):
                pieces.append((tagged_text(node.text(), node.attributes.get("scale")), state))
            elif (tag == "span" and "font-family:symbol" in style) or (
                tag == "font" and node.attributes.get("face") == "Symbol"
            ):
                pieces.append((in_symbol_font(node.text()), state))
            elif tag == "pre":
                yield from _take_block(pieces)
                if (text := node.text()).strip():
                    yield Block(text, tag, False, False, 0)
            elif tag not in _BLOCKS and (shown := _raised_text(node, style, pieces)) is not None:
                pieces.append((shown, state))
            else:
                if tag in _BLOCKS or "display:block" in style:
                    yield from _take_block(pieces)
                    stack.append((None, state))
                if tag == "table" and (table := as_table(node)):
                    yield table
                else:
                    stack += _children(node, _within(tag, style, state))


def _children(node: LexborNode | None, state: _State) -> list[tuple[LexborNode | None, _State]]:
    return [(child, state) for child in reversed(list(node.iter(include_text=True)))] if node else []


def _within(tag: str, style: str, outer: _State) -> _State:
    return _State(
        tag if tag in _NAMED_BLOCKS else outer.tag,
        outer.bold or tag in ("b", "strong") or bool(_BOLD_STYLE.search(style)),
        outer.linked or tag == "a",
        outer.depth + (tag in _LISTS),
    )


def _take_block(pieces: list[tuple[str, _State]]) -> Iterator[Block]:
    states = [state for text, state in pieces if text.strip()]
    text = "".join(text for text, _ in pieces).replace("\u200b", "").replace("\xad", "")
    pieces.clear()
    if text.strip():
        bold, linked = all(state.bold for state in states), all(state.linked for state in states)
        yield Block(text, states[0].tag, bold, linked, states[0].depth)


def _raised_text(node: LexborNode, style: str, pieces: list[tuple[str, _State]]) -> str | None:
    """What a superscript adds to the text, or `None` for any other element. Most are footnote marks."""
    is_raised = node.tag == "sup" or _RAISED_STYLE.search(style[:1000])
    is_link = node.tag == "a" and (node.attributes.get("href") or "").startswith("#")
    if not is_raised and not is_link:
        return None
    raised = "".join(node.text().split())
    before = "".join(text[-10:] for text, _ in pieces[-4:])
    if not is_raised:
        return "" if _NOTE_LINK.fullmatch(raised) and before[-1:].strip() else None
    if len(raised) > _LONGEST_MARK and re.search(r"[A-Za-z]{3}", raised):
        return " " + node.text()
    if _KEPT_RAISED.fullmatch(raised):
        return raised
    if (cents := _CENTS.fullmatch(raised)) and (price := _WHOLE_PRICE.search(before)) and (cents[1] or price[1]):
        return f".{cents[2]}" if not before.endswith(".") else cents[2]
    if raised in ("2", "3") and _AREA_UNIT.search(before):
        return "²" if raised == "2" else "³"
    power = _POWER_OF_TEN.search(before)
    if power and re.fullmatch(r"[-−–]\d\d?" + r"|\d\d?" * bool(power[1]) + r"|[3-9]", raised):
        return "^" + re.sub("[−–]", "-", raised)
    return " " if node.text()[-1:].isspace() else ""


def _open_and_close(tag: re.Match[str]) -> str:
    """Filings are XHTML, where <title/> is closed. An HTML parser would take the rest of the page as its text."""
    is_closed = tag[1].lower() not in _VOID and (not tag[2] or tag[2][-1] in "\"' ")
    return f"<{tag[1]}{tag[2]}></{tag[1]}>" if is_closed else tag[0]


def _deepest(text: str) -> int:
    """Counted before parsing, which takes time in the square of the depth."""
    depth = deepest = 0
    for closing in _CONTAINER.findall(text):
        depth = max(depth - 1, 0) if closing else depth + 1
        deepest = max(deepest, depth)
    return deepest


def _class_styles(sheet: str) -> dict[str, str]:
    """The rules that name one class and nothing else, and that hold on every screen."""
    styles: dict[str, str] = {}
    for selectors, declarations in _CLASS_RULE.findall(_CSS_ASIDES.sub("", sheet)):
        for selector in selectors.split(","):
            if found := re.fullmatch(r"\s*+\.([\w-]++)\s*+", selector):
                styles[found[1]] = (styles.get(found[1], "") + ";" + "".join(declarations.lower().split()))[-1000:]
    return styles
