"""Candidates as arrays: a profile for each, and a sparse matrix of their words."""

import struct
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain, starmap
from typing import Any, TypeVar

import numpy as np

from boundary_gate.engine.arrays import Array, code
from boundary_gate.engine.candidates.rows.frame import Frame
from boundary_gate.engine.lazy import chained
from boundary_gate.engine.profile import Kind, Profile, columns
from boundary_gate.engine.wording import Place, Wording, importance
from boundary_gate.language.parse.periods import When
from boundary_gate.sources.facts.calendar import Calendar

T = TypeVar("T", bound=Hashable)
SHARES = (Place.LABEL, Place.COLUMN, Place.SENTENCE, Place.CONTEXT, Place.NEAR)
"""The places in which a word also has its share of all the weight there, which follows the plain weights."""
RARITY = len(Place) + len(SHARES)
IMPORTANCE = RARITY + 1
_FIELD = {name: at for at, name in enumerate(Profile._fields)}
_REMEMBERED = 512
_pack_weights = struct.Struct(f"{len(Place)}f").pack
_PLACES = ("group", "line", "column", "series", "place")


@dataclass(eq=False)
class Table:
    """What figures may be about. Candidates with the same words, such as the years of one row, share a wording."""

    data: Array
    """A row for each field of `Profile`, and a column for each candidate."""
    origins: Sequence[Any]
    """What each candidate was made from. After a load from the cache, one is made when it is asked for."""
    kinds: list[Kind]
    periods: list[tuple[When | None, Calendar]]
    starts: Array
    """Where each wording's words start, and where the last one's end."""
    words: Array
    weights: Array
    """For each word: its weight in each `Place`, its `SHARES`, its `RARITY` in its document, and its `IMPORTANCE`."""
    vocabulary: frozenset[str]
    frames: Sequence[Frame] = ()
    """For one document's table: the rows that queries may be asked of."""
    shifts: Sequence[dict[str, float]] = ({},)
    """For each document, what was added to the numbers of its tables, lines and so on, to keep them apart."""
    parts: Sequence["Table"] = ()
    """For a table that serves one check: those that it is made of, which keep what they have worked out."""
    _timings: dict[When | None, Array] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.origins)

    @cached_property
    def all(self) -> Profile:
        return Profile(*self.data)

    def at(self, ids: Array, fields: Sequence[str] = ()) -> Profile:
        """Some candidates: all their fields, or only these."""
        if fields:
            return Profile(**{name: self.data[_FIELD[name]].take(ids) for name in fields})
        return Profile(*self.data.take(ids, axis=1))

    def timing(self, when: When | None) -> Array:
        """How well each of its periods answers a claim's."""
        if self.parts:
            return np.concatenate([part.timing(when) for part in self.parts])
        if (found := self._timings.get(when)) is None:
            if len(self._timings) > _REMEMBERED:
                self._timings.clear()
            found = np.array([calendar.compare(when, stated) for stated, calendar in self.periods], np.int8)
            self._timings[when] = found
        return found

    @cached_property
    def index(self) -> Profile:
        """The fields that point into its lists, as whole numbers."""
        return Profile(**{name: self.data[_FIELD[name]].astype(np.intp) for name in ("kind", "period", "wording")})

    @cached_property
    def mantissas(self) -> Array:
        """The logarithm of each value, whatever its scale of thousands; -9 for 0."""
        if self.parts:
            return np.concatenate([part.mantissas for part in self.parts])
        values = self.all.value
        return np.where(values == 0, -9, np.log10(np.abs(values) + 1e-12) % 3).astype(np.float32)

    @cached_property
    def postings(self) -> tuple[Array, Array, Array, Array]:
        """Its words in order, each with its wording, how much it says of that, and its share of the label."""
        # Sorting values is far quicker than sorting positions.
        order = np.sort(self.words << 31 | np.arange(len(self.words))) & (1 << 31) - 1
        owner = np.repeat(np.arange(len(self.starts) - 1), np.diff(self.starts))
        near, rarity = (self.weights[:, at].astype(np.float32) for at in (Place.NEAR, RARITY))
        shares = self.weights[:, len(Place) : len(Place) + 3].astype(np.float32) @ np.array([1.0, 0.6, 0.3], np.float32)
        return self.words[order], owner[order], (near * rarity)[order], shares[order]

    @cached_property
    def words_by_document(self) -> tuple[Array, Array]:
        """Its words in order, once for each document that has them, and those documents."""
        if self.parts:
            return self.parts[0].words_by_document
        documents = np.zeros(len(self.starts) - 1, np.int64)
        documents[self.index.wording] = self.all.document
        pairs = np.unique(self.words << 31 | np.repeat(documents, np.diff(self.starts)))
        return pairs >> 31, pairs & (1 << 31) - 1


