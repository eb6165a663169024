"""A run's own sources, as the audit log keeps them and a replay reads them again."""

from collections.abc import Iterable, Iterator
from functools import partial
from weakref import WeakKeyDictionary

from boundary_gate.gate import readings
from boundary_gate.gate.log import SourceHash
from boundary_gate.model.document import Document, Passage, Table
from boundary_gate.sources.source import Source

_originals: WeakKeyDictionary[Source, str] = WeakKeyDictionary()


def from_text(text: str, *, name: str, query: str | None = None) -> Source:
    """`Source.from_text`, for a source whose text the log should keep exactly."""
    source = Source.from_text(text, name=name, query=query)
    # A reader takes SQL above a result for its query.
    _originals[source] = f"{query.strip()}\n\n{text}" if query and text.strip() else text
    return source


def logged(source: Source, *, whole: bool, superseded: bool) -> SourceHash:
    """Its entry in the log. A whole one has its own text where that is known, or else what was read from it."""
    entry = partial(SourceHash, name=source.name, sha256=source.sha256, superseded=superseded)
    if not whole:
        return entry()
    if source in _originals:
        return entry(text=_originals[source])
    markdown = "\n\n".join(block for index in source._indexes for block in _blocks(index.document) if block)
    return entry(text=markdown, reading=readings.dump(source))


def restored(entry: SourceHash) -> Source:
    """The source that was logged whole."""
    if entry.reading is None:
        return Source.from_text(entry.text or "", name=entry.name)
    return readings.load(entry.reading, name=entry.name, sha256=entry.sha256)


def _blocks(document: Document) -> Iterator[str]:
    headings: tuple[str, ...] = ()
    said = {passage.text for passage in document.passages}
    parts: list[Passage | Table] = [*document.passages, *document.tables]
    for part in parts:
        if part.headings != headings:
            headings = part.headings
            yield from (f"{'#' * min(level, 6)} {heading}" for level, heading in enumerate(headings, 1))
        if isinstance(part, Table):
            # A caption gives its table a scale or a period, but its own figures must not count twice.
            yield "" if part.before in said and len(part.before) > 200 else part.before
            yield "\n".join(_table(part))
        else:
            yield part.text


def _table(table: Table) -> Iterator[str]:
    width = max((len(row.sections) + len(row.labels) for row in table.rows), default=0)
    stub = list(table.stub) if len(table.stub) == width else [" ".join(table.stub), *[""] * width][:width]
    yield _line([*stub, *map(" ".join, table.columns)])
    yield _line(["---"] * (width + len(table.columns)))
    for row in table.rows:
        labels = [*[""] * width, *row.sections, *row.labels]
        yield _line([*labels[len(labels) - width :], *(cell.text if cell else "" for cell in row.cells)])


def _line(cells: Iterable[str]) -> str:
    return "| " + " | ".join(" ".join(cell.split()).replace("|", "\\|") for cell in cells) + " |"
