"""The Dirichlet priors. Each knows how to check, learn, sum, grow and save itself."""

from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from ladle.core.tallies import Floats, Histogram, Integers, Tally, log_rising, log_rising_slope
from ladle.core.tokens import Tokens
from ladle.core.word_languages import WordLanguages
from ladle.errors import LadleError
from ladle.locales import NOTHING, Message, say

FIRST_ALPHA = 0.1  # where learning starts
FIRST_ETA = 0.01  # likewise
PER_WORD = "per_word"
PRIOR_RANGE = (1e-10, 1e10)  # products of these still fit in single precision
# A learned prior stays in here, so a topic that has lost its tokens can win some back.
_LEARNED_RANGE = (1e-4, 1e2)
# On few tokens, the priors that fit best let one topic take most documents. So they are pulled
# towards these, less and less as the corpus grows. docs/sampler.md has the measurements.
_USUAL_ALPHA_SUM = 1.0  # towards which a small corpus's alpha is shrunk
_USUAL_ETA = 0.1  # likewise
_ENOUGH_EVIDENCE = 5_000_000  # tokens times tokens per word
_STEPS = 5  # of Minka's fixed-point iteration per update; the next update continues it
# For errors. They are made once, since a learned prior is checked at every update.
_ALPHA_NAME = say("alpha ({option[doc_topic_prior]})")
_ETA_NAME = say("eta ({option[topic_word_prior]})")
_TOPIC = say("topic")
_WORD = say("word")


def evidence(n_tokens: int, n_words: int) -> float:
    """Rate from 0 to 1 how far a corpus can be trusted to choose its own priors."""
    return min(1.0, n_tokens**2 / max(1, n_words) / _ENOUGH_EVIDENCE)


def trust_in(corpus: Tokens) -> float:
    """Return the `evidence` of a corpus. Below 1, learned priors are shrunk towards usual ones."""
    return evidence(len(corpus.words), int(np.count_nonzero(corpus.frequencies())))


@dataclass(frozen=True)
class Alpha:
    """The prior of a document's mix: a value for each topic."""

    values: Floats
    is_learned: bool = False

    @classmethod
    def checked(cls, given: Any, n_topics: int, is_learned: bool = False) -> Self:
        values = _checked(given, _ALPHA_NAME, n_topics, _TOPIC)
        return cls(np.full(n_topics, values), is_learned)

    @classmethod
    def from_parameter(cls, given: Any, n_topics: int) -> Self:
        """Make it from `doc_topic_prior`, where None means that it is learned."""
        return cls.checked(FIRST_ALPHA if given is None else given, n_topics, given is None)

    def as_parameter(self) -> float | Floats | None:
        if self.is_learned:
            return None
        return float(self.values[0]) if self.is_symmetric else self.values.copy()

    def __len__(self) -> int:
        return len(self.values)

    @property
    def total(self) -> float:
        return float(self.values.sum())

    @property
    def is_symmetric(self) -> bool:
        return not np.ptp(self.values)

    def arrays(self) -> dict[str, Floats]:
        """Return the arrays that a model file keeps of it."""
        return {"alpha.npy": self.values}

    def among(self, owners: Integers) -> Self:
        """Share each topic's value equally among its subtopics."""
        return replace(self, values=(self.values / np.bincount(owners))[owners].clip(*PRIOR_RANGE))

    def scaled(self, factors: Floats) -> Self:
        return replace(self, values=_settled(self.values * factors)) if self.is_learned else self

    def updated(self, tally: Tally) -> Self:
        """Move it towards the values that suit these counts best, if it is learned."""
        alpha, topics = self.values, tally.documents.columns
        for _ in range(_STEPS if self.is_learned else 0):
            gains = np.bincount(topics, _slopes(tally.documents, alpha[topics]), len(alpha))
            alpha = _settled(alpha * gains / _slopes(tally.lengths, float(alpha.sum())).sum())
        return replace(self, values=alpha)

    def pulled(self, trust: float) -> Self:
        """Shrink it towards equal values, if it is learned. A `trust` of 1 changes nothing."""
        if not self.is_learned:
            return self
        return replace(self, values=_between(self.values, _USUAL_ALPHA_SUM / len(self), trust))

    def evened(self, power: float) -> Self:
        """Bring its values closer together, and keep their sum. A `power` of 1 changes nothing."""
        weights = self.values**power
        return replace(self, values=_settled(weights * self.total / weights.sum()))


