"""Topics' mean share by a category or over time."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import scipy.sparse
from numpy.typing import NDArray
from scipy.special import stdtrit

from ladle.errors import LadleError
from ladle.evaluate.dates import as_dates
from ladle.ingest.readers.columns import find_column
from ladle.memory import pieces, require_memory
from ladle.model import Floats, Model

MISSING = "(missing)"
_PERIODS = {"day": "D", "month": "M", "quarter": "Q", "year": "Y", "decade": "Y"}
_MOST_PERIODS = 60


class Groups(NamedTuple):
    name: str
    labels: list[Any]  # in order; MISSING comes last
    codes: NDArray[np.int64]
    positions: list[float] | None = None  # in years, for each period of time


class Shares(NamedTuple):
    """Groups x topics, with a 95% interval for each mean."""

    documents: NDArray[np.int64]
    mean: Floats
    low: Floats
    high: Floats


def group(
    column: "pd.Series[Any]", period: str | None = None, dayfirst: bool | None = None
) -> Groups:
    """Dates fall into the shortest period that gives at most 60 groups. Years stay years."""
    if period is not None and period not in _PERIODS:
        raise LadleError(f"period must be one of {', '.join(_PERIODS)}; not {period!r}.")
    dates, positions = as_dates(column, dayfirst), None
    if dates is not None:
        days = (dates.max() - dates.min()).days if dates.notna().any() else 0
        lengths = {"day": 1, "month": 30.4, "quarter": 91.3, "year": 365.25}
        period = period or next(
            (name for name, n in lengths.items() if days / n < _MOST_PERIODS), "decade"
        )
        values = (
            dates.dt.to_period(_PERIODS[period])
            if period != "decade"
            else dates.dt.year.astype("Int64") // 10 * 10
        )
    elif is_years(column):
        values = column.astype("Int64") // 10 * 10 if period == "decade" else column.astype("Int64")
    elif period is not None:
        raise LadleError(f"{column.name!r} doesn't hold dates, so it has no periods.")
    elif column.dtype.kind in "iufb" or isinstance(column.dtype, pd.CategoricalDtype):
        values = column
    else:
        values = column.map(lambda value: str(value).strip() or None, "ignore")
    codes, found = pd.factorize(values, sort=True)
    labels = found.tolist()
    if dates is not None or is_years(column):
        positions = [
            float(x) if isinstance(x, int) else x.year + (x.asfreq("D", "S").day_of_year - 1) / 366
            for x in labels
        ]
        labels = [label if isinstance(label, int) else str(label) for label in labels]
    if (codes < 0).any():
        codes, labels = np.where(codes < 0, len(labels), codes), [*labels, MISSING]
    return Groups(str(column.name), labels, codes.astype(np.int64), positions)


def is_years(column: "pd.Series[Any]") -> bool:
    known = column.dropna()
    return (
        column.dtype.kind in "iuf"
        and len(known) > 0
        and bool((known.between(1400, 2200) & (known % 1 == 0)).all())
    )


def shares_by(model: Model, groups: Groups) -> Shares:
    """The interval is Student's, over documents. One document says nothing: from 0 to 1."""
    n_groups = len(groups.labels)
    require_memory(
        100 * n_groups * model.n_topics, f"Prevalence by {groups.name!r}", "Use fewer groups."
    )
    sums, squares = np.zeros((2, n_groups, model.n_topics))
    for rows, counts in pieces(model.require_documents("prevalence").sums):
        mixes = model.mixes(counts, model.n_states)
        places = groups.codes[rows], np.arange(len(mixes))
        members: Any = scipy.sparse.csr_array((np.ones(len(mixes)), places), (n_groups, len(mixes)))
        sums += members @ mixes
        squares += members @ mixes**2
    documents = np.bincount(groups.codes, minlength=n_groups)
    n, freedom = documents[:, None], np.maximum(1, documents[:, None] - 1)
    mean = sums / n
    error = np.sqrt(np.maximum(0, squares - n * mean**2) / freedom / n)
    margin = np.where(n > 1, stdtrit(freedom, 0.975) * error, 1)
    return Shares(documents, mean, (mean - margin).clip(0, 1), (mean + margin).clip(0, 1))


def groups_for(
    model: Model, by: Any, period: str | None = None, dayfirst: bool | None = None
) -> Groups:
    corpus = model.require_documents("prevalence").corpus
    if isinstance(by, str):
        return group(
            corpus.metadata[find_column(by, list(corpus.metadata.columns), "The metadata")],
            period,
            dayfirst,
        )
    if np.ndim(by) != 1 or len(by) != len(corpus):
        raise LadleError(
            "by must name a metadata column, "
            f"or hold a value for each of the {len(corpus):,} documents."
        )
    return group(pd.Series(by, name=getattr(by, "name", None) or "group"), period, dayfirst)


def prevalence(model: Model, groups: Groups) -> pd.DataFrame:
    shares, n_topics = shares_by(model, groups), model.n_topics
    table = {
        "topic": np.tile(np.arange(n_topics), len(groups.labels)),
        "share": shares.mean.ravel(),
        "low": shares.low.ravel(),
        "high": shares.high.ravel(),
        "documents": shares.documents.repeat(n_topics),
    }
    name = f"{groups.name}_input" if groups.name in table else groups.name
    return pd.DataFrame({name: pd.Series(groups.labels).to_numpy().repeat(n_topics), **table})
