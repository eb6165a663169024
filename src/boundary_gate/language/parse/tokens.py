"""A sentence or label as a row of tokens: terms, cues, quantities, periods and punctuation."""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from operator import attrgetter
from typing import Literal

from boundary_gate.language.lexicon import load
from boundary_gate.language.parse.identifiers import blank, without_citations, without_codes, without_names
from boundary_gate.language.parse.numerals import DecimalMark
from boundary_gate.language.parse.periods import When, find_periods
from boundary_gate.language.parse.quantities import Quantity, find_quantities, has_numeral
from boundary_gate.language.parse.units import TIME, any_of, unit_named
from boundary_gate.language.parse.vocabulary import (
    ITEMS,
    JOINERS,
    OPPOSITES,
    SOFT,
    STOP,
    WORD,
    Trie,
    item_names,
    set_phrases,
    singular,
    stem,
    words,
)

CHANGE = "~change"
GAP = "~gap"
"""The cue of a difference between two things, as against a change in one."""
TIME_CUES = frozenset(("~yearly", "~sequential"))
CHANGE_NOUNS = words("direction", "up_nouns") | words("direction", "down_nouns") | words("direction", "either_nouns")
CHANGE_VERBS = frozenset().union(
    *(words("direction", kind) for kind in ("up", "down", "wider", "narrower", "either", "better", "worse"))
)

_SIGN_NOTE = re.compile(rf"/? ?\((?:{any_of(OPPOSITES)})\) ?/?", re.I)
_EITHER_WAY = re.compile(r"\(?(?:in|de)creases?\)? ?(?:/ ?\(?|\(|or \(?)(?:in|de)creases?\)?", re.I)
_START = attrgetter("start")
_CHANGE_WORDS = CHANGE_VERBS | CHANGE_NOUNS
_BEFORE_FIGURE = {name: term for term, item in ITEMS.items() for name in item.before_figure}
_COPULAS = words("copulas")
_BETWEEN_NAME_AND_FIGURE = _COPULAS | CHANGE_VERBS | {"of", "to", "in", ":", "=", "("}
_SPANS = ("month", "day", "week", "hour", "dose")
_PER: dict[str, str] = load("words")["per"]
_COUNTABLE = words("direction", "countable")
_TRAILING_YEAR = re.compile(r"\btrailing[ -](?:twelve|12)[ -]months?\b", re.I)
_AIMS = words("aims")
_PRIOR = words("basis", "prior") - {"was"}
_ARROWS = dict.fromkeys("↑▲⬆↗🔺📈", "up") | dict.fromkeys("↓▼⬇↘🔻📉", "down")
_ODDS_FOLLOW = re.compile(r"[)\]]?[ :=,]{1,3}\0|(?: of| was) \0")
_LEADS_TO = re.compile(r"--?>|=>|[⟶➔➜➝➡⇒]")
# Its group is for plain words, which are most of a text.
_TOKEN = re.compile(
    rf"(?=[^ \0])(?:(?-i:([A-Za-z]++))(?![\w&/])|{WORD.pattern}|[-+*/×÷·−–—^=≈(){{}}\[\]⟦⧸⟧,;:|→{''.join(_ARROWS)}])",
    re.I,
)
_PASCAL_KEY = re.compile(
    r"(?:Total|Net|Gross|Operating|Avg|Num)[A-Z]\w*|\w+(?:Revenue|Sales|Cost|Amount|Rate|Count|Price|Income|Total)"
)
_OTHER_SCRIPT = r"[^\W\d_\x00-\u03ff]"
_TOUCHES_LETTERS = re.compile(
    rf"(?<={_OTHER_SCRIPT})\d|(?<![\dA-Za-z_.,-])\d[\d.,]*+(?={_OTHER_SCRIPT})"
    r"|(?<![\w.,/#-])\d[\d.,]++(?!(?:st|nd|rd|th|[a-f]+)\b)(?=[a-z][^\W\d_]{1,5}\b(?![-./]\w))"
)
_EAST_ASIAN_DATE = re.compile(r"第\d+|(?<![\d.,])(?:\d{4}[年년]|\d\d?[月日월일])")
_PRIOR_KEY = re.compile(r"(?<=[a-z])_(?:prior|previous|prev)\b")
_PRIOR_YEAR_KEY = re.compile(r"(?:\b|_)(?:prior|previous|last)_year(?:_|\b)", re.I)
_KEY_BREAK = re.compile(r"_|(?<=[a-z]{2})(?=[A-Z][a-z]|[A-Z]{2}|(?:19|20)\d\d)")


