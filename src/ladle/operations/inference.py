"""What a fitted model says of documents that it was not trained on."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ladle.core.document_prior import Features
from ladle.core.tallies import Floats
from ladle.core.tree import added
from ladle.corpus.alignment import unknown_warning
from ladle.corpus.corpus import Corpus
from ladle.counting import counts
from ladle.counting.counts import Counts
from ladle.counting.features import TextFeatures, letters_in_pieces
from ladle.counting.predictor import predictor_of
from ladle.counting.suggestions import Suggestions, of_own_documents
from ladle.errors import LadleError, warn
from ladle.evaluate import labelled_topics, perplexity, similar
from ladle.model.fitted import Model
from ladle.options.groups import Question
from ladle.runtime.memory import pieces
from ladle.storage.tables import Mixed
from ladle.training.side_input import new_covariates, new_features, with_new_vectors


@dataclass(frozen=True)
class Reader:
    """`encoder` is the user's, if the model can't name its own."""

    model: Model
    n_jobs: int | None = -1
    encoder: Any = None

    def known(self, X: Any) -> Corpus:
        """Put documents into the model's vocabulary, with a warning if it lacks most words."""
        corpus, unknown = self.model.cached(Model.aligner).align(X)
        if warning := unknown_warning(len(corpus.words), int(unknown.sum())):
            warn(warning)
        return corpus

    def mixes(self, corpus: Corpus, vectors: Any = None, covariates: Any = None) -> Floats:
        return self._inferred(corpus, vectors, covariates)[0]

    def _inferred(self, corpus: Corpus, vectors: Any, covariates: Any) -> tuple[Floats, Features]:
        features = new_features(self.model.sources, corpus, self.encoder, vectors, covariates)
        return self._mixes(corpus, features), features

    def _probabilities(self, corpus: Corpus, mixes: Floats, features: Features) -> Floats:
        predictor = predictor_of(self.model)
        table = np.empty((len(corpus), len(predictor.is_known)))
        for rows, letters in letters_in_pieces(self.model, corpus):
            table[rows] = predictor.probabilities(
                TextFeatures.of(letters, features.vectors[rows], mixes[rows])
            )
        return table

    def parts(self, corpus: Corpus, vectors: Any = None, covariates: Any = None) -> Iterator[Mixed]:
        """Yield new documents for a table. There is a part even if there are no rows."""
        mixes, features = self._inferred(corpus, vectors, covariates)
        has_predictor, is_counted = self.model.coding and self.model.has_codes, corpus.is_answered
        table = self._probabilities(corpus, mixes, features) if has_predictor else None
        for rows, piece in pieces(mixes) if len(mixes) else [(slice(0, 0), mixes)]:
            if table is None:
                yield Mixed(corpus, rows, piece)
            else:
                found = Suggestions.predicted(
                    self.model.code_names(), table[rows], is_counted[rows]
                )
                yield Mixed(corpus, rows, piece, found.columns(), table[rows][is_counted[rows]])

    def own_parts(self) -> Iterator[Mixed]:
        """Yield the training documents for a table."""
        model, corpus = self.model, self.model.require_documents().corpus
        for rows, mixes in model.mixes_in_pieces():
            found = (
                of_own_documents(model, np.arange(rows.start, rows.stop))
                if model.has_codes
                else None
            )
            yield Mixed(corpus, rows, mixes, found.columns() if found else None)

    def count(
        self, X: Any, question: Question, vectors: Any = None, covariates: Any = None
    ) -> Counts:
        model = self.model
        if X is None:
            return counts.count(model, question)
        if model.code_totals:
            raise LadleError(
                "This model was saved without its documents, and so without the predictor of "
                "codes, which holds pieces of the coded texts. Use the model that has them."
            )
        corpus = self.known(X)
        scope, base = counts.scope_of(corpus, question)
        mixes, features = self._inferred(corpus, vectors, covariates)
        values: NDArray[Any] = np.where(
            model.is_blank(corpus, slice(None)), -1, mixes.argmax(axis=1)
        )
        if model.has_codes:
            values = self._probabilities(corpus, mixes, features)
        return counts.of_new_texts(model, question, scope, base, values)

    def own_mixes(self, corpus: Corpus) -> Floats:
        """Infer the training documents as if they were new, with the vectors that are stored."""
        features = self.model.require_documents().features
        uncoded = features and features._replace(codes=np.zeros_like(features.codes))
        return self._mixes(corpus, uncoded)

    def _mixes(self, corpus: Corpus, features: Features | None) -> Floats:
        model, groups = self.model.finest, self.model.theme_members
        alpha = model.prior.alpha(features) if model.prior and features else None
        mixes = model.cached(Model.inference).mixes(corpus, self.n_jobs, alpha)
        return added(mixes, groups) if groups else mixes

    def score(self, X: Any, covariates: Any = None) -> float:
        corpus, prior = self.known(X), self.model.prior
        features = new_covariates(self.model.sources, corpus, covariates)
        alpha = prior.alpha(features) if prior else None
        return perplexity.held_out_score(self.model.finest, corpus, self.n_jobs, alpha)

    def similar(self, query: Any, n: int, vectors: Any = None) -> pd.DataFrame:
        model, sources = self.model, self.model.sources
        if (row := similar.row_of(model.require_documents().corpus, query)) is not None:
            return similar.like_row(model, row, n)
        corpus = self.known([query] if isinstance(query, str) else query)
        if len(corpus) != 1 or model.is_blank(corpus, slice(None))[0]:
            raise LadleError(
                "{query!r} is neither a document's id, nor one text with a word that the model "
                "knows.",
                query=str(query)[:80],
            )
        features = with_new_vectors(sources.unknown(1), sources, corpus, self.encoder, vectors)
        return similar.nearest(model, self._mixes(corpus, features), features.vectors, n)

    def suggestions(self, X: Any, vectors: Any, covariates: Any) -> pd.DataFrame:
        model = self.model
        if model.coding and model.has_codes:
            corpus = model.require_documents().corpus if X is None else self.known(X)
            if X is None:
                return of_own_documents(model, np.arange(len(corpus))).frame(corpus)
            probabilities = self._probabilities(
                corpus, *self._inferred(corpus, vectors, covariates)
            )
            return Suggestions.predicted(
                model.code_names(), probabilities, corpus.is_answered
            ).frame(corpus)
        among = labelled_topics.require_labels(model)
        if X is None:
            corpus = model.require_documents().corpus
            return labelled_topics.suggestions(
                model, corpus, labelled_topics.of_own_documents(model, among)
            )
        corpus = self.known(X)
        mixes = [(slice(None), self.mixes(corpus, vectors, covariates))]
        return labelled_topics.suggestions(
            model, corpus, labelled_topics.likeliest(model, corpus, mixes, among)
        )
