"""The settings of a model's chain, the plan of its start, and how far its run has come."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal

from ladle.core.tree import Group, Tree
from ladle.options.fitting import SamplingOptions

StartKind = Literal[
    "random",
    "earlier",  # from another model's topics
    "crossed",  # short chains were crossed until one was left
    "consensus",  # k-means on the documents' mixes in several short chains
    "steered",  # short chains with keywords, of which only the free topics were crossed
    "vectors",  # k-means on the documents' vectors
    "words",  # k-means on the documents' words, around the coded documents
    "searched",  # crossed or consensus; release 0.1.0 didn't record which
]
FitSource = Literal[
    "starts",
    "partial starts",  # each saw only a part of the tokens
    "short refits",
    "refits",
    "earlier refits",  # from before the model was refined, or got more documents
]


@dataclass(frozen=True, kw_only=True)
class Settings(SamplingOptions):
    """`sampler` and `partitions` are "auto" only until the chain is built."""

    seed: int
    chooses_partitions: bool = True  # whether they were left to Ladle, and so follow the corpus
    named_columns: bool = False  # fitted on a DataFrame of counts


@dataclass(frozen=True)
class StartPlan:
    """How a fit finds the state that burn-in starts from. `training/search/plan.py` decides it."""

    kind: StartKind = "random"
    n_starts: int = 0  # short chains, or runs of k-means; with none, there is no search
    n_finalists: int = 1  # chains that are left when crossing ends
    n_refits: int = 0  # short refits from the finalists, which measure reliability
    most_parts: int = 1  # into which the tokens are dealt, so that a start sees only some
    sample_tokens: int | None = None  # that the search sees, if not all
    is_settled: bool = False  # whether the start is so near the end that burn-in can be short
    merges_groups: bool = False  # whether k-means also tries many small groups, and merges them


TopWords = tuple[tuple[int, ...], ...]  # ids by topic or theme, the commonest first


@dataclass(frozen=True)
class OtherFits:
    """Fits of the same documents under other seeds. Reliability is measured against them."""

    source: FitSource
    top_words: tuple[TopWords, ...]  # by fit
    trees: tuple[Tree, ...] = ()  # release 0.1.0 kept none
    branch_words: tuple[TopWords, ...] = ()  # by fit, in the order of `Tree.branches`

    @cached_property
    def _words_of_groups(self) -> list[dict[Group, tuple[int, ...]]]:
        return [
            dict(zip([*tree.cut(len(topics)), *tree.branches()], topics + branches, strict=True))
            for tree, topics, branches in zip(
                self.trees, self.top_words, self.branch_words, strict=True
            )
        ]

    def coarser(self, n_themes: int) -> "OtherFits | None":
        """Return the fits with their own themes in place of their topics."""
        if not self.trees:
            return None
        pairs = zip(self.trees, self._words_of_groups, strict=True)
        themes = (tuple(words[group] for group in tree.cut(n_themes)) for tree, words in pairs)
        return OtherFits(self.source, tuple(themes))

    def with_words(self, into: Any) -> "OtherFits":
        """Renumber word w as `into[w]`, where -1 removes it."""

        def moved(fit: TopWords) -> TopWords:
            return tuple(
                tuple(dict.fromkeys(int(into[word]) for word in words if into[word] >= 0))
                for words in fit
            )

        return replace(
            self,
            top_words=tuple(map(moved, self.top_words)),
            branch_words=tuple(map(moved, self.branch_words)),
        )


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
    plan: StartPlan = StartPlan()
    is_searching: bool = False  # until the search has ended, the topics are random
    other_fits: OtherFits | None = None

    @property
    def finished(self) -> bool:
        return self.sweep == self.end
