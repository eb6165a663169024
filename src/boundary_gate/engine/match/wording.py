"""How well a series answers the words of a claim."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import NamedTuple

from boundary_gate.language.claims.figure import NO_TERMS, Figure, Terms
from boundary_gate.language.parse.tokens import label_terms
from boundary_gate.language.parse.vocabulary import ITEMS, PART_WORDS, RESTRICTING, is_item, is_specific, weight, words
from boundary_gate.model.errors import SettingError
from boundary_gate.sources.facts.entries import Series

# Tiers of fit between a claim's words and a fact's.
PERFECT, EXACT, CLOSE, PARTIAL, FAINT = 0.92, 0.85, 0.7, 0.45, 0.2
TIE = 0.07  # facts this near to the best are as likely to be meant
_BUYING = frozenset(label_terms(", ".join(sorted(words("buying")))))
_ONLY_ROW = 0.91  # enough to refute, but less than a row with just that name
_PASSING_WORD = 0.15  # the weight of a word that merely stands near the item, as verbs do

Aliases = tuple[tuple[Terms, ...], ...]
"""Groups of names for the same thing."""


class Query(NamedTuple):
    """What a claim is about, in terms."""

    label: Terms
    firm: Terms = NO_TERMS
    subject: Terms = NO_TERMS
    context: Terms = NO_TERMS
    earlier: Terms = NO_TERMS
    owner: str = ""
    scope: Terms = NO_TERMS

    @classmethod
    def of(cls, figure: Figure) -> "Query":
        return cls(
            figure.label, figure.firm, figure.subject, figure.context, figure.earlier_words, figure.owner, figure.scope
        )

    def swap(self, old: Iterable[str], new: Iterable[str]) -> "Query":
        """The same query, with some words of its label in place of others."""
        old, new = frozenset(old), frozenset(new)
        return self._replace(label=self.label - old | new, firm=self.firm - old | new, context=self.context - old)


class Fit(NamedTuple):
    """Two shares between 0 and 1, and whether the words around the claim single the series out."""

    asked: float
    """How much of the claim's label the series accounts for."""
    named: float
    """How much of the series' name the claim uses."""
    scoped: float = 0.0
    """Above 0 if the claim's surroundings name the series' section or segment; below 0 if they name none of it."""

    @property
    def words(self) -> float:
        return self.asked * self.named

    @property
    def rank(self) -> float:
        return self.asked * self.named + 0.1 * self.scoped


def read_aliases(aliases: Mapping[str, str | Sequence[str]] | None) -> Aliases:
    """Each key and its values are names for one thing, whichever of them the source uses."""
    groups = []
    for key, values in (aliases or {}).items():
        names = [key, *([values] if isinstance(values, str) else values)]
        group = tuple(frozenset(term for term in label_terms(name) if term[0] != "~") for name in names)
        if not all(group):
            raise SettingError(f"alias {names[group.index(NO_TERMS)]!r} has no word that could name a figure")
        groups.append(group)
    return tuple(groups)


def is_vague(figure: Figure) -> bool:
    """Whether a word such as "earnings" or "margin" goes on from earlier text, and so may be a segment's."""
    if figure.context & PART_WORDS and not figure.scope and any(token.text == "its" for token in figure.phrase):
        return True  # "the segment lost money as its sales fell"
    everyday = any(ITEMS[term].means and not ITEMS[term].formulas for term in figure.label if term in ITEMS)
    return everyday and not figure.bare and bool(figure.earlier_words or figure.sentence[:1] != [figure])


