"""Learns the documents' own priors from the chain's counts, during burn-in."""

from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np
import scipy
from numpy.typing import NDArray

from ladle.core.document_prior import WEIGHT_UNIT, DocumentPrior, Features, lengths_of, shortened
from ladle.core.priors import Alpha, posterior_mixes
from ladle.core.tallies import Floats, log_rising_slope
from ladle.locales import say
from ladle.runtime.memory import pieces, require_memory
from ladle.sampling.engine_chain import EngineChain

# Scores vary as much as cosines over this. It is the highest that loses no clear accuracy, so the
# words keep a say; see `settings` in benchmarks/priors.py.
TEMPERATURE = 0.05
_RIDGE = 1.0  # times the mean variance within topics, added to that of every direction
COEFFICIENT_VARIANCE = 1.0  # of their normal prior
_FULL_PRESENCE = 0.4  # of a language's usual share of a topic's texts; with less, it is held back
_STEEPNESS = 3  # the power by which it is held back
_STEPS = 2  # of the regression at each update; the next one goes on from there
_FIRST_STEPS = 10  # since the coefficients start at zero


class PriorLearner:
    """`prior` is all its state, so a run that is resumed learns the same."""

    def __init__(self, prior: DocumentPrior, features: Features, chain: EngineChain) -> None:
        cells, n_dimensions = len(chain.corpus) * len(chain.alpha), features.vectors.shape[1]
        require_memory(
            48 * cells + 32 * n_dimensions**2,
            say("A prior for each document"),
            say("Use fewer topics or documents."),
        )
        self.prior, self.features, self._chain = (
            prior.with_base(chain.alpha.values),
            features,
            chain,
        )

    def apply(self) -> None:
        self._alpha = self.prior.alpha(self.features)
        self._chain.set_document_alpha(self._alpha)

    def begin(self, trust: float) -> None:
        """Learn the prior of a chain that has just been given its assignments."""
        self.prior = DocumentPrior.untrained(self.prior.sources, self._chain.alpha.values)
        self._alpha = self.prior.alpha(self.features)
        self.learn(trust, _FIRST_STEPS, learns_base=False)

    def learn(self, trust: float, n_steps: int = _STEPS, learns_base: bool = True) -> None:
        chain, counts = self._chain, self._chain.document_counts()
        if self.prior.sources.has_vectors:
            self.prior = replace(self.prior, weights=self._weights(counts))
        if self.prior.sources.languages:
            self.prior = replace(self.prior, presence=self._presence(counts))
        base, coefficients = self._regression(counts, n_steps, learns_base)
        base = base.pulled(trust) if learns_base else base
        self.prior = replace(self.prior, base=base.values, coefficients=coefficients)
        chain.set_priors(base, chain.eta)
        self.apply()

    @cached_property
    def _importance(self) -> Floats:
        """Each document's weight. The coded ones together weigh at least as much as the rest."""
        is_coded = self.features.is_coded
        importance = np.where(is_coded, max(1, np.sum(~is_coded) / max(1, is_coded.sum())), 1.0)
        return np.asarray(importance * self.features.vectors.any(axis=1))

    def _unit_vectors(self) -> Any:
        for rows, piece in pieces(self.features.vectors):
            vectors = piece.astype(np.float64)
            yield rows, vectors / lengths_of(vectors)

    @cached_property
    def _scatter(self) -> Floats:
        importance = self._importance[:, None]
        return np.asarray(sum(v.T @ (importance[rows] * v) for rows, v in self._unit_vectors()))

    def _weights(self, counts: NDArray[Any]) -> NDArray[np.int32]:
        """Learn linear discriminants: each topic's mean vector, over the variance within topics."""
        mixes, codes = posterior_mixes(counts, self._alpha), self.features.codes
        coded = np.flatnonzero(codes.any(axis=1))
        mixes[coded] = 0
        mixes[coded, : codes.shape[1]] = codes[coded] / codes[coded].sum(axis=1, keepdims=True)
        weighted = mixes * self._importance[:, None]
        sums = sum(vectors.T @ weighted[rows] for rows, vectors in self._unit_vectors())
        means = sums / np.maximum(weighted.sum(axis=0), 1e-12)  # dimensions x topics
        # The scatter less what the means explain, in one product: it can have millions of cells.
        rest = means @ (weighted.T @ mixes) - sums
        within = np.hstack([rest, -means]) @ np.hstack([means, sums]).T
        within += self._scatter
        within[np.diag_indices(len(within))] += _RIDGE * np.trace(within) / len(within) + 1e-9
        factor = scipy.linalg.cho_factor(within.T, overwrite_a=True, check_finite=False)
        directions = scipy.linalg.cho_solve(factor, means, check_finite=False)
        directions /= np.sqrt(np.maximum((means * directions).sum(axis=0), 1e-30))
        # The scale follows the plain cosines, so vectors that say little give a flat prior.
        wanted, found = (
            np.sum(table * (self._scatter @ table))
            for table in (means / lengths_of(means.T).T, directions)
        )
        scale = WEIGHT_UNIT / TEMPERATURE * np.sqrt(wanted / max(found, 1e-30))
        return np.asarray(np.rint((scale * directions).clip(-(2**30), 2**30)).astype(np.int32))

    def _presence(self, counts: NDArray[Any]) -> Floats:
        """Hold a language back from the topics that have far fewer of its texts than is usual.

        Its words there would cost a topic nothing, so an unrelated subject could move in.
        """
        shares = counts / np.maximum(1, counts.sum(axis=1, keepdims=True))
        languages = range(len(self.prior.presence))
        found = np.array([shares[self.features.languages == n].sum(axis=0) for n in languages])
        usual = np.outer(found.sum(axis=1), found.sum(axis=0)) / max(1, found.sum())
        presence = np.minimum(1, (found + 1) / (_FULL_PRESENCE * usual + 1)) ** _STEEPNESS
        return shortened(presence).astype(np.float64)

    @cached_property
    def _designs(self) -> list[Any]:
        return self.prior.sources.designs(self.features)

    def _regression(
        self, counts: NDArray[Any], n_steps: int, learns_base: bool
    ) -> tuple[Alpha, Floats]:
        """Fit a Dirichlet-multinomial regression, by Minka's bound on the likelihood.

        Under that bound, each topic is a Poisson regression of `gains` with means `expected`.
        The base and each covariate in turn take a step that can't overshoot.
        """
        base, coefficients = self._chain.alpha, self.prior.coefficients.copy()
        alpha = base.values * self.prior.covariate_factors(self.features)
        alpha = alpha * self.prior.leans(self.features)
        cells, lengths = np.flatnonzero(counts), counts.sum(axis=1, keepdims=True)
        gains = np.zeros(counts.shape)
        for _ in range(n_steps):
            used, masses = alpha.ravel()[cells], alpha.sum(axis=1, keepdims=True)
            gains.ravel()[cells] = used * log_rising_slope(counts.ravel()[cells], used)
            exposures = log_rising_slope(lengths, masses)
            expected = np.maximum((alpha * exposures).sum(axis=0), 1e-30)
            if learns_base:
                before, base = base, base.scaled(gains.sum(axis=0) / expected)
                alpha *= base.values / before.values
            first = 0
            for covariate, design in zip(self.prior.sources.covariates, self._designs, strict=True):
                own = coefficients[first : (first := first + covariate.width)]
                step = _step(design, own, gains, alpha * exposures, covariate.kind != "number")
                own += step
                alpha *= np.exp(design @ step)
        return base, coefficients.astype(np.float32).astype(np.float64)


def _step(
    design: Any, coefficients: Floats, gains: Floats, expected: Floats, is_centred: bool
) -> Floats:
    """A Newton step for one covariate's coefficients, with a diagonal bound on the curvature."""
    slope = design.T @ (gains - expected) - coefficients / COEFFICIENT_VARIANCE
    spread = abs(design).multiply(abs(design).sum(axis=1)[:, None])
    curvature = spread.T @ expected + 1 / COEFFICIENT_VARIANCE
    largest = 1 / max(1, abs(design).max())  # no alpha changes by more than a factor of e
    step = (slope / curvature).clip(-largest, largest)
    if is_centred:  # the base holds what all documents share
        step -= np.average(coefficients + step, axis=0, weights=design.sum(axis=0))
    return np.asarray(step)
