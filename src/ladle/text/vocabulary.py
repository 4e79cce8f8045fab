"""Chooses which words to keep, by how many documents hold them."""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ladle.core.tokens import Batch, only_documents
from ladle.errors import LadleError
from ladle.locales import option
from ladle.options.text import TextOptions

Integers = NDArray[np.int64]
_MIN_DF_FROM = {5: 10_000, 4: 10_000, 3: 2000, 2: 0}  # the fewest documents for each default
_FEW_DOCUMENTS = 50  # below this, no word is cut for its frequency unless asked
_MOST_LOST = 0.3  # a default limit is relaxed if it would remove more of the tokens


class Selection(NamedTuple):
    keep: NDArray[np.bool_]
    too_common: NDArray[np.bool_]
    counts: Integers
    min_df: int
    max_df: int


def count_words(n_words: int, batches: Iterable[Batch]) -> tuple[Integers, Integers, int]:
    """Return each word's tokens, the documents that hold each word, and the number of documents."""
    counts, spread = np.zeros((2, n_words), np.int64)
    n_documents = 0
    for batch in batches:
        np.add.at(counts, batch.ids, 1)
        pairs = np.sort(batch.documents() << 32 | batch.ids)
        np.add.at(spread, pairs[np.diff(pairs, prepend=-1) > 0] & 0xFFFFFFFF, 1)
        n_documents += len(batch.lengths)
    return counts, spread, n_documents


def in_documents(limit: float, n_documents: int) -> float:
    """Convert a limit to documents. A whole number counts them, and any other is a share."""
    return limit if isinstance(limit, int) else limit * n_documents


def commonest_first(words: Sequence[str], counts: Integers, among: NDArray[np.bool_]) -> list[int]:
    return sorted(np.flatnonzero(among).tolist(), key=lambda w: (-counts[w], words[w]))


def select_words(
    words: Sequence[str],
    batches: Iterable[Batch],
    options: TextOptions,
    kept: Collection[str] = (),
    named: Collection[str] = (),
    is_pasted: NDArray[np.bool_] | None = None,
) -> Selection:
    """Prune the words. The `kept` ones stay, and the `named` ones if they meet a given min_df.

    The default min_df counts no document that `is_pasted`.
    """
    counts, spread, n_documents = count_words(len(words), batches)
    is_kept, is_named = (
        np.array([word in some for word in words]) & (counts > 0) for some in (kept, named)
    )

    def is_gentle(lost: NDArray[np.bool_]) -> bool:
        return n_documents >= _FEW_DOCUMENTS and counts[lost].sum() <= _MOST_LOST * counts.sum()

    own_spread = spread
    if options.min_df is None:
        if is_pasted is not None and is_pasted.any():
            own_spread = count_words(len(words), only_documents(batches, ~is_pasted))[1]
        tried = [n for n, needed in _MIN_DF_FROM.items() if n_documents >= needed]
        least = next((n for n in tried if is_gentle(own_spread < n)), 1)
    else:
        least = max(1, int(np.ceil(in_documents(options.min_df, n_documents))))
    if options.max_df is None:
        shares = (int(share * n_documents) for share in (0.6, 0.8, 0.95))
        most = next((n for n in shares if n >= least and is_gentle(spread > n)), n_documents)
    else:
        most = int(in_documents(options.max_df, n_documents))
        least = 1 if options.min_df is None and least > most else least

    is_spared = is_kept | (is_named & (spread >= (1 if options.min_df is None else least)))
    keep = (own_spread >= least) & (spread <= most) | is_spared
    if not keep.any() and spread.max() < least:
        raise LadleError(
            "No word is left after {min_df}: none is in {least:,} documents. Lower it.",
            min_df=option("min_df", options.min_df),
            least=least,
        )
    if not keep.any():
        raise LadleError(
            "No word is left after {max_df}: every word that {option[min_df]} keeps is in more "
            "than {most:,} documents. Raise {option[max_df]}, or lower {option[min_df]}.",
            max_df=option("max_df", options.max_df),
            most=most,
        )
    if options.max_features is not None:
        room = max(0, options.max_features - int(is_kept.sum()))
        keep[commonest_first(words, counts, keep & ~is_kept)[room:]] = False
    return Selection(keep, (spread > most) & ~is_spared, counts, least, most)
