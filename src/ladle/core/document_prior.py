"""An alpha for each document, from its vector, its covariates and its codes.

    alpha[d, k] = base[k] * exp(covariates[d] @ coefficients[:, k]) * K * lean[d, k]

`lean[d]` is the softmax of `vectors[d] @ weights` over the topics that d may use. A coded document
may not use the topics of other codes, and a text seldom uses one that its language lacks.
docs/sampler.md has the reasons.
"""

from dataclasses import dataclass, field, replace
from typing import Any, Literal, NamedTuple, Self

import numpy as np
import scipy
from numpy.typing import NDArray

from ladle.core.priors import PRIOR_RANGE
from ladle.core.tallies import Floats
from ladle.runtime.memory import pieces

MAX_DIMENSIONS = 4096  # of a vector, the most that common encoders give
MAX_LEVELS = 1000  # of all covariates together
WEIGHT_UNIT = 256  # weights are whole numbers of 1/256, so products with vectors are exact
_CODE_WEIGHT = 10  # keeps a coded document's words in its codes' topics, rather than in free ones
_LEAST_LEAN = 1e-4  # so that clear words can overrule a vector


@dataclass(frozen=True)
class Covariate:
    """A column of metadata as columns of a regression. A missing value adds nothing."""

    name: str
    kind: Literal["category", "number", "time"]
    levels: tuple[str, ...] = ()
    # For a time, the knots of a piecewise linear curve. For a number, its lowest value, highest
    # value, mean and standard deviation.
    points: tuple[float, ...] = ()
    dayfirst: bool | None = None  # in the dates of the fit, if they showed it

    @property
    def width(self) -> int:
        return {"category": len(self.levels), "number": 1, "time": len(self.points)}[self.kind]

    def design(self, values: Floats) -> Any:
        """Return a sparse design matrix. Values outside the training range count as its ends."""
        rows = np.flatnonzero(~np.isnan(values))
        known = values[rows]
        if self.kind == "category":
            columns, entries = known.astype(np.int64), np.ones(len(rows))
        elif self.kind == "number":
            lowest, highest, mean, deviation = self.points
            columns, entries = np.zeros_like(rows), (known.clip(lowest, highest) - mean) / deviation
        else:
            place = np.interp(known, self.points, range(self.width))
            left = np.minimum(place.astype(np.int64), self.width - 2)
            rows, columns = np.tile(rows, 2), np.concatenate([left, left + 1])
            entries = np.concatenate([left + 1 - place, place - left])
        return scipy.sparse.csr_array((entries, (rows, columns)), (len(values), self.width))


class Features(NamedTuple):
    """What is known of documents besides their words. An unused source has no columns."""

    vectors: NDArray[np.int8]  # centred, and scaled so that each row's largest entry is 127
    covariates: Floats  # a level's number, a number or a time; NaN if missing
    codes: NDArray[np.bool_]
    languages: NDArray[np.int8]  # a place in `Sources.language_codes`, or -1

    def at(self, rows: Any) -> "Features":
        return Features(*(table[rows] for table in self))

    @property
    def is_coded(self) -> NDArray[np.bool_]:
        return np.asarray(self.codes.any(axis=1))

    def followed_by(self, other: "Features") -> "Features":
        pairs: Any = zip(self, other, strict=True)
        return Features(*map(np.concatenate, pairs))

    def with_only_vectors(self) -> "Features":
        no_covariates = np.full_like(self.covariates, np.nan)
        return self._replace(covariates=no_covariates, codes=np.zeros_like(self.codes))


@dataclass(frozen=True)
class EncoderName:
    name: str  # on the Hugging Face Hub, or a folder
    revision: str  # a commit, or the hash of a folder's weights
    weights: str | None  # their hash, by which a copy is known; None if version 3 didn't record it


@dataclass(frozen=True)
class WordVectors:
    """What each word adds to a text's centred vector. See corpus/word_vectors.py."""

    words: tuple[str, ...]
    table: NDArray[np.float16]  # words x dimensions
    n_embedded: int  # texts, from which they were learned


@dataclass(frozen=True)
class Sources:
    """How features are made, so that new documents get theirs in the same way."""

    mean_vector: Floats = field(default_factory=lambda: np.empty(0))
    encoder: EncoderName | None = None  # None if the user gave vectors or a function
    covariates: tuple[Covariate, ...] = ()
    codes: tuple[str, ...] = ()  # code c is topic c
    label_columns: tuple[str, ...] = ()
    names_its_covariates: bool = True  # they were given by name, and not as values
    unread_lines: tuple[str, ...] = ()  # repeated lines that are left out before texts are embedded
    languages: tuple[tuple[str, str], ...] = ()  # that the vectors join: each one's code and script
    word_vectors: WordVectors | None = None  # if texts get their vectors from these

    @property
    def has_vectors(self) -> bool:
        return len(self.mean_vector) > 0

    @property
    def language_codes(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(code for code, _ in self.languages))

    def unknown(self, n_documents: int) -> Features:
        """Return the features of documents of which only the words are known."""
        return Features(
            np.zeros((n_documents, len(self.mean_vector)), np.int8),
            np.full((n_documents, len(self.covariates)), np.nan),
            np.zeros((n_documents, len(self.codes)), bool),
            np.full(n_documents, -1, np.int8),
        )

    def designs(self, features: Features) -> list[Any]:
        pairs = zip(self.covariates, features.covariates.T, strict=True)
        return [covariate.design(values) for covariate, values in pairs]


