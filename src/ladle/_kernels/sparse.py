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
from ladle._kernels.draws import consecutive, fine_uniform, random_bits, uniform_pairs
from ladle._kernels.lanes import (
    LANES,
    convert,
    either,
    fill,
    gather_low,
    load,
    lowest_bit,
    read,
    store,
    true_bits,
    where,
)
from ladle._kernels.memory import Pointer, force_reload, pointer, prefetch, shift, stack
from ladle._kernels.rows import count_of, row_of, topic_of
from ladle._kernels.search import last_lane, running_sums, total
from ladle._kernels.short_floats import is_table, load_short
from ladle._kernels.turns import Job, Workspace, claim, finish, in_language, open_cell

AHEAD = 8  # tokens and visits that are read past a cell's end, to fetch their rows early
_AT_ONCE = 64  # random numbers, which are quicker to make together
LAST = 1 << 31  # marks the last token of a visit


class Shard(NamedTuple):
    """Tokens cell by cell. A cell visits each of its documents once.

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
    alpha: NDArray[Any]  # documents x topics, or empty: see `short_floats`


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
    """Draw an index in proportion to its weight. Rounding very rarely gives one in the padding.

    Vectors go four at a time, so that few additions wait for each other. Zeros follow the weights.
    """
    sums, n_steps = fill(0), 0
    for k in range(0, stride, 4 * LANES):
        lower = load(weights, k) + load(weights, k + LANES)
        sums = sums + (lower + (load(weights, k + 2 * LANES) + load(weights, k + 3 * LANES)))
        store(running, n_steps * LANES, sums)
        n_steps += 1
    ends = running_sums(sums)
    point = last_lane(ends) * uniform
    store(running, n_steps * LANES, point - (ends - sums))
    topic = lowest_bit(true_bits(point < ends) | 1 << (LANES - 1))
    left, passed = running[n_steps * LANES + topic], np.float32(0)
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
def _sum(values: Pointer, stride: int) -> float:
    """Add up in double precision, as four sums that don't wait for each other."""
    first = second = third = fourth = np.float64(0)
    for k in range(0, stride, 4):
        first += values[k]
        second += values[k + 1]
        third += values[k + 2]
        fourth += values[k + 3]
    return (first + second) + (third + fourth)


@inlined
def _inverse(count: int, eta_sum: float) -> Any:
    return np.float32(1) / (np.float32(count) + np.float32(eta_sum))


@inlined
def _opening(work: Workspace) -> Pointer:
    """Point to the weights that each cell of a turn starts with, stored after a cell's own."""
    return shift(pointer(work.weights), 8 * (len(work.alpha) + LANES))


@helper
def _open_turn(work: Workspace) -> float:
    """Set the opening weights from the totals. Returns the sum of c for an empty document."""
    stride, totals, inverse = len(work.alpha), pointer(work.totals), _opening(work)
    lessened, factor = shift(inverse, stride), shift(inverse, 2 * stride + LANES)
    for k in range(stride):
        inverse[k] = _inverse(totals[k], work.eta_sum)
    for k in range(stride):
        lessened[k] = _inverse(totals[k] - 1, work.eta_sum)
    for k in range(0, stride, LANES):
        store(factor, k, load(pointer(work.alpha), k) * load(inverse, k))
    return float(_sum(factor, stride))


@inlined
def _open_own_prior(
    row: Pointer, coming: Pointer, stride: int, inverse: Pointer, alpha: Pointer, factor: Pointer
) -> Any:
    """Set `alpha` and c from a document's own row. Returns the sum of c, were it empty."""
    sums = fill(0)
    for k in range(0, stride, LANES):
        prefetch(coming, k)
        prior = load_short(row, k)
        weights = prior * load(inverse, k)
        store(alpha, k, prior)
        store(factor, k, weights)
        sums = sums + weights
    return np.float64(total(sums))


