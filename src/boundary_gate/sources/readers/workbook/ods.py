"""The sheets of an OpenDocument file. Its XML is read directly, as no maintained library gives its number formats."""

import io
import re
import zipfile
from bisect import bisect_right
from collections.abc import Iterator
from datetime import datetime
from itertools import product
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from boundary_gate.model.limits import CellBudget
from boundary_gate.sources.readers.workbook.sheet import Sheet, Stored

_OFFICE, _TABLE, _STYLE, _NUMBER, _TEXT = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{space}:1.0}}"
    for space in ("office", "table", "style", "datastyle", "text")
)
_FO = "{urn:oasis:names:tc:opendocument:xmlns:xsl-fo-compatible:1.0}"
_CELLS = (f"{_TABLE}table-cell", f"{_TABLE}covered-table-cell")
_DATE_CODES = {"year": "y", "month": "m", "day": "d"}
_DEEPEST_STYLE = 10


def ods_sheets(data: bytes, budget: CellBudget) -> Iterator[Sheet]:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        shared = [ElementTree.fromstring(archive.read("styles.xml"))] if "styles.xml" in archive.namelist() else []
        content = ElementTree.fromstring(archive.read("content.xml"))
    codes, white = _format_codes([*shared, content]), _white_styles([*shared, content])
    unseen = {
        style.get(f"{_STYLE}name")
        for style in content.iter(f"{_STYLE}style")
        if any(properties.get(f"{_TABLE}display") == "false" for properties in style)
    }
    for table in content.iterfind(f"{_OFFICE}body/{_OFFICE}spreadsheet/{_TABLE}table"):
        yield _sheet(table, codes, white, budget)._replace(hidden=table.get(f"{_TABLE}style-name") in unseen)


def _sheet(table: Element, codes: dict[str, str], white: set[str], budget: CellBudget) -> Sheet:
    columns = list(_numbered(list(table.iter(f"{_TABLE}table-column")), "columns"))
    starts = [across.start for _, across in columns]
    cells: dict[tuple[int, int], Stored] = {}
    merges = []
    uncalculated = 0
    rows = list(_numbered(list(table.iter(f"{_TABLE}table-row")), "rows"))
    for row, down in rows:
        for cell, across in _numbered([child for child in row if child.tag in _CELLS], "columns"):
            owners = [row, columns[bisect_right(starts, across.start) - 1][0]] if columns else [row]
            styles = [cell.get(f"{_TABLE}style-name"), *(it.get(f"{_TABLE}default-cell-style-name") for it in owners)]
            style = next(filter(None, styles), "")
            stored = _stored(cell, codes.get(style))
            if stored is None:
                uncalculated += f"{_TABLE}formula" in cell.attrib and not len(cell)
                continue
            budget.spend(len(down) * len(across))
            cells.update(dict.fromkeys(product(down, across), stored._replace(white_on_white=style in white)))
            height, width = _count(cell, "number-rows-spanned"), _count(cell, "number-columns-spanned")
            if height * width > 1:
                merges.append((range(down.start, down.start + height), range(across.start, across.start + width)))
    return Sheet(
        table.get(f"{_TABLE}name", "Sheet"), cells, merges, uncalculated, False, _unseen(rows), _unseen(columns)
    )


def _unseen(lines: list[tuple[Element, range]]) -> list[range]:
    return [places for line, places in lines if line.get(f"{_TABLE}visibility", "visible") != "visible"]


def _count(element: Element, attribute: str) -> int:
    return max(int(element.get(_TABLE + attribute, 1)), 1)


def _numbered(elements: list[Element], kind: str) -> Iterator[tuple[Element, range]]:
    """Each with the places that it fills: equal neighbours are written once, with a count."""
    start = 0
    for element in elements:
        places = range(start, start + _count(element, f"number-{kind}-repeated"))
        yield element, places
        start = places.stop


