"""Draws the figures that `ladle.plot` offers."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from ladle.corpus.variables import variable_of
from ladle.drawing.finishing import (
    BLUE,
    COLOURS,
    MOST_GROUPS,
    chosen_topics,
    finished,
    short,
    whole_names,
)
from ladle.drawing.fonts import one_font_for
from ladle.errors import LadleError, missing_extra
from ladle.estimator import LDA
from ladle.evaluate import prevalence as over_groups
from ladle.evaluate.comparisons import comparison_for
from ladle.evaluate.findings import is_clear, is_shaky
from ladle.evaluate.groups import compared_column, stretches
from ladle.evaluate.language import checked_language, language_of
from ladle.evaluate.topics import names
from ladle.evaluate.topics import top_words as ranked_words
from ladle.evaluate.trends import trends as smoothed
from ladle.locales import listed, say
from ladle.model import Model
from ladle.options.groups import Question

_MOST_PANELS = 20  # that can be read in one figure
_COLUMNS = 4  # of panels, as many as fit a page's width
_MOST_ROWS = 200  # topics in a figure of effects


def top_words(
    lda: LDA,
    topics: int | Iterable[int] | None = None,
    *,
    n_words: int = 10,
    relevance: float = 1.0,
    language: str | None = None,
) -> Figure:
    """Draw word bars for each topic; by default, for the 20 largest.

    Examples
    --------
    >>> figure = ladle.plot.top_words(lda, n_words=5)
    """
    model = lda.model_
    top = ranked_words(model, n_words, relevance)
    probabilities = model.probabilities(top)
    figure, panels = _topic_panels(model, topics, 0.7 + 0.2 * top.shape[1])
    for topic, axes in panels:
        axes.barh(range(top.shape[1]), probabilities[topic], color=BLUE)
        axes.set_yticks(range(top.shape[1]), model.vocabulary[top[topic]])
        axes.locator_params("x", nbins=3)
        axes.invert_yaxis()
    figure.supxlabel(
        say("Probability in the topic").text(language_of(model, language)), size="medium"
    )
    return finished(figure)


def word_cloud(
    lda: LDA,
    topics: int | Iterable[int] | None = None,
    *,
    n_words: int = 50,
    language: str | None = None,
) -> Figure:
    """Draw a cloud for each topic; by default, for the 20 largest. Likelier words are larger.

    Examples
    --------
    >>> figure = ladle.plot.word_cloud(lda, 0)
    """
    try:
        from wordcloud import WordCloud
    except ImportError:
        raise missing_extra("plot") from None
    model = lda.model_
    language_of(
        model, language
    )  # a cloud has no text to translate, but a wrong value is still refused
    top = ranked_words(model, n_words)
    probabilities = model.probabilities(top)
    figure, panels = _topic_panels(model, topics, 2.3)
    for topic, axes in panels:
        words = top[topic].tolist()
        # A small topic's list runs on into words that it has only from the prior.
        n_own = max(1, np.count_nonzero(model.counts[[topic] * len(words), words] >= 0.5))
        labels = [short(" ".join(word.split())) or "_" for word in model.vocabulary[words[:n_own]]]
        cloud = WordCloud(
            one_font_for(set("".join(labels))),
            *(930, 620),
            margin=6,
            prefer_horizontal=1,
            max_words=n_own,
            max_font_size=150,
            background_color="white",
            color_func=lambda *_, font_size, **__: BLUE if font_size > 60 else "#4a5560",
            random_state=0,
        ).generate_from_frequencies(dict(zip(labels, probabilities[topic], strict=False)))
        axes.imshow(cloud.to_array())
        axes.set_axis_off()
    return finished(figure)


def prevalence(
    lda: LDA,
    by: Any,
    topics: int | Iterable[int] | None = None,
    *,
    within: Any = None,
    cluster: Any = "auto",
    period: str | None = None,
    periods: Any = None,
    dayfirst: bool | None = None,
    weights: Any = None,
    language: str | None = None,
) -> Figure:
    """Draw each topic's mean share with its 95% interval: a line over time, or else bars.

    With `within`, this is `trends`.

    Examples
    --------
    >>> figure = ladle.plot.prevalence(lda, "theme")
    """
    if within is not None:
        return trends(
            lda,
            by,
            topics,
            within=within,
            cluster=cluster,
            dayfirst=dayfirst,
            weights=weights,
            language=language,
        )
    model = lda.model_
    question = Question(
        by, cluster=cluster, period=period, periods=periods, dayfirst=dayfirst, weights=weights
    )
    comparison = comparison_for(model, question)
    groups = comparison.groups
    times, places = groups.positions, range(len(groups.labels))
    if times is None and len(places) > MOST_GROUPS:
        raise LadleError(
            "{name!r} has {n_values:,} values; a figure can show {most}.",
            name=groups.name,
            n_values=len(places),
            most=MOST_GROUPS,
        )
    shares, spoken = over_groups.prevalence(model, comparison).shares, language_of(model, language)
    figure, panels = _topic_panels(model, topics, 2 if times else 0.8 + 0.2 * len(places))
    for topic, axes in panels:
        mean, low, high = (table[:, topic] for table in shares[1:4])
        if times is None:
            axes.barh(
                places, mean, xerr=np.abs([mean - low, high - mean]), color=BLUE, ecolor="0.3"
            )
            axes.set_yticks(places, [str(label) for label in groups.labels])
            axes.invert_yaxis()
        else:
            for run in stretches(times):
                along = np.take(times, run)
                axes.fill_between(along, low[run], high[run], color=BLUE, alpha=0.2, linewidth=0)
                axes.vlines(along, low[run], high[run], color=BLUE, alpha=0.2, linewidth=1)
                axes.plot(along, mean[run], color=BLUE, marker="." if len(run) == 1 else None)
            axes.set_ylim(0, min(1, 1.4 * mean.max()))
            _label_times(axes, times, groups.shown_labels)
    note = say("Mean share by {by}, with 95% intervals", by=groups.title)
    figure.supxlabel(note.text(spoken), size="medium")
    return finished(figure)


def trends(
    lda: LDA,
    by: Any,
    topics: int | Iterable[int] | None = None,
    *,
    within: Any = None,
    cluster: Any = "auto",
    dayfirst: bool | None = None,
    weights: Any = None,
    language: str | None = None,
) -> Figure:
    """Draw each topic's share as a smooth curve over a date or number, with a 95% band.

    `within` gives a curve for each of its groups.

    Examples
    --------
    >>> figure = ladle.plot.trends(lda, "date")
    """
    model = lda.model_
    along = variable_of(compared_column(model, by), dayfirst)
    question = Question(by, cluster=cluster, within=within, dayfirst=dayfirst, weights=weights)
    comparison = comparison_for(model, question)
    series = comparison.within
    if series and len(series.labels) > len(COLOURS):
        raise LadleError(
            "{name!r} has {n_values:,} values; a figure can show {most}.",
            name=series.name,
            n_values=len(series.labels),
            most=len(COLOURS),
        )
    found = smoothed(model, along, comparison)
    figure, panels = _topic_panels(model, topics, 2.2)
    for topic, axes in panels:
        for trend, colour in zip(found, COLOURS, strict=False):
            mean, low, high = (table[:, topic] for table in trend[2:])
            axes.fill_between(trend.points, low, high, color=colour, alpha=0.18, linewidth=0)
            axes.plot(trend.points, mean, color=colour)
        axes.set_ylim(0, min(1, 1.6 * max(trend.mean[:, topic].max() for trend in found)))
        axes.locator_params(nbins=4)
        axes.ticklabel_format(useOffset=False)
    drawn = [trend.group for trend in found]
    note = say("Share by {by}, smoothed, with 95% bands", by=along.name)
    if series:
        figure.legend(
            panels[0][1].lines,
            drawn,
            loc="outside upper center",
            ncols=min(4, len(panels) + 1),
            frameon=False,
        )
        if left_out := [str(label) for label in series.labels if str(label) not in drawn]:
            note = say("{note}. Too little data: {groups}", note=note, groups=listed(left_out))
    figure.supxlabel(note.text(language_of(model, language)), size="medium", wrap=True)
    return finished(figure)


def effects(
    found: LDA | pd.DataFrame, by: Any = None, *, language: str | None = None, **options: Any
) -> Figure:
    """Draw a dot and a 95% interval for each topic or code; filled where q is below 0.05.

    Takes rows of the table from `LDA.effects`, or a model and that method's arguments.

    Examples
    --------
    >>> figure = ladle.plot.effects(lda.effects("theme"))
    """
    table = found if isinstance(found, pd.DataFrame) else found.effects(by, **options)
    if is_of_codes := "topic" not in table:
        table = table.assign(topic=pd.factorize(table["code"])[0])
    terms, reference = table["term"].unique(), table.attrs.get("reference")
    n_topics = table["topic"].nunique()
    spoken = checked_language(language or table.attrs.get("language", "en"))
    if not 0 < len(terms) <= _MOST_PANELS or n_topics > _MOST_ROWS:
        raise LadleError(
            "A figure can show 1 to {most_panels} terms and {most_rows} topics. Give it some rows "
            "of the table.",
            most_panels=_MOST_PANELS,
            most_rows=_MOST_ROWS,
        )
    order = table.groupby("topic")["estimate"].mean().sort_values().index
    n_columns = min(_COLUMNS, len(terms))
    n_rows = -(-len(terms) // n_columns)
    titles = table.groupby("topic")["name"].first()[order].items()
    labels, n_lines = whole_names(
        (name if is_of_codes else f"{k} {name}" for k, name in titles), 34
    )
    height = 0.4 + n_rows * (0.9 + (0.06 + 0.16 * n_lines) * n_topics)
    figure = Figure((3 + 3 * n_columns, height), layout="constrained")
    for number, term in enumerate(terms):
        axes = figure.add_subplot(n_rows, n_columns, number + 1)
        rows = table[table["term"] == term]
        places, is_found = order.get_indexer(rows["topic"]), is_clear(rows) & ~is_shaky(rows)
        colours = np.where(is_found, BLUE, "#777777").tolist()
        axes.axvline(0, color="0.2", linewidth=0.8)
        axes.hlines(places, 100 * rows["low"], 100 * rows["high"], colours)
        axes.scatter(
            100 * rows["estimate"],
            places,
            28,
            np.where(is_found, BLUE, "#ffffff"),
            edgecolors=colours,
            zorder=3,
        )
        is_leftmost = number % n_columns == 0
        axes.set_yticks(range(n_topics), labels if is_leftmost else [""] * n_topics)
        axes.set_ylim(-0.7, n_topics - 0.3)
        title = short(term)
        if reference is not None:
            title += "\n" + say("minus {reference}", reference=short(str(reference))).text(spoken)
        if rows["low"].isna().all():
            title += say(" (no test)").text(spoken)
        axes.set_title(title, size="medium")
    note = say("Percentage points of share, with 95% intervals; filled if q < 0.05")
    note = say("{note} in most refits too", note=note) if "holds" in table else note
    figure.supxlabel(note.text(spoken), size="medium")
    return finished(figure)


def _label_times(axes: Any, times: Sequence[float], labels: Sequence[Any]) -> None:
    shown = range(0, len(times), len(times) // 4 + 1)
    axes.set_xticks(
        [times[place] for place in shown], [str(labels[place]) for place in shown], size="small"
    )


def trace(lda: LDA, *, language: str | None = None) -> Figure:
    """Draw the log joint by sweep, with the averaged stretch shaded.

    Examples
    --------
    >>> figure = ladle.plot.trace(lda)
    """
    run, spoken = lda.model_.run, language_of(lda.model_, language)
    figure = Figure((6, 3.2), layout="constrained")
    axes = figure.subplots()
    axes.plot(*zip(*run.trace, strict=True), color=BLUE)
    if run.averaging_from is not None:
        axes.axvspan(
            run.averaging_from,
            run.sweep,
            color=BLUE,
            alpha=0.12,
            label=say("averaged").text(spoken),
        )
        axes.legend(frameon=False, loc="lower right")
    axes.set(xlabel=say("Sweep").text(spoken), ylabel=say("Log joint").text(spoken))
    return finished(figure)


def _topic_panels(
    model: Model, topics: int | Iterable[int] | None, height: float
) -> tuple[Figure, list[tuple[int, Any]]]:
    chosen = chosen_topics(model, topics, _MOST_PANELS)
    n_columns = min(_COLUMNS, len(chosen))
    n_rows = -(-len(chosen) // n_columns)
    called = names(model)
    titles, n_lines = whole_names((f"{topic} {called[topic]}" for topic in chosen), 28)
    height += 0.16 * (n_lines - 1)
    figure = Figure((3.1 * n_columns, height * n_rows + 0.3), layout="constrained")
    panels = [
        (topic, figure.add_subplot(n_rows, n_columns, n)) for n, topic in enumerate(chosen, 1)
    ]
    for title, (_, axes) in zip(titles, panels, strict=True):
        axes.set_title(title, loc="left", size="medium")
    return figure, panels
