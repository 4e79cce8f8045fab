"""Vectors for many long texts, from a sample that is embedded and from the words of all.

A ridge regression learns what each word adds to the vector of a text's opening. Every text then
gets its vector from its words, also those of the sample, so that all vectors are of one kind.
"""

from collections.abc import Collection
from pathlib import Path

import numpy as np
import pandas as pd
import scipy
from numpy.typing import NDArray

from ladle.core.document_prior import WordVectors, lengths_of, rounded
from ladle.core.tallies import Floats
from ladle.corpus.corpus import Corpus
from ladle.corpus.counts import batch_matrix, count_matrix, rarity_in, tf_idf
from ladle.corpus.embedding import embedded
from ladle.corpus.vectors import mean_direction
from ladle.runtime.progress import activity
from ladle.text.encoder import SHORT_TEXT, Encoder

FEWEST_EMBEDDED = 2500  # texts; a corpus that is no larger is embedded whole
MOST_EMBEDDED = 5000  # more gave no better topics
_ONE_EMBEDDED_IN = 4  # texts, between those limits
_RIDGE = 1.0  # beside tf-idf rows of length 1
_MOST_WORDS = 30_000  # which bounds the table in a model file
_TEXTS_AT_ONCE = 500


def words_suffice(corpus: Corpus) -> bool:
    """Tell whether the texts are many, and most have enough words to say what they mean."""
    lengths = np.diff(corpus.offsets)
    lengths = lengths[lengths > 0]
    return len(lengths) > FEWEST_EMBEDDED and bool(np.median(lengths) >= SHORT_TEXT)


def learn_word_vectors(
    corpus: Corpus, encoder: Encoder, unread_lines: Collection[str], folder: Path | None
) -> tuple[WordVectors, Floats]:
    """Return the words' vectors, and the mean vector of the sample."""
    rows = np.random.default_rng(0).permutation(np.flatnonzero(np.diff(corpus.offsets)))
    n_embedded = min(max(len(rows) // _ONE_EMBEDDED_IN, FEWEST_EMBEDDED), MOST_EMBEDDED)
    sample = corpus[np.sort(rows[:n_embedded])]
    vectors = embedded(sample, encoder.of_openings(), unread_lines, folder).astype(np.float64)
    mean, counts = mean_direction(vectors), count_matrix(sample)
    with activity("Learning the words' vectors"):
        n_using = np.bincount(counts.indices, minlength=corpus.n_words)
        words = np.argsort(-n_using, kind="stable")[:_MOST_WORDS]
        words = np.sort(words[n_using[words] > 0])
        rarity = rarity_in(counts)
        table = tf_idf(counts, rarity)
        lengths = np.sqrt(table.power(2).sum(axis=1))
        table = table.multiply(1 / lengths[:, None]).tocsr()[:, words]
        kernel = np.vstack(
            [
                (table[first : first + _TEXTS_AT_ONCE] @ table.T).toarray()
                for first in range(0, len(sample), _TEXTS_AT_ONCE)
            ]
        )
        kernel[np.diag_indices(len(kernel))] += _RIDGE
        centred = vectors / lengths_of(vectors) - mean
        weights = table.T @ scipy.linalg.solve(kernel, centred, assume_a="pos", overwrite_a=True)
    weights = (weights * rarity[words, None]).astype(np.float16)
    return WordVectors(tuple(corpus.vocabulary[words]), weights, n_embedded), mean


def from_words(corpus: Corpus, known: WordVectors) -> NDArray[np.int8]:
    """Return each text's vector, as `Features` holds it. One with no known word gets zeros."""
    places = pd.Index(known.words, dtype=object).get_indexer(corpus.vocabulary)
    no_mean, parts = np.zeros(known.table.shape[1]), []
    for batch in corpus.batches():
        batch = batch.kept(places[batch.ids] >= 0)
        used, ids = np.unique(places[batch.ids], return_inverse=True)
        batch = batch._replace(ids=ids.astype(np.int32))
        counts = tf_idf(batch_matrix(batch, len(used)), np.ones(len(used)))
        parts.append(rounded(counts @ known.table[used].astype(np.float64), no_mean))
    return np.concatenate(parts)
