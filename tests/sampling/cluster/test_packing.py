import numpy as np
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from ladle._kernels.alignment import aligned
from ladle._kernels.dense import Block
from ladle.sampling.cluster.packing import pack, unpack

GAPS = st.sampled_from([0, 1, 15, 16, 62, 63, 64, 512])
COUNTS = st.sampled_from([0, 1, 256, 2**24 - 1, 2**31 - 128])


@pytest.mark.parametrize("dtype", [np.float32, np.int32, np.uint32, np.int64])
@given(st.lists(st.tuples(GAPS, COUNTS), max_size=8), st.sampled_from([0, 5000]))
@example([], 0)
def test_a_block_arrives_whole(dtype, runs, spent_length):
    counts = np.array([n for gap, count in runs for n in [0] * gap + [count]], dtype)
    if dtype in (np.uint32, np.int64):
        counts[counts > 2**30] = np.iinfo(dtype).max  # a sparse entry uses every bit
    block = Block(np.pad(counts, (0, -len(counts) % 16)), np.float32([0.5, 0.25, 2]))
    spent = Block(aligned(spent_length, dtype), np.zeros(7, np.float32))
    spent.counts[:] = 9
    for theirs, ours in zip(unpack(pack(block), spent), block, strict=True):
        np.testing.assert_array_equal(theirs, ours, strict=True)
