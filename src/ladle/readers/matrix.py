"""Checks a count matrix, and spells it out as tokens."""

from collections.abc import Mapping, Sequence
from copy import copy
from typing import Any

import numpy as np
import pandas as pd
import scipy
from numpy.typing import NDArray

from ladle.errors import LadleError
from ladle.locales import say
from ladle.readers.containers import as_many, from_arrow
from ladle.readers.facts import Facts
from ladle.readers.ingested import Ingested
from ladle.runtime.memory import pieces, require_memory


class NotNumbersError(LadleError, TypeError):
    """Also a TypeError, which is what scikit-learn's tools expect of such a matrix."""


def checked_counts(matrix: Any) -> Any:
    """Check counts, and make a CSR array. scikit-learn expects some phrases in the errors."""
    if isinstance(matrix, pd.DataFrame):
        matrix = _numbers_of(matrix)
    if not scipy.sparse.issparse(matrix):
        try:
            matrix = np.asarray(matrix)
            if matrix.dtype.kind not in "iubc" and matrix.dtype != np.float32:
                matrix = matrix.astype(np.float64, copy=False)
        except (TypeError, ValueError) as error:
            raise NotNumbersError(
                "A count matrix must be a rectangle of numbers: {error}", error=error
            ) from None
    if matrix.ndim != 2:
        raise LadleError(
            "Counts must be a matrix of documents by words, not of shape {shape}. Reshape your "
            "data: one document is a matrix with one row.",
            shape=matrix.shape,
        )
    if matrix.dtype.kind == "c":
        raise LadleError("Complex data not supported: counts are whole numbers.")
    try:
        if hasattr(matrix, "check_format"):
            # SciPy's own loops trust the indices. The check rebinds the arrays of what it is given.
            copy(matrix).check_format(full_check=True)
        counts = scipy.sparse.csr_array(matrix)
    except ValueError as error:
        raise LadleError("The sparse matrix is damaged: {error}.", error=error) from None
    for _, values in pieces(counts.data):
        _check_values(values)
    return counts if counts.has_sorted_indices else counts.sorted_indices()


def _check_values(values: NDArray[Any]) -> None:
    if not np.isfinite(values).all():
        raise LadleError("The counts hold NaN or inf. Give 0 for a word that a document lacks.")
    if (values < 0).any():
        raise LadleError("Negative values in data: counts can't be negative.")
    if values.dtype.kind == "f" and (values != np.floor(values)).any():
        raise LadleError(
            "The matrix holds fractions, and LDA needs whole counts. TF-IDF is not counts: "
            "use CountVectorizer, or give Ladle the texts."
        )


def _numbers_of(frame: pd.DataFrame) -> Any:
    if len(frame.columns) and all(isinstance(kind, pd.SparseDtype) for kind in frame.dtypes):
        return frame.sparse.to_coo()
    try:
        return frame.to_numpy(np.float64, na_value=np.nan)
    except (TypeError, ValueError):
        texts = ", ".join(str(name) for name in frame.select_dtypes(exclude="number").columns[:10])
        raise LadleError(
            "A DataFrame is taken as counts, but these columns are not numbers: {texts}. For "
            "texts, give the one column that holds them.",
            texts=texts,
        ) from None


def tokens_of(counts: Any) -> tuple[NDArray[np.int32], NDArray[np.int64]]:
    """Return every token's word, and where each document starts."""
    n_tokens = float(counts.data.sum(dtype=np.float64))
    require_memory(
        4 * n_tokens,
        say("A corpus of {n_tokens:,.0f} tokens", n_tokens=n_tokens),
        say("Are these really counts?"),
    )
    words = np.empty(int(n_tokens), np.int32)
    offsets = np.zeros(counts.shape[0] + 1, np.int64)
    step = max(1, counts.shape[0] * 2**17 // max(1, counts.nnz))  # keeps the scratch arrays small
    for first in range(0, counts.shape[0], step):
        starts = counts.indptr[first : first + step + 1]
        times = counts.data[starts[0] : starts[-1]].astype(np.int64)
        ends = offsets[first] + np.concatenate([[0], np.cumsum(times)])
        words[ends[0] : ends[-1]] = np.repeat(counts.indices[starts[0] : starts[-1]], times)
        offsets[first : first + step + 1] = ends[starts - starts[0]]
    return words, offsets


def ingest_matrix(
    matrix: Any, vocabulary: Any = None, ids: Any = None, metadata: Any = None
) -> Ingested:
    counts = checked_counts(matrix := from_arrow(matrix))
    if isinstance(matrix, pd.DataFrame):
        ids = matrix.index if ids is None else ids
        vocabulary = matrix.columns if vocabulary is None else vocabulary
    if not counts.shape[0]:
        raise LadleError(
            "There are no documents: the matrix has the shape {shape}.", shape=counts.shape
        )
    if not counts.shape[1]:
        raise LadleError(
            "There are no words: 0 feature(s) (shape={shape}) while a minimum of 1 is required.",
            shape=counts.shape,
        )
    words = counts.shape[1] if vocabulary is None else _column_names(vocabulary, counts.shape[1])
    return Ingested(
        *tokens_of(counts), words, ids, metadata, facts=Facts(source={"kind": "memory"})
    )


def _column_names(vocabulary: Any, n_columns: int) -> Sequence[str]:
    if isinstance(vocabulary, Mapping):  # word to column, as CountVectorizer's, or the reverse
        by_column = vocabulary if 0 in vocabulary else {c: word for word, c in vocabulary.items()}
        if set(by_column) != set(range(len(by_column))):
            raise LadleError(
                "A vocabulary given as a dict must number its words from 0, with no gaps."
            )
        vocabulary = [by_column[column] for column in range(len(by_column))]
    words = [str(word) for word in as_many(vocabulary, say("words"))]
    if len(words) != n_columns:
        raise LadleError(
            "The vocabulary has {n_words:,} words, but the counts have {n_columns:,} columns.",
            n_words=len(words),
            n_columns=n_columns,
        )
    return words
