"""Columns of metadata as covariates of the documents' prior, typed as `effects` types them."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from ladle.core.document_prior import MAX_LEVELS, Covariate
from ladle.core.tallies import Floats
from ladle.corpus.corpus import Corpus
from ladle.corpus.dates import DayOrderError, day_order
from ladle.corpus.variables import Variable, as_numbers, column_of, variable_of
from ladle.errors import LadleError, warn
from ladle.locales import listed, say
from ladle.readers.containers import from_arrow
from ladle.text.cells import cell_text

_MOST_KNOTS = 8


def entries_of(given: Any) -> list[Any]:
    """List the covariates, each as a name or as values. A table gives its columns."""
    given = from_arrow(given)
    if isinstance(given, pd.DataFrame | Mapping):
        return [pd.Series(values, name=str(name)) for name, values in given.items()]
    if isinstance(given, np.ndarray):
        return list(given.T) if given.ndim == 2 else [given]
    is_one = isinstance(given, str | pd.Series | pd.Categorical) or not isinstance(given, Iterable)
    return [given] if is_one else list(given)


def _columns(corpus: Corpus, entries: Sequence[Any]) -> list["pd.Series[Any]"]:
    return [
        column_of(corpus, entry, say("Each of the covariates"), f"covariate {number}")
        for number, entry in enumerate(entries, 1)
    ]


def learned(corpus: Corpus, entries: Sequence[Any]) -> tuple[tuple[Covariate, ...], Floats]:
    """Return the covariates of a fit, and documents x their values."""
    columns = _columns(corpus, entries)
    variables = [_variable(column, None) for column in columns]
    if len({variable.name for variable in variables}) < len(variables):
        raise LadleError("Two of the covariates have the same name. Give each column once.")
    covariates = tuple(map(_described, variables, columns))
    if sum(covariate.width for covariate in covariates) > MAX_LEVELS:
        widest = max(covariates, key=lambda covariate: covariate.width)
        raise LadleError(
            "{name!r} has {width:,} levels, and the covariates can have {max_levels:,} together. "
            "Leave it out, or group its values.",
            name=widest.name,
            width=widest.width,
            max_levels=MAX_LEVELS,
        )
    return covariates, _warned_of_gaps(covariates, [variable.values for variable in variables])


def _variable(column: "pd.Series[Any]", dayfirst: bool | None) -> Variable:
    try:
        return variable_of(column, dayfirst)
    except DayOrderError as error:
        raise LadleError(error.problem) from None


def _described(variable: Variable, column: "pd.Series[Any]") -> Covariate:
    known = variable.values[~np.isnan(variable.values)]
    if len(distinct := np.unique(known)) < 2:
        raise LadleError(
            "The covariate {name!r} doesn't vary, so leave it out.", name=variable.name
        )
    if variable.kind == "category":
        return Covariate(variable.name, "category", levels=_levels(variable))
    if variable.kind == "number":
        points = np.array([known.min(), known.max(), known.mean(), known.std()])
        if not 0 < points[-1] < np.inf:
            raise LadleError(
                "The numbers in {name!r} are too large or small. Scale them.", name=variable.name
            )
    else:
        points = np.quantile(distinct, np.linspace(0, 1, min(_MOST_KNOTS, len(distinct))))
    dayfirst = day_order(column) if variable.kind == "time" else None
    return Covariate(variable.name, variable.kind, points=tuple(points.tolist()), dayfirst=dayfirst)


def _levels(variable: Variable) -> tuple[str, ...]:
    return tuple(cell_text(label).strip() for label in variable.labels)


def values_of(covariates: Sequence[Covariate], corpus: Corpus, given: Any) -> Floats:
    """Return the covariates of new documents: from their metadata, unless they are `given`."""
    names = [covariate.name for covariate in covariates]
    entries = names if given is None else entries_of(given)
    by_name = {entry.name: entry for entry in entries if isinstance(entry, pd.Series)}
    if by_name.keys() >= set(names):
        entries = [by_name[name] for name in names]
    if len(entries) != len(names) or (given is None and corpus.metadata.columns.empty):
        raise LadleError(
            "This model needs each document's {names}. Give a file or a Corpus that has those "
            "columns, or give their values as {option[covariates]}.",
            names=listed(names, 10),
        )
    pairs = zip(covariates, _columns(corpus, entries), strict=True)
    return _warned_of_gaps(covariates, [_values(*pair) for pair in pairs])


def _values(covariate: Covariate, column: "pd.Series[Any]") -> Floats:
    variable = variable_of(column, as_levels=True)
    if covariate.kind == "category":
        places = {level: place for place, level in enumerate(covariate.levels)}
        known = np.array([*(places.get(level, np.nan) for level in _levels(variable)), np.nan])
        return np.asarray(known[np.nan_to_num(variable.values, nan=-1).astype(np.int64)])
    if not variable.labels:  # all are missing
        return variable.values
    if covariate.kind == "number" and (numbers := as_numbers(column)) is not None:
        return np.asarray(numbers)
    # New dates are read as the fit's were, unless they show another order themselves.
    dayfirst = covariate.dayfirst if (shown := day_order(column)) is None else shown
    if (variable := _variable(column, dayfirst)).kind != covariate.kind:
        raise LadleError(
            "{name!r} must hold {kind}, as it did in the fit.",
            name=covariate.name,
            kind=say("a number") if covariate.kind == "number" else say("a date"),
        )
    return variable.values


def _warned_of_gaps(covariates: Sequence[Covariate], columns: Sequence[Floats]) -> Floats:
    for covariate, values in zip(covariates, columns, strict=True):
        if n_missing := np.isnan(values).sum():
            warn(
                "{n_missing:,} documents have no value of {name!r}, or one that the model doesn't "
                "know. They count as average in it.",
                n_missing=n_missing,
                name=covariate.name,
            )
    return np.column_stack(columns).astype(np.float64)
