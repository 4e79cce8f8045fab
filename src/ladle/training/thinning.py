"""Keeps copies of a text from the chain, and gives them their topics afterwards."""

from collections.abc import Hashable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ladle.core.copies import Copies, is_short
from ladle.core.document_prior import Features
from ladle.core.tallies import Integers
from ladle.core.tokens import Batch, only_documents
from ladle.corpus import Corpus
from ladle.runtime.memory import joined_like, pieces, rows_at, unload
from ladle.training.starting import StartingPoint

_FEW_WORDS = 4  # so few, that different texts often have the same ones


def copies_in(corpus: Corpus, features: Features | None) -> Copies:
    """Find the copies. Counts and lists of words have none: they are modelled as given."""
    if not (corpus.steps and corpus.steps.limits_copies and (excerpts := corpus.excerpts)):
        return Copies(*np.empty((2, 0), np.int64))

    def kind_of(row: int) -> Hashable | None:
        n_words = corpus.offsets[row + 1] - corpus.offsets[row]
        if is_short(excerpts[row]) or not (n_words or (features and features.vectors[row].any())):
            return None
        if features is None:
            return ()
        # A vector also reads the words that cleaning drops, such as "not".
        needs_wording = n_words <= _FEW_WORDS and features.vectors.shape[1]
        wording = excerpts[row].casefold().split() if needs_wording else ()
        # A document may use only the topics of its own codes.
        return features.codes[row].tobytes(), *wording

    return Copies.among(corpus, kind_of)


class Thinning:
    """In `start`, a copy keeps its row, but has no word and no vector."""

    def __init__(self, whole: StartingPoint) -> None:
        corpus, features = whole.corpus, whole.features
        self.start, self._whole = whole, corpus
        self._copies = copies = copies_in(corpus, features)
        if not len(copies.rows):
            return
        is_sampled = copies.is_sampled(len(corpus))
        offsets = np.append(0, np.cumsum(np.diff(corpus.offsets) * is_sampled))

        def thinned(by_token: NDArray[Any]) -> NDArray[Any]:
            parts = (each.ids for each in only_documents(_in_batches(by_token, corpus), is_sampled))
            return joined_like(by_token, parts, (offsets[-1],), by_token.dtype)

        def without_copies(sums: NDArray[Any]) -> NDArray[Any]:
            parts = (piece * is_sampled[rows, None] for rows, piece in pieces(sums))
            return joined_like(sums, parts, sums.shape, sums.dtype)

        self.start = replace(
            whole,
            corpus=Corpus(thinned(corpus.words), offsets, corpus.vocabulary),
            assignments=None if whole.assignments is None else thinned(whole.assignments),
            sums=whole.sums and (without_copies(whole.sums[0]), whole.sums[1]),
            features=features and features._replace(vectors=features.vectors * is_sampled[:, None]),
        )

    def restored(self, assignments: NDArray[Any], sums: NDArray[Any]) -> tuple[Any, Any]:
        """Return the assignments and the sums of all documents. It may write into `sums`."""
        if not len(self._copies.rows):
            return assignments, sums
        sources = self._copies.sources(len(sums))
        if sums.flags.writeable:
            sums[self._copies.rows] = sums[self._copies.sampled]
        else:  # a cluster's, which are on disk
            parts = (rows_at(sums, sources[rows]) for rows, _ in pieces(sums))
            sums = joined_like(sums, parts, sums.shape, sums.dtype)
        topics = self._topics_of(sources, assignments)
        return joined_like(assignments, topics, self._whole.words.shape, assignments.dtype), sums

    def _topics_of(self, sources: Integers, assignments: NDArray[Any]) -> Iterator[NDArray[Any]]:
        first = 0
        for _, lengths in self._whole.batches():
            starts = self.start.corpus.offsets[sources[first : first + len(lengths)]]
            shifts = np.repeat(starts - (lengths.cumsum() - lengths), lengths)
            yield rows_at(assignments, shifts + np.arange(len(shifts)))
            first += len(lengths)


def _in_batches(by_token: NDArray[Any], corpus: Corpus) -> Iterator[Batch]:
    """Yield a value for each token, as the corpus's batches have their words."""
    first = 0
    for words, lengths in corpus.batches():
        yield Batch(by_token[first : first + len(words)], lengths)
        first += len(words)
        unload(by_token)
