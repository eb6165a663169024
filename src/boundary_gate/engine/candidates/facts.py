"""A document's facts as a table of candidates."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from boundary_gate.engine.arrays import Array, code
from boundary_gate.engine.candidates.aggregates import Aggregate, add_across_periods
from boundary_gate.engine.candidates.cells import add_table, of_entry
from boundary_gate.engine.candidates.rows.asked import add_standing
from boundary_gate.engine.candidates.rows.frame import Frame
from boundary_gate.engine.candidates.rows.framing import Part, frames_of
from boundary_gate.engine.candidates.rows.long import long_frame
from boundary_gate.engine.candidates.rows.placing import Results
from boundary_gate.engine.nearness import figure_wording
from boundary_gate.engine.profile import (
    figure_profile,
    of_unit,
)
from boundary_gate.engine.table import Table, TableBuilder
from boundary_gate.engine.wording import Place, add, label_words, number_word
from boundary_gate.language.parse.vocabulary import root
from boundary_gate.sources.facts import FactIndex
from boundary_gate.sources.facts.entries import Entry, Series

_LONGEST_CAPTION = 300
_FEW_TABLES = 12


def fact_table(index: FactIndex) -> Table:
    """Every fact of a document, with the frames that queries over its rows are answered from."""
    builder = TableBuilder()
    frames = add_tables(builder, index)
    for at in range(len(index.document.passages)):
        _add_passage(builder, index, index.prose.read(at))
    return builder.build(frames)


def label_sizes(index: FactIndex) -> Array:
    """For each of a document's candidates, how many terms its label and its heading have."""
    origins = index.prepared(fact_table).origins
    sizes = (len(it.series.name) + len(it.series.heading) if isinstance(it, Entry) else 0 for it in origins)
    return np.fromiter(sizes, np.int32)


def formulas(index: FactIndex) -> dict[str, list[int]]:
    """A document's aggregates, by their formula."""
    found = defaultdict(list)
    for at, made in enumerate(index.prepared(fact_table).origins):
        if isinstance(made, Aggregate):
            found[made.formula].append(at)
    return dict(found)


def add_tables(builder: TableBuilder, index: FactIndex) -> list[Frame]:
    """Add a document's cells and standing totals, and return its frames."""
    parts, long = [], []
    for group, table in enumerate(index.document.tables):
        is_long = group in index.tables.long
        series = (
            index.tables.long_row(group, 0)[1] if is_long else [it for it in index.tables.of_group(group) if it.entries]
        )
        captions = (*table.stub, *table.headings[-2:], table.before[-_LONGEST_CAPTION:])
        title = sorted(map(root, series[0].title)) if series else []
        title += [word for caption in captions for word in label_words(caption)]
        if is_long:
            long.append(long_frame(builder, index, group, title))
            continue
        parts.append(Part(group, table, add_table(builder, index, table.rows, series, title), title))
        add_across_periods(builder, parts[-1].cells, index.calendar)
    frames = list(frames_of(parts, index))
    for cell in (cell for frame in frames for cell in frame.naming):
        builder.profiles[cell] = builder.profiles[cell]._replace(in_label=1)
    # Asking each of a long report's tables about each figure would cost far more than it finds.
    if sum(not frame.records for frame in frames) > _FEW_TABLES:
        results = Results(builder, builder.origins)
        for frame in frames:
            add_standing(frame, results)
        frames = []
    return [*frames, *long]


def _add_passage(builder: TableBuilder, index: FactIndex, passage: Sequence[Series]) -> None:
    lines: dict[int, int] = {}
    for series in passage:
        assert series.figure
        wording = figure_wording(series.figure)
        add(wording, [word for word in sorted(map(root, series.title)) if word not in wording], Place.CONTEXT, 0.5, 0.2)
        number = len(builder.origins) + 1
        place = {"line": lines.setdefault(id(series.figure.tokens), number), "series": number}
        fields = of_entry(builder, index, series.entries[0])
        fields["in_label"] |= series.figure.describes
        builder.add(
            figure_profile(series.figure)._replace(wording=builder.worded(wording), **place, **fields),
            series.entries[0],
        )
        for part in series.parts:
            own = of_entry(builder, index, part) | of_unit(part.unit) | {"number": code(number_word(part.number))}
            builder.add(builder.profiles[-1]._replace(**own | {"in_label": 1}), part)
