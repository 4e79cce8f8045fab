"""Keeps, of fits with other seeds, what reliability is measured against."""

from collections.abc import Iterable
from itertools import pairwise
from typing import Any

import numpy as np
import scipy

from ladle.core.tallies import Integers
from ladle.core.tree import Tree, members_of
from ladle.model.run import FitSource, OtherFits, TopWords

_N_START_WORDS = 20  # a start is rough, so a topic's ten top words are sought among twenty
_N_THEME_WORDS = 12  # a theme of a start is less rough, unless it saw only part of the tokens
_N_REFIT_WORDS = 10  # a refit is compared word for word


def other_fits(
    source: FitSource, fits: Iterable[tuple[Any, Tree | None]], words: Integers
) -> OtherFits:
    """Take each fit's table of topics x words, and its tree. `words` has the columns' ids."""
    n_words = _N_REFIT_WORDS if "refits" in source else _N_START_WORDS
    n_of_theme = _N_THEME_WORDS if source == "starts" else n_words
    topic_words, trees, branch_words = [], [], []
    for table, tree in fits:
        counts = scipy.sparse.csr_array(table)
        topic_words.append(_top_words(counts, words, n_words))
        if tree and tree.levels:
            trees.append(tree)
            branches = members_of(tree.branches(), len(tree.order))
            branch_words.append(_top_words(branches @ counts, words, n_of_theme))
    return OtherFits(source, tuple(topic_words), tuple(trees), tuple(branch_words))


def _top_words(counts: Any, words: Integers, n_words: int) -> TopWords:
    """Return the commonest words in each row of a CSR array. `words` has the columns' ids."""
    found = []
    for first, end in pairwise(counts.indptr.tolist()):
        values, columns = counts.data[first:end], counts.indices[first:end]
        if len(values) > n_words:
            is_high = values >= np.partition(values, -n_words)[-n_words]
            values, columns = values[is_high], columns[is_high]
        found.append(tuple(words[columns[np.lexsort((columns, -values))[:n_words]]].tolist()))
    return tuple(found)
