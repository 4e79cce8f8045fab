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
    if dayfirst is None:
        dayfirst = _is_day_first(values, column.name)
    with warnings.catch_warnings(action="ignore"):
        days = {value: _day(value, dayfirst) for value in values}
    if sum(day is not None for day in days.values()) < _ENOUGH * len(days):
        return None
    return pd.Series(texts.map(days.get, "ignore").astype("datetime64[s]"))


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
