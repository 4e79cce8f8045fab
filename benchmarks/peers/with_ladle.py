from time import perf_counter
from typing import Any
from unittest.mock import patch

import numpy as np

import ladle
from peers import ALPHA, ETA, Fitted, Sampled


def sample(counts: Any, n_topics: int, threads: int, sweeps: int, seed: int) -> Sampled:
    for sampler in "dense", "sparse":  # a part of the corpus may warm up only the other kernel
        ladle.Chain(ladle.Corpus.from_matrix(np.eye(3)), n_topics, sampler=sampler).sweep()
    start = perf_counter()
    corpus = ladle.Corpus.from_matrix(counts)
    chain = ladle.Chain(corpus, n_topics, ALPHA, ETA, seed, n_jobs=threads)
    ready = perf_counter()
    chain.sweep(sweeps)
    seconds = perf_counter() - ready
    documents = np.repeat(np.arange(len(corpus)), np.diff(corpus.offsets))
    return Sampled(ready - start, seconds, documents, corpus.words, chain.assignments)


def fit(
    counts: Any, n_topics: int, threads: int, seed: int, sweeps: int | None = None, **options: Any
) -> Fitted:
    """A given number of sweeps is run from a random start."""
    warm_up = ladle.LDA(n_topics, max_iter=200, n_starts=1)  # loads the kernels
    warm_up.fit(counts[:50]).transform(counts[:5])
    options |= {} if sweeps is None else {"max_iter": sweeps, "tol": 0, "n_starts": 0}
    start = perf_counter()
    lda = ladle.LDA(n_topics, n_jobs=threads, random_state=seed, **options).fit(counts)
    seconds = perf_counter() - start
    return Fitted(
        seconds,
        lda.topic_word_,
        lda.doc_topic_prior_,
        lambda new, _: lambda: lda.transform(new),
        lda.doc_topic_.argmax(axis=1)[np.diff(counts.indptr) > 0],
    )


def unsteadied(counts: Any, n_topics: int, threads: int, seed: int) -> Fitted:
    with patch("ladle.core.priors.evidence", return_value=1.0):
        return fit(counts, n_topics, threads, seed)
