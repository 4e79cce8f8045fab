"""The kernel for many topics: a token pays for the topics its word has, not for all of them.

With c_k = (n_dk + alpha_k) / (n_k + sum eta), a token's conditional has three parts: it keeps
its topic, which writes nothing; it takes another of its word's, at n_kw c_k; or it takes any
other, at eta_w c_k.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ladle._kernels import rows
from ladle._kernels.compiler import helper, inlined, kernel
from ladle._kernels.draws import fine_uniform, random_bits
from ladle._kernels.lanes import LANES, convert, fill, gather_low, load, read, store
from ladle._kernels.memory import Pointer, force_reload, pointer, prefetch, shift, stack
from ladle._kernels.rows import count_of, position, row_of, topic_of
from ladle._kernels.search import find_lane, total
from ladle._kernels.turns import Job, Workspace, claim, finish, open_cell

LONG = 16  # a document is long if its row has room for more than K / this topics
AHEAD = 8  # tokens and visits that are read past a cell's end, to fetch their rows early
_AT_ONCE = 64  # random numbers, which are quicker to make together
LAST = 1 << 31  # marks the last token of a visit


class Shard(NamedTuple):
    """Tokens cell by cell. A cell visits each of its documents once, the short ones first.

    It is also a table of `rows`, one for each document, so a visit need not count its tokens.
    """

    tokens: NDArray[np.uint32]  # the word's row in its block, and LAST
    topics: NDArray[np.uint16]
    visits: NDArray[np.int32]  # documents
    cell_tokens: NDArray[np.int64]  # the first token of each block's cell
    cell_visits: NDArray[np.int64]
    starts: NDArray[np.int64]
    lengths: NDArray[np.int32]
    counts: NDArray[Any]


class Block(NamedTuple):
    """A table of `rows`, one for each word, in whole vectors.

    Draws depend on a row's order, so every sweep starts by sorting rows by topic: the chain's
    state is then its assignments alone.
    """

    starts: NDArray[np.int64]
    lengths: NDArray[np.int32]
    counts: NDArray[Any]
    eta: NDArray[np.float32]


@inlined
def _count(table: Any, row: int, topic: int) -> None:
    entries, length = row_of(table, row)
    table.lengths[row] = rows.add(entries, length, rows.find(entries, length, topic), topic)


@kernel
def count_cell(shard: Shard, cell: int, block: Block, stride: int) -> None:
    """Add a cell's tokens to the counts of their documents and words."""
    visit = shard.cell_visits[cell]
    for token in range(shard.cell_tokens[cell], shard.cell_tokens[cell + 1]):
        _count(block, shard.tokens[token] & (LAST - 1), shard.topics[token])
        _count(shard, shard.visits[visit], shard.topics[token])
        visit += shard.tokens[token] >= LAST


@inlined
def _draw_from_all(weights: Pointer, stride: int, running: Pointer, uniform: float) -> int:
    """An index in proportion to its weight; by rounding, very rarely one in the padding.

    Vectors go four at a time, so that few additions wait for each other. Zeros follow the weights.
    """
    sums, n_steps = fill(0), 0
    for k in range(0, stride, 4 * LANES):
        lower = load(weights, k) + load(weights, k + LANES)
        sums = sums + (lower + (load(weights, k + 2 * LANES) + load(weights, k + 3 * LANES)))
        store(running, n_steps * LANES, sums)
        n_steps += 1
    topic, left = find_lane(sums, uniform * total(sums))
    passed = np.float32(0)
    below = shift(running, topic)
    for step in range(n_steps - 1):
        is_past = below[step * LANES] <= left
        topic += 4 * LANES * is_past
        passed = max(passed, below[step * LANES] * is_past)
    left -= passed
    first = topic
    for step in range(3):
        left -= weights[first + step * LANES]
        topic += LANES * (left >= 0)
    return int(topic)


@inlined
def _spread(
    counts: Pointer, alpha: Pointer, inverse: Pointer, factor: Pointer, stride: int
) -> float:
    """Set every factor from a document's counts by topic, and return their sum."""
    even, odd = fill(0), fill(0)
    for k in range(0, stride, LANES):
        scaled = (load(counts, k) + load(alpha, k)) * load(inverse, k)
        store(factor, k, scaled)
        even, odd = odd, even + scaled
    return np.float64(total(even + odd))


