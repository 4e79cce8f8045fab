"""The kernel for few topics: sixteen tokens at a time, each from its exact conditional.

The tokens of a group share no word. They share no document either, or all come from one. So they
interact only through the topic totals and that document's counts. docs/sampler.md shows why the
acceptance test makes the draws exact.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ladle._kernels.compiler import helper, inlined, kernel
from ladle._kernels.draws import consecutive, fine_uniform, random_bits, uniform_pairs
from ladle._kernels.lanes import (
    LANES,
    Vector,
    convert,
    fill,
    gather,
    load,
    read,
    store,
    true_bits,
)
from ladle._kernels.memory import Pointer, force_reload, pointer, prefetch, shift, stack
from ladle._kernels.short_floats import is_table, load_short, short_at
from ladle._kernels.tiles import TILE, draw_topics
from ladle._kernels.turns import Job, Workspace, claim, finish, in_language, open_cell


class Shard(NamedTuple):
    """Tokens cell by cell and group by group. Rows of counts are padded to whole vectors."""

    tokens: NDArray[Any]  # document << row_bits | the word's row in its block; padded at the end
    topics: NDArray[np.uint16]
    group_sizes: NDArray[np.uint8]
    cell_tokens: NDArray[np.int64]  # the first token of each block's cell
    cell_groups: NDArray[np.int64]  # and its first group
    row_bits: NDArray[np.int64]  # one number
    counts: NDArray[Any]  # documents x topics
    alpha: NDArray[Any]  # the same shape, or empty: see `short_floats`


class Block(NamedTuple):
    counts: NDArray[Any]  # words x topics
    eta: NDArray[np.float32]


class _Group(NamedTuple):
    """What the weights of sixteen tokens are made from, and the tiles that they go to."""

    words: Pointer
    documents: Pointer
    rows: Pointer  # where each lane's word and document start, then the next group's
    eta: Pointer
    alpha: Pointer
    own_alpha: Pointer
    inverse: Pointer
    running: Pointer


@kernel
def count_cell(shard: Shard, cell: int, block: Block, stride: int) -> None:
    """Add a cell's tokens to the counts of their documents and words."""
    bits = shard.row_bits[0]
    for token in range(shard.cell_tokens[cell], shard.cell_tokens[cell + 1]):
        packed, topic = np.int64(shard.tokens[token]), np.int64(shard.topics[token])
        shard.counts[(packed >> bits) * stride + topic] += 1
        block.counts[(packed & ((1 << bits) - 1)) * stride + topic] += 1


@kernel
def renumber(
    topics: NDArray[np.uint16], into: NDArray[np.uint16], totals: NDArray[np.int64]
) -> None:
    for token in range(len(topics)):
        topics[token] = into[topics[token]]
        totals[topics[token]] += 1


@inlined
def _alpha_at(own: Pointer, work: Workspace, topic: int) -> np.float64:
    return np.float64(short_at(own, topic) if is_table(own) else work.alpha[topic])


@helper
def _draw_exactly(
    word: Pointer, document: Pointer, own: Pointer, eta: float, work: Workspace, uniform: float
) -> int:
    """Draw once from the true conditional, in double precision."""
    remaining = 0.0
    for searching in (False, True):
        for k in range(work.n_topics):
            remaining += (-1.0 if searching else 1.0) * (
                (np.float64(word[k]) + eta)
                * (np.float64(document[k]) + _alpha_at(own, work, k))
                / (work.totals[k] + work.change[k] + work.eta_sum)
            )
            if remaining < 0:
                return k
        remaining *= uniform
    return work.n_topics - 1


@inlined
def _four(values: Pointer, n_vectors: int) -> tuple[Vector, ...]:
    """Load four vectors, to keep in registers. If there are fewer, the last is repeated."""
    last = (n_vectors - 1) * LANES
    second, third = load(values, min(LANES, last)), load(values, min(2 * LANES, last))
    return load(values, 0), second, third, load(values, last)


