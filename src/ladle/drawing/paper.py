"""Figures for a paper: as wide as one column where they fit, and legible in grey."""

from itertools import cycle
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.patches import Polygon, Rectangle
from rich.cells import cell_len, chop_cells

from ladle.core.tallies import Floats
from ladle.drawing.finishing import chosen_topics, finished, whole_names, wrapped
from ladle.errors import LadleError
from ladle.evaluate import prevalence
from ladle.evaluate.comparisons import Comparison
from ladle.evaluate.groups import MISSING, stretches
from ladle.evaluate.topics import names
from ladle.locales import Language, say
from ladle.model import Model
from ladle.outline import themes
from ladle.studies import diagram
from ladle.studies.evolution import Timeline

COLUMN = 3.4  # inches, the width of a journal's column
PAGE = 7.0  # inches, the width of its page
MOST_LINES = 20  # that can be told apart on one axis
MOST_ROWS = 60  # of a heat map that fits a page
_MOST_PANELS = 12
TEXT_SIZE = 7.5  # points
_BOX_INCHES = 0.44  # the height of a box of average share
_LINE_INCHES = 0.1  # the height of a line of its text
_DARK_COLOURS = ("#000000", "#005b8f", "#b34700", "#6b6b6b", "#00664a")
_RIBBONS: dict[str, dict[str, Any]] = {
    "event": {"facecolor": "#3a4a57", "alpha": 0.75},
    "steady": {"facecolor": "#8fa3b3", "alpha": 0.45},
    "unsure": {"facecolor": "none", "edgecolor": "0.6", "linestyle": ":", "linewidth": 0.5},
}


def _percentages(model: Model, comparison: Comparison) -> Floats:
    return 100 * prevalence.prevalence(model, comparison).shares.mean


def _cut(text: str, n_cells: int) -> str:
    """Shorten a label to `n_cells`, of which a Chinese character takes two."""
    text = " ".join(text.split())
    return text if cell_len(text) <= n_cells else chop_cells(text, n_cells - 1)[0] + "…"


