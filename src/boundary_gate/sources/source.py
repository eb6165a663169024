"""`Source`: a document, folder, page or piece of data, read once and ready to check figures against."""

import hashlib
import os
import stat
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Self, TypeAlias, TypedDict, Unpack

from boundary_gate.model.document import Document
from boundary_gate.model.errors import SettingError, SourceError
from boundary_gate.model.limits import Limits, check_limit
from boundary_gate.model.records import Fact
from boundary_gate.sources import readers
from boundary_gate.sources.readers.decoding import check_encoding
from boundary_gate.sources.shared import Content, shared

if TYPE_CHECKING:
    from boundary_gate.sources.facts import FactIndex

Keeper: TypeAlias = "Callable[[object, Callable[[], list[FactIndex]]], Content]"
"""Gives what it has kept under an identity, or else reads it."""

_CAUSES_QUOTED = 3
_READING_OPTIONS = ("limits", "encoding", "hidden")


class SourceOptions(TypedDict, total=False):
    """The keywords that every way of making a `Source` takes, beside `name`."""

    entity: str | Sequence[str] | None
    """Whose figures these are, where the source does not say: a name, or several such as a name and a ticker."""
    period: str | int | None
    """The period of figures that state none, such as 2024 or "Q3 2024"."""
    scale: str | int | None
    """The scale of figures that state none, such as "millions" or 1000."""
    currency: str | None
    """The currency of amounts that state none, such as "EUR"."""
    decimal: Literal[".", ","] | None
    """The decimal mark, which settles a figure such as "1.234"."""
    encoding: str | None
    """That of a text file which has no byte-order mark and is neither UTF-8 nor Windows-1252."""
    hidden: bool
    """Whether to read a workbook's hidden sheets, rows and columns."""
    limits: Limits | None


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Source:
    """What figures are checked against. Make one with a `from_` method, which reads it there and then.

    Each method takes `name`, `entity`, `period`, `scale`, `currency`, `decimal`, `encoding`, `hidden` and
    `limits`, and raises `SourceError` for what it cannot read.
    """

    name: str
    warnings: tuple[str, ...]
    """One sentence for each page, part or file that could not be read."""
    sha256: str
    """The digest of the content, in hexadecimal."""
    _indexes: "tuple[FactIndex, ...]"
    _contents: tuple[Content, ...] = ()
    """Held so that an equal source can share them."""

    @classmethod
    def from_file(
        cls, path: str | os.PathLike[str], *, name: str | None = None, **options: Unpack[SourceOptions]
    ) -> Self:
        """Read a file, or every file in a folder and its subfolders but the hidden ones."""
        return cls._from_path(path, name, options, shared)

    @classmethod
    def _from_path(cls, path: str | os.PathLike[str], name: str | None, options: SourceOptions, keep: Keeper) -> Self:
        limits = _check_options(name, options)
        if not isinstance(path, str | os.PathLike):
            raise SettingError(f"A source's path must be a str or a Path, not {type(path).__name__}.")
        if not os.fspath(path):
            raise SourceError("The path of a source is empty.")
        file = Path(os.path.expanduser(path))
        read = partial(_read_file, limits=limits, options=options, keep=keep)
        if os.path.isdir(file):
            contents, digest, skipped = _read_folder(file, name, limits, read)
            return cls._holding(name or file.resolve().name or str(file), contents, digest, skipped)
        data = _load(file, _describe_path(os.fspath(path)), limits)
        name = name or _printable(file.name)
        return cls._holding(name, [read(data, name, file.suffix)], _digest(data))

    @classmethod
    def from_bytes(cls, data: bytes, *, name: str | None = None, **options: Unpack[SourceOptions]) -> Self:
        """Read a file's content. The format is told from the content, and from the suffix of `name` if it has one."""
        limits = _check_options(name, options)
        if not isinstance(data, bytes | bytearray | memoryview):
            raise SettingError(f"Source.from_bytes takes bytes, not {type(data).__name__}.")
        data, name = bytes(data), name or "bytes"
        content = _read_file(data, name, Path(name).suffix, limits=limits, options=options, keep=shared)
        return cls._holding(name, [content], _digest(data))

    @classmethod
    def from_text(
        cls, text: str, *, name: str | None = None, query: str | None = None, **options: Unpack[SourceOptions]
    ) -> Self:
        """Read plain text or Markdown, or text that is wholly JSON, printed Python data, CSV or HTML.

        `query` is the SQL or the request that the text answers.
        """
        limits = _check_options(name, options, query)
        if not isinstance(text, str):
            raise SettingError(f"Source.from_text takes a str, not {type(text).__name__}.")
        name = name or "text"
        data = text.encode(errors="replace")
        check_limit(limits, "max_bytes", len(data), name)
        read = partial(readers.read_string, data.decode(), name, limits, query)
        return cls._index(name, read, _digest(data), options, ("text", query))

    @classmethod
    def from_data(
        cls, data: object, *, name: str | None = None, query: str | None = None, **options: Unpack[SourceOptions]
    ) -> Self:
        """Read dicts, rows, pydantic models, dataclasses, DataFrames, LangChain documents, or a list of these.

        `query` is the SQL or the request that the data answers.
        """
        limits = _check_options(name, options, query)
        name = name or "data"
        documents = readers.read_objects(data, name, limits, query)
        digest = _digest(repr([document[1:] for document in documents]).encode())
        return cls._index(name, lambda: documents, digest, options, ("data", [each.name for each in documents]))

    @classmethod
    def from_url(
        cls,
        url: str,
        *,
        name: str | None = None,
        headers: Mapping[str, str] | None = None,
        timeout: float = 30.0,
        **options: Unpack[SourceOptions],
    ) -> Self:
        """Download an http or https address and read it. `timeout` is in seconds."""
        from boundary_gate.sources.fetch import fetch

        limits = _check_options(name, options)
        page = fetch(url, headers=headers, timeout=timeout, limits=limits)
        name = name or page.name
        read = partial(_read_bytes, page.data, name, page.suffix, limits, options, page.encoding)
        return cls._index(name, read, _digest(page.data), options, ("url", page.suffix, page.encoding))

    def facts(self) -> list[Fact]:
        """Every figure that was read, with what it is about and where it stands."""
        return [fact for index in self._indexes for fact in index.facts()]

    def __repr__(self) -> str:
        return f"Source(name={self.name!r}, sha256={self.sha256[:12]!r})"

    @classmethod
    def _index(
        cls, name: str, read: Callable[[], list[Document]], digest: str, options: SourceOptions, how: object
    ) -> Self:
        """`how` is all else that `read` depends on."""
        identity = digest, name, sorted(options.items()), how
        return cls._holding(name, [shared(identity, lambda: [_index(each, options) for each in read()])], digest)

    @classmethod
    def _holding(cls, name: str, contents: Sequence[Content], digest: str, skipped: Sequence[str] = ()) -> Self:
        indexes = [index for content in contents for index in content.indexes]
        return replace(cls._of(name, indexes, digest, skipped), _contents=tuple(contents))

    @classmethod
    def _of(cls, name: str, indexes: "Sequence[FactIndex]", digest: str, skipped: Sequence[str] = ()) -> Self:
        warnings = [*skipped, *(warning for index in indexes for warning in index.warnings)]
        return cls(name=name, warnings=tuple(dict.fromkeys(warnings)), sha256=digest, _indexes=tuple(indexes))


