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

from ladle.core.document_prior import Features
from ladle.core.inference import Inference, Topics
from ladle.core.priors import FIRST_ETA, Alpha, Eta, SharedEta
from ladle.core.random_keys import random_key
from ladle.core.tree import build_tree
from ladle.locales import say
from ladle.model import Run
from ladle.model.run import FitSource
from ladle.runtime.memory import available_bytes, mapped, require_memory
from ladle.runtime.progress import activity, swept
from ladle.runtime.threads import count_threads, in_threads
from ladle.sampling.merging import BYTES_A_PAIR
from ladle.training.other_fits import other_fits
from ladle.training.phase import Phase
from ladle.training.search.grouping import Grouping
from ladle.training.search.k_means import MOST_ROUNDS
from ladle.training.search.knockout import Knockout
from ladle.training.search.sample import Sample, draw_sample

_PLACED_AT_ONCE = 1 << 18  # tokens a thread


class Search(Phase):
    stage = "Searching"
    _steps: Generator[int, None, Run] | None = None
    _done, _total = 0, 1

    def is_due(self, run: Run) -> bool:
        return run.is_searching

    def step(self, run: Run) -> Run:
        if self.learner and run.plan.kind in ("vectors", "words"):
            self._steps = self._steps or self._group(run, self.learner.features)
        self._steps = self._steps or self._search(run)
        try:
            self._done += next(self._steps)
        except StopIteration as end:
            run = end.value
        return run

    def report_progress(self, run: Run) -> None:
        swept(self.stage, self._done, self._total)

    def _search(self, run: Run) -> Generator[int, None, Run]:
        chain, n_topics = self.chain, self.chain.plan.n_topics
        random = np.random.default_rng(random_key(chain.seed, "sample") % 2**64)
        sample = draw_sample(chain.corpus, run.plan.sample_tokens, random)
        n_threads = self._threads_that_fit(sample, run.plan.n_starts)
        given = chain.eta.of(sample.words)
        eta = FIRST_ETA if chain.eta.is_learned else float(given.mean())
        shared = SharedEta(eta, len(sample.words), chain.eta.is_learned)
        in_sample = np.full(chain.corpus.n_words, -1)
        in_sample[sample.words] = np.arange(len(sample.words))
        keywords = self.keywords.with_words(in_sample)
        steered, n_steered = np.array(sorted(keywords.by_topic), np.int64), len(keywords.by_topic)
        keywords = keywords.with_topics(np.searchsorted(steered, range(n_topics)))
        knockout = Knockout(
            sample.corpus,
            n_topics,
            shared,
            chain.seed,
            n_threads,
            keywords,
            self.trust,
            run.plan,
        )
        self._total = knockout.count_sweeps()

        starts = yield from knockout.starts()
        finalists = yield from knockout.finalists(starts)
        refits = yield from knockout.refits(finalists)
        source: FitSource = "starts" if knockout.parts.count == 1 else "partial starts"
        tables = map(knockout.word_counts, refits or starts)
        fits = ((counts, build_tree(counts)) for counts in tables)
        others = other_fits("short refits" if refits else source, fits, sample.words)
        winner = knockout.winner(finalists, n_threads)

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
        if run.plan.sample_tokens:
            counts = np.zeros((chain.corpus.n_words, n_topics), np.int32)
            np.add.at(counts, (sample.words[sample.corpus.words], assignments), 1)
            pseudo = self.keywords.pseudo_counts(counts.sum(axis=1))
            topics = Topics(counts, 1, alpha, SharedEta(winner.eta.value, len(counts)), pseudo)
            assignments = yield from self._placed(Inference(topics, chain.seed))
        run = replace(run, other_fits=others if len(starts) > 1 else None)
        return self._started(run, assignments, alpha, final_eta)

    def _group(self, run: Run, features: Features) -> Generator[int, None, Run]:
        chain, n_topics = self.chain, self.chain.plan.n_topics
        grouping = Grouping(chain.corpus, features, self.keywords, n_topics, chain.seed)
        self._total = run.plan.n_starts * MOST_ROUNDS
        starts = yield from grouping.starts(run.plan.n_starts, run.plan.merges_groups)
        words = np.arange(chain.corpus.n_words)
        # Whole documents are in one topic each at first, which says nothing about alpha or eta.
        alpha, eta = chain.alpha.pulled(0), chain.eta.pulled(self.trust)
        assignments = grouping.assignments(starts[0])
        if len(starts) > 1:  # the first start is the fit's own
            fits = map(grouping.counts_and_tree, starts[1:])
            run = replace(run, other_fits=other_fits("starts", fits, words))
        return self._started(run, assignments, alpha, eta)

    @activity("Setting up")
    def _started(self, run: Run, assignments: NDArray[Any], alpha: Alpha, eta: Eta) -> Run:
        chain = self.chain
        chain.restart(assignments, alpha, eta)
        if self.learner:
            self.learner.begin(self.trust)
        return replace(
            run, is_searching=False, trace=((run.sweep, chain.log_joint(chain.tally())),)
        )

    def _threads_that_fit(self, sample: Sample, n_starts: int) -> int:
        """Count the threads that fit in memory, if each runs a chain with its own tables."""
        corpus, width = sample.corpus, 2 * self.chain.plan.n_topics + 16
        tables = (4 * len(corpus) + 8 * corpus.n_words) * width + BYTES_A_PAIR * width**2
        a_chain = tables + 40 * len(corpus.words)
        starts = (2 * len(corpus.words) + len(corpus)) * n_starts
        require_memory(
            a_chain + starts,
            say("Searching for {n_topics:,} topics", n_topics=self.chain.plan.n_topics),
            say("Use fewer topics or starts, or skip the search with {option[n_starts=0]}."),
        )
        return max(1, min(count_threads(self.n_jobs), (available_bytes() - starts) // a_chain))

    def _placed(self, inference: Inference) -> Generator[int, None, NDArray[Any]]:
        """Return a topic for every token of the corpus, kept on disk."""
        n_threads = count_threads(self.n_jobs)
        batches = self.chain.corpus.batches(_PLACED_AT_ONCE)
        with tempfile.TemporaryFile() as file:
            while some := list(islice(batches, n_threads)):
                for topics in in_threads(inference.batch_assignments, some, n_threads):
                    file.write(topics.data)
                yield 0
            return mapped(file, np.uint16)
