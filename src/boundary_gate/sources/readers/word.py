"""Word files. They are rewritten as HTML, whose reader knows spanning cells, footnote marks and bold titles."""

import html
import io
import re
from collections.abc import Iterator
from itertools import groupby
from typing import Any

import docx
from docx.opc.constants import RELATIONSHIP_TYPE
from docx.oxml.ns import qn
from docx.oxml.parser import parse_xml

from boundary_gate.model.document import Document
from boundary_gate.model.errors import SourceError
from boundary_gate.model.limits import CellBudget, Limits
from boundary_gate.sources.readers.html import read_html
from boundary_gate.sources.readers.layout.outline import OPENING
from boundary_gate.sources.readers.office import repacked
from boundary_gate.sources.readers.symbols import in_symbol_font
from boundary_gate.sources.readers.values import is_figure, squeeze

# Text that was deleted or moved away with changes tracked, and the second copy that is kept of each text box.
_SKIPPED = ("del", "moveFrom", "Fallback")
_CHARACTERS = {"tab": "\t", "ptab": "\t", "br": "<br>", "cr": "<br>", "noBreakHyphen": "-"}
_HEADING_STYLE = re.compile(r"heading ([1-6])|title")
_DEEPEST_STYLE = 10
_TINY = 2  # half-points
_WHITE = "FFFFFF"
_NO_FILL = (_WHITE, "WHITE", "AUTO", "NONE", "CLEAR", "NIL")
_STYLED = {"p": ("pPr", "pStyle"), "tc": ("tcPr", "tcStyle"), "tbl": ("tblPr", "tblStyle")}


def read_word(data: bytes, name: str, limits: Limits) -> Document:
    file = docx.Document(io.BytesIO(repacked(data, CellBudget(limits, name))))
    writer = _Writer(file.styles.element, file.element.body)
    body = writer.blocks(file.element.body)
    notes = "".join(
        writer.blocks(part) for part in _parts(file, RELATIONSHIP_TYPE.FOOTNOTES, RELATIONSHIP_TYPE.ENDNOTES)
    )
    document = read_html(body + ("<h1>Notes</h1>" + notes if _plain(notes) else ""), name, limits)
    if not _plain(body) and next(file.element.body.iter(qn("w:drawing"), qn("w:pict")), None) is not None:
        raise SourceError(f"{name} holds only pictures, and no text. Run OCR on it first.")
    letterheads = [_plain(writer.blocks(part)) for part in _parts(file, RELATIONSHIP_TYPE.HEADER)]
    opening = "\n".join(filter(None, [*dict.fromkeys(letterheads), document.opening]))[:OPENING]
    embedded = next(file.element.body.iter(qn("w:object"), qn("w:altChunk")), None) is not None
    warnings = (f"{name} has an embedded file or object, which was not read.",) * embedded
    return document._replace(opening=opening, warnings=warnings)


def _parts(file: Any, *kinds: str) -> list[Any]:
    links = [link for link in file.part.rels.values() if link.reltype in kinds and not link.is_external]
    return [parse_xml(link.target_part.blob) for link in links]


def _plain(markup: str) -> str:
    return squeeze(html.unescape(re.sub(r"<[^<>]*>", "", markup.replace("</p>", " "))))


def _tag(element: Any) -> str:
    return str(element.tag).rpartition("}")[2]


def _find(element: Any, *tags: str) -> Iterator[Any]:
    """The nearest descendants of these kinds, through content controls, links and tracked insertions."""
    for child in element:
        if _tag(child) in tags:
            yield child
        elif _tag(child) not in _SKIPPED:
            yield from _find(child, *tags)


def _setting(element: Any, group: str, name: str) -> str | None:
    """A property's value: "" for one that is only present, `None` for one that is absent."""
    found = element.find(f"{qn('w:' + group)}/{qn('w:' + name)}")
    return None if found is None else str(found.get(qn("w:val"), ""))


def _count(value: str | None) -> int:
    return int(value) if value and re.fullmatch("[0-9]{1,4}", value) else 0


