"""The copies of a document beyond the first few. The chain leaves them out, so they shape no topic.

Each then takes the topics of a copy that was sampled, and is counted like any other document.
"""

from collections import defaultdict
from collections.abc import Callable, Hashable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ladle.core.tallies import Integers
from ladle.core.tokens import Tokens

MOST_COPIES = 3
_SHORT_ANSWER = 20  # bytes; people who type "Too expensive" agree, and have copied nothing


def is_short(text: str) -> bool:
    return len(text) <= _SHORT_ANSWER and len(text.encode(errors="ignore")) <= _SHORT_ANSWER


class Copies(NamedTuple):
    rows: Integers  # ascending
    sampled: Integers  # for each, an earlier row with the same words

    @classmethod
    def among(cls, tokens: Tokens, kind_of: Callable[[int], Hashable | None]) -> "Copies":
        """Find documents with equal words and of equal kind. One of the kind None is no copy."""
        alike, found = defaultdict[Hashable, list[int]](list), list[tuple[int, int]]()
        for row in _often_alike(tokens).tolist():
            if (kind := kind_of(row)) is None:
                continue
            words = tokens.words[tokens.offsets[row] : tokens.offsets[row + 1]]
            if len(earlier := alike[words.tobytes(), kind]) < MOST_COPIES:
                earlier.append(row)
            else:
                found.append((row, earlier[row % MOST_COPIES]))
        return cls(*np.array(found, np.int64).reshape(-1, 2).T)

    def is_sampled(self, n_documents: int) -> NDArray[np.bool_]:
        return np.asarray(self.sources(n_documents) == np.arange(n_documents))

    def sources(self, n_documents: int) -> Integers:
        """Return the row whose topics each document takes. For most, that is their own."""
        sources = np.arange(n_documents)
        sources[self.rows] = self.sampled
        return sources


def _often_alike(tokens: Tokens) -> Integers:
    """Find the rows that may have more than a few copies, by a sum of random numbers for words."""
    numbers = np.random.default_rng(0).integers(2**64, size=tokens.n_words, dtype=np.uint64)
    sums = []
    for batch in tokens.batches():
        so_far = np.zeros(len(batch.ids) + 1, np.uint64)
        np.cumsum(numbers[batch.ids], out=so_far[1:])
        sums.append(np.diff(so_far[np.append(0, batch.lengths.cumsum())]))
    ordered = np.sort(keys := np.concatenate(sums))
    often = ordered[MOST_COPIES:][ordered[MOST_COPIES:] == ordered[:-MOST_COPIES]]
    return np.flatnonzero(np.isin(keys, often))
