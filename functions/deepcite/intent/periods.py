"""A date known to the year, month or day, as the days that it covers."""

import re
from datetime import date, timedelta
from typing import NamedTuple

_PARTIAL = re.compile(r"(\d{4})(?:[-/.年](\d{1,2})(?:[-/.月](\d{1,2}))?)?[年月日]?(?:[T ]\d\d:.*)?")


class Period(NamedTuple):
    first: date
    last: date


def months(year: int, first: int, last: int) -> Period:
    end = date(year, 12, 31) if last == 12 else date(year, last + 1, 1) - timedelta(days=1)
    return Period(date(year, first, 1), end)


def period(year: int, month: int | None = None, day: int | None = None) -> Period:
    """Raises ValueError for a date that does not exist."""
    if month is None:
        return months(year, 1, 12)
    return months(year, month, month) if day is None else Period(date(year, month, day), date(year, month, day))


def parse_period(text: str) -> Period | None:
    """Read YYYY, YYYY-MM or YYYY-MM-DD."""
    match = _PARTIAL.fullmatch(text.strip())
    try:
        return period(*(int(part) for part in match.groups() if part)) if match else None
    except ValueError:
        return None
