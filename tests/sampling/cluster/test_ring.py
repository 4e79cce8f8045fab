from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from math import ceil, log2
from queue import SimpleQueue

import numpy as np
import pytest

from ladle.sampling.cluster.ring import ring_sum


@pytest.mark.parametrize("n_members", [*range(1, 18), 31, 32, 100])
def test_every_member_gets_the_sum_in_a_logarithmic_number_of_messages(n_members):
    changes = np.random.default_rng(n_members).integers(-(10**12), 10**12, (n_members, 5))
    inboxes = [{d: SimpleQueue() for d in range(n_members)} for _ in changes]
    sent = defaultdict(int)

    def member(place):
        def exchange(distance, rows):
            sent[place] += 1
            inboxes[place - distance][distance].put(rows)
            return inboxes[place][distance].get(timeout=60)

        return ring_sum(changes[place], n_members, exchange)

    with ThreadPoolExecutor(n_members) as pool:
        sums = list(pool.map(member, range(n_members)))
    np.testing.assert_array_equal(sums, [changes.sum(axis=0)] * n_members)
    assert {sent[place] for place in range(n_members)} == {ceil(log2(n_members))}
