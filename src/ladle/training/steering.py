"""From a codebook to a starting point whose named topics are held to their keywords."""

from collections.abc import Sequence
from itertools import chain, combinations
from typing import NamedTuple

import numpy as np

from ladle.corpus import Corpus, lookup
from ladle.errors import LadleError, warn
from ladle.locales import listed, say
from ladle.readers.codebook import Codebook

_CLEAR_LEAD = 0.05  # in mean NPMI
_SAMPLE_TOKENS = 4_000_000


class Steered(NamedTuple):
    corpus: Corpus  # with the keywords that are phrases or were pruned
    words: dict[str, tuple[int, ...]]  # by name


def check_room(readings: Sequence[Codebook], n_topics: int) -> None:
    if (n_named := min(map(len, readings))) > n_topics:
        raise LadleError(
            "The keywords name {n_named} topics, which is more than the {n_topics} asked "
            "for. Ask for at least {n_named}; those beyond them are free.",
            n_named=n_named,
            n_topics=n_topics,
        )
    if len(readings) == 1 and (
        bare := [repr(name) for name, words in readings[0].items() if not words]
    ):
        raise LadleError(
            "These topics have no keyword: {names}. Give each some.", names=listed(bare, 10)
        )


def steered(readings: Sequence[Codebook], corpus: Corpus, n_topics: int) -> Steered:
    codebook = readings[0] if len(readings) == 1 else _likelier(readings, corpus)
    check_room([codebook], n_topics)
    codebook = {name: lookup.expanded(words, corpus) for name, words in codebook.items()}
    entries = list(dict.fromkeys(chain.from_iterable(codebook.values())))
    corpus = lookup.keeping(entries, corpus)
    ids = _ids(entries, corpus)
    words = {
        name: tuple(dict.fromkeys(ids[entry] for entry in listed if entry in ids))
        for name, listed in codebook.items()
    }
    if bare := [name for name, found in words.items() if not found]:
        missing = lookup.explained([entry for name in bare for entry in codebook[name]], corpus)
        raise LadleError(
            "No keyword of {names} occurs in the documents: {missing}. Check the spelling "
            "and the commas between words, or leave the topic out.",
            names=listed(list(map(repr, bare)), 10),
            missing=missing,
        )
    if absent := [entry for entry in entries if entry not in ids]:
        warn(
            "These keywords never occur, and are left out: {words}.",
            words=lookup.explained(absent, corpus),
        )
    return Steered(corpus, words)


def _ids(entries: Sequence[str], corpus: Corpus) -> dict[str, int]:
    occurring = np.flatnonzero(corpus.frequencies()).tolist()
    columns = dict(zip(corpus.vocabulary[occurring], occurring, strict=True))
    forms = lookup.forms_of(entries, corpus)
    return {entry: columns[form] for entry, form in forms.items() if form in columns}


def _likelier(readings: Sequence[Codebook], corpus: Corpus) -> Codebook:
    """Choose between a table's rows and its columns, by whose words share documents."""
    scores = [_coherence(codebook, corpus) for codebook in readings]
    if np.ptp(scores) < _CLEAR_LEAD:
        raise LadleError(
            "The table of keywords could have a topic in each row or in each column. "
            "Put a topic in each row, under the headings topic and keywords."
        )
    best = int(np.argmax(scores))
    warn(
        "The table of keywords has no headings. It was read with a topic in each {line}, since "
        "those words share documents.",
        line=(say("row"), say("column"))[best],
    )
    return readings[best]


def _coherence(codebook: Codebook, corpus: Corpus) -> float:
    """Return the mean NPMI of each topic's first keywords, with chance or less as 0."""
    lists = [words[:20] for words in list(codebook.values())[:50]]
    ids = _ids(list(chain.from_iterable(lists)), corpus)
    batch = next(corpus.batches(_SAMPLE_TOKENS))
    documents, n_documents = batch.documents(), len(batch.lengths)
    holders = {entry: set(documents[batch.ids == word].tolist()) for entry, word in ids.items()}

    def npmi(*pair: str) -> float:
        first, second = (holders.get(entry, set()) for entry in pair)
        if not 0 < (both := len(first & second)) < n_documents:
            return 0
        lift = both * n_documents / (len(first) * len(second))
        return float(max(0, np.log(lift) / np.log(n_documents / both)))

    return float(np.mean([npmi(*pair) for words in lists for pair in combinations(words, 2)] or 0))
