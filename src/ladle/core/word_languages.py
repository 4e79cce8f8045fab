"""The language of each word, in a model whose topics have a word distribution for each language.

Formula (2) of docs/sampler.md then divides by the topic's tokens in the word's own language.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from ladle.core.tokens import Tokens
from ladle.runtime.memory import pieces

MAX_LANGUAGES = 64


@dataclass(frozen=True)
class WordLanguages:
    codes: tuple[str, ...]
    of_word: NDArray[np.uint8]  # places in `codes`

    @classmethod
    def single(cls, n_words: int) -> Self:
        """Put all words into one language, which gives plain LDA."""
        return cls(("",), np.zeros(n_words, np.uint8))

    @classmethod
    def by_use(cls, codes: tuple[str, ...], corpus: Tokens, of_document: NDArray[Any]) -> Self:
        """Give each word the language of the documents that use it most. -1 is no language."""
        votes, first = np.zeros((corpus.n_words, len(codes) + 1), np.int64), 0
        for batch in corpus.batches():
            own = of_document[first : (first := first + len(batch.lengths))]
            np.add.at(votes, (batch.ids, own.repeat(batch.lengths)), 1)
        return cls(codes, votes[:, :-1].argmax(axis=1).astype(np.uint8))

    def __len__(self) -> int:
        return len(self.codes)

    @cached_property
    def sizes(self) -> NDArray[np.int64]:
        """Each language's number of words."""
        return np.bincount(self.of_word, minlength=len(self))

    def sums(self, table: NDArray[Any]) -> NDArray[np.int64]:
        """Add up the rows of words x topics, language by language."""
        sums = np.zeros((len(self), table.shape[1]), np.int64)
        for rows, piece in pieces(table):
            for language, own in enumerate(sums):
                own += piece[self.of_word[rows] == language].sum(axis=0, dtype=np.int64)
        return sums