def variants(query: Query, aliases: Aliases) -> list[Query]:
    """The query, and the others that it may mean: by the user's aliases, its subject, or an everyday word."""
    found = [query]
    for group in aliases:
        said = next((name for name in group if name <= query.label), None)
        if said:
            found += [query.swap(said, other) for other in group if other != said]
        elif any(
            name <= query.context
            or (
                len(name) > 2 and query.scope and query.scope <= name and 2 * len(name & query.context) >= len(name) - 1
            )
            for name in group
        ):
            found[0] = found[0]._replace(context=found[0].context.union(*group))
    if not any(map(is_item, query.label)):
        found += [query.swap((), [term]) for term in sorted(query.subject) if is_item(term)][:2]
    for variant in list(found):
        for term in sorted(variant.label):
            if item := ITEMS.get(term):
                found += [variant.swap([term], [f"@{meant}"]) for meant in item.means]
                if item.when_bought and variant.label & _BUYING:
                    found.append(variant.swap([term, *_BUYING], [f"@{item.when_bought}"]))
    return found[:16]


def table_scorer(query: Query, live: Terms) -> Callable[[Series], Fit]:
    """A function that fits table series to a query. `live` are words that tell this item's series apart."""
    label, around = query.label, query.context | query.subject
    weights = {
        term: weight(term) * (1 if term in query.firm or term in live else _PASSING_WORD) for term in sorted(label)
    }
    total = sum(weights.values()) or 1
    has_item, whole = any(map(is_item, label)), "consolidat" in label
    # Another figure's item, or its "adjusted", says nothing about this one.
    borrowed = frozenset(
        t for t in around | query.earlier if (has_item and is_item(t)) or (has_item and t in RESTRICTING)
    )
    around, earlier = around - borrowed, query.earlier - borrowed

    def fit(series: Series) -> Fit:
        name, section = series.name, series.section
        asked = sum(w if t in name or t in section else 0.9 * w if t in series.title else 0 for t, w in weights.items())
        if not asked:
            return Fit(0, 0)
        size = missing = scoped = 0.0
        for term in name:
            size += (worth := weight(term))
            if term in label:
                continue
            if term in around:
                scoped = max(scoped, worth >= 1 and not whole)
            else:
                missing += worth * (0.3 if term in earlier else 1)
        for scope in (section, series.heading):
            telling = [term for term in scope if is_specific(term) and term not in name]
            if telling and not (series.primary and scope is not section):
                said = sum(term in around or term in label for term in telling) / len(telling)
                news = any(term not in label for term in telling)
                if said > 0.5:
                    scoped = max(scoped, (1.0 if news else 0.3) * (not whole or not news))
                elif scope is section and not said and not series.primary and not scoped:
                    scoped = -0.5
        named = max(1 - missing / max(size, 1), _ONLY_ROW if series.stands_for in label else 0)
        return Fit(round(asked / total, 6), round(named, 6), scoped)

    return fit


def prose_scorer(query: Query, rarity: Callable[[str], float]) -> Callable[[Series], Fit]:
    """Likewise for a figure in a sentence, whose label is looser: rare words count for more than common ones."""

    def worth(term: str) -> float:
        return weight(term) * (0.4 + 0.6 * rarity(term))

    label, around = query.label, query.context | query.subject
    has_item = any(map(is_item, label))
    weights = {t: worth(t) * (1 if t in query.firm else 0.2) for t in sorted(label)}
    total = sum(weights.values()) or 1
    others = {t: worth(t) for t in sorted(around - label) if is_specific(t)}

    def fit(series: Series) -> Fit:
        name = series.name
        its_item = any(map(is_item, name))
        asked = 0.0
        for term, w in weights.items():
            if term in name:
                asked += w
            elif term in series.title and not (its_item and (is_item(term) or term in RESTRICTING)):
                asked += w * (0.7 if term in series.section else 0.4)
        size = missing = 0.0
        for term in sorted(name):
            telling = is_item(term) or term in RESTRICTING
            size += (w := worth(term) * (1 if telling or term in series.firm else 0.3))
            if term not in label:
                missing += w * (
                    1 if telling and has_item else 0.3 if term in around else 0.6 if term in query.earlier else 1
                )
        shared = sum(w for term, w in others.items() if term in series.title)
        named = 1 - (missing / size if size else 0.5)
        return Fit(round(asked / total, 6), round(named, 6), round(min(1.0, shared / 3), 6))

    return fit
