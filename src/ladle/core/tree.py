"""A tree of topics. Cut at any level, it gives themes: groups of topics that belong together."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any, NamedTuple, Self

import numpy as np
import scipy
from numpy.typing import NDArray

from ladle.core.document_prior import lengths_of
from ladle.core.tallies import Floats
from ladle.runtime.memory import joined_like, pieces

Group = tuple[int, ...]  # topics, in ascending order
MOST_TOPICS_IN_TREE = 500  # building it takes time in proportion to K cubed
_WORDS_BESIDE_VECTORS = 0.4  # their weight; from 0.3 to 0.6 did as well


@dataclass(frozen=True)
class Tree:
    """The topics in a row, in which every theme is a stretch."""

    order: tuple[int, ...]
    levels: tuple[int, ...]  # between neighbours: the fewest themes with which they are apart

    @classmethod
    def ranked(cls, order: Iterable[int], levels: Sequence[float]) -> Self:
        """Make a tree from levels of which only the order matters."""
        ranks = np.argsort(np.argsort(levels, kind="stable"))
        return cls(tuple(order), tuple((ranks + 2).tolist()))

    def is_valid(self) -> bool:
        n = len(self.order)
        return sorted(self.order) == [*range(n)] and sorted(self.levels) == [*range(2, n + 1)]

    def cut(self, n_themes: int) -> list[Group]:
        """Return the themes. Where each topic is one, they keep the topics' numbers."""
        if n_themes >= len(self.order):
            return [(topic,) for topic in range(len(self.order))]
        ends = [place for place, level in enumerate(self.levels, 1) if level <= n_themes]
        return [tuple(sorted(self.order[a:b])) for a, b in pairwise([0, *ends, len(self.order)])]

    def branches(self) -> list[Group]:
        """Return the theme that is cut in two at each level, from 2 to K."""
        starts, found = np.array([0, len(self.order)]), []
        for place in np.argsort(self.levels) + 1:
            after = np.searchsorted(starts, place)
            found.append(tuple(sorted(self.order[starts[after - 1] : starts[after]])))
            starts = np.insert(starts, after, place)
        return found

    def without(self, topic: int) -> Self:
        """Take a topic out. The others keep their numbers."""
        place = self.order.index(topic)
        beside = [gap for gap in (place - 1, place) if 0 <= gap < len(self.levels)]
        levels = np.delete(self.levels, max(beside, key=self.levels.__getitem__))
        return self.ranked(self.order[:place] + self.order[place + 1 :], levels.tolist())

    def with_topic(self, topic: int, after: int, level: float = np.inf) -> Self:
        """Put a topic in, next to another. By default, the two are the last to part."""
        place = self.order.index(after)
        order = [*self.order[: place + 1], topic, *self.order[place + 1 :]]
        return self.ranked(order, [*self.levels[:place], level, *self.levels[place:]])


class MeanVectors(NamedTuple):
    """Of each topic's documents."""

    means: Floats
    n_documents: Floats


def members_of(groups: Sequence[Group], n_topics: int) -> Any:
    """Return groups x topics, with ones for their members, as a CSR array."""
    topics = np.concatenate(groups)
    offsets = np.cumsum([0, *map(len, groups)])
    return scipy.sparse.csr_array(
        (np.ones(len(topics), np.int64), topics, offsets), (len(groups), n_topics)
    )


def added(table: NDArray[Any], groups: Sequence[Group]) -> NDArray[Any]:
    """Add up the columns of a table, from one for each topic to one for each group."""
    members = members_of(groups, table.shape[1])
    dtype = np.dtype(np.int64 if table.dtype.kind == "i" else float)
    parts = ((members @ piece.T).T for _, piece in pieces(table))
    return joined_like(table, parts, (len(table), len(groups)), dtype)


def build_tree(counts: Any, vectors: MeanVectors | None = None, n_apart: int = 0) -> Tree | None:
    """Join topics, two branches at a time. The first `n_apart` are codes, which join last.

    `counts` are topics x words. Too many topics get no tree.
    """
    if counts.shape[0] > MOST_TOPICS_IN_TREE:
        return None
    counts = scipy.sparse.csr_array(counts, dtype=np.float64)
    sizes = counts.sum(axis=1) + 1e-6
    points = _by_shared_words(counts, sizes)
    if vectors is not None:
        sizes = vectors.n_documents + 1e-6
        scale = _WORDS_BESIDE_VECTORS * np.average(lengths_of(vectors.means)[:, 0], weights=sizes)
        points = np.hstack([vectors.means, scale * points])
    # Whole numbers have exact products, so the tree is the same on any threads.
    points, sizes = np.rint(2**16 * points[n_apart:]), sizes.astype(np.float32).astype(float)
    order, levels = _joined(points @ points.T, sizes[n_apart:]) if len(points) else ([], [])
    order = [*range(n_apart), *(topic + n_apart for topic in order)]
    return Tree.ranked(order, [*[0] * (len(order) - 1 - len(levels)), *levels])


def _by_shared_words(counts: Any, sizes: Floats) -> Floats:
    """Place each topic by how much more than by chance it shares its words with each other one."""
    shared = (counts @ counts.multiply(1 / np.maximum(counts.sum(axis=0), 1e-6)).T).toarray()
    shared /= np.outer(sizes, sizes) / sizes.sum()
    # A topic shares by far the most with itself, which would put all equally far apart.
    np.fill_diagonal(shared, 0)
    np.fill_diagonal(shared, shared.max(axis=1))
    points = shared / lengths_of(shared)
    points -= np.average(points, axis=0, weights=sizes)
    return np.asarray(points / lengths_of(points))


def _joined(products: Floats, sizes: Floats) -> tuple[list[int], list[int]]:
    """Join the pair that loses the least cosine, and so on. Return the order and the levels.

    A branch is the sum of its topics' points times their sizes, and the length of that sum is its
    documents' total cosine with it. Ward's rule would put all vague topics into one large theme.
    """
    n, sizes, products = len(sizes), sizes.copy(), products * np.outer(sizes, sizes)
    is_left = np.ones(n, bool)

    def costs_of(branch: int) -> Floats:
        squares = products.diagonal().clip(0)
        together = np.sqrt((squares + squares[branch] + 2 * products[branch]).clip(0))
        is_other = is_left & is_left[branch] & (np.arange(n) != branch)
        return np.where(is_other, np.sqrt(squares) + np.sqrt(squares[branch]) - together, np.inf)

    costs = np.array([costs_of(topic) for topic in range(n)])
    rows: dict[int, tuple[list[int], list[int]]] = {topic: ([topic], []) for topic in range(n)}
    for level in range(n, 1, -1):
        # The larger branch comes first.
        kept, gone = sorted(divmod(int(costs.argmin()), n), key=lambda branch: -sizes[branch])
        products[kept] += products[gone]
        products[:, kept] += products[:, gone]
        sizes[kept], is_left[gone] = sizes[kept] + sizes[gone], False
        for branch in kept, gone:
            costs[branch] = costs[:, branch] = costs_of(branch)
        first, second = rows[kept], rows.pop(gone)
        rows[kept] = first[0] + second[0], [*first[1], level, *second[1]]
    (row,) = rows.values()
    return row
