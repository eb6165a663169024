"""The period that two dates bound, as a query's filter or a record's fields give them."""

import re
from datetime import date, timedelta

_ISO_DATE = re.compile(r"\d{4}-\d\d-\d\d")


def range_as_period(start: str, end: str) -> str | None:
    """Whole months in words, such as "Q2 2025". The end may be the last day of the period or the day after."""
    found = [match[0] for text in (start, end) if (match := _ISO_DATE.match(text))]
    try:
        first, last = map(date.fromisoformat, found)
        last -= timedelta(last.day == 1)
        ends_month = (last + timedelta(1)).day == 1
    except (ValueError, OverflowError):
        return None
    months = 12 * (last.year - first.year) + last.month - first.month + 1
    if first.day != 1 or not ends_month or months not in (1, 3, 6, 9, 12):
        return None
    if months == 1:
        return f"{first:%Y-%m}"
    if months == 12 and first.month == 1:
        return str(first.year)
    if months == 3 and last.month % 3 == 0:
        return f"Q{last.month // 3} {last.year}"
    return f"{months} months ended {last}"
