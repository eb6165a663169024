"""Which format a file has. Its content outranks its suffix: many an ".xls" export is a web page."""

import io
import re
from enum import StrEnum

from boundary_gate.model.errors import SourceError
from boundary_gate.model.limits import Limits, check_limit


class Format(StrEnum):
    PDF = "PDF"
    DOCX = "Word"
    XLSX = "Excel"
    XLS = "Excel 97-2003"
    ODS = "OpenDocument"
    CSV = "CSV"
    JSON = "JSON"
    XML = "XML"
    HTML = "HTML"
    MARKDOWN = "Markdown"
    TEXT = "text"


SUFFIXES = {
    suffix: format
    for format, suffixes in {
        Format.PDF: ".pdf",
        Format.DOCX: ".docx",
        Format.XLSX: ".xlsx .xlsm",
        Format.XLS: ".xls",
        Format.ODS: ".ods",
        Format.CSV: ".csv .tsv .tab .psv",
        Format.JSON: ".json .jsonl .ndjson",
        Format.XML: ".xml",
        Format.HTML: ".html .htm .xhtml",
        Format.MARKDOWN: ".md .markdown",
        Format.TEXT: ".txt .text .log .rst",
    }.items()
    for suffix in suffixes.split()
}

_ZIP = b"PK\x03\x04"
_OLE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
_UNSUPPORTED = {
    (b"\x89PNG", b"\xff\xd8\xff", b"GIF87a", b"GIF89a", b"II*\x00", b"MM\x00*"): "an image. Run OCR on it first",
    (b"\x1f\x8b", b"7z\xbc\xaf", b"Rar!\x1a", b"\xfd7zXZ"): "a compressed archive. Unpack it first",
    (b"{\\rtf",): "an RTF file. Save it as .docx or PDF",
}
_HTML_START = re.compile(r"<(?:!doctype html|html|head|body|meta|title)[\s>]", re.I)
_HTML_FRAGMENT = re.compile(r"<(?:table|div|p|h[1-6]|section|article|main|span|ul|ol|dl|style|document)[\s>]", re.I)
_HTML_CONTENT = re.compile(r"<(?:t[dhr]|p|div|span|li|h[1-6])[\s>]", re.I)
_PROLOGUE = re.compile(r"(?:\s|<\?xml[^>]*+>|<!--.*?-->)*+", re.S)
_DATA_START = re.compile(r"\s*+[\[{]")
_STRING = re.compile(r'"(?:[^"\\]++|\\.)*+"')
_FENCE = re.compile(r"(\s*+)```\w*+ *+(\n(?:[^`]++|`(?!``))*+)```\s*+")


def binary_format(data: bytes, name: str, claimed: Format | None, limits: Limits) -> Format | None:
    """The format of a file that is not text, or `None` for one that may be."""
    if data.startswith(_ZIP):
        return _zipped_format(data, name, limits)
    if data.startswith(_OLE):
        return _office_97_format(data, name)
    for signatures, kind in _UNSUPPORTED.items():
        if data.startswith(signatures):
            raise SourceError(f"{name} is not in a supported format: it is {kind}.")
    if data[:1024].lstrip().startswith(b"%PDF-") or claimed is Format.PDF:
        return Format.PDF
    if claimed in (Format.DOCX, Format.XLSX, Format.ODS):
        raise SourceError(f"{name} is damaged, or is not the {claimed} file that its name says.")
    return None


def text_format(text: str, name: str, claimed: Format | None) -> Format:
    """The format of decoded text."""
    from boundary_gate.sources.readers.csv import is_csv
    from boundary_gate.sources.readers.json import is_json

    if claimed in (Format.JSON, Format.HTML, Format.MARKDOWN):
        return claimed
    if _is_html(text, claimed):
        return Format.HTML
    if is_json(text):
        return Format.JSON
    if claimed is Format.CSV or is_csv(text):
        return Format.CSV
    if claimed is Format.XLS:
        raise SourceError(f"{name} is damaged, or is not the {claimed} file that its name says.")
    return Format.TEXT


def check_values(text: str, name: str, limits: Limits) -> None:
    """Refuse data with too many values before it is parsed, which takes fifty times the memory of its text."""
    if _DATA_START.match(text) and text.count(",") > limits.max_cells:
        check_limit(limits, "max_cells", _STRING.sub("", text).count(","), name)


def unfenced(text: str) -> str:
    """Without the code fence that a model puts around data. Lines keep their numbers."""
    fenced = _FENCE.fullmatch(text)
    return fenced[1] + fenced[2] if fenced else text


def _is_html(text: str, claimed: Format | None) -> bool:
    prologue = _PROLOGUE.match(text)
    start = prologue.end() if prologue else 0
    if _HTML_START.match(text, start):
        return True
    # Markdown may open and close with a tag, and its tables would be lost in a page.
    is_wrapped = _HTML_FRAGMENT.match(text, start) and text.rstrip().endswith(">")
    may_be_data = claimed is Format.XML or "<?xml" in text[:start] or text.startswith("<table", start)
    if is_wrapped and may_be_data and not _HTML_CONTENT.search(text):
        return False  # Data may have a root called "table" or "document".
    return bool(is_wrapped) and not re.search(r"^(?:\||#{1,6} )", text, re.M)


def _zipped_format(data: bytes, name: str, limits: Limits) -> Format:
    import zipfile

    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
    except zipfile.BadZipFile as error:
        raise SourceError(f"{name} is damaged: it is cut short or is not a whole file.") from error
    with archive:
        # The stated sizes can be trusted: zipfile never unpacks a part beyond its own.
        check_limit(limits, "max_unpacked_bytes", sum(part.file_size for part in archive.infolist()), name)
        parts = set(archive.namelist())
        manifest = archive.read("META-INF/manifest.xml") if "META-INF/manifest.xml" in parts else b""
        if b"encryption-data" in manifest or any(part.flag_bits & 1 for part in archive.infolist()):
            raise _encrypted(name)
        if any(part.startswith("word/document") for part in parts):
            return Format.DOCX
        if "xl/workbook.xml" in parts:
            return Format.XLSX
        if "mimetype" in parts and b"opendocument.spreadsheet" in archive.read("mimetype"):
            return Format.ODS
    raise SourceError(f"{name} is not in a supported format: it is a zip file, but not .docx, .xlsx or .ods.")


def _office_97_format(data: bytes, name: str) -> Format:
    """Told by the names of the streams in the container."""
    if "EncryptedPackage".encode("utf-16-le") in data:
        raise _encrypted(name)
    if "WordDocument".encode("utf-16-le") in data:
        raise SourceError(f"{name} is not in a supported format: it is a Word 97-2003 file. Save it as .docx or PDF.")
    return Format.XLS


def _encrypted(name: str) -> SourceError:
    return SourceError(f"{name} is encrypted. Save a copy with no password.")
