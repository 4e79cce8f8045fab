"""BERTopic on given vectors, with its default settings except where they ignore K."""

from typing import Any

import numpy as np
from bertopic import BERTopic
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import CountVectorizer
from umap import UMAP


def groups(words: list[str], vectors: Any, n_topics: int, seed: int, k_means: bool) -> Any:
    """Each document's topic. `words` are joined by spaces. Outliers join the nearest topic."""
    reducer = UMAP(15, 5, min_dist=0, metric="cosine", low_memory=False, random_state=seed)
    common = {"umap_model": reducer, "vectorizer_model": CountVectorizer(token_pattern=r"\S+")}
    if k_means:
        clusterer = KMeans(n_topics, n_init=10, random_state=seed)
        model = BERTopic("multilingual", hdbscan_model=clusterer, **common)
    else:  # the outliers count as a topic
        model = BERTopic("multilingual", nr_topics=n_topics + 1, **common)
    topics, _ = model.fit_transform(words, vectors)
    if -1 in topics:
        topics = model.reduce_outliers(words, topics, strategy="embeddings", embeddings=vectors)
    return np.array(topics)
