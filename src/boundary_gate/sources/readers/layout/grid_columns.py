"""Which columns of a grid label its rows, and which hold values."""

import re
from collections import Counter
from itertools import pairwise

from boundary_gate.sources.readers.layout.grid_lines import GridLine, is_stray_section
from boundary_gate.sources.readers.layout.words import DIGIT, WORDS, Kind, has_period, has_quarter, is_total, words_of
from boundary_gate.sources.readers.values import is_year

_NAME_PARTS = re.compile(r"[A-Z]?[a-z]+|[A-Z]+|#")
_ORDINAL = re.compile(r"\d+(?:st|nd|rd|th)\b")
_REFERENCE = re.compile(r"\d\d?[a-z]?")


def sort_columns(header: list[GridLine], body: list[GridLine], left: int) -> tuple[list[int], list[int]]:
    """The label columns and the value columns. Cross-references and row numbers are neither."""
    kinds: dict[int, list[Kind]] = {}
    texts: dict[int, list[str]] = {}
    for line in body:
        if not (line.is_banner and left in line.cells) and not is_stray_section(line):
            for column, kind in line.kinds.items():
                text = line.cells[column].text
                kinds.setdefault(column, []).append(
                    Kind.TEXT if kind is Kind.MEASURE and _ORDINAL.match(text) else kind
                )
                texts.setdefault(column, []).append(text)
    for column, held in kinds.items():
        if column > left and Kind.TEXT in held and (Kind.FIGURE in held or Kind.BLANK in held):
            kinds[column] = [Kind.BLANK if is_withheld(text) else held[at] for at, text in enumerate(texts[column])]
            if Kind.FIGURE in held:
                said = zip(texts[column], kinds[column], strict=True)
                kinds[column] = [Kind.BLANK if text.lower() in WORDS["answers"] else kind for text, kind in said]
    names = {column: cell.text for line in header for column, cell in line.cells.items()}
    uses = Counter(names.values())
    last = max((column for column, held in kinds.items() if Kind.FIGURE in held), default=0)
    labels: list[int] = []
    values: list[int] = []
    for column, held in sorted(kinds.items()):
        name = names.get(column, "")
        is_reference = (
            column > left and name.lower() in WORDS["references"] and Kind.TEXT not in held and len(kinds) > 2
        )
        if is_reference and (column < last or all(map(_REFERENCE.fullmatch, texts[column]))):
            continue
        if column == left and len(kinds) > 1 and header and _numbers_rows(name, texts[column]):
            continue
        # A word that heads several columns, as "Quarter" does under "First" and "Second", is not a key.
        is_key = uses[name] == 1 and _is_key(name, texts[column]) and not _sums_quarters(names, column, texts[column])
        (values if _holds_values(held, name, column > left, len(kinds) == 1) and not is_key else labels).append(column)
    if not values:
        # With no column of figures, any that there are stand inside the texts.
        cut = 1 if len(labels) > 1 else 0
        return labels[:cut], labels[cut:]
    if not labels and len(values) > 1 and _names_rows(texts[values[0]]):
        return values[:1], values[1:]
    return labels, values


def is_withheld(text: str) -> bool:
    """Whether a text among figures stands for one that is not given."""
    return text.lower() in WORDS["withheld"]


def _holds_values(held: list[Kind], name: str, is_inner: bool, is_alone: bool) -> bool:
    numbers = held.count(Kind.FIGURE) + (held.count(Kind.MEASURE) if is_inner or is_alone else 0)
    texts = held.count(Kind.TEXT) + held.count(Kind.MEASURE) * (not is_inner)
    if is_inner and name.lower() in WORDS["classes"] and Kind.FIGURE not in held:
        return False
    if numbers:
        return numbers >= texts if is_inner else numbers > len(held) / 2
    return is_inner and ((Kind.BLANK in held and not texts) or (has_period(name) and not _is_year_key(name)))


def _sums_quarters(names: dict[int, str], column: int, texts: list[str]) -> bool:
    """After "Q3" and "Q4", a column "Year" or "FY" holds totals."""
    return all(has_quarter(names.get(column - back, "")) for back in (1, 2)) and not all(map(is_year, texts))


def _is_year_key(name: str) -> bool:
    return not DIGIT.search(name) and [part.lower() for part in _NAME_PARTS.findall(name[:60])][-1:] == ["year"]


def _is_key(name: str, texts: list[str]) -> bool:
    parts = [part.lower() for part in _NAME_PARTS.findall(name[:60])]
    if not parts or parts[-1] not in WORDS["keys"] or DIGIT.search(name):
        return False
    if parts[-1] not in WORDS["codes"] and not WORDS["key_leads"].issuperset(parts[:-1]):
        return _is_year_key(name) and all(map(is_year, texts))
    return all(text.replace("-", "").isalnum() for text in texts)


def _numbers_rows(name: str, texts: list[str]) -> bool:
    """As the index that a DataFrame is saved with does."""
    return name.lower() in ("", "index") and len(texts) > 1 and all(text == str(at) for at, text in enumerate(texts))


def _names_rows(texts: list[str]) -> bool:
    """Bands name their rows. So do small whole numbers that count up, such as floors or ages."""
    if any(not WORDS["band_words"].isdisjoint(words_of(text)) for text in texts):
        return len(set(texts)) == len(texts)
    numbers = [int(text) for text in texts if text.isdecimal() and len(text) < 4]
    if len(texts) < 4 or not all(text.isdecimal() or is_total(text) for text in texts) or len(numbers) < len(texts) - 1:
        return False
    steps = [two - one for one, two in pairwise(numbers)]
    return set(steps) == {1} or _rise_in_runs(numbers)


def _rise_in_runs(numbers: list[int]) -> bool:
    """As the ages 1, 5, 10 do, once for men and again for women."""
    run = numbers[: len(set(numbers))]
    return run == sorted(run) and numbers == run * (len(numbers) // len(run)) and len(numbers) > len(run) > 2


def fill_down(body: list[GridLine], labels: list[int]) -> list[GridLine]:
    """Repeat a group's label where it is written once for several rows, which the next label column tells apart."""
    body = list(body)
    for outer, inner in reversed(list(pairwise(labels))):
        rows = [at for at, line in enumerate(body) if inner in line.cells and not line.is_banner]
        written = [body[at].cells.get(outer) for at in rows]
        if not rows or not written[0] or all(written) or not _is_grouped(body, rows, outer, inner):
            continue
        for above, at in pairwise(rows):
            line, source = body[at], body[above]
            is_grand_total = at == rows[-1] and is_total(line.cells[inner].text)
            if outer in source.cells and min(line.cells) > outer and above == at - 1 and not is_grand_total:
                cells = {outer: source.cells[outer]} | line.cells
                body[at] = line._replace(cells=cells, kinds={outer: source.kinds[outer]} | line.kinds)
    return body


def _is_grouped(body: list[GridLine], rows: list[int], outer: int, inner: int) -> bool:
    """Where a label is written again on the next row, an empty cell is only a gap."""
    cells = [body[at].cells.get(outer) for at in rows]
    if any(one and two and one.text == two.text for one, two in pairwise(cells)):
        return False
    recurs = len({body[at].cells[inner].text for at in rows}) < len(rows)
    is_calendar = all(is_year(cell.text) for cell in cells if cell) and all(
        has_quarter(text := body[at].cells[inner].text) or text.lower() in WORDS["months"] for at in rows
    )
    return recurs or is_calendar or 2 * cells.count(None) >= len(rows)
