from time import perf_counter
from typing import Any

import numpy as np
from sklearn.decomposition import LatentDirichletAllocation

from peers import Fitted


def fit(counts: Any, n_topics: int, threads: int, seed: int, sweeps: int | None = None) -> Fitted:
    start = perf_counter()
    model = LatentDirichletAllocation(
        n_topics, max_iter=sweeps or 10, n_jobs=threads, random_state=seed
    )
    model.fit(counts)
    return Fitted(
        perf_counter() - start, model.components_, np.full(n_topics, model.doc_topic_prior_)
    )
