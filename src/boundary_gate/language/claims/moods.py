"""Tell the figures that a writer stands behind from those that are asked about, denied, quoted or supposed.

A figure that is wrongly set aside is an error missed, so each rule reaches no further than its own clause.
"""

import re

from boundary_gate.language.claims.figure import Figure, Mood
from boundary_gate.language.claims.segment import Segment
from boundary_gate.language.lexicon import load
from boundary_gate.language.parse.tokens import Token
from boundary_gate.language.parse.units import any_of
from boundary_gate.language.parse.vocabulary import is_item, phrases

_LISTED = {kind: phrases(text) if "," in text else text.split() for kind, text in load("words")["moods"].items()}
_ANY = {kind: rf"\b(?:{any_of(listed)})\b" for kind, listed in _LISTED.items()}
_REACH = 200  # characters
_NOT = r"(?:\bnot|n['’]t|\bnever)"
_CLAUSE_END = re.compile(
    r"[;:—(]|[,)](?= )| [-–] |\b(?:but|because|while|whereas|although|though|when)\b"
    r"|\b(?:then|instead|rather|given(?! as)|since|which|so)\b|\band (?=(?:it|the|that|I|we)\b)"
)
_TELLING = [
    *("not", "never", "no", "nothing", "nowhere", "corrected", "false", "untrue", "mistake", "error"),
    *(
        phrase
        for kind in ("asking", "supposing", "wrongly", "misreporting", "erring", "wrong", "mistakes")
        for phrase in _LISTED[kind]
    ),
]
_MAY_HAVE_MOOD = re.compile(rf"\?|n['’]t|\b(?:{any_of(_TELLING)})\b")
_ASKS = re.compile(rf"{_ANY['asking']} (?:\w+ ){{0,2}}(?:whether|if)\b(?=.{{0,80}}$)", re.IGNORECASE)
_OPENS_QUESTION = re.compile(rf"\W*(?:(?:and|or|so) )?{_ANY['auxiliaries']}", re.IGNORECASE)
_PRESUMES = re.compile(_ANY["presuming"], re.IGNORECASE)
_SUPPOSES = re.compile(rf"(?:^\W*|\b(?:and|that|even|we|I|let's|let us) ){_ANY['supposing']}", re.IGNORECASE)
_POLITE = re.compile(_ANY["polite"], re.IGNORECASE)
_COURTESY = re.compile(rf"\bif (?:I|my|memory)\b[^,\d]{{0,40}}?{_ANY['polite']}", re.IGNORECASE)
_COURTEOUS_CLAUSE = re.compile(rf"\bif (?:I|my|memory)\b[^,\d]{{0,40}}?{_ANY['courteous']}(?=[,)])", re.IGNORECASE)
_HEDGING = re.compile(_ANY["supposing"], re.IGNORECASE)
_DENIES = re.compile(
    rf"{_NOT} (?:(?:be|been|reach|total|equal|come to|amount to|stand at|have|"
    r"cost|actually|really|in fact|a|an|the|at|by) ){0,3}$"
    rf"|{_NOT} (?:actually |anywhere )?{_ANY['saying']}|{_ANY['denying']}|\bthere (?:is|was) no $"
    rf"|\bnothing in (?:\w+ ){{1,3}}{_ANY['saying']}",
    re.IGNORECASE,
)
_EXCEPTS = re.compile(r"\b(?:why|how|what|which|where|beyond|except|other than|only|for the|of the|of its)\b")
_QUOTES = re.compile(
    rf"{_ANY['wrongly']} {_ANY['reporting']}|{_ANY['reporting']} (?:\w+ ){{0,4}}{_ANY['wrongly']}"
    rf"|{_ANY['misreporting']}|{_ANY['erring']}"
    rf"|(?:{_ANY['wrong']}) (?:figure|value|number|amount|total|claim)(?: of| that)? \W?$|\bcorrected from $",
    re.IGNORECASE,
)
_CALLED_WRONG = re.compile(
    rf"(?P<between>[^\d;:]{{0,60}}?)\b(?:is|was) (?:clearly |simply )?(?:{_ANY['wrong']}|{_ANY['mistakes']})"
    r"(?= *(?:$|[.,;:)—–-]|and\b|because\b|as\b|since\b))"
)
_POINTS_BACK = re.compile(r"(?:, which|,? but (?:that|this)(?: figure| number| value)?) $")
_REPORTS = re.compile(rf"{_ANY['reporting']}|\b(?:figure|claim|value|number) (?:of|that)\b|(?:^|\b[Tt]he |['’]s )\W?$")
_BY_MISTAKE = re.compile(r" (?:by mistake|in error)\b")
_YEAR = re.compile(r"\b(?:FY ?)?(?:19|20)\d\d\b")


