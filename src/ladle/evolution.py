"""`evolve` and its result."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from ladle.corpus.alignment import as_corpus
from ladle.estimator import LDA
from ladle.options.fitting import FitOptions
from ladle.options.groups import Question
from ladle.report.exports import write_evolution
from ladle.runtime.progress import shown
from ladle.runtime.threads import count_threads
from ladle.studies.evolution import Timeline, follow, topic_counts


class Evolution:
    """How topics change between periods. `ladle.evolve` makes one."""

    def __init__(self, timeline: Timeline) -> None:
        # The estimators hold the models, so that they are pickled in a versioned form.
        self._models = [LDA.from_model(model) for model in timeline.models]
        self._timeline = replace(timeline, models=[])

    def timeline(self) -> Timeline:
        """As plain data, for Ladle's own parts, with any names given to the topics since.

        :meta private:
        """
        return replace(self._timeline, models=[lda.model_ for lda in self._models])

    @property
    def periods(self) -> list[str]:
        """The periods' names, earliest first."""
        return list(self._timeline.labels)

    @property
    def models(self) -> list[LDA]:
        """A fitted model for each period. All have the same vocabulary."""
        return list(self._models)

    @property
    def links(self) -> pd.DataFrame:
        """Columns: period, topic, next_topic, similarity, support, next_period."""
        return self._timeline.links.copy()

    @property
    def events(self) -> pd.DataFrame:
        """Columns: period, event, topics, next_topics, support, next_period, p_value.

        An event is a birth, end, split or merge between `period` and the next. `topics` and
        `next_topics` list the numbers in each, so a birth has no `topics`.
        """
        return self._timeline.events.copy()

    def report(
        self, path: str | os.PathLike[str], *, documents: bool = True, language: str | None = None
    ) -> None:
        """Write one offline page with a Sankey diagram, or a Word file.

        Parameters
        ----------
        path
            An .html or .docx file.
        documents, language
            As in `LDA.report`.

        Examples
        --------
        >>> found = ladle.evolve(ladle.Corpus.read("papers.csv"), "year", periods=2, n_topics=3)
        >>> found.report("evolution.html")
        """
        write_evolution(self.timeline(), Path(path).expanduser(), documents, language)


def evolve(
    X: Any,
    by: Any,
    *,
    periods: Any = None,
    n_topics: Any,
    cluster: Any = "auto",
    dayfirst: bool | None = None,
    random_state: int | None = None,
    n_jobs: int | None = -1,
    verbose: bool = False,
    **options: Any,
) -> Evolution:
    """Fit each period, link the topics of neighbouring periods, and find what really changed.

    Other options are those of `choose`.

    Parameters
    ----------
    by
        A metadata column of dates, years or numbers, or a value for each document.
    periods
        Ranges that include both ends, such as ["2015-2017", "2018-2020"] or "2020-01..2020-06";
        or the values of a column of categories, in order; or how many periods of similar size
        to make. Left out, Ladle chooses how many.
    n_topics
        One number, a list with one for each period, or "auto" to choose each as `choose` does.
    cluster
        The independent units, as in `LDA.effects`. Each is left out of a refit as a whole.

    Returns
    -------
    An `Evolution`.

    Examples
    --------
    >>> found = ladle.evolve(ladle.Corpus.read("papers.csv"), "year", periods=2, n_topics=3)
    >>> found.periods
    ['2015-2017', '2018-2020']
    """
    if random_state is None:
        random_state = int(np.random.default_rng().integers(2**31))
    checked = FitOptions(**options, random_state=random_state)
    counts = topic_counts(n_topics, checked)
    count_threads(n_jobs)
    with shown(verbose):
        question = Question(by, cluster=cluster, periods=periods, dayfirst=dayfirst)
        return Evolution(follow(as_corpus(X, n_jobs), question, counts, checked, n_jobs))
