"""The rows that a figure's wording may pick by name: one value of a column, several, or all but some."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from boundary_gate.engine.arrays import Array, code
from boundary_gate.engine.candidates.rows.asking import Asking
from boundary_gate.engine.candidates.rows.frame import Group
from boundary_gate.engine.candidates.rows.lexicon import ALL_BUT, CUES, NO, YES
from boundary_gate.engine.wording import importance, label_words
from boundary_gate.language.parse.headers import read_header
from boundary_gate.sources.facts.long import Names, spelling
from boundary_gate.sources.readers.fields import words

NAMED = 0.25
"""How near a word must stand for a condition on it to be likelier than none."""
GUESSED = -0.45
"""The gain of a condition that nothing names."""
_FAINTEST, _IN_SENTENCE = 0.12, 0.28
_LONGEST_NAME = 9  # tokens, as a UUID has
_MOST_NAMED, _MOST_GUESSED = 3, 8


class Condition(NamedTuple):
    """One way to pick rows."""

    selection: str
    """One of `SELECTIONS`."""
    text: str
    words: tuple[str, ...]
    rows: Array
    gain: float
    """How much better it fits the figure's wording than no condition."""
    is_time: bool = False
    settles: bool = False
    """All the rows that it means are there, even if the table lacks others."""


class Mention(NamedTuple):
    """Some values of a column that the same words name."""

    nearness: float
    values: list[int]
    words: tuple[str, ...]


def mentions(asking: Asking, group: Group) -> list[Mention]:
    """The nearest first. "York" names York alone if there is one, and else both York West and York East."""
    if group.names:
        return _spelt(asking, group, group.names)
    hits: dict[int, list[int]] = defaultdict(list)
    for word in asking.near.keys() & group.postings.keys():
        if len(group.postings[word]) < len(group.values):
            for value in group.postings[word]:
                hits[value].append(word)
    alike: dict[frozenset[int], list[tuple[float, int]]] = defaultdict(list)
    for value, said in sorted(hits.items()):
        weights = {
            code(word): importance(word) / len(group.postings[code(word)]) ** 0.5 for word in group.words_of(value)
        }
        alike[frozenset(said)].append((sum(weights[word] for word in said) / sum(weights.values()), value))
    found = []
    for shared, covered in alike.items():
        cover = max(covered)[0]
        values = [value for share, value in covered if share > 0.99 or cover <= 0.99]
        named = tuple(word for word in group.words_of(values[0]) if code(word) in shared)
        nearness = max(asking.nearness([word]) * min(1.0, 2 * importance(word)) for word in named) * cover**0.3
        if not any(word[0].isalpha() or word[0] == "@" for word in named):  # a bare number needs its column's name
            has_name = asking.nearness((*group.header_words, *group.words_of(values[0])[:1])) > nearness
            nearness = nearness * (2.0 if has_name else 0.5)
        # A fuller name that has these words is what they are there for.
        nearness *= 0.5 if any(shared < other for other in alike) else 1.0
        found.append(Mention(nearness, values, named if len(values) > 1 else group.words_of(values[0])))
    for value, label in enumerate(group.values) if group.divides_quantities and asking.figure.unit else ():
        if read_header(label).unit == asking.figure.unit:
            found.append(Mention(0.9, [value], group.words_of(value)))
    return sorted((each for each in found if each.nearness > _FAINTEST), key=lambda each: -each.nearness)


def _spelt(asking: Asking, group: Group, names: Names) -> list[Mention]:
    """The values that are written out in full. A longer name takes in a shorter one."""
    found: dict[int, Mention] = {}
    start, tokens = 0, asking.tokens
    while start < len(tokens):
        runs = (tokens[start:end] for end in range(min(start + _LONGEST_NAME, len(tokens)), start, -1))
        spelt = ((run, "".join(it.token.text for it in run)) for run in runs if run[0].token.kind != "mark")
        named = ((run, text, names.find(text)) for run, text in spelt if all(it.nearness for it in run))
        run, text, values = next((each for each in named if each[2] and spelling(each[1])), (tokens[:1], "", []))
        start += len(run)
        if not values or (len(run) == 1 and run[0].token.kind == "word" and not run[0].token.term):
            continue
        nearness = max(it.nearness for it in run)
        if spelling(text).isdecimal() and not asking.nearness(group.header_words):  # any small number is some row's
            nearness *= 0.7 if len(text) > 3 else 0.0
        if nearness > max(_FAINTEST, found[values[0]].nearness if values[0] in found else 0):
            found[values[0]] = Mention(nearness, values, group.words_of(values[0]))
    return sorted(found.values(), key=lambda each: -each.nearness)


def _condition(selection: str, group: Group, values: Sequence[int], said: Sequence[str], gain: float) -> Condition:
    text = " or ".join(_label(group, value) for value in sorted(values)[:12])
    return Condition(selection, text, tuple(said), group.having(values), gain, settles=group.is_unique)


def _label(group: Group, value: int) -> str:
    label = group.values[value]
    return f"{group.header} {label}" if label.isdecimal() or label.lower() in YES | NO else label


def by_name(asking: Asking, group: Group, named: Sequence[Mention], unnamed: Sequence[int]) -> Iterator[Condition]:
    """`unnamed` are the values that no figure names, which the writer may have other words for."""
    for nearness, values, said in named[:_MOST_NAMED]:
        behind = named[0].nearness - nearness
        yield _condition("named" if len(values) == 1 else "several", group, values, said, nearness - NAMED - behind / 2)
    together = [each for each in named if each.nearness >= _IN_SENTENCE]
    for count in {2, len(together)} if len(together) > 1 else ():
        some = together[:count]
        if asking.cues["together"] or asking.cues["total"] or count > 2 or not group.is_unique:
            gain = some[-1].nearness - NAMED - 0.25 + 0.5 * max(asking.cues["together"], asking.cues["total"] / 2)
            values = [value for each in some for value in each.values]
            yield _condition("several", group, values, [word for each in some for word in each.words], gain)
    yield from _all_but(asking, group, named)
    if len(group.values) < 12 and {value.lower() for value in group.values} <= YES | NO | {""}:
        if (nearness := asking.nearness(group.header_words)) > _FAINTEST:
            for value in range(len(group.values)):
                yield _condition("named", group, [value], group.header_words, nearness - NAMED - 0.1)
    elif len(group.values) <= _MOST_GUESSED and not group.is_unique and not together:
        yield from (_condition("named", group, [value], group.words_of(value), GUESSED) for value in unnamed)


def _all_but(asking: Asking, group: Group, named: Sequence[Mention]) -> Iterator[Condition]:
    def rest(values: Sequence[int], said: Sequence[str], gain: float) -> Condition:
        left_out = _condition("rest", group, values, said, gain)
        return left_out._replace(text=f"all but {left_out.text}", rows=~left_out.rows, settles=False)

    if (cue := asking.cues["others"]) and named:
        cues = [token.text for token, _ in asking.tokens if token.text in CUES["others"]]
        said = label_words(" ".join(("other", *cues)))
        for count in {1, min(len(named), 2), len(named)}:
            values = [value for each in named[:count] for value in each.values]
            yield rest(values, said, cue - NAMED - 0.05 * count)
    for word, excluded in ALL_BUT.items() if len(group.values) <= _MOST_GUESSED else ():
        values = [at for at, value in enumerate(group.values) if not excluded.isdisjoint(words(value))]
        is_value = any(word in words(value) for value in group.values)
        if values and not is_value and (nearness := asking.nearness(label_words(word))):
            yield rest(values, label_words(word), nearness - NAMED)
