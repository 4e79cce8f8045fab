"""Tells whether documents that are to be added to a corpus are in it already."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ladle.corpus.corpus import Corpus
from ladle.errors import LadleError, warn
from ladle.locales import listed
from ladle.text.cells import cell_text

_SAME_BATCH_FROM = 0.9  # of the texts that a batch has just once
_LEAST_TOKENS = 8  # in those; a few short answers can come again by chance


def are_new(old: Corpus, added: Corpus, batch_ends: Sequence[int]) -> bool:
    """Tell whether documents are new. If `old` has them all, warn; if only some, raise."""
    ours, theirs, has_words = _contents(old), _contents(added), np.diff(added.offsets) > 0
    is_present = np.zeros(len(added), bool)
    if not added.has_row_numbers:
        is_present |= _paired(theirs, added.ids).isin(_paired(ours, old.ids))
    for first, end in pairwise(sorted({0, *batch_ends, len(old)})):
        if _comes_again(old, np.arange(first, end), ours, added, theirs):
            is_present |= theirs.isin(ours[first:end])
    if not is_present[has_words].any():
        return True
    if not is_present[has_words].all() or len(added) > len(old):
        ids = listed(list(map(str, added.ids[is_present & has_words])), 5)
        raise LadleError(
            "The model already has {n_present:,} of these {n_added:,} documents ({ids}), and they "
            "would count twice. Add only the new ones.",
            n_present=is_present.sum(),
            n_added=len(added),
            ids=ids,
        )
    warn(
        "The model already has all {n_added:,} of these documents, so none is added.",
        n_added=len(added),
    )
    return False


def _comes_again(
    old: Corpus,
    batch: NDArray[np.int64],
    ours: "pd.Index[Any]",
    added: Corpus,
    theirs: "pd.Index[Any]",
) -> bool:
    """Whether these rows of `old` are among the added ones. `ours` and `theirs` are `_contents`."""
    lengths = old.offsets[batch + 1] - old.offsets[batch]
    is_single = ~ours[batch].duplicated(keep=False) & (lengths > 0)
    rows = batch[is_single]
    if (
        lengths[is_single].sum() < _LEAST_TOKENS
        or ours[rows].isin(theirs).mean() < _SAME_BATCH_FROM
    ):
        return False
    # The same texts with other metadata in every column are other rows.
    shared = old.metadata.columns.intersection(added.metadata.columns)
    return shared.empty or any(
        _paired(ours[rows], old.metadata[name].iloc[rows])
        .isin(_paired(theirs, added.metadata[name]))
        .mean()
        >= _SAME_BATCH_FROM
        for name in shared
    )


def _contents(corpus: Corpus) -> "pd.Index[Any]":
    """Return what to compare for each document: the start of its text, or else its counts."""
    if corpus.excerpts:
        return pd.Index(corpus.excerpts, dtype=object)
    return pd.Index([bag for batch in corpus.batches() for bag in batch.bags()], dtype=object)


def _paired(contents: "pd.Index[Any]", values: Any) -> "pd.Index[Any]":
    pairs = zip(contents, map(cell_text, values), strict=True)
    return pd.Index(list(pairs), dtype=object, tupleize_cols=False)
