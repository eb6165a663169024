"""The headers that stand over each column of positioned text."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from boundary_gate.sources.readers.layout.columns import MOST_COLUMNS, Column
from boundary_gate.sources.readers.layout.lines import Chunk, Line
from boundary_gate.sources.readers.layout.spans import Span, by_meaning, by_repeats
from boundary_gate.sources.readers.layout.words import (
    WORDS,
    YEAR,
    bare_label,
    has_month,
    has_period,
    has_year,
    is_mark,
    is_period,
    is_scale,
    runs_on,
)

_YEAR = re.compile(YEAR)
_WRAPPED = 0.22
"""Lines of one header cell are closer than this many line heights. A spanning header has a rule under it."""


@dataclass(slots=True)
class _Head:
    """A column's header so far, built from the bottom up."""

    x0: float
    x1: float
    texts: tuple[str, ...] = ()
    reach: tuple[int, int] = (-1, -1)
    """The first and last columns under its topmost text, which lies at `top` and `middle`."""
    top: float = 0.0
    middle: float = 0.0
    leaf: Chunk | None = None


_Level = tuple[list[Chunk], Line]


def read_header(lines: Sequence[Line], columns: list[Column], edge: float) -> tuple[list[tuple[str, ...]], list[str]]:
    """Each column's header texts from the top down, and those of the stub, which lies left of `edge`."""
    stub: list[str] = []
    levels: list[_Level] = []
    for line in reversed(lines):
        chunks = []
        own = []
        for chunk in line.chunks:
            if chunk.middle < edge and (chunk.x1 < columns[0].x1 or chunk.x0 < edge - 8 * line.size):
                own.append(chunk.text)
            elif not is_mark(chunk.text):
                chunks += _part_periods(Chunk(chunk.x0, chunk.x1, bare_label(chunk.text) or chunk.text, chunk.kind))
        if len(chunks) == 1 and _speaks_for_all(chunks[0], columns, line.size):
            _add_to_stub(stub, chunks.pop().text)
        if own:
            _add_to_stub(stub, " ".join(own))
        if chunks:
            levels.append((chunks, line))
    real = [_Head(column.x0, column.x1) for column in columns]
    under = levels.pop(0) if len(levels) > 1 and _spans_from_below(levels[0][0], levels[1][0], real) else None
    heads = _with_empty_columns(real, levels[0][0]) if levels else real
    for chunks, line in levels:
        _add_level(heads, chunks, line)
    _adopt_bare_columns(heads)
    if under:
        _add_level_below(heads, *under)
    return [head.texts for head in real], [bare_label(text) for text in stub]


def _part_periods(chunk: Chunk) -> list[Chunk]:
    """In a tight table, "Fiscal 2021" and "Fiscal 2020" may be no more than a space apart."""
    text = chunk.text
    if not 8 < len(text) < 80 or not has_period(text):
        return [chunk]
    for space in re.finditer(" ", text):
        one, two = text[: space.start()], text[space.end() :]
        if _are_two_headers(one, two):
            cut = chunk.x0 + (chunk.x1 - chunk.x0) * len(one) / (len(text) - 1)
            return [Chunk(chunk.x0, cut, one, chunk.kind), *_part_periods(Chunk(cut, chunk.x1, two, chunk.kind))]
    return [chunk]


def _are_two_headers(one: str, two: str) -> bool:
    if not (one[-1].isdigit() or one[-1] == "," or one.lower().endswith(("change", "changes"))) or not is_period(two):
        return False
    if not is_period(one):
        return one[-1].isalpha() and two[0].isalpha() and has_year(two) and not has_month(two)
    starts_alike = one[0].isdigit() == two[0].isdigit() and two.partition(" ")[0].lower() not in WORDS["connectives"]
    return (
        starts_alike
        and has_year(one) == has_year(two)
        and has_month(one) == has_month(two)
        and not (one[-1] == "," and has_year(one))
    )


