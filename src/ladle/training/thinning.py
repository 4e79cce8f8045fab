"""Keeps copies of a text from the chain, and gives them their topics afterwards."""

from collections.abc import Hashable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ladle.core.copies import Copies, is_short
from ladle.core.document_prior import Features
from ladle.core.tokens import only_documents
from ladle.corpus import Corpus
from ladle.runtime.memory import spooled
from ladle.training.starting import StartingPoint


def copies_in(corpus: Corpus, features: Features | None) -> Copies:
    """Find the copies. Counts and lists of words have none: they are modelled as given."""
    if not (corpus.steps and corpus.steps.limits_copies and (excerpts := corpus.excerpts)):
        return Copies(*np.empty((2, 0), np.int64))

    def kind_of(row: int) -> Hashable | None:
        has_words = corpus.offsets[row] < corpus.offsets[row + 1]
        if is_short(excerpts[row]) or not (has_words or (features and features.vectors[row].any())):
            return None
        if features is None:
            return ()
        # A document may use only the topics of its own codes.
        return features.codes[row].tobytes(), has_words or features.vectors[row].tobytes()

    return Copies.among(corpus, kind_of)


class Thinning:
    """In `start`, a copy keeps its row, but has no word and no vector."""

    def __init__(self, whole: StartingPoint, on_disk: bool = False) -> None:
        corpus, features = whole.corpus, whole.features
        self.start, self._offsets = whole, corpus.offsets
        self._copies = copies = copies_in(corpus, features)
        if not len(copies.rows):
            return
        is_sampled, lengths = copies.is_sampled(len(corpus)), np.diff(corpus.offsets)
        parts = (batch.ids for batch in only_documents(corpus.batches(), is_sampled))
        words = spooled(parts, np.int32) if on_disk else np.concatenate(list(parts))
        offsets = np.append(0, np.cumsum(lengths * is_sampled))
        assignments = whole.assignments
        self.start = replace(
            whole,
            corpus=Corpus(words, offsets, corpus.vocabulary),
            assignments=None if assignments is None else assignments[is_sampled.repeat(lengths)],
            sums=whole.sums and (whole.sums[0] * is_sampled[:, None], whole.sums[1]),
            features=features and features._replace(vectors=features.vectors * is_sampled[:, None]),
        )

    def restored(self, assignments: NDArray[Any], sums: NDArray[Any]) -> tuple[Any, Any]:
        """Return the assignments and the sums of all documents. It writes into `sums`."""
        if not len(self._copies.rows):
            return assignments, sums
        sums[self._copies.rows] = sums[self._copies.sampled]
        return self._copies.with_copied_topics(assignments, self._offsets), sums
