"""Short chains find topics, and are crossed in pairs until few are left. See docs/sampler.md."""

from collections.abc import Callable, Generator, Sequence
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
from ladle.runtime.threads import in_threads
from ladle.sampling.layouts import Assignments
from ladle.sampling.merging import MergingChain
from ladle.training.search.consensus import agreed

_FIRST_SWEEPS, _POOLED_SWEEPS, _SWEEPS_BETWEEN = 50, 20, 10
_STEERED_SWEEPS = 100  # for a named topic to grow from its keywords
_MERGED_AT_ONCE = 0.15  # of the topics
# Once duplicates have merged, a small spare topic seldom has a partner, so it is dropped.
_DROPPED_FROM, _SMALL_SHARE = 1.3, 0.02  # times K; of the tokens
_N_REFITS, _LEAST_FOR_REFITS, _REFIT_STATES, _REFIT_SPACING = 4, 4, 20, 5
_MOST_PARTS = 8
_LEAST_GROUP = 10  # documents for each topic, if they are to be grouped
_LEAST_PART_TOKENS, _LEAST_PART_DOCUMENTS = 500, 2  # for each topic


@dataclass(frozen=True)
class Contender:
    """The topics of one chain, as assignments of the documents that it saw."""

    documents: NDArray[np.bool_]
    assignments: Assignments
    alpha: Alpha
    eta: SharedEta
    word_sums: NDArray[np.int64] | None = None  # topics x words, if it averaged some states


# Yields the sweeps that it has just run, and returns its result.
Match = Generator[int, None, Contender]


