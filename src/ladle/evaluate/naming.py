"""Puts the names in a file on the topics that have the file's words, whatever their numbers."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from ladle.errors import LadleError, warn
from ladle.evaluate.matching import match_topics, overlaps
from ladle.evaluate.topics import NAME_WORDS, names, top_words
from ladle.locales import NOTHING, listed, say, together
from ladle.model import Model
from ladle.storage.names import Named

_N_WORDS = 10
_SAME_FROM = 0.5


def placed_names(model: Model, rows: Mapping[int, Named], file: str) -> dict[int, str]:
    """Match a file's names to topics by their words, or by number if it has no words."""
    worded = {topic: row for topic, row in rows.items() if row.words}
    top = top_words(model, 2 * _N_WORDS)
    ids = {"_".join(model.vocabulary[word].split()): word for word in np.unique(top).tolist()}
    lists = [[ids.get(word, -1) for word in row.words[:_N_WORDS]] for row in worded.values()]
    # A word counts in full among a topic's top ten, and half among its next ten.
    fits = (overlaps(lists, top.tolist()) + overlaps(lists, top[:, :_N_WORDS].tolist())) / 2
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
    found = match_topics(lists, top.tolist(), preferred)
    matches = {
        number: int(topic)
        for number, topic, fit in zip(numbers, found.match, found.similarity, strict=True)
        if fit >= _SAME_FROM
    }
    placed = {matches[topic]: name for topic, name in given.items() if topic in matches}
    if not placed and (given or not matches):
        raise LadleError(
            "{file} is from another fit: no topic here has the words of its named topics. To use "
            "its numbers all the same, delete its column of words.",
            file=file,
        )
    moves = [
        say("{name} from {old} to {new}", name=name, old=k, new=matches[k])
        for k, name in given.items()
        if matches.get(k, k) != k
    ]
    lost = [f"{name} ({topic})" for topic, name in given.items() if topic not in matches]
    if moves or lost:
        matched = say(
            "{file} is from another fit, so its topics were matched by their words.", file=file
        )
        moved = say("These names moved: {names}.", names=listed(moves))
        left_out = say("These match no topic, and were left out: {names}.", names=listed(lost))
        warn(together([matched, moved if moves else NOTHING, left_out if lost else NOTHING]))
    return placed


def _is_default(row: Named, own_default: list[str]) -> bool:
    """Tell whether a name is only a topic's first words, which never replace a user's name."""
    words = ["_".join(word.split()) for word in row.name.split(", ")]
    return row.name in own_default or words == row.words[:NAME_WORDS]
