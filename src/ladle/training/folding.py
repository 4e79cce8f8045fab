"""Adds up a chain's subtopics, to give the model's merged topics."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ladle.model import Documents, Model, Subtopics
from ladle.runtime.memory import pieces


def folded(model: Model, owners: tuple[int, ...]) -> Model:
    """Counts and alphas add, which is exact for documents' mixes."""
    documents, into = model.require_documents("merging"), np.array(owners, np.uint16)
    n_topics, alpha = max(owners) + 1, np.bincount(into, model.alpha.values).astype(float)
    if np.allclose(alpha, alpha[0], rtol=1e-12, atol=0):  # one fixed value, shared by subtopics
        alpha[:] = alpha[np.bincount(into).argmin()]

    def added(sums: NDArray[Any]) -> NDArray[Any]:
        total = np.array(sums[:, :n_topics])
        for rows, piece in pieces(sums):
            for part in range(n_topics, len(owners)):
                total[rows, owners[part]] += piece[:, part]
        return total

    parts = Subtopics(owners, model.alpha, model.keywords, documents.assignments)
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
