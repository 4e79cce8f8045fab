import numpy as np
import pytest

import ladle


@pytest.mark.parametrize(
    ("lengths", "sampler"),
    [([60_000, 100], "sparse"), ([60_000] * 4, "dense"), ([40_000, 100], "dense")],
)
def test_a_corpus_that_is_mostly_one_long_document_is_sampled_sparsely(lengths, sampler):
    corpus = ladle.Corpus.from_matrix(np.outer(lengths, np.ones(100)) // 100)
    assert ladle.Chain(corpus, 20).sampler == sampler