@dataclass(slots=True)
class Token:
    """One piece of a sentence. A word that says nothing has no term."""

    kind: Literal["word", "quantity", "period", "mark"]
    start: int
    end: int
    text: str
    """In lower case."""
    term: str = ""
    capital: bool = False
    quantity: Quantity | None = None
    when: When | None = None


def _spell_prior(text: str) -> str:
    """The keys "sales_prior" and "prior_year_sales" are for the prior year."""
    if "_" not in text:
        return text
    text = _PRIOR_YEAR_KEY.sub(lambda match: match[0].replace("_", " "), text)
    return _PRIOR_KEY.sub(lambda match: " py".ljust(len(match[0])), text) if "_pr" in text else text


def split_key(key: str) -> str:
    """A snake_case or camelCase name as words."""
    return (
        _KEY_BREAK.sub(" ", _spell_prior(key))
        if (" " not in key and key[:1].islower()) or "_" in key or _PASCAL_KEY.fullmatch(key)
        else key
    )


def _fold(text: str) -> str:
    return (text if text.isascii() else unicodedata.normalize("NFKC", text)).lower()


def _blank_spans(text: str, spans: list[tuple[int, int]]) -> str:
    parts, done = [], 0
    for start, end in spans:
        parts += [text[done:start], "\0" * (end - start)]
        done = end
    return "".join(parts) + text[done:]


def tokenize(
    text: str, mark: DecimalMark | None = ".", *, quantities: bool = True, dates_end: int | None = None
) -> list[Token]:
    """The tokens of a sentence. Without `quantities`, numbers are words, as they are in a row's label."""
    return [
        Token(t.kind, t.start, t.end, t.text, t.term, t.capital, t.quantity and t.quantity.copy(), t.when)
        for t in _tokens(text, mark, quantities, dates_end)
    ]


def quantities_in(text: str) -> list[Quantity]:
    """The quantities of a sentence. They are shared between callers, and so must not be changed."""
    return [token.quantity for token in _tokens(text, ".", True, None) if token.quantity]


def has_quantity(text: str, mark: DecimalMark | None) -> bool:
    return has_numeral(text) and any(token.quantity for token in _figures(text, mark, True, None)[1])


@lru_cache(maxsize=64)
def _figures(text: str, mark: DecimalMark | None, quantities: bool, dates_end: int | None) -> tuple[str, list[Token]]:
    """The text with its periods and quantities blanked out, and their tokens."""
    if "(" in text:
        text = _SIGN_NOTE.sub(blank, _EITHER_WAY.sub(lambda match: "change".ljust(len(match[0])), text))
    if "trailing" in text.lower():
        text = _TRAILING_YEAR.sub(lambda match: "ttm".ljust(len(match[0])), text)
    if ">" in text or not text.isascii():
        text = _LEADS_TO.sub(lambda match: "→".ljust(len(match[0])), text).replace("∆", "δ")
    text = without_names(_spell_prior(text), "\1")
    text = without_citations(text)
    tokens = []
    if periods := find_periods(text[:dates_end]):
        tokens += [Token("period", start, end, text[start:end].lower(), when=when) for start, end, when in periods]
        text = _blank_spans(text, [(start, end) for start, end, _ in periods])
    if quantities and (amounts := find_quantities(without_codes(text), mark)):
        tokens += [Token("quantity", q.lead, q.end, text[q.start : q.end].lower(), quantity=q) for q in amounts]
        text = _blank_spans(text, [(q.lead, q.end) for q in amounts])
    return text, tokens


