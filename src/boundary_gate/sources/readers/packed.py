"""The rows of a long table, held as one string for each column, and made into `Row`s only when they are asked for."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import overload

import numpy as np
from numpy.typing import ArrayLike, NDArray

from boundary_gate.model.document import Row
from boundary_gate.sources.readers.layout.grid_lines import grid_line
from boundary_gate.sources.readers.layout.words import DIGIT, Kind, bare_label
from boundary_gate.sources.readers.values import field_cell

END = "\0"
"""Ends each text of a column. Decoding leaves none in a source."""


class Texts(Sequence[str]):
    """Many short texts, at a few bytes more than their characters."""

    def __init__(self, joined: str) -> None:
        self.joined = joined
        characters = np.frombuffer(joined.encode("ascii", "replace"), np.uint8)
        self.ends = np.flatnonzero(characters == 0).astype(np.int32 if len(joined) < 2**31 else np.int64)

    @classmethod
    def of(cls, texts: Iterable[str]) -> "Texts":
        return cls("".join(f"{text.replace(END, '')}{END}" for text in texts))

    def __len__(self) -> int:
        return len(self.ends)

    def __iter__(self) -> Iterator[str]:
        return iter(self.joined.split(END)[:-1])

    @overload
    def __getitem__(self, at: int) -> str: ...
    @overload
    def __getitem__(self, at: slice) -> list[str]: ...
    def __getitem__(self, at: int | slice) -> str | list[str]:
        if isinstance(at, slice):
            return [self[each] for each in range(len(self))[at]]
        at = range(len(self))[at]
        return self.joined[self.ends[at - 1] + 1 if at else 0 : self.ends[at]]

    def coded(self) -> tuple["Texts", NDArray[np.int32]]:
        """The different texts in the order in which they come, and each one's number among those."""
        texts = list(self)
        numbers = dict(zip(dict.fromkeys(texts), range(len(texts)), strict=False))
        codes = np.fromiter(map(numbers.__getitem__, texts), np.int32, len(texts))
        return self if len(numbers) == len(texts) else Texts(END.join([*numbers, ""])), codes

    def changed(self, change: Callable[[str], str]) -> "Texts":
        """With a function of each text in its place. It is called once for each different text."""
        values, codes = self.coded()
        new = [*map(change, values)]
        return Texts(END.join([*map(new.__getitem__, codes.tolist()), ""]))


class PackedRows(Sequence[Row]):
    """Records, each on a numbered line."""

    def __init__(
        self, headers: Sequence[str], labels: Sequence[Texts], values: Sequence[Texts], lines: ArrayLike
    ) -> None:
        """`headers` are those of the label columns, and then those of the value columns."""
        self.headers, self.labels, self.values = tuple(headers), tuple(labels), tuple(values)
        self.lines = np.asarray(lines, np.int32)

    def __len__(self) -> int:
        return len(self.lines)

    @overload
    def __getitem__(self, at: int) -> Row: ...
    @overload
    def __getitem__(self, at: slice) -> tuple[Row, ...]: ...
    def __getitem__(self, at: int | slice) -> Row | tuple[Row, ...]:
        if isinstance(at, slice):
            return tuple(self[each] for each in range(len(self))[at])
        line = grid_line([field_cell(column[at]) for column in (*self.labels, *self.values)], None, 0)
        names: dict[str, str] = {}
        cells = [line.cells.get(len(self.labels) + column) for column in range(len(self.values))]
        for column, cell in line.cells.items():
            is_word = line.kinds[column] == Kind.TEXT and not DIGIT.search(cell.text)
            if column >= len(self.labels) and is_word:  # such as "pending" among amounts
                cells[column - len(self.labels)] = None
            if (column < len(self.labels) or is_word) and (name := bare_label(cell.text)):
                names.setdefault(name, self.headers[column])
        return Row(tuple(names), tuple(cells), (), f"line {self.lines[at]}", tuple(names.values()))

    def stored(self) -> dict[str, object]:
        """As JSON can hold it."""
        labels, values = ([column.joined for column in columns] for columns in (self.labels, self.values))
        return {"headers": self.headers, "labels": labels, "values": values, "lines": self.lines.tolist()}

    def __repr__(self) -> str:
        """The same for the same rows, since the digest of a source made from data is that of its `repr`."""
        return f"PackedRows({hashlib.sha256(repr(self.stored()).encode(errors='replace')).hexdigest()})"