@inlined
def _weigh_vectors(group: _Group, size: int, first: int, n_vectors: int) -> None:
    """Fill up to four tiles, from topic `first` on, and fetch the next group's rows meanwhile."""
    words, documents = shift(group.words, first), shift(group.documents, first)
    own_alpha = shift(group.own_alpha, first)
    priors = _four(shift(group.alpha, first), n_vectors)
    scales = _four(shift(group.inverse, first), n_vectors)
    for t in range(size):
        word, document = shift(words, group.rows[t]), shift(documents, group.rows[LANES + t])
        next_word = shift(words, group.rows[2 * LANES + t])
        next_document = shift(documents, group.rows[3 * LANES + t])
        own = shift(own_alpha, group.rows[LANES + t])
        next_own = shift(own_alpha, group.rows[3 * LANES + t])
        tiles, eta = shift(group.running, (first + t) * LANES), fill(group.eta[t])
        sums = load(tiles, -TILE) if n_vectors == 4 else fill(-0.0)  # adds nothing
        for v in range(n_vectors):
            k = v * LANES
            prefetch(next_word, k)
            if v % 2 or v == n_vectors - 1:
                prefetch(next_document, k)
                if is_table(own):
                    prefetch(next_own, k)
            prior = load_short(own, k) if is_table(own) else priors[v]
            sums = sums + (load(word, k) + eta) * (load(document, k) + prior) * scales[v]
            store(tiles, v * TILE, sums)


@inlined
def _weigh(group: _Group, size: int, stride: int) -> None:
    """Compute the topics' weights, four vectors at a time, so that fewer rows are looked up."""
    left_over = stride // LANES % 4
    if left_over == 1:  # constants, so that the loops are unrolled
        _weigh_vectors(group, size, 0, 1)
    elif left_over == 2:
        _weigh_vectors(group, size, 0, 2)
    elif left_over == 3:
        _weigh_vectors(group, size, 0, 3)
    for first in range(left_over * LANES, stride, 4 * LANES):
        _weigh_vectors(group, size, first, 4)


@inlined
def _find_rows(tokens: Vector, bits: int, stride: int, rows: Pointer) -> None:
    store(rows, 0, (tokens & ((1 << bits) - 1)) * stride)
    store(rows, LANES, (tokens >> bits) * stride)


@inlined
def _add(
    words: Pointer,
    documents: Pointer,
    change: Pointer,
    places: Pointer,
    chosen: Pointer,
    size: int,
    amount: int,
) -> None:
    for t in range(size):
        words[places[t]] += np.int8(amount)
        documents[places[LANES + t]] += np.int8(amount)
        change[chosen[t]] += amount


@inlined
def _add_to_all(document: Pointer, n_topics: int, amount: int) -> None:
    for k in range(n_topics):
        document[k] += np.int8(amount)


@inlined
def _put_back(
    topics: Pointer, size: int, change: Pointer, document: Pointer, is_shared: bool, amount: int
) -> None:
    """Count the tokens that a group has yet to draw, or with -1 take them out again."""
    for t in range(size):
        change[topics[t]] += amount
        if is_shared:
            document[topics[t]] += np.int8(amount)


