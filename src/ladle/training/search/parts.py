"""Deals a corpus's tokens into equal parts, so that a short chain can see just some of them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ladle.core.tokens import Tokens

MOST_PARTS = 8  # a set of parts is a number with a bit for each
LARGE_FROM = 1_000_000  # tokens
# Tokens in a piece of a document. In a small part, short pieces blur the topics that a start finds.
_LEAST_PIECE = 64  # tokens
_LEAST_PIECE_IF_LARGE = 32  # tokens, since a large corpus has pieces enough to make up for it
_LEAST_TOKENS = 500  # in a part for each topic, or a start finds only noise
_LEAST_PIECES = 2  # in a part for each topic, so that topics can differ
_MOSTLY = 2 / 3


class Selection(NamedTuple):
    """The tokens of some parts, in the order of the corpus. Documents with none are left out."""

    corpus: Tokens
    bits: NDArray[np.uint8]  # of each token's part

    def is_in(self, parts: int) -> NDArray[np.bool_]:
        return np.asarray(self.bits & parts != 0)


class Parts:
    """A long document is shared among several parts, which so have the same themes.

    Chains are crossed with their neighbours first. A document's pieces go to parts that are far
    apart, so they meet again only in the last crossings.
    """

    def __init__(
        self, corpus: Tokens, n_topics: int, most: int, random: np.random.Generator
    ) -> None:
        """Deal the tokens into at most `most` parts. Every document must have a token."""
        self._corpus, lengths = corpus, np.diff(corpus.offsets)
        n_pieces = _power_of_two(np.clip(lengths // _least_piece(corpus), 1, MOST_PARTS))
        by_tokens = len(corpus.words) // (_LEAST_TOKENS * n_topics)
        by_pieces = int(n_pieces.sum()) // (_LEAST_PIECES * n_topics)
        most = min(most, MOST_PARTS, len(corpus), by_tokens, by_pieces)
        self.count = int(_power_of_two(max(1, most)))

        # A document's tokens go round its parts, from a first one that is drawn at random.
        steps = np.maximum(1, self.count // n_pieces)
        firsts = random.permutation(len(corpus)) % self.count
        places = np.arange(len(corpus.words)) - np.repeat(corpus.offsets[:-1], lengths)
        parts = (np.repeat(firsts, lengths) + places * np.repeat(steps, lengths)) % self.count
        self._bits = (1 << parts).astype(np.uint8)

    def of_start(self, number: int) -> int:
        return 1 << number % self.count

    def select(self, parts: int) -> Selection:
        places = np.flatnonzero(self._bits & parts != 0)
        offsets = np.unique(np.searchsorted(places, self._corpus.offsets))
        corpus = Tokens(self._corpus.words[places], offsets, self._corpus.n_words)
        return Selection(corpus, self._bits[places])


def is_mostly_shared(corpus: Tokens) -> bool:
    """Tell whether most tokens are in documents that are long enough to be shared among parts."""
    lengths = np.diff(corpus.offsets)
    return bool(lengths[lengths >= 2 * _least_piece(corpus)].sum() >= _MOSTLY * len(corpus.words))


def _least_piece(corpus: Tokens) -> int:
    falling = _LEAST_PIECE * LARGE_FROM // len(corpus.words)
    return min(_LEAST_PIECE, max(_LEAST_PIECE_IF_LARGE, falling))


def _power_of_two(numbers: int | NDArray[np.int64]) -> NDArray[np.int64]:
    """Round each number down to a power of two."""
    return np.asarray(2 ** (np.frexp(numbers)[1] - 1), np.int64)
