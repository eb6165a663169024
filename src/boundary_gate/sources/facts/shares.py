"""Whether a figure counts shares, which a table's note often gives another scale than its money."""

from functools import lru_cache

from boundary_gate.sources.readers.layout.words import WORDS, words_of


@lru_cache(maxsize=4096)
def counts_shares(text: str, *, is_header: bool = False) -> bool:
    """For a label. Above a column, "Shares" alone is enough."""
    said = words_of(text)
    # The "share" of "per share" and "share-based" counts nothing.
    nouns = [
        word
        for at, word in enumerate(said)
        if word in WORDS["share_nouns"] and (word != "share" or said[at + 1 : at + 2] in (["count"], ["equivalents"]))
    ]
    nouns += ["securities"] * ("securities" in said and "dilutive" in said)
    if not nouns or not WORDS["share_amounts"].isdisjoint(said):
        return False
    return is_header or len(said) == 1 or not WORDS["share_counts"].isdisjoint(said)
