"""The documents' own prior, and their features, as members of a model file."""

from typing import Any

import msgspec
import numpy as np
from msgspec.structs import asdict

from ladle.core.document_prior import (
    MAX_LEVELS,
    Covariate,
    DocumentPrior,
    Features,
    Sources,
    WordVectors,
)
from ladle.core.priors import Alpha
from ladle.model import Model
from ladle.storage.records import ArrayReader, PriorRecord, WordVectorsRecord


def members_of(model: Model, prior: DocumentPrior) -> dict[str, Any]:
    record = vars(prior.sources) | {"dimensions": len(prior.weights), "owners": prior.owners}
    if known := prior.sources.word_vectors:
        record["word_vectors"] = WordVectorsRecord(known.words, known.n_embedded)
    members = {
        "prior_mean.npy": record.pop("mean_vector"),
        "prior.json": msgspec.to_builtins(record, enc_hook=str),
        "prior_base.npy": prior.base,
        "prior_coefficients.npy": prior.coefficients,
        "prior_weights.npy": prior.weights,
    }
    if known:
        members["word_vectors.npy"] = known.table
    if model.documents and (features := model.documents.features):
        members |= {f"{name}.npy": table for name, table in features._asdict().items()}
    if model.languages:
        members |= {
            "prior_presence.npy": prior.presence,
            "word_languages.npy": model.languages.of_word,
        }
    else:
        members.pop("languages.npy", None)
    return members


def prior_from(stored: Any, array: ArrayReader, n_topics: int) -> DocumentPrior:
    record = asdict(msgspec.convert(stored, PriorRecord))
    n_dimensions, owners = record.pop("dimensions"), record.pop("owners")
    if known := record["word_vectors"]:
        table = array("word_vectors.npy", "<f2", (len(known.words), n_dimensions))
        if not np.isfinite(table).all() or len(set(known.words)) < len(table):
            raise ValueError("something is wrong with the words' vectors")
        record["word_vectors"] = WordVectors(known.words, table, known.n_embedded)
    sources = Sources(array("prior_mean.npy", "<f8", (n_dimensions,)), **record)
    n_columns, width = len(owners) or n_topics, sum(each.width for each in sources.covariates)
    shape = len(sources.language_codes), n_columns
    prior = DocumentPrior(
        sources,
        Alpha.checked(array("prior_base.npy", "<f8", (n_columns,)), n_columns).values,
        array("prior_coefficients.npy", "<f8", (width, n_columns)),
        array("prior_weights.npy", "<i4", (n_dimensions, n_columns)),
        array("prior_presence.npy", "<f8", shape) if sources.languages else np.ones(shape),
        owners,
    )
    if not (
        len(sources.codes) <= n_topics
        and width <= MAX_LEVELS
        and all(map(_is_valid, sources.covariates))
        and (not owners or (owners[:n_topics] == (*range(n_topics),) and max(owners) < n_topics))
        and np.isfinite(sources.mean_vector).all()
        and np.isfinite(prior.coefficients).all()
        and ((prior.presence > 0) & (prior.presence <= 1)).all()
    ):
        raise ValueError("something is wrong with the documents' prior")
    return prior


def _is_valid(covariate: Covariate) -> bool:
    points = np.array(covariate.points)
    if covariate.kind == "number":
        return len(points) == 4 and points[-1] > 0
    return covariate.width > 1 and bool((np.diff(points) > 0).all())


def features_from(array: ArrayReader, sources: Sources, n_documents: int) -> Features:
    features = Features(
        array("vectors.npy", "|i1", (n_documents, len(sources.mean_vector))),
        array("covariates.npy", "<f8", (n_documents, len(sources.covariates))),
        array("codes.npy", "|b1", (n_documents, len(sources.codes))),
        array("languages.npy", "|i1", (n_documents,))
        if sources.languages
        else np.full(n_documents, -1, np.int8),
    )
    if not -1 <= features.languages.min() <= features.languages.max() < len(sources.language_codes):
        raise ValueError("something is wrong with the texts' languages")
    for covariate, values in zip(sources.covariates, features.covariates.T, strict=True):
        known = values[~np.isnan(values)]
        if covariate.kind == "category" and not np.isin(known, range(covariate.width)).all():
            raise ValueError("something is wrong with the covariates")
    return features
