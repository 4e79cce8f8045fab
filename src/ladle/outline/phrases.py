"""Names a topic or theme by one or two phrases that its texts use, and that others don't."""

from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import compress
from typing import Any

import numpy as np
import pandas as pd
import scipy

from ladle.core.tallies import Floats, Integers
from ladle.core.tree import Group
from ladle.outline.excerpts import Excerpts, Kind

BETWEEN_PHRASES = " / "  # a comma or a semicolon would part it in a cell of codes
_MOST_WORDS = 5  # of a phrase
_MOST_CONTENT_WORDS = 3
_MOST_CHARACTERS = 40
_LEAST_TEXTS = 3  # different ones that use a phrase, so that a name quotes no one person
_FAVOUR_FOR_COMMON = 0.1  # the power of a phrase's own frequency in its score
_LEAST_FOR_SECOND = 0.1  # of the first phrase's score
_COVERED = 0.75  # of its weight, that a text loses for the second phrase if it has the first
_FRAGMENT_FROM = 0.85  # of its uses
_N_TRIED = 12  # first phrases, until the name is one that no other topic has


class Phrases:
    def __init__(self, excerpts: Excerpts) -> None:
        self._excerpts = excerpts
        self._firsts, self._lengths, self._ids = _candidates(excerpts)
        self._owners = excerpts.owners[self._firsts]
        examples = np.unique(self._ids, return_index=True)[1]
        self._has_phrases = _table(self._owners, self._ids, len(excerpts.rows), len(examples))
        lengths = self._lengths[examples]
        phrases = np.repeat(np.arange(len(examples)), lengths)
        places = (self._firsts[examples] - np.cumsum(lengths) + lengths)[phrases]
        words = excerpts.words[places + np.arange(len(places))]
        self._words = _table(phrases, words, len(examples), len(excerpts.spellings))

    def names(self, groups: Iterable[Group], taken: Iterable[str] = ()) -> dict[Group, str]:
        """Name the groups in turn. One whose texts share no phrase is left out."""
        used, found = set(map(key_of, taken)), {}
        for group in groups:
            if name := next((n for n in self._names(group) if key_of(n) not in used), None):
                found[group] = name
                used.add(key_of(name))
        return found

    def _names(self, group: Group) -> Iterator[str]:
        """Yield names, the best first. A phrase scores the salience of its words."""
        own, salience = self._excerpts.of(group), self._excerpts.salience(group)
        weights, has_words = self._excerpts.weights[own], self._excerpts.has_words[own]
        ids = np.flatnonzero(self._has_phrases[own].sum(axis=0) >= _LEAST_TEXTS)
        words = self._words[ids]
        favour = (weights @ self._has_phrases[own])[ids] ** _FAVOUR_FOR_COMMON
        scores = _rounded(favour * (words @ salience))
        for first in np.argsort(-scores, kind="stable")[:_N_TRIED]:
            # The second phrase speaks for the texts that the first leaves out, in other words.
            is_said = words[[first]].toarray()[0]
            covered = has_words @ (salience * is_said) / (salience @ is_said)
            left = (
                (weights * (1 - _COVERED * covered))
                @ has_words
                / np.maximum(weights @ has_words, 1e-12)
            )
            is_content = self._is_content(is_said)
            rest = _rounded(favour * (words @ (salience * left * ~is_said)) * ~(words @ is_content))
            has_second = rest.max() >= _LEAST_FOR_SECOND * scores[first]
            chosen = ids[[first, rest.argmax()] if has_second else [first]]
            yield BETWEEN_PHRASES.join(self._spelled(phrase, own) for phrase in chosen)

    def _is_content(self, is_said: Any) -> Any:
        """Keep the content words among these, or all if they have none."""
        is_content = is_said & self._excerpts.is_content
        return is_content if is_content.any() else is_said

    def _spelled(self, phrase: int, own: Integers) -> str:
        """Return these excerpts' usual wording, with the capitals that all use most."""
        excerpts, found = self._excerpts, np.flatnonzero(self._ids == phrase)
        starts = excerpts.starts[self._firsts[found]]
        ends = excerpts.ends[self._firsts[found] + self._lengths[found] - 1]
        spellings = [
            " ".join(excerpts.text[a:b].split()) for a, b in zip(starts, ends, strict=True)
        ]
        used = compress(spellings, np.isin(self._owners[found], own))
        usual = Counter(map(str.lower, used)).most_common(1)[0][0]
        return Counter(each for each in spellings if each.lower() == usual).most_common(1)[0][0]


