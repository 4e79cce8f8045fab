"""Dates in people's usual spellings."""

import re
import unicodedata
import warnings
from collections.abc import Callable
from functools import cache
from typing import Any

import pandas as pd

from ladle.errors import LadleError, warn
from ladle.locales import Message, say, together
from ladle.readers.months import with_serial_dates, written_date
from ladle.text.cells import cell_text

BLANKS = {"", "na", "n/a", "n.a.", "#n/a", "nan", "null", "none", "-", "--", ".", "?", "无", "未知"}
_TIME = r"(?:[ T,]+(?:at )?\d{1,2}[:.时時]\d.*)?"
_DAY_AND_MONTH = re.compile(rf"(\d{{1,2}})[/.-] ?(\d{{1,2}})[/.-] ?(\d{{4}}|\d\d){_TIME}")
_YEAR_FIRST = re.compile(
    rf"(\d{{4}}) ?[/.年-] ?(\d{{1,2}})(?: ?[/.月-] ?(?:(\d{{1,2}}) ?[日号]?)?)?{_TIME}"
)
_COMPACT = re.compile(r"((?:1[5-9]|20)\d\d)([01]\d)([0-3]\d)(?:T\d+Z?)?")
_MONTH_NAME = re.compile(
    r"(?<![a-z])(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)", re.IGNORECASE
)
_YEAR_AND_MONTH = re.compile(r"(?:19[5-9]|20[0-4])\d(?:0[1-9]|1[0-2])")
_UNIX_TIME = re.compile(r"(?:1\d|20)\d{8}(?:\d{3}|\.\d+)?")  # from 2001 to 2036
_VAGUE = re.compile(
    r"(?:刚刚|剛剛|\d+ ?(?:秒|分钟|分鐘|小时|小時|天|周|週|个月|個月|年)前|[今昨前]天"
    r"|just now|today|yesterday|(?:\d+|an?) ?[a-z]+ ago"
    r"|(?:0[1-9]|1[0-2])-[0-3]\d|\d\d?月\d\d?日) ?(?:\d\d?:\d\d.*)?",
    re.IGNORECASE,
)
_TWO_YEARS = re.compile(r"(\d{4}) ?[/-] ?(\d\d)")
_VERSION = re.compile(r"(\d{1,2})\.(\d{1,3})\.(\d{1,3})")
_ENOUGH = 0.8  # of a column's distinct values


class AmbiguousDatesError(LadleError):
    pass


class DayOrderError(AmbiguousDatesError):
    """`problem` is the message for a caller that has no option for the order."""

    def __init__(self, problem: Message) -> None:
        cure = say("Or give {option[dayfirst=True]} or {option[dayfirst=False]}.")
        super().__init__(together([problem, cure]))
        self.problem = problem


def mapped(column: "pd.Series[Any]", convert: Callable[[Any], Any]) -> "pd.Series[Any]":
    """Convert each value that is not missing. Repeated ones are converted only once."""
    repeats = pd.api.types.infer_dtype(column) in ("string", "integer")
    return column.astype(object).map(cache(convert) if repeats else convert, "ignore")


def as_dates(column: "pd.Series[Any]", dayfirst: bool | None = None) -> "pd.Series[Any] | None":
    """The column as days, NaT where a value is no date; or None if it isn't a column of dates."""
    if isinstance(column.dtype, pd.DatetimeTZDtype):
        return pd.Series(column.dt.tz_localize(None))
    if column.dtype.kind == "M":
        return column
    if column.dtype.kind == "b":
        return None
    texts = _as_texts(column)
    values = [value for value in texts.dropna().unique() if value.lower() not in BLANKS]
    spelled = with_serial_dates(str(column.name), values)
    if spelled != values:
        return as_dates(texts.map(dict(zip(values, spelled, strict=True)).get, "ignore"), dayfirst)
    days = _from_numbers(values)
    if days is None and column.dtype.kind != "f":
        _check_for_vague_times(texts, values, column.name)
        days = _from_spellings(
            [v for v in values if not _VAGUE.fullmatch(v)], dayfirst, column.name
        )
    if days is None:
        return None
    return pd.Series(texts.map(days.get, "ignore").astype("datetime64[s]"))


def _as_texts(column: "pd.Series[Any]") -> "pd.Series[Any]":
    return mapped(column, lambda value: unicodedata.normalize("NFKC", cell_text(value)).strip())


def day_order(column: "pd.Series[Any]") -> bool | None:
    """Tell whether dates have the day first, as 31/03/2024 has; None if they don't show it."""
    return _day_order(_days_and_months(_as_texts(column).dropna().unique().tolist()))


