"""Least squares of topics' shares, with errors from leaving out one cluster at a time."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
import scipy
from numpy.typing import NDArray

from ladle.core.document_prior import lengths_of
from ladle.core.tallies import Floats, Integers
from ladle.evaluate.cross_fitting import cross_fitted, needs_cross_fitting
from ladle.locales import NOTHING, Message, say, together
from ladle.model import Model
from ladle.runtime.memory import joined, pieces

_MOST_BENDS = 10  # columns of a smooth curve
_CELLS_AT_ONCE = 1 << 21
_CELLS_IN_LINE = 16  # topics at least, so that a whole cache line is used
_CELLS_IN_CACHE = 1 << 18  # a block of this size stays in the processor's cache
_ROUNDING = 1e-8
_MOST_PAIRED = 300  # clusters whose pairs count in the degrees of freedom


class Estimates(NamedTuple):
    """Contrasts x topics. An error is NaN where its contrast rests on one cluster."""

    values: Floats
    errors: Floats
    freedom: Floats  # the degrees of freedom of each contrast, for all topics or for each


class _Influence(NamedTuple):
    weights: Floats  # rows x contrasts: what a row's residual adds to its cluster's move
    spreads: Floats  # clusters x contrasts: the variance of a move, if rows have unit noise
    is_lost: NDArray[np.bool_]  # for each contrast, whether it rests on one cluster


def curve(values: Floats, most_bends: int = _MOST_BENDS) -> "scipy.interpolate.CubicSpline":
    """Gives the columns of a natural cubic spline through these values; they add up to 1."""
    distinct = np.unique(values)
    n_bends = min(_MOST_BENDS, most_bends, len(distinct) - 1, max(2, len(distinct) // 3))
    knots = np.quantile(distinct, np.linspace(0, 1, n_bends + 1))
    return scipy.interpolate.CubicSpline(knots, np.eye(len(knots)), bc_type="natural")


def shares_in_blocks(model: Model, rows: Integers | slice) -> Iterator[tuple[slice, Floats]]:
    """Yield these documents' mixes a few topics at a time, free of codes and covariates."""
    documents = model.require_documents()
    is_cross_fitted = needs_cross_fitting(model.sources)
    whole = cross_fitted(model).mixes if is_cross_fitted else documents.sums
    alpha = np.broadcast_to(model.alpha_at(slice(None)), whole.shape)
    masses = (np.diff(documents.corpus.offsets) + model.alpha_totals)[rows, None]
    n_read = max(_CELLS_IN_LINE, _CELLS_IN_CACHE // len(masses))
    step = max(1, min(n_read, _CELLS_AT_ONCE // len(masses)))
    for first in range(0, model.n_topics, n_read):
        band = whole[:, first : first + n_read]
        table = joined((piece for _, piece in pieces(band)), band.shape, band.dtype)
        for place in range(0, table.shape[1], step):
            topics = slice(first + place, first + min(place + step, table.shape[1]))
            shares = table[rows, place : place + step].astype(float)
            if not is_cross_fitted:
                shares /= model.n_states
                shares += alpha[rows if model.prior else 0, topics]
                shares /= masses
            yield topics, shares


def which_mixes(model: Model, n_used: int) -> Message:
    """Say which documents a comparison rests on, and where their mixes come from."""
    corpus, n_placed = model.require_documents().corpus, int(model.is_placed.sum())
    rows, n_missing = corpus.row_counts, n_placed - n_used
    # Counts have no answers, only documents with or without words.
    n_blank = max(0, (rows.answered if corpus.steps else len(corpus)) - n_placed)
    used = say("{documents:,} documents were used.", documents=n_used)
    if n_blank or n_missing:
        used = say(
            "{documents:,} documents were used; left out were {empty:,} with no words and "
            "{missing:,} with a missing value.",
            documents=n_used,
            empty=n_blank,
            missing=n_missing,
        )
    unguided = say(
        "Their mixes come from their texts alone, without codes or covariates, and so differ "
        "from those in documents.csv."
    )
    named = say(
        "A topic's share is of words, and is not how many texts have the code of that name. For "
        "those, use {option[count()]}."
    )
    base = rows.described(bool(corpus.facts.split)) if corpus.steps else NOTHING
    cautions = [
        (unguided, needs_cross_fitting(model.sources)),
        (named, model.topics_named_as_codes()),
    ]
    return together([base, used, *(caution for caution, holds in cautions if holds)])


class Design:
    """A table of predictors, whose columns may depend on each other, and the rows' weights."""

    def __init__(self, table: Floats, survey_weights: Floats | None = None) -> None:
        # Weighted least squares is the ordinary kind on rows that are scaled by these roots.
        self._roots = None if survey_weights is None else np.sqrt(survey_weights)[:, None]
        table = table if self._roots is None else table * self._roots
        self._scales = lengths_of(table.T).ravel()
        basis, sizes, directions = np.linalg.svd(table / self._scales, full_matrices=False)
        is_real = sizes > _ROUNDING * sizes[0]
        self._basis, self._sizes, self._directions = (
            np.ascontiguousarray(basis[:, is_real]),  # its rows are picked out, many times
            sizes[is_real],
            directions[is_real],
        )

    @property
    def rank(self) -> int:
        return len(self._sizes)

    def can_estimate(self, contrasts: Floats) -> NDArray[np.bool_]:
        """Tell whether the data decide each weighted sum of the coefficients."""
        scaled = contrasts / self._scales
        beyond = scaled - scaled @ self._directions.T @ self._directions
        return np.asarray(np.linalg.norm(beyond, axis=1) < 1e-6 * np.linalg.norm(scaled, axis=1))

    def jackknife(
        self, outcomes: Iterable[Floats], contrasts: Floats, clusters: Integers
    ) -> Estimates:
        """Estimate the contrasts and their errors. `clusters` number the rows from 0.

        `outcomes` are blocks of columns, which it overwrites. Without cluster g,
        the coefficients move by (X'X - Xg'Xg)^-1 Xg' times its residuals.
        """
        basis, n_clusters = self._basis, int(clusters.max()) + 1
        contrasts = contrasts / self._scales @ self._directions.T / self._sizes
        weights, _, is_lost = influence = self._influence(contrasts, clusters)
        moves, values, errors = _Moves(weights, clusters, n_clusters), [], []
        for block in outcomes:
            if self._roots is not None:
                block *= self._roots
            coefficients = basis.T @ block
            values.append(contrasts @ coefficients)
            block -= basis @ coefficients
            errors.append(np.sqrt((n_clusters - 1) * moves.variances(block)))
        found = Estimates(np.hstack(values), np.hstack(errors), self._freedom(influence, clusters))
        found.errors[is_lost] = found.freedom[is_lost] = np.nan
        return found

    def unit_errors(self, contrasts: Floats) -> Floats:
        """Return the contrasts' standard errors if rows are independent, with a variance of 1."""
        parts = self._basis @ (contrasts / self._scales @ self._directions.T / self._sizes).T
        return np.asarray(
            np.linalg.norm(parts if self._roots is None else parts * self._roots, axis=0)
        )

    def _influence(self, contrasts: Floats, clusters: Integers) -> _Influence:
        weights, is_lost = np.empty((len(clusters), len(contrasts))), np.zeros(len(contrasts), bool)
        sizes, order = np.bincount(clusters), np.argsort(clusters, kind="stable")
        lengths, spreads = np.linalg.norm(contrasts, axis=1), np.empty((len(sizes), len(contrasts)))
        for size in np.unique(sizes):  # clusters of one size are solved together
            rows = order[(np.cumsum(sizes) - sizes)[sizes == size, None] + np.arange(size)]
            left, leverage, right = np.linalg.svd(self._basis[rows], full_matrices=False)
            along = (right.reshape(-1, self.rank) @ contrasts.T).reshape(*leverage.shape, -1)
            rest = 1 - leverage**2
            is_alone = rest < _ROUNDING  # a direction that no other cluster has
            is_lost |= (np.abs(along[is_alone]) > 1e-6 * lengths).any(axis=0)
            along *= np.where(is_alone, 0, leverage / np.maximum(rest, _ROUNDING))[..., None]
            weights[rows] = left @ along
            spreads[sizes == size] = np.einsum("gjc,gj->gc", along**2, rest)
        return _Influence(weights, spreads, is_lost)

    def _freedom(self, influence: _Influence, clusters: Integers) -> Floats:
        """Return degrees of freedom. Only the heaviest clusters' covariances are large enough."""
        members = scipy.sparse.csr_array(
            (np.ones(len(clusters)), (clusters, np.arange(len(clusters))))
        )
        # The scaled rows' variances, where the documents' own are equal.
        noise = None if self._roots is None else self._roots.ravel() ** 2
        noise_in_fit = None if noise is None else self._basis.T * noise @ self._basis
        variances, squares = np.empty((2, influence.weights.shape[1]))
        by_contrast = zip(influence.weights.T.copy(), influence.spreads.T.copy(), strict=True)
        for contrast, (weights, spreads) in enumerate(by_contrast):
            if noise is not None:
                weighted = members @ (noise * weights**2)
                spreads *= weighted / np.maximum(members @ weights**2, 1e-300)
            moving = np.flatnonzero(spreads >= _ROUNDING**2 * spreads.max())
            heaviest = moving[np.argsort(-spreads[moving], kind="stable")[:_MOST_PAIRED]]
            own = members[heaviest]
            own.data = weights[own.indices]
            fitted = own @ self._basis
            if noise is None:
                covariances = -(fitted @ fitted.T)
            else:
                own.data *= noise[own.indices]
                shared = own @ self._basis @ fitted.T
                covariances = fitted @ noise_in_fit @ fitted.T - shared - shared.T
                spreads[heaviest] = weighted[heaviest] + covariances.diagonal()
            np.fill_diagonal(covariances, 0)
            variances[contrast] = spreads.sum()
            squares[contrast] = np.square(spreads).sum() + np.square(covariances).sum()
        return satterthwaite(variances, squares)


def satterthwaite(variances: Floats, squares: Floats) -> Floats:
    """Return degrees of freedom from the design, after Bell and McCaffrey (2002).

    Each cluster moves the estimate when it is left out. With independent rows of equal variance,
    `variances` is the sum of those moves' variances, and `squares` of all their squared
    covariances. Where a few clusters carry an estimate, it has few degrees of freedom.
    """
    return np.asarray(np.maximum(1, variances**2 / np.maximum(squares, 1e-300)))


def q_values_of(p_values: Floats) -> Floats:
    """Adjust by Benjamini and Hochberg's rule. SciPy's function takes half a second to import."""
    falling = np.argsort(-p_values, kind="stable")
    scaled = p_values[falling] * (len(falling) / np.arange(len(falling), 0, -1))
    q_values = np.empty_like(scaled)
    q_values[falling] = np.minimum.accumulate(scaled)
    return q_values


class _Moves:
    """A cluster's move is the sum of its weighted residuals. This keeps what all topics share."""

    def __init__(self, weights: Floats, clusters: Integers, n_clusters: int) -> None:
        self._weights, self._n_clusters = weights, n_clusters
        is_alone = np.bincount(clusters)[clusters] == 1
        # For rows that are clusters by themselves, one product serves all contrasts.
        self._squares_alone = np.square(weights * is_alone[:, None])
        self._of_shared_rows = [] if is_alone.all() else list(weights[~is_alone].T)
        self._groups = np.unique(clusters[~is_alone], return_inverse=True)[1]
        self._starts = np.concatenate([[0], np.cumsum(~is_alone)])

    def variances(self, residuals: Floats) -> Floats:
        """Return the variances of the clusters' moves, for contrasts x topics."""
        means = self._weights.T @ residuals / self._n_clusters
        squares = self._squares_alone.T @ np.square(residuals)
        for contrast, weights in enumerate(self._of_shared_rows):
            sums = scipy.sparse.csc_array((weights, self._groups, self._starts)) @ residuals
            squares[contrast] += np.einsum("gk,gk->k", sums, sums)
        return np.asarray(np.maximum(0, squares / self._n_clusters - means**2))
