"""Tests the fitted topics on text that is held out from them.

A model finds topics in anything, and their words do meet in the text that it was fitted on. So
half of the text is sampled again by itself, from the fitted topics, until it has forgotten the
other half. Each word then belongs to the topic that uses it most. If the topics are real, two
words that meet in the other half belong to the same topic more often than chance would have it.
"""

from typing import Any, NamedTuple

import numpy as np
import scipy
from numpy.typing import NDArray

from ladle.core.document_prior import Features, lengths_of, shortened
from ladle.core.priors import WordEta
from ladle.core.tallies import Floats, Integers
from ladle.core.tokens import Tokens
from ladle.corpus.counts import count_matrix
from ladle.evaluate.distinct_text import SAMPLE_TOKENS, DistinctText
from ladle.model import Model
from ladle.sampling.engine import ThreadEngine
from ladle.sampling.engine_chain import EngineChain
from ladle.sampling.plan import make_plan

_FORGETTING_SWEEPS = 100
_N_STATES = 5  # that decide each word's topic
_MOST_HALVINGS = 4  # a small corpus is halved several times, since each result varies much
_VECTOR_FOLDS = 10
_MOST_COMPARED = 500  # topics; smaller ones have too few pairs of words to be told apart
_LEAST_ODDS_RATIO = 1.5  # by which two different topics' words keep to their own


class HeldOut(NamedTuple):
    evidence: float  # that the topics are real, in standard errors above chance
    n_tested: int  # pieces of text that had two known words
    indistinct: Integers  # topics whose words mix freely with another's


