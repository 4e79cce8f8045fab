"""Puts the names in a file on the topics that have the file's words, whatever their numbers."""

import warnings
from collections.abc import Mapping
from dataclasses import replace

import numpy as np
from scipy.optimize import linear_sum_assignment

from ladle.core.tallies import Floats
from ladle.errors import LadleError, LadleWarning, some_of
from ladle.evaluate.recurrence import as_rows
from ladle.evaluate.topics import NAME_WORDS, names, top_words
from ladle.model import Model
from ladle.storage.names import Named

_N_WORDS = 10
_SAME_FROM = 0.5


def placed_names(model: Model, rows: Mapping[int, Named], file: str) -> dict[int, str]:
    """A file without words is taken at its numbers."""
    worded = {topic: row for topic, row in rows.items() if row.words}
    fits = _fits(model, [row.words[:_N_WORDS] for row in worded.values()])
    defaults = names(replace(model, names={}))
    typed = {k: row.name for k, row in rows.items() if not _is_default(row, defaults[k : k + 1])}
    given = {topic: name for topic, name in typed.items() if name}
    if all(
        k < model.n_topics and fit[k] >= max(_SAME_FROM, fit.max())
        for k, fit in zip(worded, fits, strict=True)
    ):
        return typed

    numbers, preferred = list(worded), fits.copy()
    for place, topic in enumerate(numbers):
        preferred[place, topic : topic + 1] += 1e-6  # a tie goes to the file's own number
    matches = {
        numbers[place]: int(topic)
        for place, topic in zip(*linear_sum_assignment(preferred, maximize=True), strict=True)
        if fits[place, topic] >= _SAME_FROM
    }
    placed = {matches[topic]: name for topic, name in given.items() if topic in matches}
    if not placed and (given or not matches):
        raise LadleError(
            f"{file} is from another fit: no topic here has the words of its named topics. "
            "To use its numbers all the same, delete its column of words."
        )
    moves = [
        f"{name} from {k} to {matches[k]}" for k, name in given.items() if matches.get(k, k) != k
    ]
    lost = [f"{name} ({topic})" for topic, name in given.items() if topic not in matches]
    if moves or lost:
        message = f"{file} is from another fit, so its topics were matched by their words."
        if moves:
            message += f" These names moved: {some_of(moves, 100)}."
        if lost:
            message += f" These match no topic, and were left out: {some_of(lost, 100)}."
        warnings.warn(message, LadleWarning, stacklevel=3)
    return placed


def _is_default(row: Named, own_default: list[str]) -> bool:
    """A topic's first words are not a name that a user gave, so they never replace one."""
    words = ["_".join(word.split()) for word in row.name.split(", ")]
    return row.name in own_default or words == row.words[:NAME_WORDS]


def _fits(model: Model, lists: list[list[str]]) -> Floats:
    """Lists x topics: the share of words in a topic's top ten. Its next ten count half."""
    if not lists:
        return np.empty((0, model.n_topics))
    top, n_words = top_words(model, 2 * _N_WORDS), len(model.vocabulary)
    columns = {"_".join(model.vocabulary[word].split()): word for word in np.unique(top).tolist()}
    theirs = as_rows([{columns[w] for w in words if w in columns} for words in lists], n_words)
    ours = as_rows(top.tolist(), n_words) + as_rows(top[:, :_N_WORDS].tolist(), n_words)
    return np.asarray(
        (theirs @ ours.T).toarray() / (2 * np.array([[len(words)] for words in lists]))
    )
