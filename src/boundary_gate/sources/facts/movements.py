"""The period of the rows that stand between two dated balances, as "Granted" does in a table of options."""

from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from itertools import pairwise

from boundary_gate.language.claims.labels import header_terms
from boundary_gate.language.parse.headers import Header
from boundary_gate.language.parse.periods import When
from boundary_gate.sources.facts.columns import period_of

_LENGTHS = (3, 6, 9, 12)


def movement_periods(rows: Sequence[list[Header]]) -> Iterator[tuple[int, When]]:
    """From each row's labels, the undated rows' places and periods: from one balance to the next."""
    dated = {at: when for at, labels in enumerate(rows) if (when := period_of(labels))}
    if len(dated) < 2 or not all(when.year and when.day and not when.months for when in dated.values()):
        return
    # A dated event, such as "Split on April 1, 2024", is worded unlike the balance that the table opens with.
    opening = header_terms(rows[min(dated)])
    balances = [at for at in dated if (terms := header_terms(rows[at])) == opening or terms & opening]
    for first, last in pairwise(balances):
        if (months := _months_between(dated[first], dated[last])) in _LENGTHS:
            span = _closing(dated[first], dated[last])._replace(months=months)
            yield from ((at, span) for at in range(first, last) if at not in dated)


def _closing(start: When, end: When) -> When:
    """From one January 1 to the next is the year that ends on December 31."""
    if not (start.day == end.day == 1 and end.year and end.month):
        return end
    last = date(end.year, end.month, 1) - timedelta(days=1)
    return end._replace(year=last.year, month=last.month, day=last.day)


def _months_between(start: When, end: When) -> int:
    years, months, days = (two - one for one, two in zip(start.order, end.order, strict=True))
    return round(12 * years + months + days / 30)
