from collections.abc import Callable
from time import perf_counter
from typing import Any

import numpy as np
import tomotopy

from peers import ALPHA, ETA, Fitted, Sampled, by_column, word_lists


def _loaded(documents: list[list[str]], **settings: Any) -> Any:
    model = tomotopy.LDAModel(**settings)
    for words in filter(None, documents):
        model.add_doc(words)
    return model


def sample(counts: Any, n_topics: int, threads: int, sweeps: int, seed: int) -> Sampled:
    documents = word_lists(counts)
    start = perf_counter()
    model = _loaded(documents, k=n_topics, alpha=ALPHA, eta=ETA, seed=seed)
    model.optim_interval = 0
    model.train(0, workers=threads)
    ready = perf_counter()
    model.train(sweeps, workers=threads)
    seconds = perf_counter() - ready
    words = [np.array(document.words) for document in model.docs]
    topics = np.concatenate([document.topics for document in model.docs])
    owners = np.repeat(np.arange(len(words)), list(map(len, words)))
    return Sampled(ready - start, seconds, owners, np.concatenate(words), topics)


def fit(counts: Any, n_topics: int, threads: int, seed: int, sweeps: int | None = None) -> Fitted:
    """tomotopy has no default that is meant for a whole fit; 1,000 sweeps is MALLET's."""
    documents = word_lists(counts)
    start = perf_counter()
    model = _loaded(documents, k=n_topics, seed=seed)
    model.train(sweeps or 1000, workers=threads)
    seconds = perf_counter() - start
    table = [model.get_topic_word_dist(topic) for topic in range(n_topics)]

    def prepare(new: Any, sweeps: int) -> Callable[[], Any]:
        made = [model.make_doc(words) for words in word_lists(new)]
        return lambda: np.array(model.infer(made, sweeps, workers=threads)[0])

    return Fitted(
        seconds,
        by_column(table, model.used_vocabs, counts.shape[1]),
        np.array(model.alpha),
        prepare,
        np.array([document.get_topic_dist().argmax() for document in model.docs]),
    )
