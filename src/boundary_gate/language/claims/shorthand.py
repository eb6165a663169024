"""Rewrite the tokens of a handoff's terse notation as those of the usual wording."""

from boundary_gate.language.claims.clauses import COMPARISONS
from boundary_gate.language.parse.periods import When
from boundary_gate.language.parse.tokens import Token
from boundary_gate.language.parse.vocabulary import PER_SHARE, is_item, stem, words

_AGO, _BEFORE = words("years_back", "ago"), words("years_back", "before")
_PRECEDING = words("years_back", "preceding")
_YEAR_END = words("shorthand", "year_end")
_BEATING = ("over", "above", "below", "on")
_ON_SPAN = {"year": "~yearly", "quarter": "~sequential", "month": "~sequential"}
_COUNTS = range(2, 11)
_JUST_BEFORE = words("just_before")
_SEES, _VIEW, _SHARE, _QUARTERLY = (
    words("wires", key) for key in ("forecast_verbs", "forecast_nouns", "share", "quarterly")
)
_WIRE_WORDS = _SEES | _VIEW | _SHARE | _QUARTERLY
QUARTER_BEFORE, MONTH_BEFORE = "prior quarter", "prior month"
"""The text of the one token that stands for "last quarter" or "the previous month" in a comparison."""


def expand(tokens: list[Token], text: str) -> list[Token]:
    """The tokens of a sentence, with its shorthand read."""
    if "·" in text:
        _read_dots(tokens, text)
    for before, token, after in zip(tokens, tokens[1:], tokens[2:], strict=False):
        if token.text == "v" and not token.capital and before.quantity and after.quantity:
            token.text, token.term = "vs", ""
        elif token.text == "on" and after.text in _ON_SPAN and before.quantity and _ends_phrase(text, after):
            after.term = _ON_SPAN[after.text]  # "up 5% on year"
    if "years" in text:
        for at in range(len(tokens) - 1, 0, -1):
            _read_years_back(tokens, at)
    for at in range(len(tokens) - 1, -1, -1):
        if at >= len(tokens):  # a later token took it in
            continue
        if tokens[at].text in _WIRE_WORDS:
            _read_wire_word(tokens, at)
        elif tokens[at].text == "seen" and [token.text for token in tokens[max(0, at - 2) : at]] == [",", "had"]:
            if any(token.term == "~forecast" or token.text in _SEES for token in tokens[:at]):  # "sees $5, had seen $6"
                tokens[at - 1 : at + 1] = [Token("word", tokens[at - 1].start, tokens[at].end, "prior")]
        elif tokens[at].text == "comparison" and at and tokens[at - 1].text == "in":
            tokens[at - 1 : at + 1] = [Token("word", tokens[at - 1].start, tokens[at].end, "compared")]
        elif tokens[at].text in ("plus", "+"):
            _read_spread(tokens, at)
        elif tokens[at].text in _JUST_BEFORE:
            _read_step_back(tokens, at)
        elif tokens[at].text in _YEAR_END and tokens[at].capital and at and tokens[at - 1].text == "at":
            start, end = tokens[at].start, tokens[at].end
            tokens[at : at + 1] = [Token("word", start, end, "year", "year"), Token("word", end, end, "end", "end")]
    return tokens


def _ends_phrase(text: str, token: Token) -> bool:
    return text[token.end : token.end + 1] in ("", ",", ".", ";") or text.startswith(
        (" to ", " and ", " at "), token.end
    )


def _read_wire_word(tokens: list[Token], at: int) -> None:
    """Read "Sees FY sales", "cuts capex view", "FFO/shr" and "qtrly dividend"."""
    token, before = tokens[at], tokens[at - 1] if at else None
    if token.text in _SEES:
        if any(later.when is not None for later in tokens[at + 1 : at + 3]):
            token.term = "~forecast"
    elif token.text in _VIEW:
        if before and before.term and is_item(before.term):
            token.term = "~forecast"
    elif token.text in _QUARTERLY:
        token.term = token.term and stem("quarterly")
    elif before and before.text in ("/", "per"):
        before.kind, before.text, token.term = "word", "per", PER_SHARE


