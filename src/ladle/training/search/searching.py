"""The phase that finds burn-in a good place to start. It only picks a start, so the chain is exact.

The main chain is not touched until the last step. A run that stops before then searches again from
the beginning, and finds the same start.
"""

import tempfile
from collections.abc import Generator
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ladle.core.document_prior import Features, Sources
from ladle.core.inference import Inference, Topics
from ladle.core.priors import FIRST_ETA, Alpha, Eta, SharedEta
from ladle.core.random_keys import random_key
from ladle.core.tokens import Tokens
from ladle.model import Run, Settings
from ladle.model.run import N_START_WORDS, SearchKind
from ladle.runtime.memory import available_bytes, mapped, require_memory
from ladle.runtime.progress import Progress, activity
from ladle.runtime.threads import count_threads, in_threads
from ladle.sampling.merging import BYTES_A_PAIR
from ladle.training.phase import Phase
from ladle.training.search.grouping import MOST_SWEEPS, Grouping
from ladle.training.search.knockout import Knockout, loosening
from ladle.training.search.parts import LARGE_FROM, MOST_PARTS, is_mostly_shared
from ladle.training.search.sample import Sample, draw_sample

N_STARTS, N_STEERED_STARTS = 16, 4  # with keywords, each start sees every document
MOST_AUTO_TOPICS = 200
FEWEST_AUTO_SWEEPS = 300
_PLACED_AT_ONCE = 1 << 18  # tokens a thread


def starts_from_groups(sources: Sources) -> bool:
    return sources.has_vectors or bool(sources.codes)


def count_starts(
    corpus: Tokens, settings: Settings, alpha: Alpha, is_steered: bool, sources: Sources
) -> int:
    if sources.codes:
        # A random start would put coded documents into other codes' topics.
        if len(sources.codes) == len(alpha):
            return 1
        return N_STEERED_STARTS if settings.n_starts == "auto" else max(1, settings.n_starts)
    if settings.n_starts != "auto":
        return settings.n_starts
    if starts_from_groups(sources):
        return N_STARTS if len(alpha) <= MOST_AUTO_TOPICS else 1
    is_wanted = settings.max_iter >= FEWEST_AUTO_SWEEPS and alpha.is_symmetric
    if not (is_wanted and 1 < len(alpha) <= MOST_AUTO_TOPICS):
        return 0
    if is_steered:
        return N_STEERED_STARTS
    # Starts that share their documents agree so well that one for each part is enough.
    is_costly = len(corpus.words) >= LARGE_FROM  # else twice the starts add only a few seconds
    return MOST_PARTS if is_costly and is_mostly_shared(corpus) else N_STARTS


