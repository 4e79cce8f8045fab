"""The training documents that are most like one document or text."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ladle.core.document_prior import lengths_of
from ladle.core.tallies import Floats
from ladle.corpus import Corpus
from ladle.errors import LadleError, whole_number
from ladle.evaluate.topics import best
from ladle.locales import option
from ladle.model import Model
from ladle.runtime.memory import pieces


def row_of(corpus: Corpus, query: Any) -> int | None:
    """Return the row that has this id, or None if the query is a text."""
    if isinstance(query, list | tuple):
        return None
    rows = np.flatnonzero(corpus.ids.astype(str) == str(query))
    if len(rows) > 1:
        raise LadleError(
            "{n_rows:,} documents have the id {query!r}. Give its text instead.",
            n_rows=len(rows),
            query=query,
        )
    if not len(rows) and not isinstance(query, str):
        raise LadleError("No document has the id {query!r}.", query=query)
    return int(rows[0]) if len(rows) else None


def like_row(model: Model, row: int, n: int) -> pd.DataFrame:
    documents, rows = model.require_documents(), slice(row, row + 1)
    if model.is_blank(documents.corpus, rows)[0]:
        raise LadleError("That document has no word that the model uses, so none is like it.")
    vector = documents.features.vectors[rows] if documents.features else np.empty((1, 0), np.int8)
    return nearest(model, model.mixes(rows), vector, n, row)


def nearest(
    model: Model, mix: Floats, vector: NDArray[np.int8], n: int, own_row: int | None = None
) -> pd.DataFrame:
    """Find similar documents, by the sum over topics of the root of both shares.

    With vectors, it is the mean of that and their cosine. `mix` and `vector` have one row.
    """
    documents = model.require_documents()
    corpus = documents.corpus
    scores = np.concatenate([np.sqrt(own * mix).sum(axis=1) for _, own in model.mixes_in_pieces()])
    if documents.features and vector.any():
        direction = (vector / lengths_of(vector.astype(np.float64)))[0]
        for rows, piece in pieces(documents.features.vectors):
            theirs = piece.astype(np.float64)
            scores[rows] = (scores[rows] + (theirs / lengths_of(theirs)) @ direction) / 2
    is_candidate = model.is_placed & (np.arange(len(corpus)) != own_row)
    candidates = np.flatnonzero(is_candidate)
    found = candidates[best(scores[candidates].round(9), whole_number(n, option("n"), 1))]
    excerpts = [corpus.excerpts[row] if corpus.excerpts else "" for row in found]
    columns = {"id": corpus.ids[found], "similarity": scores[found].clip(0, 1), "excerpt": excerpts}
    return pd.DataFrame(columns, found)
