"""Which words a group of documents uses more than the other groups do, within each topic."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
import scipy
from numpy.typing import NDArray

from ladle.core.tallies import Floats
from ladle.errors import LadleError, whole_number
from ladle.evaluate import columns
from ladle.evaluate.clusters import Clusters, units_of
from ladle.evaluate.comparisons import Comparison
from ladle.evaluate.cross_fitting import cross_fitted, needs_cross_fitting
from ladle.evaluate.regression import q_values_of
from ladle.evaluate.tables import Table
from ladle.evaluate.topics import names
from ladle.locales import NOTHING, Message, option, say, together
from ladle.model import Model
from ladle.options.groups import Question
from ladle.runtime.memory import require_memory
from ladle.runtime.progress import activity, advance

Integers = NDArray[np.int64]

MOST_GROUPS = 60
FEWEST_CLUSTERS = 5  # that use a word within a topic, for it to be tested
_PRIOR_TOKENS = 10  # of each word, spread over the groups as the topic's tokens are
_N_PERIODS = 3  # early, middle and late
_LEAST_FOR_CENTURIES = 150  # years
_COLUMNS = ["topic", "name", "group", "word", "count", "log_odds", "q_value"]


@activity("Comparing words", "topics")
def words_by(model: Model, comparison: Comparison, n_words: int) -> Table:
    groups, clusters = comparison.groups, comparison.clusters
    n_words, labels = whole_number(n_words, option("n_words"), 1), groups.labels
    n_groups = len(groups.known)
    if not 2 <= n_groups <= MOST_GROUPS:
        cure = (
            say(" Give {option[period='decade']}, or {option[periods]}.")
            if groups.positions
            else ""
        )
        raise LadleError(
            "{name!r} has {n_groups:,} values, and words are compared among 2 to {most_groups} "
            "groups.{cure}",
            name=groups.name,
            n_groups=n_groups,
            most_groups=MOST_GROUPS,
            cure=cure,
        )
    # A unit is the part of a cluster that is in one group.
    codes = np.where(groups.codes < 0, n_groups, groups.codes)
    keys, units = np.unique(codes << 32 | clusters.codes, return_inverse=True)
    group_of = keys >> 32
    found = []
    for topic, counts in enumerate(_counts_by_topic(model, units, len(keys))):
        counts, known = counts[group_of < n_groups], group_of[group_of < n_groups]
        found += [table.assign(topic=topic) for table in _compared(counts, known, n_groups)]
        advance(1, "topics")
    table = pd.concat(found, ignore_index=True)
    table["q_value"] = q_values_of(table["p_value"].to_numpy(float))
    table = table[table["log_odds"] > 0].sort_values(["topic", "group", "p_value", "word"])
    table = table.groupby(["topic", "group"]).head(n_words).reset_index(drop=True)
    table = table.assign(
        name=np.array(names(model), object)[table["topic"]],
        group=pd.Series(labels[:n_groups]).to_numpy()[table["group"]],
        word=model.vocabulary[table["word"]],
    )[_COLUMNS]
    n_missing = int((groups.codes == n_groups).sum())
    described = _description(groups.name, clusters, n_missing)
    named = columns.TOPIC, columns.NAME, columns.GROUP, columns.WORD, columns.Q_VALUE
    return Table.of(say("Words by group"), table, named, described)


def usual_periods(times: Sequence[float]) -> Question:
    """Choose a few periods for these times, since words are compared only among large groups."""
    if times[-1] - times[0] >= _LEAST_FOR_CENTURIES:
        return Question(period="century")
    return Question(periods=min(_N_PERIODS, len(times)))


def _description(by: str, clusters: Clusters, n_missing: int) -> Message:
    left_out = say("{n:,} documents in no group were left out.", n=n_missing)
    method = say(
        "Each group of {by} is set against all the others, within the topic's own tokens. The "
        "tests treat the {units} as independent, and hold nothing else equal.",
        by=by,
        units=units_of(clusters.name),
    )
    return together([method, left_out if n_missing else NOTHING])


def _counts_by_topic(model: Model, units: Integers, n_units: int) -> Iterator[Any]:
    """Yield each topic's counts of units x words, in the last or the cross-fitted state."""
    documents = model.require_documents()
    corpus = documents.corpus
    state = cross_fitted(model) if needs_cross_fitting(model.sources) else documents
    assignments = state.assignments
    require_memory(
        24 * len(assignments), say("Comparing words"), say("Use a machine with more memory.")
    )
    order = np.argsort(assignments, kind="stable")
    for tokens in np.split(order, np.bincount(assignments, minlength=model.n_topics).cumsum()[:-1]):
        cells = units[np.searchsorted(corpus.offsets, tokens, "right") - 1], corpus.words[tokens]
        yield scipy.sparse.csr_array((np.ones(len(tokens)), cells), (n_units, corpus.n_words))


