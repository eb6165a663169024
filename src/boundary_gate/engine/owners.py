"""Which of several documents a figure is about."""

from collections.abc import Set
from typing import NamedTuple

import numpy as np

from boundary_gate.engine.arrays import Array, ranges
from boundary_gate.engine.query import Query
from boundary_gate.engine.sources import Sources
from boundary_gate.engine.wording import Place, Wording
from boundary_gate.language.claims.figure import Figure
from boundary_gate.language.parse.vocabulary import root


class Owners(NamedTuple):
    """Each array has a row for each figure, and a column for each document."""

    allowed: Array
    """Whether it may speak for the figure."""
    nearness: Array
    """How near the figure its name stands."""
    words: Array
    """How many of the figure's words it has anywhere, the nearer ones counting for more."""


def owners(query: Query, sources: Sources) -> Owners:
    nearness = np.array([[_nearness(wording, names) for names in sources.names] for wording in query.wordings])
    unnamed = np.array([not names for names in sources.names])
    # A figure that names one source's company, and no other's anywhere in its sentence, is that company's.
    allowed = unnamed | (nearness > 0.3) | (nearness.max(1, keepdims=True) < 0.6)
    for row, figure in enumerate(query.figures):
        if figure.owner:
            allowed[row] &= unnamed | np.array([_may_own(figure, sources, at) for at in range(len(unnamed))])
    return Owners(allowed, nearness, _words_held(query, sources) if len(unnamed) > 1 else 0 * nearness)


def _nearness(wording: Wording, names: Set[str]) -> float:
    return max(
        (max(wording[word][Place.NEAR], 0.31 * wording[word][Place.SENTENCE]) for word in names if word in wording),
        default=0.0,
    )


def _may_own(figure: Figure, sources: Sources, document: int) -> bool:
    """Whether the name in a possessive may be a document's company, or a part of it."""
    index = sources.indexes[document]
    known = figure.owner in index.name.lower() or figure.owner in index.document.opening.lower()
    return (
        known
        or any(name.startswith(figure.owner) for name in sources.names[document])
        or root(figure.owner) in sources.table.vocabulary
    )


def _words_held(query: Query, sources: Sources) -> Array:
    words, documents = sources.table.words_by_document
    codes = query.keys & 0xFFFFFFFF
    hits, key = ranges(np.searchsorted(words, codes), np.searchsorted(words, codes, "right"))
    real = query.matching.strengths[key] > 0
    hits, key = hits[real], key[real]
    held = np.zeros((*query.importance.shape, len(sources.indexes)), np.float32)
    np.maximum.at(
        held, (query.keys[key] >> 32, query.matching.columns[key], documents[hits]), query.matching.strengths[key]
    )
    # Other numbers are left out: they would say where the neighbours' digits are, which is a feature of its own.
    weights = query.weights[..., Place.NEAR] * query.importance * (query.weights[..., Place.NUMBER] == 0)
    found: Array = (weights[:, None] @ held)[:, 0]
    return found
