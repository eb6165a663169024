"""What the words around a figure say of it: whether it is asserted as fact, and whether of the past."""

import re
from functools import cache

from boundary_gate.language.lexicon import load
from boundary_gate.model.records import Claim

_REACH = 400  # characters on each side of a figure
_SMALL_COUNT = 10
_SENTENCE_END = re.compile(r"(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)[.!?](?=[\s\"*]|$)|\n|\\n")
_BULLET = re.compile(r"\s*(?:[-*•]|\d{1,2}[.)]|step \d{1,2}[:.]?)\s", re.IGNORECASE)
_OPENING = re.compile(r"[\W\d]*(?:(?:step \d+|first|then|next|now|finally)\W+)?", re.IGNORECASE)
_PAUSE = re.compile(r"[,;:—–(]")


def listed(section: str, key: str) -> tuple[str, ...]:
    """One list of gate.toml."""
    return tuple(" ".join(phrase.split()) for phrase in load("gate")[section][key].split(","))


@cache
def _any_of(section: str, key: str) -> re.Pattern[str]:
    longest_first = sorted(listed(section, key), key=len, reverse=True)
    spellings = "|".join(phrase.replace(" ", "[ '’.]") for phrase in longest_first)
    return re.compile(rf"(?:\b|(?=n['’]t))(?:{spellings})\b(?!-\w)", re.IGNORECASE)


def is_amount(text: str, claim: Claim) -> bool:
    """Whether it is more than zero, a small count or a choice of rows, as "top 20" is."""
    before, after = _sentence(text, claim)
    timed = any(span in f"{claim.text} {after[:10]}".lower() for span in listed("asserted", "spans"))
    is_count = claim.value == claim.value.to_integral_value() and (claim.unit is None or timed)
    chosen = any(word.lower() in listed("asserted", "selecting") for word in re.findall(r"\w+", before)[-1:])
    return claim.value != 0 and not (is_count and (abs(claim.value) <= _SMALL_COUNT or chosen))


def is_asserted(text: str, claim: Claim) -> bool:
    """Whether it is stated as fact, and not asked about, planned, proposed, supposed or denied."""
    before, after = _sentence(text, claim)
    if after.endswith("?"):
        return False
    if cues := list(_any_of("asserted", "cues").finditer(before)):
        return _states_anew(before[cues[-1].end() :])
    if weak := list(_any_of("asserted", "weak_cues").finditer(before)):
        return _states(before[weak[-1].end() :])
    if _states(before):
        return True
    opening = _OPENING.match(before)
    commanded = _any_of("asserted", "commands").match(before, opening.end() if opening else 0)
    return not (commanded or _any_of("asserted", "modals").search(after) or _is_planned_item(text, claim))


def is_past(text: str, claim: Claim) -> bool:
    """Whether it is given as what a value used to be.

    "Was" is the ordinary tense for a dated figure, so there it counts only beside the present value.
    """
    before, after = _sentence(text, claim)
    present = _any_of("past", "present")
    near = before[max((found.end() for found in present.finditer(before)), default=0) :]
    trailing = _PAUSE.split(after)[0].split()[:3]
    if _any_of("past", "markers").search(" ".join([near, *(word for word in trailing if word != "from")])):
        return True
    return bool(_any_of("past", "tense").search(near)) and (claim.period is None or bool(present.search(after)))


def _sentence(text: str, claim: Claim) -> tuple[str, str]:
    """The figure's sentence, up to it and on from it."""
    before = _SENTENCE_END.split(text[max(0, claim.start - _REACH) : claim.start])[-1]
    after = text[claim.end : claim.end + _REACH]
    end = _SENTENCE_END.search(after)
    return before, after[: end.end()] if end else after


def _states(words: str) -> bool:
    verb = _any_of("asserted", "stating").search(words)
    return verb is not None and not _any_of("asserted", "conditions").search(words, 0, verb.start())


def _states_anew(words: str) -> bool:
    """Whether a new clause, with a verb of its own, starts between a cue and the figure."""
    condition = _any_of("asserted", "conditions").search(words)
    breaks = [*_PAUSE.finditer(words), *_any_of("asserted", "breaks").finditer(words)]
    # "And" goes on with a condition: "orders where the region is West and the total is $500".
    within = [each for each in breaks if each[0] == "and" and condition and condition.start() < each.start()]
    return any(_states(words[each.end() :]) for each in breaks if each not in within)


def _is_planned_item(text: str, claim: Claim) -> bool:
    """Whether it is in a list whose lead-in is a cue, as "My plan:" is."""
    *above, own = text[max(0, claim.start - 4 * _REACH) : claim.start].split("\n")
    lead = next((line for line in reversed(above) if line.strip() and not _BULLET.match(line)), "")
    last_clause = _any_of("asserted", "breaks").split(_SENTENCE_END.split(lead.rstrip(". "))[-1])[-1]
    return bool(_BULLET.match(own)) and any(
        _any_of("asserted", kind).search(last_clause) for kind in ("cues", "weak_cues")
    )
