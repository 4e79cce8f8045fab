"""Each topic's words and documents, and how alike topics are."""

import numbers
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ladle.errors import LadleError, whole_number
from ladle.memory import pieces
from ladle.model import Floats, Model

NAME_WORDS = 3


def best(scores: NDArray[Any], n: int) -> NDArray[np.int64]:
    """The places of the n highest scores, highest first; ties go to the earlier."""
    contenders = (
        np.flatnonzero(scores >= np.partition(scores, -n)[-n])
        if n < len(scores)
        else np.arange(len(scores))
    )
    return contenders[np.argsort(-scores[contenders], kind="stable")[:n]]


def top_words(model: Model, n_words: int, relevance: float = 1.0) -> NDArray[np.int64]:
    """Topics x words. Below 1, `relevance` favours words that are rarer in the corpus at large.

    This is Sievert and Shirley's measure: log p(w | k) - (1 - relevance) log p(w).
    """
    n_words = whole_number(n_words, "n_words", 1)
    if not isinstance(relevance, numbers.Real) or not 0 <= relevance <= 1:
        raise LadleError(f"relevance must be a number from 0 to 1, not {relevance!r}.")
    frequencies = model.frequencies()
    weights = np.where(frequencies > 0, np.maximum(frequencies, 1) ** (relevance - 1.0), 0)
    return np.array([best(row * weights, n_words) for row in model.components()])


def names(model: Model) -> list[str]:
    """As given by the user, or else a topic's first three words."""
    words = model.vocabulary.to_numpy()[top_words(model, NAME_WORDS)]
    return [model.names.get(topic) or ", ".join(first) for topic, first in enumerate(words)]


def topic_table(model: Model, n_words: int = 10, relevance: float = 1.0) -> pd.DataFrame:
    words = model.vocabulary.to_numpy()[top_words(model, n_words, relevance)].tolist()
    return pd.DataFrame(
        {
            "topic": range(model.n_topics),
            "name": names(model),
            "share": model.shares(),
            "words": words,
        }
    )


def top_rows(model: Model, n: int, topics: slice = slice(None)) -> NDArray[np.int64]:
    """Topics x rows. Documents with no words are left out: their mix is only the prior."""
    documents = model.require_documents("listing them")
    has_words = np.diff(documents.corpus.offsets) > 0
    n_topics = len(model.alpha.values[topics])
    rows: NDArray[Any] = np.empty((n_topics, 0), np.int64)
    shares: NDArray[Any] = np.empty((n_topics, 0))
    for part, sums in pieces(documents.sums):
        more = part.start + np.flatnonzero(has_words[part])
        rows = np.hstack([rows, np.broadcast_to(more, (n_topics, len(more)))])
        shares = np.hstack(
            [shares, model.mixes(sums[has_words[part]], model.n_states)[:, topics].T]
        )
        kept = np.array([best(column, n) for column in shares], np.int64)
        rows, shares = (np.take_along_axis(table, kept, axis=1) for table in (rows, shares))
    return rows


def top_documents(model: Model, topic: int, n: int) -> pd.DataFrame:
    topic, documents = model.topic(topic), model.require_documents("listing them")
    corpus, tokens = documents.corpus, np.diff(documents.corpus.offsets)
    rows = top_rows(model, whole_number(n, "n", 1), slice(topic, topic + 1))[0]
    shares = model.mixes(documents.sums[rows], model.n_states)[:, topic]
    excerpts = [corpus.excerpts[row] if corpus.excerpts else "" for row in rows]
    table = pd.DataFrame(
        {"id": corpus.ids[rows], "share": shares, "tokens": tokens[rows], "excerpt": excerpts}, rows
    )
    return table.join(corpus.metadata.rename(columns={name: f"{name}_input" for name in table}))


def similarities(topics: Floats, others: Floats) -> Floats:
    """The cosine between each pair of word distributions: 1 is the same, 0 shares no word."""
    lengths, other_lengths = (
        np.sqrt(np.einsum("kw,kw->k", table, table)) for table in (topics, others)
    )
    return np.asarray((topics @ others.T / lengths[:, None] / other_lengths).clip(0, 1))
