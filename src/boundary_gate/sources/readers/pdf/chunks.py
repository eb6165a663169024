"""Group a line's words into cells and phrases."""

import re
from itertools import chain, pairwise
from operator import attrgetter

from boundary_gate.sources.readers.layout.lines import Chunk
from boundary_gate.sources.readers.layout.words import WORDS, Kind, bare_value, kind_of

Word = tuple[float, float, str]
"""Its left edge, its right edge and its text."""

_LETTER_MARK = re.compile(r"(?:\([a-z]\),?){1,6}")
_SYMBOLS = frozenset(word for word in WORDS["currencies"] if not word.isalpha())
_CLOSERS = frozenset(["%", ")", ")%", "%)"])
_OPENERS = frozenset(["(", "$(", "($"])
_MOVES = frozenset(form for word in WORDS["rises"] | WORDS["falls"] for form in (word, word.title()))


def group_words(words: list[Word], space: float) -> list[Chunk]:
    """Group words by the gaps between them. A "$" goes with the next figure, and a "%" with the last."""
    chunks: list[Chunk] = []
    last: Chunk | None = None
    for x0, x1, word in words:
        if last is not None:
            gap, held = x0 - last.x1, last.text
            if (held in _SYMBOLS and kind_of(word.rstrip(",")) >= Kind.BLANK) or (
                held in _OPENERS and word[0].isdigit()
            ):
                last.text, last.x1 = held + word, x1
                continue
            if gap >= space and held[-1] in _SYMBOLS and held[-2:-1] == " " and kind_of(word) >= Kind.BLANK:
                # The next column's "$" stood as close to this text as a word of its own.
                last.text, x0, word = held[:-2], last.x1, held[-1] + word
            elif word in _CLOSERS and gap < 8 * space and held[-1] != "%" and kind_of(held) >= Kind.BLANK:
                last.text, last.x1 = held + word, x1
                continue
            if gap < space and not (gap > 0.3 * space and _are_two_cells(held, word)):
                last.text, last.x1 = (held + word if gap < 0.1 * space and _is_tail(word) else f"{held} {word}"), x1
                continue
            if held in _MOVES and gap < 2 * space and kind_of(word) == Kind.FIGURE:
                last.text, last.x1 = f"{held} {word}", x1
                continue
            if word[-1] == ")" and word[-2:-1].isalpha() and _LETTER_MARK.fullmatch(word):
                continue
            if word in ("*", "**", "†", "‡") and gap < 2 * space:
                continue
            if word in WORDS["suffixes"] and gap < 3 * space and kind_of(held) == Kind.FIGURE:
                last.text, last.x1 = f"{held} {word}", x1
                continue
        last = Chunk(x0, x1, word, Kind.TEXT)
        chunks.append(last)
    if len(chunks) > 4 and _is_justified(chunks, space):
        return [Chunk(chunks[0].x0, chunks[-1].x1, " ".join([chunk.text for chunk in chunks]), Kind.TEXT)]
    for chunk in chunks:
        kind = chunk.kind = kind_of(chunk.text)
        marked = chunk.text[-1] in ")*†‡" and (kind != Kind.FIGURE or chunk.text.rfind("(") > 2)
        if marked and kind_of(bare := bare_value(chunk.text)) != Kind.TEXT:
            chunk.text, chunk.kind = bare, kind_of(bare)
    return chunks


def _is_tail(word: str) -> bool:
    """Whether it could be the rest of the word that it touches. Italics lean across a true space."""
    return not word[0].isalpha() or (len(word) < 3 and word.lower() not in WORDS["connectives"])


def _is_justified(chunks: list[Chunk], space: float) -> bool:
    """Prose stretched to the margin has wide spaces, but they are all alike and lie between plain words."""
    if 3 * sum([chunk.text[0].islower() for chunk in chunks]) < len(chunks):
        return False
    gaps = [two.x0 - one.x1 for one, two in pairwise(chunks)]
    return max(gaps) < 3.5 * space and sum(gap < min(gaps) + 0.4 * space for gap in gaps) > 0.6 * len(gaps)


def _are_two_cells(held: str, word: str) -> bool:
    """In a tight table the next column's "$" may be no further off than a space."""
    if word in _SYMBOLS or ("," in word and word[-1] != "," and "," in held):
        return kind_of(held) >= Kind.BLANK and kind_of(held) != Kind.MEASURE
    # So may a cell that is set left from a figure that is set right. "1 200" is still one figure.
    if not (held[-1].isdigit() and (word[0].isdigit() or word[0] in _SYMBOLS)) or kind_of(held) != Kind.FIGURE:
        return False
    if kind_of(word) == Kind.DATE:
        return len(word) >= len("2024-1-1")
    is_digit_group = held.lstrip("+").replace(" ", "").isdecimal() and word.isdecimal()  # As in a telephone number.
    return kind_of(word) == Kind.FIGURE and not is_digit_group and kind_of(f"{held} {word}") == Kind.TEXT


def stack_chunks(rows: list[list[Chunk]]) -> list[Chunk]:
    """PDFium can put the lines of a wrapped cell in one line of its own. `rows` are from the top down."""
    depths = {id(chunk): depth for depth, row in enumerate(rows) for chunk in row}
    piles: list[list[Chunk]] = []
    right = float("-inf")
    for chunk in sorted(chain(*rows), key=attrgetter("x0")):
        if chunk.x0 >= right:
            piles.append([])
        piles[-1].append(chunk)
        right = max(right, chunk.x1)
    chunks = []
    for pile in piles:
        text = " ".join([chunk.text for chunk in sorted(pile, key=lambda chunk: depths[id(chunk)])])
        chunks.append(Chunk(pile[0].x0, max([chunk.x1 for chunk in pile]), text, kind_of(text)))
    return chunks
