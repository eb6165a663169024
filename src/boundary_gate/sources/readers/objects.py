"""Python data as documents. Retrieved texts are kept apart by origin, so one company's never speaks for another."""

import re
from collections.abc import Callable, Mapping
from decimal import Decimal
from numbers import Real
from typing import Any, NamedTuple

from boundary_gate.model.document import Document
from boundary_gate.model.errors import SourceError
from boundary_gate.model.limits import Limits
from boundary_gate.sources.readers.fields import words
from boundary_gate.sources.readers.json import embedded_json
from boundary_gate.sources.readers.layout.outline import OPENING
from boundary_gate.sources.readers.literals import printed_data
from boundary_gate.sources.readers.plain import Node, Plain
from boundary_gate.sources.readers.queries import Query
from boundary_gate.sources.readers.tree import read_tree

ReadText = Callable[[str, str, Query | None], list[Document]]

_ORIGIN_KEYS = (
    "source",
    "file_path",
    "file_name",
    "filename",
    "file",
    "doc",
    "document",
    "url",
    "company",
    "entity",
    "ticker",
    "title",
)
# The rest of a loader's metadata (creation date, producer, score) is about the file and not about its figures.
_TELLING_WORDS = frozenset(
    {
        "title",
        "section",
        "header",
        "company",
        "entity",
        "ticker",
        "year",
        "period",
        "quarter",
        "currency",
        "unit",
        "scale",
    }
)
_TEXT_KEYS = ("text", "content", "document", "chunk")
_MATCH_KEYS = frozenset({*_TEXT_KEYS, "metadata", "id", "chunk_id", "score", "distance", "similarity", "rank"})
_URL_SECRETS = re.compile(r"(?<=://)[^/@]*+@|[?#].*")


class _Retrieved(NamedTuple):
    text: str
    metadata: Mapping[Any, Any]


class _Collector(Plain):
    """Sets retrieved documents aside, wherever they stand in the data."""

    def __init__(self, name: str, limits: Limits) -> None:
        def embedded(text: str) -> object:
            if (parsed := embedded_json(text)) is not text:
                return parsed
            printed = printed_data(text, name, limits) if text.startswith(("[(", "[{", "{'")) else None
            return printed[0] if printed and len(printed) == 1 else text

        super().__init__(name, limits, embedded)
        self.retrieved: list[_Retrieved] = []

    def convert_container(self, value: Any, depth: int) -> Node:
        is_scored = isinstance(value, tuple) and len(value) == 2 and isinstance(value[1], Real)
        if found := _as_retrieved(value[0] if is_scored else value):
            self.count_text(found.text)
            self.retrieved.append(found)
            return None
        return super().convert_container(value, depth)


def documents_from_objects(
    data: object, name: str, limits: Limits, read_text: ReadText, query: Query | None
) -> list[Document]:
    collector = _Collector(name, limits)
    tree = collector.convert(data)
    if isinstance(tree, str):
        documents = read_text(tree, name, query)
    else:
        documents = [read_tree(tree, name, limits, lambda text, asked: read_text(text, name, asked), query)]
    if collector.retrieved:
        documents = [document for document in documents if document.tables or document.passages]
    origins: dict[str, list[_Retrieved]] = {}
    for item in collector.retrieved:
        if item.text.strip():
            origins.setdefault(_origin(item.metadata), []).append(item)
    for origin, items in origins.items():
        documents.append(_read_retrieved(items, f"{name} ({origin})" if origin else name, read_text))
    documents = [document for document in documents if document.tables or document.passages or document.opening]
    unread = tuple(f"{name} holds a value of type {kind}, which cannot be read." for kind in collector.unread_types)
    if unread and not documents:
        raise SourceError(" ".join(unread))
    documents = documents or [Document(name)]
    return [documents[0]._replace(warnings=unread + documents[0].warnings), *documents[1:]]


def _as_retrieved(value: object) -> _Retrieved | None:
    """A LangChain document, the dict that one was saved as, or a vector store's match."""
    if isinstance(value, Mapping):
        text, metadata = value.get("page_content"), value.get("metadata")
        if text is None and isinstance(metadata, Mapping) and value.keys() <= _MATCH_KEYS:
            text = next((part[key] for part in (value, metadata) for key in _TEXT_KEYS if key in part), None)
    else:
        text, metadata = getattr(value, "page_content", None), getattr(value, "metadata", None)
    if not isinstance(text, str):
        return None
    return _Retrieved(text.encode(errors="replace").decode(), metadata if isinstance(metadata, Mapping) else {})


def _origin(metadata: Mapping[Any, Any]) -> str:
    origin = next((str(metadata[key]) for key in _ORIGIN_KEYS if metadata.get(key)), "")
    return _URL_SECRETS.sub("", origin) if "://" in origin else origin


def _read_retrieved(items: list[_Retrieved], name: str, read_text: ReadText) -> Document:
    counts_from_zero = any(item.metadata.get("page") == 0 for item in items)
    parts = []
    for part, metadata in ((part, item.metadata) for item in items for part in read_text(item.text, name, None)):
        page = _page(metadata, counts_from_zero)
        told = tuple(
            f"{key}: {value}"
            for key, value in metadata.items()
            if value and isinstance(value, str | int | Decimal) and _TELLING_WORDS.intersection(words(str(key)))
        )
        tables = tuple(table._replace(headings=told + table.headings, page=page) for table in part.tables)
        passages = tuple(passage._replace(headings=told + passage.headings, page=page) for passage in part.passages)
        parts.append(Document(name, tables, passages, "\n".join([*told, part.opening]), part.warnings))
    return Document(
        name,
        tuple(table for part in parts for table in part.tables),
        tuple(passage for part in parts for passage in part.passages),
        "\n\n".join(part.opening for part in parts)[:OPENING],
        tuple(warning for part in parts for warning in part.warnings),
    )


def _page(metadata: Mapping[Any, Any], counts_from_zero: bool) -> int | None:
    """LangChain's PDF loaders count `page` from 0, and give `total_pages` or `page_label` beside it."""
    page = metadata.get("page")
    if isinstance(page, int | Decimal):
        return int(page) + (counts_from_zero or "total_pages" in metadata or "page_label" in metadata)
    page = metadata.get("page_number")
    return int(page) if isinstance(page, int | Decimal) else None
