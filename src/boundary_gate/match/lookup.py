"""Find the source figures that a query may be about, best first."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from boundary_gate.claims.figure import Terms
from boundary_gate.facts import FactIndex
from boundary_gate.facts.calendar import Timing
from boundary_gate.facts.entries import Entry, Series
from boundary_gate.match.values import Amount
from boundary_gate.match.wording import Aliases, Fit, Query, prose_scorer, table_scorer, variants
from boundary_gate.parse.periods import When
from boundary_gate.parse.vocabulary import is_item, is_specific

_FAINT = 0.1  # a fit below this is no match at all
_SPELLING = 88  # rapidfuzz similarity at which two words are one, misspelt
_MOST_SERIES = 150


class Option(NamedTuple):
    """A series that a query may mean."""

    series: Series
    fit: Fit
    index: FactIndex


class Candidate(NamedTuple):
    """One figure of an option, and how its period answers the claim's."""

    entry: Entry
    fit: Fit
    index: FactIndex
    timing: Timing

    @property
    def amount(self) -> Amount:
        entry, series = self.entry, self.entry.series
        slack = entry.step * (entry.scale or 1) / 2
        fraction = (
            entry.unit is None
            and entry.step < 1
            and not series.prose
            and all(abs(other.number) <= 1 for other in series.entries[:20])
        )
        fraction |= series.rate_like and abs(entry.number) <= 1 and series.prose
        return Amount(
            entry.value, slack, entry.unit, entry.scale, series.rate_like or (fraction and not entry.currency), fraction
        )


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
        self._spellings: dict[tuple[str, FactIndex], str | None] = {}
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
        """The figures of sentences that share words with the query. A long source is searched by the digits `near` too."""
        found = []
        for index in self.sources_for(query):
            meant = self.variants(query, index)
            scorers = [prose_scorer(_knowable(variant, index), index.prose.rarity) for variant in meant]
            terms = frozenset(term for variant in meant for term in variant.label if is_specific(term)) or query.label
            for series in index.prose.about(
                terms | (query.context if index.prose.short else query.subject), near, only_near
            ):
                if index.is_short or not terms.isdisjoint(series.name):
                    fit = max((fit(series) for fit in scorers), key=lambda fit: fit.rank)
                    found += [Option(series, fit, index)] if fit.rank else []
        return found

    def variants(self, query: Query, index: FactIndex) -> list[Query]:
        entity = index.settings.entity | (
            {query.owner} if query.owner and not index.postings.get(query.owner) else set()
        )
        if any(map(is_specific, query.label - entity)) or query.subject:
            query = query._replace(label=query.label - entity, firm=query.firm - entity)
        for term in sorted(query.label):
            if not index.knows(term) and (known := self.respell(term, index)):
                query = query.swap([term], [known])
        return variants(query, (*self.aliases, *index.abbreviations))

    def respell(self, term: str, index: FactIndex) -> str | None:
        if (term, index) not in self._spellings:
            self._spellings[term, index] = _respell(term, index) if len(term) > 3 and term.isalpha() else None
        return self._spellings[term, index]

    def _in_tables(self, query: Query, index: FactIndex) -> Iterator[Option]:
        best: dict[Series, Fit] = {}
        for variant in self.variants(query, index):
            variant = _knowable(variant, index)
            pool = _pool(variant.label, index)
            plain = frozenset(term for term in variant.label - variant.firm if is_specific(term))
            items = frozenset(filter(is_item, variant.label)) or variant.firm
            live = frozenset(
                t
                for t in plain
                if any(not items.isdisjoint(s.name | s.section | s.heading) for s in index.postings.get(t, ()))
            )
            scorer = table_scorer(variant, live)
            for series in pool:
                fit = scorer(series)
                if (fit.words >= _FAINT or ((index.is_short or series.records) and fit.asked)) and (
                    series not in best or fit.rank > best[series].rank
                ):
                    best[series] = fit
        return (Option(series, fit, index) for series, fit in best.items())


def _pool(label: Terms, index: FactIndex) -> dict[Series, None]:
    terms = sorted(filter(is_specific, label))
    if not terms or index.is_short:
        terms = sorted(label)
    return dict.fromkeys(series for term in terms for series in index.postings.get(term, ()))


def _knowable(query: Query, index: FactIndex) -> Query:
    """In a short source, a word that it never uses is likely a paraphrase, unless it narrows an item that it has."""
    if not index.is_short or any(is_item(term) and index.knows(term) for term in query.label):
        return query
    firm = frozenset(term for term in query.firm if index.knows(term))
    if not any(map(is_specific, firm)) and not any(index.knows(term) and is_specific(term) for term in query.label):
        topic = frozenset(term for term in query.subject if index.knows(term) and not is_item(term))
        return query._replace(label=query.label | topic, firm=firm | topic)
    return query._replace(firm=firm)


def _respell(term: str, index: FactIndex) -> str | None:
    """The source's word for one that it lacks: the same misspelt or, in a short source, one with the same root."""
    from rapidfuzz import fuzz, process
    from rapidfuzz.distance import Prefix

    if len(term) > 5 and (
        found := process.extractOne(term, index.vocabulary, scorer=fuzz.ratio, score_cutoff=_SPELLING)
    ):
        return found[0] if found[0][:2] == term[:2] else None
    if index.is_short and (
        root := process.extractOne(term, index.vocabulary, scorer=Prefix.similarity, score_cutoff=4)
    ):
        return root[0] if root[1] >= 6 or root[1] >= min(len(term), len(root[0])) - (len(term) > 5) else None
    return None
