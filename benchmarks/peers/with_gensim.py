from time import perf_counter
from typing import Any

from gensim.matutils import Sparse2Corpus
from gensim.models import LdaMulticore

from peers import Fitted


def fit(counts: Any, n_topics: int, threads: int, seed: int, sweeps: int | None = None) -> Fitted:
    documents = list(Sparse2Corpus(counts, documents_columns=False))
    words = {column: str(column) for column in range(counts.shape[1])}
    start = perf_counter()
    model = LdaMulticore(documents, n_topics, words, threads, passes=sweeps or 1, random_state=seed)
    return Fitted(perf_counter() - start, model.get_topics().astype(float), model.alpha)
