"""What the readers' tests share: reading some content, and looking at the values in it."""

from typing import NamedTuple

from hypothesis import HealthCheck, settings

from boundary_gate import Source
from boundary_gate.model.limits import Limits
from boundary_gate.sources.readers import read_bytes

seeded = settings(
    derandomize=True, database=None, deadline=None, max_examples=60, suppress_health_check=list(HealthCheck)
)


class Value(NamedTuple):
    row: tuple
    column: tuple
    text: str


def read(content, name, **limits):
    data = content.encode() if isinstance(content, str) else content
    [document] = read_bytes(data, name, name[name.rfind(".") :] if "." in name else "", Limits(**limits))
    return document


def facts(content, name="tool"):
    """The label and the figure of each fact."""
    data = content.encode() if isinstance(content, str) else content
    return [(fact.label, fact.text) for fact in Source.from_bytes(data, name=name).facts()]


def values(document):
    """Each filled cell, with its row's sections and labels and its column's headers."""
    return [
        Value((*row.sections, *row.labels), column, cell.text)
        for table in document.tables
        for row in table.rows
        for column, cell in zip(table.columns, row.cells, strict=True)
        if cell
    ]


def cells(document):
    """Each filled cell, by its address."""
    return {cell.where: cell for table in document.tables for row in table.rows for cell in row.cells if cell}


def prose(document):
    return [passage.text for passage in document.passages]
