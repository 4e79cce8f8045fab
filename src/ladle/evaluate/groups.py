"""A column of the metadata as the groups, or periods of time, that topics are compared by."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ladle.corpus.periods import periods_of
from ladle.corpus.variables import Codes, column_of, levels_of, times_of
from ladle.errors import LadleError
from ladle.locales import Message, listed, option, say, verbatim
from ladle.model import Model

MISSING = "(missing)"
PERIODS = {
    "day": say("day"),
    "month": say("month"),
    "quarter": say("quarter"),
    "year": say("year"),
    "decade": say("decade"),
    "century": say("century"),
}
_FREQUENCIES = {"day": "D", "month": "M", "quarter": "Q", "year": "Y"}  # as pandas names them
_YEARS = {"decade": 10, "century": 100}
_DAYS = {"day": 1, "month": 30.4, "quarter": 91.3, "year": 365.25}
_MOST_PERIODS = 60
_CALLED_TIME = ("year", "date", "年", "年份", "日期")
_NO_AND_YES = ({"0", "1"}, {"false", "true"}, {"no", "yes"}, {"n", "y"}, {"否", "是"})
_NO = ("0", "false", "no", "n", "否")
_UNTREATED = ("control", "placebo", "对照", "对照组", "對照組")


class Groups(NamedTuple):
    column: "pd.Series[Any]"
    labels: list[Any]  # in order; MISSING comes last
    codes: Codes  # -1 for a document that has no mix of its own, and so is in no group
    positions: list[float] | None = None  # in years, for each period of time
    period: str | None = None

    @property
    def name(self) -> str:
        return str(self.column.name)

    @property
    def known(self) -> list[Any]:
        """The labels without MISSING."""
        return [label for label in self.labels if label != MISSING]

    @property
    def reference(self) -> Any:
        """The known label that the others stand against by default."""
        sizes = np.bincount(self.codes[self.codes >= 0])[: len(self.known)]
        return self.known[default_reference(list(map(spelled, self.known)), sizes)]

    @property
    def title(self) -> Message:
        """What a chart is by. A column called year that is grouped in decades is by decade."""
        if self.period in (None, self.name.lower()):
            return verbatim(self.name)
        period = PERIODS[str(self.period)]
        if self.name.lower() in _CALLED_TIME:
            return period
        return say("{period} of {name}", period=period, name=self.name)

    @property
    def shown_labels(self) -> list[Any]:
        """The labels for a reader. A decade is 1990s, so that nobody takes it for a year."""
        if self.period not in _YEARS:
            return self.labels
        return [label if label == MISSING else f"{label}s" for label in self.labels]

    def among(self, is_counted: NDArray[np.bool_]) -> "Groups":
        """Keep only the counted documents, and the groups that have any of them."""
        kept, codes = np.unique(self.codes[is_counted], return_inverse=True)
        all_codes = np.full(len(is_counted), -1)
        all_codes[is_counted] = codes
        positions = self.positions and [self.positions[n] for n in kept if n < len(self.positions)]
        return self._replace(
            labels=[self.labels[n] for n in kept], codes=all_codes, positions=positions
        )


def spelled(level: Any) -> str:
    is_whole = isinstance(level, float) and level.is_integer()
    return str(int(level)) if is_whole else str(level).strip()


def default_reference(labels: Sequence[str], sizes: NDArray[Any]) -> int:
    """The place of a control group, or of 0 beside 1 or no beside yes; and else of the largest."""
    plain = [label.casefold() for label in labels]
    wanted = _NO if set(plain) in _NO_AND_YES else _UNTREATED
    return next((n for n, label in enumerate(plain) if label in wanted), int(sizes.argmax()))


def holds_the_codes(model: Model, column: "pd.Series[Any]") -> bool:
    """Tell whether this is the column that the fit was given as labels, under any name."""
    features = model.require_documents().features
    if features is None or not model.sources.codes:
        return False
    if column.name in model.sources.label_columns:
        return True
    levels = levels_of(column)[0]
    if not np.array_equal(levels >= 0, features.is_coded):
        return False
    combinations = np.unique(np.packbits(features.codes, axis=1), axis=0, return_inverse=True)[1]
    return np.array_equal(pd.factorize(levels)[0], pd.factorize(combinations.ravel())[0])


def circular(name: object) -> Message:
    return say(
        "The topics were fitted to the codes in {name!r}, so comparing them by those codes would "
        "only find the codes again. Compare by another column, or use a model that was fitted "
        "without them.",
        name=name,
    )


def compared_column(
    model: Model, given: Any, what: str = "by", default_name: str = "group"
) -> "pd.Series[Any]":
    """Return the column that `given` names or holds, if the topics can fairly be compared by it."""
    corpus = model.require_documents().corpus
    column = column_of(corpus, given, option(what), default_name)
    if holds_the_codes(model, column):
        raise LadleError(circular(column.name))
    return column


def groups_for(
    model: Model,
    by: Any,
    period: str | None = None,
    dayfirst: bool | None = None,
    periods: Any = None,
) -> Groups:
    return groups_in(model.is_placed, compared_column(model, by), period, dayfirst, periods)


def series_for(model: Model, within: Any, dayfirst: bool | None = None) -> Groups | None:
    if within is None:
        return None
    return groups_in(
        model.is_placed, compared_column(model, within, "within", "within"), None, dayfirst
    )


def groups_in(
    is_counted: NDArray[np.bool_],
    column: "pd.Series[Any]",
    period: str | None = None,
    dayfirst: bool | None = None,
    periods: Any = None,
) -> Groups:
    """Group by a column. Dates fall into the shortest period that gives at most 60 groups."""
    if periods is not None:
        if period is not None:
            raise LadleError("Give {option[period]} or {option[periods]}, not both.")
        return _in_given_periods(column, periods, dayfirst).among(is_counted)
    if period is not None and period not in PERIODS:
        raise LadleError(
            "{option[period]} must be one of {periods}; not {period!r}.",
            periods=listed(PERIODS),
            period=period,
        )
    times = times_of(column, dayfirst, insist=period is not None)
    positions = None
    if times is None and period is not None:
        raise LadleError("{name!r} doesn't hold dates, so it has no periods.", name=column.name)
    if times is None:
        codes, labels = levels_of(column)
    else:
        periods, period = _in_periods(times, period)
        codes, found = pd.factorize(periods, sort=True)
        positions = [_position(label) for label in found.tolist()]
        labels = [label if isinstance(label, int) else str(label) for label in found.tolist()]
    codes = np.where(codes < 0, len(labels), codes)
    return Groups(column, [*labels, MISSING], codes, positions, period).among(is_counted)


def _in_given_periods(column: "pd.Series[Any]", periods: Any, dayfirst: bool | None) -> Groups:
    _, labels, codes = periods_of(column, periods, dayfirst)
    if empty := [label for number, label in enumerate(labels) if number not in codes]:
        raise LadleError("No document is in the period {period}. Leave it out.", period=empty[0])
    return Groups(column, [*labels, MISSING], np.where(codes < 0, len(labels), codes))


def _in_periods(times: "pd.Series[Any]", period: str | None) -> tuple["pd.Series[Any]", str | None]:
    """Return each time's period, and the name of that period unless they are years already."""
    are_years = times.dtype.kind != "M"
    if period in _YEARS:
        years = (times if are_years else times.dt.year).astype("Int64")
        return years // _YEARS[period] * _YEARS[period], period
    if are_years and period not in (None, "year"):
        raise LadleError(
            "{name!r} holds only years, so it can't be grouped by {period}. Use a column of "
            "dates, or the period year, decade or century.",
            name=times.name,
            period=period,
        )
    if are_years:
        return times.astype("Int64"), None
    if period is None:
        days = (times.max() - times.min()).days if times.notna().any() else 0
        fitting = (name for name, length in _DAYS.items() if days / length < _MOST_PERIODS)
        return _in_periods(times, next(fitting, "decade"))
    return times.dt.to_period(_FREQUENCIES[period]), period


def _position(period: Any) -> float:
    """Return where a period starts, in years."""
    if isinstance(period, int):
        return float(period)
    day = period.asfreq("D", "S")
    return float(day.year + (day.day_of_year - 1) / (365 + day.is_leap_year))


def stretches(positions: Sequence[float]) -> list[list[int]]:
    """The runs of periods with no gap, so that no line is drawn where there are no documents.

    The usual step is the shortest, since documents may come only every fourth year.
    """
    steps = np.diff(positions)
    after_gaps = np.flatnonzero(steps > 1.5 * steps.min(initial=np.inf)) + 1
    return [run.tolist() for run in np.split(np.arange(len(positions)), after_gaps)]