def lines_of(
    model: Model, comparison: Comparison, language: Language, topics: Any = None
) -> Figure:
    groups = comparison.groups
    chosen, called = chosen_topics(model, topics, MOST_LINES), names(model)
    labels = [str(label) for label in groups.shown_labels if label != MISSING]
    if len(labels) < 2:
        raise LadleError("A line needs at least two values of {name!r}.", name=groups.name)
    shares, times = _percentages(model, comparison), groups.positions or range(len(labels))
    n_columns = 2 if len(chosen) <= 10 else 4
    legend, n_lines = whole_names((f"{topic} {called[topic]}" for topic in chosen), 21)
    of_legend = (0.04 + 0.11 * n_lines) * -(-len(chosen) // n_columns)
    size = COLUMN * n_columns / 2, 1.7 + 0.35 * n_columns + of_legend
    figure = Figure(size, layout="constrained")
    axes, handles = figure.subplots(), []
    styles = zip(cycle("os^vDxP"), cycle(["-", "--", ":", "-."]), cycle(_DARK_COLOURS))
    for topic, (marker, dashes, colour) in zip(chosen, styles, strict=False):
        for run in stretches(times):
            (line,) = axes.plot(
                np.take(times, run), shares[run, topic], marker=marker, linestyle=dashes
            )
            line.set(color=colour, linewidth=0.9, markersize=3.2, markerfacecolor="white")
        handles.append(line)
    most_labels = 22 * n_columns // (max(map(cell_len, labels)) + 2)
    step = -(-len(labels) // max(1, most_labels))
    axes.set_xticks(times[::step], [_cut(label, 24) for label in labels[::step]])
    axes.set_ylim(bottom=0)
    axes.set_xlabel(groups.title.text(language), size=TEXT_SIZE)
    axes.set_ylabel(say("Mean share (%)").text(language), size=TEXT_SIZE)
    axes.tick_params(labelsize=TEXT_SIZE)
    figure.legend(
        handles,
        legend,
        loc="outside lower center",
        ncols=n_columns,
        fontsize=TEXT_SIZE - 0.5,
        frameon=False,
        columnspacing=0.8,
        handlelength=2.6,
    )
    return finished(figure)


def cells_of(
    model: Model, comparison: Comparison, language: Language, topics: Any = None
) -> Figure:
    groups = comparison.groups
    chosen, called = chosen_topics(model, topics, MOST_ROWS), names(model)
    shares = _percentages(model, comparison)[:, chosen].T
    missing = say("(missing)").text(language)
    labels = [
        missing if label == MISSING else _cut(str(label), 22) for label in groups.shown_labels
    ]
    width = COLUMN if len(labels) <= 6 else min(PAGE, 1.9 + 0.27 * len(labels))
    rows, n_lines = whole_names((f"{k} {called[k]}" for k in chosen), 28)
    height = 0.6 + 0.045 * max(map(cell_len, labels)) + (0.07 + 0.12 * n_lines) * len(chosen)
    figure = Figure((width, height), layout="constrained")
    axes = figure.subplots()
    image = axes.pcolormesh(shares, cmap="Blues", vmin=0, edgecolors="white", linewidth=0.5)
    axes.invert_yaxis()
    step = -(-len(labels) // 30)
    places = np.arange(0, len(labels), step) + 0.5
    axes.set_xticks(places, labels[::step], rotation=45, ha="right", rotation_mode="anchor")
    axes.set_yticks(np.arange(len(chosen)) + 0.5, rows)
    axes.tick_params(labelsize=TEXT_SIZE, length=0)
    axes.spines[:].set_visible(False)
    if len(labels) <= 25:
        for (row, column), share in np.ndenumerate(shares):
            colour = "white" if share > 0.6 * shares.max() else "black"
            middle = column + 0.5, row + 0.5
            axes.text(*middle, f"{share:.0f}", ha="center", va="center", size=6.5, color=colour)
    else:
        figure.colorbar(image, shrink=0.6, pad=0.01).ax.tick_params(labelsize=TEXT_SIZE)
    title = say("Mean share (%), by {by}", by=groups.title)
    figure.suptitle(title.text(language), size=TEXT_SIZE + 1)
    return finished(figure)


def bars_of(counts: pd.DataFrame, language: Language, per: str | None = None) -> Figure:
    """Draw a table of counts, with a panel for each group and a row for each large code."""
    counts = counts.assign(group=counts.get("group", ""))
    # Topics' names may repeat.
    counts["row"] = counts["topic"] if "topic" in counts else pd.factorize(counts["code"])[0]
    groups = list(counts.groupby("group", sort=False))
    if not 0 < len(groups) <= _MOST_PANELS:
        raise LadleError(
            "A figure can show 1 to {most} groups. Give it some rows of the table.",
            most=_MOST_PANELS,
        )
    order = (
        counts.groupby("row")["count"]
        .sum()
        .sort_values(ascending=False, kind="stable")
        .index[:MOST_ROWS]
    )
    labels, n_lines = whole_names(counts.groupby("row")["code"].first()[order], 60)
    widest = max(cell_len(line) for label in labels for line in label.split("\n"))
    width = max(
        COLUMN,
        0.4 + 0.06 * widest + (2.6 if len(groups) == 1 else 1.5 * len(groups)),
    )
    figure = Figure((width, 0.9 + (0.06 + 0.12 * n_lines) * len(order)), layout="constrained")
    panels = figure.subplots(1, len(groups), sharex=True, sharey=True, squeeze=False)[0]
    for axes, (group, rows) in zip(panels, groups, strict=True):
        own = 100 * rows.set_index("row").reindex(order, columns=["share", "low", "high"])
        axes.barh(range(len(order)), own["share"], 0.7, color="#8fb4cf")
        axes.hlines(range(len(order)), own["low"], own["high"], "black", linewidth=0.8)
        for place, (share, end) in enumerate(zip(own["share"], own.max(axis=1), strict=True)):
            if not np.isnan(share):
                axes.text(end, place, f" {share:.1f}", va="center", size=6.5)
        if "base" in rows:
            title = say("{group} (base {n:,})", group=_cut(str(group), 16), n=rows["base"].iloc[0])
            axes.set_title(title.text(language), size=TEXT_SIZE)
        axes.margins(x=0.18)
        axes.tick_params(labelsize=TEXT_SIZE)
    panels[0].set_yticks(range(len(order)), labels)
    panels[0].set(ylim=(len(order) - 0.4, -0.6), xlim=(0, None))
    unit = say("Share of {per}", per=per) if per else say("Share of texts")
    has_margin = "low" in counts and counts["low"].notna().any()
    axis = (
        say("{unit} (%), with 95% intervals", unit=unit)
        if has_margin
        else say("{unit} (%), with no margin", unit=unit)
    )
    figure.supxlabel(axis.text(language), size=TEXT_SIZE)
    return finished(figure)


def sankey_of(timeline: Timeline, language: Language) -> Figure:
    boxes, ribbons, height = diagram.diagram(timeline)
    span = len(timeline.labels) - 1 + diagram.BOX_WIDTH
    width = COLUMN if span < 2 else max(PAGE * min(1, span / 3.6), 1.2 * span)
    key = wrapped(diagram.KEY.text(language), int(width * 18))
    figure = Figure(
        (width, 0.4 + _BOX_INCHES * height + 0.14 * key.count("\n")), layout="constrained"
    )
    axes = figure.subplots()
    for ribbon in ribbons:
        axes.add_patch(Polygon(ribbon.outline(), **_RIBBONS[ribbon.kind]))
    n_cells = int(19 * width / span * diagram.BOX_WIDTH) - 1
    for box in boxes:
        edge: dict[str, Any] = {"edgecolor": "0.15", "linewidth": 1.3 if box.events else 0.4}
        corner, marks = (box.period, box.top), "".join(map(diagram.MARKS.__getitem__, box.events))
        axes.add_patch(Rectangle(corner, diagram.BOX_WIDTH, box.height, fc="#f3f5f7", **edge))
        lines = wrapped(f"{marks} {box.topic} {box.name}".strip(), n_cells).split("\n")
        last = int(box.height * _BOX_INCHES / _LINE_INCHES) - 1
        text = "\n".join([*lines[:last], _cut(" ".join(lines[last:]), n_cells)]).strip()
        middle = box.period + diagram.BOX_WIDTH / 2, box.top + box.height / 2
        axes.text(*middle, text, ha="center", va="center", size=6.2, linespacing=1.05)
    for period, label in enumerate(timeline.labels):
        axes.text(period + diagram.BOX_WIDTH / 2, -0.2, label, ha="center", size=TEXT_SIZE)
    axes.set(xlim=(-0.02, span + 0.02), ylim=(height + 0.05, -0.6))
    axes.set_axis_off()
    figure.supxlabel(key, size=6.2)
    return finished(figure)


def themes_of(model: Model, n: int | None, language: Language) -> Figure:
    """Draw a bar for each theme, by the texts that it leads, and under it one for each topic."""
    groups, model = themes.themes_at(model, n), themes.with_tree(model)
    if len(groups) > MOST_ROWS:
        raise LadleError("A figure can show up to {most} themes.", most=MOST_ROWS)
    sizes, called = themes.n_led(model, groups), names(model)
    n_texts = themes.n_answered(model)
    of_topics = themes.n_led(model, themes.themes_at(model, model.n_topics))
    n_listed = max(
        n
        for n in range(MOST_ROWS)
        if sum(1 + min(n + 1, len(own)) for own in groups) <= MOST_ROWS or not n
    )
    rows: list[tuple[str, int | None, bool]] = []
    for group, size in zip(groups, sizes, strict=True):
        rows.append((themes.name_of(model, group), size, True))
        members = sorted(group, key=lambda topic: -of_topics[topic]) if len(group) > 1 else []
        listed = members if len(members) <= n_listed + 1 else members[:n_listed]
        rows += [(f"{topic} · {called[topic]}", of_topics[topic], False) for topic in listed]
        if n_more := len(members) - len(listed):
            rows.append((say("{n} more topics", n=n_more).text(language), None, False))
    labels, n_lines = whole_names((name for name, _, _ in rows), 70)
    figure = Figure((PAGE, 0.5 + (0.025 + 0.11 * n_lines) * len(rows)), layout="constrained")
    axes = figure.add_subplot()
    for place, (_, count, is_theme) in enumerate(rows):
        if count is not None:
            axes.barh(
                place, count, 0.8 if is_theme else 0.5, color="#005b8f" if is_theme else "#8fb4cf"
            )
            axes.text(count, place, f" {count:,} ({count / n_texts:.1%})", va="center", size=6.5)
    axes.set_yticks(range(len(rows)), labels)
    axes.tick_params(labelsize=6.5)
    axes.tick_params("y", length=0)
    for label, (_, _, is_theme) in zip(axes.get_yticklabels(), rows, strict=True):
        label.set(weight="bold" if is_theme else "normal", color="black" if is_theme else "0.3")
    axes.margins(x=0.2)
    axes.set(ylim=(len(rows) - 0.4, -0.6), xlim=(0, None))
    axis = say("Texts that it leads, of {n:,}", n=n_texts)
    axes.set_xlabel(axis.text(language), size=TEXT_SIZE)
    return finished(figure)
