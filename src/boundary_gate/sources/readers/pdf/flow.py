"""Put a page's text into lines, and its lines into columns in reading order."""

from collections.abc import Sequence
from itertools import pairwise
from operator import attrgetter

from boundary_gate.sources.readers.layout.words import Kind
from boundary_gate.sources.readers.pdf.lines import LENGTHS, MARK, Page, PageLine

_ORDINALS = frozenset(["st", "nd", "rd", "th"])


def read_columns(page: Page) -> list[list[PageLine]]:
    """The page's lines in reading order, in one list for each column of text."""
    pieces = _pieces(page)
    if not pieces:
        return []
    page.width = max([piece.x1 for piece in pieces]) - min([piece.x0 for piece in pieces])
    columns = _split_columns(pieces, page.width)
    return [lines for column in columns if (lines := _merge_baselines(column))]


def _pieces(page: Page) -> list[PageLine]:
    """PDFium's lines, cut wherever one changes baseline."""
    runs = page.runs
    count = len(runs)
    left, top, right, bottom = page.glyphs.boxes([start for start, _ in runs] + [stop - 1 for _, stop in runs])
    pieces: list[PageLine] = []
    for index, (start, stop) in enumerate(runs):
        last = index + count
        first_size, last_size = top[index] - bottom[index], top[last] - bottom[last]
        tall = last if last_size > first_size * 1.1 else index
        size = top[tall] - bottom[tall]
        if not size > 0.01:
            continue
        # With a mark at each end, nothing but the line before shows that the text between them is larger.
        marked = pieces and size < 0.86 * pieces[-1].size and MARK.fullmatch(page.text[start:stop].partition(" ")[0])
        if (
            marked
            or abs(bottom[index] - bottom[last]) > 0.3 * size
            or right[last] < left[index]
            or min(first_size, last_size) < 0.86 * size
        ):
            pieces += _cut(page, start, stop)
        else:
            pieces.append(PageLine(page, start, stop, left[index], right[last], -top[tall], -bottom[tall]))
    for number, piece in pairwise(pieces):
        is_power = piece.text in ("2", "3") and number.text.rpartition(" ")[2] in LENGTHS
        if is_power or (piece.text in _ORDINALS and number.text[-1].isdigit()):
            piece.top, piece.bottom = number.top, number.bottom
    return _without_marks(pieces)


def _without_marks(pieces: list[PageLine]) -> list[PageLine]:
    return [piece for index, piece in enumerate(pieces) if len(piece.text) > 24 or not _is_mark(pieces, index)]


def _is_mark(pieces: list[PageLine], index: int) -> bool:
    """Whether a piece is only footnote marks, small and raised beside the text before or after it."""
    piece = pieces[index]
    return all(map(MARK.fullmatch, piece.text.split())) and any(
        other.x0 - 3 * other.size < piece.x0 < other.x1 + 3 * other.size
        and piece.size < 0.86 * other.size
        and 0.14 * other.size < other.bottom - piece.bottom < 0.9 * other.size
        for other in pieces[max(index - 1, 0) : index + 4]
    )


def _cut(page: Page, start: int, stop: int) -> list[PageLine]:
    starts, stops, (left, top, right, bottom) = page.words([(start, stop)])
    pieces: list[PageLine] = []
    for index, (at, end) in enumerate(zip(starts, stops, strict=True)):
        other = index + len(starts)
        tall = other if top[other] - bottom[other] > 1.1 * (top[index] - bottom[index]) else index
        size = top[tall] - bottom[tall]
        if not size > 0.01:
            continue
        last = pieces[-1] if pieces else None
        level = last and abs(last.bottom + bottom[tall]) < 0.2 * size and 0.86 < size / last.size < 1.16
        if last and level and left[index] >= last.x0:
            last.runs[0], last.x1 = (last.runs[0][0], end), right[other]
        else:
            pieces.append(PageLine(page, at, end, left[index], right[other], -top[tall], -bottom[tall]))
    for piece in pieces:
        piece.text = page.text[slice(*piece.runs[0])]
    return pieces


def _split_columns(pieces: list[PageLine], width: float) -> list[list[PageLine]]:
    """A new column starts where the text jumps up and to the right, and running text follows."""
    columns: list[list[PageLine]] = [[]]
    margin = float("-inf")
    previous = pieces[0]
    for index, piece in enumerate(pieces):
        if piece.x0 < margin:
            columns.append(_take_header(columns[-1], piece, margin))
            margin = float("-inf")
        elif piece.top < previous.top - 0.6 * piece.size and piece.x0 > previous.x0 + 0.2 * width:
            edge = _column_edge(pieces[index : index + 40], previous, width)
            if edge is not None:
                margin = edge - 3 * piece.size
                columns.append([])
        columns[-1].append(piece)
        previous = piece
    return columns


