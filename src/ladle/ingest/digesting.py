"""All that is kept of a batch of texts. Helpers load this, so it imports little."""

import hashlib
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ladle.ingest.text.cutting import Batch, Cutter, NewWords, Numbering, Rules
from ladle.ingest.texts import Block, excerpt


class Digested(NamedTuple):
    batch: Batch
    excerpts: list[str]
    digests: list[bytes]  # empty for a blank text
    block: Block
    words: NewWords | None = None  # if the cutter was not the caller's


def digested(texts: Sequence[str], cutter: Cutter) -> Digested:
    digests = [
        plain and hashlib.sha1(plain, usedforsecurity=False).digest()[:12]
        for plain in (text.strip().encode() for text in texts)
    ]
    return Digested(cutter(texts), list(map(excerpt, texts)), digests, Block.of(texts))


def digested_apart(texts: Sequence[str], terms: tuple[str, ...], rules: Rules) -> Digested:
    """In a helper, whose cutter numbers words otherwise than the caller's."""
    cutter = lasting_cutter(terms, rules)
    return digested(texts, cutter)._replace(words=cutter.new_words())


@lru_cache(1)
def lasting_cutter(terms: tuple[str, ...], rules: Rules) -> Cutter:
    """One for all of a helper's tasks, as it remembers what it has cut."""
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