def _speaks_for_all(chunk: Chunk, columns: list[Column], size: float) -> bool:
    """The table's scale, or a list of all its periods."""
    text = chunk.text.lower()
    if is_period(text):
        return " and " in text and len(_YEAR.findall(text)) > 1 and len(columns) > 2
    centred = abs(chunk.middle - (columns[0].x0 + columns[-1].x1) / 2) < 2.5 * size
    return is_scale(text) and (centred or "except" in text) and text[-1] != ","


def _spans_from_below(lowest: list[Chunk], above: list[Chunk], heads: list[_Head]) -> bool:
    """A few texts under a full line of names, such as "(in millions)", may each serve several columns."""
    if 2 * len(lowest) > len(above):
        return False
    return all(
        is_scale(chunk.text) or sum(head.x0 < chunk.x1 and chunk.x0 < head.x1 for head in heads) > 1 for chunk in lowest
    )


def _with_empty_columns(heads: list[_Head], names: list[Chunk]) -> list[_Head]:
    """A name with no cells under it still takes up room, and the text above it is its own."""
    loose = [name for name in names if not any(head.x0 < name.x1 and name.x0 < head.x1 for head in heads)]
    if not loose or len(names) - len(loose) < len(heads) or len(names) > MOST_COLUMNS:
        return heads
    return sorted([*heads, *(_Head(name.x0, name.x1) for name in loose)], key=lambda head: head.x0)


def _add_level_below(heads: list[_Head], chunks: list[Chunk], line: Line) -> None:
    placed = _anchor(heads, chunks)
    spans = by_repeats([span for span, _ in placed], [head.texts for head in heads]) or []
    for index in range(len(spans), len(placed)):
        spans.append(_centre(heads, *placed[index], *_bounds(spans, placed, len(heads)), line.size) or placed[index][0])
    for span in spans:
        for head in heads[span.first : span.last + 1]:
            head.texts = (*head.texts, span.text)


def _bounds(done: list[Span], placed: list[tuple[Span, Chunk]], count: int) -> tuple[int, int]:
    """The first and last columns that the next text of a line could have."""
    after = len(done) + 1
    return done[-1].last + 1 if done else 0, placed[after][0].first - 1 if after < len(placed) else count - 1


def _add_to_stub(stub: list[str], text: str) -> None:
    if stub and (
        (runs_on(text) and not is_scale(stub[0])) or stub[0][0].islower() or text.count("(") > text.count(")")
    ):
        stub[0] = f"{text} {stub[0]}"
    else:
        stub.insert(0, text)


def _add_level(heads: list[_Head], chunks: list[Chunk], line: Line) -> None:
    placed = _anchor(heads, chunks)
    spans = [span for span, _ in placed]
    below = [head.texts for head in heads]
    if any(below) and len(spans) < len(heads):
        names_go_on = all(_is_more_of_name(span, chunk, heads[span.first], line) for span, chunk in placed)
        spans = (None if names_go_on else by_repeats(spans, below)) or _widen(heads, placed, line)
    elif len(spans) < len(heads):
        spans = _pair_up(heads, placed, line.size)
    for span, (_, chunk) in zip(spans, placed, strict=True):
        reach = (span.first, span.last)
        for head in heads[span.first : span.last + 1]:
            gap = (head.top - line.bottom) / line.size
            wraps = head.reach == reach and (gap < 0.7 or head.texts[0][0].islower())
            if (wraps and is_scale(span.text) == is_scale(head.texts[0])) or (wraps and runs_on(span.text)):
                glue = "" if span.text[-1] == "-" and span.text[-2:-1].isalpha() else " "
                head.texts = (span.text + glue + head.texts[0], *head.texts[1:])
            else:
                head.texts = (span.text, *head.texts)
            head.reach, head.top, head.middle = reach, line.top, chunk.middle
            if span.first == span.last:
                head.x0, head.x1, head.leaf = min(head.x0, chunk.x0), max(head.x1, chunk.x1), chunk


