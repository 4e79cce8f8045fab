"""Documents as sparse tables of documents by words."""

from typing import Any

import numpy as np
import scipy

from ladle.core.tallies import Floats
from ladle.core.tokens import Batch, Tokens


def batch_matrix(batch: Batch, n_words: int) -> Any:
    offsets = np.concatenate([[0], np.cumsum(batch.lengths)])
    ones = np.ones(len(batch.ids), np.int64)
    counts = scipy.sparse.csr_array(
        (ones, batch.ids.copy(), offsets), (len(batch.lengths), n_words)
    )
    counts.sum_duplicates()
    return counts


def count_matrix(tokens: Tokens) -> Any:
    parts = [batch_matrix(batch, tokens.n_words) for batch in tokens.batches()]
    return scipy.sparse.vstack(parts, format="csr")


def rarity_in(counts: Any) -> Floats:
    """Return each word's inverse document frequency."""
    n_documents, n_words = counts.shape
    n_using = np.bincount(counts.indices, minlength=n_words)
    return np.asarray(np.log((1 + n_documents) / np.maximum(1, n_using)))


def tf_idf(counts: Any, rarity: Floats) -> Any:
    """Put counts on a log scale, and multiply each by its word's rarity."""
    table = counts.copy()
    table.data = (1 + np.log(table.data)) * rarity[table.indices]
    return table
