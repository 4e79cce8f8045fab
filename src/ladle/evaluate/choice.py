"""Evidence for the number of topics, and a recommendation."""

import itertools
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from scipy.optimize import linear_sum_assignment

from ladle.corpus import Corpus
from ladle.corpus.alignment import as_corpus
from ladle.errors import LadleError, whole_number
from ladle.evaluate.diagnostics import coherence_of
from ladle.evaluate.perplexity import held_out_score
from ladle.evaluate.topics import similarities
from ladle.ingest.batches import renumbered
from ladle.model import MAX_ITER, MAX_SEED, MAX_TOPICS, TOL, Floats
from ladle.training.loop import Training
from ladle.training.starting import Recipe

_HELD_OUT = 0.2
_FEWEST_DOCUMENTS = 10
_NEGLIGIBLE, _MODEST = 0.01, 0.05  # gains in perplexity
_STEADIER = 0.05
_IN_USE = 0.2  # of an even share; with learned priors, topics that aren't needed wither


@dataclass(frozen=True)
class Choice:
    """`table` has a row for each K; `tied` lists those that do as well as `best`."""

    table: pd.DataFrame
    best: int
    reason: str
    tied: list[int]

    def __str__(self) -> str:
        return f"{self.table.round(3).to_string(index=False)}\n\n{self.reason}"


def choose(
    X: Any,
    n_topics: Iterable[int] = (10, 20, 40),
    *,
    n_seeds: int = 3,
    doc_topic_prior: float | None = None,
    topic_word_prior: float | None = None,
    max_iter: int = MAX_ITER,
    tol: float = TOL,
    sampler: str = "auto",
    partitions: int | str = "auto",
    n_jobs: int | None = -1,
    random_state: int | None = 0,
    verbose: bool = False,
) -> Choice:
    """Fit each number of topics with several seeds, on four fifths of the documents.

    The table has held-out perplexity, NPMI coherence and stability (the mean cosine between topics
    matched across seeds), each with its standard deviation; and how many topics hold a real share
    of the text. Other options are those of `LDA`.
    """
    if not isinstance(n_topics, Iterable):
        raise LadleError("n_topics must be a list of the numbers to compare, such as [10, 20, 40].")
    candidates = sorted({whole_number(k, "The number of topics", 1, MAX_TOPICS) for k in n_topics})
    if not candidates:
        raise LadleError("n_topics must name at least one number of topics.")
    n_seeds = whole_number(n_seeds, "n_seeds", 1)
    random = np.random.default_rng(
        None if random_state is None else whole_number(random_state, "The seed", 0, MAX_SEED)
    )
    recipe = partial(
        Recipe.checked,
        doc_topic_prior=doc_topic_prior,
        topic_word_prior=topic_word_prior,
        max_iter=max_iter,
        tol=tol,
        sampler=sampler,
        partitions=partitions,
    )
    for k in candidates:
        recipe(k, 0)
    train, test = _split(as_corpus(X), random)

    rows, lowest = [], []
    for k in candidates:
        scores: dict[str, list[float]] = {"perplexity": [], "coherence": []}
        topics, in_use = [], []
        for number, seed in enumerate(random.integers(2**32, size=n_seeds).tolist(), 1):
            if verbose:
                print(f"Fitting {k} topics, seed {number} of {n_seeds}", file=sys.stderr)
            model = Training(recipe(k, seed).start(train), n_jobs).run()
            scores["perplexity"].append(np.exp(-held_out_score(model, test, n_jobs)))
            scores["coherence"].append(float(np.mean(coherence_of(model)["npmi"])))
            topics.append(model.topic_word())
            in_use.append(np.count_nonzero(model.shares() >= _IN_USE / k))
        scores["stability"] = [_agreement(*pair) for pair in itertools.combinations(topics, 2)]
        row: dict[str, float] = {"n_topics": k}
        for name, values in scores.items():
            row[name] = float(np.mean(values)) if values else np.nan
            row[f"{name}_std"] = float(np.std(values, ddof=len(values) > 1)) if values else np.nan
        rows.append(row | {"topics_in_use": float(np.median(in_use))})
        lowest.append(min(scores["perplexity"]))
    return _recommend(pd.DataFrame(rows), np.array(lowest), n_seeds)


def _split(corpus: Corpus, random: np.random.Generator) -> tuple[Corpus, Corpus]:
    """Training and held-out documents. Words that training never sees are not scored."""
    lengths = np.diff(corpus.offsets)
    usable = np.flatnonzero(lengths)
    if len(usable) < _FEWEST_DOCUMENTS:
        raise LadleError(
            f"Choosing needs at least {_FEWEST_DOCUMENTS} documents with words. "
            "Long ones can be split."
        )
    is_held = np.zeros(len(corpus), bool)
    is_held[random.choice(usable, round(_HELD_OUT * len(usable)), replace=False)] = True
    train, test = (
        Corpus(
            corpus.words[np.repeat(part, lengths)],
            np.cumsum([0, *lengths[part]]),
            corpus.vocabulary,
        )
        for part in (~is_held, is_held)
    )
    seen = np.where(train.frequencies() > 0, np.arange(len(corpus.vocabulary)), -1)
    return train, Corpus(*renumbered(test.batches(), seen), corpus.vocabulary)


def _agreement(topics: Floats, others: Floats) -> float:
    alike = similarities(topics, others)
    return float(alike[linear_sum_assignment(alike, maximize=True)].mean())


def _recommend(table: pd.DataFrame, lowest: Floats, n_seeds: int) -> Choice:
    """The fewest topics that predict about as well as any, or nearly so and more repeatably."""
    counts, mean, spread, stability = (
        table[name].to_numpy() for name in ("n_topics", "perplexity", "perplexity_std", "stability")
    )
    leader = int(mean.argmin())
    noise = 2 * np.sqrt((spread**2 + spread[leader] ** 2) / n_seeds)
    is_tied = mean - mean[leader] <= np.maximum(_NEGLIGIBLE * mean[leader], noise)
    is_tied |= lowest <= (1 + _NEGLIGIBLE) * mean[leader]  # one seed may be stuck in a poor mode
    is_steadier = (lowest <= (1 + _MODEST) * mean[leader]) & (
        stability >= stability[leader] + _STEADIER
    )
    in_use = table["topics_in_use"][leader]
    is_enough = (counts >= 0.9 * in_use) & (in_use <= 0.75 * counts[leader])
    chosen = int(np.argmax(is_tied | is_steadier | is_enough))
    best = int(counts[chosen])
    tied = [int(k) for k in counts[is_tied] if k != best] if is_tied[chosen] else []
    if tied:
        reason = (
            f"Perplexity doesn't separate {best} topics from {' or '.join(map(str, tied))}. "
            f"{best} is the fewest, so the simplest to read."
        )
    elif chosen != leader and is_enough[chosen]:
        reason = (
            f"Fits of {counts[leader]} topics predict best, but use only {in_use:.0f} of them, "
            f"so {best} are enough."
        )
    elif chosen != leader:
        reason = (
            f"{counts[leader]} topics predict held-out words only "
            f"{1 - mean[leader] / mean[chosen]:.1%} better than "
            f"{best}, whose topics recur more from seed to seed ({stability[chosen]:.2f} "
            f"against {stability[leader]:.2f})."
        )
    else:
        reason = f"{best} topics predict held-out words best."
        if chosen == len(counts) - 1:
            reason += (
                " It is the most that was tried, so more may do better; fewer are easier to read."
            )
    return Choice(table, best, reason, tied)