def _anchor(heads: list[_Head], chunks: list[Chunk]) -> list[tuple[Span, Chunk]]:
    """The columns that each chunk is right over, or else the nearest. No column goes to two chunks."""
    if len(chunks) == len(heads) and _name_one_each(heads, chunks):
        return [(Span(index, index, chunk.text), chunk) for index, chunk in enumerate(chunks)]
    placed: list[tuple[Span, Chunk]] = []
    for chunk in chunks[: 2 * MOST_COLUMNS]:
        shared = [min(head.x1, chunk.x1) - max(head.x0, chunk.x0) for head in heads]
        most = max(shared)
        best = shared.index(most)
        over = [index for index, width in enumerate(shared) if width > 0.25 * most] if most > 0 else [best]
        if most < -_own_room(heads[best], chunk):
            continue
        first, last = over[0], over[-1]
        if placed and placed[-1][0].last >= first:
            span, other = placed[-1]
            if last > span.last:
                first = span.last + 1
            elif span.first < first:
                placed[-1] = (span._replace(last=first - 1), other)
            elif span.last + 1 < len(heads) and chunk.x1 > heads[span.last].x1 and len(chunks) <= len(heads):
                first = last = span.last + 1
            else:
                # One of the two heads a column that is empty in this table.
                if min(heads[first].x1, other.x1) - max(heads[first].x0, other.x0) < most:
                    placed[-1] = (Span(first, last, chunk.text), chunk)
                continue
        placed.append((Span(first, last, chunk.text), chunk))
    return placed


def _name_one_each(heads: list[_Head], chunks: list[Chunk]) -> bool:
    """Each text is over its column, or in the gap before it: a printed sheet sets names left and figures right."""
    floors = [float("-inf"), *(head.x1 for head in heads[:-1])]
    return all(
        chunk.x0 < head.x1 and (chunk.x1 > head.x0 or (chunk.x0 >= floor and len(heads) > 1))
        for chunk, head, floor in zip(chunks, heads, floors, strict=True)
    )


def _own_room(head: _Head, chunk: Chunk) -> float:
    """How far from a column its header may be. One that spans several is anywhere between them."""
    return float("inf") if head.texts else 3 * max(head.x1 - head.x0, chunk.x1 - chunk.x0)


def _widen(heads: list[_Head], placed: list[tuple[Span, Chunk]], line: Line) -> list[Span]:
    """Give each spanning header the columns that it is centred on, then those that its words call for."""
    spans: list[Span] = []
    fixed: list[bool] = []
    for span, chunk in placed:
        floor, ceiling = _bounds(spans, placed, len(heads))
        head = heads[span.first]
        single = span.first == span.last
        first, last = head.reach
        if floor <= first < last <= ceiling and span.last <= last and _tops_spanner(chunk, head, line):
            spans.append(Span(first, last, span.text))
            fixed.append(True)
            continue
        if single and (not head.texts or _continues(chunk, head, line)):
            # A period that sits close on one year, with room at its sides, may still be meant for the next.
            crowded = (floor == span.first > 0) or (ceiling == span.last < len(heads) - 1)
            loose = bool(head.texts) and (head.texts[0].isdigit() or len(placed) == 1) and not crowded
            spans.append(span)
            fixed.append(not (loose and (has_period(span.text) or is_scale(span.text))))
            continue
        centred = _centre(heads, span, chunk, floor, ceiling, line.size)
        spans.append(centred or span)
        fixed.append(centred is not None and centred.first < centred.last and (len(placed) > 1 or has_year(span.text)))
    return _keep_groups_whole(by_meaning(spans, [head.texts for head in heads], fixed=fixed), placed, heads)


def _tops_spanner(chunk: Chunk, head: _Head, line: Line) -> bool:
    """Whether a text is the first line of the spanning header under it."""
    close = head.top - line.bottom < _WRAPPED * line.size and abs(chunk.middle - head.middle) < 0.6 * line.size
    return close and (not has_period(chunk.text) or has_period(head.texts[0]))


