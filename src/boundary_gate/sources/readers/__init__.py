"""Turns a file, a text or Python data into a `Document`. A reader and its library are imported when first used."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from boundary_gate.model.document import Document
from boundary_gate.model.errors import GateError, SourceError
from boundary_gate.model.limits import Limits, check_limit
from boundary_gate.sources.readers.decoding import decode, tidy
from boundary_gate.sources.readers.formats import SUFFIXES, Format, binary_format, check_values, text_format, unfenced

if TYPE_CHECKING:
    from boundary_gate.sources.readers.queries import Query


class _BlankError(SourceError):
    """Fatal for a file, but not for one string among data."""


def is_supported(suffix: str) -> bool:
    """Whether a file found in a folder is worth opening. One with no suffix is told by its content."""
    return not suffix or suffix.lower() in SUFFIXES


def read_bytes(
    data: bytes,
    name: str,
    suffix: str,
    limits: Limits,
    *,
    encoding: str | None = None,
    served_as: str | None = None,
    hidden: bool = False,
) -> list[Document]:
    """Read a file's content. Every file, in a folder or downloaded, is parsed here and nowhere else."""
    check_limit(limits, "max_bytes", len(data), name)
    if not data:
        raise SourceError(f"{name} is empty.")
    claimed = SUFFIXES.get(suffix.lower())
    with _as_source_error(name):
        if found := binary_format(data, name, claimed, limits):
            return _finished([_not_blank(_read_binary(data, name, found, limits, hidden))])
        text = decode(data, name, encoding, served_as)
        if not unfenced(text).strip():
            raise SourceError(f"{name} is empty.")
        return _finished(_read_text(text, name, claimed, limits, None))


def read_string(text: str, name: str, limits: Limits, query: str | None = None) -> list[Document]:
    """Read text in whichever format it turns out to have. Blank text, as a search that finds nothing gives, is fine."""
    with _as_source_error(name):
        return _finished(_read_text(tidy(text), name, None, limits, _parsed(query)))


def read_objects(data: object, name: str, limits: Limits, query: str | None = None) -> list[Document]:
    """Read Python data: one document, or one for each origin of retrieved texts."""
    with _as_source_error(name):
        return _finished(_read_data(data, name, limits, _parsed(query)))


def _parsed(query: str | None) -> "Query | None":
    from boundary_gate.sources.readers.queries import read_query

    return read_query(query) if query else None


def _finished(documents: list[Document]) -> list[Document]:
    from boundary_gate.sources.readers.missing import without_missing

    return [without_missing(document) for document in documents]


def _read_binary(data: bytes, name: str, found: Format, limits: Limits, hidden: bool) -> Document:
    if found is Format.PDF:
        from boundary_gate.sources.readers.pdf import read_pdf

        return read_pdf(data, name, max_pages=limits.max_pages)
    if found is Format.DOCX:
        from boundary_gate.sources.readers.word import read_word

        return read_word(data, name, limits)
    from boundary_gate.sources.readers.workbook import read_workbook

    return read_workbook(data, name, found, limits, hidden=hidden)


def _read_data(data: object, name: str, limits: Limits, query: "Query | None") -> list[Document]:
    from boundary_gate.sources.readers.objects import documents_from_objects

    def read_text(text: str, origin: str, asked: "Query | None") -> list[Document]:
        try:
            return _read_text(tidy(text), origin, None, limits, asked)
        except _BlankError:
            return []

    return documents_from_objects(data, name, limits, read_text, query)


def _read_text(text: str, name: str, claimed: Format | None, limits: Limits, query: "Query | None") -> list[Document]:
    from boundary_gate.sources.readers.literals import printed_data
    from boundary_gate.sources.readers.tagged import log_records
    from boundary_gate.sources.readers.xml import xml_data

    text = unfenced(text)
    check_values(text, name, limits)
    found = text_format(text, name, claimed)
    if found is Format.JSON:
        from boundary_gate.sources.readers.json import parse_json

        data, warnings = parse_json(text, name, limits)
        return _warned(_read_data(data, name, limits, query), warnings)
    if (printed := printed_data(text, name, limits)) is not None:
        return _read_data(printed[0] if len(printed) == 1 else printed, name, limits, query)
    if found is not Format.HTML and (
        tagged := log_records(text, name, limits) or xml_data(text, name, limits, is_claimed=claimed is Format.XML)
    ):
        return _read_data(tagged, name, limits, query)
    if found is Format.HTML:
        from boundary_gate.sources.readers.html import read_html

        document = _not_blank(read_html(text, name, limits))
    elif found is Format.CSV:
        from boundary_gate.sources.readers.csv import read_csv

        document = _not_blank(read_csv(text, name, limits))
    else:
        from boundary_gate.sources.readers.text import read_text

        return [
            read_text(text, name, limits, lambda data, asked: _merged(_read_data(data, name, limits, asked)), query)
        ]
    return [document._replace(tables=tuple(map(query.describe, document.tables))) if query else document]


def _merged(documents: list[Document]) -> Document:
    """Data within a longer text is part of that one document, so each origin's name stands over its own part."""
    first, *others = documents
    if not others:
        return first
    tables = (it._replace(headings=(part.name, *it.headings)) for part in documents for it in part.tables)
    passages = (it._replace(headings=(part.name, *it.headings)) for part in documents for it in part.passages)
    return first._replace(tables=tuple(tables), passages=tuple(passages))


def _warned(documents: list[Document], warnings: tuple[str, ...]) -> list[Document]:
    """With a warning of lines that were left out, which makes the tables partial."""
    if not warnings:
        return documents
    first, *others = (
        it._replace(tables=tuple(table._replace(partial=True) for table in it.tables)) for it in documents
    )
    return [first._replace(warnings=warnings + first.warnings), *others]


def _not_blank(document: Document) -> Document:
    if not (document.tables or document.passages or document.opening.strip()):
        raise _BlankError(" ".join([f"{document.name} is empty: it holds no text or values.", *document.warnings]))
    return document


@contextmanager
def _as_source_error(name: str) -> Iterator[None]:
    """On a damaged file the format libraries raise nearly anything, and callers are promised a `SourceError`."""
    try:
        yield
    except (GateError, ImportError, Warning):
        raise
    except RecursionError:
        raise SourceError(f"{name} cannot be read: it is nested too deeply.") from None
    except Exception as error:
        cause = " ".join(str(error).split())[:200].rstrip(".") or type(error).__name__
        raise SourceError(f"{name} cannot be read and may be damaged: {cause}.") from error