def set_aside_courtesy(tokens: list[Token], text: str) -> None:
    """The words of "if I read the chart correctly" name nothing, unless they are a name or an item."""
    if clause := _COURTEOUS_CLAUSE.search(text):
        for token in tokens:
            is_plain = token.term and not (token.capital or is_item(token.term))
            if is_plain and clause.start() <= token.start < clause.end():
                token.term = ""


def read_moods(figures: list[Figure], segment: Segment) -> None:
    """Set the mood of the figures of one sentence."""
    text = segment.text
    if not (segment.supposed or (figures and _MAY_HAVE_MOOD.search(text.lower()))):
        return
    if _COURTESY.search(text) and len(_HEDGING.findall(text)) == 1:
        for figure in figures:
            figure.cues -= {"~assumed"}
    done, last = 0, "asserted"
    for figure in figures:
        quantity = figure.quantity
        before, after = text[max(0, quantity.lead - _REACH) : quantity.lead], text[quantity.end :][:_REACH]
        clause = _CLAUSE_END.split(before)[-1]
        mood = "supposed" if segment.supposed else _mood(clause, after, quantity.qualifier in ("over", "under"))
        # "Misreported $4 as $5" and "wrongly said $5 against $4" hold one figure that is meant to be right.
        is_further = done > quantity.lead - len(clause)
        if mood == "quoted" and (re.match(r" as \W?\d", after) or (is_further and not clause.endswith(" as "))):
            mood = "asserted"
        if mood == "denied" and is_further and last == "denied" and not clause.endswith((" or ", " nor ")):
            mood = "asserted"
        if mood == "denied" and "not" in figure.label:  # the denial is no part of the item's name
            figure.label, figure.firm, figure.direct = figure.label - {"not"}, figure.firm - {"not"}, True
        figure.mood, done, last = mood, quantity.end, mood


def _mood(clause: str, after: str, is_bound: bool) -> Mood:
    if (
        _QUOTES.search(clause)
        or _is_called_wrong(clause, after)
        or (_BY_MISTAKE.match(after) and _REPORTS.search(clause))
    ):
        return "quoted"
    if asks := _ASKS.search(clause):
        return "asserted" if _is_presumed(clause[asks.end() :]) else "asked"
    if (
        _OPENS_QUESTION.match(clause)
        and re.search(r"\?\W*$", after)
        and not _PRESUMES.search(clause.replace("true that", ""))
    ):
        return "asserted" if _is_presumed(clause) else "asked"
    denies = _DENIES.search(clause)
    if denies and not (is_bound or _EXCEPTS.search(clause, denies.end()) or clause.startswith(" and ", denies.end())):
        return "asserted" if _is_presumed(clause[denies.end() :]) else "denied"
    if (supposes := _SUPPOSES.search(clause)) and not _POLITE.search(clause, supposes.end()):
        return "asserted" if _is_presumed(clause[supposes.end() :]) else "supposed"
    return "asserted"


def _is_presumed(words: str) -> bool:
    """In "whether the $5 fee is fair" and "if sales fell from $5", the figure is taken as known."""
    return bool(re.search(r"(?:\b(?:the|its|their|our|this|that|from|current)|['’]s) $", words))


def _is_called_wrong(clause: str, after: str) -> bool:
    """As in "the draft gave $5, which is wrong" and "the $5 in the draft is a typo"."""
    called = _CALLED_WRONG.match(_YEAR.sub("", after))
    if not called:
        return False
    between = called["between"]
    return bool(_POINTS_BACK.search(between) or (_REPORTS.search(clause) and not _CLAUSE_END.search(between)))