def _keep_groups_whole(spans: list[Span], placed: list[tuple[Span, Chunk]], heads: list[_Head]) -> list[Span]:
    """Columns that share a header share all those above it: of two that claim them, the nearer."""
    owners = {column: index for index, span in enumerate(spans) for column in range(span.first, span.last + 1)}
    for first, last in dict.fromkeys(head.reach for head in heads):
        claims = {owners[column] for column in range(first, last + 1) if column in owners}
        anchored = [index for index in claims if first <= placed[index][0].first and placed[index][0].last <= last]
        if first < last and claims and len(anchored) < 2:
            nearest = min(anchored or claims, key=lambda index: abs(placed[index][1].middle - heads[first].middle))
            owners.update(dict.fromkeys(range(first, last + 1), nearest))
    owned: dict[int, list[int]] = {}
    for column, index in owners.items():
        owned.setdefault(index, []).append(column)
    return [
        Span(min(owned[index]), max(owned[index]), span.text) if index in owned else span
        for index, span in enumerate(spans)
    ]


def _is_more_of_name(span: Span, chunk: Chunk, head: _Head, line: Line) -> bool:
    undated = not has_period(span.text) and not any(map(has_period, head.texts[:1]))
    return span.first == span.last and undated and _continues(chunk, head, line)


def _continues(chunk: Chunk, head: _Head, line: Line) -> bool:
    """Whether a text is one more line of the name under it."""
    below, near = head.leaf, 0.6 * line.size
    if below is None or head.reach[0] != head.reach[1]:
        return False
    aligned = abs(chunk.middle - below.middle) < near or abs(chunk.x1 - below.x1) < near or abs(chunk.x0 - below.x0) < 1
    return aligned and (head.top - line.bottom < _WRAPPED * line.size or below.text[0].islower())


def _centre(heads: list[_Head], span: Span, chunk: Chunk, floor: int, ceiling: int, size: float) -> Span | None:
    """The widest run of columns whose middle is near the chunk's. Best is one in which no name recurs."""
    best, best_score = None, (False, float("-inf"))
    twice = chunk.x0 + chunk.x1
    shares = floor > 0 or ceiling < len(heads) - 1
    for first in range(floor, span.first + 1):
        for last in range(span.last, ceiling + 1):
            off = abs(heads[first].x0 + heads[last].x1 - twice) / 2
            if off < 1.2 * size:
                names = [texts for texts, _ in groupby(head.texts for head in heads[first : last + 1]) if texts]
                score = (not shares or (len(set(names)) == len(names) and first < last), last - first - off / size)
                if score > best_score:
                    best, best_score = Span(first, last, span.text), score
    return best


def _pair_up(heads: list[_Head], placed: list[tuple[Span, Chunk]], size: float) -> list[Span]:
    """A date that is off its own column's middle, but on the middle of two, heads both."""
    spans: list[Span] = []
    for span, chunk in placed:
        floor, ceiling = _bounds(spans, placed, len(heads))
        own = heads[span.first]
        if span.first == span.last and has_year(span.text) and abs((own.x0 + own.x1) / 2 - chunk.middle) > size:
            span = _centre(heads, span, chunk, max(floor, span.first - 1), min(ceiling, span.last + 1), size) or span
        spans.append(span)
    return spans


def _adopt_bare_columns(heads: list[_Head]) -> None:
    """One date may head both an amount and the percentage beside it."""
    dated = [head for head in heads if head.leaf and any(map(has_year, head.texts))]
    for index, head in enumerate(heads):
        if head.leaf is None and not any(map(has_year, head.texts)):
            beside = [other for other in heads[max(index - 1, 0) : index + 2] if any(other is one for one in dated)]
            if beside:
                nearest = min(beside, key=lambda other: _lopsidedness(other, head))
                if len(nearest.texts) > len(head.texts):
                    head.texts = nearest.texts


def _lopsidedness(owner: _Head, head: _Head) -> float:
    """How far the owner's header is from the middle of the two columns."""
    assert owner.leaf is not None
    return abs((min(owner.x0, head.x0) + max(owner.x1, head.x1)) / 2 - owner.leaf.middle)
