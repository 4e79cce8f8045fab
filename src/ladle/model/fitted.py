"""A fitted model as plain data: all that is needed to read it, use it, save it or go on from it."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

import numpy as np
import pandas as pd
import scipy
from numpy.typing import NDArray

from ladle.core.document_prior import NO_SOURCES, DocumentPrior, Features, Sources
from ladle.core.inference import Inference, Topics
from ladle.core.keywords import NO_KEYWORDS, Keywords, PseudoCounts
from ladle.core.priors import Alpha, Eta, posterior_mixes
from ladle.core.tallies import Floats
from ladle.core.tree import Group, added
from ladle.core.word_languages import WordLanguages
from ladle.corpus import Corpus
from ladle.corpus.adding import Pruning
from ladle.corpus.alignment import Aligner
from ladle.corpus.coding import Coding, key_of
from ladle.corpus.corpus import word_index
from ladle.errors import LadleError, whole_number
from ladle.locales import say
from ladle.model.code_totals import CodeTotals
from ladle.model.history import NO_HISTORY, History
from ladle.model.outline import NO_OUTLINE, Outline
from ladle.model.run import Run, Settings
from ladle.options.fitting import FitOptions, sampling_values
from ladle.runtime.memory import pieces, unload
from ladle.text.steps import TextSteps

Result = TypeVar("Result")


class NoDocumentsError(LadleError, AttributeError):
    """Also an AttributeError, so that `hasattr(lda, "doc_topic_")` answers."""


@dataclass(frozen=True)
class Subtopics:
    """The chain's own topics, in a model where some were merged.

    The chain keeps merged topics apart, and the model shows their sums. Sampled as one topic,
    two themes would soon separate, because a neighbouring topic takes the smaller one.
    """

    owners: tuple[int, ...]  # the model's topic for each subtopic; for k < K, that is topic k
    alpha: Alpha
    keywords: Keywords
    assignments: NDArray[np.uint16]
    # In an unfinished run: for each document, the merged topic that led it as the run began, or -1.
    held: NDArray[np.int32] | None = None


class Inferred(NamedTuple):
    mixes: NDArray[np.float32]  # documents x topics
    assignments: NDArray[np.uint16]  # a topic for each token


@dataclass(frozen=True)
class Documents:
    corpus: Corpus
    assignments: NDArray[np.uint16]
    sums: NDArray[Any]  # documents x topics
    subtopics: Subtopics | None = None
    features: Features | None = None  # if the model has a prior for each document
    cross_fitted: Inferred | None = None  # if it was stored; see evaluate/cross_fitting.py


@dataclass(frozen=True)
class CodesFound:
    """How well a model finds the codes that it was fitted with, when they are hidden from it."""

    n_documents: int
    accuracy: float
    kappa: float


@dataclass(frozen=True)
class Checks:
    """The measurements behind the verdict, which a model without documents keeps."""

    n_led: tuple[int, ...]  # for each topic, the documents whose top topic it is
    evidence: float  # from held-out text, that the topics are real; in standard errors
    n_tested: int | None  # texts that gave it; None if it is an earlier release's, of words alone
    repeated_share: float = 0.0  # of the tokens, that are copies or fixed wording
    repeated: tuple[int, ...] = ()  # the topics that are mostly such tokens
    indistinct: tuple[int, ...] = ()  # those that can't be told from another
    one_language: tuple[int, ...] = ()  # those that hold texts of one language among several
    codes: CodesFound | None = None


@dataclass(frozen=True)
class Model:
    """Sums are counts added over `n_states` states: the averaged ones, or else the last alone."""

    settings: Settings
    run: Run
    vocabulary: "pd.Index[Any]"
    steps: TextSteps | None
    alpha: Alpha
    eta: Eta
    word_sums: NDArray[Any]  # words x topics, without the copies that the chain left out
    documents: Documents | None
    names: dict[int, str] = field(default_factory=dict)
    # Measurements that need the documents. They are stored when the documents are not.
    summary: dict[str, Any] | None = None
    coherence: dict[str, list[float]] | None = None
    checks: Checks | None = None
    topic_sums: tuple[int, ...] | None = None  # of all documents, with the copies
    withholds_documents: bool = False  # a checkpoint of a run that is to end without them
    keywords: Keywords = NO_KEYWORDS
    history: History = NO_HISTORY
    prior: DocumentPrior | None = None  # if there is one, it takes the place of `alpha`
    coding: Coding | None = None  # only with the documents
    code_totals: CodeTotals | None = None  # only without them
    languages: WordLanguages | None = None  # if vectors join several
    outline: Outline = NO_OUTLINE
    finer: "Model | None" = None  # if this one's topics are that one's themes; see coarser.py

    @property
    def n_topics(self) -> int:
        return len(self.alpha)

    @property
    def finest(self) -> "Model":
        """The model that was sampled, and that is stored."""
        return self.finer or self

    @property
    def theme_members(self) -> list[Group] | None:
        """The topics of each theme that the model is read as, if it is read as themes."""
        outline = self.finest.outline
        return outline.tree.cut(outline.read_as) if outline.tree and outline.read_as else None

    @property
    def n_states(self) -> int:
        return max(1, self.run.n_summed)

    def topic(self, topic: object) -> int:
        return whole_number(topic, say("A topic's number"), 0, self.n_topics - 1)

    def components(self) -> Floats:
        """Return topics x words: the mean counts, plus eta and any keywords' pseudo-counts."""
        components: Floats = np.divide(self.word_sums.T, self.n_states, order="C")
        components += self.eta.plain()
        words, topics, counts = self.pseudo_counts()
        components[topics, words] += counts
        return components

    @cached_property
    def counts(self) -> Any:
        """`components` minus eta, as a CSR array, since with many topics most entries are zero."""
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
    def _cache(self) -> dict[Callable[..., Any], Any]:
        return {}

    def cached(self, compute: Callable[["Model"], Result]) -> Result:
        """Return `compute(self)`, computed once and not saved. It reads no code and no name."""
        if compute not in self._cache:
            self._cache[compute] = compute(self)
        result: Result = self._cache[compute]
        return result

    def with_coding(self, coding: Coding | None) -> "Model":
        """Return it with other codes, and with all that was computed without them."""
        model = replace(self, coding=coding)
        kept = vars(self) | {"_cache": self._cache, "_cache_of_codes": {}}
        vars(model).update(kept, coding=coding, finer=self.finer and self.finer.with_coding(coding))
        return model

    def called_as(self, named: "Model") -> "Model":
        """Return it with a renamed copy's names, and with all that was computed without them."""
        model = self.with_coding(self.coding)
        vars(model).update(names=named.names, outline=named.outline, code_totals=named.code_totals)
        return model

    def with_outline(self, outline: Outline) -> "Model":
        """Return it with other themes or names, and with the tables that don't depend on them."""
        model = replace(self, outline=outline)
        tables = {name: value for name, value in vars(self).items() if "_cache" not in name}
        vars(model).update(tables, outline=outline)
        return model

    @cached_property
    def _cache_of_codes(self) -> dict[Callable[..., Any], Any]:
        return {}

    def cached_with_codes(self, compute: Callable[["Model"], Result]) -> Result:
        """Do as `cached` does, for a result that depends on `coding`, or on names."""
        if compute not in self._cache_of_codes:
            self._cache_of_codes[compute] = compute(self)
        result: Result = self._cache_of_codes[compute]
        return result

    @property
    def has_codes(self) -> bool:
        """Whether people have coded any text."""
        return bool(self.code_totals or (self.coding and len(self.coding.rows)))

    def code_names(self) -> list[str]:
        """Return the codes' names. One that the fit made a topic follows that topic's name."""
        if self.code_totals:
            return [code.name for code in self.code_totals.codes]
        names = self.coding.names if self.coding else []
        for topic, code in enumerate(self.sources.codes):
            name = self.names.get(topic, code)
            if code in names and key_of(name) not in map(key_of, names):
                names[names.index(code)] = name
        return names

    def topics_named_as_codes(self) -> list[int]:
        """Return the topics whose share of the words could be taken for a code's count."""
        codes = set(map(key_of, self.code_names() if self.has_codes else ()))
        named = {topic for topic, name in self.names.items() if key_of(name) in codes}
        return sorted(named | set(range(len(self.sources.codes))))

    @cached_property
    def masses(self) -> Floats:
        """The sum of each row of `components`."""
        return np.asarray(self.counts.sum(axis=1) + self.eta.total)

    @cached_property
    def topic_totals(self) -> NDArray[np.int64]:
        """Each topic's tokens in all the documents, added over the states."""
        if self.documents is None and self.topic_sums:
            return np.array(self.topic_sums)
        sums = self.documents.sums if self.documents else self.word_sums
        return np.asarray(sum(piece.sum(axis=0, dtype=np.int64) for _, piece in pieces(sums)))

    @cached_property
    def _word_totals(self) -> Floats:
        return np.asarray(self.word_sums.sum(axis=1, dtype=np.int64), np.float64)

    def probabilities(self, words: NDArray[np.int64]) -> Floats:
        """Return the entries of `topic_word` for a row of words of each topic."""
        topics = np.arange(self.n_topics)[:, None]
        counts = self.word_sums[words, topics] / self.n_states
        for word, topic, pseudo in zip(*self.pseudo_counts(), strict=True):
            counts[topic, words[topic] == word] += pseudo
        return np.asarray((counts + self.eta.of(words)) / self.masses[:, None])

    def pseudo_counts(self) -> PseudoCounts:
        return self.keywords.pseudo_counts(self.frequencies() if self.keywords else np.empty(0))

    def keyword_lists(self) -> dict[int, list[str]]:
        return {k: self.vocabulary[list(ids)].tolist() for k, ids in self.keywords.by_topic.items()}

    def options(self) -> FitOptions:
        """Return the options that give this model."""
        return FitOptions(
            **sampling_values(self.settings),
            doc_topic_prior=self.alpha.as_parameter(),
            topic_word_prior=self.eta.as_parameter(),
            keyword_weight=self.keywords.weight,
            random_state=self.settings.seed,
        )

    def codebook(self) -> dict[str, list[str]]:
        """Return the keywords as `LDA` takes them, which needs a name of its own for each topic."""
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
        """Return what puts new documents into its vocabulary. With `grow`, they can add words."""
        pruning = Pruning.of(self.require_documents().corpus) if grow else None
        replacements = self.history.replacements()
        return Aligner(self.vocabulary, self.steps, pruning, replacements, self.columns)

    def topic_word(self) -> Floats:
        components = self.components()
        components /= components.sum(axis=1, keepdims=True)
        return components

    def inference(self, n_new_words: int = 0) -> Inference:
        topics = Topics(
            self.word_sums,
            self.n_states,
            self.alpha,
            self.eta,
            self.pseudo_counts(),
            self.languages,
        )
        return Inference(topics, self.settings.seed, n_new_words)

    @property
    def sources(self) -> Sources:
        return self.prior.sources if self.prior else NO_SOURCES

    @cached_property
    def _document_alpha(self) -> NDArray[np.float32]:
        if self.finer and (groups := self.theme_members):
            return added(self.finer.alpha_at(slice(None)), groups)
        features = self.require_documents().features
        assert self.prior and features
        return self.prior.alpha(features)

    def alpha_at(self, rows: slice | NDArray[np.int64]) -> NDArray[Any]:
        """Return a row for each of these training documents, or one that all of them share."""
        return self.alpha.values if self.prior is None else self._document_alpha[rows]

    @cached_property
    def alpha_totals(self) -> Floats:
        """The sum of each training document's alpha."""
        if self.prior is None:
            return np.broadcast_to(self.alpha.total, len(self.require_documents().corpus))
        return np.asarray(self._document_alpha.sum(axis=1, dtype=np.float64))

    def is_blank(self, corpus: Corpus, rows: slice | NDArray[np.int64]) -> NDArray[np.bool_]:
        """Mark the documents that say nothing about their topics: no word, and no vector."""
        starts, ends = corpus.offsets[:-1][rows], corpus.offsets[1:][rows]
        is_blank: NDArray[np.bool_] = starts == ends
        if self.sources.has_vectors and not self.sources.word_vectors:
            places = np.arange(len(corpus))[rows][is_blank]
            if self.documents and self.documents.features and corpus is self.documents.corpus:
                is_blank[is_blank] = ~self.documents.features.vectors[places].any(axis=1)
            else:
                is_blank[is_blank] = bool(corpus.excerpts) & ~corpus.is_answered[places]
        return is_blank

    @cached_property
    def is_placed(self) -> NDArray[np.bool_]:
        """Which training documents have a mix of their own. Every comparison counts just these."""
        return ~self.is_blank(self.require_documents().corpus, slice(None))

    @cached_property
    def top_topics(self) -> NDArray[np.int64]:
        """The largest topic in each training document's mix, even if that is blank."""
        return np.concatenate([mixes.argmax(axis=1) for _, mixes in self.mixes_in_pieces()])

    def labelled_topics(self) -> list[int]:
        """Return the topics that codes or keywords define."""
        return sorted({*range(len(self.sources.codes)), *self.keywords.by_topic})

    def mixes(self, rows: slice | NDArray[np.int64] = slice(None)) -> Floats:
        """Return the posterior mean mixes of these training documents."""
        sums = self.require_documents().sums
        mixes = posterior_mixes(sums[rows], self.alpha_at(rows), self.n_states)
        unload(sums)
        return mixes

    def assignments(self) -> NDArray[np.int32]:
        return self.require_documents().assignments.astype(np.int32)

    def mixes_in_pieces(self) -> Iterator[tuple[slice, Floats]]:
        """Yield the mixes of all training documents, a few megabytes at a time."""
        for rows, _ in pieces(self.require_documents().sums):
            yield rows, self.mixes(rows)

    def shares_in(self, rows: NDArray[np.int64], topics: NDArray[np.int64]) -> Floats:
        """Return single entries of the training documents' mixes."""
        documents = self.require_documents()
        lengths = documents.corpus.offsets[rows + 1] - documents.corpus.offsets[rows]
        counts = documents.sums[rows, topics] / self.n_states
        alpha = self._document_alpha[rows, topics] if self.prior else self.alpha.values[topics]
        return np.asarray((counts + alpha) / (lengths + self.alpha_totals[rows]))

    def shares(self) -> Floats:
        """Return each topic's share of the tokens."""
        return np.asarray(self.topic_totals / self.topic_totals.sum())

    def frequencies(self) -> Floats:
        """Return each word's count in the documents that were sampled."""
        return self._word_totals / self.n_states

    def require_documents(self) -> Documents:
        if self.documents is None:
            raise NoDocumentsError(
                "This model was saved without its documents, and this needs them.",
            )
        return self.documents
