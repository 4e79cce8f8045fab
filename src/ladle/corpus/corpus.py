"""Documents as word ids, with everything that is known about them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from copy import copy
from functools import cached_property
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ladle.core.tokens import Tokens
from ladle.corpus.base import RowCounts
from ladle.corpus.counts import count_matrix
from ladle.errors import LadleError
from ladle.options.reading import ReadOptions
from ladle.readers import sources
from ladle.readers.building import build
from ladle.readers.containers import from_arrow
from ladle.readers.facts import NO_FACTS
from ladle.readers.ingested import Ingested, pack, unpack
from ladle.readers.intake import commonest
from ladle.readers.matrix import ingest_matrix
from ladle.readers.stored_texts import Texts
from ladle.readers.text_options import text_options as checked_options
from ladle.readers.word_lists import ingest_word_lists
from ladle.runtime.progress import shown
from ladle.text.several_languages import LANGUAGE, Languages, identified
from ladle.text.steps import Cut, TextSteps


class Corpus(Tokens):
    """Documents ready for training. Make one with `read` or a `from_` method.

    Document `d` is `words[offsets[d]:offsets[d + 1]]`, and word `w` is `vocabulary[w]`.

    Examples
    --------
    >>> len(corpus.words[corpus.offsets[0] : corpus.offsets[1]])
    24
    """

    def __init__(
        self,
        words: NDArray[np.int32],
        offsets: NDArray[np.int64],
        vocabulary: Iterable[str] | int,
        ids: Iterable[Any] | None = None,
        metadata: Any = None,
    ) -> None:
        self._vocabulary = word_index(vocabulary)
        super().__init__(words, offsets, len(self._vocabulary))
        self._ids = pd.RangeIndex(len(self)) if ids is None else _id_index(from_arrow(ids))
        self._metadata = _frame(from_arrow(metadata), len(self))
        self._require_rows(ids=self._ids, metadata=self._metadata)
        # What reading knows besides the words. `of` sets these.
        self.excerpts: Sequence[str] | None = None
        self.texts, self.facts = Texts.missing(len(self)), NO_FACTS
        self.steps: TextSteps | None = None
        self.cut: Cut | None = None  # lets a model put these texts through its own steps

    def _require_rows(self, **by_row: Any) -> None:
        for name, rows in by_row.items():
            if rows is not None and len(rows) != len(self):
                raise LadleError(
                    "{name} has {n_rows:,} rows for {n_documents:,} documents.",
                    name=name,
                    n_rows=len(rows),
                    n_documents=len(self),
                )

    @classmethod
    def of(cls, parts: Ingested, languages: Languages = ()) -> "Corpus":
        """Make a corpus with all that reading knows about it.

        If its steps know several languages, or these are given, each text's becomes a column.

        :meta private:
        """
        corpus = cls(parts.words, parts.offsets, parts.vocabulary, parts.ids, parts.metadata)
        corpus._require_rows(excerpts=parts.excerpts, texts=parts.texts)
        corpus.excerpts, corpus.texts = parts.excerpts, parts.texts or corpus.texts
        corpus.steps, corpus.cut, corpus.facts = parts.steps, parts.cut, parts.facts
        languages = parts.steps.languages if parts.steps else languages
        if languages and parts.excerpts and LANGUAGE not in corpus.metadata:
            corpus.metadata[LANGUAGE] = pd.Series(
                identified(parts.excerpts, languages), dtype=object
            )
        return corpus

    @classmethod
    def read(
        cls,
        path: str | PathLike[str] | Iterable[str | PathLike[str]] | pd.DataFrame,
        *,
        text: str | Sequence[str] | None = None,
        id: str | None = None,
        sheet: str | int | None = None,
        format: str | None = None,
        encoding: str | None = None,
        vocabulary: str | PathLike[str] | Sequence[str] | None = None,
        split: int | None = None,
        header: int | None = None,
        separate: bool = False,
        n_jobs: int | None = -1,
        verbose: bool = False,
        **text_options: Any,
    ) -> "Corpus":
        """Read a file, a folder or a list of them.

        Parameters
        ----------
        path
            "-" is standard input. A pandas, polars or Arrow table is read as a file of it would be.
        text, id, sheet, format, encoding
            Each is found when left out.
        vocabulary
            The words of a count file, or a file of them.
        split
            Cut long documents into passages of about this many words.
        header
            The header's row, from 1 as in a spreadsheet; 0 if there is none. It is usually found.
        separate
            Read each text column as an answer, with the columns `question` and `respondent`.
        n_jobs, verbose, text_options
            As in `from_texts`.

        Returns
        -------
        A `Corpus`.

        Examples
        --------
        >>> ladle.Corpus.read("reviews.csv", text="body")
        <Corpus: 90 documents, 2,160 tokens, 30 words>
        """
        reading = ReadOptions(
            text, id, sheet, format, encoding, vocabulary, split, header, separate
        )
        options = checked_options(text_options)
        with shown(verbose):
            if isinstance(table := from_arrow(path), pd.DataFrame):
                content = sources.of_frame(table, reading, options)
            else:
                content = sources.of_files(path, reading, options, n_jobs)
            return Corpus.of(build(content, options, reading.split))

    @classmethod
    def from_texts(
        cls,
        texts: Iterable[str | None],
        *,
        ids: Iterable[Any] | None = None,
        metadata: Any = None,
        n_jobs: int | None = -1,
        verbose: bool = False,
        **text_options: Any,
    ) -> "Corpus":
        """Cut texts into words. A missing value is an empty document.

        Parameters
        ----------
        ids, metadata
            An id for each document, and a table with a row for each.
        n_jobs
            The most processes that cut large input. It doesn't change the result.
        verbose
            Print progress.
        text_options
            `language`, `no_answer`, `stop_words`, `extra_stop_words`, `keep_words`, `min_length`,
            `min_df`, `max_df`, `max_features`, `phrases`, `lemmatize`, `synonyms`, `negations`,
            `pos`, `drop_duplicates`, `drop_repeated` and `tokenizer`.

        Returns
        -------
        A `Corpus`.

        Examples
        --------
        >>> list(ladle.Corpus.from_texts(["The rockets landed."], lemmatize=True).vocabulary)
        ['land', 'rocket']
        """
        options = checked_options(text_options)
        with shown(verbose):
            return Corpus.of(
                build(sources.of_texts(texts, ids, metadata, options, n_jobs), options)
            )

    @classmethod
    def from_tokens(
        cls,
        documents: Iterable[Iterable[str]],
        *,
        ids: Iterable[Any] | None = None,
        metadata: Any = None,
    ) -> "Corpus":
        """Take lists of words, which are kept as given.

        Parameters
        ----------
        ids, metadata
            An id for each document, and a table with a row for each.

        Returns
        -------
        A `Corpus`.

        Examples
        --------
        >>> ladle.Corpus.from_tokens([["a", "b"], ["b"]]).shape
        (2, 2)
        """
        return Corpus.of(ingest_word_lists(documents, ids, metadata))

    @classmethod
    def from_matrix(
        cls,
        X: Any,
        *,
        vocabulary: Iterable[str] | None = None,
        ids: Iterable[Any] | None = None,
        metadata: Any = None,
    ) -> "Corpus":
        """Take documents-by-words counts, dense or sparse.

        Parameters
        ----------
        vocabulary
            The words of the columns. A DataFrame has its own, and its own ids.
        ids, metadata
            An id for each document, and a table with a row for each.

        Returns
        -------
        A `Corpus`.

        Examples
        --------
        >>> len(ladle.Corpus.from_matrix([[2, 0], [1, 3]], vocabulary=["a", "b"]).words)
        6
        """
        return Corpus.of(ingest_matrix(X, vocabulary, ids, metadata))

    @property
    def vocabulary(self) -> "pd.Index[Any]":
        """The words, in the order of the columns of `to_matrix()`."""
        return self._vocabulary

    @property
    def ids(self) -> "pd.Index[Any]":
        """Each document's id, as given or else its row number."""
        return self._ids

    @property
    def has_row_numbers(self) -> bool:
        """Whether the ids count the input's rows from 0. Other ids very seldom begin there.

        :meta private:
        """
        return self.facts.has_row_numbers or (len(self) > 0 and str(self._ids[0]) in ("0", "0#1"))

    @cached_property
    def is_answered(self) -> NDArray[np.bool_]:
        """Which documents are neither blank nor no answer, even if the topics use no word of them.

        :meta private:
        """
        if self.excerpts is None:
            return np.diff(self._offsets) > 0
        is_answered = np.fromiter(map(bool, self.excerpts), bool, len(self))
        is_answered[self.facts.no_answer_rows or []] = False
        is_answered |= np.diff(self._offsets) > 0
        return is_answered

    @property
    def row_counts(self) -> RowCounts:
        """How many documents are blank, no answer, and answered.

        :meta private:
        """
        n_answered, n_no_answer = int(self.is_answered.sum()), len(self.facts.no_answer_rows or ())
        return RowCounts(len(self) - n_answered - n_no_answer, n_no_answer, n_answered)

    @property
    def metadata(self) -> pd.DataFrame:
        """The other columns of the input, a row per document."""
        return self._metadata

    @property
    def shape(self) -> tuple[int, int]:
        """The numbers of documents and of words, as in `to_matrix()`."""
        return len(self), len(self._vocabulary)

    def __getitem__(self, rows: Any) -> "Corpus":
        """Select documents.

        Parameters
        ----------
        rows
            A slice, a mask or a list of positions.

        Returns
        -------
        A `Corpus` with the same vocabulary.

        Examples
        --------
        >>> len(corpus[corpus.metadata.theme == "space"])
        30
        """
        places = self._places(rows)
        tokens, facts = self.tokens_at(places), self.facts.for_some_rows(places.tolist(), len(self))
        return Corpus.of(
            Ingested(
                tokens.words,
                tokens.offsets,
                self._vocabulary,
                self._ids[places],
                self._metadata_in_order().iloc[places],
                excerpts=self.excerpts and [self.excerpts[place] for place in places],
                texts=self.texts.taken(places),
                steps=self.steps,
                cut=self.cut and self.cut.at(places),
                facts=facts.changed(has_row_numbers=self.has_row_numbers or None),
            )
        )

    def _places(self, rows: Any) -> NDArray[np.int64]:
        if isinstance(rows, tuple) and len(rows) == 2 and rows[1] is Ellipsis:
            rows = rows[0]  # as scikit-learn asks for rows
        if isinstance(rows, slice):
            return np.arange(len(self))[rows]
        given = np.asarray(from_arrow(rows))
        if (
            isinstance(rows, tuple)
            or given.ndim != 1
            or (len(given) and given.dtype.kind not in "biu")
        ):
            raise LadleError(
                "A corpus takes a slice, a list of positions, or a mask of True and False. "
                "For one document, give [position]."
            )
        try:
            return np.arange(len(self))[given if len(given) else slice(0)]
        except IndexError as error:
            raise LadleError(
                "These rows don't fit {n_documents:,} documents: {error}.",
                n_documents=len(self),
                error=error,
            ) from None

    def __repr__(self) -> str:
        sizes = f"{len(self):,} documents, {len(self._words):,} tokens"
        return f"<Corpus: {sizes}, {len(self._vocabulary):,} words>"

    def with_facts(self, **changes: Any) -> "Corpus":
        """Return a copy with other facts.

        :meta private:
        """
        twin = copy(self)
        twin.facts = self.facts.changed(**changes)
        return twin

    def with_columns(self, columns: pd.DataFrame) -> "Corpus":
        """Return a copy with more columns of metadata, or with other values in some.

        :meta private:
        """
        twin = self.detached()
        metadata = twin.metadata.copy()
        metadata[list(columns)] = columns.reset_index(drop=True)
        vars(twin).update(_metadata=_frame(metadata, len(self)))
        return twin

    def detached(self) -> "Corpus":
        """Return a copy that shares nothing that can change, without the cut texts.

        Metadata that was sorted in place goes back beside its documents.

        :meta private:
        """
        twin, metadata = copy(self), self._metadata_in_order()
        vars(twin).update(_metadata=_frame(metadata, len(self)), cut=None)
        twin.excerpts = copy(self.excerpts)
        return twin

    def _metadata_in_order(self) -> pd.DataFrame:
        metadata = self._metadata.copy()
        if len(metadata) != len(self):
            raise LadleError(
                "The metadata now has {n_rows:,} rows for {n_documents:,} documents. To keep only "
                "some rows, use corpus[rows].",
                n_rows=len(metadata),
                n_documents=len(self),
            )
        rows = pd.RangeIndex(len(self))
        if metadata.index.dtype.kind == "i" and metadata.index.sort_values().equals(rows):
            return metadata.sort_index()
        return metadata

    def texts_at(self, rows: Iterable[int]) -> list[str]:
        """Return each row's whole text, or its excerpt if that is all that was kept.

        :meta private:
        """
        wanted, places = np.unique(np.fromiter(rows, np.int64), return_inverse=True)
        found = []
        for row, text in zip(wanted.tolist(), self.texts.at(wanted), strict=True):
            if text is None:
                text = self.excerpts[row] if self.excerpts else ""
            found.append(text)
        return [found[place] for place in places.tolist()]

    def to_matrix(self) -> Any:
        """Count the words of each document.

        Returns
        -------
        Documents by words, as a SciPy CSR array.

        Examples
        --------
        >>> corpus.to_matrix().shape
        (90, 30)
        """
        return count_matrix(self)

    def summary(self) -> dict[str, Any]:
        """Say how the input was read, and what is left of it.

        Returns
        -------
        A dict, as `ladle inspect --json` prints it.

        Examples
        --------
        >>> corpus.summary()["language"]
        'en'
        """
        counted: dict[str, Any] = {
            "documents": len(self),
            **self.row_counts._asdict(),
            "empty": int((np.diff(self._offsets) == 0).sum()),
            "tokens": len(self._words),
            "vocabulary": len(self._vocabulary),
            "language": self.steps.language if self.steps else None,
            "top_words": commonest(self._vocabulary.tolist(), self.frequencies()),
        }
        if self.steps and self.steps.languages and LANGUAGE in self._metadata:
            sizes = self._metadata[LANGUAGE].value_counts()
            counted["languages"] = {str(code): int(n) for code, n in sizes.items()}
        found = self.facts.summary()
        if "duplicates" not in found:
            found["duplicates"] = self._count_duplicates()
        return counted | found

    def _count_duplicates(self) -> int:
        seen = Counter(
            hash(document.tobytes())
            for batch in self.batches()
            for document in np.split(batch.ids, np.cumsum(batch.lengths)[:-1])
            if len(document)
        )
        return seen.total() - len(seen)

    def __copy__(self) -> "Corpus":
        twin = object.__new__(type(self))
        vars(twin).update(vars(self))
        return twin

    def __getstate__(self) -> dict[str, Any]:
        return pack(
            Ingested(
                self._words,
                self._offsets,
                self._vocabulary,
                self._ids,
                self._metadata,
                self.excerpts,
                self.texts,
                self.steps,
                self.cut,
                self.facts,
            )
        )

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(vars(Corpus.of(unpack(state))))
        self._metadata = state.get("metadata", self._metadata)  # its index records any sorting