class _Writer:
    def __init__(self, styles: Any, body: Any) -> None:
        self._has_backdrop = any(picture.get("behindDoc") == "1" for picture in body.iter(qn("wp:anchor")))
        self._styles = {style.get(qn("w:styleId")): style for style in styles.iter(qn("w:style"))}

    def blocks(self, parent: Any) -> str:
        items = [(block, self._inline(block) if _tag(block) == "p" else "") for block in _find(parent, "p", "tbl")]
        written = []
        for is_tabbed, group in groupby(items, lambda item: _is_tabbed_row(item[1])):
            if is_tabbed:
                rows = ("<tr><td>" + re.sub(r"\t+", "<td>", text) for _, text in group)
                written.append(f"<table>{''.join(rows)}</table>")
            else:
                written += [
                    self._paragraph(block, text) if _tag(block) == "p" else self._table(block) for block, text in group
                ]
        return "".join(written)

    def _paragraph(self, paragraph: Any, text: str) -> str:
        boxes = "".join(self.blocks(box) for box in _find(paragraph, "txbxContent"))
        chain = self._chain(paragraph, "pPr", "pStyle")
        if level := _heading_level(chain):
            return f"<h{level}>{text}</h{level}>{boxes}"
        numbering = [found for owner in chain for found in owner.iterfind(f"{qn('w:pPr')}/{qn('w:numPr')}")]
        if numbering:
            depth = 1 + min(sum(_count(level.get(qn("w:val"))) for level in numbering[0].iter(qn("w:ilvl"))), 8)
            return f"{'<ul>' * depth}<li>{text}</li>{'</ul>' * depth}{boxes}"
        return f"<p>{text}</p>{boxes}"

    def _inline(self, paragraph: Any) -> str:
        """Neighbouring runs of one look are joined, as Word splits them anywhere, even within a number."""
        runs = [(self._look(run), self._run_text(run)) for run in _find(paragraph, "r")]
        written = []
        for look, group in groupby(runs, lambda run: run[0]):
            pieces = "".join(text for _, text in group).split("\t")
            written.append("\t".join(f"<{look}>{piece}</{look}>" if look and piece else piece for piece in pieces))
        return "".join(written)

    def _run_text(self, run: Any) -> str:
        fonts = (owner.find(f"{qn('w:rPr')}/{qn('w:rFonts')}") for owner in self._chain(run, "rPr", "rStyle"))
        font = next((found.get(qn("w:ascii")) for found in fonts if found is not None), None)
        return "".join(_part_text(part, font) for part in run)

    def _look(self, run: Any) -> str:
        chain = self._chain(run, "rPr", "rStyle")

        def value(name: str) -> str | None:
            return next((found for owner in chain if (found := _setting(owner, "rPr", name)) is not None), None)

        def is_on(name: str) -> bool:
            return value(name) not in (None, "0", "false", "off")

        if is_on("vanish") or is_on("strike") or is_on("dstrike"):
            return "del"
        if 0 < _count(value("sz")) <= _TINY or ((value("color") or "").upper() == _WHITE and self._is_on_white(run)):
            return "del"
        return "sup" if value("vertAlign") == "superscript" else "b" * is_on("b")

    def _is_on_white(self, run: Any) -> bool:
        """A text box, a picture or a table's style may put a colour behind it, so those count as not white."""
        grounds = [self._chain(run, "rPr", "rStyle")]
        for outer in run.iterancestors():
            if (tag := _tag(outer)) in _STYLED:
                own, *styles = self._chain(outer, *_STYLED[tag])
                grounds.append([*own.iterfind(qn("w:" + _STYLED[tag][0])), *styles])
            elif tag == "txbxContent" or (tag == "document" and outer.find(qn("w:background")) is not None):
                return False
        fills = (part for owners in grounds for owner in owners for part in owner.iter(qn("w:shd"), qn("w:highlight")))
        is_filled = any((fill.get(qn("w:fill")) or fill.get(qn("w:val"), "")).upper() not in _NO_FILL for fill in fills)
        return not is_filled and not self._has_backdrop

    def _chain(self, element: Any, group: str, name: str) -> list[Any]:
        """The element, its style, and the styles which that is based on."""
        chain = [element]
        style = self._styles.get(_setting(element, group, name))
        while style is not None and len(chain) < _DEEPEST_STYLE:
            chain.append(style)
            base = style.find(qn("w:basedOn"))
            style = None if base is None else self._styles.get(base.get(qn("w:val")))
        return chain

    def _table(self, table: Any) -> str:
        rows: list[list[tuple[str, int, list[int]]]] = []
        open_spans: dict[int, list[int]] = {}  # By column: the height so far of the cell that began above.
        for row in _find(table, "tr"):
            if _setting(row, "trPr", "del") is not None:
                continue
            column = _count(_setting(row, "trPr", "gridBefore"))
            rows.append([("", column, [1])] if column else [])
            for cell in _find(row, "tc"):
                width = _count(_setting(cell, "tcPr", "gridSpan")) or 1
                if _setting(cell, "tcPr", "vMerge") in ("", "continue") and column in open_spans:
                    open_spans[column][0] += 1
                else:
                    open_spans[column] = [1]
                    rows[-1].append((self.blocks(cell), width, open_spans[column]))
                column += width
        lines = (
            "".join(f'<td colspan="{width}" rowspan="{height[0]}">{text}</td>' for text, width, height in row)
            for row in rows
        )
        return f"<table>{''.join(f'<tr>{line}</tr>' for line in lines)}</table>"


def _part_text(part: Any, font: str | None) -> str:
    if _tag(part) == "sym":
        font, text = part.get(qn("w:font")), chr(int(part.get(qn("w:char"), "20"), 16))
    elif _tag(part) == "t":
        text = part.text or ""
    else:
        return _CHARACTERS.get(_tag(part), "")
    return html.escape(in_symbol_font(text) if font == "Symbol" else text)


def _heading_level(chain: list[Any]) -> int | None:
    for owner in chain:
        name = owner.find(qn("w:name"))
        if name is not None and (found := _HEADING_STYLE.fullmatch(name.get(qn("w:val"), "").lower())):
            return min(int(found[1] or 0) + 1, 6)
        if (level := _setting(owner, "pPr", "outlineLvl")) is not None:
            return min(_count(level) + 2, 6) if _count(level) < 9 else None
    return None


def _is_tabbed_row(markup: str) -> bool:
    """A line of a table that was set with tab stops."""
    return "\t" in markup.rstrip() and is_figure(_plain(markup.rstrip().rpartition("\t")[2]))
