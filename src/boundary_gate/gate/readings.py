"""What was read from a source, as JSON. Its text alone would lose its options, and which of its tables are partial."""

import hashlib
import json
from collections.abc import Mapping, Sequence
from decimal import Decimal
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import TypeAdapter, ValidationError

from boundary_gate.gate.settings import first_problem
from boundary_gate.model.document import Document
from boundary_gate.model.errors import SourceError
from boundary_gate.sources.source import Source

if TYPE_CHECKING:
    from boundary_gate.sources.facts import FactIndex

SUFFIX = ".reading.json"
"""Ends the name of the file that holds a reading, beside the source's text in a folder of cases."""


def dump(source: Source) -> list[dict[str, Any]]:
    """Each document of the source, with the options that it was read under."""
    return [{"document": _plain(index.document), "options": _options(index)} for index in source._indexes]


def load(reading: Sequence[Mapping[str, Any]], *, name: str, sha256: str) -> Source:
    """The source again, with the same facts."""
    try:
        indexes = [_index(it["document"], **it["options"]) for it in reading]
    except ValidationError as error:
        raise SourceError(f"What was kept of {name} is damaged: {first_problem(error)}") from error
    except (KeyError, TypeError) as error:
        raise SourceError(f"What was kept of {name} is damaged: {error!r}") from error
    return Source._of(name, indexes, sha256)


def from_file(path: Path) -> Source:
    """A source in a folder of cases: the reading beside it if it has one, or else the file itself."""
    beside = path.with_name(path.name + SUFFIX)
    if not beside.is_file():
        return Source.from_file(path)
    try:
        data = beside.read_bytes()
        reading = json.loads(data)
    except (OSError, ValueError) as error:
        raise SourceError(f"{beside} cannot be read: {getattr(error, 'strerror', error)}.") from error
    return load(reading, name=path.name, sha256=hashlib.sha256(data).hexdigest())


def _index(document: Any, period: Mapping[str, Any] | None = None, **options: Any) -> "FactIndex":
    from boundary_gate.language.parse.periods import When
    from boundary_gate.sources.facts import FactIndex, index_document

    read = _documents().validate_python(document)
    tables = tuple(table._replace(rows=tuple(table.rows)) for table in read.tables)
    index = index_document(read._replace(tables=tables), **options)
    # A period is kept by its fields, since not every one can be read back from its words.
    return FactIndex(index.document, index.settings._replace(period=When(**period))) if period else index


@cache
def _documents() -> TypeAdapter[Document]:
    return TypeAdapter(Document)


def _plain(value: Any) -> Any:
    """Fields go by name and defaults are left out, so that a later release can add some."""
    if hasattr(value, "_fields"):
        defaults = value._field_defaults
        fields = value._asdict().items()
        return {key: _plain(item) for key, item in fields if key not in defaults or item != defaults[key]}
    if isinstance(value, Sequence) and not isinstance(value, str):
        return list(map(_plain, value))
    return str(value) if isinstance(value, Decimal) else value


def _options(index: "FactIndex") -> dict[str, Any]:
    """The options that give its settings, where the document alone would give others."""
    from boundary_gate.sources.facts import index_document

    used, unaided = index.settings, index_document(index.document).settings
    options = {
        "entity": list(used.names) if (used.entity, used.names) != (unaided.entity, unaided.names) else None,
        "period": _plain(used.period),
        "scale": used.scale if used.scale_given else None,
        "currency": used.currency.symbol if used.currency else None,
        "decimal": used.mark if used.mark != unaided.mark else None,
    }
    return {option: value for option, value in options.items() if value is not None}
