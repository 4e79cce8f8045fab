"""Evidence for the number of topics, and a recommendation."""

import inspect
import itertools
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd

from ladle.core.tokens import renumbered
from ladle.corpus import Corpus
from ladle.corpus.alignment import as_corpus
from ladle.errors import LadleError, whole_number
from ladle.evaluate.coherence import usable_c_v
from ladle.evaluate.language import language_of
from ladle.evaluate.matching import match_models
from ladle.evaluate.perplexity import held_out_score
from ladle.evaluate.topic_table import DIAGNOSTICS, topic_table
from ladle.locales import option, say
from ladle.model import Model
from ladle.options.fitting import (
    OPTIONS,
    FitOptions,
    check_seed,
    check_topics,
)
from ladle.runtime.progress import activity, note, shown
from ladle.studies.recommending import recommend
from ladle.training.loop import Training
from ladle.training.starting import Recipe

_OPTIONS = [name for name in OPTIONS if name not in ("keyword_weight", "random_state")]
_HELD_OUT = 0.2
_FEWEST_DOCUMENTS = 10
_IN_USE = 0.2  # of an even share; with learned priors, topics that aren't needed shrink


@dataclass(frozen=True)
class Choice:
    """`table` has a row for each K; `tied` lists those that do as well as `best`.

    `range` runs from the fewest to the most topics that some measure clearly prefers, among
    those whose perplexity is within a tenth of the best's.
    """

    table: pd.DataFrame
    best: int
    reason: str
    tied: list[int]
    range: tuple[int, int] | None = None
    language: str = "en"  # of its figures

    def brief(self) -> pd.DataFrame:
        """Return the table without its spreads, which is narrow enough to read."""
        table = self.table[[name for name in self.table if not str(name).endswith("_std")]]
        if "c_v" not in table:  # as in a pickle of the first release
            return table
        return table.assign(c_v=usable_c_v(table["c_v"], table["coherence"]))

    def __str__(self) -> str:
        return f"{self.brief().round(3).to_string(index=False, na_rep='')}\n\n{self.reason}"


def choose(
    X: Any,
    n_topics: Iterable[int] = (10, 20, 40),
    *,
    n_seeds: int = 3,
    n_jobs: int | None = -1,
    random_state: int | None = 0,
    verbose: bool = False,
    **options: Any,
) -> Choice:
    """Fit each number of topics with several seeds, on four fifths of the documents.

    Parameters
    ----------
    n_topics
        The numbers to compare.
    n_seeds
        How many fits for each. Other options are those of `LDA`.

    Returns
    -------
    An object with the `best` number, the `reason`, and a `table`. That has held-out perplexity,
    coherence (NPMI), c_v, exclusivity and recurrence (the share of topics that come back under
    another seed), each with its standard deviation; and how many topics hold a real share of the
    text.

    Examples
    --------
    >>> ladle.choose(corpus, [2, 3], n_seeds=2).best
    3
    """
    if not isinstance(n_topics, Iterable):
        raise LadleError(
            "{option[n_topics]} must be a list of the numbers to compare, such as [10, 20, 40]."
        )
    candidates = sorted({check_topics(k) for k in n_topics})
    if not candidates:
        raise LadleError("{option[n_topics]} must name at least one number of topics.")
    n_seeds = whole_number(n_seeds, option("n_seeds"), 1)
    random = np.random.default_rng(None if random_state is None else check_seed(random_state))
    for name in options.keys() - _OPTIONS:
        raise TypeError(f"choose() got an unexpected keyword argument {name!r}")
    checked = FitOptions(**options)
    for k in candidates:
        Recipe(k, checked)
    corpus = as_corpus(X)
    train, test = _split(corpus, random)

    rows, lowest = [], []
    for k in candidates:
        fits = []
        for number, seed in enumerate(random.integers(2**32, size=n_seeds).tolist(), 1):
            start = Recipe(k, replace(checked, random_state=seed)).start(train)
            with shown(verbose):
                note(
                    say(
                        "Fitting {k} topics, seed {number} of {n_seeds}",
                        k=k,
                        number=number,
                        n_seeds=n_seeds,
                    )
                )
                with activity("Fitting"):
                    fits.append(_scored(Training(start, n_jobs).run(), test, n_jobs))
        rows.append(_row([model for model, _ in fits], [scores for _, scores in fits]))
        lowest.append(min(scores["perplexity"] for _, scores in fits))
    table = pd.DataFrame(rows)
    return Choice(table, *recommend(table, np.array(lowest), n_seeds), language_of(corpus))


def _list_options() -> None:
    """Show the options in the signature of `choose`, for help and for editors."""
    signature = inspect.signature(choose)
    options = inspect.signature(FitOptions).parameters
    own = list(signature.parameters.values())[:-1]
    vars(choose)["__signature__"] = signature.replace(
        parameters=[*own, *(options[name] for name in _OPTIONS)]
    )


_list_options()


def _scored(model: Model, test: Corpus, n_jobs: int | None) -> tuple[Model, dict[str, float]]:
    means = topic_table(model, DIAGNOSTICS).frame()[["npmi", "c_v", "exclusivity"]].mean()
    return replace(model, documents=None), {
        "perplexity": np.exp(-held_out_score(model, test, n_jobs)),
        "coherence": means["npmi"],
        "c_v": means["c_v"],
        "exclusivity": means["exclusivity"],
    }


def _row(models: list[Model], scores: list[dict[str, float]]) -> dict[str, float]:
    measures = {name: [found[name] for found in scores] for name in scores[0]}
    pairs = list(itertools.combinations(models, 2))
    measures["recurrence"] = [float(match_models(*pair).recurs.mean()) for pair in pairs]
    n_topics = models[0].n_topics
    in_use = [np.count_nonzero(model.shares() >= _IN_USE / n_topics) for model in models]

    def summed_up(*names: str) -> Iterator[tuple[str, float]]:
        for name in names:
            values = pd.Series(measures[name], dtype=float)  # one value has no spread: NaN
            yield from ((name, values.mean()), (f"{name}_std", values.std()))

    return {
        "n_topics": n_topics,
        **dict(summed_up("perplexity", "coherence")),
        "topics_in_use": float(np.median(in_use)),
        **dict(summed_up("c_v", "exclusivity", "recurrence")),
    }


def _split(corpus: Corpus, random: np.random.Generator) -> tuple[Corpus, Corpus]:
    """Split into training and held-out documents, without words that training never sees."""
    lengths = np.diff(corpus.offsets)
    usable = np.flatnonzero(lengths)
    if len(usable) < _FEWEST_DOCUMENTS:
        raise LadleError(
            "Choosing needs at least {fewest} documents with words. Long ones can be split.",
            fewest=_FEWEST_DOCUMENTS,
        )
    is_held = np.zeros(len(corpus), bool)
    is_held[random.choice(usable, round(_HELD_OUT * len(usable)), replace=False)] = True
    bare = Corpus(corpus.words, corpus.offsets, corpus.vocabulary)  # the fits need no texts
    train, test = bare[~is_held], bare[is_held]
    seen = np.where(train.frequencies() > 0, np.arange(len(corpus.vocabulary)), -1)
    return train, Corpus(*renumbered(test.batches(), seen), corpus.vocabulary)
