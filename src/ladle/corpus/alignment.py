"""Puts new documents into a model's vocabulary, by the steps that its own documents took."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, compress
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
import scipy
from numpy.typing import NDArray

from ladle.core.tokens import Batch, renumbered
from ladle.corpus.adding import Pruning, count_sources
from ladle.corpus.corpus import Corpus, word_index
from ladle.errors import LadleError, warn
from ladle.locales import Message, option, say
from ladle.readers.containers import as_documents, documents_of, from_arrow, is_missing
from ladle.readers.facts import Facts
from ladle.readers.ingested import Ingested
from ladle.readers.intake import Intake, take_in
from ladle.readers.repeated_texts import RepeatedTexts
from ladle.text.language import function_words
from ladle.text.steps import CleanedTexts, Cut, TextSteps


class Aligned(NamedTuple):
    corpus: Corpus
    unknown: NDArray[np.int64]  # how many words each document lost


def classify_input(data: Any) -> tuple[str, Any]:
    """Return the kind of `data` ("corpus", "texts", "tokens" or "counts"), and it, unread."""
    if isinstance(data, Corpus):
        return "corpus", data
    data = as_documents(data)
    if isinstance(data, str | bytes | Mapping) and not scipy.sparse.issparse(data):
        return "texts", data  # refused there, with the reason
    is_table = scipy.sparse.issparse(data) or isinstance(data, pd.DataFrame)
    is_numeric = isinstance(data, np.ndarray) and data.dtype.kind not in "OUT"
    if is_table or is_numeric or not isinstance(data, Iterable):
        return "counts", data
    items, seen = iter(data), []
    for item in items:
        is_list = isinstance(item, Iterable) and not isinstance(item, str | bytes)
        seen.append(list(item) if is_list else item)
        if isinstance(item, str | bytes):
            return "texts", chain(seen, items)
        if is_list and seen[-1] and isinstance(seen[-1][0], str):
            return "tokens", chain(seen, items)
        if seen[-1] if is_list else not is_missing(item):
            return "counts", [*seen, *items]
    return "tokens", seen


def _is_empty(data: Any) -> bool:
    """Tell whether data that `classify_input` has returned holds no document."""
    return data == [] if isinstance(data, list) else getattr(data, "shape", ())[:1] == (0,)


def names_its_columns(data: Any) -> bool:
    """Tell whether scikit-learn would take the data's words for feature names."""
    data = from_arrow(data)
    return (
        isinstance(data, pd.DataFrame)
        and all(isinstance(name, str) for name in data.columns)
        and classify_input(data)[0] == "counts"
    )


def as_corpus(data: Any, n_jobs: int | None = 1) -> Corpus:
    kind, data = classify_input(data)
    if kind == "texts":
        return Corpus.from_texts(data, n_jobs=n_jobs)
    if kind == "tokens":
        return Corpus.from_tokens(data)
    return data if kind == "corpus" else Corpus.from_matrix(data)


def has_names(vocabulary: "pd.Index[Any]") -> bool:
    return vocabulary[-1:].tolist() != [str(len(vocabulary) - 1)] or not vocabulary.equals(
        word_index(len(vocabulary))
    )


def places_among(ours: "pd.Index[Any]", theirs: "pd.Index[Any]") -> NDArray[np.int64]:
    """Find each of our words among theirs, or -1."""
    if ours.equals(theirs):
        return np.arange(len(ours))
    if not (has_names(ours) and has_names(theirs)):
        raise LadleError(
            "A model that was fitted on counts without a vocabulary can be matched only with one "
            "that has the same columns. Give both their words."
        )
    columns = {word: column for column, word in enumerate(theirs)}
    places = np.array([columns.pop(word, -1) for word in ours])
    if places.max() < 0:
        raise LadleError("These models have no word in common, so their topics can't be matched.")
    return places