def _compared(counts: Any, group_of: Integers, n_groups: int) -> Iterator[pd.DataFrame]:
    """Yield a table for each group, with a row for each word that can be tested."""
    sizes = counts.sum(axis=1)
    words = np.flatnonzero(np.bincount(counts.indices) >= FEWEST_CLUSTERS)
    cells = counts[:, words].tocoo()
    totals, n_tokens = cells.sum(axis=0), max(1, sizes.sum())
    rates = totals / n_tokens
    expected = rates[cells.col] * sizes[cells.row]
    residuals = cells.data - expected
    # A unit without the word has a small negative residual. Only the sum of their squares is kept.
    others = rates**2 * np.square(sizes).sum() - np.bincount(cells.col, expected**2, len(words))
    for group in range(n_groups):
        part = float(np.clip(sizes[group_of == group].sum() / n_tokens, 1e-9, 1 - 1e-9))
        own = np.bincount(cells.col, cells.data * (group_of[cells.row] == group), len(words))
        log_odds = _log_odds(own, part, rates, n_tokens)
        log_odds -= _log_odds(totals - own, 1 - part, rates, n_tokens)
        p_values = _tail_chance(own - part * totals, part, residuals, cells.col, others)
        found = {"word": words, "count": own.astype(np.int64), "log_odds": log_odds.round(9)}
        yield pd.DataFrame(found | {"p_value": p_values, "group": group})


def _log_odds(counts: Any, part: float, rates: Floats, n_tokens: float) -> Floats:
    """Return each word's log odds in a part of a topic, shrunk towards its rate in the whole."""
    prior = _PRIOR_TOKENS / 2
    shrunk = np.minimum((counts + prior) / (part * n_tokens + prior / rates), 1 - 1e-9)
    return np.asarray(np.log(shrunk / (1 - shrunk)))


def _tail_chance(
    excess: Floats, chance: float, residuals: Floats, words: Integers, others: Floats
) -> Floats:
    """Return the chance of this excess of each word, if units join the group by `chance`.

    A normal approximation would find too much, since a few documents often hold most of a word.
    This is Chernoff's bound at the best of a few tilts, with half of the saddlepoint correction.
    """
    spread, n_words = chance * (1 - chance), len(excess)
    variances = spread * (np.bincount(words, residuals**2, n_words) + others)
    usual_tilts = np.maximum(0, excess) / np.maximum(variances, 1e-9)
    is_used = (excess > 0)[words]
    residuals, words = residuals[is_used], words[is_used]
    log_bound, best = np.zeros((2, n_words))
    for factor in 0.03, 0.1, 0.25, 0.5, 0.75, 1, 1.5:
        tilts = factor * usual_tilts
        tilted = tilts[words] * residuals
        cumulants = np.logaddexp(np.log1p(-chance), np.log(chance) + tilted) - chance * tilted
        total = np.bincount(words, cumulants, n_words) + spread * others * tilts**2 / 2
        best = np.where(total - tilts * excess < log_bound, tilts, best)
        log_bound = np.minimum(log_bound, total - tilts * excess)
    joins = scipy.special.expit(scipy.special.logit(chance) + best[words] * residuals)
    curvatures = np.bincount(words, joins * (1 - joins) * residuals**2, n_words) + spread * others
    correction = np.maximum(1, best * np.sqrt(2 * np.pi * np.maximum(0, curvatures)) / 2)
    return np.asarray(np.exp((log_bound - np.log(correction)).round(9)))