def _read_spread(tokens: list[Token], at: int) -> None:
    """Read "$40, plus or minus $2" and "$40 +/- $2" as "$40 ± $2"."""
    if [token.text for token in tokens[at + 1 : at + 3]] not in (["or", "minus"], ["/", "-"]) or at + 3 >= len(tokens):
        return
    start = at - (tokens[at - 1].text == ",")
    if start > 0 and tokens[start - 1].quantity and (spread := tokens[at + 3].quantity):
        spread.form = "spread"
        del tokens[start : at + 3]


def _read_step_back(tokens: list[Token], at: int) -> None:
    """Outside a comparison, "last quarter" is the one reported on, and "the last quarter of 2022" is a date."""
    after = [token.text for token in tokens[at + 1 : at + 3]]
    if after[:1] not in (["quarter"], ["month"]) or after[1:] == ["of"]:
        return
    is_beaten = any(token.text in _BEATING for token in tokens[max(0, at - 2) : at]) and any(
        token.quantity for token in tokens[max(0, at - 3) : at]
    )  # "up 3% over the prior quarter"
    if is_beaten or any(token.text in COMPARISONS for token in tokens[max(0, at - 10) : at]):
        text = QUARTER_BEFORE if after[0] == "quarter" else MONTH_BEFORE
        tokens[at : at + 2] = [Token("word", tokens[at].start, tokens[at + 1].end, text)]


def _read_dots(tokens: list[Token], text: str) -> None:
    """The dots of "sales $5 · 20 orders" part a list. Among bare numbers, or in an equation, they multiply."""
    dots = [at for at, token in enumerate(tokens) if token.text == "·" and text[token.start - 1] == " "]
    has_words = any(token.kind == "word" for at in dots for token in tokens[max(0, at - 1) : at + 2])
    if has_words and " = " not in text and "≈" not in text:
        for at in dots:
            tokens[at].text = ";"


def _read_years_back(tokens: list[Token], at: int) -> None:
    """Make a period of the end of "$5 two years before", and of "$5 and $4 in the two prior years"."""
    quantity = tokens[at].quantity
    if not (quantity and quantity.spelled and quantity.qualifier == "exact" and quantity.size in _COUNTS):
        return
    count, before = int(quantity.size), tokens[at - 1]
    in_years = quantity.unit is not None and quantity.unit.symbol == "year"
    word = tokens[at + 1].text if at + 1 < len(tokens) else ""
    # "Two years before the sale" is a length of time.
    looks_back = word in _AGO or (word in _BEFORE and all(token.kind == "mark" for token in tokens[at + 2 : at + 3]))
    if in_years and looks_back and (before.quantity or before.text in COMPARISONS):
        _merge(tokens, at, at + 1, When(back=count))
    elif in_years and looks_back and _follows_list(tokens, at):
        _merge(tokens, at, at + 1, When(back=1, years=count))
    elif in_years and before.text in _PRECEDING and _follows_list(tokens, at - 1):
        _merge(tokens, at - 1, at, When(back=1, years=count))
    elif word in _PRECEDING and [t.text for t in tokens[at + 2 : at + 3]] == ["years"] and _follows_list(tokens, at):
        _merge(tokens, at, at + 2, When(back=1, years=count))


def _follows_list(tokens: list[Token], at: int) -> bool:
    shape = ["#" if token.quantity else token.text for token in tokens[max(0, at - 4) : at]]
    return shape == ["and", "#", "in", "the"]


def _merge(tokens: list[Token], first: int, last: int, when: When) -> None:
    text = " ".join(token.text for token in tokens[first : last + 1])
    tokens[first : last + 1] = [Token("period", tokens[first].start, tokens[last].end, text, when=when)]