def word_index(words: Iterable[str] | int) -> "pd.Index[Any]":
    """Make an index of words. A number gives that many, which are called 0, 1 and so on."""
    if isinstance(words, pd.Index) and words.dtype == object:
        return words
    if isinstance(words, int):
        return pd.Index(list(map(str, range(words))), dtype=object)
    return pd.Index(list(words), dtype=object, tupleize_cols=False)


def _id_index(ids: Iterable[Any]) -> "pd.Index[Any]":
    """Make an index of whole numbers, or else of strings, which a model file can hold."""
    if isinstance(ids, str) or not isinstance(ids, Iterable):
        raise LadleError("ids must be a list with an id for each document.")
    index = (
        ids
        if isinstance(ids, pd.Index)
        else pd.Index(list(ids), dtype=object, tupleize_cols=False).infer_objects()
    )
    if index.dtype == np.int64:
        return index.rename(None)
    return pd.Index([str(given) for given in index], dtype=object)


def _frame(metadata: Any, n_documents: int) -> pd.DataFrame:
    try:
        frame = None if metadata is None else pd.DataFrame(metadata)
    except (TypeError, ValueError) as error:
        raise LadleError(
            "metadata must be a DataFrame or a dict of columns: {error}", error=error
        ) from None
    if frame is None or not len(frame.columns):
        return pd.DataFrame(np.empty((n_documents, 0)))  # several times quicker than from an index
    frame = frame.reset_index(drop=True).set_axis([str(name) for name in frame.columns], axis=1)
    if not frame.columns.is_unique:
        raise LadleError("Two columns of the metadata have the same name. Rename one.")
    return frame
