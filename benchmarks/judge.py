"""Scores any tool's topics by one method, which shares no code with Ladle."""

from itertools import combinations
from typing import Any

import numpy as np
import scipy.sparse
from sklearn.metrics import normalized_mutual_info_score

N_TOP_WORDS, N_ROUNDS, TINY = 10, 30, 1e-12


class Split:
    """Tools train on `train`. Each other document's tokens fall at random into `seen` and `unseen`.

    Words that no training document has are left out of all three.
    """

    def __init__(self, counts: Any, labels: Any = None, seed: int = 0) -> None:
        counts, random = scipy.sparse.csr_array(counts), np.random.default_rng(seed)
        shuffled, n_held = random.permutation(counts.shape[0]), counts.shape[0] // 10
        self.known = np.flatnonzero(counts[shuffled[n_held:]].sum(axis=0) > 0)
        self.train, held = (
            counts[rows][:, self.known] for rows in (shuffled[n_held:], shuffled[:n_held])
        )
        halves = random.binomial(held.data, 0.5)
        self.seen, self.unseen = (
            scipy.sparse.csr_array((data, held.indices, held.indptr), held.shape, copy=True)
            for data in (halves, held.data - halves)
        )
        self.seen.eliminate_zeros()
        self.unseen.eliminate_zeros()
        self.labels = None if labels is None else np.asarray(labels)[shuffled[:n_held]]
        self.train_labels = None if labels is None else np.asarray(labels)[shuffled[n_held:]]

    def score(self, topic_word: Any, alpha: Any) -> dict[str, float]:
        """Perplexity of the unseen halves, NPMI, the share of distinct top words, and NMI."""
        mixes = self.mixes(topic_word, alpha)
        top = np.argsort(-topic_word, axis=1, kind="stable")[:, :N_TOP_WORDS]
        scores = {
            "perplexity": self.perplexity(topic_word, mixes),
            "npmi": self.npmi(top),
            "diversity": len(set(top.flat)) / top.size,
        }
        if self.labels is not None:
            scores["nmi"] = normalized_mutual_info_score(self.labels, mixes.argmax(axis=1))
        return scores

    def mixes(self, topic_word: Any, alpha: Any) -> Any:
        """From the seen halves, by the CVB0 updates of Asuncion and others (2009)."""
        by_word, found = _by_word(topic_word), []
        priors = np.broadcast_to(alpha, (self.seen.shape[0], len(topic_word)))
        for (words, counts), alpha in zip(_documents(self.seen), priors, strict=True):
            beliefs = np.full((len(words), len(topic_word)), 1 / len(topic_word))
            for _ in range(N_ROUNDS):
                of_others = (counts @ beliefs - beliefs).clip(min=0)
                beliefs = _normalised(by_word[words] * (of_others + alpha))
            found.append(counts @ beliefs + alpha)
        return _normalised(np.array(found))

    def perplexity(self, topic_word: Any, mixes: Any) -> float:
        by_word = _by_word(topic_word)
        log_likelihood = sum(
            counts @ np.log(by_word[words] @ mix)
            for (words, counts), mix in zip(_documents(self.unseen), mixes, strict=True)
        )
        return float(np.exp(-log_likelihood / self.unseen.sum()))

    def npmi(self, top: Any) -> float:
        """The mean over pairs of a topic's top words, by the training documents that hold them."""
        n_documents, columns = self.train.shape[0], self.train.T.tocsr()
        holders = [set(documents.tolist()) for documents, _ in _documents(columns[top.ravel()])]
        values = []
        for first in range(0, top.size, top.shape[1]):
            for ours, theirs in combinations(holders[first : first + top.shape[1]], 2):
                together = len(ours & theirs) / n_documents + TINY
                by_chance = len(ours) * len(theirs) / n_documents**2
                values.append(np.log(by_chance) / np.log(together) - 1)
        return float(np.mean(values))


def _normalised(rows: Any) -> Any:
    return rows / rows.sum(axis=1, keepdims=True)


def _by_word(topic_word: Any) -> Any:
    return _normalised(np.asarray(topic_word, float)).T.copy()


def _documents(counts: Any) -> list[tuple[Any, Any]]:
    rows = map(slice, counts.indptr[:-1], counts.indptr[1:])
    return [(counts.indices[row], counts.data[row]) for row in rows]
