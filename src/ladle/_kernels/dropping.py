"""What the tokens of a dense chain lose without each topic, and moving them out of dropped ones."""

import math

import numpy as np
from numpy.typing import NDArray

from ladle._kernels.compiler import kernel
from ladle._kernels.dense import Block, Shard
from ladle._kernels.draws import fine_uniform, random_bits
from ladle._kernels.lanes import LANES, fill, lane_numbers, load, store, where
from ladle._kernels.memory import pointer, prefetch, shift
from ladle._kernels.search import total

Singles = NDArray[np.float32]
Doubles = NDArray[np.float64]

_LEAST_LEFT = np.float32(1e-6)  # of a token's weight without one topic; below this is rounding
_IN_A_PRODUCT = 40  # ratios from 1e-6 to 1e6, so that a product stays within double precision
_AHEAD = 4  # tokens whose word's row is fetched early


@kernel
def add_losses(
    shard: Shard,
    cell: int,
    block: Block,
    alpha: Singles,
    inverse: Singles,
    masses: Singles,
    room: Singles,
    product: Doubles,
    losses: Doubles,
    heirs: Singles,
) -> None:
    """Predict each token from all the others, with and without each topic.

    `losses[k]` grows by the fall in log probability without k, and `heirs[j, k]` by the chance of
    k for each token that is now in j. `inverse` is 1 / (n_k + sum eta), and `masses` is each
    document's length - 1 + sum alpha. `product` is ones, before and after.
    """
    stride, bits = len(alpha), shard.row_bits[0]
    mask = (1 << bits) - 1
    words, documents, tokens = pointer(block.counts), pointer(shard.counts), pointer(shard.tokens)
    weights, mix, ratios = (
        pointer(room),
        shift(pointer(room), stride),
        shift(pointer(room), 2 * stride),
    )
    prior, scale, products = pointer(alpha), pointer(inverse), pointer(product)
    end = shard.cell_tokens[cell + 1]
    for token in range(shard.cell_tokens[cell], end):
        packed, own = np.int64(tokens[token]), np.int64(shard.topics[token])
        word, document = (
            shift(words, (packed & mask) * stride),
            shift(documents, (packed >> bits) * stride),
        )
        later = min(token + _AHEAD, end - 1)
        ahead = shift(words, (np.int64(tokens[later]) & mask) * stride)
        eta, mass, sums = fill(block.eta[packed & mask]), fill(masses[packed >> bits]), fill(0)
        for k in range(0, stride, LANES):
            prefetch(ahead, k)
            itself = where(((lane_numbers(np.uint32) + k) ^ own) < 1, fill(1), fill(0))
            in_document = load(document, k) - itself + load(prior, k)
            weight = (load(word, k) - itself + eta) * in_document * load(scale, k)
            store(mix, k, in_document)
            store(weights, k, weight)
            sums = sums + weight
        per_weight, per_mass, least = fill(1) / fill(total(sums)), fill(1) / mass, fill(_LEAST_LEFT)
        heir = shift(pointer(heirs), own * stride)
        for k in range(0, stride, LANES):
            chance = load(weights, k) * per_weight
            store(heir, k, load(heir, k) + chance)
            left, left_mix = fill(1) - chance, fill(1) - load(mix, k) * per_mass
            store(
                ratios,
                k,
                where(left_mix >= least, left_mix, least) / where(left >= least, left, least),
            )
        for k in range(stride):
            products[k] *= ratios[k]
        if (end - 1 - token) % _IN_A_PRODUCT == 0:
            for k in range(len(losses)):
                losses[k] += math.log(products[k])
            for k in range(stride):
                products[k] = 1


@kernel
def redraw(
    shard: Shard,
    cell: int,
    block: Block,
    alpha: Singles,
    inverse: Singles,
    key: int,
    running: Doubles,
) -> None:
    """Draw anew each token of a topic whose `inverse` is 0. Count everything again after it."""
    stride, bits = len(alpha), shard.row_bits[0]
    for token in range(shard.cell_tokens[cell], shard.cell_tokens[cell + 1]):
        if inverse[shard.topics[token]] == 0:
            packed = np.int64(shard.tokens[token])
            row, document, mass = packed & ((1 << bits) - 1), (packed >> bits) * stride, 0.0
            for k in range(len(running)):
                of_word = np.float64(block.counts[row * stride + k]) + block.eta[row]
                mass += of_word * (shard.counts[document + k] + alpha[k]) * inverse[k]
                running[k] = mass
            mass, topic = mass * fine_uniform(random_bits(key, token)), 0
            while running[topic] <= mass and running[topic] < running[-1]:
                topic += 1
            shard.topics[token] = topic
            shard.counts[document + topic] += 1  # so that a document's tokens tend to go together
