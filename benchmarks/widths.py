"""How time grows with a vector's columns, and with a comparison's levels, on simulated data."""

import warnings
from functools import partial

import numpy as np
import pandas as pd
from common import Parser, in_turns, show

import ladle


def with_vectors() -> "pd.Series[float]":
    truth, random = ladle.simulate(2000, 2000, 20, length=8), np.random.default_rng(0)
    actions = {}
    for width in 300, 3072:
        vectors = 0.3 * truth.doc_topic @ random.normal(size=(20, width))
        vectors += random.normal(size=vectors.shape)
        actions[width] = partial(ladle.LDA(20, random_state=0).fit, truth.corpus, vectors=vectors)
    actions[300]()  # loads the kernels
    return in_turns(actions)


def with_levels() -> "pd.Series[float]":
    corpus, random = ladle.simulate(20_000, 2000, 20, length=8).corpus, np.random.default_rng(0)
    lda = ladle.LDA(20, max_iter=50, random_state=0).fit(corpus)
    levels = {
        n: [f"level {each}" for each in random.integers(n, size=len(corpus))] for n in (40, 400)
    }
    return in_turns({n: partial(lda.effects, by) for n, by in levels.items()})


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    Parser(__doc__).given()
    show("Seconds of a default fit of 2,000 texts, by the columns of their vectors", with_vectors())
    show("Seconds of effects on 20,000 texts, by levels", with_levels())
