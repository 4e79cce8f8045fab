"""The kernel for many topics: a token pays for the topics its word has, not for all of them.

With c_k = (n_dk + alpha_k) / (n_k + sum eta), a token's conditional has three parts: it keeps
its topic, which writes nothing; it takes another of its word's, at n_kw c_k; or it takes any
other, at eta_w c_k.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ladle._kernels.compiler import helper, inlined, kernel
from ladle._kernels.draws import fine_uniform, random_bits
from ladle._kernels.lanes import HALF, LANES, fill, fill_half, gather_half, load, load_half, store
from ladle._kernels.memory import Pointer, pointer, prefetch, shift
from ladle._kernels.search import find_lane, position_half, total
from ladle._kernels.turns import Job, Workspace, claim, finish, open_cell

_LONG = 10  # a document is long if it has more than K / this tokens
_SHORT_ROW = 24  # rows up to this long are sorted by insertion


class Shard(NamedTuple):
    """Tokens document by document, and within a document block by block."""

    rows: NDArray[np.int32]  # each token's row in its block
    topics: NDArray[np.uint16]
    cuts: NDArray[np.int32]  # (blocks + 1) x documents: where each block's part starts
    n_documents: NDArray[np.int64]  # one number


class Block(NamedTuple):
    """Each word's non-zero counts, in a row with room for all it can have, in whole vectors.

    Unused places hold count 0 and topic K. Draws depend on a row's order, so every sweep starts
    by sorting rows by topic: the chain's state is then its assignments alone.
    """

    starts: NDArray[np.int64]
    lengths: NDArray[np.int32]
    topics: NDArray[np.uint16]
    counts: NDArray[np.int32]
    eta: NDArray[np.float32]


@inlined
def _find(topics: Pointer, length: int, topic: int) -> int:
    """The topic's place in a row, or the first free place."""
    place = length
    for j in range(0, length, HALF):
        place = position_half(topics, j, topic, place)
    return place


@kernel
def count_cell(shard: Shard, cell: int, block: Block, stride: int) -> None:
    """Add a cell's tokens to the counts of their words."""
    n_documents = shard.n_documents[0]
    for visit in range(cell * n_documents, (cell + 1) * n_documents):
        for token in range(shard.cuts[visit], shard.cuts[visit + n_documents]):
            row, topic = shard.rows[token], shard.topics[token]
            start, length = block.starts[row], np.int64(block.lengths[row])
            place = _find(shift(pointer(block.topics), start), length, topic)
            block.lengths[row] += place == length
            block.topics[start + place] = topic
            block.counts[start + place] += 1


@helper
def _sort_rows(block: Block, n_topics: int, spread: Pointer) -> None:
    for row in range(len(block.lengths)):
        topics = shift(pointer(block.topics), block.starts[row])
        counts = shift(pointer(block.counts), block.starts[row])
        length = block.lengths[row]
        if length <= _SHORT_ROW:
            for j in range(1, length):
                topic, count, place = topics[j], counts[j], j
                while place and topics[place - 1] > topic:
                    topics[place], counts[place] = topics[place - 1], counts[place - 1]
                    place -= 1
                topics[place], counts[place] = topic, count
        else:
            for j in range(length):
                spread[topics[j]] = counts[j]
            place = k = 0
            while place < length:
                topics[place], counts[place] = k, spread[k]
                place += spread[k] > 0
                spread[k] = 0
                k += 1


@inlined
def _draw_from_all(weights: Pointer, stride: int, uniform: float) -> int:
    """An index in proportion to its weight; by rounding, very rarely one in the padding."""
    sums = fill(0)
    for k in range(0, stride, LANES):
        sums = sums + load(weights, k)
    topic, left = find_lane(sums, uniform * total(sums))
    while topic < stride - LANES and left >= weights[topic]:
        left -= weights[topic]
        topic += LANES
    return int(topic)


