"""What a fitted model says of documents that it was not trained on."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from ladle.core.document_prior import Features
from ladle.core.tallies import Floats
from ladle.corpus.alignment import unknown_warning
from ladle.corpus.corpus import Corpus
from ladle.errors import LadleError, warn
from ladle.evaluate import coding, perplexity, similar
from ladle.model.fitted import Model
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
        features = new_features(self.model.sources, corpus, self.encoder, vectors, covariates)
        return self._mixes(corpus, features)

    def own_mixes(self, corpus: Corpus) -> Floats:
        """Infer the training documents as if they were new, with the vectors that are stored."""
        features = self.model.require_documents().features
        uncoded = features and features._replace(codes=np.zeros_like(features.codes))
        return self._mixes(corpus, uncoded)

    def _mixes(self, corpus: Corpus, features: Features | None) -> Floats:
        alpha = self.model.prior.alpha(features) if self.model.prior and features else None
        return self.model.cached(Model.inference).mixes(corpus, self.n_jobs, alpha)

    def score(self, X: Any, covariates: Any = None) -> float:
        corpus, prior = self.known(X), self.model.prior
        features = new_covariates(self.model.sources, corpus, covariates)
        alpha = prior.alpha(features) if prior else None
        return perplexity.held_out_score(self.model, corpus, self.n_jobs, alpha)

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
        model, among = self.model, coding.require_labels(self.model)
        if X is None:
            corpus = model.require_documents().corpus
            return coding.suggestions(model, corpus, coding.of_own_documents(model, among))
        corpus = self.known(X)
        mixes = [(slice(None), self.mixes(corpus, vectors, covariates))]
        return coding.suggestions(model, corpus, coding.likeliest(model, corpus, mixes, among))
