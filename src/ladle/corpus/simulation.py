"""Draws a corpus from LDA's generative process."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ladle.core.priors import Alpha, Eta
from ladle.core.tallies import Floats
from ladle.corpus import Corpus
from ladle.errors import LadleError, whole_number
from ladle.locales import option, say
from ladle.options.fitting import MAX_TOPICS, check_seed
from ladle.runtime.memory import require_memory

_BATCH_TOKENS = 1 << 20


class Simulation(NamedTuple):
    corpus: Corpus
    topic_word: Floats
    doc_topic: Floats
    assignments: NDArray[np.int32]


def simulate(
    n_documents: int,
    n_words: int,
    n_topics: int,
    *,
    length: ArrayLike = 100,
    alpha: ArrayLike = 0.1,
    eta: ArrayLike = 0.01,
    seed: int | None = 0,
) -> Simulation:
    """Draw topics, mixes and documents from the model of LDA.

    Parameters
    ----------
    length
        The tokens in every document, or in each.
    alpha, eta
        The priors: a number, or one value per topic and per word.

    Returns
    -------
    An object with the `corpus`, and the true `topic_word`, `doc_topic` and `assignments`.

    Examples
    --------
    >>> ladle.simulate(100, 50, 4, length=20).corpus
    <Corpus: 100 documents, 2,000 tokens, 50 words>
    """
    n_documents = whole_number(n_documents, option("n_documents"), 1)
    n_words = whole_number(n_words, option("n_words"), 1, 2**31 - 1)
    n_topics = whole_number(n_topics, option("n_topics"), 1, MAX_TOPICS)
    lengths = np.asarray(length)
    if (
        lengths.dtype.kind not in "iu"
        or lengths.shape not in ((), (n_documents,))
        or lengths.min() < 0
    ):
        raise LadleError("length must be a whole number of tokens, or one for each document.")
    n_tokens = float(lengths.mean()) * n_documents
    require_memory(
        8 * (n_tokens + n_topics * (n_documents + 2 * n_words)),
        say("This simulation"),
        say("Make it smaller."),
    )
    lengths = np.broadcast_to(lengths.astype(np.int64), n_documents)
    random = np.random.default_rng(seed if seed is None else check_seed(seed))
    topic_word = random.dirichlet(np.full(n_words, Eta.checked(eta, n_words).plain()), n_topics)
    doc_topic = random.dirichlet(Alpha.checked(alpha, n_topics).values, n_documents)

    offsets = np.concatenate([[0], np.cumsum(lengths)])
    words, topics = np.empty(offsets[-1], np.int32), np.empty(offsets[-1], np.int32)
    cumulative = topic_word.cumsum(axis=1)
    step = max(1, int(_BATCH_TOKENS / (lengths.mean() + n_topics)))
    for first in range(0, n_documents, step):
        documents = slice(first, first + step)
        counts = random.multinomial(lengths[documents], doc_topic[documents])
        # Drawn topic by topic, then shuffled within each document.
        owners = np.repeat(np.tile(np.arange(len(counts)), n_topics), counts.T.ravel())
        order = np.argsort(owners + random.random(len(owners)) / 2)
        totals = counts.sum(axis=0)
        drawn = [
            np.searchsorted(c, random.random(n) * c[-1], "right")
            for c, n in zip(cumulative, totals, strict=True)
        ]
        tokens = slice(offsets[first], offsets[first] + len(owners))
        words[tokens] = np.concatenate(drawn)[order]
        topics[tokens] = np.repeat(np.arange(n_topics), totals)[order]
    return Simulation(Corpus(words, offsets, n_words), topic_word, doc_topic, topics)
