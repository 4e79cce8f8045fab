"""A fitted model as plain data: all that is needed to read it, use it, save it or go on from it."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal

import numpy as np
import pandas as pd
import scipy.sparse
from numpy.typing import NDArray

from ladle.corpus import Corpus
from ladle.corpus.adding import Pruning
from ladle.corpus.alignment import Aligner
from ladle.corpus.corpus import word_index
from ladle.errors import LadleError, whole_number
from ladle.history import NO_HISTORY, History
from ladle.ingest.text.steps import TextSteps
from ladle.keywords import NO_KEYWORDS, Keywords, PseudoCounts
from ladle.memory import pieces
from ladle.priors import Alpha, Eta, evidence

Sampler = Literal["dense", "sparse"]
Floats = NDArray[np.float64]
TopWords = tuple[tuple[tuple[int, ...], ...], ...]  # by chain and topic, the commonest first

# Defaults, here because the command line and the estimator share them.
MAX_ITER, N_AVERAGED, TOL = 1000, 50, 5e-5

MAX_TOPICS = 50_000
MAX_PARTITIONS = 256
MAX_STARTS = 256
N_START_WORDS = 20  # kept of each topic of each start
MAX_SEED = 2**64 - 1
MAX_SWEEPS = 1_000_000_000


class NoDocumentsError(LadleError, AttributeError):
    """Also an AttributeError, so that `hasattr(lda, "doc_topic_")` answers."""


@dataclass(frozen=True)
class Settings:
    max_iter: int
    n_averaged: int
    tol: float
    seed: int
    sampler: Sampler | Literal["auto"]  # "auto" only until the chain is built
    partitions: int | Literal["auto"]
    n_starts: int | Literal["auto"] = 0  # as asked for
    chooses_partitions: bool = True  # whether they were left to Ladle, and so follow the corpus
    named_columns: bool = False  # fitted on a DataFrame of counts
    steadies_small_corpora: bool = False  # not in a model that an earlier release or MALLET began

    def trust_in(self, corpus: Corpus) -> float:
        """As in `priors.evidence`. Below 1, the priors and the search are steadied."""
        if not self.steadies_small_corpora:
            return 1.0
        return evidence(len(corpus.words), int(np.count_nonzero(corpus.frequencies())))


@dataclass(frozen=True)
class Run:
    """Where the chain stands in its present run, in sweeps since the very first."""

    sweep: int
    start: int
    end: int  # at the latest, until `averaging_from` is known
    may_stop_early: bool
    averaging_from: int | None = None
    spacing: int = 1  # sweeps between the averaged states
    n_summed: int = 0
    converged: bool = False
    trace: tuple[tuple[int, float], ...] = ()  # sweep and log joint
    starts_due: int = 0  # of a search that has yet to end
    start_words: TopWords = ()
    refit_words: TopWords = ()  # of the search's short refits, on a small corpus

    @property
    def finished(self) -> bool:
        return self.sweep == self.end


@dataclass(frozen=True)
class Parts:
    """The chain behind a model with merged topics, in which each keeps its parts.

    As one topic of the chain, two themes soon drift apart: a neighbour takes the smaller.
    """

    owners: tuple[int, ...]  # the topic that each part counts as; part k of the first K is k's
    alpha: Alpha
    keywords: Keywords
    assignments: NDArray[np.uint16]


@dataclass(frozen=True)
class Documents:
    corpus: Corpus
    assignments: NDArray[np.uint16]
    sums: NDArray[Any]  # documents x topics
    parts: Parts | None = None


@dataclass(frozen=True)
class Checks:
    """What the documents tell the verdict."""

    cooccurrence: float  # in standard deviations above that of shuffled words
    n_led: tuple[int, ...]  # for each topic, the documents whose top topic it is


@dataclass(frozen=True)
class Model:
    """Sums are counts added over `n_states` states: the averaged ones, or else the last alone."""

    settings: Settings
    run: Run
    vocabulary: "pd.Index[Any]"
    steps: TextSteps | None
    alpha: Alpha
    eta: Eta
    word_sums: NDArray[Any]  # words x topics
    documents: Documents | None
    names: dict[int, str] = field(default_factory=dict)
    # What only the documents can tell, kept when they are left out.
    summary: dict[str, Any] | None = None
    coherence: dict[str, list[float]] | None = None
    checks: Checks | None = None
    withholds_documents: bool = False  # a checkpoint of a run that is to end without them
    keywords: Keywords = NO_KEYWORDS
    history: History = NO_HISTORY

    @property
    def n_topics(self) -> int:
        return len(self.alpha)

    @property
    def n_states(self) -> int:
        return max(1, self.run.n_summed)

    def topic(self, topic: object) -> int:
        return whole_number(topic, "A topic's number", 0, self.n_topics - 1)

    def components(self) -> Floats:
        """Topics x words: mean counts plus eta, and plus any keywords' pseudo-counts."""
        components: Floats = np.divide(self.word_sums.T, self.n_states, order="C")
        components += self.eta.plain()
        words, topics, counts = self.pseudo_counts()
        components[topics, words] += counts
        return components

    @cached_property
    def counts(self) -> Any:
        """`components` less eta, as a CSR array: with many topics, nearly all are zero."""
        parts = []
        for _, sums in pieces(self.word_sums):
            places = np.flatnonzero(sums != 0)
            words, topics = np.divmod(places.astype(np.int32), self.n_topics)
            starts = np.searchsorted(words, np.arange(len(sums) + 1)).astype(np.int32)
            means = sums.ravel()[places] / self.n_states
            parts.append(scipy.sparse.csr_array((means, topics, starts), sums.shape))
        counts = scipy.sparse.vstack(parts, format="csr").T.tocsr()
        if not self.keywords:
            return counts
        words, topics, pseudo = self.pseudo_counts()
        return counts + scipy.sparse.csr_array((pseudo, (topics, words)), counts.shape)

    @cached_property
    def derived(self) -> dict[str, Any]:
        """Where its readers keep what they have worked out. It is not saved, nor copied."""
        return {}

    @cached_property
    def masses(self) -> Floats:
        """The sum of each row of `components`."""
        return np.asarray(self.counts.sum(axis=1) + self.eta.total)

    @cached_property
    def _totals(self) -> tuple[Floats, Floats]:
        """Of the sums, by topic and by word."""
        by_topic, by_word = (self.word_sums.sum(axis=axis, dtype=np.int64) for axis in (0, 1))
        return by_topic.astype(np.float64), by_word.astype(np.float64)

    def probabilities(self, words: NDArray[np.int64]) -> Floats:
        """The entries of `topic_word` for a row of words of each topic."""
        topics = np.arange(self.n_topics)[:, None]
        counts = self.word_sums[words, topics] / self.n_states
        for word, topic, pseudo in zip(*self.pseudo_counts(), strict=True):
            counts[topic, words[topic] == word] += pseudo
        return np.asarray((counts + self.eta.of(words)) / self.masses[:, None])

    def pseudo_counts(self) -> PseudoCounts:
        return self.keywords.pseudo_counts(self.frequencies() if self.keywords else np.empty(0))

    def keyword_lists(self) -> dict[int, list[str]]:
        return {k: self.vocabulary[list(ids)].tolist() for k, ids in self.keywords.by_topic.items()}

    def codebook(self) -> dict[str, list[str]]:
        """The keywords as `LDA` takes them, which needs a name of its own for each topic."""
        codebook: dict[str, list[str]] = {}
        for topic, words in self.keyword_lists().items():
            name = self.names.get(topic, "")
            codebook[name if name and name not in codebook else f"{name} {topic}".strip()] = words
        return codebook

    @property
    def columns(self) -> "pd.Index[Any]":
        """The words of a count matrix as the model was first given them, before any refinement."""
        return self.vocabulary if self.history.columns is None else word_index(self.history.columns)

    def aligner(self, grow: bool = False) -> Aligner:
        """With `grow`, for documents that will be added to the model's own."""
        pruning = Pruning.of(self.require_documents("adding more").corpus) if grow else None
        replacements = self.history.replacements()
        return Aligner(self.vocabulary, self.steps, pruning, replacements, self.columns)

    def topic_word(self) -> Floats:
        components = self.components()
        components /= components.sum(axis=1, keepdims=True)
        return components

    def mixes(self, counts: NDArray[Any], n_states: int = 1) -> Floats:
        """Posterior mean mixes of documents, from their topic counts summed over states."""
        mixes: Floats = counts / n_states
        mixes += self.alpha.values
        mixes /= mixes.sum(axis=1, keepdims=True)
        return mixes

    def shares_in(self, rows: NDArray[np.int64], topics: NDArray[np.int64]) -> Floats:
        """Single entries of the training documents' mixes."""
        documents = self.require_documents("their mixes")
        lengths = documents.corpus.offsets[rows + 1] - documents.corpus.offsets[rows]
        counts = documents.sums[rows, topics] / self.n_states
        return np.asarray((counts + self.alpha.values[topics]) / (lengths + self.alpha.total))

    def shares(self) -> Floats:
        """Each topic's share of the tokens."""
        return np.asarray(self._totals[0] / self._totals[0].sum())

    def frequencies(self) -> Floats:
        """Each word's count in the corpus."""
        return self._totals[1] / self.n_states

    def require_documents(self, purpose: str) -> Documents:
        if self.documents is None:
            raise NoDocumentsError(
                f"This model was saved without its documents, and {purpose} needs them."
            )
        return self.documents