@inlined
def _fetch_documents(shard: Shard, coming: Pointer) -> None:
    entries, length = row_of(shard, coming[2])
    for j in range(6):
        prefetch(entries, min(j * LANES, length))
    prefetch(pointer(shard.starts), coming[6])
    prefetch(pointer(shard.lengths), coming[6])


@inlined
def _fetch_words(block: Block, coming: Pointer) -> None:
    far = coming[AHEAD] & (LAST - 1)
    prefetch(pointer(block.starts), far)
    prefetch(pointer(block.lengths), far)
    prefetch(pointer(block.eta), far)
    near = min(coming[3] & (LAST - 1), len(block.lengths))  # maybe another block's
    for j in range(3):
        prefetch(pointer(block.counts), pointer(block.starts)[near] + j * LANES)


@inlined
def _weigh_row(
    word: Pointer, length: int, old: int, factor: Pointer, running: Pointer
) -> tuple[Any, int]:
    """Return the weights of a word's other topics, summed by lane, and its old topic's place."""
    sums, place, j = fill(0), 0, 0
    while True:  # the row holds at least the token itself
        entries = read(word, j)
        is_old = rows.matching(entries, old)
        counts = where(is_old, fill(0), convert(entries >> rows.SHIFT, np.float32))
        place = rows.position(is_old, j, place)
        force_reload(word)
        sums = sums + counts * gather_low(shift(factor, -1), word, j)
        store(running, j, sums)
        j += LANES
        if j >= length:
            return sums, place


