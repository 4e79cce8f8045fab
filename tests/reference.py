"""The slow, obvious versions of what the kernels compute."""

import itertools
from math import lgamma

import numpy as np


def documents_of(corpus):
    return np.repeat(np.arange(len(corpus)), np.diff(corpus.offsets))


def counts(corpus, assignments, n_topics):
    by_document = np.zeros((len(corpus), n_topics), int)
    by_word = np.zeros((n_topics, len(corpus.vocabulary)), int)
    np.add.at(by_document, (documents_of(corpus), assignments), 1)
    np.add.at(by_word, (assignments, corpus.words), 1)
    return by_document, by_word


def log_beta(values):
    return sum(map(lgamma, values)) - lgamma(sum(values))


def log_joint(corpus, assignments, n_topics, alpha, eta, languages=0):
    """With a language for each word, a topic has a distribution over each language's words."""
    (by_document, by_word), total = counts(corpus, assignments, n_topics), 0.0
    languages = np.broadcast_to(languages, by_word.shape[1])
    parts = [(by_word * (languages == n), eta * (languages == n)) for n in np.unique(languages)]
    for table, prior in (by_document, alpha), *parts:
        rows = zip(table, np.broadcast_to(prior, table.shape), strict=True)
        for row, vector in rows:
            if row[vector == 0].any():
                return -np.inf
            total += log_beta((row + vector)[vector > 0]) - log_beta(vector[vector > 0])
    return total


def posterior(corpus, n_topics, *priors):
    """The probability of every assignment, in the order of itertools.product."""
    states = itertools.product(range(n_topics), repeat=len(corpus.words))
    weights = np.exp([log_joint(corpus, np.array(z), n_topics, *priors) for z in states])
    return weights / weights.sum()


def sweep(corpus, assignments, n_topics, alpha, eta, random, leave_out=1):
    """One Gibbs sweep, in place. With leave_out=0 it is broken: a token counts itself."""
    by_document, by_word = counts(corpus, assignments, n_topics)
    eta = np.broadcast_to(eta, len(corpus.vocabulary))
    for token, (d, w) in enumerate(zip(documents_of(corpus), corpus.words, strict=True)):
        own = leave_out * (np.arange(n_topics) == assignments[token])
        weights = (by_word[:, w] - own + eta[w]) / (by_word.sum(axis=1) - own + eta.sum())
        running = np.cumsum(weights * (by_document[d] - own + alpha))
        old, new = assignments[token], np.searchsorted(running, random.random() * running[-1])
        for topic, step in (old, -1), (new, 1):
            by_document[d, topic] += step
            by_word[topic, w] += step
        assignments[token] = new