@inlined
def _sum(values: Pointer, stride: int) -> float:
    """In double precision, as four sums that don't wait for each other."""
    first = second = third = fourth = np.float64(0)
    for k in range(0, stride, 4):
        first += values[k]
        second += values[k + 1]
        third += values[k + 2]
        fourth += values[k + 3]
    return (first + second) + (third + fourth)


@inlined
def _opening(work: Workspace) -> Pointer:
    """The weights that each cell of a turn starts with, laid out as a cell's own, further on."""
    return shift(pointer(work.weights), 8 * (len(work.alpha) + LANES))


@helper
def _open_turn(work: Workspace) -> float:
    """Set the opening weights from the totals. Returns the sum of c for an empty document."""
    stride, totals, inverse = len(work.alpha), pointer(work.totals), _opening(work)
    lessened, factor = shift(inverse, stride), shift(inverse, 2 * stride + LANES)
    for k in range(stride):
        inverse[k] = np.float32(1) / np.float32(totals[k] + work.eta_sum)
    for k in range(stride):
        lessened[k] = np.float32(1) / np.float32(totals[k] - 1 + work.eta_sum)
    _spread(pointer(work.topic_counts), pointer(work.alpha), inverse, factor, stride)
    return float(_sum(factor, stride))


@helper
def _sample_cell(
    shard: Shard, cell: int, block: Block, key: int, work: Workspace, prior_mass: float
) -> None:
    n_topics, stride, eta_sum = work.n_topics, len(work.alpha), work.eta_sum
    tokens, topics, visits = pointer(shard.tokens), pointer(shard.topics), pointer(shard.visits)
    word_eta, in_document = pointer(block.eta), pointer(work.topic_counts)
    alpha, totals, change = pointer(work.alpha), pointer(work.totals), pointer(work.change)
    inverse = pointer(work.weights)  # of a topic's total
    lessened = shift(inverse, stride)  # and of that less one token
    factor = shift(lessened, stride + LANES)  # c, above; zero just before, and four vectors after
    running, uniforms = shift(factor, stride + 4 * LANES), stack(64, np.float64)
    token = drawn = shard.cell_tokens[cell]
    if token == shard.cell_tokens[cell + 1]:
        return
    opening = _opening(work)
    for k in range(0, 3 * stride + LANES, LANES):
        store(inverse, k, load(opening, k))

    for visit in range(shard.cell_visits[cell], shard.cell_visits[cell + 1]):
        coming, _ = row_of(shard, visits[visit + 2])
        for j in range(6):
            prefetch(coming, j * LANES)
        prefetch(pointer(shard.starts), visits[visit + 6])
        prefetch(pointer(shard.lengths), visits[visit + 6])
        document = visits[visit]
        own, n_own = row_of(shard, document)
        # A short document sets and restores single factors, and a long one rewrites them all.
        is_long = shard.starts[document + 1] - shard.starts[document] > stride // LONG + 2
        if is_long:
            for j in range(n_own):
                in_document[topic_of(own[j])] = count_of(own[j])
            mass = _spread(in_document, alpha, inverse, factor, stride)
        else:
            mass = prior_mass
            for j in range(n_own):
                k, count = topic_of(own[j]), np.int32(count_of(own[j]))
                scaled = (np.float32(count) + alpha[k]) * inverse[k]
                mass += np.float64(scaled) - factor[k]
                in_document[k], factor[k] = count, scaled

        is_last = False
        while not is_last:
            if token >= drawn:
                drawn = (token & -_AT_ONCE) + _AT_ONCE
                for j in range(_AT_ONCE):
                    uniforms[j] = fine_uniform(random_bits(key, drawn - _AT_ONCE + j))
            far = tokens[token + AHEAD] & (LAST - 1)
            prefetch(pointer(block.starts), far)
            prefetch(pointer(block.lengths), far)
            prefetch(word_eta, far)
            ahead = min(tokens[token + 3] & (LAST - 1), len(block.lengths))  # maybe another block's
            coming = shift(pointer(block.counts), pointer(block.starts)[ahead])
            for j in range(3):
                prefetch(coming, j * LANES)
            row, is_last = tokens[token] & (LAST - 1), tokens[token] >= LAST
            old, uniform = np.int64(topics[token]), uniforms[token & (_AT_ONCE - 1)]
            token += 1
            word, length = row_of(block, row)
            with_token, factor[old] = factor[old], 0
            sums, place, j = fill(0), 0, 0
            while j < length:
                counts = convert(read(word, j) >> rows.SHIFT, np.float32)
                place = position(word, j, old, place)
                force_reload(word)
                sums = sums + counts * gather_low(shift(factor, -1), word, j)
                store(running, j, sums)
                j += LANES
            without_token = (np.float32(in_document[old] - 1) + alpha[old]) * lessened[old]
            eta = np.float64(word_eta[row])
            stay = (count_of(word[place]) - 1 + eta) * without_token
            anywhere, in_row = eta * max(mass - with_token, 0.0), np.float64(total(sums))
            left = uniform * (stay + anywhere + in_row) - stay
            if left < 0:
                factor[old] = with_token
                continue

            if left < in_row:
                lane, within = find_lane(sums, left)
                target, j = lane, LANES
                while j < length:
                    target += LANES * (running[j - LANES + lane] <= within)
                    j += LANES
                new = topic_of(word[target])
            else:
                new = _draw_from_all(factor, stride, running, (left - in_row) / anywhere)
                target = rows.find(word, length, new)
            if new == old or not 0 <= new < n_topics:  # only by rounding
                factor[old] = with_token
                continue

            topics[token - 1] = new
            pointer(block.lengths)[row] = rows.remove(
                word, rows.add(word, length, target, new), place
            )
            place, target, j = n_own, n_own, n_own & -LANES
            while j >= 0:
                place, target = position(own, j, old, place), position(own, j, new, target)
                j -= LANES
            n_own = rows.remove(own, rows.add(own, n_own, min(target, n_own), new), place)

            change[old] -= 1
            change[new] += 1
            in_document[old] -= 1
            in_document[new] += 1
            new_inverse = np.float32(1) / np.float32(totals[new] + change[new] + eta_sum)
            new_factor = (np.float32(in_document[new]) + alpha[new]) * new_inverse
            mass += (np.float64(without_token) - with_token) + (
                np.float64(new_factor) - factor[new]
            )
            if not is_long:  # no short one follows a long one
                prior_mass += np.float64(alpha[old] * lessened[old]) - alpha[old] * inverse[old]
                prior_mass += np.float64(alpha[new] * new_inverse) - alpha[new] * inverse[new]
            factor[old], factor[new] = without_token, new_factor
            inverse[old], lessened[new], inverse[new] = lessened[old], inverse[new], new_inverse
            lessened[old] = np.float32(1) / np.float32(totals[old] + change[old] - 1 + eta_sum)

        pointer(shard.lengths)[document] = n_own
        if is_long:
            for j in range(n_own):
                in_document[topic_of(own[j])] = 0
        else:
            for j in range(n_own):
                k = topic_of(own[j])
                in_document[k], factor[k] = 0, alpha[k] * inverse[k]


@kernel
def run_job(job: Job, work: Workspace) -> bool:
    """Sample cells until none is left (True) or the next turn is slow to open (False)."""
    spread, short = pointer(work.topic_counts), len(work.alpha) // LONG + 2
    turn, prior_mass = -1, 0.0
    while True:
        ticket = claim(job)
        if ticket < 0:
            return bool(ticket == -1)
        shard, cell, block, key = open_cell(job, ticket)
        if cell == job.cells[ticket % len(job.cells), 2]:  # the sweep's first turn
            rows.sort(block, LAST, spread)
            # The order of a long document's row leaves no trace, not even in a rounding.
            rows.sort(shard, short, spread)
        if ticket // job.per_turn != turn:
            turn, prior_mass = ticket // job.per_turn, _open_turn(work)
        _sample_cell(shard, cell, block, key, work, prior_mass)
        finish(job, work)
