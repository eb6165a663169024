"""Every word around a figure, weighted by how near it stands. Loose prose is matched on these."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import takewhile

from boundary_gate.language.claims.figure import Figure
from boundary_gate.language.parse.tokens import CHANGE, CHANGE_VERBS, Token, split_key, tokenize
from boundary_gate.language.parse.vocabulary import root, stem, words

Window = dict[str, float]

NEAR = 0.5
"""The weight above which a word is the figure's own."""

_FUNCTION_WORDS = words("function")
_STOPS = frozenset(("and", "but", "while", "versus", "vs", "against", "compared", "or"))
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


def _position(figure: Figure) -> int:
    return next((n for n, token in enumerate(figure.tokens) if token.quantity is figure.quantity), 0)


def _following(figure: Figure, at: int) -> list[Token]:
    """The words after it, up to a stop. Those that run straight into another figure may be that one's."""
    following = figure.tokens[at + 1 : at + 12]
    if [token.text for token in following[:2]] == ["of", "the"]:  # "45% of the 90 mg group responded"
        return list(takewhile(lambda token: token.kind != "mark", following))
    run = list(takewhile(lambda t: t.kind != "mark" and not t.quantity and t.text not in _STOPS, following))
    return [] if following[len(run) : len(run) + 1] and following[len(run)].quantity else run


def adjacent_words(figure: Figure) -> tuple[str, str]:
    """The nearest telling word before it, and the nearest after it."""
    at = _position(figure)
    before = takewhile(lambda token: not token.quantity, figure.tokens[max(0, at - 6) : at][::-1])
    after = takewhile(lambda token: token.kind == "word", figure.tokens[at + 1 : at + 5])
    first, second = (next((root(word) for token in side for word in _words(token)), "") for side in (before, after))
    return first, second


def words_back(figure: Figure, others: Sequence[Figure]) -> Iterator[str]:
    """The telling words from the end of a figure's phrase back through the sentences of the figures before it."""
    at = _position(figure)
    for token in (*_following(figure, at), *figure.tokens[max(0, at - 60) : at][::-1]):
        yield from (root(word) for word in _words(token) if not token.quantity)
    yield from map(root, sorted(figure.label) + sorted(figure.context))
    earlier = {id(other.tokens): other.tokens for other in others if other.start < figure.start}
    for tokens in reversed(earlier.values()):
        if tokens is not figure.tokens:
            yield from (root(word) for token in tokens[:60][::-1] if not token.quantity for word in _words(token))


def window_of(figure: Figure) -> Window:
    window: Window = {}
    tokens = figure.tokens
    at = _position(figure)
    own = set(map(id, (*figure.phrase, *_following(figure, at))))
    # In "32 days after hip surgery and 12 days after knee surgery", the hip is the first figure's alone.
    last = next((n for n in range(at - 1, max(-1, at - 20), -1) if tokens[n].quantity), None)
    theirs = _following(figure, last) if last is not None else []
    own -= set(map(id, theirs))
    ceded = {root(word) for token in theirs for word in _words(token)}
    for side in (tokens[max(0, at - 60) : at][::-1], tokens[at + 1 : at + 60]):
        between = 0
        for token in side:
            if said := list(_words(token)):
                raise_to(window, said, (1 if id(token) in own else _OTHER_CLAUSE) / (1 + _FADE * between))
                between += 1
    counted = next((f.noun for f in reversed(figure.sentence[:12]) if f.start < figure.start and not f.unit), "")
    layers = (
        ([counted] if counted and not (figure.unit or figure.noun) else [], _LABEL),  # "killed 3 people and hurt 7"
        ([t for t in figure.label if window.get(root(t), 0) <= _OTHER_CLAUSE and root(t) not in ceded], _LABEL),
        (figure.subject, _SUBJECT),
        (figure.context, _CONTEXT),
        (figure.earlier_words, _EARLIER),
    )
    for terms, weight in layers:
        raise_to(window, terms, weight)
    return window
