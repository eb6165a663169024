"""Find the source figures that a query may be about, best first."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

from boundary_gate.engine.match.wording import Aliases, Fit, Query, prose_scorer, table_scorer, variants
from boundary_gate.language.claims.figure import Terms
from boundary_gate.language.parse.periods import When
from boundary_gate.language.parse.vocabulary import is_item, is_specific
from boundary_gate.sources.facts import FactIndex
from boundary_gate.sources.facts.calendar import Timing
from boundary_gate.sources.facts.entries import Entry, Series

_FAINT = 0.1  # a fit below this is no match at all
_SPELLING = 88  # rapidfuzz similarity at which two words are one, misspelt
_MOST_SERIES = 150


class Option(NamedTuple):
    """A series that a query may mean."""

    series: Series
    fit: Fit
    source: FactIndex


class Candidate(NamedTuple):
    """One figure of an option, and how its period answers the claim's."""

    entry: Entry
    fit: Fit
    source: FactIndex
    timing: Timing


def candidates(options: Sequence[Option], when: When | None) -> Iterator[Candidate]:
    for series, fit, index in options:
        timings: dict[When | None, Timing] = {}
        for entry in series.entries:
            if entry.when not in timings:
                timings[entry.when] = index.compare_periods(when, entry.when)
            yield Candidate(
                entry, fit, index, timings[entry.when] if entry.dated else max(timings[entry.when], Timing.PART)
            )


class Lookup:
    """The sources of one check, and the answers found so far."""

    def __init__(self, indexes: Sequence[FactIndex], aliases: Aliases) -> None:
        self.indexes, self.aliases = indexes, aliases
        self.spoken: set[str] = set()
        """Every term of the handoffs so far, which says whose figures they are about."""
        self._tables: dict[Query, list[Option]] = {}

    def sources_for(self, query: Query) -> list[FactIndex]:
        """The sources that are about the company that a query names; all of them if it names none."""
        if len(self.indexes) > 1:
            for said in (query.label | {query.owner}, query.context | query.subject, query.earlier, self.spoken):
                named = [index for index in self.indexes if index.is_named(said)]
                if named:
                    return [index for index in self.indexes if index in named or not index.settings.entity]
        return [
            index for index in self.indexes if not (query.owner and index.settings.entity) or index.may_own(query.owner)
        ]

    def tables(self, query: Query) -> list[Option]:
        """The table series that share a telling word with the query."""
        if query not in self._tables:
            found = [option for index in self.sources_for(query) for option in self._in_tables(query, index)]
            self._tables[query] = sorted(found, key=lambda option: -option.fit.rank)
            if not (found and found[0].series.records):  # a total needs every row
                del self._tables[query][_MOST_SERIES:]
        return self._tables[query]

    def prose(self, query: Query, near: tuple[float, float] | None = None, *, only_near: bool = False) -> list[Option]:
        """The figures of sentences that share words with the query. In a long source, by digits `near` too."""
        found = []
        for index in self.sources_for(query):
            meant = self.variants(query, index)
            scorers = [prose_scorer(_knowable(variant, index), index.prose.rarity) for variant in meant]
            terms = frozenset(term for variant in meant for term in variant.label if is_specific(term)) or query.label
            for series in index.prose.about(
                terms | (query.context if index.outline.few_passages else query.subject), near, only_near
            ):
                if index.is_short or not terms.isdisjoint(series.name):
                    fit = max((fit(series) for fit in scorers), key=lambda fit: fit.rank)
                    found += [Option(series, fit, index)] if fit.rank else []
        return found

    def variants(self, query: Query, index: FactIndex) -> list[Query]:
        entity = index.settings.entity | (
            {query.owner} if query.owner and query.owner not in index.outline.rows else set()
        )
        if any(map(is_specific, query.label - entity)) or query.subject:
            query = query._replace(label=query.label - entity, firm=query.firm - entity)
        for term in sorted(query.label):
            if not index.knows(term) and (known := index.remember(term, partial(_respell, term, index))):
                query = query.swap([term], [known])
        return variants(query, (*self.aliases, *index.abbreviations))

    def _in_tables(self, query: Query, index: FactIndex) -> Iterable[Option]:
        best: dict[Series, Option] = {}
        for variant in self.variants(query, index):
            variant = _knowable(variant, index)
            bare = Query(variant.label, variant.firm)
            live, pool = index.remember(bare, partial(_by_label_alone, bare, index))
            around, scorer = variant.context | variant.subject | variant.earlier, table_scorer(variant, live)
            for option, unsaid in pool:
                if not around.isdisjoint(unsaid):  # only then can the surroundings change the fit
                    option = Option(option.series, scorer(option.series), index)
                elif not _is_worth_comparing(option):
                    continue
                if option.series not in best or option.fit.rank > best[option.series].fit.rank:
                    best[option.series] = option
        return filter(_is_worth_comparing, best.values())


def _knowable(query: Query, index: FactIndex) -> Query:
    """In a short source, a word that it never uses is likely a paraphrase, unless it narrows an item that it has."""
    if not index.is_short or any(is_item(term) and index.knows(term) for term in query.label):
        return query
    firm = frozenset(term for term in query.firm if index.knows(term))
    if not any(map(is_specific, firm)) and not any(index.knows(term) and is_specific(term) for term in query.label):
        topic = frozenset(term for term in query.subject if index.knows(term) and not is_item(term))
        return query._replace(label=query.label | topic, firm=firm | topic)
    return query._replace(firm=firm)


def _is_worth_comparing(option: Option) -> bool:
    return option.fit.words >= _FAINT or option.source.is_short or option.series.records


def _by_label_alone(query: Query, index: FactIndex) -> tuple[Terms, list[tuple[Option, Terms]]]:
    """The words of a label that tell its item's series apart; and those series, with their other words."""
    label = query.label
    items = frozenset(filter(is_item, label)) or query.firm
    terms = sorted(filter(is_specific, label))
    pool = dict.fromkeys(
        series
        for term in (sorted(label) if index.is_short or not terms else terms)
        for series in index.series_with(term)
    )
    of_item = [series for series in pool if not items.isdisjoint(series.name | series.section | series.heading)]
    live = frozenset(
        term for term in terms if term not in query.firm and any(term in s.name or term in s.section for s in of_item)
    )
    scorer = table_scorer(query, live)
    options = (Option(series, scorer(series), index) for series in pool)
    least = 0 if index.is_short else _FAINT
    return live, [
        (o, (o.series.name | o.series.section | o.series.heading) - label) for o in options if o.fit.asked > least
    ]


def _respell(term: str, index: FactIndex) -> str:
    """The source's word for one that it lacks: the same misspelt or, in a short source, one with the same root."""
    if len(term) < 4 or not term.isalpha():
        return ""
    from rapidfuzz import fuzz, process
    from rapidfuzz.distance import Prefix

    if len(term) > 5 and (
        found := process.extractOne(term, index.vocabulary, scorer=fuzz.ratio, score_cutoff=_SPELLING)
    ):
        return found[0] if found[0][:2] == term[:2] else ""
    if index.is_short and (
        root := process.extractOne(term, index.vocabulary, scorer=Prefix.similarity, score_cutoff=4)
    ):
        return root[0] if root[1] >= 6 or root[1] >= min(len(term), len(root[0])) - (len(term) > 5) else ""
    return ""