@dataclass(frozen=True)
class Aligner:
    """New words that meet `pruning` join the vocabulary at its end. Without it, none do."""

    vocabulary: "pd.Index[Any]"
    steps: TextSteps | None
    pruning: Pruning | None
    replacements: Mapping[str, str | None]  # words that `refine` dropped or joined
    columns: "pd.Index[Any]"  # the vocabulary before that, which a count matrix may still have

    @property
    def grow(self) -> bool:
        return self.pruning is not None

    @cached_property
    def _columns(self) -> dict[str, int]:
        return dict(
            zip(self.vocabulary.tolist()[::-1], range(len(self.vocabulary))[::-1], strict=True)
        )

    @cached_property
    def text_steps(self) -> TextSteps:
        if self.steps is not None:
            return self.steps
        if not has_names(self.columns):
            raise LadleError(
                "This model was fitted on counts without a vocabulary, so it can't read words. "
                "Give it a count matrix with the same columns."
            )
        return TextSteps(
            "und", function_words("en") - {*self.columns, *self.vocabulary}, 1, False, ()
        )

    def align(self, data: Any) -> Aligned:
        kind, data = classify_input(data)
        if kind == "texts":
            return self.from_intake(take_in(documents_of(data), self.text_steps.cutter()))
        if _is_empty(data) and not self.grow:
            nothing = Corpus(np.empty(0, np.int32), np.zeros(1, np.int64), self.vocabulary)
            return Aligned(nothing, np.empty(0, np.int64))
        corpus = as_corpus(data)
        rows: dict[str, Any] = {
            "ids": corpus.ids,
            "metadata": corpus.metadata,
            "excerpts": corpus.excerpts,
            "texts": corpus.texts,
            "facts": Facts(
                split=corpus.facts.split,
                has_row_numbers=corpus.facts.has_row_numbers,
                copies=corpus.facts.copies,
                no_answer_rows=corpus.facts.no_answer_rows,
            ),
        }
        if corpus.cut is not None and self._cuts_alike(corpus.steps):
            return self._from_cut(corpus.cut, rows)
        takes_all = self.pruning is not None and self.pruning.admits_all
        leading = corpus.vocabulary[: len(self.vocabulary)] if takes_all else corpus.vocabulary
        if leading.equals(self.vocabulary) and self.replacements.keys().isdisjoint(
            corpus.vocabulary[len(leading) :]
        ):
            return Aligned(corpus, np.zeros(len(corpus), np.int64))
        words = corpus.vocabulary.tolist()
        if not len(words) or has_names(corpus.vocabulary):
            if words and not has_names(self.columns):
                _ = self.text_steps  # raises, with the reason
        elif (
            self.replacements
            and len(words) != len(self.vocabulary)
            and (len(words) == len(self.columns) or (self.grow and len(words) > len(self.columns)))
        ):
            words[: len(self.columns)] = self.columns
        elif len(words) == len(self.vocabulary) or (
            self.grow and len(words) > len(self.vocabulary)
        ):
            vocabulary = [*self.vocabulary, *words[len(self.vocabulary) :]]
            return Aligned(
                Corpus.of(Ingested(corpus.words, corpus.offsets, vocabulary, **rows)),
                np.zeros(len(corpus), np.int64),
            )
        else:
            raise LadleError(
                "X has {n_words} features, but LDA is expecting {n_columns} features as input. A "
                "count matrix needs the columns that the model was fitted on, or their names.",
                n_words=len(words),
                n_columns=len(self.columns),
            )
        return self._renumbered(words, corpus.batches, rows)

    def added_to(self, old: Corpus, data: Any) -> Corpus:
        """Read more documents for `old`. Texts are cut into passages as its own were."""
        (kind, data), split = classify_input(data), old.facts.split
        if kind == "texts" and split:
            intake = take_in(documents_of(data), self.text_steps.cutter(), split)
            return self.from_intake(intake, count_sources(old)).corpus
        if split and kind == "corpus" and data.steps and not data.facts.split:
            warn(
                "These texts are whole, and the model's were read with {split}.",
                split=option("split", split),
            )
        added = self.align(data).corpus
        # The source is recorded only if reading it with the model's steps gives these documents.
        is_as_read = (
            kind == "corpus"
            and not data.facts.options
            and (data.steps is None or self._cuts_alike(data.steps))
            and (data.facts.split or not split)
        )
        return added.with_facts(source=data.facts.source if is_as_read else None)

    def from_intake(self, intake: Intake, first_id: int = 0) -> Aligned:
        rows = {
            "ids": intake.final_ids(first_id),
            "metadata": intake.metadata(first_id) if intake.columns or intake.split else None,
            "excerpts": intake.excerpts,
            "texts": intake.texts,
            "facts": Facts(
                duplicates=RepeatedTexts(intake).n_duplicates,
                no_answer_rows=intake.no_answer_rows() or None,
                split=intake.split,
            ),
        }
        return self._from_cut(intake.cut, rows)

    def _cuts_alike(self, theirs: TextSteps | None) -> bool:
        ours = self.steps
        return bool(
            ours
            and theirs
            and (ours.terms, ours.own_tokenizer, ours.rules)
            == (theirs.terms, theirs.own_tokenizer, theirs.rules)
        )

    def _from_cut(self, cut: Cut, rows: dict[str, Any]) -> Aligned:
        cleaned = CleanedTexts(self.text_steps, cut)
        usable = np.array([word not in self.text_steps.too_common for word in cleaned.words])
        return self._renumbered(
            cleaned.words, lambda: (b.kept(usable[b.ids]) for b in cleaned), rows
        )

    def _new_words(self, forms: list[str | None], batches: Iterable[Batch]) -> list[str]:
        if self.pruning is None:
            return []
        words = [form or "" for form in forms]
        is_new = np.array([form is not None and form not in self._columns for form in forms], bool)
        return sorted(set(compress(words, self.pruning.admitted(words, batches, is_new))))

    def _renumbered(
        self, words: list[str], batches: Callable[[], Iterable[Batch]], rows: dict[str, Any]
    ) -> Aligned:
        forms = [self.replacements.get(word, word) for word in words]
        is_counted = np.array([form is not None for form in forms], bool)
        new = self._new_words(forms, batches())
        columns = self._columns
        if new:
            columns = columns | {
                word: column for column, word in enumerate(new, len(self.vocabulary))
            }
        lengths: list[NDArray[np.int64]] = []

        def counted() -> Iterator[Batch]:
            for batch in batches():
                batch = batch.kept(is_counted[batch.ids]) if self.replacements else batch
                lengths.append(batch.lengths)
                yield batch

        ids, offsets = renumbered(
            counted(), np.array([-1 if w is None else columns.get(w, -1) for w in forms], np.int32)
        )
        vocabulary = [*self.vocabulary, *new] if new else self.vocabulary
        languages = self.steps.languages if self.steps else ()
        return Aligned(
            Corpus.of(Ingested(ids, offsets, vocabulary, **rows), languages),
            np.concatenate(lengths) - np.diff(offsets),
        )


def unknown_warning(n_known: int, n_unknown: int) -> Message | None:
    if n_unknown <= n_known:
        return None
    return say(
        "Most words are unknown to the model ({n_unknown:,} of {n_all:,}), so these "
        "mixes say little. Are the texts in the language and on the subject that it was "
        "trained on?",
        n_unknown=n_unknown,
        n_all=n_known + n_unknown,
    )
