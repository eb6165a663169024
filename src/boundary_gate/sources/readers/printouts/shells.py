"""The lines that a database shell or an agent's log prints around a result."""

import re
from collections.abc import Iterator, Sequence

from boundary_gate.sources.readers.layout.words import WORDS
from boundary_gate.sources.readers.queries import Query, parse_sql

_PROMPT = r"[\w.@:\[\]() -]{0,40}?[=(*-]?[>#]"
_OPENING = re.compile(
    rf"\s*+(?P<lead>(?:{_PROMPT}|D|[A-Za-z][\w -]{{0,30}}:) ++)?`?(?P<sql>(?:SELECT|WITH|select|with)\b.*)"
)
_EXECUTED = re.compile(
    r"""\.(?:execute|exec_driver_sql|read_sql|sql|query|run)\w*\((?:text\()?(["'])(?P<sql>.+?)\1[,)]"""
)
_GOING_ON = re.compile(r"\s*+(?:[\w.]{0,40}[-(=*.]{1,3}[>#] ?|[·‣] )?(.*)")
_RESULT = re.compile(r"\s*+(?:```|[|+┌\[{]|[A-Za-z][\w ]{0,30}:(?: |$)|-{3})")
_SQL_SIGNS = re.compile(r"[;(*_=]")
_MOST_QUERY_LINES = 60
_LONGEST_CALL = 2000
_COUNT = re.compile(
    r"\s*+(?:\((?P<a>\d+) rows?\)|(?P<b>\d+) rows? (?:in set|returned|selected)\b.*|\[(?P<c>\d+) rows x \d+ columns\]"
    r"|\((?P<d>\d+) rows? affected\)|Time: [\d.]+ ms.*)\s*+"
)
_CUT_SHORT = re.compile(
    r"\btruncated\b|\b\d[\d,]* more (?:rows|records|results|lines)\b|\bonly showing (?:the )?(?:top|first)\b"
    r"|\bmore (?:rows|records|results) (?:are )?available\b|\bhas_more\W{1,3}true\b"
    r"|^\s*(?:\.{3}|…)\s*$|\bnext.?(?:page|cursor)\w*[:=] ?(?!null|none)\w",
    re.I,
)
_SOME_OF = re.compile(
    r"\b(?:showing|first|rows|results|page) (?:\d+ ?(?:-|–|to) ?)?(\d[\d,]*) (?:\w+ )?of (\d[\d,]*)", re.I
)
_LONGEST_NOTE = 120
_GAPS = frozenset(["..", "...", "…", "·", "⋮"])
_TYPE = re.compile(r"([a-z]+)[\d(\[].*|(.*)")


def find_queries(lines: Sequence[str]) -> Iterator[tuple[range, Query]]:
    """Each SQL query that starts a line, or that a line of Python passes to a database, with its lines."""
    done = 0
    for start, line in enumerate(lines):
        if start >= done and (call := _EXECUTED.search(line[:_LONGEST_CALL])) and (query := parse_sql(call["sql"])):
            yield range(start, start + 1), query
        if start < done or not (opening := _OPENING.match(line)):
            continue
        parts = [opening["sql"].rstrip("` ")]
        for below in lines[start + 1 : start + _MOST_QUERY_LINES]:
            if parts[-1].endswith(";") or not below.strip() or _RESULT.match(below):
                break
            parts.append(_GOING_ON.sub(r"\1", below, count=1).rstrip())
        # With no semicolon, the result's first lines may have been taken for the query's last.
        for count in dict.fromkeys((len(parts), *range(min(len(parts), 8), 0, -1))):
            sql = "\n".join(parts[:count])
            is_code = sql[0].isupper() or opening["lead"] or _SQL_SIGNS.search(sql)
            if is_code and "|" not in sql.replace("||", "") and (query := parse_sql(sql)):
                done = start + count
                yield range(start, done), query
                break


def stated_rows(line: str) -> int | None:
    """How many rows a footer such as "(12 rows)" counts; 0 for a footer with no count, `None` for any other line."""
    footer = _COUNT.fullmatch(line)
    return int(next(filter(None, footer.groups()), 0)) if footer else None


def says_cut_short(line: str) -> bool:
    """Whether a note beside a result says that there is more of it."""
    if len(line) > _LONGEST_NOTE:
        return False
    if some := _SOME_OF.search(line):
        return some[2] != ("1" if some[0].lower().startswith("page") else some[1])
    return _CUT_SHORT.search(line) is not None


def is_gap(cells: Sequence[str]) -> bool:
    """Whether a row stands for rows that were left out."""
    return any(cells) and _GAPS.issuperset(filter(None, cells)) and any(cell != ".." for cell in cells if cell)


def names_types(cells: Sequence[str]) -> bool:
    """Whether a row gives each column's type, as DuckDB and Polars print below the names."""
    return bool(cells) and all(_TYPE.sub(r"\1\2", cell, count=1) in WORDS["column_types"] for cell in cells)
