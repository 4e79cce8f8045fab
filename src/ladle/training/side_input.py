"""What a user gives besides the words: vectors or an encoder, codes and covariates."""

from collections.abc import Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ladle.core.document_prior import NO_SOURCES, Features, Sources
from ladle.corpus import Corpus, covariates, vectors
from ladle.corpus.codes import Codes, Named, codes_of
from ladle.corpus.coding import MAX_CODES, Coding
from ladle.corpus.embedding import embedded
from ladle.corpus.variables import find_columns
from ladle.corpus.vector_order import check_order
from ladle.corpus.word_vectors import from_words, learn_word_vectors, words_suffice
from ladle.errors import LadleError, warn
from ladle.locales import listed
from ladle.model import Model
from ladle.text.cells import well_formed
from ladle.text.encoder import encoder_for
from ladle.text.several_languages import identified


class SideInput:
    """For a fit. The encoder is loaded and the vectors are checked before any text is read."""

    def __init__(
        self,
        encoder: Any = None,
        table: Any = None,
        labels: Any = None,
        columns: Any = None,
        path: object = None,
    ) -> None:
        """Check the arguments. `table`, vectors or a model of them, is used before `encoder`."""
        self._labels, self.files = labels, file_named(vectors=path)
        self._codes: Codes | None = None
        self.folder: Path | None = None  # which keeps the vectors so far, if embedding is stopped
        self._columns = [] if columns is None else covariates.entries_of(columns)
        self._earlier = table if isinstance(table, Model) else None
        if self._earlier and not self._earlier.sources.has_vectors:
            raise LadleError("That model has no vectors. Give an encoder, or an .npy file.")
        if self._earlier:
            self._earlier.require_documents()
        self._table = None if table is None or self._earlier else vectors.as_table(table)
        self._encoder = None if encoder is None or table is not None else encoder_for(encoder)

    def codes_of(self, corpus: Corpus) -> Codes | None:
        """Read the labels, only once, since reading can warn."""
        if self._labels is not None and self._codes is None:
            self._codes = _with_plain_gaps(codes_of(corpus, self._labels))
        return self._codes

    def coding(self, corpus: Corpus) -> Coding | None:
        codes = self.codes_of(corpus)
        is_countable = codes and 0 < len(codes.names) <= MAX_CODES
        return codes.coding(np.arange(len(corpus))) if codes and is_countable else None

    def labelled(self, corpus: Corpus, n_topics: int) -> tuple[Sources, Features]:
        """Return the codes and covariates, which are quick to check."""
        sources, found = NO_SOURCES, dict[str, Any]()
        if self._columns:
            described, found["covariates"] = covariates.learned(
                corpus, _split(self._columns, corpus)
            )
            is_named = all(isinstance(entry, str) for entry in self._columns)
            sources = replace(sources, covariates=described, names_its_covariates=is_named)
        if codes := self.codes_of(corpus):
            if not codes.names:
                raise LadleError("No document has a code: the labels are all blank.")
            if len(codes.names) > n_topics:
                raise LadleError(
                    "The labels have {n_codes:,} codes, which is more than the {n_topics} "
                    "topics asked for: {codes}. Ask for at least as many topics as codes; "
                    "those beyond them are free. To only count the codes, add them after a fit.",
                    n_codes=len(codes.names),
                    n_topics=n_topics,
                    codes=listed([name[:40] for name in codes.names], 10),
                )
            found["codes"] = codes.table(codes.names)
            sources = replace(sources, codes=codes.names, label_columns=codes.columns)

        return sources, sources.unknown(len(corpus))._replace(**found)

    def with_vectors(
        self, corpus: Corpus, sources: Sources, features: Features
    ) -> tuple[Sources, Features]:
        if self._earlier is None and self._encoder is None and self._table is None:
            return sources, features
        sources = replace(sources, languages=corpus.steps.languages if corpus.steps else ())
        features = _with_languages(features, sources, corpus)
        if self._earlier:
            return self._with_earlier_vectors(self._earlier, corpus, sources, features)
        if self._encoder:
            sources = replace(sources, encoder=self._encoder.name, unread_lines=_repeated(corpus))
            if self._encoder.name and words_suffice(corpus):
                known, mean = learn_word_vectors(
                    corpus, self._encoder, sources.unread_lines, self.folder
                )
                sources = replace(sources, mean_vector=mean, word_vectors=known)
                return sources, features._replace(vectors=from_words(corpus, known))
            table = embedded(corpus, self._encoder, sources.unread_lines, self.folder)
        else:
            assert self._table is not None
            table = vectors.check_rows(self._table, len(corpus))
        mean = vectors.mean_direction(table)
        if not (rounded := vectors.centred(table, mean)).any():
            raise LadleError("The vectors are all alike, so they say nothing about the topics.")
        if sources.encoder is None:
            check_order(corpus, rounded)
        return replace(sources, mean_vector=mean), _with_answers(features, rounded, corpus)

    @staticmethod
    def _with_earlier_vectors(
        earlier: Model, corpus: Corpus, sources: Sources, features: Features
    ) -> tuple[Sources, Features]:
        documents, theirs = earlier.require_documents(), earlier.sources
        assert documents.features
        rounded = vectors.check_rows(documents.features.vectors, len(corpus))
        if list(corpus.excerpts or corpus.ids) != list(
            documents.corpus.excerpts or documents.corpus.ids
        ):
            raise LadleError(
                "That model's vectors are of other texts, or of another order of them."
            )
        if theirs.encoder is None:
            check_order(corpus, rounded)
        elif set(theirs.unread_lines) != set(_repeated(corpus)):
            raise LadleError(
                "That model's vectors are not of these texts without the same repeated lines. "
                "Give the encoder in their place, so that the texts are embedded again."
            )
        sources = replace(
            sources,
            mean_vector=theirs.mean_vector,
            encoder=theirs.encoder,
            unread_lines=theirs.unread_lines,
            word_vectors=theirs.word_vectors,
        )
        if theirs.word_vectors:  # its words may have been cleaned in another way
            rounded = from_words(corpus, theirs.word_vectors)
        elif set(documents.corpus.facts.no_answer_rows or ()) - set(
            corpus.facts.no_answer_rows or ()
        ):
            raise LadleError(
                "That model has no vectors for the texts that it took for no answer. Give the "
                "encoder in their place, so that the texts are embedded again."
            )
        return sources, _with_answers(features, rounded, corpus)


