"""How often a topic's top words turn up together: NPMI, UMass and C_v."""

import numpy as np
import pandas as pd

from ladle.core.tallies import Floats, Integers
from ladle.core.tokens import Batch, Tokens

N_WORDS = 10
C_V_WINDOW = 110
_WHOLE_DOCUMENT = 2**40
_TINY = 1e-12  # as in gensim; keeps the logarithm finite for a pair that never meets

Scores = dict[str, list[float]]  # for each measure, by topic


def by_documents(top: Integers, corpus: Tokens) -> Scores:
    """Score each row of word ids, likeliest word first, by NPMI and UMass."""
    in_documents = _together(top, corpus, _WHOLE_DOCUMENT)
    later, earlier = np.tril_indices(top.shape[1], -1)
    n_pairs = max(1, len(later))
    given = np.maximum(in_documents[:, earlier, earlier], _TINY)
    umass = np.where(
        given > _TINY, np.log((in_documents[:, later, earlier] + _TINY) / given), np.log(_TINY)
    )
    return {
        "npmi": (_npmi(in_documents, never=-1)[:, later, earlier].sum(axis=1) / n_pairs).tolist(),
        "umass": (umass.sum(axis=1) / n_pairs).tolist(),
    }


def by_windows(top: Integers, corpus: Tokens) -> Scores:
    """Score each row of word ids by C_v."""
    # Counts have no word order for a window to slide over.
    is_bag = not any(batch.has_word_order() for batch in corpus.batches())
    in_windows = _together(top, corpus, _WHOLE_DOCUMENT if is_bag else C_V_WINDOW)
    return {"c_v": _c_v(_npmi(in_windows)).tolist()}


def _npmi(both: Floats, never: float | None = None) -> Floats:
    alone = np.diagonal(both, axis1=1, axis2=2)
    by_chance = np.maximum(alone[:, :, None] * alone[:, None, :], _TINY**2)
    npmi = np.log((both + _TINY) / by_chance) / -np.log(both + _TINY)
    npmi = np.where(both == 1, 1, np.where(by_chance > _TINY**2, npmi, -1))
    return npmi if never is None else np.where(both == 0, never, npmi)


def _c_v(npmi: Floats) -> Floats:
    """The mean cosine between each word's NPMI vector and their sum (Röder and others, 2015)."""
    whole = npmi.sum(axis=1, keepdims=True)
    lengths = np.linalg.norm(npmi, axis=2) * np.linalg.norm(whole, axis=2)
    return np.asarray(((npmi * whole).sum(axis=2) / np.maximum(lengths, _TINY)).mean(axis=1))


def _together(top: Integers, corpus: Tokens, window: int) -> Floats:
    """Return, by topic and pair of words, the share of windows that hold both words."""
    n_topics, n_words = top.shape
    wanted, places = np.unique(top, return_inverse=True)
    local = np.full(corpus.n_words, -1)
    local[wanted] = np.arange(len(wanted))
    bits = 1 << np.arange(n_words)
    by_subset = np.zeros(
        (n_topics, 1 << n_words)
    )  # windows that hold just this subset of the words
    n_windows = 0
    for batch in corpus.batches(1 << 20):
        edges, n_more = _presence(batch, local, len(wanted), window)
        n_windows += n_more
        for topic, words in enumerate(places.reshape(top.shape)):
            where = np.concatenate([edges[word] for word in words])
            flips = np.repeat(bits, [len(edges[word]) for word in words])
            order = np.argsort(where, kind="stable")
            subsets = np.bitwise_xor.accumulate(flips[order])[:-1]
            by_subset[topic] += np.bincount(subsets, np.diff(where[order]), 1 << n_words)
    holds = (np.arange(1 << n_words)[:, None] & bits) > 0
    pairs = (holds[:, :, None] & holds[:, None, :]).reshape(len(holds), -1)
    return np.asarray((by_subset @ pairs).reshape(n_topics, n_words, n_words) / n_windows)


def _presence(
    batch: Batch, local: Integers, n_wanted: int, window: int
) -> tuple[list[Integers], int]:
    """Find, for each wanted word, the windows at which it appears and vanishes in turn."""
    n_windows = np.maximum(1, batch.lengths - window + 1)
    tokens = np.flatnonzero(local[batch.ids] >= 0)
    tokens = np.sort(local[batch.ids[tokens]] << 32 | tokens) & 0xFFFFFFFF
    words, documents = local[batch.ids[tokens]], batch.documents()[tokens]
    place = tokens - (np.cumsum(batch.lengths) - batch.lengths)[documents]
    first = (np.cumsum(n_windows) - n_windows)[documents]
    starts = first + np.maximum(0, place - window + 1)
    ends = first + np.minimum(place + 1, n_windows[documents])
    opens = np.ones(len(tokens), bool)
    opens[1:] = (words[1:] != words[:-1]) | (starts[1:] > ends[:-1])
    edges = np.column_stack([starts[opens], ends[np.roll(opens, -1)]]).ravel()
    return np.split(edges, 2 * np.searchsorted(words[opens], np.arange(1, n_wanted))), int(
        n_windows.sum()
    )


def usable_c_v(c_v: "pd.Series[float]", npmi: "pd.Series[float]") -> "pd.Series[float]":
    """Blank C_v where NPMI is negative. There words seldom meet, and it favours the worst."""
    return c_v.where(npmi >= 0)
