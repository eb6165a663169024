"""A document's table of candidates as arrays and JSON, and back.

A candidate's origin is kept as its address. When it is asked for, its row is unpacked or its passage is parsed again.
"""

from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from boundary_gate.engine.arrays import Array
from boundary_gate.engine.candidates.aggregates import Aggregate
from boundary_gate.engine.candidates.facts import add_tables, fact_table, formulas, label_sizes
from boundary_gate.engine.lazy import Lazy
from boundary_gate.engine.profile import Kind
from boundary_gate.engine.table import Table, TableBuilder
from boundary_gate.language.parse.periods import When
from boundary_gate.language.parse.units import Unit
from boundary_gate.sources.facts import FactIndex

_ARRAYS = ("data", "starts", "words", "weights")
_NOWHERE = (-1, -1)


def dump_table(index: FactIndex) -> tuple[dict[str, Any], dict[str, Array]]:
    """What JSON can hold, and the arrays."""
    table = index.prepared(fact_table)
    addresses = {entry: (part, at) for part in index.parts() for at, entry in enumerate(index.entries(part))}
    numbers = {id(origin): at for at, origin in enumerate(table.origins)}
    aggregates = {
        at: {**made._asdict(), "cells": [numbers[id(cell)] for cell in made.cells]}
        for at, made in enumerate(() if table.frames else table.origins)
        if isinstance(made, Aggregate)
    }
    rows = [] if table.frames else index.tables.dump()
    fields = {
        "kinds": table.kinds,
        "periods": [when for when, _ in table.periods],
        "vocabulary": sorted(table.vocabulary),
        "has_frames": bool(table.frames),
        "row_bytes": list(accumulate(map(len, rows), initial=0)),
        "aggregates": aggregates,
        "formulas": index.prepared(formulas),
    }
    long = index.tables.long
    found = [
        _NOWHERE if isinstance(it, Aggregate) or it.series.group in long else addresses[it] for it in table.origins
    ]
    arrays = {"addresses": np.array(found, np.int32), "label_sizes": index.prepared(label_sizes)}
    arrays["rows"] = np.frombuffer(b"".join(rows), np.uint8)
    return fields, arrays | {name: getattr(table, name) for name in _ARRAYS}


def restore_table(index: FactIndex, fields: dict[str, Any], arrays: dict[str, Array]) -> None:
    """Give an index the table that was dumped from an equal one."""
    index.tables.dumped = [arrays["rows"][start:end].tobytes() for start, end in pairwise(fields["row_bytes"])]
    # Frames hold parsed rows, so the tables of a document that has some are read again. Its passages are not.
    builder = TableBuilder()
    frames = add_tables(builder, index) if fields["has_frames"] else ()
    table = Table(
        origins=_origins(index, builder.origins, arrays["addresses"], fields["aggregates"]),
        kinds=[_kind(*kind) for kind in fields["kinds"]],
        periods=[(when and When(*when), index.calendar) for when in fields["periods"]],
        vocabulary=frozenset(fields["vocabulary"]),
        frames=frames,
        **{name: arrays[name] for name in _ARRAYS},  # type: ignore[arg-type]
    )
    index.provide({fact_table: table, formulas: fields["formulas"], label_sizes: arrays["label_sizes"]})


def _kind(unit: Any, shown_in: float | None, fraction: bool, currency: Any) -> Kind:
    return Kind(unit and Unit(*unit), shown_in, fraction, currency and Unit(*currency))


def _origins(index: FactIndex, first: Sequence[Any], addresses: Array, aggregates: dict[str, Any]) -> Lazy:
    def origin(number: int) -> Any:
        if number < len(first):
            return first[number]
        if made := aggregates.get(str(number)):
            cells = [origins[cell] for cell in made["cells"]]
            return Aggregate(**made | {"cells": cells, "ids": np.array(made["ids"], np.int64)})
        part, at = addresses[number].tolist()
        return index.entries(part)[at]

    origins = Lazy(len(addresses), origin)
    return origins
