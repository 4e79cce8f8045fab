"""Dates in people's usual spellings."""

import re
import unicodedata
import warnings
from typing import Any

import pandas as pd

from ladle.errors import LadleError

_TIME = r"(?:[ T,]+(?:at )?\d{1,2}[:.时時]\d.*)?"
_DAY_AND_MONTH = re.compile(rf"(\d{{1,2}})[/.-] ?(\d{{1,2}})[/.-] ?(\d{{4}}|\d\d){_TIME}")
_YEAR_FIRST = re.compile(
    rf"(\d{{4}}) ?[/.年-] ?(\d{{1,2}})(?: ?[/.月-] ?(?:(\d{{1,2}}) ?[日号]?)?)?{_TIME}"
)
_COMPACT = re.compile(r"((?:1[5-9]|20)\d\d)([01]\d)([0-3]\d)(?:T\d+Z?)?")
_MONTH_NAME = re.compile(
    r"(?<![a-z])(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)", re.IGNORECASE
)
_TWO_YEARS = re.compile(r"(\d{4}) ?[/-] ?(\d\d)")
_VERSION = re.compile(r"(\d{1,2})\.(\d{1,3})\.(\d{1,3})")
_ENOUGH = 0.8  # of a column's distinct values


class AmbiguousDatesError(LadleError):
    pass


def as_dates(column: "pd.Series[Any]", dayfirst: bool | None = None) -> "pd.Series[Any] | None":
    """The column as days, NaT where a value is no date; or None if it isn't a column of dates."""
    if isinstance(column.dtype, pd.DatetimeTZDtype):
        return pd.Series(column.dt.tz_localize(None))
    if column.dtype.kind == "M":
        return column
    if column.dtype.kind in "fb":
        return None
    texts = column.astype(object).map(
        lambda value: unicodedata.normalize("NFKC", str(value)).strip(), "ignore"
    )
    values = [value for value in texts.dropna().unique() if value]
    patterns = _DAY_AND_MONTH.fullmatch, _YEAR_FIRST.fullmatch, _COMPACT.fullmatch, _has_month_name
    sample = values[:: len(values) // 200 + 1]
    if not values or sum(any(test(value) for test in patterns) for value in sample) < _ENOUGH * len(
        sample
    ):
        return None
    if _are_school_years(values) or (dayfirst is None and _are_versions(values)):
        return None
    if dayfirst is None:
        dayfirst = _is_day_first(values, column.name)
    with warnings.catch_warnings(action="ignore"):
        days = {value: _day(value, dayfirst) for value in values}
    if sum(day is not None for day in days.values()) < _ENOUGH * len(days):
        return None
    return pd.Series(texts.map(days.get, "ignore").astype("datetime64[s]"))


def _are_school_years(values: list[str]) -> bool:
    """Such as 2003-04 and 2004-05. In a column of months, some would not follow their year."""
    found = [match for match in map(_TWO_YEARS.fullmatch, values) if match]
    follow = all((int(match[1]) + 1) % 100 == int(match[2]) for match in found)
    return follow and len(found) > 1 and 2 * len(found) > len(values)


def _are_versions(values: list[str]) -> bool:
    """Such as 8.13.10. Dates with dots and a short year have the day first, as 13.8.10."""
    found = [match for match in map(_VERSION.fullmatch, values) if match]
    has_zero_in_front = any(
        re.match(r"0\d", part) for match in found for part in match.groups()[:2]
    )
    return (
        not has_zero_in_front
        and 2 * len(found) > len(values)
        and not all(
            1 <= int(match[1]) <= 31 and 1 <= int(match[2]) <= 12 and len(match[3]) == 2
            for match in found
        )
    )


def _has_month_name(value: str) -> bool:
    return len(value) < 50 and bool(
        _MONTH_NAME.search(value) and re.search(r"\d{4}|\d\W+\w+\W+\d\d", value)
    )


def _is_day_first(values: list[str], name: object) -> bool:
    found = [
        match
        for match in map(_DAY_AND_MONTH.fullmatch, values)
        if match and int(match[1]) != int(match[2])
    ]
    day_leads, month_leads = (any(int(match[part]) > 12 for match in found) for part in (1, 2))
    if found and day_leads == month_leads:
        raise AmbiguousDatesError(
            f"The dates in {name!r} are ambiguous: "
            f"{found[0][0]} could have the day or the month first. "
            "Write them as 2024-03-31, "
            "or give dayfirst=True or False (--day-first, --month-first)."
        )
    return day_leads


def _day(value: str, dayfirst: bool) -> pd.Timestamp | None:
    """The date as written, whatever the time and zone after it."""
    try:
        if match := _DAY_AND_MONTH.fullmatch(value):
            first, second, year = map(int, match.groups())
            year += 0 if year > 99 else 2000 if year < 69 else 1900
            return pd.Timestamp(year, *((second, first) if dayfirst else (first, second)))
        if match := _YEAR_FIRST.fullmatch(value) or _COMPACT.fullmatch(value):
            return pd.Timestamp(int(match[1]), int(match[2]), int(match[3] or 1))
        return pd.Timestamp(value).tz_localize(None) if _has_month_name(value) else None
    except (ValueError, OverflowError):
        return None
