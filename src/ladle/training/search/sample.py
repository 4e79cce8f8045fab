"""The part of a corpus that the search looks at, so that its cost has a bound."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ladle.core.tokens import Tokens
from ladle.runtime.memory import unload

_FEWEST_DOCUMENTS = 2000  # if fewer would fill the sample, long ones are thinned instead
_DOCUMENTS_AT_ONCE = 1000


class Sample(NamedTuple):
    """Documents that have words, in a vocabulary of just the words that they have."""

    corpus: Tokens
    words: NDArray[np.int64]  # each one's place in the whole vocabulary


def draw_sample(corpus: Tokens, size: int | None, random: np.random.Generator) -> Sample:
    """Draw about `size` tokens. With None, the sample has all of them, in their order."""
    lengths = np.diff(corpus.offsets)
    documents = np.flatnonzero(lengths)
    tokens, kept = corpus.words, lengths[documents]
    if size is not None:
        wanted = max(_FEWEST_DOCUMENTS, len(documents) * size // len(tokens))
        documents = np.sort(random.choice(documents, min(wanted, len(documents)), replace=False))
        share = min(1, size / lengths[documents].sum())
        kept = np.ceil(share * lengths[documents]).astype(np.int64)
        cuts = range(_DOCUMENTS_AT_ONCE, len(documents), _DOCUMENTS_AT_ONCE)
        parts = zip(np.split(documents, cuts), np.split(kept, cuts), strict=True)
        tokens = np.concatenate([_evenly_spaced(corpus, *part) for part in parts])
    is_present = np.bincount(tokens) > 0
    renumber = (np.cumsum(is_present) - 1).astype(np.int32)
    part = Tokens(renumber[tokens], np.concatenate([[0], np.cumsum(kept)]), int(is_present.sum()))
    return Sample(part, np.flatnonzero(is_present))


def _evenly_spaced(
    corpus: Tokens, documents: NDArray[np.int64], kept: NDArray[np.int64]
) -> NDArray[np.int32]:
    starts = corpus.offsets[documents]
    owners = np.repeat(np.arange(len(documents)), kept)
    places = np.arange(len(owners)) - (np.cumsum(kept) - kept)[owners]
    lengths = corpus.offsets[documents + 1] - starts
    tokens: NDArray[np.int32] = corpus.words[
        starts[owners] + places * lengths[owners] // kept[owners]
    ]
    unload(corpus.words)
    return tokens
