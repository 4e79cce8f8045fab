"""Divides documents into consecutive periods, as given or of similar sizes."""

import numbers
import re
import unicodedata
from collections.abc import Iterable
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from ladle.corpus.variables import Codes, as_numbers, levels_of, ranks_of, times_of
from ladle.errors import LadleError, whole_number
from ladle.locales import listed, say
from ladle.text.cells import cell_text

MOST_PERIODS = 50
_MOST_CHOSEN = 5  # periods, if their number is not given; more are hard to read
_USUAL_DOCUMENTS = 300  # in each period that Ladle chooses, enough for a steady fit
_MOST_WAVES = 8  # a column with so few times is a survey's waves, each a period
_FEW = 50  # documents; a time with fewer can't be a period by itself
_RANGE = re.compile(r"\.\.|[~–—至到]| to | - ")
_YEARS_WITH_HYPHEN = re.compile(r"(\d{4}|\d{1,3})-(\d{4}|\d{1,3})")
_DATE = re.compile(r"\d{4}(-\d\d?(-\d\d?)?|Q[1-4])?", re.ASCII)


class Periods(NamedTuple):
    name: str
    labels: list[str]  # earliest first
    codes: Codes  # -1 for a document that is in none


def periods_of(column: "pd.Series[Any]", given: Any, dayfirst: bool | None = None) -> Periods:
    """Divide a column into periods. `given` is None, their number, or a list of them."""
    values = times_of(column, dayfirst)
    values = as_numbers(column) if values is None else values
    if isinstance(given, str):
        given = int(given) if re.fullmatch(r"\s*\d{1,2}\s*", given) else re.split("[,，、;]", given)
    if given is not None and not isinstance(given, Iterable):
        given = whole_number(given, say("The number of periods"), 2, MOST_PERIODS)
    if isinstance(given, Iterable):
        entries = [entry for entry in given if str(entry).strip()]
        labels, codes = _named(column, entries) if values is None else _ranges(values, entries)
    else:
        labels, codes = _of_like_size(*_steps(column, values, given), given)
    if not 2 <= len(labels) <= MOST_PERIODS:
        raise LadleError(
            "There must be from 2 to {most_periods} periods, and {name!r} gives {n_labels}.",
            most_periods=MOST_PERIODS,
            name=column.name,
            n_labels=len(labels),
        )
    return Periods(str(column.name), labels, codes)


def _steps(
    column: "pd.Series[Any]", values: "pd.Series[Any] | None", n_periods: int | None
) -> tuple[Codes, list[str]]:
    """Return the smallest steps of time, in order. No step is divided between periods."""
    if values is None:
        codes, labels = levels_of(column)
        if not getattr(column.dtype, "ordered", False) and ranks_of(labels) is None:
            raise LadleError(
                "{name!r} holds neither dates nor numbers, so its order is unknown. Give "
                "{option[periods]}, as its values from first to last: {labels}.",
                name=column.name,
                labels=listed(labels, 10),
            )
        return codes, list(map(cell_text, labels))
    if values.dtype.kind == "M":
        enough = 2 * (n_periods or _MOST_CHOSEN)
        unit = next((u for u in "YM" if values.dt.to_period(u).nunique() >= enough), "D")
        values = values.dt.to_period(unit)
    codes, found = pd.factorize(values, sort=True)
    return codes.astype(np.int64), list(map(cell_text, found.tolist()))


def _of_like_size(steps: Codes, names: list[str], n_periods: int | None) -> tuple[list[str], Codes]:
    sizes = np.bincount(steps[steps >= 0], minlength=1)
    totals, are_even = np.cumsum(sizes), sizes.max() <= 3 * sizes.min()
    if n_periods is None and len(names) <= _MOST_WAVES and are_even and sizes.min() >= _FEW:
        n_periods = len(names)
    elif n_periods is None:
        n_periods = min(len(names), _MOST_CHOSEN, max(2, totals[-1] // _USUAL_DOCUMENTS))
    if len(names) < max(2, n_periods):
        raise LadleError(
            "The documents have {n_times} different times, which can't make {n_periods} periods.",
            n_times=len(names),
            n_periods=max(2, n_periods),
        )
    ends = [0]
    for n_left in range(n_periods, 1, -1):
        done = totals[ends[-1] - 1] if ends[-1] else 0
        nearest = int(np.abs(totals - done - (totals[-1] - done) / n_left).argmin()) + 1
        ends.append(min(max(nearest, ends[-1] + 1), len(names) - n_left + 1))
    labels = [_label(names[first], names[end - 1]) for first, end in pairwise([*ends, len(names)])]
    return labels, np.where(steps < 0, -1, np.searchsorted(ends, steps, "right") - 1)


def _label(first: str, last: str) -> str:
    if first == last:
        return first
    return f"{first}-{last}" if (first + last).isdigit() else f"{first}..{last}"


def _named(column: "pd.Series[Any]", entries: list[Any]) -> tuple[list[str], Codes]:
    codes, levels = levels_of(column)
    levels = [cell_text(level) for level in levels]
    labels = [cell_text(entry).strip() for entry in entries]
    for label in labels:
        if label not in levels or labels.count(label) > 1:
            raise LadleError(
                "The period {label!r} is given twice, or is not a value of {name!r}. Its values "
                "are {levels}.",
                label=label,
                name=column.name,
                levels=listed(levels, 10),
            )
    places = [labels.index(level) if level in labels else -1 for level in levels]
    return labels, np.array([*places, -1])[codes]


def _ranges(values: "pd.Series[Any]", entries: list[Any]) -> tuple[list[str], Codes]:
    are_dates = values.dtype.kind == "M"
    ranges = sorted(_range(entry, are_dates) for entry in entries)
    for (_, end, label), (start, _, following) in pairwise(ranges):
        if start <= end:
            raise LadleError(
                "The periods {label} and {following} overlap. Each includes its first and "
                "its last value, so write them as 2015-2017,2018-2020.",
                label=label,
                following=following,
            )
    codes = np.full(len(values), -1)
    for number, (start, end, _) in enumerate(ranges):
        codes[values.between(start, end).to_numpy(bool, na_value=False)] = number
    return [label for _, _, label in ranges], codes


def _range(entry: Any, are_dates: bool) -> tuple[Any, Any, str]:
    """Return the first and last values of a period, and its label."""
    if isinstance(entry, Iterable) and not isinstance(entry, str):
        ends = [cell_text(end) for end in entry]
        ends = ends[:: len(ends) - 1] if isinstance(entry, range) and len(ends) > 1 else ends
    else:
        text = cell_text(float(entry) if isinstance(entry, numbers.Real) else entry)
        text = unicodedata.normalize("NFKC", text).replace("年", "").strip()
        joined = _YEARS_WITH_HYPHEN.fullmatch(text)
        is_month = are_dates and joined and len(joined[2]) < 4
        ends = list(joined.groups()) if joined and not is_month else _RANGE.split(text)
    ends = [end.strip() for end in ends]
    try:
        if not 1 <= len(ends) <= 2 or (are_dates and not all(map(_DATE.fullmatch, ends))):
            raise ValueError
        start: Any = pd.Period(ends[0]).start_time if are_dates else float(ends[0])
        end: Any = pd.Period(ends[-1]).end_time if are_dates else float(ends[-1])
        if not start <= end:
            raise ValueError
    except ValueError:
        dates = say(", or 2020-01..2020-06") if are_dates else ""
        raise LadleError(
            "Ladle can't read the period {entry!r}. Write it as 2015, or 2015-2017{dates}.",
            entry=entry,
            dates=dates,
        ) from None
    return start, end, _label(ends[0], ends[-1])
