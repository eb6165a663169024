"""The word lists of claims.toml."""

from boundary_gate.language.lexicon import load


def listed(section: str, key: str | None = None) -> frozenset[str]:
    """A list of single words."""
    entry = load("claims")[section]
    return frozenset((entry[key] if key else entry).split())
