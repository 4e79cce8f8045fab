"""Each topic's top words, name and top documents."""

import numbers
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ladle.errors import LadleError, whole_number
from ladle.locales import option
from ladle.model import Model

NAME_WORDS = 3
_LEAST_USES = 1.5  # tokens; a word that a topic has used once says nothing about it
_LEAST_PRESENCE = 1 / 8  # of a language's usual share; below, its words are from stray texts
_N_KEPT = 50  # top words, as names, tables, measures and the page all ask for them


def best(scores: NDArray[Any], n: int) -> NDArray[np.int64]:
    """Return the places of the n highest scores, highest first; ties go to the earlier."""
    contenders = (
        np.flatnonzero(scores >= np.partition(scores, -n)[-n])
        if n < len(scores)
        else np.arange(len(scores))
    )
    return contenders[np.argsort(-scores[contenders], kind="stable")[:n]]


def check_ranking(n_words: int, relevance: float) -> None:
    whole_number(n_words, option("n_words"), 1)
    if not isinstance(relevance, numbers.Real) or not 0 <= relevance <= 1:
        raise LadleError(
            "{option[relevance]} must be a number from 0 to 1, not {relevance!r}.",
            relevance=relevance,
        )


def top_words(model: Model, n_words: int, relevance: float = 1.0) -> NDArray[np.int64]:
    """Rank word ids for each topic. Below 1, `relevance` favours words that are rarer at large.

    This is Sievert and Shirley's measure: log p(w | k) - (1 - relevance) log p(w).
    """
    check_ranking(n_words, relevance)
    if relevance == 1 and n_words <= _N_KEPT:
        return np.array(model.cached(_ranked)[:, :n_words])
    return _ranked(model, n_words, relevance)


def top_words_in(
    model: Model, language: int, n_words: int, relevance: float = 1.0
) -> NDArray[np.int64]:
    """Rank the words of one of the model's languages, as `top_words` ranks all."""
    assert model.languages is not None
    return _ranked(model, n_words, relevance, model.languages.of_word == language)


def words_by_language(
    model: Model, n_words: int, relevance: float = 1.0
) -> dict[str, list[list[str]]]:
    """List each topic's words in each language. It has none in one that it hardly uses."""
    if model.languages is None:
        return {}
    found, words = {}, model.vocabulary.to_numpy()
    tokens = model.languages.sums(model.word_sums)
    usual = np.outer(tokens.sum(axis=1), tokens.sum(axis=0) / tokens.sum())
    for language, code in enumerate(model.languages.codes):
        top = top_words_in(model, language, n_words, relevance)
        counts = model.word_sums[top, np.arange(model.n_topics)[:, None]] / model.n_states
        is_used = (counts >= _LEAST_USES) & (model.languages.of_word[top] == language)
        is_used[tokens[language] < _LEAST_PRESENCE * usual[language]] = False
        found[code] = [words[ids[own]].tolist() for ids, own in zip(top, is_used, strict=True)]
    return found


def _ranked(
    model: Model, n_words: int = _N_KEPT, relevance: float = 1, is_wanted: Any = True
) -> NDArray[np.int64]:
    frequencies = model.frequencies() * is_wanted
    weights = np.where(frequencies > 0, np.maximum(frequencies, 1) ** (relevance - 1.0), 0)
    eta, counts = model.eta.of(slice(None)), model.counts
    # Of the words that a topic has only from the prior, no others can reach its top.
    by_prior, top = best(eta * weights, n_words), []
    for first, end in pairwise(counts.indptr.tolist()):
        words = counts.indices[first:end]
        scores = (counts.data[first:end] + eta[words]) * weights[words]
        leading = best(scores, n_words)
        words, scores = words[leading], scores[leading]
        if len(words) < n_words or scores[-1] <= eta[by_prior[0]] * weights[by_prior[0]]:
            more = np.setdiff1d(by_prior, counts.indices[first:end])
            words, scores = np.append(words, more), np.append(scores, eta[more] * weights[more])
            words = words[np.lexsort((words, -scores))[:n_words]]
        top.append(words)
    return np.array(top, np.int64)


