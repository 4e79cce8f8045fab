"""Each tool's topics with its own defaults, scored on held-out documents by the judge."""

import itertools
import json
import sys
from pathlib import Path
from typing import Any

import pandas as pd
from common import held_out, in_fresh_process, parser, show
from peers import fitter


def measure(data: Path, n_topics: int, seed: int, corpus: str, tool: str) -> dict[str, Any]:
    """A tool named as `ladle@200` runs exactly that many sweeps or passes."""
    split = held_out(data, corpus)
    name, _, sweeps = tool.partition("@")
    fitted = fitter(name)(split.train, n_topics, 2, seed, int(sweeps) if sweeps else None)
    scores = split.score(fitted.topic_word, fitted.alpha)
    return {"corpus": corpus, "tool": tool, "seconds": fitted.seconds, **scores}


def plot(means: pd.DataFrame, path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure((7, 4), layout="constrained")
    axes = figure.subplots()
    for tool, points in means.groupby(lambda name: name.partition("@")[0].removesuffix("-random")):
        points = points.sort_values("seconds")
        axes.plot(points["seconds"], points["perplexity"], "o-", label=tool)
    axes.set(
        xscale="log", xlabel="Seconds on two threads, set-up included", ylabel="Held-out perplexity"
    )
    axes.spines[["top", "right"]].set_visible(False)
    axes.legend(frameon=False)
    figure.savefig(path, dpi=110)


def main() -> None:
    tools = "ladle,ladle@1000,tomotopy,topica,sklearn,gensim"
    options = parser(__doc__, corpora="20ng,nips,tweets", seeds="0,1,2", tools=tools)
    options.add_argument("--topics", type=int, default=50, help="K")
    options.add_argument(
        "--plot", type=Path, help="draw the first corpus's perplexity against time"
    )
    given = options.parse_args()
    runs = []
    for cell in itertools.product(given.seeds, given.corpora, given.tools):
        runs.append(in_fresh_process(measure, given.data, given.topics, *cell))
        print(json.dumps(runs[-1]), file=sys.stderr, flush=True)
    means = pd.DataFrame(runs).groupby(["corpus", "tool"], sort=False).mean()
    show("Means over seeds", means, 3)
    if given.plot:
        plot(means.loc[given.corpora[0]], given.plot)


if __name__ == "__main__":
    main()
