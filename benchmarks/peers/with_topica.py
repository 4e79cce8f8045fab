import tempfile
from collections.abc import Callable
from pathlib import Path
from time import perf_counter
from typing import Any

import numpy as np
import topica

from peers import ALPHA, ETA, Fitted, Sampled, by_column, read_state, word_lists


def sample(counts: Any, n_topics: int, threads: int, sweeps: int, seed: int) -> Sampled:
    documents = list(filter(None, word_lists(counts)))
    start = perf_counter()
    corpus = topica.Corpus.from_documents(documents)
    priors = {"alpha_sum": ALPHA * n_topics, "beta": ETA, "optimize_interval": 0}
    last_state_only = {"num_samples": 1, "sample_interval": 0, "keep_theta_draws": False}

    def run(n_sweeps: int) -> Any:
        model = topica.LDA(n_topics, **priors, seed=seed, num_threads=threads)
        model.fit(corpus, iters=n_sweeps, **last_state_only, check_every=0, progress=False)
        return model

    # It has no separate set-up call, so a fit of no sweeps is timed and taken off.
    loaded = perf_counter()
    run(0)
    ready = perf_counter()
    model = run(sweeps)
    seconds = perf_counter() - ready - (ready - loaded)
    with tempfile.TemporaryDirectory() as folder:
        model.save_state(state := str(Path(folder, "state.gz")))
        return Sampled(ready - start, seconds, *read_state(state))


def fit(counts: Any, n_topics: int, threads: int, seed: int, sweeps: int | None = None) -> Fitted:
    documents = list(filter(None, word_lists(counts)))
    start = perf_counter()
    # Its own burn-in of 200 would leave short runs with no learned priors.
    learning = {"optimize_interval": 10, "burn_in": 20} if sweeps else {}
    model = topica.LDA(n_topics, **learning, seed=seed, num_threads=threads)
    # It averages five states after `iters`, 25 sweeps apart. A given number includes those.
    spacing = max(1, min(25, (sweeps or 0) // 20))
    schedule = {"iters": max(1, sweeps - 5 * spacing), "sample_interval": spacing} if sweeps else {}
    model.fit(documents, **schedule, progress=False)
    seconds = perf_counter() - start

    def prepare(new: Any, sweeps: int) -> Callable[[], Any]:
        listed = word_lists(new)
        # The last two thirds of the sweeps are averaged.
        schedule = {"burn_in": sweeps // 3, "num_samples": sweeps, "sample_interval": 1}
        return lambda: np.asarray(model.transform(listed, iters=sweeps, **schedule))

    table = by_column(model.topic_word, model.vocabulary, counts.shape[1])
    return Fitted(
        seconds, table, np.asarray(model.alpha), prepare, np.argmax(model.doc_topic, axis=1)
    )


def ensemble(counts: Any, n_topics: int, threads: int, seed: int, n_runs: int = 3) -> Fitted:
    """The consensus of default fits. It has no alpha, so the runs' mean stands in."""
    documents = list(filter(None, word_lists(counts)))
    start = perf_counter()
    runs = [topica.LDA(n_topics, seed=100 * seed + n, num_threads=threads) for n in range(n_runs)]
    for model in runs:
        model.fit(documents, iters=1000, progress=False)
    consensus = topica.ensemble(runs)
    seconds = perf_counter() - start
    table = by_column(consensus.topic_word, runs[0].vocabulary, counts.shape[1])
    alpha = np.full(len(table), np.mean([model.alpha for model in runs]))
    return Fitted(seconds, table, alpha, top_topics=np.argmax(consensus.doc_topic, axis=1))


def gsdmm(counts: Any, n_topics: int, threads: int, seed: int) -> Fitted:
    """One topic for each document. Groups that die out are filled in as flat topics."""
    documents = list(filter(None, word_lists(counts)))
    start = perf_counter()
    model = topica.GSDMM(n_topics, seed=seed)
    model.fit(documents)
    seconds = perf_counter() - start
    table = by_column(model.topic_word, model.vocabulary, counts.shape[1])
    table = np.pad(table, ((0, n_topics - len(table)), (0, 0)), constant_values=1 / table.shape[1])
    top_topics = np.argmax(model.doc_topic, axis=1)
    return Fitted(seconds, table, np.full(n_topics, 0.1), top_topics=top_topics)
