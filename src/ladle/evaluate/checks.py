"""What the verdict needs from the documents. A model that is saved without them keeps it."""

import numpy as np
import scipy.sparse
from numpy.typing import NDArray

from ladle.corpus import Corpus
from ladle.model import Checks, Model

Integers = NDArray[np.int64]
_MOST_TOKENS, _PIECE_TOKENS, _N_WORDS, _N_SHUFFLES = 50_000, 50, 200, 20


def checks_of(model: Model) -> Checks | None:
    """None if an earlier release saved the model without its documents."""
    if model.documents is None:
        return model.checks
    return model.cached(_measured)


def _measured(model: Model) -> Checks:
    documents = model.require_documents("a verdict")
    has_words = np.diff(documents.corpus.offsets) > 0
    counts = np.zeros(model.n_topics, np.int64)
    for rows, mixes in model.mixes_in_pieces():
        leaders = mixes.argmax(axis=1)
        counts += np.bincount(leaders[has_words[rows]], minlength=model.n_topics)
    return Checks(cooccurrence(documents.corpus), tuple(counts.tolist()))


def cooccurrence(corpus: Corpus) -> float:
    """How strongly the common words occur together, in standard deviations above shuffled copies.

    It doesn't look at the topics, since a model finds topics in anything.
    """
    random = np.random.default_rng(0)
    holders, words = _sampled(corpus, random)
    if not len(words):
        return 0.0
    ranks = np.argsort(np.argsort(-np.bincount(words), kind="stable"))[words]
    holders, words = holders[ranks < _N_WORDS], ranks[ranks < _N_WORDS]
    shuffled = [_unevenness(holders, random.permutation(words)) for _ in range(_N_SHUFFLES)]
    excess = _unevenness(holders, words) - np.mean(shuffled)
    return round(float(excess / max(np.std(shuffled, ddof=1), 1e-3)), 2)


def _sampled(corpus: Corpus, random: np.random.Generator) -> tuple[Integers, Integers]:
    """Some pieces of documents: each token's piece, and its word.

    A long document is dealt into many pieces, so that the work grows only with the tokens.
    """
    lengths = np.diff(corpus.offsets)
    n_pieces = -(-lengths // _PIECE_TOKENS)
    n_taken = random.binomial(n_pieces, min(1, _MOST_TOKENS / len(corpus.words)))
    places, holders, n_so_far = [np.empty(0, np.int64)], [np.empty(0, np.int64)], 0
    for document in np.flatnonzero(n_taken).tolist():
        length, taken = lengths[document], n_taken[document]
        size = length * taken // n_pieces[document]
        chosen = np.arange(size) if n_pieces[document] == 1 else random.choice(length, size, False)
        places.append(corpus.offsets[document] + chosen)
        holders.append(n_so_far + np.arange(size) % taken)
        n_so_far += taken
    return np.concatenate(holders), corpus.words[np.concatenate(places)].astype(np.int64)


def _unevenness(holders: Integers, words: Integers) -> float:
    """Like chi-square, of how often each two different words share a piece."""
    table = scipy.sparse.csr_array((np.ones(len(words)), (holders, words)))
    together = (table.T @ table).toarray()
    counts = np.bincount(words)
    expected = np.outer(counts, counts) * ((together.sum() - len(words)) / len(words) ** 2)
    # The added half keeps a pair of rare words that meet twice from outweighing all the others.
    terms = np.square(together - expected) / (expected + 0.5)
    return float(terms.sum() - terms.trace())
