"""Carries people's codes over to another corpus that has the same texts."""

import hashlib

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ladle.core.tallies import Integers
from ladle.corpus import Corpus
from ladle.corpus.coding import Coding
from ladle.counting.features import texts_of
from ladle.errors import warn
from ladle.model import Model

Keys = NDArray[np.uint64]
_TEXTS_AT_ONCE = 20_000


def keys_of(corpus: Corpus) -> Keys:
    """Know each document by its text, since ids may be row numbers; and copies by their order."""
    digests = bytearray()
    for first in range(0, len(corpus), _TEXTS_AT_ONCE):
        for text in texts_of(corpus, range(first, min(first + _TEXTS_AT_ONCE, len(corpus)))):
            digests += hashlib.blake2b(text.encode(errors="replace"), digest_size=8).digest()
    keys = pd.Series(np.frombuffer(digests, "<u8"))
    return np.asarray(keys.to_numpy() + keys.groupby(keys).cumcount().to_numpy(np.uint64))


def places_of(keys: Keys, among: Keys) -> Integers:
    """Return each key's place among the others, or -1."""
    return np.asarray(pd.Index(among).get_indexer(pd.Index(keys)), np.int64)


def carried(earlier: Model, corpus: Corpus) -> Coding | None:
    """Return a model's codes for a corpus, or None if that lacks most of the coded texts."""
    if earlier.coding is None:
        return None
    places = places_of(keys_of(earlier.require_documents().corpus), keys_of(corpus))
    worked_on = np.union1d(earlier.coding.rows, earlier.coding.drawn_rows())
    if len(worked_on) and np.mean(places[worked_on] >= 0) < 0.5:
        warn("The earlier model's codes are of other texts, so they are not carried over.")
        return None
    if n_lost := int(np.sum(places[earlier.coding.rows] < 0)):
        warn("{n:,} of the earlier model's coded texts are not among these texts.", n=n_lost)
    return earlier.coding.moved(places, len(corpus))
