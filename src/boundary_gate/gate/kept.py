"""A run's own sources as text, which the audit log can keep and a replay can read again."""

from collections.abc import Iterable, Iterator
from weakref import WeakKeyDictionary

from boundary_gate.model.document import Document, Passage, Table
from boundary_gate.sources.source import Source

_originals: WeakKeyDictionary[Source, str] = WeakKeyDictionary()


def from_text(text: str, *, name: str, query: str | None = None) -> Source:
    """`Source.from_text`, for a source whose text the log should keep exactly."""
    source = Source.from_text(text, name=name, query=query)
    # A reader takes SQL above a result for its query.
    _originals[source] = f"{query.strip()}\n\n{text}" if query and text.strip() else text
    return source


def as_text(source: Source) -> str:
    """The source's own text where that is known, or else what was read from it, as Markdown."""
    if source in _originals:
        return _originals[source]
    return "\n\n".join(block for index in source._indexes for block in _blocks(index.document) if block)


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
