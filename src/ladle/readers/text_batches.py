"""Cuts and compresses a batch of texts. Worker processes load this, so it imports little."""

import hashlib
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ladle.core.tokens import Batch
from ladle.readers.stored_texts import Block, excerpt
from ladle.text.cutting import Cutter, NewWords, Numbering, Rules

Digests = NDArray[np.bytes_]  # as objects, they would take five times the memory
BLANK, NO_ANSWER = b"", b"-"  # in place of a digest


class CutBatch(NamedTuple):
    batch: Batch
    excerpts: list[str]
    digests: Digests
    block: Block
    words: NewWords | None = None  # if the cutter was not the caller's


def cut_batch(texts: Sequence[str], cutter: Cutter) -> CutBatch:
    answers = cutter.answers_in(texts)
    digests = np.array(list(map(_digest, texts, answers)), "S12")
    return CutBatch(cutter(answers), list(map(excerpt, texts)), digests, Block.of(texts))


def _digest(text: str, answer: str) -> bytes:
    if not answer or answer.isspace():
        return NO_ANSWER if text.strip() else BLANK
    return hashlib.sha1(text.strip().encode(), usedforsecurity=False).digest()[:12]


def cut_in_worker(texts: Sequence[str], terms: tuple[str, ...], rules: Rules) -> CutBatch:
    """Cut a batch in a worker, whose cutter numbers words differently from the caller's."""
    cutter = cached_cutter(terms, rules)
    return cut_batch(texts, cutter)._replace(words=cutter.new_words())


@lru_cache(1)
def cached_cutter(terms: tuple[str, ...], rules: Rules) -> Cutter:
    """Return a worker's one cutter for all its tasks, since a cutter caches its work."""
    return Cutter(terms, None, rules)


class Renumbering:
    """Takes other cutters' ids to `words`, which grow as if one cutter had seen every text."""

    def __init__(self, words: Numbering) -> None:
        self._words = words
        self._tables: dict[str, NDArray[np.int32]] = {}

    def table(self, new: NewWords) -> NDArray[np.int32]:
        """Give it each cutter's new words in the order of the texts."""
        known = self._tables.get(new.cutter, np.empty(0, np.int32))
        self._tables[new.cutter] = table = np.concatenate([known, self._words.of(new.words)])
        return table
