"""The rows that a figure's wording may pick by name: one value of a column, several, or all but some."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from boundary_gate.engine.candidates.rows.asking import Asking
from boundary_gate.engine.candidates.rows.frame import Dates, Group, Measure, packed
from boundary_gate.engine.candidates.rows.lexicon import ALL_BUT, BLANKS, MARKS, NO, YES
from boundary_gate.engine.wording import importance, label_words
from boundary_gate.language.parse.headers import read_header
from boundary_gate.sources.facts.long import Names, spelling
from boundary_gate.sources.readers.fields import words
from boundary_gate.sources.readers.layout.words import YEAR

NAMED = 0.25
"""How near a word must stand for a condition on it to be likelier than none."""
GUESSED = -0.35
"""The gain of a condition that nothing names."""
_FAINTEST, _IN_SENTENCE = 0.12, 0.28
_MANY, _FAR = 6, 0.5  # among many values with a word of the figure's, those with only far words are passed over
_LONGEST_NAME = 9  # tokens, as a UUID has
_TOPIC, _CARRIED = 0.12, -0.15  # the gains of the only value that a handoff names, and of the last one named
_TAKEN, _PAIRED = 0.5, 0.2
_UNSAID = 0.7  # the most nearness that a word of the sentence before may keep
_MOST_NAMED, _MOST_GUESSED = 3, 8
_DENYING = MARKS["negation"] | MARKS["excluding"]


class Condition(NamedTuple):
    """One way to pick rows."""

    selection: str
    """One of `SELECTIONS`."""
    text: str
    words: tuple[str, ...]
    rows: int
    """A bit for each row."""
    gain: float
    """How much better it fits the figure's wording than no condition."""
    is_time: bool = False
    settles: bool = False
    """All the rows that it means are there, even if the table lacks others."""
    filled: Measure | None = None
    """The column that its rows have a value in, if that is all that picks them."""
    flag: Measure | None = None
    """The column that its rows are not 0 in, if that is all that picks them."""
    fixed: Measure | None = None
    """The column that its rows all have one number in."""
    dates: Dates | None = None
    """The dates that pick them."""


class Mention(NamedTuple):
    """Some values of a column that the same words name."""

    nearness: float
    values: list[int]
    words: tuple[str, ...]


def _mentions(asking: Asking, group: Group) -> list[Mention]:
    """The nearest first. "York" names York alone if there is one, and else both York West and York East."""
    if group.names:
        return _spelt(asking, group, group.names)
    hits: dict[int, list[int]] = defaultdict(list)
    for word in asking.near.keys() & group.postings.keys():
        if len(group.postings[word]) < len(group.values):
            for value in group.postings[word]:
                hits[value].append(word)
    if not (hits or group.ids or group.short_forms or group.divides_quantities):
        return []
    alike: dict[frozenset[int], list[tuple[float, int]]] = defaultdict(list)
    nearest = max((asking.near[word] for said in hits.values() for word in said), default=0.0)
    for value, said in sorted(hits.items()):
        if len(hits) > _MANY and max(asking.near[word] for word in said) < _FAR * nearest:
            continue
        weights = group.weights[value]
        share = sum(weights[word][1] for word in sorted(said)) / sum(weight for _, weight in weights.values())
        alike[frozenset(said)].append((share, value))
    found = []
    for shared, covered in alike.items():
        cover = max(covered)[0]
        values = [value for share, value in covered if share > 0.99 or cover <= 0.99]
        named = tuple(word for key, (word, _) in group.weights[values[0]].items() if key in shared)
        if len(values) < len(covered) and _is_plural(asking, named, group.values[values[0]]):
            values = [value for _, value in covered]
        nearness = max(asking.nearness([word]) * min(1.0, 2 * importance(word)) for word in named) * cover**0.3
        if not any(word[0].isalpha() or word[0] == "@" or re.fullmatch(YEAR, word) for word in named):
            # A bare number needs its column's name.
            has_name = asking.nearness((*group.header_words, *group.words_of(values[0])[:1])) > nearness
            nearness = nearness * (2.0 if has_name else 0.5)
        # A fuller name that has these words is what they are there for.
        nearness *= 0.5 if any(shared < other for other in alike) else 1.0
        found.append(Mention(nearness, values, named if len(values) > 1 else group.words_of(values[0])))
    if group.ids and (written := {group.ids[key]: near for key, near in asking.ids.items() if key in group.ids}):
        others = (it._replace(nearness=it.nearness / 2) for it in found if written.keys().isdisjoint(it.values))
        found = [*(Mention(nearness, [value], group.words_of(value)) for value, nearness in written.items()), *others]
    for value, label in group.short_forms:  # "ota" for "online travel agencies"
        if value not in hits and (run := asking.spells(label)):
            said_for = tuple(word for token, _ in run for word in label_words(token.text))
            found.append(Mention(max(it.nearness for it in run), [value], (*group.words_of(value), *said_for)))
    for value, label in enumerate(group.values) if group.divides_quantities and asking.figure.unit else ():
        if read_header(label).unit == asking.figure.unit:
            found.append(Mention(0.9, [value], group.words_of(value)))
    found = _without_taken(asking, found)
    return sorted((each for each in found if each.nearness > _FAINTEST), key=lambda each: -each.nearness)


def _is_plural(asking: Asking, named: Sequence[str], label: str) -> bool:
    """As "the vans" is, for "Van A" and "Van B"."""
    plurals = (it.text for it, _ in asking.tokens if it.term in named and it.text.endswith("s"))
    return any(text[:-1] in words(label) for text in plurals)


