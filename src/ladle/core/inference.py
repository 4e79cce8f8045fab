"""Topic mixes of new documents, with the model's topics held fixed."""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from ladle._kernels.alignment import aligned
from ladle._kernels.inference import expected_counts
from ladle._kernels.lanes import LANES
from ladle.core.keywords import PseudoCounts
from ladle.core.priors import Alpha, Eta, posterior_mixes
from ladle.core.random_keys import random_key
from ladle.core.tallies import Floats
from ladle.core.tokens import Batch, Tokens
from ladle.core.word_languages import WordLanguages
from ladle.locales import say
from ladle.runtime.memory import pieces, require_memory
from ladle.runtime.progress import activity
from ladle.runtime.threads import count_threads, in_threads

OwnAlpha = NDArray[np.float32] | None  # documents x topics; None if all share one alpha
Result = TypeVar("Result")

# A short document gets more sweeps, until its tokens x vectors x sweeps reach this.
_WORK_PER_DOCUMENT = 1500
_FEWEST_SWEEPS = 24  # for a long document, whose mix is clear at once
_MOST_SWEEPS = 1500  # for a short one, whose sweeps are cheap and noisy
_BATCH_TOKENS = 1 << 15


def sorted_words(batch: Batch) -> Batch:
    """Sort each document's words, so that their order can't affect its result."""
    return Batch(
        (np.sort(batch.documents() << 32 | batch.ids) & 0xFFFFFFFF).astype(np.int32), batch.lengths
    )


def over_batches(
    work: Callable[[Batch, OwnAlpha], Result], corpus: Tokens, alpha: OwnAlpha, n_jobs: int | None
) -> list[Result]:
    """Call `work` on each batch and its rows of `alpha`, on threads."""
    tasks, first = [], 0
    for batch in corpus.batches(_BATCH_TOKENS):
        tasks.append((batch, None if alpha is None else alpha[first : first + len(batch.lengths)]))
        first += len(batch.lengths)
    # Counting the cores takes longer than a short text does.
    n_threads = 1 if len(tasks) == 1 and n_jobs == -1 else count_threads(n_jobs)
    return in_threads(lambda task: work(*task), tasks, n_threads)


class Topics(NamedTuple):
    """What inference needs of a model."""

    word_sums: NDArray[Any]  # words x topics, added over `n_states` states
    n_states: int
    alpha: Alpha
    eta: Eta
    pseudo: PseudoCounts
    languages: WordLanguages | None = None


class Inference:
    def __init__(self, topics: Topics, seed: int, n_new_words: int = 0) -> None:
        """Prepare to infer. Any new words come after the model's own, and favour no topic."""
        self._prior = topics.alpha
        n_words, n_topics = topics.word_sums.shape
        stride = -(-n_topics // LANES) * LANES
        self._alpha = aligned(stride, np.float32)
        self._alpha[:n_topics] = topics.alpha.values
        self._table = aligned((n_words + n_new_words) * stride, np.float32)
        table = self._table.reshape(-1, stride)[:, :n_topics]
        eta = topics.eta.of(slice(None))
        pseudo, languages = topics.pseudo, topics.languages or WordLanguages.single(n_words)
        totals = languages.sums(topics.word_sums) / topics.n_states
        totals += topics.eta.totals(languages)[:, None] + pseudo.totals(languages, n_topics)
        for rows, sums in pieces(topics.word_sums):
            weights = sums / topics.n_states + eta[rows, None]
            here = slice(*np.searchsorted(pseudo.words, [rows.start, rows.stop]))
            weights[pseudo.words[here] - rows.start, pseudo.topics[here]] += pseudo.counts[here]
            weights /= totals[languages.of_word[rows]]
            table[rows] = weights / weights.max(axis=1, keepdims=True)  # avoids underflow
        table[n_words:] = 1
        self._key = random_key(seed, "inference")

    @activity("Inferring")
    def mixes(self, corpus: Tokens, n_jobs: int | None, alpha: OwnAlpha = None) -> Floats:
        """Infer each document's mix. `corpus` must be in the model's vocabulary."""
        n_topics = len(self._prior)
        require_memory(
            16 * len(corpus) * n_topics,
            say("The table of mixes"),
            say("Take the documents in parts."),
        )
        return np.concatenate(over_batches(self.batch_mixes, corpus, alpha, n_jobs))

    def batch_mixes(self, batch: Batch, alpha: OwnAlpha = None) -> Floats:
        counts = self._sample(sorted_words(batch), alpha)[0]
        return posterior_mixes(counts, self._prior.values if alpha is None else alpha)

    def assignments(
        self,
        corpus: Tokens,
        n_jobs: int | None,
        into: NDArray[np.int64] | None = None,
        alpha: OwnAlpha = None,
    ) -> NDArray[np.uint16]:
        """Draw a likely topic for each token. `into` maps the corpus's words to the model's."""

        def place(batch: Batch, own: OwnAlpha) -> NDArray[np.uint16]:
            ids = batch.ids if into is None else into[batch.ids].astype(np.int32)
            return self.batch_assignments(Batch(ids, batch.lengths), own)

        return np.concatenate(over_batches(place, corpus, alpha, n_jobs))

    def batch_assignments(self, batch: Batch, alpha: OwnAlpha = None) -> NDArray[np.uint16]:
        return self._sample(batch, alpha)[1]

    def _sample(self, batch: Batch, alpha: OwnAlpha) -> tuple[Floats, NDArray[np.uint16]]:
        stride, words = len(self._alpha), np.array(batch.ids, np.int32)
        if len(words) and not 0 <= words.min() <= words.max() < len(self._table) // stride:
            raise IndexError("The documents are not in the model's vocabulary.")
        work = np.maximum(1, batch.lengths * (stride // LANES))
        sweeps = np.clip(_WORK_PER_DOCUMENT // work, _FEWEST_SWEEPS, _MOST_SWEEPS)
        offsets = np.concatenate([[0], np.cumsum(batch.lengths)])
        topics = np.empty(len(words), np.uint16)
        expected = np.zeros((len(batch.lengths), len(self._prior)))
        room = aligned(2 * LANES * stride, np.float32), aligned(LANES * stride, np.int32)
        prior = self._alpha, 0
        if alpha is not None:
            prior = aligned(expected.shape[0] * stride, np.float32), stride
            prior[0].reshape(-1, stride)[:, : len(self._prior)] = alpha
        expected_counts(
            words, offsets, sweeps, self._table, *prior, self._key, topics, *room, expected
        )
        expected /= (sweeps - sweeps // 3)[:, None]
        return expected, topics
