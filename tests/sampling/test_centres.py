import numpy as np
import pytest
import scipy.sparse

from ladle.sampling.centres import Centres


@pytest.mark.parametrize("n_groups", [1, 5, 16, 37])
def test_nearness_is_the_squared_distance_to_the_rounded_means(n_groups):
    random = np.random.default_rng(n_groups)
    points = random.integers(1001, size=(60, 90)) * (random.random((60, 90)) < 0.2)
    centres = Centres(scipy.sparse.csr_array(points), n_groups)
    for _ in range(3):
        groups = random.integers(n_groups, size=len(points))
        own = [points[groups == group] for group in range(n_groups)]
        means = np.rint([rows.sum(axis=0) / max(1, len(rows)) for rows in own])
        distances = np.square(points[:, None] - means).sum(axis=2)
        wanted = np.square(points).sum(axis=1, keepdims=True) - distances
        np.testing.assert_array_equal(centres.nearness_to(groups), wanted)
