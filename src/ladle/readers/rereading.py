"""Keeps input that was read, so that other text options can be tried on it quickly."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import compress
from typing import Any

import numpy as np
import pyarrow
import pyarrow.compute

from ladle.core.tokens import Batch
from ladle.options.reading import ReadOptions
from ladle.options.text import TextOptions
from ladle.readers import sources
from ladle.readers.building import build
from ladle.readers.file_groups import dictionary_of
from ladle.readers.ingested import Ingested
from ladle.readers.intake import Intake
from ladle.readers.text_options import text_options
from ladle.text.chinese import in_both_scripts, is_chinese_word
from ladle.text.cutting import Cutter, Numbering
from ladle.text.steps import Cut

_MOST_SEARCHED = 200  # terms; with more changes, cutting all texts again is as quick


class Rereading:
    """Its first options decide the language and what is no answer. Later ones must agree."""

    def __init__(
        self, paths: Sequence[str], reading: ReadOptions, given: Mapping[str, Any]
    ) -> None:
        self._split, self._cut_with = reading.split, text_options(given)
        self.content = sources.of_files(paths, reading, self._cut_with, -1)

    def with_options(self, given: Mapping[str, Any]) -> Ingested:
        options, rows = text_options(given), self.content.rows
        changed = {term for term, _, _ in {*options.entries} ^ {*self._cut_with.entries}}
        if changed and isinstance(rows, Intake):
            self.content = self.content._replace(rows=_cut_again(rows, options, changed))
            self._cut_with = options
        return build(self.content, options, self._split)


def _cut_again(intake: Intake, options: TextOptions, changed: set[str]) -> Intake:
    """Cut again the texts that hold a changed term. No other text's words can change."""
    rules = intake.rules._replace(dictionary=dictionary_of(options))
    cutter, pattern = Cutter(options.terms, None, rules), _pattern(changed)
    batches, marks = [], []
    for block in intake.texts.blocks:
        texts = block.texts() if block.data else []
        is_marked = np.full(block.rows, bool(texts))
        if texts and len(changed) <= _MOST_SEARCHED:
            array = pyarrow.array(texts, pyarrow.large_string())
            array = pyarrow.compute.utf8_normalize(array, "NFKC")  # as the terms are
            found = pyarrow.compute.match_substring_regex(array, pattern, ignore_case=True)
            is_marked = found.to_numpy(zero_copy_only=False)
        marks.append(is_marked)
        if is_marked.any():
            batches.append(cutter(cutter.answers_in(list(compress(texts, is_marked)))))
    words = Numbering((word, number) for number, word in enumerate(intake.cut.words))
    renumber = words.of(cutter.words)
    both = [*intake.cut.batches, *(Batch(renumber[new.ids], new.lengths) for new in batches)]
    is_marked = np.concatenate(marks)
    rows = np.where(is_marked, len(is_marked) + np.cumsum(is_marked) - 1, np.arange(len(is_marked)))
    return replace(intake, cut=Cut(list(words), both).at(rows), rules=rules)


def _pattern(terms: Iterable[str]) -> str:
    """Match the terms in either Chinese script, with spaces or line ends anywhere in them."""
    spellings = {*terms, *in_both_scripts(filter(is_chinese_word, terms))}
    return "|".join(map(_spelled, spellings))


def _spelled(term: str) -> str:
    # Texts have several kinds of apostrophe.
    letters = ["." if letter == "'" else re.escape(letter) for letter in "".join(term.split())]
    first, last = (r"\b" if end.isascii() and end.isalnum() else "" for end in (term[0], term[-1]))
    return first + r"[\s\pZ]*".join(letters) + last
