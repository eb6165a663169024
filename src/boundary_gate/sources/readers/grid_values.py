"""Cells that are values though they look like names, and the reverse."""

import re
from itertools import pairwise

from boundary_gate.language.lexicon import load
from boundary_gate.language.parse.headers import read_header
from boundary_gate.sources.readers.layout.grid_lines import GridLine
from boundary_gate.sources.readers.layout.notation import INTERVAL, NUMBER
from boundary_gate.sources.readers.layout.words import DIGIT, WORDS, YEAR, Kind, any_of, bare_label, is_total

_WORDS = load("studies")
_NO_VALUE = frozenset(_WORDS["baselines"] + _WORDS["no_result"])
_VALUE = re.compile(
    rf"[01](?:\.0+)? ?[(\[]{any_of(_WORDS['baselines'])}[)\]]"
    r"|\d\d?:\d\d\.\d\d?"  # a race time
    rf"|[*†‡]* ?[-+−–]?\d*\.\d+%?(?:\^\d)? ?[(\[]{NUMBER}(?:to|[\W\d])*+",  # a marked estimate with its interval
    re.I,
)
_MARKS = re.compile(r"^[*†‡]+ ?|(?<=\.\d)\^\d(?= ?[(\[])")
_FLAGGED = re.compile(r"(?!(?:19|20)\d\d ?\D)([-−]?\d[\d,]*(?:\.\d+)?) ?[Er]")  # estimated, or revised
_LONGEST = 60
_SEASON = re.compile(r"1[6-8]\d\d[-–/](?:\d\d){1,2}")
_BAND = re.compile(r"[<>≤≥] ?[1-9]\d{0,2}|\d{1,3} ?(?:[-–] ?\d{1,3}|\+)")
_STEP = re.compile(rf"({any_of(WORDS['steps'])})(?:(?:, | ?\()([^\W\d][\w/]{{0,9}})\)?)?", re.I)
_STEP_NUMBER = re.compile(r"\d{1,3}(?:\.\d\d?)?")
_YEAR = re.compile(rf"{YEAR}(?:\.0)?")  # pandas writes "2024.0" in a column with gaps
_DISTANCE = re.compile(r"\d ?m\b")


def bare_name(text: str) -> str:
    """A label without its footnote marks. The letters of "EPS (p)" and "Age (y)" are units."""
    return text if text.endswith(("(p)", "(y)")) and read_header(text).unit else bare_label(text)


def settle_kinds(header: list[GridLine], body: list[GridLine], left: int) -> list[GridLine]:
    """The body, with the kind of each cell that only its column makes plain."""
    names = {column: cell.text.lower() for line in header for column, cell in line.cells.items()}
    columns: dict[int, dict[int, str]] = {}
    for at, line in enumerate(body):
        if not line.is_banner:
            for column, cell in line.cells.items():
                columns.setdefault(column, {})[at] = cell.text
    body = list(body)
    for column, texts in columns.items():
        kinds = {at: body[at].kinds[column] for at in texts}
        if names.get(column) in ("year", "yr", "fy") and all(map(_YEAR.fullmatch, texts.values())):
            settled = {at: (Kind.DATE, text[:4]) for at, text in texts.items()}
        elif _names_rows(names.get(column, ""), list(texts.values()), column - left, len(columns)):
            settled = {at: (Kind.TEXT, text) for at, text in texts.items()}
        else:
            settled = _as_values(texts, kinds) if column > left else {}
        for at, (kind, text) in settled.items():
            body[at] = _with_cell(body[at], column, kind, text)
    return body


def name_steps(lines: list[GridLine], left: int) -> list[GridLine]:
    """A first line such as "Week | 0 | 4 | 8" or "Dose (mg) | 10 | 20 | 40" heads its columns."""
    at = next((at for at, line in enumerate(lines[:-1]) if not line.is_banner), None)
    found = _STEP.fullmatch(lines[at].text) if at is not None and left in lines[at].cells else None
    if at is None or not found:
        return lines
    line = lines[at]
    steps = {column: cell.text for column, cell in line.cells.items() if column > left}
    if len(steps) < 3 or not all(map(_STEP_NUMBER.fullmatch, steps.values())):
        return lines
    if any(float(one) >= float(two) for one, two in pairwise(steps.values())):
        return lines
    for column, text in steps.items():
        line = _with_cell(line, column, Kind.TEXT, " ".join(filter(None, (found[1], text, found[2]))))
    rest = {column: cell for column, cell in line.cells.items() if column > left}
    return [*lines[:at], line._replace(cells=rest, kinds=dict.fromkeys(rest, Kind.TEXT)), *lines[at + 1 :]]


def with_figures(line: GridLine) -> GridLine:
    """A line in which "1 (Reference)" and "*0.6 (0.4, 0.9)" are figures, unless they name it."""
    for column, cell in list(line.cells.items())[1:]:
        if line.kinds[column] is Kind.TEXT and len(cell.text) < _LONGEST and _VALUE.fullmatch(cell.text):
            line = _with_cell(line, column, Kind.FIGURE, _MARKS.sub("", cell.text))
    return line


def _with_cell(line: GridLine, column: int, kind: Kind, text: str) -> GridLine:
    cell = line.cells[column]._replace(text=text)
    return line._replace(kinds=line.kinds | {column: kind}, cells=line.cells | {column: cell})


def _as_values(texts: dict[int, str], kinds: dict[int, Kind]) -> dict[int, tuple[Kind, str]]:
    """An interval is a figure. Among figures, "12.5E" is one with a flag, and "Ref" and "New" stand for none."""
    odd = {at: text for at, text in texts.items() if kinds[at] is not Kind.FIGURE and len(text) < _LONGEST}
    found = {at: (Kind.FIGURE, text) for at, text in odd.items() if INTERVAL.fullmatch(text)}
    if found or Kind.FIGURE in kinds.values():
        found |= {at: (Kind.BLANK, text) for at, text in odd.items() if text.lower() in _NO_VALUE}
        found |= {at: (Kind.FIGURE, flag[1]) for at, text in odd.items() if (flag := _FLAGGED.fullmatch(text))}
    return found


def _names_rows(name: str, texts: list[str], place: int, width: int) -> bool:
    """Whether a column of numbers tells the rows apart: events, old seasons, bands of age, or times after baseline."""
    if width < 3:
        return False
    if name in WORDS["classes"]:
        return any(map(_DISTANCE.search, texts)) and not any(text[-1].isdigit() for text in texts)
    if name in WORDS["keys"] and any(map(_SEASON.fullmatch, texts)):
        return True
    if place > 1 or len(texts) < 3:
        return False
    numbered = [text for text in texts if text[0] in "<>≤≥" or text[0].isdigit()]
    if 2 * len(numbered) > len(texts) and name.startswith("age") and all(map(_BAND.fullmatch, numbered)):
        return True
    # A column of values at the far left has no words in it.
    worded = [text for text in texts if not DIGIT.search(text) and len(text) > 3 and not is_total(text)]
    if place or not worded or len(numbered) < 2 or not all(text.isdecimal() for text in numbered):
        return False
    return all(text[0].isalpha() and text.lower() not in WORDS["missing"] for text in worded) and _rises(numbered)


def _rises(texts: list[str]) -> bool:
    numbers = [int(text) for text in dict.fromkeys(texts)]
    return numbers == sorted(numbers)
