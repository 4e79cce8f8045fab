"""Topic mixes of new documents, with the model's topics held fixed."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ladle._kernels.alignment import aligned
from ladle._kernels.inference import expected_counts
from ladle._kernels.lanes import LANES
from ladle.core.keywords import PseudoCounts
from ladle.core.priors import Alpha, Eta
from ladle.core.random_keys import random_key
from ladle.core.tallies import Floats
from ladle.core.tokens import Batch, Tokens
from ladle.runtime.memory import pieces, require_memory
from ladle.runtime.progress import activity
from ladle.runtime.threads import count_threads, in_threads

# A short document gets more sweeps, until its tokens x vectors x sweeps reach this.
_WORK_PER_DOCUMENT = 1500
_FEWEST_SWEEPS, _MOST_SWEEPS = 24, 1500
_BATCH_TOKENS = 1 << 15


def sorted_words(batch: Batch) -> Batch:
    """A document is a bag of words, so their order must not affect its result."""
    return Batch(
        (np.sort(batch.documents() << 32 | batch.ids) & 0xFFFFFFFF).astype(np.int32), batch.lengths
    )


class Topics(NamedTuple):
    """What inference needs of a model."""

    word_sums: NDArray[Any]  # words x topics, added over `n_states` states
    n_states: int
    alpha: Alpha
    eta: Eta
    pseudo: PseudoCounts


class Inference:
    def __init__(self, topics: Topics, seed: int, n_new_words: int = 0) -> None:
        """New words come after the model's own, and favour no topic."""
        self._prior = topics.alpha
        n_words, n_topics = topics.word_sums.shape
        stride = -(-n_topics // LANES) * LANES
        self._alpha = aligned(stride, np.float32)
        self._alpha[:n_topics] = topics.alpha.values
        self._table = aligned((n_words + n_new_words) * stride, np.float32)
        table = self._table.reshape(-1, stride)[:, :n_topics]
        eta = topics.eta.of(slice(None))
        pseudo = topics.pseudo
        totals = topics.word_sums.sum(axis=0, dtype=np.int64) / topics.n_states + eta.sum()
        totals += pseudo.by_topic(n_topics)
        for rows, sums in pieces(topics.word_sums):
            weights = sums / topics.n_states + eta[rows, None]
            here = slice(*np.searchsorted(pseudo.words, [rows.start, rows.stop]))
            weights[pseudo.words[here] - rows.start, pseudo.topics[here]] += pseudo.counts[here]
            weights /= totals
            table[rows] = weights / weights.max(axis=1, keepdims=True)  # avoids underflow
        table[n_words:] = 1
        self._key = random_key(seed, "inference")

    @activity("Inferring")
    def mixes(self, corpus: Tokens, n_jobs: int | None) -> Floats:
        """`corpus` must be in the model's vocabulary."""
        n_topics = len(self._prior)
        require_memory(
            16 * len(corpus) * n_topics, "The table of mixes", "Take the documents in parts."
        )
        found = in_threads(self.batch_mixes, corpus.batches(_BATCH_TOKENS), count_threads(n_jobs))
        return np.concatenate(found)

    def batch_mixes(self, batch: Batch) -> Floats:
        return self._prior.mixes(self._sample(sorted_words(batch))[0])

    def assignments(
        self, corpus: Tokens, n_jobs: int | None, into: NDArray[np.int64] | None = None
    ) -> NDArray[np.uint16]:
        """A likely topic for each token. `into` takes the corpus's words to the model's."""

        def place(batch: Batch) -> NDArray[np.uint16]:
            ids = batch.ids if into is None else into[batch.ids].astype(np.int32)
            return self.batch_assignments(Batch(ids, batch.lengths))

        return np.concatenate(
            in_threads(place, corpus.batches(_BATCH_TOKENS), count_threads(n_jobs))
        )

    def batch_assignments(self, batch: Batch) -> NDArray[np.uint16]:
        return self._sample(batch)[1]

    def _sample(self, batch: Batch) -> tuple[Floats, NDArray[np.uint16]]:
        stride, words = len(self._alpha), np.array(batch.ids, np.int32)
        if len(words) and not 0 <= words.min() <= words.max() < len(self._table) // stride:
            raise IndexError("The documents are not in the model's vocabulary.")
        work = np.maximum(1, batch.lengths * (stride // LANES))
        sweeps = np.clip(_WORK_PER_DOCUMENT // work, _FEWEST_SWEEPS, _MOST_SWEEPS)
        offsets = np.concatenate([[0], np.cumsum(batch.lengths)])
        topics = np.empty(len(words), np.uint16)
        expected = np.zeros((len(batch.lengths), len(self._prior)))
        room = aligned(2 * LANES * stride, np.float32), aligned(LANES * stride, np.int32)
        expected_counts(
            words, offsets, sweeps, self._table, self._alpha, self._key, topics, *room, expected
        )
        expected /= (sweeps - sweeps // 3)[:, None]
        return expected, topics