def _from_numbers(values: list[str]) -> dict[str, pd.Timestamp | None] | None:
    """Read Unix times, or months such as 201901. Other numbers look alike, so all must fit."""
    if values and all(map(_YEAR_AND_MONTH.fullmatch, values)):
        return {value: pd.Timestamp(int(value[:4]), int(value[4:]), 1) for value in values}
    if values and all(map(_UNIX_TIME.fullmatch, values)):
        return {value: pd.Timestamp(int(value[:10]), unit="s").normalize() for value in values}
    return None


def _check_for_vague_times(texts: "pd.Series[Any]", values: list[str], name: object) -> None:
    vague = [value for value in values if _VAGUE.fullmatch(value)]
    if not vague:
        return
    n_times = len(vague) + sum(map(_looks_like_a_date, values))
    # Alone, 10-12 and 11-14 may be ages.
    are_ranges = n_times == len(vague) and all(re.fullmatch(r"[1-9]\d-\d\d", v) for v in vague)
    if n_times < _ENOUGH * len(values) or are_ranges:
        return
    n_vague, n_all = texts.isin(vague).sum(), texts.isin(values).sum()
    problem = say(
        "In {name!r}, {n_vague:,} of {n_all:,} times are relative or lack a year, such as "
        "{example!r}.",
        name=name,
        n_vague=n_vague,
        n_all=n_all,
        example=vague[0],
    )
    if n_vague > (1 - _ENOUGH) * n_all:
        raise AmbiguousDatesError("{problem} Write them as 2024-03-31.", problem=problem)
    warn("{problem} They count as missing.", problem=problem)


def _looks_like_a_date(value: str) -> bool:
    spellings = _DAY_AND_MONTH, _YEAR_FIRST, _COMPACT
    return any(spelling.fullmatch(value) for spelling in spellings) or (
        _has_month_name(value) or (len(value) < 50 and written_date(value) is not None)
    )


def _from_spellings(
    values: list[str], dayfirst: bool | None, name: object
) -> dict[str, pd.Timestamp | None] | None:
    sample = values[:: len(values) // 200 + 1]
    if not values or sum(map(_looks_like_a_date, sample)) < _ENOUGH * len(sample):
        return None
    if _are_school_years(values) or (dayfirst is None and _are_versions(values)):
        return None
    if dayfirst is None:
        dayfirst = _is_day_first(values, name)
    with warnings.catch_warnings(action="ignore"):
        days = {value: _day(value, dayfirst) for value in values}
    return days if sum(day is not None for day in days.values()) >= _ENOUGH * len(days) else None


def _are_school_years(values: list[str]) -> bool:
    """Tell 2003-04 and 2004-05 from months, some of which would not follow their year."""
    found = [match for match in map(_TWO_YEARS.fullmatch, values) if match]
    follow = all((int(match[1]) + 1) % 100 == int(match[2]) for match in found)
    return follow and len(found) > 1 and 2 * len(found) > len(values)


def _are_versions(values: list[str]) -> bool:
    """Tell versions such as 8.13.10 from dates with dots, which have the day first."""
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


def _days_and_months(values: list[str]) -> list[re.Match[str]]:
    """Return the dates that would change if day and month were swapped."""
    found = filter(None, map(_DAY_AND_MONTH.fullmatch, values))
    return [match for match in found if int(match[1]) != int(match[2])]


def _day_order(dates: list[re.Match[str]]) -> bool | None:
    day_leads, month_leads = (any(int(match[part]) > 12 for match in dates) for part in (1, 2))
    return None if day_leads == month_leads else day_leads


def _is_day_first(values: list[str], name: object) -> bool:
    dates = _days_and_months(values)
    if dates and _day_order(dates) is None:
        problem = say(
            "The dates in {name!r} are ambiguous: {example} could have the day or the month "
            "first. Write them as 2024-03-31.",
            name=name,
            example=dates[0][0],
        )
        raise DayOrderError(problem)
    return bool(_day_order(dates))


def _day(value: str, dayfirst: bool) -> pd.Timestamp | None:
    """Return the date as written, whatever the time and zone after it."""
    try:
        if match := _DAY_AND_MONTH.fullmatch(value):
            first, second, year = map(int, match.groups())
            if year < 100:
                year += 2000 if year < 69 else 1900
            return pd.Timestamp(year, *((second, first) if dayfirst else (first, second)))
        if match := _YEAR_FIRST.fullmatch(value) or _COMPACT.fullmatch(value):
            return pd.Timestamp(int(match[1]), int(match[2]), int(match[3] or 1))
        if len(value) < 50 and (written := written_date(value)):
            return pd.Timestamp(written)
        return pd.Timestamp(value).tz_localize(None) if _has_month_name(value) else None
    except (ValueError, OverflowError):
        return None
