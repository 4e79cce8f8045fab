"""The settings of a model's chain, and how far its run has come."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from ladle.core.options import SamplingOptions
from ladle.core.priors import evidence
from ladle.core.tokens import Tokens

TopWords = tuple[tuple[tuple[int, ...], ...], ...]  # by chain and topic, the commonest first
# How a search made one start of its chains: by crossing them, by k-means on their mixes, by
# crossing only their free topics; or, with no chains, by k-means on vectors or on words.
SearchKind = Literal["crossed", "consensus", "steered", "vectors", "words"]
N_START_WORDS = 20  # kept of each topic of each start


@dataclass(frozen=True, kw_only=True)
class Settings(SamplingOptions):
    """`sampler` and `partitions` are "auto" only until the chain is built."""

    seed: int
    chooses_partitions: bool = True  # whether they were left to Ladle, and so follow the corpus
    named_columns: bool = False  # fitted on a DataFrame of counts
    steadies_small_corpora: bool = False  # False if an earlier release or MALLET began it

    def trust_in(self, corpus: Tokens) -> float:
        """As in `priors.evidence`. Below 1, the priors shrink and the search uses consensus."""
        if not self.steadies_small_corpora:
            return 1.0
        return evidence(len(corpus.words), int(np.count_nonzero(corpus.frequencies())))


@dataclass(frozen=True)
class Run:
    """Where the chain stands in its present run, in sweeps since the very first."""

    sweep: int
    start: int
    end: int  # an upper bound, until `averaging_from` is known
    may_stop_early: bool
    averaging_from: int | None = None
    spacing: int = 1  # sweeps between the averaged states
    n_summed: int = 0
    converged: bool = False
    trace: tuple[tuple[int, float], ...] = ()  # sweep and log joint
    starts_due: int = 0  # the search's starts, until the search has ended
    search: SearchKind | None = None  # once it has ended; an earlier release didn't record it
    start_words: TopWords = ()
    refit_words: TopWords = ()  # of the search's short refits, on a small corpus

    @property
    def finished(self) -> bool:
        return self.sweep == self.end