def _take_header(column: list[PageLine], first: PageLine, margin: float) -> list[PageLine]:
    """The headers of a wide table under two columns come before anything that shows the columns have ended."""
    keep = len(column)
    while keep > 2:
        piece = column[keep - 1]
        if not -first.size < first.top - piece.top < 7 * first.size or piece.text[-1] == ".":
            break
        if len(piece.chunks) < 2 and (piece.x0 < margin + 5 * piece.size or len(piece.text) > 50):
            break
        if any(chunk.kind == Kind.FIGURE for chunk in piece.chunks):
            break
        keep -= 1
    taken = column[keep:]
    del column[keep:]
    return taken


def _column_edge(pieces: list[PageLine], previous: PageLine, width: float) -> float | None:
    """The left margin that several long lines share, before the text goes back to the left."""
    margins: list[float] = []
    # No header is ten lines deep, so after such a jump the rows of a table show a column as well as prose does.
    letters = 4 if previous.top - pieces[0].top > 10 * previous.size else 14
    for piece in pieces:
        if piece.x0 < previous.x0 + 0.2 * width:
            break
        if piece.x1 - piece.x0 > 0.24 * width and len(piece.text) > 28 and sum(map(str.isalpha, piece.text)) > letters:
            if any(abs(piece.x0 - margin) < 0.7 for margin in margins):
                return min(pieces[0].x0, *margins)
            margins.append(piece.x0)
    return None


def _merge_baselines(pieces: list[PageLine]) -> list[PageLine]:
    lines: list[PageLine] = []
    group: list[PageLine] = []
    for piece in _without_marks(sorted(pieces, key=attrgetter("bottom"))):
        if group and not _is_level(group, piece):
            lines.append(group[0] if len(group) == 1 else _merge(group))
            group = []
        group.append(piece)
    if group:
        lines.append(_merge(group))
    return lines


def _is_level(group: list[PageLine], piece: PageLine) -> bool:
    """Cells aligned to the top and to the bottom of one row are a little out of level."""
    drop = (piece.bottom - group[0].bottom) / max(piece.size, group[0].size)
    return drop < 0.2 or (drop < 0.42 and all(piece.x0 > other.x1 or piece.x1 < other.x0 for other in group[-30:]))


def _merge(group: list[PageLine]) -> PageLine:
    model = max(group, key=lambda piece: (len(piece.text) > 3, round(piece.size), len(piece.text)))
    group.sort(key=attrgetter("x0"))
    # Some producers make bold by printing twice.
    group = [
        piece
        for index, piece in enumerate(group)
        if not index or piece.text != group[index - 1].text or piece.x0 - group[index - 1].x0 > 1
    ]
    model.runs, model.text = [piece.runs[0] for piece in group], " ".join([piece.text for piece in group])
    model.x0, model.x1 = group[0].x0, max([piece.x1 for piece in group])
    return model


def unweave(lines: Sequence[PageLine]) -> Sequence[PageLine]:
    """Prose in reading order, where two columns of it were written a line of each at a time."""
    wide = [line for line in lines if len(line.text) > 60 and line.x1 - line.x0 > 0.7 * line.page.width]
    if len(wide) < 2 or (gutter := _gutter(wide[len(wide) // 2])) is None:
        return lines
    if sum(abs((_gutter(line) or 0.0) - gutter) < 2 for line in wide) < 2:
        return lines
    ordered: list[PageLine] = []
    right: list[PageLine] = []
    for line in lines:
        halves = _halves(line, gutter - line.size / 2)
        if halves is None:
            ordered += [*right, line]
            right = []
        else:
            ordered += halves[0]
            right += halves[1]
    return ordered + right


def _gutter(line: PageLine) -> float | None:
    """Where the second of two long phrases starts."""
    chunks = line.chunks
    if len(chunks) != 2 or min(len(chunk.text) for chunk in chunks) < 20:
        return None
    return chunks[1].x0 if chunks[1].x0 - chunks[0].x1 > line.size else None


def _halves(line: PageLine, gutter: float) -> tuple[list[PageLine], list[PageLine]] | None:
    """What lies on each side of the gutter. None if the line crosses it."""
    if any(chunk.x0 < gutter < chunk.x1 for chunk in line.chunks):
        return None
    starts, stops, (left, _, right, _) = line.page.words(line.runs)
    sides: tuple[list[PageLine], list[PageLine]] = ([], [])
    for start, stop, x0, x1 in zip(starts, stops, left, right[len(starts) :], strict=False):
        sides[x0 > gutter].append(PageLine(line.page, start, stop, x0, x1, line.top, line.bottom))
    return [_merge(sides[0])] if sides[0] else [], [_merge(sides[1])] if sides[1] else []
