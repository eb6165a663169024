"""Tables that were written out as names and values."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby

from boundary_gate.sources.readers.printouts.frames import Frame
from boundary_gate.sources.readers.values import is_figure

_TRIPLET = re.compile(r"([^=]{1,200}), ([^=,]{1,200}) = ([^=]{0,80}?)(?:\. ++|\.?$)")
_FIELD = re.compile(r"\s*+(?:- )?([^\W\d][^:.]{0,60}): ++(\S.{0,100})")
_SETTING = re.compile(r"""([^\W\d][\w.-]*+)=("[^"]*+"|[^\s",]*+)(?:,? ++|$)""")
_RECORD = re.compile(r"-\[ RECORD \d+ \][-+]*+|\*{3,}+ \d+\. row \*{3,}+")
_RECORD_FIELD = re.compile(r"\s*+([^|:]{1,64}?)(?: ++\||:)(?: (.*))?")
_FEWEST = 3


def find_triplets(lines: Sequence[str]) -> Iterator[Frame]:
    """A line of "Row, Column = value. Row, Column = value", as document loaders make of a table."""
    for number, line in enumerate(lines):
        cells: dict[tuple[str, str], str] = {}
        text, at = line.strip(), 0
        while " = " in text and (found := _TRIPLET.match(text, at)) and (found[1], found[2]) not in cells:
            cells[found[1], found[2]], at = found[3], found.end()
        labels, columns = (list(dict.fromkeys(pair[side] for pair in cells)) for side in (0, 1))
        if at == len(text) and len(cells) >= _FEWEST and len(labels) * len(columns) <= 2 * len(cells):
            rows = [[label, *(cells.get((label, column), "") for column in columns)] for label in labels]
            yield Frame(range(number, number + 1), [["", *columns], *rows], [number] * (len(rows) + 1))


def find_field_blocks(lines: Sequence[str]) -> Iterator[Frame]:
    """Records whose fields are each printed with their name."""
    yield from _expanded(lines)
    yield from _log_lines(lines)
    yield from _blocks(lines)


def _expanded(lines: Sequence[str]) -> Iterator[Frame]:
    """A line for each field under "-[ RECORD 1 ]-", as psql and MySQL print wide results."""
    starts: list[int] = []
    records: list[dict[str, str]] = []
    for number, line in enumerate([*lines, ""]):
        field = _RECORD_FIELD.fullmatch(line) if records else None
        if _RECORD.fullmatch(line.strip()):
            starts.append(number)
            records.append({})
        elif field and (len(records) == 1 or field[1] in records[0]):
            records[-1][field[1]] = (field[2] or "").strip()
        elif records:
            rows = [[record.get(name, "") for name in records[0]] for record in records]
            yield Frame(range(starts[0], number), [list(records[0]), *rows], [starts[0], *starts])
            starts, records = [], []


def _log_lines(lines: Sequence[str]) -> Iterator[Frame]:
    """Lines of "name=value name=value" with the same names, as logs and command-line tools print records."""
    fields = [_settings(line.strip()) for line in lines]
    for names, run in groupby(range(len(lines)), lambda at: tuple(fields[at])):
        numbers = list(run)
        if len(names) > 1 and len(numbers) >= _FEWEST:
            rows = [list(fields[at].values()) for at in numbers]
            yield Frame(range(numbers[0], numbers[-1] + 1), [list(names), *rows], [numbers[0], *numbers])


def _settings(text: str) -> dict[str, str]:
    found, at = {}, 0
    while "=" in text and (setting := _SETTING.match(text, at)):
        found[setting[1]], at = setting[2].strip('"'), setting.end()
    return found if at == len(text) else {}


def _blocks(lines: Sequence[str]) -> Iterator[Frame]:
    """Blocks of "name: value" lines with the same names, each perhaps under a title of its own."""
    blocks = [list(run) for filled, run in groupby(range(len(lines)), lambda at: bool(lines[at].strip())) if filled]
    for names, run in groupby(blocks, lambda block: _names(lines, block)):
        alike = list(run)
        if len(names) < 2 or len(alike) < _FEWEST:
            continue
        rows = [[_value(lines[at]) for at in block] for block in alike]
        firsts = {found[1] if (found := _FIELD.fullmatch(lines[block[0]])) else "" for block in alike}
        if len(firsts) > 1:
            rows = [[lines[block[0]].strip(" #*:"), *row[1:]] for block, row in zip(alike, rows, strict=True)]
        if any(map(is_figure, rows[0])):
            header = [firsts.pop() if len(firsts) == 1 else "", *names]
            starts = [block[0] for block in alike]
            yield Frame(range(starts[0], alike[-1][-1] + 1), [header, *rows], [starts[0], *starts])


def _names(lines: Sequence[str], block: list[int]) -> tuple[str, ...]:
    fields = [_FIELD.fullmatch(lines[at]) for at in block[1:]]
    return tuple(field[1] for field in fields if field) if all(fields) else ()


def _value(line: str) -> str:
    field = _FIELD.fullmatch(line)
    return field[2].strip() if field else line.strip(" #*:")