@helper
def _sample_cell(
    shard: Shard, cell: int, block: Block, key: int, work: Workspace, prior_mass: float
) -> None:
    n_topics, stride, eta_sum = work.n_topics, len(work.alpha), np.float32(work.eta_sum)
    tokens, topics, visits = pointer(shard.tokens), pointer(shard.topics), pointer(shard.visits)
    word_eta, place_of = pointer(block.eta), pointer(work.places)
    alpha, totals, change = pointer(work.alpha), pointer(work.totals), pointer(work.change)
    inverse = pointer(work.weights)  # of a topic's total
    lessened = shift(inverse, stride)  # and of that total minus one token
    factor = shift(lessened, stride + LANES)  # c, above; zero just before, and four vectors after
    running = shift(factor, stride + 4 * LANES)
    uniforms, within = stack(_AT_ONCE, np.float32), stack(LANES, np.float32)
    token = drawn = shard.cell_tokens[cell]
    if token == shard.cell_tokens[cell + 1]:
        return
    opening, table = _opening(work), pointer(shard.alpha)
    if is_table(table):
        alpha = shift(opening, 4 * (stride + LANES))
    for k in range(0, 3 * stride + LANES, LANES):
        store(inverse, k, load(opening, k))

    for visit in range(shard.cell_visits[cell], shard.cell_visits[cell + 1]):
        _fetch_documents(shard, shift(visits, visit))
        own, n_own = row_of(shard, visits[visit])
        if is_table(table):
            here = shift(table, visits[visit] * stride)
            coming = shift(table, visits[visit + 2] * stride)
            prior_mass = _open_own_prior(here, coming, stride, inverse, alpha, factor)
        # Doubles have 29 bits to spare for sums of singles, so the row's order leaves no trace.
        gained = lost = np.float64(0)
        for j in range(n_own):
            k = topic_of(own[j])
            scaled = (np.float32(count_of(own[j])) + alpha[k]) * inverse[k]
            gained, lost = gained + scaled, lost + factor[k]
            place_of[k], factor[k] = j, scaled
        mass = (prior_mass - lost) + gained

        is_last, stayed = False, -1
        while not is_last:
            if token >= drawn:
                drawn = (token & -_AT_ONCE) + _AT_ONCE
                for j in range(0, _AT_ONCE, 2 * LANES):
                    high, low = uniform_pairs(consecutive(key, drawn - _AT_ONCE + j))
                    store(uniforms, j, high)
                    store(uniforms, j + LANES, low)
            _fetch_words(block, shift(tokens, token))
            row, is_last = tokens[token] & (LAST - 1), tokens[token] >= LAST
            old, uniform = np.int64(topics[token]), uniforms[token & (_AT_ONCE - 1)]
            token += 1
            # After a token that stayed, one of the same word and topic has the same weights.
            if row << rows.SHIFT | old != stayed:
                word, length = row_of(block, row)
                own_place, with_token, eta = np.int64(place_of[old]), factor[old], word_eta[row]
                without_token = (np.float32(count_of(own[own_place]) - 1) + alpha[old]) * lessened[
                    old
                ]
                anywhere = eta * np.float32(max(mass - with_token, 0.0))
                sums, place = _weigh_row(word, length, old, factor, running)
                stay = (np.float32(count_of(word[place]) - 1) + eta) * without_token
                ends = running_sums(sums)
                in_row = last_lane(ends)

            # The lane is found before the branch, which is often mispredicted.
            point, stayed = (in_row + (stay + anywhere)) * uniform, -1
            store(within, 0, point - (ends - sums))
            passed = true_bits(point < ends)
            if passed:
                lane = lowest_bit(passed)
                target, j = lane, LANES
                while j < length:
                    target += LANES * (running[j - LANES + lane] <= within[lane])
                    j += LANES
                new = topic_of(word[target])
            elif true_bits(point < in_row + stay):
                stayed = row << rows.SHIFT | old
                continue
            else:
                factor[old], again = 0, fine_uniform(random_bits(~key, token))
                new = _draw_from_all(factor, stride, running, again)
                factor[old], target = with_token, rows.find(word, length, new)
            if new == old or not 0 <= new < n_topics:  # only by rounding
                continue
            if is_table(table) and alpha[new] == 0:  # the same
                continue

            topics[token - 1] = new
            own_target = min(np.int64(place_of[new]), n_own)  # perhaps an earlier document's
            own_target = either(topic_of(own[own_target]) == new, own_target, n_own)
            new_inverse = _inverse(totals[new] + change[new] + 1, eta_sum)
            new_factor = (np.float32(count_of(own[own_target]) + 1) + alpha[new]) * new_inverse
            mass += (np.float64(without_token) - with_token) + (
                np.float64(new_factor) - factor[new]
            )
            factor[old], factor[new] = without_token, new_factor
            pointer(block.lengths)[row] = rows.remove(
                word, rows.add(word, length, target, new), place
            )
            n_own, place_of[new] = rows.add(own, n_own, own_target, new), own_target
            heir = either(count_of(own[own_place]) == 1, topic_of(own[n_own - 1]), old)
            n_own, place_of[heir] = rows.remove(own, n_own, own_place), own_place

            change[old] -= 1
            change[new] += 1
            prior_mass += (np.float64(alpha[old] * lessened[old]) - alpha[old] * inverse[old]) + (
                np.float64(alpha[new] * new_inverse) - alpha[new] * inverse[new]
            )
            inverse[old], lessened[new], inverse[new] = lessened[old], inverse[new], new_inverse
            lessened[old] = _inverse(totals[old] + change[old] - 1, eta_sum)

        pointer(shard.lengths)[visits[visit]] = n_own
        for j in range(n_own):
            k = topic_of(own[j])
            factor[k] = alpha[k] * inverse[k]


@kernel
def run_job(job: Job, work: Workspace) -> bool:
    """Sample cells until none is left (True) or the next turn is slow to open (False)."""
    opened, prior_mass = (-1, -1), 0.0
    while True:
        ticket = claim(job)
        if ticket < 0:
            return bool(ticket == -1)
        shard, cell, block, language, key = open_cell(job, ticket)
        own = in_language(work, language)
        if cell == job.cells[ticket % len(job.cells), 2]:  # the sweep's first turn
            rows.sort(block, pointer(work.topic_counts))
        if (ticket // job.per_turn, language) != opened:
            opened, prior_mass = (ticket // job.per_turn, language), _open_turn(own)
        _sample_cell(shard, cell, block, key, own, prior_mass)
        finish(job, work, language)
