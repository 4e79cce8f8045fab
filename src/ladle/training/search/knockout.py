"""Short chains find topics, and are crossed in pairs until few are left. See docs/sampler.md."""

import time
from collections import deque
from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from ladle.core.keywords import Keywords
from ladle.core.priors import FIRST_ALPHA, Alpha, SharedEta
from ladle.core.random_keys import random_key
from ladle.core.tallies import Floats, Tally
from ladle.core.tokens import Tokens
from ladle.model.run import StartPlan
from ladle.runtime.threads import in_threads
from ladle.sampling.layouts import Assignments
from ladle.sampling.merging import MergingChain
from ladle.training.search.consensus import agreed
from ladle.training.search.parts import Parts

_STEP_SECONDS = 0.3  # that several threads work between looks at Ctrl-C, for which all wait
_FIRST_SWEEPS = 50  # for topics to form in a short chain
_POOLED_SWEEPS = 20  # for two chains' topics to compete after crossing
_SWEEPS_BETWEEN = 10  # for a chain to settle after some topics have merged
_STEERED_SWEEPS = 100  # for a named topic to grow from its keywords
_MERGED_AT_ONCE = 0.15  # of the topics
# Once duplicates have merged, a small spare topic seldom has a partner, so it is dropped.
_DROPPED_FROM = 1.3  # times K; before that, spare topics still have partners to merge with
_SMALL_SHARE = 0.02  # of the tokens; a larger topic is merged, never dropped
_REFIT_STATES = 20  # that a short refit averages, so that its top words are steady
_REFIT_SPACING = 5  # sweeps between those states
_MOST_TRUST_IN_ALPHA = 0.7  # with more, a few topics of a short chain become classes of words


@dataclass(frozen=True)
class Contender:
    """The topics of one chain, as assignments of the tokens that it saw."""

    parts: int  # of the corpus, as in `Parts`
    assignments: Assignments
    alpha: Alpha
    eta: SharedEta
    word_sums: NDArray[np.int64] | None = None  # topics x words, if it averaged some states


# Yields the sweeps that it has just run, and returns its result.
Match = Generator[int, None, Contender]


