"""The Rust MALLET, which has one thread."""

from time import perf_counter
from typing import Any

import numpy as np
from pyrmallet import _rust_mallet as rust

from peers import ALPHA, ETA, Sampled, word_lists


def _loaded(documents: list[list[str]]) -> Any:
    texts = [" ".join(words) for words in documents if words]
    return rust.Corpus.from_strings(texts, token_regex=r"\d+")


def sample(counts: Any, n_topics: int, threads: int, sweeps: int, seed: int) -> Sampled:
    """It trains in one call, so the time of a call with no sweeps is taken off."""
    documents = word_lists(counts)
    fixed = {"optimize_interval": 0, "num_samples": 1, "sample_interval": 1, "seed": seed}
    fixed |= {"alpha_sum": ALPHA * n_topics, "beta": ETA}
    start = perf_counter()
    corpus = _loaded(documents)
    loaded = perf_counter()
    rust.train(corpus, n_topics, 0, **fixed)
    ready = perf_counter()
    model = rust.train(corpus, n_topics, sweeps, **fixed)
    seconds = perf_counter() - ready - (ready - loaded)

    # It gives estimates and no assignments. Those of one sample give back its counts.
    lengths = np.array([len(words) for words in documents if words])
    by_document = np.array(model.doc_topic_matrix()).T * (lengths + ALPHA * n_topics) - ALPHA
    sizes = by_document.sum(axis=1).round()
    by_word = np.array(model.topic_word_matrix()) * (sizes[:, None] + ETA * model.num_types) - ETA
    owners, words = (
        np.repeat(np.tile(np.arange(table.shape[1]), n_topics), table.round().astype(int).ravel())
        for table in (by_document, by_word)
    )
    topics = np.repeat(np.arange(n_topics), sizes.astype(int))
    return Sampled(ready - start, seconds, owners, words, topics)