@helper
def _sample_cell(shard: Shard, cell: int, block: Block, key: int, work: Workspace) -> None:
    n_topics, stride, eta_sum = work.n_topics, len(work.alpha), work.eta_sum
    rows, topics, cuts = pointer(shard.rows), pointer(shard.topics), pointer(shard.cuts)
    starts, lengths, word_eta = pointer(block.starts), pointer(block.lengths), pointer(block.eta)
    row_topics, row_counts = pointer(block.topics), pointer(block.counts)
    alpha, totals, change = pointer(work.alpha), pointer(work.totals), pointer(work.change)
    in_document = pointer(work.topic_counts)
    inverse = pointer(work.weights)
    running, factor = shift(inverse, stride), shift(inverse, 2 * stride)  # factor is c, above
    n_documents, last_token = shard.n_documents[0], len(shard.rows) - 1
    ends = shift(cuts, len(shard.cuts) - n_documents)
    prior_mass = 0.0  # the sum of c for an empty document
    for k in range(stride):
        inverse[k] = 1 / (totals[k] + eta_sum)
        factor[k] = alpha[k] * inverse[k]
        prior_mass += np.float64(alpha[k]) * inverse[k]
    factor[stride] = 0

    # Short documents go first: they set and restore single factors, and long ones rewrite them all.
    for step in range(2 * n_documents):
        is_long = step >= n_documents
        document = step - is_long * n_documents
        visit = cell * n_documents + document
        first, end = np.int64(cuts[document]), np.int64(ends[document])
        if is_long != ((end - first) * _LONG > stride) or cuts[visit] == cuts[visit + n_documents]:
            continue
        prefetch(rows, cuts[min(visit + 2, (cell + 1) * n_documents)])
        # The whole document is counted, though only this block's part of it is sampled.
        if is_long:
            for token in range(first, end):
                in_document[topics[token]] += 1
            sums = fill(0)
            for k in range(0, stride, LANES):
                share, scale = load(in_document, k), load(inverse, k)
                store(factor, k, (share + load(alpha, k)) * scale)
                sums = sums + share * scale
            document_mass = np.float64(total(sums))
        else:
            document_mass = np.float64(0)
            for token in range(first, end):
                k = topics[token]
                in_document[k] += 1
                factor[k] = (np.float32(in_document[k]) + alpha[k]) * inverse[k]
                document_mass += inverse[k]

        for token in range(cuts[visit], cuts[visit + n_documents]):
            ahead = rows[min(token + 2, last_token)]
            if ahead < len(block.lengths):
                prefetch(row_topics, starts[ahead])
                prefetch(row_counts, starts[ahead])
            row, old = rows[token], np.int64(topics[token])
            word_topics, counts = shift(row_topics, starts[row]), shift(row_counts, starts[row])
            length, eta = np.int64(lengths[row]), np.float64(word_eta[row])
            with_token, factor[old] = factor[old], 0
            sums, place = fill_half(0), 0
            for j in range(0, length, HALF):
                sums = sums + load_half(counts, j) * gather_half(factor, word_topics, j)
                store(running, j, sums)
                place = position_half(word_topics, j, old, place)
            old_inverse = np.float32(1 / (totals[old] + change[old] - 1 + eta_sum))
            without_token = (np.float32(in_document[old] - 1) + alpha[old]) * old_inverse
            stay = (counts[place] - 1 + eta) * without_token
            in_row = np.float64(total(sums))
            old_count, old_before = in_document[old], np.float64(inverse[old])
            others = (prior_mass - alpha[old] * old_before) + (
                document_mass - old_count * old_before
            )
            anywhere = eta * max(others, 0.0)
            mass = fine_uniform(random_bits(key, token)) * (stay + anywhere + in_row) - stay
            if mass < 0:
                factor[old] = with_token
                continue

            if mass < in_row:
                lane, left = find_lane(sums, mass)
                target = lane
                for j in range(0, length - HALF, HALF):
                    target += HALF * (running[j + lane] <= left)
                new = np.int64(word_topics[target])
            else:
                new = _draw_from_all(factor, stride, (mass - in_row) / anywhere)
                target = _find(word_topics, length, new)
            if new == old or new >= n_topics:  # only by rounding
                factor[old] = with_token
                continue

            topics[token] = new
            if counts[place] == 1:
                if target == length:
                    target, counts[place] = place, 0
                else:
                    length -= 1
                    word_topics[place], counts[place] = word_topics[length], counts[length]
                    word_topics[length], counts[length] = n_topics, 0
                    target = place if target == length else target
            else:
                counts[place] -= 1
                length += target == length
            word_topics[target] = new
            counts[target] += 1
            lengths[row] = length

            change[old] -= 1
            change[new] += 1
            new_inverse = np.float32(1 / (totals[new] + change[new] + eta_sum))
            new_count, new_before = in_document[new], np.float64(inverse[new])
            prior_mass += alpha[old] * (old_inverse - old_before)
            prior_mass += alpha[new] * (new_inverse - new_before)
            document_mass += (old_count - 1) * np.float64(old_inverse) - old_count * old_before
            document_mass += (new_count + 1) * np.float64(new_inverse) - new_count * new_before
            in_document[old], in_document[new] = old_count - 1, new_count + 1
            inverse[old], inverse[new] = old_inverse, new_inverse
            factor[old] = without_token
            factor[new] = (np.float32(new_count + 1) + alpha[new]) * new_inverse

        if is_long:
            for k in range(0, stride, LANES):
                store(in_document, k, fill(0))
        else:
            for token in range(first, end):
                k = topics[token]
                in_document[k], factor[k] = 0, alpha[k] * inverse[k]


@kernel
def run_job(job: Job, work: Workspace) -> bool:
    """Sample cells until none is left (True) or the next turn is slow to open (False)."""
    while True:
        ticket = claim(job)
        if ticket < 0:
            return bool(ticket == -1)
        shard, cell, block, key = open_cell(job, ticket)
        if cell == job.cells[ticket % len(job.cells), 2]:  # the sweep's first turn
            _sort_rows(block, work.n_topics, pointer(work.topic_counts))
        _sample_cell(shard, cell, block, key, work)
        finish(job, work)
