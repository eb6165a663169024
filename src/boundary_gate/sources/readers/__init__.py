"""Turns a file, a text or Python data into a `Document`. A reader and its library are imported when first used."""

from collections.abc import Iterator
from contextlib import contextmanager

from boundary_gate.model.document import Document
from boundary_gate.model.errors import GateError, SourceError
from boundary_gate.model.limits import Limits, check_limit
from boundary_gate.sources.readers.decoding import decode, tidy
from boundary_gate.sources.readers.formats import SUFFIXES, Format, binary_format, text_format, unfenced


def is_supported(suffix: str) -> bool:
    """Whether a file found in a folder is worth opening. One with no suffix is told by its content."""
    return not suffix or suffix.lower() in SUFFIXES


def read_bytes(data: bytes, name: str, suffix: str, limits: Limits, *, encoding: str | None = None) -> list[Document]:
    """Read a file's content. Every file, in a folder or downloaded, is parsed here and nowhere else."""
    check_limit(limits, "max_bytes", len(data), name)
    if not data:
        raise SourceError(f"{name} is empty.")
    claimed = SUFFIXES.get(suffix.lower())
    with _as_source_error(name):
        if found := binary_format(data, name, claimed, limits):
            return [_not_blank(_read_binary(data, name, found, limits))]
        text, warnings = decode(data, name, encoding)
        if not unfenced(text).strip():
            raise SourceError(f"{name} is empty.")
        return _warned(_read_text(text, name, claimed, limits), warnings)


def read_string(text: str, name: str, limits: Limits) -> list[Document]:
    """Read text in whichever format it turns out to have. Blank text, as a search that finds nothing gives, is fine."""
    with _as_source_error(name):
        return _read_text(tidy(text), name, None, limits)


def read_objects(data: object, name: str, limits: Limits) -> list[Document]:
    """Read Python data: one document, or one for each origin of retrieved texts."""
    from boundary_gate.sources.readers.objects import documents_from_objects

    with _as_source_error(name):
        return documents_from_objects(data, name, limits, lambda text, origin: read_string(text, origin, limits))


def _read_binary(data: bytes, name: str, found: Format, limits: Limits) -> Document:
    if found is Format.PDF:
        from boundary_gate.sources.readers.pdf import read_pdf

        return read_pdf(data, name, max_pages=limits.max_pages)
    if found is Format.DOCX:
        from boundary_gate.sources.readers.word import read_word

        return read_word(data, name, limits)
    from boundary_gate.sources.readers.workbook import read_workbook

    return read_workbook(data, name, found, limits)


def _read_text(text: str, name: str, claimed: Format | None, limits: Limits) -> list[Document]:
    from boundary_gate.sources.readers.literals import printed_data

    text = unfenced(text)
    found = text_format(text, name, claimed)
    if found is Format.JSON:
        from boundary_gate.sources.readers.json import parse_json

        data, warnings = parse_json(text, name, limits)
        return _warned(read_objects(data, name, limits), warnings)
    if (printed := printed_data(text, name, limits)) is not None:
        return read_objects(printed[0] if len(printed) == 1 else printed, name, limits)
    if found is Format.HTML:
        from boundary_gate.sources.readers.html import read_html

        return [_not_blank(read_html(text, name, limits))]
    if found is Format.CSV:
        from boundary_gate.sources.readers.csv import read_csv

        return [_not_blank(read_csv(text, name, limits))]
    from boundary_gate.sources.readers.text import read_text

    return [read_text(text, name)]


def _warned(documents: list[Document], warnings: tuple[str, ...]) -> list[Document]:
    return [documents[0]._replace(warnings=warnings + documents[0].warnings), *documents[1:]]


def _not_blank(document: Document) -> Document:
    if not (document.tables or document.passages or document.opening.strip()):
        raise SourceError(" ".join([f"{document.name} is empty: it holds no text or values.", *document.warnings]))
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
