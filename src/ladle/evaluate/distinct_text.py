"""A sample of the training text in which copies and fixed wording don't count again.

A pasted comment, a footer or a template makes words meet as often as a theme does.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
import scipy
from numpy.typing import NDArray

from ladle.core.tallies import Floats, Integers
from ladle.core.tokens import Batch, Tokens
from ladle.model import Model

SAMPLE_TOKENS = 100_000
_COUNTED_TOKENS = 250  # of a document towards the sample, so that long ones don't fill it alone
_LONGEST = 2000  # tokens taken from one document
_PIECE_TOKENS = 50  # a longer document is dealt into several pieces
_REACH = 5  # how many tokens apart two words of a fixed wording can stand
_FIXED_FROM = 3  # standard deviations by which two words have one order more than the other


class DistinctText(NamedTuple):
    pieces: Tokens  # short documents, and pieces of long ones
    assignments: NDArray[np.uint16]
    rows: Integers  # each piece's document
    n_sampled: Integers  # for each topic, its tokens in the sample
    n_repeated: Integers  # and how many of those were copies or fixed wording

    @property
    def repeated_shares(self) -> Floats:
        return self.n_repeated / np.maximum(1, self.n_sampled)


def distinct_text(model: Model, random: np.random.Generator) -> DistinctText:
    documents = model.require_documents()
    corpus = documents.corpus
    rows, places, lengths = _sampled(corpus, random)
    sample, topics = Batch(corpus.words[places], lengths), documents.assignments[places]
    is_kept = ~_is_copy(sample).repeat(lengths)
    originals = sample.kept(is_kept)
    if originals.has_word_order():
        is_kept[is_kept] = ~_is_fixed_wording(originals, corpus.n_words)
    distinct = sample.kept(is_kept)
    order, sizes, owners = _dealt_into_pieces(distinct, random)
    return DistinctText(
        Tokens(distinct.ids[order], np.cumsum([0, *sizes]), corpus.n_words),
        topics[is_kept][order],
        rows[owners],
        np.bincount(topics, minlength=model.n_topics),
        np.bincount(topics[~is_kept], minlength=model.n_topics),
    )


def _sampled(corpus: Tokens, random: np.random.Generator) -> tuple[Integers, Integers, Integers]:
    """Sample documents. Return their rows, their tokens' places, and how many each has."""
    lengths = np.diff(corpus.offsets)
    rows = random.permutation(np.flatnonzero(lengths))
    rows = np.sort(rows[np.minimum(lengths[rows], _COUNTED_TOKENS).cumsum() <= SAMPLE_TOKENS])
    n_taken = np.minimum(lengths[rows], _LONGEST)
    owners = rows.repeat(n_taken)
    steps = _positions(n_taken) * lengths[owners] // n_taken.repeat(n_taken)
    return rows, corpus.offsets[owners] + steps, n_taken


def _positions(lengths: Integers) -> Integers:
    """Return each token's place within its document."""
    return np.asarray(np.arange(lengths.sum()) - (lengths.cumsum() - lengths).repeat(lengths))


def _is_copy(sample: Batch) -> NDArray[np.bool_]:
    """Mark the documents that have the same words as an earlier one, in any order."""
    return np.asarray(pd.Index(sample.bags()).duplicated())


def _is_fixed_wording(sample: Batch, n_words: int) -> NDArray[np.bool_]:
    """Mark the tokens in a pair of words that keeps one order and distance.

    A topic makes words meet, but in no order: "a then b" is as likely as "b then a".
    """
    documents, is_fixed = sample.documents(), np.zeros(len(sample.ids), bool)
    for distance in range(1, _REACH + 1):
        places = np.flatnonzero(documents[:-distance] == documents[distance:])
        if not len(places):
            break
        first, second = sample.ids[places], sample.ids[places + distance]
        pairs = scipy.sparse.csr_array((np.ones(len(places)), (first, second)), (n_words, n_words))
        forwards, backwards = pairs[first, second], pairs[second, first]
        is_clear = forwards - backwards > _FIXED_FROM * np.sqrt(forwards + backwards)
        fixed = places[is_clear & (forwards > 2 * backwards)]
        is_fixed[fixed] = is_fixed[fixed + distance] = True
    return is_fixed


def _dealt_into_pieces(
    sample: Batch, random: np.random.Generator
) -> tuple[Integers, Integers, Integers]:
    """The places of some pieces' tokens, each piece's size, and the document that it is from."""
    documents, n_pieces = sample.documents(), -(-sample.lengths // _PIECE_TOKENS)
    shuffled = np.lexsort((random.random(len(documents)), documents))
    within = _positions(sample.lengths) * n_pieces[documents] // sample.lengths[documents]
    pieces = (n_pieces.cumsum() - n_pieces)[documents] + within
    is_taken = random.random(n_pieces.sum()) * len(documents) <= SAMPLE_TOKENS
    owners = np.arange(len(n_pieces)).repeat(n_pieces)
    return shuffled[is_taken[pieces]], np.bincount(pieces)[is_taken], owners[is_taken]
