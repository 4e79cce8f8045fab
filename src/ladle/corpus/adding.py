"""Adds documents to a model's corpus: which new words join, and how ids and metadata go on."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ladle.core.tokens import Batch
from ladle.corpus.corpus import Corpus
from ladle.errors import warn
from ladle.locales import listed
from ladle.readers.ingested import Ingested
from ladle.readers.intake import SOURCE, with_sources
from ladle.readers.stored_texts import Texts
from ladle.text.cells import cell_text
from ladle.text.vocabulary import commonest_first, count_words, in_documents

_LATER_PASSAGE = re.compile(r"#(?!1$)\d+$")


@dataclass(frozen=True)
class Pruning:
    """The limits that a corpus was read with. A new word must meet them too."""

    min_df: float
    max_df: float
    room: int | None  # how many more words max_features allows
    n_documents: int
    kept: frozenset[str] = frozenset()  # the words that meet no limit

    @classmethod
    def of(cls, corpus: Corpus) -> "Pruning":
        given = corpus.facts.options
        most_words = given.get("max_features")
        return cls(
            given.get("min_df", 1 if corpus.facts.min_df is None else corpus.facts.min_df),
            given.get("max_df", 1.0),
            None if most_words is None else max(0, most_words - len(corpus.vocabulary)),
            len(corpus),
            corpus.steps.kept if corpus.steps else frozenset(),
        )

    @property
    def admits_all(self) -> bool:
        # The whole number 1 is one document, and the share 1.0 is all of them.
        has_floor = self.min_df > (1 if isinstance(self.min_df, int) else 0)
        has_ceiling = isinstance(self.max_df, int) or self.max_df < 1
        return not has_floor and not has_ceiling and self.room is None

    def admitted(
        self, words: Sequence[str], batches: Iterable[Batch], is_new: NDArray[np.bool_]
    ) -> NDArray[np.bool_]:
        """Choose the new words by the added documents alone: the others lost their pruned words."""
        counts, spread, n_added = count_words(len(words), batches)
        n_documents = self.n_documents + n_added
        keep = is_new & (spread >= max(1, in_documents(self.min_df, n_documents)))
        keep &= spread <= in_documents(self.max_df, n_documents)
        if self.room is not None:
            keep[commonest_first(words, counts, keep)[self.room :]] = False
        return keep | (is_new & (counts > 0) & [word in self.kept for word in words])


def count_sources(corpus: Corpus) -> int:
    """How many documents were read, before any was split into passages or dropped as a copy."""
    facts = corpus.facts
    if facts.split:
        n_kept = sum(not _LATER_PASSAGE.search(str(given)) for given in corpus.ids)
    else:
        n_kept = len(corpus) + (facts.dropped_duplicates or 0)
    return int(max(n_kept, (facts.rows or 0) - (facts.blank_rows or 0)))


def extended(old: Corpus, new: Corpus) -> Corpus:
    """Join two corpora. The vocabulary of `new` must start with that of `old`."""
    numbered = new.ids.equals(pd.RangeIndex(len(new)))
    ids = [*old.ids, *(new.ids + count_sources(old) if numbered else new.ids)]
    had = set(map(str, old.ids))
    if repeated := [str(given) for given in ids[len(old) :] if str(given) in had]:
        warn(
            "{n_repeated:,} added documents have an id that the model already has: {repeated}. "
            "Their texts differ, so all are kept.",
            n_repeated=len(repeated),
            repeated=listed(repeated, 5),
        )
    excerpts = [text for corpus in (old, new) for text in corpus.excerpts or [""] * len(corpus)]
    facts = old.facts.changed(
        duplicates=None,
        no_answer_rows=[
            *(old.facts.no_answer_rows or ()),
            *(len(old) + row for row in new.facts.no_answer_rows or ()),
        ]
        or None,
        rows=old.facts.rows and old.facts.rows + count_sources(new),
        split=old.facts.split or new.facts.split,
    )
    tables = [old.metadata, new.metadata]
    if facts.split:
        parts = zip((old, new), (ids[: len(old)], ids[len(old) :]), strict=True)
        tables = [
            part.metadata
            if part.facts.split and SOURCE in part.metadata
            else with_sources(part.metadata, list(map(str, own)))
            for part, own in parts
        ]
    return Corpus.of(
        Ingested(
            np.concatenate([old.words, new.words]),
            np.concatenate([old.offsets, new.offsets[1:] + old.offsets[-1]]),
            new.vocabulary,
            ids,
            _stacked(*tables),
            excerpts=excerpts if any(excerpts) else None,
            texts=Texts.joined([*old.texts.blocks, *new.texts.blocks]),
            steps=old.steps,
            facts=facts,
        )
    )


def _stacked(first: pd.DataFrame, second: pd.DataFrame) -> pd.DataFrame:
    """Put one table below the other. A value keeps one spelling in both, as it had before."""
    rows = pd.RangeIndex(len(first) + len(second))
    second = second.set_axis(rows[len(first) :])
    columns = {}
    for name in dict.fromkeys([*first, *second]):
        parts = [table[name] for table in (first, second) if name in table]
        column = _joined([part for part in parts if not _is_blank(part)] or parts)
        if len(column) < len(rows) and column.dtype.kind in "iub":
            column = column.convert_dtypes()  # so that gaps don't turn 1 into 1.0
        columns[name] = column.reindex(rows)
    return pd.DataFrame(columns, index=rows)


def _is_blank(column: "pd.Series[Any]") -> bool:
    return bool(column.dropna().astype(str).eq("").all())


def _joined(parts: "list[pd.Series[Any]]") -> "pd.Series[Any]":
    if isinstance(dtype := parts[0].dtype, pd.CategoricalDtype):
        # The column keeps its levels and their order. New ones come last.
        levels = {cell_text(level): level for level in dtype.categories}
        values = [
            None if pd.isna(value) else levels.setdefault(cell_text(value), value)
            for value in pd.concat([part.astype(object) for part in parts])
        ]
        index = np.concatenate([part.index for part in parts])
        return pd.Series(pd.Categorical(values, list(levels.values()), dtype.ordered), index)
    if len({part.dtype.kind in "iuf" for part in parts}) > 1:  # numbers beside text
        parts = [part.astype(object).map(cell_text, na_action="ignore") for part in parts]
    return pd.concat(parts)
