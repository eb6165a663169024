"""Where in the sources the figures around each one have their digits, whatever their words."""

from typing import NamedTuple

import numpy as np

from boundary_gate.engine.arrays import Array
from boundary_gate.engine.query import Query
from boundary_gate.engine.table import Table

_MOST_LUCKY = 30  # matches that chance alone would give; a shorter figure points nowhere


class Votes(NamedTuple):
    """The tables, rows or columns that some figure's digits stand in."""

    places: Array
    strength: Array
    """For each figure and place: how strongly the other figures point to it. The last is no place."""

    def at(self, places: Array) -> Array:
        """The column of `strength` for each of these places."""
        at = np.searchsorted(self.places, places)
        return np.where((self.places[at] == places) & (places != 0), at, -1)


def _lucky(query: Query, table: Table) -> Array:
    """About how many facts have each figure's digits by chance."""
    lucky: Array = len(table) * query.digits.allowance / (2.3 * query.digits.size + 1e-12)
    return lucky


def same_digits(query: Query, table: Table) -> Array:
    """For each figure and fact: whether they agree at some scale of thousands."""
    digits = query.digits
    mine = (np.log10(digits.size * 2 * query.profile.slack / digits.step + 1e-12) % 3).astype(np.float32)
    width = (digits.allowance / (2.3 * digits.size + 1e-12) + 1e-6).astype(np.float32)
    width[(_lucky(query, table) >= _MOST_LUCKY) | (width >= 0.03)] = -1
    agree: Array = np.abs(table.mantissas - mine) <= width
    return agree


def votes(query: Query, table: Table, agree: Array, scores: Array) -> dict[str, Votes]:
    """A figure's own digits never count for it. Of the facts that have them, the better worded count for more."""
    rows, ids = np.divmod(np.flatnonzero(agree), agree.shape[1])
    share = np.exp(2 * scores[rows, ids])
    share /= np.bincount(rows, share)[rows] * (1 + 0.2 * _lucky(query, table)[rows, 0]) + 1e-9
    size = query.digits.size
    nearness = (size != size.T) / (1 + np.abs(query.rows - query.rows.T) / 4)
    found = {}
    for name in ("group", "line", "column"):
        places, at = np.unique(getattr(table.all, name)[ids], return_inverse=True)
        pointed = np.zeros((query.size, len(places) + 1))
        np.add.at(pointed, (rows, at), share)
        found[name] = Votes(np.append(places, np.inf), np.minimum(nearness @ pointed, 2))
    return found