class Search(Phase):
    stage = "Searching"
    _steps: Generator[int, None, Run] | None = None
    _done, _total = 0, 1

    def is_due(self, run: Run) -> bool:
        return run.starts_due > 0

    def step(self, run: Run) -> Run:
        if self.learner and starts_from_groups(self.learner.prior.sources):
            self._steps = self._steps or self._group(run, self.learner.features)
        self._steps = self._steps or self._search(run)
        try:
            self._done += next(self._steps)
        except StopIteration as end:
            run = end.value
        return run

    def progress(self, run: Run) -> Progress:
        return Progress(self.stage, self._done, self._total)

    def _search(self, run: Run) -> Generator[int, None, Run]:
        chain, n_topics = self.chain, self.chain.plan.n_topics
        random = np.random.default_rng(random_key(chain.seed, "sample") % 2**64)
        sample = draw_sample(chain.corpus, n_topics, random)
        n_threads = self._threads_that_fit(sample, run.starts_due)
        given = chain.eta.of(sample.words)
        eta = FIRST_ETA if chain.eta.is_learned else float(given.mean())
        shared = SharedEta(eta, len(sample.words), chain.eta.is_learned)
        in_sample = np.full(chain.corpus.n_words, -1)
        in_sample[sample.words] = np.arange(len(sample.words))
        keywords = self.keywords.with_words(in_sample)
        steered, n_steered = np.array(sorted(keywords.by_topic), np.int64), len(keywords.by_topic)
        keywords = keywords.with_topics(np.searchsorted(steered, range(n_topics)))
        knockout = Knockout(
            sample,
            n_topics,
            shared,
            chain.seed,
            n_threads,
            keywords,
            self.trust,
            run.starts_due,
        )
        self._total = knockout.count_sweeps()

        starts = yield from knockout.starts()
        start_words = tuple(_top_words(knockout.word_counts(s), sample.words) for s in starts)
        finalists = yield from knockout.finalists(starts)
        refits = yield from knockout.refits(finalists)
        refit_words = tuple(_top_words(knockout.word_counts(r), sample.words) for r in refits)
        winner = knockout.winner(finalists)

        # The largest free topic gets the largest alpha; where they are equal, the lowest number.
        sizes = np.bincount(winner.assignments, minlength=n_topics)[n_steered:]
        numbers, free = np.empty(n_topics, np.uint16), np.setdiff1d(range(n_topics), steered)
        numbers[:n_steered] = steered
        numbers[n_steered + np.argsort(-sizes, kind="stable")] = free[
            np.argsort(-chain.alpha.values[free], kind="stable")
        ]
        found = replace(winner.alpha, values=winner.alpha.values[np.argsort(numbers)])
        alpha = found if chain.alpha.is_learned else chain.alpha
        final_eta = chain.eta.restarted(winner.eta.value)
        assignments = numbers[winner.assignments]
        if not sample.is_whole:
            counts = np.zeros((chain.corpus.n_words, n_topics), np.int32)
            np.add.at(counts, (sample.words[sample.corpus.words], assignments), 1)
            pseudo = self.keywords.pseudo_counts(counts.sum(axis=1))
            # The whole corpus has a rare word in more topics than the sample shows.
            loose = loosening(winner.eta, len(assignments), n_topics) * winner.eta.value
            topics = Topics(counts, 1, alpha, SharedEta(loose, len(counts)), pseudo)
            assignments = yield from self._placed(Inference(topics, chain.seed))
        search: SearchKind = "consensus" if len(finalists) > 1 else "crossed"
        run = replace(
            run,
            search="steered" if keywords else search,
            start_words=start_words,
            refit_words=refit_words,
        )
        return self._started(run, assignments, alpha, final_eta)

    def _group(self, run: Run, features: Features) -> Generator[int, None, Run]:
        chain, n_topics = self.chain, self.chain.plan.n_topics
        grouping = Grouping(chain.corpus, features, self.keywords, n_topics, chain.seed)
        self._total = run.starts_due * MOST_SWEEPS
        starts = yield from grouping.starts(run.starts_due)
        words = np.arange(chain.corpus.n_words)
        start_words = tuple(_top_words(grouping.word_counts(start), words) for start in starts)
        # Whole documents are in one topic each at first, which says nothing about alpha or eta.
        alpha, eta = chain.alpha.pulled(0), chain.eta.pulled(self.trust)
        assignments = grouping.assignments(starts[0])
        run = replace(
            run, search="vectors" if features.vectors.shape[1] else "words", start_words=start_words
        )
        return self._started(run, assignments, alpha, eta)

    @activity("Setting up")
    def _started(self, run: Run, assignments: NDArray[Any], alpha: Alpha, eta: Eta) -> Run:
        chain = self.chain
        chain.restart(assignments, alpha, eta)
        if self.learner:
            self.learner.begin(self.trust)
        return replace(run, starts_due=0, trace=((run.sweep, chain.log_joint(chain.tally())),))

    def _threads_that_fit(self, sample: Sample, n_starts: int) -> int:
        """Each thread may run a chain of its own, with its own tables."""
        corpus, width = sample.corpus, 2 * self.chain.plan.n_topics + 16
        tables = (4 * len(corpus) + 8 * corpus.n_words) * width + BYTES_A_PAIR * width**2
        a_chain = tables + 40 * len(corpus.words)
        starts = (2 * len(corpus.words) + len(corpus)) * n_starts
        require_memory(
            a_chain + starts,
            f"Searching for {self.chain.plan.n_topics:,} topics",
            "Use fewer topics or starts, or skip the search with n_starts=0 (--starts 0).",
        )
        return max(1, min(count_threads(self.n_jobs), (available_bytes() - starts) // a_chain))

    def _placed(self, inference: Inference) -> Generator[int, None, NDArray[Any]]:
        """A topic for every token of the corpus, kept on disk."""
        n_threads = count_threads(self.n_jobs)
        batches = self.chain.corpus.batches(_PLACED_AT_ONCE)
        with tempfile.TemporaryFile() as file:
            while some := list(islice(batches, n_threads)):
                for topics in in_threads(inference.batch_assignments, some, n_threads):
                    file.write(topics.data)
                yield 0
            return mapped(file, np.uint16)


def _top_words(counts: NDArray[np.int64], words: NDArray[np.int64]) -> tuple[tuple[int, ...], ...]:
    def top(row: NDArray[np.int64]) -> tuple[int, ...]:
        present = np.flatnonzero(row)
        return tuple(
            words[present[np.argsort(-row[present], kind="stable")[:N_START_WORDS]]].tolist()
        )

    return tuple(map(top, counts))
