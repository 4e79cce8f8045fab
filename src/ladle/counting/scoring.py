"""Two scores for each text and code, learned from the coded texts. docs/counting.md has the method.

Each coded text also gets the scores that the other coded texts give it, with no further fit.
"""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import scipy
from numpy.typing import NDArray

from ladle.core.document_prior import lengths_of
from ladle.core.tallies import Floats, Integers
from ladle.counting.features import TextFeatures

# What each part of a text weighs in the regression, beside its letters, which weigh 1.
_VECTOR_WEIGHT = 0.6
_MIX_WEIGHT = 0.15
_RIDGE = 1.5
_LENGTH_POWER = 0.3  # 0.5 would give all texts one length, but a longer one does have more codes
_CUE_DOUBT = 4  # texts without the code that each n-gram is taken to have, before any is seen
_CUE_POWER = 4  # so that one sure cue outweighs many weak ones
_COMMON_FROM = 0.03  # of the texts; such n-grams multiply faster as a dense table


class Scores(NamedTuple):
    """Texts x codes."""

    regression: Floats  # the ridge regression's estimate of the code, less the code's mean
    cue: Floats  # from 0 to about 1, how surely the text's best n-grams point to the code


@dataclass(frozen=True)
class Scorer:
    buckets: Integers  # of the n-grams that the coded texts have
    gram_weights: NDArray[np.float32]  # buckets x twice the codes: for the regression, then cues
    mean_root: Floats  # of the coded texts' mixes
    dense_weights: Floats  # dimensions and topics x codes

    def scores(self, features: TextFeatures) -> Scores:
        letters = features.letters
        sums = letters.tokens @ (letters.among(self.buckets) @ self.gram_weights)
        by_grams, cues = np.split(sums, 2, axis=1)
        regression = by_grams / letters.sizes()[:, None] ** _LENGTH_POWER
        regression += _dense(features, self.mean_root) @ self.dense_weights
        return Scores(regression, cues.astype(float) ** (1 / _CUE_POWER))


def _dense(features: TextFeatures, mean_root: Floats) -> Floats:
    roots = features.roots - mean_root
    roots *= _MIX_WEIGHT**0.5 / np.maximum(lengths_of(roots), 1e-6)
    return np.hstack([features.vectors * _VECTOR_WEIGHT**0.5, roots])


def learned(
    features: TextFeatures, has_code: NDArray[np.bool_], is_judged: NDArray[np.bool_]
) -> tuple[Scorer, Scores]:
    """Learn from texts x codes. Also return each text's scores as if it had been left out."""
    letters, (n_texts, n_codes) = features.letters, has_code.shape
    buckets = np.unique(letters.grams.indices).astype(np.int64)
    counts = letters.tokens @ letters.among(buckets)
    n_having = np.bincount(counts.indices, minlength=len(buckets))
    rarity = np.log((n_texts + 1) / n_having) ** 0.5
    table = counts.multiply(rarity).multiply(letters.sizes()[:, None] ** -_LENGTH_POWER).tocsr()
    scale = max(table.power(2).sum() / n_texts, 1e-9)
    mean_root = features.roots.mean(axis=0)
    dense = _dense(features, mean_root)
    kernel = _products(table, n_having >= _COMMON_FROM * n_texts) / scale + dense @ dense.T

    duals, regression, own_cues = np.zeros((3, n_texts, n_codes))
    cues = np.zeros((len(buckets), n_codes))
    # Codes that were added midway were judged on other texts than the first ones.
    patterns, pattern_of = np.unique(is_judged.T, axis=0, return_inverse=True)
    for number, is_used in enumerate(patterns):
        rows, codes = np.flatnonzero(is_used), np.flatnonzero(pattern_of.ravel() == number)
        cells, outcomes = np.ix_(rows, codes), has_code[np.ix_(rows, codes)].astype(float)
        duals[cells], left_out = _ridge(kernel[np.ix_(rows, rows)], outcomes)
        cues[:, codes], cues_left_out = _cues(counts[rows], outcomes)
        regression[:, codes] = kernel @ duals[:, codes]
        own_cues[:, codes] = counts @ cues[:, codes]
        regression[cells], own_cues[cells] = left_out, cues_left_out
    weights = np.hstack([table.T @ duals * rarity[:, None] / scale, cues]).astype(np.float32)
    scorer = Scorer(buckets, weights, mean_root, dense.T @ duals)
    return scorer, Scores(regression, own_cues ** (1 / _CUE_POWER))


def _products(table: Any, is_common: NDArray[np.bool_]) -> Floats:
    common, rare = table[:, is_common].toarray(), table[:, ~is_common]
    return np.asarray(common @ common.T + (rare @ rare.T).toarray())


def _ridge(kernel: Floats, outcomes: Floats) -> tuple[Floats, Floats]:
    """Return the dual coefficients, and each row's estimate from the other rows."""
    centred = outcomes - outcomes.mean(axis=0)
    inverse = scipy.linalg.inv(kernel + _RIDGE * np.eye(len(kernel)))
    duals = inverse @ centred
    return duals, centred - duals / inverse.diagonal()[:, None]


def _cues(counts: Any, outcomes: Floats) -> tuple[Floats, Floats]:
    """Return n-grams' strengths as cues, and each row's sum of those that the others give."""
    has_gram = (counts > 0).astype(float)
    n_having, n_both, rates = has_gram.sum(axis=0)[:, None], has_gram.T @ outcomes, outcomes.mean(0)

    def strength(n_both: Floats, n_having: Floats) -> Floats:
        excess = (n_both - rates * n_having) / (n_having + _CUE_DOUBT) / np.maximum(1 - rates, 1e-9)
        return np.asarray(excess.clip(0, 1) ** _CUE_POWER)

    with_code, without = (counts @ strength(n_both - own, n_having - 1) for own in (1, 0))
    return strength(n_both, n_having), np.where(outcomes > 0, with_code, without)
