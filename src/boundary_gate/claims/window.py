"""Every word around a figure, weighted by how near it stands. Loose prose is matched on these."""

from collections.abc import Iterable, Iterator
from itertools import takewhile

from boundary_gate.claims.figure import Figure
from boundary_gate.parse.tokens import CHANGE, CHANGE_VERBS, Token, split_key, tokenize
from boundary_gate.parse.vocabulary import root, stem, words

Window = dict[str, float]

_FUNCTION_WORDS = words("function")
_FADE = 0.12  # for each word that stands between
_OTHER_CLAUSE, _LABEL, _SUBJECT, _CONTEXT, _EARLIER = 0.5, 0.8, 0.55, 0.35, 0.2


def _words(token: Token) -> Iterator[str]:
    if token.quantity:
        yield f"{token.quantity.number.normalize():f}"
    elif token.kind == "word":
        if token.term and token.term[0] != "~":
            yield token.term
        elif token.text not in _FUNCTION_WORDS and token.term != CHANGE and token.text not in CHANGE_VERBS:
            yield from (stem(word) for word in token.text.split() if word not in _FUNCTION_WORDS)


def label_words(text: str) -> set[str]:
    """The words of a table's label, those that labels usually ignore included."""
    return {word for token in tokenize(split_key(text), quantities=False) for word in _words(token)}


def raise_to(window: Window, terms: Iterable[str], weight: float) -> None:
    """Give each term's root at least this weight."""
    for term in map(root, terms):
        window[term] = max(window.get(term, 0), weight)


def _own_tokens(figure: Figure, at: int) -> set[int]:
    """Its phrase. In "45% of the 90 mg group responded" that runs on past the figure which only describes."""
    own = {id(token) for token in figure.phrase}
    following = figure.tokens[at + 1 : at + 10]
    if [token.text for token in following[:2]] == ["of", "the"]:
        own.update(map(id, takewhile(lambda token: token.kind != "mark", following)))
    return own


def window_of(figure: Figure) -> Window:
    window: Window = {}
    tokens = figure.tokens
    at = next((n for n, token in enumerate(tokens) if token.quantity is figure.quantity), 0)
    own = _own_tokens(figure, at)
    for side in (tokens[max(0, at - 60) : at][::-1], tokens[at + 1 : at + 60]):
        between = 0
        for token in side:
            if said := list(_words(token)):
                raise_to(window, said, (1 if id(token) in own else _OTHER_CLAUSE) / (1 + _FADE * between))
                between += 1
    layers = (
        (figure.label, _LABEL),
        (figure.subject, _SUBJECT),
        (figure.context, _CONTEXT),
        (figure.earlier_words, _EARLIER),
    )
    for terms, weight in layers:
        raise_to(
            window,
            (term for term in terms if weight != _LABEL or window.get(root(term), 0) <= _OTHER_CLAUSE),
            weight,
        )
    return window