NO_SOURCES = Sources()


@dataclass(frozen=True)
class DocumentPrior:
    """Its columns are the chain's topics. With `owners`, those are subtopics of the model's."""

    sources: Sources
    base: Floats
    coefficients: Floats  # columns of all covariates x topics
    weights: NDArray[np.int32]  # dimensions x topics
    presence: Floats  # languages x topics: 1, or less where a topic has few texts in a language
    owners: tuple[int, ...] = ()

    @classmethod
    def untrained(cls, sources: Sources, base: Floats) -> Self:
        width = sum(covariate.width for covariate in sources.covariates)
        weights = np.zeros((len(sources.mean_vector), len(base)), np.int32)
        presence = np.ones((len(sources.language_codes), len(base)))
        return cls(sources, base, np.zeros((width, len(base))), weights, presence)

    def with_base(self, base: Floats) -> Self:
        """Return it with the base alpha of a chain that goes on, with all its subtopics."""
        return replace(self, base=base, owners=())

    def alpha(self, features: Features) -> NDArray[np.float32]:
        """Return alpha for documents x topics. A row depends on its own features alone."""
        n_topics = max(self.owners, default=len(self.base) - 1) + 1
        table = np.empty((len(features.codes), n_topics), np.float32)
        for rows, _ in pieces(table):
            some = features.at(rows)
            alpha = shortened(self.base * self.covariate_factors(some) * self.leans(some))
            table[rows] = alpha[:, :n_topics]
            for subtopic, owner in list(enumerate(self.owners))[n_topics:]:
                table[rows, owner] += alpha[:, subtopic]
        return table

    def covariate_factors(self, features: Features) -> Floats | float:
        if not self.sources.covariates:
            return 1.0
        design = scipy.sparse.hstack(self.sources.designs(features), format="csr")
        return np.asarray(np.exp((design @ self.coefficients).clip(-30, 30)))

    def leans(self, features: Features) -> Floats:
        """Return the factors of alpha from vectors and codes. Without either, they are 1."""
        n_topics, n_codes = len(self.base), len(self.sources.codes)
        # A coded document's own codes share the weight of all the codes.
        n_own = features.codes.sum(axis=1, keepdims=True)
        own = features.codes * (_CODE_WEIGHT * n_codes / np.maximum(1, n_own))
        leans = np.ones((len(n_own), n_topics))
        leans[:, :n_codes] = np.where(n_own > 0, own, 1)
        if not self.sources.has_vectors:
            return np.asarray(n_topics * leans / leans.sum(axis=1, keepdims=True))
        scores, weights = np.empty(leans.shape), self.weights / WEIGHT_UNIT
        for rows, piece in pieces(features.vectors):
            vectors = piece.astype(np.float64)
            scores[rows] = vectors @ weights / lengths_of(vectors)
        is_allowed = leans > 0
        has_language = features.languages >= 0
        leans[has_language] *= self.presence[features.languages[has_language]]
        scores[~is_allowed] = -np.inf
        leans *= np.exp(scores - scores.max(axis=1, keepdims=True))
        leans /= leans.sum(axis=1, keepdims=True)
        return np.asarray(n_topics * (leans + _LEAST_LEAN * is_allowed))


def lengths_of(rows: Floats) -> Floats:
    """Return the rows' lengths as a column. A row of zeros gets 1, so dividing is safe."""
    lengths = np.sqrt(np.einsum("ij,ij->i", rows, rows))
    return np.where(lengths > 0, lengths, 1)[:, None]


def shortened(alpha: Floats) -> NDArray[np.float32]:
    """Round to the 16 bits that the kernels read, which hides a maths library's last bits."""
    single = np.where(alpha > 0, alpha.clip(*PRIOR_RANGE), 0).astype(np.float32)
    return ((single.view(np.uint32) + 0x8000) & np.uint32(0xFFFF0000)).view(np.float32)


def rounded(vectors: Floats, mean: Floats) -> NDArray[np.int8]:
    """Round vectors as `Features` holds them. Zeros mean that there is none, and stay so."""
    centred = (vectors / lengths_of(vectors) - mean) * vectors.any(axis=1, keepdims=True)
    largest = np.abs(centred).max(axis=1, keepdims=True)
    return np.asarray(np.rint(127 * centred / np.maximum(largest, 1e-6)).astype(np.int8))