# A check reads a sentence again in the corrected text, and as an earlier handoff. Callers change their tokens.
@lru_cache(maxsize=512)
def _tokens(text: str, mark: DecimalMark | None, quantities: bool, dates_end: int | None) -> list[Token]:
    text, figures = _figures(text, mark, quantities, dates_end)
    tokens, amounts = figures.copy(), [token.quantity for token in figures if token.quantity]
    for match in _TOKEN.finditer(text):
        word = match[0]
        start, end = match.span()
        if word == "OR" and _ODDS_FOLLOW.match(text, end):
            tokens.append(Token("word", start, end, "oddsratio"))
            continue
        if match.lastindex and word != "US":
            tokens.append(Token("word", start, end, word.lower(), "", word < "a"))
            continue
        if not word.strip("⁰¹²³⁴⁵⁶⁷⁸⁹"):  # a footnote mark
            continue
        if word[0].isalnum() or word in "%&":
            tokens.append(
                Token(
                    "word",
                    start,
                    end,
                    "usa" if word == "US" and text[end : end + 1] != "$" else _fold(word),
                    capital=word[0].isupper(),
                )
            )
        elif word in _ARROWS:
            tokens.append(Token("word", start, end, _ARROWS[word]))
        elif not (word == "-" and _is_hyphen(text, start, amounts)):
            tokens.append(Token("mark", start, end, word))
    tokens.sort(key=_START)
    return _name_terms(tokens)


def _is_hyphen(text: str, at: int, amounts: list[Quantity]) -> bool:
    """As in "long-term", "a 22-year-old" and "a 1-star review". In "(1-tax)" the dash subtracts."""
    if text[at - 1 : at] != "\0":
        return text[at - 1 : at].isalpha() and text[at + 1 : at + 2].isalnum()
    amount = next((each for each in amounts if each.end == at), None) if text[at + 1 : at + 2].islower() else None
    if amount is None:
        return False
    return amount.dimension == TIME or text[max(0, amount.start - 3) : amount.start].lower().endswith((" a ", "an "))


def has_unread_amount(text: str) -> bool:
    """Whether a number is lost because it touches another script's letters, or a unit that is not known."""
    text = without_names(text, " ")
    suspects = list(_TOUCHES_LETTERS.finditer(_EAST_ASIAN_DATE.sub(blank, text)))
    read = [token for token in tokenize(text) if token.quantity or token.when is not None] if suspects else []
    return any(not any(token.start <= digits.start() < token.end for token in read) for digits in suspects)


def cites_document(tokens: list[Token], at: int, text: str) -> bool:
    """In "the FY2022 10-K" the year is the document's, which also reports on earlier ones."""
    after = text[tokens[at].end : tokens[at].end + 7].lstrip("' ")
    return after.startswith(("10-", "10K", "10Q", "8-K", "Form")) or any(
        t.term == "@filing" for t in tokens[at + 1 : at + 2]
    )


def _longest(tokens: list[Token], at: int, trie: Trie, *, loose: bool) -> tuple[int, str]:
    """The end and the term of the longest listed phrase that starts at a token."""
    found = (at, "")
    for index in range(at, min(at + 14, len(tokens))):
        token = tokens[index]
        if loose and index > at and (token.text in JOINERS or token.text in (",", "%")):
            continue
        if token.kind != "word" or not (trie := trie.get(singular(token.text) if loose else token.text, {})):
            break
        if "" in trie:
            found = (index + 1, trie[""])
    return found


def _modifies(following: list[Token]) -> bool:
    """Whether the word before these is only the first of a longer name."""
    word = following[0].text if following and following[0].kind == "word" else ""
    is_noun = word not in STOP and word not in _AIMS and word not in _CHANGE_WORDS and not word.endswith(("ed", "ly"))
    return word == "&" or (
        word.isalpha() and is_noun and (stem(word) not in SOFT or word == "rate") and word not in set_phrases()
    )


@lru_cache(maxsize=65536)
def _own_term(word: str) -> str:
    if word in CHANGE_NOUNS:
        return CHANGE
    return "percent" if word == "%" else "" if word in STOP or word in CHANGE_VERBS else stem(word)


@lru_cache(maxsize=65536)
def _plain_term(word: str) -> str | None:
    """A word's term, or None if that depends on its neighbours."""
    depends = singular(word) in item_names() or word in set_phrases() or word in _SPANS or word in _BEFORE_FIGURE
    return None if depends or word in _COUNTABLE or word in _PER else _own_term(word)


