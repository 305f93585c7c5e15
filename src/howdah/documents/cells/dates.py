"""Dates as people save them. Their plain form is 2026-03-04, or with a time 2026-03-04 15:30."""

import re
from contextlib import suppress
from datetime import date
from functools import lru_cache

MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = rf"(?P<month>{'|'.join(MONTHS)})[a-z]*\.?"
_YEAR = r"(?P<year>[0-9]{4}|[0-9]{2})"
_DAY = r"(?P<day>[0-9]{1,2})(?:st|nd|rd|th)?"
# A time zone is passed over: the hour that matters is the one on the clock.
_TIME = (
    r"(?i)(?:t|,? )(?P<hour>[0-9]{1,2}):(?P<minute>[0-9]{2})(?::[0-9]{2}(?:[.,][0-9]+)?)?(?: ?(?P<half>[ap])m)?"
    r" ?(?:z|utc|gmt|[-+][0-9:]{2,5})?$"
)
_EITHER_ORDER = ("dmy", "mdy")
_FORMS = [
    (orders, rf"(?i)(?:[a-z]{{3,9}},? )??{form}")  # after any day of the week
    for orders, form in [
        (_EITHER_ORDER, r"(?P<year>[0-9]{4})[-/.](?P<month>[0-9]{1,2})[-/.](?P<day>[0-9]{1,2})"),
        (_EITHER_ORDER, rf"{_DAY}\.?[- ]{_MONTH}[- ,]+{_YEAR}"),
        (_EITHER_ORDER, rf"{_MONTH} {_DAY},? {_YEAR}"),
        (_EITHER_ORDER, r"(?P<day>[0-9]{1,2})\. ?(?P<month>[0-9]{1,2})\. ?(?P<year>[0-9]{4})"),
        (_EITHER_ORDER, r"(?P<day>[0-9]{2})\.(?P<month>[0-9]{2})\.(?P<year>[0-9]{2})"),
        (("dmy",), rf"(?P<day>[0-9]{{1,2}})[-/](?P<month>[0-9]{{1,2}})[-/]{_YEAR}"),
        (("mdy",), rf"(?P<month>[0-9]{{1,2}})[-/](?P<day>[0-9]{{1,2}})[-/]{_YEAR}"),
    ]
]
LAST_SHORT_YEAR = 68  # as in POSIX, 69 is 1969


def readings(cell: str) -> dict[str, str]:
    """The date under each order of day and month that fits the cell."""
    time = re.search(_TIME, cell)
    days = _days(cell[: time.start()] if time else cell)
    if not days or not time:
        return days
    hour, minute = int(time["hour"]), int(time["minute"])
    hour = hour % 12 + 12 * (time["half"].lower() == "p") if time["half"] else hour
    clock = f" {hour:02}:{minute:02}" if hour or minute else ""  # a workbook gives a date as its midnight
    return {order: day + clock for order, day in days.items() if hour < 24 and minute < 60}


@lru_cache(1 << 14)  # a column has far fewer days than times
def _days(cell: str) -> dict[str, str]:
    days: dict[str, str] = {}
    for orders, form in _FORMS:
        if found := re.fullmatch(form, cell):
            with suppress(ValueError):
                days |= dict.fromkeys(orders, _plain(found))
    return days


def _plain(found: re.Match[str]) -> str:
    year = int(found["year"])
    year += 0 if len(found["year"]) == 4 else 2000 if year <= LAST_SHORT_YEAR else 1900
    month = int(found["month"]) if found["month"].isdecimal() else MONTHS.index(found["month"].lower()) + 1
    return date(year, month, int(found["day"])).isoformat()
