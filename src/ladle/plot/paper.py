"""Figures for a paper: as wide as one column where they fit, and legible in grey."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from ladle.drawing.finishing import BLUE, MOST_GROUPS, finished
from ladle.drawing.paper import COLUMN, TEXT_SIZE, bars_of, cells_of, lines_of, sankey_of, themes_of
from ladle.errors import LadleError
from ladle.estimator import LDA
from ladle.evaluate.comparisons import Comparison, comparison_for
from ladle.evaluate.language import checked_language, language_of
from ladle.evolution import Evolution
from ladle.locales import listed, say
from ladle.model.fitted import Model
from ladle.operations.files import usable
from ladle.options.groups import Question
from ladle.studies.choice import Choice

_MEASURES = {
    "perplexity": say("Held-out perplexity (lower is better)"),
    "coherence": say("Coherence, NPMI (higher is better)"),
    "c_v": say("Coherence, C_v (higher is better)"),
    "exclusivity": say("Exclusivity (higher is better)"),
    "recurrence": say("Topics that recur (higher is better)"),
}


def counts(table: pd.DataFrame, *, language: str | None = None) -> Figure:
    """Draw rows of the table from `LDA.count`, as bars with 95% intervals, for up to 60 codes.

    Examples
    --------
    >>> figure = ladle.plot.counts(lda.count("theme"))
    """
    spoken = checked_language(language or table.attrs.get("language", "en"))
    return bars_of(table, spoken, table.attrs.get("per"))


def themes(lda: LDA, n: int | None = None, *, language: str | None = None) -> Figure:
    """Draw the `n` themes and their largest topics, by the texts that each leads.

    Examples
    --------
    >>> figure = ladle.plot.themes(lda, 2)
    """
    model = usable(lda.model_)
    return themes_of(model, n, language_of(model, language))


def choice(evidence: Choice, measure: str | None = None, *, language: str | None = None) -> Figure:
    """Draw what `ladle.choose` found, with the spread over seeds and its recommendation marked.

    `measure`, such as "perplexity" or "coherence", gives one chart alone.

    Examples
    --------
    >>> figure = ladle.plot.choice(ladle.choose(corpus, [2, 3], n_seeds=1), "perplexity")
    """
    spoken, table = (
        checked_language(language or evidence.language),
        evidence.table.assign(**evidence.brief()),
    )
    shown = [name for name in _MEASURES if name in table and table[name].notna().any()]
    if measure is not None and measure not in shown:
        raise LadleError(
            "measure must be one of {shown}; not {measure!r}.", shown=listed(shown), measure=measure
        )
    shown = shown if measure is None else [measure]
    n_columns, n_rows = min(2, len(shown)), -(-len(shown) // 2)
    figure = Figure((COLUMN * n_columns, 2.3 * n_rows), layout="constrained")
    for number, name in enumerate(shown, 1):
        axes, spread = figure.add_subplot(n_rows, n_columns, number), table[f"{name}_std"].fillna(0)
        axes.errorbar(table["n_topics"], table[name], spread, fmt="o-", color=BLUE, ms=3, capsize=2)
        axes.axvline(evidence.best, color="0.4", linestyle=":")
        axes.locator_params("x", integer=True)
        axes.set_xlabel(say("Number of topics").text(spoken), size=TEXT_SIZE)
        axes.set_title(_MEASURES[name].text(spoken), size=TEXT_SIZE + 1)
        axes.tick_params(labelsize=TEXT_SIZE)
    return finished(figure)


def intensity(
    lda: LDA,
    by: Any,
    topics: int | Iterable[int] | None = None,
    *,
    period: str | None = None,
    periods: Any = None,
    dayfirst: bool | None = None,
    weights: Any = None,
    language: str | None = None,
) -> Figure:
    """Draw the topics' mean shares over time, as lines on one axis; by default, the 20 largest.

    Examples
    --------
    >>> figure = ladle.plot.intensity(lda, "date", period="year")
    """
    model, question = (
        lda.model_,
        Question(by, period=period, periods=periods, dayfirst=dayfirst, weights=weights),
    )
    return lines_of(model, _comparison(model, question), language_of(model, language), topics)


def heat_map(
    lda: LDA,
    by: Any,
    topics: int | Iterable[int] | None = None,
    *,
    period: str | None = None,
    periods: Any = None,
    dayfirst: bool | None = None,
    weights: Any = None,
    language: str | None = None,
) -> Figure:
    """Draw each topic's mean share in each group or period; by default, for the 60 largest topics.

    Examples
    --------
    >>> figure = ladle.plot.heat_map(lda, "theme")
    """
    model, question = (
        lda.model_,
        Question(by, period=period, periods=periods, dayfirst=dayfirst, weights=weights),
    )
    return cells_of(model, _comparison(model, question), language_of(model, language), topics)


def _comparison(model: Model, question: Question) -> Comparison:
    """Group times by decade if there are too many to draw. These figures need no clusters."""
    comparison = comparison_for(model, question := replace(question, cluster=None))
    if question.period is None and len(comparison.groups.positions or ()) > MOST_GROUPS:
        comparison = comparison_for(model, replace(question, period="decade"))
    groups = comparison.groups
    if len(groups.labels) > MOST_GROUPS + 1:
        raise LadleError(
            "{name!r} has {n_values:,} values; a figure can show {most}.",
            name=groups.name,
            n_values=len(groups.labels),
            most=MOST_GROUPS,
        )
    return comparison


def evolution(found: Evolution, *, language: str | None = None) -> Figure:
    """Draw the Sankey diagram of what `ladle.evolve` found.

    Examples
    --------
    >>> found = ladle.evolve(ladle.Corpus.read("papers.csv"), "year", periods=2, n_topics=3)
    >>> figure = ladle.plot.evolution(found)
    """
    timeline = found.timeline()
    return sankey_of(timeline, checked_language(language or timeline.language))