def _with_answers(features: Features, rounded: NDArray[np.int8], corpus: Corpus) -> Features:
    """Add the vectors, without those of texts that are no answer."""
    if rows := corpus.facts.no_answer_rows:
        rounded = np.array(rounded)
        rounded[rows] = 0
    return features._replace(vectors=rounded)


def _with_languages(features: Features, sources: Sources, corpus: Corpus) -> Features:
    """Identify the texts anew, since their column of languages is the user's to change."""
    if not (sources.languages and corpus.excerpts):
        return features
    places = {code: place for place, code in enumerate(sources.language_codes)}
    found = [places.get(code or "", -1) for code in identified(corpus.excerpts, sources.languages)]
    return features._replace(languages=np.array(found, np.int8))


def _with_plain_gaps(codes: Codes) -> Codes:
    """Take empty lists for uncoded rows where they are most rows, and nothing else marks those."""
    n_empty = codes.by_document.count([])
    if codes.are_ticks or None in codes.by_document or 2 * n_empty <= len(codes.by_document):
        return codes
    warn(
        "{n:,} documents have an empty list, and are taken to be uncoded. If no code applies to "
        "them, give the same codes to {option[add_codes()]}.",
        n=n_empty,
    )
    return codes._replace(by_document=[own or None for own in codes.by_document])


def _split(entries: Sequence[Any], corpus: Corpus) -> list[Any]:
    """Split names that were typed as a,b."""
    lists = (find_columns([each], corpus) if isinstance(each, str) else [each] for each in entries)
    return [column for columns in lists for column in columns]


def _repeated(corpus: Corpus) -> tuple[str, ...]:
    """Return the lines that `drop_repeated` left out of its words."""
    return corpus.steps.repeated if corpus.steps else ()


def new_features(
    sources: Sources, corpus: Corpus, encoder: Any = None, table: Any = None, columns: Any = None
) -> Features:
    """Return the features of documents that a fitted model is to read, as uncoded."""
    features = new_covariates(sources, corpus, columns)
    return with_new_vectors(features, sources, corpus, encoder, table)


def with_new_vectors(
    features: Features, sources: Sources, corpus: Corpus, encoder: Any, table: Any
) -> Features:
    if table is not None and not sources.has_vectors:
        raise LadleError("This model was fitted without vectors, so it takes none.")
    if not sources.has_vectors or not len(corpus):
        return features
    features = _with_languages(features, sources, corpus)
    if table is not None:
        table = vectors.check_rows(vectors.as_table(table), len(corpus))
        check_order(corpus, rounded := vectors.centred(table, sources.mean_vector))
        return _with_answers(features, rounded, corpus)
    if sources.word_vectors:
        return features._replace(vectors=from_words(corpus, sources.word_vectors))
    if encoder is None and not sources.encoder:
        raise LadleError(
            "This model was fitted with your own vectors, so it needs one for each new document. "
            "Give {option[vectors]}, or set its encoder to your function."
        )
    encoder = encoder_for(encoder or "auto", sources.encoder)
    table = embedded(corpus, encoder, sources.unread_lines)
    return features._replace(vectors=vectors.centred(table, sources.mean_vector))


def new_covariates(sources: Sources, corpus: Corpus, columns: Any = None) -> Features:
    if columns is not None and not sources.covariates:
        raise LadleError("This model was fitted without covariates, so it takes none.")
    features = sources.unknown(len(corpus))
    if not sources.covariates or not len(corpus):
        return features
    return features._replace(covariates=covariates.values_of(sources.covariates, corpus, columns))


def added_codes(sources: Sources, corpus: Corpus, labels: Any) -> Codes | None:
    """Return the codes of added documents: those given, or those in the fit's own columns."""
    if labels is not None and not sources.codes:
        raise LadleError("This model was fitted without labels. To use some, fit it again.")
    theirs = set(map(str.casefold, corpus.metadata.columns))
    if labels is None and sources.label_columns:
        labels = Named(name for name in sources.label_columns if name.casefold() in theirs)
        labels = labels if len(labels) == len(sources.label_columns) else None
    return None if labels is None else codes_of(corpus, labels)


def file_named(**given: object) -> dict[str, str]:
    """Return those of these arguments that are paths."""
    return {
        n: well_formed(str(path)) for n, path in given.items() if isinstance(path, str | PathLike)
    }