class TableBuilder:
    """Collects the candidates of one document, or of one run."""

    def __init__(self) -> None:
        self.profiles: list[Profile] = []
        self.origins: list[Any] = []
        # Wordings are flattened as they come: a filing's would be most of the peak memory, and of the collector's work.
        self._said: list[str] = []
        self._weights = bytearray()
        self._starts = [0]
        self._kinds: dict[Kind, int] = {}
        self._periods: dict[tuple[When | None, Calendar], int] = {}

    def worded(self, wording: Wording) -> int:
        """The number for the `wording` of the profiles that have these words."""
        self._said += wording
        self._weights += b"".join(starmap(_pack_weights, wording.values()))
        self._starts.append(len(self._said))
        return len(self._starts) - 2

    def positions(self, kind: Kind, when: When | None, calendar: Calendar) -> dict[str, int]:
        """The fields of a profile that point into the table's lists."""
        return {"kind": _number(self._kinds, kind), "period": _number(self._periods, (when, calendar))}

    def kind_of(self, profile: Profile) -> Kind:
        return [*self._kinds][int(profile.kind)]

    def add(self, profile: Profile, origin: object) -> int:
        self.profiles.append(profile)
        self.origins.append(origin)
        return len(self.origins) - 1

    def build(self, frames: Sequence[Frame] = ()) -> Table:
        said, starts = self._said, np.array(self._starts, np.int64)
        weights, lengths = np.frombuffer(self._weights, np.float32).reshape(-1, len(Place)), np.diff(starts)
        numbers = {word: at for at, word in enumerate(dict.fromkeys(said))}
        which, data = np.fromiter(map(numbers.__getitem__, said), np.intp, len(said)), columns(self.profiles)
        words = np.fromiter(map(code, numbers), np.int64)[which]
        important = np.fromiter(map(importance, numbers), np.float32)[which]
        weights = _with_shares(Profile(*data), np.repeat(np.arange(len(lengths)), lengths), words, weights, important)
        kinds, periods = [*self._kinds], [*self._periods]
        return Table(data, self.origins, kinds, periods, starts, words, weights, frozenset(numbers), frames)


def _number(numbers: dict[T, int], key: T) -> int:
    return numbers.setdefault(key, len(numbers))


def _spread(keys: Array, units: Array, counted: Array) -> Array:
    """For each word, the number of different units (rows, say) in which its key is counted; at least 1.

    Keys count from 0, and a unit is no larger than a `code`, of either sign.
    """
    pairs = np.sort((keys[counted] << 33) + (units[counted].astype(np.int64) + (1 << 32)))
    counts = np.bincount(pairs[np.diff(pairs, prepend=-1) != 0] >> 33, minlength=len(keys))
    return np.maximum(counts[keys], 1)


def _with_shares(facts: Profile, owner: Array, words: Array, weights: Array, important: Array) -> Array:
    """A word that every row of a table has tells none of them apart, so it is a small share of any row's label."""
    first = np.zeros(int(facts.wording.max(initial=0)) + 1, np.int64)
    first[facts.wording.astype(np.int64)[::-1]] = np.arange(len(facts.wording))[::-1]
    group, line, header, name = (each[first[owner]] for each in (facts.group, facts.line, facts.header, facts.name))
    name = np.where(name == 0, -np.abs(line), name)  # a row that only has a date
    local, words = (np.unique(keys, return_inverse=True)[1] for keys in (group.astype(np.int64) << 32 | words, words))
    in_label, in_column = weights[:, Place.LABEL] > 0, weights[:, Place.COLUMN] > 0
    telling = {Place.LABEL: _spread(local, name, in_label), Place.COLUMN: _spread(local, header, in_column)}
    rarity = 1 / np.sqrt(1 + np.log(_spread(words, np.where(in_label, line, -group), weights[:, Place.NEAR] > 0.46)))
    shares = []
    for place in SHARES:
        mass = weights[:, place] * important * (telling[place] ** -0.4 if place in telling else rarity)
        shares.append(mass / np.maximum(np.bincount(owner, mass), 0.5)[owner])
    return np.column_stack([each.astype(np.float16) for each in (weights, *shares, rarity, important)])


def joined(tables: Sequence[Table]) -> Table:
    """The tables of several documents as one."""
    if len(tables) == 1:
        return tables[0]
    shifts = [dict.fromkeys(_PLACES, 0.0)]
    for table in tables[:-1]:
        sizes = {name: np.abs(table.data[_FIELD[name]]).max(initial=0) + 100 for name in _PLACES}
        shifts.append({name: shift + sizes[name] for name, shift in shifts[-1].items()})
    return _stacked(tables, [_moved(table, at, shifts[at]) for at, table in enumerate(tables)], shifts)


def extended(table: Table, more: Mapping[int, Table]) -> Table:
    """A table, followed by more candidates of some of its documents."""
    blocks = [table.data, *(_moved(each, document, table.shifts[document]) for document, each in more.items())]
    parts = [table, *more.values()]
    return replace(_stacked(parts, blocks, table.shifts), parts=parts)


def _moved(table: Table, document: int, shifts: dict[str, float]) -> Array:
    data = table.data.copy()
    data[_FIELD["document"]] = document
    for name, shift in shifts.items():
        data[_FIELD[name]] += shift * np.sign(data[_FIELD[name]])
    return data


def _stacked(tables: Sequence[Table], blocks: Sequence[Array], shifts: Sequence[dict[str, float]]) -> Table:
    data = np.concatenate(blocks, axis=1)
    lists = [(len(table.kinds), len(table.periods), len(table.starts) - 1) for table in tables]
    before = np.repeat(np.cumsum(lists, axis=0) - lists, list(map(len, tables)), axis=0)
    data[[_FIELD[name] for name in ("kind", "period", "wording")]] += before.T
    ends = np.cumsum([0, *(table.starts[-1] for table in tables[:-1])])
    starts = [np.zeros(1, np.int64), *(table.starts[1:] + end for table, end in zip(tables, ends, strict=True))]
    return Table(
        data,
        chained([table.origins for table in tables]),
        _flat(table.kinds for table in tables),
        _flat(table.periods for table in tables),
        np.concatenate(starts),
        np.concatenate([table.words for table in tables]),
        np.concatenate([table.weights for table in tables]),
        frozenset().union(*(table.vocabulary for table in tables)),
        shifts=shifts,
    )


def _flat(lists: Iterable[list[Any]]) -> list[Any]:
    return list(chain.from_iterable(lists))
