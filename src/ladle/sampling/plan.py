"""How a corpus is cut into shards and blocks, and which kernel samples it.

Everything here follows from the corpus and K, never from the machine.
"""

import heapq
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from ladle._kernels.lanes import LANES
from ladle.core.keywords import NO_KEYWORDS, Keywords, PseudoCounts
from ladle.core.tokens import Tokens
from ladle.core.word_languages import WordLanguages
from ladle.errors import LadleError
from ladle.options.fitting import (
    Sampler,
    check_partitions,
    check_sampler,
    check_topics,
)

MAX_SHARD_TOKENS = 2**31 - 64
_MOST_AUTO_PARTITIONS = 32
_LEAST_CELL_TOKENS = 16_384  # below this, waiting between turns costs more than threads gain
_HEAVY_WORDS = 4096  # placed one by one; the rest are too light to unbalance a block


@dataclass(frozen=True)
class Plan:
    n_topics: int
    sampler: Sampler
    first_documents: NDArray[np.int64]  # of each shard, and the end
    first_tokens: NDArray[np.int64]
    frequencies: NDArray[np.int64]
    block_of: NDArray[np.int32]  # by word
    row_of: NDArray[np.int32]
    block_words: list[NDArray[np.int64]]  # by row, frequent words first
    longest_document: int
    pseudo: PseudoCounts  # they lie in the blocks and totals, so kernels need not know of them
    languages: WordLanguages  # each has its own totals
    block_languages: NDArray[np.int64]  # a block's words are all of one language

    @property
    def masses(self) -> NDArray[np.int64]:
        """What each word's row of counts adds up to."""
        return self.frequencies + self.pseudo.by_word(len(self.frequencies))

    def pseudo_in(self, block: int) -> PseudoCounts:
        """Return a block's pseudo-counts, with rows in place of words."""
        words, topics, counts = (
            part[self.block_of[self.pseudo.words] == block] for part in self.pseudo
        )
        return PseudoCounts(self.row_of[words].astype(np.int64), topics, counts)

    @property
    def partitions(self) -> int:
        return len(self.block_words)

    @property
    def stride(self) -> int:
        """K, padded to whole vectors."""
        return -(-self.n_topics // LANES) * LANES

    def documents(self, shard: int) -> slice:
        return slice(*self.first_documents[shard : shard + 2])

    def tokens(self, shard: int) -> slice:
        return slice(*self.first_tokens[shard : shard + 2])


def make_plan(
    corpus: Tokens,
    n_topics: int,
    sampler: Sampler | Literal["auto"] = "auto",
    partitions: int | Literal["auto"] = "auto",
    keywords: Keywords = NO_KEYWORDS,
    languages: WordLanguages | None = None,
) -> Plan:
    n_topics = check_topics(n_topics)
    sampler = check_sampler(sampler)
    if not len(corpus.words):
        raise LadleError("The documents hold no words, so there is nothing to train on.")
    frequencies = corpus.frequencies()
    partitions = check_partitions(partitions)
    if partitions == "auto":
        partitions = choose_partitions(len(corpus), frequencies)
    languages = languages or WordLanguages.single(len(frequencies))
    partitions = max(partitions, len(languages))
    if sampler == "auto":
        sampler = _choose_sampler(n_topics, frequencies)

    marks = np.arange(partitions + 1) * (len(corpus.words) / partitions)
    first_documents = np.searchsorted(corpus.offsets, marks)
    first_documents[-1] = len(corpus)
    first_tokens = corpus.offsets[first_documents]
    pseudo = keywords.pseudo_counts(frequencies)
    masses = frequencies + pseudo.by_word(len(frequencies))
    if max(np.diff(first_tokens).max(), masses.max()) > MAX_SHARD_TOKENS:
        raise LadleError(
            "A partition, like a single word, can have at most 2.1 billion tokens. Use more "
            "partitions, remove the commonest words, or lower {option[keyword_weight]}."
        )

    n_blocks = _share_blocks(
        np.bincount(languages.of_word, frequencies, len(languages)), partitions
    )
    block_words = []
    for language, n_own in enumerate(n_blocks):
        own = np.flatnonzero(languages.of_word == language)
        block_words += [own[places] for places in _deal_words(frequencies[own], n_own)]
    block_of, row_of = np.empty((2, len(frequencies)), np.int32)
    for block, words in enumerate(block_words):
        block_of[words], row_of[words] = block, np.arange(len(words))
    return Plan(
        n_topics,
        sampler,
        first_documents,
        first_tokens,
        frequencies,
        block_of,
        row_of,
        block_words,
        int(np.diff(corpus.offsets).max()),
        pseudo,
        languages,
        np.repeat(np.arange(len(languages)), n_blocks),
    )


def choose_partitions(n_documents: int, frequencies: NDArray[np.int64]) -> int:
    """Return the largest power of two that gives each cell enough tokens and different words."""
    n_tokens = int(frequencies.sum())
    most = min(
        _MOST_AUTO_PARTITIONS,
        (n_tokens / _LEAST_CELL_TOKENS) ** 0.5,
        n_documents / LANES,
        max(2, n_tokens / (4 * int(frequencies.max()))),
    )
    return 1 << max(0, int(most).bit_length() - 1)


def _choose_sampler(n_topics: int, frequencies: NDArray[np.int64]) -> Sampler:
    """Choose the quicker kernel. Dense costs grow with K, sparse ones with word frequency."""
    typical = np.exp(np.average(np.log(np.maximum(frequencies, 1)), weights=frequencies))
    return "dense" if n_topics <= np.clip(11 * np.sqrt(typical), 280, 512) else "sparse"


def _share_blocks(masses: NDArray[Any], n_blocks: int) -> list[int]:
    """Give each language a block, and each further one to the language whose blocks are fullest."""
    shares = np.ones(len(masses), np.int64)
    for _ in range(n_blocks - len(masses)):
        shares[np.argmax(masses / shares)] += 1
    return list(shares.tolist())


def _deal_words(frequencies: NDArray[np.int64], n_blocks: int) -> list[NDArray[np.int64]]:
    """Deal the words into blocks of nearly equal token mass."""
    ranked = np.argsort(-frequencies, kind="stable")
    if n_blocks == 1:
        return [ranked]
    rounds, seats = np.divmod(np.arange(len(ranked)), n_blocks)
    blocks = np.where(rounds % 2, n_blocks - 1 - seats, seats)
    loads = [(0, block) for block in range(n_blocks)]
    for rank, frequency in enumerate(frequencies[ranked[:_HEAVY_WORDS]].tolist()):
        load, block = loads[0]
        blocks[rank] = block
        heapq.heapreplace(loads, (load + frequency, block))
    return [ranked[blocks == block] for block in range(n_blocks)]
