"""A long table of records as arrays, so that only the rows which a check asks for have to be parsed."""

import re
import zlib
from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from boundary_gate.language.parse.numerals import DecimalMark
from boundary_gate.language.parse.periods import When
from boundary_gate.model.document import Cell, Row, Table
from boundary_gate.sources.facts.cells import cell_figures, label_headers, read_labels
from boundary_gate.sources.facts.columns import period_of
from boundary_gate.sources.readers.packed import END, PackedRows, Texts

LONG = 500
"""The most records of a table whose cells are all parsed."""
_AFFIXES = re.compile(r"-?([$€£¥₹]?)-?\d[\d.,]*( ?%| ?[A-Za-z]{1,5}|)")
_TIME_OF_DAY = re.compile(r"[T ]\d\d?:\d\d[^\0]*+")
_ISO_DAY = re.compile(r"((?:19|20)\d\d)-(0[1-9]|1[0-2])-(0[1-9]|[12]\d|3[01])")
_NOT_SPELLING = re.compile(r"[^\w\0]++|_")
_SAMPLED = 40


def spelling(text: str) -> str:
    """A name as it is looked up: "INV-7300" and "inv 7300" are the same."""
    return _NOT_SPELLING.sub("", text.lower())


class Names:
    """Finds which of many texts are spelt like a phrase."""

    def __init__(self, texts: Texts) -> None:
        self._texts = texts
        spelt = spelling(texts.joined).encode(errors="replace").split(END.encode())[:-1]
        hashes = np.fromiter(map(zlib.crc32, spelt), np.uint32, len(spelt))
        self._order = np.argsort(hashes).astype(np.int32)
        self._hashes = hashes[self._order]

    def find(self, phrase: str) -> list[int]:
        spelt = spelling(phrase)
        key = np.uint32(zlib.crc32(spelt.encode(errors="replace")))
        found = self._order[self._hashes.searchsorted(key) : self._hashes.searchsorted(key, "right")]
        return sorted(at for at in found.tolist() if spelling(self._texts[at]) == spelt)


class Labels(NamedTuple):
    """A column of labels."""

    header: str
    values: Texts
    codes: NDArray[np.int32]
    """For each row, the number of its value."""
    names: Names

    @classmethod
    def of(cls, header: str, texts: Texts) -> "Labels":
        values, codes = texts.coded()
        return cls(header, values, codes, Names(values))


class LongTable:
    """The labels, periods and numbers of a table's rows."""

    def __init__(self, table: Table, mark: DecimalMark | None) -> None:
        rows = table.rows
        if isinstance(rows, PackedRows):
            labels, self.texts = list(zip(rows.headers, rows.labels, strict=False)), list(rows.values)
        else:
            labels = [(header, Texts.of(texts)) for header, texts in label_columns([(table, row) for row in rows])]
            self.texts = [
                Texts.of(_as_written(row.cells[at], mark) if at < len(row.cells) else "" for row in rows)
                for at in range(len(table.columns))
            ]
        dated = [_holds_dates(table, *column) for column in labels]
        self.labels = [Labels.of(*column) for column, is_dated in zip(labels, dated, strict=True) if not is_dated]
        dates = [column for column, is_dated in zip(labels, dated, strict=True) if is_dated]
        self.periods, self.period_codes = _periods(table, dates, len(rows))
        self.numbers = [_numbers(texts, mark) for texts in self.texts]
        """For each value column: its numbers as printed, with NaN for a gap; `None` if their units differ."""


def label_columns(rows: Sequence[tuple[Table, Row]]) -> list[tuple[str, list[str]]]:
    """The rows' sections and labels by column, each with its header. A row that lacks one has "" there."""
    found: dict[tuple[str, int], list[str]] = defaultdict(lambda: [""] * len(rows))
    for at, (table, row) in enumerate(rows):
        if row.sections:
            found["", -1][at] = row.sections[-1]
        headers = label_headers(table, row)
        for place, (header, label) in enumerate(zip(headers, row.labels, strict=True)):
            # A record and its parent may each have a "name".
            found[header, headers[:place].count(header) if header else place][at] = label
    return [(header, labels) for (header, _), labels in found.items()]


