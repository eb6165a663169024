"""What the query behind a result says of it. SQL is parsed, and never run."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from boundary_gate.model.document import Table
from boundary_gate.sources.date_ranges import range_as_period
from boundary_gate.sources.readers.layout.words import has_year

_SQL = re.compile(r"\s*+(?:--[^\n]*+\s++)*+\(?(?:select|with)\s", re.I)
_SELECTS = re.compile(r"\bselect\b.*\bfrom\b", re.I | re.S)
_DIALECTS = (None, "postgres", "bigquery", "mysql", "duckdb", "tsql", "snowflake")
_LONGEST_SQL = 20_000
_AGGREGATES = {"sum": "total", "avg": "average", "min": "minimum", "max": "maximum", "count": "count"}
# What databases call a column that the query gave no name.
_UNNAMED = re.compile(r"|\?column\?|f\d+_|_c(?:ol)?\d+|sum|avg|min|max|count|round|coalesce|\w+\(.*\)", re.I)


class Query(NamedTuple):
    names: tuple[str, ...] = ()
    """The columns that it selects, unless it selects them all."""
    tables: tuple[str, ...] = ()
    filters: tuple[tuple[str, str], ...] = ()
    """Each column that all rows share a value of, with that value."""
    period: str = ""
    limit: int | None = None
    skips: bool = False
    request: str = ""
    """The text of a request that is not SQL."""

    def describe(self, table: Table) -> Table:
        """The table as this query's result."""
        filters = "; ".join(f"{column}: {value}" for column, value in self.filters)
        headings = tuple(filter(None, (" ".join(self.tables), filters, self.period)))
        named = [(column, value) for column, value in self.filters if not has_year(value)]
        if named and len(table.rows) == 1 and not table.rows[0].labels:
            stub, labels = zip(*named, strict=True)
            table = table._replace(rows=(table.rows[0]._replace(labels=labels),), stub=stub, records=True)
        return table._replace(
            columns=self._name_columns(table),
            headings=(*table.headings, *headings),
            before=" ".join(filter(None, (table.before, self.request))),
            partial=table.partial or self.skips or (self.limit is not None and len(table.rows) >= self.limit),
        )

    def for_single_values(self) -> "Query":
        """For the numbers beside its rows, or a result that is one object: they are no list to be cut short."""
        return self._replace(names=self.names[:1] * (len(self.names) == 1), limit=None, skips=False)

    def _name_columns(self, table: Table) -> tuple[tuple[str, ...], ...]:
        printed = {text.lower() for texts in (table.stub, *table.columns) for text in texts}
        spare = [name for name in self.names if name.lower() not in printed or _UNNAMED.fullmatch(name)]
        unnamed = [at for at, texts in enumerate(table.columns) if _UNNAMED.fullmatch(" ".join(texts))]
        if not table.stub and table.rows:
            spare = spare[len(table.rows[0].labels) :]
        renamed = dict(zip(unnamed, spare, strict=True)) if len(unnamed) == len(spare) else {}
        return tuple((renamed[at],) if at in renamed else texts for at, texts in enumerate(table.columns))


def read_query(text: str) -> Query:
    """SQL, or else any other request, which stands above its result as a caption does."""
    return parse_sql(text) or Query(request=" ".join(text.split()))


@lru_cache(maxsize=64)
def parse_sql(text: str) -> Query | None:
    """`None` for text that is not one SELECT statement."""
    if len(text) > _LONGEST_SQL or not _SQL.match(text) or not _SELECTS.search(text):
        return None
    import sqlglot

    for dialect in _DIALECTS:
        try:
            statement = sqlglot.parse_one(text.strip().rstrip(";"), read=dialect)
        except (sqlglot.errors.SqlglotError, RecursionError):
            continue
        return _query(statement) if isinstance(statement, sqlglot.exp.Query) else None
    return None


def _query(statement: Any) -> Query | None:
    from sqlglot import exp

    own = {cte.alias for cte in statement.find_all(exp.CTE)}
    tables = tuple(dict.fromkeys(table.name for table in statement.find_all(exp.Table) if table.name not in own))
    if not tables:
        return None
    conditions = list(_conditions(statement))
    filters = [(column, value) for column, sign, value in conditions if sign == "eq"]
    limit = statement.args.get("limit")
    most = _literal(limit.args.get("expression") or limit.args.get("count")) if limit else None
    offset = statement.args.get("offset")
    return Query(
        names=() if statement.is_star else tuple(map(_name, statement.selects)),
        tables=tables,
        filters=tuple(dict.fromkeys(filters)),
        period=_period(conditions),
        limit=int(most) if most and most.isdecimal() else 0 if limit else None,  # A parameter may be any number.
        skips=offset is not None and _literal(offset.expression) != "0",
    )


def _name(selected: Any) -> str:
    from sqlglot import exp

    if isinstance(selected, exp.Alias | exp.Column):
        return str(selected.alias_or_name)
    aggregate = selected.find(exp.AggFunc)
    columns = dict.fromkeys(column.name for column in selected.find_all(exp.Column))
    return " ".join([*([_AGGREGATES.get(aggregate.key, aggregate.key)] if aggregate else []), *columns]) or "value"


def _conditions(select: Any) -> Iterator[tuple[str, str, str]]:
    """The comparisons that every row meets, with those of the one subquery that the rows may all come from."""
    from sqlglot import exp

    if not isinstance(select, exp.Select):
        return
    where = select.args.get("where")
    whole = where.this.unnest() if where else None
    for part in whole.flatten() if isinstance(whole, exp.And) else filter(None, [whole]):
        is_test = isinstance(part, exp.EQ | exp.GT | exp.GTE | exp.LT | exp.LTE | exp.Between | exp.In)
        if not is_test or not (column := part.this.find(exp.Column)):
            continue
        sides = {"gte": part.args.get("low"), "lte": part.args.get("high"), part.key: part.args.get("expression")}
        if len(part.expressions) == 1:
            sides["eq"] = part.expressions[0]
        yield from ((column.name, sign, value) for sign, side in sides.items() if (value := _literal(side)))
    origins = [child.this for child in select.iter_expressions() if isinstance(child, exp.From | exp.Join)]
    if len(origins) == 1:
        named = {cte.alias: cte.this for cte in select.ctes}
        is_nested = isinstance(origins[0], exp.Subquery)
        yield from _conditions(origins[0].this if is_nested else named.get(origins[0].name))


def _literal(node: Any) -> str | None:
    from sqlglot import exp

    while isinstance(node, exp.Cast | exp.Paren | exp.Date):
        node = node.this
    return str(node.name) if isinstance(node, exp.Literal) else None


def _period(conditions: list[tuple[str, str, str]]) -> str:
    """The period between two dates; failing that, the month or the year that holds them both."""
    starts = {column: value for column, sign, value in conditions if sign in ("gt", "gte") and has_year(value)}
    for column, sign, end in conditions:
        if sign in ("lt", "lte") and (start := starts.get(column)):
            holding = next((start[:size] for size in (7, 4) if "-" in start and start[:size] == end[:size]), "")
            return range_as_period(start, end) or holding
    return ""
