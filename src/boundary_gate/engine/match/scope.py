"""Tell a fact that only shares a figure's words from one that is about the same thing."""

from boundary_gate.engine.match.lookup import Candidate, Option
from boundary_gate.engine.match.wording import Query
from boundary_gate.language.claims.figure import Figure, Terms
from boundary_gate.language.claims.labels import plain_names
from boundary_gate.language.parse.units import MONEY
from boundary_gate.language.parse.vocabulary import PART_WORDS, RECASTING, STATEMENTS, family, is_item, is_specific
from boundary_gate.sources.facts import FactIndex

_FULL_STATEMENT = 10  # rows


def is_another_thing(figure: Figure, candidate: Candidate) -> bool:
    """Whether the fact can neither confirm nor refute the figure, whatever its value."""
    series = candidate.entry.series
    if series.prose:
        is_level = figure.direct and figure.relation is None and figure.dimension == MONEY
        return is_level and series.relation == "change" and any(map(is_item, figure.label & series.name))
    own = series.name | series.section | series.title | series.heading
    if series.records and "total" in figure.label - own and any(map(is_specific, series.row)):
        return series.row.isdisjoint(figure.label | figure.subject | figure.context | figure.earlier_words)
    unmatched = (figure.firm | {figure.owner}) - own - {""}
    if series.primary and not RECASTING.isdisjoint(unmatched):
        return True
    return series.name - {"total"} <= figure.label and _names_segment(figure, unmatched, candidate.source)


def _names_segment(figure: Figure, terms: Terms, index: FactIndex) -> bool:
    """Whether one of these words is from a name that the source reports revenue under."""
    rows = (
        series
        for term in terms - index.settings.entity
        if is_specific(term) and not is_item(term)
        for series in index.series_with(term)
    )
    return any(
        "@revenue" in series.section
        and not series.primary
        and not terms.isdisjoint(series.name)
        and all(term in figure.label and not is_item(term) for term in series.name if is_specific(term))
        for series in rows
    )


def is_for_part(names: Terms, label: Terms, option: Option) -> bool:
    """Whether a long source's series stands under these names, which are not just the company's own."""
    series, index = option.series, option.source
    if index.is_short or series.primary or names <= index.settings.entity:
        return False
    if series.name.isdisjoint(family(label)) and not names <= series.name:
        return False
    own = series.name | series.section | series.title
    spelt = (long if short <= names else short if long <= names else names for long, short in index.abbreviations)
    return any(name - index.settings.entity <= own for name in (names, *spelt))


def is_another_parts(figure: Figure, candidate: Candidate) -> bool:
    """Whether a segment's row has the value, where the words around the figure name a different segment."""
    series, index = candidate.entry.series, candidate.source
    if index.is_short or series.primary or series.prose or not figure.scope or plain_names(figure.label):
        return False
    is_segments = not PART_WORDS.isdisjoint(series.name | series.title) and "total" not in series.name
    return is_segments and is_out_of_scope(Query.of(figure), candidate)


def is_out_of_scope(query: Query, candidate: Candidate) -> bool:
    """Whether the words around a figure name a part of the company, and the fact is not that part's."""
    series, index = candidate.entry.series, candidate.source
    if series.primary and not query.label.isdisjoint(PART_WORDS):
        return True
    names = (query.scope | (query.label & {query.owner})) - index.settings.entity
    parts = {term for term in names if term in index.outline.rows or index.abbreviates(term)}
    own = series.name | series.section | series.title
    spelt_out = (long for long, short in index.abbreviations if short <= own)
    is_named = not parts.isdisjoint(own) or any(parts <= long for long in spelt_out)
    return bool(parts) and not is_named and candidate.fit.scoped <= 0


def in_main_statement(found: list[Candidate]) -> list[Candidate]:
    """Notes quote a statement in short tables, and repeat it for subsidiaries. The first full one is the company's."""
    in_statements = [(c, c.entry.series) for c in found if c.entry.series.primary and not c.source.is_short]
    full = [(c, s) for c, s in in_statements if len(c.source.document.tables[s.group].rows) >= _FULL_STATEMENT]
    if len({(c.source, series.title & STATEMENTS) for c, series in full}) != 1:
        return [c for c, _ in full] or found
    first = min(series.group for _, series in full)
    return [c for c, series in full if series.group == first]
