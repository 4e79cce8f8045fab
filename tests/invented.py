"""Texts of invented words, with themes and without, in sizes that statistics can be tested on."""

from itertools import product

import numpy as np

import ladle

WORDS = np.array(["".join(parts) for parts in product(*["bdgklmnprt", "aiou"] * 2, ["sk"])])


def random_words(random, n=600, length=15, first=0):
    """No word depends on another. Their frequencies fall as in real text."""
    chances = 1 / np.arange(1, 401)
    drawn = first + random.choice(400, (n, np.max(length)), p=chances / chances.sum())
    lengths = np.broadcast_to(length, n)
    return [" ".join(WORDS[row[:end]]) for row, end in zip(drawn, lengths, strict=True)]


def on_themes(random, themes, length=12, purity=0.8, n_words=40):
    """A text for each of these theme numbers. Its other words are from any theme."""
    shape = len(themes), length
    others = random.integers(max(themes) + 1, size=shape)
    sources = np.where(random.random(shape) < purity, np.asarray(themes)[:, None], others)
    return [
        " ".join(WORDS[row]) for row in sources * n_words + random.integers(n_words, size=shape)
    ]


def fit(texts, n_topics, metadata=None, **given):
    """A short fit."""
    corpus = ladle.Corpus.from_texts(texts, metadata=metadata) if metadata else texts
    return ladle.LDA(n_topics, max_iter=150, n_starts=4, random_state=0).fit(corpus, **given)


def in_branches(seed=0, n=720):
    """Texts and their twelve subjects, in three branches that have some words of their own."""
    random, subjects = np.random.default_rng(seed), np.arange(n) % 12
    own, shared = (
        on_themes(random, groups, length, 0.95, 12)
        for groups, length in ((subjects, 9), (12 + subjects // 4, 3))
    )
    return [f"{a} {b}." for a, b in zip(own, shared, strict=True)], subjects