def _as_written(cell: Cell | None, mark: DecimalMark | None) -> str:
    if cell is None or cell.number is None:
        return cell.text if cell else ""
    return format(cell.number, "f").replace(".", mark or ".")


def _sample(texts: Texts) -> list[str]:
    return [text for text in texts[:: len(texts) // _SAMPLED + 1] if text]


def _holds_dates(table: Table, header: str, texts: Texts) -> bool:
    sample = [_TIME_OF_DAY.sub("", text) for text in _sample(texts)[::4]]
    read = [read_labels(table, Row((text,), (), label_headers=(header,)))[0] for text in sample]
    return 2 * sum(bool(each.periods) and not each.terms for each in read) > len(read)


def _periods(table: Table, dates: list[tuple[str, Texts]], size: int) -> tuple[list[When | None], NDArray[Any]]:
    """The different periods of the rows, and each row's number among them."""
    days = [Texts(_TIME_OF_DAY.sub("", texts.joined)).coded() for _, texts in dates]
    headers, codes, firsts = tuple(header for header, _ in dates), np.zeros(size, np.int64), np.zeros(1, np.int64)
    for values, own in days:
        _, firsts, codes = np.unique(codes * len(values) + own, return_index=True, return_inverse=True)

    def period(labels: tuple[str, ...]) -> When | None:
        if len(labels) == 1 and (day := _ISO_DAY.fullmatch(labels[0])):
            return When(int(day[1]), month=int(day[2]), day=int(day[3]))
        return period_of(read_labels(table, Row(labels, (), label_headers=headers)))

    return [period(tuple(values[own[row]] for values, own in days)) for row in firsts.tolist()], codes.astype(np.int32)


def _numbers(texts: Texts, mark: DecimalMark | None) -> NDArray[np.float64] | None:
    """Cells that are written like most of their column are converted all at once, and the others one by one."""
    shapes = Counter(found.groups() for text in _sample(texts) if (found := _AFFIXES.fullmatch(text)))
    unscaled = (shape for shape, _ in shapes.most_common() if _number("1".join(shape), mark)[0] == 1)
    before, after = next(unscaled, ("", ""))
    point, comma = (",", ".") if mark == "," else (".", ",")
    digits = rf"(?:\d{{1,3}}(?:\{comma}\d{{3}})++|\d++)(?:\{point}\d++)?"
    odd = re.compile(rf"\0(?!-?{re.escape(before)}{digits}{re.escape(after)}\0)[^\0]*+(?=\0)", re.ASCII)
    at = np.searchsorted(texts.ends, [found.start() for found in odd.finditer(END + texts.joined)])
    plain = odd.sub(f"{END}0", END + texts.joined)[1:] if len(at) else texts.joined
    for old, new in ((before, ""), (after, ""), (comma, ""), (point, ".")):
        plain = plain.replace(old, new) if old else plain
    numbers = np.fromiter(map(float, plain.split(END)[:-1]), np.float64, len(texts))
    units = {_number(f"{before}1{after}", mark)[1]} if len(at) < len(texts) else set()
    for row in at.tolist():
        numbers[row], unit = _number(texts[row], mark)
        units.add(unit)
    return numbers if len(units - {None}) < 2 else None


@lru_cache(maxsize=1024)
def _number(text: str, mark: DecimalMark | None) -> tuple[float, object]:
    quantities = cell_figures(text, mark) if text else []
    if len(quantities) != 1 or quantities[0].qualifier in ("over", "under"):
        return np.nan, None
    (quantity,) = quantities
    return quantity.size * (quantity.scale or 1) * (-1 if quantity.sign < 0 or quantity.bracketed else 1), quantity.unit
