"""How near each word of a text stands to a figure in it."""

from boundary_gate.engine.polarity import NEGATED
from boundary_gate.engine.wording import PLACES, Place, Wording, add, label_words, polar_words, position, token_words
from boundary_gate.language.claims.attachment import BREAKS, attach
from boundary_gate.language.claims.figure import Figure, Terms
from boundary_gate.language.parse.quantities import Quantity
from boundary_gate.language.parse.units import MONEY, PERCENT, POINTS
from boundary_gate.language.parse.vocabulary import root

_REACH = 48  # tokens on each side
_FADE = 0.15  # for each word that stands between
_FOREIGN = 0.6  # for a word that is another figure's
_MOST_FOR_FOREIGN = [{Place.LABEL: 0.0, Place.SENTENCE: 1.0}.get(place, 0.3) for place in Place]
_SENTENCE = int(Place.SENTENCE)
_LARGEST_QUALIFIER = 1000


def _may_qualify(other: Quantity, figure: Figure) -> bool:
    """Whether another number may say whom or what the figure is of, as an age, a dose or a term does."""
    is_plain = other.step == 1 and other.size < _LARGEST_QUALIFIER and not other.scale
    is_alike = other.dimension == figure.dimension and (other.unit or figure.quantity.step == 1)
    return is_plain and not is_alike and other.dimension not in (MONEY, PERCENT, POINTS)


def _add_sentence(wording: Wording, figure: Figure, at: int) -> set[str]:
    """Returns the words that the sentence has only for other figures."""
    tokens = figure.tokens
    own, skipped, foreign, opening = attach(figure, at)
    start, end = max(0, at - _REACH), min(len(tokens), at + _REACH)
    polar = polar_words(tokens[start:end])
    for place, side in ((Place.LEFT, range(at - 1, start - 1, -1)), (Place.RIGHT, range(at + 1, end))):
        between, reach = 0, 1.0
        for n in side:
            token = tokens[n]
            weight, more = reach / (1 + 3 * _FADE * between), polar.get(id(token), ())
            if token.quantity:
                qualifies, fade = _may_qualify(token.quantity, figure), 1 / (1 + _FADE * between)
                fade *= _FOREIGN if n in foreign else 1.0
                nearness = (0.4 + 0.45 * reach * qualifies) * fade
                add(wording, token_words(token), Place.NUMBER, fade, nearness)
                add(wording, more, place, weight, nearness)
                reach *= 1.0 if n in skipped else 0.9 if qualifies else 0.5
            elif said := token_words(token) + more:
                nearness = (1.0 if n in own else 0.3 + 0.3 * reach) / (1 + _FADE * between)
                if n in foreign or (n in skipped and n not in own):
                    weight, nearness = weight * _FOREIGN, nearness * _FOREIGN
                for word in said:  # `add`, written out: this is the hottest loop in reading a filing
                    weights = wording.get(word) or wording.setdefault(word, [0.0] * PLACES)
                    weights[_SENTENCE] = 1.0
                    if weights[place] < weight:
                        weights[place] = weight
                    if weights[2] < nearness:
                        weights[2] = nearness
                if token.capital and token.term and n:
                    add(wording, said, Place.NAME, nearness)
                between += n not in skipped
            elif n == opening:  # all of a bracket is about what stands before it
                between, reach = min(between, 1), max(reach, 0.75)
            elif (token.text in (",", ";") or token.text in BREAKS) and n not in skipped:
                reach *= 0.75
    if foreign and (lacking := next((n for n in own if n > at and tokens[n].text == "without"), 0)):
        is_elliptical = lacking + 1 not in own  # "26 with exercise, 48 without"
        unsaid = (word for n in sorted(foreign) if is_elliptical for word in token_words(tokens[n]))
        add(wording, [NEGATED + word for word in unsaid if word[0].isalpha()], Place.RIGHT, near=1.0)
    if not foreign:
        return set()
    kept = (word for n in range(start, end) if n not in foreign and n not in skipped for word in token_words(tokens[n]))
    return {word for n in foreign for word in token_words(tokens[n])}.difference(kept)


def _written(terms: Terms, figure: Figure) -> set[str]:
    """The words of some terms, and those that the figure's sentence writes them with."""
    said = (word for token in figure.tokens[: 4 * _REACH] if token.term in terms for word in token_words(token))
    return {*map(root, terms), *said} if terms else set()


def sides_of(figure: Figure) -> tuple[set[str], set[str]]:
    """The words of its own side of a pair such as "drug vs placebo", and those that only the other sides have."""
    own = _written(figure.side, figure)
    return own, _written(figure.other_sides, figure) - own


def figure_wording(figure: Figure) -> Wording:
    """The words of a figure in running text, or in a handoff's table."""
    wording: Wording = {}
    foreign = _add_sentence(wording, figure, at) if (at := position(figure)) >= 0 else set()
    label = sorted(map(root, figure.label))
    add(wording, [word for word in label if word not in wording], Place.SENTENCE, near=0.9)
    add(wording, label, Place.LABEL, near=0.45)
    add(wording, [word for word in label_words(figure.name) if word not in wording], Place.SENTENCE, near=0.7)
    scope = sorted(map(root, figure.scope | figure.heading | ({figure.owner} if figure.owner else set())))
    add(wording, scope, Place.NAME, 0.7, near=0.6)
    add(wording, sorted(map(root, figure.subject)), Place.CONTEXT, near=0.5)
    for terms, weight in ((figure.context, 0.8), (figure.earlier_words, 0.5)):
        unsaid = [word for word in sorted(map(root, terms)) if word not in wording]
        add(wording, unsaid, Place.CONTEXT, weight, near=0.4 * weight)
    side, others = sides_of(figure)
    for word in sorted(side):
        add(wording, [word], Place.NUMBER if word[0].isdigit() else Place.SENTENCE, near=1.0)
    foreign = {word for word in foreign if word[0].isalpha()} | others
    for word in foreign.intersection(wording).difference(side):
        wording[word] = [min(weight, most) for weight, most in zip(wording[word], _MOST_FOR_FOREIGN, strict=True)]
    for short, long in figure.long_forms:
        if weights := wording.get(root(short)):
            for word in sorted(map(root, long)):
                wording[word] = list(map(max, wording.get(word, weights), weights))
    return wording
