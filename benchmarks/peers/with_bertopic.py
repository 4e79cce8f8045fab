"""BERTopic on given vectors, with its default settings except where they ignore K."""

from typing import Any

import numpy as np
from bertopic import BERTopic
from bertopic.dimensionality import BaseDimensionalityReduction
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import CountVectorizer
from umap import UMAP


def groups(words: list[str], vectors: Any, n_topics: int, seed: int) -> dict[str, Any]:
    """Each document's topic, by both ways to cluster one UMAP. `words` are joined by spaces."""
    reducer = UMAP(15, 5, min_dist=0, metric="cosine", low_memory=False, random_state=seed)
    reduced, found = reducer.fit_transform(vectors), {}
    for name, options in {
        "BERTopic": {"nr_topics": n_topics + 1},  # the outliers count as a topic
        "BERTopic, k-means": {"hdbscan_model": KMeans(n_topics, n_init=10, random_state=seed)},
    }.items():
        model = BERTopic(
            "multilingual",
            umap_model=_Reduced(reduced),
            vectorizer_model=CountVectorizer(token_pattern=r"\S+"),
            **options,
        )
        topics, _ = model.fit_transform(words, vectors)
        if -1 in topics:  # outliers join the nearest topic
            topics = model.reduce_outliers(words, topics, strategy="embeddings", embeddings=vectors)
        found[name] = np.array(topics)
    return found


class _Reduced(BaseDimensionalityReduction):
    def __init__(self, points: Any) -> None:
        self.points = points

    def transform(self, X: Any) -> Any:
        return self.points
