"""An invented survey. An answer has none, one or several codes, which its words only hint at."""

from functools import cache

import numpy as np
import pandas as pd
from invented import WORDS

import ladle

SHARES = {"Waiting": 0.4, "Staff, manner": 0.25, "Food": 0.1, "Parking": 0.03}
N = 1200


@cache
def survey():
    """Return the answers, their metadata and their true codes. Waiting is commoner in the north."""
    random = np.random.default_rng(0)
    is_north = random.random(N) < 0.4
    chances = np.tile(list(SHARES.values()), (N, 1))
    chances[:, 0] += np.where(is_north, 0.18, -0.12)
    truth = pd.DataFrame(random.random(chances.shape) < chances, columns=list(SHARES))
    texts = []
    for own in truth.to_numpy():
        hinted = np.flatnonzero(own ^ (random.random(len(own)) < np.where(own, 0.25, 0.03)))
        words = [
            *(20 * hinted.repeat(3) + random.integers(8, size=3 * len(hinted))),
            *random.integers(100, 200, 6),
        ]
        texts.append(" ".join(WORDS[random.permutation(words)]))
    metadata = pd.DataFrame(
        {
            "region": np.where(is_north, "north", "south"),
            "weight": np.where(is_north, 3.0, 1.0),
            "person": random.permutation(N) // 3,
            "month": [f"2024-{1 + row % 3:02}-01" for row in range(N)],
        }
    )
    return texts, metadata, truth


def lists_at(rows):
    truth = survey()[2]
    return [truth.columns[own].tolist() for own in truth.to_numpy()[rows]]


@cache
def _model():
    texts, metadata, _ = survey()
    corpus = ladle.Corpus.from_texts(texts, metadata=metadata)
    return ladle.LDA(5, max_iter=60, n_starts=0, random_state=0).fit(corpus).model_


def fitted():
    return ladle.LDA.from_model(_model())


def code(lda, n=200, seed=0):
    rows = lda.sample(n, seed)
    return lda.add_codes(rows.assign(codes=lists_at(rows.index)), codebook=list(SHARES))


def given_for(rows):
    """Return a value for each document, with the true codes of these rows."""
    values = dict(zip(np.asarray(rows).tolist(), lists_at(rows), strict=True))
    return [values.get(row) for row in range(N)]
