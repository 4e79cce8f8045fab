"""Documents as word ids. They are read a batch at a time, so that they can stay on disk."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ladle.errors import LadleError
from ladle.runtime.memory import pieces, unload

Join = Callable[[Iterable[NDArray[np.int32]]], NDArray[np.int32]]

BATCH_TOKENS = 1 << 19


class Batch(NamedTuple):
    """Documents as one run of ids."""

    ids: NDArray[np.int32]
    lengths: NDArray[np.int64]

    def documents(self) -> NDArray[np.int64]:
        return np.repeat(np.arange(len(self.lengths)), self.lengths)

    def bags(self) -> list[bytes]:
        """Return each document's words in a form that is equal for the same words in any order."""
        return [np.sort(ids).tobytes() for ids in np.split(self.ids, self.lengths.cumsum()[:-1])]

    def has_word_order(self) -> bool:
        """Tell text from counts, whose documents list their words in the vocabulary's order."""
        return bool(((np.diff(self.ids) < 0) & (np.diff(self.documents()) == 0)).any())

    def kept(self, keep: NDArray[np.bool_]) -> "Batch":
        places = np.flatnonzero(keep)
        lengths = places.searchsorted(self.lengths.cumsum())  # each document's end, at first
        lengths[1:] -= lengths[:-1].copy()
        return Batch(self.ids[places], lengths)

    def only(self, is_kept: NDArray[np.bool_]) -> "Batch":
        """Return the documents that are marked."""
        return Batch(self.ids[np.repeat(is_kept, self.lengths)], self.lengths[is_kept])

    def at(self, rows: NDArray[np.int64]) -> "Batch":
        """Return these documents, in this order."""
        if np.all(np.diff(rows) > 0):
            # A mask takes one byte a token, where positions take sixteen.
            is_taken = np.zeros(len(self.lengths), bool)
            is_taken[rows] = True
            return self.only(is_taken)
        lengths = self.lengths[rows]
        shifts = (np.cumsum(self.lengths) - self.lengths)[rows] - (np.cumsum(lengths) - lengths)
        return Batch(self.ids[np.repeat(shifts, lengths) + np.arange(lengths.sum())], lengths)


class Tokens:
    """What the sampler knows of a corpus. Document `d` is `words[offsets[d]:offsets[d + 1]]`."""

    def __init__(self, words: NDArray[np.int32], offsets: NDArray[np.int64], n_words: int) -> None:
        self._words, self._offsets = _read_only(words, np.int32), _read_only(offsets, np.int64)
        self.n_words = n_words
        if (
            self._offsets[:1].tolist() != [0]
            or self._offsets[-1] != len(self._words)
            or (np.diff(self._offsets) < 0).any()
            or any(piece.min() < 0 or piece.max() >= n_words for _, piece in pieces(self._words))
        ):
            raise LadleError("The words, offsets and vocabulary of this corpus don't agree.")

    @property
    def words(self) -> NDArray[np.int32]:
        """Each token's place in the vocabulary, one document after another."""
        return self._words

    @property
    def offsets(self) -> NDArray[np.int64]:
        """Where each document starts in `words`, and where the last one ends."""
        return self._offsets

    def __len__(self) -> int:
        return len(self._offsets) - 1

    def tokens_at(self, rows: NDArray[np.int64]) -> "Tokens":
        """Return the tokens of these documents, in this order."""
        words, lengths = Batch(self._words, np.diff(self._offsets)).at(rows)
        return Tokens(words, np.concatenate([[0], np.cumsum(lengths)]), self.n_words)

    def frequencies(self) -> NDArray[np.int64]:
        """Return each word's number of tokens."""
        frequencies = np.zeros(self.n_words, np.int64)
        for _, words in pieces(self._words):
            np.add.at(frequencies, words, 1)
        return frequencies

    def batches(self, n_tokens: int = BATCH_TOKENS) -> Iterator[Batch]:
        """Yield whole documents, about `n_tokens` at a time, in at least one batch."""
        words, offsets = self._words, self._offsets
        marks = np.searchsorted(offsets, range(n_tokens, len(words), n_tokens))
        cuts = sorted({0, *marks.tolist()} - {len(self)}) or [0]
        for first, end in zip(cuts, [*cuts[1:], len(self)], strict=True):
            yield Batch(words[offsets[first] : offsets[end]], np.diff(offsets[first : end + 1]))
            unload(words)


def _read_only(values: Any, dtype: Any) -> NDArray[Any]:
    array = np.ascontiguousarray(values, dtype).reshape(-1)
    array.flags.writeable = False
    return array


def renumbered(
    batches: Iterable[Batch], renumber: NDArray[Any], join: Join | None = None
) -> tuple[NDArray[np.int32], NDArray[np.int64]]:
    """Return words and offsets under new ids. Words whose new id is -1 are left out."""
    lengths = [np.zeros(1, np.int64)]

    def parts() -> Iterator[NDArray[np.int32]]:
        for batch in batches:
            ids = renumber[batch.ids].astype(np.int32, copy=False)
            kept = Batch(ids, batch.lengths).kept(ids >= 0)
            lengths.append(kept.lengths)
            yield kept.ids

    words = join(parts()) if join else np.concatenate(list(parts()))
    return words, np.cumsum(np.concatenate(lengths))


def only_documents(batches: Iterable[Batch], is_kept: NDArray[np.bool_]) -> Iterator[Batch]:
    """Yield the batches with only the documents that are marked."""
    first = 0
    for batch in batches:
        yield batch.only(is_kept[first : first + len(batch.lengths)])
        first += len(batch.lengths)
