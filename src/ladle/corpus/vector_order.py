"""Refuses vectors that don't belong to the texts, as when they are in another order.

Texts whose vectors are nearest share many more words than random pairs of texts do.
"""

import numpy as np
from numpy.typing import NDArray

from ladle.core.document_prior import lengths_of
from ladle.core.tallies import Floats, Integers
from ladle.corpus.corpus import Corpus
from ladle.corpus.counts import count_matrix, rarity_in, tf_idf
from ladle.errors import LadleError

_FEWEST_TEXTS = 20
_MOST_TEXTS = 1000  # that are examined
_N_NEIGHBOURS = 5
_N_SHUFFLES = 30
# These three are in standard deviations above the shuffles.
_UNRELATED_BELOW = 3
_RELATED_FROM = 6
_TELLING_FROM = 35  # for the neighbours that the words themselves give; below it, words are too few


def check_order(corpus: Corpus, vectors: NDArray[np.int8]) -> None:
    """Refuse vectors that don't fit their documents. They are centred, and zeros mean none."""
    if len(corpus) < _FEWEST_TEXTS:
        return
    random = np.random.default_rng(0)
    rows = np.flatnonzero((np.diff(corpus.offsets) > 0) & vectors.any(axis=1))
    rows = np.sort(random.permutation(rows)[:_MOST_TEXTS])
    if len(rows) < _FEWEST_TEXTS:
        return
    by_words = _word_cosines(corpus, rows)
    orders = [random.permutation(len(rows)) for _ in range(_N_SHUFFLES)]

    def agreement(cosines: Floats) -> float:
        neighbours = _nearest(cosines)
        shuffled = [by_words[order[:, None], order[neighbours]].mean() for order in orders]
        found = np.take_along_axis(by_words, neighbours, axis=1).mean()
        return float((found - np.mean(shuffled)) / max(float(np.std(shuffled)), 1e-9))

    as_given, *shifted = (
        agreement(_cosines(vectors[(rows + shift) % len(corpus)])) for shift in (0, 1, -1)
    )
    if max(shifted) > max(_RELATED_FROM, 2 * as_given):
        raise LadleError(
            "These vectors are one row off: they fit the documents before or after their own. "
            "Give one for each document as Ladle reads them, without a row for the header."
        )
    if as_given < _UNRELATED_BELOW and agreement(by_words) >= _TELLING_FROM:
        raise LadleError(
            "These vectors don't belong to these documents: those with the nearest vectors share "
            "no more words than any others do. Check that the vectors are of the same texts, in "
            "the same order."
        )


def _word_cosines(corpus: Corpus, rows: Integers) -> Floats:
    """Return the cosines between the tf-idf vectors of these documents."""
    counts = count_matrix(corpus.tokens_at(rows))
    table = tf_idf(counts, rarity_in(counts))
    products = (table @ table.T).toarray()
    lengths = np.sqrt(products.diagonal())
    return np.asarray(products / np.outer(lengths, lengths))


def _cosines(vectors: NDArray[np.int8]) -> Floats:
    points = vectors.astype(np.float64)
    lengths = lengths_of(points)
    return np.asarray(points @ points.T / lengths / lengths.T)


def _nearest(cosines: Floats) -> Integers:
    """Return each document's neighbours, which leave out itself."""
    others = np.where(np.eye(len(cosines), dtype=bool), -np.inf, cosines)
    return np.argpartition(others, -_N_NEIGHBOURS, axis=1)[:, -_N_NEIGHBOURS:]
