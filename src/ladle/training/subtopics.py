"""Merged topics: the chain keeps their parts, with their documents, and the model adds them up."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ladle.model import Documents, Model, Subtopics
from ladle.runtime.memory import joined_like, pieces
from ladle.training.starting import StartingPoint

_HOLD = 10  # times its alpha, for a merged topic's part in a document that the topic leads


def held_by_merged_topics(start: StartingPoint) -> NDArray[np.int32]:
    """Find for each document the merged topic that has most of its tokens, or else -1."""
    owners = np.array(start.owners)
    top = start.top_topics(owners)
    is_held = (np.bincount(owners)[top] > 1) & (np.diff(start.corpus.offsets) > 0)
    return np.where(is_held, top, -1).astype(np.int32)


def alpha_factors(held: NDArray[np.int32], owners: tuple[int, ...]) -> NDArray[np.uint8]:
    """Raise alpha where a merged topic leads, or a spare topic would take over one part."""
    return np.where(held[:, None] == np.array(owners), np.uint8(_HOLD), np.uint8(1))


def folded(model: Model, owners: tuple[int, ...], held: NDArray[np.int32] | None) -> Model:
    """Add up merged topics' counts and alphas, which is exact for documents' mixes."""
    documents, into = model.require_documents(), np.array(owners, np.uint16)
    n_topics, alpha = max(owners) + 1, np.bincount(into, model.alpha.values).astype(float)
    if np.allclose(alpha, alpha[0], rtol=1e-12, atol=0):  # one fixed value, shared by subtopics
        alpha[:] = alpha[np.bincount(into).argmin()]

    def of_piece(piece: NDArray[Any]) -> NDArray[Any]:
        total = np.array(piece[:, :n_topics])
        for part in range(n_topics, len(owners)):
            total[:, owners[part]] += piece[:, part]
        return total

    def added(sums: NDArray[Any]) -> NDArray[Any]:
        parts = (of_piece(piece) for _, piece in pieces(sums))
        return joined_like(sums, parts, (len(sums), n_topics), sums.dtype)

    held = None if model.run.finished else held  # the next run finds its own
    parts = Subtopics(owners, model.alpha, model.keywords, documents.assignments, held)
    return replace(
        model,
        alpha=replace(model.alpha, values=alpha),
        keywords=model.keywords.with_topics(into),
        word_sums=added(model.word_sums),
        documents=Documents(
            documents.corpus,
            into[documents.assignments],
            added(documents.sums),
            parts,
            documents.features,
        ),
        prior=model.prior and replace(model.prior, owners=owners),
    )