def count_finalists(n_starts: int, trust: float, n_documents: int, n_topics: int) -> int:
    """How many chains are left when crossing ends. The smaller the corpus, the more."""
    if trust == 1 or n_documents < _LEAST_GROUP * n_topics:
        return 1
    while n_starts * trust >= 4:
        n_starts -= n_starts // 2
    return n_starts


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
    ) -> None:
        """Topics with `keywords` must be the first. They are never merged or dropped."""
        self._keywords, self._n_steered = keywords, max(keywords.by_topic, default=-1) + 1
        self._corpus = corpus
        self._n_topics, self._eta, self._seed = n_topics, eta, seed
        self._n_threads, self._trust = n_threads, trust
        self._lengths = np.diff(corpus.offsets)
        # Spare topics take themes from named ones, so few are added when most are named.
        surplus, pooled = max(0, n_topics - 2 * self._n_steered), 2 * n_topics - self._n_steered
        self._first_sizes = self._sizes_from(n_topics + surplus)
        # For the same reason, a few free topics pair up at once when chains are crossed.
        self._pooled_sizes = (
            self._sizes_from(pooled) if surplus else sorted({pooled, n_topics})[::-1]
        )
        self._pooled_sweeps = _POOLED_SWEEPS if surplus else _SWEEPS_BETWEEN
        self._first_sweeps = _STEERED_SWEEPS if keywords else _FIRST_SWEEPS

    def _sizes_from(self, size: int) -> list[int]:
        """The numbers of topics that a chain has as it is merged down."""
        sizes = [size]
        while (size := sizes[-1]) > self._n_topics:
            n_merges = max(1, int(_MERGED_AT_ONCE * (size - self._n_steered)))
            sizes.append(max(self._n_topics, size - n_merges))
        return sizes

    def count_sweeps(self, n_starts: int) -> int:
        first = self._first_sweeps + _SWEEPS_BETWEEN * (len(self._first_sizes) - 1)
        pooled = self._pooled_sweeps + _SWEEPS_BETWEEN * (len(self._pooled_sizes) - 1)
        n_left = self._count_left(n_starts)
        n_refits = _N_REFITS if n_left >= _LEAST_FOR_REFITS else 0
        refit = _FIRST_SWEEPS + _REFIT_STATES * _REFIT_SPACING
        return n_starts * first + (n_starts - n_left) * pooled + n_refits * refit

    def _count_left(self, n_starts: int) -> int:
        if self._keywords:
            return 1
        return count_finalists(n_starts, self._trust, len(self._corpus), self._n_topics)

    def starts(self, n_starts: int) -> Generator[int, None, list[Contender]]:
        """Where there are enough documents, each start sees its own part of them."""
        most = min(
            n_starts // self._count_left(n_starts),  # those that are left must have seen all
            1 if self._keywords else _MOST_PARTS,  # a part has too few tokens of a keyword
            len(self._corpus.words) // (_LEAST_PART_TOKENS * self._n_topics),
            len(self._corpus) // (_LEAST_PART_DOCUMENTS * self._n_topics),
        )
        n_parts = 1 << max(0, most.bit_length() - 1)
        part_of = self._random("parts").permutation(len(self._corpus)) % n_parts
        matches = [partial(self._start, n, part_of == n % n_parts) for n in range(n_starts)]
        return (yield from self._side_by_side(matches))

    def finalists(self, contenders: list[Contender]) -> Generator[int, None, list[Contender]]:
        """One on a large corpus. On a small one, crossing would fit the noise, so more are left."""
        n_left = self._count_left(len(contenders))
        while len(contenders) > n_left:
            matches = [
                partial(self._cross, (len(contenders), n), contenders[n], contenders[n + 1])
                for n in range(0, len(contenders) - 1, 2)
            ]
            bye = contenders[2 * len(matches) :]
            contenders = bye + (yield from self._side_by_side(matches))
        return contenders

    def winner(self, finalists: Sequence[Contender]) -> Contender:
        """The only finalist, or the consensus of several."""
        if len(finalists) == 1:
            return finalists[0]
        chains = [finalist.assignments for finalist in finalists]
        topics = agreed(chains, self._lengths, self._n_topics)
        each = finalists[0].alpha.total / self._n_topics
        alpha = Alpha.checked(each, self._n_topics, is_learned=True)
        return replace(finalists[0], assignments=topics, alpha=alpha)

    def refits(self, finalists: list[Contender]) -> Generator[int, None, list[Contender]]:
        """Short fits, each from the consensus of half of the finalists, to see what comes back."""
        if len(finalists) < _LEAST_FOR_REFITS:
            return []
        middle = len(finalists) // 2
        halves = finalists[:middle], finalists[middle:], finalists[::2], finalists[1::2]
        matches = [partial(self._refit, number, half) for number, half in enumerate(halves)]
        return (yield from self._side_by_side(matches))

    def _refit(self, number: int, half: list[Contender], n_threads: int) -> Match:
        start, seed = self.winner(half), self._key(("refit", number))
        chain = MergingChain(
            self._corpus, start.alpha, start.eta, seed, n_threads, start.assignments
        )
        yield from _sweep(chain, _FIRST_SWEEPS, self._trust)
        for _ in range(_REFIT_STATES):
            chain.sweep(_REFIT_SPACING)
            chain.accumulate()
            yield _REFIT_SPACING
        return replace(start, word_sums=chain.sums()[1].T.astype(np.int64))

    def word_counts(self, contender: Contender) -> NDArray[np.int64]:
        """Topics x words."""
        if contender.word_sums is not None:
            return contender.word_sums
        words = self._corpus.words[self._tokens(contender.documents)]
        n_words = self._corpus.n_words
        cells = contender.assignments.astype(np.int64) * n_words + words
        return np.bincount(cells, minlength=self._n_topics * n_words).reshape(-1, n_words)

    def _side_by_side(
        self, matches: Sequence[Callable[[int], Match]]
    ) -> Generator[int, None, list[Contender]]:
        """Matches share nothing, so it changes no result how many run at once."""
        results: list[Contender] = []
        for first in range(0, len(matches), self._n_threads):
            some = matches[first : first + self._n_threads]
            running = [match(self._n_threads // len(some)) for match in some]
            while True:
                steps = in_threads(_next_step, running, len(running))
                if ended := [step for step in steps if isinstance(step, Contender)]:
                    break  # all of a round's matches have the same steps
                yield sum(step for step in steps if isinstance(step, int))
            results += ended
        return results

    def _random(self, purpose: object) -> np.random.Generator:
        return np.random.default_rng(self._key(purpose))

    def _key(self, purpose: object) -> int:
        return random_key(self._seed, f"search {purpose}") % 2**64

    def _tokens(self, documents: NDArray[np.bool_]) -> NDArray[np.bool_]:
        return np.repeat(documents, self._lengths)

    def _start(self, number: int, documents: NDArray[np.bool_], n_threads: int) -> Match:
        alpha = Alpha.checked(FIRST_ALPHA, self._first_sizes[0], is_learned=True)
        chain = MergingChain(
            self._corpus.tokens_at(np.flatnonzero(documents)),
            alpha,
            self._eta,
            self._key(number),
            n_threads,
            None,
            self._keywords,
        )
        return (
            yield from self._merge_down(chain, documents, self._first_sweeps, self._first_sizes)
        )

    def _cross(self, name: object, first: Contender, second: Contender, n_threads: int) -> Match:
        """Each document keeps one parent's topics, which makes twice as many free topics."""
        documents = first.documents | second.documents
        coins = self._random(("coins", name)).random(len(documents)) < 0.5
        from_second = second.documents & (coins | ~first.documents)
        pooled = np.empty(len(self._corpus.words), np.uint16)
        pooled[self._tokens(first.documents)] = first.assignments
        taken = self._tokens(from_second)
        own = np.arange(self._n_topics, dtype=np.uint16)
        into = np.where(own < self._n_steered, own, own + (self._n_topics - self._n_steered))
        pooled[taken] = into[second.assignments[taken[self._tokens(second.documents)]]]
        both = np.concatenate([first.alpha.values, second.alpha.values])
        alpha = Alpha(np.bincount(np.concatenate([own, into]), both) / 2, is_learned=True)
        chain = MergingChain(
            self._corpus.tokens_at(np.flatnonzero(documents)),
            alpha,
            first.eta,
            self._key(name),
            n_threads,
            pooled[self._tokens(documents)],
            self._keywords,
        )
        return (
            yield from self._merge_down(chain, documents, self._pooled_sweeps, self._pooled_sizes)
        )

    def _merge_down(
        self, chain: MergingChain, documents: NDArray[np.bool_], n_first: int, sizes: list[int]
    ) -> Match:
        tally = yield from _sweep(chain, n_first, self._trust)
        for size, next_size in pairwise(sizes):
            is_late = size <= _DROPPED_FROM * self._n_topics
            n_gone, n_steered = size - next_size, self._n_steered
            kept = _most_needed(*chain.drop_losses(), n_gone, n_steered) if is_late else None
            is_enough = kept is not None and len(kept) - kept.sum() == n_gone
            if (
                kept is not None
                and is_enough
                and tally.totals[~kept].mean() < _SMALL_SHARE * tally.totals.sum()
            ):
                chain.drop(kept)
            else:
                chain.merge(_best_merges(chain.merge_gains(tally), n_gone, n_steered))
            tally = yield from _sweep(chain, _SWEEPS_BETWEEN, self._trust)
        assert isinstance(chain.eta, SharedEta)
        return Contender(documents, chain.assignments(), chain.alpha, chain.eta)


def _next_step(match: Match) -> int | Contender:
    try:
        return next(match)
    except StopIteration as end:
        result: Contender = end.value
        return result


def _sweep(chain: MergingChain, n_sweeps: int, trust: float) -> Generator[int, None, Tally]:
    for done in range(0, n_sweeps, 10):
        n_now = min(10, n_sweeps - done)
        chain.sweep(n_now)
        chain.learn_priors(tally := chain.tally(), trust)
        yield n_now
    return tally


def _best_merges(gains: Floats, n_merges: int, n_steered: int) -> NDArray[np.int64]:
    """Each topic's new number, after the best pairs that share no topic have merged."""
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
    """Which topics to keep. Two that stand in for each other are both cheap, but one must stay."""
    kept, is_heir = np.ones(len(losses), bool), np.zeros(len(losses), bool)
    for topic in n_steered + np.argsort(losses[n_steered:], kind="stable"):
        if not is_heir[topic] and len(kept) - kept.sum() < n_dropped:
            kept[topic] = False
            is_heir[np.where(kept, heirs[topic], -1).argmax()] = True
    return kept
