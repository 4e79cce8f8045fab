"""Quotes of a topic or theme: typical, short, and different from each other."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import scipy
from icu4py.breakers import SentenceBreaker

from ladle.core.tallies import Integers
from ladle.core.tree import MOST_TOPICS_IN_TREE, Group
from ladle.errors import whole_number
from ladle.locales import option
from ladle.model import Model
from ladle.outline.excerpts import Excerpts, Kind, excerpts_of, has_texts
from ladle.text.characters import UNSPACED
from ladle.text.passages import passages

N_QUOTES = 3
_LONGEST = 200  # a character of a script without spaces counts as two
_PASSAGE_WORDS = 20  # into which a sentence that is too long is cut
_FULL_FROM = 7  # words; a shorter quote says less
_PADDING = 12  # words, so that a length below this costs little
_ALIKE_FROM, _SAME_FROM = 0.5, 0.8  # of two quotes' words, that both have
_WORDS_AGAIN = 0.35  # of its salience, that a word keeps once it has been quoted
_CUT_SHORT, _LAST_RESORT = 0.3, 0.001  # factors of the score
_WRAPPED = re.compile(r"(?<=\S)(\s?\r?\n)(?=[ \t]*[a-z])")
_END = re.compile(r"[.!?\u3002\uff01\uff1f]\W*$")
_WIDE = re.compile(f"[{UNSPACED}]")


class Quote(NamedTuple):
    row: int
    text: str


def quotes_of(model: Model, group: Group, n: int = N_QUOTES) -> list[Quote]:
    """Choose quotes from different documents. Rows that people coded come last."""
    excerpts = excerpts_of(model)
    spans = [(own, *span) for own in excerpts.of(group) for span in _spans(excerpts.at(own))]
    if not spans:
        return []
    owners, starts, ends, is_whole = np.array(spans).T
    starts, ends = excerpts.offsets[owners] + starts, excerpts.offsets[owners] + ends
    words, n_words = _words_in(excerpts, starts, ends)
    rows = excerpts.rows[owners]
    favour = excerpts.shares[owners] * excerpts.n_copies[owners] ** 0.25 / (n_words + _PADDING)
    favour *= np.minimum(1, n_words / _FULL_FROM) ** 0.5 * np.where(is_whole, 1, _CUT_SHORT)
    favour[np.isin(rows, model.coding.rows if model.coding else [])] *= _LAST_RESORT**2
    salience, found = excerpts.salience(group) ** 0.75, list[Quote]()
    content = words.multiply(excerpts.is_content).tocsr()
    while len(found) < n and favour.any():
        best = int((favour * (words @ salience + 1e-6)).astype(np.float32).argmax())
        found.append(Quote(int(rows[best]), excerpts.text[starts[best] : ends[best]]))
        likeness = _likeness(words, best)
        favour[np.maximum(likeness, _likeness(content, best)) >= _ALIKE_FROM] *= _LAST_RESORT
        favour[(likeness >= _SAME_FROM) | (rows == rows[best])] = 0
        salience = np.where(words[[best]].toarray()[0], _WORDS_AGAIN * salience, salience)
    return found


def _likeness(words: Any, row: int) -> Any:
    """Return, for each row, the share of its words and of this row's that both have."""
    shared, sizes = words @ words[[row]].toarray()[0], words.sum(axis=1)
    return shared / np.maximum(1, sizes + sizes[row] - shared)


def of_all_topics(model: Model) -> list[list[Quote]]:
    """Return each topic's quotes. A model without texts has none."""
    if not has_texts(model) or model.n_topics > MOST_TOPICS_IN_TREE:
        return [[] for _ in range(model.n_topics)]
    return model.cached_with_codes(_of_all_topics)


def _of_all_topics(model: Model) -> list[list[Quote]]:
    return [quotes_of(model, (topic,)) for topic in range(model.n_topics)]


def quote_table(model: Model, topic: int, n: int) -> pd.DataFrame:
    found = quotes_of(model, (model.topic(topic),), whole_number(n, option("n"), 1))
    rows, ids = [quote.row for quote in found], model.require_documents().corpus.ids
    return pd.DataFrame({"id": ids[rows], "quote": [quote.text for quote in found]}, rows)


def _is_short(text: str) -> bool:
    return len(text) <= _LONGEST and len(text) + len(_WIDE.findall(text)) <= _LONGEST


def _spans(text: str) -> Iterator[tuple[int, int, bool]]:
    """Yield the stretches that could be quoted, and whether each is a whole text or sentence."""
    if _is_short(text):
        yield 0, len(text), True
        return
    unwrapped, first = _WRAPPED.sub(lambda end: " " * len(end[0]), text), 0
    for sentence in SentenceBreaker(unwrapped, "en"):
        parts = [sentence] if _is_short(sentence) else passages(sentence, _PASSAGE_WORDS)
        for part in parts:
            start, first = first + len(part) - len(part.lstrip()), first + len(part)
            if part.strip() and _is_short(part):
                yield start, start + len(part.strip()), len(parts) == 1 and bool(_END.search(part))


def _words_in(excerpts: Excerpts, starts: Integers, ends: Integers) -> tuple[Any, Integers]:
    """Return stretches x words, with ones for those that each holds, and their lengths."""
    firsts, lasts = np.searchsorted(excerpts.starts, [starts, ends])
    stretches = np.repeat(np.arange(len(starts)), lasts - firsts)
    places = (lasts - np.cumsum(lasts - firsts))[stretches] + np.arange(len(stretches))
    is_word = excerpts.kinds[places] > Kind.MARK
    cells = stretches[is_word], excerpts.words[places[is_word]]
    shape = len(starts), len(excerpts.spellings)
    table = scipy.sparse.csr_array((np.ones(is_word.sum()), cells), shape)
    return table.sign(), table.sum(axis=1)