@helper
def _sample_cell(shard: Shard, cell: int, block: Block, key: int, work: Workspace) -> None:
    n_topics, stride = work.n_topics, len(work.alpha)
    tokens, topics = pointer(shard.tokens), pointer(shard.topics)
    words, documents = pointer(block.counts), pointer(shard.counts)
    word_eta, alpha, change = pointer(block.eta), pointer(work.alpha), pointer(work.change)
    own, bits, index = pointer(shard.alpha), shard.row_bits[0], shard.tokens.dtype
    row_mask = (1 << bits) - 1
    at_start = pointer(work.weights)
    floor, inverse = shift(at_start, stride), shift(at_start, 2 * stride)
    running = shift(at_start, 3 * stride + TILE)  # after a tile of zeros
    rows = stack(96, index)  # where each lane's word and document start, then the next group's
    places = shift(rows, 4 * LANES)  # and where its two counts are
    eta, coin, chosen = stack(LANES, np.float32), stack(LANES, np.float32), stack(LANES, np.uint32)
    counted = stack(LANES, np.float32)  # in a shared document, the count of each proposed topic
    for k in range(stride):
        at_start[k] = work.totals[k]
    eta_varies = False
    for row in range(len(block.eta)):
        eta_varies |= word_eta[row] != word_eta[0]
    store(eta, 0, fill(word_eta[0] if len(block.eta) else 0))

    first = shard.cell_tokens[cell]
    _find_rows(read(tokens, first), bits, stride, shift(rows, 2 * LANES))
    for group in range(shard.cell_groups[cell], shard.cell_groups[cell + 1]):
        size = np.int64(shard.group_sizes[group])
        prefetch(tokens, first + 16 * LANES)
        prefetch(topics, first + 16 * LANES)
        word_at, document_at = read(rows, 2 * LANES), read(rows, 3 * LANES)
        _find_rows(read(tokens, first + size), bits, stride, shift(rows, 2 * LANES))
        store(rows, 0, word_at)  # lanes past a small group's end go unused
        store(rows, LANES, document_at)
        if eta_varies:
            for t in range(size):
                eta[t] = word_eta[tokens[first + t] & row_mask]
        old = convert(read(topics, first), index)
        store(places, 0, word_at + old)
        store(places, LANES, document_at + old)
        force_reload(rows)
        if size == LANES:  # a constant, so that the loop is unrolled
            _add(words, documents, change, places, shift(topics, first), LANES, -1)
        else:
            _add(words, documents, change, places, shift(topics, first), size, -1)

        uniforms, coins = uniform_pairs(consecutive(key, first))
        for k in range(0, stride, LANES):
            lowest = load(at_start, k) + load(change, k) + work.eta_sum
            store(floor, k, lowest)
            store(inverse, k, fill(1) / lowest)
        # In a shared document, a true count is higher by at most the group's other tokens.
        slack = size - 1 if rows[LANES] == rows[LANES + 1] else 0
        if slack:
            _add_to_all(shift(documents, rows[LANES]), n_topics, slack)
        _weigh(_Group(words, documents, rows, eta, alpha, own, inverse, running), size, stride)
        new, _ = draw_topics(running, stride // LANES, uniforms, chosen)
        store(chosen, 0, new)
        store(places, 0, word_at + convert(new, index))
        store(places, LANES, document_at + convert(new, index))
        force_reload(chosen)

        # The true total is at most LANES - 1 above the floor, so this nearly always accepts.
        lowest = gather(floor, chosen, 0)
        doubtful = true_bits((coins * (lowest + LANES) >= lowest) | (new >= n_topics))
        if slack:
            _add_to_all(shift(documents, rows[LANES]), n_topics, -slack)
            for t in range(size):
                counted[t] = documents[places[LANES + t]]
            counts = load(counted, 0)
            doubtful |= true_bits(coins * (lowest + LANES) * (counts + slack) >= lowest * counts)
        impossible = 0  # by rounding, a draw can very rarely land on a topic whose alpha is zero
        if is_table(own):
            for t in range(size):
                impossible |= (own[places[LANES + t]] == 0) << t
        doubtful |= impossible
        if size == LANES and not doubtful:
            store(topics, first, convert(new, np.uint16))
            _add(words, documents, change, places, chosen, LANES, 1)
        else:
            store(coin, 0, coins)
            for t in range(size):
                topic = np.int64(chosen[t])
                word, document = shift(words, rows[t]), shift(documents, rows[LANES + t])
                if doubtful >> t & 1:
                    later, prior = shift(topics, first + t + 1), shift(own, rows[LANES + t])
                    _put_back(later, size - t - 1, change, document, slack > 0, 1)
                    true_total = work.totals[topic] + change[topic] + work.eta_sum
                    bar = np.float64(floor[topic])
                    if slack:
                        alpha_k = _alpha_at(prior, work, topic)
                        bar *= (document[topic] + alpha_k) / (counted[t] + slack + alpha_k)
                    if coin[t] * true_total >= bar or topic >= n_topics or impossible >> t & 1:
                        again = fine_uniform(random_bits(~key, first + t))
                        topic = _draw_exactly(word, document, prior, eta[t], work, again)
                    _put_back(later, size - t - 1, change, document, slack > 0, -1)
                topics[first + t] = topic
                word[topic] += np.uint8(1)
                document[topic] += np.uint8(1)
                change[topic] += 1
        first += size


@kernel
def run_job(job: Job, work: Workspace) -> bool:
    """Sample cells until none is left (True) or the next turn is slow to open (False)."""
    while True:
        ticket = claim(job)
        if ticket < 0:
            return bool(ticket == -1)
        shard, cell, block, language, key = open_cell(job, ticket)
        _sample_cell(shard, cell, block, key, in_language(work, language))
        finish(job, work, language)