def _names_figure(tokens: list[Token], at: int) -> bool:
    """Whether a word is a label on its own, or has an amount next: "CFO of $5", but not "the CFO said"."""
    if at and tokens[at - 1].text in ("the", "its", "our", "s"):
        return False
    rest = [t for t in tokens[at + 1 : at + 5] if t.when is None and t.text not in _BETWEEN_NAME_AND_FIGURE]
    return rest[0].quantity is not None if rest else all(token.when is not None for token in tokens[:at])


def _is_counted(tokens: list[Token], at: int) -> bool:
    """Whether "falls" or "drops" are things that are counted, as in "8 falls" and "patient falls totalled 8"."""
    count = tokens[at - 1].quantity if at else None
    following = tokens[at + 1] if at + 1 < len(tokens) else None
    if following and (following.quantity or following.text in ("to", "by", "from", "of")):
        return False
    if count:
        return not (count.unit or count.scale) and count.step == 1
    if [token.text for token in tokens[max(0, at - 2) : at]] == ["number", "of"]:
        return True
    return following is not None and following.text in _COPULAS and not any(t.text == "the" for t in tokens[:at])


def _opens_comparison(tokens: list[Token], at: int) -> bool:
    """As the last word of "votes against" does in "9 votes against Hall's 7"."""
    if tokens[at].text != "against":
        return False
    return any(a.text == "s" and b.quantity for a, b in pairwise(tokens[at + 2 : at + 6]))


def _is_measure(token: Token) -> bool:
    """Whether a slash after it means "per", as in "40 mL/min" and not in "max/min"."""
    return token.quantity is not None or unit_named(token.text) is not None or token.text.endswith("s")


def _name_terms(tokens: list[Token]) -> list[Token]:
    """Give each word its term, and make one token of the words of a listed phrase."""
    items, fixed = item_names(), set_phrases()
    named: list[Token] = []
    at = 0
    while at < len(tokens):
        token, end = tokens[at], at + 1
        if token.kind == "word" and (term := _plain_term(token.text)) is not None:
            token.term = term
        elif token.text in _COUNTABLE and _is_counted(tokens, at):
            token.text, token.term = f"number of {token.text}", stem(token.text)
        elif token.text in _PER and at > 1 and tokens[at - 1].text == "/" and _is_measure(tokens[at - 2]):
            token.term = stem(_PER[token.text])
        elif token.kind == "word":
            word = token.text
            item = _longest(tokens, at, items, loose=True) if singular(word) in items else (at, "")
            opened = fixed.get(word)
            may_be_phrase = opened and ("" in opened or (end < len(tokens) and tokens[end].text in opened))
            phrase = _longest(tokens, at, fixed, loose=False) if may_be_phrase else (at, "")
            if phrase[1] and _opens_comparison(tokens, phrase[0] - 1):
                phrase = (at, "")
            if item[0] == at + 1 and ITEMS[item[1]].everyday and _modifies(tokens[at + 1 : at + 2]):
                item = (at, "")
            if item[1] or phrase[1]:
                end, token.term = item if item[0] >= phrase[0] else phrase
                token.text, token.end = " ".join(t.text for t in tokens[at:end]), tokens[end - 1].end
            elif word in _BEFORE_FIGURE and _names_figure(tokens, at):
                token.term = _BEFORE_FIGURE[word]
            elif word in _SPANS and named and named[-1].text == "/":
                token.term = stem(f"per{word}")
            else:
                token.term = _own_term(word)
        if token.term == "~forecast":
            _name_prior(named[-2:])
        named.append(token)
        at = end
    return named


def _name_prior(before: list[Token]) -> None:
    """The word "previous" says nothing, except of guidance: "the previous FY25 outlook", for one."""
    for token in before:
        if token.kind == "word" and token.text in _PRIOR:
            token.term = "prior"


def rough_terms(text: str) -> set[str]:
    """The terms of a passage, found quickly, with no regard to its numbers and dates."""
    tokens = [Token("word", 0, 0, word) for word in WORD.findall(_fold(text))]
    return {token.term for token in _name_terms(tokens) if token.term}


@lru_cache(maxsize=16384)
def label_terms(label: str) -> tuple[str, ...]:
    """The terms of a label, in order."""
    return tuple(token.term for token in tokenize(split_key(label), quantities=False) if token.term)
