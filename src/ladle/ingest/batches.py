"""Walks through a corpus's word ids a batch at a time, so that they can stay on disk."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ladle.ingest.text.cutting import Batch
from ladle.memory import unload

Join = Callable[[Iterable[NDArray[np.int32]]], NDArray[np.int32]]

BATCH_TOKENS = 1 << 19


def batches_of(
    words: NDArray[np.int32], offsets: NDArray[np.int64], n_tokens: int = BATCH_TOKENS
) -> Iterator[Batch]:
    """Whole documents, about `n_tokens` at a time; at least one batch."""
    n_documents = len(offsets) - 1
    marks = np.searchsorted(offsets, range(n_tokens, len(words), n_tokens))
    cuts = sorted({0, *marks.tolist()} - {n_documents}) or [0]
    for first, end in zip(cuts, [*cuts[1:], n_documents], strict=True):
        yield Batch(words[offsets[first] : offsets[end]], np.diff(offsets[first : end + 1]))
        unload(words)


def renumbered(
    batches: Iterable[Batch], renumber: NDArray[Any], join: Join | None = None
) -> tuple[NDArray[np.int32], NDArray[np.int64]]:
    """Words and offsets under new ids. Words whose new id is -1 are left out."""
    lengths = [np.zeros(1, np.int64)]

    def parts() -> Iterator[NDArray[np.int32]]:
        for batch in batches:
            ids = renumber[batch.ids].astype(np.int32, copy=False)
            kept = Batch(ids, batch.lengths).kept(ids >= 0)
            lengths.append(kept.lengths)
            yield kept.ids

    words = join(parts()) if join else np.concatenate(list(parts()))
    return words, np.cumsum(np.concatenate(lengths))
