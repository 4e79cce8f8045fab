"""The table with a row for each topic. Every output chooses its columns from this one."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ladle.core.tallies import Floats
from ladle.evaluate import columns, topic_similarity
from ladle.evaluate.coherence import N_WORDS, usable_c_v
from ladle.evaluate.reliability import HIGH_FROM, LOW_BELOW, reliability, source_of_reliability
from ladle.evaluate.sharing import coherence_of
from ladle.evaluate.tables import Column, Table
from ladle.evaluate.topics import names, top_words, words_by_language
from ladle.locales import NOTHING, Message, listed, say, together
from ladle.model.fitted import Model
from ladle.runtime.progress import activity

LISTING = columns.TOPIC, columns.NAME, columns.SHARE, columns.WORDS
DIAGNOSTICS = (
    *(columns.TOPIC, columns.NAME, columns.SHARE, columns.NPMI, columns.UMASS, columns.C_V),
    *(columns.EXCLUSIVITY, columns.CLOSEST, columns.SIMILARITY, columns.RELIABILITY),
)
POOR_NAME = say("Few of its texts have the words of its name, so check that it fits.")
_N_NEAREST = 4  # topics that a page lists beside each one
_NEAR_DUPLICATE = 0.8  # cosine between two topics that a reader would take for one
_TINY_SHARE = 0.05  # of an even share; such a topic has hardly any words of its own
_MOSTLY_KEYWORDS = 0.5  # of its tokens; such a topic has found little beyond what it was told


@activity("Measuring the topics")
def topic_table(
    model: Model, chosen: Sequence[Column] = LISTING, n_words: int = 10, relevance: float = 1.0
) -> Table:
    """Measure the chosen columns. `n_words` and `relevance` are those of `top_words`."""
    top = top_words(model, n_words, relevance)
    words = model.vocabulary.to_numpy()[top]

    def coherence(name: str) -> "pd.Series[float]":
        return pd.Series(coherence_of(model, name))

    measures: dict[Column, Callable[[], Any]] = {
        columns.TOPIC: lambda: range(model.n_topics),
        columns.NAME: lambda: names(model),
        columns.SHARE: model.shares,
        columns.SHARE_UNLESS_CODE: lambda: _shares_beside_names(model),
        columns.N_LED: lambda: _n_led(model),
        columns.WORDS: words.tolist,
        columns.WEIGHTED_WORDS: lambda: list(map(_weighted, words, model.probabilities(top))),
        columns.NPMI: lambda: coherence("npmi"),
        columns.UMASS: lambda: coherence("umass"),
        columns.C_V: lambda: coherence("c_v"),
        columns.USABLE_C_V: lambda: usable_c_v(coherence("c_v"), coherence("npmi")),
        columns.EXCLUSIVITY: lambda: _exclusivity(model),
        columns.CLOSEST: lambda: model.cached(nearest)[0][:, 0] if model.n_topics > 1 else [-1],
        columns.SIMILARITY: lambda: model.cached(nearest)[1].max(axis=1, initial=0),
        columns.RELIABILITY: lambda: reliability(model),
        columns.CAUTIONS: lambda: list(_cautions(model)),
    }
    notes = source_of_reliability(model) if columns.RELIABILITY in chosen else NOTHING
    found = {column: measures[column]() for column in chosen}
    if columns.WORDS in chosen or columns.WEIGHTED_WORDS in chosen:
        by_language = words_by_language(model, n_words, relevance)
        found |= {columns.words_in(code): own for code, own in by_language.items()}
    return Table(say("Topics"), found, notes)


def narrowed(table: Table, model: Model) -> Table:
    """Leave out the words of all languages together, where each language has a column."""
    if model.languages is None:
        return table
    return table._replace(columns={c: v for c, v in table.columns.items() if c.name != "words"})


def sizes_of(model: Model) -> tuple[Column, ...]:
    """Return the columns that tell a reader how large each topic is."""
    if model.topics_named_as_codes():
        return (columns.SHARE_UNLESS_CODE,)
    can_count = not model.has_codes and (model.documents or model.checks)
    return (columns.SHARE, columns.N_LED) if can_count else (columns.SHARE,)


def _shares_beside_names(model: Model) -> Floats:
    shares = model.shares().copy()
    shares[model.topics_named_as_codes()] = np.nan
    return shares


def _n_led(model: Model) -> Sequence[int]:
    if model.checks and model.documents is None:
        return model.checks.n_led
    return list(np.bincount(model.top_topics[model.is_placed], minlength=model.n_topics).tolist())


def nearest(model: Model) -> tuple[NDArray[np.int64], Floats]:
    return topic_similarity.nearest(model, _N_NEAREST)


def _weighted(words: Sequence[str], probabilities: Floats) -> Message:
    return listed(map("{} ({:.3f})".format, words, probabilities))


def _exclusivity(model: Model) -> Floats:
    top, weights = top_words(model, N_WORDS), 1 / model.masses
    in_all = weights @ model.counts + weights.sum() * model.eta.of(slice(None))
    return np.asarray((model.probabilities(top) / in_all[top]).mean(axis=1))


def _cautions(model: Model) -> Iterator[Message]:
    for topic, row in enumerate(topic_table(model, DIAGNOSTICS).frame().to_dict("records")):
        label = None if topic in model.names else model.outline.label((topic,))
        of_name = POOR_NAME if label and label.fits_poorly else NOTHING
        yield together([_cautions_on(row, model.n_topics, _keyword_share(model, topic)), of_name])


def _cautions_on(row: Mapping[Any, Any], n_topics: int, keyword_share: float) -> Message:
    found = []
    if keyword_share >= _MOSTLY_KEYWORDS:
        found.append(
            say(
                "It holds little besides its keywords, which are {keyword_share:.0%} of "
                "its tokens.",
                keyword_share=keyword_share,
            )
        )
    if row["share"] < _TINY_SHARE / n_topics:
        found.append(say("It holds almost no words."))
    if row["reliability"] < LOW_BELOW:
        found.append(say("It may not come back under another seed."))
    # In short texts even a good topic's words seldom meet, so one that comes back is not flagged.
    if row["npmi"] < 0 and not row["reliability"] >= HIGH_FROM:
        found.append(
            say("Its top words seldom appear in the same document, so it may not be one subject.")
        )
    if row["similarity"] >= _NEAR_DUPLICATE:
        other = row["closest"]
        found.append(say("It is nearly a duplicate of topic {other}.", other=other))
    return together(found)


def _keyword_share(model: Model, topic: int) -> float:
    """Return the keywords' share of the topic's tokens. It is 1 for an empty steered topic."""
    if not (words := list(model.keywords.by_topic.get(topic, ()))):
        return 0
    total = model.word_sums[:, topic].sum(dtype=np.float64)
    return float(model.word_sums[words, topic].sum(dtype=np.float64) / total) if total else 1