class Knockout:
    def __init__(
        self,
        corpus: Tokens,
        n_topics: int,
        eta: SharedEta,
        seed: int,
        n_threads: int,
        keywords: Keywords,
        trust: float,
        plan: StartPlan,
    ) -> None:
        """Prepare a search. Topics with `keywords` must be first, and are never merged away."""
        self._keywords, self._n_steered = keywords, max(keywords.by_topic, default=-1) + 1
        self._corpus, self._plan = corpus, plan
        self._n_topics, self._eta, self._seed = n_topics, eta, seed
        self._n_threads, self._trust = n_threads, trust
        self.parts = Parts(corpus, n_topics, plan.most_parts, self._random("parts"))
        # Spare topics take themes from named ones, so few are added when most are named.
        self._first_sizes = self._sizes_from(n_topics + max(0, n_topics - 2 * self._n_steered))
        self._pooled_sizes = self._sizes_from(2 * n_topics - self._n_steered)
        self._first_sweeps = _STEERED_SWEEPS if keywords else _FIRST_SWEEPS

    def _sizes_from(self, size: int) -> list[int]:
        """Return the numbers of topics that a chain has as it is merged down."""
        sizes = [size]
        while (size := sizes[-1]) > self._n_topics:
            n_merges = max(1, int(_MERGED_AT_ONCE * (size - self._n_steered)))
            sizes.append(max(self._n_topics, size - n_merges))
        return sizes

    def count_sweeps(self) -> int:
        first = self._first_sweeps + _SWEEPS_BETWEEN * (len(self._first_sizes) - 1)
        pooled = _POOLED_SWEEPS + _SWEEPS_BETWEEN * (len(self._pooled_sizes) - 1)
        n_crossings = self._plan.n_starts - self._plan.n_finalists
        refit = _FIRST_SWEEPS + _REFIT_STATES * _REFIT_SPACING
        return self._plan.n_starts * first + n_crossings * pooled + self._plan.n_refits * refit

    def starts(self) -> Generator[int, None, list[Contender]]:
        """Run the starts. Where there are enough tokens, each sees its own part of them."""
        matches = [partial(self._start, number) for number in range(self._plan.n_starts)]
        return (yield from self._side_by_side(matches))

    def finalists(self, contenders: list[Contender]) -> Generator[int, None, list[Contender]]:
        """Cross the chains in pairs until as many are left as the plan says."""
        while len(contenders) > self._plan.n_finalists:
            matches = [
                partial(self._cross, len(contenders), n, contenders[n], contenders[n + 1])
                for n in range(0, len(contenders) - 1, 2)
            ]
            bye = contenders[2 * len(matches) :]
            contenders = bye + (yield from self._side_by_side(matches))
        return contenders

    def winner(self, finalists: Sequence[Contender], n_threads: int) -> Contender:
        """Return the only finalist, or the consensus of several."""
        if len(finalists) == 1:
            return finalists[0]
        chains = [finalist.assignments for finalist in finalists]
        topics = agreed(chains, np.diff(self._corpus.offsets), self._n_topics, n_threads)
        each = finalists[0].alpha.total / self._n_topics
        alpha = Alpha.checked(each, self._n_topics, is_learned=True)
        return replace(finalists[0], assignments=topics, alpha=alpha)

    def refits(self, finalists: list[Contender]) -> Generator[int, None, list[Contender]]:
        """Run short fits, each from the consensus of half of the finalists."""
        if not self._plan.n_refits:
            return []
        middle = len(finalists) // 2
        halves = finalists[:middle], finalists[middle:], finalists[::2], finalists[1::2]
        matches = [partial(self._refit, number, half) for number, half in enumerate(halves)]
        return (yield from self._side_by_side(matches))

    def _refit(self, number: int, half: list[Contender], n_threads: int) -> Match:
        start, seed = self.winner(half, n_threads), self._key(("refit", number))
        chain = MergingChain(
            self._corpus, start.alpha, start.eta, seed, n_threads, start.assignments
        )
        yield from self._sweep(chain, _FIRST_SWEEPS)
        for _ in range(_REFIT_STATES):
            chain.sweep(_REFIT_SPACING)
            chain.accumulate()
            yield _REFIT_SPACING
        return replace(start, word_sums=chain.sums()[1].T.astype(np.int64))

    def word_counts(self, contender: Contender) -> NDArray[np.int64]:
        """Count topics x words."""
        if contender.word_sums is not None:
            return contender.word_sums
        words = self.parts.select(contender.parts).corpus.words
        n_words = self._corpus.n_words
        cells = contender.assignments.astype(np.int64) * n_words + words
        return np.bincount(cells, minlength=self._n_topics * n_words).reshape(-1, n_words)

    def _side_by_side(
        self, matches: Sequence[Callable[[int], Match]]
    ) -> Generator[int, None, list[Contender]]:
        """Run matches on threads. They share nothing, so their number changes no result."""
        n_running = min(self._n_threads, len(matches))
        waiting = deque(enumerate(match(self._n_threads // n_running) for match in matches))
        results: dict[int, Contender] = {}

        def play(until: float) -> int:
            """Play on until then. A match that has begun goes first, so few are in memory."""
            n_sweeps = 0
            while not n_sweeps or time.monotonic() < until:
                try:
                    number, match = waiting.popleft()
                except IndexError:  # other threads have the rest
                    break
                try:
                    while not n_sweeps or time.monotonic() < until:
                        n_sweeps += next(match)
                    waiting.appendleft((number, match))
                except StopIteration as end:
                    results[number] = end.value
            return n_sweeps

        while waiting:
            until = time.monotonic() + (_STEP_SECONDS if n_running > 1 else 0)
            yield sum(in_threads(play, [until] * n_running, n_running))
        return [results[number] for number in range(len(matches))]

    def _random(self, purpose: object) -> np.random.Generator:
        return np.random.default_rng(self._key(purpose))

    def _key(self, purpose: object) -> int:
        return random_key(self._seed, f"search {purpose}") % 2**64

    def _start(self, number: int, n_threads: int) -> Match:
        parts = self.parts.of_start(number)
        chain = MergingChain(
            self.parts.select(parts).corpus,
            Alpha.checked(FIRST_ALPHA, self._first_sizes[0], is_learned=True),
            self._eta,
            self._key(number),
            n_threads,
            None,
            self._keywords,
        )
        yield from self._merge_down(chain, self._first_sweeps, self._first_sizes)
        return _contender(chain, parts)

    def _cross(
        self, n_in_round: int, place: int, first: Contender, second: Contender, n_threads: int
    ) -> Match:
        """Cross two chains. Each token keeps one parent's topic, which doubles the free topics.

        Where both parents saw a token, its document's coin chooses between them.
        """
        name, parts = (n_in_round, place), first.parts | second.parts
        seen = self.parts.select(parts)
        in_first, in_second = seen.is_in(first.parts), seen.is_in(second.parts)
        coins = self._random(("coins", name)).random(len(seen.corpus)) < 0.5
        taken = in_second & (np.repeat(coins, np.diff(seen.corpus.offsets)) | ~in_first)
        own = np.arange(self._n_topics, dtype=np.uint16)
        into = np.where(own < self._n_steered, own, own + (self._n_topics - self._n_steered))
        pooled = np.empty(len(taken), np.uint16)
        pooled[in_first] = first.assignments
        pooled[taken] = into[second.assignments[taken[in_second]]]
        both = np.concatenate([first.alpha.values, second.alpha.values])
        alpha = Alpha(np.bincount(np.concatenate([own, into]), both) / 2, is_learned=True)
        chain = MergingChain(
            seen.corpus, alpha, first.eta, self._key(name), n_threads, pooled, self._keywords
        )
        yield from self._merge_down(chain, _POOLED_SWEEPS, self._pooled_sizes)
        return _contender(chain, parts)

    def _merge_down(self, chain: MergingChain, n_first: int, sizes: list[int]) -> Iterator[int]:
        tally = yield from self._sweep(chain, n_first)
        for size, next_size in pairwise(sizes):
            n_gone, is_late = size - next_size, size <= _DROPPED_FROM * self._n_topics
            kept = self._without_spares(chain, tally, n_gone) if is_late else None
            if kept is None:
                chain.merge(_best_merges(chain.merge_gains(tally), n_gone, self._n_steered))
            else:
                chain.drop(kept)
            tally = yield from self._sweep(chain, _SWEEPS_BETWEEN)

    def _sweep(self, chain: MergingChain, n_sweeps: int) -> Generator[int, None, Tally]:
        for done in range(0, n_sweeps, 10):
            n_now = min(10, n_sweeps - done)
            chain.sweep(n_now)
            tally = chain.tally()
            alpha = self._steadied(chain.alpha.updated(tally))
            chain.set_priors(alpha, chain.eta.updated(tally).pulled(self._trust))
            yield n_now
        return tally

    def _steadied(self, alpha: Alpha) -> Alpha:
        """Regularise alpha. Learned freely on few tokens, it turns topics into word classes."""
        if self._keywords or self._trust <= _MOST_TRUST_IN_ALPHA:
            return alpha.pulled(self._trust)  # more would make named topics agree less with names
        # A smaller sum keeps large topics split. With fewer tokens, small ones are then lost.
        return alpha.pulled(self._trust).evened(_MOST_TRUST_IN_ALPHA / self._trust)

    def _without_spares(
        self, chain: MergingChain, tally: Tally, n_gone: int
    ) -> NDArray[np.bool_] | None:
        """Mark the topics to keep, if the `n_gone` that are needed least are small."""
        most_tokens = _SMALL_SHARE * tally.totals.sum() * n_gone
        if np.sort(tally.totals)[:n_gone].sum() >= most_tokens:
            return None  # without the costly losses
        kept = _most_needed(*chain.drop_losses(), n_gone, self._n_steered)
        is_enough = len(kept) - kept.sum() == n_gone
        return kept if is_enough and tally.totals[~kept].sum() < most_tokens else None


def _contender(chain: MergingChain, parts: int) -> Contender:
    assert isinstance(chain.eta, SharedEta)
    return Contender(parts, chain.assignments(), chain.alpha, chain.eta)


def _best_merges(gains: Floats, n_merges: int, n_steered: int) -> NDArray[np.int64]:
    """Return each topic's new number, after the best pairs that share no topic have merged."""
    into = np.arange(len(gains))
    gains = np.where((into[:, None] < into) & (into[:, None] >= n_steered), gains, -np.inf)
    for _ in range(n_merges):
        pair = list(divmod(int(gains.argmax()), len(gains)))
        into[pair[1]] = pair[0]
        gains[pair], gains[:, pair] = -np.inf, -np.inf
    return np.unique(into, return_inverse=True)[1]


def _most_needed(
    losses: Floats, heirs: Floats, n_dropped: int, n_steered: int
) -> NDArray[np.bool_]:
    """Mark the topics to keep. Of two that stand in for each other, one must stay."""
    kept, is_heir = np.ones(len(losses), bool), np.zeros(len(losses), bool)
    for topic in n_steered + np.argsort(losses[n_steered:], kind="stable"):
        if not is_heir[topic] and len(kept) - kept.sum() < n_dropped:
            kept[topic] = False
            is_heir[np.where(kept, heirs[topic], -1).argmax()] = True
    return kept
