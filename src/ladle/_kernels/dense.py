"""The kernel for few topics: sixteen tokens at a time, each from its exact conditional.

The tokens of a group share no document and no word, so they interact only through the topic
totals. docs/sampler.md shows why the acceptance test makes the draws exact.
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
    first_true,
    gather,
    lane_numbers,
    load,
    read,
    store,
    where,
)
from ladle._kernels.memory import Pointer, force_reload, pointer, prefetch, shift, stack
from ladle._kernels.tiles import TILE, draw_topics
from ladle._kernels.turns import Job, Workspace, claim, finish, open_cell


class Shard(NamedTuple):
    """Tokens cell by cell and group by group. Rows of counts are padded to whole vectors."""

    tokens: NDArray[Any]  # document << row_bits | the word's row in its block; padded at the end
    topics: NDArray[np.uint16]
    group_sizes: NDArray[np.uint8]
    cell_tokens: NDArray[np.int64]  # the first token of each block's cell
    cell_groups: NDArray[np.int64]  # and its first group
    row_bits: NDArray[np.int64]  # one number
    counts: NDArray[Any]  # documents x topics


class Block(NamedTuple):
    counts: NDArray[Any]  # words x topics
    eta: NDArray[np.float32]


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
def _weights(word: Pointer, document: Pointer, k: int, eta: Vector, alpha: Vector) -> Vector:
    return (load(word, k) + eta) * (load(document, k) + alpha)


@helper
def _draw_exactly(
    word: Pointer, document: Pointer, eta: float, work: Workspace, uniform: float
) -> int:
    """One draw from the true conditional, in double precision."""
    remaining = 0.0
    for searching in (False, True):
        for k in range(work.n_topics):
            remaining += (-1.0 if searching else 1.0) * (
                (np.float64(word[k]) + eta)
                * (np.float64(document[k]) + work.alpha[k])
                / (work.totals[k] + work.change[k] + work.eta_sum)
            )
            if remaining < 0:
                return k
        remaining *= uniform
    return work.n_topics - 1


@inlined
def _weigh(
    words: Pointer,
    documents: Pointer,
    rows: Pointer,
    eta: Pointer,
    alpha: Pointer,
    inverse: Pointer,
    running: Pointer,
    stride: int,
) -> None:
    """Fill the tiles, and fetch the next group's rows meanwhile."""
    word_at, document_at = rows, shift(rows, LANES)
    next_word, next_document = shift(rows, 2 * LANES), shift(rows, 3 * LANES)
    # Two vectors at a time, which halves the work of finding rows; an odd one goes first.
    if stride % (2 * LANES):
        prior, scale = load(alpha, 0), load(inverse, 0)
        for t in range(LANES):
            prefetch(words, next_word[t])
            prefetch(documents, next_document[t])
            word, document = shift(words, word_at[t]), shift(documents, document_at[t])
            store(running, t * LANES, _weights(word, document, 0, fill(eta[t]), prior) * scale)
    for k in range(stride % (2 * LANES), stride, 2 * LANES):
        prior, scale = load(alpha, k), load(inverse, k)
        next_prior, next_scale = load(alpha, k + LANES), load(inverse, k + LANES)
        for t in range(LANES):
            prefetch(shift(words, k), next_word[t])
            prefetch(shift(words, k + LANES), next_word[t])
            prefetch(shift(documents, k + LANES), next_document[t])
            word = shift(shift(words, k), word_at[t])
            document = shift(shift(documents, k), document_at[t])
            sums, smoothing = shift(running, (k + t) * LANES), fill(eta[t])
            lower = _weights(word, document, 0, smoothing, prior) * scale
            upper = _weights(word, document, LANES, smoothing, next_prior) * next_scale
            lower = load(sums, -TILE) + lower
            store(sums, 0, lower)
            store(sums, TILE, lower + upper)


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


@helper
def _sample_cell(shard: Shard, cell: int, block: Block, key: int, work: Workspace) -> None:
    n_topics, stride = work.n_topics, len(work.alpha)
    tokens, topics = pointer(shard.tokens), pointer(shard.topics)
    words, documents = pointer(block.counts), pointer(shard.counts)
    word_eta, alpha, change = pointer(block.eta), pointer(work.alpha), pointer(work.change)
    bits, index = shard.row_bits[0], shard.tokens.dtype
    row_mask = (1 << bits) - 1
    at_start = pointer(work.weights)
    floor, inverse = shift(at_start, stride), shift(at_start, 2 * stride)
    running = shift(at_start, 3 * stride + TILE)  # after a tile of zeros
    rows = stack(96, index)  # where each lane's word and document start, then the next group's
    places = shift(rows, 4 * LANES)  # and where its two counts are
    eta, coin, chosen = stack(LANES, np.float32), stack(LANES, np.float32), stack(LANES, np.uint32)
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
        word_at, document_at = read(rows, 2 * LANES), read(rows, 3 * LANES)
        _find_rows(read(tokens, first + size), bits, stride, shift(rows, 2 * LANES))
        # Lanes past a small group's end work on row 0, and their draws go unused.
        in_use = lane_numbers(np.uint32) < size
        store(rows, 0, where(in_use, word_at, word_at & 0))
        store(rows, LANES, where(in_use, document_at, word_at & 0))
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
        _weigh(words, documents, rows, eta, alpha, inverse, running, stride)
        new, _ = draw_topics(running, stride // LANES, uniforms, chosen)
        store(chosen, 0, new)
        store(places, 0, word_at + convert(new, index))
        store(places, LANES, document_at + convert(new, index))
        force_reload(chosen)

        # The true total is at most LANES - 1 above the floor, so this nearly always accepts.
        lowest = gather(floor, chosen, 0)
        if (
            size == LANES
            and first_true((coins * (lowest + LANES) >= lowest) | (new >= n_topics)) == LANES
        ):
            store(topics, first, convert(new, np.uint16))
            _add(words, documents, change, places, chosen, LANES, 1)
        else:
            store(coin, 0, coins)
            for t in range(size):
                topic = np.int64(chosen[t])
                word, document = shift(words, rows[t]), shift(documents, rows[LANES + t])
                if (
                    coin[t] * (floor[topic] + np.float32(LANES)) >= floor[topic]
                    or topic >= n_topics
                ):
                    for later in range(first + t + 1, first + size):
                        change[topics[later]] += 1
                    true_total = work.totals[topic] + change[topic] + work.eta_sum
                    if coin[t] * true_total >= floor[topic] or topic >= n_topics:
                        again = fine_uniform(random_bits(~key, first + t))
                        topic = _draw_exactly(word, document, eta[t], work, again)
                    for later in range(first + t + 1, first + size):
                        change[topics[later]] -= 1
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
        shard, cell, block, key = open_cell(job, ticket)
        _sample_cell(shard, cell, block, key, work)
        finish(job, work)