def check_topics(model: Model, text: DistinctText, random: np.random.Generator) -> HeldOut:
    if not len(text.pieces):
        return HeldOut(0.0, 0, np.empty(0, np.int64))
    counts = count_matrix(text.pieces).astype(float)
    n_halvings = int(np.clip(SAMPLE_TOKENS // len(text.pieces.words), 1, _MOST_HALVINGS))
    compared = np.sort(np.argsort(-model.shares(), kind="stable")[:_MOST_COMPARED])
    scores, tables = [], np.zeros((2, len(compared), len(compared)))
    for _ in range(n_halvings):
        halves = random.permutation(len(text.pieces)) % 2
        for half in 0, 1:
            topics = _topics_of_words(model, text, halves != half, int(random.integers(2**32)))
            pairs = _Pairs(counts[halves == half], topics.sum(axis=1) > 0)
            scores.append(pairs.likeness(topics))
            tables += pairs.tables(topics[:, compared])
    observed, expected = tables / n_halvings
    return HeldOut(
        float(np.mean([_standard_errors(half) for half in scores])),
        sum(map(len, scores)) // n_halvings,
        compared[_is_indistinct(observed, expected)],
    )


def check_vectors(text: DistinctText, features: Features, random: np.random.Generator) -> float:
    """Return the evidence for themes in the vectors, which needs fewer words to recur.

    A word stands for the mean vector of the other texts that use it. Each language is scored by
    itself, since a shared language is no shared theme.
    """
    counts = count_matrix(text.pieces).astype(float)
    counts = counts[:, np.unique(counts.indices)]
    points, languages = (
        features.vectors[text.rows].astype(np.float64),
        features.languages[text.rows],
    )
    points /= lengths_of(points)
    folds = random.permutation(len(features.vectors))[text.rows] % _VECTOR_FOLDS
    scores = [np.empty(0)]
    for fold in np.unique(folds):
        others = counts[folds != fold].sign()
        n_using = others.sum(axis=0)
        meanings = others.T @ points[folds != fold] / (n_using[:, None] + 1)
        for language in np.unique(languages[folds == fold]):
            pairs = _Pairs(counts[(folds == fold) & (languages == language)], n_using > 0)
            scores.append(pairs.likeness(meanings))
    return _standard_errors(np.concatenate(scores))


def _topics_of_words(
    model: Model, text: DistinctText, is_sampled: NDArray[np.bool_], seed: int
) -> Any:
    """Mark, in words x topics, the topic that uses each word most in these pieces alone."""
    shape, half = (
        (text.pieces.n_words, model.n_topics),
        text.pieces.tokens_at(np.flatnonzero(is_sampled)),
    )
    if not len(half):
        return scipy.sparse.csr_array(shape)
    words, ids = np.unique(half.words, return_inverse=True)
    tokens = Tokens(ids.astype(np.int32), half.offsets, len(words))
    chain = EngineChain(
        tokens,
        make_plan(tokens, model.n_topics, partitions=1),
        model.alpha,
        WordEta(model.eta.of(words.astype(np.int64))),
        seed,
        ThreadEngine(1),
        text.assignments[is_sampled.repeat(np.diff(text.pieces.offsets))],
    )
    if model.prior and not model.sources.word_vectors:  # those know the words of both halves
        chain.set_document_alpha(shortened(model.alpha_at(text.rows[is_sampled])))
    chain.sweep(_FORGETTING_SWEEPS)
    for _ in range(_N_STATES):
        chain.sweep(2)
        chain.accumulate()
    cells = np.ones(len(words)), (words, chain.sums()[1].argmax(axis=1))
    return scipy.sparse.csr_array(cells, shape)


class _Pairs:
    """The ordered pairs of tokens that share a piece of text and are two different, known words."""

    def __init__(self, counts: Any, is_known: NDArray[np.bool_]) -> None:
        counts = counts.multiply(is_known).tocsr()
        n_pairs = counts.sum(axis=1) ** 2 - counts.power(2).sum(axis=1)
        self._counts, self._n_pairs = counts[n_pairs > 0], n_pairs[n_pairs > 0]
        self._squares, self._lengths = self._counts.power(2), self._counts.sum(axis=1)

    def _chances(self, weights: Floats | float) -> tuple[Floats, float]:
        """Return each word's chance to be one of a pair, and the chance that two draws differ.

        A piece's pairs have the same weight as in the measure, which would otherwise be biased.
        """
        partners = self._counts.T @ ((self._lengths - 1) * weights)
        chances = partners / max(1, partners.sum())
        return chances, 1 - chances @ chances

    def likeness(self, profiles: Any) -> Floats:
        """Score each piece by how much more alike its words' profiles are than random ones.

        That is a sum of products of centred profiles. It is multiplied out, so they stay sparse.
        """
        chances, chance_of_two = self._chances(weights := self._n_pairs**-0.5)
        mean = chances @ profiles
        along, own = profiles @ mean, (profiles * profiles).sum(axis=1)
        sums = self._counts @ profiles
        products = (sums * sums).sum(axis=1) - self._squares @ own
        products -= 2 * (self._lengths * (self._counts @ along) - self._squares @ along)
        # Random pairs have a mean product of 0 only if they include a word with itself.
        by_chance = -(chances**2) @ (own - 2 * along + mean @ mean) / chance_of_two
        return np.asarray((products + (mean @ mean - by_chance) * self._n_pairs) * weights)

    def tables(self, topics: Any) -> Floats:
        """Count pairs by their two words' topics: as observed, and as expected by chance."""
        chances, chance_of_two = self._chances(1.0)
        sums, shares = self._counts @ topics, chances @ topics
        observed = (sums.T @ sums).toarray() - np.diag(self._squares.sum(axis=0) @ topics)
        expected = np.outer(shares, shares) - np.diag(chances**2 @ topics)
        return np.array([observed, expected * self._n_pairs.sum() / chance_of_two])


def _standard_errors(scores: Floats) -> float:
    """Return Student's t of their mean. A few texts, however alike, can't make it large."""
    if len(scores) < 2:
        return 0.0
    return float(scores.mean() / max(scores.std(ddof=1), 1e-3) * len(scores) ** 0.5)


def _is_indistinct(observed: Floats, expected: Floats) -> NDArray[np.bool_]:
    """Tell whether a topic's words and another's are shown to meet about as often as their own do.

    Where pairs are few, nothing is shown, and the answer is no.
    """
    observed, expected = observed + 0.5, expected + 0.5
    lifts, own = np.log(observed / expected), observed.diagonal()
    log_odds = lifts.diagonal()[:, None] + lifts.diagonal() - 2 * lifts
    errors = np.sqrt(2 / own[:, None] + 2 / own + 4 / observed)
    is_alike = (log_odds < 3 * errors) & (log_odds + 2 * errors < np.log(_LEAST_ODDS_RATIO))
    np.fill_diagonal(is_alike, False)
    return np.asarray(is_alike.any(axis=1))