def names(model: Model) -> list[str]:
    """Return each topic's name: the user's, or else the one suggested, or else its first words."""
    words = model.vocabulary.to_numpy()[top_words(model, NAME_WORDS)]
    labels = (model.outline.label((topic,)) for topic in range(model.n_topics))
    suggested = [
        label.name if label else ", ".join(own) for label, own in zip(labels, words, strict=True)
    ]
    return [model.names.get(topic, name) for topic, name in enumerate(suggested)]


def top_rows(model: Model, n: int, topics: slice = slice(None)) -> NDArray[np.int64]:
    """Return each topic's top documents' rows. Those with no words are left out."""
    documents = model.require_documents()
    has_words = np.diff(documents.corpus.offsets) > 0
    alpha = model.alpha.values[topics]
    n = min(n, int(has_words.sum()))
    floor, n_waiting = np.zeros(len(alpha)), 0  # the share that a later document must pass
    found: list[tuple[NDArray[Any], ...]] = []  # topics, rows and shares
    for part, mixes in model.mixes_in_pieces():
        shares = mixes[:, topics]
        places = np.flatnonzero((shares > floor) & has_words[part, None])
        rows, columns = np.divmod(places, len(alpha))
        found.append((columns, part.start + rows, shares.ravel()[places]))
        n_waiting += len(places)
        if n_waiting >= n * len(alpha) or part.stop == len(has_words):
            columns, rows, shares = map(np.concatenate, zip(*found, strict=True))
            order = np.lexsort((-shares, columns))
            firsts = np.searchsorted(columns[order], np.arange(len(alpha)))
            kept = order[(firsts[:, None] + np.arange(n)).ravel()]
            found, n_waiting = [(columns[kept], rows[kept], shares[kept])], 0
            floor = shares[kept[n - 1 :: n]]
    return found[0][1].reshape(len(alpha), n)


def top_documents(model: Model, topic: int, n: int) -> pd.DataFrame:
    topic, documents = model.topic(topic), model.require_documents()
    corpus, tokens = documents.corpus, np.diff(documents.corpus.offsets)
    rows = top_rows(model, whole_number(n, option("n"), 1), slice(topic, topic + 1))[0]
    shares = model.mixes(rows)[:, topic]
    excerpts = [corpus.excerpts[row] if corpus.excerpts else "" for row in rows]
    table = pd.DataFrame(
        {"id": corpus.ids[rows], "share": shares, "tokens": tokens[rows], "excerpt": excerpts}, rows
    )
    taken, metadata = {*table, "text"}, corpus.metadata.iloc[rows]
    for name in taken.intersection(metadata):
        free = name
        while free in taken or free in metadata:
            free += "_input"
        metadata = metadata.rename(columns={name: free})
    return table.join(metadata).assign(text=corpus.texts_at(rows))


def coefficient_table(model: Model) -> pd.DataFrame:
    """Return the covariates' coefficients. A merged topic has no single one, and gets NaN."""
    terms, units = list[str](), list[float]()
    for covariate in model.sources.covariates:
        if covariate.kind == "number":
            terms.append(f"{covariate.name} (per unit)")
            units.append(covariate.points[-1])
        else:
            values = covariate.levels or [f"{point:.2f}" for point in covariate.points]
            terms += [f"{covariate.name}: {value}" for value in values]
            units += [1] * len(values)
    table = np.empty((0, model.n_topics))
    if model.finer:
        table = np.full((len(terms), model.n_topics), np.nan)
    elif model.prior:
        table = model.prior.coefficients[:, : model.n_topics] / np.array(units)[:, None]
        table[:, list(model.prior.owners[model.n_topics :])] = np.nan
    return pd.DataFrame(table, pd.Index(terms, name="term")).rename_axis(columns="topic")