def _index(document: Document, options: SourceOptions) -> "FactIndex":
    from boundary_gate.sources.facts import index_document  # its word lists and patterns are slow to import

    given = {option: value for option, value in options.items() if option not in _READING_OPTIONS}
    return index_document(document, **given)  # type: ignore[arg-type]


def _read_bytes(
    data: bytes, name: str, suffix: str, limits: Limits, options: SourceOptions, served_as: str | None = None
) -> list[Document]:
    encoding, hidden = options.get("encoding"), options.get("hidden", False)
    return readers.read_bytes(data, name, suffix, limits, encoding=encoding, served_as=served_as, hidden=hidden)


def _read_file(data: bytes, name: str, suffix: str, *, limits: Limits, options: SourceOptions, keep: Keeper) -> Content:
    def read() -> "list[FactIndex]":
        return [_index(document, options) for document in _read_bytes(data, name, suffix, limits, options)]

    return keep((_digest(data), name, sorted({**options, "limits": limits}.items()), ("file", suffix)), read)


def _check_options(name: str | None, options: SourceOptions, query: str | None = None) -> Limits:
    """Refuse what is not an option, and return the limits to read under."""
    known = SourceOptions.__annotations__
    for option in options:
        if option not in known:
            raise SettingError(f"A source has no option {option!r}. Its options are name, {', '.join(known)}.")
    for option, value in (("name", name), ("query", query)):
        if value is not None and not isinstance(value, str):
            raise SettingError(f"{option} must be a str, not {value!r}.")
    if not isinstance(options.get("hidden", False), bool):
        raise SettingError(f"hidden must be True or False, not {options['hidden']!r}.")
    if options.get("encoding") is not None:
        check_encoding(options["encoding"])
    limits = options.get("limits")
    if limits is not None and not isinstance(limits, Limits):
        raise SettingError(f"limits must be a Limits, not {limits!r}.")
    return limits or Limits()


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _printable(file_name: str) -> str:
    """A file name that is not valid UTF-8 could not be written to a report."""
    return file_name.encode(errors="replace").decode()


