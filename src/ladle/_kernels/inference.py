"""Topic mixes of new documents, by Gibbs sampling with the topics held fixed."""

import numpy as np
from numpy.typing import NDArray

from ladle._kernels.compiler import kernel
from ladle._kernels.draws import random_bits, scattered, uniform_pairs
from ladle._kernels.lanes import LANES, fill, load, read, store
from ladle._kernels.memory import pointer, prefetch, shift, stack
from ladle._kernels.tiles import draw_topics

Floats = NDArray[np.float32]
_MOST_SUMMED = 1024  # tokens in a single-precision sum, before it moves into a double


@kernel
def expected_counts(
    words: NDArray[np.int32],
    offsets: NDArray[np.int64],
    sweeps: NDArray[np.int64],
    word_topic: Floats,
    alpha: Floats,
    alpha_step: int,
    key: int,
    topics: NDArray[np.uint16],
    room: Floats,
    mixes: NDArray[np.int32],
    expected: NDArray[np.float64],
) -> None:
    """Add to `expected` each document's topic counts, summed over its last two thirds of sweeps.

    A token adds its conditional in place of its draw, which has the same mean and less variance.
    Each of sixteen lanes works through one document at a time. Lanes share nothing, and random
    numbers follow from a document's words, so its neighbours in the batch can't affect it.
    `alpha_step` is 0 if all documents share `alpha`, and else the length of each one's row.
    """
    stride, n_topics = len(mixes) // LANES, expected.shape[1]
    word_of, topic_of, priors = pointer(words), pointer(topics), pointer(alpha)
    table, counts = pointer(word_topic), pointer(mixes)
    sums, running = pointer(room), shift(pointer(room), LANES * stride)
    document, token, end = stack(LANES, np.int64), stack(LANES, np.int64), stack(LANES, np.int64)
    sweep, stream, burn_in = stack(LANES, np.int64), stack(LANES, np.int64), stack(LANES, np.int64)
    masses, drawn = stack(LANES, np.float32), stack(LANES, np.uint32)
    n_summed, unread = stack(LANES, np.int64), 0
    while True:
        busy = 0
        for t in range(LANES):
            row = t * stride
            is_over = token[t] == end[t] and end[t] > 0
            last = is_over and sweep[t] + 1 == sweeps[document[t]]
            if last or n_summed[t] == _MOST_SUMMED:
                for k in range(n_topics):
                    expected[document[t], k] += sums[row + k]
                    sums[row + k] = 0
                n_summed[t] = 0
            if is_over:
                sweep[t] += 1
                token[t], end[t] = (0, 0) if last else (offsets[document[t]], end[t])
            while not end[t] and unread < len(sweeps):
                if offsets[unread] < offsets[unread + 1]:
                    document[t], token[t], end[t] = unread, offsets[unread], offsets[unread + 1]
                    sweep[t], stream[t], burn_in[t] = 0, key, sweeps[unread] // 3
                    for i in range(token[t], end[t]):
                        stream[t] = random_bits(stream[t], word_of[i] + 1)
                    for k in range(stride):
                        counts[row + k] = 0
                unread += 1
            if end[t]:
                busy += 1
                if sweep[t]:  # the first sweep places each token given those before it
                    counts[row + topic_of[token[t]]] -= 1
        if not busy:
            return
        store(stream, 0, read(stream, 0) + 1)
        uniforms, _ = uniform_pairs(scattered(read(stream, 0)))

        for t in range(LANES):
            if end[t]:
                word, mix = shift(table, word_of[token[t]] * stride), shift(counts, t * stride)
                prior = shift(priors, document[t] * alpha_step)
                ahead = shift(table, word_of[min(token[t] + 1, end[t] - 1)] * stride)
                mass = fill(0)
                for k in range(0, stride, LANES):
                    prefetch(ahead, k)
                    mass = mass + load(word, k) * (load(mix, k) + load(prior, k))
                    store(running, (k + t) * LANES, mass)
        new, totals = draw_topics(running, stride // LANES, uniforms, drawn)
        store(drawn, 0, new)
        store(masses, 0, totals)

        for t in range(LANES):
            if end[t]:
                word, mix = shift(table, word_of[token[t]] * stride), shift(counts, t * stride)
                if sweep[t] >= burn_in[t]:
                    n_summed[t] += 1
                    prior = shift(priors, document[t] * alpha_step)
                    scale, mean = fill(np.float32(1) / masses[t]), shift(sums, t * stride)
                    for k in range(0, stride, LANES):
                        weight = load(word, k) * (load(mix, k) + load(prior, k))
                        store(mean, k, load(mean, k) + weight * scale)
                topic = min(np.int64(drawn[t]), n_topics - 1)
                topic_of[token[t]] = topic
                mix[topic] += 1
                token[t] += 1
