"""Joins runs of cut words into phrases that a user named after the texts were cut.

Runs are matched by their spelling, so a Chinese phrase is found however jieba cut it in context.
"""

import re
from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np

from ladle.core.tokens import Batch
from ladle.text.characters import HAN
from ladle.text.cutting import Numbering, longest_of

Words = tuple[str, ...]  # as the cutter gives them, with "" for a gap
_EDGE = "\x1f"
_GAP = "\x1e"  # between two boxes
_END = "\x1d"
ALL_HAN = re.compile(f"[{HAN}]+")


def phrase_of(words: Words) -> str:
    """Return the one word that stands for a run. Cutting it gives the run again."""
    phrase = words[0]
    for before, word in pairwise(words):
        is_tight = not before or not word or ALL_HAN.fullmatch(before + word)
        phrase += (word or "-") if is_tight else f"_{word}"
    return phrase


def _spelled(word: str | None) -> str:
    if not word:
        return _GAP
    return word if ALL_HAN.fullmatch(word) else f"{_EDGE}{word}{_EDGE}"


class Joiner:
    """Takes batches of ids of `words`, and adds to `words` the phrases and what they cut off."""

    def __init__(
        self, sequences: Sequence[Words], words: Numbering, base: Callable[[str], str]
    ) -> None:
        self._words = words
        self._phrases = {"".join(map(_spelled, run)): phrase_of(run) for run in sequences}
        self._pattern = re.compile(longest_of(self._phrases))
        spellings = [_spelled(word and base(word)) for word in words]
        self._spellings = np.array(spellings, object)
        self._sizes = np.array(list(map(len, spellings)))

    def __call__(self, batch: Batch) -> Batch:
        pieces, sizes = self._spellings[batch.ids], self._sizes[batch.ids]
        document_ends = np.cumsum(batch.lengths)
        last = document_ends[batch.lengths > 0] - 1
        pieces[last] += _END
        sizes[last] += 1
        text, starts = "".join(pieces), np.concatenate([[0], np.cumsum(sizes)])
        found = {match.start(): match for match in self._pattern.finditer(text)}
        if not found:
            return batch
        # Every token and match marks a boundary, unless it is inside a match.
        spans = np.array([match.span() for match in found.values()])
        edges = np.union1d(starts, spans)
        edges = edges[
            (np.searchsorted(spans.ravel(), edges, "right") % 2 == 0) | np.isin(edges, spans)
        ]
        tokens = np.searchsorted(starts, edges[:-1], "right") - 1
        ids, is_kept = batch.ids[tokens], np.ones(len(tokens), bool)
        is_changed = np.isin(edges[:-1], spans[:, 0]) | (np.diff(edges) != sizes[tokens])
        for place in np.flatnonzero(is_changed).tolist():
            start, end = edges[place : place + 2].tolist()
            word = (
                self._phrases[found[start][0]] if start in found else text[start:end].rstrip(_END)
            )
            is_kept[place] = bool(word)
            ids[place] = self._words[word or None]
        lengths = np.diff(np.searchsorted(tokens, document_ends), prepend=0)
        return Batch(ids, lengths).kept(is_kept)