def _without_taken(asking: Asking, found: list[Mention]) -> list[Mention]:
    """In "69 cats and 81 dogs, 76 of them strays", each kind has its own figure, and neither is the next one's."""
    if not found or asking.cues["together"] > _FAR or not (trailing := asking.trailing):
        return found
    taken = [each for each in found if not trailing.keys().isdisjoint(each.words)]
    if len(taken) < 2:
        taken = [each for each in taken if any(map(trailing.get, each.words))]
    return [each._replace(nearness=_TAKEN * each.nearness) if each in taken else each for each in found]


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
    if len(values) == 1:
        text, rows = _label(group, values[0]), group.rows_of(values[0])
    else:
        text, rows = " or ".join(_label(group, value) for value in sorted(values)[:12]), packed(group.having(values))
    return Condition(selection, text, tuple(said), rows, gain, settles=group.is_unique)


def named_value(group: Group, value: int) -> Condition:
    return _condition("named", group, [value], group.words_of(value), 0.0)


def _label(group: Group, value: int) -> str:
    label = group.values[value]
    return f"{group.header} {label}" if label.isdecimal() or label.lower() in YES | NO else label


class Naming:
    """What the figures of one handoff say of one column's values."""

    def __init__(self, group: Group, askings: Sequence[Asking]) -> None:
        self.group = group
        self._mentions = {id(each): _mentions(each, group) for each in (() if group.is_unique else askings)}
        self._blank = [] if group.names else group.called({"", *BLANKS})
        self._last: dict[int, int] = {}
        named: list[int] = []
        for key, found in self._mentions.items():
            if named:
                self._last[key] = named[-1]
            named += [each.values[0] for each in found[::-1] if len(each.values) == 1 and each.nearness > NAMED]
        self._is_topic = len(set(named)) == 1
        is_few = len(group.values) <= _MOST_GUESSED and not group.is_unique
        # The writer may have other words for the values that no figure names.
        unnamed = (at for at in range(len(group.values) * is_few) if at not in named and group.values[at])
        self._guessed = [_condition("named", group, [at], group.words_of(at), GUESSED) for at in unnamed]

    def conditions(self, asking: Asking) -> Iterator[Condition]:
        group = self.group
        named = _mentions(asking, group) if group.is_unique else self._mentions[id(asking)]
        left_out = [(it, near) for it in named if (near := asking.excludes(it.words))]
        yield from _by_name(asking, group, [it for it in named if all(it is not other for other, _ in left_out)])
        if left_out:
            values, gain = [value for it, _ in left_out for value in it.values], max(near for _, near in left_out)
            yield _rest(group, values, asking.other_words, gain - NAMED + 0.1)
        yield from _all_but(asking, group, named)
        if self._blank and (nearness := asking.denies(group.header_words)):
            blank = _condition("named", group, self._blank, group.header_words, nearness - NAMED)
            yield blank._replace(text=f"rows with no {group.header}")
        if group.is_yes_or_no:
            yield from _by_answer(asking, group)
            return
        if len(group.values) == 2 and not group.is_unique and asking.is_paired:  # "they averaged 32 and 26"
            gain = max([_PAIRED, *(each.nearness - NAMED for each in named[:1] if each.nearness <= _UNSAID)])
            yield from (named_value(group, value)._replace(gain=gain) for value in (0, 1))
        is_unsaid = not named or named[0].nearness < _IN_SENTENCE
        yield from self._guessed if is_unsaid else ()
        if (last := self._last.get(id(asking))) is not None and (is_unsaid or self._is_topic):
            yield _condition("named", group, [last], group.words_of(last), _TOPIC if self._is_topic else _CARRIED)


def _by_name(asking: Asking, group: Group, named: Sequence[Mention]) -> Iterator[Condition]:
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


def _by_answer(asking: Asking, group: Group) -> Iterator[Condition]:
    """For a column of yes and no: "billable" asks for the one, and "non-billable" or "unpaid" for the other."""
    said = group.header_words
    negated = asking.nearness(
        it for word in words(group.header) for no in ("non", "un", "in") for it in label_words(no + word)
    )
    opposed = (word for word, excluded in ALL_BUT.items() if not excluded.isdisjoint(words(group.header)))
    negated = max([negated, *(asking.nearness(label_words(word)) for word in opposed)])
    denied = max(negated, asking.denies(said), asking.excludes(said))
    if (nearness := max(denied, asking.nearness(said))) > _FAINTEST:
        affirmed = (
            near
            for at, (token, near) in enumerate(asking.tokens)
            if token.term in said and asking.text(at - 1) not in _DENYING
        )
        is_denied = denied > max(affirmed, default=0.0)
        for value, label in enumerate(group.values):
            is_no = label.lower() in NO or label.lower().startswith("not ")
            is_meant = is_no == is_denied
            yield _condition("named", group, [value], said, nearness - NAMED - (0.05 if is_meant else 0.3))


def _rest(group: Group, values: Sequence[int], said: Sequence[str], gain: float) -> Condition:
    left_out = _condition("rest", group, values, said, gain)
    return left_out._replace(text=f"all but {left_out.text}", rows=~left_out.rows, settles=False)


def _all_but(asking: Asking, group: Group, named: Sequence[Mention]) -> Iterator[Condition]:
    if (cue := asking.cues["others"]) and named:
        for count in {1, min(len(named), 2), len(named)}:
            values = [value for each in named[:count] for value in each.values]
            yield _rest(group, values, asking.other_words, cue - NAMED - 0.05 * count)
    for word, values in group.opposites.items() if len(group.values) <= _MOST_GUESSED else ():
        if nearness := asking.nearness(label_words(word)):
            yield _rest(group, values, label_words(word), nearness - NAMED)
