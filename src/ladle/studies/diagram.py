"""Where the boxes and ribbons of a Sankey diagram go. The page and the figure both draw these."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ladle.core.tallies import Floats
from ladle.evaluate.topics import names
from ladle.locales import say
from ladle.studies.evolution import SUPPORTED_FROM, Timeline

# A period is 1 wide, and a box of average share is 1 high.
BOX_WIDTH = 0.66  # the rest of a period is for the ribbons
_LEAST_HEIGHT = 0.7  # so that a small topic's name fits
_GAP = 0.16  # between two boxes
MARKS = {"birth": "+", "end": "×", "split": "<", "merge": ">"}
EVENTS = {"birth": say("birth"), "end": say("end"), "split": say("split"), "merge": say("merge")}
KEY = say(
    "Taller boxes are larger topics. Events: + birth, × end, < split, > merge. "
    "Dark ribbons belong to an event, and outlined ones don't come back in most refits."
)


class Box(NamedTuple):
    period: int
    topic: int
    name: str
    top: float
    height: float
    events: list[str]


class Ribbon(NamedTuple):
    """From the right side of a box in `period` to the left side of one in the next."""

    period: int
    start: tuple[float, float]  # its upper and lower edges
    end: tuple[float, float]
    kind: str  # "event", "steady" or "unsure"

    def outline(self) -> list[tuple[float, float]]:
        along = np.linspace(0, 1, 16)
        eased, xs = along**2 * (3 - 2 * along), self.period + BOX_WIDTH + along * (1 - BOX_WIDTH)
        upper, lower = (
            list(zip(xs.tolist(), (a + (b - a) * eased).tolist(), strict=True))
            for a, b in zip(self.start, self.end, strict=True)
        )
        return upper + lower[::-1]


class Diagram(NamedTuple):
    boxes: list[Box]
    ribbons: list[Ribbon]
    height: float


def diagram(timeline: Timeline) -> Diagram:
    models, numbers = timeline.models, {label: n for n, label in enumerate(timeline.labels)}
    strengths = [np.zeros((a.n_topics, b.n_topics)) for a, b in pairwise(models)]
    kinds, events = {}, [[list[str]() for _ in range(model.n_topics)] for model in models]
    for link in timeline.links.to_dict("records"):
        period, pair = numbers[link["period"]], (link["topic"], link["next_topic"])
        strengths[period][pair] = link["similarity"]
        kinds[period, *pair] = "steady" if link["support"] >= SUPPORTED_FROM else "unsure"
    for row in timeline.events.to_dict("records"):
        period, is_later = numbers[row["period"]], row["event"] in ("birth", "merge")
        topic = row["next_topics" if is_later else "topics"][0]
        events[period + is_later][topic].append(row["event"])
        kinds |= {(period, a, b): "event" for a in row["topics"] for b in row["next_topics"]}
    heights = [_LEAST_HEIGHT + (1 - _LEAST_HEIGHT) * m.n_topics * m.shares() for m in models]
    total = max(own.sum() + _GAP * (len(own) - 1) for own in heights)
    tops = [
        _stacked(own, order, total) for own, order in zip(heights, _orders(strengths), strict=True)
    ]
    boxes = [
        Box(period, topic, name, tops[period][topic], heights[period][topic], events[period][topic])
        for period, model in enumerate(models)
        for topic, name in enumerate(names(model))
    ]
    edges = [
        (
            _edges(table, tops[n], heights[n], tops[n + 1]),
            _edges(table.T, tops[n + 1], heights[n + 1], tops[n]),
        )
        for n, table in enumerate(strengths)
    ]
    ribbons = [
        Ribbon(n, tuple(edges[n][0][a, b]), tuple(edges[n][1][b, a]), kind)
        for (n, a, b), kind in kinds.items()
    ]
    return Diagram(boxes, sorted(ribbons, key=lambda ribbon: ribbon.kind == "event"), total)


def _orders(strengths: list[Floats]) -> list[NDArray[np.int64]]:
    """Order each period's topics from top to bottom, each at the mean place of its links."""
    sizes = [len(strengths[0]), *(table.shape[1] for table in strengths)]
    places = [np.linspace(0, 1, size) for size in sizes]
    forward = [(n + 1, n, table.T) for n, table in enumerate(strengths)]
    backward = [(n, n + 1, table) for n, table in enumerate(strengths)][::-1]
    for moved, fixed, table in (forward + backward) * 3 + forward:
        pulls = table**2
        wanted = (pulls @ places[fixed] + 1e-3 * places[moved]) / (pulls.sum(axis=1) + 1e-3)
        places[moved] = np.argsort(np.argsort(wanted, kind="stable")) / (len(wanted) - 1)
    return [np.argsort(own) for own in places]


def _stacked(heights: Floats, order: NDArray[np.int64], total: float) -> Floats:
    steps = heights[order] + (total - heights.sum()) / (len(heights) - 1)
    return np.asarray((np.cumsum(steps) - steps)[np.argsort(order)])


def _edges(strengths: Floats, tops: Floats, heights: Floats, other_tops: Floats) -> Floats:
    """Place each ribbon's two edges, stacked about the middle of its box."""
    order, totals = np.argsort(other_tops), strengths.sum(axis=1, keepdims=True)
    widths = 0.8 * heights[:, None] * strengths / np.maximum(1, totals)
    firsts = (tops + (heights - widths.sum(axis=1)) / 2)[:, None]
    lower = firsts + widths[:, order].cumsum(axis=1)[:, np.argsort(order)]
    return np.stack([lower - widths, lower], axis=2)