class Eta(ABC):
    """The prior of a topic's words."""

    is_learned: bool
    by_word: ClassVar[bool]  # whether a tally must tell words apart

    @staticmethod
    def checked(given: Any, n_words: int, is_learned: bool = False) -> "Eta":
        values = _checked(given, _ETA_NAME, n_words, _WORD)
        if values.ndim:
            return WordEta(values, is_learned)
        return SharedEta(float(values), n_words, is_learned)

    @staticmethod
    def from_parameter(given: Any, n_words: int) -> "Eta":
        """Make it from `topic_word_prior`. None learns one number, and "per_word" one a word."""
        if isinstance(given, str) and given.lower().replace("-", "_") == PER_WORD:
            return WordEta(np.full(n_words, FIRST_ETA), is_learned=True)
        return Eta.checked(FIRST_ETA if given is None else given, n_words, given is None)

    def as_parameter(self) -> float | Floats | str | None:
        if not self.is_learned:
            return self.plain()
        return PER_WORD if self.by_word else None

    def with_words(self, into: Integers) -> "Eta":
        """Renumber word w as `into[w]`, where -1 removes it. Joined words add their values."""
        if self.number is not None:
            return SharedEta(self.number, int(into.max()) + 1, self.is_learned)
        values = np.bincount(into[into >= 0], self.of(slice(None))[into >= 0])
        return WordEta(values.clip(*PRIOR_RANGE), self.is_learned)

    def restarted(self, value: float) -> "Eta":
        """If it is learned, reset every word to `value`, from which learning continues."""
        if not self.is_learned:
            return self
        return Eta.checked(np.full_like(self.plain(), value), len(self.of(slice(None))), True)

    def pulled(self, trust: float) -> "Eta":
        """Shrink it towards the usual value, if it is learned. A `trust` of 1 changes nothing."""
        if not self.is_learned:
            return self
        values = _between(self.plain(), _USUAL_ETA, trust)
        return Eta.checked(values, len(self.of(slice(None))), is_learned=True)

    @abstractmethod
    def plain(self) -> float | Floats:
        """Return a number, or a new array."""

    @abstractmethod
    def of(self, words: Integers | slice) -> Floats:
        """Return the value of each of these words."""

    @property
    @abstractmethod
    def total(self) -> float: ...

    @abstractmethod
    def totals(self, languages: WordLanguages) -> Floats:
        """Return the sum over each language's words."""

    @property
    @abstractmethod
    def number(self) -> float | None:
        """The one value of all words, if there is one. A model file keeps it, and `arrays`."""

    @abstractmethod
    def arrays(self) -> dict[str, Floats]: ...

    @abstractmethod
    def grown(self, n_new_words: int) -> "Eta":
        """Extend it to a vocabulary with more words at its end."""

    @abstractmethod
    def updated(self, tally: Tally) -> "Eta":
        """Move it towards the values that suit these counts best, if it is learned."""


@dataclass(frozen=True)
class SharedEta(Eta):
    value: float
    n_words: int
    is_learned: bool = False
    by_word = False

    def plain(self) -> float:
        return self.value

    def of(self, words: Integers | slice) -> Floats:
        return np.broadcast_to(self.value, self.n_words)[words]

    @property
    def total(self) -> float:
        return self.value * self.n_words

    def totals(self, languages: WordLanguages) -> Floats:
        return self.value * languages.sizes.astype(np.float64)

    @property
    def number(self) -> float:
        return self.value

    def arrays(self) -> dict[str, Floats]:
        return {}

    def grown(self, n_new_words: int) -> Self:
        return replace(self, n_words=self.n_words + n_new_words)

    def updated(self, tally: Tally) -> Self:
        eta, n_words = self.value, tally.languages.sizes[tally.sizes.columns]
        for _ in range(_STEPS if self.is_learned else 0):
            losses = n_words * _slopes(tally.sizes, eta * n_words.astype(np.float64))
            eta = float(_settled(eta * _slopes(tally.words, eta).sum() / losses.sum()))
        return replace(self, value=eta)


