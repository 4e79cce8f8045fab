import numpy as np
import pytest

import ladle
from ladle.sampling.layouts import layout_for
from ladle.sampling.plan import make_plan


@pytest.mark.parametrize("partitions", [1, 3])
@pytest.mark.parametrize("lengths", [[60_000], [100, 60_000, 0, 70_000, *[50] * 400]])
def test_long_documents_fill_their_groups_and_repeat_no_word_in_one(lengths, partitions):
    words = np.random.default_rng(0).integers(300, size=sum(lengths))
    corpus = ladle.Corpus(words, np.cumsum([0, *lengths]), 300)
    layout = layout_for(make_plan(corpus, 20, "dense", partitions))
    order = layout.order(corpus.words, corpus.offsets)
    sizes = layout.shard(corpus.words, corpus.offsets, np.zeros(len(words), np.uint16)).group_sizes
    np.testing.assert_array_equal(np.sort(order), np.arange(len(words)))
    assert sizes.mean() > 15
    documents = np.repeat(np.arange(len(lengths)), lengths)
    for group in np.split(order, np.cumsum(sizes, dtype=int)[:-1]):
        assert len(set(words[group])) == len(group)
        assert len(set(documents[group])) in (1, len(group))
