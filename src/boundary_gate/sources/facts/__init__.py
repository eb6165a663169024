"""Turn what the readers found into facts that know their item, scope, period, unit and scale."""

from collections.abc import Sequence

from boundary_gate.model.document import Document
from boundary_gate.sources.facts.index import FactIndex
from boundary_gate.sources.facts.settings import read_settings, unsettled_figure

__all__ = ["FactIndex", "index_document"]


def index_document(
    document: Document,
    *,
    entity: str | Sequence[str] | None = None,
    period: str | int | None = None,
    scale: str | float | None = None,
    currency: str | None = None,
    decimal: str | None = None,
) -> FactIndex:
    """Index one document. The options supply what an excerpt leaves out."""
    settings = read_settings(document, entity, period, scale, currency, decimal)
    if decimal is None and (unsettled := unsettled_figure(document, settings)):
        warning = (
            f"{document.name} uses both decimal marks, so {unsettled} can be read two ways. Settle it with decimal=."
        )
        document = document._replace(warnings=(*document.warnings, warning))
    return FactIndex(document, settings)