def _stored(cell: Element, code: str | None) -> Stored | None:
    kind = cell.get(f"{_OFFICE}value-type")
    text = "\n".join(_text(paragraph) for paragraph in cell.iterfind(f"{_TEXT}p"))
    if text.startswith(("#", "Err:")) and text.strip("#") and f"{_TABLE}formula" in cell.attrib:
        return Stored("#N/A")
    if kind in ("float", "percentage", "currency") and (value := cell.get(f"{_OFFICE}value")):
        currency = cell.get(f"{_OFFICE}currency", "")
        plain = "General%" if kind == "percentage" else f"[${currency}]General"
        return Stored(float(value), code if code and (kind != "percentage" or "%" in code) else plain)
    if kind == "date" and re.match(r"\d{4}-", moment := cell.get(f"{_OFFICE}date-value", "")):
        return Stored(datetime.fromisoformat(moment), code or "")
    text = text or cell.get(f"{_OFFICE}string-value", "")
    return Stored(text) if text.strip() else None


def _text(element: Element) -> str:
    if element.tag in (f"{_TEXT}s", f"{_TEXT}tab"):
        return " "
    if element.tag == f"{_TEXT}line-break":
        return "\n"
    return (element.text or "") + "".join(_text(child) + (child.tail or "") for child in element)


def _white_styles(roots: list[Element]) -> set[str]:
    """The cell styles that are white on white, and have no condition that may paint them."""
    styles = {style.get(f"{_STYLE}name", ""): style for root in roots for style in root.iter(f"{_STYLE}style")}
    white = set()
    for name, style in styles.items():
        look: dict[str, str] = {}
        for _ in range(_DEEPEST_STYLE):
            look = {key: value.lower() for part in style for key, value in part.items()} | look
            style = styles.get(style.get(f"{_STYLE}parent-style-name", "?"), style)
        is_painted = look.get(f"{_FO}background-color", "transparent") not in ("transparent", "#ffffff")
        if look.get(f"{_FO}color") == "#ffffff" and not is_painted and f"{_STYLE}condition" not in look:
            white.add(name)
    return white


def _format_codes(roots: list[Element]) -> dict[str, str]:
    """Each cell style's number format, in Excel's notation."""
    named = [element for root in roots for group in root if group.tag.endswith("styles") for element in group]
    formats = {element.get(f"{_STYLE}name", ""): element for element in named if element.tag.startswith(_NUMBER)}
    styles = {element.get(f"{_STYLE}name", ""): element for element in named if element.tag == f"{_STYLE}style"}
    codes = {}
    for name, style in styles.items():
        for _ in range(_DEEPEST_STYLE):
            if (format := formats.get(style.get(f"{_STYLE}data-style-name", "?"))) is not None:
                codes[name] = _code(format, formats)
                break
            style = styles.get(style.get(f"{_STYLE}parent-style-name", "?"), style)
    return codes


def _code(format: Element, formats: dict[str, Element]) -> str:
    """A format lists its special cases, and is itself the one for all other values."""
    sections = []
    for case in format.iterfind(f"{_STYLE}map"):
        if (applied := formats.get(case.get(f"{_STYLE}apply-style-name", "?"))) is not None:
            condition = case.get(f"{_STYLE}condition", "").replace("value()", "").replace(" ", "")
            sections.append(("" if condition in (">=0", ">0", "<0") else f"[{condition}]") + _section(applied))
            if condition == "<0" and len(sections) == 1:
                return f"{_section(format)};{sections[0]}"
    return ";".join([*sections, _section(format)])


def _section(format: Element) -> str:
    pieces = []
    for part in format:
        kind, text = part.tag.removeprefix(_NUMBER), (part.text or "").replace('"', "")
        if kind == "number" and (places := part.get(f"{_NUMBER}decimal-places")):
            whole = "#,##0" if part.get(f"{_NUMBER}grouping") == "true" else "0"
            thousands = part.get(f"{_NUMBER}display-factor", "1").partition(".")[0].count("000")
            pieces.append(f"{whole}.{'0' * min(int(places), 20)}{',' * thousands}")
        elif kind in ("number", "scientific-number", "fraction"):
            pieces.append("General")
        elif kind in ("text", "currency-symbol"):
            is_percent = format.tag == f"{_NUMBER}percentage-style"
            pieces.append(f'"{text}"'.replace("%", '"%"') if is_percent else f'"{text}"')
        else:
            pieces.append(_DATE_CODES.get(kind, ""))
    return "".join(pieces)
