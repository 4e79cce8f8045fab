"""Documents as word ids, with everything that is known about them."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from copy import copy
from os import PathLike
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ladle.core.tokens import Tokens
from ladle.corpus.counts import count_matrix
from ladle.errors import LadleError
from ladle.readers.containers import from_arrow
from ladle.readers.facts import Facts, as_facts
from ladle.readers.intake import commonest
from ladle.readers.stored_texts import Texts
from ladle.runtime.progress import shown
from ladle.text.steps import Cut, TextSteps

if TYPE_CHECKING:
    from ladle.readers.building import Ingested


class Corpus(Tokens):
    """Documents ready for training. Make one with `read` or a `from_` method.

    Document `d` is `words[offsets[d]:offsets[d + 1]]`, and word `w` is `vocabulary[w]`.
    """

    def __init__(
        self,
        words: NDArray[np.int32],
        offsets: NDArray[np.int64],
        vocabulary: Iterable[str] | int,
        ids: Iterable[Any] | None = None,
        metadata: Any = None,
        *,
        excerpts: Sequence[str] | None = None,
        texts: Texts | None = None,
        steps: TextSteps | None = None,
        cut: Cut | None = None,
        facts: Facts | Mapping[str, Any] | None = None,
    ) -> None:
        self._vocabulary = word_index(vocabulary)
        super().__init__(words, offsets, len(self._vocabulary))
        self._ids = pd.RangeIndex(len(self)) if ids is None else _id_index(from_arrow(ids))
        self._metadata = _frame(from_arrow(metadata), len(self))
        by_row = {
            "ids": self._ids,
            "metadata": self._metadata,
            "excerpts": excerpts,
            "texts": texts,
        }
        for name, rows in by_row.items():
            if rows is not None and len(rows) != len(self):
                raise LadleError(f"{name} has {len(rows):,} rows for {len(self):,} documents.")
        # For Ladle's own use. `cut` lets a model put these texts through its own steps.
        self.excerpts, self.steps, self.cut, self.facts = excerpts, steps, cut, as_facts(facts)
        self.texts = texts or Texts.missing(len(self))

    @classmethod
    def of(cls, ingested: "Ingested") -> "Corpus":
        return cls(**ingested._asdict())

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
        n_jobs: int | None = -1,
        verbose: bool = False,
        **text_options: Any,
    ) -> "Corpus":
        """Read a file, a folder or a list of them; "-" is standard input.

        A pandas, polars or Arrow table is read as a file of it would be.

        `text`, `id`, `sheet`, `format` and `encoding` are found when left out. `vocabulary` names
        the words of a count file. `split` cuts long documents into passages of about that many
        words. `n_jobs`, `verbose` and the text options are those of `from_texts`.
        """
        from ladle.readers import building

        options = building.read_options(text, id, sheet, format, encoding, vocabulary)
        with shown(verbose):
            if isinstance(table := from_arrow(path), pd.DataFrame):
                return Corpus.of(building.read_frame(table, options, split, text_options))
            return Corpus.of(building.read(path, options, split, text_options, n_jobs))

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

        Large input is cut by up to `n_jobs` processes, with the same result. `verbose` prints
        progress.

        Text options: `language`, `stop_words`, `extra_stop_words`, `min_length`, `min_df`,
        `max_df`, `max_features`, `phrases`, `lemmatize`, `synonyms`, `negations`,
        `pos`, `drop_duplicates`, `drop_repeated` and `tokenizer`.
        """
        from ladle.readers import building

        with shown(verbose):
            return Corpus.of(building.from_texts(texts, ids, metadata, text_options, n_jobs))

    @classmethod
    def from_tokens(
        cls,
        documents: Iterable[Iterable[str]],
        *,
        ids: Iterable[Any] | None = None,
        metadata: Any = None,
    ) -> "Corpus":
        """Take lists of words, kept as given."""
        from ladle.readers import building

        return Corpus.of(building.from_tokens(documents, ids, metadata))

    @classmethod
    def from_matrix(
        cls,
        X: Any,
        *,
        vocabulary: Iterable[str] | None = None,
        ids: Iterable[Any] | None = None,
        metadata: Any = None,
    ) -> "Corpus":
        """Take documents-by-words counts, dense or sparse. A DataFrame names both."""
        from ladle.readers import building

        return Corpus.of(building.from_matrix(X, vocabulary, ids, metadata))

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
        """Whether the ids count the input's rows from 0. Other ids very seldom begin there."""
        return self.facts.has_row_numbers or (len(self) > 0 and str(self._ids[0]) in ("0", "0#1"))

    @property
    def metadata(self) -> pd.DataFrame:
        """The other columns of the input, a row per document."""
        return self._metadata

    @property
    def shape(self) -> tuple[int, int]:
        """The numbers of documents and of words, as in `to_matrix()`."""
        return len(self), len(self._vocabulary)

    def __getitem__(self, rows: Any) -> "Corpus":
        """A corpus of these rows, by slice, mask or positions. The vocabulary stays the same."""
        places = self._places(rows)
        tokens, facts = self.tokens_at(places), self.facts.for_some_rows(places, len(self))
        return Corpus(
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
            raise LadleError(f"These rows don't fit {len(self):,} documents: {error}.") from None

    def __repr__(self) -> str:
        sizes = f"{len(self):,} documents, {len(self._words):,} tokens"
        return f"<Corpus: {sizes}, {len(self._vocabulary):,} words>"

    def with_facts(self, **changes: Any) -> "Corpus":
        twin = copy(self)
        twin.facts = self.facts.changed(**changes)
        return twin

    def with_columns(self, columns: pd.DataFrame) -> "Corpus":
        twin = self.detached()
        metadata = pd.concat([twin.metadata, columns.reset_index(drop=True)], axis=1)
        vars(twin).update(_metadata=_frame(metadata, len(self)))
        return twin

    def detached(self) -> "Corpus":
        """A copy that shares nothing that can change, without the cut texts.

        Metadata that was sorted in place goes back beside its documents.
        """
        twin, metadata = copy(self), self._metadata_in_order()
        vars(twin).update(_metadata=_frame(metadata, len(self)), cut=None)
        twin.excerpts = copy(self.excerpts)
        return twin

    def _metadata_in_order(self) -> pd.DataFrame:
        metadata = self._metadata.copy()
        if len(metadata) != len(self):
            raise LadleError(
                f"The metadata now has {len(metadata):,} rows for {len(self):,} documents. "
                "To keep only some rows, use corpus[rows]."
            )
        rows = pd.RangeIndex(len(self))
        if metadata.index.dtype.kind == "i" and metadata.index.sort_values().equals(rows):
            return metadata.sort_index()
        return metadata

    def texts_at(self, rows: Iterable[int]) -> list[str]:
        """Each row's whole text, or its excerpt if that is all that was kept."""
        wanted, places = np.unique(np.fromiter(rows, np.int64), return_inverse=True)
        found = []
        for row, text in zip(wanted.tolist(), self.texts.at(wanted), strict=True):
            if text is None:
                text = self.excerpts[row] if self.excerpts else ""
            found.append(text)
        return [found[place] for place in places.tolist()]

    def to_matrix(self) -> Any:
        """Documents-by-words counts, as a SciPy CSR array."""
        return count_matrix(self)

    def summary(self) -> dict[str, Any]:
        """How the input was read and what is left of it, as `ladle inspect --json` prints."""
        counted = {
            "documents": len(self),
            "empty": int((np.diff(self._offsets) == 0).sum()),
            "tokens": len(self._words),
            "vocabulary": len(self._vocabulary),
            "language": self.steps.language if self.steps else None,
            "top_words": commonest(self._vocabulary.tolist(), self.frequencies()),
        }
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

    def __setstate__(self, state: dict[str, Any]) -> None:
        renamed = {"_excerpts", "_steps", "_cut", "_facts"}  # as pickles of version 1 have them
        vars(self).update(
            {name[1:] if name in renamed else name: value for name, value in state.items()}
        )
        vars(self).setdefault("texts", Texts.missing(len(self)))
        self.facts = as_facts(self.facts)
        super().__init__(self._words, self._offsets, len(self._vocabulary))


def word_index(words: Iterable[str] | int) -> "pd.Index[Any]":
    """For a number, that many columns without names; they are called 0, 1 and so on."""
    if isinstance(words, pd.Index) and words.dtype == object:
        return words
    if isinstance(words, int):
        return pd.Index(list(map(str, range(words))), dtype=object)
    return pd.Index(list(words), dtype=object, tupleize_cols=False)


def _id_index(ids: Iterable[Any]) -> "pd.Index[Any]":
    """Whole numbers, or else strings, which is what a model file can hold."""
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
        raise LadleError(f"metadata must be a DataFrame or a dict of columns: {error}") from None
    if frame is None or not len(frame.columns):
        return pd.DataFrame(np.empty((n_documents, 0)))  # several times quicker than from an index
    frame = frame.reset_index(drop=True).set_axis([str(name) for name in frame.columns], axis=1)
    if not frame.columns.is_unique:
        raise LadleError("Two columns of the metadata have the same name. Rename one.")
    return frame