def _describe_path(path: str) -> str:
    """A path as an error shows it. It may be a whole text or an address with secrets, given by mistake."""
    if path.lower().startswith(("http://", "https://")):
        return "A web address"
    if "\n" in path or len(path) > 300:
        return repr(path[:40] + "...")
    return _printable(path)


def _load(file: Path, shown: str, limits: Limits) -> bytes:
    try:
        status = file.stat()
        if stat.S_ISREG(status.st_mode):
            check_limit(limits, "max_bytes", status.st_size, shown)
            return file.read_bytes()
        with file.open("rb") as stream:  # A pipe has no size to ask for, and may have no end.
            return stream.read(limits.max_bytes + 1)
    except PermissionError as error:
        raise SourceError(f"{shown} cannot be opened: permission denied.") from error
    except (OSError, ValueError) as error:
        if os.path.exists(file):
            raise SourceError(f"{shown} cannot be opened: {getattr(error, 'strerror', error)}.") from error
        raise SourceError(
            f"{shown} does not exist as a file or folder. For text use Source.from_text, for a URL Source.from_url."
        ) from None


def _read_folder(
    folder: Path, name: str | None, limits: Limits, read: Callable[[bytes, str, str], Content]
) -> tuple[list[Content], str, list[str]]:
    """The contents of the folder's files, their joint digest, and a warning for each file left out."""
    contents: list[Content] = []
    digests: list[str] = []
    skipped: list[str] = []
    for file in _visible_files(folder, skipped):
        relative = _printable(file.relative_to(folder).as_posix())
        shown = f"{name}/{relative}" if name else relative
        try:
            if not readers.is_supported(file.suffix):
                raise SourceError(f"{shown} was not read: {file.suffix} is not a supported format.")
            if not file.is_file():
                raise SourceError(f"{shown} was not read: it is a broken link or not an ordinary file.")
            data = _load(file, shown, limits)
            contents.append(read(data, shown, file.suffix))
            digests.append(f"{_digest(data)}  {relative}\n")
        except SourceError as error:
            skipped.append(str(error))
    if not any(content.indexes for content in contents):
        causes = " ".join(skipped[:_CAUSES_QUOTED]) or "It is empty, but for any hidden files."
        raise SourceError(f"The folder {_printable(str(folder))} has no file that can be read. {causes}")
    return contents, _digest("".join(digests).encode()), skipped


def _visible_files(folder: Path, skipped: list[str]) -> Iterator[Path]:
    """In the same order on every machine. Each folder is entered once, however many links lead to it."""

    def unlisted(error: OSError) -> None:
        skipped.append(f"The folder {_printable(error.filename)} cannot be listed: {error.strerror}.")

    entered: set[str] = set()
    for parent, folders, files in os.walk(folder, onerror=unlisted, followlinks=True):
        if (real := os.path.realpath(parent)) in entered:
            folders.clear()
            continue
        entered.add(real)
        folders[:] = sorted(filter(_is_visible, folders))
        yield from (Path(parent, file) for file in sorted(filter(_is_visible, files)))


def _is_visible(file_name: str) -> bool:
    """Windows hides Office's lock files and its own folder notes by an attribute that is lost in a copy."""
    return not file_name.startswith((".", "~$")) and file_name.lower() not in ("__macosx", "thumbs.db", "desktop.ini")