def key_of(name: str) -> frozenset[str]:
    """Return what is the same for two names that a reader would take for one."""
    return frozenset(" ".join(name.casefold().split()).split(BETWEEN_PHRASES))


def _table(rows: Integers, columns: Integers, *shape: int) -> Any:
    return scipy.sparse.csr_array((np.ones(len(rows), bool), (rows, columns)), shape)


def _rounded(scores: Floats) -> Floats:
    """Hide the last bits, so that they never break a tie."""
    return scores.astype(np.float32).astype(np.float64)


def _candidates(excerpts: Excerpts) -> tuple[Integers, Integers, Integers]:
    """Find the runs of words that can stand alone: their first segments, lengths and ids.

    Such a run is a whole clause, or begins and ends with a content word. It keeps its negation.
    """
    n = len(excerpts.kinds)
    padded = np.pad(excerpts.kinds, (2, _MOST_WORDS + 1))
    words, ends = (np.pad(each, (0, _MOST_WORDS)) for each in (excerpts.words, excerpts.ends))

    def kinds(offset: int) -> Any:
        return padded[2 + offset : 2 + offset + n]

    is_negated = (kinds(-1) == Kind.NEGATION) | (
        (kinds(-2) == Kind.NEGATION) & (kinds(-1) == Kind.FUNCTION)
    )
    can_begin = (kinds(0) >= Kind.NEGATION) & ~is_negated
    can_begin &= (kinds(0) != Kind.SHORT) | (kinds(-1) == Kind.MARK)
    is_open, n_content, ids = np.ones(n, bool), np.zeros(n, int), np.zeros(n, np.int64)
    found = []
    for last in range(_MOST_WORDS):
        n_content += kinds(last) == Kind.CONTENT
        is_open &= (kinds(last) >= Kind.FUNCTION) & (n_content <= _MOST_CONTENT_WORDS)
        is_open &= ends[last : last + n] - excerpts.starts <= _MOST_CHARACTERS
        ids = pd.factorize(ids * len(excerpts.spellings) + words[last : last + n])[0]
        is_clause = (kinds(-1) == Kind.MARK) & (kinds(last + 1) == Kind.MARK)
        is_phrase = can_begin & (kinds(last) >= Kind.SHORT) & (n_content > 0)
        is_phrase &= (kinds(last) != Kind.SHORT) | (kinds(last + 1) != Kind.OTHER)
        firsts = np.flatnonzero(is_open & (is_clause | is_phrase))
        firsts = firsts[~_is_fragment(ids, words, excerpts.kinds, last + 1)[firsts]]
        found.append((firsts, np.full(len(firsts), last + 1), last * n + ids[firsts]))
    firsts, lengths, ids = map(np.concatenate, zip(*found, strict=True))
    is_common = np.bincount(ids)[ids] >= _LEAST_TEXTS
    return firsts[is_common], lengths[is_common], pd.factorize(ids[is_common])[0]


def _is_fragment(ids: Integers, words: Integers, kinds: Any, length: int) -> Any:
    """Mark the runs that nearly always follow one content word, or go on with one word."""
    found, n_uses = np.zeros(len(ids), bool), np.bincount(ids)
    for offset, least in (-1, Kind.SHORT), (length, Kind.FUNCTION):
        is_beside = np.roll(kinds, -offset) >= least
        pairs = pd.factorize(
            ids * (words.max(initial=0) + 1) + np.roll(words[: len(ids)], -offset)
        )[0]
        is_usual = is_beside & (np.bincount(pairs)[pairs] >= _FRAGMENT_FROM * n_uses[ids])
        found |= np.bincount(ids, is_usual)[ids] > 0
    return found