@dataclass(frozen=True)
class WordEta(Eta):
    values: Floats
    is_learned: bool = False
    by_word = True

    def plain(self) -> Floats:
        return self.values.copy()

    def of(self, words: Integers | slice) -> Floats:
        return self.values[words]

    @property
    def total(self) -> float:
        return float(self.values.sum())

    def totals(self, languages: WordLanguages) -> Floats:
        return np.asarray(np.bincount(languages.of_word, self.values, len(languages)), np.float64)

    @property
    def number(self) -> None:
        return None

    def arrays(self) -> dict[str, Floats]:
        return {"eta.npy": self.values}

    def grown(self, n_new_words: int) -> Self:
        return replace(self, values=np.pad(self.values, (0, n_new_words), "mean"))

    def updated(self, tally: Tally) -> Self:
        eta, words, sizes, languages = self, tally.words.columns, tally.sizes, tally.languages
        for _ in range(_STEPS if self.is_learned else 0):
            gains = np.bincount(words, _slopes(tally.words, eta.values[words]), len(eta.values))
            slopes = _slopes(sizes, eta.totals(languages)[sizes.columns])
            losses = np.bincount(sizes.columns, slopes, len(languages))[languages.of_word]
            eta = replace(eta, values=_settled(eta.values * gains / np.maximum(losses, 1e-300)))
        return eta


def posterior_mixes(counts: NDArray[Any], alpha: NDArray[Any], n_states: int = 1) -> Floats:
    """Estimate mixes from topic counts summed over states, and one alpha or a row each."""
    mixes: Floats = counts / n_states
    mixes += alpha
    mixes /= mixes.sum(axis=1, keepdims=True)
    return mixes


def log_joint(tally: Tally, alpha: Alpha, eta: Eta) -> float:
    """Return log p(w, z | alpha, eta), constants included."""
    words = words_log_joint(tally, eta)
    return words + tally.documents.log_rising(alpha.values) - tally.lengths.log_rising(alpha.total)


def words_log_joint(tally: Tally, eta: Eta) -> float:
    return tally.words.log_rising(eta.plain()) - tally.sizes.log_rising(eta.totals(tally.languages))


def documents_log_joint(counts: NDArray[Any], alpha: NDArray[np.float32]) -> float:
    """Return log p(z | alpha), where each document has its own row of `alpha`."""
    cells, masses = np.flatnonzero(counts), alpha.sum(axis=1, dtype=np.float64)
    used = alpha.ravel()[cells].astype(np.float64)
    of_cells = log_rising(counts.ravel()[cells], used)
    return float(of_cells.sum() - log_rising(counts.sum(axis=1), masses).sum())


def _checked(prior: Any, name: Message, length: int, unit: Message) -> Floats:
    """Return a number, or a copy of a vector with one value per `unit`."""
    try:
        values = np.array(prior, dtype=np.float64)
    except (TypeError, ValueError):
        other = say(", or 'per_word' to learn those") if unit == _WORD else NOTHING
        raise LadleError(
            "{name} must be a number or one number per {unit}{other}.",
            name=name,
            unit=unit,
            other=other,
        ) from None
    if values.shape not in ((), (length,)):
        raise LadleError(
            "{name} has the wrong length: it must be a number or {length:,} numbers, one per "
            "{unit}, but its shape is {shape}.",
            name=name,
            length=length,
            unit=unit,
            shape=values.shape,
        )
    lowest, highest = PRIOR_RANGE
    if not np.all((values >= lowest) & (values <= highest)):
        raise LadleError(
            "{name} must be positive and finite, from {lowest:g} to {highest:g}.",
            name=name,
            lowest=lowest,
            highest=highest,
        )
    return values


def _slopes(histogram: Histogram, prior: float | Floats) -> Floats:
    """Return the derivative of each entry's term of `Histogram.log_rising`."""
    return np.asarray(histogram.times * log_rising_slope(histogram.counts, prior))


def _between(learned: float | Floats, usual: float, trust: float) -> Floats:
    return _settled(np.power(learned, trust) * usual ** (1 - trust))


def _settled(values: Any) -> Floats:
    # Rounded as the kernels will, which also hides last-digit differences between maths libraries.
    return np.asarray(np.clip(values, *_LEARNED_RANGE), np.float32).astype(np.float64)
