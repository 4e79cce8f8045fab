"""Keeps input that was read, so that other text options can be tried on it quickly."""

import re
from collections.abc import Iterable, Mapping, Sequence
from copy import deepcopy
from dataclasses import replace
from itertools import compress
from typing import Any

import numpy as np
import pyarrow
import pyarrow.compute

from ladle.core.tokens import Batch
from ladle.readers import building
from ladle.readers.common import Findings, ReadOptions
from ladle.readers.file_groups import dictionary_of
from ladle.readers.intake import Intake
from ladle.readers.text_options import text_options
from ladle.text.chinese import in_both_scripts, is_chinese_word
from ladle.text.cutting import Cutter, Numbering
from ladle.text.options import TextOptions
from ladle.text.steps import Cut

_MOST_SEARCHED = 200  # terms; with more changes, cutting all texts again is as quick


class Rereading:
    """Its first options decide the language. Any later ones must name the same."""

    def __init__(
        self,
        paths: Sequence[str],
        options: ReadOptions,
        split: int | None,
        given: Mapping[str, Any],
    ) -> None:
        self.findings, self._split = Findings(), building.check_split(split)
        self._cut_with = checked = text_options(given)
        self._content = building.content_of(paths, options, split, checked, self.findings, -1)

    def with_options(self, given: Mapping[str, Any]) -> building.Ingested:
        checked = text_options(given)
        changed = {term for term, _, _ in {*checked.entries} ^ {*self._cut_with.entries}}
        if changed and isinstance(self._content, Intake):
            self._content, self._cut_with = _cut_again(self._content, checked, changed), checked
        return building.from_content(self._content, checked, self._split, deepcopy(self.findings))


def _cut_again(intake: Intake, options: TextOptions, changed: set[str]) -> Intake:
    """Only texts that hold a changed term can be cut in another way."""
    rules = intake.rules._replace(dictionary=dictionary_of(options))
    cutter, pattern = Cutter(options.terms, None, rules), _pattern(changed)
    batches, marks = [], []
    for block in intake.texts.blocks:
        texts = block.texts() if block.data else []
        is_marked = np.full(block.rows, bool(texts))
        if texts and len(changed) <= _MOST_SEARCHED:
            array = pyarrow.array(texts, pyarrow.large_string())
            found = pyarrow.compute.match_substring_regex(array, pattern, ignore_case=True)
            is_marked = found.to_numpy(zero_copy_only=False)
        marks.append(is_marked)
        if is_marked.any():
            batches.append(cutter(list(compress(texts, is_marked))))
    words = Numbering((word, number) for number, word in enumerate(intake.cut.words))
    renumber = words.of(cutter.words)
    both = [*intake.cut.batches, *(Batch(renumber[new.ids], new.lengths) for new in batches)]
    is_marked = np.concatenate(marks)
    rows = np.where(is_marked, len(is_marked) + np.cumsum(is_marked) - 1, np.arange(len(is_marked)))
    return replace(intake, cut=Cut(list(words), both).at(rows), rules=rules)


def _pattern(terms: Iterable[str]) -> str:
    """Chinese terms match in either script. Spaces and line ends may stand anywhere in a term."""
    spellings = {*terms, *in_both_scripts(filter(is_chinese_word, terms))}
    return "|".join(map(_spelled, spellings))


def _spelled(term: str) -> str:
    # Texts have several kinds of apostrophe.
    letters = ["." if letter == "'" else re.escape(letter) for letter in "".join(term.split())]
    first, last = (r"\b" if end.isascii() and end.isalnum() else "" for end in (term[0], term[-1]))
    return first + r"[\s\pZ]*".join(letters) + last
