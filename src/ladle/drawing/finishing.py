"""What all figures share: short labels, fonts, and the choice of topics."""

from collections.abc import Iterable

import numpy as np
from matplotlib.figure import Figure
from matplotlib.text import Text
from rich import text as rich_text
from rich.console import Console

from ladle.drawing.fonts import families_for
from ladle.errors import LadleError
from ladle.model import Model

BLUE = "#0072b2"
COLOURS = (BLUE, "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000", "#999999")
MOST_GROUPS = 60
_LONGEST_NAME = 210  # characters: the longest that the app takes, and its number


def short(text: str, most: int = 28) -> str:
    return text if len(text) <= most else text[: most - 1] + "\u2026"


def chosen_topics(model: Model, topics: int | Iterable[int] | None, most: int) -> list[int]:
    """Check the topics to draw. By default they are the `most` largest."""
    if topics is None:
        topics = sorted(np.argsort(-model.shares(), kind="stable")[:most].tolist())
    chosen = [model.topic(k) for k in (topics if isinstance(topics, Iterable) else [topics])]
    if not chosen:
        raise LadleError("Name at least one topic to draw.")
    return chosen


def finished(figure: Figure) -> Figure:
    texts = figure.findobj(Text)
    families = families_for(set("".join(text.get_text() for text in texts)))
    for axes in figure.axes:
        axes.spines[["top", "right"]].set_visible(False)
    for text in texts:
        text.set_parse_math(False)  # a word with dollar signs stays a word
        text.set_fontfamily(families)
    return figure


def wrapped(text: str, n_cells: int) -> str:
    """Break text into lines. Matplotlib does so only at spaces, and Chinese has none."""
    lines = rich_text.Text(text).wrap(Console(), n_cells)
    return "\n".join(line.plain.strip() for line in lines)


def whole_names(names: Iterable[str], n_cells: int) -> tuple[list[str], int]:
    """Break names into lines rather than cut them. Also returns the most lines that one has."""
    labels = [wrapped(short(" ".join(name.split()), _LONGEST_NAME), n_cells) for name in names]
    return labels, max((label.count("\n") + 1 for label in labels), default=1)
